//! The table of every URL behind a finding of harm. It is too long for `report.json`.

use serde::Serialize;

use super::Report;
use crate::base::id::{TiVec, id};
use crate::finding::Code;
use crate::traffic::ShownPath;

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
    /// The URL's landings or AI visits, or an image's visits from search engines.
    pub visits: Option<u64>,
    /// The URL's clicks, or whatever else weights the exports that list it.
    pub clicks: Option<u64>,
    /// Anyone's requests for an asset or an image, and search crawlers' for anything else.
    pub requests: Option<u64>,
    /// Whether the baseline blocks the URL too.
    pub existing: bool,
}

impl Report {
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
                visits: if harm.has_image_visits { Some(row.image_visits) } else { count_if(Counted::Visits) },
                clicks: count_if(Counted::Clicks),
                requests: count_if(Counted::Requests),
                existing: harm.existing,
            }
        })
    }
}

id! {
    pub(crate) struct ListedHarmId;
}

/// The URLs as a report holds them. They can be a million, so what they repeat is kept once.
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
    pub counted: Counted,
    pub has_image_visits: bool,
}

/// What the counts of a harm's URLs are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Counted {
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
    pub image_visits: u64,
}
