//! Takes what may be personal out of the table.

use super::{Cell, Client, Traffic};
use crate::error::Result;
use crate::url;

impl Traffic {
    /// Replaces with `*` the query values of URLs that no bot requested and no export lists, and of referring pages.
    /// Such URLs can hold personal data. Rules that look at a value can no longer be judged for them.
    pub fn mask_people_queries(mut self) -> Result<Self> {
        let masked = self.store.annex();
        let is_public = |cell: &Cell| matches!(self.clients[cell.facet.client()], Client::Bot(..) | Client::Listed);
        let writers = self.store.visit(
            || masked.writer(),
            |writer, urls| {
                urls.for_each(|url| {
                    let path =
                        if url.cells.iter().any(is_public) { url.path.to_vec() } else { url::mask_query(url.path) };
                    let pages: Vec<_> = url.pages().map(url::mask_query).collect();
                    writer.add(url.host, &path, url.cells, pages.iter().map(Vec::as_slice));
                });
                writer.check()
            },
        )?;
        writers.into_iter().try_for_each(|mut writer| writer.finish())?;
        (self.store, self.facts.masked) = (masked, true);
        Ok(self)
    }
}
