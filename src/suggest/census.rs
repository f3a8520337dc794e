//! Collects the URLs that suggestions are made from, in lists that are much quicker to read again than the traffic is.
//!
//! The plan's draft is the live file, so what that blocks is set aside.

use std::collections::BTreeMap;

use crate::base::day::Day;
use crate::base::error::Result;
use crate::base::unit::Unit;
use crate::crawler::Purpose;
use crate::project::{CrawlerId, JudgedUrl, Place, Plan, ProtectedHosts, Question, QuestionWalk, SiteCrawler};
use crate::rules::matcher::Search;
use crate::traffic::{Coverage, LoggedPath, PathList, Period, Visit};
use crate::waste::{DaySpan, Tally, UrlRecord, UrlRole, UrlSample, role_of};
use crate::{lint, url};

/// With this many URLs in the sample, a family with 0.5% of the requests has about 60.
const CRAWLED_SAMPLE: usize = 12_000;
const VALUED_SAMPLE: usize = 4000;

#[derive(Clone)]
pub(super) struct Census {
    /// Every URL that has requests or visits, or is protected.
    pub counted: PathList<UrlRecord>,
    /// Every URL that it would cost something to block.
    pub valued: PathList<UrlRecord>,
    pub crawled_sample: UrlSample,
    pub valued_sample: UrlSample,
    pub totals: CrawlTotals,
    /// The first day of the second half of the period, if that spans two days or more.
    pub late_from: Option<Day>,
}

/// The whole site's figures, which a family's are set against.
#[derive(Clone, Default)]
pub(super) struct CrawlTotals {
    pub all: Tally,
    pub visited_urls: u64,
    /// The URLs with a visit in the first half of the period.
    pub early_visited_urls: u64,
    pub protected_urls: u64,
    pub by_crawler: BTreeMap<CrawlerId, u64>,
    pub unit: Unit,
    pub period: Option<Period>,
    pub knows_ai_visits: bool,
}

impl CrawlTotals {
    pub(super) fn requests(&self) -> u64 {
        self.all.requests.on(DaySpan::All)
    }

    pub(super) fn landings(&self) -> u64 {
        self.all.landings.on(DaySpan::All)
    }

    /// Returns a count of visits, if the input shows any landing. A log whose referrers are all `-` shows none.
    pub(super) fn if_known(&self, visits: u64) -> Option<u64> {
        (self.landings() > 0).then_some(visits)
    }
}

impl Census {
    pub(super) fn take(plan: &Plan) -> Result<Self> {
        let metadata = plan.traffic.metadata();
        let period = metadata.period();
        let rows = || PathList::new(plan.traffic, plan.traffic.spare_memory() / 4);
        let empty = Self {
            counted: rows(),
            valued: rows(),
            crawled_sample: UrlSample::new(CRAWLED_SAMPLE),
            valued_sample: UrlSample::new(VALUED_SAMPLE),
            totals: CrawlTotals { period, knows_ai_visits: !metadata.omits.ai_visits, ..CrawlTotals::default() },
            late_from: period.and_then(second_half),
        };
        let new = || QuestionWalk::new(plan, empty.clone());
        let mut census = plan.traffic.walk(Coverage::All, plan.request.cancel(), new)?.question;

        let mut search = Search::default();
        for (site, path) in ProtectedHosts::new(plan).protected_paths() {
            census.totals.protected_urls += 1;
            if !plan.judge_draft(SiteCrawler { site, crawler: plan.agents()[0] }, path, &mut search).blocked {
                census.add(LoggedPath::listed(path), &UrlRecord { role: UrlRole::Protected, ..UrlRecord::default() });
            }
        }
        for path in plan.sites().iter().flat_map(|site| lint::own_sitemaps(site.draft, site.host.as_deref())) {
            census.add(LoggedPath::listed(&path), &UrlRecord { role: UrlRole::Sitemap, ..UrlRecord::default() });
        }
        census.totals.unit = plan.unit(census.totals.all.urls, census.totals.requests());
        Ok(census)
    }

    #[inline]
    fn add(&mut self, path: LoggedPath, record: &UrlRecord) {
        let tally = &record.tally;
        let visits = tally.visits(DaySpan::All);
        if tally.urls > 0 || visits > 0 || record.role == UrlRole::Protected {
            self.counted.push(*record, path);
            self.totals.all += *tally;
            self.totals.visited_urls += u64::from(visits > 0);
            self.totals.early_visited_urls += u64::from(tally.visits(DaySpan::Early) > 0);
        }
        if tally.urls > 0 {
            self.crawled_sample.offer(path, tally.requests.on(DaySpan::All), || *record);
        }
        if record.is_valued(DaySpan::All) {
            self.valued.push(*record, path);
            self.valued_sample.offer(path, visits.saturating_add(1), || *record);
        }
    }
}

fn second_half(period: Period) -> Option<Day> {
    let first = period.first.number();
    let last = period.last.number();
    if first < last { Day::from_number(first + (last - first) / 2 + 1) } else { None }
}

impl Question for Census {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        if url::is_robots_txt(url.path) {
            return;
        }
        let plan = url.plan;
        let is_studied = |crawler: &CrawlerId| {
            plan.request.is_for_agents_only() || plan.crawler(*crawler).purpose == Purpose::Search
        };
        let is_blocked_for = |crawler: &CrawlerId| url.is_blocked_for(*crawler);
        let mut open = Tally::default();
        let mut blocked = Tally::default();
        for cell in url.cells() {
            let role = plan.role(cell.client());
            let is_blocked = !role.crawlers.is_empty() && role.crawlers.iter().all(is_blocked_for);
            let tally = if is_blocked { &mut blocked } else { &mut open };
            let count = cell.sums.requests;
            let is_late = self.late_from.is_some() && cell.day() >= self.late_from;
            match role.place {
                Place::Visit(_) if url.is_prefetched_file => {}
                Place::Visit(Visit::Landing) => tally.landings.add(count, is_late),
                Place::Visit(Visit::Ai) => tally.ai_visits.add(count, is_late),
                Place::Replayed | Place::Listed => {
                    let Some(&crawler) = role.crawlers.iter().find(|crawler| is_studied(crawler)) else { continue };
                    tally.requests.add(count, is_late);
                    tally.statuses.add(cell.status(), count);
                    tally.urls = 1;
                    *self.totals.by_crawler.entry(crawler).or_default() += count;
                }
                _ => {}
            }
        }
        let path = url.logged_path();
        let is_wanted = open.urls > 0 || !url.pages().is_empty() || url.has_other_visits || url.has_visits;
        if is_wanted || url.search_crawls().any(|crawl| !crawl.ruling.blocked) {
            self.add(path, &UrlRecord { tally: open, role: role_of(url) });
        }
        self.add(path, &UrlRecord { tally: blocked, role: UrlRole::Blocked });
    }

    fn merge(&mut self, other: Self) {
        self.counted.merge(other.counted);
        self.valued.merge(other.valued);
        self.crawled_sample.merge(other.crawled_sample);
        self.valued_sample.merge(other.valued_sample);
        self.totals.all += other.totals.all;
        self.totals.visited_urls += other.totals.visited_urls;
        self.totals.early_visited_urls += other.totals.early_visited_urls;
        for (crawler, requests) in other.totals.by_crawler {
            *self.totals.by_crawler.entry(crawler).or_default() += requests;
        }
    }
}
