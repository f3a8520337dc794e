//! The table itself: shards of packed entries, summed when they grow and spilled when they outgrow their budget.
//!
//! A hash table of all URLs would miss the cache several times for each request. Appending to a shard and summing that
//! shard later touches memory only in order.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foldhash::fast::RandomState;
use rayon::prelude::*;

use super::cell::Cell;
use super::entry::{self, Key, ONE_SIZE};
use super::spill::{Extent, Spill};
use super::sum::Summer;
use crate::error::{Error, Result};

/// One for each value of a byte.
const SHARDS: usize = 256;
/// A worker hands its entries for a shard over once they take this many bytes.
const BATCH_SIZE: usize = 2048;
/// A shard is summed when its fresh entries take about this many bytes, or as many as its summed ones.
const FRESH_SIZE: usize = 288 * 1024;
/// Summing takes up to this many times the size of the packed entries.
const EXPANSION: usize = 4;

pub(crate) struct Store {
    shards: Vec<Mutex<Shard>>,
    hasher: RandomState,
    pub(super) spill: Spill,
    /// In bytes. Half is for the shards, and a quarter for summing them.
    pub(super) budget: usize,
}

#[derive(Default)]
struct Shard {
    fresh: Vec<u8>,
    summed: Vec<u8>,
    spilled: Vec<Extent>,
}

impl Shard {
    fn size(&self) -> usize {
        self.fresh.len() + self.summed.len() + self.spilled.iter().map(|extent| extent.length).sum::<usize>()
    }
}

impl Store {
    pub(super) fn new(budget: usize, temp_dir: &Path) -> Self {
        let shards = (0..SHARDS).map(|_| Mutex::default()).collect();
        Self { shards, hasher: RandomState::default(), spill: Spill::new(temp_dir), budget }
    }

    /// An empty table for something derived from this one, on a quarter of its budget.
    pub(crate) fn annex(&self) -> Self {
        Self::new(self.budget / 4, &self.spill.folder)
    }

    pub(crate) fn writer(&self) -> Writer<'_> {
        Writer {
            store: self,
            hasher: self.hasher.clone(),
            batches: vec![[0; BATCH_SIZE + ONE_SIZE]; SHARDS].try_into().expect("there is one for each shard"),
            filled: [0; SHARDS],
            entry: Vec::new(),
            summer: Summer::default(),
            spare: Vec::new(),
            failure: None,
        }
    }

    pub(super) fn size(&self) -> usize {
        self.shards.iter().map(|shard| shard.lock().expect("no holder panics").size()).sum()
    }

    /// Sums every shard on the current rayon pool, and shows `visit` the URLs in parts that each hold a URL wholly.
    /// Each thread has one state, and all are returned.
    pub(crate) fn visit<S: Send>(
        &self,
        new_state: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &Summer) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        self.visit_shards(&self.shards, new_state, visit)
    }

    /// As [`Self::visit`], for a few percent of the URLs. Which ones differs from run to run.
    pub(crate) fn sample<S: Send>(
        &self,
        new_state: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &Summer) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        self.visit_shards(&self.shards[..SHARDS / 64], new_state, visit)
    }

    fn visit_shards<S: Send>(
        &self,
        shards: &[Mutex<Shard>],
        new_state: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &Summer) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        let (threads, next) = (rayon::current_num_threads(), AtomicUsize::new(0));
        let room = (self.budget / 4 / threads).max(64 * 1024);
        let work = |_| {
            let (mut state, mut summer, mut block) = (new_state(), Summer::default(), Vec::new());
            while let Some(shard) = shards.get(next.fetch_add(1, Relaxed)) {
                let shard = shard.lock().expect("no holder panics");
                // A shard too large to sum at once is read several times, each time for a share of its URLs.
                let parts = (shard.size() * EXPANSION).div_ceil(room) as u64;
                for part in 0..parts {
                    summer.clear();
                    for &extent in &shard.spilled {
                        self.spill.read(extent, &mut block)?;
                        summer.add_block(&block, part, parts);
                    }
                    summer.add_block(&shard.summed, part, parts);
                    summer.add_block(&shard.fresh, part, parts);
                    visit(&mut state, &summer)?;
                }
            }
            Ok(state)
        };
        (0..threads).into_par_iter().map(work).collect()
    }
}

