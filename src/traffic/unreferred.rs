//! Marks the URLs of a log that shows no referrers, so that a log which does show them cannot vouch for those URLs.
//!
//! Whether a log has any referrer is known only at its end. Until a worker has seen one, it also writes each request to a
//! table of its own. [`UnreferredTable::settle`] then moves over the requests of those logs that never showed one.
//!
//! A log's layout can change in mid-file. So its lines that have no field for a referrer are a [`LogPart`] of their own.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::interner::Interner;
use super::metadata::TimeSpan;
use super::shard::ShardId;
use super::writer::Writer;
use super::{Accumulator, Cell, ClientId, HostId, StatusClass, Store, Sums, UrlTraffic};
use crate::base::cancel::CancelToken;
use crate::base::day::Day;
use crate::base::error::Result;
use crate::read::format::{Record, Syntax};
use crate::read::scan::{SourceId, Stream};

/// A log that has a place for referrers is expected to show one among this many requests.
const ENOUGH_REQUESTS: u64 = 100;
/// A CDN writes a file for each place and for an hour at most, and such a file can hold crawlers' requests alone.
const LONGER_THAN_A_PIECE_SECONDS: i64 = 2 * 3600;

/// The lines of one log that have no field for a referrer, or all its other lines.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct LogPart {
    log: SourceId,
    lacks_field: bool,
}

/// Returns whether a line's layout has no field for a referrer. JSON and tables can leave out a field that is only
/// empty, and lines with no user agent have a finding of their own.
#[inline(always)]
pub(super) fn lacks_field(stream: &Stream, record: Record) -> bool {
    !record.logs_referrer() && matches!(stream.format.syntax, Syntax::Text | Syntax::W3c) && !record.agent().is_empty()
}

/// What a part of a log has shown so far.
#[derive(Clone, Copy, Default)]
pub(super) struct ReferrerEvidence {
    pub has_referrer: bool,
    /// Whether the log has a place for referrers.
    pub has_field: bool,
    /// Whether [`lacks_field`] holds for the lines, which decides the part that they belong to.
    pub lacks_field: bool,
    pub requests: u64,
    /// The requests that would often have a referrer, which are people's.
    pub browsed: u64,
    pub times: Option<TimeSpan>,
}

impl ReferrerEvidence {
    fn add(&mut self, more: Self) {
        self.has_referrer |= more.has_referrer;
        self.has_field |= more.has_field;
        self.requests = self.requests.saturating_add(more.requests);
        self.browsed = self.browsed.saturating_add(more.browsed);
        if let Some(times) = more.times {
            self.times.get_or_insert(times).include(times);
        }
    }

    /// Returns whether the log hides referrers, and is not just a quiet piece of a larger one.
    fn hides_referrers(&self) -> bool {
        let is_long = self.times.is_some_and(|times| times.last - times.first > LONGER_THAN_A_PIECE_SECONDS);
        let is_telling = self.browsed >= ENOUGH_REQUESTS || (self.requests >= ENOUGH_REQUESTS && is_long);
        !self.has_referrer && self.requests > 0 && (!self.has_field || is_telling)
    }
}

/// The requests that wait. In this table, the client of a cell stands for the part of a log that its requests are from.
pub(super) struct UnreferredTable {
    store: Store,
    parts: Interner<ClientId, LogPart>,
}

/// One worker's part of an [`UnreferredTable`].
pub(super) struct UnreferredWriter<'t> {
    table: &'t UnreferredTable,
    pub writer: Writer<'t>,
    pub evidence: BTreeMap<LogPart, (ClientId, ReferrerEvidence)>,
    /// The log that this worker last found to have a referrer.
    referring: Option<SourceId>,
}

impl<'t> UnreferredWriter<'t> {
    /// Returns whether the worker knows that a log shows referrers, in which case it need note no more of it.
    #[inline(always)]
    pub(super) fn is_done_with(&self, log: SourceId) -> bool {
        self.referring == Some(log)
    }

