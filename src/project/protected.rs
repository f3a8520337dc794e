//! Reads the URLs that must stay crawlable from exports and sitemaps.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Add;

use crate::base::error::{Error, Result};
use crate::base::setting::Setting;
use crate::base::sort::StableSort;
use crate::read::format::{Field, Record, RecordKind};
use crate::read::input::Inputs;
use crate::read::scan::{Sink, SourceId, Stream};
use crate::read::warning::Warning;
use crate::traffic::{Engine, ListedBy, LoggedPath, Proof, Publicity, ReadOptions};
use crate::url;

/// A URL's clicks stop adding up here, so that the sum over all URLs cannot overflow.
const CLICK_LIMIT: u64 = 1 << 36;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ProtectedUrl {
    /// The host, which is empty if the list names none.
    pub host: String,
    /// The percent-encoded path and query.
    pub path: Vec<u8>,
}

/// What the files say of a protected URL.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Protection {
    /// The clicks from each [`Engine`].
    clicks: [u64; 2],
    /// Whether Bing's export lists the URL, so that it must stay open to bingbot too.
    pub is_for_bing: bool,
    pub is_in_sitemap: bool,
    /// Whether the path may have lost its final slash, so that both forms must stay open.
    pub may_lack_slash: bool,
    pub publicity: Publicity,
}

impl Protection {
    /// Returns the protection of an alternate that only the links of a sitemap name.
    pub(crate) fn of_alternate() -> Self {
        Self { publicity: Publicity::LISTED, ..Self::default() }
    }

    pub(crate) fn clicks(&self) -> u64 {
        self.clicks.iter().sum()
    }

    pub(super) fn add_clicks(&mut self, engine: Engine, clicks: u64) {
        let held = &mut self.clicks[engine as usize];
        *held = held.saturating_add(clicks).min(CLICK_LIMIT);
    }

    pub(super) fn note_listing(&mut self, kind: ListedBy) {
        self.is_for_bing |= kind == ListedBy::Clicks(Engine::Bing);
        self.is_in_sitemap |= kind == ListedBy::Sitemap;
    }

    /// Takes in what other rows say. `join` gives an engine's clicks from the two figures.
    fn merge(&mut self, other: Self, join: fn(u64, u64) -> u64) {
        self.clicks = [0, 1].map(|engine| join(self.clicks[engine], other.clicks[engine]).min(CLICK_LIMIT));
        self.is_for_bing |= other.is_for_bing;
        self.is_in_sitemap |= other.is_in_sitemap;
        self.may_lack_slash |= other.may_lack_slash;
        self.publicity = self.publicity.max(other.publicity);
    }
}

/// URLs that must stay crawlable, with their clicks, their hreflang alternates and their images.
#[derive(Clone, Debug, Default)]
pub struct Protected {
    pub(crate) urls: BTreeMap<ProtectedUrl, Protection>,
    /// The sets of URLs that are translations of each other. Each set is sorted.
    pub(crate) alternates: Vec<Vec<ProtectedUrl>>,
    /// The images that sitemaps list for their pages.
    pub(crate) images: BTreeSet<ProtectedUrl>,
    warnings: Vec<Warning>,
}

impl Protected {
    /// Reads exports, URL lists and sitemaps. A column of clicks or visits is found by its name.
    /// Of `options`, only the encoding, the folder for temporary files and `cancel` apply.
    pub fn read(inputs: &Inputs, options: &ReadOptions) -> Result<Self> {
        let mut own = ReadOptions::default();
        own.temp_dir = options.temp_dir.clone();
        own.cancel = options.cancel.clone();
        own.hints.encoding = options.hints.encoding;
        let (readers, scanned) = own.scan(inputs, ProtectedSink::default)?;
        if let Some(damage) = scanned.damage.first() {
            return Err(Error::options(damage.clone()));
        }
        let mut all = Self { warnings: scanned.warnings, ..Self::default() };
        let mut by_file: BTreeMap<_, Protection> = BTreeMap::new();
        for reader in readers {
            all.merge(reader.links);
            reader.by_file.into_iter().for_each(|(key, more)| by_file.entry(key).or_default().merge(more, u64::add));
        }
        by_file.into_iter().for_each(|((url, _), protection)| all.add(url, protection));
        all.alternates.stable_sort();
        all.alternates.dedup();
        Ok(all)
    }

    /// Returns what a user should know about how the files were read.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Returns the URLs, their alternates and their images, each with its path. A URL can come more than once.
    pub(crate) fn all(&self) -> impl Iterator<Item = (&ProtectedUrl, LoggedPath<'_>)> {
        let listed = self.urls.iter().map(|(url, protection)| (url, LoggedPath::new(&url.path, protection.publicity)));
        let linked = self.alternates.iter().flatten().chain(&self.images);
        listed.chain(linked.map(|url| (url, LoggedPath::listed(&url.path))))
    }

    /// Adds the URLs of `other`, but not its warnings.
    pub(crate) fn merge(&mut self, other: Self) {
        for (url, protection) in other.urls {
            self.add(url, protection);
        }
        self.alternates.extend(other.alternates);
        self.images.extend(other.images);
    }

    /// Adds what one file says of a URL. Files overlap, so of their figures the highest counts.
    pub(super) fn add(&mut self, url: ProtectedUrl, protection: Protection) {
        self.urls.entry(url).or_default().merge(protection, u64::max);
    }
}

/// The protected URLs that one thread has read.
#[derive(Default)]
struct ProtectedSink {
    by_file: BTreeMap<(ProtectedUrl, SourceId), Protection>,
    /// The alternates and the images.
    links: Protected,
    failure: Option<Error>,
}

impl ProtectedSink {
    fn refuse(&mut self, stream: &Stream, what: &str) {
        let cause = || format!("protected URLs must come from an export or a sitemap, and this is {what}");
        self.failure.get_or_insert_with(|| Error::input(&stream.name, cause()).see(&[Setting::Protected]));
    }
}

impl Sink for ProtectedSink {
    fn record(&mut self, stream: &Stream, _: u64, record: Record) {
        // A protected URL counts as public, so a log is refused: it holds URLs that only visitors know. A list of URLs in
        // JSON has the same kind of content as a log, so only the fields of a request tell the two apart.
        let shows_a_request = [Field::Agent, Field::Request, Field::Client, Field::Method]
            .into_iter()
            .any(|field| stream.format.has(field));
        if stream.format.content == RecordKind::Requests && shows_a_request {
            return self.refuse(stream, "a log");
        }
        let own = ProtectedUrl { host: url::host(record.host()), path: record.path().to_vec() };
        let url_at = |address| ProtectedUrl { host: url::host(address), path: url::path_of(address) };
        self.links.images.extend(record.images().map(url_at));
        let mut set: Vec<_> = record.alternates().map(url_at).collect();
        if !set.is_empty() {
            set.push(own.clone());
            set.stable_sort();
            set.dedup();
            self.links.alternates.push(set);
        }
        let kind = stream.format.export;
        let protection = self.by_file.entry((own, stream.id)).or_default();
        let proof =
            if stream.format.content == RecordKind::Urls { Proof::of_export(kind) } else { Proof::OrdinaryUrls };
        protection.publicity = proof.applied_to(record.path()).publicity();
        protection.note_listing(ListedBy::of(kind, record));
        protection.add_clicks(Engine::of(kind), record.clicks().unwrap_or(0));
        protection.may_lack_slash |= kind.drops_slashes && url::may_lack_final_slash(record.path());
    }

    fn stored(&mut self, stream: &Stream, _: u64, _: &[u8]) {
        self.refuse(stream, "a snapshot");
    }

    fn check(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }
}
