//! Sums the rulings of a replay by crawler and by rule, and turns such sums into the figures of a report.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Review;
use crate::base::id::TiVec;
use crate::base::sort::StableSort;
use crate::base::sorted::SortedMap;
use crate::base::wording;
use crate::base::wording::rounded;
use crate::crawler::Purpose;
use crate::project::{CrawlerId, Plan, RequestCounts, Ruling, SiteCrawler, SiteId, SiteRule, TrafficAmount};
use crate::replay::questions::rulings::Rulings;
use crate::rules::robots::RuleId;

/// Some traffic, and the parts of it that a report tells apart.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Breakdown {
    pub all: TrafficAmount,
    pub blocked: TrafficAmount,
    pub newly_blocked: TrafficAmount,
    pub newly_allowed: TrafficAmount,
    /// The traffic whose verdict would change if its deciding rule were deleted.
    pub flips: TrafficAmount,
}

impl Breakdown {
    pub(super) fn add(&mut self, ruling: &Ruling, amount: TrafficAmount) {
        self.all += amount;
        if ruling.blocked {
            self.blocked += amount;
        }
        if ruling.is_newly_blocked() {
            self.newly_blocked += amount;
        }
        if ruling.is_newly_allowed() {
            self.newly_allowed += amount;
        }
        if ruling.flips() {
            self.flips += amount;
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.all += other.all;
        self.blocked += other.blocked;
        self.newly_blocked += other.newly_blocked;
        self.newly_allowed += other.newly_allowed;
        self.flips += other.flips;
    }

    /// Returns false for a crawler that has only visits, or that only fetched `/robots.txt`.
    pub(super) fn has_requests(&self) -> bool {
        self.all.urls > 0
    }
}

/// The traffic of a replay, summed in each way that a report needs.
#[derive(Default)]
pub(super) struct RulingSums {
    /// The traffic of every crawler that has anything to show on a site.
    pub by_crawler: BTreeMap<SiteCrawler, Breakdown>,
    /// The traffic that each rule of a site decides, by crawler. The rule `None` stands for URLs that no rule matches.
    pub by_decider: BTreeMap<(SiteId, Option<RuleId>), SortedMap<CrawlerId, Breakdown>>,
    pub by_rule: HashMap<SiteRule, Breakdown>,
    /// The traffic by purpose. Like `headline` and `by_site`, it leaves out the crawlers that ignore robots.txt.
    pub by_purpose: SortedMap<Purpose, Breakdown>,
    /// The traffic of all sites together.
    pub headline: Breakdown,
    pub by_site: TiVec<SiteId, Breakdown>,
    /// The keys of `by_crawler`, sorted by site and then with the busiest crawler first.
    pub busiest: Vec<SiteCrawler>,
}

impl RulingSums {
    #[inline(never)]
    pub(super) fn new(plan: &Plan, request_counts: &RequestCounts, rulings: &Rulings) -> Self {
        let mut figures = Self { by_site: vec![Breakdown::default(); plan.sites().len()].into(), ..Self::default() };
        for &who in request_counts.unjudged.keys() {
            figures.by_crawler.insert(who, Breakdown::default());
        }
        for (ruling, &amount) in &rulings.amounts {
            let who = ruling.who;
            figures.by_crawler.entry(who).or_default().add(ruling, amount);
            let of_decider = figures.by_decider.entry((who.site, ruling.rule)).or_default();
            of_decider.entry(who.crawler).or_default().add(ruling, amount);
            if let Some(rule) = ruling.site_rule() {
                figures.by_rule.entry(rule).or_default().add(ruling, amount);
            }
            let crawler = plan.crawler(who.crawler);
            if !crawler.ignores_robots_txt() {
                figures.by_purpose.entry(crawler.purpose).or_default().add(ruling, amount);
                figures.headline.add(ruling, amount);
                figures.by_site[who.site].add(ruling, amount);
            }
        }
        figures.busiest = figures.by_crawler.keys().copied().collect();
        figures.busiest.stable_sort_by_key(|who| {
            let requests = figures.by_crawler[who].all.sums.requests;
            (who.site, Reverse(requests), &plan.crawler(who.crawler).name)
        });
        figures
    }
}

/// Returns the share of `part` in the requests of `whole`, or `None` if that has no requests.
pub(super) fn share(part: TrafficAmount, whole: TrafficAmount) -> Option<f64> {
    (whole.sums.requests > 0).then(|| rounded(wording::share(part.sums.requests, whole.sums.requests), 12))
}

/// Each of these methods returns `None` if the input cannot show its figure.
impl Review<'_, '_> {
    /// Returns a figure that only makes sense against a baseline.
    pub(super) fn compared(&self, value: u64) -> Option<u64> {
        self.plan.has_baseline().then_some(value)
    }

    pub(super) fn compared_bytes(&self, amount: TrafficAmount) -> Option<u64> {
        self.compared(self.bytes(amount)?)
    }

    pub(super) fn landings(&self, amount: TrafficAmount) -> Option<u64> {
        self.plan.can_show_landings().then_some(amount.landings)
    }

    /// Returns the AI visits, if they are known. Where some input omits them, they are known only if the rest has some.
    pub(super) fn ai_visits(&self, amount: TrafficAmount) -> Option<u64> {
        let metadata = self.plan.traffic.metadata();
        let are_kept = !metadata.omits.ai_visits || self.figures.headline.all.ai_visits > 0;
        (metadata.has_referrers && are_kept).then_some(amount.ai_visits)
    }

    pub(super) fn bytes(&self, amount: TrafficAmount) -> Option<u64> {
        self.plan.traffic.metadata().has_bytes.then_some(amount.sums.bytes)
    }

    pub(super) fn seconds(&self, amount: TrafficAmount) -> Option<f64> {
        self.plan.traffic.metadata().has_response_times.then(|| rounded(amount.sums.micros as f64 / 1e6, 3))
    }

    pub(super) fn per_day(&self, amount: TrafficAmount) -> Option<f64> {
        let period = self.plan.traffic.metadata().period()?;
        Some(rounded(amount.sums.requests as f64 / period.days, 2))
    }
}
