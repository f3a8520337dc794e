//! A chunk to borrowed records. There is one file for each family of formats.

mod assemble;
mod cells;
mod combined;
mod escape;
mod field;
mod hints;
mod json;
mod number;
mod parser;
mod plain;
mod proxy;
mod recognise;
mod record;
mod table;
mod target;
mod template;
mod time;
mod vendor;
mod w3c;
mod words;
mod wrapper;

pub(crate) use field::Field;
pub use hints::{Hints, InputFormat};
pub(crate) use number::digits;
pub(crate) use parser::Parsed;
pub(crate) use recognise::{Unrecognised, recognise};
pub(crate) use record::{Record, Skip};
pub(crate) use time::Clock;

/// The last column of a snapshot's header is this, then the format's version. Every version keeps to that.
pub(crate) const SNAPSHOT_MARK: &str = "robolog_snapshot_";

/// What the records of a file are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Requests,
    Urls,
    Snapshot,
}

/// How one file is read.
#[derive(Clone, Debug)]
pub(crate) struct Format {
    /// What a report calls it.
    pub name: String,
    pub content: Content,
    /// The column or key that URLs come from, where robolog chose one.
    pub url_column: Option<String>,
    pub weight_column: Option<String>,
    wrapping: wrapper::Wrapping,
    layout: Layout,
    dialect: record::Dialect,
}

#[derive(Clone, Debug)]
enum Layout {
    Combined(combined::Flavour),
    Alb,
    S3,
    Envoy,
    Haproxy,
    W3c,
    Template(template::Template),
    Json(json::Layout),
    Table(table::Table),
    /// One URL a line, after this many lines of titles.
    List(u64),
    /// What [`crate::input::sitemap_rows`] writes.
    Sitemap,
    Snapshot,
}

impl Format {
    fn new(name: &str, content: Content, layout: Layout) -> Self {
        let dialect = record::Dialect { must_be_utf8: content == Content::Urls, ..Default::default() };
        let (url_column, weight_column, wrapping) = Default::default();
        Self { name: name.into(), content, url_column, weight_column, wrapping, layout, dialect }
    }

    pub(crate) fn sitemap() -> Self {
        Self::new("sitemap", Content::Urls, Layout::Sitemap)
    }

    /// Whether one request can be several rows.
    pub(crate) fn repeats_requests(&self) -> bool {
        matches!(self.layout, Layout::Json(json::Layout { vendor: Some(vendor) }) if vendor.name == vendor::VERCEL)
    }

    /// The length of the whole records at the start of `text`.
    pub(crate) fn whole_records(&self, text: &[u8]) -> usize {
        match &self.layout {
            Layout::Table(table) if memchr::memchr(b'"', text).is_some() => {
                let mut length = 0;
                while let Some(row) = cells::row_length(&text[length..], table.delimiter) {
                    length += row;
                }
                length
            }
            _ => memchr::memrchr(b'\n', text).map_or(0, |at| at + 1),
        }
    }

    /// The header that the lines after this chunk are read by, if the chunk changes it.
    pub(crate) fn header_after<'c>(&self, chunk: &'c [u8]) -> Option<&'c [u8]> {
        matches!(self.layout, Layout::W3c).then(|| w3c::last_header(chunk)).flatten()
    }
}
