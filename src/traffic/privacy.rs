//! The one rule for which URLs are public, and the types that hold every writer to it.
//!
//! A URL is public if a crawler that finds URLs by following links or feeds requested it, or if the user listed it.
//! Any other URL may be known to one visitor alone, as a link to reset a password is. An export from analytics
//! lists those too, so it makes a URL public only if that shows no sign of a secret.
//!
//! An analysis gets a [`LoggedPath`], which cannot be printed. The tables of a report and the samples that rules are
//! learnt from take only a [`ShownPath`], which is masked unless it is public, and which nothing else can make.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Deref;

use foldhash::HashSet;
use foldhash::quality::RandomState;
use serde::{Deserialize, Serialize};

use super::{Accumulator, Client, ClientId, Coverage, Engine, ListedBy, Metadata, Traffic, UrlTraffic, Verification};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::crawler::{Catalogue, Crawler, Identity};
use crate::read::format::{ClickKind, ExportKind};
use crate::url;

/// Whether a URL is public. Only this module can decide that it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Publicity(bool);

impl Publicity {
    /// The publicity of a URL that a sitemap or a robots.txt names.
    pub(crate) const LISTED: Self = Self(true);
}

/// Which URLs a request, or a row of an export, proves to be public.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Proof {
    NoUrl,
    /// The export records what visitors opened, so it proves only the URLs that show no sign of a secret.
    OrdinaryUrls,
    AnyUrl,
}

impl Proof {
    /// Returns what a client's requests prove. `trusts_addresses` is false for a log from behind a proxy, in which every
    /// crawler fails the check of its address.
    ///
    /// Exports of one kind share a client, which proves only as much as the weakest of them.
    pub(super) fn of_client(
        client: &Client,
        catalogue: &Catalogue,
        metadata: &Metadata,
        trusts_addresses: bool,
    ) -> Self {
        let has_analytics =
            || metadata.click_tables.iter().filter_map(|table| table.kind).any(ClickKind::is_from_analytics);
        match client {
            Client::Listed(ListedBy::PlainList) if metadata.has_unknown_figures => Self::OrdinaryUrls,
            Client::Listed(ListedBy::Clicks(Engine::Default)) | Client::Clicks(Engine::Default) if has_analytics() => {
                Self::OrdinaryUrls
            }
            Client::SlashUnsure => Self::OrdinaryUrls,
            Client::Listed(_) | Client::Clicks(_) | Client::ListedImage => Self::AnyUrl,
            Client::Bot(_, Verification::Failed) if trusts_addresses => Self::NoUrl,
            Client::Bot(name, _) => Self::of_crawler(catalogue.get(name).or(catalogue.parent(name))),
            Client::Person | Client::Unattributed | Client::Blank(_) => Self::NoUrl,
            Client::Visit(..) | Client::Forged(_) | Client::Unreferred => Self::NoUrl,
        }
    }

    /// Returns what one request proves, going by its User-Agent header alone.
    pub(crate) fn of_header(header: &[u8], catalogue: &Catalogue) -> Self {
        match catalogue.identify(header) {
            Identity::Crawler(crawler) => Self::of_crawler(Some(crawler)),
            _ => Self::NoUrl,
        }
    }

    pub(crate) fn of_export(kind: ExportKind) -> Self {
        if kind.may_list_private_urls() { Self::OrdinaryUrls } else { Self::AnyUrl }
    }

    fn of_crawler(crawler: Option<&Crawler>) -> Self {
        if crawler.is_some_and(|crawler| crawler.follows_links) { Self::AnyUrl } else { Self::NoUrl }
    }

    /// Returns a path, which is public if this proves it.
    #[inline]
    pub(crate) fn applied_to(self, path: &[u8]) -> LoggedPath<'_> {
        LoggedPath::new(path, Publicity(self.covers(path)))
    }

    #[inline]
    fn covers(self, path: &[u8]) -> bool {
        self == Self::AnyUrl || (self == Self::OrdinaryUrls && !url::holds_a_secret(path))
    }
}

/// A path and query as they were logged, secrets included.
#[derive(Clone, Copy)]
pub(crate) struct LoggedPath<'p> {
    bytes: &'p [u8],
    publicity: Publicity,
}

impl<'p> LoggedPath<'p> {
    #[inline]
    pub(crate) fn new(bytes: &'p [u8], publicity: Publicity) -> Self {
        Self { bytes, publicity }
    }

    /// Wraps a public path that the user gave in a sitemap or in a robots.txt.
    pub(crate) fn listed(bytes: &'p [u8]) -> Self {
        Self::new(bytes, Publicity::LISTED)
    }

