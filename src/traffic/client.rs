//! Who made some requests. Nothing here depends on a robots.txt.

use crate::base::id::id;
use crate::read::scan::SourceId;

id! {
    /// A [`Client`] of the traffic.
    pub(crate) struct ClientId;
}

impl ClientId {
    pub(super) const PERSON: Self = Self(0);
    /// Of a count of loads whose requests are in the table already. No cell of the finished table has it.
    pub(super) const NOBODY: Self = Self(Self::LIMIT as u32);
    /// The highest id that a cell can hold. Traffic with more clients is refused.
    pub(super) const LIMIT: usize = (1 << 24) - 1;
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Client {
    Person,
    /// A crawler of the catalogue, or another bot by its product token.
    Bot(String, Verification),
    /// Visits that this token governs. They are also counted as a person's requests.
    Visit(Visit, String),
    /// Requests in a log that has no user agents.
    Unattributed,
    /// Rows of a URL export.
    Listed,
    /// Images that a sitemap lists for its pages. They are no rows.
    ListedImage,
    /// Requests with no user agent, while it is not yet known whether their log has any.
    Blank(SourceId),
}

/// What a person was sent to, and by whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Visit {
    /// To a page, by a search engine.
    Landing,
    /// To a page, by an AI assistant.
    Ai,
    /// To an image, by a search engine.
    Image,
}

/// What a crawler's address said about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Verification {
    Unchecked,
    Verified,
    Failed,
}
