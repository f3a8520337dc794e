//! The table itself: shards of packed entries, summed when they grow and spilled when they outgrow their budget.
//!
//! A hash table of all URLs would miss the cache several times for each request. Appending to a shard and summing that
//! shard later touches memory only in order.

use std::path::Path;
use std::sync::{Mutex, MutexGuard};

use foldhash::fast::RandomState;

use super::aggregator::Aggregator;
use super::shard::{SHARDS, Shard, ShardId};
use crate::base::error::Result;
use crate::base::spill::{HashRange, Spill};

/// Summing takes up to this many times the size of the packed entries.
const EXPANSION: usize = 4;
/// A thread may use this many bytes for summing, however small the budget.
const LEAST_ROOM: usize = 64 * 1024;

pub(super) struct Store {
    shards: Vec<Mutex<Shard>>,
    pub hasher: RandomState,
    pub spill: Spill,
    /// The memory limit, in bytes. Half is for the shards, a quarter for summing them, and a quarter is spare.
    pub budget: usize,
}

impl Store {
    pub(super) fn new(budget: usize, temp_dir: &Path) -> Self {
        Self {
            shards: (0..SHARDS).map(|_| Mutex::default()).collect(),
            hasher: RandomState::default(),
            spill: Spill::new(temp_dir),
            budget,
        }
    }

    /// Returns an empty table in this one's spare memory.
    pub(super) fn sibling(&self) -> Self {
        Self::new(self.spare_memory(), &self.spill.folder)
    }

    pub(super) fn shard(&self, id: ShardId) -> MutexGuard<'_, Shard> {
        self.shards[id.index()].lock().expect("no holder panics")
    }

    /// Returns the bytes of fresh entries that a shard may hold in memory. It may hold as many of summed ones.
    pub(super) fn block_limit(&self) -> usize {
        self.budget / 2 / SHARDS / 2
    }

    /// Returns temporary storage of its own, beside this table's.
    pub(super) fn new_spill(&self) -> Spill {
        Spill::new(&self.spill.folder)
    }

    /// Returns the bytes for what is kept beside this table. With no limit on the table, there is none on those.
    pub(super) fn spare_memory(&self) -> usize {
        if self.budget == usize::MAX { usize::MAX } else { self.budget / 4 }
    }

    /// Returns the bytes of all entries, the spilled ones too.
    pub(super) fn size(&self) -> usize {
        ShardId::all().map(|id| self.shard(id).size()).sum()
    }

    /// Sums one shard, and shows it to `visit` in batches that each hold a URL wholly.
    pub(super) fn aggregate(
        &self,
        id: ShardId,
        aggregator: &mut Aggregator,
        mut visit: impl FnMut(&Aggregator) -> Result<()>,
    ) -> Result<()> {
        let shard = self.shard(id);
        let room = (self.budget / 4 / rayon::current_num_threads()).max(LEAST_ROOM);
        let mut block = Vec::new();
        for share in HashRange::all(shard.size() * EXPANSION, room) {
            aggregator.clear();
            for &extent in &shard.spilled {
                self.spill.read(extent, &mut block)?;
                aggregator.add_block(&block, share);
            }
            aggregator.add_block(&shard.summed, share);
            aggregator.add_block(&shard.fresh, share);
            visit(aggregator)?;
        }
        Ok(())
    }
}
