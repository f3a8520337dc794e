//! Holds what a rule costs, and what a fix would cost.

use std::cmp::Ordering;

use serde::Deserialize;

use crate::base::unit::Unit;
use crate::finding::{Code, Severity};
use crate::read::format::TableLimit;

/// The URLs of one kind that one rule blocks.
#[derive(Clone, Debug)]
pub(crate) struct Harm {
    pub code: Code,
    pub severity: Severity,
    pub blocked: Blocked,
    pub urls: u64,
    /// The visits, clicks or requests of these URLs.
    pub count: u64,
}

#[derive(Clone, Debug)]
pub(crate) enum Blocked {
    Use(UseFigures),
    Protected {
        all_clicks: u64,
    },
    Translations,
    Pagination,
    DeadEnds,
    Spam,
    /// The rule on this line blocks the URLs first, and this one would once that is mended.
    BehindLine(u32),
}

/// How reports speak of a use. The head of `uses/uses.toml` lists the figures that a text can hold.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct UseWording {
    /// The noun for one of the use's URLs.
    pub url: String,
    /// The noun for one of its visits, if it has any.
    #[serde(default)]
    pub visit: String,
    /// What a rule does to the use.
    pub harm: String,
    /// What follows `harm` if the URLs have visits.
    #[serde(default)]
    pub if_visited: String,
    /// What a fix would block.
    pub loss: String,
    /// What the draft blocks, for a report's first sentence. Landings have none, as they are given as one share.
    pub summary: Option<String>,
    /// The heading of a table of the URLs.
    pub heading: String,
}

/// What some URLs have of one use.
#[derive(Clone, Debug)]
pub(crate) struct UseFigures {
    pub words: &'static UseWording,
    pub urls: u64,
    pub visits: u64,
    /// What the visits are, if they are the clicks or the like of an export.
    pub weight: Option<Unit>,
    pub share: Share,
    /// The crawlers that the URLs are blocked for.
    pub crawlers: Vec<String>,
    /// Each sender of the visits that is harmed through another's crawler, with that crawler.
    pub borrowed: Vec<(String, String)>,
    /// The requests that the rule newly blocks, if that is known.
    pub requests_saved: Option<u64>,
}

impl UseFigures {
    pub(crate) fn of_urls(words: &'static UseWording, urls: u64) -> Self {
        Self {
            words,
            urls,
            visits: 0,
            weight: None,
            share: Share::default(),
            crawlers: Vec::new(),
            borrowed: Vec::new(),
            requests_saved: None,
        }
    }
}

/// Some newly blocked requests whose cost the input cannot show.
#[derive(Clone, Debug)]
pub(crate) struct Unweighed {
    pub gap: EvidenceGap,
    pub severity: Severity,
    pub requests: u64,
    pub unit: Unit,
    /// The crawlers, logs or hosts that the gap is about.
    pub names: Vec<String>,
}

/// What can keep the input from showing what blocking a request costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum EvidenceGap {
    /// The URL is an ordinary page with no visit. That means nothing unless its host has enough search visits.
    FewVisits,
    /// The URL is in a log that shows no referrers.
    NoReferrers,
    /// Search sent people to the URL, and all of them met an error.
    FailedVisits,
    /// The URL redirects, and an old snapshot does not hold the visits that it carries.
    OldSnapshot,
    /// Nothing is known of what the crawler is for.
    UnknownCrawler,
    /// The crawler is so unknown that it is not replayed, and the rule blocks nearly all that it fetches.
    UnreplayedCrawler,
    /// The URL earns visits, and those that this crawler brings cannot be told from the rest.
    UntracedCrawler,
    /// The URL is a feed, data or the like, which can be of use with no visit.
    NotAPage,
    /// The URL is a script or a stylesheet that no page loads. That means nothing unless its host's log shows loads.
    NoLoads,
    /// More pages load the URL than were kept. Those that were kept are blocked, and some of the others may not be.
    UnseenPages,
    /// The rule is for images, which the host's log hardly shows. It blocks no request.
    FewImages,
    /// No table of clicks lists the page, and the tables may leave out pages that earn some.
    NotInTable(TableLimit),
    /// The page earns clicks from one search engine, and is blocked for another, whose clicks no table gives.
    OtherEngine,
}

impl EvidenceGap {
    /// Returns whether the gap lies in the tables of clicks. Such a gap is measured in URLs, whatever they weigh.
    pub(crate) fn is_about_clicks(self) -> bool {
        matches!(self, Self::NotInTable(_) | Self::OtherEngine)
    }
}

/// A rule's part of all that a host has of some use.
#[derive(Clone, Debug, Default)]
pub(crate) struct Share {
    pub part: u64,
    pub all: u64,
    /// The host, if the traffic has several.
    pub host: Option<String>,
}

impl Share {
    /// Compares by size. A tie goes to the host that sorts last, so that the order of comparing changes nothing.
    pub(crate) fn compare(&self, other: &Self) -> Ordering {
        let scaled = |own: &Self, other: &Self| u128::from(own.part) * u128::from(other.all);
        (scaled(self, other), &self.host).cmp(&(scaled(other, self), &other.host))
    }
}

/// What a finding's usual fix would block that the draft leaves open.
#[derive(Default)]
pub(crate) struct FixCost {
    pub uses: Vec<UseFigures>,
    pub protected_urls: u64,
    /// The URL that earns the most.
    pub example: String,
    /// The pattern of each `Disallow` that would match such a URL.
    pub patterns: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Replacement {
    /// The figures come from a sample of the rule's URLs.
    Narrower {
        lines: Vec<String>,
        /// Whether the lines block all of the rule's harmless requests for pages.
        keeps_all_savings: bool,
        /// The part of all the rule's requests that the lines block.
        still_blocked: Share,
    },
    Exceptions {
        rule: String,
        allows: Vec<String>,
    },
    /// The rule stays, and gets back the `Allow` lines that the baseline has.
    Restored {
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
    /// Returns whether the rule goes, so that weaker rules decide its URLs.
    pub(crate) fn removes_the_rule(&self) -> bool {
        matches!(self, Self::Narrower { .. } | Self::Nothing { .. })
    }

    /// Returns whether the harm that the baseline does too is left as it is.
    pub(crate) fn mends_only_new_harm(&self) -> bool {
        matches!(self, Self::Restored { .. })
    }

    pub(crate) fn lines(&self) -> Option<Vec<String>> {
        Some(match self {
            Self::OwnersCall => return None,
            Self::Narrower { lines, .. } => lines.clone(),
            Self::Exceptions { rule, allows } | Self::Restored { rule, allows } => {
                [rule].into_iter().chain(allows).cloned().collect()
            }
            Self::Nothing { ends_its_group: true } => vec!["Disallow:".into()],
            Self::Nothing { ends_its_group: false } => Vec::new(),
        })
    }
}
