//! Collects the rows of exports and sitemaps. They seldom have a day, so a period keeps undated rows.

use super::Collector;
use super::today::RequestDate;
use crate::read::format::{Field, Indexing, Record};
use crate::read::scan::Stream;
use crate::traffic::exports::{ExportRow, ExportWriter};
use crate::traffic::journal::JournalEntry;
use crate::traffic::{Cell, Client, Engine, HostId, ListedBy, StatusClass, Sums};
use crate::url;

impl<'a> Collector<'a> {
    /// Adds all that a row says of its URL.
    #[inline(never)]
    pub(super) fn add_listed(&mut self, stream: &Stream, line: u64, record: Record, date: RequestDate, mut sums: Sums) {
        let kind = stream.format.export;
        let is_weighted = stream.format.weight_column.is_some();
        if !is_weighted && self.context.options.hints.named(Field::Weight).is_some() {
            sums.requests = 0;
        }
        let clicks = kind.clicks.filter(|_| !is_weighted).map(|_| record.clicks());
        if let Some(figure) = clicks.or(is_weighted.then_some(Some(sums.requests))) {
            self.exports().note_clicks(stream.id, figure);
        }
        let Some(host) = self.admit_listed(record.host(), date, sums) else { return };
        let path = record.path();
        let listed_by = ListedBy::of(kind, record);
        if let Some(journal) = &mut self.journal {
            // Merging can overrule what the row says of its page, and no verdict depends on that.
            let listed_by = if kind.is_a_crawl() { ListedBy::Crawl(Indexing::Unknown) } else { listed_by };
            let client = self.context.clients.id_of(Client::Listed(listed_by));
            journal.add(stream.id, &JournalEntry { line, client, host, path });
        }
        // A crawl gives the status 0 to a URL that it did not fetch, as when the live file blocks it.
        let status = StatusClass::of(record.status().filter(|&status| status != 0));
        let row = ExportRow { source: stream.id, host, path, status, day: date.day };
        self.exports().add(row, Client::Listed(listed_by), sums);
        // A page whose figure cannot be read must not pass for one that earns nothing.
        if let Some(clicks @ 1..) = clicks.map(|clicks| clicks.unwrap_or(1)) {
            self.exports().add(row, Client::Clicks(Engine::of(kind)), Sums::of_requests(clicks));
        }
        if kind.drops_slashes && url::may_lack_final_slash(path) {
            self.exports().add(row, Client::SlashUnsure, Sums::of_requests(1));
        }
        if record.has_links() {
            self.add_listed_images(host, record);
        }
    }

    pub(super) fn exports(&mut self) -> &mut ExportWriter<'a> {
        self.exports.get_or_insert_with(|| Box::new(ExportWriter::new(self.export_table)))
    }

    /// Returns the host of some rows, or counts them as filtered out. The others are counted once they are merged.
    pub(super) fn admit_listed(&mut self, host: &[u8], date: RequestDate, sums: Sums) -> Option<HostId> {
        let host = if date.is_in_period || date.day.is_none() { self.host(host) } else { None };
        if host.is_none() {
            let metadata = &mut self.metadata;
            metadata.add_listed(sums);
            metadata.filtered = metadata.filtered.saturating_add(sums.requests);
            metadata.listed_filtered = metadata.listed_filtered.saturating_add(sums.requests);
        }
        host
    }

    /// Adds the images of a sitemap's page that are on the page's own host.
    fn add_listed_images(&mut self, host: HostId, page: Record) {
        for image in page.images().filter(|image| url::host(image) == url::host(page.host())) {
            let client = self.context.clients.id_of(Client::ListedImage);
            let cell = Cell::new(client, StatusClass::Other, None, Sums::of_requests(1));
            self.writer.add_unusual(host, &url::path_of(image), cell);
        }
    }
}
