//! Which sitemaps that search crawlers fetch does the draft block?

use std::sync::Arc;

use foldhash::HashSet;

use crate::finding::Code;
use crate::project::{JudgedUrl, Plan, Question};
use crate::replay::{Harms, Stake};
use crate::{lint, url};

#[derive(Clone)]
pub(crate) struct Sitemaps {
    /// The counts are search crawlers' requests.
    pub harms: Harms,
    /// Those that a draft or a baseline names, and that their paths would not give away.
    oddly_named: Arc<HashSet<Vec<u8>>>,
}

impl Sitemaps {
    pub(super) fn new(plan: &Plan, harms: Harms) -> Self {
        let mut oddly_named = HashSet::default();
        for site in plan.sites() {
            for file in [site.draft].into_iter().chain(site.baseline) {
                oddly_named.extend(lint::own_sitemaps(file, site.host.as_deref()));
            }
        }
        oddly_named.retain(|path| !url::is_sitemap(path));
        Self { harms, oddly_named: Arc::new(oddly_named) }
    }
}

impl Question for Sitemaps {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        if !url.is_blocked_for_search || url.served.is_none() {
            return;
        }
        if !url::is_sitemap(url.path) && !self.oddly_named.contains(url.path) {
            return;
        }
        for crawl in url.blocked_search_crawls() {
            if let Some(key) = url.harm_key(Code::SitemapBlocked, crawl) {
                self.harms.note(key, Stake::of(crawl.amount.sums.requests));
            }
        }
        self.harms.close(url);
    }

    fn merge(&mut self, other: Self) {
        self.harms.merge(other.harms);
    }
}
