//! What a report's `requests` are, and what its `landings` are.

use super::wording;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Unit {
    /// The input is a log, or has one in it.
    #[default]
    Requests,
    /// The input is an export in which no URL repeats.
    Urls,
    /// The input is an export in which some do.
    Rows,
    /// The figures are a log's visits from search engines.
    Landings,
    /// The figures come from a column of an export, and are called this.
    Named(String),
}

impl Unit {
    pub(crate) fn is_log(&self) -> bool {
        *self == Self::Requests
    }

    /// Returns the unit's name in JSON and CSV, which differs from the words for people only for landings.
    pub(crate) fn name_in_data(&self) -> String {
        if *self == Self::Landings { "landings".into() } else { self.plural() }
    }

    /// Returns the words for people: `requests`, `URLs`, `rows`, `search visits`, or the column's name in lower case.
    pub(crate) fn plural(&self) -> String {
        match self {
            Self::Requests => "requests".into(),
            Self::Urls => "URLs".into(),
            Self::Rows => "rows".into(),
            Self::Landings => "search visits".into(),
            Self::Named(column) => column.to_lowercase(),
        }
    }

    /// Returns whether the figures count URLs or rows, and so say nothing of how often crawlers come.
    pub(crate) fn counts_urls(&self) -> bool {
        matches!(self, Self::Urls | Self::Rows)
    }

    /// Returns what a share of these figures is a share of: `the crawl`, `the URLs`, `the search visits`, `the clicks`.
    pub(crate) fn whole(&self) -> String {
        match self {
            Self::Requests => "the crawl".into(),
            _ => format!("the {}", self.plural()),
        }
    }

    /// Returns the start of a sentence, such as `40% of the crawl goes to` or `40% of the URLs are`.
    pub(crate) fn part_goes_to(&self, part: u64, all: u64) -> String {
        let verb = match self {
            Self::Requests => "goes to",
            _ if self.counts_urls() => "are",
            _ => "go to",
        };
        format!("{} of {} {verb}", wording::percent(part, all), self.whole())
    }

    /// Writes `a (12 requests), b (7 requests) and 5 more`.
    pub(crate) fn list(&self, counts: &[(String, u64)]) -> String {
        wording::list_with_figures(counts, |value| self.count(value))
    }

    /// `1 click`, `2 clicks`.
    pub(crate) fn count(&self, value: u64) -> String {
        let noun = match self {
            _ if value != 1 => self.plural(),
            Self::Requests => "request".into(),
            Self::Urls => "URL".into(),
            Self::Rows => "row".into(),
            Self::Landings => "search visit".into(),
            // The user named the column, so its singular is a guess.
            Self::Named(column) => column.strip_suffix(['s', 'S']).unwrap_or(column).to_lowercase(),
        };
        format!("{} {noun}", wording::number(value))
    }
}
