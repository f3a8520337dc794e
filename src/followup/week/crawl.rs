//! Finds the crawlers, and the families of URLs, that have far more or far fewer requests than usual.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::counts::{CrawledBy, WeekCounts};
use super::trend::WeeklyTrend;
use crate::base::sort::StableSort;
use crate::crawler::GOOGLEBOT;
use crate::families::{FamilyKey, Tally};
use crate::finding::Fact;
use crate::finding::fact::{WeekFact, WeeklyRates};
use crate::followup::calendar::together;
use crate::project::CrawlerId;

/// Googlebot's crawl has changed if it has doubled or halved. That of other crawlers swings more from week to week.
const FACTOR_OF_GOOGLEBOT: f64 = 2.0;
const FACTOR_OF_OTHERS: f64 = 3.0;
/// A family is no longer crawled if this share of its requests is left.
const ENDED: f64 = 0.1;
/// A rise by fewer requests in a week than this harms no site, and nor does a fall by fewer than the second.
const LEAST_RISE: f64 = 300.0;
const LEAST_FALL: f64 = 50.0;
/// A family's change matters from this share of the usual crawl on.
const LEAST_SHARE_OF_THE_CRAWL: f64 = 0.25;
/// Any crawler is a load on the server once it adds the whole usual crawl, and at least this many requests in a week.
const LEAST_LOAD: f64 = 10_000.0;
/// Spam is reported from this many requests in the checked days on.
const LEAST_SPAM: u64 = 20;

/// Returns the factor by which some crawlers' requests must rise or fall.
fn factor(counts: &WeekCounts, by: CrawledBy) -> f64 {
    let is_googlebot = counts.name_of(by).is_some_and(|name| name == GOOGLEBOT);
    if is_googlebot || counts.plan.request.is_for_agents_only() { FACTOR_OF_GOOGLEBOT } else { FACTOR_OF_OTHERS }
}

/// Returns the main crawlers that have stopped, each with its fact.
pub(super) fn stopped(counts: &WeekCounts) -> Vec<(CrawlerId, WeekFact)> {
    let fact = |id| {
        let silence = counts.silence(&counts.requests(CrawledBy::One(id), None))?;
        Some((id, WeekFact::CrawlerStopped { crawler: counts.plan.crawler(id).name.clone(), silence }))
    };
    counts.crawlers().into_iter().filter(|&id| counts.is_main(id)).filter_map(fact).collect()
}

/// Returns the crawlers that changed, and then the families. Each family is named once, for Googlebot if it can be.
pub(super) fn changes(counts: &WeekCounts) -> Vec<WeekFact> {
    let mut of_families = Vec::new();
    let mut named = BTreeSet::new();
    for by in counts.judged_crawlers() {
        let Some(all) = counts.trend(&counts.requests(by, None)) else { continue };
        let change = |&family| Some((family, of_a_family(counts, by, family, all.rates)?));
        let mut changed: Vec<_> = counts.names.keys().filter_map(change).collect();
        changed.retain(|(family, _)| named.insert(*family));
        changed.stable_sort_by(|(_, one), (_, other)| other.difference().total_cmp(&one.difference()));
        let fact = |(family, rates)| WeekFact::FamilyChanged {
            family: counts.names[&family].clone(),
            crawler: counts.name_of(by),
            rates,
            are_dead_ends: counts.families.tallies[&family].statuses.dead_end().is_some(),
        };
        of_families.extend(changed.into_iter().map(fact));
    }
    let (stopped, of_the_stopped): (Vec<_>, Vec<_>) = stopped(counts).into_iter().unzip();
    let others = counts.crawlers().into_iter().filter(|crawler| !stopped.contains(crawler));
    let of_crawlers = others.filter_map(|crawler| of_a_crawler(counts, crawler, &named));
    of_the_stopped.into_iter().chain(of_crawlers).chain(of_families).collect()
}

