//! Collects the URLs behind a finding: how many there are, how much they weigh, and which are the heaviest.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::hash::Hash;

use foldhash::HashMap;

use super::{JudgedUrl, Plan, SiteId, add_to};
use crate::base::sort::StableSort;
use crate::finding::Finding;
use crate::report::Count;
use crate::traffic::{LoggedPath, Publicity};
use crate::url;

const TOP_URLS: usize = 10;

#[derive(Clone, Debug, Default)]
pub(crate) struct Evidence {
    pub urls: u64,
    /// The sum of the URLs' requests, landings or clicks.
    pub count: u64,
    /// The number of URLs on each host.
    pub urls_by_host: BTreeMap<String, u64>,
    /// The heaviest URLs, in order.
    top: Vec<ExampleUrl>,
}

/// One of the heaviest URLs. The highest count sorts first, and no two are equal, so timing cannot change the top.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct ExampleUrl {
    count: Reverse<u64>,
    path: Vec<u8>,
    host: String,
    publicity: Publicity,
}

impl Evidence {
    pub(crate) fn add(&mut self, count: u64, host: &str, path: LoggedPath) {
        let publicity = path.publicity();
        let path = path.for_matching();
        self.urls += 1;
        // Most logs name no host, and glibc's `memcmp` is slow on empty strings, as they point to no mapped page.
        let known = match self.urls_by_host.first_entry() {
            Some(first) if first.key().is_empty() && host.is_empty() => Some(first.into_mut()),
            _ => self.urls_by_host.get_mut(host),
        };
        match known {
            Some(urls) => *urls += 1,
            None => _ = self.urls_by_host.insert(host.into(), 1),
        }
        add_to(&mut self.count, count);
        let comes_before = |other: &ExampleUrl| (Reverse(count), path, host) < (other.count, &other.path, &other.host);
        if self.top.get(TOP_URLS - 1).is_none_or(comes_before) {
            let example = ExampleUrl { count: Reverse(count), path: path.into(), host: host.into(), publicity };
            self.top.insert(self.top.partition_point(|other| *other < example), example);
            self.top.truncate(TOP_URLS);
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.urls += other.urls;
        for (host, urls) in &other.urls_by_host {
            *self.urls_by_host.entry(host.clone()).or_default() += urls;
        }
        add_to(&mut self.count, other.count);
        self.top.extend_from_slice(&other.top);
        self.top.stable_sort();
        self.top.truncate(TOP_URLS);
    }

    /// Returns the heaviest URLs as a report may show them, which is masked unless they are public.
    pub(crate) fn top(&self, with_hosts: bool) -> Vec<Count> {
        let shown = |example: &ExampleUrl| {
            let host = if with_hosts { &example.host } else { "" };
            let path = LoggedPath::new(&example.path, example.publicity).shown();
            Count { name: format!("{host}{}", path.as_str()), requests: example.count.0 }
        };
        self.top.iter().map(shown).collect()
    }

    /// Returns a pattern of the user's own in the letter case of the top URL. `respell` gets that URL's whole path, and
    /// must take nothing from it but the case of letters that the pattern has already.
    pub(crate) fn in_case_of_top_url(&self, respell: impl FnOnce(&str) -> String) -> String {
        respell(&self.top.first().map(|example| url::text(&example.path)).unwrap_or_default())
    }
}

/// The evidence for each of several keys, such as rules.
#[derive(Clone, Debug)]
pub(crate) struct EvidenceBy<K> {
    by_key: HashMap<K, Evidence>,
    /// A reused buffer for the keys of one URL.
    counts: Vec<(K, u64)>,
}

impl<K> Default for EvidenceBy<K> {
    fn default() -> Self {
        Self { by_key: HashMap::default(), counts: Vec::new() }
    }
}

impl<K: Copy + Ord + Hash> EvidenceBy<K> {
    /// Adds a URL under each of some keys. If a key comes again, as for a second crawler, its counts add up and the
    /// URL counts once. So call this at most once for a URL.
    #[inline]
    pub(crate) fn add(&mut self, url: &JudgedUrl, counts: impl IntoIterator<Item = (K, u64)>) {
        for (key, count) in counts {
            match self.counts.iter_mut().find(|(known, _)| *known == key) {
                Some((_, sum)) => add_to(sum, count),
                None => self.counts.push((key, count)),
            }
        }
        while let Some((key, count)) = self.counts.pop() {
            self.add_under(url, key, count);
        }
    }

    /// Adds a URL under one key. Call this at most once for a URL and a key.
    #[inline]
    pub(crate) fn add_under(&mut self, url: &JudgedUrl, key: K, count: u64) {
        self.by_key.entry(key).or_default().add(count, url.host_name(), url.logged_path());
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for (key, evidence) in other.by_key {
            self.by_key.entry(key).or_default().merge(&evidence);
        }
    }

    pub(crate) fn get(&self, key: K) -> Option<&Evidence> {
        self.by_key.get(&key)
    }

    pub(crate) fn sorted(&self) -> Vec<(K, &Evidence)> {
        let mut all: Vec<_> = self.by_key.iter().map(|(&key, evidence)| (key, evidence)).collect();
        all.stable_sort_by_key(|(key, _)| *key);
        all
    }
}

/// Ties a finding to a site and to the hosts of its evidence, with up to `most` of the URLs behind it.
pub(crate) fn with_evidence(plan: &Plan, finding: Finding, site: SiteId, evidence: &Evidence, most: usize) -> Finding {
    // Masked URLs can look alike.
    let mut seen = HashSet::new();
    let examples = evidence.top(plan.shows_hosts()).into_iter().map(|url| url.name);
    finding
        .with_examples(examples.filter(|name| seen.insert(name.clone())).take(most))
        .on_host(plan.site(site).label.clone())
        .only_on(evidence.urls_by_host.keys())
}
