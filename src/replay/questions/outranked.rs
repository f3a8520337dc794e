//! Which rules match but rank third or lower, and which rule beats them? A ruling names only the first two.

use foldhash::HashMap;

use crate::project::{JudgedUrl, Question, SiteRule, add_to};
use crate::rules::robots::RuleId;

#[derive(Clone, Default)]
pub(crate) struct Outranked {
    /// The requests and visits on which a rule lost, by the loser and then the winner.
    pub weights: HashMap<(SiteRule, RuleId), u64>,
}

impl Question for Outranked {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        for crawl in url.crawls {
            let Some(winner) = crawl.ruling.rule else { continue };
            let weight = crawl.amount.requests_or_urls().saturating_add(crawl.amount.visits());
            if weight > 0 {
                url.for_each_outranked(crawl, |rule| {
                    add_to(self.weights.entry((SiteRule { site: url.site, rule }, winner)).or_default(), weight);
                });
            }
        }
    }

    fn merge(&mut self, other: Self) {
        for (rules, weight) in other.weights {
            add_to(self.weights.entry(rules).or_default(), weight);
        }
    }
}
