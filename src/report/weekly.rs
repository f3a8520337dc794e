//! The result of [`weekly_check`](crate::weekly_check()) as one plain, sorted value.

use serde::Serialize;

use super::{Header, Input};
use crate::base::day::Day;

/// What changed in the last week of a log. Every table is by host first, the busiest first.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WeeklyCheck {
    /// The decision, and how far it reaches.
    #[serde(flatten)]
    pub header: Header,
    /// The first UTC day that was checked.
    pub first_day: Day,
    /// The last UTC day that was checked.
    pub last_day: Day,
    /// How many weeks before those days they were compared with, from 0 to 4.
    pub earlier_weeks: u64,
    /// What was read, and where it went.
    pub input: Input,
    /// The figures of the whole site, then of each crawler, and then of each family with the greatest change first.
    pub figures: Vec<WeekFigure>,
    /// One row for each day that was checked or compared with.
    pub days: Vec<WeekDay>,
    /// Every change of `/robots.txt` that the log shows, however old.
    pub robots_txt_changes: Vec<RobotsTxtChange>,
}

/// What a figure counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Measure {
    /// Requests for any URL but `/robots.txt`.
    #[default]
    Requests,
    /// Those of the requests that got 5xx, or a 4xx other than 404 and 410.
    Errors,
    /// Visits from search engines.
    Landings,
}

/// One count in the checked days, beside its usual week.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct WeekFigure {
    /// The host, where hosts are told apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// What is counted.
    pub measure: Measure,
    /// The crawler that made the requests. `None` is all search crawlers together.
    pub crawler: Option<String>,
    /// The family of URLs. `None` is the whole site.
    pub family: Option<String>,
    /// The count in the checked days.
    pub count: u64,
    /// That count for exactly seven days. It is `None` if the log has no earlier week.
    pub per_week: Option<f64>,
    /// The median of the earlier weeks.
    pub usual_per_week: Option<f64>,
    /// The change from the usual week, unless that has none: -0.5 is a loss of half.
    pub change: Option<f64>,
}

impl WeekFigure {
    /// Returns how far the count for a week is from the usual one, or 0 if that is unknown.
    pub(crate) fn difference(&self) -> f64 {
        self.per_week.zip(self.usual_per_week).map_or(0.0, |(now, usual)| (now - usual).abs())
    }
}

/// The counts of one day. One that the log cannot show is `None`.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct WeekDay {
    /// The host, where hosts are told apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The UTC day. It is always known.
    pub day: Option<Day>,
    /// Whether the day is checked. The others are what the checked days are compared with.
    pub is_checked: bool,
    /// How much of the day the log has, from 0 to 1.
    pub logged: f64,
    /// The requests of all search crawlers.
    pub requests: u64,
    /// Those that got 5xx, or a 4xx other than 404 and 410.
    pub errors: Option<u64>,
    /// Googlebot's part of `requests`.
    pub googlebot_requests: Option<u64>,
    /// Googlebot's part of `errors`.
    pub googlebot_errors: Option<u64>,
    /// The visits from search engines.
    pub landings: Option<u64>,
}

/// One change in the size of the served `/robots.txt`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RobotsTxtChange {
    /// The host, where hosts are told apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The first UTC day with the new size.
    pub day: Day,
    /// The UTC time of the last fetch with the old size before the change, such as `2026-03-16T09:12:40Z`.
    pub last_old: Option<String>,
    /// The UTC time of the first fetch with the new size.
    pub first_new: Option<String>,
    /// The usual logged size before the change, or `None` if there was no file.
    pub size_before: Option<u64>,
    /// The usual logged size after the change, or `None` if there is no file.
    pub size_after: Option<u64>,
}
