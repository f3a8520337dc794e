//! Holds the rows of exports and sitemaps until all are read, and then merges what they say of each URL.
//!
//! A crawl, a table of clicks and a sitemap describe the same pages, so their rows must not simply add up. They wait in
//! a table of their own, in which the client of a cell stands for a [`RowOrigin`]. `merge` moves them to the table of
//! URLs, and `click_table` says how far each table of clicks can be trusted.

mod click_table;
mod merge;

use click_table::ClickCells;
pub(crate) use click_table::ClickTable;
use foldhash::HashMap;
pub(super) use merge::ExportMerge;

use super::interner::Interner;
use super::writer::Writer;
use super::{Cell, Client, ClientId, HostId, StatusClass, Store, Sums};
use crate::base::day::Day;
use crate::base::error::Result;
use crate::read::scan::SourceId;
use crate::url;

/// Which file says what about a URL.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct RowOrigin {
    client: Client,
    source: SourceId,
    /// Whether the path has a final slash. The table's key lacks it, so that both forms of a path meet.
    has_slash: bool,
}

pub(super) struct ExportTable {
    with_host: Store,
    without_host: Store,
    origins: Interner<ClientId, RowOrigin>,
}

impl ExportTable {
    pub(super) fn beside(urls: &Store) -> Self {
        let unused = RowOrigin { client: Client::Person, source: SourceId::default(), has_slash: false };
        Self { with_host: urls.sibling(), without_host: urls.sibling(), origins: Interner::new(unused) }
    }
}

/// What the workers have seen of the exports, beyond their cells.
#[derive(Default)]
pub(super) struct ExportCounts {
    cells_by_host: HashMap<HostId, u64>,
    click_cells: HashMap<SourceId, ClickCells>,
}

impl ExportCounts {
    pub(super) fn merge(&mut self, other: Self) {
        other.cells_by_host.into_iter().for_each(|(host, cells)| *self.cells_by_host.entry(host).or_default() += cells);
        other.click_cells.into_iter().for_each(|(source, more)| self.click_cells.entry(source).or_default().add(more));
    }
}

/// One row of an export or of a snapshot, without what it says.
#[derive(Clone, Copy)]
pub(super) struct ExportRow<'r> {
    pub source: SourceId,
    pub host: HostId,
    pub path: &'r [u8],
    pub status: StatusClass,
    pub day: Option<Day>,
}

/// One worker's part of an [`ExportTable`].
pub(super) struct ExportWriter<'t> {
    table: &'t ExportTable,
    with_host: Writer<'t>,
    without_host: Writer<'t>,
    ids: HashMap<RowOrigin, ClientId>,
    pub counts: ExportCounts,
}

impl<'t> ExportWriter<'t> {
    pub(super) fn new(table: &'t ExportTable) -> Self {
        Self {
            table,
            with_host: Writer::new(&table.with_host),
            without_host: Writer::new(&table.without_host),
            ids: HashMap::default(),
            counts: ExportCounts::default(),
        }
    }

    /// Adds one thing that a row says of its URL.
    pub(super) fn add(&mut self, row: ExportRow, client: Client, sums: Sums) {
        let without_slash = url::without_final_slash(row.path);
        let origin = RowOrigin { client, source: row.source, has_slash: without_slash.is_some() };
        let id = *self.ids.entry(origin).or_insert_with_key(|origin| self.table.origins.id_of(origin.clone()));
        *self.counts.cells_by_host.entry(row.host).or_default() += 1;
        let writer = if row.host == HostId::NONE { &mut self.without_host } else { &mut self.with_host };
        let path = without_slash.as_deref().unwrap_or(row.path);
        writer.add_unusual(row.host, path, Cell::new(id, row.status, row.day, sums));
    }

    /// Notes one cell of a column of clicks, which is `None` if it holds no number.
    pub(super) fn note_clicks(&mut self, source: SourceId, clicks: Option<u64>) {
        self.counts.click_cells.entry(source).or_default().add(ClickCells::of(clicks));
    }

    pub(super) fn check(&mut self) -> Result<()> {
        self.with_host.check().and(self.without_host.check())
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.with_host.flush().and(self.without_host.flush())
    }
}
