//! Finds the days on which the served `/robots.txt` changed, by its logged size.
//!
//! One file has several logged sizes, as some crawlers take it compressed and some logs count headers. When the file
//! changes, all of those give way to new ones. So it changed on a day if all of these hold:
//!
//! 1. The sizes of the days before are steady: nearly all of them came more than once.
//! 2. On that day a size appears that the days before did not have.
//! 3. In the next fetches of the crawlers that came before, most sizes are new.
//!
//! docs/followup.md states this for users. Change the two together.

#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::fetch_log::LoggedFetches;
use crate::base::day::Day;
use crate::base::sort::{CollectSorted, StableSort, in_key_order};
use crate::base::wording::share;
use crate::finding::fact::{ChangeTime, ServedChange};
use crate::project::Plan;
use crate::traffic::{Client, HostId, ServedFile, StatusClass, TimeSpan};

/// The days before are at most this many of the days that have a fetch.
const DAYS_BEFORE: usize = 28;
/// Sizes are steady if this share of the sightings are of a size that came more than once.
const LEAST_REPEATED: f64 = 0.9;
/// The share of the sightings that counts as most. The others can be a cache's, or a firewall's page.
const MOST: f64 = 2.0 / 3.0;
/// That share is taken of as many whole days as it takes to have this many sightings, or of all that are left.
const ENOUGH_SIGHTINGS: usize = 5;
/// Caches can go on serving the old file, so those days may start up to this many days with fetches later.
const CACHED_DAYS: usize = 2;
/// For this many days after a change, an old size is not taken for one of the new file's.
const STRAGGLING_DAYS: u16 = 7;
/// A change lists this many of the sizes that each crawler had on each side.
const SIZES_OF_A_CRAWLER: usize = 3;

/// One answer that one crawler got on one day, however often.
#[derive(Clone, Copy, Debug)]
struct Sighting {
    day: Day,
    /// A number that tells the crawlers apart.
    crawler: usize,
    file: ServedFile,
    fetches: u64,
    /// When anyone got this answer on that day.
    times: Option<TimeSpan>,
}

/// What one host's log shows of the file's size.
pub(super) struct SizeLog {
    /// The sightings of each day that has any, in order.
    days: Vec<Vec<Sighting>>,
}

/// One change of the served file.
#[derive(Clone, Debug)]
pub(super) struct SizeChange {
    pub time: ChangeTime,
    /// The last day before the change that has a fetch.
    pub day_before: Day,
    /// The day from which most crawlers got the new file.
    spread_on: Day,
    /// The last day whose fetches were counted for the change. A log that ends earlier may not show it.
    pub confirmed_on: Day,
    /// Pairs of an old and a new answer that one crawler got, the most common first. There is at least one.
    pub answers: Vec<(ServedFile, ServedFile)>,
    /// Every answer of the days before.
    pub old: HashSet<ServedFile>,
}

impl SizeChange {
    /// Returns whether the change can have been made on a day. A time zone can move it by one, and a quiet site shows
    /// it only when a crawler asks.
    pub(super) fn is_near(&self, day: Day) -> bool {
        self.time.day.days_since(day).abs() <= 1 || (self.day_before..=self.time.day).contains(&day)
    }

    pub(super) fn as_fact(&self) -> ServedChange {
        let (before, after) = self.answers[0];
        ServedChange { time: self.time, before: before.size(), after: after.size() }
    }

    /// Returns whether this change brings back the file that an earlier one replaced.
    pub(super) fn undoes(&self, earlier: &Self) -> bool {
        let (_, new) = self.answers[0];
        new != ServedFile::Missing && earlier.old.contains(&new)
    }
}

impl SizeLog {
    pub(super) fn new(plan: &Plan, host: HostId, log: &[LoggedFetches]) -> Self {
        let metadata = plan.traffic.metadata();
        let mut fetches: HashMap<(&str, Day, ServedFile), u64> = HashMap::default();
        for &LoggedFetches { day, cell } in log {
            // A log with no sizes still shows whether there was a file.
            let is_sizeless = metadata.total.bytes == 0 && cell.status() == StatusClass::Ok;
            let Some(file) = cell.served_file().or(is_sizeless.then_some(ServedFile::Size(0))) else { continue };
            // A crawler is the same one whether or not its addresses were checked.
            let name = if let Client::Bot(name, _) = &plan.traffic.clients()[cell.client()] { name } else { "" };
            *fetches.entry((name, day, file)).or_default() += cell.sums.requests;
        }
        let mut numbers: HashMap<&str, usize> = HashMap::default();
        let sightings = in_key_order(fetches).map(|((name, day, file), requests)| {
            let next = numbers.len();
            let crawler = *numbers.entry(name).or_insert(next);
            let fetches = requests.div_ceil(metadata.requests_per_seen());
            Sighting { day, crawler, file, fetches, times: metadata.served_times.get(host, day, file) }
        });
        Self::of_sightings(sightings.collect())
    }

