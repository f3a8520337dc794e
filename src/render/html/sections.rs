//! The tables of the page, each with its heading and a sentence on how to read it.

use std::cmp::Reverse;

use super::harm::{Headings, figure_of};
use super::names::ShortNames;
use crate::base::wording;
use crate::base::wording::{capital, number, without_code_marks};
use crate::crawler::Obedience;
use crate::finding::Code;
use crate::render::grid::{Grid, Value};
use crate::report::{Count, CrawlerRow, PatternKind, Report, Source, Status};

pub(super) struct Section {
    pub title: &'static str,
    pub lead: &'static str,
    pub grid: Grid,
    /// The harm whose top URLs it lists, if it lists any.
    pub harm: Option<Code>,
}

/// The id of a line of a host's draft, if the page shows it.
pub(super) type Anchor<'a> = dyn Fn(&Option<String>, u32) -> Option<String> + 'a;

pub(super) struct Tables<'a> {
    pub report: &'a Report,
    pub names: &'a ShortNames,
    /// The rows that a table may have.
    pub most: usize,
    pub anchor: &'a Anchor<'a>,
}

fn filled<const N: usize>(sections: [(&'static str, &'static str, Grid); N]) -> Vec<Section> {
    sections
        .into_iter()
        .filter(|section| !section.2.rows.is_empty())
        .map(|(title, lead, grid)| Section { title, lead, grid, harm: None })
        .collect()
}

fn host(host: &Option<String>) -> Option<Value> {
    host.as_ref().map(Value::text)
}

fn first(top: &[Count]) -> Option<Value> {
    top.first().map(|url| Value::code(&url.name))
}

pub(super) fn source_grid(sources: &[Source], names: &ShortNames, most: usize) -> Grid {
    let read_as = |source: &Source| match &source.skipped {
        Some(why) => format!("skipped: {why}"),
        None => source.read_as(),
    };
    Grid::new(
        sources,
        most,
        "report.json",
        &[
            ("Input", &|source| Some(Value::code(names.of(&source.name)))),
            ("Read as", &|source| Some(Value::text(read_as(source)))),
            ("Lines", &|source| Some(Value::number(source.lines))),
            ("Unreadable", &|source| Some(Value::number(source.unreadable))),
        ],
    )
}

