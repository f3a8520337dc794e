//! For which URLs does each rule decide the most requests?

use crate::project::{EvidenceBy, JudgedUrl, Question, SiteRule};
use crate::replay::ReplayOptions;

#[derive(Clone)]
pub(crate) struct TopUrls {
    pub decided: EvidenceBy<SiteRule>,
    is_wanted: bool,
}

impl TopUrls {
    pub(super) fn new(options: &ReplayOptions) -> Self {
        Self { decided: EvidenceBy::default(), is_wanted: options.listing }
    }
}

impl Question for TopUrls {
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
