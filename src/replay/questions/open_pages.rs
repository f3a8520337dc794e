//! Which pages that earn visits does the draft leave open? A finding's fix is tried on them.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::base::spill::SumsByKey;
use crate::finding::Code;
use crate::project::{JudgedUrl, Plan, Question, SiteCrawler, add_to};
use crate::traffic::{LoggedPath, Publicity};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct OpenPageKey {
    pub who: SiteCrawler,
    pub publicity: Publicity,
}

/// What an open page earns, and so what blocking it would cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct PageValue {
    /// The page's landings, or its weight in an export.
    pub landings: u64,
    pub ai_visits: u64,
    pub protected_urls: u64,
}

impl AddAssign for PageValue {
    fn add_assign(&mut self, other: Self) {
        add_to(&mut self.landings, other.landings);
        add_to(&mut self.ai_visits, other.ai_visits);
        self.protected_urls += other.protected_urls;
    }
}

#[derive(Clone)]
pub(crate) struct OpenPages {
    /// The value of each page, by its path. There can be as many pages as URLs, so these sums can spill to disk.
    pub value: SumsByKey<OpenPageKey, PageValue>,
    /// The crawlers that any of the pages is open to.
    pub crawlers: Vec<SiteCrawler>,
}

impl Question for OpenPages {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        if !url.has_visits {
            return;
        }
        for (crawl, landings) in url.earnings() {
            if !crawl.ruling.blocked && !url.is_accepted_for(Code::LandingsBlocked) {
                self.add(crawl.ruling.who, url.logged_path(), PageValue { landings, ..PageValue::default() });
            }
        }
        for crawl in url.crawls.iter().filter(|crawl| crawl.amount.ai_visits > 0) {
            if !crawl.ruling.blocked && !url.is_accepted_for(Code::AiVisitsBlocked) {
                let value = PageValue { ai_visits: crawl.amount.ai_visits, ..PageValue::default() };
                self.add(crawl.ruling.who, url.logged_path(), value);
            }
        }
    }

    fn merge(&mut self, other: Self) {
        self.value.merge(other.value);
        self.crawlers.extend(other.crawlers);
    }
}

impl OpenPages {
    pub(crate) fn new(plan: &Plan) -> Self {
        Self { value: SumsByKey::new(plan.traffic.spare_memory() / 2, plan.traffic.new_spill()), crawlers: Vec::new() }
    }

    pub(crate) fn add(&mut self, who: SiteCrawler, path: LoggedPath, value: PageValue) {
        self.value.add(OpenPageKey { who, publicity: path.publicity() }, path.for_matching(), value);
        if !self.crawlers.contains(&who) {
            self.crawlers.push(who);
        }
    }
}
