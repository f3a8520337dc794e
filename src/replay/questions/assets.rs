//! Which CSS and JavaScript does the draft newly block, although pages that stay crawlable load it?

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{JudgedUrl, Question};
use crate::crawler::Crawler;
use crate::error::Result;
use crate::finding::Code;
use crate::id::TiVec;
use crate::matcher::Search;
use crate::replay::evidence::EvidenceBy;
use crate::replay::plan::Representative;
use crate::replay::{Plan, SiteId, SiteRule};
use crate::url;

#[derive(Clone)]
pub(crate) struct Assets {
    /// The counts are anyone's successful requests.
    pub blocked: EvidenceBy<SiteRule>,
    /// The crawlers that need a page's CSS and JavaScript.
    renderers: Arc<TiVec<SiteId, Vec<Representative>>>,
    search: Search,
}

impl Question for Assets {
    fn new(plan: &Plan) -> Result<Self> {
        let main = || plan.catalogue.main_search_crawlers().cloned().collect();
        let crawlers = plan.chosen_crawlers().unwrap_or_else(main);
        let renderers = plan.sites().iter().map(|site| site.representatives(crawlers.clone())).collect();
        Ok(Self { blocked: EvidenceBy::default(), renderers: Arc::new(renderers), search: Search::default() })
    }

    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        if url.pages().len() > 0
            && let Some(served) = url.served
            && !url.is_accepted_for(Code::AssetsBlocked)
        {
            let rules = self.rules_that_break_a_page(url);
            self.blocked.add(url, rules.into_iter().map(|rule| (rule, served)));
        }
    }

    fn merge(&mut self, other: Self) {
        self.blocked.merge(other.blocked);
    }
}

impl Assets {
    fn rules_that_break_a_page(&mut self, asset: &JudgedUrl) -> BTreeSet<SiteRule> {
        let mut rules = BTreeSet::new();
        for renderer in &self.renderers[asset.site] {
            if let Some(rule) = asset.draft_decision(renderer.matchers).blocking_rule()
                && !asset.baseline_decision(renderer.matchers).blocked
                && asset.pages().any(|page| is_crawlable(asset.plan, &renderer.crawler, page, &mut self.search))
            {
                rules.insert(SiteRule { site: asset.site, rule });
            }
        }
        rules
    }
}

/// `page` is a host and a path.
fn is_crawlable(plan: &Plan, crawler: &Crawler, page: &[u8], search: &mut Search) -> bool {
    let (host, path) = page.split_at(memchr::memchr(b'/', page).unwrap_or(0));
    // A page on a host with no file is not blocked by any that is under review.
    let Some(site) = plan.site_for(&url::host(host)) else { return true };
    !plan.site(site).draft_matchers.of(crawler).judge(path, search).blocked
}
