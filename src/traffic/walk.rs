//! The one way to read the table: each URL once, with all of its cells, on every core.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::aggregator::Aggregator;
use super::page_sample::PageSample;
use super::store::SHARDS;
use super::{Cell, HostId, Traffic};
use crate::cancel::CancelToken;
use crate::error::Result;

/// All that is known of one URL.
pub(crate) struct UrlTraffic<'a> {
    pub host: HostId,
    pub path: &'a [u8],
    /// In no particular order.
    pub cells: &'a [Cell],
    pub(super) hash: u32,
    pub(super) page_sample: &'a PageSample,
}

impl<'a> UrlTraffic<'a> {
    /// For CSS and JavaScript, some pages that load it, each as host and path.
    pub(crate) fn pages(&self) -> impl ExactSizeIterator<Item = &'a [u8]> + use<'a> {
        self.page_sample.pages()
    }
}

/// What an analysis keeps while it walks. Each thread has one, and they are merged at the end.
///
/// Which thread gets a URL, and when, differs from run to run. The result must not depend on either.
pub(crate) trait Accumulator: Send {
    fn observe(&mut self, url: &UrlTraffic);

    /// Called after each batch of URLs, which is at most one shard. An error ends the walk.
    fn end_batch(&mut self) -> Result<()> {
        Ok(())
    }

    fn merge(&mut self, other: Self);
}

/// Two analyses share one walk.
impl<A: Accumulator, B: Accumulator> Accumulator for (A, B) {
    #[inline]
    fn observe(&mut self, url: &UrlTraffic) {
        self.0.observe(url);
        self.1.observe(url);
    }

    fn end_batch(&mut self) -> Result<()> {
        self.0.end_batch()?;
        self.1.end_batch()
    }

    fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
        self.1.merge(other.1);
    }
}

/// Which URLs a walk takes in.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Coverage {
    All,
    /// One in 64. Which ones differs from run to run, so a sample may save work, and must change no result.
    Sample,
}

impl Traffic {
    /// Shows each URL to one of the accumulators that `new` makes, on the current rayon pool, and merges them.
    pub(crate) fn walk<A: Accumulator>(
        &self,
        coverage: Coverage,
        cancel: &CancelToken,
        new: impl Fn() -> A + Sync,
    ) -> Result<A> {
        let shards = match coverage {
            Coverage::All => SHARDS,
            Coverage::Sample => SHARDS / 64,
        };
        let next_shard = AtomicUsize::new(0);
        let work = |_| {
            let mut accumulator = new();
            let mut aggregator = Aggregator::default();
            loop {
                let shard = next_shard.fetch_add(1, Relaxed);
                if shard >= shards {
                    return Ok(accumulator);
                }
                self.store.aggregate(shard, &mut aggregator, |batch| {
                    cancel.check()?;
                    batch.for_each(|url| accumulator.observe(url));
                    accumulator.end_batch()
                })?;
            }
        };
        let parts: Vec<A> = (0..rayon::current_num_threads()).into_par_iter().map(work).collect::<Result<_>>()?;
        let mut parts = parts.into_iter();
        let mut whole = parts.next().expect("a pool has a thread");
        parts.for_each(|part| whole.merge(part));
        Ok(whole)
    }
}