    fn of_sightings(mut sightings: Vec<Sighting>) -> Self {
        sightings.stable_sort_by_key(|sighting| sighting.day);
        Self { days: sightings.chunk_by(|one, next| one.day == next.day).map(Vec::from).collect() }
    }

    fn sightings(&self) -> impl DoubleEndedIterator<Item = &Sighting> {
        self.days.iter().flatten()
    }

    /// Leaves out the days without a file that lie between days with one, so that an outage is no change.
    pub(super) fn without_outages(self) -> Self {
        let mut days_with_a_file = self.sightings().filter(|one| one.file != ServedFile::Missing).map(|one| one.day);
        let first = days_with_a_file.next();
        let last = days_with_a_file.next_back().or(first);
        let is_kept =
            |one: &&Sighting| one.file != ServedFile::Missing || Some(one.day) <= first || Some(one.day) >= last;
        Self::of_sightings(self.sightings().filter(is_kept).copied().collect())
    }

    /// Returns each size of the file that crawlers got on some days, with the number of its sightings.
    pub(super) fn sizes_on(&self, is_wanted: impl Fn(Day) -> bool) -> BTreeMap<u64, u64> {
        let mut sizes = BTreeMap::new();
        for sighting in self.sightings().filter(|sighting| is_wanted(sighting.day)) {
            if let ServedFile::Size(size @ 1..) = sighting.file {
                *sizes.entry(size).or_default() += 1;
            }
        }
        sizes
    }

    /// Returns whether a change would show from a day on: the sizes before it are steady, and some crawler has come
    /// back.
    pub(super) fn can_show_a_change_from(&self, first: Day) -> bool {
        let (before, since) = self.days.split_at(self.days.partition_point(|sightings| sightings[0].day < first));
        let before = DaysBefore::new(before, &[]);
        before.are_steady() && since.iter().flatten().any(|one| before.crawlers.contains(&one.crawler))
    }

    /// Returns the changes, in order. `lengths` are those of files that the site is known to have had. A size that is
    /// exactly one of them needs no second fetch to be believed.
    pub(super) fn changes(&self, lengths: &[u64]) -> Vec<SizeChange> {
        let mut changes: Vec<SizeChange> = Vec::new();
        // This holds the days since the last change, with only the sightings of the file that came then.
        let mut earlier: Vec<Vec<Sighting>> = Vec::new();
        for (index, sightings) in self.days.iter().enumerate() {
            let day = sightings[0].day;
            if changes.last().is_none_or(|change| day > change.spread_on) {
                let before = DaysBefore::new(&earlier, lengths);
                if let Some(change) = before.change_at_start_of(&self.days[index..]) {
                    changes.push(change);
                    earlier.clear();
                }
            }
            let recent_change = changes.last().filter(|change| day <= change.time.day.plus(STRAGGLING_DAYS));
            let is_straggler = |one: &&Sighting| recent_change.is_some_and(|change| change.old.contains(&one.file));
            earlier.push(sightings.iter().filter(|one| !is_straggler(one)).copied().collect());
        }
        changes
    }
}

/// The sightings that a day is compared with.
struct DaysBefore<'s> {
    sightings: Vec<&'s Sighting>,
    fetches_by_file: BTreeMap<ServedFile, u64>,
    crawlers: BTreeSet<usize>,
    lengths: &'s [u64],
}

impl<'s> DaysBefore<'s> {
    fn new(days: &'s [Vec<Sighting>], lengths: &'s [u64]) -> Self {
        let sightings: Vec<&Sighting> = days[days.len().saturating_sub(DAYS_BEFORE)..].iter().flatten().collect();
        let mut fetches_by_file = BTreeMap::new();
        sightings.iter().for_each(|one| *fetches_by_file.entry(one.file).or_default() += one.fetches);
        Self { crawlers: sightings.iter().map(|one| one.crawler).collect_tree(), sightings, fetches_by_file, lengths }
    }

    fn is_new(&self, sighting: &Sighting) -> bool {
        !self.fetches_by_file.contains_key(&sighting.file)
    }

    fn has_known_length(&self, sighting: &Sighting) -> bool {
        matches!(sighting.file, ServedFile::Size(size) if self.lengths.contains(&size))
    }

