//! Adds entries up by URL. One shard at a time goes through here, so the hash tables stay in a core's cache.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::entry::{self, EntryReader, UrlKey};
use super::page_sample::PageSample;
use super::{Cell, HostId, Page, UrlTraffic};
use crate::base::id::{TiVec, id};
use crate::base::spill::HashRange;

/// Most URLs have few cells. This many are found by following the URL's list, and only later ones by their hash.
const LISTED_CELLS: usize = 3;

id! {
    /// A URL's id, which is valid until its aggregator is cleared.
    pub(super) struct UrlId;
}
id! {
    struct CellId;
}
id! {
    struct PageId;
}

// These ids end a list. They take half the room of an `Option`, in structs that must fit in the cache.
const NO_CELL: CellId = CellId(u32::MAX);
const NO_PAGE: PageId = PageId(u32::MAX);

#[derive(Default)]
pub(super) struct Aggregator {
    hasher: RandomState,
    /// The paths of all URLs and pages, end to end.
    paths: Vec<u8>,
    urls: TiVec<UrlId, UrlNode>,
    urls_by_hash: HashTable<UrlId>,
    cells: TiVec<CellId, CellNode>,
    /// Each URL's cells beyond the first few, by the hash of the URL's id and the cell's key.
    later_cells: HashTable<CellId>,
    pages: TiVec<PageId, PageNode>,
}

struct UrlNode {
    /// The text's offset in `paths`.
    start: usize,
    length: u32,
    hash: u32,
    host: HostId,
    first_cell: CellId,
    last_page: PageId,
}

/// A page in the linked list of those that load a URL.
struct PageNode {
    /// The text's offset in `paths`.
    start: usize,
    length: u32,
    previous: PageId,
    loads: u64,
}

/// A cell in the linked list of its URL's cells.
struct CellNode {
    cell: Cell,
    url: UrlId,
    next: CellId,
}

/// Spreads 32 bits of hash over 64, as the hash table goes by the lowest bits and by the highest.
#[inline(always)]
fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Aggregator {
    pub(super) fn clear(&mut self) {
        self.paths.clear();
        self.urls.clear();
        self.urls_by_hash.clear();
        self.cells.clear();
        self.later_cells.clear();
        self.pages.clear();
    }

    /// Adds a block's entries for one share of all URLs.
    pub(super) fn add_block(&mut self, block: &[u8], share: HashRange) {
        let mut entries = EntryReader::new(block);
        while let Some(header) = entries.header() {
            if !share.holds(header.key.hash) {
                entries.skip(&header);
                continue;
            }
            let url = self.find_or_add(header.key);
            for _ in 0..header.cells {
                self.add_cell(url, entries.cell());
            }
            for _ in 0..header.pages {
                self.add_page(url, entries.page());
            }
        }
    }

    /// Returns a URL's id, and adds the URL if it is new. Do not mix this with [`Self::add_block`]: the hashes differ.
    #[inline]
    pub(super) fn url(&mut self, host: HostId, path: &[u8]) -> UrlId {
        let (key, _) = UrlKey::with_shard(entry::hash(&self.hasher, host, path), host, path);
        self.find_or_add(key)
    }

    #[inline(always)]
    fn find_or_add(&mut self, key: UrlKey) -> UrlId {
        let UrlKey { hash, host, path } = key;
        // The probe compares only hashes, which keeps it small enough to inline. Two URLs almost never share one.
        if let Some(&id) = self.urls_by_hash.find(widen(hash), |&id| self.urls[id].hash == hash) {
            let url = &self.urls[id];
            if url.host == host && self.path(url) == path {
                return id;
            }
            if let Some(id) = self.find_among_alike(key) {
                return id;
            }
        }
        let start = self.paths.len();
        self.paths.extend_from_slice(path);
        let url = UrlNode { start, length: path.len() as u32, hash, host, first_cell: NO_CELL, last_page: NO_PAGE };
        let id = self.urls.push_and_get_key(url);
        self.urls_by_hash.insert_unique(widen(hash), id, |&id| widen(self.urls[id].hash));
        id
    }

    #[cold]
    fn find_among_alike(&self, key: UrlKey) -> Option<UrlId> {
        let is_it = |url: &UrlNode| url.host == key.host && self.path(url) == key.path;
        self.urls_by_hash.find(widen(key.hash), |&id| is_it(&self.urls[id])).copied()
    }

    #[inline(always)]
    fn path(&self, url: &UrlNode) -> &[u8] {
        &self.paths[url.start..][..url.length as usize]
    }

    #[inline(always)]
    pub(super) fn add_cell(&mut self, url: UrlId, cell: Cell) {
        let mut previous = NO_CELL;
        let mut next = self.urls[url].first_cell;
        let mut followed = 0;
        while next != NO_CELL && followed < LISTED_CELLS {
            let node = &mut self.cells[next];
            if node.cell.key == cell.key {
                node.cell.sums += cell.sums;
                return;
            }
            previous = next;
            next = node.next;
            followed += 1;
        }

        let new = self.cells.next_key();
        if followed == LISTED_CELLS {
            let key_of = |node: &CellNode| (node.url, node.cell.key);
            let key = (url, cell.key);
            let hash = self.hasher.hash_one(key);
            if let Some(&id) = self.later_cells.find(hash, |&id| key_of(&self.cells[id]) == key) {
                self.cells[id].cell.sums += cell.sums;
                return;
            }
            self.later_cells.insert_unique(hash, new, |&id| self.hasher.hash_one(key_of(&self.cells[id])));
        }
        // The new cell goes right after the first cells, so that those stay the first.
        self.cells.push(CellNode { cell, url, next });
        if previous == NO_CELL {
            self.urls[url].first_cell = new;
        } else {
            self.cells[previous].next = new;
        }
    }

    #[inline]
    pub(super) fn add_page(&mut self, url: UrlId, page: Page) {
        let start = self.paths.len();
        self.paths.extend_from_slice(page.host_and_path);
        let url = &mut self.urls[url];
        let length = page.host_and_path.len() as u32;
        url.last_page =
            self.pages.push_and_get_key(PageNode { start, length, previous: url.last_page, loads: page.loads });
    }

    /// Visits each URL once, in no particular order.
    #[inline]
    pub(super) fn for_each(&self, mut visit: impl FnMut(&UrlTraffic)) {
        let mut cells = Vec::new();
        let mut pages = Vec::new();
        let mut sample = PageSample::default();
        for url in &self.urls {
            cells.clear();
            let mut next = url.first_cell;
            while let Some(node) = self.cells.get(next) {
                cells.push(node.cell);
                next = node.next;
            }
            pages.clear();
            let mut next = url.last_page;
            while let Some(page) = self.pages.get(next) {
                let host_and_path = &self.paths[page.start..][..page.length as usize];
                pages.push(Page { host_and_path, loads: page.loads });
                next = page.previous;
            }
            if pages.len() > 1 {
                sample.choose(&mut pages);
            }
            visit(&UrlTraffic { host: url.host, path: self.path(url), cells: &cells, pages: &pages, hash: url.hash });
        }
    }

    /// Appends one entry for each URL.
    pub(super) fn pack(&self, out: &mut Vec<u8>) {
        self.for_each(|url| {
            let key = UrlKey { hash: url.hash, host: url.host, path: url.path };
            entry::write(out, key, url.cells, url.pages);
        });
    }
}
