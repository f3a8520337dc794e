//! URLs that must stay crawlable, read from exports and sitemaps.

use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::format::{Hints, Record};
use crate::input::Inputs;
use crate::scan::{Sink, Stream};
use crate::traffic::ReadOptions;
use crate::url;

/// A host, which may be empty, and an encoded path.
pub(crate) type Address = (String, Vec<u8>);

/// URLs that must stay crawlable, with their clicks and their hreflang alternates.
#[derive(Clone, Debug, Default)]
pub struct Protected {
    /// Each with its clicks, or 0 where the file has none.
    pub(crate) urls: BTreeMap<Address, u64>,
    /// Each set of translations, sorted.
    pub(crate) alternates: Vec<Vec<Address>>,
    warnings: Vec<String>,
}

#[derive(Default)]
struct Reader(Protected, Option<Error>);

impl Protected {
    /// Reads exports, URL lists and sitemaps. A column of clicks or visits is found by its name.
    /// Of `options`, only the encoding and the folder for temporary files apply.
    pub fn read(inputs: &Inputs, options: &ReadOptions) -> Result<Self> {
        let mut own = ReadOptions::default();
        own.temp_dir = options.temp_dir.clone();
        own.hints = Hints::default();
        (own.hints.encoding, own.hints.weigh_by_visits) = (options.hints.encoding, true);
        let (readers, scanned) = own.scan(inputs, Reader::default)?;
        if let Some(damage) = scanned.damage.first() {
            return Err(Error::Options(damage.clone()));
        }
        let mut all = Self { warnings: scanned.warnings, ..Self::default() };
        for Reader(part, _) in readers {
            part.urls.into_iter().for_each(|(address, clicks)| all.add(address, clicks));
            all.alternates.extend(part.alternates);
        }
        all.alternates.sort();
        all.alternates.dedup();
        Ok(all)
    }

    /// What a user should know about how the files were read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn add(&mut self, address: Address, clicks: u64) {
        let held = self.urls.entry(address).or_default();
        *held = (*held + clicks).min(1 << 36);
    }
}

impl Sink for Reader {
    fn record(&mut self, stream: &Stream, _: u64, record: &Record) {
        let own = (url::host(record.host), record.path.to_vec());
        let alternates = record.alternates.split(|&byte| byte == b'\t').filter(|address| !address.is_empty());
        let mut set: Vec<Address> = alternates.map(|address| (url::host(address), url::path_of(address))).collect();
        if !set.is_empty() {
            set.push(own.clone());
            set.sort();
            set.dedup();
            self.0.alternates.push(set);
        }
        self.0.add(own, if stream.format.weight_column.is_some() { record.weight } else { 0 });
    }

    fn stored(&mut self, stream: &Stream, _: u64, _: &[u8]) {
        self.1.get_or_insert_with(|| {
            Error::input(&stream.name, "--protect takes an export or a sitemap, and this is a snapshot")
        });
    }

    fn check(&mut self) -> Result<()> {
        self.1.take().map_or(Ok(()), Err)
    }
}
