//! The figures and sentences of suggestions, for their screen and their page.

use std::io::{self, Write};

use super::grid::{Grid, Value};
use super::overview::Overview;
use super::screen::{Screen, write_screen};
use super::style::{BOLD, DIM, PLAIN, TextStyle};
use crate::base::unit::Unit;
use crate::base::wording::{self, count, list, number, percent, shorten};
use crate::report::{Advice, FamilyRow, Suggestions};

/// The rows of the table, and the families under each heading, from the most that a screen shows to the fewest.
const SIZES: [(usize, usize); 6] = [(16, 8), (12, 6), (10, 4), (8, 3), (6, 2), (5, 1)];
/// The advice matters most, so it gives up only this many lines to the findings.
const LINES_FOR_FINDINGS: usize = 14;

/// Writes suggestions in at most 70 lines of 120 columns.
pub fn write_suggestions(suggestions: &Suggestions, style: TextStyle, out: impl Write) -> io::Result<()> {
    let figures = |screen: &mut Screen, (rows, families)| figures(suggestions, screen, rows, families);
    write_screen(&suggestions.overview(), style, LINES_FOR_FINDINGS, &SIZES, figures, out)
}

fn figures(suggestions: &Suggestions, screen: &mut Screen, rows: usize, most_families: usize) {
    let file = screen.style.report_file("families.csv");
    screen.table(&suggestions.family_grid(rows, &file, false));
    for part in suggestions.by_advice() {
        screen.gap();
        screen.say(BOLD, 0, 1, part.title);
        for row in part.families.iter().take(most_families) {
            let what = if row.rules.is_empty() { row.with_an_example() } else { row.rules.join("   ") };
            screen.say(PLAIN, 2, 2, &what);
            screen.say(DIM, 4, 2, &format!("{}. {}", suggestions.weight_of(row), row.reason));
        }
        if let Some(rest @ 1..) = part.families.len().checked_sub(most_families) {
            screen.say(DIM, 2, 1, &format!("… and {rest} more in {file}"));
        }
    }
    for paragraph in [suggestions.policy_lines(), suggestions.proof_lines()] {
        screen.gap();
        paragraph.iter().for_each(|line| screen.say(PLAIN, 0, 3, line));
    }
    screen.gap();
}

/// The families that call for one kind of action.
pub(super) struct AdviceGroup<'s> {
    pub title: &'static str,
    pub families: Vec<&'s FamilyRow>,
}

impl FamilyRow {
    fn with_an_example(&self) -> String {
        let example = self.examples.first().filter(|example| **example != self.family);
        shorten(&self.family, 50) + &example.map(|url| format!(", such as {}", shorten(url, 56))).unwrap_or_default()
    }
}

impl Suggestions {
    pub(super) fn overview(&self) -> Overview<'_> {
        let crawlers = list(self.crawlers.iter().map(|crawler| shorten(&crawler.name, 30)), 2);
        let requests = self.counted.count(self.requests.unwrap_or(0));
        let mut totals = vec![if self.counted.is_log() { format!("{requests} from {crawlers}") } else { requests }];
        totals.extend(self.landings.map(|landings| count(landings, "landing")));
        let mut overview = Overview::new(&self.header, self.input.as_ref(), &totals);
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

