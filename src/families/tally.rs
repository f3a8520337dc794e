//! Sums the traffic of a family.

use foldhash::HashMap;

use super::census::{CountedUrl, UrlEventKind};
use crate::base::day::Day;
use crate::project::{CrawlerId, add_to};
use crate::read::format::{Indexing, TableLimit};
use crate::waste::{Statuses, UrlRecord};

/// The traffic of some URLs. Requests are those of the studied crawlers, unless a field says otherwise.
#[derive(Clone, Default)]
pub(crate) struct Tally {
    pub requests: u64,
    pub statuses: Statuses,
    /// The URLs that were requested.
    pub urls: u64,
    /// The URLs that were requested exactly once. Their share of the requests estimates the chance that the next
    /// request is for a new URL.
    pub urls_crawled_once: u64,
    /// The requested URLs that pages load as they render.
    pub loaded_urls: u64,
    pub visited_urls: u64,
    pub landings: u64,
    pub ai_visits: u64,
    /// People's requests that were not visits.
    pub views: u64,
    /// The working URLs that a crawl describes, and those of them that are duplicates or carry a `noindex`.
    described_urls: u64,
    pub duplicate_urls: u64,
    pub noindex_urls: u64,
    /// Why the tables of clicks may have left out some of the URLs.
    pub table_limit: Option<TableLimit>,
    /// The requests of every crawler, studied or not.
    pub by_crawler: HashMap<CrawlerId, CrawlerTally>,
    by_day: HashMap<Day, DayTally>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct CrawlerTally {
    pub is_studied: bool,
    pub requests: u64,
    /// The requests on the [recent](super::days::CoveredDays::recent) days.
    pub recent: u64,
    /// The requests that got 5xx, or a 4xx other than 404 and 410.
    pub errors: u64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct DayTally {
    pub requests: u64,
    pub statuses: Statuses,
    /// The landings and AI visits.
    pub visits: u64,
}

impl DayTally {
    fn add(&mut self, more: Self) {
        self.requests += more.requests;
        self.statuses += more.statuses;
        add_to(&mut self.visits, more.visits);
    }
}

impl Tally {
    /// Adds a URL's events before the day `end`, which `record` sums. `recent` is the first of the recent days.
    #[inline]
    pub(crate) fn add(&mut self, url: &CountedUrl, record: &UrlRecord, end: Option<Day>, recent: Option<Day>) {
        let mut is_requested = false;
        for event in url.events_before(end) {
            let mut on_day = DayTally::default();
            let mut by_crawler = |crawler, is_studied, errors| {
                let recent = if event.day() >= recent { event.count } else { 0 };
                self.add_crawler(crawler, CrawlerTally { is_studied, requests: event.count, recent, errors });
            };
            match event.kind {
                UrlEventKind::Crawl(crawler, status) => {
                    is_requested = true;
                    on_day = DayTally { requests: event.count, statuses: Statuses::of(status, event.count), visits: 0 };
                    by_crawler(crawler, true, on_day.statuses.errors());
                }
                UrlEventKind::OtherCrawl(crawler) => by_crawler(crawler, false, 0),
                UrlEventKind::Landing | UrlEventKind::AiVisit => on_day.visits = event.count,
            }
            if let Some(day) = event.day() {
                self.by_day.entry(day).or_default().add(on_day);
            }
        }
        self.requests += record.requests;
        self.statuses += record.statuses;
        self.urls += u64::from(is_requested);
        self.urls_crawled_once += u64::from(record.requests == 1);
        self.loaded_urls += u64::from(is_requested && url.is_loaded);
        self.visited_urls += u64::from(record.visits() > 0);
        add_to(&mut self.landings, record.landings);
        add_to(&mut self.ai_visits, record.ai_visits);
        self.views += record.views;
        self.described_urls += u64::from(record.indexing.describes_the_page());
        self.duplicate_urls += u64::from(record.indexing == Indexing::Duplicate);
        self.noindex_urls += u64::from(record.indexing == Indexing::Noindex);
        self.table_limit = self.table_limit.max(record.table_limit);
    }

    fn add_crawler(&mut self, crawler: CrawlerId, more: CrawlerTally) {
        let own = self.by_crawler.entry(crawler).or_default();
        own.is_studied |= more.is_studied;
        own.requests += more.requests;
        own.recent += more.recent;
        own.errors += more.errors;
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.requests += other.requests;
        self.statuses += other.statuses;
        self.urls += other.urls;
        self.urls_crawled_once += other.urls_crawled_once;
        self.loaded_urls += other.loaded_urls;
        self.visited_urls += other.visited_urls;
        add_to(&mut self.landings, other.landings);
        add_to(&mut self.ai_visits, other.ai_visits);
        self.views += other.views;
        self.described_urls += other.described_urls;
        self.duplicate_urls += other.duplicate_urls;
        self.noindex_urls += other.noindex_urls;
        self.table_limit = self.table_limit.max(other.table_limit);
        other.by_crawler.iter().for_each(|(&crawler, &more)| self.add_crawler(crawler, more));
        other.by_day.iter().for_each(|(&day, &more)| self.by_day.entry(day).or_default().add(more));
    }

    pub(crate) fn sum<'t>(parts: impl IntoIterator<Item = &'t Self>) -> Self {
        let mut sum = Self::default();
        parts.into_iter().for_each(|part| sum.merge(part));
        sum
    }

    /// Returns the landings and AI visits.
    pub(crate) fn visits(&self) -> u64 {
        self.landings.saturating_add(self.ai_visits)
    }

    pub(crate) fn on(&self, days: &[Day]) -> DayTally {
        let mut sum = DayTally::default();
        days.iter().for_each(|&day| sum.add(self.on_day(day)));
        sum
    }

    pub(crate) fn on_day(&self, day: Day) -> DayTally {
        self.by_day.get(&day).copied().unwrap_or_default()
    }

    pub(crate) fn is_mostly_duplicates(&self) -> bool {
        2 * self.duplicate_urls > self.described_urls
    }

    pub(crate) fn is_mostly_noindex(&self) -> bool {
        2 * self.noindex_urls > self.described_urls
    }
}