/// Returns a family's requests if they rose, or if they ended although its pages earn visits. `all` are the requests
/// for every family. What the rest of those did too is no change of this one.
fn of_a_family(counts: &WeekCounts, by: CrawledBy, family: FamilyKey, all: WeeklyRates) -> Option<WeeklyRates> {
    let own = counts.trend(&counts.requests(by, Some(family)))?;
    let rest = WeeklyRates { now: all.now - own.rates.now, usual: all.usual - own.rates.usual };
    let factor_of_the_rest = if rest.usual >= 1.0 { rest.now / rest.usual } else { 1.0 };
    let least_rise = LEAST_RISE.max(LEAST_SHARE_OF_THE_CRAWL * all.usual);
    let has_grown = own.rose(factor(counts, by) * factor_of_the_rest.max(1.0), least_rise);
    let has_ended = own.fell(ENDED * factor_of_the_rest.min(1.0), LEAST_FALL) && factor_of_the_rest > ENDED;
    (own.is_beyond_all_weeks && (has_grown || (has_ended && counts.earns_visits(family)))).then_some(own.rates)
}

/// Returns the change in a crawler's requests, unless the `named` families explain it.
fn of_a_crawler(counts: &WeekCounts, crawler: CrawlerId, named: &BTreeSet<FamilyKey>) -> Option<WeekFact> {
    let by = CrawledBy::One(crawler);
    let factor = factor(counts, by);
    let rose = |trend: &WeeklyTrend| trend.rose(factor, LEAST_RISE);
    let fell = |trend: &WeeklyTrend| trend.fell(1.0 / factor, LEAST_FALL);
    let trend = counts.trend(&counts.requests(by, None)).filter(|trend| trend.is_beyond_all_weeks)?;
    // It is no bad news that a crawler has given up on URLs that redirect or are gone.
    let fell_for_pages = || {
        let for_pages = counts.daily(by, None, |own| own.requests - own.statuses.not_found - own.statuses.redirected);
        counts.trend(&for_pages).is_some_and(|trend| trend.is_beyond_all_weeks && fell(&trend))
    };
    if !(rose(&trend) || (fell(&trend) && fell_for_pages())) {
        return None;
    }
    let others = counts.names.keys().filter(|family| !named.contains(family));
    let by_family: Vec<_> = others.map(|&family| (family, counts.requests(by, Some(family)))).collect();
    let without_the_named = counts.trend(&together(by_family.iter().map(|(_, requests)| requests)))?;
    if !rose(&without_the_named) && !fell(&without_the_named) {
        return None;
    }

    let whole_crawl = counts.trend(&counts.requests(CrawledBy::Anyone, None))?.rates.usual;
    let share_of_the_change = |rates: WeeklyRates| (rates.now - rates.usual) / (trend.rates.now - trend.rates.usual);
    let has_most = |(_, requests): &&(FamilyKey, _)| {
        counts.trend(requests).is_some_and(|own| share_of_the_change(own.rates) > 0.5)
    };
    Some(WeekFact::CrawlerChanged {
        crawler: counts.plan.crawler(crawler).name.clone(),
        rates: trend.rates,
        family: by_family.iter().find(has_most).map(|(family, _)| counts.names[family].clone()),
        is_main: counts.is_main(crawler),
        is_a_load: trend.rose(factor, LEAST_LOAD.max(whole_crawl)),
    })
}

/// Returns the spam that crawlers requested in the checked days, if there is any to speak of. It need not be new, as a
/// site that still serves spam has no quiet week.
pub(super) fn spam(counts: &WeekCounts) -> Option<Fact> {
    let families = counts.families;
    let mut spam: Vec<(&FamilyKey, &Tally)> =
        families.tallies.iter().filter(|(key, _)| families.is_spam(**key)).collect();
    spam.stable_sort_by_key(|(_, tally)| Reverse(tally.requests));
    let sum = Tally::sum(spam.iter().map(|(_, tally)| *tally));
    let requests: u64 = counts.weeks.checked.iter().map(|logged| sum.on_day(logged.day).requests).sum();
    let names = spam.iter().map(|(key, _)| counts.names[key].clone()).collect();
    (requests >= LEAST_SPAM).then(|| Fact::Crawl(families.spam_fact(&sum, names)))
}
