//! Collects the rows of exports and sitemaps. They seldom have a day, so a period keeps undated rows.

use super::Collector;
use super::today::RequestDate;
use crate::read::format::Record;
use crate::traffic::{Cell, Client, HostId, StatusClass, Sums};
use crate::url;

impl Collector<'_> {
    /// Counts rows, and returns their host unless they are filtered out.
    #[inline]
    pub(super) fn admit_listed(&mut self, host: &[u8], date: RequestDate, sums: Sums) -> Option<HostId> {
        let host = if date.is_in_period || date.day.is_none() { self.host(host) } else { None };
        let metadata = &mut self.metadata;
        metadata.total += sums;
        metadata.listed = metadata.listed.saturating_add(sums.requests);
        if host.is_none() {
            metadata.filtered = metadata.filtered.saturating_add(sums.requests);
            metadata.listed_filtered = metadata.listed_filtered.saturating_add(sums.requests);
        }
        host
    }

    /// Adds the images of a sitemap's page that are on the page's own host.
    #[inline(never)]
    pub(super) fn add_listed_images(&mut self, host: HostId, page: Record) {
        for image in page.images().filter(|image| url::host(image) == url::host(page.host())) {
            let client = self.context.clients.id_of(Client::ListedImage);
            let cell = Cell::new(client, StatusClass::Other, None, Sums::of_requests(1));
            self.writer.add_unusual(host, &url::path_of(image), cell);
        }
    }
}
