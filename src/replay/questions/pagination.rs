//! Which later pages of a list does the draft newly keep search crawlers from, although the first stays crawlable?

use crate::finding::Code;
use crate::project::{JudgedUrl, Question};
use crate::replay::{Harms, Stake};
use crate::rules::matcher::Search;
use crate::url;

#[derive(Clone)]
pub(crate) struct Pagination {
    /// The counts are search crawlers' requests.
    pub harms: Harms,
    search: Search,
}

impl Pagination {
    pub(super) fn new(harms: Harms) -> Self {
        Self { harms, search: Search::default() }
    }
}

impl Question for Pagination {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        if !url.is_blocked_for_search || url.served.is_none() {
            return;
        }
        let Some(first_page) = url::first_page(url.path) else { return };
        for crawl in url.blocked_search_crawls().filter(|crawl| !crawl.ruling.was_blocked) {
            if !url.plan.judge_draft(crawl.ruling.who, &first_page, &mut self.search).blocked
                && let Some(key) = url.harm_key(Code::PaginationBlocked, crawl)
            {
                self.harms.note(key, Stake::of(crawl.amount.sums.requests));
            }
        }
        self.harms.close(url);
    }

    fn merge(&mut self, other: Self) {
        self.harms.merge(other.harms);
    }
}
