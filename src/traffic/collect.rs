//! One worker's share of filling the table: each record to a host, a client and a cell.

use std::collections::BTreeMap;

use super::cache::Cache;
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
use crate::{simd, url};

/// The id of [`Client::Person`].
const PERSON: u32 = 0;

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
    /// The scheme and host, with a `/`, of the last referrer that was no search engine.
    own_site: Vec<u8>,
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

    #[inline(always)]
    fn is_in_period(&self, day: Option<Day>) -> bool {
        let ReadOptions { since, until, .. } = *self.options;
        day.map_or(since.is_none() && until.is_none(), |day| {
            since.is_none_or(|since| day >= since) && until.is_none_or(|until| day <= until)
        })
    }

    #[inline(always)]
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
        let (facts, snapshots, nameless, today, own_site, clock, text, failure) = Default::default();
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
            own_site,
            clock,
            text,
            failure,
        }
    }

    /// Counts requests, and gives their host unless they are filtered out.
    #[inline(always)]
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

    #[inline(always)]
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

    #[inline(always)]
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
    #[inline(always)]
    fn add_referred(&mut self, host: u32, record: &Record, cell: Cell) {
        // Most referrers are the site itself, which is then known by its first bytes.
        let start = record.referrer.get(..self.own_site.len()).filter(|start| !start.is_empty());
        let engine = match start.is_some_and(|start| simd::equal(start, &self.own_site)) {
            true => None,
            false => self.engine(record.referrer),
        };
        if engine.is_none() && url::is_code(record.path) {
            return self.add_asset(host, record.path, record.referrer, cell);
        }
        self.writer.add_one(host, record.path, cell);
        if let Some(engine) = engine
            && let Some(path) = crawler::landing_path(record.path, &mut self.text)
        {
            let facet = Facet::new(engine, Outcome::Ok as u8, cell.facet.day());
            self.writer.add_one(host, path, Cell { facet, sums: Sums::of_requests(record.weight) });
        }
    }

    /// The client of the landings from a referrer, if it is a search engine.
    fn engine(&mut self, referrer: &[u8]) -> Option<u32> {
        let ((site, page), clients) = (url::split(referrer), &self.context.clients);
        let landings = |name: &str| clients.of(Client::Landing(name.into()));
        let engine = self.engines.get(site, || crawler::crawler_behind(&url::host(site)).map(landings));
        if engine.is_none() && page.starts_with(b"/") && !site.is_empty() {
            referrer[..=referrer.len() - page.len()].clone_into(&mut self.own_site);
        }
        engine
    }

    fn add_asset(&mut self, host: u32, path: &[u8], referrer: &[u8], cell: Cell) {
        let (site, page) = url::split(referrer);
        self.text.clear();
        self.text.extend(site.iter().map(|&byte| if byte.is_ascii_graphic() { byte } else { b'_' }));
        url::encode(page, &mut self.text);
        self.writer.add(host, path, &[cell], [self.text.as_slice()].into_iter());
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
    #[inline(always)]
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
