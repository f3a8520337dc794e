//! Which pages that earn visits from search engines does the draft newly block?

use super::{JudgedUrl, Question};
use crate::error::Result;
use crate::finding::Code;
use crate::replay::evidence::EvidenceBy;
use crate::replay::{Plan, SiteRule};

#[derive(Clone, Default)]
pub(crate) struct Landings {
    /// The counts are landings.
    pub blocked: EvidenceBy<SiteRule>,
}

impl Question for Landings {
    fn new(_: &Plan) -> Result<Self> {
        Ok(Self::default())
    }

    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        let earning = url.crawls.iter().filter(|crawl| crawl.amount.landings > 0);
        let blocked = earning.filter_map(|crawl| Some((crawl.ruling.newly_blocking_rule()?, crawl.amount.landings)));
        self.blocked.add(url, blocked.filter(|_| !url.is_accepted_for(Code::LandingsBlocked)));
    }

    fn merge(&mut self, other: Self) {
        self.blocked.merge(other.blocked);
    }
}
