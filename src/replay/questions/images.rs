//! Which images does the draft keep out of image search?
//!
//! An image counts if a search engine sent visits to it, or a crawlable page loads it. Where the traffic shows no page
//! for it, it counts if a search crawler fetched it.

use std::sync::Arc;

use foldhash::HashSet;

use crate::base::id::TiVec;
use crate::crawler::{Crawler, Purpose};
use crate::finding::Code;
use crate::project::{CrawlerId, JudgedUrl, MatcherPair, Plan, PlannedSite, Question, SiteId};
use crate::replay::{Harms, Stake};
use crate::rules::matcher::Search;

#[derive(Clone)]
pub(crate) struct Images {
    /// The counts are anyone's successful requests.
    pub harms: Harms,
    /// Whether the traffic shows any image.
    pub any_seen: bool,
    /// Those among the harmed that a protected sitemap lists too, and that must not count twice.
    pub also_listed: HashSet<(SiteId, Vec<u8>)>,
    listed: Arc<HashSet<Vec<u8>>>,
    sites: Arc<TiVec<SiteId, Readers>>,
    search: Search,
}

/// What the crawlers of images read on one site.
struct Readers {
    /// For each crawler, the matchers of the one that fetches images for its engine.
    by_crawler: TiVec<CrawlerId, MatcherPair>,
    /// The main crawlers of pages, each with the matchers of its crawler of images.
    main: Vec<(Crawler, MatcherPair)>,
}

impl Readers {
    fn new(plan: &Plan, site: &PlannedSite) -> Self {
        let for_images = |crawler: &Crawler| site.matchers_for(plan.catalogue.image_crawler(crawler));
        let main = plan.main_crawlers().into_iter().filter(|crawler| crawler.purpose == Purpose::Search);
        let main = main.map(|crawler| {
            let matchers = for_images(&crawler);
            (crawler, matchers)
        });
        Self { by_crawler: plan.crawlers().iter().map(for_images).collect(), main: main.collect() }
    }
}

impl Question for Images {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        // Once one image has been seen, those that are crawled and stay open have nothing to add.
        let is_crawled = || url.is_blocked_for_search || (!self.any_seen && url.search_crawls().next().is_some());
        let counts = url.has_image_visits || (url.served.is_some() && (!url.pages().is_empty() || is_crawled()));
        if !counts || !url.is_image() {
            return;
        }
        self.any_seen = true;
        self.note_harms(url);
        if self.harms.close(url) && self.listed.contains(url.path) {
            self.also_listed.insert((url.site, url.path.to_vec()));
        }
    }

    fn merge(&mut self, other: Self) {
        self.harms.merge(other.harms);
        self.any_seen |= other.any_seen;
        self.also_listed.extend(other.also_listed);
    }
}

impl Images {
    pub(super) fn new(plan: &Plan, harms: Harms) -> Self {
        Self {
            harms,
            any_seen: false,
            also_listed: HashSet::default(),
            listed: Arc::new(plan.protected.images.iter().map(|image| image.path.clone()).collect()),
            sites: Arc::new(plan.sites().iter().map(|site| Readers::new(plan, site)).collect()),
            search: Search::default(),
        }
    }

    fn note_harms(&mut self, image: &JudgedUrl) {
        let readers = &self.sites[image.site];
        let stake = Stake::of(image.served.unwrap_or(0));
        for (crawler, image_visits) in image.image_visits() {
            if let Some(key) = image.harm_key_by(Code::ImagesBlocked, readers.by_crawler[crawler]) {
                self.harms.note_once(key, stake);
                self.harms.note(key, Stake { image_visits, count: 0 });
            }
        }
        if image.pages().is_empty() {
            for crawl in image.blocked_search_crawls() {
                let matchers = readers.by_crawler[crawl.ruling.who.crawler];
                if let Some(key) = image.harm_key_by(Code::ImagesBlocked, matchers) {
                    self.harms.note_once(key, stake);
                }
            }
            return;
        }
        for (crawler, matchers) in &readers.main {
            let Some(key) = image.harm_key_by(Code::ImagesBlocked, *matchers) else { continue };
            if image.pages().iter().any(|page| image.plan.is_crawlable(crawler, page, &mut self.search)) {
                self.harms.note_once(key, stake);
            } else {
                self.harms.spare(key.rule, image);
            }
        }
    }
}