impl Tables<'_> {
    fn line(&self, host: &Option<String>, line: u32) -> Option<Value> {
        Some(Value { anchor: (self.anchor)(host, line), ..Value::line(line) })
    }

    pub(super) fn hosts(&self) -> Vec<Section> {
        let hosts = Grid::new(
            self.report.hosts_by_decision(),
            self.most,
            "report.json",
            &[
                ("Host", &|row| Some(Value::text(&row.host))),
                ("Decision", &|row| Some(Value::text(row.decision.label(crate::report::ReportKind::Replay)))),
                ("Why", &|row| Some(Value::text(self.names.within(&row.answer)))),
            ],
        );
        filled([("Each host", "", hosts)])
    }

    pub(super) fn crawlers(&self) -> Vec<Section> {
        let report = self.report;
        let unit = &capital(&self.report.unit);
        let before = |row: &CrawlerRow| Some(row.blocked - row.newly_blocked? + row.newly_allowed?);
        let crawlers = Grid::new(
            &report.crawlers,
            self.most,
            "crawlers.csv",
            &[
                ("Host", &|row| host(&row.host)),
                ("Crawler", &|row| {
                    Some(Value::text(format!(
                        "{}{}",
                        row.crawler,
                        if row.obedience == Obedience::Ignores { " (ignores robots.txt)" } else { "" }
                    )))
                }),
                (unit, &|row| Some(Value::number(row.requests))),
                ("Blocked before", &|row| before(row).map(Value::number)),
                (if report.has_baseline() { "Blocked after" } else { "Would block" }, &|row| {
                    Some(Value::number(row.blocked))
                }),
                ("Share blocked", &|row| Some(Value::share(row.blocked, row.requests))),
                ("Size blocked", &|row| row.blocked_bytes.map(Value::size)),
                ("Server seconds blocked", &|row| {
                    row.blocked_seconds.map(|seconds| Value::number(seconds.round() as u64))
                }),
                ("Spoofed", &|row| row.spoofed.map(Value::number)),
                ("Group", &|row| {
                    let before = (report.has_baseline() && row.baseline_group != row.group)
                        .then(|| format!("{} → ", row.baseline_group.as_deref().unwrap_or("none")));
                    Some(Value::code(before.unwrap_or_default() + row.group.as_deref().unwrap_or("none")))
                }),
                ("Why", &|row| Some(Value::text(&row.group_reason))),
            ],
        );
        let newly = if report.has_baseline() { "newly blocked" } else { "blocked" };
        let purposes = Grid::new(
            report.purposes.iter().filter(|_| report.purposes.len() > 1),
            usize::MAX,
            "",
            &[
                ("Purpose", &|row| Some(Value::text(capital(row.purpose.label())))),
                (unit, &|row| Some(Value::number(row.requests))),
                (report.blocked_label(), &|row| Some(Value::number(row.newly_blocked.unwrap_or(row.blocked)))),
                (&format!("Share {newly}"), &|row| {
                    Some(Value::share(row.newly_blocked.unwrap_or(row.blocked), row.requests))
                }),
                (&format!("Size {newly}"), &|row| row.newly_blocked_bytes.or(row.blocked_bytes).map(Value::size)),
            ],
        );
        filled([
            ("", "A crawler reads one group: the first of its names that the file has.", crawlers),
            ("By purpose", "Crawlers that say they ignore robots.txt are left out.", purposes),
            (
                "By operator",
                "The requests that each operator made, the visits that it sent back, and who may still crawl.",
                Report::operator_grid(&report.operators, self.most),
            ),
        ])
    }

    pub(super) fn details(&self) -> Vec<Section> {
        let of_landings = if self.report.is_about_requests() {
            "Pages that earn visits from search engines, and that the draft newly blocks."
        } else {
            "Pages that the export gives some weight, and that the draft newly blocks."
        };
        let of_opened = if self.report.is_about_requests() {
            "URLs that someone fetched, which the live file blocks and the draft allows. There may be more."
        } else {
            "URLs of the list which the live file blocks and the draft allows. There may be more."
        };
        let harms = [
            self.at_risk(Code::LandingsBlocked, "Pages at risk", of_landings),
            self.at_risk(
                Code::AiVisitsBlocked,
                "AI visits at risk",
                "Pages that AI assistants send visits to, and that the draft newly blocks for them.",
            ),
            self.at_risk(
                Code::ProtectedUrlsBlocked,
                "Protected URLs",
                "URLs that must stay crawlable, and that the draft newly blocks.",
            ),
            self.at_risk(
                Code::AssetsBlocked,
                "Assets at risk",
                "Files that crawlable pages need to render, and that the draft newly blocks.",
            ),
            self.at_risk(
                Code::ImagesBlocked,
                "Images at risk",
                "Images that the draft newly keeps out of image search.",
            ),
        ];
        let others = filled([
            ("What opens up", of_opened, self.opened()),
            ("Changes that this input does not show", "They are proven from the two files alone.", self.unseen()),
            ("Who disobeyed", "Requests that the live file forbade at the time.", self.violations()),
            (
                "What remains crawlable",
                "The folders and query parameters that the draft leaves open.",
                self.remaining(),
            ),
            ("Rules to clean up", "Only “redundant” is a proof. The other two hold for this traffic.", self.clean_up()),
        ]);
        harms.into_iter().flatten().chain(others).collect()
    }

    fn at_risk(&self, code: Code, title: &'static str, lead: &'static str) -> Option<Section> {
        let figure = Headings::of(code, self.report).figure;
        let groups = self.report.at_risk.iter().filter(|group| group.code == code);
        let mut urls: Vec<_> = groups.clone().flat_map(|group| group.top.iter().map(move |url| (group, url))).collect();
        urls.sort_by_key(|(_, url)| Reverse(url.requests));
        let grid = Grid::new(
            urls,
            self.most.min(20),
            "",
            &[
                ("URL", &|(_, url)| Some(Value::code(&url.name))),
                (figure.as_deref().unwrap_or_default(), &|(_, url)| figure_of(url, figure.as_deref())),
                ("Line", &|(group, _)| self.line(&group.host, group.line)),
                ("Rule", &|(group, _)| Some(Value::code(&group.rule))),
            ],
        );
        let rest = groups.map(|group| group.urls).sum::<u64>() - grid.rows.len() as u64;
        let grid = Grid { omitted: (rest > 0).then(|| format!("and {} more in at-risk.csv", number(rest))), ..grid };
        (!grid.rows.is_empty()).then_some(Section { title, lead, grid, harm: Some(code) })
    }

    fn opened(&self) -> Grid {
        Grid::new(
            &self.report.opened,
            self.most,
            "report.json",
            &[
                ("Host", &|row| host(&row.host)),
                ("Opens to", &|row| Some(Value::text(&row.crawler))),
                ("Rule that blocked them", &|row| Some(Value::code(&row.baseline_rule))),
                ("URLs", &|row| Some(Value::number(row.urls))),
                ("Example", &|row| first(&row.top)),
                ("Cause", &|row| Some(Value::text(without_code_marks(&row.reason)))),
            ],
        )
    }

    fn unseen(&self) -> Grid {
        Grid::new(
            &self.report.unseen_changes,
            self.most.min(30),
            "report.json",
            &[
                ("Host", &|row| host(&row.host)),
                ("Crawler", &|row| Some(Value::text(&row.change.crawler))),
                ("Now", &|row| Some(Value::text(row.change.verdict.as_str()))),
                ("Example", &|row| row.change.example.as_ref().map(Value::code)),
                ("Line", &|row| self.line(&row.host, row.change.line?)),
                ("Cause", &|row| Some(Value::text(without_code_marks(&row.change.reason)))),
            ],
        )
    }

    fn violations(&self) -> Grid {
        Grid::new(
            self.report.violations.iter().flatten(),
            self.most,
            "report.json",
            &[
                ("Host", &|row| host(&row.host)),
                ("Crawler", &|row| Some(Value::text(&row.crawler))),
                ("Live rule", &|row| Some(Value::code(format!("{} {}", row.baseline_line, row.baseline_rule)))),
                ("Requests", &|row| Some(Value::number(row.requests))),
                ("Example", &|row| first(&row.top)),
            ],
        )
    }

    fn remaining(&self) -> Grid {
        let mut rows: Vec<_> = self.report.patterns.iter().collect();
        rows.sort_by_key(|row| Reverse(row.remaining));
        let shown = rows.iter().take(self.most.min(20)).filter(|row| row.remaining > 0).count();
        Grid::new(
            rows,
            shown,
            "patterns.csv",
            &[
                ("Host", &|row| host(&row.host)),
                ("Folder or parameter", &|row| {
                    Some(Value::code(if row.kind == PatternKind::Parameter {
                        format!("?{}=", row.pattern)
                    } else {
                        row.pattern.clone()
                    }))
                }),
                ("Crawler", &|row| Some(Value::text(&row.crawler))),
                (&capital(&self.report.unit), &|row| Some(Value::number(row.requests))),
                ("Blocked before", &|row| row.baseline_blocked.map(Value::number)),
                ("Blocked after", &|row| Some(Value::number(row.blocked))),
                ("Remaining", &|row| Some(Value::number(row.remaining))),
            ],
        )
    }

    fn clean_up(&self) -> Grid {
        let rows = self
            .report
            .lines
            .iter()
            .filter(|row| matches!(row.status, Status::Redundant | Status::Shadowed | Status::NearMiss));
        Grid::new(
            rows,
            self.most.min(50),
            "rules.csv",
            &[
                ("Host", &|row| host(&row.host)),
                ("Line", &|row| self.line(&row.host, row.line)),
                ("Rule", &|row| Some(Value::code(&row.rule))),
                ("Status", &|row| Some(Value::text(row.status.label()))),
                ("Why", &|row| row.status_detail.as_ref().map(Value::text)),
            ],
        )
    }

    pub(super) fn method(&self) -> Vec<Section> {
        let report = self.report;
        let input = &self.report.input;
        let sources = source_grid(&input.sources, self.names, self.most.min(50));
        let places = report.places().map(|(place, requests)| (format!("{} {place}", capital(&report.unit)), requests));
        let lines = [
            ("Unreadable lines".into(), input.unreadable),
            ("Blank lines, headers and comments".into(), input.other_lines),
        ];
        let places = Grid::new(
            places.into_iter().chain(lines).filter(|place| place.1 > 0),
            usize::MAX,
            "",
            &[("Place", &|place| Some(Value::text(&place.0))), ("Count", &|place| Some(Value::number(place.1)))],
        );
        let counts = |counts: &[Count], what| {
            Grid::new(
                counts,
                usize::MAX,
                "",
                &[
                    (what, &|count| Some(Value::text(wording::shorten(&count.name, 80)))),
                    (&capital(&report.unit), &|count| Some(Value::number(count.requests))),
                ],
            )
        };
        let checks = Grid::new(
            &report.header.checks,
            usize::MAX,
            "",
            &[
                ("Check", &|row| Some(Value::text(row.check.as_str()))),
                ("Ran", &|row| Some(Value::text(if row.ran { "yes" } else { "no" }))),
                ("Why", &|row| Some(Value::text(&row.reason.text))),
            ],
        );
        filled([
            ("What was checked", "", checks),
            ("Inputs", "", sources),
            ("Where every line went", "", places),
            ("Busiest hosts", "", counts(if input.hosts.len() > 1 { &input.hosts } else { &[] }, "Host")),
            (
                "Busiest unknown bots",
                "They are not replayed unless a robots.txt names them.",
                counts(&input.busiest_unknown_bots, "Bot"),
            ),
        ])
    }
}
