//! The answer of a review, and how far it reaches.

use std::str::FromStr;

use serde::Serialize;

use crate::base::error::Error;
use crate::base::wording;

/// Whether a draft should ship. The gravest is the greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Decision {
    /// Landings or protected URLs were weighed, and there is no error and no warning.
    NoHarmFound,
    /// There is a warning, the input is incomplete, or there were neither landings nor protected URLs to weigh.
    #[default]
    Check,
    /// There is an error.
    DoNotShip,
}

impl Decision {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::NoHarmFound => "No harm found",
            Self::Check => "Check before shipping",
            Self::DoNotShip => "Do not ship",
        }
    }
}

/// A kind of harm that a replay looks for, if its input allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Check {
    /// Pages that earn visits from search engines, or the weight of an export.
    #[default]
    Landings,
    /// Pages that earn visits from AI assistants.
    AiVisits,
    /// Images in image search.
    Images,
    /// The files that pages need to render.
    Resources,
    /// URLs that must stay crawlable.
    Protected,
    /// URLs that the baseline blocks and the draft allows.
    Opened,
}

impl Check {
    /// Every check.
    pub const ALL: &[Self] =
        &[Self::Landings, Self::AiVisits, Self::Images, Self::Resources, Self::Protected, Self::Opened];

    /// The name that reports and `--require` use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Landings => "landings",
            Self::AiVisits => "ai-visits",
            Self::Images => "images",
            Self::Resources => "resources",
            Self::Protected => "protected",
            Self::Opened => "opened",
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
    /// Whether it ran in full. One that ran in part can still have findings.
    pub ran: bool,
    /// What it looked at, or why it could not.
    pub reason: String,
}

/// The answer for one host.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct HostRow {
    /// Its name.
    pub host: String,
    /// On its draft, which other hosts may share.
    pub decision: Decision,
    /// What that draft does to it, in one sentence.
    pub answer: String,
    /// That draft.
    pub draft: String,
    /// Requests replayed.
    pub requests: u64,
    /// Those that the draft blocks and the baseline allows.
    pub newly_blocked: Option<u64>,
    /// Visits from search engines.
    pub landings: Option<u64>,
    /// Those on pages that the draft newly blocks.
    pub landings_blocked: Option<u64>,
}
