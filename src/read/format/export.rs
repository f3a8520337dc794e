//! What an export of URLs is taken for, which decides how its rows are used.

use serde::{Deserialize, Serialize};

use super::Indexing;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ExportKind {
    pub list: ListKind,
    /// What the table's figures for visits are, if it has any. A crawl has them if its tool was linked to a dashboard.
    pub clicks: Option<ClickKind>,
    /// Whether the tool seems to have taken the final slash off each path, as GA4 can.
    pub drops_slashes: bool,
    /// Whether the tool seems to have taken the query off each URL.
    pub drops_queries: bool,
    /// Whether the export says that it counts only some of the visitors, as GA4 does for a segment.
    pub is_of_a_segment: bool,
    /// Whether the export is of no known kind and has figures beside its URLs, so that it may have been made from a log.
    pub has_unknown_figures: bool,
}

/// Why an export lists its URLs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ListKind {
    /// The export does not say, or it lists them for their clicks.
    #[default]
    Plain,
    Sitemap,
    /// A tool such as Screaming Frog found them by following links.
    Crawl,
    /// Search Console gives them as examples of one reason for which pages are indexed or are not.
    PageIndexing,
}

/// What a table gives as the visits of a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ClickKind {
    /// Clicks on search results, as Search Console counts them.
    Clicks,
    BingClicks,
    /// An SEO tool's estimate of the visits from search.
    Estimates,
    /// Visits from anywhere, as an analytics tool counts them.
    Sessions,
    Views,
}

impl ClickKind {
    /// Returns whether the figures are an analytics tool's, which records any URL that a visitor opens.
    pub(crate) fn is_from_analytics(self) -> bool {
        matches!(self, Self::Sessions | Self::Views)
    }

    /// Returns what reports call the figures.
    pub(crate) fn plural(self) -> &'static str {
        match self {
            Self::Clicks | Self::BingClicks => "clicks",
            Self::Estimates => "estimated visits",
            Self::Sessions => "sessions",
            Self::Views => "views",
        }
    }

    fn in_words(self) -> &'static str {
        match self {
            Self::Clicks => "clicks from search",
            Self::BingClicks => "clicks from Bing",
            Self::Estimates => "estimated visits from search",
            Self::Sessions => "sessions from analytics",
            Self::Views => "page views from analytics",
        }
    }
}

/// Why a page that a table of clicks does not list may earn some all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum TableLimit {
    /// The table ends at a round number of rows, before its figures have come down to 0.
    Cut,
    Filtered,
    /// An SEO tool knows only the searches that it tracks.
    Estimated,
    /// The table's paths have no queries, and the page's URL has one.
    NoQueries,
    /// The table is Bing's, and so says nothing of Google.
    OnlyBing,
}

impl TableLimit {
    /// Returns what is wrong with the table, as the rest of a sentence about it.
    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Self::Cut => "stops at the export's limit of rows",
            Self::Filtered => "was exported with a filter",
            Self::Estimated => "is an estimate from the searches that one tool tracks",
            Self::NoQueries => "leaves out the queries of URLs",
            Self::OnlyBing => "is Bing's alone",
        }
    }

    /// Says how to get a table that lacks this limit.
    pub(crate) fn remedy(self) -> &'static str {
        match self {
            Self::Cut => "export all pages, through Search Console's API or Looker Studio, or add GA4's landing pages",
            Self::Filtered => "export Search Console's pages for some weeks of web search, with no other filter",
            Self::Estimated | Self::NoQueries | Self::OnlyBing => "add Search Console's export of pages",
        }
    }
}

/// What one of the small tables that Search Console exports beside its table of pages says about that table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SideTable {
    /// All pages of a Page indexing export have this indexing, and this status if the reason implies one.
    Reason(Indexing, Option<u16>),
    /// A Performance export is of one day, of another kind of search or of some pages, so it leaves out some clicks.
    Filter,
}

impl ExportKind {
    /// Returns whether the export says what was found at its URLs, as a crawl does. Page indexing is Google's own crawl.
    pub(crate) fn is_a_crawl(self) -> bool {
        matches!(self.list, ListKind::Crawl | ListKind::PageIndexing)
    }

    /// Returns whether the export may list URLs that only a visitor knew.
    pub(crate) fn may_list_private_urls(self) -> bool {
        self.has_unknown_figures
            || (self.list == ListKind::Plain && self.clicks.is_some_and(ClickKind::is_from_analytics))
    }

    /// Returns whether the export or its side table says that a filter left out some visits.
    pub(crate) fn is_filtered(self, side_table: Option<SideTable>) -> bool {
        self.is_of_a_segment || side_table == Some(SideTable::Filter)
    }

    /// Says what the export is taken for.
    pub(crate) fn in_words(self, side_table: Option<SideTable>) -> String {
        let pages_that = match side_table {
            Some(SideTable::Reason(Indexing::Indexable, _)) => "that are indexed",
            Some(SideTable::Reason(Indexing::Duplicate, _)) => "that are duplicates",
            Some(SideTable::Reason(Indexing::Noindex, _)) => "that carry a noindex",
            Some(SideTable::Reason(Indexing::Excluded, _)) => "that redirect or are gone",
            Some(SideTable::Reason(Indexing::Unreached, _)) => "that Google could not fetch",
            Some(SideTable::Reason(..)) => "that are not indexed",
            _ => "without the table that gives their reason",
        };
        match (self.list, self.clicks.map(ClickKind::in_words)) {
            (ListKind::Sitemap, _) => "a sitemap".into(),
            (ListKind::PageIndexing, _) => format!("Search Console's list of pages {pages_that}"),
            (ListKind::Crawl, None) => "a crawl".into(),
            (ListKind::Crawl, Some(clicks)) => format!("a crawl with {clicks}"),
            (ListKind::Plain, None) => "a list of URLs".into(),
            (ListKind::Plain, Some(clicks)) if self.is_filtered(side_table) => format!("filtered {clicks}"),
            (ListKind::Plain, Some(clicks)) => clicks.into(),
        }
    }
}
