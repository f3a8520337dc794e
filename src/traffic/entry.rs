//! Packs and unpacks the table's entries, for workers' buffers, shards and temporary files. None outlives a run.
//!
//! An entry is a header, a path, cells and referring pages. Entries for one URL add up, so merging is concatenation.
//!
//! - The header is 64 bits. From the lowest up, 32 are hash, 8 the path's length, 12 the host, 8 the count of cells and
//!   4 that of pages.
//! - A cell is two wide numbers: its key with two flags, and its bytes. Its requests and its time follow, each only if
//!   it is flagged.
//! - A page is its loads and its length as narrow numbers, and its text.

use std::hash::{BuildHasher, Hasher};

use super::cell::CellKey;
use super::shard::ShardId;
use super::{Cell, HostId, Page, Sums};

const LENGTH_SHIFT: u32 = 32;
const HOST_SHIFT: u32 = 40;
const CELLS_SHIFT: u32 = 52;
const PAGES_SHIFT: u32 = 60;
const HOST_MASK: u64 = 0xfff;
const CELLS_MASK: u64 = 0xff;
const PAGES_MASK: u64 = 0xf;
/// This length means that the real length, the host or one of the counts does not fit, and all four follow the header.
const LONG: u64 = 0xff;

const FLAG_BITS: u32 = 2;
/// Flags a cell that is not of one request, so that its count follows.
const SEVERAL: u64 = 0b10;
/// Flags a cell whose response time follows.
const TIMED: u64 = 0b01;

/// The most text that [`write_usual`] takes. Its length fits one byte.
const USUAL_TEXT: usize = 200;
/// The most that [`write_usual`] writes: a header, that text, a cell and a page's two numbers.
pub(super) const USUAL_SIZE: usize = 8 + USUAL_TEXT + 8 + 2;

/// What an entry of one cell has beside its path.
#[derive(Clone, Copy)]
pub(super) enum EntryExtra<'e> {
    Nothing,
    /// More of the path, which follows a space.
    Suffix(&'e [u8]),
    Page(Page<'e>),
}

/// A URL with its hash, which is worked out once and then travels in its entries.
#[derive(Clone, Copy)]
pub(super) struct UrlKey<'p> {
    pub hash: u32,
    pub host: HostId,
    pub path: &'p [u8],
}

#[inline(always)]
pub(super) fn hash(hasher: &impl BuildHasher, host: HostId, path: &[u8]) -> u64 {
    let mut state = hasher.build_hasher();
    state.write(path);
    state.write_u64((usize::from(host) as u64) << 32 | path.len() as u64);
    state.finish()
}

impl<'p> UrlKey<'p> {
    /// Returns the key and its shard, which is chosen by eight further bits of the [`hash`].
    #[inline(always)]
    pub(super) fn with_shard(hash: u64, host: HostId, path: &'p [u8]) -> (Self, ShardId) {
        (Self { hash: (hash >> 32) as u32, host, path }, ShardId(hash as u8))
    }

    #[inline(always)]
    fn host_number(self) -> u64 {
        usize::from(self.host) as u64
    }

    #[inline(always)]
    fn header(self, length: u64, cells: u64, pages: u64) -> [u8; 8] {
        let bits = u64::from(self.hash)
            | length << LENGTH_SHIFT
            | (self.host_number() & HOST_MASK) << HOST_SHIFT
            | (cells & CELLS_MASK) << CELLS_SHIFT
            | (pages & PAGES_MASK) << PAGES_SHIFT;
        bits.to_le_bytes()
    }
}

#[inline]
pub(super) fn write(out: &mut Vec<u8>, key: UrlKey, cells: &[Cell], pages: &[Page]) {
    put_header(out, key, key.path.len(), cells.len(), pages.len());
    out.extend_from_slice(key.path);
    for cell in cells {
        put_cell(out, cell);
    }
    for page in pages {
        put_narrow(out, page.loads);
        put_narrow(out, page.host_and_path.len() as u64);
        out.extend_from_slice(page.host_and_path);
    }
}

#[inline(always)]
fn put_header(out: &mut Vec<u8>, key: UrlKey, length: usize, cells: usize, pages: usize) {
    let [length, cells, pages] = [length as u64, cells as u64, pages as u64];
    if length < LONG && key.host_number() <= HOST_MASK && cells <= CELLS_MASK && pages <= PAGES_MASK {
        return out.extend_from_slice(&key.header(length, cells, pages));
    }
    out.extend_from_slice(&key.header(LONG, cells, pages));
    for number in [length, key.host_number(), cells, pages] {
        put_narrow(out, number);
    }
}

/// Estimates how many bytes [`write()`] appends.
#[inline]
pub(super) fn usual_size(path: &[u8], cells: &[Cell], pages: &[Page]) -> usize {
    8 + path.len() + 9 * cells.len() + pages.iter().map(|page| 2 + page.host_and_path.len()).sum::<usize>()
}

