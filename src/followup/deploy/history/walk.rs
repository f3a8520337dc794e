//! Records a [`History`] in one walk over the traffic.

use std::cmp::{Ordering, Reverse};

use foldhash::HashMap;

use super::{CutoffDays, DeployEffect, History, HostHistory, OpenedUrl, VisitedPages};
use crate::base::bounded::BoundedList;
use crate::base::day::Day;
use crate::base::error::Result;
use crate::base::sort::StableSort;
use crate::project::{
    CrawlerId, EvidenceBy, JudgedCrawl, JudgedUrl, MaskedValues, Plan, Question, QuestionWalk, RequestCounter, add_to,
};
use crate::traffic::{Cell, Coverage, HostId, StatusClass};
use crate::url;

/// How many of the opened URLs are listed. All are counted.
const OPENED_LIMIT: usize = 1000;

impl History {
    /// Records the history. A host with no `cutoffs` gets its daily counts, and no lists of URLs.
    pub(in crate::followup::deploy) fn take(plan: &Plan, cutoffs: &HashMap<HostId, CutoffDays>) -> Result<Self> {
        let empty = HistoryRecorder {
            cutoffs,
            masked: MaskedValues::new(plan),
            requests: HashMap::default(),
            visits: HashMap::default(),
            forbidden: EvidenceBy::default(),
            pages: EvidenceBy::default(),
            opened: BoundedList::new(Some(OPENED_LIMIT)),
            opened_urls: HashMap::default(),
            undated: 0,
        };
        let new = || (RequestCounter::new(plan), QuestionWalk::new(plan, empty.clone()));
        let (counter, asking) = plan.traffic.walk(Coverage::All, plan.request.cancel(), new)?;
        let mut recorder = asking.question;
        Ok(Self {
            hosts: recorder.by_host(),
            opened: recorder.opened.take_sorted(|_| (), |a, b| busiest_first(plan, a, b)),
            undated: recorder.undated,
            request_counts: counter.counts,
            masked: recorder.masked,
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

/// One thread's part of a [`History`], in flat maps that are quick to add to.
#[derive(Clone)]
struct HistoryRecorder<'m> {
    cutoffs: &'m HashMap<HostId, CutoffDays>,
    masked: MaskedValues,
    /// The last part of the key says whether the requests got 404 or 410.
    requests: HashMap<(HostId, CrawlerId, DeployEffect, Day, bool), u64>,
    visits: HashMap<(HostId, VisitedPages, Day), u64>,
    forbidden: EvidenceBy<(HostId, CrawlerId)>,
    pages: EvidenceBy<(HostId, VisitedPages)>,
    opened: BoundedList<OpenedUrl>,
    opened_urls: HashMap<HostId, u64>,
    undated: u64,
}

impl Question for HistoryRecorder<'_> {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        self.masked.observe(url);
        if url.crawls.is_empty() || url::is_robots_txt(url.path) {
            return;
        }
        self.count_requests(url);
        if url.has_visits {
            self.count_visits(url);
        }
        if url.crawls.iter().any(|crawl| crawl.ruling.blocked != crawl.ruling.was_blocked)
            && let Some(cutoffs) = self.cutoffs.get(&url.host)
        {
            self.note_blocked(url, cutoffs);
            self.note_opened(url, cutoffs.shipped);
        }
    }

    fn merge(&mut self, other: Self) {
        self.masked.merge(other.masked);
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
}

/// Returns the cells of a crawler's own requests for a URL.
#[inline]
fn own_cells<'u>(url: &'u JudgedUrl, crawl: &JudgedCrawl) -> impl Iterator<Item = &'u Cell> {
    url.cells().iter().filter(|cell| url.plan.senders(cell.client()).contains(&crawl.ruling.who.crawler))
}

/// Returns a crawler's own requests for a URL, by day.
fn requests_of(url: &JudgedUrl, crawl: &JudgedCrawl) -> impl Iterator<Item = (Option<Day>, u64)> {
    own_cells(url, crawl).map(|cell| (cell.day(), cell.sums.requests))
}

