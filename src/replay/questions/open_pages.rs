//! Which pages that earn visits does the draft leave open? A finding's fix is tried on them.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::base::spill::SumsByKey;
use crate::finding::Code;
use crate::project::{JudgedUrl, Plan, Question, SiteCrawler};
use crate::traffic::{LoggedPath, Publicity};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct OpenTo {
    pub who: SiteCrawler,
    pub publicity: Publicity,
}

/// Why a page should stay open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Worth {
    /// Or the weight of an export.
    pub landings: u64,
    pub ai_visits: u64,
    pub protected_urls: u64,
}

impl AddAssign for Worth {
    fn add_assign(&mut self, other: Self) {
        self.landings = self.landings.saturating_add(other.landings);
        self.ai_visits = self.ai_visits.saturating_add(other.ai_visits);
        self.protected_urls += other.protected_urls;
    }
}

#[derive(Clone)]
pub(crate) struct OpenPages {
    /// By path. There can be as many as there are URLs, so these can spill.
    pub worth: SumsByKey<OpenTo, Worth>,
    /// Who any of them is open to.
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
                self.add(crawl.ruling.who, url.logged_path(), Worth { landings, ..Worth::default() });
            }
        }
        for crawl in url.crawls.iter().filter(|crawl| crawl.amount.ai_visits > 0) {
            if !crawl.ruling.blocked && !url.is_accepted_for(Code::AiVisitsBlocked) {
                self.add(
                    crawl.ruling.who,
                    url.logged_path(),
                    Worth { ai_visits: crawl.amount.ai_visits, ..Worth::default() },
                );
            }
        }
    }

    fn merge(&mut self, other: Self) {
        self.worth.merge(other.worth);
        self.crawlers.extend(other.crawlers);
    }
}

impl OpenPages {
    pub(super) fn new(plan: &Plan) -> Self {
        Self::empty(plan)
    }

    fn empty(plan: &Plan) -> Self {
        Self { worth: SumsByKey::new(plan.traffic.spare_memory() / 2, plan.traffic.new_spill()), crawlers: Vec::new() }
    }

    pub(crate) fn take(&mut self, plan: &Plan) -> Self {
        std::mem::replace(self, Self::empty(plan))
    }

    pub(in crate::replay) fn add(&mut self, who: SiteCrawler, path: LoggedPath, worth: Worth) {
        self.worth.add(OpenTo { who, publicity: path.publicity() }, path.for_matching(), worth);
        if !self.crawlers.contains(&who) {
            self.crawlers.push(who);
        }
    }
}