/// One worker's way into a table. Nothing is locked for a single entry.
pub(crate) struct Writer<'s> {
    store: &'s Store,
    hasher: RandomState,
    /// By shard. Each is handed over while it still has room for one more of the usual entries.
    batches: Box<[[u8; BATCH_SIZE + ONE_SIZE]; SHARDS]>,
    filled: [u16; SHARDS],
    entry: Vec<u8>,
    summer: Summer,
    spare: Vec<u8>,
    failure: Option<Error>,
}

impl Writer<'_> {
    #[inline]
    pub(crate) fn add<'p>(
        &mut self,
        host: u32,
        path: &[u8],
        cells: &[Cell],
        pages: impl ExactSizeIterator<Item = &'p [u8]>,
    ) {
        let (key, shard) = Key::new(&self.hasher, host, path);
        let (shard, mut entry) = (usize::from(shard), std::mem::take(&mut self.entry));
        entry.clear();
        entry::write(&mut entry, key, cells, pages);
        let filled = usize::from(self.filled[shard]);
        if filled + entry.len() < BATCH_SIZE {
            self.batches[shard][filled..][..entry.len()].copy_from_slice(&entry);
            self.filled[shard] += entry.len() as u16;
        } else {
            self.hand_over(shard, &entry);
        }
        self.entry = entry;
    }

    #[inline(always)]
    pub(super) fn add_one(&mut self, host: u32, path: &[u8], cell: Cell) {
        if self.add_usual(host, path, cell).is_none() {
            self.add_unusual(host, path, cell);
        }
    }

    #[inline(always)]
    fn add_usual(&mut self, host: u32, path: &[u8], cell: Cell) -> Option<()> {
        let (key, shard) = Key::new(&self.hasher, host, path);
        let shard = usize::from(shard);
        let filled = usize::from(self.filled[shard]) % BATCH_SIZE;
        let filled = filled + entry::write_one(self.batches[shard][filled..].first_chunk_mut()?, key, cell)?;
        self.filled[shard] = filled as u16;
        if filled >= BATCH_SIZE {
            self.hand_over(shard, &[]);
        }
        Some(())
    }

    #[inline(never)]
    fn add_unusual(&mut self, host: u32, path: &[u8], cell: Cell) {
        self.add(host, path, &[cell], std::iter::empty());
    }

    /// Adds all that a summer holds, and empties it.
    pub(crate) fn add_all(&mut self, held: &mut Summer) {
        held.for_each(|url| self.add(url.host, url.path, url.cells, url.pages()));
        held.clear();
    }

    /// Gives up the failure of a spill, if there was one.
    pub(crate) fn check(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    pub(crate) fn finish(&mut self) -> Result<()> {
        (0..SHARDS).for_each(|index| self.hand_over(index, &[]));
        self.check()
    }

    /// Moves a batch, and one more entry, to their shard.
    #[inline(never)]
    fn hand_over(&mut self, index: usize, entry: &[u8]) {
        let batch = &self.batches[index][..std::mem::take(&mut self.filled[index]).into()];
        let lock = || self.store.shards[index].lock().expect("no holder panics");
        let half = self.store.budget / 2 / SHARDS / 2;
        let mut shard = lock();
        // Shards fill at one pace. Different sizes keep them from all being summed at the same moment.
        let due = (FRESH_SIZE / 2 + FRESH_SIZE * index / SHARDS).max(shard.summed.len()).min(half);
        if shard.fresh.capacity() == 0 && batch.len() + entry.len() >= BATCH_SIZE {
            shard.fresh.reserve(due + 2 * BATCH_SIZE);
        }
        shard.fresh.extend_from_slice(batch);
        shard.fresh.extend_from_slice(entry);
        if shard.fresh.len() < due {
            return;
        }
        // The lock is released meanwhile, so that other workers can go on adding.
        let fresh = std::mem::replace(&mut shard.fresh, std::mem::take(&mut self.spare));
        let mut summed = std::mem::take(&mut shard.summed);
        drop(shard);
        self.summer.clear();
        self.summer.add_block(&summed, 0, 1);
        self.summer.add_block(&fresh, 0, 1);
        self.spare = fresh;
        self.spare.clear();
        summed.clear();
        self.summer.pack(&mut summed);
        if summed.len() > half {
            match self.store.spill.write(&summed) {
                Ok(extent) => lock().spilled.push(extent),
                Err(failure) => self.failure = Some(failure),
            }
        } else {
            let mut shard = lock();
            summed.append(&mut shard.summed);
            shard.summed = summed;
        }
    }
}
