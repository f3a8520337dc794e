//! What does the draft cost? Each check notes its harms to a URL in one shared [`Harms`], which the accounts then read.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::accounts::Accounts;
use super::savings::Savings;
use super::uses::Uses;
use crate::base::id::TiVec;
use crate::finding::Code;
use crate::project::{JudgedCrawl, JudgedUrl, Plan, ProtectedHosts, Question, SiteId};
use crate::replay::ReplayOptions;
use crate::replay::harms::Harms;
use crate::rules::matcher::Search;
use crate::traffic::{HostId, StatusClass};
use crate::url;
use crate::uses::UrlKind;

#[derive(Clone)]
pub(crate) struct HarmChecks {
    pub harms: Harms,
    pub uses: Uses,
    pub accounts: Accounts,
    pub savings: Savings,
    /// The harmed images that a protected sitemap lists too, and that must not count twice.
    pub harmed_protected_images: HashSet<(SiteId, Vec<u8>)>,
    /// For each host with protected URLs, the pages with no query that search crawlers fetch, and may go on fetching. A
    /// list of protected URLs that is far shorter than that is no full list.
    pub crawlable_pages: HashMap<HostId, u64>,
    /// The paths of each site's protected URLs, with their alternates and their images.
    protected: Arc<TiVec<SiteId, HashSet<Vec<u8>>>>,
    search: Search,
}

impl Question for HarmChecks {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        self.uses.check(url, &mut self.harms);
        let protected = &self.protected[url.site];
        let is_protected = || !protected.is_empty() && protected.contains(url.path);
        if self.harms.noted().any(|(key, _)| key.code == Code::ImagesBlocked) && is_protected() {
            self.harmed_protected_images.insert((url.site, url.path.to_vec()));
        }
        if !protected.is_empty() && is_crawlable_page(url) {
            *self.crawlable_pages.entry(url.host).or_default() += 1;
        }
        if url.crawls.iter().any(|crawl| crawl.ruling.blocked) {
            self.accounts.enter(url, &self.harms, is_protected);
            self.savings.add(url, self.harms.noted().next().is_some());
        }
        if url.plan.clicks.is_some() {
            self.accounts.note_other_engines(url, &self.harms);
        }
        // A URL that anyone was served is no dead end: its redirect was from http to https, or it came back.
        if url.is_blocked_for_search && url.served.is_none() {
            self.check_dead_end(url);
        } else if url.is_blocked_for_search {
            self.check_pagination(url);
        }
        self.harms.finish_url(url);
    }

    fn merge(&mut self, other: Self) {
        self.harms.merge(other.harms);
        self.uses.merge(other.uses);
        self.accounts.merge(other.accounts);
        self.savings.merge(other.savings);
        self.harmed_protected_images.extend(other.harmed_protected_images);
        other
            .crawlable_pages
            .into_iter()
            .for_each(|(host, pages)| *self.crawlable_pages.entry(host).or_default() += pages);
    }
}

impl HarmChecks {
    pub(super) fn new(plan: &Plan, options: &ReplayOptions) -> Self {
        let mut protected: TiVec<SiteId, HashSet<Vec<u8>>> = plan.sites().iter().map(|_| HashSet::default()).collect();
        for (site, path, _) in ProtectedHosts::new(plan).protected_paths() {
            protected[site].insert(path.into_owned());
        }
        Self {
            harms: Harms::new(plan, options),
            uses: Uses::new(),
            accounts: Accounts::new(plan),
            savings: Savings::new(plan),
            harmed_protected_images: HashSet::default(),
            crawlable_pages: HashMap::default(),
            protected: Arc::new(protected),
            search: Search::default(),
        }
    }

    /// Notes a newly blocked URL that answers search crawlers with a redirect, 404 or 410, which they would no longer see.
    /// That does not matter for a crawler that is shut out of the whole site.
    #[inline]
    fn check_dead_end(&mut self, url: &JudgedUrl) {
        let is_new = |crawl: &&JudgedCrawl| !crawl.ruling.was_blocked && !url.plan.is_shut_out(crawl.ruling.who);
        for crawl in url.blocked_search_crawls().filter(is_new) {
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
        let Some(first_page) = url::first_page(url.stem, url.query) else { return };
        for crawl in url.blocked_search_crawls().filter(|crawl| !crawl.ruling.was_blocked) {
            if !url.plan.judge_draft(crawl.ruling.who, &first_page, &mut self.search).blocked {
                self.harms.note_if_blocked(url, crawl, Code::PaginationBlocked, crawl.amount.sums.requests);
            }
        }
    }
}

fn is_crawlable_page(url: &JudgedUrl) -> bool {
    url.served.is_some()
        && !url.is_blocked_for_search
        && url.crawls.iter().any(|crawl| url.is_search(crawl))
        && url.kind == UrlKind::Page
        && url.query.is_none()
}
