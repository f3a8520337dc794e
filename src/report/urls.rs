//! The tables that have a row for each URL or request. They are too long for `report.json`.

use serde::Serialize;

use super::Report;
use crate::base::id::{TiVec, id};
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

impl Report {
    /// Returns the rows of `urls.csv`, busiest first, up to [`max_urls`](crate::ReplayOptions::max_urls).
    pub fn changed_urls(&self) -> impl ExactSizeIterator<Item = UrlRow<'_>> {
        let table = &self.urls;
        table.rows.iter().map(|row| {
            let shared = &table.shared[row.shared];
            UrlRow {
                host: table.hosts.as_ref().map(|hosts| hosts[row.host].as_str()),
                url: row.path.as_str(),
                crawler: &shared.crawler,
                requests: row.requests,
                verdict: shared.verdict,
                line: shared.line,
                rule: shared.rule.as_deref(),
                baseline_verdict: shared.baseline_verdict,
                baseline_line: shared.baseline_line,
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
