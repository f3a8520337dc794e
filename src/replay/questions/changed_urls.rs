//! Which are the busiest of the URLs whose verdict changes?

use std::cmp::{Ordering, Reverse};

use crate::base::bounded::BoundedList;
use crate::project::{JudgedUrl, Plan, Question, Ruling};
use crate::replay::ReplayOptions;
use crate::traffic::{HostId, ShownPath};

/// One crawler's requests for one URL.
#[derive(Clone)]
pub(crate) struct ChangedUrl {
    pub requests: u64,
    pub path: ShownPath<'static>,
    pub host: HostId,
    pub ruling: Ruling,
}

impl ChangedUrl {
    /// Sorts the busiest URL first. Rows that compare equal are the same, so the order does not depend on timing.
    #[inline]
    fn compare(&self, other: &Self, plan: &Plan) -> Ordering {
        let hosts = plan.traffic.hosts();
        (other.requests.cmp(&self.requests))
            .then_with(|| self.path.cmp(&other.path))
            .then_with(
                || if self.host == other.host { Ordering::Equal } else { hosts[self.host].cmp(&hosts[other.host]) },
            )
            .then_with(|| self.ruling.cmp(&other.ruling))
    }
}

#[derive(Clone)]
pub(crate) struct ChangedUrls(BoundedList<ChangedUrl>);

impl Question for ChangedUrls {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        if !self.0.is_wanted() {
            return;
        }
        for crawl in url.crawls {
            if crawl.was_requested() && crawl.ruling.blocked != crawl.ruling.was_blocked {
                let path = url.logged_path().shown().into_owned();
                let requests = crawl.amount.sums.requests;
                let changed = ChangedUrl { requests, path, host: url.host, ruling: crawl.ruling };
                self.0.push(changed, |a, b| a.compare(b, url.plan));
            }
        }
    }

    fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }
}

impl ChangedUrls {
    pub(super) fn new(options: &ReplayOptions) -> Self {
        Self(BoundedList::new(options.max_urls))
    }

    pub(crate) fn take_sorted(&mut self, plan: &Plan) -> Vec<ChangedUrl> {
        self.0.take_sorted(|url| (Reverse(url.requests), url.path.sort_key()), |a, b| a.compare(b, plan))
    }
}
