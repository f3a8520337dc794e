//! Finds what has gone wrong with a family that is no waste. A crawl with any of this must not be called healthy.

use super::prose::Narrator;
use crate::base::wording::{count, share};
use crate::families::{FamilyKey, LostPages, Tally};
use crate::finding::Severity;
use crate::report::{Advice, FamilyRow, ProblemKind, ProblemRow, Remedy, Trend};
use crate::url::names::FamilyKind;
use crate::waste::{SELDOM_VIEWED, Statuses, has_foreign_words};

/// A family matters to the site if it has this share of the landings.
const LEAST_LANDINGS: f64 = 0.05;
/// A family that grows with nobody browsing it needs explaining from this share of the crawl on.
const LEAST_UNEXPLAINED: f64 = 0.2;

/// Returns the gravest upset of a family, if it has one. `has_crawl_errors` says that errors are reported already.
pub(super) fn of(narrator: &Narrator, key: FamilyKey, row: &FamilyRow, has_crawl_errors: bool) -> Option<ProblemRow> {
    let tally = &narrator.families.tallies[&key];
    let matters = row.landings_share.is_some_and(|share| share >= LEAST_LANDINGS) && row.kind != FamilyKind::Spam;
    let of_earning_pages =
        || lost_pages(narrator, tally, row, has_crawl_errors).or_else(|| stopped_crawl(narrator, row));
    let problem = matters.then(of_earning_pages).flatten().or_else(|| unexplained(narrator, key, row))?;
    let share = narrator.share_of(problem.requests);
    Some(ProblemRow {
        share,
        families: vec![row.family.clone()],
        kind: Some(row.kind),
        examples: row.examples.clone(),
        ..problem
    })
}

fn lost_pages(narrator: &Narrator, tally: &Tally, row: &FamilyRow, has_crawl_errors: bool) -> Option<ProblemRow> {
    let lost_in = |statuses: Statuses| statuses.not_found + if has_crawl_errors { 0 } else { statuses.errors() };
    let LostPages { since: first, requests: lost } = narrator.families.lost_pages(tally, lost_in)?;
    Some(ProblemRow {
        problem: ProblemKind::PagesLost,
        severity: Severity::Error,
        title: format!("Pages that no longer work, {}", row.family),
        headline: format!("Pages that earned search visits have not worked since {}: {}", first.in_words(), row.family),
        requests: lost,
        evidence: format!(
            "Most requests for them have got 404, 410 or an error since {}. Before that they worked, and \
             earned {}",
            first.in_words(),
            narrator.landings(tally.landings)
        ),
        remedy: Remedy::Repair,
        action: "Bring the pages back or, if they have moved, redirect each to its new address. Otherwise they leave \
                 the index"
            .into(),
        ..ProblemRow::default()
    })
}

fn stopped_crawl(narrator: &Narrator, row: &FamilyRow) -> Option<ProblemRow> {
    let recent = narrator.families.days.recent();
    (row.trend == Some(Trend::Ended) && row.advice == Advice::Keep).then(|| ProblemRow {
        problem: ProblemKind::CrawlStopped,
        severity: Severity::Warning,
        title: format!("Pages that are no longer crawled, {}", row.family),
        headline: format!("Search crawlers have stopped requesting pages that earn visits: {}", row.family),
        requests: row.requests,
        evidence: format!(
            "Next to none of these requests came in the last {} of the log. The pages earn {}",
            count(recent.len() as u64, "day"),
            narrator.landings(row.landings.unwrap_or(0)),
        ),
        remedy: Remedy::Inspect,
        action:
            "Check whether a robots.txt, a firewall or a CDN keeps crawlers from this server, or the pages have moved"
                .into(),
        ..ProblemRow::default()
    })
}

/// Returns the problem of pages that may be an intruder's, although too little shows that to call them spam.
fn unexplained(narrator: &Narrator, key: FamilyKey, row: &FamilyRow) -> Option<ProblemRow> {
    let families = narrator.families;
    let tally = &families.tallies[&key];
    let is_growing = matches!(row.trend, Some(Trend::New | Trend::Growing));
    let is_unbrowsed =
        share(tally.views, families.all.views) < SELDOM_VIEWED * SELDOM_VIEWED * row.share && families.all.views > 0;
    let evidence = match narrator.members.get(&key) {
        _ if row.advice != Advice::Keep || row.kind != FamilyKind::Pages => return None,
        Some(members) if has_foreign_words(&families.suspects.study, members) => {
            "Many have the words of gambling, pills or the like. The log does not show who added them. If they are \
             your own, list them as protected URLs"
        }
        _ if is_growing && is_unbrowsed && row.share >= LEAST_UNEXPLAINED => {
            "Their crawl has grown quickly, but next to nobody reaches them from within the site"
        }
        _ => return None,
    };
    Some(ProblemRow {
        problem: ProblemKind::UnexplainedUrls,
        severity: Severity::Warning,
        title: format!("URLs to check, {}", row.family),
        headline: format!(
            "{} a set of URLs, some of which may not be your own: {}",
            narrator.part_goes_to(row.requests),
            row.family
        ),
        requests: row.requests,
        evidence: evidence.into(),
        remedy: Remedy::Inspect,
        action:
            "Open a few with the URL Inspection tool of Search Console. If they are not yours, have the site checked \
                 for a break-in, and answer them with 410"
                .into(),
        ..ProblemRow::default()
    })
}
