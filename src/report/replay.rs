//! The result of a [`replay`](crate::replay()), and the account of the input that every report has.

use serde::Serialize;

use super::{
    AccountRow, AtRisk, AtRiskTable, CrawlerRow, DayRow, Header, LineRow, Listing, Opened, OperatorRow, PatternRow,
    PurposeRow, RuleRow, Source, UrlTable, Violation,
};
use crate::base::day::Day;
use crate::base::setting::Message;
use crate::base::unit::Unit;
use crate::rules::diff::Change;

/// What a draft does to some traffic. As JSON it is `report.json`.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The decision, and how far it reaches.
    #[serde(flatten)]
    pub header: Header,
    /// What `requests` counts: `requests`, `URLs`, `rows`, or the column that weights an export.
    pub unit: String,
    /// The crawlers for which protected URLs, and input with no user agents, are judged.
    pub agents: Vec<String>,
    /// The files that were replayed.
    pub sites: Vec<SiteFiles>,
    /// What was read, and where it went.
    pub input: Input,
    /// The totals of all crawlers but those that say they ignore robots.txt.
    pub totals: Totals,
    /// The requests that the draft newly blocks or, with no baseline, would block. Each is in exactly one row.
    pub accounts: Vec<AccountRow>,
    /// One row for each crawler, busiest first.
    pub crawlers: Vec<CrawlerRow>,
    /// One row for each line of the draft and each crawler that it decided anything for.
    pub rules: Vec<RuleRow>,
    /// One row for each rule of the draft, over all crawlers.
    pub lines: Vec<LineRow>,
    /// One row for each purpose of crawling.
    pub purposes: Vec<PurposeRow>,
    /// One row for each operator that crawled or sent visits, busiest first.
    pub operators: Vec<OperatorRow>,
    /// Each crawler's busiest folders and query parameters.
    pub patterns: Vec<PatternRow>,
    /// Requests by UTC day, where the traffic has days.
    pub days: Vec<DayRow>,
    /// The most valuable URLs that each line newly blocks. [`Self::urls_at_risk`] has them all.
    pub at_risk: Vec<AtRisk>,
    /// What the baseline blocks and the draft allows, by cause.
    pub opened: Vec<Opened>,
    /// Changes that are proven from the two files, and that the traffic does not show.
    pub unseen_changes: Vec<UnseenChange>,
    /// Requests that the baseline forbade while it was live. They are known only if the day it went live is given, and
    /// the traffic has crawlers' own requests from the second day after it.
    pub violations: Option<Vec<Violation>>,
    /// What the figures for `landings` count: `landings` in a log, or the `clicks`, `sessions` or the like of exports.
    pub landings_unit: String,
    /// The typed form of `unit`.
    #[serde(skip)]
    pub(crate) counted: Unit,
    /// The typed form of `landings_unit`.
    #[serde(skip)]
    pub(crate) visit_unit: Unit,
    #[serde(skip)]
    pub(crate) urls: UrlTable,
    #[serde(skip)]
    pub(crate) at_risk_urls: AtRiskTable,
    #[serde(skip)]
    pub(crate) listings: Vec<Listing>,
    /// The limits that say which requests the address lists could not check.
    #[serde(skip)]
    pub(crate) unchecked_addresses: Vec<Message>,
}

/// The names of one host's files.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SiteFiles {
    /// The host. It is `None` if one file serves all traffic, and `*` for the hosts with no file of their own.
    pub host: Option<String>,
    /// The draft's name.
    pub draft: String,
    /// The baseline's name.
    pub baseline: Option<String>,
    /// Whether the two files are proven to mean the same.
    pub equivalent: Option<bool>,
}

