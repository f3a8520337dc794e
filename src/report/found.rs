//! The result of a [`search`](crate::search()).

use serde::Serialize;

use crate::rules::matcher::Verdict;

/// The URLs of some traffic that match a query.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Found {
    /// How many URLs match.
    pub total: u64,
    /// The crawler that the verdicts are for: the request's first agent, or Googlebot.
    pub agent: String,
    /// The best matches: an exact match, then the URLs with the most visits, then the most crawled.
    pub urls: Vec<FoundUrl>,
}

/// One URL of the traffic.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FoundUrl {
    /// The host, where a path alone would not say which URL is meant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The encoded path and query. Unlike in a report it is never masked, so it can hold personal data.
    pub url: String,
    /// Crawlers' requests for the URL, or its rows in an export.
    pub requests: u64,
    /// The requests that the draft blocks.
    pub blocked: u64,
    /// People's requests, if the input is a log.
    pub people: Option<u64>,
    /// Visits from search engines.
    pub landings: Option<u64>,
    /// The draft's verdict for the agent.
    pub verdict: Verdict,
    /// The line that decides for the agent, if one does.
    pub line: Option<u32>,
    /// The baseline's verdict for the agent, if there is a baseline.
    pub baseline_verdict: Option<Verdict>,
}
