//! Turns each record that a worker reads into a host, a client and a cell of the table.

mod addresses;
mod context;
mod days;
mod fetches;
mod listed;
mod referred;
mod stored;
mod today;
mod visits;

use std::collections::BTreeMap;
use std::hint::select_unpredictable;

use addresses::CheckedAddresses;
pub(super) use context::ReadContext;
use context::{Sender, VisitClients};
pub(super) use days::DaysBySource;
use referred::OwnSitePrefix;
use today::{CurrentDay, RequestDate};

use super::cache::Cache;
use super::exports::{ExportTable, ExportWriter};
use super::forgery::DoubtedVisits;
use super::journal::{JournalEntry, JournalWriter};
use super::loads::LoadWriter;
use super::metadata::TimeSpan;
use super::overlap::OverlapFinder;
use super::snapshot::SnapshotCounts;
use super::unreferred::{self, ReferrerEvidence, UnreferredTable, UnreferredWriter};
use super::writer::Writer;
use super::{Cell, Client, ClientId, Dates, HostId, Metadata, ReadOptions, StatusClass, Store, Sums};
use crate::base::day::Day;
use crate::base::error::{Error, Result};
use crate::base::spill::Spill;
use crate::read::format::{Record, RecordKind, TimeParser};
use crate::read::scan::{Sink, SourceId, Stream};

/// Where the workers put what they collect. All but the journal end up in the table of `urls`.
pub(super) struct Tables {
    pub urls: Store,
    /// The pairs of an asset and a page that loads it.
    pub pairs: Store,
    pub unreferred: UnreferredTable,
    pub exports: ExportTable,
    /// An empty list, of which each worker gets a clone.
    pub doubted: DoubtedVisits,
    pub journal: Spill,
}

impl Tables {
    pub(super) fn new(options: &ReadOptions) -> Self {
        let urls = Store::new(options.memory, &options.temp_dir);
        Self {
            pairs: urls.sibling(),
            unreferred: UnreferredTable::beside(&urls),
            exports: ExportTable::beside(&urls),
            doubted: DoubtedVisits::new(&urls),
            journal: urls.new_spill(),
            urls,
        }
    }
}

