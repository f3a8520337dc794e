//! What does it cost to block each request that the draft newly blocks? Each goes into exactly one account.
//!
//! A request is harmless only on evidence. Whatever no branch here can vouch for stays unweighed.

use std::cell::LazyCell;
use std::sync::Arc;

use foldhash::HashMap;

use crate::base::id::TiVec;
use crate::base::simd::Stops;
use crate::base::sorted::SortedSet;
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
enum CrawlerBenefit {
    Nothing,
    /// Each successful fetch shows it.
    Fetches,
    /// The visits that depend on the crawler have a referrer of their own.
    Visits,
    /// The crawler brings visits that no referrer shows.
    Untraced,
    Unknown,
}

impl CrawlerBenefit {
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

/// Where a crawler's requests for a URL go, as far as that URL's own traffic shows.
#[derive(Clone, Copy)]
enum Standing {
    Settled(Account),
    /// The requests are unweighed, unless the rest of the host's traffic closes this gap.
    Unsettled(EvidenceGap),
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
    pub crawlers: SortedSet<CrawlerId>,
}

#[derive(Clone)]
pub(crate) struct Accounts {
    /// The requests that are settled, by their account.
    pub settled: [u64; Account::ALL.len()],
    /// The other requests. The review settles those whose gap the host's evidence turns out to close.
    pub unsettled: HashMap<GapKey, GapRequests>,
    benefits: Arc<TiVec<CrawlerId, CrawlerBenefit>>,
}

impl Accounts {
    pub(super) fn new(plan: &Plan) -> Self {
        let benefits = plan.crawlers().iter().map(CrawlerBenefit::of).collect();
        Self { settled: Default::default(), unsettled: HashMap::default(), benefits: Arc::new(benefits) }
    }

    /// Enters a URL's newly blocked requests. `harms` must hold the harms to its uses, and no others.
    #[inline]
    pub(super) fn enter(&mut self, url: &JudgedUrl, harms: &Harms, is_protected: impl Fn() -> bool) {
        // The URL is evidence once for each gap, with the requests of all crawlers together.
        let mut requests_by_gap: Vec<(GapKey, u64)> = Vec::new();
        let as_a_file = LazyCell::new(|| standing_of_a_file(url));
        for crawl in url.crawls.iter().filter(|crawl| crawl.ruling.is_newly_blocked() && crawl.was_requested()) {
            let crawler = crawl.ruling.who.crawler;
            let Some(rule) = crawl.ruling.site_rule().filter(|_| !url.plan.crawler(crawler).ignores_robots_txt())
            else {
                continue;
            };
            let requests = crawl.amount.sums.requests;
            let gap = match self.standing(url, crawl, harms.is_new_harm_by(rule), is_protected(), || *as_a_file) {
                Standing::Settled(account) => {
                    self.settled[account as usize] += requests;
                    continue;
                }
                Standing::Unsettled(gap) => gap,
            };
            let key = GapKey { rule, gap, host: url.host };
            let own = self.unsettled.entry(key).or_default();
            own.requests += requests;
            if gap != EvidenceGap::FewVisits {
                own.crawlers.insert(crawler);
                match requests_by_gap.iter_mut().find(|(known, _)| *known == key) {
                    Some((_, sum)) => *sum += requests,
                    None => requests_by_gap.push((key, requests)),
                }
            }
        }
        for (key, requests) in requests_by_gap {
            self.unsettled.entry(key).or_default().evidence.add(requests, url.host_name(), url.logged_path());
        }
    }

    /// Notes a page with clicks that is newly blocked for an engine whose clicks no table gives. The exports' rows are
    /// mostly not judged for that engine, and the page then is evidence of a gap that has no requests.
    #[inline(never)]
    pub(super) fn note_other_engines(&mut self, url: &JudgedUrl, harms: &Harms) {
        let is_entered =
            |crawler| url.crawls.iter().any(|crawl| crawl.ruling.who.crawler == crawler && crawl.was_requested());
        for &crawler in url.plan.crawlers_without_clicks.iter().filter(|&&one| url.has_visits && !is_entered(one)) {
            let ruling = url.ruling(crawler);
            if let Some(rule) =
                ruling.site_rule().filter(|&rule| ruling.is_newly_blocked() && !harms.is_new_harm_by(rule))
            {
                let own =
                    self.unsettled.entry(GapKey { rule, gap: EvidenceGap::OtherEngine, host: url.host }).or_default();
                own.crawlers.insert(crawler);
                own.evidence.add(0, url.host_name(), url.logged_path());
            }
        }
    }

