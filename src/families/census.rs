//! Lists every URL with its traffic, in a form that is much quicker to read again than the table is, and samples them.
//!
//! The plan's draft is the live file, so what that blocks is set aside.

use std::sync::Arc;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::base::day::Day;
use crate::base::error::Result;
use crate::base::sorted::SortedMap;
use crate::crawler::Purpose;
use crate::lint;
use crate::project::{
    CrawlerId, JudgedUrl, Place, Plan, ProtectedHosts, Question, QuestionWalk, ShownUse, SiteCrawler, add_to,
};
use crate::read::format::{Indexing, TableLimit};
use crate::rules::matcher::Search;
use crate::traffic::{Coverage, ListedBy, LoggedPath, PathList, StatusClass, Sums, Visit};
use crate::uses::{ShownBy, UrlKind};
use crate::waste::{self, SampledUrl, Statuses, UrlRecord, UrlRole, UrlSample};

/// With this many URLs in the sample, a family with 0.5% of the requests has about 60.
const CRAWLED_SAMPLE: usize = 12_000;
const VALUED_SAMPLE: usize = 4000;

/// One URL of the census.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct CountedUrl {
    pub role: UrlRole,
    is_needed: bool,
    is_protected: bool,
    /// Whether pages load the URL as they render.
    pub is_loaded: bool,
    size: u32,
    views: u64,
    indexing: Indexing,
    may_be_indexed: bool,
    table_limit: Option<TableLimit>,
    pub is_in_sitemap: bool,
    pub events: SmallVec<[UrlEvent; 4]>,
}

/// Some requests or visits of one kind, on one day.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct UrlEvent {
    pub kind: UrlEventKind,
    /// The day's number, or 0 if the input has no dates.
    day: u16,
    pub count: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum UrlEventKind {
    /// A crawler that is studied requested the URL.
    Crawl(CrawlerId, StatusClass),
    /// Another crawler did, such as one that trains an AI model.
    OtherCrawl(CrawlerId),
    Landing,
    AiVisit,
}

impl UrlEvent {
    pub(crate) fn day(&self) -> Option<Day> {
        Day::from_number(self.day)
    }
}

impl CountedUrl {
    /// Returns the events of the days before `end`, or of all days.
    #[inline]
    pub(crate) fn events_before(&self, end: Option<Day>) -> impl Iterator<Item = &UrlEvent> {
        self.events.iter().filter(move |event| end.is_none() || event.day() < end)
    }

    /// Sums the events of the days before `end`, or of all days.
    #[inline]
    pub(crate) fn record(&self, end: Option<Day>) -> UrlRecord {
        let mut record = UrlRecord {
            role: self.role,
            is_needed: self.is_needed,
            is_protected: self.is_protected,
            size: self.size,
            views: self.views,
            indexing: self.indexing,
            may_be_indexed: self.may_be_indexed,
            table_limit: self.table_limit,
            ..UrlRecord::default()
        };
        for event in self.events_before(end) {
            match event.kind {
                UrlEventKind::Crawl(_, status) => {
                    record.requests += event.count;
                    record.statuses += Statuses::of(status, event.count);
                }
                UrlEventKind::OtherCrawl(_) => {}
                UrlEventKind::Landing => add_to(&mut record.landings, event.count),
                UrlEventKind::AiVisit => add_to(&mut record.ai_visits, event.count),
            }
        }
        record
    }
}

/// The two samples that families are learnt from.
#[derive(Clone)]
pub(crate) struct Samples {
    /// The first day that the samples know nothing of, if there is one.
    pub end: Option<Day>,
    crawled: UrlSample,
    valued: UrlSample,
}

impl Samples {
    fn new(end: Option<Day>) -> Self {
        Self { end, crawled: UrlSample::new(CRAWLED_SAMPLE), valued: UrlSample::new(VALUED_SAMPLE) }
    }

    #[inline]
    fn offer(&mut self, url: &CountedUrl, path: LoggedPath) {
        let record = url.record(self.end);
        if record.requests > 0 {
            self.crawled.offer(path, record.requests, || record);
        }
        if record.role == UrlRole::Page && (record.visits() > 0 || record.is_protected) {
            self.valued.offer(path, record.visits().max(1), || record);
        }
    }

    fn merge(&mut self, other: Self) {
        self.crawled.merge(other.crawled);
        self.valued.merge(other.valued);
    }

