//! What does it cost to block each request that the draft newly blocks? Each goes into exactly one account.
//!
//! A request is harmless only on evidence. Whatever no branch here can vouch for stays unweighed.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;

use crate::base::id::TiVec;
use crate::crawler::{Crawler, Purpose, VisitSource};
use crate::finding::fact::EvidenceGap;
use crate::project::{CrawlerId, Evidence, JudgedCrawl, JudgedUrl, Plan, SiteRule};
use crate::replay::harms::Harms;
use crate::report::Account;
use crate::traffic::{HostId, StatusClass};
use crate::url;
use crate::url::names::{self, FamilyKind};
use crate::uses::{self, UrlKind};

/// How the log shows what a site gets from a crawler.
#[derive(Clone, Copy, PartialEq)]
enum CrawlerReturn {
    Nothing,
    /// Each successful fetch shows it.
    Fetches,
    /// The visits that depend on the crawler have a referrer of their own.
    Visits,
    /// The crawler brings visits that no referrer shows.
    Untraced,
    Unknown,
}

impl CrawlerReturn {
    fn of(crawler: &Crawler) -> Self {
        let is_needed_by = |source: &VisitSource| {
            // A crawler that reads another's group first, as Baiduspider-render does, is a part of that one.
            let is_it = |name: &str| name == crawler.name || crawler.tokens.first().is_some_and(|first| first == name);
            uses::all().iter().any(|row| source.crawlers.iter().any(|name| is_it(row.crawler_for(name))))
        };
        if uses::gives_nothing_back(crawler) {
            Self::Nothing
        } else if uses::is_shown_by_each_fetch(crawler) {
            Self::Fetches
        } else if VisitSource::all().iter().any(is_needed_by) {
            Self::Visits
        } else if matches!(crawler.purpose, Purpose::Search | Purpose::AiSearch) {
            Self::Untraced
        } else {
            Self::Unknown
        }
    }
}

/// The requests that one rule newly blocks on one host, and that one gap may leave unweighed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct GapKey {
    pub rule: SiteRule,
    pub gap: EvidenceGap,
    pub host: HostId,
}

#[derive(Clone, Default)]
pub(crate) struct GapRequests {
    pub requests: u64,
    /// The URLs and the crawlers. They are not kept for ordinary pages, which are most of what a draft blocks.
    pub evidence: Evidence,
    pub crawlers: BTreeSet<CrawlerId>,
}

#[derive(Clone)]
pub(crate) struct Accounts {
    /// The requests that are settled, by their account.
    pub settled: [u64; Account::ALL.len()],
    /// The other requests. The review settles those whose gap the host's evidence turns out to close.
    pub open: HashMap<GapKey, GapRequests>,
    returns: Arc<TiVec<CrawlerId, CrawlerReturn>>,
}

impl Accounts {
    pub(super) fn new(plan: &Plan) -> Self {
        let returns = plan.crawlers().iter().map(CrawlerReturn::of).collect();
        Self { settled: Default::default(), open: HashMap::default(), returns: Arc::new(returns) }
    }

    /// Enters a URL's newly blocked requests. `harms` must hold the harms to its uses, and no others.
    #[inline]
    pub(super) fn enter(&mut self, url: &JudgedUrl, harms: &Harms, is_protected: impl Fn() -> bool) {
        let mut seen: Vec<GapKey> = Vec::new();
        for crawl in url.crawls.iter().filter(|crawl| crawl.ruling.is_newly_blocked() && crawl.was_requested()) {
            let crawler = crawl.ruling.who.crawler;
            let Some(rule) = crawl.ruling.site_rule().filter(|_| !url.plan.crawler(crawler).ignores_robots_txt())
            else {
                continue;
            };
            let requests = crawl.amount.sums.requests;
            let gap = match self.account_for(url, crawl, harms.is_new_harm_by(rule), &is_protected) {
                Ok(account) => {
                    self.settled[account as usize] += requests;
                    continue;
                }
                Err(gap) => gap,
            };
            let key = GapKey { rule, gap, host: url.host };
            let open = self.open.entry(key).or_default();
            open.requests += requests;
            if gap != EvidenceGap::FewVisits {
                open.crawlers.insert(crawler);
                if !seen.contains(&key) {
                    open.evidence.add(requests, url.host_name(), url.logged_path());
                    seen.push(key);
                }
            }
        }
    }

