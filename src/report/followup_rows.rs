//! The tables of a follow-up. `before` is the days before the deploy. A rate is `None` where the log has no such day.

use serde::Serialize;

use crate::base::day::Day;
use crate::crawler::{Obedience, Purpose};

/// What a crawler did with the newly blocked URLs, against what its other requests predict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outcome {
    /// 5% or less of the expected requests remain.
    Obeyed,
    /// More than that, and less than two thirds.
    Partly,
    /// Two thirds or more.
    Ignored,
    /// Fewer than ten were expected.
    #[default]
    TooFew,
    /// It left altogether.
    Absent,
    /// It never got the file.
    NotServed,
}

impl Outcome {
    /// The name that reports use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Obeyed => "obeyed",
            Self::Partly => "partly",
            Self::Ignored => "ignored",
            Self::TooFew => "too-few",
            Self::Absent => "absent",
            Self::NotServed => "not-served",
        }
    }
}

/// One crawler on both sides of a deploy. `after` is from `counted_from` on.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct FollowedCrawler {
    /// The host, where hosts are told apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// Its name.
    pub crawler: String,
    /// Whether it obeyed.
    pub outcome: Outcome,
    /// Its first successful fetch of the file, from the day of the deploy on.
    pub first_fetch: Option<Day>,
    /// The day after that or, with no such fetch, the second day after the deploy. A fetch whose size shows that
    /// it came in the hours before the deploy is passed over. It is always known.
    pub counted_from: Option<Day>,
    /// Its requests for the newly blocked URLs.
    pub blocked_per_day_before: Option<f64>,
    /// The same afterwards.
    pub blocked_per_day_after: Option<f64>,
    /// Its requests for all other URLs but `/robots.txt`, which are the control.
    pub other_per_day_before: Option<f64>,
    /// The same afterwards.
    pub other_per_day_after: Option<f64>,
    /// The requests for newly blocked URLs that it would have made since, going by the control.
    pub expected: Option<f64>,
    /// Those that it made.
    pub observed: Option<u64>,
    /// `observed` over `expected`, where ten or more were expected.
    pub share_left: Option<f64>,
    /// The last day on which it requested a newly blocked URL.
    pub last_blocked_request: Option<Day>,
    /// Its requests for the URLs that the change opened to it. They are part of the control.
    pub opened_per_day_before: Option<f64>,
    /// The same afterwards.
    pub opened_per_day_after: Option<f64>,
    /// Whether its addresses were checked. If not, any of its requests may be an impostor's.
    pub verified: bool,
    /// Why it crawls.
    pub purpose: Purpose,
    /// What its operator says about robots.txt.
    pub obedience: Obedience,
}

/// What one line promised for one crawler, and what happened.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct FollowedRule {
    /// The host, where hosts are told apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The line of the new file.
    pub line: u32,
    /// Its text.
    pub rule: String,
    /// The crawler.
    pub crawler: String,
    /// As the crawler's, for this line's URLs alone.
    pub outcome: Outcome,
    /// The `newly_blocked` of a replay of the days before the deploy.
    pub predicted: u64,
    /// That as a rate: what the line was to save.
    pub predicted_saved_per_day: f64,
    /// By how much the requests for its URLs fell, for whatever reason.
    pub observed_saved_per_day: Option<f64>,
    /// The requests that remain.
    pub blocked_per_day_after: Option<f64>,
    /// The requests that the crawler would have made since, going by its control.
    pub expected: Option<f64>,
    /// Those that it made.
    pub observed: Option<u64>,
}

/// The sums of one line's [`FollowedRule`]s.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct FollowedLine {
    /// The host, where hosts are told apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The line of the new file.
    pub line: u32,
    /// Its text.
    pub rule: String,
    /// What it was to save.
    pub predicted_saved_per_day: f64,
    /// By how much the requests for its URLs fell, over the crawlers that are held to the file by now.
    pub observed_saved_per_day: Option<f64>,
    /// Their requests that remain.
    pub blocked_per_day_after: Option<f64>,
}

/// Who sent some visits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum VisitKind {
    /// Search engines.
    #[default]
    Landings,
    /// AI assistants.
    AiVisits,
}

/// What became of some pages' visits, relative to the rest of the site.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum VisitOutcome {
    /// They lost a third or more, beyond the variation from day to day.
    Fell,
    /// They lost that much, within the variation.
    Unclear,
    /// They lost less, over a week or more.
    Held,
    /// Fewer than ten visits were expected.
    TooFew,
    /// The log has too few days.
    #[default]
    TooEarly,
}

