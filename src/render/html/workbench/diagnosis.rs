//! The workbench's first answer: where the crawl goes under the live file, and what is wrong with it.

use askama::Template;
use serde::Serialize;

use super::fixes::as_grave_as_they_are;
use super::html;
use crate::base::wording::{capital, code_spans, printable, shorten};
use crate::finding::Severity;
use crate::render::grid::{Grid, Value};
use crate::render::groups;
use crate::render::html::findings::GroupView;
use crate::render::html::names::ShortNames;
use crate::render::html::picture::Picture;
use crate::render::overview::Overview;
use crate::report::{ProblemRow, Report, Suggestions};
use crate::url;

const MOST_FINDINGS: usize = 20;
const MOST_CRAWLERS: usize = 100;

/// The HTML of the parts. Each field fills the element that has its name as its id.
#[derive(Serialize)]
pub(crate) struct Diagnosis {
    diagnosis: String,
    /// The problems that no rule is offered for, each with what to do instead.
    repairs: String,
    /// The grave problems among `repairs`. They stand beside the decision, which is about the draft alone.
    unmended: String,
}

#[derive(Template)]
#[template(path = "workbench/diagnosis.html")]
struct DiagnosisView<'d> {
    /// The examined crawl, or why it could not be examined.
    crawl: Result<&'d Suggestions, &'d String>,
    overview: Overview<'d>,
    picture: Option<Picture<'d>>,
    /// The errors and warnings about the live file and about the input.
    groups: Vec<GroupView>,
    crawlers: Grid,
}

#[derive(Template)]
#[template(path = "workbench/repairs.html")]
struct RepairsView<'d> {
    suggestions: &'d Suggestions,
    problems: Vec<&'d ProblemRow>,
}

#[derive(Template)]
#[template(path = "workbench/unmended.html")]
struct UnmendedView<'d>(Vec<&'d ProblemRow>);

impl Diagnosis {
    /// `today` is a replay of the live file against itself.
    pub fn new(crawl: Result<&Suggestions, &String>, today: &Report) -> Self {
        let mut findings = as_grave_as_they_are(&today.header.findings);
        findings.retain(|finding| finding.severity > Severity::Note);
        findings.iter_mut().for_each(|finding| finding.existing = false);
        let groups = groups::by_line(findings.iter().filter(|finding| !finding.is_said_better(&findings)));
        let view = |group| GroupView::new(group, None, &ShortNames::default());
        let picture = crawl.ok().and_then(Picture::new);
        let diagnosis = DiagnosisView {
            crawl,
            overview: crawl.map_or_else(|_| today.overview(), Suggestions::overview),
            picture: picture.map(Picture::in_workbench),
            groups: groups.iter().take(MOST_FINDINGS).map(view).collect(),
            crawlers: crawlers(today),
        };
        let problems = || crawl.iter().flat_map(|crawl| &crawl.problems).filter(|problem| problem.rules.is_empty());
        let repairs = crawl.map(|suggestions| html(&RepairsView { suggestions, problems: problems().collect() }));
        Self {
            diagnosis: html(&diagnosis),
            repairs: repairs.unwrap_or_default(),
            unmended: html(&UnmendedView(problems().filter(|problem| problem.severity > Severity::Note).collect())),
        }
    }
}

fn crawlers(today: &Report) -> Grid {
    let came = today.crawlers.iter().filter(|row| row.requests > 0 && today.is_about_requests());
    let all = came.clone().map(|row| row.requests).sum();
    Grid::first(came, MOST_CRAWLERS, "the full report")
        .column("Crawler", |row| &row.crawler)
        .column("Purpose", |row| capital(row.purpose.label()))
        .column("Requests", |row| row.requests)
        .column("Share of all crawlers' requests", |row| Value::share(row.requests, all))
        .column("Downloaded", |row| row.bytes.map(Value::size))
        .finish()
}
