//! Sums one host's requests and search visits by family of URLs, crawler and day. What a shipped file blocks is left
//! out.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::period::Weeks;
use super::trend::{DAYS_OF_A_WEEK, WeeklyTrend};
use crate::base::day::Day;
use crate::base::error::Result;
use crate::base::sort::{CollectSorted, StableSort};
use crate::base::wording::share;
use crate::crawler::GOOGLEBOT;
use crate::families::{self, CountedUrl, Families, FamilyKey, UrlEventKind, is_studied};
use crate::finding::fact::Silence;
use crate::followup::calendar::{DailyCounts, LoggedDays, together};
use crate::followup::silence::silent_since;
use crate::project::{CrawlerId, Plan, add_to};
use crate::traffic::PathList;
use crate::url::names::FamilyKind;
use crate::waste::{Statuses, UrlRole};

/// A family earns visits, and so matters to the site, from this share of them on.
const LEAST_SHARE_OF_THE_VISITS: f64 = 0.05;

/// The crawlers that a figure is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CrawledBy {
    One(CrawlerId),
    /// The search crawlers or, if the user chose some crawlers, those.
    Search,
    /// All crawlers but those.
    Others,
    Anyone,
}

/// Some requests, with the answers of those that search crawlers made.
#[derive(Clone, Copy, Default)]
pub(super) struct AnsweredRequests {
    pub requests: u64,
    pub statuses: Statuses,
}

pub(super) struct WeekCounts<'c, 'a> {
    pub plan: &'c Plan<'a>,
    pub weeks: &'c Weeks,
    pub families: &'c Families<'c>,
    /// The name of each family. No two are the same.
    pub names: BTreeMap<FamilyKey, String>,
    requests: BTreeMap<FamilyKey, Vec<(CrawlerId, Day, AnsweredRequests)>>,
    landings: BTreeMap<FamilyKey, DailyCounts>,
}

/// One thread's part of the sums.
#[derive(Default)]
struct PartialCounts {
    requests: HashMap<(FamilyKey, CrawlerId, Day), AnsweredRequests>,
    landings: HashMap<(FamilyKey, Day), u64>,
}

impl PartialCounts {
    fn add(&mut self, family: FamilyKey, url: &CountedUrl) {
        for (event, day) in url.events.iter().filter_map(|event| Some((event, event.day()?))) {
            let (crawler, statuses) = match event.kind {
                UrlEventKind::Crawl(crawler, status) => (crawler, Statuses::of(status, event.count)),
                UrlEventKind::OtherCrawl(crawler) => (crawler, Statuses::default()),
                UrlEventKind::Landing => {
                    add_to(self.landings.entry((family, day)).or_default(), event.count);
                    continue;
                }
                UrlEventKind::AiVisit => continue,
            };
            let sum = self.requests.entry((family, crawler, day)).or_default();
            sum.requests += event.count;
            sum.statuses += statuses;
        }
    }
}

impl<'c, 'a> WeekCounts<'c, 'a> {
    pub(super) fn new(
        plan: &'c Plan<'a>,
        weeks: &'c Weeks,
        families: &'c Families<'c>,
        urls: &PathList<CountedUrl>,
    ) -> Result<Self> {
        let parts = urls.fold(plan.request.cancel(), PartialCounts::default, |counts, url, path| {
            if !url.events.is_empty() && url.role != UrlRole::Blocked {
                counts.add(families.key_of(&url.record(None), path.for_matching()), &url);
            }
        })?;
        let names = families::names(families, &families.members());
        let mut all = Self { plan, weeks, families, names, requests: BTreeMap::new(), landings: BTreeMap::new() };
        for part in parts {
            for ((family, crawler, day), requests) in part.requests {
                all.requests.entry(family).or_default().push((crawler, day, requests));
            }
            for ((family, day), landings) in part.landings {
                add_to(all.landings.entry(family).or_default().entry(day).or_default(), landings);
            }
        }
        Ok(all)
    }

    /// Sums a `part` of some crawlers' requests by day, in one family or with `None` in all.
    pub(super) fn daily(
        &self,
        by: CrawledBy,
        family: Option<FamilyKey>,
        part: fn(&AnsweredRequests) -> u64,
    ) -> DailyCounts {
        let is_wanted = |crawler| match by {
            CrawledBy::One(own) => crawler == own,
            CrawledBy::Search => is_studied(self.plan, crawler),
            CrawledBy::Others => !is_studied(self.plan, crawler),
            CrawledBy::Anyone => true,
        };
        let rows = self.requests.iter().filter(|(key, _)| family.is_none_or(|family| family == **key));
        let mut daily = DailyCounts::new();
        for (_, day, requests) in rows.flat_map(|(_, rows)| rows).filter(|(crawler, ..)| is_wanted(*crawler)) {
            *daily.entry(*day).or_default() += part(requests);
        }
        daily
    }

