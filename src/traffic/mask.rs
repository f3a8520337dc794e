//! Takes what may be personal out of the table.

use super::loads::{self, LoadWriter};
use super::writer::Writer;
use super::{Accumulator, Coverage, Page, Traffic, UrlTraffic};
use crate::cancel::CancelToken;
use crate::error::Result;
use crate::url;

impl Traffic {
    /// Replaces with `*` the query values of referring pages, and of URLs that no crawler of the catalogue requested
    /// and no export lists. Such URLs can hold personal data. Rules that look at a value can no longer be judged for
    /// them, and a replay warns of those.
    pub fn mask_people_queries(mut self) -> Result<Self> {
        let masked = self.store.sibling();
        let pairs = masked.sibling();
        let never = CancelToken::default();
        let new = || Masking { traffic: &self, writer: Writer::new(&masked), loads: LoadWriter::new(&pairs) };
        self.walk(Coverage::All, &never, new)?;
        loads::fold(pairs, &masked, &never)?;
        self.store = masked;
        self.metadata.masked = true;
        Ok(self)
    }
}

/// Copies each URL to another table.
struct Masking<'a> {
    traffic: &'a Traffic,
    writer: Writer<'a>,
    loads: LoadWriter<'a>,
}

impl Accumulator for Masking<'_> {
    fn observe(&mut self, url: &UrlTraffic) {
        let is_public = url.cells.iter().any(|cell| self.traffic.is_public(cell.client()));
        let path = url::masked_if(!is_public, url.path);
        self.writer.add(url.host, &path, url.cells, &[]);
        for page in url.pages {
            let masked = Page { host_and_path: &url::mask_query(page.host_and_path), loads: page.loads };
            self.loads.add_page(url.host, &path, masked, &mut self.writer);
        }
    }

    fn end_batch(&mut self) -> Result<()> {
        self.writer.flush()?;
        self.loads.writer.flush()
    }

    /// All is in the other table by now.
    fn merge(&mut self, _: Self) {}
}