pub(super) fn write_one(out: &mut Vec<u8>, key: UrlKey, cell: Cell, extra: EntryExtra) {
    match extra {
        EntryExtra::Nothing => write(out, key, &[cell], &[]),
        EntryExtra::Suffix(suffix) => {
            put_header(out, key, key.path.len() + 1 + suffix.len(), 1, 0);
            out.extend_from_slice(key.path);
            out.push(b' ');
            out.extend_from_slice(suffix);
            put_cell(out, &cell);
        }
        EntryExtra::Page(page) => write(out, key, &[cell], &[page]),
    }
}

/// Writes what [`write_one`] would and returns its size, if the entry is one untimed request with a short text.
#[inline(always)]
pub(super) fn write_usual(out: &mut [u8; USUAL_SIZE], key: UrlKey, cell: Cell, extra: EntryExtra) -> Option<usize> {
    let (length, page) = match extra {
        EntryExtra::Nothing => (key.path.len(), None),
        EntryExtra::Suffix(suffix) => (key.path.len() + 1 + suffix.len(), None),
        EntryExtra::Page(page) => (key.path.len(), Some(page)),
    };
    let flagged_key = cell.key.0 << FLAG_BITS;
    // Each of these is zero if its part fits, so one test serves for all.
    let excess = flagged_key >> 31 | cell.sums.bytes >> 31 | cell.sums.micros | key.host_number() & !HOST_MASK;
    let (page_length, loads) = page.map_or((0, 0), |page| (page.host_and_path.len(), page.loads));
    if length + page_length > USUAL_TEXT || excess | loads >> 7 != 0 || cell.sums.requests != 1 {
        return None;
    }
    let mut size = put(out, 0, &key.header(length as u64, 1, u64::from(page.is_some())));
    size = put(out, size, key.path);
    if let EntryExtra::Suffix(suffix) = extra {
        size = put(out, size, b" ");
        size = put(out, size, suffix);
    }
    size = put(out, size, &(flagged_key | cell.sums.bytes << 32).to_le_bytes());
    if let Some(page) = page {
        size = put(out, size, &[loads as u8, page_length as u8]);
        size = put(out, size, page.host_and_path);
    }
    Some(size)
}

/// Writes some bytes at an offset, and returns the offset after them.
#[inline(always)]
fn put(out: &mut [u8], at: usize, bytes: &[u8]) -> usize {
    out[at..at + bytes.len()].copy_from_slice(bytes);
    at + bytes.len()
}

#[inline(always)]
fn put_cell(out: &mut Vec<u8>, cell: &Cell) {
    let several = if cell.sums.requests == 1 { 0 } else { SEVERAL };
    let timed = if cell.sums.micros == 0 { 0 } else { TIMED };
    put_wide(out, cell.key.0 << FLAG_BITS | several | timed);
    put_wide(out, cell.sums.bytes);
    if several != 0 {
        put_narrow(out, cell.sums.requests);
    }
    if timed != 0 {
        put_wide(out, cell.sums.micros);
    }
}

/// Appends a number that is usually small, in one byte or in nine.
#[inline]
fn put_narrow(out: &mut Vec<u8>, value: u64) {
    match u8::try_from(value) {
        Ok(small) if small < u8::MAX => out.push(small),
        _ => {
            out.push(u8::MAX);
            out.extend_from_slice(&value.to_le_bytes());
        }
    }
}

/// Appends a number in four bytes or in twelve. A fixed width spares the processor a branch that it cannot predict.
#[inline]
fn put_wide(out: &mut Vec<u8>, value: u64) {
    match u32::try_from(value) {
        Ok(small) if small < u32::MAX => out.extend_from_slice(&small.to_le_bytes()),
        _ => {
            out.extend_from_slice(&u32::MAX.to_le_bytes());
            out.extend_from_slice(&value.to_le_bytes());
        }
    }
}

/// Reads what [`write()`] wrote: [`Self::header`], then as many cells and pages as it names.
#[derive(Clone)]
pub(super) struct EntryReader<'b> {
    rest: &'b [u8],
}

pub(super) struct EntryHeader<'b> {
    pub key: UrlKey<'b>,
    pub cells: u64,
    pub pages: u64,
}

impl<'b> EntryReader<'b> {
    pub(super) fn new(block: &'b [u8]) -> Self {
        Self { rest: block }
    }

    /// Returns the number of bytes that have not been read.
    #[inline(always)]
    pub(super) fn left(&self) -> usize {
        self.rest.len()
    }

