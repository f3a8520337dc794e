//! What a draft costs: the URLs that matter and that each rule blocks, summed for findings and listed one by one.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::ReplayOptions;
use crate::base::bounded::BoundedList;
use crate::finding::Code;
use crate::project::{Evidence, HarmKey, JudgedUrl, Plan, SiteRule, Standing};
use crate::traffic::{LoggedPath, PathList, ShownPath};

/// What one URL has at stake.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stake {
    /// An image's visits from search engines.
    pub image_visits: u64,
    /// Its visits, clicks or requests, as the code has it.
    pub count: u64,
}

impl Stake {
    pub(super) fn of(count: u64) -> Self {
        Self { count, image_visits: 0 }
    }
}

/// Ordered as they are listed. Two are equal only if they look the same.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct HarmedUrl {
    pub standing: Standing,
    pub code: Code,
    pub stake: Reverse<Stake>,
    pub path: ShownPath<'static>,
    pub host: Box<str>,
    pub rule: SiteRule,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct HarmSums {
    pub evidence: Evidence,
    pub image_visits: u64,
}

/// A URL, wherever it comes from.
#[derive(Clone, Copy)]
pub(super) struct UrlAtRisk<'u> {
    pub host: &'u str,
    pub path: LoggedPath<'u>,
}

#[derive(Clone)]
pub(crate) struct Harms {
    /// The URLs that a rule's replacement must spare, each with that rule. Dead ends and later pages of lists are left
    /// out, as a replacement tells those by itself.
    pub to_spare: PathList<SiteRule>,
    sums: HashMap<HarmKey, HarmSums>,
    list: BoundedList<HarmedUrl>,
    /// How many URLs were offered to the list.
    pub listed: u64,
    /// Memory for the keys of one URL.
    found: Vec<(HarmKey, Stake)>,
}

impl Harms {
    /// Returns empty harms. Its clones share one temporary file, so that they can be merged.
    pub(super) fn new(plan: &Plan, options: &ReplayOptions) -> Self {
        Self {
            to_spare: PathList::new(plan.traffic, plan.traffic.spare_memory() / 8),
            sums: HashMap::default(),
            list: BoundedList::new(options.max_urls),
            listed: 0,
            found: Vec::new(),
        }
    }

    /// Notes that the current URL is harmed. If a key comes again, as for a second crawler, its stakes add up.
    #[inline]
    pub(super) fn note(&mut self, key: HarmKey, stake: Stake) {
        match self.found.iter_mut().find(|(known, _)| *known == key) {
            Some((_, sum)) => {
                sum.count = sum.count.saturating_add(stake.count);
                sum.image_visits = sum.image_visits.saturating_add(stake.image_visits);
            }
            None => self.found.push((key, stake)),
        }
    }

    /// As [`Self::note`], for a stake that is the same for every crawler.
    #[inline]
    pub(super) fn note_once(&mut self, key: HarmKey, stake: Stake) {
        if self.found.iter().all(|(known, _)| *known != key) {
            self.found.push((key, stake));
        }
    }

    /// Notes a file that only blocked pages load. It is no harm now, and would be once a replacement opens them.
    pub(super) fn spare(&mut self, rule: SiteRule, url: &JudgedUrl) {
        self.to_spare.push(rule, url.logged_path());
    }

    /// Adds what has been noted of a URL of the traffic, and says whether that was anything.
    #[inline]
    pub(super) fn close(&mut self, url: &JudgedUrl) -> bool {
        if self.found.is_empty() {
            return false;
        }
        self.close_for(url.plan, UrlAtRisk { host: url.host_name(), path: url.logged_path() });
        true
    }

    /// Adds what has been noted of any URL, unless the user has accepted that for it.
    pub(super) fn close_for(&mut self, plan: &Plan, url: UrlAtRisk) {
        while let Some((key, stake)) = self.found.pop() {
            if plan.request.accepts(key.code, url.path.for_matching()) {
                continue;
            }
            if !matches!(key.code, Code::DeadEndsBlocked | Code::PaginationBlocked) {
                self.to_spare.push(key.rule, url.path);
            }
            let sums = self.sums.entry(key).or_default();
            sums.evidence.add(stake.count, url.host, url.path);
            sums.image_visits = sums.image_visits.saturating_add(stake.image_visits);
            if self.list.is_wanted() && !plan.request.accepts_rule(key.code, plan.rule(key.rule)) {
                let HarmKey { standing, code, rule } = key;
                let path = url.path.shown().into_owned();
                let row = HarmedUrl { standing, code, stake: Reverse(stake), path, host: url.host.into(), rule };
                self.list.push(row, Ord::cmp);
                self.listed += 1;
            }
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (key, more) in other.sums {
            let sums = self.sums.entry(key).or_default();
            sums.evidence.merge(&more.evidence);
            sums.image_visits = sums.image_visits.saturating_add(more.image_visits);
        }
        self.to_spare.merge(other.to_spare);
        self.list.merge(other.list);
        self.listed += other.listed;
    }

    /// New before existing, then by code, then heaviest first.
    pub(crate) fn sorted(&self) -> Vec<(HarmKey, &HarmSums)> {
        let mut all: Vec<_> = self.sums.iter().map(|(&key, sums)| (key, sums)).collect();
        all.sort_by_key(|(key, sums)| (key.standing, key.code, Reverse(sums.evidence.count), key.rule));
        all
    }

    /// Takes out the first URLs, up to the limit of the options.
    pub(crate) fn take_urls(&mut self) -> Vec<HarmedUrl> {
        self.list.take_sorted(Ord::cmp)
    }
}
