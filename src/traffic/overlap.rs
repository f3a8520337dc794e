//! Finds inputs that hold the same traffic, which would then count twice.
//!
//! Logs are compared by a sample of each hour's requests: those with the smallest hashes, which every copy of that hour
//! has. A snapshot has no single requests, so only its times and hosts can be compared.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::HostId;
use super::metadata::TimeSpan;
use crate::base::day::Day;
use crate::base::setting::Setting;
use crate::base::sort::in_key_order;
use crate::base::stable_hash;
use crate::base::wording;
use crate::read::format::Record;
use crate::read::scan::{Scanned, SourceId};
use crate::read::warning::{InputDoubt, Warning};

const SAMPLE_SIZE: usize = 16;
/// Two servers can both log a few requests, such as health checks. A copy has nearly all of them.
const LEAST_SHARED_PERCENT: usize = 98;
/// Fewer shared requests than this are chance, unless they are all that either log has.
const LEAST_SHARED: usize = 3;

/// The sampled requests, the times and the hosts of each input.
#[derive(Default)]
pub(super) struct OverlapFinder {
    hours: BTreeMap<(SourceId, i64), HourSample>,
    /// The last request's hour, which is kept out of `hours` until another starts.
    current: Option<((SourceId, i64), HourSample)>,
    stored_days: BTreeMap<(SourceId, Day), TimeSpan>,
    hosts: BTreeSet<(SourceId, HostId)>,
    last_host: Option<(SourceId, HostId)>,
}

/// One log's requests in one hour. Requests with no time count as made at time 0.
struct HourSample {
    times: TimeSpan,
    /// The requests with the smallest hashes, in order.
    sample: Vec<HashedRequest>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct HashedRequest {
    hash: u64,
    time: i64,
}

impl HourSample {
    #[inline]
    fn offer(&mut self, request: HashedRequest) {
        if request.hash <= self.highest_hash()
            && let Err(at) = self.sample.binary_search(&request)
        {
            self.sample.insert(at, request);
            self.sample.truncate(SAMPLE_SIZE);
        }
    }

    /// Returns the hash up to which the sample has every request of the hour.
    #[inline]
    fn highest_hash(&self) -> u64 {
        self.sample.get(SAMPLE_SIZE - 1).map_or(u64::MAX, |last| last.hash)
    }
}

impl OverlapFinder {
    #[inline(always)]
    pub(super) fn add_request(&mut self, source: SourceId, host: HostId, record: Record) {
        // A visitor's address tells requests apart as well as the header does, and is shorter.
        let sender = if record.client().is_empty() { record.agent() } else { record.client() };
        let time = record.time().unwrap_or(0);
        let numbers = [time as u64, record.bytes().unwrap_or(0), record.weight()];
        self.add(source, host, time, numbers, [record.host(), record.path(), sender]);
    }

    #[inline(always)]
    fn add(&mut self, source: SourceId, host: HostId, time: i64, numbers: [u64; 3], texts: [&[u8]; 3]) {
        self.add_host(source, host);
        let key = (source, time.div_euclid(3600));
        if self.current.as_ref().is_some_and(|(current, _)| *current != key) {
            self.hours.extend(self.current.take());
        }
        let (_, hour) = self.current.get_or_insert_with(|| {
            (key, self.hours.remove(&key).unwrap_or(HourSample { times: TimeSpan::at(time), sample: Vec::new() }))
        });
        hour.times.include(TimeSpan::at(time));
        let of_numbers = stable_hash::of(numbers.map(u64::to_le_bytes).as_flattened());
        hour.offer(HashedRequest { hash: texts.into_iter().fold(of_numbers, stable_hash::continued), time });
    }

    #[inline]
    pub(super) fn add_host(&mut self, source: SourceId, host: HostId) {
        if self.last_host != Some((source, host)) {
            self.last_host = Some((source, host));
            self.hosts.insert((source, host));
        }
    }

    pub(super) fn add_stored_day(&mut self, source: SourceId, day: Day, times: TimeSpan) {
        self.stored_days.entry((source, day)).or_insert(times).include(times);
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (key, hour) in other.hours.into_iter().chain(other.current) {
            let own = self.hours.entry(key).or_insert(HourSample { times: hour.times, sample: Vec::new() });
            own.times.include(hour.times);
            hour.sample.into_iter().for_each(|request| own.offer(request));
        }
        for ((source, day), times) in other.stored_days {
            self.add_stored_day(source, day, times);
        }
        self.hosts.extend(other.hosts);
    }

