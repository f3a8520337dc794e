//! Records what a draft costs: the URLs that matter and that each rule blocks, as sums for findings and one by one.

use std::cmp::Reverse;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::ReplayOptions;
use crate::base::bounded::BoundedList;
use crate::base::sort::StableSort;
use crate::base::sorted::SortedSet;
use crate::finding::Code;
use crate::project::{CrawlerId, Evidence, HarmKey, HarmStatus, JudgedCrawl, JudgedUrl, Plan, SiteRule, add_to};
use crate::traffic::{LoggedPath, PathList, ShownPath};
use crate::uses::UseAmount;

/// A URL that a rule keeps from a crawler, and that the rule's replacement must leave open.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct BlockedUrl {
    pub rule: SiteRule,
    pub crawler: CrawlerId,
    /// This is false for a file that only blocked pages load. That is no harm now, but would be once they are opened.
    pub is_harmed: bool,
}

/// A row of the list of URLs at risk. Rows sort in the order of the list, and are equal only if they look the same.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct HarmedUrl {
    pub harm_status: HarmStatus,
    pub code: Code,
    pub at_risk: Reverse<UseAmount>,
    pub path: ShownPath<'static>,
    pub host: Box<str>,
    pub rule: SiteRule,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct HarmSums {
    pub evidence: Evidence,
    pub visits: u64,
    /// The crawlers that the URLs are blocked for.
    pub crawlers: SortedSet<CrawlerId>,
}

/// The harms that were found. Those of one URL are first noted, and then recorded together, so that it counts once.
#[derive(Clone)]
pub(crate) struct Harms {
    /// The URLs that a rule's replacement must leave open. Dead ends and later pages of lists are
    /// left out, as a replacement recognises those by itself.
    pub to_spare: PathList<BlockedUrl>,
    sums: HashMap<HarmKey, HarmSums>,
    list: BoundedList<HarmedUrl>,
    /// The number of URLs that were offered to the list, including those that it cut.
    pub listed: u64,
    /// The harms that have been noted for the current URL.
    found: Vec<(HarmKey, UseAmount)>,
    /// The crawlers that each of those harms hits.
    crawlers: Vec<(HarmKey, CrawlerId)>,
}

impl Harms {
    /// Returns empty harms. Their clones share one temporary file, so that they can be merged.
    pub(super) fn new(plan: &Plan, options: &ReplayOptions) -> Self {
        Self {
            to_spare: PathList::new(plan.traffic, plan.traffic.spare_memory() / 8),
            sums: HashMap::default(),
            list: BoundedList::new(options.max_urls),
            listed: 0,
            found: Vec::new(),
            crawlers: Vec::new(),
        }
    }

    /// Notes a harm to the current URL. If a key comes again, as for a second crawler, `once` does not count again, and
    /// `more` adds up.
    #[inline]
    pub(super) fn note(&mut self, key: HarmKey, crawler: CrawlerId, mut once: UseAmount, more: UseAmount) {
        match self.found.iter_mut().find(|(known, _)| *known == key) {
            Some((_, sum)) => *sum += more,
            None => {
                once += more;
                self.found.push((key, once));
            }
        }
        if !self.crawlers.contains(&(key, crawler)) {
            self.crawlers.push((key, crawler));
        }
    }

    /// Notes a harm that is measured in requests or clicks, which add up.
    pub(super) fn note_requests(&mut self, key: HarmKey, crawler: CrawlerId, requests: u64) {
        self.note(key, crawler, UseAmount::default(), UseAmount { visits: 0, requests });
    }

    /// Notes a harm to the current URL, if the draft blocks it for the crawler of `crawl`.
    #[inline]
    pub(super) fn note_if_blocked(&mut self, url: &JudgedUrl, crawl: &JudgedCrawl, code: Code, requests: u64) {
        if let Some(key) = url.harm_key(code, &crawl.ruling) {
            self.note_requests(key, crawl.ruling.who.crawler, requests);
        }
    }

    /// Notes that a rule blocks a file which only blocked pages load.
    pub(super) fn note_unneeded(&mut self, url: &JudgedUrl, rule: SiteRule, crawler: CrawlerId) {
        if !url.pages().is_empty() {
            self.to_spare.push(BlockedUrl { rule, crawler, is_harmed: false }, url.logged_path());
        }
    }

    /// Returns the harms that have been noted for the current URL.
    #[inline]
    pub(super) fn noted(&self) -> impl Iterator<Item = (HarmKey, UseAmount)> {
        self.found.iter().copied()
    }

    /// Returns whether a harm by this rule has been noted for the current URL, and the baseline does not do it too.
    #[inline]
    pub(super) fn is_new_harm_by(&self, rule: SiteRule) -> bool {
        self.found.iter().any(|(key, _)| key.rule == rule && key.harm_status == HarmStatus::New)
    }

    /// Records the harms that were noted for a URL of the traffic.
    #[inline]
    pub(super) fn finish_url(&mut self, url: &JudgedUrl) {
        if !self.found.is_empty() {
            self.record(url.plan, url.host_name(), url.logged_path());
        }
    }

    /// Records the noted harms under this host and path, except those that the user has accepted for it.
    pub(super) fn record(&mut self, plan: &Plan, host: &str, path: LoggedPath) {
        let mut spared = Vec::new();
        while let Some((key, at_risk)) = self.found.pop() {
            if plan.request.accepts(key.code, path.for_matching()) {
                continue;
            }
            let sums = self.sums.entry(key).or_default();
            sums.evidence.add(at_risk.requests, host, path);
            add_to(&mut sums.visits, at_risk.visits);
            for &(_, crawler) in self.crawlers.iter().filter(|(own, _)| *own == key) {
                sums.crawlers.insert(crawler);
                // Crawlers that read the same groups need one row between them.
                let row = (key.rule, plan.site(key.rule.site).by_crawler()[crawler]);
                if !matches!(key.code, Code::DeadEndsBlocked | Code::PaginationBlocked) && !spared.contains(&row) {
                    self.to_spare.push(BlockedUrl { rule: key.rule, crawler, is_harmed: true }, path);
                    spared.push(row);
                }
            }
            if self.list.is_wanted() && !plan.request.accepts_rule(key.code, plan.rule(key.rule)) {
                let HarmKey { harm_status, code, rule } = key;
                let path = path.shown().into_owned();
                let row = HarmedUrl { harm_status, code, at_risk: Reverse(at_risk), path, host: host.into(), rule };
                self.list.push(row, Ord::cmp);
                self.listed += 1;
            }
        }
        self.crawlers.clear();
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (key, more) in other.sums {
            let sums = self.sums.entry(key).or_default();
            sums.evidence.merge(&more.evidence);
            add_to(&mut sums.visits, more.visits);
            sums.crawlers.extend(more.crawlers);
        }
        self.to_spare.merge(other.to_spare);
        self.list.merge(other.list);
        self.listed += other.listed;
    }

    /// Returns the harms with new ones before existing ones, then by code, and then heaviest first.
    pub(crate) fn sorted(&self) -> Vec<(HarmKey, &HarmSums)> {
        let mut all: Vec<_> = self.sums.iter().map(|(&key, sums)| (key, sums)).collect();
        all.stable_sort_by_key(|(key, sums)| (key.harm_status, key.code, Reverse(sums.evidence.count), key.rule));
        all
    }

    /// Takes out the first URLs of the list, up to [`ReplayOptions::max_urls`].
    pub(crate) fn take_urls(&mut self) -> Vec<HarmedUrl> {
        self.list.take_sorted(|url| (url.harm_status, url.code, url.at_risk), Ord::cmp)
    }
}
