//! The one walk that takes a [`History`].

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{History, HostHistory, Marks, OpenedUrl, Urls, VisitedPages};
use crate::base::bounded::BoundedList;
use crate::base::day::Day;
use crate::base::error::Result;
use crate::project::{
    Accounting, Crawl, CrawlerId, EvidenceBy, JudgedUrl, MaskedValues, Place, Plan, Question, Workspace, add_to,
};
use crate::traffic::{Accumulator, Coverage, HostId, UrlTraffic, Visit};
use crate::url;

/// How many of the opened URLs are listed. All are counted.
const OPENED_LIMIT: usize = 1000;

impl History {
    /// A host that has no marks gets its daily counts, and no lists of URLs.
    pub(crate) fn take(plan: &Plan, marks: &HashMap<HostId, Marks>) -> Result<Self> {
        let masked = MaskedValues::new(plan);
        let opened = BoundedList::new(Some(OPENED_LIMIT));
        let new = || {
            let counts = Counts {
                plan,
                marks,
                requests: HashMap::default(),
                visits: HashMap::default(),
                forbidden: EvidenceBy::default(),
                pages: EvidenceBy::default(),
                opened: opened.clone(),
                opened_urls: HashMap::default(),
                undated: 0,
            };
            (Accounting::new(plan), Recording { workspace: Workspace::new(plan), masked: masked.clone(), counts })
        };
        let (accounting, recording) = plan.traffic.walk(Coverage::All, plan.request.cancel(), new)?;
        let mut counts = recording.counts;
        Ok(Self {
            opened: counts.opened.take_sorted(|a, b| busiest_first(plan, a, b)),
            undated: counts.undated,
            hosts: counts.by_host(),
            accounts: accounting.accounts,
            masked: recording.masked,
        })
    }
}

