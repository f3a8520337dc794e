//! The table's packed form, the same in a worker's batch, in a shard and on spill. It never outlives a run.
//!
//! An entry is a head, a path, cells and referring pages. Entries for one URL add up, so merging is concatenation.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;

use super::cell::{Cell, Facet, Sums};
use crate::simd;

/// The most that [`write_one`] writes.
pub(super) const ONE_SIZE: usize = 80;
/// A head is 32 bits of hash, 8 of the path's length, 12 of the host, 8 of the count of cells and 4 of that of pages.
/// If they do not all fit, the length is this, and the three numbers follow in full.
const LONG: u64 = 0xff;

/// A URL with its hash, which is worked out once and then travels in its entries.
#[derive(Clone, Copy)]
pub(super) struct Key<'p> {
    pub hash: u32,
    pub host: u32,
    pub path: &'p [u8],
}

impl<'p> Key<'p> {
    /// The key, and eight further bits of hash that choose its shard.
    #[inline(always)]
    pub(super) fn new(hasher: &RandomState, host: u32, path: &'p [u8]) -> (Self, u8) {
        let mut state = hasher.build_hasher();
        match simd::cover::<16>(path) {
            Some(blocks) => blocks.into_iter().for_each(|block| state.write_u128(u128::from_le_bytes(*block))),
            None => state.write(path),
        }
        state.write_u64(u64::from(host) << 32 | path.len() as u64);
        let hash = state.finish();
        (Self { hash: (hash >> 32) as u32, host, path }, hash as u8)
    }

    #[inline(always)]
    fn head(self, length: u64, cells: u64, pages: u64) -> [u8; 8] {
        let host = u64::from(self.host & 0xfff);
        (u64::from(self.hash) | length << 32 | host << 40 | (cells & 0xff) << 52 | pages << 60).to_le_bytes()
    }
}

/// As [`write()`], for the usual entry of one untimed request for a path of usual length. It gives the entry's size,
/// or declines.
#[inline(always)]
pub(super) fn write_one(out: &mut [u8; ONE_SIZE], key: Key, Cell { facet, sums }: Cell) -> Option<usize> {
    let length = key.path.len();
    if length > 64
        || (facet.0 >> 29 | sums.bytes >> 31 | sums.micros | u64::from(key.host >> 12)) != 0
        || sums.requests != 1
    {
        return None;
    }
    let (head, rest) = out.split_first_chunk_mut()?;
    *head = key.head(length as u64, 1, 0);
    simd::copy(key.path, rest);
    *rest[length..].first_chunk_mut()? = (facet.0 << 2 | sums.bytes << 32).to_le_bytes();
    Some(length + 16)
}

#[inline]
pub(super) fn write<'p>(out: &mut Vec<u8>, key: Key, cells: &[Cell], pages: impl ExactSizeIterator<Item = &'p [u8]>) {
    let numbers @ [length, host, count] = [key.path.len() as u64, key.host.into(), cells.len() as u64];
    let is_short = length < LONG && host <= 0xfff && count <= 0xff;
    out.extend_from_slice(&key.head(if is_short { length } else { LONG }, count, pages.len() as u64));
    if !is_short {
        numbers.into_iter().for_each(|number| put(out, number));
    }
    out.extend_from_slice(key.path);
    for Cell { facet, sums } in cells {
        // The usual cell is one request with no response time, and two flags spare it those numbers.
        let (several, timed) = (sums.requests != 1, sums.micros != 0);
        put_wide(out, facet.0 << 2 | u64::from(several) << 1 | u64::from(timed));
        put_wide(out, sums.bytes);
        if several {
            put(out, sums.requests);
        }
        if timed {
            put_wide(out, sums.micros);
        }
    }
    pages.for_each(|page| put_text(out, page));
}

/// A number that is usually small, in one byte or in nine.
#[inline]
fn put(out: &mut Vec<u8>, value: u64) {
    match u8::try_from(value) {
        Ok(small) if small < u8::MAX => out.push(small),
        _ => {
            out.push(u8::MAX);
            out.extend_from_slice(&value.to_le_bytes());
        }
    }
}

/// A number that usually fits four bytes. A fixed width spares the processor a branch that it cannot predict.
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

#[inline]
fn put_text(out: &mut Vec<u8>, text: &[u8]) {
    put(out, text.len() as u64);
    out.extend_from_slice(text);
}

/// Reads what [`write()`] wrote: [`Self::head`], then as many cells and pages as it names.
pub(super) struct Entries<'b>(pub &'b [u8]);

pub(super) struct Head<'b> {
    pub key: Key<'b>,
    pub cells: u64,
    pub pages: u64,
}

impl<'b> Entries<'b> {
    #[inline(always)]
    pub(super) fn head(&mut self) -> Option<Head<'b>> {
        let head = u64::from_le_bytes(*self.0.split_off(..8)?.first_chunk()?);
        let (length, host, cells) = match head >> 32 & 0xff {
            LONG => (self.number(), self.number(), self.number()),
            length => (length, head >> 40 & 0xfff, head >> 52 & 0xff),
        };
        Some(Head {
            key: Key { hash: head as u32, host: host as u32, path: self.bytes(length) },
            cells,
            pages: head >> 60,
        })
    }

    #[inline(always)]
    pub(super) fn cell(&mut self) -> Cell {
        // No flag and no top bit is set in the usual cell, so neither of its numbers is a long one.
        if let Some((both, rest)) = self.0.split_first_chunk()
            && let both = u64::from_le_bytes(*both)
            && both & (1 << 63 | 3) == 0
        {
            self.0 = rest;
            return Cell {
                facet: Facet(u64::from(both as u32 >> 2)),
                sums: Sums { requests: 1, bytes: both >> 32, micros: 0 },
            };
        }
        let (flagged, bytes) = (self.wide(), self.wide());
        let requests = if flagged & 2 == 0 { 1 } else { self.number() };
        let micros = if flagged & 1 == 0 { 0 } else { self.wide() };
        Cell { facet: Facet(flagged >> 2), sums: Sums { requests, bytes, micros } }
    }

    #[inline]
    pub(super) fn text(&mut self) -> &'b [u8] {
        let length = self.number();
        self.bytes(length)
    }

    #[inline(always)]
    fn bytes(&mut self, length: u64) -> &'b [u8] {
        self.0.split_off(..length as usize).expect("blocks hold whole entries")
    }

    #[inline]
    fn number(&mut self) -> u64 {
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
        let (taken, rest) = self.0.split_first_chunk().expect("blocks hold whole entries");
        self.0 = rest;
        *taken
    }
}
