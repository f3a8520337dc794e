//! Judges one URL: sums its traffic for each crawler, and finds what the draft and the baseline say to that crawler.

use std::cell::RefCell;
use std::ops::AddAssign;

use super::memo::{Decisions, Memo, PathClass};
use super::{
    CrawlerId, HarmKey, HarmStatus, MatcherPair, Place, Plan, PlannedSite, SiteCrawler, SiteId, SiteRule, add_to,
};
use crate::crawler::Purpose;
use crate::finding::Code;
use crate::rules::robots::RuleId;
use crate::traffic::{Cell, HostId, LoggedPath, Page, StatusClass, Sums, UrlTraffic, Visit};
use crate::url::{self, Ambiguity, Resource};
use crate::uses::UrlKind;

/// All that a site's files say to one crawler about a URL. Every figure of a rule or a crawler is a sum over rulings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Ruling {
    pub who: SiteCrawler,
    /// The draft's rule that decides, if any rule matches.
    pub rule: Option<RuleId>,
    /// The rule that would decide if `rule` were deleted.
    pub runner_up: Option<RuleId>,
    pub baseline_rule: Option<RuleId>,
    pub blocked: bool,
    /// Whether the URL would be blocked if `rule` were deleted.
    pub blocked_without: bool,
    /// Whether the baseline blocks the URL. This is false if there is no baseline.
    pub was_blocked: bool,
}

impl Ruling {
    pub(crate) fn is_newly_blocked(&self) -> bool {
        self.blocked && !self.was_blocked
    }

    pub(crate) fn is_newly_allowed(&self) -> bool {
        !self.blocked && self.was_blocked
    }

    /// Returns whether deleting the deciding rule would change the verdict.
    pub(crate) fn flips(&self) -> bool {
        self.blocked != self.blocked_without
    }

    pub(crate) fn site_rule(&self) -> Option<SiteRule> {
        Some(SiteRule { site: self.who.site, rule: self.rule? })
    }
}

/// An amount of a crawler's traffic: its requests, and the visits that depend on it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TrafficAmount {
    pub sums: Sums,
    /// The number of distinct URLs that the crawler requested or an export lists, including rows that weigh nothing.
    pub urls: u64,
    /// The visits from the crawler's search engine.
    pub landings: u64,
    /// The visits from the AI assistants whose answers the crawler governs.
    pub ai_visits: u64,
}

impl TrafficAmount {
    pub(crate) fn visits(&self) -> u64 {
        self.landings.saturating_add(self.ai_visits)
    }

    /// Returns the number of requests, but at least one for each URL, as a row of an export can weigh nothing.
    pub(crate) fn requests_or_urls(&self) -> u64 {
        self.sums.requests.max(self.urls)
    }
}

impl AddAssign for TrafficAmount {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.sums += other.sums;
        self.urls += other.urls;
        add_to(&mut self.landings, other.landings);
        add_to(&mut self.ai_visits, other.ai_visits);
    }
}

/// One crawler's traffic for one URL, and what the files say to it.
pub(crate) struct JudgedCrawl {
    pub ruling: Ruling,
    pub amount: TrafficAmount,
}

impl JudgedCrawl {
    /// Returns whether the crawler requested the URL. Otherwise the URL only has visits that depend on this crawler.
    pub(crate) fn was_requested(&self) -> bool {
        self.amount.urls > 0
    }
}

