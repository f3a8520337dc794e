//! The table's packed form, the same in a worker's batch, in a shard and on spill. It never outlives a run.
//!
//! An entry is a path, a host, cells and referring pages. Entries for one URL add up, so merging is concatenation.

use super::cell::{Cell, Facet, Sums};

/// As [`write()`], for the usual entry of one untimed request, in a form that needs few checks of capacity.
#[inline(always)]
pub(super) fn write_one(out: &mut Vec<u8>, host: u32, path: &[u8], cell: Cell) {
    let Cell { facet, sums } = cell;
    let (flagged, limit) = (facet.0 << 2, u64::from(u32::MAX));
    if !((path.len() < 255)
        & (host < 255)
        & (sums.requests == 1)
        & (sums.micros == 0)
        & (flagged < limit)
        & (sums.bytes < limit))
    {
        return write(out, host, path, &[cell], std::iter::empty());
    }
    let tail = u128::from(host) | 1 << 12 | u128::from(flagged) << 16 | u128::from(sums.bytes) << 48;
    out.push(path.len() as u8);
    out.extend_from_slice(path);
    out.extend_from_slice(&tail.to_le_bytes()[..10]);
}

#[inline]
pub(super) fn write<'p>(
    out: &mut Vec<u8>,
    host: u32,
    path: &[u8],
    cells: &[Cell],
    pages: impl ExactSizeIterator<Item = &'p [u8]>,
) {
    put_text(out, path);
    put(out, host.into());
    put(out, (cells.len() as u64) << 4 | pages.len() as u64);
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
    pub path: &'b [u8],
    pub host: u32,
    pub cells: u64,
    pub pages: u64,
}

impl<'b> Entries<'b> {
    #[inline]
    pub(super) fn head(&mut self) -> Option<Head<'b>> {
        if self.0.is_empty() {
            return None;
        }
        let (path, host, counts) = (self.text(), self.number() as u32, self.number());
        Some(Head { path, host, cells: counts >> 4, pages: counts & 15 })
    }

    #[inline]
    pub(super) fn cell(&mut self) -> Cell {
        let (flagged, bytes) = (self.wide(), self.wide());
        let requests = if flagged & 2 == 0 { 1 } else { self.number() };
        let micros = if flagged & 1 == 0 { 0 } else { self.wide() };
        Cell { facet: Facet(flagged >> 2), sums: Sums { requests, bytes, micros } }
    }

    #[inline]
    pub(super) fn text(&mut self) -> &'b [u8] {
        let length = self.number() as usize;
        let (text, rest) = self.0.split_at(length);
        self.0 = rest;
        text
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
