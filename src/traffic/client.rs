//! The clients that the table tells apart. Nothing here depends on a robots.txt.

use crate::base::id::id;
use crate::read::scan::SourceId;

id! {
    pub(crate) struct ClientId;
}

impl ClientId {
    pub(super) const PERSON: Self = Self(0);
    /// Marks a count of loads whose requests are in the table already. No cell of the finished table has this id.
    pub(super) const NOBODY: Self = Self(Self::LIMIT as u32);
    /// The highest id that a cell can hold. Traffic with more clients is refused.
    pub(super) const LIMIT: usize = (1 << 24) - 1;
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Client {
    Person,
    /// A crawler of the catalogue, or another bot by its product token.
    Bot(String, Verification),
    /// Visits, with the token of the crawler that earns them. They are also counted as a person's requests.
    Visit(Visit, String),
    /// Requests in a log that has no user agents.
    Unattributed,
    /// Rows of a URL export.
    Listed,
    /// Images that a sitemap lists for its pages. They do not count as rows.
    ListedImage,
    /// Requests with no user agent, while it is not yet known whether their log has any.
    Blank(SourceId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Visit {
    /// A search engine sent a person to a page.
    Landing,
    /// An AI assistant sent a person to a page.
    Ai,
    /// A search engine sent a person to an image.
    Image,
}

/// The result of checking a crawler's address.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Verification {
    Unchecked,
    Verified,
    Failed,
}
