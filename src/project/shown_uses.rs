//! Finds the uses that one URL's traffic shows. One mechanism serves every row of the table of uses.

use super::{CrawlerId, Dependency, DependencyId, JudgedUrl, NeededCrawler, Place, SiteCrawler};
use crate::rules::matcher::Search;
use crate::traffic::{Cell, Page, StatusClass, Visit, start_of_missing_pages};
use crate::url::{self, Resource};
use crate::uses::{self, Condition, Counted, ShownBy, UrlKind, UseAmount};

/// A use that a URL has through one dependency.
#[derive(Clone, Copy)]
pub(crate) struct ShownUse {
    pub dependency: DependencyId,
    /// The visits and fetches that show it. A page's load adds nothing.
    pub amount: UseAmount,
}

impl JudgedUrl<'_, '_> {
    /// Returns what the URL is, going by its name and its traffic.
    #[inline(always)]
    pub(super) fn find_kind(&self) -> UrlKind {
        match url::resource_of_parts(self.stem, self.query) {
            Resource::Image => UrlKind::Image,
            Resource::Video => UrlKind::Video,
            Resource::Code | Resource::Accessory => UrlKind::Asset,
            Resource::Page if self.only_image_crawlers_came() => UrlKind::Image,
            Resource::Page if url::names_a_sitemap(self.stem, self.query) || self.plan.is_odd_sitemap(self.path) => {
                UrlKind::Sitemap
            }
            Resource::Page if !self.has_visits && url::is_data_endpoint(self.path) => UrlKind::Endpoint,
            Resource::Page => UrlKind::Page,
        }
    }

    #[inline]
    fn only_image_crawlers_came(&self) -> bool {
        let fetches_only_images = &self.plan.dependencies.fetches_only_images;
        !self.crawls.is_empty()
            && self.crawls.iter().all(|crawl| fetches_only_images[crawl.ruling.who.crawler])
            && self.plan.traffic.metadata().has_log()
    }

    /// Fills `shown` with the uses that the URL's traffic shows. Whether it needs a crawlable page is left to
    /// [`Self::has_open_page`].
    #[inline(always)]
    pub(crate) fn find_uses(&self, shown: &mut Vec<ShownUse>) {
        shown.clear();
        let dependencies = &self.plan.dependencies;
        let kind = self.kind.bit();
        for cell in self.cells() {
            for &(id, kinds) in &dependencies.by_client[cell.client()] {
                if kinds & kind == 0 || !self.has_sign(&dependencies.all[id]) {
                    continue;
                }
                let Some(amount) = self.amount_in(cell, &dependencies.all[id]) else { continue };
                match shown.iter_mut().find(|known| known.dependency == id) {
                    Some(known) => known.amount += amount,
                    None => shown.push(ShownUse { dependency: id, amount }),
                }
            }
        }
        if self.served.is_some() && !self.pages().is_empty() {
            for &(id, kinds) in &dependencies.of_loads {
                if kinds & kind != 0 && self.has_sign(&dependencies.all[id]) {
                    shown.push(ShownUse { dependency: id, amount: UseAmount::default() });
                }
            }
        }
    }

    #[inline(always)]
    fn has_sign(&self, dependency: &Dependency) -> bool {
        self.meets_condition(dependency) && dependency.sign.holds_for(self.path)
    }

    /// Returns the two parts of a use's amount: the one that is the same for all of the URL's dependencies of that use,
    /// and the one that adds up over them.
    #[inline]
    pub(crate) fn amounts_of(&self, shown: ShownUse) -> (UseAmount, UseAmount) {
        let UseAmount { visits, requests } = shown.amount;
        match self.plan.dependencies.all[shown.dependency].row.counts {
            Counted::ThoseThatShowIt => (UseAmount::default(), shown.amount),
            Counted::Anyones => {
                (UseAmount { visits: 0, requests: self.served.unwrap_or(requests) }, UseAmount { visits, requests: 0 })
            }
        }
    }

