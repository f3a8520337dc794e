//! The report as one page that works offline. The template escapes every value; only our own files go in unescaped.

mod cards;
mod chart;
mod deploy_chart;
mod file;
pub(super) mod followup;
mod sections;
pub(super) mod suggestions;

use std::io;

use askama::Template;
use cards::{Card, cards};
use chart::Chart;
use file::FileView;
use sections::Section;

use super::grid::Grid;
use super::groups::{self, Entry, Group};
use crate::report::{Decision, Report};
use crate::wording::{capital, code_spans, number, printable, shorten};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
/// Lists are cut shorter until the page is smaller than this.
const SIZE_LIMIT: usize = 1_800_000;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'r> {
    report: &'r Report,
    answer: String,
    cards: Vec<Card>,
    hosts: Vec<Section>,
    groups: Vec<GroupView>,
    omitted_findings: usize,
    files: Vec<FileView>,
    crawlers: Vec<Section>,
    chart: Option<Chart>,
    details: Vec<Section>,
    method: Vec<Section>,
}

#[derive(Template)]
#[template(path = "grid.html")]
struct GridView<'g> {
    grid: &'g Grid,
}

impl Grid {
    fn html(&self) -> GridView<'_> {
        GridView { grid: self }
    }
}

/// The findings on one line.
struct GroupView {
    /// The gravest.
    severity: &'static str,
    place: Option<String>,
    anchor: Option<String>,
    rule: Option<String>,
    findings: Vec<FindingView>,
}

impl GroupView {
    /// `anchor` is the id of its line, if the page lists that.
    fn new(group: &Group, anchor: Option<String>) -> Self {
        let first = group.first();
        Self {
            severity: first.severity.as_str(),
            place: group.place().map(|place| shorten(&place, 120)),
            anchor,
            rule: first.rule.as_ref().map(|rule| shorten(rule, 200)),
            findings: group.entries.iter().map(FindingView::new).collect(),
        }
    }
}

struct FindingView {
    severity: &'static str,
    code: &'static str,
    existing: bool,
    message: String,
    fix: Option<String>,
    examples: Vec<String>,
}

impl FindingView {
    fn new(entry: &Entry) -> Self {
        let finding = entry.finding;
        Self {
            severity: finding.severity.as_str(),
            code: finding.code.as_str(),
            existing: finding.existing,
            message: shorten(&finding.capitalised_message(), 500) + &entry.more(),
            fix: finding.fix.as_ref().map(|fix| shorten(fix, 400)),
            examples: finding.examples.iter().take(3).map(|url| shorten(url, 200)).collect(),
        }
    }
}

pub(super) fn page(report: &Report) -> io::Result<String> {
    within_the_limit(0, |scale| Page::new(report, scale))
}

/// Halves the scale of a page's lists, down to `least`, until the page is small enough.
fn within_the_limit<T: Template>(least: usize, page_at: impl Fn(usize) -> T) -> io::Result<String> {
    let mut scale = 64;
    loop {
        let html = page_at(scale).render().map_err(io::Error::other)?;
        if html.len() < SIZE_LIMIT || scale == least {
            return Ok(html);
        }
        scale /= 2;
    }
}

impl<'r> Page<'r> {
    /// The length of every list is in proportion to `scale`.
    fn new(report: &'r Report, scale: usize) -> Self {
        let files = file::views(report, scale);
        let anchor = |host: &Option<String>, line: u32| {
            files.iter().find(|file| file.host == *host).and_then(|file| file.anchor(line))
        };
        let view = |group: &Group| {
            let first = group.first();
            let is_in_draft =
                report.sites.iter().any(|site| site.host == first.host && Some(&site.draft) == first.file.as_ref());
            let removed =
                |line| files.iter().find(|file| file.host == first.host).and_then(|file| file.removed_anchor(line));
            let anchor =
                first.line.and_then(|line| if is_in_draft { anchor(&first.host, line) } else { removed(line) });
            GroupView::new(group, anchor)
        };
        let shown = report.findings.len().min(2 * scale);
        let findings = report.findings[..shown].iter().filter(|finding| !report.is_said_better(finding));
        let groups = groups::by_line(findings).iter().map(view).collect();
        let tables = sections::Tables { report, most: 3 * scale, anchor: &anchor };
        Self {
            report,
            answer: shorten(&report.answer, 500),
            cards: cards(report),
            hosts: tables.hosts(),
            groups,
            omitted_findings: report.findings.len() - shown,
            crawlers: tables.crawlers(),
            chart: Chart::new(report),
            details: tables.details(),
            method: tables.method(),
            files,
        }
    }

    /// The class that colours the decision.
    fn tone(&self) -> &'static str {
        match self.report.decision {
            Decision::DoNotShip => "error",
            Decision::Check => "warning",
            Decision::NoHarmFound => "fine",
        }
    }

    fn alerts(&self) -> Vec<(bool, String)> {
        let passed = self.report.gate.as_ref().is_some_and(|gate| gate.passed);
        let lines = [(false, self.report.damage_line()), (passed, self.report.gate_line())];
        lines.into_iter().filter_map(|(good, line)| Some((good, shorten(&line?, 500)))).collect()
    }
}
