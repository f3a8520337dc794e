//! The parts that every page has: the decision with its main figures, the hosts, the findings and the limits.

use std::cmp::Reverse;

use askama::Template;

use super::cards::{Card, cards};
use super::findings::GroupView;
use super::names::ShortNames;
use crate::base::wording::{list, shorten};
use crate::finding::{Finding, Severity};
use crate::render::grid::Grid;
use crate::render::overview::Overview;
use crate::render::{TextStyle, groups};
use crate::report::{Report, ReportKind};

/// A report's header on a page. Its own template shows the decision, and `frame.html` shows its lists.
#[derive(Template)]
#[template(path = "header.html")]
pub(super) struct HeaderView<'r> {
    pub overview: Overview<'r>,
    names: &'r ShortNames,
    cards: Vec<Card>,
    pub hosts: Grid,
    pub groups: Vec<GroupView>,
    pub omitted_findings: u64,
}

impl<'r> HeaderView<'r> {
    /// Returns a view with no hosts and no findings.
    pub fn new(overview: Overview<'r>, names: &'r ShortNames, cards: Vec<Card>) -> Self {
        Self { overview, names, cards, hosts: Grid::default(), groups: Vec::new(), omitted_findings: 0 }
    }

    pub fn of_replay(report: &'r Report, names: &'r ShortNames) -> Self {
        Self::new(report.overview(), names, cards(report))
    }

    /// Adds the decisions of the `most` gravest hosts.
    pub fn with_hosts(mut self, most: usize) -> Self {
        let overview = &self.overview;
        self.hosts = Grid::first(overview.hosts().into_iter().map(|(row, _)| row), most, overview.hosts_file())
            .column("Host", |row| &row.host)
            .column("Decision", |row| overview.label_of(row.decision))
            .column("Why", |row| self.names.within(&row.answer))
            .finish();
        self
    }

    /// Adds the hosts and the findings, in proportion to `scale`. `anchor` returns the id of a finding's line.
    pub fn with_lists(mut self, scale: usize, anchor: impl Fn(&Finding) -> Option<String>) -> Self {
        self = self.with_hosts(3 * scale);
        let overview = &self.overview;
        let names = self.names;
        let all = &overview.findings;
        let groups = groups::by_line(all.iter().take(2 * scale).filter(|finding| !finding.is_said_better(all)));
        self.groups = groups.iter().map(|group| GroupView::new(group, anchor(group.first()), names)).collect();
        self.omitted_findings = all.len().saturating_sub(2 * scale) as u64;
        self
    }

    /// Returns whether the page has a section of findings. Suggestions have none if it would be empty.
    pub fn lists_findings(&self) -> bool {
        !self.overview.findings.is_empty() || self.overview.header.report != ReportKind::Suggest
    }

    /// Returns the hosts that the report is about or, if the input names none, the input's files.
    pub fn site(&self) -> Option<String> {
        let input = self.overview.input?;
        let hosts = list(input.hosts.iter().map(|host| &host.name), 2);
        let files = || list(input.sources.iter().map(|source| self.names.of(&source.name)), 2);
        Some(shorten(&if hosts.is_empty() { files() } else { hosts }, 150))
    }

    /// Returns a sentence as the page shows it, with no folders in the names of files.
    fn sentence(&self, text: &str) -> String {
        shorten(&self.names.within(text), 500)
    }

    /// Returns the gravest findings, preferring those on a line.
    fn worst(&self) -> Option<&GroupView> {
        let alarms = self.groups.iter().filter(|group| group.severity > Severity::Note);
        alarms
            .min_by_key(|group| (Reverse(group.severity), group.rule.is_none()))
            .filter(|_| self.overview.label().is_some())
    }
}
