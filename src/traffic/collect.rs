//! One worker's share of filling the table: each record to a host, a client and a cell.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::cell::{Cell, Check, Client, Facet, Ids, Outcome, Sums};
use super::facts::Facts;
use super::journal::JournalWriter;
use super::snapshot::{self, Row, Seen};
use super::store::Writer;
use super::{Dates, ReadOptions};
use crate::crawler::{self, Addresses, Catalogue, Identity};
use crate::day::Day;
use crate::error::{Error, Result};
use crate::format::{Clock, Content, Record};
use crate::scan::{Sink, SourceId, Stream};
use crate::url::{self, Resource};

/// The id of [`Client::Person`].
const PERSON: u32 = 0;
/// A cache starts again at this many bytes of keys, as strangers can send any number of headers and hosts.
const CACHE_LIMIT: usize = 8 << 20;

/// What all workers share.
pub(super) struct Context<'a> {
    pub catalogue: &'a Catalogue,
    pub options: &'a ReadOptions,
    /// The normal form of the one host that is wanted.
    pub host: Option<String>,
    pub clients: Ids<Client>,
    pub hosts: Ids<String>,
}

pub(super) struct Collector<'a> {
    context: &'a Context<'a>,
    pub writer: Writer<'a>,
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
    /// The day of the last request, with the first and last second seen since that day came up.
    today: Option<(Day, (i64, i64))>,
    clock: Clock,
    text: Vec<u8>,
    failure: Option<Error>,
}

/// What a User-Agent header comes to.
#[derive(Clone, Copy)]
struct Sender<'a> {
    client: u32,
    /// For a crawler that can be checked: its addresses, and its clients when verified and when not.
    check: Option<(&'a Addresses, u32, u32)>,
}

/// Remembers an answer for each text.
struct Cache<T> {
    answers: HashMap<Box<[u8]>, T>,
    size: usize,
}

impl<T: Copy> Cache<T> {
    fn new() -> Self {
        Self { answers: HashMap::default(), size: 0 }
    }

    #[inline]
    fn get(&mut self, text: &[u8], work: impl FnOnce() -> T) -> T {
        match self.answers.get(text) {
            Some(answer) => *answer,
            None => self.learn(text, work()),
        }
    }

    #[cold]
    fn learn(&mut self, text: &[u8], answer: T) -> T {
        if self.size > CACHE_LIMIT {
            *self = Self::new();
        }
        self.size += text.len() + 64;
        self.answers.insert(text.into(), answer);
        answer
    }
}

impl<'a> Context<'a> {
    fn sender(&self, header: &[u8]) -> Sender<'a> {
        let bot = |name: &str, check| self.clients.of(Client::Bot(name.into(), check));
        match self.catalogue.identify(header) {
            Identity::Person => Sender { client: PERSON, check: None },
            Identity::Bot(name) => Sender { client: bot(&name, Check::Unchecked), check: None },
            Identity::Crawler(crawler) => {
                let checked =
                    |addresses| (addresses, bot(&crawler.name, Check::Verified), bot(&crawler.name, Check::Failed));
                Sender {
                    client: bot(&crawler.name, Check::Unchecked),
                    check: self.options.ranges.of(&crawler.name).map(checked),
                }
            }
        }
    }

    /// A request with no host is taken to be for the one that is wanted.
    fn host_id(&self, logged: &[u8]) -> Option<u32> {
        let host = url::host(logged);
        match &self.host {
            Some(wanted) => (host.is_empty() || host == *wanted).then(|| self.hosts.of(wanted.clone())),
            None => Some(self.hosts.of(host)),
        }
    }

    #[inline]
    fn is_in_period(&self, day: Option<Day>) -> bool {
        let ReadOptions { since, until, .. } = *self.options;
        day.map_or(since.is_none() && until.is_none(), |day| {
            since.is_none_or(|since| day >= since) && until.is_none_or(|until| day <= until)
        })
    }

    #[inline]
    fn facet(&self, client: u32, outcome: Outcome, day: Option<Day>) -> Facet {
        let keep = match self.options.dates {
            Dates::None => false,
            Dates::OfBots => client != PERSON,
            Dates::All => true,
        };
        Facet::new(client, outcome as u8, day.filter(|_| keep))
    }
}

