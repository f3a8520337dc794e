//! Who made some requests. Nothing here depends on a robots.txt.

use crate::id::id;
use crate::scan::SourceId;

id! {
    /// A [`Client`] of the traffic.
    pub(crate) struct ClientId;
}

impl ClientId {
    pub(super) const PERSON: Self = Self(0);
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Client {
    Person,
    /// A crawler of the catalogue, or another bot by its product token.
    Bot(String, Verification),
    /// Visits from the search engine of this crawler. They are also counted as a person's requests.
    Landing(String),
    /// Requests in a log that has no user agents.
    Unattributed,
    /// Rows of a URL export.
    Listed,
    /// Requests with no user agent, while it is not yet known whether their log has any.
    Blank(SourceId),
}

/// What a crawler's address said about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Verification {
    Unchecked,
    Verified,
    Failed,
}
