//! The tables that have a row for each URL or request. They are too long for `report.json`.

use serde::Serialize;

use super::Report;
use crate::base::id::{TiVec, id};
use crate::finding::Code;
use crate::rules::matcher::Verdict;
use crate::rules::robots::Rule;
use crate::traffic::{HostId, ShownPath};

/// A row of `urls.csv`: a crawler and a URL whose verdict changes or, with no baseline, is a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct UrlRow<'r> {
    /// The host, where a path alone would not say which URL is meant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<&'r str>,
    /// The encoded path and query. Its secrets are masked unless a crawler found it by links or the user listed it.
    pub url: &'r str,
    /// The crawler.
    pub crawler: &'r str,
    /// The crawler's requests for the URL.
    pub requests: u64,
    /// The draft's verdict.
    pub verdict: Verdict,
    /// The line of the draft that decides, if one does.
    pub line: Option<u32>,
    /// The draft's deciding rule.
    pub rule: Option<&'r str>,
    /// The baseline's verdict, if there is a baseline.
    pub baseline_verdict: Option<Verdict>,
    /// The line of the baseline that decides, if one does.
    pub baseline_line: Option<u32>,
}

/// A row of `at-risk.csv`: one URL that one line harms in one way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AtRiskUrl<'r> {
    /// The host, where a path alone would not say which URL is meant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<&'r str>,
    /// The encoded path and query. Its secrets are masked unless a crawler found it by links or the user listed it.
    pub url: &'r str,
    /// The finding that the URL belongs to.
    pub code: Code,
    /// The line that blocks the URL.
    pub line: u32,
    /// The rule as written.
    pub rule: &'r str,
    /// The URL's landings, or its other visits or paid clicks that the finding is about.
    pub visits: Option<u64>,
    /// The URL's clicks, or whatever else weights the exports that list it.
    pub clicks: Option<u64>,
    /// Anyone's requests for an asset, an image or a video, and otherwise the requests that show the URL's use.
    pub requests: Option<u64>,
    /// Whether the baseline blocks the URL too.
    pub existing: bool,
}

impl Report {
    /// Returns the rows of `urls.csv`, busiest first, up to [`max_urls`](crate::ReplayOptions::max_urls).
    pub fn changed_urls(&self) -> impl ExactSizeIterator<Item = UrlRow<'_>> {
        self.urls.rows.iter().map(|row| self.changed_url(row))
    }

    pub(crate) fn changed_url<'r>(&'r self, row: &'r CompactUrlRow) -> UrlRow<'r> {
        let shared = &self.urls.shared[row.shared];
        UrlRow {
            host: self.urls.hosts.as_ref().map(|hosts| hosts[row.host].as_str()),
            url: row.path.as_str(),
            crawler: &shared.crawler,
            requests: row.requests,
            verdict: shared.verdict,
            line: shared.line,
            rule: shared.rule.as_deref(),
            baseline_verdict: shared.baseline_verdict,
            baseline_line: shared.baseline_line,
        }
    }

    /// Returns the rows of `at-risk.csv`, up to [`max_urls`](crate::ReplayOptions::max_urls). New harm comes first, by
    /// the gravity of its code, and with the heaviest URLs first.
    pub fn urls_at_risk(&self) -> impl ExactSizeIterator<Item = AtRiskUrl<'_>> {
        let table = &self.at_risk_urls;
        table.rows.iter().map(|row| {
            let harm = &table.harms[row.harm];
            // A URL that only a sitemap lists has no figure, although others of its kind may.
            let count_if = |counted| (harm.counted == counted && row.count > 0).then_some(row.count);
            AtRiskUrl {
                host: table.has_hosts.then_some(&row.host),
                url: row.path.as_str(),
                code: harm.code,
                line: harm.line,
                rule: &harm.rule,
                visits: if harm.has_visits_too { Some(row.visits) } else { count_if(HarmUnit::Visits) },
                clicks: count_if(HarmUnit::Clicks),
                requests: count_if(HarmUnit::Requests),
                existing: harm.existing,
            }
        })
    }
}

id! {
    pub(crate) struct SharedColumnsId;
}

/// The changed URLs as a report holds them. They can be a million, so what they repeat is kept once.
#[derive(Clone, Debug, Default)]
pub(crate) struct UrlTable {
    /// The names of the hosts, if the table has that column.
    pub hosts: Option<TiVec<HostId, String>>,
    pub shared: TiVec<SharedColumnsId, SharedColumns>,
    pub rows: Vec<CompactUrlRow>,
}

#[derive(Clone, Debug)]
pub(crate) struct CompactUrlRow {
    pub host: HostId,
    pub path: ShownPath<'static>,
    pub requests: u64,
    pub shared: SharedColumnsId,
}

/// The columns that many rows have in common.
#[derive(Clone, Debug)]
pub(crate) struct SharedColumns {
    pub crawler: String,
    pub verdict: Verdict,
    pub line: Option<u32>,
    pub rule: Option<String>,
    pub baseline_verdict: Option<Verdict>,
    pub baseline_line: Option<u32>,
}

id! {
    pub(crate) struct ListedHarmId;
}

/// The URLs at risk, kept as compactly as a [`UrlTable`].
#[derive(Clone, Debug, Default)]
pub(crate) struct AtRiskTable {
    pub has_hosts: bool,
    pub harms: TiVec<ListedHarmId, ListedHarm>,
    pub rows: Vec<CompactAtRiskRow>,
}

#[derive(Clone, Debug)]
pub(crate) struct ListedHarm {
    pub code: Code,
    pub line: u32,
    pub rule: String,
    pub existing: bool,
    pub counted: HarmUnit,
    /// Whether the URLs have visits beside what is counted, as images and the pages behind ads do.
    pub has_visits_too: bool,
}

/// What the counts of a harm's URLs are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HarmUnit {
    Visits,
    Clicks,
    Requests,
    /// The URLs come from a list that has no figures.
    Nothing,
}

#[derive(Clone, Debug)]
pub(crate) struct CompactAtRiskRow {
    pub host: Box<str>,
    pub path: ShownPath<'static>,
    pub harm: ListedHarmId,
    pub count: u64,
    pub visits: u64,
}

/// The verdict on one request for one crawler.
pub(crate) struct VerdictRow<'a> {
    pub path: &'a ShownPath<'a>,
    pub host: &'a str,
    pub crawler: &'a str,
    pub verdict: Verdict,
    pub rule: Option<&'a Rule>,
    pub source: &'a str,
    pub source_line: u64,
}
