//! The folders and query parameters that each crawler spends its requests on.
//!
//! A site can have as many folders as URLs, so they are summed in a table like the traffic's, which can spill.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::stage::Stage;
use super::tally::Case;
use crate::error::Result;
use crate::report::{PatternKind, PatternRow};
use crate::traffic::{Cell, Facet, Store, Summer, Sums, Writer};
use crate::url;

/// For each crawler, this many folders and this many parameters are reported.
const BUSIEST: usize = 20;
/// In the table, a pattern's kind takes the place of a host.
const KINDS: [PatternKind; 2] = [PatternKind::Folder, PatternKind::Parameter];

pub(super) struct PatternCounter<'s> {
    held: Summer,
    writer: Writer<'s>,
    /// The patterns of the current URL, each once.
    current: Vec<u32>,
}

impl<'s> PatternCounter<'s> {
    pub(super) fn new(store: &'s Store) -> Self {
        Self { held: Summer::default(), writer: store.writer(), current: Vec::new() }
    }

    pub(super) fn next_url(&mut self) {
        self.current.clear();
    }

    fn find_patterns(&mut self, path: &[u8]) {
        if self.held.is_large() {
            self.writer.add_all(&mut self.held);
        }
        let (stem, query) = url::stem_and_query(path);
        self.current.push(self.held.url(0, url::folder(stem)));
        // A part with no `=` may be a person's token, and is no parameter's name.
        let (query, mut name_start) = (query.unwrap_or_default(), Some(0));
        for at in memchr::memchr2_iter(b'&', b'=', query) {
            if let Some(start) = name_start.filter(|&start| query[at] == b'=' && start < at) {
                self.current.push(self.held.url(1, &query[start..at]));
            }
            name_start = (query[at] == b'&').then_some(at + 1);
        }
        if self.current.len() > 2 {
            self.current.sort_unstable();
            self.current.dedup();
        }
    }

    pub(super) fn add(&mut self, path: &[u8], case: &Case, requests: u64) {
        if self.current.is_empty() {
            self.find_patterns(path);
        }
        let facet = Facet::new(case.seat, u8::from(case.blocked) | u8::from(case.was_blocked) << 1, None);
        self.current
            .iter()
            .for_each(|&pattern| self.held.add(pattern, Cell { facet, sums: Sums::of_requests(requests) }));
    }

    pub(super) fn finish(mut self) -> Result<()> {
        self.writer.add_all(&mut self.held);
        self.writer.finish()
    }
}

/// By seat and kind: requests, the pattern, those blocked, and those that the baseline blocks. Sorted.
type Busiest = BTreeMap<(usize, PatternKind), Vec<(Reverse<u64>, Vec<u8>, u64, u64)>>;

/// The rows of each seat, folders first.
pub(super) fn rows(stage: &Stage, store: &Store) -> Result<BTreeMap<usize, Vec<PatternRow>>> {
    let parts = store.visit(Busiest::new, |busiest, patterns| {
        let mut cells = Vec::new();
        patterns.for_each(|pattern| {
            pattern.cells.clone_into(&mut cells);
            cells.sort_unstable_by_key(|cell| cell.facet);
            for seat in cells.chunk_by(|a, b| a.facet.client() == b.facet.client()) {
                let sum = |mask| {
                    seat.iter().filter(|cell| cell.facet.class() & mask == mask).map(|cell| cell.sums.requests).sum()
                };
                let top = busiest.entry((seat[0].facet.client(), KINDS[pattern.host as usize])).or_default();
                let at = top.partition_point(|other| (other.0, other.1.as_slice()) < (Reverse(sum(0)), pattern.path));
                if at < BUSIEST {
                    top.insert(at, (Reverse(sum(0)), pattern.path.into(), sum(1), sum(2)));
                    top.truncate(BUSIEST);
                }
            }
        });
        Ok(())
    })?;
    let mut all = Busiest::new();
    parts.into_iter().flatten().for_each(|(key, top)| all.entry(key).or_default().extend(top));
    let mut rows: BTreeMap<usize, Vec<PatternRow>> = BTreeMap::new();
    for ((seat, kind), mut top) in all {
        let (site, crawler) = stage.seated(seat);
        top.sort();
        rows.entry(seat).or_default().extend(top.into_iter().take(BUSIEST).map(
            |(Reverse(requests), pattern, blocked, before)| PatternRow {
                host: site.label.clone(),
                kind,
                pattern: url::text(&pattern),
                crawler: crawler.name.clone(),
                requests,
                blocked,
                baseline_blocked: stage.has_baseline().then_some(before),
                remaining: requests - blocked,
            },
        ));
    }
    Ok(rows)
}
