//! Lays out the figures and sentences of suggestions, for their screen and their page.

use std::io::{self, Write};

use super::grid::{Grid, Value};
use super::overview::{Lead, Overview};
use super::screen::{Screen, write_screen};
use super::style::{BOLD, DIM, PLAIN, TextStyle};
use crate::base::setting::Setting;
use crate::base::sort::StableSort;
use crate::base::unit::Unit;
use crate::base::wording::{self, count, list, number, percent, shorten};
use crate::finding::Fact;
use crate::report::{
    Advice, Count, FamilyKind, FamilyRow, Input, ProblemKind, ProblemRow, Remedy, Snippet, Suggestions,
};
use crate::url;

/// The problems and the rows of the table, from the most that a screen shows to the fewest.
const SIZES: [(usize, usize); 7] = [(8, 14), (6, 12), (5, 10), (4, 8), (3, 6), (2, 5), (1, 4)];
/// The problems matter most, so they give up only this many lines to the findings.
const LINES_FOR_FINDINGS: usize = 14;
/// A screen shows this many rules of one problem.
const RULES_SHOWN: usize = 4;

/// Writes suggestions in at most 70 lines of 120 columns.
pub fn write_suggestions(suggestions: &Suggestions, style: TextStyle, out: impl Write) -> io::Result<()> {
    let figures = |screen: &mut Screen, (problems, rows)| figures(suggestions, screen, problems, rows);
    write_screen(&suggestions.overview(), style, LINES_FOR_FINDINGS, &SIZES, figures, out)
}

fn figures(suggestions: &Suggestions, screen: &mut Screen, most_problems: usize, most_rows: usize) {
    for (index, problem) in suggestions.problems.iter().take(most_problems).enumerate() {
        screen.gap();
        screen.say(BOLD, 0, 2, &format!("{}. {}", index + 1, suggestions.title_of(problem)));
        screen.say(PLAIN, 3, 5, &format!("{}.", problem.evidence));
        if let Some(example) = problem.examples.first().filter(|example| !problem.families.contains(example)) {
            screen.say(DIM, 3, 1, &format!("For example: {}", shorten(&url::decoded(example), 100)));
        }
        screen.say(PLAIN, 3, 5, &format!("What to do: {}.", problem.action));
        if !problem.rules.is_empty() {
            screen.say(DIM, 3, 1, problem.rules_heading());
            problem.rules.iter().take(RULES_SHOWN).for_each(|rule| screen.say(PLAIN, 5, 1, &shorten(rule, 110)));
            if let Some(rest @ 1..) = problem.rules.len().checked_sub(RULES_SHOWN) {
                screen.say(DIM, 5, 1, &format!("… and {rest} more"));
            }
        }
    }
    if let Some(rest @ 1..) = suggestions.problems.len().checked_sub(most_problems) {
        screen.say(DIM, 0, 1, &format!("… and {rest} more in {}", screen.style.report_file("problems.csv")));
    }
    screen.table(&suggestions.family_grid(most_rows, &screen.style.report_file("families.csv"), false));
    if suggestions.has_a_choice_about_ai() {
        screen.table(&suggestions.policy_grid(false));
        if let Some(flag) = screen.style.name(Setting::Block).filter(|_| suggestions.policy.is_none()) {
            let how = format!("Choose with {flag}: ai-training, ai-search and user-triggered, with commas between.");
            screen.say(DIM, 0, 1, &how);
        }
    }
    let paragraphs = [suggestions.policy_lines(), suggestions.proof_lines(), suggestions.snippet_lines(&screen.style)];
    for paragraph in paragraphs.iter().filter(|lines| !lines.is_empty()) {
        screen.gap();
        paragraph.iter().for_each(|line| screen.say(PLAIN, 0, 3, line));
    }
}

impl ProblemRow {
    pub(super) fn rules_heading(&self) -> &'static str {
        if self.in_draft { "In the draft:" } else { "Offered in a comment of the draft:" }
    }
}

impl Snippet {
    /// Says where the code goes, and what it leaves undone.
    pub fn instructions(&self) -> String {
        let host = self.host.as_ref().map(|host| format!(" on {}", shorten(host, 100))).unwrap_or_default();
        let rest = if self.is_whole_draft {
            ""
        } else {
            " The code only adds rules, so also remove the lines that the draft turns into comments, and check the \
             file that is then served."
        };
        format!("For {}{host}, paste this code {}.{rest}", self.platform, wording::without_code_marks(&self.place))
    }
}