    pub(super) fn requests(&self, by: CrawledBy, family: Option<FamilyKey>) -> DailyCounts {
        self.daily(by, family, |answered| answered.requests)
    }

    /// Returns the requests that got 5xx, or a 4xx other than 404 and 410.
    pub(super) fn errors(&self, by: CrawledBy, family: Option<FamilyKey>) -> DailyCounts {
        self.daily(by, family, |answered| answered.statuses.errors())
    }

    pub(super) fn landings(&self, family: Option<FamilyKey>) -> DailyCounts {
        together(
            self.landings.iter().filter(|(key, _)| family.is_none_or(|family| family == **key)).map(|(_, daily)| daily),
        )
    }

    /// Returns how many of any count make one line of the log, which is more than 1 if it is a sample. Only lines are
    /// evidence.
    pub(super) fn per_seen(&self) -> u64 {
        self.plan.traffic.metadata().requests_per_seen()
    }

    pub(super) fn trend(&self, counts: &DailyCounts) -> Option<WeeklyTrend> {
        WeeklyTrend::of(counts, self.weeks, self.per_seen())
    }

    pub(super) fn silence(&self, counts: &DailyCounts) -> Option<Silence> {
        let usual = self.trend(counts)?.rates.usual;
        let days: Vec<_> = self.weeks.all().flat_map(LoggedDays::iter).collect();
        Some(Silence { since: silent_since(counts, &days, usual / DAYS_OF_A_WEEK, self.per_seen())?, usual })
    }

    /// Returns whether most of the search crawlers' requests in the checked days have a status.
    pub(super) fn has_statuses(&self) -> bool {
        let checked = &self.weeks.checked;
        let with_status = self.daily(CrawledBy::Search, None, |own| own.statuses.known());
        2 * checked.sum(&with_status) >= checked.sum(&self.requests(CrawledBy::Search, None))
    }

    /// Returns whether the log shows search visits. One whose referrers are all `-` has the field, and shows none.
    pub(super) fn has_visits(&self) -> bool {
        self.families.all.landings > 0
    }

    /// Returns whether a family is neither spam nor blocked by a shipped file.
    pub(super) fn is_own_and_open(&self, family: FamilyKey) -> bool {
        !self.families.is_spam(family)
            && !matches!(family, FamilyKey::Section(section) if section.kind == FamilyKind::Blocked)
    }

    pub(super) fn earns_visits(&self, family: FamilyKey) -> bool {
        let landings = self.families.tallies[&family].landings;
        share(landings, self.families.all.landings) >= LEAST_SHARE_OF_THE_VISITS && self.is_own_and_open(family)
    }

    /// Returns the crawlers that came: Googlebot, the other main ones, and then the rest by their requests.
    pub(super) fn crawlers(&self) -> Vec<CrawlerId> {
        let mut crawlers = self.requests.values().flatten().map(|(crawler, ..)| *crawler).sorted_distinct();
        crawlers.stable_sort_by_cached_key(|&id| {
            let name = &self.plan.crawler(id).name;
            let requests = self.weeks.checked.sum(&self.requests(CrawledBy::One(id), None));
            (name != GOOGLEBOT, !self.is_main(id), Reverse(requests), name)
        });
        crawlers
    }

    /// Returns whether a crawler is Googlebot, bingbot or one that the user chose.
    pub(super) fn is_main(&self, crawler: CrawlerId) -> bool {
        self.plan.request.is_for_agents_only() || self.plan.crawler(crawler).is_main_search_crawler()
    }

    /// Returns whose requests a check judges, in turn: each main crawler's, and then all search crawlers' together. One
    /// busy crawler can thus not hide what happens to Googlebot.
    pub(super) fn judged_crawlers(&self) -> Vec<CrawledBy> {
        let main = self.crawlers().into_iter().filter(|&crawler| self.is_main(crawler));
        main.map(CrawledBy::One).chain([CrawledBy::Search]).collect()
    }

    /// Returns a crawler's name, or `None` for several.
    pub(super) fn name_of(&self, by: CrawledBy) -> Option<String> {
        if let CrawledBy::One(crawler) = by { Some(self.plan.crawler(crawler).name.clone()) } else { None }
    }
}