    #[inline(always)]
    pub(super) fn header(&mut self) -> Option<EntryHeader<'b>> {
        let bits = u64::from_le_bytes(*self.rest.split_off(..8)?.first_chunk()?);
        let mut length = bits >> LENGTH_SHIFT & 0xff;
        let mut host = bits >> HOST_SHIFT & HOST_MASK;
        let mut cells = bits >> CELLS_SHIFT & CELLS_MASK;
        let mut pages = bits >> PAGES_SHIFT;
        if length == LONG {
            length = self.narrow();
            host = self.narrow();
            cells = self.narrow();
            pages = self.narrow();
        }
        let key = UrlKey { hash: bits as u32, host: HostId::from(host as usize), path: self.bytes(length) };
        Some(EntryHeader { key, cells, pages })
    }

    #[inline(always)]
    pub(super) fn cell(&mut self) -> Cell {
        // The usual cell is read in one step. A wide number that is long would have set a flag or the top bit.
        if let Some((both, rest)) = self.rest.split_first_chunk()
            && let both = u64::from_le_bytes(*both)
            && both & (1 << 63 | SEVERAL | TIMED) == 0
        {
            self.rest = rest;
            let key = CellKey(u64::from(both as u32 >> FLAG_BITS));
            return Cell { key, sums: Sums { requests: 1, bytes: both >> 32, micros: 0 } };
        }
        let flagged_key = self.wide();
        let bytes = self.wide();
        let requests = if flagged_key & SEVERAL == 0 { 1 } else { self.narrow() };
        let micros = if flagged_key & TIMED == 0 { 0 } else { self.wide() };
        Cell { key: CellKey(flagged_key >> FLAG_BITS), sums: Sums { requests, bytes, micros } }
    }

    #[inline(always)]
    pub(super) fn page(&mut self) -> Page<'b> {
        let loads = self.narrow();
        let length = self.narrow();
        Page { host_and_path: self.bytes(length), loads }
    }

    /// Replaces `cells` and `pages` with those of the entry whose header was just read.
    #[inline(always)]
    pub(super) fn unpack(&mut self, header: &EntryHeader, cells: &mut Vec<Cell>, pages: &mut Vec<Page<'b>>) {
        cells.clear();
        pages.clear();
        for _ in 0..header.cells {
            cells.push(self.cell());
        }
        for _ in 0..header.pages {
            pages.push(self.page());
        }
    }

    #[inline(always)]
    pub(super) fn skip(&mut self, header: &EntryHeader) {
        for _ in 0..header.cells {
            self.cell();
        }
        for _ in 0..header.pages {
            self.page();
        }
    }

    #[inline(always)]
    fn bytes(&mut self, length: u64) -> &'b [u8] {
        self.rest.split_off(..length as usize).expect("blocks hold whole entries")
    }

    #[inline(always)]
    fn narrow(&mut self) -> u64 {
        match self.take() {
            [u8::MAX] => u64::from_le_bytes(self.take()),
            [small] => small.into(),
        }
    }

    #[inline]
    fn wide(&mut self) -> u64 {
        match u32::from_le_bytes(self.take()) {
            u32::MAX => u64::from_le_bytes(self.take()),
            small => small.into(),
        }
    }

    #[inline]
    fn take<const N: usize>(&mut self) -> [u8; N] {
        let (taken, rest) = self.rest.split_first_chunk().expect("blocks hold whole entries");
        self.rest = rest;
        *taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_reads_back_and_the_usual_one_is_written_alike_both_ways() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut usual = 0;
        for _ in 0..20_000 {
            // Each number is mostly `common`, and otherwise at the edge of a width.
            let mut number = |common: u64, most: u32| match random.u8(..4) {
                0 => (1 << random.u32(..most)) - random.u64(..2),
                _ => common,
            };
            let sums = Sums { requests: number(1, 64), bytes: number(5000, 64), micros: number(0, 64) };
            let cell = Cell { key: CellKey(number(77, 51)), sums };
            let host = HostId::from(number(0, 32) as usize);
            let path: Vec<u8> = (0..random.usize(..300)).map(|_| random.u8(..)).collect();
            let key = UrlKey { hash: random.u32(..), host, path: &path };

            let mut block = Vec::new();
            write(&mut block, key, &[cell], &[]);
            let mut entries = EntryReader::new(&block);
            let header = entries.header().unwrap();
            assert_eq!((header.key.hash, header.key.host, header.key.path), (key.hash, host, key.path));
            assert_eq!((header.cells, header.pages, entries.cell()), (1, 0, cell));
            assert!(entries.header().is_none());

            let more = &path[..random.usize(..=path.len())];
            let page = Page { host_and_path: more, loads: random.u64(..300) };
            for extra in [EntryExtra::Nothing, EntryExtra::Suffix(more), EntryExtra::Page(page)] {
                let mut room = [0; USUAL_SIZE];
                let Some(size) = write_usual(&mut room, key, cell, extra) else { continue };
                block.clear();
                write_one(&mut block, key, cell, extra);
                assert_eq!(room[..size], block);
                usual += 1;
            }
        }
        assert!(usual > 1000);
    }
}
