//! One row of a batch that has been read.

use super::batch::{Batch, RowId};
use crate::read::format::indexing::CrawlRow;
use crate::read::format::{Field, Indexing, visits};
use crate::read::input::{ALTERNATE_MARK, IMAGE_MARK};

/// One request, or one row of a URL export. Absent text is empty.
///
/// A field is looked up when it is asked for.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub(super) text: &'a [u8],
    pub(super) batch: &'a Batch,
    pub(super) row: RowId,
}

impl<'a> Record<'a> {
    #[inline(always)]
    fn value(self, field: Field) -> &'a [u8] {
        &self.text[self.batch.values[field][self.row].range()]
    }

    /// Returns the host as it was logged.
    #[inline(always)]
    pub(crate) fn host(self) -> &'a [u8] {
        self.value(Field::Host)
    }

    /// Returns the encoded path, with its query.
    #[inline(always)]
    pub(crate) fn path(self) -> &'a [u8] {
        self.value(Field::Url)
    }

    #[inline(always)]
    pub(crate) fn agent(self) -> &'a [u8] {
        self.value(Field::Agent)
    }

    #[inline(always)]
    pub(crate) fn client(self) -> &'a [u8] {
        self.value(Field::Client)
    }

    #[inline(always)]
    pub(crate) fn forwarded(self) -> &'a [u8] {
        self.value(Field::Forwarded)
    }

    #[inline(always)]
    pub(crate) fn referrer(self) -> &'a [u8] {
        self.value(Field::Referrer)
    }

    #[inline(always)]
    pub(crate) fn has_referrer(self) -> bool {
        self.batch.values[Field::Referrer][self.row].length > 0
    }

    /// Returns whether the line has a place for a referrer, filled or not.
    #[inline(always)]
    pub(crate) fn logs_referrer(self) -> bool {
        self.batch.given[Field::Referrer].has(self.row)
    }

    /// Returns whether the method is GET, or is not logged.
    #[inline(always)]
    pub(crate) fn is_get(self) -> bool {
        !self.batch.other_methods.has(self.row)
    }

    #[inline(always)]
    pub(crate) fn status(self) -> Option<u16> {
        self.batch.figures[self.row].status
    }

    #[inline(always)]
    pub(crate) fn bytes(self) -> Option<u64> {
        self.batch.figures[self.row].bytes
    }

    #[inline(always)]
    pub(crate) fn micros(self) -> Option<u64> {
        self.batch.figures[self.row].micros
    }

    #[inline(always)]
    pub(crate) fn time(self) -> Option<i64> {
        self.batch.figures[self.row].time
    }

    #[inline(always)]
    pub(crate) fn weight(self) -> u64 {
        self.batch.figures[self.row].weight
    }

    /// Returns what a page of an export earns, or `None` if its cell holds no number. Of two periods, the better counts.
    pub(crate) fn clicks(self) -> Option<u64> {
        let compared = visits(self.value(Field::ComparedClicks)).unwrap_or(0);
        visits(self.value(Field::Clicks)).map(|clicks| clicks.max(compared))
    }

    /// Returns what a row of a crawl says of its page.
    pub(crate) fn indexing(self) -> Indexing {
        let row = CrawlRow {
            host: self.host(),
            path: self.path(),
            status: self.status(),
            indexability: self.value(Field::Indexability),
            reason: self.value(Field::IndexReason),
            directives: [Field::RobotsTag, Field::RobotsHeader].map(|field| self.value(field)),
            has_noindex: self.value(Field::HasNoindex),
            canonical: self.value(Field::Canonical),
        };
        row.indexing()
    }

    /// Returns whether this is a sitemap's page with alternates or images.
    #[inline(always)]
    pub(crate) fn has_links(self) -> bool {
        !self.value(Field::Links).is_empty()
    }

    pub(crate) fn alternates(self) -> impl Iterator<Item = &'a [u8]> {
        self.links_marked(ALTERNATE_MARK)
    }

    pub(crate) fn images(self) -> impl Iterator<Item = &'a [u8]> {
        self.links_marked(IMAGE_MARK)
    }

    /// Each link is a tab, a mark for its kind, and its address.
    fn links_marked(self, mark: u8) -> impl Iterator<Item = &'a [u8]> {
        let links = self.value(Field::Links).split(|&byte| byte == b'\t');
        links.filter_map(move |link| link.strip_prefix(&[mark])).filter(|address| !address.is_empty())
    }
}
