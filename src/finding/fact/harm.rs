//! Holds what a rule costs, and what a fix would cost.

use crate::base::unit::Unit;
use crate::finding::{Code, Severity};

/// The URLs of one kind that one rule blocks.
#[derive(Clone, Debug)]
pub(crate) struct Harm {
    pub blocked: Blocked,
    pub urls: u64,
    /// The visits, clicks or requests of these URLs.
    pub count: u64,
    /// Whether the URLs are blocked only for Yandex, and only as Google would read the file.
    pub is_disputed: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Blocked {
    /// `requests_saved` is `None` if the baseline blocks the pages too.
    Landings {
        share: Share,
        requests_saved: Option<u64>,
    },
    /// The rows of an export, by their weight.
    Weight {
        share: Share,
        unit: Unit,
    },
    Protected {
        all_clicks: u64,
    },
    Translations,
    AiVisits {
        all: u64,
        tokens: Vec<String>,
    },
    Assets,
    Images {
        visits: u64,
    },
    Sitemaps,
    Pagination,
    DeadEnds,
}

/// A rule's part of all that some pages earn, on the host where that part is largest.
#[derive(Clone, Debug, Default)]
pub(crate) struct Share {
    pub part: u64,
    pub all: u64,
    /// The host, if the traffic has several.
    pub host: Option<String>,
    /// Whether the share reaches the threshold, alone or with other small ones.
    pub is_grave: bool,
}

impl Share {
    /// A tie goes to the host that sorts last, so that the order of comparing changes nothing.
    pub(crate) fn is_graver_than(&self, other: &Self) -> bool {
        let scaled = |own: &Self, other: &Self| u128::from(own.part) * u128::from(other.all);
        (self.is_grave, scaled(self, other), &self.host) > (other.is_grave, scaled(other, self), &other.host)
    }
}

impl Harm {
    pub(super) fn code(&self) -> Code {
        match self.blocked {
            Blocked::Landings { .. } | Blocked::Weight { .. } => Code::LandingsBlocked,
            Blocked::Protected { .. } => Code::ProtectedUrlsBlocked,
            Blocked::Translations => Code::HreflangBlocked,
            Blocked::AiVisits { .. } => Code::AiVisitsBlocked,
            Blocked::Assets => Code::AssetsBlocked,
            Blocked::Images { .. } => Code::ImagesBlocked,
            Blocked::Sitemaps => Code::SitemapBlocked,
            Blocked::Pagination => Code::PaginationBlocked,
            Blocked::DeadEnds => Code::DeadEndsBlocked,
        }
    }

    pub(super) fn severity(&self) -> Severity {
        let is_slight = match &self.blocked {
            Blocked::Landings { share, .. } | Blocked::Weight { share, .. } => !share.is_grave,
            _ => false,
        };
        let usual = self.code().usual_severity();
        if is_slight || self.is_disputed { usual.min(Severity::Warning) } else { usual }
    }
}

/// What a finding's usual fix would block that the draft leaves open.
#[derive(Default)]
pub(crate) struct FixCost {
    /// The landings lost, or the weight of an export, as `unit` says.
    pub landings: u64,
    pub all_landings: u64,
    pub unit: Unit,
    pub ai_visits: u64,
    pub protected_urls: u64,
    /// The URL that earns the most.
    pub example: String,
    /// The pattern of each `Disallow` that would match such a URL.
    pub patterns: Vec<String>,
}

pub(crate) enum Replacement {
    /// `kept` is the share of the rule's harmless requests that the lines still block, in a sample.
    Narrower {
        lines: Vec<String>,
        kept: f64,
    },
    Exceptions {
        rule: String,
        allows: Vec<String>,
    },
    /// A few `Allow` lines would do, but one would name a URL that is not public.
    OwnersCall,
    /// The rule is deleted. If it `ends_its_group`, an empty rule must stay, or the group would join the next.
    Nothing {
        ends_its_group: bool,
    },
}

impl Replacement {
    pub(in crate::finding) fn lines(&self) -> Option<Vec<String>> {
        Some(match self {
            Self::OwnersCall => return None,
            Self::Narrower { lines, .. } => lines.clone(),
            Self::Exceptions { rule, allows } => [rule].into_iter().chain(allows).cloned().collect(),
            Self::Nothing { ends_its_group: true } => vec!["Disallow:".into()],
            Self::Nothing { ends_its_group: false } => Vec::new(),
        })
    }
}
