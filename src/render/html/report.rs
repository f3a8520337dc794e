//! The page of a replay. It needs a script only for choosing a crawler, sorting, filtering and the search.

use askama::Template;

use super::chart::Chart;
use super::document;
use super::file::{self, FileLine, FileView};
use super::header::HeaderView;
use super::names::ShortNames;
use super::sections::{GridSection, ReplayGrids};
use super::url_lists::UrlLists;
use crate::base::wording::{capital, code_spans, count, list, printable, shorten};
use crate::finding::Finding;
use crate::report::Report;

const OWN_SCRIPT: &str = concat!(include_str!("url_search.js"), include_str!("report.js"));

#[derive(Template)]
#[template(path = "report.html")]
struct ReplayPage<'r> {
    report: &'r Report,
    header: HeaderView<'r>,
    files: Vec<FileView>,
    crawlers: Vec<GridSection>,
    chart: Option<Chart>,
    urls: UrlLists,
    details: Vec<GridSection>,
    method: Vec<GridSection>,
}

pub fn page(report: &Report) -> String {
    let names = ShortNames::of_report(report);
    document(&title(report, &names), OWN_SCRIPT, 0, |scale| ReplayPage::new(report, &names, scale))
}

impl<'r> ReplayPage<'r> {
    /// Returns the page, with the length of every list in proportion to `scale`.
    fn new(report: &'r Report, names: &'r ShortNames, scale: usize) -> Self {
        let files = file::views(report, names, scale);
        let anchor_of = |host: &Option<String>, place| files.iter().find(|file| file.host == *host)?.anchor(place);
        let anchor = |host: &Option<String>, line| anchor_of(host, FileLine::Draft(line));
        let anchor_of_finding = |finding: &Finding| {
            let site = report.sites.iter().find(|site| site.host == finding.host)?;
            anchor_of(&finding.host, FileLine::of_finding(finding, &site.draft)?)
        };
        let tables = ReplayGrids { report, most: 3 * scale, anchor: &anchor };
        Self {
            report,
            header: HeaderView::of_replay(report, names).with_lists(scale, anchor_of_finding),
            crawlers: tables.crawlers(),
            chart: Chart::new(report),
            urls: UrlLists::new(report, scale, &anchor_of),
            details: tables.details(),
            method: tables.method(names),
            files,
        }
    }
}

/// Returns the title, which tells one report from another in a row of tabs and on paper.
fn title(report: &Report, names: &ShortNames) -> String {
    let drafts = list(report.sites.iter().map(|site| names.of(&site.draft)), 2);
    let host = report.input.hosts.first().map(|host| host.name.clone());
    let input = list(report.input.sources.iter().map(|source| names.of(&source.name)), 1);
    let period = report.input.first_day.zip(report.input.last_day).map(|(first, last)| first.until(last));
    let decision = format!("{}: {drafts}", report.header.decision.label(report.header.report));
    let parts = [decision, host.unwrap_or(input)].into_iter().chain(period);
    parts.map(|part| shorten(&part, 80)).collect::<Vec<_>>().join(" · ")
}
