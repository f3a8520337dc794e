//! What is wrong with a site's crawl, whatever its robots.txt says.

use crate::base::day::Day;
use crate::crawler::{Obedience, Purpose};
use crate::finding::{Code, Severity};

#[derive(Clone, Debug)]
pub(crate) enum CrawlFact {
    /// Some `requests`, of `all_requests`, are for URLs that look injected. `families` names them, the busiest first.
    Spam {
        requests: u64,
        all_requests: u64,
        urls: u64,
        /// The URLs that the live file keeps crawlers from.
        blocked_urls: u64,
        landings: u64,
        families: Vec<String>,
        answer: SpamAnswer,
        has_ended: bool,
    },
    Errors(CrawlErrors),
    /// A sitemap lists URLs that look like waste. Each kind of them comes in words and with its number, the most first.
    SitemapListsWaste {
        kinds: Vec<(String, u64)>,
    },
    /// A crawler makes `requests`. They are a part of the `crawl` if it is a search crawler, and come on top otherwise.
    /// `visits` is `None` if it never sends any.
    HeavyCrawler {
        name: String,
        /// The name that its group needs.
        token: String,
        purpose: Purpose,
        obedience: Obedience,
        requests: u64,
        crawl: u64,
        is_of_the_crawl: bool,
        by_googlebot: u64,
        visits: Option<u64>,
        all_visits: u64,
    },
}

/// How the server answered spam URLs in the last week on which it was asked for them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SpamAnswer {
    Served,
    Redirected,
    Errors,
    Gone,
    Unknown,
}

/// The requests of search crawlers that got 5xx, or a 4xx other than 404 and 410.
#[derive(Clone, Debug)]
pub(crate) struct CrawlErrors {
    /// The requests that got 5xx or 429.
    pub failed: u64,
    /// The requests that got 403 or another refusal.
    pub refused: u64,
    /// The errors that spam URLs got.
    pub on_spam: u64,
    /// The errors of each crawler, with Googlebot first.
    pub crawlers: Vec<(String, u64)>,
    /// The names of the families with most of the errors.
    pub families: Vec<String>,
    /// The first and the last day of each run of bad days, in order.
    pub runs: Vec<(Day, Day)>,
    /// Whether the errors go on in the `last_days` of the log, which have `last_errors` in `last_requests`.
    pub is_current: bool,
    pub last_days: u64,
    pub last_errors: u64,
    pub last_requests: u64,
}

impl CrawlFact {
    pub(super) fn code(&self) -> Code {
        match self {
            Self::Spam { .. } => Code::SpamUrls,
            Self::Errors(_) => Code::CrawlErrors,
            Self::SitemapListsWaste { .. } => Code::SitemapListsWaste,
            Self::HeavyCrawler { .. } => Code::HeavyCrawler,
        }
    }

    pub(super) fn severity(&self) -> Severity {
        match self {
            Self::Spam { answer: SpamAnswer::Gone, blocked_urls: 1.., .. } => Severity::Warning,
            Self::Spam { answer: SpamAnswer::Gone, .. } | Self::Errors(CrawlErrors { is_current: false, .. }) => {
                Severity::Note
            }
            Self::Errors(errors) if 2 * errors.last_errors >= errors.last_requests => Severity::Error,
            _ => self.code().usual_severity(),
        }
    }

    /// Returns whether it ended before the log did, and so leaves nothing to do.
    pub(crate) fn is_over(&self) -> bool {
        matches!(
            self,
            Self::Errors(CrawlErrors { is_current: false, .. })
                | Self::Spam { has_ended: true, answer: SpamAnswer::Gone, blocked_urls: 0, .. }
        )
    }

    /// Returns the fact in one sentence that a client understands.
    pub(crate) fn headline(&self) -> String {
        crate::finding::prose::headline(self)
    }
}