    fn are_steady(&self) -> bool {
        let repeated =
            self.sightings.iter().filter(|one| self.fetches_by_file[&one.file] > 1 || self.has_known_length(one));
        share(repeated.count() as u64, self.sightings.len() as u64) >= LEAST_REPEATED
    }

    /// Returns the change on the first of `days`, if there was one.
    fn change_at_start_of(&self, days: &[Vec<Sighting>]) -> Option<SizeChange> {
        let appeared: Vec<&Sighting> = days[0].iter().filter(|one| self.is_new(one)).collect();
        let day = appeared.first().filter(|_| self.are_steady())?.day;
        let first_new = appeared.iter().filter_map(|one| one.times).map(|times| times.first).min();
        let came_before = |one: &Sighting| one.times.zip(first_new).is_some_and(|(times, first)| times.last < first);

        let (spread_on, new) = (0..days.len().min(CACHED_DAYS + 1)).find_map(|start| {
            let later = self.next_sightings(&days[start..], came_before);
            let new: Vec<&Sighting> = later.iter().copied().filter(|one| self.is_new(one)).collect();
            let is_believed =
                new.iter().map(|one| one.fetches).sum::<u64>() > 1 || new.iter().any(|one| self.has_known_length(one));
            // The sizes that appeared must be among those that take over. Where days are skipped for a cache, they must
            // be a fair part of them, as a rare size of the old file can appear just before a change.
            let has_appeared = |one: &&&Sighting| appeared.iter().any(|first| first.file == one.file);
            let share_of_appeared = share(new.iter().filter(has_appeared).count() as u64, later.len() as u64);
            let take_over = share_of_appeared > if start == 0 { 0.0 } else { 1.0 - MOST };
            let are_most = share(new.len() as u64, later.len() as u64) >= MOST;
            (is_believed && take_over && are_most).then(|| (days[start][0].day, new))
        })?;

        let old = self.sightings.iter().copied().chain(&days[0]).filter(|one| came_before(one));
        let last_old = old.filter_map(|one| one.times).map(|times| times.last).max();
        Some(SizeChange {
            time: ChangeTime { day, last_old, first_new },
            day_before: self.sightings.last()?.day,
            spread_on,
            confirmed_on: new.last()?.day,
            answers: self.pairs_with(&new),
            old: self.fetches_by_file.keys().copied().collect(),
        })
    }

    /// Returns enough sightings from the start of `days`. A crawler that did not come before is left out, as it may
    /// always have got a size of its own.
    fn next_sightings<'d>(
        &self,
        days: &'d [Vec<Sighting>],
        is_left_out: impl Fn(&Sighting) -> bool,
    ) -> Vec<&'d Sighting> {
        let can_be_compared = |one: &&Sighting| self.crawlers.contains(&one.crawler) || self.has_known_length(one);
        let mut sightings = Vec::new();
        for day in days {
            if sightings.len() >= ENOUGH_SIGHTINGS {
                break;
            }
            sightings.extend(day.iter().filter(can_be_compared).filter(|one| !is_left_out(one)));
        }
        sightings
    }

    /// Pairs each crawler's old answers with its `new` ones. If no crawler has both, all are taken as one.
    fn pairs_with(&self, new: &[&Sighting]) -> Vec<(ServedFile, ServedFile)> {
        let mut crawlers = new.iter().map(|one| Some(one.crawler)).sorted_distinct();
        if !new.iter().any(|one| self.crawlers.contains(&one.crawler)) {
            crawlers = vec![None];
        }
        let mut weights: HashMap<(ServedFile, ServedFile), u64> = HashMap::default();
        for crawler in crawlers {
            let new_answers = usual_answers(new, crawler);
            for (old, old_sightings) in usual_answers(&self.sightings, crawler) {
                for &(new, new_sightings) in &new_answers {
                    *weights.entry((old, new)).or_default() += old_sightings * new_sightings;
                }
            }
        }
        most_common_first(weights).into_iter().map(|(pair, _)| pair).collect()
    }
}

/// Returns the answers that one crawler got most often, or with `None` that all did, each with its sightings.
fn usual_answers(sightings: &[&Sighting], crawler: Option<usize>) -> Vec<(ServedFile, u64)> {
    let mut counts = HashMap::default();
    for sighting in sightings.iter().filter(|one| crawler.is_none_or(|crawler| one.crawler == crawler)) {
        *counts.entry(sighting.file).or_default() += 1;
    }
    most_common_first(counts).into_iter().take(SIZES_OF_A_CRAWLER).collect()
}

fn most_common_first<T: Ord>(counts: HashMap<T, u64>) -> Vec<(T, u64)> {
    let mut all = Vec::from_iter(in_key_order(counts));
    all.stable_sort_by_key(|(_, count)| Reverse(*count));
    all
}
