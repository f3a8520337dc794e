//! The result of [`suggest`](crate::suggest()) as one plain, sorted value.

use serde::Serialize;

use super::{Count, Header, Input};
use crate::base::day::Day;
use crate::base::unit::Unit;
use crate::crawler::Purpose;
use crate::rules::robots::Robots;
use crate::url::names::FamilyKind;

/// Where the crawl goes, and a draft that blocks the waste.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Suggestions {
    /// The decision that a replay gives on the draft, with its errors and warnings and the harm that the live file does.
    #[serde(flatten)]
    pub header: Header,
    /// The name of the live file.
    pub baseline: Option<String>,
    /// Where the lines of the input went. `None` without any input.
    pub input: Option<Input>,
    /// The crawlers whose requests the families hold, busiest first.
    pub crawlers: Vec<Count>,
    /// Their requests, which those of the families add up to.
    pub requests: Option<u64>,
    /// All landings. `None` where the input cannot show them.
    pub landings: Option<u64>,
    /// Busiest first.
    pub families: Vec<FamilyRow>,
    /// The lines of the draft that the live file does not have.
    pub added_lines: Vec<AddedLine>,
    /// What a replay and a diff show of the rules against waste. `None` without any input.
    pub proof: Option<Proof>,
    /// `None` unless the input has landings, and requests on two days or more.
    pub back_test: Option<BackTest>,
    /// `None` unless a purpose was to be blocked.
    pub policy: Option<Policy>,
    /// The live file with the lines added. [`Robots::bytes`] is its text.
    #[serde(skip)]
    pub draft: Robots,
    #[serde(skip)]
    pub(crate) counted: Unit,
}

/// What to do about a family.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Advice {
    /// It is crawled much and earns nothing, and the input is enough for that to mean something.
    Block,
    /// Blocking it has a price, or the input cannot show that it has none.
    YourCall,
    /// It redirects or fails, which a rule would only hide.
    FixOnServer,
    /// It should be crawled, or there is nothing to do.
    #[default]
    Keep,
}

impl Advice {
    /// `block`, `your-call`, `fix-on-server` or `keep`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Block => "block",
            Self::YourCall => "your-call",
            Self::FixOnServer => "fix-on-server",
            Self::Keep => "keep",
        }
    }
}

/// URLs that are alike. Each request is in exactly one family.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct FamilyRow {
    /// A template for people, such as `/collections/*?sort=…`. It is no pattern for a rule.
    pub family: String,
    /// What sort of URLs they are.
    pub kind: FamilyKind,
    /// The crawlers' requests.
    pub requests: u64,
    /// Of all their requests, from 0 to 1.
    pub share: f64,
    /// The distinct URLs that they requested.
    pub urls: u64,
    /// The requests that were answered with 2xx or 304. This and the next three are `None` with no statuses.
    pub ok: Option<u64>,
    /// With any other 3xx.
    pub redirected: Option<u64>,
    /// With 404 or 410.
    pub not_found: Option<u64>,
    /// With anything else.
    pub failed: Option<u64>,
    /// Visits from search engines.
    pub landings: Option<u64>,
    /// Of all landings, from 0 to 1.
    pub landings_share: Option<f64>,
    /// Visits from AI assistants.
    pub ai_visits: Option<u64>,
    /// What to do.
    pub advice: Advice,
    /// The lines that would block it.
    pub rules: Vec<String>,
    /// Whether those lines are in force in the draft, and not comments.
    pub in_draft: bool,
    /// The requests that those lines block, beyond those that are advised to be blocked anyway. They may be more than
    /// its own, where families overlap.
    pub rules_save: Option<u64>,
    /// The landings on the pages that they block. `None` for tracking, whose visits count for the plain URL.
    pub rules_cost: Option<u64>,
    /// Why the advice is what it is.
    pub reason: String,
    /// Some of its busiest URLs.
    pub examples: Vec<String>,
    /// The live file with only this family's rules added, and in force, if
    /// [such drafts](crate::SuggestOptions::family_drafts) were asked for. It has not been replayed by itself.
    #[serde(skip)]
    pub draft: Option<Robots>,
}

/// A line that the draft has and the live file does not.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct AddedLine {
    /// Its number in the draft.
    pub line: u32,
    /// As it is written.
    pub text: String,
    /// The family that it is about.
    pub family: Option<String>,
    /// For a rule in force, the requests of any crawler that it newly blocks.
    pub newly_blocked: Option<u64>,
}

/// What the rules against waste do, as a replay of the input and a diff with the live file show it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Proof {
    /// The requests in the families that they newly block.
    pub saved: u64,
    /// The requests of other crawlers that they newly block.
    pub saved_for_others: u64,
    /// The landings on the pages that they newly block.
    pub landings_lost: Option<u64>,
    /// The visits from AI assistants to those pages.
    pub ai_visits_lost: Option<u64>,
    /// The protected URLs, none of which they block.
    pub protected_urls: u64,
    /// The URLs among the newly blocked that redirect or are gone.
    pub dead_ends: u64,
    /// Those that are later pages of a list which stays open.
    pub later_pages: u64,
    /// Whether it is proven that they open no URL to any crawler. False only where the search reached its bound.
    pub opens_nothing: bool,
}

/// What rules that were fitted on the first half of the days would have done in the second.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BackTest {
    /// The first day of the second half.
    pub from: Day,
    /// Its last.
    pub to: Day,
    /// The lines that the first half would have put in force.
    pub rules: Vec<String>,
    /// The crawlers' requests in the second half.
    pub requests: u64,
    /// Those that the rules would have blocked.
    pub saved: u64,
    /// The landings in the second half.
    pub landings: u64,
    /// Those on pages that the rules would have blocked.
    pub landings_lost: u64,
}

/// The crawlers that the draft shuts out for their purpose.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Policy {
    /// As they were asked for.
    pub purposes: Vec<Purpose>,
    /// The tokens that the draft newly shuts out.
    pub tokens: Vec<String>,
    /// Those that the live file shuts out by name already.
    pub already_blocked: Vec<String>,
    /// Those of the new ones that the live file named in a group, where they are now comments.
    pub overridden: Vec<String>,
    /// Those that are left alone, as a crawler with another purpose reads them too.
    pub shared: Vec<String>,
    /// The crawlers among all these that do not say that they always obey.
    pub may_ignore: Vec<String>,
    /// The requests that it newly blocks. `None` without a log.
    pub requests: Option<u64>,
    /// The visits from AI assistants that it puts at risk.
    pub ai_visits_at_risk: Option<u64>,
}
