//! Tells a loss of search visits from a log that lacks some hours, or the lines of one server.
//!
//! The traffic has only the first and the last request of each day, so such a gap shows only in that every count is
//! lower. People's requests are no evidence of that, as they follow from the search visits.

use crate::base::day::Day;
use crate::finding::fact::{WeekFact, WeeklyRates};

/// Counts drift together by chance, so a gap is suspected only if at most this share of the visits is left.
const MOST_LEFT: f64 = 0.75;
/// A count is evidence from this many events in a usual week on.
const LEAST_USUAL: f64 = 50.0;

/// A site's counts, now and as usual.
pub(super) struct SiteRates {
    pub visits: WeeklyRates,
    /// The visits to each part of the site that matters. A part that kept its visits shows that the log is whole.
    pub parts: Vec<WeeklyRates>,
    pub search_crawl: WeeklyRates,
    pub other_crawl: WeeklyRates,
}

impl SiteRates {
    /// Returns the fact that all traffic fell alike `since` some day, if it did. In a sampled log, `per_seen` counts
    /// make one event.
    pub(super) fn common_fall(&self, since: Day, per_seen: u64) -> Option<WeekFact> {
        let Self { visits, search_crawl, other_crawl, .. } = *self;
        let is_evidence = |rates: &&WeeklyRates| rates.usual >= LEAST_USUAL * per_seen as f64;
        let mut others = self.parts.iter().chain([&search_crawl, &other_crawl]).filter(is_evidence);
        let is_common = visits.now <= MOST_LEFT * visits.usual
            && is_evidence(&&search_crawl)
            && others.all(|&rates| fell_alike(rates, visits));
        let crawl =
            WeeklyRates { now: search_crawl.now + other_crawl.now, usual: search_crawl.usual + other_crawl.usual };
        is_common.then_some(WeekFact::AllTrafficFell { since, visits, crawl })
    }
}

/// Returns whether a count fell at least half as far as the visits and at most twice as far, on a logarithmic scale. A
/// fall to [`MOST_LEFT`] is always enough, as a gap by day takes far more from people than from crawlers.
pub(super) fn fell_alike(count: WeeklyRates, visits: WeeklyRates) -> bool {
    let left = visits.now / visits.usual;
    (left.powi(2)..=left.sqrt().max(MOST_LEFT)).contains(&(count.now / count.usual))
}
