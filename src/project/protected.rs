//! Reads the URLs that must stay crawlable from exports and sitemaps.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::error::{Error, Result};
use crate::base::setting::Setting;
use crate::read::format::{Field, Record, RecordKind};
use crate::read::input::Inputs;
use crate::read::scan::{Sink, Stream};
use crate::read::warning::Warning;
use crate::traffic::ReadOptions;
use crate::url;

/// A URL's clicks stop adding up here, so that the sum over all URLs cannot overflow.
const CLICK_LIMIT: u64 = 1 << 36;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ProtectedUrl {
    /// The host, which is empty if the list names none.
    pub host: String,
    /// The percent-encoded path and query.
    pub path: Vec<u8>,
}

/// URLs that must stay crawlable, with their clicks, their hreflang alternates and their images.
#[derive(Clone, Debug, Default)]
pub struct Protected {
    /// Each URL with its clicks, or with 0 if its file has no clicks.
    pub(crate) urls: BTreeMap<ProtectedUrl, u64>,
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
        own.hints.weigh_by_visits = true;
        let (readers, scanned) = own.scan(inputs, ProtectedSink::default)?;
        if let Some(damage) = scanned.damage.first() {
            return Err(Error::options(damage.clone()));
        }
        let mut all = Self { warnings: scanned.warnings, ..Self::default() };
        for reader in readers {
            all.merge(reader.read);
        }
        all.alternates.sort();
        all.alternates.dedup();
        Ok(all)
    }

    /// Returns what a user should know about how the files were read.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Returns the URLs, their alternates and their images. A URL can come more than once.
    pub(crate) fn all(&self) -> impl Iterator<Item = &ProtectedUrl> {
        self.urls.keys().chain(self.alternates.iter().flatten()).chain(&self.images)
    }

    /// Adds the URLs of `other`, but not its warnings.
    pub(crate) fn merge(&mut self, other: Self) {
        for (url, clicks) in other.urls {
            self.add(url, clicks);
        }
        self.alternates.extend(other.alternates);
        self.images.extend(other.images);
    }

    pub(super) fn add(&mut self, url: ProtectedUrl, clicks: u64) {
        let held = self.urls.entry(url).or_default();
        *held = held.saturating_add(clicks).min(CLICK_LIMIT);
    }
}

/// The protected URLs that one thread has read.
#[derive(Default)]
struct ProtectedSink {
    read: Protected,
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
        self.read.images.extend(record.images().map(url_at));
        let mut set: Vec<_> = record.alternates().map(url_at).collect();
        if !set.is_empty() {
            set.push(own.clone());
            set.sort();
            set.dedup();
            self.read.alternates.push(set);
        }
        let clicks = if stream.format.weight_column.is_some() { record.weight() } else { 0 };
        self.read.add(own, clicks);
    }

    fn stored(&mut self, stream: &Stream, _: u64, _: &[u8]) {
        self.refuse(stream, "a snapshot");
    }

    fn check(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }
}
