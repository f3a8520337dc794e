//! The parts that follow the draft as it is typed: the decision, each line's figures, the findings and the crawlers.

use std::collections::HashSet;

use askama::Template;
use serde::Serialize;

use super::fixes::{as_grave_as_they_are, with_buttons};
use super::{html, urls};
use crate::base::setting::Message;
use crate::base::sort::StableSort;
use crate::base::wording::{capital, code_spans, count, printable, shorten, without_code_marks};
use crate::finding::Finding;
use crate::render::grid::{Grid, Value};
use crate::render::groups::{self, FindingGroup};
use crate::render::html::file::{ByLine, FileLine, LineIndex, ListingRow, Meters, RuleDetails};
use crate::render::html::findings::GroupView;
use crate::render::html::header::HeaderView;
use crate::render::html::names::ShortNames;
use crate::render::html::sections::{GridSection, ReplayGrids};
use crate::report::{Edit, ListedLine, Report};
use crate::rules::diff::Diff;
use crate::rules::robots::{Directive, Robots, Rule};

const MOST_FINDINGS: usize = 200;
const MOST_REMOVED: usize = 100;
const MOST_HOSTS: usize = 10;
const MOST_CRAWLERS: usize = 100;
/// What stands in place of the findings when there are none and no traffic is loaded.
const ONLY_LINTED: &str = "The file itself has no fault. What it does to your traffic has not been checked.";

/// The HTML of the parts. Each field fills the element that has its name as its id.
#[derive(Default, Serialize)]
pub(crate) struct DraftFigures {
    verdict: String,
    /// The decision alone, for the bar that stays in sight.
    decision: String,
    /// The decision and its reason, to stand under the editor while the suggestions are shown.
    brief: String,
    heading: String,
    beside: String,
    removed: String,
    #[serde(rename = "draft-findings")]
    findings: String,
    tables: String,
}

#[derive(Template)]
#[template(path = "workbench/beside.html")]
struct Margin(Vec<MarginLine>);

struct MarginLine {
    number: u32,
    is_added: bool,
    is_allow: bool,
    meters: Option<Meters>,
    flag: Option<LineBadge>,
}

/// A badge for the gravest finding on a line.
struct LineBadge {
    severity: &'static str,
    /// The titles of all findings on the line.
    label: String,
}