    /// Returns the account of a crawler's requests for a URL, or the gap that leaves it open.
    #[inline]
    fn account_for(
        &self,
        url: &JudgedUrl,
        crawl: &JudgedCrawl,
        harms_a_use: bool,
        is_protected: &impl Fn() -> bool,
    ) -> Result<Account, EvidenceGap> {
        let plan = url.plan;
        let crawler = crawl.ruling.who.crawler;
        let returns = self.returns[crawler];
        let is_protected = is_protected();
        if returns == CrawlerReturn::Nothing && !(is_protected && plan.agents().contains(&crawler)) {
            return Ok(Account::GivesNothingBack);
        }
        let blocks_agent = |&agent: &CrawlerId| url.ruling(agent).rule == crawl.ruling.rule;
        if harms_a_use || (is_protected && plan.agents().iter().any(blocks_agent)) {
            return Ok(Account::HarmsAUse);
        }
        let has_only = |status| url.served.is_none() && url.cells_of(crawl).all(|cell| cell.status() == status);
        if has_only(StatusClass::Gone) || returns == CrawlerReturn::Fetches {
            return Ok(Account::EarnsNothing);
        }
        if returns == CrawlerReturn::Unknown {
            return Err(EvidenceGap::UnknownCrawler);
        }
        if returns == CrawlerReturn::Untraced && (url.has_visits || url.has_other_visits || is_protected) {
            return Err(EvidenceGap::UntracedCrawler);
        }
        let metadata = plan.traffic.metadata();
        // The rows of an export are no crawler's requests, and so show nothing about what reads a file. A search engine
        // that is shut out of every page has no use for files.
        if metadata.has_log()
            && url.served.is_some()
            && let Some(verdict) = account_of_a_file(url)
            && !plan.is_shut_out(crawl.ruling.who)
        {
            return verdict;
        }
        Err(if url.is_unreferred {
            EvidenceGap::NoReferrers
        } else if metadata.omits.other_uses && has_only(StatusClass::Redirect) {
            EvidenceGap::OldSnapshot
        } else {
            EvidenceGap::FewVisits
        })
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.settled.iter_mut().zip(other.settled).for_each(|(own, more)| *own += more);
        for (key, more) in other.open {
            let own = self.open.entry(key).or_default();
            own.requests += more.requests;
            own.evidence.merge(&more.evidence);
            own.crawlers.extend(more.crawlers);
        }
    }
}

/// Returns the account or the gap of an unharmed URL for which a lack of visits proves nothing, and else `None`.
#[inline]
fn account_of_a_file(url: &JudgedUrl) -> Option<Result<Account, EvidenceGap>> {
    const FOR_PROGRAMS: [&[u8]; 11] =
        [b".json", b".xml", b".rss", b".atom", b".txt", b".csv", b".tsv", b".ics", b".gz", b".yml", b".webmanifest"];
    // The log shows the pages that load it, and the draft blocks those too.
    if !url.pages().is_empty() {
        return (!url.is_unreferred).then_some(Ok(Account::EarnsNothing));
    }
    let (stem, _) = url::stem_and_query(url.path);
    let extension = &stem[memchr::memrchr2(b'.', b'/', stem).unwrap_or(0)..];
    let first_folder = || names::of_folder(stem[1..].split(|&byte| byte == b'/').next()?);
    match url.kind() {
        UrlKind::Image | UrlKind::Video | UrlKind::Sitemap => None,
        UrlKind::Data => Some(Err(EvidenceGap::NotAPage)),
        _ if extension[0] == b'.' && FOR_PROGRAMS.contains(&extension) => Some(Err(EvidenceGap::NotAPage)),
        UrlKind::Asset => Some(Err(EvidenceGap::NoLoads)),
        UrlKind::Page => {
            matches!(first_folder(), Some(FamilyKind::Feed | FamilyKind::Image)).then_some(Err(EvidenceGap::NotAPage))
        }
    }
}
