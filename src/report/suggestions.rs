//! The result of [`suggest`](crate::suggest()) as one plain, sorted value.

use std::cmp::Reverse;

use serde::Serialize;

use super::{Count, Header, Input, Policy, PolicyRow, ProblemRow, Remedy, Trend};
use crate::base::day::Day;
use crate::base::unit::Unit;
use crate::finding::Severity;
use crate::rules::robots::Robots;
use crate::traffic::ShownPath;
use crate::url::names::FamilyKind;

/// Where the crawl goes, what is wrong with it, and a draft that blocks the waste.
///
/// Where several hosts get a draft each, the tables hold one host's rows after another's, the busiest host first. The
/// figures are their sums, and `baseline`, `back_test` and `draft` are those of the busiest host.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Suggestions {
    /// The decision that a replay gives on the draft, with its errors and warnings and the harm that the live file
    /// does. The findings about the crawl itself are listed too, and do not change the decision.
    #[serde(flatten)]
    pub header: Header,
    /// The name of the live file.
    pub baseline: Option<String>,
    /// Where the lines of the input went, if there is any input.
    pub input: Option<Input>,
    /// The crawlers whose requests the families hold, busiest first.
    pub crawlers: Vec<Count>,
    /// The requests of `crawlers`, which are the sum of the families'.
    pub requests: Option<u64>,
    /// All landings, if the input shows any.
    pub landings: Option<u64>,
    /// The families, busiest first.
    pub families: Vec<FamilyRow>,
    /// The lines of the draft that the live file does not have.
    pub added_lines: Vec<AddedLine>,
    /// What a replay and a diff show of the rules against waste, if there is any input.
    pub proof: Option<Proof>,
    /// The back-test, if the input has landings, and requests on two days or more.
    pub back_test: Option<BackTest>,
    /// The crawlers that are shut out, if a purpose was to be blocked.
    pub policy: Option<Policy>,
    /// The gravest thing about the crawl in one sentence, if there is any input. The header's answer starts with it.
    pub diagnosis: Option<String>,
    /// What is wrong with the crawl, the gravest first.
    pub problems: Vec<ProblemRow>,
    /// The usual choices about AI crawlers, each with its price.
    pub policies: Vec<PolicyRow>,
    /// The new rules as code, for each host whose robots.txt a platform generates.
    pub snippets: Vec<Snippet>,
    /// What `requests` counts: `requests` in a log, or the `URLs` or `rows` of exports, or the column that weights them.
    pub unit: String,
    /// What the figures for `landings` count: `landings` in a log, or the `clicks`, `sessions` or the like of exports.
    pub landings_unit: String,
    /// The live file with the lines added, and without a block that a CDN puts in front of it. [`Robots::bytes`] is its
    /// text.
    #[serde(skip)]
    pub draft: Robots,
    /// The draft of each host, the busiest first. It is empty unless there are several.
    #[serde(skip)]
    pub host_drafts: Vec<HostDraft>,
    /// The file that `draft` adds to.
    #[serde(skip)]
    pub(crate) live: Robots,
    /// The platform that seems to generate that file.
    #[serde(skip)]
    pub(crate) platform: Option<String>,
    /// How grave the diagnosis is.
    #[serde(skip)]
    pub(crate) gravity: Severity,
    /// Whether `crawlers` are all the search crawlers, and not ones that the request names.
    #[serde(skip)]
    pub(crate) is_of_search_crawlers: bool,
    /// The rest of the header's answer.
    #[serde(skip)]
    pub(crate) of_the_draft: String,
    #[serde(skip)]
    pub(crate) urls: Vec<CompactFamilyUrl>,
    #[serde(skip)]
    pub(crate) counted: Unit,
    #[serde(skip)]
    pub(crate) visit_unit: Unit,
}

impl Suggestions {
    /// Returns the rows of `family-urls.csv`, up to [`max_urls`](crate::SuggestOptions::max_urls) for each host.
    pub fn urls(&self) -> impl ExactSizeIterator<Item = FamilyUrl<'_>> {
        self.urls.iter().map(|url| {
            let family = &self.families[url.family];
            let landings = family.landings.map(|_| url.landings);
            FamilyUrl { url: url.path.as_str(), family, requests: url.requests.0, landings }
        })
    }
}

/// The draft for one of several hosts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HostDraft {
    /// The host's name.
    pub host: String,
    /// The host's live file with the lines added.
    pub draft: Robots,
    pub(crate) live: Robots,
}

/// A crawled URL with its family.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FamilyUrl<'s> {
    /// The encoded path and query. Its secrets are masked unless a crawler found it by links or the user listed it.
    pub url: &'s str,
    /// The family that the URL is in.
    pub family: &'s FamilyRow,
    /// The crawlers' requests for the URL.
    pub requests: u64,
    /// The URL's visits from search engines, if the input shows any.
    pub landings: Option<u64>,
}

/// A [`FamilyUrl`] as the suggestions hold it. The busiest sorts first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CompactFamilyUrl {
    pub requests: Reverse<u64>,
    pub path: ShownPath<'static>,
    /// The index of the family's row.
    pub family: usize,
    pub landings: u64,
}

impl CompactFamilyUrl {
    /// Returns the URL for a table in which so many rows of other hosts come first.
    pub(crate) fn with_rows_before(self, rows: usize) -> Self {
        Self { family: self.family + rows, ..self }
    }
}

