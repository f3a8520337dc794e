//! The tables of a replay's page, each with its heading and a sentence on how to read it.

use std::cmp::Reverse;

use super::harm::{HarmHeadings, figure_of};
use super::names::ShortNames;
use crate::base::sort::StableSort;
use crate::base::wording::{self, capital, count, without_code_marks};
use crate::crawler::Obedience;
use crate::finding::Code;
use crate::render::grid::{Grid, Value};
use crate::report::{Count, PatternKind, Report, Source, Status};
use crate::uses;

const BY_PURPOSE: &str = "The figures count the crawlers that came and that obey robots.txt. An AI crawler that is \
    still let in may come at any time.";

pub(super) struct GridSection {
    pub title: &'static str,
    pub lead: &'static str,
    pub grid: Grid,
    /// The harm whose top URLs the table lists, if it lists any.
    pub harm: Option<Code>,
}

/// A function that returns the id of a line of a host's draft, if the page shows that line.
pub(super) type Anchor<'a> = dyn Fn(&Option<String>, u32) -> Option<String> + 'a;

pub(super) struct ReplayGrids<'a> {
    pub report: &'a Report,
    /// The most rows that a table may have.
    pub most: usize,
    pub anchor: &'a Anchor<'a>,
}

fn filled<const N: usize>(sections: [(&'static str, &'static str, Grid); N]) -> Vec<GridSection> {
    let filled = sections.into_iter().filter(|(.., grid)| !grid.rows.is_empty());
    filled.map(|(title, lead, grid)| GridSection { title, lead, grid, harm: None }).collect()
}

fn first(top: &[Count]) -> Option<Value> {
    top.first().map(|url| Value::code(&url.name))
}

pub(super) fn source_grid(sources: &[Source], names: &ShortNames, most: usize) -> Grid {
    Grid::first(sources, most, "report.json")
        .column("File", |source| Value::code(names.of(&source.name)))
        .column("Read as", |source| {
            source.skipped.as_ref().map_or_else(|| source.read_as(), |why| format!("skipped: {why}"))
        })
        .column("Lines", |source| source.lines)
        .column("Unreadable lines", |source| source.unreadable)
        .finish()
}

