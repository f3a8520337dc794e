//! Sorts the rows of all URLs in bounded memory: each batch becomes a sorted run, and the runs are merged.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::rows::{Names, RowWriter};
use crate::error::Result;
use crate::spill::{Block, Spill};
use crate::traffic::{Accumulator, UrlTraffic};

/// Sorted rows wait in blocks of about this size, of which the merge holds one for each run.
/// A block holds whole URLs' rows.
const BLOCK_SIZE: usize = 32 * 1024;

pub(super) struct SortedRuns<'a> {
    rows: RowWriter<'a>,
    spill: &'a Spill,
    must_spill: bool,
    /// The rows of the current batch.
    text: Vec<u8>,
    /// Where in `text` each URL's rows are.
    spans: Vec<Range<usize>>,
    runs: Vec<Vec<Block>>,
}

impl Accumulator for SortedRuns<'_> {
    fn observe(&mut self, url: &UrlTraffic) {
        let start = self.text.len();
        self.rows.write(url, &mut self.text);
        self.spans.push(start..self.text.len());
    }

    fn end_batch(&mut self) -> Result<()> {
        // A tab sorts before all that a host or a path can hold, so text order is the order of host, then path.
        self.spans.sort_unstable_by_key(|span| &self.text[span.clone()]);
        let mut run = Vec::new();
        let mut block = Vec::new();
        for span in &self.spans {
            block.extend_from_slice(&self.text[span.clone()]);
            if block.len() >= BLOCK_SIZE {
                run.push(self.keep(std::mem::take(&mut block))?);
            }
        }
        if !block.is_empty() {
            run.push(self.keep(block)?);
        }
        self.runs.push(run);
        self.text.clear();
        self.spans.clear();
        Ok(())
    }

    fn merge(&mut self, other: Self) {
        self.runs.extend(other.runs);
    }
}

impl<'a> SortedRuns<'a> {
    pub(super) fn new(names: &'a Names, spill: &'a Spill, must_spill: bool) -> Self {
        Self { rows: RowWriter::new(names), spill, must_spill, text: Vec::new(), spans: Vec::new(), runs: Vec::new() }
    }

    fn keep(&self, block: Vec<u8>) -> Result<Block> {
        if self.must_spill { self.spill.write(&block).map(Block::Spilled) } else { Ok(Block::Held(block)) }
    }

    /// Visits all rows in the order of their URLs. The rows of one URL are in one run, and stay together.
    pub(super) fn for_each_row(self, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut cursors: Vec<Cursor> = self.runs.into_iter().map(Cursor::new).collect();
        // For each run that has rows left: its next URL, and its index. The smallest URL comes out first.
        let mut heap = BinaryHeap::new();
        for (index, cursor) in cursors.iter_mut().enumerate() {
            if let Some(url) = cursor.next_url(self.spill)? {
                heap.push(Reverse((url.to_vec(), index)));
            }
        }
        while let Some(Reverse((mut url, index))) = heap.pop() {
            let cursor = &mut cursors[index];
            while let Some(row) = cursor.next_row_of(&url) {
                visit(row)?;
            }
            if let Some(next) = cursor.next_url(self.spill)? {
                next.clone_into(&mut url);
                heap.push(Reverse((url, index)));
            }
        }
        Ok(())
    }
}

/// How far the merge has come in one run.
struct Cursor {
    later_blocks: std::vec::IntoIter<Block>,
    block: Vec<u8>,
    at: usize,
}

impl Cursor {
    fn new(run: Vec<Block>) -> Self {
        Self { later_blocks: run.into_iter(), block: Vec::new(), at: 0 }
    }

    /// The host and the path of the next row, each with its tab.
    fn next_url(&mut self, spill: &Spill) -> Result<Option<&[u8]>> {
        if self.at == self.block.len() {
            match self.later_blocks.next() {
                Some(Block::Held(next)) => self.block = next,
                Some(Block::Spilled(extent)) => spill.read(extent, &mut self.block)?,
                None => return Ok(None),
            }
            self.at = 0;
        }
        let rest = &self.block[self.at..];
        let second_tab = memchr::memchr_iter(b'\t', rest).nth(1).expect("a row has all its columns");
        Ok(Some(&rest[..=second_tab]))
    }

    /// Takes the next row, if it starts with `url`.
    fn next_row_of(&mut self, url: &[u8]) -> Option<&[u8]> {
        let rest = &self.block[self.at..];
        if !rest.starts_with(url) {
            return None;
        }
        let row = &rest[..=memchr::memchr(b'\n', rest).expect("a row has its ending")];
        self.at += row.len();
        Some(row)
    }
}
