//! Says what the column that weights an export counts: visits, or crawlers' requests.

use std::str::FromStr;

use crate::base::error::Error;

/// What the weight of an export counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WeightKind {
    /// The visits or clicks that each page earns, so that blocking it is a harm.
    Visits,
    /// Crawlers' requests for each URL, so that blocking it is a saving.
    Requests,
}

const CRAWL_WORDS: [&str; 3] = ["request", "hits", "crawl"];
const VISIT_WORDS: [&str; 8] = ["session", "click", "visit", "view", "user", "human", "entrance", "organic"];

impl WeightKind {
    /// Every kind.
    pub const ALL: [Self; 2] = [Self::Visits, Self::Requests];

    /// Returns the name by which a user chooses this kind.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Visits => "visits",
            Self::Requests => "requests",
        }
    }

    /// Guesses from a column's name. A name in doubt counts visits, as a wrong guess then only raises a false alarm.
    pub(super) fn guess(column: &str) -> Self {
        let name = column.to_lowercase();
        let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let mut words = name.split(|letter: char| !letter.is_alphanumeric());
        let is_about_visits = has_any(&VISIT_WORDS) || words.clone().any(|word| word == "non");
        let is_about_crawling = has_any(&CRAWL_WORDS) || words.any(|word| word.trim_end_matches('s').ends_with("bot"));
        if is_about_crawling && !is_about_visits { Self::Requests } else { Self::Visits }
    }
}

impl FromStr for WeightKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.into_iter().find(|kind| kind.as_str().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| Error::options(format!("a weight counts visits or requests, and not `{name}`")))
    }
}