    /// Groups the families by their advice. Dead ends with less than 1% of the requests are only in the table.
    pub(super) fn by_advice(&self) -> Vec<AdviceGroup<'_>> {
        let part = |title, is_in: fn(&FamilyRow) -> bool| AdviceGroup {
            title,
            families: self.families.iter().filter(|row| is_in(row)).collect(),
        };
        let all = [
            part("Block", |row| row.in_draft),
            part("Your call", |row| row.advice == Advice::YourCall && !row.in_draft),
            part("Fix on the server", |row| row.advice == Advice::FixOnServer && row.share >= 0.01),
        ];
        all.into_iter().filter(|part| !part.families.is_empty()).collect()
    }

    /// Returns a phrase such as `Site search: 212 requests (8.5%)`.
    pub(super) fn weight_of(&self, row: &FamilyRow) -> String {
        let share = percent(row.requests, self.requests.unwrap_or(0));
        format!("{}: {} ({share})", wording::capital(row.kind.label()), self.counted.count(row.requests))
    }

    /// Lists the families. A page has room for all columns, and a screen for the main ones.
    pub(super) fn family_grid(&self, most: usize, rest_is_in: &str, is_for_page: bool) -> Grid {
        let unit = wording::capital(&self.counted.plural());
        let not_ok = |row: &FamilyRow| Some(Value::share(row.redirected? + row.not_found? + row.failed?, row.requests));
        Grid::first(&self.families, most, rest_is_in)
            .column("Family", |row| Value::code(shorten(&row.family, if is_for_page { 200 } else { 44 })))
            .column("Kind", |row| row.kind.label())
            .column(&unit, |row| row.requests)
            .column("Of crawl", |row| Some(Value::share(row.requests, self.requests?)))
            .column("URLs", |row| (self.counted != Unit::Urls).then_some(row.urls))
            .column("Not OK", |row| not_ok(row).filter(|_| is_for_page))
            .column("Landings", |row| row.landings)
            .column("Of all", |row| Some(Value::share(row.landings?, self.landings?)))
            .column("Advice", |row| row.advice.as_str())
            .column("Why", |row| is_for_page.then_some(&row.reason))
            .finish()
    }

    pub(super) fn policy_lines(&self) -> Vec<String> {
        let Some(policy) = &self.policy else { return Vec::new() };
        let mut lines = Vec::new();
        for (what, names) in [
            ("Shut out", &policy.tokens),
            ("Their earlier groups are now comments", &policy.overridden),
            ("Shut out already", &policy.already_blocked),
            ("Left alone, as other crawlers read these names too", &policy.shared),
            ("These do not promise to obey", &policy.may_ignore),
        ] {
            if !names.is_empty() {
                lines.push(format!("{what}: {}.", list(names, 20)));
            }
        }
        if let Some(requests) = policy.requests {
            let at_risk = policy
                .ai_visits_at_risk
                .map(|visits| format!(", and puts {} from AI assistants at risk", count(visits, "visit")));
            lines.push(format!("That blocks {}{}.", count(requests, "request"), at_risk.unwrap_or_default()));
        }
        lines
    }

    /// Says what the replay, the diff and the back-test show, if they had any rule to try.
    pub(super) fn proof_lines(&self) -> Vec<String> {
        let has_rules = self.families.iter().any(|row| row.in_draft);
        let mut lines = Vec::new();
        if let Some(proof) = self.proof.as_ref().filter(|_| has_rules) {
            let mut saved = self.counted.count(proof.saved);
            if proof.saved_for_others > 0 {
                saved += &format!(" (and {} of other crawlers)", number(proof.saved_for_others));
            }
            let lost = [(proof.landings_lost, "landing"), (proof.ai_visits_lost, "AI visit")];
            let lost = lost.into_iter().filter_map(|(visits, noun)| Some(count(visits?, noun)));
            let protected = if proof.protected_urls > 0 { ", sitemap or protected URL" } else { " or sitemap" };
            let opens = if proof.opens_nothing {
                "A diff proves that they open nothing"
            } else {
                "The file is too complex to prove that they open nothing"
            };
            lines.push(format!(
                "Replayed: the rules block {saved}, cost {}, and block no asset, image{protected}. {opens}.",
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
                "Back-test: {} fitted on the days before would have saved {} of the crawl of {}, and cost {} of its {}.",
                count(test.rules.len() as u64, "rule"),
                percent(test.saved, test.requests),
                test.from.until(test.to),
                number(test.landings_lost),
                count(test.landings, "landing"),
            )),
            Some(_) if has_rules => lines.push("Back-test: the first half of the days alone would not have been enough for any rule.".into()),
            None if has_rules => lines.push("No back-test: it takes requests and landings in both halves of two days or more.".into()),
            _ => {}
        }
        lines
    }
}
