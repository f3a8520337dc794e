//! Adds one worker's entries to the table. It buffers them by shard, so that no single entry takes a lock.

use std::mem;

use foldhash::fast::RandomState;

use super::aggregator::Aggregator;
use super::entry::{self, EntryExtra, USUAL_SIZE, UrlKey};
use super::segments::Segments;
use super::shard::{SHARDS, ShardId};
use super::store::Store;
use super::{Cell, HostId, Page};
use crate::base::error::{Error, Result};

/// The entries for a shard are handed over once they take this many bytes, so that the buffers of all shards fit in
/// a core's cache.
const BUFFER_SIZE: usize = 1024;
/// A shard is summed when its fresh entries take about this many bytes, or as many as its summed ones.
const FRESH_SIZE: usize = 288 * 1024;
/// A block is what a shard spills at one time. Where URLs hardly repeat, a shard spills this many blocks as they come
/// before it tries summing again. With 30 million distinct URLs, that saves a quarter of the memory.
const UNSUMMED_BLOCKS: usize = 7;

pub(super) struct Writer<'s> {
    store: &'s Store,
    hasher: RandomState,
    /// One buffer for each shard. It is handed over while it still has room for one more of the usual entries.
    buffers: Box<[[u8; BUFFER_SIZE + USUAL_SIZE]; SHARDS]>,
    /// The bytes in use in each buffer, which are fewer than [`BUFFER_SIZE`] between calls.
    filled: [u16; SHARDS],
    /// A reusable buffer for one entry.
    entry: Vec<u8>,
    aggregator: Aggregator,
    /// A reusable buffer for the entries that are being spilled.
    block: Vec<u8>,
    failure: Option<Error>,
}

impl<'s> Writer<'s> {
    pub(super) fn new(store: &'s Store) -> Self {
        Self {
            store,
            hasher: store.hasher.clone(),
            buffers: vec![[0; BUFFER_SIZE + USUAL_SIZE]; SHARDS].try_into().expect("there is one for each shard"),
            filled: [0; SHARDS],
            entry: Vec::new(),
            aggregator: Aggregator::default(),
            block: Vec::new(),
            failure: None,
        }
    }

    #[inline]
    pub(super) fn add(&mut self, host: HostId, path: &[u8], cells: &[Cell], pages: &[Page]) {
        let (key, shard) = self.key(host, path, EntryExtra::Nothing);
        self.add_written(shard, |out| entry::write(out, key, cells, pages));
    }

    #[inline(always)]
    pub(super) fn add_one(&mut self, host: HostId, path: &[u8], cell: Cell) {
        self.add_one_with(host, path, cell, EntryExtra::Nothing);
    }

    /// Adds one cell. A table must get paths with a suffix or paths without, not both: their hashes differ.
    #[inline(always)]
    pub(super) fn add_one_with(&mut self, host: HostId, path: &[u8], cell: Cell, extra: EntryExtra) {
        if self.add_usual(host, path, cell, extra).is_none() {
            self.add_unusual_with(host, path, cell, extra);
        }
    }

    /// Writes a usual entry straight into its buffer. Without this, a replay takes 5% more instructions.
    #[inline(always)]
    fn add_usual(&mut self, host: HostId, path: &[u8], cell: Cell, extra: EntryExtra) -> Option<()> {
        let (key, shard) = self.key(host, path, extra);
        // The remainder changes nothing, and shows the compiler that the room is there.
        let start = usize::from(self.filled[shard.index()]) % BUFFER_SIZE;
        let room = self.buffers[shard.index()][start..].first_chunk_mut()?;
        let end = start + entry::write_usual(room, key, cell, extra)?;
        self.filled[shard.index()] = end as u16;
        if end >= BUFFER_SIZE {
            self.hand_over(shard, &[]);
        }
        Some(())
    }

    /// Adds one cell without inlining the fast path, for callers that few records reach.
    #[inline]
    pub(super) fn add_unusual(&mut self, host: HostId, path: &[u8], cell: Cell) {
        self.add_unusual_with(host, path, cell, EntryExtra::Nothing);
    }