    /// Returns whether the draft blocks the URL for any crawler that a dependency needs.
    #[inline(always)]
    pub(crate) fn blocks_any_of(&self, dependency: &Dependency) -> bool {
        dependency.crawlers.iter().any(
            #[inline(always)]
            |needed| self.is_blocked_for(needed.crawler),
        )
    }

    /// Returns how much of a dependency's use a cell shows, or `None` if it shows none.
    #[inline]
    fn amount_in(&self, cell: &Cell, dependency: &Dependency) -> Option<UseAmount> {
        let requests = cell.sums.requests;
        if let ShownBy::Visit(visit) = dependency.sign.by {
            let is_prefetch = self.is_prefetched_file && matches!(visit, Visit::Landing | Visit::Ai);
            return (requests > 0 && !is_prefetch).then_some(UseAmount { visits: requests, requests });
        }
        let is_successful = match cell.status() {
            StatusClass::Ok | StatusClass::Unknown => true,
            StatusClass::Redirect => dependency.sign.redirects,
            StatusClass::Gone | StatusClass::Failure | StatusClass::Other => false,
        };
        let is_robots_txt = self.is_robots_txt() && self.plan.place_of(cell.client()) != Place::Listed;
        (is_successful && !is_robots_txt).then_some(UseAmount { visits: 0, requests })
    }

    #[inline(always)]
    fn meets_condition(&self, dependency: &Dependency) -> bool {
        match dependency.sign.only_if {
            None | Some(Condition::ServesAnOpenPage) => true,
            Some(Condition::OpenPageRendersIt) => self.pages().iter().any(|page| page.loads > 0),
            Some(Condition::NotVisitedDirectly) => !self.has_visits,
            Some(Condition::NoBasketOrLogin) => self.has_visits || !uses::mentions_a_basket_or_login(self.path),
            Some(Condition::CrawledWithQuery) => {
                let requested = self.crawls.iter().filter(|crawl| crawl.was_requested());
                let mut came = requested.map(|crawl| crawl.ruling.who.crawler);
                self.query.is_some()
                    && came.any(|crawler| dependency.crawlers.iter().any(|needed| needed.crawler == crawler))
            }
        }
    }

    /// Returns the pages of which one must stay crawlable for a dependency to matter. With none, it needs no page.
    pub(crate) fn pages_for(&self, dependency: &Dependency) -> impl Iterator<Item = &Page<'_>> {
        let condition = dependency.sign.only_if;
        self.pages().iter().filter(move |page| match condition {
            // An image that only people loaded is not needed to render.
            Some(Condition::OpenPageRendersIt) => page.loads > 0,
            other => other == Some(Condition::ServesAnOpenPage),
        })
    }

    /// Returns whether a crawlable page may be among those that load the URL and that its sample leaves out.
    pub(crate) fn may_have_an_unseen_open_page(&self, crawler: CrawlerId) -> bool {
        start_of_missing_pages(self.pages()).is_some_and(|start| {
            self.plan.is_crawlable(crawler, &start, &mut Search::default())
                && !uses::mentions_a_basket_or_login(start.authority_and_path().1)
        })
    }

    /// Returns whether the draft leaves a crawler's engine a page that gives the URL its use, where one is needed.
    pub(crate) fn has_open_page(&self, dependency: &Dependency, needed: NeededCrawler, search: &mut Search) -> bool {
        if !matches!(dependency.sign.only_if, Some(Condition::OpenPageRendersIt | Condition::ServesAnOpenPage)) {
            return true;
        }
        if self.pages().is_empty() {
            return !self.plan.is_shut_out(SiteCrawler { site: self.site, crawler: needed.page_reader });
        }
        self.pages_for(dependency).any(|page| {
            self.plan.is_crawlable(needed.page_reader, page, search)
                && !uses::is_basket_or_login(page.authority_and_path().1)
        })
    }
}