    /// Returns one warning for the logs that share lines, and one for the snapshots that share their time. Each input is
    /// paired with at most one earlier input.
    pub(super) fn warnings(&self, scanned: &Scanned) -> Vec<Warning> {
        // Both maps lead from an input to the earlier input that it overlaps.
        let mut same_lines = BTreeMap::new();
        let mut same_time = BTreeMap::new();
        for (earlier, later) in self.logs_with_a_request_in_common() {
            if !same_lines.contains_key(&later) && self.have_same_lines(earlier, later) {
                same_lines.insert(later, earlier);
            }
        }
        for sources in self.times_by_day() {
            for (index, &(later, times)) in sources.iter().enumerate() {
                let overlaps = |(earlier, other): &&(SourceId, TimeSpan)| {
                    let is_same_time = *other == times || other.first.max(times.first) < other.last.min(times.last);
                    is_same_time
                        && (self.is_snapshot(*earlier) || self.is_snapshot(later))
                        && self.share_a_host(*earlier, later)
                };
                if let Some(&(earlier, _)) = sources[..index].iter().find(overlaps)
                    && !same_lines.contains_key(&later)
                {
                    same_time.entry(later).or_insert(earlier);
                }
            }
        }
        let both = |(&later, &earlier)| {
            let [earlier, later] = [earlier, later].map(|source| &scanned.source(source).name);
            if earlier == later {
                format!("two inputs called {earlier}")
            } else {
                format!("both {earlier} and {later}")
            }
        };
        let mut warnings = Vec::new();
        if !same_lines.is_empty() {
            let pairs = wording::list(same_lines.iter().map(both), 2);
            let warning = Warning::new(format!("the same lines are in {pairs}, and are counted each time"));
            warnings
                .push(warning.advise("leave out the copies").doubting(InputDoubt::SameLines, same_lines.len() as u64));
        }
        if !same_time.is_empty() {
            let pairs = wording::list(same_time.iter().map(both), 2);
            let cause = format!(
                "the same time is covered by {pairs}, and is counted twice unless they are from different servers"
            );
            let advice = "leave one out or, if they are from different servers, merge them into one snapshot first";
            let warning = Warning::new(cause).advise(advice).see(&[Setting::Snapshot]);
            warnings.push(warning.doubting(InputDoubt::SameTime, same_time.len() as u64));
        }
        warnings
    }

    /// Pairs each log with the first log that has one of its sampled requests.
    fn logs_with_a_request_in_common(&self) -> BTreeSet<(SourceId, SourceId)> {
        let mut first_holders: HashMap<u64, SourceId> = HashMap::default();
        let mut pairs = BTreeSet::new();
        for (&(source, _), hour) in &self.hours {
            for request in &hour.sample {
                let first = *first_holders.entry(request.hash).or_insert(source);
                if first != source {
                    pairs.insert((first, source));
                }
            }
        }
        pairs
    }

    fn hours_of(&self, source: SourceId) -> impl DoubleEndedIterator<Item = (i64, &HourSample)> {
        self.hours.range((source, i64::MIN)..=(source, i64::MAX)).map(|(&(_, number), hour)| (number, hour))
    }

    fn span(&self, source: SourceId) -> Option<TimeSpan> {
        let (_, first) = self.hours_of(source).next()?;
        let (_, last) = self.hours_of(source).next_back()?;
        Some(TimeSpan { first: first.times.first, last: last.times.last })
    }

    /// Returns whether, in the time that both cover, one log holds nearly nothing that the other does not.
    fn have_same_lines(&self, one: SourceId, other: SourceId) -> bool {
        let (Some(own_span), Some(other_span)) = (self.span(one), self.span(other)) else { return false };
        let common = own_span.first.max(other_span.first)..=own_span.last.min(other_span.last);
        let comparable = |source: SourceId, partner: SourceId| -> HashSet<HashedRequest> {
            let requests = self.hours_of(source).flat_map(|(number, hour)| {
                let highest = self.hours.get(&(partner, number)).map_or(u64::MAX, HourSample::highest_hash);
                hour.sample.iter().filter(move |request| request.hash <= highest)
            });
            requests.filter(|request| common.contains(&request.time)).copied().collect()
        };
        let own = comparable(one, other);
        let others = comparable(other, one);
        let shared = own.intersection(&others).count();
        let are_alike = own_span == other_span && own == others;
        are_alike || (shared >= LEAST_SHARED && 100 * shared >= LEAST_SHARED_PERCENT * own.len().min(others.len()))
    }

    /// Lists, in order, the inputs that cover part of each day that a snapshot covers.
    fn times_by_day(&self) -> Vec<Vec<(SourceId, TimeSpan)>> {
        let mut by_day: HashMap<Day, BTreeMap<SourceId, TimeSpan>> = HashMap::default();
        for (&(source, day), &times) in &self.stored_days {
            by_day.entry(day).or_default().insert(source, times);
        }
        for (&(source, _), hour) in &self.hours {
            if let Some(sources) = Day::of(hour.times.first).and_then(|day| by_day.get_mut(&day)) {
                sources.entry(source).or_insert(hour.times).include(hour.times);
            }
        }
        in_key_order(by_day).map(|(_, sources)| Vec::from_iter(sources)).collect()
    }

    fn is_snapshot(&self, source: SourceId) -> bool {
        self.hours_of(source).next().is_none()
    }

    /// Returns whether two inputs may share a host. Requests that name no host may be for any.
    fn share_a_host(&self, one: SourceId, other: SourceId) -> bool {
        let has = |source, host| self.hosts.contains(&(source, host));
        let mut own = self.hosts.range((one, HostId::NONE)..).take_while(|(source, _)| *source == one);
        has(one, HostId::NONE) || has(other, HostId::NONE) || own.any(|&(_, host)| has(other, host))
    }
}
