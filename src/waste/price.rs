//! What each candidate's rules would cost, counted on every URL of value.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::candidates::CandidateId;
use super::{Days, PatternSet, Record, Study};
use crate::cancel::CancelToken;
use crate::error::Result;
use crate::id::TiVec;
use crate::matcher::Search;
use crate::spill::Rows;
use crate::url;

/// So many URLs of value can be saved from one rule, with an `Allow` each.
pub(crate) const MOST_EXCEPTIONS: usize = 5;
/// No `Allow` names a longer URL.
const PATH_LIMIT: usize = 200;

#[derive(Clone, Debug, Default)]
pub(crate) struct Price {
    /// Landings and AI visits.
    pub visits: u64,
    /// The URLs that have any.
    pub visited_urls: u64,
    /// Those with exactly one. About as many others will have their first in another period as long.
    pub visited_once: u64,
    /// The URLs that must stay crawlable at any price.
    pub needed_urls: u64,
    needed: Exceptions,
    visited: Exceptions,
}

/// The patterns of the `Allow` lines that would save some URLs.
#[derive(Clone, Debug, Default)]
struct Exceptions {
    /// By path. `None` where no line can name the URL. One more than the limit is kept, to show that it is passed.
    by_path: BTreeMap<Vec<u8>, Option<String>>,
}

impl Exceptions {
    fn add(&mut self, path: &[u8], pattern: impl FnOnce() -> Option<String>) {
        if self.by_path.len() <= MOST_EXCEPTIONS || self.by_path.contains_key(path) {
            // A private URL may be named after all if a list of protected ones has it too.
            let known = self.by_path.entry(path.into()).or_default();
            *known = known.take().or_else(pattern);
        }
    }

    fn merge(&mut self, other: Self) {
        other.by_path.into_iter().for_each(|(path, pattern)| self.add(&path, || pattern));
    }

    fn patterns(self) -> Option<Vec<String>> {
        if self.by_path.len() > MOST_EXCEPTIONS { None } else { self.by_path.into_values().collect() }
    }
}

/// The pattern that matches one URL and no other, if the URL may stand in a public file.
pub(crate) fn exception_for(path: &[u8], is_private: bool) -> Option<String> {
    let is_plain = path.len() <= PATH_LIMIT && !path.iter().any(|byte| b"*$#".contains(byte));
    (is_plain && !(is_private && url::has_query(path))).then(|| url::text(path) + "$")
}

/// Whether one of some patterns from [`exception_for`] is for a path.
#[inline]
pub(crate) fn is_exception(patterns: &[String], path: &[u8]) -> bool {
    patterns.iter().any(|pattern| pattern.as_bytes().strip_suffix(b"$") == Some(path))
}

impl Price {
    fn add(&mut self, record: &Record, path: &[u8], days: Days) {
        let exception = || exception_for(path, record.is_private);
        let visits = record.tally.visits(days);
        if record.role.is_needed() {
            self.needed_urls += 1;
            self.needed.add(path, exception);
        } else {
            self.visits = self.visits.saturating_add(visits);
            self.visited_urls += 1;
            self.visited_once += u64::from(visits == 1);
            self.visited.add(path, exception);
        }
    }

    fn merge(&mut self, other: Self) {
        self.visits = self.visits.saturating_add(other.visits);
        self.visited_urls += other.visited_urls;
        self.visited_once += other.visited_once;
        self.needed_urls += other.needed_urls;
        self.needed.merge(other.needed);
        self.visited.merge(other.visited);
    }

    /// The patterns that save what must stay crawlable. `None` if a few lines cannot.
    pub(super) fn to_save_the_needed(&self) -> Option<Vec<String>> {
        self.needed.clone().patterns()
    }

    /// The patterns that save every URL of value. `None` if a few lines cannot.
    pub(super) fn to_save_all(&self) -> Option<Vec<String>> {
        let mut all = self.needed.clone();
        all.merge(self.visited.clone());
        all.patterns()
    }
}

pub(crate) type Prices = TiVec<CandidateId, Price>;

/// `valued` holds every URL of value, and `record_of` gives the record of each that counts.
pub(crate) fn price<V: Serialize + DeserializeOwned + Sync>(
    study: &Study,
    valued: &Rows<V>,
    record_of: impl Fn(V) -> Option<Record> + Sync,
    cancel: &CancelToken,
) -> Result<Prices> {
    let candidates = study.candidates.iter_enumerated();
    let set = PatternSet::new(candidates.map(|(id, candidate)| (id, candidate.patterns.as_slice())));
    let days = study.brief.days;
    let mut all: Prices = vec![Price::default(); study.candidates.len()].into();
    if all.is_empty() {
        return Ok(all);
    }
    let new = || (all.clone(), Search::default());
    let parts = valued.fold(cancel, new, |(prices, search), row, path| {
        if let Some(record) = record_of(row).filter(|record| record.is_valued(days)) {
            set.matching(path, search).for_each(|id| prices[id].add(&record, path, days));
        }
    })?;
    for (prices, _) in parts {
        all.iter_mut().zip(prices).for_each(|(sum, part)| sum.merge(part));
    }
    Ok(all)
}
