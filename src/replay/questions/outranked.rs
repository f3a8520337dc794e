//! Which rules match and come third or later, and who beats them? A ruling names only the first two.

use foldhash::HashMap;

use crate::project::{JudgedUrl, Question, SiteRule};
use crate::rules::robots::RuleId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Outranking {
    pub loser: SiteRule,
    pub winner: RuleId,
}

#[derive(Clone, Default)]
pub(crate) struct Outranked {
    /// Requests and visits.
    pub weights: HashMap<Outranking, u64>,
}

impl Outranked {
    fn add(&mut self, outranking: Outranking, weight: u64) {
        let held = self.weights.entry(outranking).or_default();
        *held = held.saturating_add(weight);
    }
}

impl Question for Outranked {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        for crawl in url.crawls {
            let Some(winner) = crawl.ruling.rule else { continue };
            let weight = crawl.amount.requests_or_urls().saturating_add(crawl.amount.visits());
            if weight > 0 {
                url.for_each_outranked(crawl, |rule| {
                    self.add(Outranking { loser: SiteRule { site: url.site, rule }, winner }, weight);
                });
            }
        }
    }

    fn merge(&mut self, other: Self) {
        for (outranking, weight) in other.weights {
            self.add(outranking, weight);
        }
    }
}