    /// Returns the whole path, to match rules against. It must not be written anywhere.
    #[inline]
    pub(crate) fn for_matching(self) -> &'p [u8] {
        self.bytes
    }

    #[inline]
    pub(crate) fn publicity(self) -> Publicity {
        self.publicity
    }

    /// Returns the path if it is public. A draft or a fix may name no other.
    #[inline]
    pub(crate) fn if_public(self) -> Option<&'p [u8]> {
        self.publicity.0.then_some(self.bytes)
    }

    /// Returns the path as a report or a snapshot may have it.
    #[inline]
    pub(crate) fn shown(self) -> ShownPath<'p> {
        ShownPath(self.if_public().map_or_else(|| url::mask(self.bytes), Cow::Borrowed))
    }

    /// Returns the whole path for a user who has asked to see secrets too.
    pub(crate) fn unmasked_on_request(self) -> ShownPath<'p> {
        ShownPath(self.bytes.into())
    }
}

/// A path and query that may be written down.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ShownPath<'p>(Cow<'p, [u8]>);

impl ShownPath<'_> {
    #[inline]
    pub(crate) fn into_owned(self) -> ShownPath<'static> {
        ShownPath(self.0.into_owned().into())
    }

    /// Returns the first 48 bytes as numbers, which sort as those bytes do.
    #[inline]
    pub(crate) fn sort_key(&self) -> [u64; 6] {
        let mut start = [[0; 8]; 6];
        let length = self.len().min(48);
        start.as_flattened_mut()[..length].copy_from_slice(&self[..length]);
        start.map(u64::from_be_bytes)
    }

    pub(crate) fn as_str(&self) -> &str {
        std::str::from_utf8(self).expect("an encoded path is ASCII")
    }
}

impl Deref for ShownPath<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

/// Paths that are public on some host, for the places where a path is met apart from its traffic.
///
/// It keeps only a 64-bit hash of each path, under a key that is new in each run. Clones share that key.
#[derive(Clone, Default)]
pub(crate) struct PublicPaths {
    hasher: RandomState,
    hashes: HashSet<u64>,
}

impl PublicPaths {
    /// Adds a path if it is public.
    pub(crate) fn insert(&mut self, path: LoggedPath) {
        self.hashes.extend(path.if_public().map(|bytes| self.hasher.hash_one(bytes)));
    }

    /// Returns the same path, marked public if this set holds it.
    #[inline]
    pub(crate) fn vouch_for<'p>(&self, path: LoggedPath<'p>) -> LoggedPath<'p> {
        let is_known = || !self.hashes.is_empty() && self.hashes.contains(&self.hasher.hash_one(path.bytes));
        LoggedPath::new(path.bytes, Publicity(path.publicity.0 || is_known()))
    }

    /// Returns the path of a referring page. Being a referrer proves nothing, so it is public only if this set holds
    /// it.
    pub(crate) fn referrer<'p>(&self, path: &'p [u8]) -> LoggedPath<'p> {
        self.vouch_for(LoggedPath::new(path, Publicity(false)))
    }
}

impl Traffic {
    /// Returns a URL's path, which is public if any of its clients proves that.
    #[inline]
    pub(crate) fn logged_path<'u>(&self, url: &UrlTraffic<'u>) -> LoggedPath<'u> {
        LoggedPath::new(url.path, Publicity(url.cells.iter().any(|cell| self.proofs[cell.client()].covers(url.path))))
    }

    /// Returns the path of one request, which is public if that request's own client proves it.
    #[inline]
    pub(crate) fn requested_path<'p>(&self, client: ClientId, path: &'p [u8]) -> LoggedPath<'p> {
        self.proofs[client].applied_to(path)
    }

    /// Returns whether every URL that a client requested is public.
    #[inline]
    pub(crate) fn proves_public(&self, client: ClientId) -> bool {
        self.proofs[client] == Proof::AnyUrl
    }

    /// Walks the traffic for the public paths among those URLs that `is_wanted` picks.
    pub(crate) fn public_paths(
        &self,
        cancel: &CancelToken,
        is_wanted: impl Fn(&UrlTraffic) -> bool + Sync,
    ) -> Result<PublicPaths> {
        let empty = PublicPaths::default();
        let new = || PublicPathFinder { traffic: self, is_wanted: &is_wanted, found: empty.clone() };
        Ok(self.walk(Coverage::All, cancel, new)?.found)
    }
}

struct PublicPathFinder<'a> {
    traffic: &'a Traffic,
    is_wanted: &'a (dyn Fn(&UrlTraffic) -> bool + Sync),
    found: PublicPaths,
}

impl Accumulator for PublicPathFinder<'_> {
    fn observe(&mut self, url: &UrlTraffic) {
        if (self.is_wanted)(url) {
            self.found.insert(self.traffic.logged_path(url));
        }
    }

    fn merge(&mut self, other: Self) {
        self.found.hashes.extend(other.found.hashes);
    }
}