fn visits_of(url: &JudgedUrl) -> impl Iterator<Item = (VisitedPages, Option<Day>, u64)> {
    url.visits().filter_map(|(kind, cell, ruling)| {
        let ruling = ruling?;
        let blocked_by = if ruling.is_newly_blocked() { ruling.rule } else { None };
        Some((VisitedPages { kind, blocked_by }, cell.day(), cell.sums.requests))
    })
}

impl HistoryRecorder<'_> {
    #[inline]
    fn count_requests(&mut self, url: &JudgedUrl) {
        let has_landings = url.has_visits && url.crawls.iter().any(|crawl| crawl.amount.landings > 0);
        for crawl in url.crawls {
            let ruling = crawl.ruling;
            let effect = match ruling.rule {
                Some(rule) if ruling.is_newly_blocked() => DeployEffect::NewlyBlocked(rule),
                _ if ruling.blocked => DeployEffect::StillBlocked,
                _ if ruling.was_blocked => DeployEffect::Opened,
                _ if has_landings => DeployEffect::OpenWithLandings,
                _ => DeployEffect::Open,
            };
            for cell in own_cells(url, crawl) {
                let key = |day| (url.host, ruling.who.crawler, effect, day, cell.status() == StatusClass::Gone);
                let sum = cell.day().map_or(&mut self.undated, |day| self.requests.entry(key(day)).or_default());
                add_to(sum, cell.sums.requests);
            }
        }
    }

    fn count_visits(&mut self, url: &JudgedUrl) {
        for (pages, day, visits) in visits_of(url) {
            match day {
                Some(day) => add_to(self.visits.entry((url.host, pages, day)).or_default(), visits),
                None => add_to(&mut self.undated, visits),
            }
        }
    }

    fn note_blocked(&mut self, url: &JudgedUrl, cutoffs: &CutoffDays) {
        let blocked = url.crawls.iter().filter(|crawl| crawl.ruling.is_newly_blocked());
        let forbidden = blocked.flat_map(|crawl| {
            let crawler = crawl.ruling.who.crawler;
            let late = requests_of(url, crawl).filter(move |(day, _)| *day >= Some(cutoffs.held_from[crawler]));
            late.map(move |(_, requests)| ((url.host, crawler), requests))
        });
        self.forbidden.add(url, forbidden);
        if url.has_visits {
            let is_before = |day: &Option<Day>| day.is_some_and(|day| day < cutoffs.shipped);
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
        crawlers.stable_sort();
        let row = OpenedUrl {
            host: url.host,
            path: url.logged_path().shown().into_owned(),
            crawlers: crawlers.iter().map(|&(_, crawler, rule)| (crawler, rule)).collect(),
            requests_before,
            requests: crawlers.iter().map(|(Reverse(since), ..)| since).sum(),
            first_day,
        };
        *self.opened_urls.entry(url.host).or_default() += 1;
        self.opened.push(row, |a, b| busiest_first(url.plan, a, b));
    }

    fn by_host(&self) -> HashMap<HostId, HostHistory> {
        let mut hosts: HashMap<HostId, HostHistory> = HashMap::default();
        for (&(host, crawler, effect, day, is_gone), &requests) in &self.requests {
            let history = hosts.entry(host).or_default();
            *history.requests.entry(crawler).or_default().entry(effect).or_default().entry(day).or_default() +=
                requests;
            if !is_gone {
                history.working.entry(crawler).or_default().entry(effect).or_default().insert(day, requests);
            }
        }
        for (&(host, pages, day), &visits) in &self.visits {
            hosts.entry(host).or_default().visits.entry(pages).or_default().insert(day, visits);
        }
        for ((host, crawler), evidence) in self.forbidden.sorted() {
            hosts.entry(host).or_default().forbidden.insert(crawler, evidence.clone());
        }
        for ((host, pages), evidence) in self.pages.sorted() {
            hosts.entry(host).or_default().pages.insert(pages, evidence.clone());
        }
        for (&host, &urls) in &self.opened_urls {
            hosts.entry(host).or_default().opened_urls = urls;
        }
        hosts
    }
}
