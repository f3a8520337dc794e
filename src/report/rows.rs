//! The rows of a report's tables. A CSV file has the same columns as its table in JSON.

use serde::Serialize;

use super::Count;
use crate::base::day::Day;
use crate::crawler::{Obedience, Purpose};
use crate::finding::Code;
use crate::rules::diff::Cause;
use crate::rules::matcher::Verdict;

/// What the draft does to one crawler.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct CrawlerRow {
    /// The host, where hosts have files of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The crawler.
    pub crawler: String,
    /// The crawler's requests, less its fetches of `/robots.txt` and impostors' requests.
    pub requests: u64,
    /// Requests that the draft blocks.
    pub blocked: u64,
    /// `blocked` over `requests`, from 0 to 1.
    pub blocked_share: Option<f64>,
    /// The bytes of the blocked requests.
    pub blocked_bytes: Option<u64>,
    /// The distinct blocked URLs.
    pub blocked_urls: u64,
    /// Requests that the draft blocks and the baseline allows.
    pub newly_blocked: Option<u64>,
    /// Requests that the draft allows and the baseline blocks.
    pub newly_allowed: Option<u64>,
    /// Requests for `/robots.txt`.
    pub robots_txt_fetches: u64,
    /// Requests in the crawler's name from other addresses, if addresses were checked.
    pub spoofed: Option<u64>,
    /// Visits from the crawler's search engine.
    pub landings: Option<u64>,
    /// Landings on newly blocked pages.
    pub landings_blocked: Option<u64>,
    /// The distinct URLs requested.
    pub urls: u64,
    /// The bytes of all requests.
    pub bytes: Option<u64>,
    /// The distinct newly blocked URLs.
    pub newly_blocked_urls: Option<u64>,
    /// The bytes of the newly blocked requests.
    pub newly_blocked_bytes: Option<u64>,
    /// The server's time on the blocked requests.
    pub blocked_seconds: Option<f64>,
    /// Requests a day.
    pub requests_per_day: Option<f64>,
    /// Blocked requests a day.
    pub blocked_per_day: Option<f64>,
    /// The line that newly blocks the most requests.
    pub biggest_line: Option<u32>,
    /// The rule on `biggest_line`.
    pub biggest_rule: Option<String>,
    /// Who runs the crawler.
    pub operator: Option<String>,
    /// Why the crawler crawls.
    pub purpose: Purpose,
    /// What the operator says about robots.txt.
    pub obedience: Obedience,
    /// The token of the crawler's group in the draft.
    pub group: Option<String>,
    /// Why the crawler reads `group`.
    pub group_reason: String,
    /// The token of the crawler's group in the baseline.
    pub baseline_group: Option<String>,
    /// Visits from the AI assistants whose answers the crawler governs.
    pub ai_visits: Option<u64>,
    /// AI visits to newly blocked pages.
    pub ai_visits_blocked: Option<u64>,
}

/// What the traffic shows of a rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// The rule decides requests.
    Deciding,
    /// Deleting the rule is proven to change no verdict.
    Redundant,
    /// The rule matches requests, and on this traffic another always wins.
    Shadowed,
    /// The rule matches nothing, and would with a small change.
    NearMiss,
    /// The rule is an `Allow` without which pages that earn search visits would be blocked.
    ProtectingLandings,
    /// This traffic cannot show the rule at work.
    Unobservable,
    /// No crawler that reads the rule asked for a URL that it matches.
    #[default]
    NoTraffic,
}

impl Status {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Deciding => "in use",
            Self::Redundant => "not needed",
            Self::Shadowed => "overruled by another line",
            Self::NearMiss => "probably mistyped",
            Self::ProtectingLandings => "protects search visits",
            Self::Unobservable => "its effect cannot be seen here",
            Self::NoTraffic => "matches nothing in this input",
        }
    }
}

/// What one line decides for one crawler.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct RuleRow {
    /// The host, where hosts have files of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The line's number, or `None` for the requests that no rule matches.
    pub line: Option<u32>,
    /// The rule as written.
    pub rule: Option<String>,
    /// The crawler, or `None` if the rule decided nothing for anyone.
    pub crawler: Option<String>,
    /// The requests decided.
    pub requests: u64,
    /// The line's share of the crawler's requests, from 0 to 1.
    pub share: Option<f64>,
    /// The bytes decided.
    pub bytes: Option<u64>,
    /// The distinct URLs decided.
    pub urls: u64,
    /// Requests that the line blocks and the baseline allows.
    pub newly_blocked: Option<u64>,
    /// Requests that the line allows and the baseline blocks.
    pub newly_allowed: Option<u64>,
    /// Requests whose verdict would change without this rule.
    pub flips_if_deleted: Option<u64>,
    /// The landings decided.
    pub landings: Option<u64>,
    /// The line's status over all crawlers.
    pub status: Option<Status>,
    /// The status in words, with the lines or the pattern that it refers to.
    pub status_detail: Option<String>,
    /// The line's verdict.
    pub verdict: Verdict,
    /// Who the line's group is for.
    pub group: Option<String>,
    /// Requests a day.
    pub requests_per_day: Option<f64>,
    /// The server's time on the requests.
    pub seconds: Option<f64>,
    /// The AI visits decided.
    pub ai_visits: Option<u64>,
}

