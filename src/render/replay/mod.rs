//! A replay's own figures, for its screen and its Markdown comment.

mod tables;

use std::io::{self, Write};

use foldhash::HashMap;

use super::markdown;
use super::overview::Overview;
use super::screen::{HEIGHT, Screen, write_screen};
use super::style::{DIM, PLAIN, TextStyle};
use crate::base::setting::Setting;
use crate::base::sort::{StableSort, in_key_order};
use crate::base::wording::{self, count, number, percent, shorten};
use crate::finding::Code;
use crate::report::{Account, AccountRow, Input, PatternKind, Report, Source};
use crate::rules::matcher::Verdict;

/// Writes the summary of a replay, in at most 70 lines of 120 columns.
pub fn write_summary(report: &Report, style: TextStyle, out: impl Write) -> io::Result<()> {
    write_screen(&report.overview(), style, HEIGHT, &[8, 7, 6, 5, 4], |screen, rows| figures(report, screen, rows), out)
}

impl Report {
    pub(super) fn overview(&self) -> Overview<'_> {
        let replayed = if self.is_about_requests() {
            format!("{} judged", count(self.input.replayed, "crawler request"))
        } else {
            format!("{} judged", self.counted.count(self.input.replayed))
        };
        let mut overview = Overview::new(&self.header, Some(&self.input), &[replayed]);
        overview.accounts = self.accounts_line();
        overview
    }

    /// Says which accounts the newly blocked requests are in, how firm that is, and what would settle the rest.
    fn accounts_line(&self) -> Option<String> {
        let rows = self.accounts.iter().filter(|row| row.requests > 0);
        let all: u64 = rows.clone().map(|row| row.requests).sum();
        let parts: Vec<_> =
            rows.clone().map(|row| format!("{} {}", number(row.requests), row.account.label(&self.counted))).collect();
        let has_finding = self.header.findings.iter().any(|finding| finding.code == Code::Unweighed);
        let detail = |row: &AccountRow| match (row.account, row.detail.as_ref()?) {
            (Account::Unweighed, _) if has_finding => None,
            (Account::Unweighed, what) => Some(format!(". To find the unknown cost, {what}")),
            (_, caveat) => Some(format!(". {}", wording::capital(&caveat.text))),
        };
        let advice: String = rows.filter_map(detail).collect();
        (all > 0)
            .then(|| format!("{} {}: {}{advice}", self.blocked_label(), self.counted.count(all), parts.join(" · ")))
    }

    pub(super) fn markdown(&self) -> String {
        markdown::comment(&self.overview(), 6, &|rows| vec![self.crawler_grid(rows, false), self.line_grid(rows)])
    }

    /// Returns the heading for landings, unless they are unknown, or are the weight that the other columns show already.
    pub(super) fn landings_heading(&self) -> Option<String> {
        let are_apart = self.totals.landings > Some(0) && !self.counts_visits();
        are_apart.then(|| wording::capital(&wording::printable(&self.visit_unit.plural())))
    }

    /// Returns a figure of landings, if they have a heading.
    pub(super) fn landings_apart(&self, landings: Option<u64>) -> Option<u64> {
        landings.filter(|_| self.landings_heading().is_some())
    }

    /// Returns the heading for blocked requests. With no baseline, none of them is newly blocked.
    pub(super) fn blocked_label(&self) -> &'static str {
        if self.has_baseline() { "Newly blocked" } else { "Would block" }
    }

    /// Returns each place that a request can go to, with its count.
    pub(super) fn places(&self) -> [(&'static str, u64); 6] {
        let input = &self.input;
        [
            ("judged", input.replayed),
            ("for /robots.txt", input.robots_txt_fetches),
            ("from impostors", input.spoofed),
            ("filtered out", input.filtered),
            ("from unknown bots", input.unknown_bots),
            ("from people", input.people),
        ]
    }
}

impl Source {
    /// Names the format or, for an export, what it was taken for, with the columns that were chosen.
    pub(super) fn read_as(&self) -> String {
        let columns = [
            ("URLs from", &self.url_column),
            ("weighted by", &self.weight_column),
            ("visits from", &self.clicks_column),
        ];
        let columns =
            columns.into_iter().filter_map(|(role, column)| Some(format!(", {role} \"{}\"", column.as_ref()?)));
        let internal = (self.internal > 0)
            .then(|| format!(", less {} of the server's own", wording::count(self.internal, "request")));
        self.kind().into_iter().cloned().chain(columns).chain(internal).collect()
    }

    /// Returns what an export was taken for, or else the format.
    pub(super) fn kind(&self) -> Option<&String> {
        if self.is_an_export() { self.taken_for.as_ref() } else { self.format.as_ref() }
    }

    pub(super) fn is_an_export(&self) -> bool {
        self.notes.export.is_some() && self.skipped.is_none()
    }
}

impl Input {
    /// Says what each export was taken for, if there is any.
    pub(super) fn exports_line(&self) -> Option<String> {
        let exports = self.sources.iter().filter(|source| source.is_an_export());
        Some(files_as(exports, |source| source.taken_for.clone().unwrap_or_default()))
            .filter(|files| !files.is_empty())
            .map(|files| format!("Read {files}"))
    }
}

