//! Which pages that AI assistants send visits to does the draft block, for the tokens that govern their answers?

use crate::finding::Code;
use crate::project::{JudgedUrl, Question};
use crate::replay::{Harms, Stake};

#[derive(Clone)]
pub(crate) struct AiVisits {
    pub harms: Harms,
}

impl AiVisits {
    pub(super) fn new(harms: Harms) -> Self {
        Self { harms }
    }
}

impl Question for AiVisits {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        if !url.has_visits {
            return;
        }
        for crawl in url.crawls.iter().filter(|crawl| crawl.amount.ai_visits > 0) {
            if let Some(key) = url.harm_key(Code::AiVisitsBlocked, crawl) {
                self.harms.note(key, Stake::of(crawl.amount.ai_visits));
            }
        }
        self.harms.close(url);
    }

    fn merge(&mut self, other: Self) {
        self.harms.merge(other.harms);
    }
}
