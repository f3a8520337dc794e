//! One URL as every question sees it: its cells, and what the files say to each crawler that it has traffic for.

use std::cell::RefCell;
use std::ops::AddAssign;

use super::memo::{MatchedFile, Memo};
use super::{
    CrawlerId, HarmKey, MatcherPair, Place, Plan, PlannedSite, SiteCrawler, SiteId, SiteRule, Standing, add_to,
};
use crate::crawler::{Crawler, Purpose};
use crate::finding::Code;
use crate::rules::matcher::MatchResult;
use crate::rules::robots::RuleId;
use crate::traffic::{Cell, HostId, LoggedPath, Page, StatusClass, Sums, UrlTraffic, Visit};
use crate::url;
use crate::url::Resource;

/// All that a site's files say to one crawler about a URL. Every figure of a rule or a crawler is a sum over rulings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Ruling {
    pub who: SiteCrawler,
    /// The draft's rule that decides, if any matches.
    pub rule: Option<RuleId>,
    /// The rule that would decide without that one.
    pub runner_up: Option<RuleId>,
    pub baseline_rule: Option<RuleId>,
    pub blocked: bool,
    /// Whether it would be blocked without the deciding rule.
    pub blocked_without: bool,
    /// With no baseline, nothing was blocked.
    pub was_blocked: bool,
}

impl Ruling {
    pub(crate) fn is_newly_blocked(&self) -> bool {
        self.blocked && !self.was_blocked
    }

    pub(crate) fn is_newly_allowed(&self) -> bool {
        !self.blocked && self.was_blocked
    }

    /// Whether deleting the deciding rule would change the verdict.
    pub(crate) fn flips(&self) -> bool {
        self.blocked != self.blocked_without
    }

    pub(crate) fn site_rule(&self) -> Option<SiteRule> {
        Some(SiteRule { site: self.who.site, rule: self.rule? })
    }
}

/// Some traffic of a crawler.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TrafficAmount {
    pub sums: Sums,
    /// Distinct URLs that it requested, or that an export lists. A row of an export can weigh nothing.
    pub urls: u64,
    /// Visits from its search engine.
    pub landings: u64,
    /// Visits from the assistants whose answers it governs.
    pub ai_visits: u64,
}

impl TrafficAmount {
    pub(crate) fn visits(&self) -> u64 {
        self.landings.saturating_add(self.ai_visits)
    }

    /// Its requests, where a row that weighs nothing counts as one.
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
pub(crate) struct Crawl {
    pub ruling: Ruling,
    pub amount: TrafficAmount,
}

impl Crawl {
    /// False where the URL has only visits.
    pub(crate) fn was_requested(&self) -> bool {
        self.amount.urls > 0
    }
}

pub(crate) struct JudgedUrl<'u, 'a> {
    pub plan: &'u Plan<'a>,
    pub site: SiteId,
    pub host: HostId,
    /// The whole path, for matching. What is kept for a report must come from [`Self::logged_path`].
    pub path: &'u [u8],
    /// One for each crawler that it has requests or visits for.
    pub crawls: &'u [Crawl],
    pub has_image_visits: bool,
    /// Whether it has landings or AI visits, or a weight that stands for them.
    pub has_visits: bool,
    /// Whether it has any [`Self::blocked_search_crawls`].
    pub is_blocked_for_search: bool,
    /// Anyone's requests that succeeded, or whose status is not known. `None` if it has no such cell.
    pub served: Option<u64>,
    traffic: &'u UrlTraffic<'u>,
    files: &'u PlannedSite<'a>,
    memo: &'u RefCell<Memo>,
}

/// The memory that one thread judges its URLs in.
pub(crate) struct Workspace {
    memo: RefCell<Memo>,
    amounts: Vec<(CrawlerId, TrafficAmount)>,
    crawls: Vec<Crawl>,
}

impl Workspace {
    pub(crate) fn new(plan: &Plan) -> Self {
        Self { memo: RefCell::new(Memo::new(plan)), amounts: Vec::new(), crawls: Vec::new() }
    }

