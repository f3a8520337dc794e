//! Facts about the traffic as a whole, such as its totals and its period.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::served::ServedTimes;
use super::{ClickTable, ClientId, Sums, Visit};
use crate::base::day::Day;
use crate::base::setting::Message;
use crate::base::wording::number;

#[derive(Default)]
pub(crate) struct Metadata {
    /// The sums of all requests, including the filtered ones.
    pub total: Sums,
    /// The requests that were left out for being on another host or outside the period.
    pub filtered: u64,
    /// Whether anything was left out for being on another host.
    pub has_filtered_hosts: bool,
    /// The filtered requests that had no date.
    pub undated: u64,
    /// The rows of exports among `total`, and among `filtered`.
    pub listed: u64,
    pub listed_filtered: u64,
    pub(super) days: BTreeMap<Day, TimeSpan>,
    pub served_times: ServedTimes,
    /// For each client, the requests that went through the address check, whatever its result.
    pub checked: BTreeMap<ClientId, u64>,
    pub has_bytes: bool,
    /// Whether any request with a user agent has a field for its referrer.
    pub has_referrers: bool,
    /// The names of the inputs that show no referrers in some or all of their lines, where other lines do.
    pub logs_without_referrers: Vec<String>,
    pub has_response_times: bool,
    /// Whether any URL was masked by a snapshot.
    pub masked: bool,
    pub omits: Omissions,
    /// The numbers of files that were skipped, repeated another file's lines, or may have been misread, when the
    /// input's snapshots were made.
    pub skipped_earlier: u64,
    pub repeated_earlier: u64,
    pub misread_earlier: u64,
    /// The column that weighted the rows.
    pub weight: Option<String>,
    /// The exports that say what pages earn, in a fixed order.
    pub click_tables: Vec<ClickTable>,
    /// Whether any export is of no known kind and has figures, so that it may have been made from a log.
    pub has_unknown_figures: bool,
    /// Whether a crawl lists most of the pages that those exports list.
    pub has_whole_crawl: bool,
    /// Whether any log writes a space in a path as `+`.
    pub space_is_plus: bool,
    /// How many requests each one stands for on average, in the most thinly sampled log.
    pub sample_interval: Option<u64>,
    /// The site's own tracking parameters, encoded. They were removed from the URLs of visits.
    pub tracking_parameters: Vec<String>,
}

/// The kinds of data that some input omits, although its logs may have had them. Finding none then proves nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Omissions {
    pub ai_visits: bool,
    /// Visits from search engines to images, and the pages that load images.
    pub image_visits: bool,
    /// The pages that load any resource other than CSS and JavaScript.
    pub other_resources: bool,
    /// Whether what was filtered out was requests of a log or rows of an export.
    pub kind_of_filtered: bool,
    /// Visits to videos, to redirects and to errors; clicks on ads and on listings; and the data that people's pages load.
    pub other_uses: bool,
}

impl Omissions {
    /// Returns whether some input omits the visits of this kind.
    pub(crate) fn visits(self, kind: Visit) -> bool {
        match kind {
            Visit::Landing => false,
            Visit::Ai => self.ai_visits,
            Visit::Image => self.image_visits,
            Visit::Video | Visit::Redirected | Visit::Failed | Visit::Paid | Visit::Listing => self.other_uses,
        }
    }
}

/// The first and the last second with a request, in Unix time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TimeSpan {
    pub first: i64,
    pub last: i64,
}

impl TimeSpan {
    #[inline(always)]
    pub(super) const fn at(second: i64) -> Self {
        Self { first: second, last: second }
    }

    #[inline(always)]
    pub(super) fn include(&mut self, other: Self) {
        self.first = self.first.min(other.first);
        self.last = self.last.max(other.last);
    }
}

/// The time from the first request to the last.
#[derive(Clone, Copy)]
pub(crate) struct Period {
    pub first: Day,
    pub last: Day,
    /// The period's length. Less than a day counts as one.
    pub days: f64,
}

