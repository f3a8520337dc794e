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
    /// Its name.
    pub crawler: String,
    /// Its requests, less its fetches of `/robots.txt` and those of impostors.
    pub requests: u64,
    /// Those that the draft blocks.
    pub blocked: u64,
    /// Their share, from 0 to 1.
    pub blocked_share: Option<f64>,
    /// Their bytes.
    pub blocked_bytes: Option<u64>,
    /// Their distinct URLs.
    pub blocked_urls: u64,
    /// Requests that the draft blocks and the baseline allows.
    pub newly_blocked: Option<u64>,
    /// Requests that the draft allows and the baseline blocks.
    pub newly_allowed: Option<u64>,
    /// Its requests for `/robots.txt`.
    pub robots_txt_fetches: u64,
    /// Requests in its name from other addresses, if addresses were checked.
    pub spoofed: Option<u64>,
    /// Visits from its search engine.
    pub landings: Option<u64>,
    /// Those on pages that the draft newly blocks for it.
    pub landings_blocked: Option<u64>,
    /// The distinct URLs of all its requests.
    pub urls: u64,
    /// Their bytes.
    pub bytes: Option<u64>,
    /// The distinct URLs of the newly blocked requests.
    pub newly_blocked_urls: Option<u64>,
    /// Their bytes.
    pub newly_blocked_bytes: Option<u64>,
    /// The time that the server spent on its blocked requests.
    pub blocked_seconds: Option<f64>,
    /// Its requests a day over the period.
    pub requests_per_day: Option<f64>,
    /// Its blocked requests a day.
    pub blocked_per_day: Option<f64>,
    /// The line that newly blocks the most of its requests.
    pub biggest_line: Option<u32>,
    /// That line's rule.
    pub biggest_rule: Option<String>,
    /// Who runs it.
    pub operator: Option<String>,
    /// Why it crawls.
    pub purpose: Purpose,
    /// Whether it says that it obeys robots.txt.
    pub obedience: Obedience,
    /// The token of the group that it reads in the draft.
    pub group: Option<String>,
    /// Why that group.
    pub group_reason: String,
    /// The token of the group that it reads in the baseline.
    pub baseline_group: Option<String>,
    /// Visits from the AI assistants whose answers it governs.
    pub ai_visits: Option<u64>,
    /// Those to pages that the draft newly blocks for it.
    pub ai_visits_blocked: Option<u64>,
}

/// What can be done about a rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// It decides requests.
    Deciding,
    /// Deleting it is proven to change no verdict.
    Redundant,
    /// It matches requests, and on this traffic another rule always wins.
    Shadowed,
    /// It matches nothing, and would with a small change.
    NearMiss,
    /// It is an `Allow` without which pages that earn search visits would be blocked.
    ProtectingLandings,
    /// This traffic cannot show it at work.
    Unobservable,
    /// Nobody who reads it asked for a URL that it matches.
    #[default]
    NoTraffic,
}

impl Status {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Deciding => "deciding",
            Self::Redundant => "redundant",
            Self::Shadowed => "shadowed",
            Self::NearMiss => "near miss",
            Self::ProtectingLandings => "protecting landings",
            Self::Unobservable => "unobservable",
            Self::NoTraffic => "no traffic",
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
    /// `None` for the requests that no rule matches.
    pub line: Option<u32>,
    /// The rule as written.
    pub rule: Option<String>,
    /// `None` for a rule that decided nothing for anyone.
    pub crawler: Option<String>,
    /// The requests that it decides.
    pub requests: u64,
    /// Their share of the crawler's, from 0 to 1.
    pub share: Option<f64>,
    /// Their bytes.
    pub bytes: Option<u64>,
    /// Their distinct URLs.
    pub urls: u64,
    /// Those that it blocks and the baseline allows.
    pub newly_blocked: Option<u64>,
    /// Those that it allows and the baseline blocks.
    pub newly_allowed: Option<u64>,
    /// Those whose verdict would change were this one rule ignored.
    pub flips_if_deleted: Option<u64>,
    /// The landings that it decides.
    pub landings: Option<u64>,
    /// Of the line as a whole.
    pub status: Option<Status>,
    /// The status in words, with the lines or the pattern that it refers to.
    pub status_detail: Option<String>,
    /// What it decides.
    pub verdict: Verdict,
    /// Who its group is for.
    pub group: Option<String>,
    /// Its requests a day over the period.
    pub requests_per_day: Option<f64>,
    /// The time that the server spent on them.
    pub seconds: Option<f64>,
    /// The visits from AI assistants that it decides.
    pub ai_visits: Option<u64>,
}

