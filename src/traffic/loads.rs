//! Counts exactly how often each page loads each asset, so that the busiest pages can be kept.
//!
//! There are as many pairs of an asset and a page as there are pages, so they are summed in a table of their own, under
//! the asset's path, a space, and the page. [`fold`] then gives each asset its cells and its sample of pages.

use super::aggregator::Aggregator;
use super::entry::EntryExtra;
use super::shard::ShardId;
use super::writer::Writer;
use super::{Accumulator, Cell, ClientId, HostId, Page, StatusClass, Store, Sums, UrlTraffic};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;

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
    let new = || AssetSummer { assets: Aggregator::default(), writer: Writer::new(urls) };
    pairs.walk(ShardId::all().collect(), cancel, new).map(drop)
}

struct AssetSummer<'s> {
    /// The current batch's assets. They are summed here, so that only the pages which may be kept are written.
    assets: Aggregator,
    writer: Writer<'s>,
}

impl Accumulator for AssetSummer<'_> {
    #[inline]
    fn observe(&mut self, pair: &UrlTraffic) {
        let space = memchr::memchr(b' ', pair.path).expect("a pair has its space");
        let asset = self.assets.url(pair.host, &pair.path[..space]);
        let mut loads: u64 = 0;
        for &cell in pair.cells {
            loads = loads.saturating_add(cell.sums.requests);
            if cell.client() != ClientId::NOBODY {
                self.assets.add_cell(asset, cell);
            }
        }
        // A row can have a weight of 0, but 0 loads would mark its page as uncounted.
        self.assets.add_page(asset, Page { host_and_path: &pair.path[space + 1..], loads: loads.max(1) });
    }

    fn end_batch(&mut self) -> Result<()> {
        self.assets.for_each(|url| self.writer.add(url.host, url.path, url.cells, url.pages));
        self.assets.clear();
        self.writer.flush()
    }

    /// Does nothing, as each batch has already gone to the table of URLs.
    fn merge(&mut self, _: Self) {}
}
