//! The header that every report starts with: its decision, and how far that decision reaches.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::base::error::Error;
use crate::base::setting::Message;
use crate::base::wording;
use crate::finding::{Finding, Severity};

/// What every report says first. In JSON, its fields stand among those of the report itself.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Header {
    /// The job that made the report.
    pub report: ReportKind,
    /// What to do. With several hosts, it is the gravest of their decisions.
    pub decision: Decision,
    /// The result in one or two short sentences. The last has no full stop.
    pub answer: String,
    /// One row for each kind of harm, which says whether this input could show it.
    pub checks: Vec<CheckRow>,
    /// The decision for each host, busiest first. It is empty unless there are several hosts.
    pub hosts: Vec<HostRow>,
    /// The outcome of the gate, if one was asked for.
    pub gate: Option<Gate>,
    /// What a person should look at, gravest first.
    pub findings: Vec<Finding>,
    /// How many findings were accepted, and so are not listed.
    pub accepted_findings: u64,
    /// What the figures must not be taken to mean.
    pub limits: Vec<Message>,
}

/// The job that made a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ReportKind {
    /// A replay, whose decision is on the user's draft.
    #[default]
    Replay,
    /// Suggestions, whose decision is on the draft that they come with.
    Suggest,
    /// A follow-up, whose decision is on a file that was shipped.
    Followup,
    /// A weekly check, whose decision is on the last week of a site.
    Weekly,
}

impl ReportKind {
    /// Returns whether the report is about what has happened, and not about a draft.
    pub(crate) fn looks_back(self) -> bool {
        matches!(self, Self::Followup | Self::Weekly)
    }
}

/// What to do about a draft, or about a file that was shipped. The gravest decision is the greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Decision {
    /// The draft allows and blocks what the live file does, or the suggestions put no rule in force.
    NoChange,
    /// Everything that the draft newly blocks is accounted for, and there is no error and no warning.
    NoHarmFound,
    /// Nothing is wrong so far, and the log has too few days to judge landings.
    TooEarly,
    /// There is a warning, the live file does grave harm, or the input is incomplete or cannot show what the file costs.
    #[default]
    Check,
    /// A draft has an error.
    DoNotShip,
    /// A file that was shipped, or the last week of a site, has an error.
    ActNow,
}

impl Decision {
    /// Returns the decision that findings of these severities call for, if nothing else is in doubt.
    pub(crate) fn on(severities: impl Iterator<Item = Severity>, report: ReportKind) -> Self {
        match severities.max() {
            Some(Severity::Error) if report.looks_back() => Self::ActNow,
            Some(Severity::Error) => Self::DoNotShip,
            Some(Severity::Warning) => Self::Check,
            Some(Severity::Note) | None => Self::NoHarmFound,
        }
    }

    pub(crate) fn label(self, report: ReportKind) -> &'static str {
        match self {
            Self::NoChange if report == ReportKind::Replay => "No change",
            Self::NoChange => "Nothing to ship",
            // A weekly check sees only what has changed, and not a fault that every week shares.
            Self::NoHarmFound if report == ReportKind::Weekly => "Nothing new broke",
            Self::NoHarmFound => "No harm found",
            Self::TooEarly => "Too early to tell",
            Self::Check if report.looks_back() => "Needs a look",
            Self::Check => "Check before shipping",
            Self::DoNotShip => "Do not ship",
            Self::ActNow => "Act now",
        }
    }
}

/// A kind of harm that a job looks for, if its input allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Check {
    /// Pages that earn visits from search engines, or clicks in an export.
    #[default]
    Landings,
    /// Pages that AI assistants read, or send visits to.
    AiVisits,
    /// Images in image search.
    Images,
    /// The files that pages need to render.
    Resources,
    /// URLs that must stay crawlable.
    Protected,
    /// URLs that the baseline blocks and the draft allows.
    Opened,
    /// Redirects that carry visits from search.
    Redirects,
    /// Video and audio files in search.
    Videos,
    /// Pages that ads lead to, or that show ads.
    Ads,
    /// Pages of shopping listings.
    Shopping,
    /// The URLs that link previews need.
    Previews,
    /// Sitemaps, `/ads.txt`, and the files in `/.well-known/`.
    SiteFiles,
    /// Pages whose `noindex` crawlers have to see.
    Noindex,
    /// A change of the served `/robots.txt`.
    RobotsTxt,
    /// The errors that search crawlers get.
    Errors,
    /// The size of the crawl, and where it goes.
    Crawl,
}

