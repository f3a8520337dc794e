//! Counts what each spelling of each suspect's rules would block, on every URL of the input.

use std::collections::BTreeMap;

use super::patterns::PatternSet;
use super::{Parts, SuspectId, Suspects, UrlRecord, UrlRole};
use crate::base::id::TiVec;
use crate::project::add_to;
use crate::read::format::{Indexing, TableLimit};
use crate::rules::matcher::{Certainty, MaskedMatcher, Search};
use crate::traffic::LoggedPath;
use crate::url;

/// So many URLs can be spared by one family's rules, with an `Allow` each.
pub(crate) const MOST_EXCEPTIONS: usize = 5;
/// No `Allow` names a longer URL.
const PATH_LIMIT: usize = 200;

/// What some rules would block.
#[derive(Clone, Debug, Default)]
pub(crate) struct Price {
    /// The URLs that lack the family's form, whoever requested them. Rules with any are wider than their family.
    pub strangers: u64,
    /// The requests for the URLs that are in none of `needed`, `visited` and `indexable`.
    pub requests: u64,
    /// The URLs that must stay crawlable whatever their visits. A stranger that works is one of them.
    pub needed: SparedUrls,
    /// The other URLs that have visits.
    pub visited: SparedUrls,
    /// The remaining URLs that [may be indexed](UrlRecord::may_be_indexed).
    pub indexable: SparedUrls,
    /// The number of `needed` URLs that carry a `noindex`.
    pub noindex_urls: u64,
    /// Why the tables of clicks may have left out some of the URLs.
    pub table_limit: Option<TableLimit>,
    /// The URLs with exactly one visit.
    pub visited_once: u64,
    /// Whether the rules may also match URLs of value that a snapshot has masked. The other figures leave those out.
    pub is_incomplete: bool,
}

/// Some URLs that rules match and that `Allow` lines could spare, with their traffic.
#[derive(Clone, Debug, Default)]
pub(crate) struct SparedUrls {
    pub urls: u64,
    pub requests: u64,
    pub landings: u64,
    pub ai_visits: u64,
    /// The pattern for each path, or `None` where no line can name it. One more than the limit is kept, to show that
    /// the limit is passed.
    patterns: BTreeMap<Vec<u8>, Option<String>>,
}

impl SparedUrls {
    fn add(&mut self, record: &UrlRecord, path: LoggedPath) {
        self.urls += 1;
        self.requests += record.requests;
        add_to(&mut self.landings, record.landings);
        add_to(&mut self.ai_visits, record.ai_visits);
        self.note(path.for_matching(), || exception_for(path));
    }