fn busiest_first(plan: &Plan, a: &OpenedUrl, b: &OpenedUrl) -> Ordering {
    let hosts = plan.traffic.hosts();
    // Masked URLs can share their path, so the other columns decide among them.
    let rest = |url: &OpenedUrl| (url.first_day, url.requests_before, url.crawlers.clone());
    let order = (Reverse(a.requests), &a.path, &hosts[a.host]).cmp(&(Reverse(b.requests), &b.path, &hosts[b.host]));
    order.then_with(|| rest(a).cmp(&rest(b)))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct RequestKey {
    host: HostId,
    crawler: CrawlerId,
    urls: Urls,
    day: Day,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct VisitKey {
    host: HostId,
    pages: VisitedPages,
    day: Day,
}

/// One thread's part of the walk.
struct Recording<'p, 'a> {
    workspace: Workspace,
    masked: MaskedValues,
    counts: Counts<'p, 'a>,
}

struct Counts<'p, 'a> {
    plan: &'p Plan<'a>,
    marks: &'p HashMap<HostId, Marks>,
    requests: HashMap<RequestKey, u64>,
    visits: HashMap<VisitKey, u64>,
    forbidden: EvidenceBy<(HostId, CrawlerId)>,
    pages: EvidenceBy<(HostId, VisitedPages)>,
    opened: BoundedList<OpenedUrl>,
    opened_urls: HashMap<HostId, u64>,
    undated: u64,
}

impl Accumulator for Recording<'_, '_> {
    #[inline]
    fn observe(&mut self, traffic: &UrlTraffic) {
        let Some(url) = self.workspace.judge(self.counts.plan, traffic) else { return };
        self.masked.observe(&url);
        if url.crawls.is_empty() || url::is_robots_txt(url.path) {
            return;
        }
        self.counts.count_requests(&url);
        if url.has_visits {
            self.counts.count_visits(&url);
        }
        if url.crawls.iter().any(|crawl| crawl.ruling.blocked != crawl.ruling.was_blocked)
            && let Some(marks) = self.counts.marks.get(&url.host)
        {
            self.counts.note_blocked(&url, marks);
            self.counts.note_opened(&url, marks.shipped);
        }
    }

    fn merge(&mut self, other: Self) {
        self.masked.merge(other.masked);
        self.counts.merge(other.counts);
    }
}

/// A crawler's own requests for a URL, each count with its day.
#[inline]
fn requests_of(url: &JudgedUrl, crawl: &Crawl) -> impl Iterator<Item = (Option<Day>, u64)> {
    let own = url.cells().iter().filter(|cell| url.plan.senders(cell.client()).contains(&crawl.ruling.who.crawler));
    own.map(|cell| (cell.day(), cell.sums.requests))
}

/// The visits to a URL, each count with its day.
fn visits_of(url: &JudgedUrl) -> impl Iterator<Item = (VisitedPages, Option<Day>, u64)> {
    url.cells().iter().filter_map(|cell| {
        let role = url.plan.role(cell.client());
        let Place::Visit(kind @ (Visit::Landing | Visit::Ai)) = role.place else { return None };
        let ruling = url.crawls.iter().find(|crawl| role.crawlers.contains(&crawl.ruling.who.crawler))?.ruling;
        let blocked_by = if ruling.is_newly_blocked() { ruling.rule } else { None };
        Some((VisitedPages { kind, blocked_by }, cell.day(), cell.sums.requests))
    })
}

impl Counts<'_, '_> {
    #[inline]
    fn count_requests(&mut self, url: &JudgedUrl) {
        let has_landings = url.has_visits && url.crawls.iter().any(|crawl| crawl.amount.landings > 0);
        for crawl in url.crawls {
            let ruling = crawl.ruling;
            let urls = match ruling.rule {
                Some(rule) if ruling.is_newly_blocked() => Urls::NewlyBlocked(rule),
                _ if ruling.blocked => Urls::StillBlocked,
                _ if ruling.was_blocked => Urls::Opened,
                _ if has_landings => Urls::OpenWithLandings,
                _ => Urls::Open,
            };
            for (day, requests) in requests_of(url, crawl) {
                let key = day.map(|day| RequestKey { host: url.host, crawler: ruling.who.crawler, urls, day });
                match key {
                    Some(key) => *self.requests.entry(key).or_default() += requests,
                    None => add_to(&mut self.undated, requests),
                }
            }
        }
    }

    fn count_visits(&mut self, url: &JudgedUrl) {
        for (pages, day, visits) in visits_of(url) {
            match day {
                Some(day) => add_to(self.visits.entry(VisitKey { host: url.host, pages, day }).or_default(), visits),
                None => add_to(&mut self.undated, visits),
            }
        }
    }

    fn note_blocked(&mut self, url: &JudgedUrl, marks: &Marks) {
        let blocked = url.crawls.iter().filter(|crawl| crawl.ruling.is_newly_blocked());
        let forbidden = blocked.flat_map(|crawl| {
            let crawler = crawl.ruling.who.crawler;
            let late = requests_of(url, crawl).filter(move |(day, _)| *day >= Some(marks.held_from[crawler]));
            late.map(move |(_, requests)| ((url.host, crawler), requests))
        });
        self.forbidden.add(url, forbidden);
        if url.has_visits {
            let is_before = |day: &Option<Day>| day.is_some_and(|day| day < marks.shipped);
            let earlier = visits_of(url).filter(|(pages, day, _)| pages.blocked_by.is_some() && is_before(day));
            self.pages.add(url, earlier.map(|(pages, _, visits)| ((url.host, pages), visits)));
        }
    }

    fn note_opened(&mut self, url: &JudgedUrl, shipped: Day) {
        let mut requests_before = 0;
        let mut first_day: Option<Day> = None;
        let mut crawlers = Vec::new();
        for crawl in url.crawls.iter().filter(|crawl| crawl.ruling.is_newly_allowed()) {
            let mut since = 0;
            for (day, requests) in requests_of(url, crawl) {
                match day {
                    Some(day) if day >= shipped => {
                        since += requests;
                        first_day = Some(first_day.map_or(day, |first| first.min(day)));
                    }
                    Some(_) => requests_before += requests,
                    None => {}
                }
            }
            if since > 0
                && let Some(rule) = crawl.ruling.baseline_rule
            {
                crawlers.push((Reverse(since), crawl.ruling.who.crawler, rule));
            }
        }
        let Some(first_day) = first_day.filter(|_| !crawlers.is_empty()) else { return };
        crawlers.sort();
        let row = OpenedUrl {
            host: url.host,
            path: url.logged_path().shown().into_owned(),
            crawlers: crawlers.iter().map(|&(_, crawler, rule)| (crawler, rule)).collect(),
            requests_before,
            requests: crawlers.iter().map(|(Reverse(since), ..)| since).sum(),
            first_day,
        };
        *self.opened_urls.entry(url.host).or_default() += 1;
        self.opened.push(row, |a, b| busiest_first(self.plan, a, b));
    }

    fn merge(&mut self, other: Self) {
        for (key, requests) in other.requests {
            *self.requests.entry(key).or_default() += requests;
        }
        for (key, visits) in other.visits {
            add_to(self.visits.entry(key).or_default(), visits);
        }
        for (host, urls) in other.opened_urls {
            *self.opened_urls.entry(host).or_default() += urls;
        }
        self.forbidden.merge(other.forbidden);
        self.pages.merge(other.pages);
        self.opened.merge(other.opened);
        add_to(&mut self.undated, other.undated);
    }

    fn by_host(self) -> BTreeMap<HostId, HostHistory> {
        let mut hosts: BTreeMap<HostId, HostHistory> = BTreeMap::new();
        for (key, requests) in self.requests {
            let of_crawler = hosts.entry(key.host).or_default().requests.entry(key.crawler).or_default();
            of_crawler.entry(key.urls).or_default().insert(key.day, requests);
        }
        for (key, visits) in self.visits {
            hosts.entry(key.host).or_default().visits.entry(key.pages).or_default().insert(key.day, visits);
        }
        for ((host, crawler), evidence) in self.forbidden.sorted() {
            hosts.entry(host).or_default().forbidden.insert(crawler, evidence.clone());
        }
        for ((host, pages), evidence) in self.pages.sorted() {
            hosts.entry(host).or_default().pages.insert(pages, evidence.clone());
        }
        for (host, urls) in self.opened_urls {
            hosts.entry(host).or_default().opened_urls = urls;
        }
        hosts
    }
}
