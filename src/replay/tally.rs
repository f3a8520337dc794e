//! The counters that judging fills. Each thread has its own, and they merge in any order to the same result.

use std::cmp::Reverse;
use std::ops::AddAssign;

use foldhash::HashMap;

use crate::day::Day;
use crate::report::Count;
use crate::traffic::Sums;
use crate::url;

/// How many URLs are named for each piece of evidence.
const TOP_URLS: usize = 10;

/// All that is the same for some visits of one crawler. Every figure of a rule or a crawler is a sum over cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Case {
    pub seat: u32,
    pub rule: Option<u32>,
    pub runner_up: Option<u32>,
    pub baseline_rule: Option<u32>,
    pub blocked: bool,
    pub blocked_without: bool,
    pub was_blocked: bool,
}

impl Case {
    pub(crate) fn is_newly_blocked(&self) -> bool {
        self.blocked && !self.was_blocked
    }

    pub(crate) fn is_newly_allowed(&self) -> bool {
        !self.blocked && self.was_blocked
    }

    pub(crate) fn flips(&self) -> bool {
        self.blocked != self.blocked_without
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Amount {
    pub sums: Sums,
    /// Distinct URLs with requests.
    pub urls: u64,
    pub landings: u64,
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        self.sums += other.sums;
        self.urls += other.urls;
        self.landings = self.landings.saturating_add(other.landings);
    }
}

/// What some URLs are evidence of. Rules are indexes into their site's draft, unless said otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Topic {
    Landings {
        rule: u32,
    },
    Assets {
        rule: u32,
    },
    DeadEnds {
        rule: u32,
    },
    Opened {
        watcher: u32,
        baseline_rule: u32,
        rule: Option<u32>,
    },
    Violation {
        actor: u32,
        baseline_rule: u32,
    },
    NearMiss {
        rule: u32,
        form: u8,
    },
    /// The requests that a rule decides.
    Decided {
        rule: u32,
    },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Evidence {
    pub urls: u64,
    pub count: u64,
    /// Sorted.
    top: Vec<Example>,
}

/// Ordered with the highest count first. No two are equal, so the top is the same however it is gathered.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Example {
    count: Reverse<u64>,
    path: Vec<u8>,
    host: String,
    is_private: bool,
}

impl Evidence {
    /// Adds one URL. `is_private` says that only people requested it.
    pub(crate) fn add(&mut self, count: u64, host: &str, path: &[u8], is_private: bool) {
        self.urls += 1;
        self.count = self.count.saturating_add(count);
        let comes_before = |other: &Example| (Reverse(count), path, host) < (other.count, &other.path, &other.host);
        if self.top.get(TOP_URLS - 1).is_none_or(comes_before) {
            let example = Example { count: Reverse(count), path: path.into(), host: host.into(), is_private };
            self.top.insert(self.top.partition_point(|other| *other < example), example);
            self.top.truncate(TOP_URLS);
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.urls += other.urls;
        self.count = self.count.saturating_add(other.count);
        self.top.extend_from_slice(&other.top);
        self.top.sort();
        self.top.truncate(TOP_URLS);
    }

    /// The top URLs as a report may show them.
    pub(crate) fn top(&self, with_hosts: bool) -> Vec<Count> {
        let shown = |example: &Example| {
            let path = if example.is_private { url::mask_query(&example.path) } else { example.path.clone() };
            Count {
                name: format!("{}{}", if with_hosts { &example.host } else { "" }, url::text(&path)),
                requests: example.count.0,
            }
        };
        self.top.iter().map(shown).collect()
    }

    /// The path of the top URL, unmasked.
    pub(crate) fn first_path(&self) -> String {
        self.top.first().map(|example| url::text(&example.path)).unwrap_or_default()
    }
}

/// A seat's requests that are not judged.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Aside {
    pub fetches: u64,
    /// Fetches answered with 5xx or 429.
    pub failed_fetches: u64,
    pub spoofed: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Tally {
    pub cases: HashMap<Case, Amount>,
    /// By site and topic.
    pub evidence: HashMap<(u32, Topic), Evidence>,
    /// By site, a rule that came third or worse, and the rule that won: the requests and landings.
    pub outranked: HashMap<(u32, u32, u32), u64>,
    /// By seat.
    pub aside: HashMap<usize, Aside>,
    /// Requests by client id, on hosts that have a file.
    pub by_client: Vec<u64>,
    /// Requests by host id.
    pub by_host: Vec<u64>,
    /// Requests for `/robots.txt` that are not replayed, each counted once.
    pub fetches: u64,
    /// Requests, those blocked, and those newly blocked.
    pub days: HashMap<Day, [u64; 3]>,
    pub urls_opened: u64,
}

impl Tally {
    pub(super) fn merge(mut self, other: Self) -> Self {
        other.cases.into_iter().for_each(|(case, amount)| *self.cases.entry(case).or_default() += amount);
        other
            .evidence
            .into_iter()
            .for_each(|(topic, evidence)| self.evidence.entry(topic).or_default().merge(&evidence));
        other.outranked.into_iter().for_each(|(rules, count)| *self.outranked.entry(rules).or_default() += count);
        for (seat, aside) in other.aside {
            let own = self.aside.entry(seat).or_default();
            own.fetches += aside.fetches;
            own.failed_fetches += aside.failed_fetches;
            own.spoofed += aside.spoofed;
        }
        let add = |own: &mut [u64], other: &[u64]| {
            own.iter_mut().zip(other).for_each(|(own, other)| *own = own.saturating_add(*other))
        };
        add(&mut self.by_client, &other.by_client);
        add(&mut self.by_host, &other.by_host);
        other.days.into_iter().for_each(|(day, counts)| add(self.days.entry(day).or_default(), &counts));
        self.fetches += other.fetches;
        self.urls_opened += other.urls_opened;
        self
    }

    /// The evidence in a fixed order.
    pub(crate) fn sorted_evidence(&self) -> Vec<(usize, Topic, &Evidence)> {
        let mut all: Vec<_> =
            self.evidence.iter().map(|(&(site, topic), evidence)| (site as usize, topic, evidence)).collect();
        all.sort_by_key(|(site, topic, _)| (*site, *topic));
        all
    }
}