    fn note(&mut self, path: &[u8], pattern: impl FnOnce() -> Option<String>) {
        if self.patterns.len() <= MOST_EXCEPTIONS || self.patterns.contains_key(path) {
            // A path that is not public on one host may be so on another.
            let known = self.patterns.entry(path.into()).or_default();
            *known = known.take().or_else(pattern);
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.urls += other.urls;
        self.requests += other.requests;
        add_to(&mut self.landings, other.landings);
        add_to(&mut self.ai_visits, other.ai_visits);
        other.patterns.into_iter().for_each(|(path, pattern)| self.note(&path, || pattern));
    }

    pub(crate) fn are_few(&self) -> bool {
        self.patterns.len() <= MOST_EXCEPTIONS
    }

    /// Returns the patterns of the `Allow` lines, if the URLs are few and all of them are public.
    pub(crate) fn exceptions(&self) -> Option<Vec<String>> {
        if self.are_few() { self.patterns.values().cloned().collect() } else { None }
    }
}

/// Returns the pattern that matches one URL and no other, if the URL may stand in a public file.
pub(crate) fn exception_for(path: LoggedPath) -> Option<String> {
    let path = path.if_public()?;
    let is_plain = path.len() <= PATH_LIMIT && !path.iter().any(|byte| b"*$#".contains(byte));
    is_plain.then(|| url::text(path) + "$")
}

/// The price of each spelling of each suspect.
#[derive(Clone, Default)]
pub(crate) struct Prices(pub TiVec<SuspectId, Vec<Price>>);

impl Prices {
    pub(crate) fn merge(&mut self, other: Self) {
        for (sum, part) in self.0.iter_mut().flatten().zip(other.0.into_iter().flatten()) {
            sum.strangers += part.strangers;
            sum.requests += part.requests;
            sum.needed.merge(part.needed);
            sum.visited.merge(part.visited);
            sum.indexable.merge(part.indexable);
            sum.noindex_urls += part.noindex_urls;
            sum.table_limit = sum.table_limit.max(part.table_limit);
            sum.visited_once += part.visited_once;
            sum.is_incomplete |= part.is_incomplete;
        }
    }
}

/// A suspect, and the index of one of its spellings.
type SpellingKey = (SuspectId, usize);

/// The compiled spellings of all suspects.
pub(crate) struct Pricer<'a, 's> {
    suspects: &'a Suspects<'s>,
    disallow: PatternSet<SpellingKey>,
    allow: PatternSet<SpellingKey>,
    masked: Option<MaskedMatcher<SpellingKey>>,
}

impl<'a, 's> Pricer<'a, 's> {
    /// `is_masked` says that some URLs come masked from a snapshot.
    pub(crate) fn new(suspects: &'a Suspects<'s>, is_masked: bool) -> Self {
        let spellings = || {
            let all = suspects.all.iter_enumerated();
            all.flat_map(|(id, one)| one.spellings.iter().enumerate().map(move |(index, own)| ((id, index), own)))
        };
        let patterns = spellings().flat_map(|(key, own)| own.disallow.iter().map(move |text| (key, text.as_str())));
        Self {
            suspects,
            disallow: PatternSet::new(spellings().map(|(key, own)| (key, own.disallow.as_slice()))),
            allow: PatternSet::new(spellings().map(|(key, own)| (key, own.allow.as_slice()))),
            masked: is_masked.then(|| MaskedMatcher::new(patterns)),
        }
    }

    pub(crate) fn empty_prices(&self) -> Prices {
        Prices(self.suspects.all.iter().map(|suspect| vec![Price::default(); suspect.spellings.len()]).collect())
    }

    /// Adds one URL to the price of each spelling that would block it.
    #[inline]
    pub(crate) fn add(&self, prices: &mut Prices, record: &UrlRecord, path: LoggedPath, search: &mut Search) {
        if record.role == UrlRole::Blocked {
            return;
        }
        let whole = path.for_matching();
        let allowed: Vec<SpellingKey> = self.allow.matching(whole, search).collect();
        let mut last_fit = None;
        for (id, index) in self.disallow.matching(whole, search).filter(|key| !allowed.contains(key)) {
            let price = &mut prices.0[id][index];
            // The spellings of one suspect come together.
            last_fit.take_if(|(suspect, _)| *suspect != id);
            let is_stranger = !last_fit.get_or_insert_with(|| (id, self.suspects.fits(id, &Parts::of(whole)))).1;
            price.strangers += u64::from(is_stranger);
            if record.is_needed || (is_stranger && record.dead_end().is_none()) {
                price.needed.add(record, path);
            } else if record.visits() > 0 {
                price.visited.add(record, path);
            } else if record.may_be_indexed {
                price.indexable.add(record, path);
            } else {
                price.requests += record.requests;
            }
            price.noindex_urls += u64::from(record.indexing == Indexing::Noindex);
            price.table_limit = price.table_limit.max(record.table_limit);
            price.visited_once += u64::from(record.visits() == 1);
        }
        for ((id, index), certainty) in
            self.masked.iter().filter(|_| record.is_valued()).flat_map(|one| one.judge(whole))
        {
            prices.0[id][index].is_incomplete |= certainty == Certainty::Undecided;
        }
    }
}
