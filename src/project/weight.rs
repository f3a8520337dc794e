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

const CRAWL_WORDS: [&str; 4] = ["request", "hits", "crawl", "bot"];
const VISIT_WORDS: [&str; 7] = ["session", "click", "visit", "view", "user", "human", "non"];

impl WeightKind {
    /// Guesses from a column's name. A name in doubt counts visits, as a wrong guess then only raises a false alarm.
    pub(super) fn guess(column: &str) -> Self {
        let name = column.to_lowercase();
        let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
        if has_any(&CRAWL_WORDS) && !has_any(&VISIT_WORDS) { Self::Requests } else { Self::Visits }
    }
}

impl FromStr for WeightKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.trim().to_lowercase().as_str() {
            "visits" => Ok(Self::Visits),
            "requests" => Ok(Self::Requests),
            _ => Err(Error::options(format!("a weight counts visits or requests, and not `{name}`"))),
        }
    }
}