    /// Returns the crawled URLs and those that are visited or protected.
    pub(crate) fn finish(self) -> (Vec<SampledUrl>, Vec<SampledUrl>) {
        (self.crawled.finish(), self.valued.finish())
    }
}

/// The days that a census is about.
#[derive(Clone, Copy, Default)]
pub(crate) struct CensusDays {
    /// The first day whose requests and visits are listed. With `None`, those that have no date are listed too.
    pub first: Option<Day>,
    /// The first day that a back-test must not see, if there is to be one.
    pub second_half: Option<Day>,
}

#[derive(Clone)]
pub(crate) struct Census {
    /// Every URL that a crawler requested, that anyone was served, that a crawl describes, or that is protected.
    pub urls: PathList<CountedUrl>,
    pub samples: Samples,
    /// The samples of the first half of the days, which the back-test learns from.
    pub early_samples: Option<Samples>,
    pub protected_urls: u64,
    /// The visits of any kind that depend on each crawler.
    pub visits_by_crawler: SortedMap<CrawlerId, u64>,
    /// The first day whose requests and visits are listed, or `None` for all.
    first_day: Option<Day>,
    /// The paths of the protected URLs that come from a sitemap.
    sitemap: Arc<HashSet<Vec<u8>>>,
    has_exports: bool,
    uses: Vec<ShownUse>,
}

impl Census {
    /// Takes the census, and answers another question on the same walk.
    pub(crate) fn take<Q: Question>(plan: &Plan, days: CensusDays, other: Q) -> Result<(Self, Q)> {
        let in_sitemap = plan.protected.urls.iter().filter(|(_, protection)| protection.is_in_sitemap);
        let empty = Self {
            sitemap: Arc::new(in_sitemap.map(|(url, _)| url.path.clone()).collect()),
            urls: PathList::new(plan.traffic, plan.traffic.spare_memory() / 2),
            samples: Samples::new(None),
            early_samples: days.second_half.map(|day| Samples::new(Some(day))),
            protected_urls: 0,
            visits_by_crawler: SortedMap::new(),
            first_day: days.first,
            has_exports: plan.traffic.lists().next().is_some(),
            uses: Vec::new(),
        };
        let new = || QuestionWalk::new(plan, (empty.clone(), other.clone()));
        let (mut census, other) = plan.traffic.walk(Coverage::All, plan.request.cancel(), new)?.question;

        let needed = |role| CountedUrl { role, is_needed: true, ..CountedUrl::default() };
        let mut search = Search::default();
        for (site, path, publicity) in ProtectedHosts::new(plan).protected_paths() {
            census.protected_urls += 1;
            if !plan.judge_draft(SiteCrawler { site, crawler: plan.agents()[0] }, &path, &mut search).blocked {
                let is_in_sitemap = census.sitemap.contains(&*path);
                census.add(
                    CountedUrl { is_protected: true, is_in_sitemap, ..needed(UrlRole::Page) },
                    LoggedPath::new(&path, publicity),
                );
            }
        }
        for path in plan.sites().iter().flat_map(|site| lint::own_sitemaps(site.draft, site.host.as_deref())) {
            census.add(needed(UrlRole::Sitemap), LoggedPath::listed(&path));
        }
        Ok((census, other))
    }

    #[inline]
    fn add(&mut self, url: CountedUrl, path: LoggedPath) {
        self.samples.offer(&url, path);
        self.early_samples.iter_mut().for_each(|samples| samples.offer(&url, path));
        self.urls.push(url, path);
    }

    /// Returns what a URL is to a search engine, and whether it must stay crawlable whatever its visits.
    #[inline]
    fn role_and_need(&mut self, url: &JudgedUrl) -> (UrlRole, bool) {
        if is_made_by_a_relative_link(url) {
            return (UrlRole::Page, url.has_other_visits);
        }
        let role = match waste::role_by_traffic(url) {
            UrlRole::Page if url.served.is_some() && !url.has_visits && waste::looks_like_an_image(url.path) => {
                UrlRole::Image
            }
            role => role,
        };
        let plan = url.plan;
        // Visits have a price of their own. Crawlers that ignore `*`, as most for ads do, never read the new rules.
        let is_at_risk = |shown: &ShownUse| {
            let dependency = &plan.dependencies.all[shown.dependency];
            !matches!(dependency.sign.by, ShownBy::Visit(Visit::Landing | Visit::Ai))
                && dependency.crawlers.iter().any(|needed| plan.crawler(needed.crawler).reads_star())
        };
        url.find_uses(&mut self.uses);
        (role, role != UrlRole::Page || self.uses.iter().any(is_at_risk))
    }
}