    #[inline(never)]
    fn add_unusual_with(&mut self, host: HostId, path: &[u8], cell: Cell, extra: EntryExtra) {
        let (key, shard) = self.key(host, path, extra);
        self.add_written(shard, |out| entry::write_one(out, key, cell, extra));
    }

    #[inline(always)]
    fn key<'p>(&self, host: HostId, path: &'p [u8], extra: EntryExtra) -> (UrlKey<'p>, ShardId) {
        let mut hash = entry::hash(&self.hasher, host, path);
        if let EntryExtra::Suffix(suffix) = extra {
            hash ^= entry::hash(&self.hasher, host, suffix).rotate_left(16);
        }
        UrlKey::with_shard(hash, host, path)
    }

    /// Adds the entry that `write` appends.
    #[inline]
    fn add_written(&mut self, shard: ShardId, write: impl FnOnce(&mut Vec<u8>)) {
        let mut entry = mem::take(&mut self.entry);
        entry.clear();
        write(&mut entry);
        let start = usize::from(self.filled[shard.index()]);
        let end = start + entry.len();
        if end < BUFFER_SIZE {
            self.buffers[shard.index()][start..end].copy_from_slice(&entry);
            self.filled[shard.index()] = end as u16;
        } else {
            self.hand_over(shard, &entry);
        }
        self.entry = entry;
    }

    /// Returns the failure of a spill, if there was one since the last call.
    pub(super) fn check(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        for shard in ShardId::all() {
            if self.filled[shard.index()] > 0 {
                self.hand_over(shard, &[]);
            }
        }
        self.check()
    }

    /// Moves a buffer's entries, and one more, to their shard, and sums the shard if that is due.
    #[inline(never)]
    fn hand_over(&mut self, id: ShardId, entry: &[u8]) {
        let filled = usize::from(mem::take(&mut self.filled[id.index()]));
        let mut shard = self.store.shard(id);
        shard.entries.push(&self.buffers[id.index()][..filled]);
        if !entry.is_empty() {
            shard.entries.push(entry);
        }
        if shard.entries.size() < self.due(id, shard.summed) {
            return;
        }
        let entries = mem::take(&mut shard.entries);
        shard.summed = 0;
        let is_worth_summing = shard.unsummed_quota == 0;
        shard.unsummed_quota = shard.unsummed_quota.saturating_sub(entries.size());
        // Other workers can go on adding to the shard meanwhile.
        drop(shard);
        if is_worth_summing {
            self.sum(id, &entries);
        } else {
            self.spill(id, &entries, 0);
        }
    }

    /// Returns the size at which a shard with so many bytes of summed entries is summed again.
    fn due(&self, id: ShardId, summed: usize) -> usize {
        // Shards fill at one pace. Different sizes keep them from all being summed at the same moment.
        let staggered = FRESH_SIZE / 2 + FRESH_SIZE * id.index() / SHARDS;
        summed + staggered.max(summed).min(self.store.block_limit())
    }

    /// Sums the entries that were taken from a shard, and gives the shard the result.
    fn sum(&mut self, id: ShardId, entries: &Segments) {
        let mut summed = self.aggregator.sum(entries);
        let size = summed.size();
        if size > self.store.block_limit() {
            let saved_little = size > entries.size() - entries.size() / 8;
            return self.spill(id, &summed, if saved_little { size * UNSUMMED_BLOCKS } else { 0 });
        }
        let mut shard = self.store.shard(id);
        // The summed entries must come first, because `Shard::summed` counts bytes from the start.
        shard.entries.iter().for_each(|added_meanwhile| summed.push(added_meanwhile));
        shard.entries = summed;
        shard.summed = size;
    }

    fn spill(&mut self, id: ShardId, entries: &Segments, unsummed_quota: usize) {
        entries.copy_to(&mut self.block);
        match self.store.spill.write(&self.block) {
            Ok(extent) => {
                let mut shard = self.store.shard(id);
                shard.spilled.push(extent);
                shard.unsummed_quota += unsummed_quota;
            }
            Err(failure) => self.failure = Some(failure),
        }
    }
}
