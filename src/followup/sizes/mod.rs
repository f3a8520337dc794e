//! The days on which the size of the served `/robots.txt` changed.
//!
//! A logged size depends on who asked: one bot takes the file compressed, another gets 304 and no body, and some logs
//! count headers. So each bot votes by its own usual sizes, on each day in turn.

mod samples;
#[cfg(test)]
mod tests;
mod vote;

use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::ops::Range;

use rayon::prelude::*;
pub(super) use samples::BotFetches;
use samples::ServedSize;
use vote::{SizeChange, Tolerance, Vote};

use crate::base::day::Day;

/// How much sizes wobble depends on the server and its log, so each of these is tried.
const TOLERANCES: [Tolerance; 4] = [Tolerance(0.0), Tolerance(0.005), Tolerance(0.03), Tolerance(0.15)];
/// The days with fetches that are looked at on each side of a day: many for a quiet site, and few for a file that was
/// soon rolled back.
const WINDOWS: [usize; 2] = [14, 4];
/// The most evidence that one vote carries, so that no single bot outweighs the others.
const HEAVIEST_VOTE: f64 = 8.0;
/// By how much the evidence for a change must outweigh that against.
const LEAST_MARGIN: f64 = 6.0;
/// Caches can serve the old file for this many days, which is no further change.
const LINGERING: usize = 2;
/// The new size first shows at most this many days from the day that parts the sizes best.
const NEARBY: usize = 3;
/// It shows on a day that has this many times the share of it that the earlier days have.
const MORE_THAN_USUAL: f64 = 4.0;

/// A change of the usual size.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Step {
    /// The first day with the new size.
    pub day: Day,
    /// The old size and the new of each bot that saw it, the surest first. There is at least one. No file is 0.
    pub sizes: Vec<(u64, u64)>,
}

impl Step {
    /// False where there was no file before it, or none after.
    pub(super) fn is_between_files(&self) -> bool {
        self.sizes.iter().any(|&(old, new)| old > 0 && new > 0)
    }

    /// Whether it comes later than another, and brings back a size that was usual before that.
    pub(super) fn undoes(&self, other: &Self) -> bool {
        let was_usual = |size: u64| size > 0 && other.sizes.iter().any(|&(old, _)| old == size);
        self.day > other.day && self.sizes.iter().any(|&(_, new)| was_usual(new))
    }
}

/// What one host's log shows of the file's size. All samples are in order of day.
pub(super) struct Sizes {
    by_bot: Vec<Vec<ServedSize>>,
    all: Vec<ServedSize>,
    /// Each day that has a sample.
    days: Vec<Day>,
}

/// One way to look at the two sides of a day.
#[derive(Clone, Copy)]
struct View {
    window: usize,
    tolerance: Tolerance,
}

impl View {
    fn before(self, place: usize, places: &Range<usize>) -> Range<usize> {
        place.saturating_sub(self.window).max(places.start)..place
    }
}

/// The votes on one day.
struct VotesOnDay<'s> {
    /// Its place among the days.
    place: usize,
    view: View,
    /// Each with the samples that it was found in.
    changes: Vec<(&'s [ServedSize], SizeChange)>,
    against: f64,
}

impl VotesOnDay<'_> {
    fn evidence(&self) -> f64 {
        self.changes.iter().map(|(_, change)| change.evidence).sum()
    }

    fn margin(&self) -> f64 {
        self.changes.iter().map(|(_, change)| change.evidence.min(HEAVIEST_VOTE)).sum::<f64>() - self.against
    }

    /// As in a [`Step`].
    fn sizes(&self) -> Vec<(u64, u64)> {
        let mut changes: Vec<&SizeChange> = self.changes.iter().map(|(_, change)| change).collect();
        changes.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
        changes.iter().map(|change| (change.old.unwrap_or(0), change.new.unwrap_or(0))).collect()
    }

    /// Whether nothing speaks against it, however little speaks for it.
    fn is_clean(&self) -> bool {
        self.against == 0.0 && self.changes.iter().any(|(_, change)| change.is_clean)
    }
}

impl Sizes {
    pub(super) fn new(fetches: Vec<BotFetches>) -> Self {
        let by_bot = samples::by_bot(fetches);
        let mut all = by_bot.concat();
        all.sort_by_key(|sample| sample.day);
        let mut days: Vec<Day> = all.iter().map(|sample| sample.day).collect();
        days.dedup();
        Self { by_bot, all, days }
    }

    /// In order of day. The lengths of the old file and the new settle a log with too few fetches for a vote.
    pub(super) fn steps(&self, old_length: u64, new_length: u64) -> Vec<Step> {
        let found = self.changes();
        let mut steps = Vec::new();
        for (index, (place, ballot)) in found.iter().enumerate() {
            // The first vote may have looked past another change, and taken that one's size.
            let start = found[..index].last().map_or(0, |(place, _)| *place);
            let end = found.get(index + 1).map_or(self.days.len(), |(place, _)| *place);
            let again = self.ballot(ballot.place, &(start..end), ballot.view);
            let ballot = if again.changes.is_empty() { ballot } else { &again };
            steps.push(Step { day: self.days[*place], sizes: ballot.sizes() });
        }
        if steps.is_empty() {
            steps.extend(self.step_between(old_length, new_length));
        }
        steps
    }

    pub(super) fn has_any_in(&self, days: Range<Day>) -> bool {
        self.days.iter().any(|day| days.contains(day))
    }

    /// Whether some fetch after a day had exactly this size.
    pub(super) fn has_after(&self, day: Day, size: u64) -> bool {
        self.all.iter().any(|sample| sample.day > day && sample.size == Some(size))
    }

