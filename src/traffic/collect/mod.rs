//! Turns each record that a worker reads into a host, a client and a cell of the table.

mod context;
mod listed;
mod referred;
mod stored;
mod today;

use std::collections::BTreeMap;
use std::hint::select_unpredictable;

pub(super) use context::ReadContext;
use context::{Sender, VisitClients};
use referred::OwnSitePrefix;
use today::{CurrentDay, RequestDate};

use super::cache::Cache;
use super::journal::{JournalEntry, JournalWriter};
use super::loads::LoadWriter;
use super::overlap::OverlapFinder;
use super::snapshot::SnapshotCounts;
use super::writer::Writer;
use super::{Cell, Client, ClientId, Dates, HostId, Metadata, StatusClass, Store, Sums};
use crate::base::day::Day;
use crate::base::error::{Error, Result};
use crate::base::spill::Spill;
use crate::read::format::{Record, RecordKind, TimeParser};
use crate::read::scan::{Sink, SourceId, Stream};
use crate::{crawler, url};

pub(super) struct Collector<'a> {
    context: &'a ReadContext<'a>,
    dates: Dates,
    writer: Writer<'a>,
    loads: LoadWriter<'a>,
    pub journal: Option<JournalWriter<'a>>,
    pub metadata: Metadata,
    pub snapshots: BTreeMap<SourceId, SnapshotCounts>,
    pub overlaps: OverlapFinder,
    senders: Cache<Sender<'a>>,
    /// The id of each host as it is logged, or `None` if it is filtered out.
    hosts: Cache<Option<HostId>>,
    visitors_by_host: Cache<Option<VisitClients>>,
    visitors_by_utm_source: Cache<Option<VisitClients>>,
    /// The client for each kind and name in a snapshot's rows.
    stored_clients: Cache<Option<stored::StoredClient>>,
    /// The last stream that had a record with no user agent, and the client of such records.
    nameless: Option<(SourceId, ClientId)>,
    today: CurrentDay,
    own_site: OwnSitePrefix,
    clock: TimeParser,
    /// A reusable buffer for a rewritten path or referrer.
    text: Vec<u8>,
    failure: Option<Error>,
}

impl<'a> Collector<'a> {
    pub(super) fn new(context: &'a ReadContext<'a>, urls: &'a Store, pairs: &'a Store, journal: &'a Spill) -> Self {
        Self {
            context,
            dates: context.options.dates,
            writer: Writer::new(urls),
            loads: LoadWriter::new(pairs),
            journal: context.options.keep_order.then(|| JournalWriter::new(journal)),
            metadata: Metadata::default(),
            snapshots: BTreeMap::new(),
            overlaps: OverlapFinder::default(),
            senders: Cache::new(),
            hosts: Cache::new(),
            visitors_by_host: Cache::new(),
            visitors_by_utm_source: Cache::new(),
            stored_clients: Cache::new(),
            nameless: None,
            today: CurrentDay::NONE,
            own_site: OwnSitePrefix::default(),
            clock: TimeParser::default(),
            text: Vec::new(),
            failure: None,
        }
    }

    pub(super) fn finish(&mut self) -> Result<()> {
        self.loads.writer.flush()?;
        self.writer.flush()
    }

    /// Counts requests, and returns their host unless they are filtered out.
    #[inline(always)]
    fn admit(&mut self, host: &[u8], date: RequestDate, sums: Sums) -> Option<HostId> {
        self.metadata.total += sums;
        if date.is_in_period
            && let Some(host) = self.host(host)
        {
            return Some(host);
        }
        self.metadata.filtered = self.metadata.filtered.saturating_add(sums.requests);
        if !date.is_in_period && date.day.is_none() {
            self.metadata.undated = self.metadata.undated.saturating_add(sums.requests);
        }
        None
    }

    #[inline(always)]
    fn host(&mut self, logged: &[u8]) -> Option<HostId> {
        if logged.is_empty() && self.context.wanted_host.is_none() {
            return Some(HostId::NONE);
        }
        *self.hosts.get(logged, |logged| self.context.host_id(logged))
    }