/// What one line decides for all crawlers together.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct LineRow {
    /// The host, where hosts have files of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// Its number.
    pub line: u32,
    /// The rule as written.
    pub rule: String,
    /// Who its group is for.
    pub group: String,
    /// What it decides.
    pub verdict: Verdict,
    /// The requests that it decides.
    pub requests: u64,
    /// Those whose verdict would change were this one rule ignored.
    pub flips_if_deleted: u64,
    /// Those that it blocks and the baseline allows.
    pub newly_blocked: Option<u64>,
    /// The landings that it decides.
    pub landings: Option<u64>,
    /// Those that it newly blocks.
    pub landings_blocked: Option<u64>,
    /// What can be done about it.
    pub status: Status,
    /// The status in words.
    pub status_detail: Option<String>,
    /// The visits from AI assistants that it decides.
    pub ai_visits: Option<u64>,
}

/// What the draft does to the crawlers of one purpose, less those that ignore robots.txt.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct PurposeRow {
    /// Why they crawl.
    pub purpose: Purpose,
    /// Their requests.
    pub requests: u64,
    /// Those that the draft blocks.
    pub blocked: u64,
    /// Their bytes.
    pub blocked_bytes: Option<u64>,
    /// Those that the draft blocks and the baseline allows.
    pub newly_blocked: Option<u64>,
    /// Their bytes.
    pub newly_blocked_bytes: Option<u64>,
}

/// One operator's crawlers together. Search includes AI search; crawlers for ads, tools and previews are left out.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct OperatorRow {
    /// The host, where hosts have files of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// Its name.
    pub operator: String,
    /// Its requests to train models.
    pub training_requests: u64,
    /// Their bytes.
    pub training_bytes: Option<u64>,
    /// Those that the draft leaves open.
    pub training_open: u64,
    /// Its requests for an index.
    pub search_requests: u64,
    /// Their bytes.
    pub search_bytes: Option<u64>,
    /// Those that the draft leaves open.
    pub search_open: u64,
    /// Its requests because a person asked for a page.
    pub user_requests: u64,
    /// Their bytes.
    pub user_bytes: Option<u64>,
    /// Those that the draft leaves open, or that come from a fetcher which ignores robots.txt.
    pub user_open: u64,
    /// The visits that its search engine sent back.
    pub landings: Option<u64>,
    /// The visits that its assistants sent back.
    pub ai_visits: Option<u64>,
    /// Those to pages that the draft newly blocks.
    pub ai_visits_blocked: Option<u64>,
    /// Its crawlers that came, and its tokens for AI, that the draft leaves some page open to.
    pub open_to: Vec<String>,
    /// Those that it shuts out of the whole site.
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
    /// Folder or parameter.
    pub kind: PatternKind,
    /// `/c/` or `sort`.
    pub pattern: String,
    /// The crawler.
    pub crawler: String,
    /// Its requests.
    pub requests: u64,
    /// Those that the draft blocks.
    pub blocked: u64,
    /// Those that the baseline blocks.
    pub baseline_blocked: Option<u64>,
    /// Those that the draft still allows.
    pub remaining: u64,
}

/// One UTC day's requests, of all crawlers but those that ignore robots.txt.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DayRow {
    /// The day.
    pub day: Day,
    /// Its requests.
    pub requests: u64,
    /// Those that the draft blocks.
    pub blocked: u64,
    /// Those that the draft blocks and the baseline allows.
    pub newly_blocked: Option<u64>,
}

/// The URLs that one line puts at risk in one way.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AtRisk {
    /// The host, where hosts have files of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The finding that this belongs to, which says what `requests` counts: landings or AI visits, clicks in an
    /// export, loads of an asset or an image, or else search crawlers' requests.
    pub code: Code,
    /// The line.
    pub line: u32,
    /// Its rule.
    pub rule: String,
    /// The distinct URLs.
    pub urls: u64,
    /// Their visits, loads, clicks or requests.
    pub requests: u64,
    /// The URLs with the most.
    pub top: Vec<Count>,
}

/// URLs that one line of the baseline blocks and the draft allows.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Opened {
    /// The host, where hosts have files of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The best known of the crawlers that they open to.
    pub crawler: String,
    /// The line that blocked them.
    pub baseline_line: u32,
    /// Its rule.
    pub baseline_rule: String,
    /// The line that allows them now, if one does.
    pub line: Option<u32>,
    /// What brought it about.
    pub cause: Cause,
    /// The same, in words.
    pub reason: String,
    /// The distinct URLs, which is a lower bound.
    pub urls: u64,
    /// Anyone's successful requests for them.
    pub requests: u64,
    /// The URLs with the most.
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
    /// Its rule.
    pub baseline_rule: String,
    /// The requests.
    pub requests: u64,
    /// The URLs with the most.
    pub top: Vec<Count>,
}
