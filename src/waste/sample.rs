//! Draws a bounded sample of URLs that holds every heavy one, and is the same in whatever order they come.
//!
//! This is priority sampling. A URL's priority is its weight divided by a number from 0 to 1, which here is its hash.
//! The highest priorities are kept, and each kept URL then stands for at least the highest priority that was not.

use std::cmp::Ordering;

use super::UrlRecord;
use crate::base::stable_hash;
use crate::traffic::{LoggedPath, ShownPath};

/// Longer paths are left out, so that the memory of a sample is bounded.
const PATH_LIMIT: usize = 2048;

#[derive(Clone)]
pub(crate) struct UrlSample {
    size: usize,
    kept: Vec<SampledUrl>,
    /// The highest priority that has been cut.
    threshold: f64,
}

/// One URL of a sample.
#[derive(Clone, Debug)]
pub(crate) struct SampledUrl {
    /// It is masked unless it is public, so that no rule and no template can be learnt from a secret.
    pub path: ShownPath<'static>,
    pub is_public: bool,
    pub record: UrlRecord,
    weight: u64,
    priority: f64,
    /// How many URLs like it it stands for.
    scale: f64,
}

impl SampledUrl {
    /// Returns one of its counts as an estimate for all the URLs that it stands for.
    pub(crate) fn scaled(&self, count: u64) -> f64 {
        count as f64 * self.scale
    }

    /// Orders by path. One path can come twice, from two hosts or by masking, and the other fields then decide.
    fn by_path(&self, other: &Self) -> Ordering {
        let packed = |sampled: &Self| {
            postcard::to_stdvec(&(sampled.record, sampled.is_public, sampled.priority)).unwrap_or_default()
        };
        self.path.cmp(&other.path).then_with(|| packed(self).cmp(&packed(other)))
    }
}

impl UrlSample {
    pub(crate) fn new(size: usize) -> Self {
        Self { size, kept: Vec::new(), threshold: 0.0 }
    }

    #[inline]
    pub(crate) fn offer(&mut self, path: LoggedPath, weight: u64, record: impl FnOnce() -> UrlRecord) {
        let whole = path.for_matching();
        let chance = ((stable_hash::of(whole) >> 11) + 1) as f64 / (1_u64 << 53) as f64;
        let priority = weight as f64 / chance;
        if priority >= self.threshold && whole.len() <= PATH_LIMIT {
            let is_public = path.if_public().is_some();
            self.kept.push(SampledUrl {
                path: path.shown().into_owned(),
                is_public,
                record: record(),
                weight,
                priority,
                scale: 1.0,
            });
            if self.kept.len() >= self.size + self.size / 2 {
                self.cut();
            }
        }
    }

    pub(crate) fn merge(&mut self, mut other: Self) {
        self.kept.append(&mut other.kept);
        self.threshold = self.threshold.max(other.threshold);
        self.cut();
    }

    #[cold]
    fn cut(&mut self) {
        if self.kept.len() > self.size {
            let by_priority =
                |a: &SampledUrl, b: &SampledUrl| b.priority.total_cmp(&a.priority).then_with(|| a.by_path(b));
            let (_, first_cut, _) = self.kept.select_nth_unstable_by(self.size, by_priority);
            self.threshold = self.threshold.max(first_cut.priority);
            self.kept.truncate(self.size);
        }
    }

    /// Returns the sample's paths, in no order.
    pub(crate) fn paths(&mut self) -> impl Iterator<Item = &ShownPath<'static>> {
        self.cut();
        self.kept.iter().map(|sampled| &sampled.path)
    }

    /// Returns the sample, sorted by path.
    pub(crate) fn finish(mut self) -> Vec<SampledUrl> {
        self.cut();
        for sampled in &mut self.kept {
            sampled.scale = (self.threshold / sampled.weight.max(1) as f64).max(1.0);
        }
        self.kept.sort_unstable_by(SampledUrl::by_path);
        self.kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_is_the_same_in_any_order_and_estimates_the_whole() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut urls: Vec<(String, u64)> = (1..=20_000).map(|n| (format!("/{n}"), 1 + 5000 / n)).collect();
        let mut draw = || {
            random.shuffle(&mut urls);
            let mut whole = UrlSample::new(1000);
            for share in urls.chunks(random.usize(3000..9000)) {
                let mut part = UrlSample::new(1000);
                share.iter().for_each(|(path, weight)| {
                    part.offer(LoggedPath::listed(path.as_bytes()), *weight, UrlRecord::default)
                });
                whole.merge(part);
            }
            whole
                .finish()
                .iter()
                .map(|sampled| (sampled.path.clone(), sampled.scaled(sampled.weight)))
                .collect::<Vec<_>>()
        };
        let first = draw();
        let second = draw();
        assert_eq!(first, second);
        let estimate: f64 = first.iter().map(|(_, weight)| weight).sum();
        let whole: u64 = urls.iter().map(|(_, weight)| weight).sum();
        assert!((estimate / whole as f64 - 1.0).abs() < 0.1, "{estimate} for {whole}");
    }
}
