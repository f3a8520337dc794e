//! For which URLs does each rule decide the most requests?

use super::{JudgedUrl, Question};
use crate::error::Result;
use crate::replay::evidence::EvidenceBy;
use crate::replay::{Plan, SiteRule};

#[derive(Clone)]
pub(crate) struct TopUrls {
    pub decided: EvidenceBy<SiteRule>,
    is_wanted: bool,
}

impl Question for TopUrls {
    fn new(plan: &Plan) -> Result<Self> {
        Ok(Self { decided: EvidenceBy::default(), is_wanted: plan.options.listing })
    }

    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        if !self.is_wanted {
            return;
        }
        let requested = url.crawls.iter().filter(|crawl| crawl.was_requested());
        let decided = requested.filter_map(|crawl| Some((crawl.ruling.site_rule()?, crawl.amount.sums.requests)));
        self.decided.add(url, decided);
    }

    fn merge(&mut self, other: Self) {
        self.decided.merge(other.decided);
    }
}