    /// Returns a cell, which has its day only if the client's dates are kept or the request failed. A finding names the
    /// days of failures.
    ///
    /// Where dates are kept, so is each size of `/robots.txt`: a follow-up finds the day of a deploy by them.
    #[inline(always)]
    fn cell(&self, path: &[u8], client: ClientId, status: StatusClass, day: Option<Day>, sums: Sums) -> Cell {
        let is_dated = self.dates.are_kept_for(client) | (status == StatusClass::Failure);
        let cell = Cell::new(client, status, select_unpredictable(is_dated, day, None), sums);
        if self.dates != Dates::None
            && path == url::ROBOTS_TXT
            && matches!(status, StatusClass::Ok | StatusClass::Unknown)
        {
            return cell.apart_by_size();
        }
        cell
    }

    #[inline(always)]
    fn client(&mut self, stream: &Stream, record: Record) -> ClientId {
        if record.agent().is_empty() {
            return self.nameless_client(stream);
        }
        let sender = self.senders.get(record.agent(), |agent| self.context.sender(agent));
        let Some(check) = sender.check else { return sender.unchecked };
        let is_forwarded = self.context.options.forwarded && !record.forwarded().is_empty();
        let logged = if is_forwarded { record.forwarded() } else { record.client() };
        let Some(address) = crawler::parse_address(logged) else { return sender.unchecked };
        let client = if check.addresses.contains(address) { check.verified } else { check.failed };
        self.metadata.add_checked(client, record.weight());
        client
    }

    #[inline(never)]
    fn nameless_client(&mut self, stream: &Stream) -> ClientId {
        if let Some((source, client)) = self.nameless
            && source == stream.id
        {
            return client;
        }
        let is_export = stream.format.content == RecordKind::Urls;
        let client = self.context.clients.id_of(if is_export { Client::Listed } else { Client::Blank(stream.id) });
        self.nameless = Some((stream.id, client));
        client
    }
}

impl Sink for Collector<'_> {
    #[inline(always)]
    fn record(&mut self, stream: &Stream, line: u64, record: Record) {
        let date = self.date(record.time());
        self.metadata.has_bytes |= record.bytes().is_some();
        self.metadata.has_referrers |= record.logs_referrer() & !record.agent().is_empty();
        self.metadata.has_response_times |= record.micros().is_some();
        let sums = Sums {
            requests: record.weight(),
            bytes: record.bytes().unwrap_or(0),
            micros: record.micros().unwrap_or(0),
        };
        let is_listed = record.agent().is_empty() && stream.format.content == RecordKind::Urls;
        let host = if is_listed {
            self.admit_listed(record.host(), date, sums)
        } else {
            self.admit(record.host(), date, sums)
        };
        let Some(host) = host else { return };
        if is_listed && record.has_links() {
            self.add_listed_images(host, record);
        }
        if stream.is_one_of_several && !is_listed {
            self.overlaps.add_request(stream.id, host, record);
        }
        let client = self.client(stream, record);
        if let Some(journal) = &mut self.journal {
            journal.add(stream.id, &JournalEntry { line, client, host, path: record.path() });
        }
        let cell = self.cell(record.path(), client, StatusClass::of(record.status()), date.day, sums);
        if self.may_be_referred(record, client) {
            self.add_referred(host, record, cell, date.day);
        } else {
            self.writer.add_one(host, record.path(), cell);
        }
    }

    fn stored(&mut self, stream: &Stream, line: u64, row: &[u8]) {
        if let Err(cause) = self.add_stored(stream, row) {
            let place = format!("{}:{line}", stream.name);
            self.failure.get_or_insert(Error::input(place, format!("the snapshot cannot be read: {cause}")));
        }
    }

    fn check(&mut self) -> Result<()> {
        self.close_day();
        if let Some(journal) = &mut self.journal {
            journal.end_chunk()?;
        }
        match self.failure.take() {
            Some(failure) => Err(failure),
            None => self.writer.check().and(self.loads.writer.check()),
        }
    }
}
