//! The clients that the table tells apart. Nothing here depends on a robots.txt.

use crate::base::id::id;
use crate::crawler::{CheckObstacle, VisitSourceKind};
use crate::read::format::{ClickKind, ExportKind, Indexing, ListKind, Record};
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
    /// Visits, with the [key](crate::crawler::VisitSource::key) of their source. They are also counted as a person's
    /// requests.
    Visit(Visit, String),
    /// Requests that claim to be visits and plainly are not. They are also counted as a person's requests.
    Forged(Forger),
    /// Requests from a log that shows no referrers, beside one that does. They are also counted as their own client's.
    Unreferred,
    /// Requests in a log that has no user agents.
    Unattributed,
    /// Rows of a URL export. Where several exports list a URL that counts once, all but one of its cells are 0.
    Listed(ListedBy),
    /// The clicks or other visits that an export gives for a page.
    Clicks(Engine),
    /// Marks a path from an export that may have dropped its final slash.
    SlashUnsure,
    /// Images that a sitemap lists for its pages. They do not count as rows.
    ListedImage,
    /// Requests with no user agent, while it is not yet known whether their log has any.
    Blank(SourceId),
}

impl Client {
    /// Returns what a crawl says of a URL, if this client stands for one's rows.
    pub(crate) fn indexing(&self) -> Option<Indexing> {
        if let Self::Listed(ListedBy::Crawl(indexing)) = self { Some(*indexing) } else { None }
    }
}

/// The kind of export that lists a URL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ListedBy {
    Crawl(Indexing),
    Sitemap,
    PlainList,
    /// A table of clicks lists the URL, whether or not it has any.
    Clicks(Engine),
}

impl ListedBy {
    pub(crate) fn of(kind: ExportKind, row: Record) -> Self {
        match kind.list {
            ListKind::Crawl | ListKind::PageIndexing => Self::Crawl(row.indexing()),
            ListKind::Sitemap => Self::Sitemap,
            ListKind::Plain if kind.clicks.is_some() => Self::Clicks(Engine::of(kind)),
            ListKind::Plain => Self::PlainList,
        }
    }

    /// Returns whether the export says something of its pages, and does not only list them.
    pub(crate) fn describes_pages(self) -> bool {
        matches!(self, Self::Crawl(_) | Self::Clicks(_))
    }
}

/// The search engine whose crawler the clicks of an export depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Engine {
    /// Google, unless the user chooses other crawlers. Visits from anywhere count as its clicks too.
    Default,
    Bing,
}

impl Engine {
    pub(crate) fn of(kind: ExportKind) -> Self {
        if kind.clicks == Some(ClickKind::BingClicks) { Self::Bing } else { Self::Default }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Visit {
    /// A search engine sent a person to a page.
    Landing,
    /// An AI assistant sent a person to a page.
    Ai,
    /// A search engine sent a person to an image.
    Image,
    /// A search engine sent a person to a video.
    Video,
    /// A search engine or an AI assistant sent a person to a URL that redirects.
    Redirected,
    /// A search engine or an AI assistant sent a person to a page that answered 403, 429 or 5xx.
    Failed,
    /// A person clicked on an ad.
    Paid,
    /// A person clicked on a free shopping listing. With a search engine as its referrer, the click is a landing too.
    Listing,
}

impl Visit {
    /// Returns the kind of source that usually sends such visits.
    pub(crate) fn source_kind(self) -> VisitSourceKind {
        match self {
            Self::Landing | Self::Image | Self::Video | Self::Redirected | Self::Failed => VisitSourceKind::Search,
            Self::Ai => VisitSourceKind::Assistant,
            Self::Paid => VisitSourceKind::Ads,
            Self::Listing => VisitSourceKind::Listings,
        }
    }
}

/// Who makes up a search engine as the referrer of its requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Forger {
    /// A program that opens a form only to post to it, such as a password guesser.
    FormBot,
    /// A program that tries URLs, most of which do not exist.
    Scanner,
    /// A program that shows no other sign, but loads none of the files of a page whose visits are mostly forged.
    Other,
}

/// The result of checking a crawler's address.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Verification {
    /// No list was given for the crawler or its operator.
    Unchecked,
    Verified,
    Failed,
    /// Lists were given, and they cannot tell whether the request is the crawler's.
    Uncheckable(CheckObstacle),
    /// The address passes unless it is anonymised, while it is not yet known whether the input has whole addresses.
    VerifiedIfWhole,
}