impl ReplayGrids<'_> {
    fn line(&self, host: &Option<String>, line: u32) -> Option<Value> {
        Some(Value { anchor: (self.anchor)(host, line), ..Value::line(line) })
    }

    pub fn crawlers(&self) -> Vec<GridSection> {
        let report = self.report;
        let unit = &capital(&self.report.unit);
        let crawlers = Grid::first(&report.crawlers, self.most, "crawlers.csv")
            .column("Host", |row| row.host.as_ref())
            .column("Crawler", |row| {
                row.crawler.clone() + if row.obedience == Obedience::Ignores { " (ignores robots.txt)" } else { "" }
            })
            .column(unit, |row| row.requests)
            .column("Of those, blocked today", |row| Some(row.blocked - row.newly_blocked? + row.newly_allowed?))
            .column("Of those, blocked by the draft", |row| row.blocked)
            .column("Share blocked", |row| Value::share(row.blocked, row.requests))
            .column("Data saved", |row| row.blocked_bytes.map(Value::size))
            .column("Server time blocked", |row| {
                let seconds = Value::number(row.blocked_seconds?.round() as u64);
                Some(Value { text: format!("{} s", seconds.text), ..seconds })
            })
            .column("Impostors' requests", |row| row.spoofed)
            .column("Group that it reads", |row| {
                let before = (report.has_baseline() && row.baseline_group != row.group)
                    .then(|| format!("{} → ", row.baseline_group.as_deref().unwrap_or("none")));
                Value::code(before.unwrap_or_default() + row.group.as_deref().unwrap_or("none"))
            })
            .column("Why that group", |row| &row.group_reason)
            .finish();
        let newly = if report.has_baseline() { "newly blocked" } else { "blocked" };
        let purposes = Grid::all(report.purposes.iter().filter(|_| report.purposes.len() > 1))
            .column("Purpose", |row| capital(row.purpose.label()))
            .column(unit, |row| row.requests)
            .column(&format!("Of those, {newly}"), |row| row.newly_blocked.unwrap_or(row.blocked))
            .column(&format!("Share {newly}"), |row| {
                Value::share(row.newly_blocked.unwrap_or(row.blocked), row.requests)
            })
            .column(&format!("Data {newly}"), |row| row.newly_blocked_bytes.or(row.blocked_bytes).map(Value::size))
            .column("Still let in", |row| (!row.still_let_in.is_empty()).then(|| wording::list(&row.still_let_in, 3)))
            .finish();
        filled([
            (
                "",
                "A crawler obeys one group of the file: the one that names it or, if none does, the group for *.",
                crawlers,
            ),
            ("By purpose", BY_PURPOSE, purposes),
            (
                "By operator",
                "An operator is the company that runs a crawler. This is what each took, and what it sent back.",
                Report::operator_grid(&report.operators, self.most),
            ),
        ])
    }

    pub fn details(&self) -> Vec<GridSection> {
        let of_landings = if self.report.is_about_requests() {
            "These pages earn visits from search engines, and the draft newly blocks them."
        } else {
            "These pages earn visits by the exports, and the draft newly blocks them."
        };
        let of_opened = if self.report.is_about_requests() {
            "The live file blocks these URLs, and the draft allows them. There may be more that nobody requested."
        } else {
            "The live file blocks these URLs, and the draft allows them. There may be more that the list lacks."
        };
        let of_ai_visits = "AI assistants send visits to these pages, and the draft newly blocks their crawlers there.";
        let of_protected = "These URLs must stay crawlable, and the draft newly blocks them.";
        let of_assets = "Pages need these files to display, and the draft newly blocks them.";
        let of_images = "The draft newly keeps these images out of image search.";
        let of_remaining = "These are the busiest folders and query parameters that the draft leaves open.";
        let harms = [
            self.at_risk(Code::LandingsBlocked, "Pages at risk", of_landings),
            self.at_risk(Code::AiVisitsBlocked, "AI visits at risk", of_ai_visits),
            self.at_risk(Code::ProtectedUrlsBlocked, "Protected URLs", of_protected),
            self.at_risk(Code::AssetsBlocked, "Scripts, styles and data at risk", of_assets),
            self.at_risk(Code::ImagesBlocked, "Images at risk", of_images),
        ];
        let others = filled([
            ("What opens up", of_opened, self.opened()),
            ("Changes that this input does not show", "These follow from the two files alone.", self.unseen()),
            ("Who disobeyed", "The live file forbade these requests at the time.", self.violations()),
            ("What remains crawlable", of_remaining, self.remaining()),
            (
                "Rules to clean up",
                "A rule that is not needed can safely go. The others are judged by this traffic alone.",
                self.clean_up(),
            ),
        ]);
        let codes = uses::all().iter().filter(|row| harms.iter().flatten().all(|known| known.harm != Some(row.code)));
        let other_uses: Vec<_> = codes.filter_map(|row| self.at_risk(row.code, &row.words.heading, "")).collect();
        harms.into_iter().flatten().chain(other_uses).chain(others).collect()
    }

    fn at_risk(&self, code: Code, title: &'static str, lead: &'static str) -> Option<GridSection> {
        let figure = HarmHeadings::of(code, self.report).figure;
        let groups = self.report.at_risk.iter().filter(|group| group.code == code);
        let mut urls: Vec<_> = groups.clone().flat_map(|group| group.top.iter().map(move |url| (group, url))).collect();
        urls.stable_sort_by_key(|(_, url)| Reverse(url.requests));
        let grid = Grid::first(urls, self.most.min(20), "")
            .column("URL", |(_, url)| Value::code(&url.name))
            .column(figure.as_deref().unwrap_or_default(), |(_, url)| figure_of(url, figure.as_deref()))
            .column("Line", |(group, _)| self.line(&group.host, group.line))
            .column("Rule", |(group, _)| Value::code(&group.rule))
            .finish();
        let rest = groups.map(|group| group.urls).sum::<u64>() - grid.rows.len() as u64;
        let grid =
            Grid { omitted: (rest > 0).then(|| format!("and {} in at-risk.csv", count(rest, "more URL"))), ..grid };
        (!grid.rows.is_empty()).then_some(GridSection { title, lead, grid, harm: Some(code) })
    }

    fn opened(&self) -> Grid {
        Grid::first(&self.report.opened, self.most, "report.json")
            .column("Host", |row| row.host.as_ref())
            .column("Opens to", |row| &row.crawler)
            .column("Rule that blocked them", |row| Value::code(&row.baseline_rule))
            .column("URLs", |row| row.urls)
            .column("Example", |row| first(&row.top))
            .column("Cause", |row| without_code_marks(&row.reason))
            .finish()
    }

    fn unseen(&self) -> Grid {
        Grid::first(&self.report.unseen_changes, self.most.min(30), "report.json")
            .column("Host", |row| row.host.as_ref())
            .column("Crawler", |row| &row.change.crawler)
            .column("With the draft", |row| row.change.verdict.as_str())
            .column("Example", |row| row.change.example.as_ref().map(Value::code))
            .column("Line", |row| self.line(&row.host, row.change.line?))
            .column("Cause", |row| without_code_marks(&row.change.reason))
            .finish()
    }

    fn violations(&self) -> Grid {
        Grid::first(self.report.violations.iter().flatten(), self.most, "report.json")
            .column("Host", |row| row.host.as_ref())
            .column("Crawler", |row| &row.crawler)
            .column("Line of the live file", |row| Value::line(row.baseline_line))
            .column("Rule", |row| Value::code(&row.baseline_rule))
            .column("Requests", |row| row.requests)
            .column("Example", |row| first(&row.top))
            .finish()
    }

    fn remaining(&self) -> Grid {
        let mut rows: Vec<_> = self.report.patterns.iter().collect();
        rows.stable_sort_by_key(|row| Reverse(row.remaining));
        let shown = rows.iter().take(self.most.min(20)).filter(|row| row.remaining > 0).count();
        Grid::first(rows, shown, "patterns.csv")
            .column("Host", |row| row.host.as_ref())
            .column("Folder or parameter", |row| match row.kind {
                PatternKind::Folder => Value::code(&row.pattern),
                PatternKind::Parameter => Value::code(format!("?{}=", row.pattern)),
            })
            .column("Crawler", |row| &row.crawler)
            .column(&capital(&self.report.unit), |row| row.requests)
            .column("Of those, blocked today", |row| row.baseline_blocked)
            .column("Of those, blocked by the draft", |row| row.blocked)
            .column("Of those, still allowed", |row| row.remaining)
            .finish()
    }

    fn clean_up(&self) -> Grid {
        let is_untidy = |status| matches!(status, Status::Redundant | Status::Shadowed | Status::NearMiss);
        let rows = self.report.lines.iter().filter(|row| is_untidy(row.status));
        Grid::first(rows, self.most.min(50), "rules.csv")
            .column("Host", |row| row.host.as_ref())
            .column("Line", |row| self.line(&row.host, row.line))
            .column("Rule", |row| Value::code(&row.rule))
            .column("Status", |row| row.status.label())
            .column("Why", |row| row.status_detail.as_ref())
            .finish()
    }

    pub fn method(&self, names: &ShortNames) -> Vec<GridSection> {
        let report = self.report;
        let input = &self.report.input;
        let sources = source_grid(&input.sources, names, self.most.min(50));
        let places = report.places().map(|(place, requests)| (format!("{} {place}", capital(&report.unit)), requests));
        let lines = [
            ("Unreadable lines".into(), input.unreadable),
            ("Blank lines, headers and comments".into(), input.other_lines),
        ];
        let places = Grid::all(places.into_iter().chain(lines).filter(|place| place.1 > 0))
            .column("What they are", |place| place.0.clone())
            .column("How many", |place| place.1)
            .finish();
        let counts = |counts: &[Count], what| {
            Grid::all(counts)
                .column(what, |count| wording::shorten(&count.name, 80))
                .column(&capital(&report.unit), |count| count.requests)
                .finish()
        };
        let checks = Grid::all(&report.header.checks)
            .column("Check", |row| capital(row.check.label()))
            .column("Checked", |row| if row.ran { "yes" } else { "no" })
            .column("Why", |row| &row.reason.text)
            .finish();
        filled([
            ("What was checked", "", checks),
            ("The files that were read", "", sources),
            ("Where every line went", "", places),
            ("Busiest hosts", "", counts(if input.hosts.len() > 1 { &input.hosts } else { &[] }, "Host")),
            (
                "Busiest unknown bots",
                "Their requests are not judged, unless a robots.txt names them.",
                counts(&input.busiest_unknown_bots, "Bot"),
            ),
        ])
    }
}