impl<'a> Collector<'a> {
    pub(super) fn new(context: &'a Context<'a>, writer: Writer<'a>, journal: Option<JournalWriter>) -> Self {
        let (agents, hosts, engines, stored_clients) = (Cache::new(), Cache::new(), Cache::new(), Cache::new());
        let (facts, snapshots, nameless, today, clock, text, failure) = Default::default();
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
            today,
            clock,
            text,
            failure,
        }
    }

    /// Counts requests, and gives their host unless they are filtered out.
    #[inline]
    fn admit(&mut self, host: &[u8], day: Option<Day>, sums: Sums) -> Option<u32> {
        self.facts.total += sums;
        let in_period = self.context.is_in_period(day);
        let host = match host {
            _ if !in_period => None,
            b"" if self.context.host.is_none() => Some(0),
            _ => self.hosts.get(host, || self.context.host_id(host)),
        };
        if host.is_none() {
            self.facts.filtered = self.facts.filtered.saturating_add(sums.requests);
            self.facts.undated =
                self.facts.undated.saturating_add(if in_period || day.is_some() { 0 } else { sums.requests });
        }
        host
    }

    #[inline]
    fn note_time(&mut self, day: Day, time: i64) {
        match &mut self.today {
            Some((today, (first, last))) if *today == day => (*first, *last) = (time.min(*first), time.max(*last)),
            _ => {
                self.close_day();
                self.today = Some((day, (time, time)));
            }
        }
    }

    fn close_day(&mut self) {
        if let Some((day, times)) = self.today.take().filter(|(day, _)| self.context.is_in_period(Some(*day))) {
            self.facts.add_times(day, times);
        }
    }

    #[inline]
    fn client(&mut self, stream: &Stream, record: &Record) -> u32 {
        if record.agent.is_empty() {
            if self.nameless.is_none_or(|(id, _)| id != stream.id) {
                let client =
                    if stream.format.content == Content::Urls { Client::Listed } else { Client::Blank(stream.id) };
                self.nameless = Some((stream.id, self.context.clients.of(client)));
            }
            return self.nameless.map_or(PERSON, |(_, client)| client);
        }
        let sender = self.agents.get(record.agent, || self.context.sender(record.agent));
        let Some((addresses, verified, failed)) = sender.check else { return sender.client };
        let forwarded = self.context.options.forwarded && !record.forwarded.is_empty();
        let Some(address) = crawler::parse_address(if forwarded { record.forwarded } else { record.client }) else {
            return sender.client;
        };
        let client = if addresses.contains(address) { verified } else { failed };
        self.facts.add_checked(client, record.weight);
        client
    }

    /// Adds a person's successful GET that has a referrer: it may be a landing, or a page loading its CSS or JavaScript.
    #[inline]
    fn add_referred(&mut self, host: u32, record: &Record, cell: Cell) {
        let (site, page) = url::split(record.referrer);
        let clients = &self.context.clients;
        let engine = self.engines.get(site, || {
            crawler::crawler_behind(&url::host(site)).map(|name| clients.of(Client::Landing(name.into())))
        });
        let none = std::iter::empty;
        if let Some(engine) = engine {
            self.writer.add(host, record.path, &[cell], none());
            if let Some(path) = crawler::landing_path(record.path, &mut self.text) {
                let day = cell.facet.day();
                let landing =
                    Cell { facet: Facet::new(engine, Outcome::Ok as u8, day), sums: Sums::of_requests(record.weight) };
                self.writer.add(host, path, &[landing], none());
            }
        } else if url::resource(record.path) == Resource::Code && site.iter().all(u8::is_ascii_graphic) {
            self.text.clear();
            self.text.extend_from_slice(site);
            url::encode(page, &mut self.text);
            self.writer.add(host, record.path, &[cell], [self.text.as_slice()].into_iter());
        } else {
            self.writer.add(host, record.path, &[cell], none());
        }
    }

    fn add_stored(&mut self, stream: &Stream, line: &[u8]) -> Result<(), String> {
        let seen = self.snapshots.entry(stream.id).or_default();
        match snapshot::parse(line, seen, &mut self.facts, &mut self.clock)? {
            Row::Done => {}
            Row::Times(day, times) if self.context.is_in_period(Some(day)) => self.facts.add_times(day, times),
            Row::Times(..) => {}
            Row::Page { host, path, page } => {
                if let Some(host) = self.hosts.get(host, || self.context.host_id(host)) {
                    self.writer.add(host, path, &[], [page].into_iter());
                }
            }
            Row::Requests { host, path, who, outcome, day, sums } => {
                let client = self.stored_clients.get(who, || Some(self.context.clients.of(snapshot::client(who)?)));
                let client = client.ok_or("its kind is unknown")?;
                let counted = if snapshot::is_landing(who) { Sums::default() } else { sums };
                if let Some(host) = self.admit(host, day, counted) {
                    if snapshot::is_checked(who) {
                        self.facts.add_checked(client, sums.requests);
                    }
                    self.writer.add(
                        host,
                        path,
                        &[Cell { facet: self.context.facet(client, outcome, day), sums }],
                        std::iter::empty(),
                    );
                }
            }
        }
        Ok(())
    }
}

impl Sink for Collector<'_> {
    #[inline]
    fn record(&mut self, stream: &Stream, line: u64, record: &Record) {
        let day = record.time.and_then(Day::of);
        if let (Some(day), Some(time)) = (day, record.time) {
            self.note_time(day, time);
        }
        self.facts.has_bytes |= record.bytes.is_some();
        self.facts.has_referrers |= record.logs_referrer;
        self.facts.has_response_times |= record.micros.is_some();
        let sums =
            Sums { requests: record.weight, bytes: record.bytes.unwrap_or(0), micros: record.micros.unwrap_or(0) };
        let Some(host) = self.admit(record.host, day, sums) else { return };
        let client = self.client(stream, record);
        if let Some(journal) = &mut self.journal {
            journal.add(stream.id, line, client, host, record.path);
        }
        let cell = Cell { facet: self.context.facet(client, Outcome::of(record.status), day), sums };
        if client == PERSON
            && record.is_get
            && !record.referrer.is_empty()
            && matches!(record.status, None | Some(200 | 304))
        {
            self.add_referred(host, record, cell);
        } else {
            self.writer.add(host, record.path, &[cell], std::iter::empty());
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