    /// `None` for a URL on a host that has no file.
    #[inline]
    pub(crate) fn judge<'u, 'a>(
        &'u mut self,
        plan: &'u Plan<'a>,
        traffic: &'u UrlTraffic,
    ) -> Option<JudgedUrl<'u, 'a>> {
        let site = plan.site_of(traffic.host)?;
        self.memo.get_mut().next_url();
        let mut url = JudgedUrl {
            plan,
            site,
            host: traffic.host,
            path: traffic.path,
            crawls: &[],
            has_image_visits: false,
            has_visits: plan.weight_is_earned,
            is_blocked_for_search: false,
            served: None,
            traffic,
            files: plan.site(site),
            memo: &self.memo,
        };
        self.amounts.clear();
        url.sum_cells(&mut self.amounts);
        self.crawls.clear();
        for &(crawler, amount) in &self.amounts {
            let crawl = Crawl { ruling: url.ruling(crawler), amount };
            // Most questions are about few URLs. Without these flags, a replay takes 1% more instructions.
            url.has_visits |= amount.visits() > 0;
            url.is_blocked_for_search |= crawl.ruling.blocked & url.is_search(&crawl);
            self.crawls.push(crawl);
        }
        url.crawls = &self.crawls;
        Some(url)
    }
}

impl JudgedUrl<'_, '_> {
    /// Sums the cells for each crawler that they count for, and notes what they show of the URL as a whole.
    #[inline]
    fn sum_cells(&mut self, amounts: &mut Vec<(CrawlerId, TrafficAmount)>) {
        let is_robots_txt = url::is_robots_txt(self.path);
        for cell in self.traffic.cells {
            let role = self.plan.role(cell.client());
            let mut amount = TrafficAmount::default();
            match role.place {
                Place::Visit(Visit::Landing) => amount.landings = cell.sums.requests,
                Place::Visit(Visit::Ai) => amount.ai_visits = cell.sums.requests,
                Place::Visit(Visit::Image) => {
                    self.has_image_visits = true;
                    continue;
                }
                Place::Protected => continue,
                _ => {
                    if matches!(cell.status(), StatusClass::Ok | StatusClass::Unknown) {
                        *self.served.get_or_insert(0) += cell.sums.requests;
                    }
                    if !role.is_judged(is_robots_txt) {
                        continue;
                    }
                    amount.sums = cell.sums;
                    amount.urls = 1;
                }
            }
            for &crawler in &role.crawlers {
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

    #[inline]
    fn ruling(&self, crawler: CrawlerId) -> Ruling {
        let matchers = self.files.by_crawler()[crawler];
        let draft = self.draft_decision(matchers);
        let baseline = self.baseline_decision(matchers);
        Ruling {
            who: SiteCrawler { site: self.site, crawler },
            rule: draft.rule,
            runner_up: draft.runner_up,
            baseline_rule: baseline.rule,
            blocked: draft.blocked,
            blocked_without: draft.blocked_without,
            was_blocked: baseline.blocked,
        }
    }

    #[inline]
    pub(crate) fn matchers_of(&self, crawl: &Crawl) -> MatcherPair {
        self.files.by_crawler()[crawl.ruling.who.crawler]
    }

    /// For any crawler, whether it came or not.
    #[inline(always)]
    pub(crate) fn draft_decision(&self, matchers: MatcherPair) -> MatchResult {
        let mut memo = self.memo.borrow_mut();
        memo.get(self.site, MatchedFile::Draft, &self.files.draft_matchers, matchers.draft, self.path).decision
    }

    /// As [`Self::draft_decision`]. With no baseline, no rule matches.
    #[inline(always)]
    pub(crate) fn baseline_decision(&self, matchers: MatcherPair) -> MatchResult {
        let (Some(all), Some(id)) = (&self.files.baseline_matchers, matchers.baseline) else {
            return MatchResult::default();
        };
        self.memo.borrow_mut().get(self.site, MatchedFile::Baseline, all, id, self.path).decision
    }

    /// Visits the draft's rules that match for a crawler, and are neither the winner nor next to it.
    #[inline]
    pub(crate) fn for_each_outranked(&self, crawl: &Crawl, visit: impl FnMut(RuleId)) {
        if crawl.ruling.runner_up.is_none() {
            return;
        }
        let mut memo = self.memo.borrow_mut();
        let slot = memo.get(
            self.site,
            MatchedFile::Draft,
            &self.files.draft_matchers,
            self.matchers_of(crawl).draft,
            self.path,
        );
        slot.outranked.iter().copied().for_each(visit);
    }

    /// The cells that a crawl's requests were summed from.
    #[inline]
    pub(crate) fn cells_of(&self, crawl: &Crawl) -> impl Iterator<Item = &Cell> {
        let is_robots_txt = url::is_robots_txt(self.path);
        let crawler = crawl.ruling.who.crawler;
        self.traffic.cells.iter().filter(move |cell| {
            let role = self.plan.role(cell.client());
            role.is_judged(is_robots_txt) && role.crawlers.contains(&crawler)
        })
    }

    /// Everyone's.
    pub(crate) fn cells(&self) -> &[Cell] {
        self.traffic.cells
    }

    /// Some of the pages that load it.
    pub(crate) fn pages(&self) -> &[Page<'_>] {
        self.traffic.pages
    }

    /// Those of the search crawlers that requested it.
    #[inline]
    pub(crate) fn search_crawls(&self) -> impl Iterator<Item = &Crawl> {
        self.crawls.iter().filter(|crawl| self.is_search(crawl))
    }

    /// Those of them that the draft keeps from it.
    #[inline]
    pub(crate) fn blocked_search_crawls(&self) -> impl Iterator<Item = &Crawl> {
        self.crawls.iter().filter(|crawl| crawl.ruling.blocked && self.is_search(crawl))
    }

    #[inline]
    fn is_search(&self, crawl: &Crawl) -> bool {
        crawl.was_requested() & (self.plan.crawler(crawl.ruling.who.crawler).purpose == Purpose::Search)
    }

    /// What it earns from search through each crawler: its landings, or its weight in an export. That weight is the
    /// same for every agent, so it is given once, for the one that it is blocked for if there is one.
    #[inline]
    pub(crate) fn earnings(&self) -> impl Iterator<Item = (&Crawl, u64)> {
        let mut weighed = None;
        if self.plan.weight_is_earned {
            let crawls =
                self.crawls.iter().filter(|crawl| self.plan.crawler(crawl.ruling.who.crawler).can_send_visits());
            weighed = crawls.min_by_key(|crawl| (!crawl.ruling.blocked, crawl.ruling.was_blocked, crawl.ruling.who));
        }
        let weighed = weighed.map(|crawl| (crawl, crawl.amount.sums.requests));
        let landed = self.crawls.iter().map(|crawl| (crawl, crawl.amount.landings));
        landed.chain(weighed).filter(|(_, earned)| *earned > 0)
    }

    /// Each count of visits to it from image search, with the engine's crawler of pages.
    pub(crate) fn image_visits(&self) -> impl Iterator<Item = (CrawlerId, u64)> {
        self.traffic.cells.iter().filter_map(|cell| {
            let role = self.plan.role(cell.client());
            let crawler = role.crawlers.first().filter(|_| role.place == Place::Visit(Visit::Image))?;
            Some((*crawler, cell.sums.requests))
        })
    }

    /// `None` unless the draft blocks it for a crawl's crawler.
    #[inline]
    pub(crate) fn harm_key(&self, code: Code, crawl: &Crawl) -> Option<HarmKey> {
        let ruling = &crawl.ruling;
        let rule = ruling.site_rule().filter(|_| ruling.blocked)?;
        Some(HarmKey { standing: self.plan.standing(ruling.who, rule.rule, ruling.was_blocked), code, rule })
    }

    /// As [`Self::harm_key`], for any crawler, whether it came or not.
    #[inline]
    pub(crate) fn harm_key_by(&self, code: Code, matchers: MatcherPair) -> Option<HarmKey> {
        let rule = SiteRule { site: self.site, rule: self.draft_decision(matchers).blocking_rule()? };
        Some(HarmKey { standing: Standing::given(self.baseline_decision(matchers).blocked), code, rule })
    }

    /// Returns its path, with whether that is public.
    #[inline]
    pub(crate) fn logged_path(&self) -> LoggedPath<'_> {
        self.plan.listed_paths.vouch_for(self.plan.traffic.logged_path(self.traffic))
    }

    /// Returns whether it is an image: by its extension or, where it has none, by being fetched only by crawlers of images.
    #[inline]
    pub(crate) fn is_image(&self) -> bool {
        match url::resource(self.path) {
            Resource::Image => true,
            Resource::Code | Resource::Media => false,
            Resource::Page => {
                let mut crawlers = self.crawls.iter().map(|crawl| self.plan.crawler(crawl.ruling.who.crawler));
                self.plan.traffic.metadata().has_log()
                    && !self.crawls.is_empty()
                    && crawlers.all(Crawler::fetches_only_images)
            }
        }
    }

    pub(crate) fn host_name(&self) -> &str {
        &self.plan.traffic.hosts()[self.host]
    }

    /// Whether the user has accepted the findings with this code for this URL.
    pub(crate) fn is_accepted_for(&self, code: Code) -> bool {
        self.plan.request.accepts(code, self.path)
    }
}