impl Metadata {
    pub(super) fn add_times(&mut self, day: Day, times: TimeSpan) {
        self.days.entry(day).or_insert(times).include(times);
    }

    pub(super) fn add_checked(&mut self, client: ClientId, requests: u64) {
        let held = self.checked.entry(client).or_default();
        *held = held.saturating_add(requests);
    }

    /// Counts some rows of exports.
    pub(super) fn add_listed(&mut self, rows: Sums) {
        self.total += rows;
        self.listed = self.listed.saturating_add(rows.requests);
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.total += other.total;
        self.filtered = self.filtered.saturating_add(other.filtered);
        self.undated = self.undated.saturating_add(other.undated);
        self.listed = self.listed.saturating_add(other.listed);
        self.listed_filtered = self.listed_filtered.saturating_add(other.listed_filtered);
        self.skipped_earlier = self.skipped_earlier.saturating_add(other.skipped_earlier);
        self.repeated_earlier = self.repeated_earlier.saturating_add(other.repeated_earlier);
        self.misread_earlier = self.misread_earlier.saturating_add(other.misread_earlier);
        for (day, times) in other.days {
            self.add_times(day, times);
        }
        self.served_times.merge(other.served_times);
        for (client, requests) in other.checked {
            self.add_checked(client, requests);
        }
        self.has_bytes |= other.has_bytes;
        self.has_referrers |= other.has_referrers;
        self.has_response_times |= other.has_response_times;
        self.masked |= other.masked;
        self.has_unknown_figures |= other.has_unknown_figures;
        self.space_is_plus |= other.space_is_plus;
        self.sample_interval = self.sample_interval.max(other.sample_interval);
        self.click_tables.extend(other.click_tables);
        self.omits.ai_visits |= other.omits.ai_visits;
        self.omits.image_visits |= other.omits.image_visits;
        self.omits.other_resources |= other.omits.other_resources;
        self.omits.other_uses |= other.omits.other_uses;
        self.omits.kind_of_filtered |= other.omits.kind_of_filtered;
        // Of two names the smaller is kept, so that the order of merging changes nothing.
        self.weight = self.weight.take().into_iter().chain(other.weight).min();
    }

    /// Returns how many requests of the figures make one that was seen. Only those that were seen are evidence.
    pub(crate) fn requests_per_seen(&self) -> u64 {
        self.sample_interval.unwrap_or(1).max(1)
    }

    /// Returns what a report must say if the input is a sample.
    pub(crate) fn sampling_caveat(&self) -> Option<Message> {
        let interval = number(self.sample_interval?);
        let text = format!(
            "The log holds about one request in {interval}. The figures are scaled up, and rare URLs are missing."
        );
        Some(Message::new(text, &[]))
    }

    /// Returns whether any of the input is a log, and not an export.
    pub(crate) fn has_log(&self) -> bool {
        let of_logs = self.total.requests.saturating_sub(self.listed);
        let doubtful = if self.omits.kind_of_filtered { self.filtered.saturating_sub(self.listed_filtered) } else { 0 };
        of_logs > doubtful
    }

    /// Returns each day that has a request, in order, with its first and last request in seconds after midnight.
    pub(crate) fn hours(&self) -> impl Iterator<Item = (Day, RangeInclusive<i64>)> {
        self.days.iter().map(|(&day, times)| (day, times.first - day.midnight()..=times.last - day.midnight()))
    }

    pub(crate) fn last_year(&self) -> Option<i16> {
        self.days.last_key_value().map(|(day, _)| day.date().year())
    }

    pub(crate) fn period(&self) -> Option<Period> {
        let (&first, first_times) = self.days.first_key_value()?;
        let (&last, last_times) = self.days.last_key_value()?;
        let mut days = (last_times.last - first_times.first) as f64 / 86_400.0;
        // Where only dates were logged, the last day counts in full.
        if self.days.iter().all(|(day, times)| times.last == day.midnight()) {
            days += 1.0;
        }
        Some(Period { first, last, days: days.max(1.0) })
    }
}
