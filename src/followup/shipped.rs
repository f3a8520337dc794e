//! Finds the day of the deploy on one host.

use std::io::Write;

use super::sizes::{Sizes, Step};
use crate::base::day::Day;
use crate::report::ShippedFrom;
use crate::rules::robots::Robots;

pub(super) struct DeployTiming {
    pub day: Day,
    pub from: ShippedFrom,
    /// The usual size before and after, if it changed at the deploy. A missing file has size 0.
    pub sizes: Option<(u64, u64)>,
    /// The last day on which crawlers may have got the old file, if the size changed from one file's to another's.
    pub old_until: Option<Day>,
    /// The day on which the size changed, if that is days after the given one, as where a CDN kept its copy.
    pub arrived_late: Option<Day>,
    /// The day on which the old size came back, if it has stayed.
    pub rolled_back: Option<Day>,
    /// The other days on which the size changed from one file's to another's.
    pub other_changes: Vec<Day>,
}

/// Finds the deploy, unless no day is given and the size never changed.
pub(super) fn find(given: Option<Day>, sizes: &Sizes, expected: &ExpectedSizes) -> Option<DeployTiming> {
    let mut steps = sizes.steps(expected.old_length, expected.new_length);
    let misfit = |step: &Step| expected.misfit(expected.best_of(step));
    // A time zone can move a change by a day, and a quiet site shows it only when someone asks.
    let is_near = |step: &Step, day: Day| {
        step.day.days_since(day).abs() <= 1 || (step.day > day && !sizes.has_any_in(day.plus(1)..step.day))
    };
    let place = match given {
        Some(day) => {
            let late = || steps.iter().position(|step| step.day > day && misfit(step).0 == 0);
            steps.iter().position(|step| is_near(step, day)).or_else(late)
        }
        // The deploy is the change that best matches the two files, and the last of those.
        None => (0..steps.len()).rev().min_by_key(|&place| misfit(&steps[place])),
    };
    let own = place.map(|place| steps.remove(place));
    let day = given.or(own.as_ref().map(|step| step.day))?;
    let back = steps.pop_if(|last| own.as_ref().is_some_and(|own| last.undoes(own)));
    let between_files = own.as_ref().filter(|step| step.is_between_files());
    Some(DeployTiming {
        day,
        from: if given.is_some() { ShippedFrom::Given } else { ShippedFrom::Size },
        sizes: own.as_ref().map(|step| expected.best_of(step)),
        old_until: between_files.map(|step| step.day),
        arrived_late: between_files.filter(|step| !is_near(step, day)).map(|step| step.day),
        rolled_back: back.map(|step| step.day),
        other_changes: steps.iter().filter(|step| step.is_between_files()).map(|step| step.day).collect(),
    })
}

/// Returns the old file in the form in which its size compares with the new one's: without a block that a CDN adds, if
/// the new file lacks that too.
pub(super) fn comparable(old: &Robots, new: &Robots) -> Robots {
    if new.added_blocks().next().is_some() { old.owners_part() } else { old.clone() }
}

pub(super) fn length(file: &Robots) -> u64 {
    file.bytes().len() as u64
}

/// What the served size should do at the deploy. Headers add the same on both sides.
pub(super) struct ExpectedSizes {
    old_length: u64,
    new_length: u64,
    compressed_growth: i128,
}

impl ExpectedSizes {
    pub(super) fn new(old: &Robots, new: &Robots) -> Self {
        let old = &comparable(old, new);
        Self {
            old_length: length(old),
            new_length: length(new),
            compressed_growth: growth((compressed_length(old), compressed_length(new))),
        }
    }

    /// Returns how far a change of size is from the expected one, plain or compressed. The plain one wins a tie.
    fn misfit(&self, sizes: (u64, u64)) -> (u128, u128) {
        let from_plain = growth(sizes).abs_diff(growth((self.old_length, self.new_length)));
        (from_plain.min(growth(sizes).abs_diff(self.compressed_growth)), from_plain)
    }

    fn best_of(&self, step: &Step) -> (u64, u64) {
        step.sizes.iter().copied().min_by_key(|&sizes| self.misfit(sizes)).expect("a step has sizes")
    }
}

fn growth((old, new): (u64, u64)) -> i128 {
    i128::from(new) - i128::from(old)
}

fn compressed_length(file: &Robots) -> u64 {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    let compressed = encoder.write_all(file.bytes()).and_then(|()| encoder.finish());
    compressed.expect("memory can be written").len() as u64
}