/// What to do about a family.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Advice {
    /// The family is crawled much and earns nothing, on enough input for that to mean something.
    Block,
    /// Blocking the family has a price, or the input cannot show that it has none.
    YourCall,
    /// The family redirects, fails, is spam or repeats another. A rule would only hide that.
    FixOnServer,
    /// The family should be crawled, or there is nothing to do.
    #[default]
    Keep,
}

impl Advice {
    /// Returns the name that reports use.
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
    /// A name for people, such as `/collections/*?sort=…` or `Other images`. It is no pattern for a rule.
    pub family: String,
    /// What sort of URLs the family holds.
    pub kind: FamilyKind,
    /// The crawlers' requests.
    pub requests: u64,
    /// The family's share of its host's requests, from 0 to 1.
    pub share: f64,
    /// The distinct URLs requested.
    pub urls: u64,
    /// Requests answered with 2xx or 304. The four counts by status are `None` if the input has no statuses.
    pub ok: Option<u64>,
    /// Requests answered with 3xx, but not 304.
    pub redirected: Option<u64>,
    /// Requests answered with 404 or 410.
    pub not_found: Option<u64>,
    /// Requests answered with any other status.
    pub failed: Option<u64>,
    /// Visits from search engines.
    pub landings: Option<u64>,
    /// The family's share of its host's landings, from 0 to 1.
    pub landings_share: Option<f64>,
    /// Visits from AI assistants.
    pub ai_visits: Option<u64>,
    /// What to do.
    pub advice: Advice,
    /// The lines that would block the family.
    pub rules: Vec<String>,
    /// Whether `rules` are in force in the draft, and not comments.
    pub in_draft: bool,
    /// Requests that `rules` block, which can exceed `requests` where the rules also match URLs of another family.
    pub rules_save: Option<u64>,
    /// Landings on the pages that `rules` block. It is `None` for tracking, whose visits count for the plain URL.
    pub rules_cost: Option<u64>,
    /// The reason for the advice.
    pub reason: String,
    /// Some of the busiest URLs. Those of spam are decoded.
    pub examples: Vec<String>,
    /// The best remedy, unless the advice is to keep the family.
    pub remedy: Option<Remedy>,
    /// The largest share of the search and AI visits that `rules` may cost on other days, with 95% confidence. It is
    /// `None` if a table of clicks may leave out pages that they block.
    pub rules_cost_at_most: Option<f64>,
    /// Googlebot's requests, if the input is a log that it is in.
    pub googlebot: Option<u64>,
    /// The requests of each crawler, the busiest first.
    pub crawlers: Vec<Count>,
    /// How the requests have changed, if there are enough of them in a week or more.
    pub trend: Option<Trend>,
    /// The URLs that were requested exactly once.
    pub urls_crawled_once: u64,
    /// The host, if it has a draft of its own.
    pub host: Option<String>,
    /// The live file with only this family's rules added, and in force, if
    /// [such drafts](crate::SuggestOptions::family_drafts) were asked for. It has not been replayed by itself.
    #[serde(skip)]
    pub draft: Option<Robots>,
}

/// A line that the draft has and the live file does not.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct AddedLine {
    /// The line's number in the draft.
    pub line: u32,
    /// The line as written.
    pub text: String,
    /// The family that the line is about.
    pub family: Option<String>,
    /// Any crawler's requests that the line newly blocks, if it is a rule in force.
    pub newly_blocked: Option<u64>,
    /// The host whose draft has the line, if it has a draft of its own.
    pub host: Option<String>,
}

/// What the rules against waste do, as a replay of the input and a diff with the live file show it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Proof {
    /// The families' requests that are newly blocked.
    pub saved: u64,
    /// Other crawlers' requests that are newly blocked.
    pub saved_for_others: u64,
    /// Landings on newly blocked pages.
    pub landings_lost: Option<u64>,
    /// AI visits to newly blocked pages.
    pub ai_visits_lost: Option<u64>,
    /// The protected URLs, none of which the rules block.
    pub protected_urls: u64,
    /// Newly blocked URLs that redirect or are gone.
    pub dead_ends: u64,
    /// Newly blocked URLs that are later pages of a list which stays open.
    pub later_pages: u64,
    /// Whether the rules are proven to open no URL to any crawler. It is false only if the search reached its bound.
    pub opens_nothing: bool,
}

/// What rules that were fitted on the first half of the days would have done in the second.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BackTest {
    /// The first day of the second half.
    pub from: Day,
    /// The last day of the second half.
    pub to: Day,
    /// The lines that the first half would have put in force.
    pub rules: Vec<String>,
    /// The crawlers' requests in the second half.
    pub requests: u64,
    /// Requests that the rules would have blocked.
    pub saved: u64,
    /// The landings in the second half.
    pub landings: u64,
    /// Landings on pages that the rules would have blocked.
    pub landings_lost: u64,
}

/// A draft's new rules as code, for a platform that generates the robots.txt.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Snippet {
    /// The host, if it has a draft of its own.
    pub host: Option<String>,
    /// The platform's name, such as `Shopify`.
    pub platform: String,
    /// Where the code goes.
    pub place: String,
    /// The code to paste.
    pub code: String,
    /// Whether the live file with this code is proven to give the draft's verdicts. It is not if the draft also turns
    /// lines into comments, which added code cannot do.
    pub is_whole_draft: bool,
}
