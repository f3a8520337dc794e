//! Fills the table from the input, and settles what can be known only when all of it is read.

use std::collections::{BTreeMap, BTreeSet};

use super::collect::{Collector, DaysBySource, ReadContext, Tables};
use super::exports::{ExportCounts, ExportMerge};
use super::journal::Journal;
use super::overlap::OverlapFinder;
use super::snapshot::SnapshotCounts;
use super::{Client, ClientId, Metadata, Proof, ReadOptions, Sums, Traffic, Verification, loads, proxy};
use crate::base::error::{Error, Result};
use crate::base::id::TiVec;
use crate::base::setting::Setting;
use crate::base::sort::{CollectSorted, StableSort};
use crate::base::wording;
use crate::crawler::{Catalogue, CheckObstacle};
use crate::read::format::{Field, Record};
use crate::read::input::Inputs;
use crate::read::scan::{Scanned, Sink, Source, SourceId, Stream};
use crate::read::warning::Warning;

/// The name for requests with no user agent, in a log whose other requests have one.
const NAMELESS_BOT: &str = "(no user agent)";
/// A file with this many requests and no user agent counts as a log that records none. A shorter one, beside files that
/// do have user agents, is just a quiet minute.
const LEAST_FOR_NO_AGENTS: u64 = 100;

impl Traffic {
    /// Reads logs, URL exports and snapshots, on as many threads as the current rayon pool has.
    ///
    /// A file that breaks off is no error if anything was read: see [`Self::damage`].
    pub fn read(inputs: &Inputs, catalogue: &Catalogue, options: &ReadOptions) -> Result<Self> {
        options.check()?;
        let tables = Tables::new(options);
        let mut context = ReadContext::new(catalogue, options);
        let (collectors, mut scanned) = options.scan(inputs, || Collector::new(&context, &tables))?;

        let mut metadata = Metadata::default();
        let mut snapshots: BTreeMap<SourceId, SnapshotCounts> = BTreeMap::new();
        let mut overlaps = OverlapFinder::default();
        let mut days = DaysBySource::default();
        let mut journal_parts = Vec::new();
        let mut doubted = tables.doubted.clone();
        let mut referrer_evidence = Vec::new();
        let mut has_whole_addresses = false;
        let mut export_counts = ExportCounts::default();
        for mut collector in collectors {
            collector.finish()?;
            metadata.merge(collector.metadata);
            days.merge(collector.days);
            has_whole_addresses |= collector.addresses.has_whole;
            overlaps.merge(collector.overlaps);
            export_counts.merge(collector.exports.map(|exports| exports.counts).unwrap_or_default());
            doubted.merge(collector.doubted);
            referrer_evidence.extend(collector.unreferred.evidence);
            for (source, seen) in collector.snapshots {
                snapshots.entry(source).or_default().merge(seen);
            }
            journal_parts.extend(collector.journal.into_iter().flat_map(|writer| writer.parts));
        }
        days.settle(options.host.is_some(), &mut metadata);
        settle_snapshots(&mut scanned, &snapshots, options)?;
        let mut weighable = scanned.sources.iter().filter(|source| !source.notes.has_own_weight);
        if let Some(column) = weighable.find_map(|source| source.weight_column.clone()) {
            metadata.weight = Some(column);
        }
        metadata.has_filtered_hosts = *context.has_other_hosts.get_mut();
        metadata.tracking_parameters.clone_from(&context.tracking_parameters);
        note_sources(&mut metadata, &mut scanned, &export_counts);
        let Tables { urls: store, pairs, unreferred, exports, journal: journal_spill, .. } = tables;
        let cancel = &options.cancel;
        let weighted = metadata.weight.is_some().then(|| weighted_sources(&scanned, &snapshots));
        let merge = ExportMerge { scanned: &scanned, weighted, clients: &context.clients, urls: &store, cancel };
        let merged = merge.run(exports, &export_counts)?;
        metadata.add_listed(merged.listed);
        metadata.has_whole_crawl = merged.has_whole_crawl();
        check_totals(&metadata, &scanned, options)?;
        loads::fold(pairs, &store, cancel)?;
        doubted.settle(&context.browsers, |forger| context.clients.id_of(Client::Forged(forger)), &store, cancel)?;
        let marker = || context.clients.id_of(Client::Unreferred);
        let hiding =
            unreferred.settle(referrer_evidence.into_iter(), metadata.has_referrers, marker, &store, cancel)?;
        metadata.logs_without_referrers = hiding.into_iter().map(|log| scanned.source(log).name.clone()).collect();
        if metadata.undated > 0 {
            let cause =
                format!("the chosen period leaves out {} with no date", wording::count(metadata.undated, "request"));
            scanned.warnings.push(Warning::new(cause).see(&[Setting::Period]));
        }
        scanned.warnings.extend(overlaps.warnings(&scanned));

        let run_has_agents = scanned.sources.iter().any(|source| source.has_agents());
        let settle = |client| match client {
            Client::Blank(source) => settle_blank(scanned.source(source), run_has_agents),
            Client::Bot(name, Verification::VerifiedIfWhole) if has_whole_addresses => {
                Client::Bot(name, Verification::Verified)
            }
            Client::Bot(name, Verification::VerifiedIfWhole) => {
                Client::Bot(name, Verification::Uncheckable(CheckObstacle::Anonymised))
            }
            known => known,
        };
        let clients: TiVec<ClientId, Client> = context.clients.into_values().into_iter().map(settle).collect();
        if clients.len() > ClientId::LIMIT {
            return Err(Error::options("the input names 2^24 distinct bots or more, which is the limit"));
        }
        let proxied = proxy::proxied(&metadata, &clients);
        Ok(Self {
            store,
            hosts: context.hosts.into_values(),
            proofs: clients
                .iter()
                .map(|client| Proof::of_client(client, catalogue, &metadata, proxied.is_none()))
                .collect(),
            proxied,
            clients,
            metadata,
            scanned,
            dates: options.dates,
            journal: options.keep_order.then(|| Journal::new(journal_spill, journal_parts)),
        })
    }
}

