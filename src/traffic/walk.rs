//! Reads the table on every core, showing each URL once with all of its cells. There is no other way to read it.

use std::sync::Mutex;

use super::entry::{self, EntryReader, UrlKey};
use super::segments::Segments;
use super::shard::{SHARDS, ShardId};
use super::store::{ShardReader, ShardSummer};
use super::{Store, Traffic, UrlTraffic};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::sort::CollectSorted;

/// What an analysis keeps while it walks. Each thread has one, and they are merged at the end.
///
/// Which thread gets a URL, and when, differs from run to run. The result must not depend on either.
pub(crate) trait Accumulator: Send {
    /// Returns whether URLs with this path are to be observed. The traffic of the others is not even unpacked.
    #[inline]
    fn wants(&mut self, _path: &[u8]) -> bool {
        true
    }

    fn observe(&mut self, url: &UrlTraffic);

    /// Ends a batch of URLs, which is at most one shard. An error ends the walk.
    fn end_batch(&mut self) -> Result<()> {
        Ok(())
    }

    fn merge(&mut self, other: Self);
}

/// Two analyses share one walk. Both see every URL, whatever either [wants](Accumulator::wants).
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

/// Which URLs a walk visits.
#[derive(Clone, Copy)]
pub(crate) enum Coverage {
    All,
    /// A few URLs. Which ones differs from run to run, so a sample may save work, and must change no result.
    Sample,
    /// The URLs with this path on any host, and any others in their shards. With `All` in its place, a follow-up takes
    /// 12% more instructions.
    AtLeast(&'static [u8]),
}

impl Coverage {
    pub(super) const SAMPLE_ONE_IN: usize = 64;
}

impl Traffic {
    /// Shows each URL to one of the accumulators that `new` makes, on the current rayon pool, and merges them.
    pub(crate) fn walk<A: Accumulator>(
        &self,
        coverage: Coverage,
        cancel: &CancelToken,
        new: impl Fn() -> A + Sync,
    ) -> Result<A> {
        let shard_of = |host, path| UrlKey::with_shard(entry::hash(&self.store.hasher, host, path), host, path).1;
        let shards = match coverage {
            Coverage::All => ShardId::all().collect(),
            Coverage::Sample => ShardId::all().take(SHARDS / Coverage::SAMPLE_ONE_IN).collect(),
            Coverage::AtLeast(path) => self.hosts.keys().map(|host| shard_of(host, path)).sorted_distinct(),
        };
        self.store.walk(shards, cancel, new)
    }
}

impl Store {
    pub(super) fn walk<A: Accumulator>(
        &self,
        shards: Vec<ShardId>,
        cancel: &CancelToken,
        new: impl Fn() -> A + Sync,
    ) -> Result<A> {
        let shards = Mutex::new(shards.into_iter());
        let next_shard = || shards.lock().expect("no holder panics").next();
        let work = || {
            let mut reader = UrlReader(new());
            let mut summer = ShardSummer::default();
            while let Some(shard) = next_shard() {
                cancel.check()?;
                self.read(shard, &mut summer, &mut reader)?;
            }
            Ok(reader.0)
        };
        let mut parts = parallel::for_each_thread(work);
        let mut whole = parts.pop().expect("a pool has a thread")?;
        for part in parts {
            whole.merge(part?);
        }
        Ok(whole)
    }
}

/// Unpacks summed entries for an accumulator.
struct UrlReader<A>(A);

impl<A: Accumulator> ShardReader for UrlReader<A> {
    fn wants(&mut self, path: &[u8]) -> bool {
        self.0.wants(path)
    }

    fn read(&mut self, summed: &Segments) -> Result<()> {
        let mut cells = Vec::new();
        let mut pages = Vec::new();
        for mut entries in summed.iter().map(EntryReader::new) {
            while let Some(header) = entries.header() {
                let UrlKey { hash, host, path } = header.key;
                if self.0.wants(path) {
                    entries.unpack(&header, &mut cells, &mut pages);
                    self.0.observe(&UrlTraffic { host, path, cells: &cells, pages: &pages, hash });
                } else {
                    entries.skip(&header);
                }
            }
        }
        self.0.end_batch()
    }
}
