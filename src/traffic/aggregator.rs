//! Adds a block's entries up by URL. One shard at a time goes through here, so the hash tables stay in a core's cache.
//!
//! The entries stay where they are while they are grouped. A path is then copied once, into its URL's summed entry.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::entry::{self, EntryReader, UrlKey};
use super::page_sample::PageSample;
use super::{Cell, HostId};
use crate::base::id::{TiVec, id};

/// Most URLs have few cells. This many are found by comparing with each, and only later ones by their hash.
const COMPARED_CELLS: usize = 6;

id! {
    struct UrlId;
}
id! {
    struct RepeatId;
}

/// This id ends a list. It takes half the room of an `Option`, in structs that must fit in the cache.
const NO_REPEAT: RepeatId = RepeatId(u32::MAX);

#[derive(Default)]
pub(super) struct Aggregator {
    urls: TiVec<UrlId, FirstEntry>,
    urls_by_hash: HashTable<UrlId>,
    repeats: TiVec<RepeatId, RepeatedEntry>,
    cells: CellSums,
}

/// The first entry of a URL. Its offsets are in the block.
struct FirstEntry {
    start: usize,
    path_start: usize,
    length: u32,
    path_length: u32,
    hash: u32,
    host: HostId,
    last_repeat: RepeatId,
    /// Whether the entry has at most one cell and one page, so that by itself it has nothing to sum.
    is_simple: bool,
}

/// A later entry of a URL, in the linked list of those.
struct RepeatedEntry {
    /// The offset of its cells in the block. Its pages follow them.
    cells_start: usize,
    cells: u32,
    pages: u32,
    previous: RepeatId,
}

/// Spreads 32 bits of hash over 64, as the hash table goes by the lowest bits and by the highest.
#[inline(always)]
fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl FirstEntry {
    #[inline(always)]
    fn is_for(&self, key: UrlKey, block: &[u8]) -> bool {
        self.host == key.host && block[self.path_start..][..self.path_length as usize] == *key.path
    }
}

impl Aggregator {
    /// Replaces `summed` with one entry for each URL of a block.
    pub(super) fn sum(&mut self, block: &[u8], summed: &mut Vec<u8>) {
        self.group(block);
        summed.clear();
        let mut pages = Vec::new();
        let mut sample = PageSample::default();
        for url in &self.urls {
            if url.is_simple && url.last_repeat == NO_REPEAT {
                summed.extend_from_slice(&block[url.start..][..url.length as usize]);
                continue;
            }
            self.cells.clear();
            pages.clear();
            let mut reader = EntryReader::new(&block[url.start..]);
            let first = reader.header().expect("an entry starts there");
            let mut counts = (first.cells, first.pages);
            let mut next = url.last_repeat;
            loop {
                for _ in 0..counts.0 {
                    self.cells.add(reader.cell());
                }
                for _ in 0..counts.1 {
                    pages.push(reader.page());
                }
                let Some(repeat) = self.repeats.get(next) else { break };
                reader = EntryReader::new(&block[repeat.cells_start..]);
                counts = (repeat.cells.into(), repeat.pages.into());
                next = repeat.previous;
            }
            if pages.len() > 1 {
                sample.choose(&mut pages);
            }
            entry::write(summed, first.key, &self.cells.all, &pages);
        }
    }

    fn group(&mut self, block: &[u8]) {
        self.urls.clear();
        self.urls_by_hash.clear();
        self.repeats.clear();
        let mut reader = EntryReader::new(block);
        loop {
            let start = block.len() - reader.left();
            let Some(header) = reader.header() else { return };
            let cells_start = block.len() - reader.left();
            reader.skip(&header);
            let key = header.key;
            if let Some(id) = self.find(key, block) {
                let url = &mut self.urls[id];
                let (cells, pages) = (header.cells as u32, header.pages as u32);
                let repeat = RepeatedEntry { cells_start, cells, pages, previous: url.last_repeat };
                url.last_repeat = self.repeats.push_and_get_key(repeat);
                continue;
            }
            let id = self.urls.push_and_get_key(FirstEntry {
                start,
                path_start: cells_start - key.path.len(),
                length: (block.len() - reader.left() - start) as u32,
                path_length: key.path.len() as u32,
                hash: key.hash,
                host: key.host,
                last_repeat: NO_REPEAT,
                is_simple: header.cells | header.pages <= 1,
            });
            self.urls_by_hash.insert_unique(widen(key.hash), id, |&id| widen(self.urls[id].hash));
        }
    }

    /// The probe compares only hashes, which keeps it small enough to inline. Two URLs almost never share one.
    #[inline(always)]
    fn find(&self, key: UrlKey, block: &[u8]) -> Option<UrlId> {
        let id = *self.urls_by_hash.find(widen(key.hash), |&id| self.urls[id].hash == key.hash)?;
        if self.urls[id].is_for(key, block) { Some(id) } else { self.find_among_alike(key, block) }
    }

    #[cold]
    fn find_among_alike(&self, key: UrlKey, block: &[u8]) -> Option<UrlId> {
        self.urls_by_hash.find(widen(key.hash), |&id| self.urls[id].is_for(key, block)).copied()
    }
}

/// The cells of one URL, each key once.
#[derive(Default)]
struct CellSums {
    all: Vec<Cell>,
    /// The index of each cell beyond the first few, by the hash of its key.
    later: HashTable<usize>,
    hasher: RandomState,
}

impl CellSums {
    #[inline]
    fn clear(&mut self) {
        if self.all.len() > COMPARED_CELLS {
            self.later.clear();
        }
        self.all.clear();
    }

    #[inline(always)]
    fn add(&mut self, cell: Cell) {
        if let Some(known) = self.all.iter_mut().take(COMPARED_CELLS).find(|known| known.key == cell.key) {
            known.sums += cell.sums;
        } else if self.all.len() < COMPARED_CELLS {
            self.all.push(cell);
        } else {
            self.add_later(cell);
        }
    }

    #[inline(never)]
    fn add_later(&mut self, cell: Cell) {
        let hash = self.hasher.hash_one(cell.key);
        if let Some(&index) = self.later.find(hash, |&index| self.all[index].key == cell.key) {
            self.all[index].sums += cell.sums;
            return;
        }
        self.later.insert_unique(hash, self.all.len(), |&index| self.hasher.hash_one(self.all[index].key));
        self.all.push(cell);
    }
}
