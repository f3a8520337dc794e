//! Holds the facts of what changed in a site's last week.

use crate::base::day::Day;
use crate::finding::{Code, Severity};

pub(crate) const NO_EARLIER_WEEK: &str = "the log has no earlier week to compare with";

#[derive(Clone, Debug)]
pub(crate) enum WeekFact {
    Errors(WeekErrors),
    /// A family that worked has mostly got another `answer` since some day, in so many `requests`.
    PagesLost {
        family: String,
        since: Day,
        requests: u64,
        answer: LostAnswer,
        earns_visits: bool,
    },
    /// Families that worked got 404 or 410 in so many `requests`, most of all `family`. They were many on these `days`.
    ManyNotFound {
        requests: u64,
        days: Vec<Day>,
        family: String,
    },
    /// A host has had next to no request of any crawler, and next to no search visit, since some day.
    EverythingStopped {
        since: Day,
    },
    CrawlerStopped {
        crawler: String,
        silence: Silence,
    },
    /// `family` has most of the change, if one does. A crawler that is not a main one matters only as a load.
    CrawlerChanged {
        crawler: String,
        rates: WeeklyRates,
        family: Option<String>,
        is_main: bool,
        is_a_load: bool,
    },
    /// The requests are those of one `crawler` or, with `None`, of all search crawlers.
    FamilyChanged {
        family: String,
        crawler: Option<String>,
        rates: WeeklyRates,
        /// Whether most of the requests do not get a page.
        are_dead_ends: bool,
    },
    /// `site` is `None` if only some sections fell. They come with the greatest loss first.
    VisitsFell {
        site: Option<WeeklyRates>,
        sections: Vec<(String, WeeklyRates)>,
    },
    VisitsStopped(Silence),
    /// The search visits and the crawlers' requests fell by about the same share, as they do if the log has gaps.
    AllTrafficFell {
        since: Day,
        visits: WeeklyRates,
        crawl: WeeklyRates,
    },
    /// The log has no request at all on these days.
    DaysMissing(Vec<Day>),
    /// The log has no request at all for so many hours, which end on the day `until`.
    HoursMissing {
        hours: u64,
        until: Day,
    },
    NoEarlierWeek,
}

/// A count for a week: in the checked days, and in the median of the earlier weeks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WeeklyRates {
    pub now: f64,
    pub usual: f64,
}

/// A count has been next to nothing from some day to the end of the log.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Silence {
    pub since: Day,
    /// The count of a usual week.
    pub usual: f64,
}

/// The 5xx, 429 and 403 that search crawlers got in the checked days.
#[derive(Clone, Debug)]
pub(crate) struct WeekErrors {
    pub state: ErrorState,
    /// The crawlers that got many, the worst off first, and else Googlebot. There is at least one.
    pub crawlers: Vec<ErrorsOfCrawler>,
    /// Whether most were refusals, such as 400 or 403.
    pub are_refusals: bool,
    pub are_for_spam: bool,
    /// The days on which they were far more frequent than usual.
    pub days: Vec<Day>,
    /// The names of the families with most of them.
    pub families: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct ErrorsOfCrawler {
    /// The crawler, or `None` for all search crawlers together.
    pub crawler: Option<String>,
    pub errors: u64,
    pub requests: u64,
    pub usual_share: Option<f64>,
}

/// How bad frequent errors are. The worst is the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ErrorState {
    /// The earlier weeks had about as many.
    AsUsual,
    /// They rose, and fell again before the log ended.
    Ended,
    GoingOn,
    /// At the end of the log, most requests of a main crawler get one.
    Outage,
}

/// What crawlers get in place of some pages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LostAnswer {
    Redirect,
    NotFound,
    Error,
}

impl WeeklyRates {
    /// Returns the relative change, unless the usual count is 0. A loss of half is -0.5.
    pub(crate) fn change(self) -> Option<f64> {
        (self.usual > 0.0).then(|| self.now / self.usual - 1.0)
    }

    pub(crate) fn difference(self) -> f64 {
        (self.now - self.usual).abs()
    }
}

impl WeekFact {
    pub(super) fn code(&self) -> Code {
        match self {
            Self::Errors(_) | Self::PagesLost { .. } | Self::ManyNotFound { .. } => Code::CrawlErrors,
            Self::EverythingStopped { .. }
            | Self::CrawlerStopped { .. }
            | Self::CrawlerChanged { .. }
            | Self::FamilyChanged { .. }
            | Self::DaysMissing(_)
            | Self::HoursMissing { .. } => Code::CrawlChanged,
            Self::VisitsFell { .. } | Self::VisitsStopped(_) | Self::AllTrafficFell { .. } => Code::VisitsFell,
            Self::NoEarlierWeek => Code::TooEarly,
        }
    }

    /// Returns false for errors that have ended, or that every week has.
    pub(crate) fn goes_on(&self) -> bool {
        !matches!(self, Self::Errors(errors) if errors.state < ErrorState::GoingOn)
    }

    pub(super) fn severity(&self) -> Severity {
        match self {
            Self::Errors(WeekErrors { state: ErrorState::Outage, .. })
            | Self::PagesLost { answer: LostAnswer::NotFound | LostAnswer::Error, earns_visits: true, .. } => {
                Severity::Error
            }
            Self::Errors(WeekErrors { state: ErrorState::AsUsual, .. })
            | Self::CrawlerChanged { is_main: false, is_a_load: false, .. } => Severity::Note,
            _ => self.code().usual_severity(),
        }
    }

    /// Returns the fact in a few words for a report's first line.
    pub(crate) fn headline(&self) -> String {
        crate::finding::prose::week_headline(self)
    }
}
