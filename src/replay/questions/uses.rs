//! Which uses does each URL have, and which of them does the draft put at risk?

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::base::id::TiVec;
use crate::project::{CrawlerId, DependencyId, HarmKey, JudgedUrl, ShownUse};
use crate::replay::harms::Harms;
use crate::rules::matcher::Search;
use crate::traffic::HostId;
use crate::uses::{self, UseAmount, UseId};

/// Some URLs, and how much of one use they have.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct UseSums {
    pub urls: u64,
    pub amount: UseAmount,
}

impl UseSums {
    #[inline]
    pub(crate) fn add(&mut self, urls: u64, amount: UseAmount) {
        self.urls += urls;
        self.amount += amount;
    }
}

#[derive(Clone)]
pub(crate) struct Uses {
    /// All that each host has of each use, blocked or not.
    pub all: HashMap<(HostId, UseId), UseSums>,
    /// What each harm takes from each host.
    pub harmed: HashMap<(HarmKey, HostId), UseSums>,
    /// How many URLs each service that fetches has on each host, blocked or not. Services that send visits need no such
    /// count, as more than a few visits are never a sliver.
    pub service_urls: HashMap<(HostId, DependencyId), u64>,
    /// How many of those URLs each harm takes.
    pub harmed_service_urls: HashMap<(HarmKey, HostId, DependencyId), u64>,
    /// For each harm, the senders of visits that it hits through another's crawler, each with that crawler.
    pub borrowed: BTreeSet<(HarmKey, &'static str, CrawlerId)>,
    /// Reused buffers for one URL's uses, and for their sums by use.
    shown: Vec<ShownUse>,
    by_use: TiVec<UseId, Option<UseAmount>>,
    search: Search,
}

impl Uses {
    pub(super) fn new() -> Self {
        Self {
            all: HashMap::default(),
            harmed: HashMap::default(),
            service_urls: HashMap::default(),
            harmed_service_urls: HashMap::default(),
            borrowed: BTreeSet::new(),
            shown: Vec::new(),
            by_use: uses::all().iter().map(|_| None).collect(),
            search: Search::default(),
        }
    }

    /// Notes the harm to each of a URL's uses.
    #[inline]
    pub(super) fn check(&mut self, url: &JudgedUrl, harms: &mut Harms) {
        url.find_uses(&mut self.shown);
        if self.shown.is_empty() {
            return;
        }
        let dependencies = &url.plan.dependencies.all;
        for index in 0..self.shown.len() {
            let shown = self.shown[index];
            let id = shown.dependency;
            let dependency = &dependencies[id];
            let (shared, own) = url.amounts_of(shown);
            *self.by_use[dependency.use_id].get_or_insert(shared) += own;
            if dependency.sign.is_a_fetch() {
                *self.service_urls.entry((url.host, id)).or_default() += 1;
            }
            if url.blocks_any_of(dependency) {
                self.note_harms(url, id, shared, own, harms);
            }
        }
        for shown in &self.shown {
            let use_id = dependencies[shown.dependency].use_id;
            if let Some(amount) = self.by_use[use_id].take() {
                self.all.entry((url.host, use_id)).or_default().add(1, amount);
            }
        }
        for (key, amount) in harms.noted().filter(|(key, _)| !url.is_accepted_for(key.code)) {
            self.harmed.entry((key, url.host)).or_default().add(1, amount);
        }
    }

    /// Notes a harm for each rule that blocks a crawler of the dependency. `shared` and `own` are its
    /// [amounts](JudgedUrl::amounts_of).
    fn note_harms(&mut self, url: &JudgedUrl, id: DependencyId, shared: UseAmount, own: UseAmount, harms: &mut Harms) {
        let dependency = &url.plan.dependencies.all[id];
        let code = uses::all()[dependency.use_id].code;
        let key_for = |crawler| url.harm_key(code, &url.ruling(crawler));
        let mut noted: Vec<HarmKey> = Vec::new();
        for &needed in &dependency.crawlers {
            let Some(key) = key_for(needed.crawler) else { continue };
            if !url.has_open_page(dependency, needed, &mut self.search) {
                harms.note_unneeded(url, key.rule, needed.crawler);
                continue;
            }
            harms.note(key, needed.crawler, shared, if noted.contains(&key) { UseAmount::default() } else { own });
            if let Some(source) = dependency.source.filter(|_| noted.is_empty() && dependency.sign.needs.is_none())
                && source.borrows(&url.plan.crawler(needed.page_reader).name)
            {
                self.borrowed.insert((key, &source.name, needed.crawler));
            }
            if dependency.sign.is_a_fetch() && noted.is_empty() && !url.is_accepted_for(code) {
                *self.harmed_service_urls.entry((key, url.host, id)).or_default() += 1;
            }
            noted.push(key);
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (key, more) in other.all {
            self.all.entry(key).or_default().add(more.urls, more.amount);
        }
        for (key, more) in other.harmed {
            self.harmed.entry(key).or_default().add(more.urls, more.amount);
        }
        for (key, urls) in other.service_urls {
            *self.service_urls.entry(key).or_default() += urls;
        }
        for (key, urls) in other.harmed_service_urls {
            *self.harmed_service_urls.entry(key).or_default() += urls;
        }
        self.borrowed.extend(other.borrowed);
    }

    /// Returns all that a host has of a use.
    pub(crate) fn on_host(&self, host: HostId, use_id: UseId) -> UseSums {
        self.all.get(&(host, use_id)).copied().unwrap_or_default()
    }

    /// Returns a host's landings, or the weight of its rows in an export, with the pages that earn them.
    pub(crate) fn landings_on(&self, host: HostId) -> UseSums {
        let mut landings = UseSums::default();
        for (use_id, _) in uses::all().iter_enumerated().filter(|(_, row)| row.has_landings()) {
            let own = self.on_host(host, use_id);
            landings.add(own.urls, own.amount);
        }
        landings
    }

    /// Returns the amount that a loss of a use on a host is set against.
    pub(crate) fn whole_for(&self, host: HostId, use_id: UseId) -> UseAmount {
        let row = &uses::all()[use_id];
        let mut whole = if row.among_landings { self.landings_on(host).amount } else { UseAmount::default() };
        if !row.has_landings() {
            whole += self.on_host(host, use_id).amount;
        }
        whole
    }
}
