//! Adds entries up by URL. One shard at a time goes through here, so the hash tables stay in a core's cache.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use foldhash::quality::FixedState;
use hashbrown::HashTable;

use super::cell::Cell;
use super::entry::{self, Entries, Key};
use crate::simd;

/// How many of the pages that load an asset are kept. An entry has four bits for the count.
const PAGE_SAMPLE: usize = 12;
/// A URL's first cells are found by walking its list; only later ones are in the hash table.
const WALKED: usize = 3;
const NONE: u32 = u32::MAX;

/// All that is known of one URL.
pub(crate) struct UrlTraffic<'a> {
    pub host: u32,
    pub path: &'a [u8],
    /// In no particular order.
    pub cells: &'a [Cell],
    hash: u32,
    sample: &'a [(u64, Box<[u8]>)],
}

impl<'a> UrlTraffic<'a> {
    /// For CSS and JavaScript, some pages that load it, each as host and path.
    pub(crate) fn pages(&self) -> impl ExactSizeIterator<Item = &'a [u8]> + use<'a> {
        self.sample.iter().map(|(_, page)| &**page)
    }
}

#[derive(Default)]
pub(crate) struct Summer {
    hasher: RandomState,
    paths: Vec<u8>,
    urls: Vec<Url>,
    url_index: HashTable<u32>,
    slots: Vec<Slot>,
    slot_index: HashTable<u32>,
    /// The pages with the smallest hashes, sorted. Such a sample is the same in whatever order it is merged.
    samples: Vec<Vec<(u64, Box<[u8]>)>>,
}

struct Url {
    start: usize,
    hash: u32,
    length: u32,
    host: u32,
    first_slot: u32,
    sample: u32,
}

struct Slot {
    cell: Cell,
    url: u32,
    next: u32,
}

/// The hash table goes by the lowest and the highest bits of 64.
#[inline(always)]
fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Summer {
    pub(crate) fn clear(&mut self) {
        self.paths.clear();
        self.urls.clear();
        self.url_index.clear();
        self.slots.clear();
        self.slot_index.clear();
        self.samples.clear();
    }

    /// Whether one that a thread keeps for itself should be emptied into the table, to stay in its core's cache.
    pub(crate) fn is_large(&self) -> bool {
        let samples = self.samples.len() * PAGE_SAMPLE * 128;
        self.paths.len() + self.urls.len() * size_of::<Url>() + self.slots.len() * size_of::<Slot>() + samples > 1 << 20
    }

    /// Adds a block's entries. Of `parts` equal shares of all URLs, only the share `part` is taken.
    pub(super) fn add_block(&mut self, block: &[u8], part: u64, parts: u64) {
        let mut entries = Entries(block);
        while let Some(head) = entries.head() {
            if (u64::from(head.key.hash) * parts) >> 32 != part {
                (0..head.cells).for_each(|_| _ = entries.cell());
                (0..head.pages).for_each(|_| _ = entries.text());
                continue;
            }
            let url = self.find(head.key);
            for _ in 0..head.cells {
                self.add(url, entries.cell());
            }
            for _ in 0..head.pages {
                self.add_page(url, entries.text());
            }
        }
    }

    /// The index of a URL, which is added if it is new. A summer takes either these or blocks, as their hashes differ.
    #[inline]
    pub(crate) fn url(&mut self, host: u32, path: &[u8]) -> u32 {
        self.find(Key::new(&self.hasher, host, path).0)
    }

    #[inline(always)]
    fn find(&mut self, Key { hash, host, path }: Key) -> u32 {
        // The probe compares only hashes, which keeps it small enough to inline. Two URLs almost never share one.
        if let Some(&index) = self.url_index.find(widen(hash), |&index| self.urls[index as usize].hash == hash) {
            let url = &self.urls[index as usize];
            if url.host == host && simd::equal::<16>(self.path(url), path) {
                return index;
            } else if let Some(index) = self.find_among_alike(hash, host, path) {
                return index;
            }
        }
        let (index, start, length) = (self.urls.len() as u32, self.paths.len(), path.len() as u32);
        self.paths.extend_from_slice(path);
        self.urls.push(Url { hash, start, length, host, first_slot: NONE, sample: NONE });
        self.url_index.insert_unique(widen(hash), index, |&index| widen(self.urls[index as usize].hash));
        index
    }

    #[cold]
    fn find_among_alike(&self, hash: u32, host: u32, path: &[u8]) -> Option<u32> {
        let is_it = |url: &Url| url.host == host && self.path(url) == path;
        self.url_index.find(widen(hash), |&index| is_it(&self.urls[index as usize])).copied()
    }

    #[inline(always)]
    fn path(&self, url: &Url) -> &[u8] {
        &self.paths[url.start..][..url.length as usize]
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, url: u32, cell: Cell) {
        let (mut at, mut last, mut walked) = (self.urls[url as usize].first_slot, NONE, 0);
        while at != NONE && walked < WALKED {
            let slot = &mut self.slots[at as usize];
            if slot.cell.facet == cell.facet {
                slot.cell.sums += cell.sums;
                return;
            }
            (last, at, walked) = (at, slot.next, walked + 1);
        }
        let fresh = self.slots.len() as u32;
        if walked == WALKED {
            let key = |slots: &[Slot], index: u32| (slots[index as usize].url, slots[index as usize].cell.facet);
            let hash = self.hasher.hash_one((url, cell.facet));
            if let Some(&index) = self.slot_index.find(hash, |&index| key(&self.slots, index) == (url, cell.facet)) {
                self.slots[index as usize].cell.sums += cell.sums;
                return;
            }
            self.slot_index.insert_unique(hash, fresh, |&index| self.hasher.hash_one(key(&self.slots, index)));
        }
        self.slots.push(Slot { cell, url, next: at });
        match last {
            NONE => self.urls[url as usize].first_slot = fresh,
            _ => self.slots[last as usize].next = fresh,
        }
    }

    pub(super) fn add_page(&mut self, url: u32, page: &[u8]) {
        let url = &mut self.urls[url as usize];
        if url.sample == NONE {
            url.sample = self.samples.len() as u32;
            self.samples.push(Vec::new());
        }
        let (sample, hash) = (&mut self.samples[url.sample as usize], FixedState::default().hash_one(page));
        if sample.get(PAGE_SAMPLE - 1).is_none_or(|last| hash <= last.0)
            && let Err(at) = sample.binary_search_by(|held| (held.0, &*held.1).cmp(&(hash, page)))
        {
            sample.insert(at, (hash, page.into()));
            sample.truncate(PAGE_SAMPLE);
        }
    }

    /// Visits each URL once, in no particular order.
    #[inline]
    pub(crate) fn for_each(&self, mut visit: impl FnMut(&UrlTraffic)) {
        let mut cells = Vec::new();
        for url in &self.urls {
            cells.clear();
            let mut next = url.first_slot;
            while let Some(slot) = self.slots.get(next as usize) {
                cells.push(slot.cell);
                next = slot.next;
            }
            let sample = self.samples.get(url.sample as usize).map_or(&[][..], Vec::as_slice);
            visit(&UrlTraffic { host: url.host, path: self.path(url), hash: url.hash, cells: &cells, sample });
        }
    }

    /// Appends one entry for each URL.
    pub(super) fn pack(&self, out: &mut Vec<u8>) {
        self.for_each(|url| {
            entry::write(out, Key { hash: url.hash, host: url.host, path: url.path }, url.cells, url.pages())
        });
    }
}
