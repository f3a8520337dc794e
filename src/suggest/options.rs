//! The options that only suggestions have.

use crate::crawler::Purpose;

/// The [`Job`](crate::Job) of finding the waste in a crawl, and of writing the rules that block it.
///
/// The rules are added to the request's one draft or, if it has none, to its baseline. They are for the request's
/// agents or, if it has none, for the search crawlers.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SuggestOptions {
    /// The percentage of the landings that rules may cost. Within it, the owner's calls that save most are taken in.
    pub max_landings_lost: f64,
    /// The draft shuts out every crawler of the catalogue that has one of these purposes.
    pub block: Vec<Purpose>,
    /// Whether to also write a [draft for each family](crate::report::FamilyRow::draft) that has rules.
    pub family_drafts: bool,
}
