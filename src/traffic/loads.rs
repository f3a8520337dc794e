//! Counts exactly how often each page loads each asset, so that the busiest pages can be kept.
//!
//! There are as many pairs of an asset and a page as there are pages, so they are summed in a table of their own, under
//! the asset's path, a space, and the page. [`fold`] then gives each asset its cells and its sample of pages.

use super::entry::EntryExtra;
use super::shard::ShardId;
use super::writer::Writer;
use super::{Accumulator, Cell, ClientId, HostId, Page, StatusClass, Store, Sums, UrlTraffic};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::simd::Stops;

/// Writes one worker's entries to the table of pairs.
pub(super) struct LoadWriter<'s> {
    pub writer: Writer<'s>,
}

impl<'s> LoadWriter<'s> {
    pub(super) fn new(pairs: &'s Store) -> Self {
        Self { writer: Writer::new(pairs) }
    }

    /// Adds requests for an asset, which then need not be added to the table of URLs.
    #[inline(always)]
    pub(super) fn add(&mut self, host: HostId, asset: &[u8], page: &[u8], cell: Cell) {
        self.writer.add_one_with(host, asset, cell, EntryExtra::Suffix(page));
    }

    /// Adds a page of an asset whose requests go to the table of `urls` by themselves.
    pub(super) fn add_page(&mut self, host: HostId, asset: &[u8], page: Page, urls: &mut Writer) {
        if page.loads == 0 {
            return urls.add(host, asset, &[], &[page]);
        }
        let count = Cell::new(ClientId::NOBODY, StatusClass::Ok, None, Sums::of_requests(page.loads));
        self.add(host, asset, page.host_and_path, count);
    }
}

/// Adds what the table of `pairs` holds to the table of `urls`.
pub(super) fn fold(pairs: Store, urls: &Store, cancel: &CancelToken) -> Result<()> {
    if pairs.size() == 0 {
        return Ok(());
    }
    let new = || PairFolder { writer: Writer::new(urls), cells: Vec::new() };
    pairs.walk(ShardId::all().collect(), cancel, new).map(drop)
}

struct PairFolder<'s> {
    writer: Writer<'s>,
    /// A reused buffer for the cells of one pair.
    cells: Vec<Cell>,
}

impl Accumulator for PairFolder<'_> {
    #[inline]
    fn observe(&mut self, pair: &UrlTraffic) {
        let space = Stops::at([b' ']).first_in(pair.path).expect("a pair has its space");
        let mut loads: u64 = 0;
        self.cells.clear();
        for &cell in pair.cells {
            loads = loads.saturating_add(cell.sums.requests);
            if cell.client() != ClientId::NOBODY {
                self.cells.push(cell);
            }
        }
        // A row can have a weight of 0, but 0 loads would mark its page as uncounted.
        let page = Page { host_and_path: &pair.path[space + 1..], loads: loads.max(1) };
        match self.cells[..] {
            [cell] => self.writer.add_one_with(pair.host, &pair.path[..space], cell, EntryExtra::Page(page)),
            _ => self.writer.add(pair.host, &pair.path[..space], &self.cells, &[page]),
        }
    }

    fn end_batch(&mut self) -> Result<()> {
        self.writer.flush()
    }

    /// Does nothing, as each batch has already gone to the table of URLs.
    fn merge(&mut self, _: Self) {}
}
