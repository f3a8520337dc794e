//! Suggestions as one screen and as files, and the sentences that the screen and the page share.

use std::io::{self, Write};

use super::csv::BYTE_ORDER_MARK;
use super::grid::{Grid, Value};
use super::screen::{HEIGHT, PLAIN, Screen};
use super::{Paint, html, write_csv, write_json};
use crate::base::unit::Unit;
use crate::base::wording;
use crate::base::wording::{count, list, number, percent, shorten};
use crate::report::{Advice, FamilyRow, Suggestions};

/// The rows of the table, and the families under each heading, from the most that a screen shows to the fewest.
const SIZES: [(usize, usize); 5] = [(16, 8), (12, 6), (10, 4), (8, 3), (5, 1)];

/// One of the files that suggestions are saved as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SuggestionFile {
    /// `families.csv`
    Families,
    /// `added-lines.csv`
    AddedLines,
    /// `suggestions.json`
    Json,
    /// `suggestions.html`
    Html,
    /// `draft.txt`
    Draft,
}

impl SuggestionFile {
    /// Every file.
    pub const ALL: &[Self] = &[Self::Families, Self::AddedLines, Self::Json, Self::Html, Self::Draft];

    /// Its name in a folder. None is the name of a [`ReportFile`](super::ReportFile).
    pub fn name(self) -> &'static str {
        match self {
            Self::Families => "families.csv",
            Self::AddedLines => "added-lines.csv",
            Self::Json => "suggestions.json",
            Self::Html => "suggestions.html",
            Self::Draft => "draft.txt",
        }
    }

    /// Writes it. A CSV file starts with a byte order mark, by which Excel knows that it is UTF-8.
    pub fn write(self, suggestions: &Suggestions, mut out: impl Write) -> io::Result<()> {
        match self {
            Self::Families => out.write_all(BYTE_ORDER_MARK).and_then(|()| write_csv(&suggestions.families, out)),
            Self::AddedLines => out.write_all(BYTE_ORDER_MARK).and_then(|()| write_csv(&suggestions.added_lines, out)),
            Self::Json => write_json(suggestions, out),
            Self::Html => out.write_all(html::suggestions::page(suggestions)?.as_bytes()),
            Self::Draft => out.write_all(suggestions.draft.bytes()),
        }
    }
}

/// Writes suggestions in at most 70 lines of 120 columns.
pub fn write_suggestions(suggestions: &Suggestions, color: bool, mut out: impl Write) -> io::Result<()> {
    let mut lines = Vec::new();
    for (rows, families) in SIZES {
        lines = screen(suggestions, Paint(color), rows, families).lines;
        if lines.len() <= HEIGHT {
            break;
        }
    }
    lines.iter().try_for_each(|line| writeln!(out, "{line}"))
}

fn screen(suggestions: &Suggestions, paint: Paint, rows: usize, most_families: usize) -> Screen {
    let mut screen = Screen::new(paint);
    screen.say(Paint::BOLD, 0, 3, &suggestions.header.answer);
    suggestions.context().inspect(|line| screen.say(PLAIN, 0, 2, line));
    suggestions.damage_line().inspect(|line| screen.say(Paint::BAD, 0, 2, line));
    suggestions.warning_lines().take(most_families.min(3)).for_each(|line| screen.say(Paint::DOUBTFUL, 0, 2, &line));
    screen.table(&suggestions.family_grid(rows, false));

    for part in suggestions.parts() {
        screen.gap();
        screen.say(Paint::BOLD, 0, 1, part.title);
        for row in part.families.iter().take(most_families) {
            let what = if row.rules.is_empty() { row.with_an_example() } else { row.rules.join("   ") };
            screen.say(PLAIN, 2, 2, &what);
            screen.say(Paint::DIM, 4, 2, &format!("{}. {}", suggestions.weight_of(row), row.reason));
        }
        if let Some(rest @ 1..) = part.families.len().checked_sub(most_families) {
            screen.say(Paint::DIM, 2, 1, &format!("… and {rest} more in families.csv (--out)"));
        }
    }
    for (style, lines) in [
        (PLAIN, suggestions.policy_lines()),
        (PLAIN, suggestions.proof_lines()),
        (Paint::DIM, suggestions.header.limit_texts()),
    ] {
        if !lines.is_empty() {
            screen.gap();
        }
        lines.iter().for_each(|line| screen.say(style, 0, 3, line));
    }
    screen
}