/// Where every line went. The six counts from `replayed` to `people` add up to `requests`.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Input {
    /// All lines.
    pub lines: u64,
    /// All requests, each row counted by its weight. An export beside a log lists protected URLs, and adds none.
    pub requests: u64,
    /// Lines that could not be read.
    pub unreadable: u64,
    /// Lines that are blank, headers or comments.
    pub other_lines: u64,
    /// Whether every file was read to its end.
    pub complete: bool,
    /// Why files could not be read to their end.
    pub damage: Vec<String>,
    /// Requests that were judged for a crawler.
    pub replayed: u64,
    /// Crawlers' requests for `/robots.txt`.
    pub robots_txt_fetches: u64,
    /// Requests in a crawler's name from an address that is not its own.
    pub spoofed: u64,
    /// Requests that an option left out, or whose host has no file.
    pub filtered: u64,
    /// Requests of bots that neither the catalogue nor a robots.txt names.
    pub unknown_bots: u64,
    /// Requests of browsers and apps.
    pub people: u64,
    /// The first UTC day with a request.
    pub first_day: Option<Day>,
    /// The last UTC day with a request.
    pub last_day: Option<Day>,
    /// The days from the first request to the last, and at least 1.
    pub days: Option<f64>,
    /// The busiest hosts that were replayed.
    pub hosts: Vec<Count>,
    /// The busiest of the unknown bots.
    pub busiest_unknown_bots: Vec<Count>,
    /// Each file, archive member and sheet.
    pub sources: Vec<Source>,
    /// The requests among `people` that name a search engine as their referrer, and were set aside as plainly forged.
    pub forged_visits: u64,
    /// A phrase for each host, period or choice of crawlers that the user has limited the traffic to.
    #[serde(skip)]
    pub(crate) filters: Vec<String>,
}

/// A name with a number of requests.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Count {
    /// A host, a bot or a URL.
    pub name: String,
    /// The number of requests.
    pub requests: u64,
}

impl Count {
    pub(crate) fn is_googlebot(&self) -> bool {
        self.name == crate::crawler::GOOGLEBOT
    }
}

/// The headline figures.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// Requests replayed.
    pub requests: u64,
    /// Requests that the draft blocks.
    pub blocked: u64,
    /// Requests that the draft blocks and the baseline allows.
    pub newly_blocked: Option<u64>,
    /// Requests that the draft allows and the baseline blocks.
    pub newly_allowed: Option<u64>,
    /// The bytes of the blocked requests.
    pub blocked_bytes: Option<u64>,
    /// The server's time on the blocked requests.
    pub blocked_seconds: Option<f64>,
    /// Visits from search engines.
    pub landings: Option<u64>,
    /// Landings on newly blocked pages.
    pub landings_blocked: Option<u64>,
    /// Distinct URLs that anyone fetched with success, and that become crawlable for some crawler.
    pub urls_opened: Option<u64>,
    /// Pairs of a crawler and a URL whose verdict changes or, with no baseline, is a block.
    pub changed_urls: u64,
    /// How many rows `urls.csv` leaves out.
    pub urls_cut: u64,
    /// Visits from AI assistants. Apps often send no referrer, so this is a floor.
    pub ai_visits: Option<u64>,
    /// AI visits to pages that are newly blocked for the token that governs the assistant's answers.
    pub ai_visits_blocked: Option<u64>,
    /// How many rows `at-risk.csv` leaves out.
    pub at_risk_cut: u64,
}

/// A proven change of meaning with no request or landing to show for it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct UnseenChange {
    /// The host, where hosts have files of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The change, with its example.
    #[serde(flatten)]
    pub change: Change,
}

impl Report {
    /// Returns whether the rows are weighted by their visits, so that `requests` and `landings` count the same thing.
    pub(crate) fn counts_visits(&self) -> bool {
        self.counted == self.visit_unit
    }

    pub(crate) fn has_baseline(&self) -> bool {
        self.sites.iter().any(|site| site.baseline.is_some())
    }

    /// Returns whether `requests` counts the requests in a log, and not an export's rows or their weights.
    /// [`Self::unit`] cannot tell, as an export can be weighted by a column that is called `requests`.
    pub fn is_about_requests(&self) -> bool {
        self.counted.is_log()
    }
}
