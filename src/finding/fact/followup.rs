//! Holds the facts of what went wrong after a deploy.

use crate::base::day::Day;
use crate::finding::{Code, Severity};

#[derive(Clone, Debug)]
pub(crate) enum FollowupFact {
    /// `lines` is more than 1 if the fall shows only when several lines' pages are taken together.
    VisitsFell {
        is_ai: bool,
        lines: u64,
        /// The share that was lost, relative to the rest if there is one.
        loss: f64,
        since: Day,
        pages: DailyVisits,
        rest: Option<DailyVisits>,
    },
    TooEarly(Shortage),
    /// `expected` is `None` if too few requests were expected to compare with.
    Disobeyed {
        crawler: String,
        requests: u64,
        expected: Option<u64>,
        since: Day,
        last: Day,
        has_fetched: bool,
        is_verified: bool,
        says_so: bool,
    },

    /// Crawlers have had only 4xx from this day to the end of the log.
    MissingSince {
        day: Day,
        refused: u64,
    },
    /// Crawlers had only 404 on these days, and have had the file since.
    MissingOn {
        days: Vec<Day>,
    },
    /// These crawlers get only 4xx, while others get the file.
    RefusedTo {
        crawlers: Vec<String>,
    },
    /// `crawlers` has the failed fetches of each, most first. `goes_on` says that the log ends with only failures.
    Failures {
        failed: u64,
        fetches: u64,
        crawlers: Vec<(String, u64)>,
        days: Vec<Day>,
        goes_on: bool,
        are_rare: bool,
    },

    /// No crawler has obeyed, and the served size is exactly the old file's length.
    OldFileServed {
        bytes: u64,
    },
    /// No crawler has obeyed, and `ignoring` crawlers carried on as before, or the served size has not changed.
    NoSignOfChange {
        ignoring: u64,
        has_same_size: bool,
    },
    /// The served size changed on days other than that of the deploy.
    OtherChanges {
        days: Vec<Day>,
        shipped: Day,
    },
    /// On this day the served size went back to what it was before the deploy.
    RolledBack {
        day: Day,
    },
    /// The served size went from the new file's length to the old one's.
    Swapped,
}

/// Visits a day on both sides of a deploy.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DailyVisits {
    pub before: f64,
    pub after: f64,
}

/// On which side of a deploy a log has too few days.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shortage {
    Before { needed: u64 },
    After { needed: u64 },
}

impl FollowupFact {
    pub(super) fn code(&self) -> Code {
        match self {
            Self::VisitsFell { is_ai: false, .. } => Code::LandingsFell,
            Self::VisitsFell { is_ai: true, .. } => Code::AiVisitsFell,
            Self::TooEarly(_) => Code::TooEarly,
            Self::Disobeyed { .. } => Code::Violations,
            Self::MissingSince { .. } | Self::MissingOn { .. } | Self::RefusedTo { .. } => Code::RobotsTxtMissing,
            Self::Failures { .. } => Code::RobotsTxtErrors,
            Self::OldFileServed { .. }
            | Self::NoSignOfChange { .. }
            | Self::OtherChanges { .. }
            | Self::RolledBack { .. }
            | Self::Swapped => Code::DeployInDoubt,
        }
    }

    /// A deploy that has failed, and is not mended yet, is an error.
    pub(super) fn severity(&self) -> Severity {
        match self {
            Self::MissingSince { .. }
            | Self::Failures { goes_on: true, .. }
            | Self::OldFileServed { .. }
            | Self::RolledBack { .. }
            | Self::NoSignOfChange { ignoring: 2.., has_same_size: true } => Severity::Error,
            Self::Failures { are_rare: true, .. } => Severity::Note,
            _ => self.code().usual_severity(),
        }
    }

    pub(super) fn weight(&self) -> u64 {
        match self {
            // The unit is 0.01 visits a day, so that the losses of a small site differ too.
            Self::VisitsFell { loss, pages, .. } => (100.0 * loss * pages.before) as u64,
            _ => 0,
        }
    }
}
