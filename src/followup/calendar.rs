//! Works out which days a log has, and daily rates over some of them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::base::day::Day;
use crate::project::add_to;

/// A day that lacks less than this share of the log's hours is whole. No site has a request at every second.
const SLACK: f64 = 0.05;
/// A day with any request counts as at least an hour.
const LEAST_LENGTH: f64 = 1.0 / 24.0;

/// A count for each day that has any.
pub(super) type DailyCounts = BTreeMap<Day, u64>;

#[derive(Clone, Copy)]
pub(super) struct LoggedDay {
    pub day: Day,
    /// The logged share of the day. It is under 1 where the log starts, ends or has a gap.
    pub length: f64,
}

/// Some logged days, in order. A day that the log lacks is not among them, and so is not taken for a quiet one.
#[derive(Default)]
pub(super) struct LoggedDays(Vec<LoggedDay>);

impl LoggedDays {
    /// Measures each day in `hours`, which gives the seconds after midnight of its first request and its last.
    pub(super) fn of_log(hours: &[(Day, RangeInclusive<i64>)]) -> Self {
        // A day is measured against the hours that the log ever has, so a log with only dates has whole days.
        let earliest = hours.iter().map(|(_, own)| *own.start()).min().unwrap_or(0);
        let latest = hours.iter().map(|(_, own)| *own.end()).max().unwrap_or(0);
        let mut days = Vec::new();
        for unbroken in hours.chunk_by(|(day, _), (next, _)| day.plus(1) == *next) {
            for (index, (day, own)) in unbroken.iter().enumerate() {
                let start = if index == 0 { *own.start() } else { earliest };
                let end = if index + 1 == unbroken.len() { *own.end() } else { latest };
                let share = (end - start + 1) as f64 / (latest - earliest + 1) as f64;
                let length = if share > 1.0 - SLACK { 1.0 } else { share.max(LEAST_LENGTH) };
                days.push(LoggedDay { day: *day, length });
            }
        }
        Self(days)
    }

    pub(super) fn only(&self, is_wanted: impl Fn(Day) -> bool) -> Self {
        Self(self.iter().filter(|logged| is_wanted(logged.day)).collect())
    }

    /// Returns as many of the last days as it takes to have this `length`, or all.
    pub(super) fn last(&self, length: f64) -> Self {
        let mut last = Self::default();
        for logged in self.iter().rev() {
            if last.length() >= length {
                break;
            }
            last.0.insert(0, logged);
        }
        last
    }

    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = LoggedDay> {
        self.0.iter().copied()
    }

    pub(super) fn contains(&self, day: Day) -> bool {
        self.0.binary_search_by_key(&day, |logged| logged.day).is_ok()
    }

    pub(super) fn span(&self) -> Option<RangeInclusive<Day>> {
        Some(self.0.first()?.day..=self.0.last()?.day)
    }

    pub(super) fn missing(&self) -> u64 {
        self.0.windows(2).map(|pair| pair[1].day.days_since(pair[0].day) as u64 - 1).sum()
    }

    pub(super) fn length(&self) -> f64 {
        self.iter().map(|logged| logged.length).fold(0.0, |sum, length| sum + length)
    }

    pub(super) fn whole_days(&self) -> u64 {
        self.length().round() as u64
    }

    pub(super) fn sum(&self, daily: &DailyCounts) -> u64 {
        self.iter().map(|logged| on(daily, logged.day)).fold(0, u64::saturating_add)
    }

    pub(super) fn per_day(&self, daily: &DailyCounts) -> Option<f64> {
        (!self.0.is_empty()).then(|| self.sum(daily) as f64 / self.length())
    }
}

pub(super) fn on(daily: &DailyCounts, day: Day) -> u64 {
    daily.get(&day).copied().unwrap_or(0)
}

pub(super) fn together<'d>(parts: impl IntoIterator<Item = &'d DailyCounts>) -> DailyCounts {
    let mut all = DailyCounts::new();
    parts.into_iter().for_each(|part| add_days(&mut all, part));
    all
}

/// Adds each day's count to `all`. It is not inlined, so that the many copies of `together` share it.
#[inline(never)]
fn add_days(all: &mut DailyCounts, part: &DailyCounts) {
    for (&day, &count) in part {
        add_to(all.entry(day).or_default(), count);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lengths(hours: &[(u16, RangeInclusive<i64>)]) -> Vec<f64> {
        let in_seconds = |(day, own): &(u16, RangeInclusive<i64>)| {
            (Day::from_number(*day).unwrap(), own.start() * 3600..=own.end() * 3600 - 1)
        };
        let days = LoggedDays::of_log(&hours.iter().map(in_seconds).collect::<Vec<_>>());
        days.iter().map(|logged| logged.length).collect()
    }

    #[test]
    fn only_a_day_at_an_end_or_a_gap_can_be_short() {
        assert_eq!(
            lengths(&[(1, 6..=24), (2, 3..=9), (3, 0..=12), (5, 18..=24), (6, 0..=23)]),
            [0.75, 1.0, 0.5, 0.25, 1.0]
        );
    }

    #[test]
    fn a_log_that_has_the_same_hours_on_each_day_has_whole_days() {
        assert_eq!(lengths(&[(1, 10..=11), (2, 10..=11), (4, 10..=11)]), [1.0; 3]);
    }
}