pub(super) struct Collector<'a> {
    context: &'a ReadContext<'a>,
    dates: Dates,
    /// Whether the current stream needs [`Self::note_request`] for a line that has a field for its referrer.
    notes_each_request: bool,
    writer: Writer<'a>,
    loads: LoadWriter<'a>,
    pub journal: Option<JournalWriter<'a>>,
    pub metadata: Metadata,
    pub days: DaysBySource,
    pub snapshots: BTreeMap<SourceId, SnapshotCounts>,
    pub overlaps: OverlapFinder,
    pub doubted: DoubtedVisits,
    pub unreferred: UnreferredWriter<'a>,
    export_table: &'a ExportTable,
    /// The writer is made for the first row of an export, as most runs have none.
    pub exports: Option<Box<ExportWriter<'a>>>,
    pub addresses: CheckedAddresses,
    senders: Cache<Sender<'a>>,
    /// The id of each host as it is logged, or `None` if it is filtered out.
    hosts: Cache<Option<HostId>>,
    visitors_by_host: Cache<Option<VisitClients>>,
    visitors_by_utm_source: Cache<Option<VisitClients>>,
    /// The clients of each ad network and shopping service, by its key.
    visitors_by_key: Cache<VisitClients>,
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
    pub(super) fn new(context: &'a ReadContext<'a>, tables: &'a Tables) -> Self {
        Self {
            context,
            dates: context.options.dates,
            notes_each_request: false,
            writer: Writer::new(&tables.urls),
            loads: LoadWriter::new(&tables.pairs),
            journal: context.options.keep_order.then(|| JournalWriter::new(&tables.journal)),
            metadata: Metadata::default(),
            days: DaysBySource::default(),
            snapshots: BTreeMap::new(),
            overlaps: OverlapFinder::default(),
            doubted: tables.doubted.clone(),
            unreferred: tables.unreferred.writer(),
            export_table: &tables.exports,
            exports: None,
            addresses: CheckedAddresses::default(),
            senders: Cache::new(),
            hosts: Cache::new(),
            visitors_by_host: Cache::new(),
            visitors_by_utm_source: Cache::new(),
            visitors_by_key: Cache::new(),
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
        self.unreferred.writer.flush()?;
        self.exports.iter_mut().try_for_each(|exports| exports.flush())?;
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
    #[inline(always)]
    fn cell(&self, client: ClientId, status: StatusClass, day: Option<Day>, sums: Sums) -> Cell {
        let is_dated = self.dates.are_kept_for(client) | (status == StatusClass::Failure);
        Cell::new(client, status, select_unpredictable(is_dated, day, None), sums)
    }

    #[inline(always)]
    fn client(&mut self, stream: &Stream, record: Record, agent: &[u8], day: Option<Day>) -> ClientId {
        if agent.is_empty() {
            return self.nameless_client(stream);
        }
        let sender = self.senders.get(agent, |agent| self.context.sender(agent));
        let Some(check) = sender.check else { return sender.unchecked };
        self.check_address(check, self.address(record), day, record.weight())
    }

    /// Returns the client's address as it is logged, which may be empty.
    #[inline(always)]
    fn address<'r>(&self, record: Record<'r>) -> &'r [u8] {
        let is_forwarded = self.context.options.forwarded && !record.forwarded().is_empty();
        if is_forwarded { record.forwarded() } else { record.client() }
    }

    /// Keeps what only some runs need of a request: its place in the journal, and what tells logs apart.
    #[inline(never)]
    fn note_request(
        &mut self,
        stream: &Stream,
        line: u64,
        record: Record,
        host: HostId,
        client: ClientId,
        day: Option<Day>,
    ) {
        if stream.is_one_of_several {
            self.overlaps.add_request(stream.id, host, record);
        }
        if unreferred::lacks_field(stream, record)
            || (stream.is_one_of_several && !self.unreferred.is_done_with(stream.id))
        {
            self.note_unreferred(stream, host, record, client, day);
        }
        if let Some(journal) = &mut self.journal {
            journal.add(stream.id, &JournalEntry { line, client, host, path: record.path() });
        }
    }

    /// Notes a request of a log that has not shown this worker a referrer yet, or whose line has no field for one.
    #[inline(never)]
    fn note_unreferred(&mut self, stream: &Stream, host: HostId, record: Record, client: ClientId, day: Option<Day>) {
        let evidence = ReferrerEvidence {
            has_referrer: !record.referrer().is_empty() && !record.agent().is_empty(),
            has_field: record.logs_referrer(),
            lacks_field: unreferred::lacks_field(stream, record),
            requests: record.weight(),
            browsed: if client == ClientId::PERSON { record.weight() } else { 0 },
            times: record.time().map(TimeSpan::at),
        };
        self.unreferred.add(stream.id, evidence, host, record.path(), day.filter(|_| self.dates == Dates::All));
    }

    #[inline(never)]
    fn nameless_client(&mut self, stream: &Stream) -> ClientId {
        if let Some((source, client)) = self.nameless
            && source == stream.id
        {
            return client;
        }
        let client = self.context.clients.id_of(Client::Blank(stream.id));
        self.nameless = Some((stream.id, client));
        client
    }
}

impl Sink for Collector<'_> {
    #[inline(always)]
    fn record(&mut self, stream: &Stream, line: u64, record: Record) {
        let date = self.date(record.time());
        let sums = Sums {
            requests: record.weight(),
            bytes: record.bytes().unwrap_or(0),
            micros: record.micros().unwrap_or(0),
        };
        let agent = record.agent();
        if agent.is_empty() && stream.format.content == RecordKind::Urls {
            return self.add_listed(stream, line, record, date, sums);
        }
        let Some(host) = self.admit(record.host(), date, sums) else { return };
        let client = self.client(stream, record, agent, date.day);
        if self.notes_each_request | !record.logs_referrer() {
            self.note_request(stream, line, record, host, client, date.day);
        }
        let mut cell = self.cell(client, StatusClass::of(record.status()), date.day, sums);
        let path = record.path();
        if self.keeps_fetch(path) {
            cell = self.logged_fetch(host, record, cell);
        }
        self.add_request(host, record, path, cell, date.day);
    }

    fn start_chunk(&mut self, stream: &Stream) {
        self.notes_each_request = stream.is_one_of_several || self.journal.is_some();
        self.days.start_chunk(stream, &self.metadata);
    }

    fn stored(&mut self, stream: &Stream, line: u64, row: &[u8]) {
        if let Err(cause) = self.add_stored(stream, row) {
            let place = format!("{}:{line}", stream.name);
            self.failure.get_or_insert(Error::input(place, format!("the snapshot cannot be read: {cause}")));
        }
    }

    fn check(&mut self) -> Result<()> {
        self.close_day();
        self.days.end_chunk(&mut self.metadata);
        if let Some(journal) = &mut self.journal {
            journal.end_chunk()?;
        }
        self.exports.iter_mut().try_for_each(|exports| exports.check())?;
        match self.failure.take() {
            Some(failure) => Err(failure),
            None => self.writer.check().and(self.loads.writer.check()).and(self.unreferred.writer.check()),
        }
    }
}
