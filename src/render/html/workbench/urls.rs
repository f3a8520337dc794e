//! The parts that show the verdicts on the URLs that the user tests, and the result of a search.

use askama::Template;

use super::html;
use crate::base::sort::StableSort;
use crate::base::wording::{capital, count, list, number, printable, shorten};
use crate::render::grid::{Grid, Value};
use crate::render::html::file::FileLine;
use crate::report::{Found, Report};
use crate::rules::matcher::{Explanation, Verdict};

#[derive(Template)]
#[template(path = "workbench/urls.html")]
enum UrlsPart<'p> {
    #[template(block = "tested")]
    Tested { own: &'p Explanation, anchor: Option<String>, in_baseline: Option<&'p Explanation>, others: Grid },
    #[template(block = "cautions")]
    Cautions { has_separators: bool, unknown_crawler: Option<&'p str> },
    #[template(block = "list")]
    List { summary: String, grid: Grid, next_size: Option<usize> },
}

pub(super) fn line(number: u32) -> Value {
    Value { anchor: Some(FileLine::Draft(number).id(0)), ..Value::line(number) }
}

/// Says why the verdicts of a test may not be about what the user meant. It is empty if nothing suggests that.
pub(crate) fn test_cautions(urls: &[&str], unknown_crawler: Option<&str>) -> String {
    let has_separators = urls.iter().any(|url| url.contains([' ', ',', ';']));
    html(&UrlsPart::Cautions { has_separators, unknown_crawler })
}

/// Shows one crawler's verdict in the draft and in the baseline, and the crawlers whose verdict in the draft differs.
pub(crate) fn tested(own: &Explanation, in_baseline: Option<&Explanation>, others: &[Explanation]) -> String {
    let mut differing: Vec<&Explanation> = others.iter().filter(|other| other.verdict != own.verdict).collect();
    differing.stable_sort_by_key(|other| (other.line.is_none(), other.line));
    let others = Grid::first(differing.chunk_by(|a, b| a.line == b.line), 10, "other groups")
        .column(if own.verdict == Verdict::Blocked { "Allowed for" } else { "Blocked for" }, |alike| {
            list(alike.iter().map(|one| &one.agent), 6)
        })
        .column("By line", |alike| alike[0].line.map(line))
        .finish();
    html(&UrlsPart::Tested { own, anchor: own.line.map(|line| FileLine::Draft(line).id(0)), in_baseline, others })
}

/// Shows one crawler's verdict on each of several URLs. `not_urls` are the lines that were not judged.
pub(crate) fn tested_list(in_draft: &[Explanation], in_baseline: Option<&[Explanation]>, not_urls: &[&str]) -> String {
    let is_blocked = |one: &Explanation| one.verdict == Verdict::Blocked;
    let mut sentences = Vec::new();
    if let Some(first) = in_draft.first() {
        let blocked = number(in_draft.iter().filter(|one| is_blocked(one)).count() as u64);
        let all = count(in_draft.len() as u64, "URL");
        sentences.push(format!("The draft blocks {blocked} of {all} for {}.", shorten(&first.agent, 60)));
    }
    if let Some(in_baseline) = in_baseline.filter(|all| !all.is_empty()) {
        let only_in = |one: &[Explanation], other: &[Explanation]| {
            number(one.iter().zip(other).filter(|(one, other)| is_blocked(one) && !is_blocked(other)).count() as u64)
        };
        let (blocked, opened) = (only_in(in_draft, in_baseline), only_in(in_baseline, in_draft));
        sentences.push(format!("Compared with the live file, it newly blocks {blocked} and opens {opened}."));
    }
    if !not_urls.is_empty() {
        let quoted = list(not_urls.iter().map(|line| format!("“{}”", shorten(line, 60))), 3);
        sentences.push(format!("robolog did not judge {quoted}, as it found no URL there."));
    }
    let grid = Grid::all(in_draft.iter().enumerate())
        .column("URL", |(_, one)| Value::code(&one.url))
        .column("In the draft", |(_, one)| one.verdict.as_str())
        .column("Line", |(_, one)| one.line.map(line))
        .column("Rule", |(_, one)| one.rule.as_ref().map(Value::code))
        .column("In the live file", |(index, _)| in_baseline.map(|all| all[*index].verdict.as_str()))
        .finish();
    html(&UrlsPart::List { summary: sentences.join(" "), grid, next_size: None })
}

/// Shows what a search found in the traffic of `report`. `of_line` is the line that the search was limited to.
/// A button asks for more URLs, up to `most`.
pub(crate) fn found(found: &Found, report: &Report, of_line: Option<u32>, most: usize) -> String {
    let scope = of_line.map(|line| format!(" among those that line {line} decides")).unwrap_or_default();
    let summary = match (found.total, found.urls.len() as u64) {
        (0, _) => format!(
            "No URL of the traffic matches{scope}. That says nothing of whether it is blocked: use “Test URLs” for that."
        ),
        (total, shown) if shown < total => {
            format!("Found {}{scope}. These are the {} most visited and crawled.", count(total, "URL"), number(shown))
        }
        (total, _) => format!("Found {}{scope}.", count(total, "URL")),
    };
    let figure = if report.is_about_requests() { Some("Crawler requests".into()) } else { report.url_figure() };
    let counted = |value: u64| figure.is_some().then_some(value);
    let grid = Grid::all(&found.urls)
        .column("URL", |url| Value::code(url.host.clone().unwrap_or_default() + &url.url))
        .column(&format!("For {}", found.agent), |url| url.verdict.as_str())
        .column("Line", |url| url.line.map(line))
        .column("In the live file", |url| url.baseline_verdict.map(Verdict::as_str))
        .column(&report.landings_heading().unwrap_or_default(), |url| report.landings_apart(url.landings))
        .column(&printable(figure.as_deref().unwrap_or_default()), |url| counted(url.requests))
        .column("Of those, blocked", |url| counted(url.blocked))
        .column("Requests by people", |url| url.people)
        .finish();
    let has_more = (found.urls.len() as u64) < found.total && found.urls.len() < most;
    html(&UrlsPart::List { summary, grid, next_size: has_more.then_some(5 * found.urls.len()) })
}
