//! Which are the busiest of the URLs whose verdict changes?

use std::cmp::Ordering;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::{JudgedUrl, Question};
use crate::error::Result;
use crate::replay::{Plan, Ruling};
use crate::traffic::HostId;
use crate::url;

/// A thread hands its URLs over this many at a time.
const BATCH: usize = 1024;

/// One crawler's requests for one URL.
#[derive(Clone)]
pub(crate) struct ChangedUrl {
    pub requests: u64,
    /// Masked, if only people requested it.
    pub path: Box<[u8]>,
    pub host: HostId,
    pub ruling: Ruling,
}

impl ChangedUrl {
    /// Busiest first. Rows that compare equal are the same, so the order does not depend on timing.
    #[inline]
    fn compare(&self, other: &Self, plan: &Plan) -> Ordering {
        let hosts = plan.traffic.hosts();
        (other.requests.cmp(&self.requests))
            .then_with(|| self.path.cmp(&other.path))
            .then_with(|| hosts[self.host].cmp(&hosts[other.host]))
            .then_with(|| self.ruling.cmp(&other.ruling))
    }
}

#[derive(Clone)]
pub(crate) struct ChangedUrls {
    /// How many are wanted, if any are.
    limit: Option<usize>,
    /// All threads share these, so that the memory does not grow with the threads.
    kept: Arc<Mutex<Vec<ChangedUrl>>>,
    /// Not yet handed over.
    own: Vec<ChangedUrl>,
}

impl Question for ChangedUrls {
    fn new(plan: &Plan) -> Result<Self> {
        Ok(Self { limit: plan.options.max_urls, kept: Arc::default(), own: Vec::new() })
    }

    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        let Some(limit) = self.limit else { return };
        for crawl in url.crawls {
            if crawl.was_requested() && crawl.ruling.blocked != crawl.ruling.was_blocked {
                let path = if url.is_private { url::mask_query(url.path).into() } else { url.path.into() };
                let requests = crawl.amount.sums.requests;
                self.own.push(ChangedUrl { requests, path, host: url.host, ruling: crawl.ruling });
            }
        }
        if self.own.len() >= BATCH {
            self.hand_over(limit, url.plan);
        }
    }

    fn merge(&mut self, other: Self) {
        self.own.extend(other.own);
    }
}

impl ChangedUrls {
    /// The list is cut back to the limit whenever it is half as long again.
    fn hand_over(&mut self, limit: usize, plan: &Plan) {
        let mut kept = self.kept.lock().expect("no holder panics");
        kept.append(&mut self.own);
        if kept.len() > limit.saturating_add(limit / 2) {
            kept.select_nth_unstable_by(limit, |a, b| a.compare(b, plan));
            kept.truncate(limit);
        }
    }

    /// Takes them out, busiest first.
    pub(crate) fn take_sorted(&mut self, plan: &Plan) -> Vec<ChangedUrl> {
        let mut all = std::mem::take(&mut *self.kept.lock().expect("no holder panics"));
        all.append(&mut self.own);
        all.par_sort_unstable_by(|a, b| a.compare(b, plan));
        all.truncate(self.limit.unwrap_or(0));
        all
    }
}
