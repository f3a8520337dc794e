//! Which of the URLs that the draft blocks should stay open? Each check notes one kind of harm in one shared [`Harms`].

use std::sync::Arc;

use foldhash::HashSet;

use super::assets::Assets;
use super::images::Images;
use super::landings::Landings;
use crate::finding::Code;
use crate::project::{JudgedUrl, Plan, Question};
use crate::replay::ReplayOptions;
use crate::replay::harms::Harms;
use crate::rules::matcher::Search;
use crate::traffic::StatusClass;
use crate::{lint, url};

#[derive(Clone)]
pub(crate) struct HarmChecks {
    pub harms: Harms,
    pub assets: Assets,
    pub images: Images,
    pub landings: Landings,
    /// The sitemaps that a draft or a baseline names, and whose paths do not look like those of sitemaps.
    odd_sitemaps: Arc<HashSet<Vec<u8>>>,
    search: Search,
}

impl Question for HarmChecks {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        self.images.check(url, &mut self.harms);
        self.assets.check(url, &mut self.harms);
        if url.has_visits {
            self.landings.check(url, &mut self.harms);
            self.check_ai_visits(url);
        }
        // A URL that anyone was served is no dead end: its redirect was from http to https, or it came back.
        if url.is_blocked_for_search && url.served.is_none() {
            self.check_dead_end(url);
        } else if url.is_blocked_for_search {
            self.check_pagination(url);
            self.check_sitemap(url);
        }
        self.harms.finish_url(url);
    }

    fn merge(&mut self, other: Self) {
        self.harms.merge(other.harms);
        self.assets.any_seen |= other.assets.any_seen;
        self.images.merge(other.images);
        self.landings.merge(other.landings);
    }
}

impl HarmChecks {
    pub(super) fn new(plan: &Plan, options: &ReplayOptions) -> Self {
        let mut odd_sitemaps = HashSet::default();
        for site in plan.sites() {
            for file in [site.draft].into_iter().chain(site.baseline) {
                odd_sitemaps.extend(lint::own_sitemaps(file, site.host.as_deref()));
            }
        }
        odd_sitemaps.retain(|path| !url::is_sitemap(path));
        Self {
            harms: Harms::new(plan, options),
            assets: Assets::new(plan),
            images: Images::new(plan),
            landings: Landings::default(),
            odd_sitemaps: Arc::new(odd_sitemaps),
            search: Search::default(),
        }
    }

    /// Notes a page that an AI assistant sends visits to, if it is blocked for the token that governs that assistant.
    #[inline]
    fn check_ai_visits(&mut self, url: &JudgedUrl) {
        for crawl in url.crawls.iter().filter(|crawl| crawl.amount.ai_visits > 0) {
            self.harms.note_if_blocked(url, crawl, Code::AiVisitsBlocked, crawl.amount.ai_visits);
        }
    }

    /// Notes a newly blocked URL that answers search crawlers with a redirect, 404 or 410, which they would no longer see.
    #[inline]
    fn check_dead_end(&mut self, url: &JudgedUrl) {
        for crawl in url.blocked_search_crawls().filter(|crawl| !crawl.ruling.was_blocked) {
            let cells = url.cells_of(crawl);
            let dead = cells.filter(|cell| matches!(cell.status(), StatusClass::Redirect | StatusClass::Gone));
            let requests: u64 = dead.map(|cell| cell.sums.requests).sum();
            if requests > 0 {
                self.harms.note_if_blocked(url, crawl, Code::DeadEndsBlocked, requests);
            }
        }
    }

    /// Notes a later page of a list that is newly blocked for a search crawler, although the first page stays crawlable.
    #[inline]
    fn check_pagination(&mut self, url: &JudgedUrl) {
        let Some(first_page) = url::first_page(url.path) else { return };
        for crawl in url.blocked_search_crawls().filter(|crawl| !crawl.ruling.was_blocked) {
            if !url.plan.judge_draft(crawl.ruling.who, &first_page, &mut self.search).blocked {
                self.harms.note_if_blocked(url, crawl, Code::PaginationBlocked, crawl.amount.sums.requests);
            }
        }
    }

    /// Notes a sitemap that is blocked for a search crawler that fetches it.
    #[inline]
    fn check_sitemap(&mut self, url: &JudgedUrl) {
        if url::is_sitemap(url.path) || self.odd_sitemaps.contains(url.path) {
            for crawl in url.blocked_search_crawls() {
                self.harms.note_if_blocked(url, crawl, Code::SitemapBlocked, crawl.amount.sums.requests);
            }
        }
    }
}
