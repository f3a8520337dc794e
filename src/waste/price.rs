//! What each candidate's rules would cost, counted on every URL of value.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::candidates::CandidateId;
use super::{DaySpan, PatternSet, Study, UrlRecord};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::id::TiVec;
use crate::rules::matcher::{Certainty, MaskedMatcher, Search};
use crate::traffic::{LoggedPath, PathList};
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
    /// Whether any of the URLs of value is not public, so that no `Allow` may name it.
    pub has_private_url: bool,
    /// Whether the rules may also match URLs of value that a snapshot has masked. The other figures leave those out.
    pub is_incomplete: bool,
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
            // A path that is not public on one host may be so on another.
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
pub(crate) fn exception_for(path: LoggedPath) -> Option<String> {
    let path = path.if_public()?;
    let is_plain = path.len() <= PATH_LIMIT && !path.iter().any(|byte| b"*$#".contains(byte));
    is_plain.then(|| url::text(path) + "$")
}

/// Whether one of some patterns from [`exception_for`] is for a path.
#[inline]
pub(crate) fn is_exception(patterns: &[String], path: &[u8]) -> bool {
    patterns.iter().any(|pattern| pattern.as_bytes().strip_suffix(b"$") == Some(path))
}

impl Price {
    fn add(&mut self, record: &UrlRecord, path: LoggedPath, days: DaySpan) {
        let exception = || exception_for(path);
        self.has_private_url |= path.if_public().is_none();
        let visits = record.tally.visits(days);
        if record.role.is_needed() {
            self.needed_urls += 1;
            self.needed.add(path.for_matching(), exception);
        } else {
            self.visits = self.visits.saturating_add(visits);
            self.visited_urls += 1;
            self.visited_once += u64::from(visits == 1);
            self.visited.add(path.for_matching(), exception);
        }
    }

    fn merge(&mut self, other: Self) {
        self.visits = self.visits.saturating_add(other.visits);
        self.visited_urls += other.visited_urls;
        self.visited_once += other.visited_once;
        self.needed_urls += other.needed_urls;
        self.has_private_url |= other.has_private_url;
        self.is_incomplete |= other.is_incomplete;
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
        all.patterns().filter(|_| !self.is_incomplete)
    }
}

pub(crate) type Prices = TiVec<CandidateId, Price>;

/// `valued` holds every URL of value, and `record_of` gives the record of each that counts.
pub(crate) fn price<V: Serialize + DeserializeOwned + Sync>(
    study: &Study,
    valued: &PathList<V>,
    record_of: impl Fn(V) -> Option<UrlRecord> + Sync,
    cancel: &CancelToken,
) -> Result<Prices> {
    let candidates = study.candidates.iter_enumerated();
    let set = PatternSet::new(candidates.map(|(id, candidate)| (id, candidate.patterns.as_slice())));
    let days = study.brief.days;
    let mut all: Prices = vec![Price::default(); study.candidates.len()].into();
    if all.is_empty() {
        return Ok(all);
    }
    let patterns = study
        .candidates
        .iter_enumerated()
        .flat_map(|(id, one)| one.patterns.iter().map(move |text| (id, text.as_str())));
    let masked = study.brief.is_masked.then(|| MaskedMatcher::new(patterns));
    let new = || (all.clone(), Search::default());
    let parts = valued.fold(cancel, new, |(prices, search), row, path| {
        if let Some(record) = record_of(row).filter(|record| record.is_valued(days)) {
            set.matching(path.for_matching(), search).for_each(|id| prices[id].add(&record, path, days));
            for (id, certainty) in masked.iter().flat_map(|masked| masked.judge(path.for_matching())) {
                prices[id].is_incomplete |= certainty == Certainty::Undecided;
            }
        }
    })?;
    for (prices, _) in parts {
        all.iter_mut().zip(prices).for_each(|(sum, part)| sum.merge(part));
    }
    Ok(all)
}