/// One distinct URL with all its traffic and its verdicts. This is what every [`Question`](super::Question) sees.
pub(crate) struct JudgedUrl<'u, 'a> {
    pub plan: &'u Plan<'a>,
    pub site: SiteId,
    pub host: HostId,
    /// The unmasked path, for matching. A path that is kept for a report must come from [`Self::logged_path`].
    /// Of two meanings, it is the one that the draft harms.
    pub path: &'u [u8],
    /// The parts of `path` before and after its first `?`.
    pub stem: &'u [u8],
    pub query: Option<&'u [u8]>,
    /// The way in which `path` has a second meaning, if it has one and stands as it was written.
    pub ambiguity: Option<Ambiguity>,
    /// The class of `path`. All URLs of one site and one class get the same rulings.
    pub class: PathClass,
    /// One entry for each crawler that the URL has requests or visits for.
    pub crawls: &'u [JudgedCrawl],
    /// Whether the URL has visits that are neither landings nor AI visits, such as paid clicks or visits to an image.
    pub has_other_visits: bool,
    /// Whether some visits to the URL met an error. Those count as no other kind of visit.
    pub has_failed_visits: bool,
    /// Whether the URL is a script or the like whose search referrers are no visits. A browser that fetches a search
    /// result ahead of the click sends that referrer for the page's files too.
    pub is_prefetched_file: bool,
    /// Whether a log that shows no referrers has the URL, beside one that does.
    pub is_unreferred: bool,
    /// Whether the URL has landings or AI visits, or an export's clicks.
    pub has_visits: bool,
    /// Whether the draft blocks the URL for a search crawler that requested it.
    pub is_blocked_for_search: bool,
    /// The requests, by anyone, that succeeded or whose status is unknown. `None` means that the URL was never served.
    pub served: Option<u64>,
    pub kind: UrlKind,
    traffic: &'u UrlTraffic<'u>,
    files: &'u PlannedSite<'a>,
    memo: &'u RefCell<Memo>,
}

/// The buffers that one thread reuses to judge its URLs.
pub(crate) struct UrlJudge {
    memo: RefCell<Memo>,
    amounts: Vec<(CrawlerId, TrafficAmount)>,
    crawls: Vec<JudgedCrawl>,
    other_meaning: Option<Vec<u8>>,
}

impl UrlJudge {
    pub(crate) fn new(plan: &Plan) -> Self {
        Self { memo: RefCell::new(Memo::new(plan)), amounts: Vec::new(), crawls: Vec::new(), other_meaning: None }
    }

    /// Judges a URL, or returns `None` if its host has no file.
    #[inline(always)]
    pub(crate) fn judge<'u, 'a>(
        &'u mut self,
        plan: &'u Plan<'a>,
        traffic: &'u UrlTraffic,
    ) -> Option<JudgedUrl<'u, 'a>> {
        let site = plan.site_of(traffic.host)?;
        let mut path = traffic.path;
        let mut ambiguity = None;
        if plan.has_ambiguous_paths {
            ambiguity = plan.ambiguity_of(traffic);
            self.other_meaning = ambiguity.and_then(|ambiguity| plan.harmed_meaning(site, path, ambiguity));
            if let Some(other) = &self.other_meaning {
                (path, ambiguity) = (other, None);
            }
        }
        let files = plan.site(site);
        let (stem, query) = url::stem_and_query(path);
        let mut url = JudgedUrl {
            class: self.memo.get_mut().class_of(site, files, path),
            plan,
            site,
            host: traffic.host,
            path,
            stem,
            query,
            ambiguity,
            crawls: &[],
            has_other_visits: false,
            has_failed_visits: false,
            is_prefetched_file: false,
            is_unreferred: false,
            has_visits: false,
            is_blocked_for_search: false,
            served: None,
            kind: UrlKind::Page,
            traffic,
            files,
            memo: &self.memo,
        };
        self.amounts.clear();
        url.sum_cells(&mut self.amounts);
        self.crawls.clear();
        for &(crawler, amount) in &self.amounts {
            let crawl = JudgedCrawl { ruling: url.ruling(crawler), amount };
            url.has_visits |= amount.visits() > 0;
            url.is_blocked_for_search |= crawl.ruling.blocked & url.is_search(&crawl);
            self.crawls.push(crawl);
        }
        url.crawls = &self.crawls;
        url.kind = url.find_kind();
        Some(url)
    }
}