    /// Whether most fetches after a day had a size that some had before it.
    pub(super) fn are_the_same_around(&self, day: Day) -> bool {
        let earlier: BTreeSet<_> =
            self.all.iter().filter(|sample| sample.day < day).map(|sample| sample.size).collect();
        let later = self.all.iter().filter(|sample| sample.day > day && sample.size > Some(0));
        let balance = later.map(|sample| if earlier.contains(&sample.size) { sample.weight } else { -sample.weight });
        balance.sum::<f64>() > 0.0
    }

    /// Each with the place of its first day, in order. It takes the clearest, and then looks on both sides of that.
    fn changes(&self) -> Vec<(usize, VotesOnDay<'_>)> {
        let all = 0..self.days.len();
        let mut carried: Vec<_> = all.clone().into_par_iter().map(|place| self.carried(place, &all, true)).collect();
        let mut found = Vec::new();
        let mut stretches = vec![all];
        while let Some(places) = stretches.pop() {
            // A weak vote counts only where there is no other.
            let counts = |ballot: &&VotesOnDay| found.is_empty() || ballot.margin() >= LEAST_MARGIN;
            let best = clearest(carried[places.clone()].iter().flatten().filter(counts));
            let Some(best) = best.map(|ballot| ballot.place).and_then(|place| carried[place].take()) else { continue };
            let place = self.first_place_of(&best, &places);
            let earlier = places.start..place;
            let later = (place.max(best.place) + LINGERING).min(places.end)..places.end;
            // The days whose votes looked across the change vote again.
            for near in earlier.clone().rev().take(WINDOWS[0]) {
                carried[near] = self.carried(near, &earlier, false);
            }
            for near in later.clone().take(WINDOWS[0]) {
                carried[near] = self.carried(near, &later, false);
            }
            stretches.extend([earlier, later]);
            found.push((place, best));
        }
        found.sort_by_key(|(place, _)| *place);
        found
    }

    /// The clearest of the ballots on one day that are for a change, among the days in some places.
    fn carried(&self, place: usize, places: &Range<usize>, may_be_weak: bool) -> Option<VotesOnDay<'_>> {
        let views = WINDOWS.into_iter().flat_map(|window| TOLERANCES.map(|tolerance| View { window, tolerance }));
        let ballots = views.map(|view| self.ballot(place, places, view));
        let is_clean = |ballot: &VotesOnDay| may_be_weak && ballot.view.window == WINDOWS[0] && ballot.is_clean();
        clearest(ballots.filter(|ballot| ballot.margin() >= LEAST_MARGIN || is_clean(ballot)))
    }

    fn ballot(&self, place: usize, places: &Range<usize>, view: View) -> VotesOnDay<'_> {
        let earlier = view.before(place, places);
        let later = place..(place + view.window).min(places.end);
        let vote_of = |samples| vote::of(self.among(samples, &earlier), self.among(samples, &later), view.tolerance);
        let mut ballot = VotesOnDay { place, view, changes: Vec::new(), against: 0.0 };
        for samples in &self.by_bot {
            match vote_of(samples) {
                Vote::For(change) => ballot.changes.push((samples, change)),
                Vote::Against(evidence) => ballot.against += evidence.min(HEAVIEST_VOTE),
                Vote::None => {}
            }
        }
        // On a quiet site no bot comes often enough to tell by itself.
        if self.by_bot.len() > 1
            && let Vote::For(change) = vote_of(&self.all)
        {
            ballot.changes.push((&self.all, change));
        }
        ballot
    }

    /// A deploy comes in the middle of a day, so that day can have more of the old size than of the new.
    fn first_place_of(&self, ballot: &VotesOnDay, places: &Range<usize>) -> usize {
        let share_of_new = |places: Range<usize>| {
            let mut all = f64::MIN_POSITIVE;
            let mut new = 0.0;
            for (samples, change) in &ballot.changes {
                for sample in self.among(samples, &places) {
                    all += sample.weight;
                    new += if change.is_new(sample) { sample.weight } else { 0.0 };
                }
            }
            new / all
        };
        let first_nearby = ballot.place.saturating_sub(NEARBY).max(places.start + 1);
        let usual = share_of_new(ballot.view.before(first_nearby, places));
        let shows_new = |&place: &usize| share_of_new(place..place + 1) > MORE_THAN_USUAL * usual;
        let earlier = (first_nearby..ballot.place).rev().take_while(shows_new).last();
        earlier.or_else(|| (ballot.place..places.end).take(NEARBY).find(shows_new)).unwrap_or(ballot.place)
    }

    /// The samples of the days in some places.
    fn among<'s>(&self, samples: &'s [ServedSize], places: &Range<usize>) -> &'s [ServedSize] {
        let start_of = |place: usize| match self.days.get(place) {
            Some(&day) => samples.partition_point(|sample| sample.day < day),
            None => samples.len(),
        };
        samples.get(start_of(places.start)..start_of(places.end)).unwrap_or_default()
    }

    /// The first day with exactly the new length, if an earlier one had exactly the old.
    fn step_between(&self, old: u64, new: u64) -> Option<Step> {
        let has = |sample: &ServedSize, length: u64| sample.size == Some(length).filter(|&length| length > 0);
        let day = self.all.iter().find(|sample| has(sample, new))?.day;
        let had_old = self.all.iter().any(|sample| sample.day < day && has(sample, old));
        had_old.then(|| Step { day, sizes: vec![(old, new)] })
    }
}

/// Of equal ones this is the first, and so has the least tolerance.
fn clearest<'s, B: Borrow<VotesOnDay<'s>>>(ballots: impl Iterator<Item = B>) -> Option<B> {
    ballots.min_by(|a, b| b.borrow().evidence().total_cmp(&a.borrow().evidence()))
}
