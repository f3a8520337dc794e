//! The table of sums, and how it is filled. Nothing here knows any robots.txt.

mod cache;
mod cell;
mod collect;
mod entry;
mod facts;
mod journal;
mod mask;
mod snapshot;
mod spill;
mod store;
mod sum;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use cell::Ids;
pub(crate) use cell::{Cell, Check, Client, Facet, Outcome, Sums};
use collect::{Collector, Context};
use facts::Facts;
use journal::{Journal, JournalWriter};
pub(crate) use store::{Store, Writer};
pub(crate) use sum::{Summer, UrlTraffic};

use crate::crawler::{AddressRanges, Catalogue};
use crate::day::Day;
use crate::error::{Error, Result};
use crate::format::{Field, Hints, Record};
use crate::input::Inputs;
use crate::scan::{CHUNK_SIZE, Scan, Scanned, Sink, Source, SourceId, Stream};
use crate::{url, words};

/// What a report calls requests with no user agent in a log that has others.
const NAMELESS_BOT: &str = "(no user agent)";
/// A file in which no request names its user agent is taken for a log that records none, if it has this many.
/// A shorter one, beside files that do name them, is just a quiet minute.
const LEAST_FOR_NO_AGENTS: u64 = 100;

/// Whose requests are kept by day. Fewer days take less time and memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dates {
    /// Nobody's. The report then has no `days`, and no violations can be told.
    None,
    /// All but people's, which is enough for any replay of crawlers.
    OfBots,
    /// Everyone's, as a snapshot needs.
    #[default]
    All,
}

/// How to read traffic.
#[derive(Clone)]
#[non_exhaustive]
pub struct ReadOptions {
    /// How to read what is not recognised by itself.
    pub hints: Hints,
    /// Keeps only this host's requests. Requests with no host are taken to be its.
    pub host: Option<String>,
    /// Keeps only requests from this day on.
    pub since: Option<Day>,
    /// Keeps only requests up to and including this day.
    pub until: Option<Day>,
    /// The addresses that crawlers are checked against.
    pub ranges: AddressRanges,
    /// Checks the first address in X-Forwarded-For, where one is logged, and not the peer's.
    pub forwarded: bool,
    /// Whose requests are kept by day.
    pub dates: Dates,
    /// Also keeps each request in order, for [`write_verdicts`](crate::render::write_verdicts).
    /// This reads on one thread.
    pub keep_order: bool,
    /// The bytes that the table may take in memory. Beyond them it spills to `temp_dir`, and stays exact.
    pub memory: usize,
    /// Where temporary files go.
    pub temp_dir: PathBuf,
    /// Called from any thread with each further count of bytes read from the input.
    pub progress: Option<Arc<dyn Fn(u64) + Send + Sync>>,
    chunk_size: usize,
}

impl Default for ReadOptions {
    fn default() -> Self {
        let (hints, host, since, until, ranges, forwarded, dates, keep_order, progress) = Default::default();
        let (memory, temp_dir, chunk_size) = (1 << 30, std::env::temp_dir(), CHUNK_SIZE);
        Self { hints, host, since, until, ranges, forwarded, dates, keep_order, memory, temp_dir, progress, chunk_size }
    }
}

impl ReadOptions {
    pub(crate) fn scan<S: Sink>(&self, inputs: &Inputs, new_sink: impl Fn() -> S + Sync) -> Result<(Vec<S>, Scanned)> {
        let threads = if self.keep_order { 1 } else { rayon::current_num_threads() };
        let progress = self.progress.as_deref().map_or::<&(dyn Fn(u64) + Sync), _>(&|_| {}, |progress| progress);
        Scan { hints: &self.hints, threads, chunk_size: self.chunk_size, temp_dir: &self.temp_dir, progress }
            .run(inputs, new_sink)
    }
}

/// Parses the input and keeps nothing of it but how each file was read.
pub fn survey(inputs: &Inputs, options: &ReadOptions) -> Result<Vec<Source>> {
    struct Nowhere;
    impl Sink for Nowhere {
        fn record(&mut self, _: &Stream, _: u64, record: &Record) {
            std::hint::black_box(record);
        }
        fn stored(&mut self, _: &Stream, _: u64, _: &[u8]) {}
        fn check(&mut self) -> Result<()> {
            Ok(())
        }
    }
    Ok(options.scan(inputs, || Nowhere)?.1.sources)
}

/// Requests summed by host, URL and client. Read it once, and [`replay`](crate::replay()) any number of drafts on it.
pub struct Traffic {
    pub(crate) store: Store,
    /// By id. Id 0 is no host.
    pub(crate) hosts: Vec<String>,
    /// By id. Several ids may stand for one client.
    pub(crate) clients: Vec<Client>,
    pub(crate) facts: Facts,
    pub(crate) scanned: Scanned,
    pub(crate) journal: Option<Journal>,
}

