//! One worker's share of filling the table: each record to a host, a client and a cell.

mod context;
mod referred;
mod stored;
mod today;

use std::collections::BTreeMap;
use std::hint::select_unpredictable;

pub(super) use context::Context;
use context::Sender;
use today::Today;

use super::Dates;
use super::cache::Cache;
use super::cell::{Cell, Client, Facet, Outcome, Sums};
use super::facts::Facts;
use super::journal::JournalWriter;
use super::snapshot::Seen;
use super::store::Writer;
use super::sum::Summer;
use crate::day::Day;
use crate::error::{Error, Result};
use crate::format::{Clock, Content, Record};
use crate::scan::{Sink, SourceId, Stream};
use crate::{crawler, url};

/// The id of [`Client::Person`].
const PERSON: u32 = 0;

pub(super) struct Collector<'a> {
    context: &'a Context<'a>,
    writer: Writer<'a>,
    pub journal: Option<JournalWriter>,
    pub facts: Facts,
    pub snapshots: BTreeMap<SourceId, Seen>,
    agents: Cache<Sender<'a>>,
    /// `None` is a host that is filtered out.
    hosts: Cache<Option<u32>>,
    /// For a referrer's host, the client of its search engine's landings.
    engines: Cache<Option<u32>>,
    stored_clients: Cache<Option<u32>>,
    /// The client of the current stream's records that have no user agent.
    nameless: Option<(SourceId, u32)>,
    today: Today,
    /// The lowest client id whose requests are kept by day.
    first_dated: u32,
    /// CSS and JavaScript are few files with many requests, each with its page, so they are summed here first.
    assets: Summer,
    /// The scheme and host, with a `/`, of the last referrer that was no search engine.
    own_site: Vec<u8>,
    clock: Clock,
    text: Vec<u8>,
    failure: Option<Error>,
}

impl<'a> Collector<'a> {
    pub(super) fn new(context: &'a Context<'a>, writer: Writer<'a>, journal: Option<JournalWriter>) -> Self {
        let (agents, hosts, engines, stored_clients) = (Cache::new(), Cache::new(), Cache::new(), Cache::new());
        let (facts, snapshots, nameless, assets, own_site, clock, text, failure) = Default::default();
        let first_dated = match context.options.dates {
            Dates::None => u32::MAX,
            Dates::OfBots => PERSON + 1,
            Dates::All => PERSON,
        };
        Self {
            context,
            writer,
            journal,
            facts,
            snapshots,
            agents,
            hosts,
            engines,
            stored_clients,
            nameless,
            today: Today::NONE,
            first_dated,
            assets,
            own_site,
            clock,
            text,
            failure,
        }
    }

    /// Sends what is still held.
    pub(super) fn finish(&mut self) -> Result<()> {
        self.writer.add_all(&mut self.assets);
        self.writer.finish()
    }

    /// Counts requests, and gives their host unless they are filtered out.
    #[inline(always)]
    fn admit(&mut self, host: &[u8], (day, is_in_period): (Option<Day>, bool), sums: Sums) -> Option<u32> {
        self.facts.total += sums;
        let host = match host {
            _ if !is_in_period => None,
            b"" if self.context.host.is_none() => Some(0),
            _ => *self.hosts.get(host, |host| self.context.host_id(host)),
        };
        if host.is_none() {
            self.facts.filtered = self.facts.filtered.saturating_add(sums.requests);
            self.facts.undated =
                self.facts.undated.saturating_add(if is_in_period || day.is_some() { 0 } else { sums.requests });
        }
        host
    }

    #[inline(always)]
    fn facet(&self, client: u32, outcome: Outcome, day: Option<Day>) -> Facet {
        Facet::new(client, outcome as u8, select_unpredictable(client >= self.first_dated, day, None))
    }

    #[inline(always)]
    fn client(&mut self, stream: &Stream, record: &Record) -> u32 {
        if record.agent.is_empty() {
            return self.nameless_client(stream);
        }
        let sender = self.agents.get(record.agent, |agent| self.context.sender(agent));
        let Some((addresses, verified, failed)) = sender.check else { return sender.client };
        let forwarded = self.context.options.forwarded && !record.forwarded.is_empty();
        let Some(address) = crawler::parse_address(if forwarded { record.forwarded } else { record.client }) else {
            return sender.client;
        };
        let client = if addresses.contains(address) { verified } else { failed };
        self.facts.add_checked(client, record.weight);
        client
    }

    #[inline(never)]
    fn nameless_client(&mut self, stream: &Stream) -> u32 {
        if self.nameless.is_none_or(|(id, _)| id != stream.id) {
            let client = if stream.format.content == Content::Urls { Client::Listed } else { Client::Blank(stream.id) };
            self.nameless = Some((stream.id, self.context.clients.of(client)));
        }
        self.nameless.map_or(PERSON, |(_, client)| client)
    }
}

impl Sink for Collector<'_> {
    #[inline(always)]
    fn record(&mut self, stream: &Stream, line: u64, record: &Record) {
        let date @ (day, _) = self.date(record.time);
        self.facts.has_bytes |= record.bytes.is_some();
        self.facts.has_referrers |= record.logs_referrer;
        self.facts.has_response_times |= record.micros.is_some();
        let sums =
            Sums { requests: record.weight, bytes: record.bytes.unwrap_or(0), micros: record.micros.unwrap_or(0) };
        let Some(host) = self.admit(record.host, date, sums) else { return };
        let client = self.client(stream, record);
        if let Some(journal) = &mut self.journal {
            journal.add(stream.id, line, client, host, record.path);
        }
        let cell = Cell { facet: self.facet(client, Outcome::of(record.status), day), sums };
        if !record.referrer.is_empty()
            && (url::may_be_code(record.path) || !self.is_own_site(record.referrer))
            && client == PERSON
            && record.is_get
            && matches!(record.status, None | Some(200 | 304))
        {
            self.add_referred(host, record.path, record.referrer, cell);
        } else {
            self.writer.add_one(host, record.path, cell);
        }
    }

    fn stored(&mut self, stream: &Stream, line: u64, row: &[u8]) {
        if let Err(cause) = self.add_stored(stream, row) {
            self.failure.get_or_insert(Error::input(
                format!("{}:{line}", stream.name),
                format!("the snapshot cannot be read: {cause}"),
            ));
        }
    }

    fn check(&mut self) -> Result<()> {
        self.close_day();
        self.failure.take().map_or_else(|| self.writer.check(), Err)
    }
}
