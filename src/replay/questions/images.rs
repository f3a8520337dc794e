//! Which images does the draft keep out of image search?
//!
//! An image counts if a search engine sent visits to it, or a crawlable page loads it. Where the traffic shows no page
//! for it, it counts if a search crawler fetched it.

use std::sync::Arc;

use foldhash::HashSet;

use crate::base::id::TiVec;
use crate::crawler::{Crawler, Purpose};
use crate::finding::Code;
use crate::project::{CrawlerId, JudgedUrl, MatcherPair, Plan, PlannedSite, SiteId};
use crate::replay::harms::{Harms, TrafficAtRisk};
use crate::rules::matcher::Search;

#[derive(Clone)]
pub(crate) struct Images {
    /// Whether the traffic shows any image.
    pub any_seen: bool,
    /// The harmed images that a protected sitemap lists too, and that must not count twice.
    pub also_listed: HashSet<(SiteId, Vec<u8>)>,
    /// The paths of the images that protected sitemaps list.
    listed: Arc<HashSet<Vec<u8>>>,
    sites: Arc<TiVec<SiteId, ImageMatchers>>,
    search: Search,
}

/// The matchers of the image crawlers on one site.
struct ImageMatchers {
    /// For each crawler, the matchers of the crawler that fetches images for its search engine.
    by_crawler: TiVec<CrawlerId, MatcherPair>,
    /// The main crawlers of pages, each with the matchers of its crawler of images.
    main: Vec<(Crawler, MatcherPair)>,
}

impl ImageMatchers {
    fn new(plan: &Plan, site: &PlannedSite) -> Self {
        let for_images = |crawler: &Crawler| site.matchers_for(plan.request.catalogue.image_crawler(crawler));
        let main = plan.main_crawlers().into_iter().filter(|crawler| crawler.purpose == Purpose::Search);
        let main = main.map(|crawler| (crawler.clone(), for_images(&crawler)));
        Self { by_crawler: plan.crawlers().iter().map(for_images).collect(), main: main.collect() }
    }
}

impl Images {
    pub(super) fn new(plan: &Plan) -> Self {
        Self {
            any_seen: false,
            also_listed: HashSet::default(),
            listed: Arc::new(plan.protected.images.iter().map(|image| image.path.clone()).collect()),
            sites: Arc::new(plan.sites().iter().map(|site| ImageMatchers::new(plan, site)).collect()),
            search: Search::default(),
        }
    }

    /// Notes the harm to an image. Its count is anyone's successful requests.
    #[inline]
    pub(super) fn check(&mut self, url: &JudgedUrl, harms: &mut Harms) {
        // Once one image has been seen, images that are crawled and stay open have nothing to add.
        let is_crawled = || url.is_blocked_for_search || (!self.any_seen && url.search_crawls().next().is_some());
        let counts = url.has_image_visits || (url.served.is_some() && (!url.pages().is_empty() || is_crawled()));
        if !counts || !url.is_image() {
            return;
        }
        self.any_seen = true;
        self.note_harms(url, harms);
        if harms.has_noted(Code::ImagesBlocked) && self.listed.contains(url.path) {
            self.also_listed.insert((url.site, url.path.to_vec()));
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.any_seen |= other.any_seen;
        self.also_listed.extend(other.also_listed);
    }

    fn note_harms(&mut self, image: &JudgedUrl, harms: &mut Harms) {
        let site = &self.sites[image.site];
        let at_risk = TrafficAtRisk::of(image.served.unwrap_or(0));
        for (crawler, image_visits) in image.image_visits() {
            if let Some(key) = image.harm_key_by(Code::ImagesBlocked, site.by_crawler[crawler]) {
                harms.note_once(key, at_risk);
                harms.note(key, TrafficAtRisk { image_visits, count: 0 });
            }
        }
        if image.pages().is_empty() {
            for crawl in image.blocked_search_crawls() {
                if let Some(key) = image.harm_key_by(Code::ImagesBlocked, site.by_crawler[crawl.ruling.who.crawler]) {
                    harms.note_once(key, at_risk);
                }
            }
            return;
        }
        for (crawler, matchers) in &site.main {
            let Some(key) = image.harm_key_by(Code::ImagesBlocked, *matchers) else { continue };
            if image.pages().iter().any(|page| image.plan.is_crawlable(crawler, page, &mut self.search)) {
                harms.note_once(key, at_risk);
            } else {
                // Only blocked pages load it. That is no harm now, but would be once a replacement opens them.
                harms.to_spare.push(key.rule, image.logged_path());
            }
        }
    }
}
