//! One URL as every question sees it: its cells, and what the files say to each crawler that it has traffic for.

use std::cell::RefCell;
use std::ops::AddAssign;

use super::memo::{File, Memo};
use super::plan::MatcherPair;
use super::{CrawlerId, Place, Plan, PlannedSite, SiteCrawler, SiteId, SiteRule};
use crate::finding::Code;
use crate::matcher::Decision;
use crate::robots::RuleId;
use crate::traffic::{Cell, HostId, StatusClass, Sums, UrlTraffic};
use crate::url;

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

    /// The deciding rule, if it blocks what the baseline allows.
    pub(super) fn newly_blocking_rule(&self) -> Option<SiteRule> {
        if self.is_newly_blocked() { self.site_rule() } else { None }
    }
}

/// Some traffic of a crawler.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Amount {
    pub sums: Sums,
    /// Distinct URLs that it requested, or that an export lists. A row of an export can weigh nothing.
    pub urls: u64,
    /// Visits from its search engine.
    pub landings: u64,
}

impl Amount {
    /// Its requests, where a row that weighs nothing counts as one.
    pub(super) fn requests_or_urls(&self) -> u64 {
        self.sums.requests.max(self.urls)
    }
}

impl AddAssign for Amount {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.sums += other.sums;
        self.urls += other.urls;
        self.landings = self.landings.saturating_add(other.landings);
    }
}

/// One crawler's traffic for one URL, and what the files say to it.
pub(super) struct Crawl {
    pub ruling: Ruling,
    pub amount: Amount,
}

impl Crawl {
    /// False where the URL has only landings.
    pub(super) fn was_requested(&self) -> bool {
        self.amount.urls > 0
    }
}

pub(super) struct JudgedUrl<'u, 'a> {
    pub plan: &'u Plan<'a>,
    pub site: SiteId,
    pub host: HostId,
    pub path: &'u [u8],
    /// One for each crawler that it has requests or landings for.
    pub crawls: &'u [Crawl],
    /// Whether only people requested it.
    pub is_private: bool,
    /// Anyone's requests that succeeded, or whose status is not known. `None` if it has no such cell.
    pub served: Option<u64>,
    traffic: &'u UrlTraffic<'u>,
    files: &'u PlannedSite<'a>,
    memo: &'u RefCell<Memo>,
}

/// The memory that one thread judges its URLs in.
pub(super) struct Workspace {
    memo: RefCell<Memo>,
    amounts: Vec<(CrawlerId, Amount)>,
    crawls: Vec<Crawl>,
}

impl Workspace {
    pub(super) fn new(plan: &Plan) -> Self {
        Self { memo: RefCell::new(Memo::new(plan)), amounts: Vec::new(), crawls: Vec::new() }
    }

    /// `None` for a URL on a host that has no file.
    #[inline]
    pub(super) fn judge<'u, 'a>(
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
            is_private: true,
            served: None,
            traffic,
            files: plan.site(site),
            memo: &self.memo,
        };
        self.amounts.clear();
        url.sum_cells(&mut self.amounts);
        self.crawls.clear();
        for &(crawler, amount) in &self.amounts {
            self.crawls.push(Crawl { ruling: url.ruling(crawler), amount });
        }
        url.crawls = &self.crawls;
        Some(url)
    }
}

impl JudgedUrl<'_, '_> {
    /// Sums the cells for each crawler that they count for, and notes what they show of the URL as a whole.
    #[inline]
    fn sum_cells(&mut self, amounts: &mut Vec<(CrawlerId, Amount)>) {
        let is_robots_txt = url::is_robots_txt(self.path);
        for cell in self.traffic.cells {
            let role = self.plan.role(cell.client());
            let is_landing = role.place == Place::Landing;
            self.is_private &= role.is_private;
            if !is_landing && matches!(cell.status(), StatusClass::Ok | StatusClass::Unknown) {
                *self.served.get_or_insert(0) += cell.sums.requests;
            }
            if !is_landing && !role.is_judged(is_robots_txt) {
                continue;
            }
            for &crawler in &role.crawlers {
                let known = amounts.iter().position(|(other, _)| *other == crawler);
                let index = known.unwrap_or_else(|| {
                    amounts.push((crawler, Amount::default()));
                    amounts.len() - 1
                });
                let (_, amount) = &mut amounts[index];
                if is_landing {
                    amount.landings = amount.landings.saturating_add(cell.sums.requests);
                } else {
                    amount.sums += cell.sums;
                    amount.urls = 1;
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
    pub(super) fn matchers_of(&self, crawl: &Crawl) -> MatcherPair {
        self.files.by_crawler()[crawl.ruling.who.crawler]
    }

    /// For any crawler, whether it came or not.
    #[inline(always)]
    pub(super) fn draft_decision(&self, matchers: MatcherPair) -> Decision {
        let mut memo = self.memo.borrow_mut();
        memo.get(self.site, File::Draft, &self.files.draft_matchers, matchers.draft, self.path).decision
    }

    /// As [`Self::draft_decision`]. With no baseline, no rule matches.
    #[inline(always)]
    pub(super) fn baseline_decision(&self, matchers: MatcherPair) -> Decision {
        let (Some(all), Some(id)) = (&self.files.baseline_matchers, matchers.baseline) else {
            return Decision::default();
        };
        self.memo.borrow_mut().get(self.site, File::Baseline, all, id, self.path).decision
    }

    /// Visits the draft's rules that match for a crawler, and are neither the winner nor next to it.
    #[inline]
    pub(super) fn for_each_outranked(&self, crawl: &Crawl, visit: impl FnMut(RuleId)) {
        if crawl.ruling.runner_up.is_none() {
            return;
        }
        let mut memo = self.memo.borrow_mut();
        let slot =
            memo.get(self.site, File::Draft, &self.files.draft_matchers, self.matchers_of(crawl).draft, self.path);
        slot.outranked.iter().copied().for_each(visit);
    }

    /// The cells that a crawl's requests were summed from.
    #[inline]
    pub(super) fn cells_of(&self, crawl: &Crawl) -> impl Iterator<Item = &Cell> {
        let is_robots_txt = url::is_robots_txt(self.path);
        let crawler = crawl.ruling.who.crawler;
        self.traffic.cells.iter().filter(move |cell| {
            let role = self.plan.role(cell.client());
            role.is_judged(is_robots_txt) && role.crawlers.contains(&crawler)
        })
    }

    /// For CSS and JavaScript, some pages that load it, each as host and path.
    pub(super) fn pages(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.traffic.pages()
    }

    pub(super) fn host_name(&self) -> &str {
        &self.plan.traffic.hosts()[self.host]
    }

    /// Whether the user has accepted the findings with this code for this URL.
    pub(super) fn is_accepted_for(&self, code: Code) -> bool {
        self.plan.options.accepts(code, self.path)
    }
}