#[derive(Template)]
#[template(path = "workbench/parts.html")]
enum FiguresPart<'p> {
    #[template(block = "decision")]
    Decision { report: &'p Report },
    #[template(block = "brief")]
    Brief { report: &'p Report, dropped_rules: u64 },
    #[template(block = "verdict")]
    Verdict { header: HeaderView<'p>, dropped_rules: u64 },
    #[template(block = "unchanged")]
    Unchanged { live: Option<&'p String> },
    #[template(block = "changes")]
    Changes { changes: &'p Diff, grid: Grid },
    #[template(block = "heading")]
    Heading { report: &'p Report },
    #[template(block = "removed")]
    Removed { report: &'p Report, rows: Vec<ListingRow>, omitted: u64 },
    #[template(block = "findings")]
    Findings { groups: Vec<GroupView>, omitted: u64, if_none: &'static str },
    #[template(block = "tables")]
    Tables { accounts: Option<String>, crawlers: Vec<GridSection>, details: Vec<GridSection>, limits: &'p [Message] },
    #[template(block = "line")]
    Line { line: &'p ListedLine, groups: Vec<GroupView>, details: Option<RuleDetails> },
}

impl DraftFigures {
    /// Returns the parts for a report of this draft alone. If the report has no listing, every part is empty.
    /// There is a decision only if the draft `has_a_change`.
    pub fn new(report: &Report, draft: &Robots, live: Option<&Robots>, has_a_change: bool) -> Self {
        let Some(index) = LineIndex::new(report, 0) else { return Self::default() };
        let names = ShortNames::default();
        let tables = ReplayGrids { report, most: MOST_CRAWLERS, anchor: &|_, line| Some(FileLine::Draft(line).id(0)) };
        let in_draft =
            index.listing.lines.iter().filter(|line| line.edit != Edit::Removed).take(draft.own_lines().len());
        let beside = in_draft.map(|line| MarginLine {
            number: line.number,
            is_added: line.edit == Edit::Added,
            is_allow: line.directive == Directive::Allow,
            meters: Meters::new(&index, line),
            flag: LineBadge::new(&worth_showing(&index, line)),
        });
        let all = &report.header.findings;
        let findings = as_grave_as_they_are(all.iter().filter(|finding| !finding.is_said_better(all)));
        let mut figures = Self {
            verdict: html(&FiguresPart::Unchanged { live: index.files.baseline.as_ref() }),
            heading: html(&FiguresPart::Heading { report }),
            beside: Margin::html(beside),
            removed: removed(&index),
            findings: findings_html(&findings, draft, "There are none."),
            ..Self::default()
        };
        if has_a_change {
            let dropped_rules = live.map_or(0, |live| dropped_rules(live, draft));
            let mut header = HeaderView::of_replay(report, &names).with_hosts(MOST_HOSTS);
            // The accounts stand under the editor, which they would otherwise push out of sight.
            let accounts = header.overview.accounts.take();
            figures.verdict = html(&FiguresPart::Verdict { header, dropped_rules });
            figures.decision = html(&FiguresPart::Decision { report });
            figures.brief = html(&FiguresPart::Brief { report, dropped_rules });
            let limits = &report.header.limits;
            figures.tables =
                html(&FiguresPart::Tables { accounts, crawlers: tables.crawlers(), details: tables.details(), limits });
        }
        figures
    }

    /// Returns the parts when there is no traffic, which show the findings of the file itself and its `changes`.
    pub fn without_traffic(findings: &[Finding], draft: &Robots, changes: Option<&Diff>) -> Self {
        let by_line = ByLine::of_findings(findings.iter(), draft.name());
        let beside = draft.own_lines().iter().map(|line| MarginLine {
            number: line.number,
            is_added: false,
            is_allow: false,
            meters: None,
            flag: LineBadge::new(by_line.at(FileLine::Draft(line.number))),
        });
        Self {
            beside: Margin::html(beside),
            findings: findings_html(findings, draft, ONLY_LINTED),
            tables: changes.map(|changes| html(&proven_changes(changes))).unwrap_or_default(),
            ..Self::default()
        }
    }
}

/// Counts the live file's `Disallow` rules that the draft has nowhere. A log seldom shows what they keep crawlers from,
/// so the decision says little about them.
fn dropped_rules(live: &Robots, draft: &Robots) -> u64 {
    let kept: HashSet<_> = draft.rules().iter().map(Rule::meaning).collect();
    let blocks = live.rules().iter().filter(|rule| !rule.allow && !rule.pattern.is_empty());
    blocks.filter(|rule| !kept.contains(&rule.meaning())).count() as u64
}

/// Lists what the two files alone prove to change.
fn proven_changes(changes: &Diff) -> FiguresPart<'_> {
    let grid = Grid::first(&changes.changes, MOST_REMOVED, "the whole comparison")
        .column("For example", |change| change.example.as_ref().map(Value::code))
        .column("With the draft", |change| change.verdict.as_str())
        .column("Crawler", |change| &change.crawler)
        .column("Line", |change| change.line.map(urls::line))
        .column("Cause", |change| without_code_marks(&change.reason))
        .finish();
    FiguresPart::Changes { changes, grid }
}

/// Returns all that is known of one line of the draft, which may be nothing.
pub(crate) fn line_panel(report: &Report, draft: &Robots, number: u32) -> String {
    let Some(index) = LineIndex::new(report, 0) else { return String::new() };
    let Some(line) = index.listing.lines.iter().find(|line| FileLine::of(line) == FileLine::Draft(number)) else {
        return String::new();
    };
    let view = |group: &FindingGroup| {
        let mut view = with_buttons(group, draft);
        view.place = None;
        for (entry, shown) in group.entries.iter().zip(&mut view.findings) {
            // The details have these URLs, and more.
            if index.at_risk.on(line).iter().any(|risk| risk.code == entry.finding.code) {
                shown.examples.clear();
            }
        }
        view
    };
    let findings = as_grave_as_they_are(worth_showing(&index, line));
    let groups: Vec<GroupView> = groups::by_line(findings.iter()).iter().map(view).collect();
    let details = index.details(line);
    if groups.is_empty() && details.is_none() {
        return String::new();
    }
    html(&FiguresPart::Line { line, groups, details })
}

fn worth_showing<'r>(index: &LineIndex<'r>, line: &ListedLine) -> Vec<&'r Finding> {
    let all = &index.report.header.findings;
    index.findings.on(line).iter().copied().filter(|finding| !finding.is_said_better(all)).collect()
}

impl Margin {
    fn html(lines: impl Iterator<Item = MarginLine>) -> String {
        html(&Self(lines.filter(|line| line.is_added || line.meters.is_some() || line.flag.is_some()).collect()))
    }
}

impl LineBadge {
    fn new(findings: &[&Finding]) -> Option<Self> {
        let titles: Vec<&str> = findings.iter().map(|finding| finding.code.title()).collect();
        let severity = findings.iter().map(|finding| finding.severity.max(finding.live_severity)).max()?;
        Some(Self { severity: severity.as_str(), label: titles.join(". ") })
    }
}

/// Lists the removed lines. If there are too many, it prefers those with a finding or with opened URLs.
fn removed(index: &LineIndex) -> String {
    let is_removed = |line: &&ListedLine| line.edit == Edit::Removed && line.directive != Directive::Nothing;
    let mut lines: Vec<&ListedLine> = index.listing.lines.iter().filter(is_removed).collect();
    if lines.is_empty() {
        return String::new();
    }
    lines.stable_sort_by_key(|line| (index.findings.on(line).is_empty(), index.urls_opened(line) == 0));
    let omitted = lines.len().saturating_sub(MOST_REMOVED) as u64;
    lines.truncate(MOST_REMOVED);
    lines.stable_sort_by_key(|line| line.number);
    let rows = lines.iter().map(|line| ListingRow::new(index, line, &[])).collect();
    html(&FiguresPart::Removed { report: index.report, rows, omitted })
}

fn findings_html(findings: &[Finding], draft: &Robots, if_none: &'static str) -> String {
    let groups = groups::by_line(findings.iter().take(MOST_FINDINGS));
    html(&FiguresPart::Findings {
        groups: groups.iter().map(|group| with_buttons(group, draft)).collect(),
        omitted: findings.len().saturating_sub(MOST_FINDINGS) as u64,
        if_none,
    })
}
