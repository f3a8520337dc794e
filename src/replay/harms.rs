//! Records what a draft costs: the URLs that matter and that each rule blocks, as sums for findings and one by one.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::ReplayOptions;
use crate::base::bounded::BoundedList;
use crate::finding::Code;
use crate::project::{Evidence, HarmKey, HarmStatus, JudgedCrawl, JudgedUrl, Plan, SiteRule, add_to};
use crate::traffic::{LoggedPath, PathList, ShownPath};

/// The traffic that one harmed URL stands to lose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TrafficAtRisk {
    /// An image's visits from search engines.
    pub image_visits: u64,
    /// The URL's visits, clicks or requests, depending on the kind of harm.
    pub count: u64,
}

impl TrafficAtRisk {
    pub(super) fn of(count: u64) -> Self {
        Self { count, image_visits: 0 }
    }
}

/// A row of the list of URLs at risk. Rows sort in the order of the list, and are equal only if they look the same.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct HarmedUrl {
    pub harm_status: HarmStatus,
    pub code: Code,
    pub at_risk: Reverse<TrafficAtRisk>,
    pub path: ShownPath<'static>,
    pub host: Box<str>,
    pub rule: SiteRule,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct HarmSums {
    pub evidence: Evidence,
    pub image_visits: u64,
}

/// The harms that were found. Those of one URL are first noted, and then recorded together, so that it counts once.
#[derive(Clone)]
pub(crate) struct Harms {
    /// The URLs that a rule's replacement must leave open, each with that rule. Dead ends and later pages of lists are
    /// left out, as a replacement recognises those by itself.
    pub to_spare: PathList<SiteRule>,
    sums: HashMap<HarmKey, HarmSums>,
    list: BoundedList<HarmedUrl>,
    /// The number of URLs that were offered to the list, including those that it cut.
    pub listed: u64,
    /// The harms that have been noted for the current URL.
    found: Vec<(HarmKey, TrafficAtRisk)>,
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
        }
    }

    /// Notes a harm to the current URL. If a key comes again, as for a second crawler, its traffic adds up.
    #[inline]
    pub(super) fn note(&mut self, key: HarmKey, at_risk: TrafficAtRisk) {
        match self.found.iter_mut().find(|(known, _)| *known == key) {
            Some((_, sum)) => {
                add_to(&mut sum.count, at_risk.count);
                add_to(&mut sum.image_visits, at_risk.image_visits);
            }
            None => self.found.push((key, at_risk)),
        }
    }

    /// Notes a harm whose traffic is the same for every crawler, and so must not add up.
    #[inline]
    pub(super) fn note_once(&mut self, key: HarmKey, at_risk: TrafficAtRisk) {
        if self.found.iter().all(|(known, _)| *known != key) {
            self.found.push((key, at_risk));
        }
    }

    /// Notes a harm to the current URL, if the draft blocks it for the crawler of `crawl`.
    #[inline]
    pub(super) fn note_if_blocked(&mut self, url: &JudgedUrl, crawl: &JudgedCrawl, code: Code, count: u64) {
        if let Some(key) = url.harm_key(code, crawl) {
            self.note(key, TrafficAtRisk::of(count));
        }
    }

    /// Returns whether a harm with this code has been noted for the current URL.
    pub(super) fn has_noted(&self, code: Code) -> bool {
        self.found.iter().any(|(key, _)| key.code == code)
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
        while let Some((key, at_risk)) = self.found.pop() {
            if plan.request.accepts(key.code, path.for_matching()) {
                continue;
            }
            if !matches!(key.code, Code::DeadEndsBlocked | Code::PaginationBlocked) {
                self.to_spare.push(key.rule, path);
            }
            let sums = self.sums.entry(key).or_default();
            sums.evidence.add(at_risk.count, host, path);
            add_to(&mut sums.image_visits, at_risk.image_visits);
            if self.list.is_wanted() && !plan.request.accepts_rule(key.code, plan.rule(key.rule)) {
                let HarmKey { harm_status, code, rule } = key;
                let path = path.shown().into_owned();
                let row = HarmedUrl { harm_status, code, at_risk: Reverse(at_risk), path, host: host.into(), rule };
                self.list.push(row, Ord::cmp);
                self.listed += 1;
            }
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (key, more) in other.sums {
            let sums = self.sums.entry(key).or_default();
            sums.evidence.merge(&more.evidence);
            add_to(&mut sums.image_visits, more.image_visits);
        }
        self.to_spare.merge(other.to_spare);
        self.list.merge(other.list);
        self.listed += other.listed;
    }

    /// Returns the harms with new ones before existing ones, then by code, and then heaviest first.
    pub(crate) fn sorted(&self) -> Vec<(HarmKey, &HarmSums)> {
        let mut all: Vec<_> = self.sums.iter().map(|(&key, sums)| (key, sums)).collect();
        all.sort_by_key(|(key, sums)| (key.harm_status, key.code, Reverse(sums.evidence.count), key.rule));
        all
    }

    /// Takes out the first URLs of the list, up to [`ReplayOptions::max_urls`].
    pub(crate) fn take_urls(&mut self) -> Vec<HarmedUrl> {
        self.list.take_sorted(Ord::cmp)
    }
}
