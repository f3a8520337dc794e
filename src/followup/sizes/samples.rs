//! The fetches that the votes go by.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::base::day::Day;

/// One bot's fetches of one day count as at most this many, and only its most common sizes are kept.
const FETCHES_A_DAY: u64 = 3;
const SIZES_A_DAY: usize = 6;
/// The bots that came on most days vote, up to this many for an average day. More would add only time.
const BOTS_A_DAY: usize = 12;

/// One bot's fetches, by day and size. The size is `None` for 404 or 410.
pub(in crate::followup) type BotFetches = BTreeMap<(Day, Option<u64>), u64>;

/// One size that one bot got on one day.
#[derive(Clone, Copy, Debug)]
pub(super) struct ServedSize {
    pub day: Day,
    /// `None` for 404 or 410.
    pub size: Option<u64>,
    /// How many fetches it counts as.
    pub weight: f64,
}

/// Each bot's, in order of day.
pub(super) fn by_bot(mut fetches: Vec<BotFetches>) -> Vec<Vec<ServedSize>> {
    // A 304 has no size. Where no fetch has one, they still show that there was a file.
    if fetches.iter().flat_map(BTreeMap::keys).any(|(_, size)| *size > Some(0)) {
        fetches.iter_mut().for_each(|own| own.retain(|(_, size), _| *size != Some(0)));
    }
    keep_the_most_regular(&mut fetches);
    fetches.iter().map(samples_of).collect()
}

fn keep_the_most_regular(fetches: &mut Vec<BotFetches>) {
    let days_of = |own: &BotFetches| -> BTreeSet<Day> { own.keys().map(|(day, _)| *day).collect() };
    let all_days: BTreeSet<Day> = fetches.iter().flat_map(days_of).collect();
    fetches.sort_by_cached_key(|own| Reverse(days_of(own).len()));
    let mut visits = 0;
    fetches.retain(|own| {
        visits += days_of(own).len();
        !own.is_empty() && visits <= BOTS_A_DAY * all_days.len()
    });
}

fn samples_of(fetches: &BotFetches) -> Vec<ServedSize> {
    let mut by_day: BTreeMap<Day, Vec<(Option<u64>, u64)>> = BTreeMap::new();
    for (&(day, size), &count) in fetches {
        by_day.entry(day).or_default().push((size, count));
    }
    let mut samples = Vec::new();
    for (day, mut sizes) in by_day {
        sizes.sort_by_key(|(_, count)| Reverse(*count));
        sizes.truncate(SIZES_A_DAY);
        let all: u64 = sizes.iter().map(|(_, count)| count).sum();
        let scale = all.min(FETCHES_A_DAY) as f64 / all as f64;
        samples.extend(sizes.into_iter().map(|(size, count)| ServedSize { day, size, weight: scale * count as f64 }));
    }
    samples
}
