//! The busiest of the URLs whose verdict changes, in bounded memory.

use std::cmp::Ordering;
use std::sync::Mutex;

use foldhash::HashMap;
use rayon::prelude::*;

use super::stage::Stage;
use super::tally::Case;
use crate::matcher::Verdict;
use crate::report::{Judgement, UrlRow, UrlTable};

pub(super) struct ChangedUrl {
    requests: u64,
    /// The path's first bytes, which settle most comparisons without a trip to the path.
    start: [u64; 4],
    path: Box<[u8]>,
    host: u32,
    case: Case,
}

impl ChangedUrl {
    pub(super) fn new(requests: u64, host: u32, path: Box<[u8]>, case: Case) -> Self {
        let (mut start, length) = ([[0; 8]; 4], path.len().min(32));
        start.as_flattened_mut()[..length].copy_from_slice(&path[..length]);
        Self { requests, start: start.map(u64::from_be_bytes), path, host, case }
    }
}

pub(super) struct ChangedUrls<'s, 'a> {
    stage: &'s Stage<'a>,
    limit: usize,
    kept: Mutex<Vec<ChangedUrl>>,
}

impl<'s, 'a> ChangedUrls<'s, 'a> {
    pub(super) fn new(stage: &'s Stage<'a>) -> Self {
        Self { stage, limit: stage.options.max_urls.unwrap_or(0), kept: Mutex::default() }
    }

    #[inline]
    fn order(&self, a: &ChangedUrl, b: &ChangedUrl) -> Ordering {
        let host = |url: &ChangedUrl| &self.stage.traffic.hosts[url.host as usize];
        b.requests
            .cmp(&a.requests)
            .then_with(|| a.start.cmp(&b.start))
            .then_with(|| a.path.cmp(&b.path))
            .then_with(|| (host(a), a.case).cmp(&(host(b), b.case)))
    }

    /// Takes the URLs of one shard.
    pub(super) fn take(&self, urls: &mut Vec<ChangedUrl>) {
        let mut kept = self.kept.lock().expect("no holder panics");
        kept.append(urls);
        if kept.len() > self.limit.saturating_add(self.limit / 2) {
            kept.select_nth_unstable_by(self.limit, |a, b| self.order(a, b));
            kept.truncate(self.limit);
        }
    }

    pub(super) fn table(self) -> UrlTable {
        let (stage, mut kept) = (self.stage, std::mem::take(&mut *self.kept.lock().expect("no holder panics")));
        kept.par_sort_unstable_by(|a, b| self.order(a, b));
        kept.truncate(self.limit);
        let (mut known, mut judgements) = (HashMap::<Case, u32>::default(), Vec::new());
        let row = |url: ChangedUrl| {
            let judgement = *known.entry(url.case).or_insert_with(|| {
                judgements.push(judgement(stage, url.case));
                judgements.len() as u32 - 1
            });
            UrlRow { host: url.host, url: url.path, requests: url.requests, judgement }
        };
        let rows: Vec<_> = kept.into_iter().map(row).collect();
        let has_hosts = stage.sites[0].label.is_some() || (stage.shows_hosts() && !rows.is_empty());
        UrlTable { hosts: has_hosts.then(|| stage.traffic.hosts.clone()), judgements, rows }
    }
}

fn judgement(stage: &Stage, case: Case) -> Judgement {
    let (crawler, view) = (stage.seated(case.seat as usize).1, stage.views[case.seat as usize]);
    let rule = stage.matchers[view.draft].rule(case.rule);
    let before = view.baseline.map(|baseline| stage.matchers[baseline].rule(case.baseline_rule));
    Judgement {
        crawler: crawler.name.clone(),
        verdict: Verdict::of(rule),
        line: rule.map(|rule| rule.line),
        rule: rule.map(|rule| rule.text.clone()),
        baseline_verdict: before.map(Verdict::of),
        baseline_line: before.flatten().map(|rule| rule.line),
    }
}