impl VisitOutcome {
    /// The name that reports use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Fell => "fell",
            Self::Unclear => "unclear",
            Self::Held => "held",
            Self::TooFew => "too-few",
            Self::TooEarly => "too-early",
        }
    }
}

/// The visits to some newly blocked pages. `after` is from `counted_from` on.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct FollowedVisits {
    /// The host, where hosts are told apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// Who sent them.
    pub kind: VisitKind,
    /// The line that blocks the pages. `None` is all lines together.
    pub line: Option<u32>,
    /// Its text.
    pub rule: Option<String>,
    /// Whether they fell.
    pub outcome: VisitOutcome,
    /// The day after the deploy or, where the fall shows only there, the first of the log's last seven days.
    pub counted_from: Option<Day>,
    /// The pages' visits.
    pub per_day_before: Option<f64>,
    /// The same afterwards.
    pub per_day_after: Option<f64>,
    /// The visits to the rest of the site that they are compared with. `None` where it has too few.
    pub rest_per_day_before: Option<f64>,
    /// The same afterwards.
    pub rest_per_day_after: Option<f64>,
    /// The change relative to the rest or, without that, in itself: -0.5 is a loss of half.
    pub change: Option<f64>,
    /// The pages with the most visits before the deploy.
    pub examples: Vec<String>,
}

/// Some of the pages that both files allow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RemainingPages {
    /// All their URLs, assets too.
    #[default]
    All,
    /// Those that have landings on some day of the log.
    WithLandings,
}

/// Which way a crawler's requests went. It says nothing of the cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CrawlTrend {
    /// By a tenth or more, beyond the variation from day to day.
    Rose,
    /// Likewise.
    Fell,
    /// Any change is smaller, or within the variation.
    NoClearChange,
    /// The log has too few days.
    #[default]
    TooEarly,
}

impl CrawlTrend {
    /// The name that reports use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Rose => "rose",
            Self::Fell => "fell",
            Self::NoClearChange => "no-clear-change",
            Self::TooEarly => "too-early",
        }
    }
}

/// One crawler's requests for pages that stayed open. `after` is as in its [`FollowedCrawler`].
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct RemainingRow {
    /// The host, where hosts are told apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The crawler.
    pub crawler: String,
    /// Why it crawls.
    pub purpose: Purpose,
    /// Which pages.
    pub pages: RemainingPages,
    /// Its requests for them.
    pub per_day_before: Option<f64>,
    /// The same afterwards.
    pub per_day_after: Option<f64>,
    /// 0.25 is a rise by a quarter.
    pub change: Option<f64>,
    /// Whether that is more than chance.
    pub trend: CrawlTrend,
}

/// A URL that the change opened, and that has been crawled since.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct OpenedUrlRow {
    /// The host, where hosts are told apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// Its path and query.
    pub url: String,
    /// The crawlers that it opened to and that came, busiest first.
    pub crawlers: Vec<String>,
    /// Their requests from the day of the deploy on.
    pub requests: u64,
    /// The requests before, which the old file forbade.
    pub requests_before: u64,
    /// The day of the first request since.
    pub first_crawled: Option<Day>,
    /// The line of the old file that kept the first of the crawlers away.
    pub baseline_line: u32,
    /// Its text.
    pub baseline_rule: String,
}

/// One crawler's requests on one day.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct CrawlDay {
    /// The host, where hosts are told apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The crawler.
    pub crawler: String,
    /// The UTC day. It is always known.
    pub day: Option<Day>,
    /// Its requests for the newly blocked URLs.
    pub blocked: u64,
    /// Those for all other URLs but `/robots.txt`.
    pub other: u64,
    /// Its successful fetches of `/robots.txt`.
    pub fetches: u64,
}

/// The visits of one day. A count is `None` where the log cannot show such visits.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct VisitDay {
    /// The host, where hosts are told apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The UTC day. It is always known.
    pub day: Option<Day>,
    /// How much of the day the log has, from 0 to 1.
    pub logged: f64,
    /// The landings on newly blocked pages.
    pub landings_blocked: Option<u64>,
    /// Those on the rest of the site.
    pub landings_other: Option<u64>,
    /// The AI visits to newly blocked pages.
    pub ai_visits_blocked: Option<u64>,
    /// Those to the rest of the site.
    pub ai_visits_other: Option<u64>,
}
