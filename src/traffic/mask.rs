//! Takes what may be personal out of the table.

use std::borrow::Cow;

use super::writer::Writer;
use super::{Accumulator, Cell, Client, Coverage, Store, Traffic, UrlTraffic};
use crate::cancel::CancelToken;
use crate::error::Result;
use crate::url;

impl Traffic {
    /// Replaces with `*` the query values of URLs that no bot requested and no export lists, and of referring pages.
    /// Such URLs can hold personal data. Rules that look at a value can no longer be judged for them.
    pub fn mask_people_queries(mut self) -> Result<Self> {
        let masked = Store::new(self.store.spare_memory(), &self.store.spill.folder);
        self.walk(Coverage::All, &CancelToken::default(), || Masking { traffic: &self, writer: Writer::new(&masked) })?;
        self.store = masked;
        self.metadata.masked = true;
        Ok(self)
    }
}

/// Copies each URL to another table.
struct Masking<'a> {
    traffic: &'a Traffic,
    writer: Writer<'a>,
}

impl Accumulator for Masking<'_> {
    fn observe(&mut self, url: &UrlTraffic) {
        let is_public = |cell: &Cell| matches!(self.traffic.clients[cell.client()], Client::Bot(..) | Client::Listed);
        let path = if url.cells.iter().any(is_public) { Cow::from(url.path) } else { url::mask_query(url.path).into() };
        let pages: Vec<_> = url.pages().map(url::mask_query).collect();
        self.writer.add(url.host, &path, url.cells, pages.iter().map(Vec::as_slice));
    }

    fn end_batch(&mut self) -> Result<()> {
        self.writer.flush()
    }

    /// All is in the other table by now.
    fn merge(&mut self, _: Self) {}
}