impl JudgedUrl<'_, '_> {
    /// Sums the cells for each crawler that they count for, and notes what they show of the URL as a whole.
    #[inline]
    fn sum_cells(&mut self, amounts: &mut Vec<(CrawlerId, TrafficAmount)>) {
        let is_robots_txt = self.is_robots_txt();
        self.is_prefetched_file = !self.pages().is_empty() && self.is_loaded_more_than_visited();
        for cell in self.traffic.cells {
            let role = self.plan.role(cell.client());
            let mut amount = TrafficAmount::default();
            match role.place {
                Place::Visit(Visit::Landing | Visit::Ai) if self.is_prefetched_file => continue,
                Place::Visit(Visit::Landing) => amount.landings = cell.sums.requests,
                Place::Visit(Visit::Ai) => amount.ai_visits = cell.sums.requests,
                Place::Visit(Visit::Failed) => {
                    self.has_failed_visits = true;
                    continue;
                }
                Place::Visit(_) => {
                    self.has_other_visits = true;
                    continue;
                }
                Place::Unreferred => {
                    self.is_unreferred = true;
                    continue;
                }
                Place::Forged(_) | Place::Protected => continue,
                _ => {
                    if matches!(cell.status(), StatusClass::Ok | StatusClass::Unknown) {
                        *self.served.get_or_insert(0) += cell.sums.requests;
                    }
                    if !role.is_judged(is_robots_txt) {
                        continue;
                    }
                    amount.sums = cell.sums;
                    amount.urls = 1;
                    amount.landings = if role.is_earned { cell.sums.requests } else { 0 };
                }
            }
            let crawlers = match role.crawlers.len() {
                2.. if matches!(role.place, Place::Visit(_)) => std::slice::from_ref(self.deciding(&role.crawlers)),
                _ => &role.crawlers,
            };
            for &crawler in crawlers {
                match amounts.iter_mut().find(|(other, _)| *other == crawler) {
                    Some((_, sum)) => {
                        *sum += amount;
                        sum.urls = sum.urls.min(1);
                    }
                    None => amounts.push((crawler, amount)),
                }
            }
        }
    }

    /// Returns whether the URL is named like a script, and pages load it at least as often as people are sent to it.
    fn is_loaded_more_than_visited(&self) -> bool {
        let is_visit =
            |cell: &&Cell| matches!(self.plan.place_of(cell.client()), Place::Visit(Visit::Landing | Visit::Ai));
        let visits = self.cells().iter().filter(is_visit).map(|cell| cell.sums.requests).fold(0, u64::saturating_add);
        let loads = || self.pages().iter().map(|page| page.loads).fold(0, u64::saturating_add);
        visits > 0 && url::resource_of_parts(self.stem, self.query) == Resource::Code && loads() >= visits
    }