    /// Returns where a crawler's requests for a URL go. The first test that applies decides.
    #[inline]
    fn standing(
        &self,
        url: &JudgedUrl,
        crawl: &JudgedCrawl,
        harms_a_use: bool,
        is_protected: bool,
        as_a_file: impl FnOnce() -> Option<Standing>,
    ) -> Standing {
        let plan = url.plan;
        let crawler = crawl.ruling.who.crawler;
        let benefit = self.benefits[crawler];
        if benefit == CrawlerBenefit::Nothing && !(is_protected && plan.agents().contains(&crawler)) {
            return Standing::Settled(Account::GivesNothingBack);
        }
        let blocks_agent = |&agent: &CrawlerId| url.ruling(agent).rule == crawl.ruling.rule;
        if harms_a_use || (is_protected && plan.agents().iter().any(blocks_agent)) {
            return Standing::Settled(Account::HarmsAUse);
        }
        let has_only = |status| url.served.is_none() && url.cells_of(crawl).all(|cell| cell.status() == status);
        // The rule harms no use of this URL. So if a crawler's fetches show its benefit, these fetches showed none.
        if has_only(StatusClass::Gone) || benefit == CrawlerBenefit::Fetches {
            return Standing::Settled(Account::EarnsNothing);
        }
        if benefit == CrawlerBenefit::Unknown {
            return Standing::Unsettled(EvidenceGap::UnknownCrawler);
        }
        if benefit == CrawlerBenefit::Untraced && (url.has_visits || url.has_other_visits || is_protected) {
            return Standing::Unsettled(EvidenceGap::UntracedCrawler);
        }
        if url.has_failed_visits && !url.has_visits {
            return Standing::Unsettled(EvidenceGap::FailedVisits);
        }
        if url.has_visits && plan.crawlers_without_clicks.contains(&crawler) {
            return Standing::Unsettled(EvidenceGap::OtherEngine);
        }
        let metadata = plan.traffic.metadata();
        // A plain list shows nothing about what reads a file, and a crawl shows that something links to it. A search
        // engine that is shut out of every page has no use for files.
        if (metadata.has_log() || plan.has_crawl())
            && url.served.is_some()
            && let Some(standing) = as_a_file()
            && !plan.is_shut_out(crawl.ruling.who)
        {
            let is_loaded_by_unseen_pages = !url.pages().is_empty() && url.may_have_an_unseen_open_page(crawler);
            return if is_loaded_by_unseen_pages { Standing::Unsettled(EvidenceGap::UnseenPages) } else { standing };
        }
        // An ordinary page with no visits ends in the last branch. Whether its host has enough visits for that to mean
        // something is known only after the walk, when `closes` in `review/accounts.rs` settles it.
        Standing::Unsettled(if url.is_unreferred {
            EvidenceGap::NoReferrers
        } else if metadata.omits.other_uses && has_only(StatusClass::Redirect) {
            EvidenceGap::OldSnapshot
        } else if let Some(limit) = url.table_limit().filter(|_| !url.indexing().is_out_of_the_index()) {
            EvidenceGap::NotInTable(limit)
        } else {
            EvidenceGap::FewVisits
        })
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.settled.iter_mut().zip(other.settled).for_each(|(own, more)| *own += more);
        for (key, more) in other.unsettled {
            let own = self.unsettled.entry(key).or_default();
            own.requests += more.requests;
            own.evidence.merge(&more.evidence);
            own.crawlers.extend(more.crawlers);
        }
    }
}

/// Returns the standing of an unharmed URL for which a lack of visits proves nothing. For others it returns `None`.
#[inline]
fn standing_of_a_file(url: &JudgedUrl) -> Option<Standing> {
    const FOR_PROGRAMS: [&[u8]; 11] =
        [b".json", b".xml", b".rss", b".atom", b".txt", b".csv", b".tsv", b".ics", b".gz", b".yml", b".webmanifest"];
    // The log shows the pages that load it, and none of them needs to be crawled any more.
    if !url.pages().is_empty() {
        return (!url.is_unreferred).then_some(Standing::Settled(Account::EarnsNothing));
    }
    let JudgedUrl { stem, query, .. } = *url;
    let gap = match url.kind {
        UrlKind::Image | UrlKind::Video | UrlKind::Sitemap => None,
        UrlKind::Endpoint => Some(EvidenceGap::NotAPage),
        _ if FOR_PROGRAMS.iter().any(|extension| stem.ends_with(extension)) => Some(EvidenceGap::NotAPage),
        UrlKind::Asset => Some(EvidenceGap::NoLoads),
        UrlKind::Page => names_a_feed_or_an_image(stem, query).then_some(EvidenceGap::NotAPage),
    };
    gap.map(Standing::Unsettled)
}

/// Returns whether a URL with no telling extension is like `/thumbs/7`, `/feeds/posts`, `/news/feed/` or `/?feed=rss2`.
#[inline]
fn names_a_feed_or_an_image(stem: &[u8], query: Option<&[u8]>) -> bool {
    let mut folders = stem.split(|&byte| byte == b'/').filter(|folder| !folder.is_empty());
    let first_parameter = query.and_then(|query| url::parameters(query).next());
    let is_feed = |word| names::of_folder(word) == Some(FamilyKind::Feed);
    matches!(folders.next().and_then(names::of_folder), Some(FamilyKind::Feed | FamilyKind::Image))
        || folders.next_back().is_some_and(is_feed)
        || first_parameter.is_some_and(|parameter| Stops::at(*b"=/").split(parameter).any(is_feed))
}