impl Check {
    /// Every check.
    pub const ALL: &[Self] = &[
        Self::Landings,
        Self::AiVisits,
        Self::Images,
        Self::Resources,
        Self::Protected,
        Self::Opened,
        Self::Redirects,
        Self::Videos,
        Self::Ads,
        Self::Shopping,
        Self::Previews,
        Self::SiteFiles,
        Self::Noindex,
        Self::RobotsTxt,
        Self::Errors,
        Self::Crawl,
    ];

    /// Returns the name in JSON and CSV, by which a check is also required.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Landings => "landings",
            Self::AiVisits => "ai-visits",
            Self::Images => "images",
            Self::Resources => "resources",
            Self::Protected => "protected",
            Self::Opened => "opened",
            Self::Redirects => "redirects",
            Self::Videos => "videos",
            Self::Ads => "ads",
            Self::Shopping => "shopping",
            Self::Previews => "previews",
            Self::SiteFiles => "site-files",
            Self::Noindex => "noindex",
            Self::RobotsTxt => "robots-txt",
            Self::Errors => "errors",
            Self::Crawl => "crawl",
        }
    }

    /// Returns what the check looks at, in words for people and without a capital.
    pub fn label(self) -> &'static str {
        match self {
            Self::Landings => "search visits",
            Self::AiVisits => "AI visits",
            Self::Images => "images",
            Self::Resources => "files that pages need",
            Self::Protected => "protected URLs",
            Self::Opened => "newly opened URLs",
            Self::Redirects => "redirects",
            Self::Videos => "videos",
            Self::Ads => "ads",
            Self::Shopping => "shopping listings",
            Self::Previews => "link previews",
            Self::SiteFiles => "sitemaps and similar files",
            Self::Noindex => "pages with a noindex",
            Self::RobotsTxt => "changes to robots.txt",
            Self::Errors => "server errors",
            Self::Crawl => "the amount of crawling",
        }
    }
}

impl FromStr for Check {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.iter().find(|check| check.as_str().eq_ignore_ascii_case(name.trim()));
        let all = || wording::list(Self::ALL.iter().map(|check| check.as_str()), Self::ALL.len());
        found.copied().ok_or_else(|| Error::options(format!("`{name}` is no check; there are {}", all())))
    }
}

/// Whether one check could run.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct CheckRow {
    /// The check.
    pub check: Check,
    /// Whether the check ran in full. A check that ran in part can still have findings.
    pub ran: bool,
    /// What the check looked at, or why it could not run.
    pub reason: Message,
}

/// The answer for one host.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HostRow {
    /// The host's name.
    pub host: String,
    /// What to do on this host. Harm to other hosts that share its file does not count.
    pub decision: Decision,
    /// What the file does to this host, in one or two short sentences.
    pub answer: String,
    /// The name of the host's file. It is empty in a weekly check, which has none.
    pub draft: String,
    /// The host's share of a replay. A follow-up has its figures in its `deploys`.
    #[serde(flatten)]
    pub figures: Option<HostFigures>,
}

/// What a draft does to the traffic of one host.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HostFigures {
    /// The requests that were replayed.
    pub requests: u64,
    /// The requests that the draft blocks and the baseline allows.
    pub newly_blocked: Option<u64>,
    /// The visits from search engines.
    pub landings: Option<u64>,
    /// The landings on pages that the draft newly blocks.
    pub landings_blocked: Option<u64>,
}

/// Whether the draft may ship.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Gate {
    /// Whether every condition holds.
    pub passed: bool,
    /// Each condition that does not hold.
    pub failures: Vec<String>,
    /// The checks that could not run, and that passing therefore says nothing about.
    pub not_checked: Vec<Check>,
    /// The required checks that could not run. With any, the gate has no answer, and has not passed.
    pub missing: Vec<Check>,
}
