//! One worker's share of filling the table: each record to a host, a client and a cell.

use std::collections::BTreeMap;
use std::hint::select_unpredictable;

use super::cache::Cache;
use super::cell::{Cell, Check, Client, Facet, Ids, Outcome, Sums};
use super::facts::Facts;
use super::journal::JournalWriter;
use super::snapshot::{self, Row, Seen};
use super::store::Writer;
use super::sum::Summer;
use super::{Dates, ReadOptions};
use crate::crawler::{self, Addresses, Catalogue, Identity};
use crate::day::Day;
use crate::error::{Error, Result};
use crate::format::{Clock, Content, Record};
use crate::scan::{Sink, SourceId, Stream};
use crate::simd;
use crate::url::{self, Resource};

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
    /// CSS and JavaScript are few files with many requests, each with its page, so they are summed before they are sent.
    assets: Summer,
    /// The scheme and host, with a `/`, of the last referrer that was no search engine.
    own_site: Vec<u8>,
    clock: Clock,
    text: Vec<u8>,
    failure: Option<Error>,
}

/// The day of the last request. Logs keep their order, so it is nearly always that of the next.
#[derive(Clone, Copy)]
struct Today {
    day: Option<Day>,
    midnight: i64,
    /// The first and last second seen since the day came up.
    times: (i64, i64),
    is_in_period: bool,
}

impl Today {
    /// No time falls on it.
    const NONE: Self = Self { day: None, midnight: i64::MAX, times: (0, 0), is_in_period: false };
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

    /// Notes a request's time, and gives its day and whether that is wanted.
    #[inline(always)]
    fn date(&mut self, time: Option<i64>) -> (Option<Day>, bool) {
        let Some(time) = time else { return (None, self.context.is_in_period(None)) };
        if time.wrapping_sub(self.today.midnight) as u64 >= 86_400 {
            self.open_day(time);
        }
        self.today.times = (time.min(self.today.times.0), time.max(self.today.times.1));
        (self.today.day, self.today.is_in_period)
    }

    #[cold]
    fn open_day(&mut self, time: i64) {
        self.close_day();
        let day = Day::of(time);
        let midnight = day.map_or(Today::NONE.midnight, Day::midnight);
        self.today = Today { day, midnight, times: (time, time), is_in_period: self.context.is_in_period(day) };
    }

    fn close_day(&mut self) {
        if let Today { day: Some(day), times, is_in_period: true, .. } = std::mem::replace(&mut self.today, Today::NONE)
        {
            self.facts.add_times(day, times);
        }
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

    /// Most referrers are the site itself, which is then known by its first bytes.
    #[inline(always)]
    fn is_own_site(&self, referrer: &[u8]) -> bool {
        (1..=referrer.len()).contains(&self.own_site.len())
            && simd::equal::<16>(&referrer[..self.own_site.len()], &self.own_site)
    }

    /// Adds a person's successful GET that has a referrer: it may be a landing, or a page loading its CSS or JavaScript.
    #[inline(never)]
    fn add_referred(&mut self, host: u32, path: &[u8], referrer: &[u8], cell: Cell) {
        let engine = if self.is_own_site(referrer) { None } else { self.engine(referrer) };
        if engine.is_none() && url::resource(path) == Resource::Code {
            return self.add_asset(host, path, referrer, cell);
        }
        self.writer.add_one(host, path, cell);
        if let Some(engine) = engine
            && let Some(path) = crawler::landing_path(path, &mut self.text)
        {
            let facet = Facet::new(engine, Outcome::Ok as u8, cell.facet.day());
            self.writer.add_one(host, path, Cell { facet, sums: Sums::of_requests(cell.sums.requests) });
        }
    }

    /// The client of the landings from a referrer, if it is a search engine.
    fn engine(&mut self, referrer: &[u8]) -> Option<u32> {
        let ((site, page), clients) = (url::split(referrer), &self.context.clients);
        let landings = |name: &str| clients.of(Client::Landing(name.into()));
        let engine = *self.engines.get(site, |site| crawler::crawler_behind(&url::host(site)).map(landings));
        if engine.is_none() && page.starts_with(b"/") && !site.is_empty() {
            referrer[..=referrer.len() - page.len()].clone_into(&mut self.own_site);
        }
        engine
    }

    fn add_asset(&mut self, host: u32, path: &[u8], referrer: &[u8], cell: Cell) {
        let asset = self.assets.url(host, path);
        self.assets.add(asset, cell);
        self.assets.add_page(asset, url::host_and_path(referrer, &mut self.text));
        if self.assets.is_large() {
            self.writer.add_all(&mut self.assets);
        }
    }

    fn add_stored(&mut self, stream: &Stream, line: &[u8]) -> Result<(), String> {
        let seen = self.snapshots.entry(stream.id).or_default();
        match snapshot::parse(line, seen, &mut self.facts, &mut self.clock)? {
            Row::Done => {}
            Row::Times(day, times) if self.context.is_in_period(Some(day)) => self.facts.add_times(day, times),
            Row::Times(..) => {}
            Row::Page { host, path, page } => {
                if let Some(host) = *self.hosts.get(host, |host| self.context.host_id(host)) {
                    self.writer.add(host, path, &[], [page].into_iter());
                }
            }
            Row::Requests { host, path, who, outcome, day, sums } => {
                let client = self.stored_clients.get(who, |who| Some(self.context.clients.of(snapshot::client(who)?)));
                let client = client.ok_or("its kind is unknown")?;
                let counted = if snapshot::is_landing(who) { Sums::default() } else { sums };
                if let Some(host) = self.admit(host, (day, self.context.is_in_period(day)), counted) {
                    if snapshot::is_checked(who) {
                        self.facts.add_checked(client, sums.requests);
                    }
                    self.writer.add(
                        host,
                        path,
                        &[Cell { facet: self.facet(client, outcome, day), sums }],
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
