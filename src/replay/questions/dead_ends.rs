//! Which URLs that redirect or are gone does the draft newly keep search crawlers from?

use crate::finding::Code;
use crate::project::{JudgedUrl, Question};
use crate::replay::{Harms, Stake};
use crate::traffic::StatusClass;

#[derive(Clone)]
pub(crate) struct DeadEnds {
    /// The counts are requests that were answered with a redirect, 404 or 410.
    pub harms: Harms,
}

impl DeadEnds {
    pub(super) fn new(harms: Harms) -> Self {
        Self { harms }
    }
}

impl Question for DeadEnds {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        // A URL that anyone was served is no dead end: the redirect was from http to https, or it came back.
        if url.served.is_some() {
            return;
        }
        for crawl in url.blocked_search_crawls().filter(|crawl| !crawl.ruling.was_blocked) {
            let cells = url.cells_of(crawl);
            let dead = cells.filter(|cell| matches!(cell.status(), StatusClass::Redirect | StatusClass::Gone));
            let requests: u64 = dead.map(|cell| cell.sums.requests).sum();
            if let Some(key) = url.harm_key(Code::DeadEndsBlocked, crawl)
                && requests > 0
            {
                self.harms.note(key, Stake::of(requests));
            }
        }
        self.harms.close(url);
    }

    fn merge(&mut self, other: Self) {
        self.harms.merge(other.harms);
    }
}