/// Lists some files with what `read_as` says of each. Files for which it says the same are counted together.
fn files_as<'s>(sources: impl Iterator<Item = &'s Source>, read_as: fn(&Source) -> String) -> String {
    let mut formats: HashMap<String, Vec<&String>> = HashMap::default();
    sources.for_each(|source| formats.entry(read_as(source)).or_default().push(&source.name));
    let parts = in_key_order(formats).map(|(format, names)| match names.as_slice() {
        [name] => format!("{} as {format}", wording::file_name(name)),
        _ => format!("{} as {format}", count(names.len() as u64, "file")),
    });
    parts.collect::<Vec<_>>().join("; ")
}

/// Adds all that stands between the findings and the limits, with at most `rows` rows in a table.
fn figures(report: &Report, screen: &mut Screen, rows: usize) {
    screen.table(&report.crawler_grid(rows, true));
    screen.table(&report.line_grid(rows));
    let of_ai = report.operators.iter().filter(|row| row.training_requests > 0 || row.ai_visits > Some(0));
    screen.table(&Report::operator_grid(of_ai, rows / 2));
    screen.gap();
    let unseen = unseen(report).map(|line| screen.style.with_settings(&line, &[Setting::Diff]));
    for line in [by_purpose(report), server_time(report), still_crawled(report), unseen].iter().flatten() {
        screen.say(PLAIN, 0, 3, line);
    }
    screen.gap();
    for (most, line) in [(2, accounting(report)), (4, Some(read_as(report))), (2, skipped(report))] {
        line.inspect(|line| screen.say(DIM, 0, most, line));
    }
}

fn by_purpose(report: &Report) -> Option<String> {
    let parts = report.purposes.iter().filter_map(|row| {
        let blocked = Some(row.newly_blocked.unwrap_or(row.blocked)).filter(|&blocked| blocked > 0)?;
        let bytes = row.newly_blocked_bytes.or(row.blocked_bytes);
        let size = bytes.map(|bytes| format!(", {}", wording::size(bytes))).unwrap_or_default();
        let let_in = (!row.still_let_in.is_empty()).then(|| wording::count(row.still_let_in.len() as u64, "crawler"));
        let let_in = let_in.map(|crawlers| format!("; {crawlers} still let in")).unwrap_or_default();
        Some(format!(
            "{} {} ({}{size}{let_in})",
            row.purpose.label(),
            percent(blocked, row.requests),
            report.counted.count(blocked)
        ))
    });
    let parts: Vec<_> = parts.collect();
    (report.purposes.len() > 1 && !parts.is_empty())
        .then(|| format!("{}, by the crawlers' purpose: {}", report.blocked_label(), parts.join(" · ")))
}

fn server_time(report: &Report) -> Option<String> {
    let seconds = report.totals.blocked_seconds?;
    (report.totals.blocked > 0).then(|| format!("Server time on blocked requests: {seconds:.1} seconds"))
}

/// Says where the main crawler's allowed requests go.
fn still_crawled(report: &Report) -> Option<String> {
    let lead = report.crawlers.iter().find(|row| Some(&row.crawler) == report.agents.first())?;
    let own = report.patterns.iter().filter(|row| row.crawler == lead.crawler && row.host == lead.host);
    let mut rows: Vec<_> = own.filter(|row| row.remaining > 0).collect();
    rows.stable_sort_by_key(|row| std::cmp::Reverse(row.remaining));
    let top = |kind, mark: &'static str| {
        let busiest = rows.iter().filter(move |row| row.kind == kind).take(3);
        busiest.map(move |row| format!("{} {mark}{}", number(row.remaining), shorten(&row.pattern, 24)))
    };
    let parts: Vec<_> = top(PatternKind::Folder, "in ").chain(top(PatternKind::Parameter, "with ?")).collect();
    (!parts.is_empty()).then(|| {
        format!("{} still allowed for {}: {}", wording::capital(&report.unit), lead.crawler, parts.join(" · "))
    })
}

fn unseen(report: &Report) -> Option<String> {
    let change = &report.unseen_changes.iter().min_by_key(|unseen| unseen.change.verdict != Verdict::Allowed)?.change;
    Some(format!(
        "The input does not show {}, such as that {} is now {} for {}",
        count(report.unseen_changes.len() as u64, "more change"),
        shorten(change.example.as_deref()?, 60),
        change.verdict.as_str(),
        change.crawler,
    ))
}

fn accounting(report: &Report) -> Option<String> {
    let input = &report.input;
    let places = report.places().into_iter().filter(|(_, requests)| *requests > 0);
    let places: Vec<_> = places.map(|(place, requests)| format!("{} {place}", number(requests))).collect();
    let mut text = format!("{} {}: {}", number(input.requests), report.unit, places.join(", "));
    if input.unknown_bots > 0 {
        let bots = input.busiest_unknown_bots.iter().take(3);
        let bots: Vec<_> =
            bots.map(|bot| format!("{} ({})", shorten(&bot.name, 30), report.counted.count(bot.requests))).collect();
        text += &format!(". Busiest unknown bots: {}", bots.join(", "));
    }
    (report.is_about_requests() || input.replayed < input.requests).then_some(text)
}

fn read_as(report: &Report) -> String {
    let used = report.input.sources.iter().filter(|source| source.skipped.is_none());
    format!("Read {}", files_as(used, Source::read_as))
}

fn skipped(report: &Report) -> Option<String> {
    let skipped =
        report.input.sources.iter().filter(|source| source.skipped.is_some() && source.notes.side_table.is_none());
    let names = wording::list(skipped.map(|source| wording::file_name(&source.name)), 4);
    (!names.is_empty()).then(|| format!("Skipped: {names}"))
}
