//! The parts that follow the draft as it is typed: the decision, each line's figures, the findings and the crawlers.

use askama::Template;
use serde::Serialize;

use super::{html, text_of};
use crate::base::setting::Message;
use crate::base::wording::{capital, code_spans, count, printable, shorten};
use crate::finding::{Code, Fact, Finding};
use crate::render::groups::{self, FindingGroup};
use crate::render::html::action::Action;
use crate::render::html::file::{ByLine, FileLine, LineIndex, ListingRow, Meters, RuleDetails};
use crate::render::html::findings::GroupView;
use crate::render::html::header::HeaderView;
use crate::render::html::names::ShortNames;
use crate::render::html::sections::{GridSection, ReplayGrids};
use crate::report::{Edit, ListedLine, Report, SiteFiles};
use crate::rules::robots::{Directive, LineEdit, Robots};

const MOST_FINDINGS: usize = 200;
const MOST_REMOVED: usize = 100;
const MOST_HOSTS: usize = 10;
const MOST_CRAWLERS: usize = 100;
const ONLY_LINTED: &str = "None in the file itself. What it does to your traffic has not been checked.";

/// The HTML of the parts. Each field fills the element that has its name as its id.
#[derive(Default, Serialize)]
pub(crate) struct DraftFigures {
    verdict: String,
    /// The decision alone, for the bar that stays in sight.
    decision: String,
    heading: String,
    beside: String,
    removed: String,
    findings: String,
    crawlers: String,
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
    label: String,
    message: String,
}