/// Checks each snapshot among the sources, and gives it the counts of the logs that it was made from.
fn settle_snapshots(
    scanned: &mut Scanned,
    snapshots: &BTreeMap<SourceId, SnapshotCounts>,
    options: &ReadOptions,
) -> Result<()> {
    for source in &mut scanned.sources {
        let Some(seen) = snapshots.get(&source.id) else { continue };
        if !seen.is_whole() {
            return Err(Error::input(&source.name, "the snapshot is cut short or damaged; copy or make it again"));
        }
        if options.keep_order {
            let cause = "a snapshot holds sums and no single requests, so a verdict for each request needs the logs";
            return Err(Error::input(&source.name, cause));
        }
        if !options.ranges.is_empty() {
            let cause = "a snapshot holds no addresses; its crawlers are verified only if they were when it was made";
            scanned.warnings.push(Warning::new(format!("{}: {cause}", source.name)));
        }
        source.lines = seen.logs.lines;
        source.records = seen.logs.records;
        source.unreadable = seen.logs.unreadable;
    }
    Ok(())
}

/// Adds what the formats of the sources say about the traffic as a whole.
fn note_sources(metadata: &mut Metadata, scanned: &mut Scanned, exports: &ExportCounts) {
    for source in &scanned.sources {
        metadata.has_bytes |= source.notes.tally.has_bytes;
        metadata.has_referrers |= source.notes.tally.has_agent_and_referrer_field;
        metadata.has_response_times |= source.notes.tally.has_response_times;
        metadata.space_is_plus |= source.notes.space_is_plus;
        metadata.sample_interval = metadata.sample_interval.max(source.notes.tally.sampling.interval());
        metadata.has_unknown_figures |= source.notes.export.is_some_and(|export| export.has_unknown_figures);
        metadata.click_tables.extend(exports.click_table(source));
        scanned.warnings.extend(exports.unreadable_clicks(source));
    }
    metadata.click_tables.stable_sort();
    metadata.click_tables.dedup();
}

fn weighted_sources(scanned: &Scanned, snapshots: &BTreeMap<SourceId, SnapshotCounts>) -> BTreeSet<SourceId> {
    let is_weighted = |source: &&Source| {
        source.weight_column.is_some() || snapshots.get(&source.id).is_some_and(|seen| seen.is_weighted)
    };
    scanned.sources.iter().filter(is_weighted).map(|source| source.id).collect_tree()
}

fn check_totals(metadata: &Metadata, scanned: &Scanned, options: &ReadOptions) -> Result<()> {
    let Sums { requests, bytes, micros } = metadata.total;
    if requests.max(bytes).max(micros) >= Sums::LIMIT {
        let cause = "the input's weights, sizes or times add up to more than 2^56, which is the limit";
        return Err(Error::options(cause));
    }
    if let Some(column) = options.hints.named(Field::Weight)
        && metadata.weight.is_none()
    {
        let cause = match scanned.sources.iter().find_map(|source| Some((source, source.clicks_column.as_ref()?))) {
            Some((source, own)) => {
                format!("{} has no column `{column}`; with no weight named, its column `{own}` is used", source.name)
            }
            None => format!("no input is a table or a JSON log with a column `{column}` to take weights from"),
        };
        return Err(Error::options(cause).see(&[Setting::Weight]));
    }
    let is_undated_export =
        metadata.listed > metadata.listed_filtered && !metadata.has_log() && metadata.days.is_empty();
    if is_undated_export && !options.is_in_period(None) {
        let cause = "only a log can be limited to a period, as the rows of an export have no date";
        return Err(Error::options(cause).see(&[Setting::Period]));
    }
    Ok(())
}

/// Returns who made a source's requests that have no user agent: anyone, if its log records none, and otherwise a bot.
fn settle_blank(source: &Source, run_has_agents: bool) -> Client {
    let is_a_quiet_minute = run_has_agents && source.has_agent_field() && source.records < LEAST_FOR_NO_AGENTS;
    if source.has_agents() || is_a_quiet_minute {
        Client::Bot(NAMELESS_BOT.into(), Verification::Unchecked)
    } else {
        Client::Unattributed
    }
}

/// Parses every line of the input, and returns only how each file was read. Nothing is summed.
pub fn parse_only(inputs: &Inputs, options: &ReadOptions) -> Result<Vec<Source>> {
    struct Nowhere;
    impl Sink for Nowhere {
        fn record(&mut self, _: &Stream, _: u64, record: Record) {
            std::hint::black_box(record);
        }
    }
    let (_, scanned) = options.scan(inputs, || Nowhere)?;
    Ok(scanned.sources)
}