/// Returns whether a crawler's requests are sorted into families.
#[inline]
pub(crate) fn is_studied(plan: &Plan, crawler: CrawlerId) -> bool {
    plan.request.is_for_agents_only() || plan.crawler(crawler).purpose == Purpose::Search
}

/// Returns whether a URL such as `/index.php/a/style.css` is only named like a file. A script that answers any path
/// makes such URLs out of the relative links of its pages, and no page outside the script loads them.
fn is_made_by_a_relative_link(url: &JudgedUrl) -> bool {
    let is_within = |folder| url.pages().iter().all(|page| page.authority_and_path().1.starts_with(folder));
    url.kind != UrlKind::Page && waste::script_folder(url.path).is_some_and(is_within)
}

impl Question for Census {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        if url.is_robots_txt() {
            return;
        }
        let plan = url.plan;
        let mut open = CountedUrl::default();
        let mut blocked = CountedUrl { role: UrlRole::Blocked, ..CountedUrl::default() };
        let mut answers = Sums::default();
        let mut visits: u64 = 0;
        let mut is_counted = false;
        for cell in url.cells() {
            let role = plan.role(cell.client());
            let mut count = cell.sums.requests;
            let is_successful = matches!(cell.status(), StatusClass::Ok | StatusClass::Unknown);
            let is_blocked = !role.crawlers.is_empty() && role.crawlers.iter().all(|&one| url.is_blocked_for(one));
            let events = if is_blocked { &mut blocked.events } else { &mut open.events };
            if role.is_earned {
                events.extend((count > 0).then_some(UrlEvent { kind: UrlEventKind::Landing, day: 0, count }));
                count = u64::from(!std::mem::replace(&mut is_counted, true));
            }
            let kind = match (role.place, role.crawlers.iter().find(|crawler| is_studied(plan, **crawler))) {
                (Place::Person, _) if is_successful => {
                    open.views += count;
                    continue;
                }
                (Place::Visit(_), _) if url.is_prefetched_file => continue,
                (Place::Visit(visit), _) => {
                    add_to(&mut visits, count);
                    for &crawler in &role.crawlers {
                        add_to(self.visits_by_crawler.entry(crawler).or_default(), count);
                    }
                    match visit {
                        Visit::Landing => UrlEventKind::Landing,
                        Visit::Ai => UrlEventKind::AiVisit,
                        _ => continue,
                    }
                }
                (Place::Replayed | Place::Listed, Some(&crawler)) => {
                    answers += if is_successful { cell.sums } else { Sums::default() };
                    UrlEventKind::Crawl(crawler, cell.status())
                }
                (Place::Replayed, None) => UrlEventKind::OtherCrawl(role.crawlers[0]),
                _ => continue,
            };
            if cell.day() >= self.first_day {
                events.push(UrlEvent { kind, day: cell.day().map_or(0, Day::number), count });
            }
        }
        if self.has_exports {
            open.indexing = url.indexing();
            open.may_be_indexed =
                plan.clicks.is_some() && !matches!(open.indexing, Indexing::Duplicate | Indexing::Excluded);
            open.table_limit = url.table_limit();
            open.is_in_sitemap = url.is_listed_by(ListedBy::Sitemap);
        }
        open.is_in_sitemap |= !self.sitemap.is_empty() && self.sitemap.contains(url.path);
        let path = url.logged_path();
        let is_live_blocked = || plan.agents().iter().all(|&agent| url.is_blocked_for(agent));
        let exists = url.served.is_some() || url.has_other_visits || open.indexing != Indexing::Unknown;
        if !open.events.is_empty() || (exists && !is_live_blocked()) {
            (open.role, open.is_needed) = self.role_and_need(url);
            open.is_loaded = !url.pages().is_empty() && !url.has_visits;
            open.size = answers.bytes.checked_div(answers.requests).map_or(0, |mean| mean.try_into().unwrap_or(0));
            open.views = open.views.saturating_sub(visits);
            self.add(open, path);
        }
        if !blocked.events.is_empty() {
            self.add(blocked, path);
        }
    }

    fn merge(&mut self, other: Self) {
        self.urls.merge(other.urls);
        self.samples.merge(other.samples);
        self.early_samples.iter_mut().zip(other.early_samples).for_each(|(own, more)| own.merge(more));
        for (crawler, visits) in other.visits_by_crawler {
            add_to(self.visits_by_crawler.entry(crawler).or_default(), visits);
        }
    }
}