impl FamilyRow {
    /// Returns the advice in words, which for a fix on the server is the remedy.
    pub(super) fn advice_in_words(&self) -> &'static str {
        match (self.advice, self.kind) {
            (Advice::Block, _) => "block",
            (Advice::YourCall, _) if self.rules.is_empty() && self.remedy == Some(Remedy::UpdateLinks) => "leave open",
            (Advice::YourCall, _) => "your call",
            (Advice::FixOnServer, kind) if kind != FamilyKind::Copy && self.remedy == Some(Remedy::Redirect) => {
                "mend links"
            }
            (Advice::FixOnServer, _) => self.remedy.map_or("fix", Remedy::label),
            (Advice::Keep, _) => "keep",
        }
    }
}

/// Lists crawlers with their shares of some requests. Googlebot comes first, and then the busiest.
fn crawler_shares(crawlers: &[Count], most: usize) -> String {
    let all = crawlers.iter().map(|one| one.requests).sum();
    let mut crawlers: Vec<&Count> = crawlers.iter().collect();
    crawlers.stable_sort_by_key(|one| !one.is_googlebot());
    list(crawlers.iter().map(|one| format!("{} {}", shorten(&one.name, 30), percent(one.requests, all))), most)
}

impl Suggestions {
    pub(super) fn overview(&self) -> Overview<'_> {
        let mut totals = Vec::from_iter(self.landings.map(|landings| self.visit_unit.count(landings)));
        let requests = self.counted.count(self.requests.unwrap_or(0));
        totals.extend((!self.counted.is_log()).then(|| requests.clone()));
        let mut overview = Overview::new(&self.header, self.input.as_ref(), &totals);
        overview.answer = &self.of_the_draft;
        overview.has_a_draft_for_each_host = !self.host_drafts.is_empty();
        overview.lead = self.diagnosis.as_deref().map(|sentence| Lead { sentence, severity: self.gravity });
        let by_whom = if self.is_of_search_crawlers { " by search crawlers" } else { "" };
        let crawl = (self.counted.is_log() && !self.crawlers.is_empty())
            .then(|| format!("The crawl is {requests}{by_whom}: {}", crawler_shares(&self.crawlers, 4)));
        overview.accounts = crawl
            .into_iter()
            .chain(self.input.as_ref().and_then(Input::exports_line))
            .reduce(|crawl, exports| format!("{crawl}. {exports}"));
        // The problems say more than their findings do.
        overview
            .findings
            .to_mut()
            .retain(|finding| !matches!(finding.fact(), Some(Fact::Crawl(fact)) if !fact.is_over()));
        // The draft bears the live file's name and numbers its lines differently, so a finding is placed by its rule.
        for finding in overview.findings.to_mut() {
            let Some(rule) = finding.rule.take().map(|rule| shorten(&rule, 50)) else { continue };
            finding.file = None;
            finding.message = if finding.existing {
                format!("The live file's `{rule}` already {}", finding.message)
            } else {
                format!("The draft's `{rule}`: {}", finding.message)
            };
        }
        overview
    }

    /// Returns a problem's title with its size, after its host if there are several.
    pub(super) fn title_of(&self, problem: &ProblemRow) -> String {
        let host = problem.host.as_ref().filter(|_| !self.host_drafts.is_empty());
        let host = host.map(|host| format!("{host}: ")).unwrap_or_default();
        let crawl = self.families.iter().filter(|row| row.host == problem.host).map(|row| row.requests).sum();
        let requests = self.counted.count(problem.requests);
        let size = match (problem.problem, problem.share) {
            (ProblemKind::SitemapListsWaste, _) => count(problem.requests, "URL"),
            (_, None) => format!("{requests}, on top of the crawl"),
            _ if self.counted.is_log() => format!("{requests}, {} of the crawl", percent(problem.requests, crawl)),
            _ => format!("{requests}, {} of all", percent(problem.requests, crawl)),
        };
        format!("{host}{}: {size}", shorten(&problem.title, 100))
    }

    /// Lists the families. A page has room for all columns, and a screen for the main ones.
    pub(super) fn family_grid(&self, most: usize, rest_is_in: &str, is_for_page: bool) -> Grid {
        let unit = wording::capital(&self.counted.plural());
        let not_ok = |row: &FamilyRow| Some(Value::share(row.redirected? + row.not_found? + row.failed?, row.requests));
        let mut rows: Vec<&FamilyRow> = self.families.iter().collect();
        rows.stable_sort_by_key(|row| std::cmp::Reverse(row.requests));
        let has_hosts = !self.host_drafts.is_empty();
        Grid::first(rows, most, rest_is_in)
            .column("Host", |row| row.host.as_ref().filter(|_| has_hosts))
            .column("Set of URLs", |row| Value::code(shorten(&row.family, 200)))
            .column("Kind", |row| row.kind.label())
            .column(&unit, |row| row.requests)
            .column(&format!("Share of {}", self.counted.whole()), |row| {
                Some(Value::share(row.requests, self.requests?)).filter(|_| is_for_page || !has_hosts)
            })
            .column("Requests by Googlebot", |row| row.googlebot.filter(|_| !is_for_page))
            .column("URLs", |row| (self.counted != Unit::Urls && is_for_page).then_some(row.urls))
            .column("Share redirected or failed", |row| not_ok(row).filter(|_| is_for_page))
            .column(&wording::capital(&self.visit_unit.plural()), |row| row.landings)
            .column("Trend", |row| row.trend.map(|trend| trend.as_str()))
            .column("Advice", |row| row.advice_in_words())
            .column("Why", |row| is_for_page.then_some(&row.reason))
            .finish()
    }

    /// Says where the new rules can be had as code.
    fn snippet_lines(&self, style: &TextStyle) -> Vec<String> {
        let Some(snippet) = self.snippets.first() else { return Vec::new() };
        let source = style.name(Setting::Snippet).map_or("the page has".into(), |flag| format!("{flag} prints"));
        vec![format!(
            "If {} generates your robots.txt, paste the new rules there: {source} them as code.",
            snippet.platform
        )]
    }

    /// Says what the replay, the diff and the back-test show, if they had any rule to try.
    pub(super) fn proof_lines(&self) -> Vec<String> {
        let has_rules = self.families.iter().any(|row| row.in_draft);
        let mut lines = Vec::new();
        if let Some(proof) = self.proof.as_ref().filter(|_| has_rules) {
            let mut saved = self.counted.count(proof.saved);
            if proof.saved_for_others > 0 {
                saved += &format!(", and {} more by other crawlers", number(proof.saved_for_others));
            }
            let landings = proof.landings_lost.map(|lost| self.visit_unit.count(lost));
            let lost = landings.into_iter().chain(proof.ai_visits_lost.map(|lost| count(lost, "AI visit")));
            let protected = if proof.protected_urls > 0 { "protected URL, " } else { "" };
            let opens = if proof.opens_nothing {
                "They open nothing that is blocked today"
            } else {
                "The file is too complex to prove that they open nothing that is blocked today"
            };
            lines.push(format!(
                "In this input, the rules against waste block {saved}. They cost {}, and block no {protected}image, \
                 sitemap or file that pages need. {opens}.",
                list(lost, 2)
            ));
            let notes = [
                (proof.dead_ends, "that redirect or are gone"),
                (proof.later_pages, "that are later pages of open lists"),
            ];
            let notes = notes.iter().filter(|(urls, _)| *urls > 0);
            let notes = list(notes.map(|(urls, what)| format!("{} {what}", number(*urls))), 2);
            if !notes.is_empty() {
                lines.push(format!("Among the blocked URLs are {notes}."));
            }
        }
        match &self.back_test {
            Some(test) if !test.rules.is_empty() => lines.push(format!(
                "As a test, robolog chose {} from the first half of the log alone. On {}, that would have saved {} of \
                 the crawl, and cost {} of {}.",
                count(test.rules.len() as u64, "rule"),
                test.from.until(test.to),
                percent(test.saved, test.requests),
                number(test.landings_lost),
                Unit::Landings.count(test.landings),
            )),
            Some(_) if has_rules => lines.push(
                "The rules could not be tested on other days, as half of this log is \
                too little to choose any rule from."
                    .into(),
            ),
            None if has_rules && self.counted.is_log() => lines.push(
                "The rules could not be tested on other days. \
                That takes two days of log or more, with requests and search visits in each half."
                    .into(),
            ),
            _ => {}
        }
        lines
    }
}
