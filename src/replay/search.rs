//! Finds single URLs in the traffic, and judges only those.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::ReplayOptions;
use crate::base::error::Result;
use crate::crawler::Catalogue;
use crate::project::{Job, JudgedUrl, Needs, Place, Plan, Request, Site, TrafficAmount, UrlJudge};
use crate::report::{Found, FoundUrl};
use crate::rules::matcher::Verdict;
use crate::rules::robots::{Robots, RuleId};
use crate::traffic::{Accumulator, Coverage, HostId, Traffic, UrlTraffic};
use crate::url::{self, Needle, UrlMatch};

/// The [`Job`] of finding single URLs in the traffic.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Query {
    /// A whole URL, or any part of a path or query, encoded or not, in any letter case. Empty text matches every URL.
    /// A URL's host counts only if the traffic has that host.
    pub text: String,
    /// The line of the draft that must decide a URL, for the agent or for any crawler that has traffic for it.
    pub line: Option<u32>,
    /// The largest number of URLs to return.
    pub most: usize,
}

impl Default for Query {
    fn default() -> Self {
        Self { text: String::new(), line: None, most: 100 }
    }
}

/// Looks through every URL of the traffic, whoever requested it. The verdicts are those of a [`replay`](crate::replay())
/// with the same arguments.
///
/// ```
/// use robolog::{Catalogue, Inputs, Query, ReadOptions, ReplayOptions, Robots, Site, Traffic, Verdict};
///
/// let catalogue = Catalogue::builtin();
/// let traffic = Traffic::read(&Inputs::find(["samples/access.log.gz"])?, &catalogue, &ReadOptions::default())?;
/// let sites = [Site::new(Robots::read("samples/new.txt")?, None)];
///
/// let mut query = Query::default();
/// query.text = "https://shop.example/sale/ceylon".into();
/// let found = robolog::search(&traffic, &sites, &catalogue, &ReplayOptions::default(), &query)?;
/// assert_eq!((found.urls[0].verdict, found.urls[0].line), (Verdict::Blocked, Some(7)));
/// # Ok::<(), robolog::Error>(())
/// ```
pub fn search(
    traffic: &Traffic,
    sites: &[Site],
    catalogue: &Catalogue,
    options: &ReplayOptions,
    query: &Query,
) -> Result<Found> {
    let request = Request::for_sites(sites, catalogue);
    options.check(&request)?;
    query.run(&request, traffic)
}

impl Job for Query {
    type Report = Found;

    fn needs(&self, _: &Request) -> Needs {
        Needs::NOTHING
    }

    fn check(&self, request: &Request) -> Result<()> {
        request.sites().map(drop)
    }

    fn run(&self, request: &Request, traffic: &Traffic) -> Result<Found> {
        let sites = request.sites()?;
        let plan = Plan::new(request, &sites, traffic)?;
        let needle = Needle::new(&self.text);
        let host = traffic.hosts().position(|host| Some(host) == needle.host.as_ref());
        let new = || Searcher {
            plan: &plan,
            query: self,
            host,
            needle: needle.clone(),
            judge: UrlJudge::new(&plan),
            best: BestHits { most: self.most, total: 0, hits: BinaryHeap::new() },
        };
        let best = traffic.walk(Coverage::All, request.cancel(), new)?.best;
        Ok(Found {
            total: best.total,
            agent: plan.crawler(plan.agents()[0]).name.clone(),
            urls: best.hits.into_sorted_vec().into_iter().map(|hit| hit.row(&plan)).collect(),
        })
    }
}

/// A URL that matches. Hits sort in the order in which they are listed, and no two have the same path and host.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SearchHit {
    rank: Rank,
    path: Vec<u8>,
    host: String,
    landings: u64,
    blocked: u64,
    verdict: Verdict,
    baseline_verdict: Option<Verdict>,
    line: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    quality: UrlMatch,
    visits: Reverse<u64>,
    requests: Reverse<u64>,
    people: Reverse<u64>,
}

impl SearchHit {
    fn row(self, plan: &Plan) -> FoundUrl {
        let metadata = plan.traffic.metadata();
        FoundUrl {
            host: plan.shows_hosts().then_some(self.host),
            url: url::text(&self.path),
            requests: self.rank.requests.0,
            blocked: self.blocked,
            people: metadata.has_log().then_some(self.rank.people.0),
            landings: plan.can_show_landings().then_some(self.landings),
            verdict: self.verdict,
            line: self.line,
            baseline_verdict: self.baseline_verdict,
        }
    }
}

/// The best hits so far, and the number of all hits.
struct BestHits {
    most: usize,
    total: u64,
    /// A heap with the worst of the kept hits on top.
    hits: BinaryHeap<SearchHit>,
}

impl BestHits {
    fn could_take(&self, rank: Rank) -> bool {
        self.hits.len() < self.most || self.hits.peek().is_some_and(|last| rank <= last.rank)
    }

    fn offer(&mut self, hit: SearchHit) {
        self.hits.push(hit);
        if self.hits.len() > self.most {
            self.hits.pop();
        }
    }
}

struct Searcher<'p, 'a> {
    plan: &'p Plan<'a>,
    query: &'p Query,
    host: Option<HostId>,
    needle: Needle,
    judge: UrlJudge,
    best: BestHits,
}

impl Accumulator for Searcher<'_, '_> {
    fn observe(&mut self, traffic: &UrlTraffic) {
        if self.host.is_some_and(|host| host != traffic.host) {
            return;
        }
        let Some(quality) = self.needle.find_in(traffic.path) else { return };
        let Some(url) = self.judge.judge(self.plan, traffic) else { return };
        let site = self.plan.site(url.site);
        let line_of = |rule: Option<RuleId>| site.draft.rule(rule).map(|rule| rule.line);
        let decision = url.ruling(self.plan.agents()[0]);
        let mut rules = url.crawls.iter().map(|crawl| crawl.ruling.rule).chain([decision.rule]);
        if self.query.line.is_some() && !rules.any(|rule| line_of(rule) == self.query.line) {
            return;
        }

        self.best.total += 1;
        let mut all = TrafficAmount::default();
        url.crawls.iter().for_each(|crawl| all += crawl.amount);
        let rank = Rank {
            quality,
            visits: Reverse(all.visits()),
            requests: Reverse(all.sums.requests),
            people: Reverse(requests_of_people(&url)),
        };
        if self.best.could_take(rank) {
            let blocked = url.crawls.iter().filter(|crawl| crawl.ruling.blocked);
            let baseline_verdict = |live: &Robots| Verdict::of(live.rule(decision.baseline_rule));
            self.best.offer(SearchHit {
                rank,
                path: url.path.into(),
                host: url.host_name().into(),
                landings: all.landings,
                blocked: blocked.map(|crawl| crawl.amount.sums.requests).sum(),
                verdict: Verdict::of(site.draft.rule(decision.rule)),
                baseline_verdict: site.baseline.map(baseline_verdict),
                line: line_of(decision.rule),
            });
        }
    }

    fn merge(&mut self, other: Self) {
        self.best.total += other.best.total;
        other.best.hits.into_iter().for_each(|hit| self.best.offer(hit));
    }
}

fn requests_of_people(url: &JudgedUrl) -> u64 {
    let own = url.cells().iter().filter(|cell| url.plan.place_of(cell.client()) == Place::Person);
    own.map(|cell| cell.sums.requests).sum()
}
