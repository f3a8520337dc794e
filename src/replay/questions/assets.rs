//! Which files does the draft block, although pages that stay crawlable need them to render?

use std::sync::Arc;

use crate::base::id::TiVec;
use crate::finding::Code;
use crate::project::{JudgedUrl, Plan, Representative, SiteId};
use crate::replay::harms::{Harms, TrafficAtRisk};
use crate::rules::matcher::Search;
use crate::traffic::Page;

#[derive(Clone)]
pub(crate) struct Assets {
    /// Whether the traffic shows any file that a page needs.
    pub any_seen: bool,
    renderers: Arc<TiVec<SiteId, Vec<Representative>>>,
    search: Search,
}

impl Assets {
    pub(super) fn new(plan: &Plan) -> Self {
        let renderers = plan.sites().iter().map(|site| site.representatives(plan.main_crawlers())).collect();
        Self { any_seen: false, renderers: Arc::new(renderers), search: Search::default() }
    }

    /// Notes the harm to a file that a crawlable page needs. Its count is anyone's successful requests.
    #[inline]
    pub(super) fn check(&mut self, url: &JudgedUrl, harms: &mut Harms) {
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
                harms.note_once(key, TrafficAtRisk::of(served));
            } else {
                // Only blocked pages load it. That is no harm now, but would be once a replacement opens them.
                harms.to_spare.push(key.rule, url.logged_path());
            }
        }
    }
}
