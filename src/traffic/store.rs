//! The table itself: shards of packed entries, summed when they grow and spilled when they outgrow their budget.
//!
//! A hash table of all URLs would miss the cache several times for each request. Appending to a shard and summing that
//! shard later touches memory only in order.

use std::path::Path;
use std::sync::{Mutex, MutexGuard};

use foldhash::fast::RandomState;

use super::aggregator::Aggregator;
use super::entry::EntryReader;
use super::segments::Segments;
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
    /// It does not cover the rows of exports, protected URLs, the names of hosts and bots, samples or each thread's buffers.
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

    /// Sums one shard, and shows it to `reader` in batches that each hold a URL wholly and once.
    ///
    /// A shard that is in memory keeps its sums, so that later walks only have to read them. That saves a replay 3%
    /// of its instructions, and more for jobs that walk more often.
    pub(super) fn read(&self, id: ShardId, summer: &mut ShardSummer, reader: &mut dyn ShardReader) -> Result<()> {
        let mut shard = self.shard(id);
        let ShardSummer { aggregator, spilled } = summer;
        if shard.spilled.is_empty() {
            if shard.summed < shard.entries.size() {
                shard.entries = aggregator.sum(&shard.entries);
                shard.summed = shard.entries.size();
            }
            return reader.read(&shard.entries);
        }
        let room = (self.budget / 4 / rayon::current_num_threads()).max(LEAST_ROOM);
        for share in HashRange::all(shard.size() * EXPANSION, room) {
            let mut gathered = Segments::default();
            for &extent in &shard.spilled {
                self.spill.read(extent, spilled)?;
                gather(spilled, share, reader, &mut gathered);
            }
            shard.entries.iter().for_each(|segment| gather(segment, share, reader, &mut gathered));
            reader.read(&aggregator.sum(&gathered))?;
        }
        Ok(())
    }
}

/// Takes the summed entries of shards.
pub(super) trait ShardReader {
    /// Returns whether a URL with this path is of any interest. One that is not may be left out.
    fn wants(&mut self, path: &[u8]) -> bool;

    fn read(&mut self, summed: &Segments) -> Result<()>;
}

/// The memory that one thread reuses to sum one shard after another.
#[derive(Default)]
pub(super) struct ShardSummer {
    aggregator: Aggregator,
    spilled: Vec<u8>,
}

/// Appends those entries of a block that are in one share of all URLs, and that the reader wants.
fn gather(block: &[u8], share: HashRange, reader: &mut dyn ShardReader, gathered: &mut Segments) {
    let mut entries = EntryReader::new(block);
    let mut start = 0;
    while let Some(header) = entries.header() {
        entries.skip(&header);
        let end = block.len() - entries.left();
        if share.holds(header.key.hash) && reader.wants(header.key.path) {
            gathered.push(&block[start..end]);
        }
        start = end;
    }
}
