//! The diagnosis of a crawl: what is wrong with it, and what to do about that.

use serde::Serialize;

use crate::finding::Severity;
use crate::url::names::FamilyKind;

/// Something that is wrong with the crawl.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ProblemRow {
    /// The sort of problem.
    pub problem: ProblemKind,
    /// How grave the problem is. It has no bearing on the decision, which is about the draft alone.
    pub severity: Severity,
    /// A short name for the problem.
    pub title: String,
    /// The problem in one sentence, with its size.
    pub headline: String,
    /// The requests that the problem concerns. One request can be in several problems, as an error for a spam URL is.
    pub requests: u64,
    /// The share of the host's crawl that those requests are, from 0 to 1. It is `None` for a heavy crawler whose
    /// requests are not among those of the families, such as one that trains an AI model.
    pub share: Option<f64>,
    /// What in the input shows the problem.
    pub evidence: String,
    /// The best remedy.
    pub remedy: Remedy,
    /// What to do, in words, with the price of `rules`.
    pub action: String,
    /// The lines of a robots.txt that are on offer.
    pub rules: Vec<String>,
    /// Whether `rules` are in force in the draft, and not comments.
    pub in_draft: bool,
    /// The names of the main families concerned.
    pub families: Vec<String>,
    /// The kind of the family, if the problem is one family.
    pub kind: Option<FamilyKind>,
    /// Some of the URLs concerned.
    pub examples: Vec<String>,
    /// The host, if it has a draft of its own.
    pub host: Option<String>,
}

/// The sort of a problem. The first four are also findings with these codes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ProblemKind {
    /// URLs look injected.
    SpamUrls,
    /// Search crawlers get 5xx, or a 4xx other than 404 and 410.
    CrawlErrors,
    /// A crawler takes much and sends nothing back.
    HeavyCrawler,
    /// A sitemap lists URLs that look like waste. The problem's `requests` are those URLs, and it has no `share`.
    SitemapListsWaste,
    /// Pages that earned visits have begun to get 404, 410 or errors.
    PagesLost,
    /// Pages that earn visits are no longer crawled.
    CrawlStopped,
    /// URLs may be an intruder's, although too little shows that to call them spam.
    UnexplainedUrls,
    /// Much of the crawl gets 404 or 410.
    NotFound,
    /// Much of the crawl is redirected.
    Redirects,
    /// Pages that earn visits are crawled under two names.
    DuplicateUrls,
    /// A family takes far more of the crawl than it earns.
    #[default]
    Waste,
}

/// The way to mend a problem.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Remedy {
    /// Add rules to the robots.txt.
    #[default]
    Block,
    /// Answer the URLs with 410.
    Gone,
    /// Redirect the URLs to the pages that replace them.
    Redirect,
    /// Link to where the URLs redirect, or stop linking to them.
    UpdateLinks,
    /// Give the pages a canonical link to their originals.
    Canonical,
    /// Give the pages a `noindex`.
    Noindex,
    /// Repair the server, or its firewall.
    Repair,
    /// Find out the cause, which the log does not show.
    Inspect,
    /// Take the URLs out of the sitemap.
    UpdateSitemap,
}

impl Remedy {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Block => "block",
            Self::Gone => "remove the pages",
            Self::Redirect => "redirect",
            Self::UpdateLinks => "update links",
            Self::Canonical => "add canonical links",
            Self::Noindex => "add a noindex",
            Self::Repair => "repair",
            Self::Inspect => "find the cause",
            Self::UpdateSitemap => "update sitemap",
        }
    }
}

/// How the daily requests of the last quarter of the log, and at least its last week, compare with those before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Trend {
    /// There were next to no requests before.
    New,
    /// The requests have at least doubled.
    Growing,
    /// The requests have neither doubled nor halved.
    Steady,
    /// The requests have at least halved.
    Falling,
    /// There have been next to no requests for a week or more.
    Ended,
}

impl Trend {
    /// Returns the name that reports use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Growing => "growing",
            Self::Steady => "steady",
            Self::Falling => "falling",
            Self::Ended => "ended",
        }
    }
}
