//! Finds the errors that search crawlers got in the checked days.

use std::cmp::Reverse;

use statrs::statistics::{Data, Median};

use super::counts::{CrawledBy, WeekCounts};
use crate::base::day::Day;
use crate::base::sort::{CollectSorted, StableSort};
use crate::base::wording::share;
use crate::families::{FamilyKey, are_frequent_errors};
use crate::finding::fact::{ErrorState, ErrorsOfCrawler, WeekErrors};
use crate::followup::calendar::{DailyCounts, LoggedDays, on};

/// A firewall refuses impostors every week. So errors are new only beyond twice their usual share or, where that is
/// less, beyond this much more than the usual share.
const MOST_ALLOWANCE: f64 = 0.15;
/// Errors go on if they are frequent on any of this many days at the end of the log.
const LAST_DAYS: usize = 2;
/// A family is named if it has this share of the errors.
const LEAST_SHARE_TO_NAME: f64 = 0.2;

/// The answers that some crawlers got.
struct ErrorHistory {
    by: CrawledBy,
    errors: DailyCounts,
    /// The requests that have a status.
    answered: DailyCounts,
    /// The median share of errors in the earlier weeks, if any had a request.
    usual_share: Option<f64>,
    per_seen: u64,
}

impl ErrorHistory {
    fn of(counts: &WeekCounts, by: CrawledBy) -> Self {
        let errors = counts.errors(by, None);
        let answered = counts.daily(by, None, |requests| requests.statuses.known());
        let crawled = counts.weeks.earlier.iter().filter(|week| week.sum(&answered) > 0);
        let shares: Vec<f64> = crawled.map(|week| share(week.sum(&errors), week.sum(&answered))).collect();
        let usual_share = (!shares.is_empty()).then(|| Data::new(shares).median());
        Self { by, errors, answered, usual_share, per_seen: counts.per_seen() }
    }

    fn are_frequent(&self, errors: u64, answered: u64) -> bool {
        are_frequent_errors(errors / self.per_seen, answered / self.per_seen)
    }

    fn are_new(&self, errors: u64, answered: u64) -> bool {
        let usual = self.usual_share.unwrap_or(0.0);
        let allowed = (usual + usual.min(MOST_ALLOWANCE)) * answered as f64;
        self.are_frequent(errors.saturating_sub(allowed.ceil() as u64), answered)
    }

    fn bad_days(&self, days: &LoggedDays) -> Vec<Day> {
        let days = days.iter().map(|logged| logged.day);
        days.filter(|&day| self.are_new(on(&self.errors, day), on(&self.answered, day))).collect()
    }

    fn are_most(&self, days: &LoggedDays) -> bool {
        let errors = days.sum(&self.errors);
        self.are_frequent(errors, days.sum(&self.answered)) && 2 * errors >= days.sum(&self.answered)
    }

    /// Returns how bad the errors in the checked days are, if they are frequent.
    fn state(&self, checked: &LoggedDays) -> Option<ErrorState> {
        let last = |days| checked.only(|day| checked.iter().rev().take(days).any(|logged| logged.day == day));
        let last_days = last(LAST_DAYS);
        let errors = checked.sum(&self.errors);
        let answered = checked.sum(&self.answered);
        if self.by != CrawledBy::Search && (self.are_most(&last(1)) || self.are_most(&last_days)) {
            Some(ErrorState::Outage)
        } else if !self.bad_days(&last_days).is_empty() {
            Some(ErrorState::GoingOn)
        } else if !self.bad_days(checked).is_empty() {
            Some(ErrorState::Ended)
        } else if self.are_new(errors, answered) || (self.by != CrawledBy::Search && self.are_most(checked)) {
            Some(ErrorState::GoingOn)
        } else {
            self.are_frequent(errors, answered).then_some(ErrorState::AsUsual)
        }
    }
}

/// Returns the errors in the checked days, if any main crawler or all search crawlers together got frequent ones.
pub(super) fn frequent(counts: &WeekCounts) -> Option<WeekErrors> {
    let checked = &counts.weeks.checked;
    let histories = counts.judged_crawlers().into_iter().map(|by| ErrorHistory::of(counts, by));
    let mut found: Vec<(ErrorState, ErrorHistory)> =
        histories.filter_map(|own| Some((own.state(checked)?, own))).collect();
    let state = found.iter().map(|(state, _)| *state).max()?;
    found.stable_sort_by_key(|(own, _)| Reverse(*own));
    found.retain(|(own, _)| *own > ErrorState::AsUsual || state == ErrorState::AsUsual);
    // The sum of all search crawlers says nothing more once one of them is named.
    if found.len() > 1 {
        found.retain(|(_, own)| own.by != CrawledBy::Search);
    }

    let in_the_week = |daily: DailyCounts| checked.sum(&daily);
    let sum_of_the_named = |count: &dyn Fn(CrawledBy) -> DailyCounts| -> u64 {
        found.iter().map(|(_, own)| in_the_week(count(own.by))).sum()
    };
    let errors = sum_of_the_named(&|by| counts.errors(by, None));
    let errors_in = |&family: &FamilyKey| (family, sum_of_the_named(&|by| counts.errors(by, Some(family))));
    let mut families: Vec<(FamilyKey, u64)> = counts.names.keys().map(errors_in).collect();
    let on_spam = families.iter().filter(|(family, _)| counts.families.is_spam(*family)).map(|(_, own)| own).sum();
    families.retain(|(_, own)| share(*own, errors) >= LEAST_SHARE_TO_NAME);
    families.stable_sort_by_key(|(_, own)| Reverse(*own));
    let days = found.iter().flat_map(|(_, own)| own.bad_days(checked)).sorted_distinct();
    let of_crawler = |(_, own): &(ErrorState, ErrorHistory)| ErrorsOfCrawler {
        crawler: counts.name_of(own.by),
        errors: checked.sum(&own.errors),
        requests: checked.sum(&own.answered),
        usual_share: own.usual_share,
    };
    Some(WeekErrors {
        state,
        crawlers: found.iter().map(of_crawler).collect(),
        are_refusals: 2 * sum_of_the_named(&|by| counts.daily(by, None, |requests| requests.statuses.refused)) > errors,
        are_for_spam: share(on_spam, errors) > 0.5,
        days,
        families: families.into_iter().map(|(family, _)| counts.names[&family].clone()).collect(),
    })
}
