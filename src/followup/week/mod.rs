//! Compares the last week of a log with the weeks before it, and reports what broke. It needs no robots.txt.
//!
//! `period` cuts the log into weeks. For each of the `hosts`, `counts` sums the requests and visits of each family of
//! URLs by day, and `trend` sets any of those sums against its usual week. What is checked is the `file`, the
//! `errors`, the `lost_pages`, the `crawl` and the `visits`. `checks` runs them, `rows` makes the tables, and `answer`
//! decides.
//!
//! docs/weekly.md states every limit of these checks for users. Change the two together.

mod answer;
mod checks;
mod counts;
mod crawl;
mod errors;
mod file;
mod hosts;
mod lost_pages;
mod period;
mod rows;
mod trend;
mod visits;

use std::cmp::Reverse;

use checks::HostWeek;
pub(super) use checks::outages;
use hosts::CheckedHost;
use period::Weeks;

use super::calendar::LoggedDays;
use super::fetch_log::fetch_log;
use super::input;
use crate::base::day::Day;
use crate::base::error::{Error, Result};
use crate::base::setting::{Message, Setting};
use crate::base::sort::StableSort;
use crate::crawler::Catalogue;
use crate::finding::fact::WeekFact;
use crate::finding::{self, Fact, Finding, Severity};
use crate::project::{CountedInput, Job, MaskedValues, Needs, Plan, Request, Site};
use crate::report::{Check, Header, ReportKind, WeeklyCheck};
use crate::rules::robots::Robots;
use crate::traffic::{Dates, Traffic};

const WHAT_IT_MISSES: &str =
    "A slow decline over many weeks, or an edit of robots.txt that keeps its size, is not seen.";

/// The [`Job`] of checking whether anything broke in the last week of a log.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WeeklyOptions {
    /// The UTC day of a release. All days from it on are then checked, if those are more than the last seven.
    pub shipped: Option<Day>,
}

impl WeeklyOptions {
    /// The checks that a weekly check has, and that a request can require of it.
    pub const CHECKS: &[Check] = &[Check::RobotsTxt, Check::Errors, Check::Crawl, Check::Landings];
}

/// Compares the last seven days of the traffic with up to four weeks before them. It runs on the current rayon pool.
///
/// To choose crawlers or set a gate, [run](Job::run) `options` on a [`Request`] of your own.
///
/// ```
/// use robolog::report::Decision;
/// use robolog::{Catalogue, Inputs, ReadOptions, Traffic, WeeklyOptions};
///
/// let catalogue = Catalogue::builtin();
/// let mut reading = ReadOptions::default();
/// reading.until = Some("2026-03-22".parse()?);
/// let traffic = Traffic::read(&Inputs::find(["samples/deploy.log.gz"])?, &catalogue, &reading)?;
/// let week = robolog::weekly_check(&traffic, &catalogue, &WeeklyOptions::default())?;
///
/// assert_eq!(week.header.decision, Decision::Check);
/// assert_eq!(week.robots_txt_changes[0].day.to_string(), "2026-03-16");
/// # Ok::<(), robolog::Error>(())
/// ```
pub fn weekly_check(traffic: &Traffic, catalogue: &Catalogue, options: &WeeklyOptions) -> Result<WeeklyCheck> {
    options.run(&Request::new(catalogue.clone()), traffic)
}

impl Job for WeeklyOptions {
    type Report = WeeklyCheck;

    fn needs(&self, request: &Request) -> Needs {
        request.needs_dates(Dates::OfBotsAndVisits)
    }

    fn check(&self, request: &Request) -> Result<()> {
        if !request.drafts.is_empty() || !request.baselines.is_empty() {
            return Err(
                Error::options("the weekly check takes no robots.txt").see(&[Setting::Draft, Setting::Baseline])
            );
        }
        input::check_request(request)?;
        request.requires_only(Self::CHECKS, "the weekly check")
    }

    fn run(&self, request: &Request, traffic: &Traffic) -> Result<WeeklyCheck> {
        self.check(request)?;
        self.needs(request).check(traffic)?;
        check_all_hosts(&Plan::new(request, &[Site::new(Robots::empty(), None)], traffic)?, self.shipped)
    }
}

/// Returns the doubts about the input. Those that would be raised again each week, with nothing new to act on, are
/// notes. If a log loses its user agents, the crawl falls, and that is reported.
fn input_findings(counted: &CountedInput) -> Vec<Finding> {
    let mut findings = counted.findings(&[], &MaskedValues::new(counted.plan));
    findings.extend(counted.no_user_agent().filter(|_| !counted.plan.request.agents.is_empty()));
    findings
        .iter_mut()
        .filter(|finding| answer::standing_doubt(finding).is_some())
        .for_each(|finding| finding.severity = Severity::Note);
    findings
}

fn check_all_hosts(plan: &Plan, shipped: Option<Day>) -> Result<WeeklyCheck> {
    let request = plan.request;
    let (request_counts, crawl) = hosts::survey(plan)?;
    let counted = CountedInput { plan, request_counts: &request_counts };
    let summary = counted.input()?;
    input::check_traffic(&counted)?;
    let hours: Vec<_> = plan.traffic.metadata().hours().collect();
    let weeks = Weeks::new(&LoggedDays::of_log(&hours), shipped);
    if shipped > Some(weeks.last_checked()) {
        let cause =
            format!("the log ends on {} (UTC), before the day of the deploy. Add later logs", weeks.last_checked());
        return Err(Error::options(cause).see(&[Setting::Shipped]));
    }
    let chosen = hosts::choose(plan, &request_counts, &crawl, &weeks)?;
    let fetches = fetch_log(plan)?;
    let check_host = |host: &CheckedHost| HostWeek::of(plan, host, &weeks, &fetches[host.id]);
    let mut hosts: Vec<HostWeek> = chosen.hosts.iter().map(check_host).collect::<Result<_>>()?;

    let mut findings = input_findings(&counted);
    let of_the_log = weeks.gaps(&hours, request.reading.until).into_iter();
    let of_the_log = of_the_log.chain(weeks.earlier.is_empty().then_some(WeekFact::NoEarlierWeek));
    findings.extend(of_the_log.map(Fact::Week).map(Finding::new));
    findings.extend(hosts.iter_mut().flat_map(|host| std::mem::take(&mut host.findings)));
    let accepted_findings = finding::drop_accepted(&mut findings, &request.accepted);
    findings.stable_sort_by_key(|finding| (Reverse(finding.severity), finding.code));

    let mut header = Header { report: ReportKind::Weekly, findings, accepted_findings, ..Header::default() };
    answer::decide(&mut header, &hosts, &weeks, summary.complete, chosen.over_the_limit);
    header.limits = Vec::from_iter(chosen.left_out);
    header.limits.extend(input::left_out(&counted, crawl.undated, 0));
    header.limits.extend([WHAT_IT_MISSES, input::BEHIND_A_CDN].map(|text| Message::new(text, &[])));
    header.gate = request.asks_for_a_gate().then(|| request.gate(&header, &summary, Vec::new()));
    Ok(WeeklyCheck {
        header,
        first_day: weeks.first_checked(),
        last_day: weeks.last_checked(),
        earlier_weeks: weeks.earlier.len() as u64,
        input: summary,
        figures: hosts.iter().flat_map(|host| host.figures.clone()).collect(),
        days: hosts.iter().flat_map(|host| host.days.clone()).collect(),
        robots_txt_changes: hosts.into_iter().flat_map(|host| host.changes).collect(),
    })
}
