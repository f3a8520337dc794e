//! Merges what all exports say of one URL, and moves the result to the table of URLs.
//!
//! Merging a result again with other rows gives what merging all rows at once does, so a snapshot can hold results.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{ExportCounts, ExportTable, RowOrigin};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::id::TiVec;
use crate::base::sort::StableSort;
use crate::base::wording;
use crate::read::format::SideTable;
use crate::read::scan::{Scanned, SourceId};
use crate::traffic::interner::Interner;
use crate::traffic::shard::ShardId;
use crate::traffic::writer::Writer;
use crate::traffic::{Accumulator, Cell, Client, ClientId, HostId, ListedBy, StatusClass, Store, Sums, UrlTraffic};
use crate::url;

/// A path with no host is taken to be on the host that has this share of the other rows.
const MAIN_HOST_SHARE: f64 = 0.9;

/// A crawl is whole if it has this share of the pages with clicks. The rest may be old, or on other hosts.
const WHOLE_CRAWL_SHARE: f64 = 0.75;

/// What the merged exports come to.
#[derive(Clone, Copy, Default)]
pub(in crate::traffic) struct MergedExports {
    /// The sums that their rows count for.
    pub listed: Sums,
    /// The URLs that a table of clicks lists, and those of them that a crawl lists too.
    clicked_urls: u64,
    crawled_clicked_urls: u64,
}

impl MergedExports {
    fn add(&mut self, other: Self) {
        self.listed += other.listed;
        self.clicked_urls += other.clicked_urls;
        self.crawled_clicked_urls += other.crawled_clicked_urls;
    }

    /// Returns whether the tables of clicks show that the crawl did not stop early.
    pub(in crate::traffic) fn has_whole_crawl(self) -> bool {
        wording::share(self.crawled_clicked_urls, self.clicked_urls) >= WHOLE_CRAWL_SHARE
    }
}

/// What merging needs to know of the input as a whole.
pub(in crate::traffic) struct ExportMerge<'a> {
    pub scanned: &'a Scanned,
    /// The sources whose rows have a weight, if any input has one. The rows of other sources then weigh nothing.
    pub weighted: Option<BTreeSet<SourceId>>,
    pub clients: &'a Interner<ClientId, Client>,
    pub urls: &'a Store,
    pub cancel: &'a CancelToken,
}

impl ExportMerge<'_> {
    /// Adds the exports to the table of URLs.
    pub(in crate::traffic) fn run(&self, table: ExportTable, counts: &ExportCounts) -> Result<MergedExports> {
        let ExportTable { with_host, without_host, origins } = table;
        let mut stores = vec![&with_host];
        match counts.main_host() {
            Some(host) if without_host.size() > 0 => {
                let new = || HostFiller { host, writer: Writer::new(&with_host) };
                without_host.walk(ShardId::all().collect(), self.cancel, new)?;
            }
            _ => stores.push(&without_host),
        }
        let origins = origins.into_values();
        let describes_pages =
            |origin: &RowOrigin| matches!(origin.client, Client::Listed(kind) if kind.describes_pages());
        let counts_urls = self.weighted.is_none() && origins.iter().any(describes_pages);
        let new = || UrlMerger {
            merge: self,
            origins: &origins,
            counts_urls,
            writer: Writer::new(self.urls),
            ids: HashMap::default(),
            totals: MergedExports::default(),
        };
        let mut totals = MergedExports::default();
        for store in stores.into_iter().filter(|store| store.size() > 0) {
            totals.add(store.walk(ShardId::all().collect(), self.cancel, new)?.totals);
        }
        Ok(totals)
    }
}

impl ExportCounts {
    fn main_host(&self) -> Option<HostId> {
        let mut named = self.cells_by_host.iter().filter(|(host, _)| **host != HostId::NONE);
        let all: u64 = named.clone().map(|(_, cells)| cells).sum();
        named.find(|(_, cells)| **cells as f64 >= MAIN_HOST_SHARE * all as f64).map(|(host, _)| *host)
    }
}

/// Moves the rows that name no host to a host.
struct HostFiller<'s> {
    host: HostId,
    writer: Writer<'s>,
}

impl Accumulator for HostFiller<'_> {
    fn observe(&mut self, url: &UrlTraffic) {
        self.writer.add(self.host, url.path, url.cells, &[]);
    }

    fn end_batch(&mut self) -> Result<()> {
        self.writer.flush()
    }

    /// Does nothing, as each batch has already gone to the other table.
    fn merge(&mut self, _: Self) {}
}

/// One thing that one file says of a URL.
struct Statement {
    origin: RowOrigin,
    status: StatusClass,
    cell: Cell,
}

impl Statement {
    fn is_a_listing(&self) -> bool {
        matches!(self.origin.client, Client::Listed(_))
    }
}

struct UrlMerger<'a> {
    merge: &'a ExportMerge<'a>,
    origins: &'a TiVec<ClientId, RowOrigin>,
    /// Whether each URL counts once. Otherwise each row counts, by its weight.
    counts_urls: bool,
    writer: Writer<'a>,
    ids: HashMap<Client, ClientId>,
    totals: MergedExports,
}