    /// Notes what a line shows of its log. Returns the client of its part, unless that is known to show referrers.
    pub(super) fn note(&mut self, log: SourceId, more: ReferrerEvidence) -> Option<ClientId> {
        let part = LogPart { log, lacks_field: more.lacks_field };
        let new = || (self.table.parts.id_of(part), ReferrerEvidence::default());
        let (client, evidence) = self.evidence.entry(part).or_insert_with(new);
        evidence.add(more);
        self.referring = evidence.has_referrer.then_some(log);
        (!evidence.has_referrer).then_some(*client)
    }

    /// Notes some requests for a URL, and keeps them until it is known whether their log shows referrers.
    pub(super) fn add(&mut self, log: SourceId, more: ReferrerEvidence, host: HostId, path: &[u8], day: Option<Day>) {
        if let Some(client) = self.note(log, more) {
            let cell = Cell::new(client, StatusClass::Unknown, day, Sums::of_requests(more.requests));
            self.writer.add_unusual(host, path, cell);
        }
    }
}

impl UnreferredTable {
    pub(super) fn beside(urls: &Store) -> Self {
        Self { store: urls.sibling(), parts: Interner::new(LogPart::default()) }
    }

    pub(super) fn writer(&self) -> UnreferredWriter<'_> {
        UnreferredWriter { table: self, writer: Writer::new(&self.store), evidence: BTreeMap::new(), referring: None }
    }

    /// Adds the requests of each log that hides referrers to `urls`, as those of the client that `marker` returns.
    /// Returns those logs. If no log shows referrers, none can vouch for another, and so there is nothing to mark.
    /// `any_has_field` says whether any line at all had a field for its referrer.
    pub(super) fn settle(
        &self,
        noted: impl Iterator<Item = (LogPart, (ClientId, ReferrerEvidence))>,
        any_has_field: bool,
        marker: impl FnOnce() -> ClientId,
        urls: &Store,
        cancel: &CancelToken,
    ) -> Result<Vec<SourceId>> {
        let mut parts: BTreeMap<(LogPart, ClientId), ReferrerEvidence> = BTreeMap::new();
        let mut logs: HashMap<SourceId, ReferrerEvidence> = HashMap::default();
        for (part, (client, evidence)) in noted {
            parts.entry((part, client)).or_default().add(evidence);
            logs.entry(part.log).or_default().add(evidence);
        }
        // The lines of a lone log are noted only if they lack the field, so only `any_has_field` tells of its others.
        let is_alone = logs.len() == 1;
        let any_has_referrer = logs.values().any(|evidence| evidence.has_referrer);
        let hides = |part: LogPart, own: ReferrerEvidence| {
            let has_field = logs[&part.log].has_field || (is_alone && any_has_field);
            let is_vouched_for = any_has_referrer || (part.lacks_field && has_field);
            is_vouched_for && ReferrerEvidence { has_field, ..own }.hides_referrers()
        };
        let hiding = parts.iter().filter(|((part, _), own)| hides(*part, **own));
        let (hiding, clients): (BTreeSet<SourceId>, BTreeSet<ClientId>) =
            hiding.map(|((part, client), _)| (part.log, *client)).unzip();
        if hiding.is_empty() {
            return Ok(Vec::new());
        }
        let marker = marker();
        let new = || UrlMarker { logs: &clients, marker, writer: Writer::new(urls) };
        self.store.walk(ShardId::all().collect(), cancel, new)?;
        Ok(hiding.into_iter().collect())
    }
}

struct UrlMarker<'a> {
    logs: &'a BTreeSet<ClientId>,
    marker: ClientId,
    writer: Writer<'a>,
}

impl Accumulator for UrlMarker<'_> {
    fn observe(&mut self, url: &UrlTraffic) {
        for cell in url.cells.iter().filter(|cell| self.logs.contains(&cell.client())) {
            self.writer.add_unusual(url.host, url.path, Cell::new(self.marker, cell.status(), cell.day(), cell.sums));
        }
    }

    fn end_batch(&mut self) -> Result<()> {
        self.writer.flush()
    }

    /// Does nothing, as each batch has already gone to the table of URLs.
    fn merge(&mut self, _: Self) {}
}
