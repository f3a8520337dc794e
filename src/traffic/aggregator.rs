//! Adds entries up by URL. One shard at a time goes through here, so the hash tables stay in a core's cache.
//!
//! The entries stay where they are while they are grouped. A path is then copied once, into its URL's summed entry.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::Cell;
use super::entry::{self, EntryReader, UrlKey};
use super::page_sample::PageSample;
use super::segments::Segments;
use crate::base::id::{TiVec, id};

/// Most URLs have few cells. This many are found by comparing with each, and only later ones by their hash.
const COMPARED_CELLS: usize = 6;
/// Entries seldom average fewer bytes than this, so room for one in every so many bytes is usually enough.
const SMALL_ENTRY: usize = 40;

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
    urls_by_hash: HashTable<UrlId>,
    cells: CellSums,
}

/// Entries, grouped by URL.
struct Groups<'e> {
    urls: TiVec<UrlId, FirstEntry<'e>>,
    repeats: TiVec<RepeatId, RepeatedEntry<'e>>,
}

/// The first entry of a URL.
struct FirstEntry<'e> {
    whole: &'e [u8],
    key: UrlKey<'e>,
    last_repeat: RepeatId,
    /// Whether the entry has at most one cell and one page, so that by itself it has nothing to sum.
    is_simple: bool,
}

/// A later entry of a URL, in the linked list of those.
struct RepeatedEntry<'e> {
    /// This reads the entry's cells, and then its pages.
    reader: EntryReader<'e>,
    cells: u32,
    pages: u32,
    previous: RepeatId,
}

/// Spreads 32 bits of hash over 64, as the hash table goes by the lowest bits and by the highest.
#[inline(always)]
fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl FirstEntry<'_> {
    #[inline(always)]
    fn is_for(&self, key: UrlKey) -> bool {
        self.key.host == key.host && self.key.path == key.path
    }
}

impl Aggregator {
    /// Returns one entry for each URL.
    pub(super) fn sum(&mut self, entries: &Segments) -> Segments {
        let mut groups = Groups {
            // Shards are of a similar size, so the earlier ones tell how many URLs to expect.
            urls: TiVec::with_capacity(self.urls_by_hash.capacity()),
            repeats: TiVec::with_capacity(entries.size() / SMALL_ENTRY),
        };
        self.urls_by_hash.clear();
        entries.iter().for_each(|segment| self.group(segment, &mut groups));

        let mut summed = Segments::default();
        let mut pages = Vec::new();
        let mut sample = PageSample::default();
        for url in &groups.urls {
            if url.is_simple && url.last_repeat == NO_REPEAT {
                summed.push(url.whole);
                continue;
            }
            self.cells.clear();
            pages.clear();
            let mut reader = EntryReader::new(url.whole);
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
                let Some(repeat) = groups.repeats.get(next) else { break };
                reader = repeat.reader.clone();
                counts = (repeat.cells.into(), repeat.pages.into());
                next = repeat.previous;
            }
            if pages.len() > 1 {
                sample.choose(&mut pages);
            }
            let segment = summed.room_for(entry::usual_size(url.key.path, &self.cells.all, &pages));
            entry::write(segment, url.key, &self.cells.all, &pages);
        }
        summed
    }

    #[inline]
    fn group<'e>(&mut self, segment: &'e [u8], Groups { urls, repeats }: &mut Groups<'e>) {
        let mut reader = EntryReader::new(segment);
        loop {
            let start = segment.len() - reader.left();
            let Some(header) = reader.header() else { return };
            let after_path = reader.clone();
            reader.skip(&header);
            let key = header.key;
            if let Some(id) = self.find(key, urls) {
                let url = &mut urls[id];
                let (cells, pages) = (header.cells as u32, header.pages as u32);
                let repeat = RepeatedEntry { reader: after_path, cells, pages, previous: url.last_repeat };
                url.last_repeat = repeats.push_and_get_key(repeat);
                continue;
            }
            let id = urls.push_and_get_key(FirstEntry {
                whole: &segment[start..segment.len() - reader.left()],
                key,
                last_repeat: NO_REPEAT,
                is_simple: header.cells | header.pages <= 1,
            });
            self.urls_by_hash.insert_unique(widen(key.hash), id, |&id| widen(urls[id].key.hash));
        }
    }

    /// The probe compares only hashes, which keeps it small enough to inline. Two URLs almost never share one.
    #[inline(always)]
    fn find(&self, key: UrlKey, urls: &TiVec<UrlId, FirstEntry>) -> Option<UrlId> {
        let id = *self.urls_by_hash.find(widen(key.hash), |&id| urls[id].key.hash == key.hash)?;
        if urls[id].is_for(key) { Some(id) } else { self.find_among_alike(key, urls) }
    }

    #[cold]
    fn find_among_alike(&self, key: UrlKey, urls: &TiVec<UrlId, FirstEntry>) -> Option<UrlId> {
        self.urls_by_hash.find(widen(key.hash), |&id| urls[id].is_for(key)).copied()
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