impl Traffic {
    /// Reads logs, URL exports and snapshots, on as many threads as the current rayon pool has.
    ///
    /// A file that breaks off is no error if anything was read: see [`Self::damage`].
    pub fn read(inputs: &Inputs, catalogue: &Catalogue, options: &ReadOptions) -> Result<Self> {
        let store = Store::new(options.memory, &options.temp_dir);
        let host = options.host.as_ref().map(|host| url::host(host.as_bytes()));
        let context =
            Context { catalogue, options, host, clients: Ids::new(Client::Person), hosts: Ids::new(String::new()) };
        let journal = || options.keep_order.then(|| JournalWriter::new(&options.temp_dir));
        let (collectors, mut scanned) = options.scan(inputs, || Collector::new(&context, store.writer(), journal()))?;

        let (mut facts, mut snapshots, mut journal) = (Facts::default(), BTreeMap::<_, snapshot::Seen>::new(), None);
        for mut collector in collectors {
            collector.finish()?;
            facts.add(collector.facts);
            collector.snapshots.into_iter().for_each(|(id, seen)| snapshots.entry(id).or_default().add(seen));
            journal = collector.journal.map(|journal| journal.finish(&options.temp_dir)).transpose()?;
        }
        for source in &mut scanned.sources {
            if let Some(seen) = snapshots.get(&source.id) {
                check_snapshot(source, seen.is_whole(), options, &mut scanned.warnings)?;
                (source.lines, source.records, source.unreadable) = (seen.lines, seen.records, seen.unreadable);
            }
        }
        facts.weight = scanned.sources.iter().find_map(|source| source.weight_column.clone()).or(facts.weight);
        check_totals(&facts, options, &mut scanned.warnings)?;
        let clients = settle_blanks(context.clients.into_values(), &scanned.sources);
        Ok(Self { store, hosts: context.hosts.into_values(), clients, facts, scanned, journal })
    }

    /// Each file, archive member and sheet, in the order of the input.
    pub fn sources(&self) -> &[Source] {
        &self.scanned.sources
    }

    /// What a user should know about how the input was read, such as the first unreadable lines.
    pub fn warnings(&self) -> &[String] {
        &self.scanned.warnings
    }

    /// For each file that is cut short or corrupt, its name and the cause. The traffic holds what came before.
    pub fn damage(&self) -> &[String] {
        &self.scanned.damage
    }

    /// All lines, those that are records, and those that are unreadable.
    pub(crate) fn line_counts(&self) -> (u64, u64, u64) {
        let sum = |count: fn(&Source) -> u64| self.sources().iter().map(count).fold(0, u64::saturating_add);
        (sum(|source| source.lines), sum(|source| source.records), sum(|source| source.unreadable))
    }

    pub(crate) fn source(&self, id: SourceId) -> &Source {
        find_source(self.sources(), id)
    }
}

impl fmt::Debug for Traffic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Traffic").field("requests", &self.facts.total.requests).finish_non_exhaustive()
    }
}

fn find_source(sources: &[Source], id: SourceId) -> &Source {
    &sources[sources.partition_point(|source| source.id < id)]
}

fn check_snapshot(source: &Source, is_whole: bool, options: &ReadOptions, warnings: &mut Vec<String>) -> Result<()> {
    if !is_whole {
        return Err(Error::input(&source.name, "the snapshot is cut short or damaged; copy or make it again"));
    }
    if options.keep_order {
        return Err(Error::input(
            &source.name,
            "a snapshot holds sums and no single requests, so --verdicts needs the logs",
        ));
    }
    if !options.ranges.is_empty() {
        warnings.push(format!(
            "{}: a snapshot holds no addresses; its crawlers are verified only if they were when it was made",
            source.name
        ));
    }
    Ok(())
}

fn check_totals(facts: &Facts, options: &ReadOptions, warnings: &mut Vec<String>) -> Result<()> {
    let Sums { requests, bytes, micros } = facts.total;
    if requests.max(bytes).max(micros) >= 1 << 56 {
        return Err(Error::Options(
            "the input's weights, sizes or times add up to more than 2^56, which is the limit".into(),
        ));
    }
    if let Some(column) = options.hints.named(Field::Weight).filter(|_| facts.weight.is_none()) {
        return Err(Error::Options(format!("--weight {column}: no input is a table or a JSON log with such a column")));
    }
    if facts.undated > 0 {
        warnings.push(format!("--since and --until leave out {} with no date", words::count(facts.undated, "request")));
    }
    Ok(())
}

/// Decides, now that all is read, whether requests with no user agent come from a log that records none.
fn settle_blanks(clients: Vec<Client>, sources: &[Source]) -> Vec<Client> {
    let run_has_agents = sources.iter().any(|source| source.notes.has_agents);
    let settle = |client| {
        let Client::Blank(id) = client else { return client };
        let Source { notes, records, .. } = find_source(sources, id);
        match !notes.has_agents && (!run_has_agents || !notes.has_agent_field || *records >= LEAST_FOR_NO_AGENTS) {
            true => Client::Unattributed,
            false => Client::Bot(NAMELESS_BOT.into(), Check::Unchecked),
        }
    };
    clients.into_iter().map(settle).collect()
}