    /// Returns the one crawler that a visit counts for, of those that it depends on: the first that is newly blocked, or
    /// else the first that is blocked, or else the first.
    #[cold]
    fn deciding<'c>(&self, crawlers: &'c [CrawlerId]) -> &'c CrawlerId {
        let rank = |crawler: &&CrawlerId| {
            let ruling = self.ruling(**crawler);
            (!ruling.is_newly_blocked(), !ruling.blocked)
        };
        crawlers.iter().min_by_key(rank).expect("a visit depends on some crawler")
    }

    /// Returns each cell of landings or AI visits, with the ruling of the crawler that it counts for. That is `None` if
    /// the request leaves out all crawlers that the visits depend on.
    pub(crate) fn visits(&self) -> impl Iterator<Item = (Visit, &Cell, Option<Ruling>)> {
        self.cells().iter().filter(|_| !self.is_prefetched_file).filter_map(|cell| {
            let role = self.plan.role(cell.client());
            let Place::Visit(kind @ (Visit::Landing | Visit::Ai)) = role.place else { return None };
            Some((kind, cell, (!role.crawlers.is_empty()).then(|| self.ruling(*self.deciding(&role.crawlers)))))
        })
    }

    /// Returns what the files say to a crawler about the URL, whether or not it came.
    #[inline(always)]
    pub(crate) fn ruling(&self, crawler: CrawlerId) -> Ruling {
        self.with_decisions(crawler, |Decisions { draft, baseline, .. }| Ruling {
            who: SiteCrawler { site: self.site, crawler },
            rule: draft.rule,
            runner_up: draft.runner_up,
            baseline_rule: baseline.rule,
            blocked: draft.blocked,
            blocked_without: draft.blocked_without,
            was_blocked: baseline.blocked,
        })
    }

    #[inline(always)]
    fn with_decisions<T>(&self, crawler: CrawlerId, read: impl FnOnce(&Decisions) -> T) -> T {
        read(self.memo.borrow_mut().get(self.site, self.files, self.files.pair_of[crawler], self.class, self.path))
    }

    #[inline]
    pub(crate) fn matchers_of(&self, crawl: &JudgedCrawl) -> MatcherPair {
        self.files.by_crawler()[crawl.ruling.who.crawler]
    }

    /// Calls `visit` for each rule of the draft that matches for a crawler, except the winner and the runner-up.
    #[inline]
    pub(crate) fn for_each_outranked(&self, crawl: &JudgedCrawl, visit: impl FnMut(RuleId)) {
        if crawl.ruling.runner_up.is_some() {
            self.with_decisions(crawl.ruling.who.crawler, |own| own.outranked.iter().copied().for_each(visit));
        }
    }

    /// Returns the cells that a crawler's requests for this URL were summed from.
    #[inline]
    pub(crate) fn cells_of(&self, crawl: &JudgedCrawl) -> impl Iterator<Item = &Cell> {
        let is_robots_txt = self.is_robots_txt();
        let crawler = crawl.ruling.who.crawler;
        self.traffic.cells.iter().filter(move |cell| {
            let role = self.plan.role(cell.client());
            role.is_judged(is_robots_txt) && role.crawlers.contains(&crawler)
        })
    }

    #[inline]
    pub(crate) fn is_robots_txt(&self) -> bool {
        self.class == PathClass::ROBOTS_TXT
    }

    /// Returns the cells of all clients, people included.
    pub(crate) fn cells(&self) -> &[Cell] {
        self.traffic.cells
    }

    /// Returns a sample of the pages that load this URL.
    pub(crate) fn pages(&self) -> &[Page<'_>] {
        self.traffic.pages
    }

    #[inline]
    pub(crate) fn blocked_search_crawls(&self) -> impl Iterator<Item = &JudgedCrawl> {
        self.crawls.iter().filter(|crawl| crawl.ruling.blocked && self.is_search(crawl))
    }

    #[inline]
    pub(crate) fn is_search(&self, crawl: &JudgedCrawl) -> bool {
        crawl.was_requested() & (self.plan.crawler(crawl.ruling.who.crawler).purpose == Purpose::Search)
    }

    /// Returns whether the draft blocks the URL for a crawler, whether or not it came.
    #[inline(always)]
    pub(crate) fn is_blocked_for(&self, crawler: CrawlerId) -> bool {
        self.with_decisions(crawler, |own| own.draft.blocked)
    }

    /// Returns the key of a harm to this URL, or `None` unless the ruling blocks it.
    #[inline]
    pub(crate) fn harm_key(&self, code: Code, ruling: &Ruling) -> Option<HarmKey> {
        let rule = ruling.site_rule().filter(|_| ruling.blocked)?;
        Some(HarmKey { harm_status: HarmStatus::given(ruling.was_blocked), code, rule })
    }

    /// Returns the path, marked as public or private.
    #[inline]
    pub(crate) fn logged_path(&self) -> LoggedPath<'_> {
        let as_written = self.plan.listed_paths.vouch_for(self.plan.traffic.logged_path(self.traffic));
        LoggedPath::new(self.path, as_written.publicity())
    }

    pub(crate) fn host_name(&self) -> &str {
        &self.plan.traffic.hosts()[self.host]
    }

    /// Returns whether the user has accepted the findings with this code for this URL.
    pub(crate) fn is_accepted_for(&self, code: Code) -> bool {
        self.plan.request.accepts(code, self.path)
    }
}
