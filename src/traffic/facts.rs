//! What is known of the traffic as a whole, beside the table.

use std::collections::BTreeMap;

use super::cell::Sums;
use crate::day::Day;

#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    /// Over all requests, the filtered ones too.
    pub total: Sums,
    /// Requests that `--host`, `--since` or `--until` left out.
    pub filtered: u64,
    /// Those of them that were left out for having no date.
    pub undated: u64,
    /// For each day, its first and last second with a request.
    pub days: BTreeMap<Day, (i64, i64)>,
    /// The requests whose address was checked, by client id.
    pub checked: BTreeMap<u32, u64>,
    pub has_bytes: bool,
    pub has_referrers: bool,
    pub has_response_times: bool,
    /// Whether some came from a snapshot without the query values that only people requested.
    pub masked: bool,
    /// The column that weighted the rows.
    pub weight: Option<String>,
}

impl Facts {
    pub(super) fn add_times(&mut self, day: Day, (first, last): (i64, i64)) {
        let held = self.days.entry(day).or_insert((first, last));
        *held = (held.0.min(first), held.1.max(last));
    }

    pub(super) fn add_checked(&mut self, client: u32, requests: u64) {
        let held = self.checked.entry(client).or_default();
        *held = held.saturating_add(requests);
    }

    pub(super) fn add(&mut self, other: Self) {
        self.total += other.total;
        self.filtered = self.filtered.saturating_add(other.filtered);
        self.undated = self.undated.saturating_add(other.undated);
        other.days.into_iter().for_each(|(day, times)| self.add_times(day, times));
        other.checked.into_iter().for_each(|(client, requests)| self.add_checked(client, requests));
        self.has_bytes |= other.has_bytes;
        self.has_referrers |= other.has_referrers;
        self.has_response_times |= other.has_response_times;
        self.masked |= other.masked;
        self.weight = self.weight.take().into_iter().chain(other.weight).min();
    }

    /// The first and the last day, and the length of the period in days. Less than a day counts as one.
    pub(crate) fn period(&self) -> Option<(Day, Day, f64)> {
        let ((first, start), (last, end)) = (self.days.first_key_value()?, self.days.last_key_value()?);
        // Where only dates were logged, the last day counts in full.
        let only_dates = self.days.iter().all(|(day, times)| times.1 == day.midnight());
        let days = (end.1 - start.0) as f64 / 86_400.0 + f64::from(u8::from(only_dates));
        Some((*first, *last, days.max(1.0)))
    }
}
