//! Finds the days on which the server failed or refused many of the crawlers' requests.

use std::cmp::Reverse;

use super::prose::Narrator;
use crate::base::day::Day;
use crate::base::sort::StableSort;
use crate::base::wording::share;
use crate::crawler::GOOGLEBOT;
use crate::families::{Tally, are_frequent_errors};
use crate::finding::fact::CrawlErrors;

/// Errors have ended if the log ends with this many days that are not bad, and its last week is not bad as a whole.
const QUIET_DAYS: usize = 2;
/// A family is named if it has this share of the errors.
const LEAST_SHARE_TO_NAME: f64 = 0.2;

/// Returns the errors, if the log has a bad day, which is one with frequent errors, or its last week is bad as a whole.
/// `spam` is the traffic of the spam.
pub(super) fn find(narrator: &Narrator, spam: &Tally) -> Option<CrawlErrors> {
    let all = &narrator.families.all;
    let days = &narrator.families.days;
    let are_bad = |days: &[Day]| {
        let statuses = all.on(days).statuses;
        are_frequent_errors(statuses.errors(), statuses.known())
    };
    let mut runs: Vec<(Day, Day)> = Vec::new();
    for run in days.all().chunk_by(|&one, &next| next == one.plus(1) && are_bad(&[one]) == are_bad(&[next])) {
        runs.extend(are_bad(&run[..1]).then(|| (run[0], run[run.len() - 1])));
    }
    let present = days.last_days();
    let final_days = &present[present.len().saturating_sub(QUIET_DAYS)..];
    let is_current = final_days.iter().any(|&day| are_bad(&[day])) || are_bad(present);
    if runs.is_empty() && !is_current {
        return None;
    }
    let mut crawlers: Vec<(String, u64)> = Vec::new();
    for (&id, own) in all.by_crawler.iter().filter(|(_, own)| own.errors > 0) {
        crawlers.push((narrator.plan.crawler(id).name.clone(), own.errors));
    }
    crawlers.stable_sort_by_key(|(name, errors)| (name != GOOGLEBOT, Reverse(*errors), name.clone()));
    let errors_in = |(key, tally): (_, &Tally)| (narrator.names[key].clone(), tally.statuses.errors());
    let mut families: Vec<(String, u64)> = narrator.families.tallies.iter().map(errors_in).collect();
    families.retain(|(_, errors)| share(*errors, all.statuses.errors()) >= LEAST_SHARE_TO_NAME);
    families.stable_sort_by_key(|(_, errors)| Reverse(*errors));
    let lately = all.on(present).statuses;
    Some(CrawlErrors {
        failed: all.statuses.failed,
        refused: all.statuses.refused,
        on_spam: spam.statuses.errors(),
        crawlers,
        families: families.into_iter().map(|(name, _)| name).collect(),
        runs,
        is_current,
        last_days: present.len() as u64,
        last_errors: lately.errors(),
        last_requests: lately.known(),
    })
}
