//! Runs the checks on one host.

use super::counts::{CrawledBy, WeekCounts};
use super::file::FileWeek;
use super::hosts::CheckedHost;
use super::period::Weeks;
use super::visits::{self, VisitsInBrief};
use super::{crawl, errors, lost_pages, rows};
use crate::base::day::Day;
use crate::base::error::Result;
use crate::families::{Census, CensusDays, CoveredDays, Families};
use crate::finding::fact::{NO_EARLIER_WEEK, WeekFact};
use crate::finding::{Fact, Finding};
use crate::followup::calendar::{LoggedDays, together};
use crate::followup::fetch_log::LoggedFetches;
use crate::followup::gaps::fell_alike;
use crate::project::{Plan, Site};
use crate::report::{Check, RobotsTxtChange, WeekDay, WeekFigure};
use crate::rules::robots::Robots;
use crate::traffic::HostId;

/// All that the weekly check says of one host.
pub(super) struct HostWeek {
    pub label: Option<String>,
    pub findings: Vec<Finding>,
    /// The checks that could not run, each with the reason.
    unchecked: Vec<(Check, &'static str)>,
    pub visits: VisitsInBrief,
    pub figures: Vec<WeekFigure>,
    pub days: Vec<WeekDay>,
    pub changes: Vec<RobotsTxtChange>,
}

impl HostWeek {
    /// Returns why a check could not run, if it could not.
    pub(super) fn lacks(&self, check: Check) -> Option<&'static str> {
        self.unchecked.iter().find(|(own, _)| *own == check).map(|(_, why)| *why)
    }

    /// Checks a host. `whole_plan` is that of all hosts.
    pub(super) fn of(whole_plan: &Plan, host: &CheckedHost, weeks: &Weeks, fetches: &[LoggedFetches]) -> Result<Self> {
        let file = FileWeek::of(whole_plan, host.id, weeks, fetches);
        // Under a file that blocks nothing, every URL is in the family of its form.
        with_counts(whole_plan, host.id, &Robots::empty(), weeks, |counts| Self::of_counts(counts, host, file))
    }

    fn of_counts(counts: &WeekCounts, host: &CheckedHost, file: FileWeek) -> Self {
        let mut facts = errors_and_lost_pages(counts);
        let anything = together([&counts.requests(CrawledBy::Anyone, None), &counts.landings(None)]);
        if let Some(silence) = counts.silence(&anything) {
            facts.push(WeekFact::EverythingStopped { since: silence.since });
        } else {
            let fall = visits::fall(counts);
            let mut changes = crawl::changes(counts);
            if let Some(WeekFact::AllTrafficFell { visits, .. }) = fall {
                changes.retain(
                    |fact| !matches!(fact, WeekFact::CrawlerChanged { rates, .. } if fell_alike(*rates, visits)),
                );
            }
            facts.extend(fall.into_iter().chain(changes));
        }
        let facts = facts.into_iter().map(Fact::Week).chain(crawl::spam(counts));
        let facts = facts.chain(file.facts.into_iter().map(Fact::Followup));

        let mut unchecked = unchecked(counts);
        unchecked.extend(file.unchecked.map(|why| (Check::RobotsTxt, why)));
        let label = &host.label;
        Self {
            label: label.clone(),
            findings: facts.map(|fact| Finding::new(fact).on_host(label.clone())).collect(),
            unchecked,
            visits: visits::in_brief(counts),
            figures: rows::figures(counts, label),
            days: rows::days(counts, label),
            changes: file.changes.iter().map(|change| rows::change(change, label)).collect(),
        }
    }
}

/// Returns the findings that say a host is broken at the end of its `days`, on the URLs that a shipped `file` leaves
/// open.
pub(in crate::followup) fn outages(
    whole_plan: &Plan,
    host: HostId,
    file: &Robots,
    days: &LoggedDays,
    shipped: Day,
) -> Result<Vec<Finding>> {
    with_counts(whole_plan, host, file, &Weeks::new(days, Some(shipped)), |counts| {
        let mut facts = errors_and_lost_pages(counts);
        facts.retain(WeekFact::goes_on);
        facts.extend(crawl::stopped(counts).into_iter().map(|(_, fact)| fact));
        facts.into_iter().map(Fact::Week).map(Finding::new).collect()
    })
}

/// Sorts one host's URLs into families, and shows their counts to `read`. `whole_plan` is that of all hosts.
fn with_counts<T>(
    whole_plan: &Plan,
    host: HostId,
    file: &Robots,
    weeks: &Weeks,
    read: impl FnOnce(&WeekCounts) -> T,
) -> Result<T> {
    let Plan { request, traffic, .. } = *whole_plan;
    let name = whole_plan.names_hosts().then(|| traffic.hosts()[host].clone());
    let sites = [Site { host: name, ..Site::new(file.clone(), None) }];
    let plan = Plan::new(request, &sites, traffic)?;
    let first = weeks.first_compared();
    let (census, ()) = Census::take(&plan, CensusDays { first: Some(first), second_half: None }, ())?;
    let sampled = census.samples.finish();
    let days = CoveredDays::of(traffic.metadata()).since(first);
    let families = Families::count(&plan, &census.urls, &sampled, &days, None)?;
    Ok(read(&WeekCounts::new(&plan, weeks, &families, &census.urls)?))
}

fn errors_and_lost_pages(counts: &WeekCounts) -> Vec<WeekFact> {
    let errors = errors::frequent(counts).map(WeekFact::Errors);
    let lost_pages = lost_pages::find(counts, errors.as_ref().is_some_and(WeekFact::goes_on));
    errors.into_iter().chain(lost_pages).collect()
}

fn unchecked(counts: &WeekCounts) -> Vec<(Check, &'static str)> {
    let shortage = counts.weeks.earlier.is_empty().then_some(NO_EARLIER_WEEK);
    let of_visits = if !counts.plan.traffic.metadata().has_referrers {
        Some("the log has no referrers")
    } else {
        shortage.or((!counts.has_visits()).then_some("the log shows no visit from a search engine in these weeks"))
    };
    let of_errors = (!counts.has_statuses()).then_some("the log has no statuses");
    let reasons = [(Check::Errors, of_errors), (Check::Crawl, shortage), (Check::Landings, of_visits)];
    reasons.into_iter().filter_map(|(check, why)| Some((check, why?))).collect()
}
