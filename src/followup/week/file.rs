//! Finds whether one host's `/robots.txt` changed in the checked days, and whether search crawlers could get it.

use super::period::Weeks;
use crate::base::day::Day;
use crate::base::sort::CollectSorted;
use crate::base::wording::share;
use crate::families::{WEEK, is_studied};
use crate::finding::fact::{ChangeContext, FollowupFact};
use crate::followup::fetch_log::LoggedFetches;
use crate::followup::serving::{FetchesByDay, LEAST_BAD_ANSWERS, Serving};
use crate::followup::sizes::{SizeChange, SizeLog};
use crate::project::{Fetches, Plan};
use crate::traffic::{HostId, StatusClass};

/// Failed fetches are reported from this share of the search crawlers' fetches on, or if the log ends with them.
const LEAST_SHARE_FAILED: f64 = 0.05;
/// Most sites redirect some fetches, from http to https. It takes this many in a row to show that all are.
const LEAST_REDIRECTS: u64 = 10;

pub(super) struct FileWeek {
    /// Every change that the log shows, however old.
    pub changes: Vec<SizeChange>,
    pub facts: Vec<FollowupFact>,
    /// Why a change would not show, if it would not.
    pub unchecked: Option<&'static str>,
}

impl FileWeek {
    pub(super) fn of(plan: &Plan, host: HostId, weeks: &Weeks, fetches: &[LoggedFetches]) -> Self {
        let sizes = SizeLog::new(plan, host, fetches);
        let changes = sizes.changes(&[]);
        let is_of_the_release = |change: &SizeChange| weeks.shipped.is_some_and(|day| change.is_near(day));
        // A change in the last hours of one week can show only in the next.
        let recent =
            changes.iter().filter(|change| change.confirmed_on >= weeks.first_checked() || is_of_the_release(change));
        let fact = |change: &SizeChange| {
            let served = change.as_fact();
            let is_expected = is_of_the_release(change) && served.after.is_some();
            FollowupFact::FileChanged {
                served,
                context: if is_expected { ChangeContext::OnGivenDay } else { ChangeContext::Unannounced },
            }
        };
        let mut facts: Vec<FollowupFact> = recent.map(fact).collect();
        facts.extend(bad_answers(plan, weeks, fetches));

        let has_changed = facts.iter().any(|fact| matches!(fact, FollowupFact::FileChanged { .. }));
        let unchecked = why_unchecked(plan, weeks, fetches, &sizes).filter(|_| !has_changed);
        Self { changes, facts, unchecked }
    }
}

/// Returns why a change in the checked days might not show, if it might not.
fn why_unchecked(plan: &Plan, weeks: &Weeks, fetches: &[LoggedFetches], sizes: &SizeLog) -> Option<&'static str> {
    let first = weeks.first_checked();
    let answered =
        fetches.iter().filter(|one| one.cell.served_file().is_some() || one.cell.status() == StatusClass::Ok);
    let days = answered.clone().map(|one| one.day).sorted_distinct();
    let longest_pause =
        days.windows(2).filter(|pair| pair[1] >= weeks.first_compared()).map(|pair| pair[1].days_since(pair[0])).max();
    let is_up_to_date =
        |&last: &Day| last >= first && weeks.last_checked().days_since(last) <= 2 * longest_pause.unwrap_or(1);
    // A 304 says that the file is as it was.
    let is_confirmed = answered.clone().any(|one| one.day >= first && one.cell.served_file().is_none());
    if !days.last().is_some_and(is_up_to_date) {
        Some("the log shows no crawler getting /robots.txt of late")
    } else if plan.traffic.metadata().total.bytes == 0 {
        Some("the log has no sizes")
    } else if !is_confirmed && !sizes.can_show_a_change_from(first) {
        Some("the log has too few fetches of /robots.txt with a steady size to compare")
    } else {
        None
    }
}

/// Returns the 5xx, 429, 403 and redirects that search crawlers got in place of the file. Other crawlers are often
/// turned away on purpose.
fn bad_answers(plan: &Plan, weeks: &Weeks, fetches: &[LoggedFetches]) -> Vec<FollowupFact> {
    let is_of_search =
        |one: &&LoggedFetches| plan.senders(one.cell.client()).iter().any(|&crawler| is_studied(plan, crawler));
    let own: Vec<LoggedFetches> = fetches.iter().filter(is_of_search).copied().collect();
    // A 404 shows as a change of the file, and a site may never have had one.
    let is_404_fine = true;
    let serving = Serving::new(plan, &own, is_404_fine);
    let first = weeks.first_checked();
    let since_last_served = |by_day: &FetchesByDay| -> Fetches {
        by_day.range(first..).rev().map(|(_, fetches)| *fetches).take_while(|day| day.served == 0).sum()
    };
    let main = serving.by_crawler.iter().filter(|(crawler, _)| plan.crawler(**crawler).is_main_search_crawler());
    let mut judged = main.map(|(_, by_day)| by_day).chain([&serving.of_crawlers]);
    let goes_on = judged.any(|by_day| since_last_served(by_day).failed >= LEAST_BAD_ANSWERS);
    let all: Fetches = serving.of_crawlers.range(first..).map(|(_, fetches)| *fetches).sum();
    let are_many = all.failed >= LEAST_BAD_ANSWERS && share(all.failed, all.all()) >= LEAST_SHARE_FAILED;
    let failures = serving.failures(plan, first, goes_on).filter(|_| goes_on || are_many);
    let refusals = serving.refusals(plan, first).filter(|_| all.refused >= LEAST_BAD_ANSWERS);

    let last_served = serving.of_crawlers.iter().rfind(|(_, fetches)| fetches.served > 0).map(|(day, _)| *day);
    let redirects = since_last_served(&serving.of_crawlers).redirected;
    let is_news = |day: &Day| day.plus(WEEK as u16) >= first && redirects >= LEAST_REDIRECTS;
    let redirects = last_served.filter(is_news).map(|last_served| FollowupFact::Redirected { last_served, redirects });
    [failures, refusals, redirects].into_iter().flatten().collect()
}
