//! Finds the crawlers that take much of a site's capacity and send nothing back.

use std::cmp::Reverse;

use crate::base::sort::StableSort;
use crate::base::sorted::SortedMap;
use crate::base::wording;
use crate::crawler::{Crawler, VisitSource};
use crate::families::{Families, FamilyKey, Tally};
use crate::project::{CrawlerId, Plan};
use crate::report::Trend;
use crate::url::names::FamilyKind;
use crate::uses;
use crate::waste::chance;

/// A heavy crawler makes at least this share of all crawlers' requests, and at least this many.
const LEAST_SHARE: f64 = 0.2;
const LEAST_REQUESTS: u64 = 1000;
/// A heavy crawler's share of the visits is at most this part of its share of the requests.
const MOST_YIELD: f64 = 0.05;

#[derive(Clone, Copy)]
pub(super) struct HeavyCrawler {
    pub crawler: CrawlerId,
    pub requests: u64,
    /// The visits that depend on it. It is `None` for a crawler that never sends any, such as that of an SEO tool.
    pub visits: Option<u64>,
}

/// Returns the heavy crawlers, the heaviest first. Requests for spam, and those that the live file forbids, do not
/// count: another rule for the crawler is the remedy for neither.
pub(super) fn find(
    plan: &Plan,
    families: &Families,
    visits_by_crawler: &SortedMap<CrawlerId, u64>,
) -> Vec<HeavyCrawler> {
    let is_blocked = |key: FamilyKey| matches!(key, FamilyKey::Section(section) if section.kind == FamilyKind::Blocked);
    let set_aside = families.tallies.iter().filter(|(key, _)| families.is_spam(**key) || is_blocked(**key));
    let set_aside = Tally::sum(set_aside.map(|(_, tally)| tally));
    let own = |crawler| {
        let all = families.all.by_crawler[crawler];
        let aside = set_aside.by_crawler.get(crawler).copied().unwrap_or_default();
        (*crawler, all.requests - aside.requests, all.recent - aside.recent)
    };
    let all_requests: u64 = families.all.by_crawler.values().map(|tally| tally.requests).sum();
    let mut heavy = Vec::new();
    for (id, requests, recent) in families.all.by_crawler.keys().map(own) {
        let crawler = plan.crawler(id);
        let share = wording::share(requests, all_requests);
        let visits = (!uses::gives_nothing_back(crawler)).then(|| visits_by_crawler.get(&id).copied().unwrap_or(0));
        let earns_little = |visits| {
            let most = chance::upper_bound(visits);
            are_its_visits_logged(crawler) && most <= MOST_YIELD * share * families.all.visits() as f64
        };
        let is_heavy = share >= LEAST_SHARE && requests >= LEAST_REQUESTS && visits.is_none_or(earns_little);
        let is_kept = crawler.is_main_search_crawler() || plan.agents().contains(&id);
        if is_heavy && !is_kept && families.days.trend_of_sums(recent, requests) != Some(Trend::Ended) {
            heavy.push(HeavyCrawler { crawler: id, requests, visits });
        }
    }
    heavy.stable_sort_by_key(|one| (Reverse(one.requests), one.crawler));
    heavy
}

/// Returns whether the visits that a crawler brings have a referrer of their own. Those of Applebot have none.
fn are_its_visits_logged(crawler: &Crawler) -> bool {
    VisitSource::all().iter().any(|source| source.crawlers.contains(&crawler.name))
}
