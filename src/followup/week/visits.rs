//! Finds a fall in the search visits of a site, or of its sections.

use super::counts::{CrawledBy, WeekCounts};
use crate::base::sort::{CollectSorted, StableSort};
use crate::finding::fact::{WeekFact, WeeklyRates};
use crate::followup::calendar::DailyCounts;
use crate::followup::gaps::SiteRates;

/// A site's visits have fallen if at most this share is left, and a section's if at most the second share is.
const LEFT_OF_THE_SITE: f64 = 0.75;
const LEFT_OF_A_SECTION: f64 = 0.5;
/// A loss of fewer visits in a week than this is not reported.
const LEAST_LOSS: f64 = 50.0;
/// A section's loss matters from this share of the site's usual visits on.
const LEAST_SHARE_OF_THE_SITE: f64 = 0.05;

/// What can be said of a site's visits, short of a finding.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum VisitsInBrief {
    AsUsual,
    /// They are so few, or vary so much, that even a large loss would not be reported.
    TooFew,
    /// They fell by this share, which may be chance.
    Lower(f64),
}

pub(super) fn in_brief(counts: &WeekCounts) -> VisitsInBrief {
    let visits = counts.landings(None);
    let first = counts.weeks.first_checked();
    let earlier: DailyCounts = visits.range(..first).map(|(day, count)| (*day, *count)).collect_tree();
    let Some(trend) = counts.trend(&visits) else { return VisitsInBrief::AsUsual };
    let would_show_a_total_loss = counts.trend(&earlier).is_some_and(|trend| trend.fell(LEFT_OF_THE_SITE, LEAST_LOSS));
    match trend.rates.change() {
        _ if !would_show_a_total_loss || trend.rates.usual < 2.0 * LEAST_LOSS => VisitsInBrief::TooFew,
        Some(change) if 1.0 + change <= LEFT_OF_THE_SITE => VisitsInBrief::Lower(-change),
        _ => VisitsInBrief::AsUsual,
    }
}

/// Returns the fall, with the sections that fell by themselves or with the site.
pub(super) fn fall(counts: &WeekCounts) -> Option<WeekFact> {
    let visits = counts.landings(None);
    if let Some(silence) = counts.silence(&visits) {
        return Some(WeekFact::VisitsStopped(silence));
    }
    let site = counts.trend(&visits)?;
    let has_fallen = site.fell(LEFT_OF_THE_SITE, LEAST_LOSS);
    if has_fallen && let Some(fact) = common_fall(counts, site.rates) {
        return Some(fact);
    }
    let least = LEAST_SHARE_OF_THE_SITE * site.rates.usual;
    let (left, least) = if has_fallen { (LEFT_OF_THE_SITE, least) } else { (LEFT_OF_A_SECTION, least.max(LEAST_LOSS)) };
    let mut sections: Vec<(String, WeeklyRates)> = Vec::new();
    for (&family, name) in counts.names.iter().filter(|(family, _)| !counts.families.is_spam(**family)) {
        let fallen = counts.trend(&counts.landings(Some(family))).filter(|own| own.fell(left, least));
        sections.extend(fallen.map(|own| (name.clone(), own.rates)));
    }
    sections.stable_sort_by(|(_, one), (_, other)| other.difference().total_cmp(&one.difference()));
    (has_fallen || !sections.is_empty())
        .then(|| WeekFact::VisitsFell { site: has_fallen.then_some(site.rates), sections })
}

/// Returns the fact that the crawl and every section fell as the site's `visits` did, if they did.
fn common_fall(counts: &WeekCounts, visits: WeeklyRates) -> Option<WeekFact> {
    let rates = |daily: DailyCounts| Some(counts.trend(&daily)?.rates);
    let earning = counts.names.keys().filter(|&&family| counts.earns_visits(family));
    let parts = earning.filter_map(|&family| rates(counts.landings(Some(family)))).collect();
    let search_crawl = rates(counts.requests(CrawledBy::Search, None))?;
    let other_crawl = rates(counts.requests(CrawledBy::Others, None))?;
    SiteRates { visits, parts, search_crawl, other_crawl }.common_fall(counts.weeks.first_checked(), counts.per_seen())
}
