//! Adds entries up by URL. One shard at a time goes through here, so the hash tables stay in a core's cache.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use foldhash::quality::FixedState;
use hashbrown::HashTable;

use super::cell::Cell;
use super::entry::{self, Entries};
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
    hash: u64,
    start: usize,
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

#[inline(always)]
pub(super) fn hash_url(hasher: &RandomState, host: u32, path: &[u8]) -> u64 {
    let mut state = hasher.build_hasher();
    match simd::three_blocks(path) {
        Some(blocks) => blocks.into_iter().for_each(|block| state.write_u128(block)),
        None => state.write(path),
    }
    state.write_u64(u64::from(host) << 32 | path.len() as u64);
    state.finish()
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

    /// Roughly the memory in use.
    pub(crate) fn size(&self) -> usize {
        self.paths.len() + self.urls.len() * size_of::<Url>() + self.slots.len() * size_of::<Slot>()
    }

    /// Adds a block's entries. Of `parts` equal shares of all URLs, only the share `part` is taken.
    pub(super) fn add_block(&mut self, block: &[u8], part: u64, parts: u64) {
        let mut entries = Entries(block);
        while let Some(head) = entries.head() {
            let hash = hash_url(&self.hasher, head.host, head.path);
            // The hash table goes by the lowest and the highest bits, so the share goes by those between.
            let is_taken = parts == 1 || ((hash >> 32) & 0xff_ffff) % parts == part;
            let url = if is_taken { Some(self.find(hash, head.host, head.path)) } else { None };
            for _ in 0..head.cells {
                let cell = entries.cell();
                if let Some(url) = url {
                    self.add(url, cell);
                }
            }
            for _ in 0..head.pages {
                let page = entries.text();
                if let Some(url) = url {
                    self.add_page(url, page);
                }
            }
        }
    }

    /// The index of a URL, which is added if it is new.
    #[inline]
    pub(crate) fn url(&mut self, host: u32, path: &[u8]) -> u32 {
        self.find(hash_url(&self.hasher, host, path), host, path)
    }

    #[inline(always)]
    fn find(&mut self, hash: u64, host: u32, path: &[u8]) -> u32 {
        let is_it = |&index: &u32| {
            let url = &self.urls[index as usize];
            url.host == host && simd::equal(&self.paths[url.start..][..url.length as usize], path)
        };
        // The probe compares only hashes, which keeps it small enough to inline. Two URLs almost never share one.
        let same_hash = self.url_index.find(hash, |&index| self.urls[index as usize].hash == hash);
        if let Some(&index) = same_hash.and_then(|index| {
            if is_it(index) { Some(index) } else { self.url_index.iter_hash(hash).find(|&index| is_it(index)) }
        }) {
            return index;
        }
        let (index, start, length) = (self.urls.len() as u32, self.paths.len(), path.len() as u32);
        self.paths.extend_from_slice(path);
        self.urls.push(Url { hash, start, length, host, first_slot: NONE, sample: NONE });
        self.url_index.insert_unique(hash, index, |&index| self.urls[index as usize].hash);
        index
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

    fn add_page(&mut self, url: u32, page: &[u8]) {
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
            visit(&UrlTraffic {
                host: url.host,
                path: &self.paths[url.start..][..url.length as usize],
                cells: &cells,
                sample,
            });
        }
    }

    /// Appends one entry for each URL.
    pub(super) fn pack(&self, out: &mut Vec<u8>) {
        self.for_each(|url| entry::write(out, url.host, url.path, url.cells, url.pages()));
    }
}
