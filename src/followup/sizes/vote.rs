//! Whether one bot's usual size differs on the two sides of a day.

use super::samples::ServedSize;

/// A size is usual if it has this share of the fetches on its side. A file can have a few, by its encoding.
const LEAST_SHARE: f64 = 0.25;
/// It has gone or come if that is at least this many times its share on the other side.
const LEAST_RATIO: f64 = 4.0;
/// The evidence that picking two sizes to suit the fetches gives by itself.
const BY_CHANCE: f64 = 1.0;
/// Two sizes this near are only two of many, if others as near are usual too.
const WOBBLE: Tolerance = Tolerance(0.05);

/// The share by which two sizes can differ and be the same, as where a log counts headers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tolerance(pub f64);

impl Tolerance {
    fn joins(self, one: Option<u64>, other: Option<u64>) -> bool {
        match (one, other) {
            (Some(one), Some(other)) => one.abs_diff(other) as f64 <= self.0 * one.max(other) as f64,
            _ => one == other,
        }
    }
}

pub(super) enum Vote {
    For(SizeChange),
    /// With the evidence that a change would have given.
    Against(f64),
    /// It has too few fetches.
    None,
}

pub(super) struct SizeChange {
    pub old: Option<u64>,
    pub new: Option<u64>,
    /// The logarithm of how much likelier the fetches are with a change than without.
    pub evidence: f64,
    /// Whether there are no other sizes, and the two have at most the day of the change in common.
    pub is_clean: bool,
    tolerance: Tolerance,
}

impl SizeChange {
    pub(super) fn is_new(&self, sample: &ServedSize) -> bool {
        self.tolerance.joins(sample.size, self.new) && !self.tolerance.joins(sample.size, self.old)
    }

    fn is_old(&self, sample: &ServedSize) -> bool {
        self.tolerance.joins(sample.size, self.old) && !self.tolerance.joins(sample.size, self.new)
    }
}

/// The fetches on one side of a day.
struct SizesOnOneSide {
    /// Sorted, each with the weight of all before it.
    sizes: Vec<(Option<u64>, f64)>,
    weight: f64,
    tolerance: Tolerance,
}

impl SizesOnOneSide {
    fn new(samples: &[ServedSize], tolerance: Tolerance) -> Self {
        let mut sizes: Vec<_> = samples.iter().map(|sample| (sample.size, sample.weight)).collect();
        sizes.sort_by_key(|(size, _)| *size);
        let mut weight = 0.0;
        for (_, own) in &mut sizes {
            weight += std::mem::replace(own, weight);
        }
        Self { sizes, weight, tolerance }
    }

    fn share_of(&self, size: Option<u64>) -> f64 {
        let start = self.sizes.partition_point(|&(own, _)| own < size && !self.tolerance.joins(own, size));
        let end = self.sizes.partition_point(|&(own, _)| own <= size || self.tolerance.joins(own, size));
        let weight_before = |place: usize| self.sizes.get(place).map_or(self.weight, |(_, before)| *before);
        (weight_before(end) - weight_before(start)) / self.weight
    }

    /// The most usual of the sizes that the other side hardly has.
    fn own_size(&self, other: &Self) -> Option<Option<u64>> {
        let shares = self.sizes.iter().map(|&(size, _)| (size, self.share_of(size)));
        let own = shares.filter(|&(size, share)| share >= LEAST_SHARE && share >= LEAST_RATIO * other.share_of(size));
        own.max_by(|(_, one), (_, other)| one.total_cmp(other)).map(|(size, _)| size)
    }
}

/// The weight of some fetches on the two sides of a day.
#[derive(Clone, Copy)]
struct Split {
    earlier: f64,
    later: f64,
}

impl Split {
    fn total(self) -> f64 {
        self.earlier + self.later
    }

    fn without(self, part: Self) -> Self {
        Self { earlier: self.earlier - part.earlier, later: self.later - part.later }
    }

    /// The entropy of which side a fetch is on, over all of them. It is 0 if all are on one.
    fn entropy(self) -> f64 {
        // Rounding can leave a trace of weight on a side that has none.
        let part = |weight: f64| if weight > 1e-9 { weight * (self.total() / weight).ln() } else { 0.0 };
        part(self.earlier) + part(self.later)
    }
}

pub(super) fn of(earlier: &[ServedSize], later: &[ServedSize], tolerance: Tolerance) -> Vote {
    let (Some(_), Some(first_later)) = (earlier.first(), later.first()) else { return Vote::None };
    let before = SizesOnOneSide::new(earlier, tolerance);
    let after = SizesOnOneSide::new(later, tolerance);
    let all = Split { earlier: before.weight, later: after.weight };
    let (Some(old), Some(new)) = (before.own_size(&after), after.own_size(&before)) else {
        return Vote::Against(all.entropy());
    };
    let mut change = SizeChange { old, new, evidence: 0.0, is_clean: false, tolerance };

    let split = |is_wanted: &dyn Fn(&ServedSize) -> bool| {
        let weight = |samples: &[ServedSize]| samples.iter().filter(|one| is_wanted(one)).map(|one| one.weight).sum();
        Split { earlier: weight(earlier), later: weight(later) }
    };
    let with_old = split(&|sample| change.is_old(sample));
    let with_new = split(&|sample| change.is_new(sample));
    let near = split(&|sample| WOBBLE.joins(sample.size, old) && !change.is_old(sample) && !change.is_new(sample));
    if WOBBLE.joins(old, new) && near.total() > LEAST_SHARE * (with_old.total() + with_new.total()) {
        return Vote::Against(all.entropy());
    }

    // The evidence is how much a fetch's size says about its side. One that came once says no more than any stray one.
    let mut strays = all;
    change.evidence = all.entropy() - BY_CHANCE;
    for (with_size, on_own_side) in [(with_old, with_old.earlier), (with_new, with_new.later)] {
        if on_own_side > 1.0 {
            change.evidence -= with_size.entropy();
            strays = strays.without(with_size);
        }
    }
    change.evidence -= strays.entropy();
    change.is_clean = earlier.iter().all(|sample| change.is_old(sample))
        && later.iter().all(|sample| change.is_new(sample) || (change.is_old(sample) && sample.day == first_later.day));
    if change.evidence > 0.0 { Vote::For(change) } else { Vote::None }
}
