//! On which folders and query parameters does each crawler spend its requests?

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::{AddAssign, Range};

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::spill::SumsByKey;
use crate::project::{CrawlerId, JudgedUrl, Plan, Question, SiteCrawler};
use crate::replay::ReplayOptions;
use crate::url;

/// For each crawler, this many folders and this many parameters are reported.
const BUSIEST: usize = 20;

/// The key of one list: a crawler's first folders, or the names of its query parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct PatternList {
    pub who: SiteCrawler,
    pub is_of_parameters: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct PatternCounts {
    pub requests: u64,
    pub blocked: u64,
    pub baseline_blocked: u64,
}

impl AddAssign for PatternCounts {
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        self.blocked += other.blocked;
        self.baseline_blocked += other.baseline_blocked;
    }
}

pub(crate) struct Pattern {
    pub name: Vec<u8>,
    pub counts: PatternCounts,
}

#[derive(Clone)]
pub(crate) struct Patterns {
    /// A site can have as many folders as URLs, so these sums can spill to disk.
    counts: SumsByKey<PatternList, PatternCounts>,
    /// The one crawler that is counted, or `None` if all are.
    only: Option<CrawlerId>,
    /// A reused buffer for the positions of the names in one query.
    names: Vec<Range<usize>>,
}

impl Question for Patterns {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        let is_wanted = |crawler| self.only.is_none_or(|only| only == crawler);
        let crawls = url.crawls.iter().filter(|crawl| crawl.was_requested() && is_wanted(crawl.ruling.who.crawler));
        let mut crawls = crawls.peekable();
        if crawls.peek().is_none() {
            return;
        }
        let path = url.logged_path().shown();
        let (stem, query) = url::stem_and_query(&path);
        let folder = url::folder(stem);
        let query = query.unwrap_or_default();
        find_names(query, &mut self.names);
        for crawl in crawls {
            let who = crawl.ruling.who;
            let requests = crawl.amount.sums.requests;
            let counts = PatternCounts {
                requests,
                blocked: if crawl.ruling.blocked { requests } else { 0 },
                baseline_blocked: if crawl.ruling.was_blocked { requests } else { 0 },
            };
            self.counts.add(PatternList { who, is_of_parameters: false }, folder, counts);
            for name in &self.names {
                self.counts.add(PatternList { who, is_of_parameters: true }, &query[name.clone()], counts);
            }
        }
    }

    fn merge(&mut self, other: Self) {
        self.counts.merge(other.counts);
    }
}

/// Finds each distinct name in a query. A part with no `=` may be a person's token, and is no parameter's name.
#[inline]
fn find_names(query: &[u8], names: &mut Vec<Range<usize>>) {
    names.clear();
    if query.is_empty() {
        return;
    }
    let mut start = 0;
    for parameter in url::parameters(query) {
        let name = url::parameter_name(parameter);
        if !name.is_empty() && name.len() < parameter.len() {
            names.push(start..start + name.len());
        }
        start += parameter.len() + 1;
    }
    // Any order brings equal names together. Going by length first spares most comparisons of text.
    names.sort_unstable_by_key(|name| (name.len(), &query[name.clone()]));
    names.dedup_by_key(|name| &query[name.clone()]);
}

impl Patterns {
    pub(super) fn new(plan: &Plan, options: &ReplayOptions) -> Self {
        Self {
            counts: SumsByKey::new(plan.traffic.spare_memory() / 2, plan.traffic.new_spill()),
            only: if options.all_patterns { None } else { plan.agents().first().copied() },
            names: Vec::new(),
        }
    }

    /// Takes out the busiest patterns of each list, in order.
    pub(crate) fn take_busiest(&mut self, plan: &Plan) -> Result<BTreeMap<PatternList, Vec<Pattern>>> {
        let mut all = BusiestPatterns::default();
        for part in self.counts.drain(plan.request.cancel(), BusiestPatterns::offer)? {
            for (list, patterns) in part.0 {
                patterns.iter().for_each(|pattern| all.offer(list, &pattern.name, pattern.counts));
            }
        }
        Ok(all.0)
    }
}

#[derive(Default)]
struct BusiestPatterns(BTreeMap<PatternList, Vec<Pattern>>);

impl BusiestPatterns {
    fn offer(&mut self, list: PatternList, name: &[u8], counts: PatternCounts) {
        let top = self.0.entry(list).or_default();
        let rank = (Reverse(counts.requests), name);
        let at = top.partition_point(|other| (Reverse(other.counts.requests), other.name.as_slice()) < rank);
        if at < BUSIEST {
            top.insert(at, Pattern { name: name.into(), counts });
            top.truncate(BUSIEST);
        }
    }
}
