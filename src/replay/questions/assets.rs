//! Which files does the draft block, although pages that stay crawlable need them to render?

use std::sync::Arc;

use crate::base::id::TiVec;
use crate::finding::Code;
use crate::project::{JudgedUrl, Plan, Question, Representative, SiteId};
use crate::replay::{Harms, Stake};
use crate::rules::matcher::Search;
use crate::traffic::Page;

#[derive(Clone)]
pub(crate) struct Assets {
    /// The counts are anyone's successful requests.
    pub harms: Harms,
    /// Whether the traffic shows any file that a page needs.
    pub any_seen: bool,
    renderers: Arc<TiVec<SiteId, Vec<Representative>>>,
    search: Search,
}

impl Assets {
    pub(super) fn new(plan: &Plan, harms: Harms) -> Self {
        let renderers = plan.sites().iter().map(|site| site.representatives(plan.main_crawlers())).collect();
        Self { harms, any_seen: false, renderers: Arc::new(renderers), search: Search::default() }
    }
}

impl Question for Assets {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        // An image that only people loaded is not needed to render.
        let needs_it = |page: &&Page| page.loads > 0;
        let Some(served) = url.served else { return };
        if !url.pages().iter().any(|page| needs_it(&page)) {
            return;
        }
        self.any_seen = true;
        for renderer in &self.renderers[url.site] {
            let mut pages = url.pages().iter().filter(needs_it);
            let Some(key) = url.harm_key_by(Code::AssetsBlocked, renderer.matchers) else { continue };
            if pages.any(|page| url.plan.is_crawlable(&renderer.crawler, page, &mut self.search)) {
                self.harms.note_once(key, Stake::of(served));
            } else {
                self.harms.spare(key.rule, url);
            }
        }
        self.harms.close(url);
    }

    fn merge(&mut self, other: Self) {
        self.harms.merge(other.harms);
        self.any_seen |= other.any_seen;
    }
}
