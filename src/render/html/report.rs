//! The page of a replay.

use std::cmp::Reverse;
use std::io;

use askama::Template;

use super::chart::Chart;
use super::file::{self, FileLine, FileView, Heading};
use super::findings::GroupView;
use super::names::ShortNames;
use super::sections::{Section, Tables};
use super::url_lists::UrlLists;
use super::verdict::VerdictView;
use super::{SCRIPT, STYLE, within_the_limit};
use crate::base::wording::{code_spans, list, number, shorten};
use crate::finding::Severity;
use crate::render::groups::{self, Group};
use crate::report::Report;

const OWN_SCRIPT: &str = include_str!("report.js");

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'r> {
    report: &'r Report,
    names: &'r ShortNames,
    hosts: Vec<Section>,
    groups: Vec<GroupView>,
    omitted_findings: usize,
    files: Vec<FileView>,
    crawlers: Vec<Section>,
    chart: Option<Chart>,
    urls: UrlLists,
    details: Vec<Section>,
    method: Vec<Section>,
}

pub(in crate::render) fn page(report: &Report) -> io::Result<String> {
    let names = ShortNames::of_report(report);
    within_the_limit(0, |scale| Page::new(report, &names, scale))
}

impl<'r> Page<'r> {
    /// The length of every list is in proportion to `scale`.
    fn new(report: &'r Report, names: &'r ShortNames, scale: usize) -> Self {
        let files = file::views(report, names, scale);
        let anchor_of = |host: &Option<String>, place| files.iter().find(|file| file.host == *host)?.anchor(place);
        let anchor = |host: &Option<String>, line| anchor_of(host, FileLine::Draft(line));
        let view = |group: &Group| {
            let first = group.first();
            let site = report.sites.iter().find(|site| site.host == first.host);
            let place = site.and_then(|site| FileLine::of_finding(first, &site.draft));
            GroupView::new(group, place.and_then(|place| anchor_of(&first.host, place)), names)
        };
        let shown = report.header.findings.len().min(2 * scale);
        let findings = report.header.findings[..shown].iter().filter(|finding| !report.is_said_better(finding));
        let tables = Tables { report, names, most: 3 * scale, anchor: &anchor };
        Self {
            report,
            names,
            hosts: tables.hosts(),
            groups: groups::by_line(findings).iter().map(view).collect(),
            omitted_findings: report.header.findings.len() - shown,
            crawlers: tables.crawlers(),
            chart: Chart::new(report),
            urls: UrlLists::new(report, scale, &anchor),
            details: tables.details(),
            method: tables.method(),
            files,
        }
    }

    /// What tells one report from another in a row of tabs, and names a printed one.
    fn title(&self) -> String {
        let report = self.report;
        let drafts = list(report.sites.iter().map(|site| self.names.of(&site.draft)), 2);
        let host = report.input.hosts.first().map(|host| host.name.clone());
        let input = list(report.input.sources.iter().map(|source| self.names.of(&source.name)), 1);
        let period = report.input.first_day.zip(report.input.last_day).map(|(first, last)| first.until(last));
        let parts = [
            format!("{}: {drafts}", report.header.decision.label(crate::report::ReportKind::Replay)),
            host.unwrap_or(input),
        ]
        .into_iter()
        .chain(period);
        parts.map(|part| shorten(&part, 80)).collect::<Vec<_>>().join(" · ")
    }

    fn verdict(&self) -> VerdictView<'_> {
        let alarms = self.groups.iter().filter(|group| group.severity > Severity::Note);
        let worst = alarms.min_by_key(|group| (Reverse(group.severity), group.rule.is_none()));
        VerdictView::new(self.report, worst, self.names)
    }

    fn heading(&self) -> Heading<'_> {
        Heading { report: self.report }
    }
}