/// What one line decides for all crawlers together.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct LineRow {
    /// The host, where hosts have files of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The line's number.
    pub line: u32,
    /// The rule as written.
    pub rule: String,
    /// Who the line's group is for.
    pub group: String,
    /// The line's verdict.
    pub verdict: Verdict,
    /// The requests decided.
    pub requests: u64,
    /// Requests whose verdict would change without this rule.
    pub flips_if_deleted: u64,
    /// Requests that the line blocks and the baseline allows.
    pub newly_blocked: Option<u64>,
    /// The landings decided.
    pub landings: Option<u64>,
    /// Landings that the line newly blocks.
    pub landings_blocked: Option<u64>,
    /// What the traffic shows of the rule.
    pub status: Status,
    /// The status in words.
    pub status_detail: Option<String>,
    /// The AI visits decided.
    pub ai_visits: Option<u64>,
}

/// What the draft does to the crawlers of one purpose, less those that ignore robots.txt.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct PurposeRow {
    /// Why the crawlers crawl.
    pub purpose: Purpose,
    /// The crawlers' requests.
    pub requests: u64,
    /// Requests that the draft blocks.
    pub blocked: u64,
    /// The bytes of the blocked requests.
    pub blocked_bytes: Option<u64>,
    /// Requests that the draft blocks and the baseline allows.
    pub newly_blocked: Option<u64>,
    /// The bytes of the newly blocked requests.
    pub newly_blocked_bytes: Option<u64>,
    /// For a purpose of AI, the known crawlers that some draft still lets in, whether or not they came.
    pub still_let_in: Vec<String>,
}

/// What one operator's crawlers take, and what it sends back. Crawlers for ads, tools and previews are left out.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct OperatorRow {
    /// The host, where hosts have files of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The operator.
    pub operator: String,
    /// Requests to train models.
    pub training_requests: u64,
    /// The bytes for training.
    pub training_bytes: Option<u64>,
    /// Training requests that the draft allows.
    pub training_open: u64,
    /// Requests for a search index, AI search included.
    pub search_requests: u64,
    /// The bytes for search.
    pub search_bytes: Option<u64>,
    /// Search requests that the draft allows.
    pub search_open: u64,
    /// Requests made because a person asked for a page.
    pub user_requests: u64,
    /// The bytes of the user requests.
    pub user_bytes: Option<u64>,
    /// User requests that the draft allows, or whose fetcher ignores robots.txt.
    pub user_open: u64,
    /// Visits from the operator's search engine.
    pub landings: Option<u64>,
    /// Visits from the operator's assistants.
    pub ai_visits: Option<u64>,
    /// AI visits to newly blocked pages.
    pub ai_visits_blocked: Option<u64>,
    /// The operator's crawlers that came, and its tokens for AI, that may crawl some page.
    pub open_to: Vec<String>,
    /// The crawlers and tokens that are shut out of the whole site.
    pub closed_to: Vec<String>,
}

/// The part of a URL that a pattern is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PatternKind {
    /// The first folder, such as `/c/`. Pages at the top count under `/`.
    #[default]
    Folder,
    /// The name of a query parameter.
    Parameter,
}

/// One crawler's requests for one folder, or with one query parameter.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct PatternRow {
    /// The host, where hosts have files of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// Whether the pattern is a folder or a parameter.
    pub kind: PatternKind,
    /// The folder or parameter, such as `/c/` or `sort`.
    pub pattern: String,
    /// The crawler.
    pub crawler: String,
    /// The crawler's requests.
    pub requests: u64,
    /// Requests that the draft blocks.
    pub blocked: u64,
    /// Requests that the baseline blocks.
    pub baseline_blocked: Option<u64>,
    /// Requests that the draft allows.
    pub remaining: u64,
}

/// One UTC day's requests, of all crawlers but those that ignore robots.txt.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DayRow {
    /// The day.
    pub day: Day,
    /// The day's requests.
    pub requests: u64,
    /// Requests that the draft blocks.
    pub blocked: u64,
    /// Requests that the draft blocks and the baseline allows.
    pub newly_blocked: Option<u64>,
}

/// The URLs that one line puts at risk in one way.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AtRisk {
    /// The host, where hosts have files of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The finding, which says what `requests` counts: visits, clicks in an export, anyone's requests for an asset, an
    /// image or a video, or else the fetches and clicks that show the use.
    pub code: Code,
    /// The line.
    pub line: u32,
    /// The rule as written.
    pub rule: String,
    /// The distinct URLs.
    pub urls: u64,
    /// The URLs' visits, loads, clicks or requests.
    pub requests: u64,
    /// The busiest URLs.
    pub top: Vec<Count>,
}

/// URLs that one line of the baseline blocks and the draft allows.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Opened {
    /// The host, where hosts have files of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The best known crawler that the URLs open to.
    pub crawler: String,
    /// The line that blocked the URLs.
    pub baseline_line: u32,
    /// The rule on `baseline_line`.
    pub baseline_rule: String,
    /// The line that allows the URLs now, if one does.
    pub line: Option<u32>,
    /// What opened the URLs.
    pub cause: Cause,
    /// The cause in words.
    pub reason: String,
    /// The distinct URLs, which is a lower bound.
    pub urls: u64,
    /// Anyone's successful requests for the URLs.
    pub requests: u64,
    /// The busiest URLs.
    pub top: Vec<Count>,
}

/// One crawler's requests against one line of the live file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Violation {
    /// The host, where hosts have files of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The crawler, or whoever used its name.
    pub crawler: String,
    /// The line of the baseline.
    pub baseline_line: u32,
    /// The rule on `baseline_line`.
    pub baseline_rule: String,
    /// The forbidden requests.
    pub requests: u64,
    /// The busiest URLs.
    pub top: Vec<Count>,
}