#[derive(Template)]
#[template(path = "workbench/parts.html")]
enum FiguresPart<'p> {
    #[template(block = "decision")]
    Decision { report: &'p Report },
    #[template(block = "heading")]
    Heading { report: &'p Report },
    #[template(block = "removed")]
    Removed { report: &'p Report, rows: Vec<ListingRow>, omitted: u64 },
    #[template(block = "findings")]
    Findings { groups: Vec<GroupView>, omitted: u64, if_none: &'static str },
    #[template(block = "crawlers")]
    Crawlers { sections: Vec<GridSection>, limits: &'p [Message] },
    #[template(block = "line")]
    Line { line: &'p ListedLine, groups: Vec<GroupView>, details: Option<RuleDetails> },
}

impl DraftFigures {
    /// Returns the parts for a report of this draft alone. If the report has no listing, every part is empty.
    pub fn new(report: &Report, draft: &Robots) -> Self {
        let Some(index) = LineIndex::new(report, 0) else { return Self::default() };
        let names = ShortNames::default();
        let tables = ReplayGrids { report, most: MOST_CRAWLERS, anchor: &|_, _| None };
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
        let findings: Vec<&Finding> = all.iter().filter(|finding| !finding.is_said_better(all)).collect();
        let mut verdict = HeaderView::of_replay(report, &names).with_hosts(MOST_HOSTS);
        verdict.caution = caution(index.files);
        Self {
            verdict: html(&verdict) + &if verdict.hosts.rows.is_empty() { String::new() } else { html(&verdict.hosts) },
            decision: html(&FiguresPart::Decision { report }),
            heading: html(&FiguresPart::Heading { report }),
            beside: Margin::html(beside),
            removed: removed(&index),
            findings: findings_html(&findings, draft, "None."),
            crawlers: html(&FiguresPart::Crawlers { sections: tables.crawlers(), limits: &report.header.limits }),
        }
    }

    /// Returns the parts when there is no traffic, which show only the findings of the file itself.
    pub fn without_traffic(findings: &[Finding], draft: &Robots) -> Self {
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
            findings: findings_html(&findings.iter().collect::<Vec<_>>(), draft, ONLY_LINTED),
            ..Self::default()
        }
    }
}

/// Warns if the draft equals the live file. A draft that was dropped as the live file is compared with itself, and so
/// shows no harm, whatever it blocks.
fn caution(files: &SiteFiles) -> Option<String> {
    let live = shorten(files.baseline.as_ref().filter(|_| files.equivalent == Some(true))?, 80);
    Some(format!(
        "{live} is taken to be live, so any harm that it does is only a note. If it is your draft, remove it under \
         “Files” and drop it on the editor."
    ))
}

/// Returns all that is known of one line of the draft, which may be nothing.
pub(crate) fn line_panel(report: &Report, draft: &Robots, number: u32) -> String {
    let Some(index) = LineIndex::new(report, 0) else { return String::new() };
    let Some(line) = index.listing.lines.iter().find(|line| FileLine::of(line) == FileLine::Draft(number)) else {
        return String::new();
    };
    let view = |group: &FindingGroup| {
        let mut view = group_view(group, draft);
        view.place = None;
        for (entry, shown) in group.entries.iter().zip(&mut view.findings) {
            // The details have these URLs, and more.
            if index.at_risk.on(line).iter().any(|risk| risk.code == entry.finding.code) {
                shown.examples.clear();
            }
        }
        view
    };
    let groups: Vec<GroupView> = groups::by_line(worth_showing(&index, line).into_iter()).iter().map(view).collect();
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
        let (gravest, others) = findings.split_first()?;
        let more = if others.is_empty() { String::new() } else { format!(" +{}", others.len()) };
        Some(Self {
            severity: gravest.severity.as_str(),
            label: format!("{}{more}", gravest.code.as_str()),
            message: shorten(&gravest.capitalised_message(), 200),
        })
    }
}

/// Lists the removed lines. If there are too many, it prefers those with a finding or with opened URLs.
fn removed(index: &LineIndex) -> String {
    let is_removed = |line: &&ListedLine| line.edit == Edit::Removed && line.directive != Directive::Nothing;
    let mut lines: Vec<&ListedLine> = index.listing.lines.iter().filter(is_removed).collect();
    if lines.is_empty() {
        return String::new();
    }
    lines.sort_by_key(|line| (index.findings.on(line).is_empty(), index.urls_opened(line) == 0));
    let omitted = lines.len().saturating_sub(MOST_REMOVED) as u64;
    lines.truncate(MOST_REMOVED);
    lines.sort_by_key(|line| line.number);
    let rows = lines.iter().map(|line| ListingRow::new(index, line, &[])).collect();
    html(&FiguresPart::Removed { report: index.report, rows, omitted })
}

fn findings_html(findings: &[&Finding], draft: &Robots, if_none: &'static str) -> String {
    let groups = groups::by_line(findings.iter().copied().take(MOST_FINDINGS));
    html(&FiguresPart::Findings {
        groups: groups.iter().map(|group| group_view(group, draft)).collect(),
        omitted: findings.len().saturating_sub(MOST_FINDINGS) as u64,
        if_none,
    })
}

fn group_view(group: &FindingGroup, draft: &Robots) -> GroupView {
    // The editor does not hold the lines of an added block.
    let is_in_editor =
        |place: &FileLine| !matches!(*place, FileLine::Draft(line) if line as usize > draft.own_lines().len());
    let place = FileLine::of_finding(group.first(), draft.name()).filter(is_in_editor);
    let mut view = GroupView::new(group, place.map(|place| place.id(0)), &ShortNames::default());
    let Some(FileLine::Draft(line)) = place else { return view };
    for (entry, shown) in group.entries.iter().zip(&mut view.findings).filter(|(_, shown)| shown.fix.is_some()) {
        let finding = entry.finding;
        if let Some(replacement) = &finding.replacement {
            shown.action = Some(replacing(draft, line, replacement));
        } else if finding.code == Code::RedundantRule {
            shown.action = Some(Action::Tidy);
        } else if let Some(Fact::MisspelledDirective(meant) | Fact::MissingColon(meant)) = finding.fact()
            && !finding.has_costly_fix
        {
            shown.action = Some(replacing(draft, line, &[format!("{}: {}", meant.key, meant.value)]));
        }
    }
    view
}

/// Returns a button that replaces a line. The line's comment stays, on a line of its own.
fn replacing(draft: &Robots, line: u32, replacement: &[String]) -> Action {
    let comment = draft.line(line).comment().map(text_of);
    let lines = comment.iter().chain(replacement).map(String::as_str);
    let label = if replacement.is_empty() { "Delete the line" } else { "Apply the replacement" };
    Action::edit(label, &[LineEdit::replace(line, lines)])
}