impl Accumulator for UrlMerger<'_> {
    fn observe(&mut self, url: &UrlTraffic) {
        let mut statements: Vec<Statement> = url.cells.iter().map(|&cell| self.statement(cell)).collect();
        settle_the_slash(&mut statements);
        statements.stable_sort_by(|one, other| {
            let key = |own: &Statement| (own.origin.has_slash, own.origin.clone(), own.status as u8, own.cell.day());
            key(one).cmp(&key(other))
        });
        for own in statements.chunk_by(|one, other| one.origin.has_slash == other.origin.has_slash) {
            let with_slash = own[0].origin.has_slash.then(|| url::with_final_slash(url.path));
            let cells = self.merged(own);
            self.writer.add(url.host, with_slash.as_deref().unwrap_or(url.path), &cells, &[]);
        }
    }

    fn end_batch(&mut self) -> Result<()> {
        self.writer.flush()
    }

    fn merge(&mut self, other: Self) {
        self.totals.add(other.totals);
    }
}

impl UrlMerger<'_> {
    fn statement(&self, mut cell: Cell) -> Statement {
        let mut origin = self.origins[cell.client()].clone();
        let mut status = cell.status();
        if let Client::Listed(listed_by) = &mut origin.client {
            if let Some(SideTable::Reason(indexing, code)) = self.merge.scanned.source(origin.source).notes.side_table {
                *listed_by = ListedBy::Crawl(indexing);
                status = StatusClass::of(code);
            }
            if self.merge.weighted.as_ref().is_some_and(|weighted| !weighted.contains(&origin.source)) {
                cell.sums.requests = 0;
            }
        }
        Statement { origin, status, cell }
    }

    /// Returns the cells of one URL. Its statements are sorted by their clients, and then by their sources.
    fn merged(&mut self, statements: &[Statement]) -> Vec<Cell> {
        // The http and https forms of a URL are one here, and the page is the one that works. `StatusClass` has
        // success before the redirects and failures.
        let statuses = statements.iter().map(|own| own.status).filter(|status| *status != StatusClass::Unknown);
        let known_status = statuses.min_by_key(|status| *status as u8).unwrap_or(StatusClass::Unknown);
        let indexing = statements.iter().filter_map(|own| own.origin.client.indexing()).max();
        let is_clicked = statements.iter().any(|own| match own.origin.client {
            Client::Listed(ListedBy::Clicks(_)) | Client::Clicks(_) => true,
            Client::Listed(ListedBy::PlainList) => self.merge.weighted.is_some(),
            _ => false,
        });
        self.totals.clicked_urls += u64::from(is_clicked);
        self.totals.crawled_clicked_urls += u64::from(is_clicked && indexing.is_some());
        let mut cells = Vec::new();
        let mut is_counted = false;
        for alike in statements.chunk_by(|one, other| one.origin.client == other.origin.client) {
            let client = &alike[0].origin.client;
            let Client::Listed(listed_by) = *client else {
                // These are the URL's clicks, or the mark that it may lack a slash. Tables overlap, or count the same
                // visits in another way, so the highest figure stands for all.
                let of_files = alike.chunk_by(|one, other| one.origin.source == other.origin.source);
                let sum = |own: &[Statement]| own.iter().map(|one| one.cell.sums.requests).fold(0, u64::saturating_add);
                let most = Sums::of_requests(of_files.map(sum).max().unwrap_or(0).min(Sums::LIMIT));
                cells.push(Cell::new(self.id_of(client), StatusClass::Ok, None, most));
                continue;
            };
            let listed_by = match listed_by {
                ListedBy::Crawl(_) => ListedBy::Crawl(indexing.unwrap_or_default()),
                other => other,
            };
            let id = self.id_of(&Client::Listed(listed_by));
            for Statement { status, cell, .. } in alike {
                let mut sums = cell.sums;
                if self.counts_urls {
                    sums.requests = u64::from(!std::mem::replace(&mut is_counted, true));
                }
                let status = if self.counts_urls || *status == StatusClass::Unknown { known_status } else { *status };
                self.totals.listed += sums;
                cells.push(Cell::new(id, status, cell.day(), sums));
            }
        }
        cells
    }

    fn id_of(&mut self, client: &Client) -> ClientId {
        *self.ids.entry(client.clone()).or_insert_with(|| self.merge.clients.id_of(client.clone()))
    }
}

/// Decides which form a path has whose final slash may have been dropped, if other files list only one form as working.
fn settle_the_slash(statements: &mut Vec<Statement>) {
    let is_a_marker = |own: &Statement| own.origin.client == Client::SlashUnsure;
    let unsure: Vec<SourceId> = statements.iter().filter(|own| is_a_marker(own)).map(|own| own.origin.source).collect();
    if unsure.is_empty() {
        return;
    }
    let is_unsure = |own: &Statement| {
        matches!(own.origin.client, Client::Clicks(_) | Client::Listed(ListedBy::Clicks(_)))
            && !own.origin.has_slash
            && unsure.contains(&own.origin.source)
    };
    let is_listed = |has_slash: bool| {
        let sure = statements.iter().filter(|own| own.is_a_listing() && !is_unsure(own));
        let mut of_the_form = sure.filter(|own| own.origin.has_slash == has_slash);
        of_the_form.any(|own| matches!(own.status, StatusClass::Ok | StatusClass::Unknown))
    };
    let has_slash = is_listed(true);
    if has_slash != is_listed(false) {
        statements.retain(|own| !is_a_marker(own));
        statements.iter_mut().filter(|own| is_unsure(own)).for_each(|own| own.origin.has_slash = has_slash);
    }
}
