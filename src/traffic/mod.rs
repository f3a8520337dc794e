//! The table that sums requests by URL, and the code that fills it. Nothing here knows any robots.txt.
//!
//! `collect` turns records into cells, a `writer` packs them into the shards of the `store`, and an `aggregator` adds
//! them up by URL. The rows of `exports` are merged before they join them. `walk` is the one way to read the table, and
//! `privacy` says what of it may be written down.

mod aggregator;
mod cache;
mod cell;
mod client;
mod collect;
mod entry;
mod exports;
mod forgery;
pub(crate) mod inspect;
mod interner;
mod journal;
mod loads;
mod metadata;
mod options;
mod overlap;
mod page_sample;
mod path_list;
mod privacy;
mod proxy;
mod read;
mod segments;
mod served;
mod shard;
mod snapshot;
mod store;
#[cfg(test)]
mod tests;
mod unreferred;
mod walk;
mod writer;

use std::fmt;

pub(crate) use cell::{Cell, StatusClass, Sums, UrlTraffic};
pub(crate) use client::{Client, ClientId, Engine, Forger, ListedBy, Verification, Visit};
pub(crate) use exports::ClickTable;
pub(crate) use journal::{Journal, JournalPart};
pub(crate) use metadata::{Metadata, TimeSpan};
pub use options::{Dates, ReadOptions};
pub(crate) use page_sample::{Page, start_of_missing_pages};
pub(crate) use path_list::PathList;
pub(crate) use privacy::{LoggedPath, Proof, PublicPaths, Publicity, ShownPath};
use proxy::AddressChecks;
pub use read::parse_only;
pub(crate) use served::ServedFile;
use store::Store;
pub(crate) use walk::{Accumulator, Coverage};

use crate::base::id::{TiSlice, TiVec, id};
use crate::base::spill::Spill;
use crate::read::scan::{Scanned, Source, SourceId};
use crate::read::warning::Warning;

id! {
    pub(crate) struct HostId;
}

impl HostId {
    /// The host of requests that name none. Its name is empty.
    const NONE: Self = Self(0);
}

/// Requests summed by host, URL and client. Read it once, and [`replay`](crate::replay()) any number of drafts on it.
pub struct Traffic {
    store: Store,
    hosts: TiVec<HostId, String>,
    /// Several ids may stand for one client.
    clients: TiVec<ClientId, Client>,
    /// For each client, what its request for a URL proves about that URL.
    proofs: TiVec<ClientId, Proof>,
    proxied: Option<AddressChecks>,
    metadata: Metadata,
    scanned: Scanned,
    dates: Dates,
    journal: Option<Journal>,
}

/// How many lines the input had, and how many of them were records or could not be read.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(crate) struct LineCounts {
    pub lines: u64,
    pub records: u64,
    pub unreadable: u64,
}

impl Traffic {
    /// Returns each file, archive member and sheet, in the order of the input.
    pub fn sources(&self) -> &[Source] {
        &self.scanned.sources
    }

    /// What a user should know about how the input was read, such as the first unreadable lines.
    pub fn warnings(&self) -> &[Warning] {
        &self.scanned.warnings
    }

    /// For each file that is cut short or corrupt, its name and the cause. The traffic holds what came before.
    pub fn damage(&self) -> &[String] {
        &self.scanned.damage
    }

    pub(crate) fn hosts(&self) -> &TiSlice<HostId, String> {
        &self.hosts
    }

    /// Returns the hosts, without the empty one of requests that name none.
    pub(crate) fn named_hosts(&self) -> impl Iterator<Item = &String> {
        self.hosts.iter().filter(|host| !host.is_empty())
    }

    pub(crate) fn clients(&self) -> &TiSlice<ClientId, Client> {
        &self.clients
    }

    /// Returns the kinds of export that list URLs. A kind can come more than once.
    pub(crate) fn lists(&self) -> impl Iterator<Item = ListedBy> {
        self.clients.iter().filter_map(|client| if let Client::Listed(kind) = client { Some(*kind) } else { None })
    }

    /// Returns the counts of address checks if the log seems to be from behind a proxy. No request then counts as
    /// spoofed.
    pub(crate) fn proxied(&self) -> Option<AddressChecks> {
        self.proxied
    }

    pub(crate) fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    pub(crate) fn dates(&self) -> Dates {
        self.dates
    }

    pub(crate) fn journal(&self) -> Option<&Journal> {
        self.journal.as_ref()
    }

    pub(crate) fn line_counts(&self) -> LineCounts {
        let sum = |count: fn(&Source) -> u64| self.sources().iter().map(count).fold(0, u64::saturating_add);
        LineCounts {
            lines: sum(|source| source.lines),
            records: sum(|source| source.records),
            unreadable: sum(|source| source.unreadable),
        }
    }

    pub(crate) fn source(&self, id: SourceId) -> &Source {
        self.scanned.source(id)
    }

    /// Returns the bytes that an analysis may keep in memory beside the table.
    pub(crate) fn spare_memory(&self) -> usize {
        self.store.spare_memory()
    }

    /// Returns temporary storage for what an analysis cannot keep in memory.
    pub(crate) fn new_spill(&self) -> Spill {
        self.store.new_spill()
    }
}

impl fmt::Debug for Traffic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Traffic").field("requests", &self.metadata.total.requests).finish_non_exhaustive()
    }
}