/// The families that call for one kind of action.
pub(super) struct Part<'s> {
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
    /// The period, the lines, and whose requests were studied.
    pub(super) fn context(&self) -> Option<String> {
        let input = self.input.as_ref()?;
        let requests = self.counted.count(self.requests?);
        let crawlers = list(self.crawlers.iter().map(|crawler| shorten(&crawler.name, 30)), 2);
        let crawl = if self.counted.is_log() { format!("{requests} from {crawlers}") } else { requests };
        let landings = self.landings.map(|landings| count(landings, "landing"));
        Some(input.extent().chain([crawl]).chain(landings).collect::<Vec<_>>().join(" · "))
    }

    pub(super) fn damage_line(&self) -> Option<String> {
        self.input.as_ref()?.damage_line()
    }

    /// One for each finding.
    pub(super) fn warning_lines(&self) -> impl Iterator<Item = String> {
        self.header.findings.iter().map(|finding| {
            let what = match &finding.rule {
                Some(rule) => format!("The live file's `{}` already {}", shorten(rule, 50), finding.message),
                None => finding.capitalised_message(),
            };
            format!("{what} [{}]", finding.code.as_str())
        })
    }

    /// Those that have any family. Dead ends with less than 1% of the requests are only in the table.
    pub(super) fn parts(&self) -> Vec<Part<'_>> {
        let part = |title, is_in: fn(&FamilyRow) -> bool| Part {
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

    /// `Site search: 212 requests (8.5%)`
    pub(super) fn weight_of(&self, row: &FamilyRow) -> String {
        let share = percent(row.requests, self.requests.unwrap_or(0));
        format!("{}: {} ({share})", wording::capital(row.kind.label()), self.counted.count(row.requests))
    }

    /// A page has room for all columns, and a screen for the main ones.
    pub(super) fn family_grid(&self, most: usize, is_for_page: bool) -> Grid {
        let unit = wording::capital(&self.counted.plural());
        let on_page = |value: Option<Value>| value.filter(|_| is_for_page);
        let of_requests = |row: &FamilyRow, part: Option<u64>| on_page(Some(Value::share(part?, row.requests)));
        let dead = |row: &FamilyRow| Some(row.redirected? + row.not_found? + row.failed?);
        Grid::new(
            &self.families,
            most,
            "families.csv (--out)",
            &[
                ("Family", &|row| Some(Value::code(shorten(&row.family, if is_for_page { 200 } else { 44 })))),
                ("Kind", &|row| Some(Value::text(row.kind.label()))),
                (&unit, &|row| Some(Value::number(row.requests))),
                ("Of crawl", &|row| Some(Value::share(row.requests, self.requests?))),
                ("URLs", &|row| (self.counted != Unit::Urls).then(|| Value::number(row.urls))),
                ("Not OK", &|row| of_requests(row, dead(row))),
                ("Landings", &|row| row.landings.map(Value::number)),
                ("Of all", &|row| Some(Value::share(row.landings?, self.landings?))),
                ("Advice", &|row| Some(Value::text(row.advice.as_str()))),
                ("Why", &|row| on_page(Some(Value::text(&row.reason)))),
            ],
        )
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

    /// What the replay, the diff and the back-test show. It is nothing where they had no rule to try.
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
            let notes: Vec<_> = notes
                .iter()
                .filter(|(urls, _)| *urls > 0)
                .map(|(urls, what)| format!("{} {what}", number(*urls)))
                .collect();
            if !notes.is_empty() {
                lines.push(format!("Among the blocked URLs are {}.", list(notes, 2)));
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
