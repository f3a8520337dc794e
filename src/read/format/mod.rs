//! How a file is laid out, and the one reader that turns its chunks into records.
//!
//! A [`Layout`] describes a line as fixed text and values. Text logs, tables and the usual lines of a JSON log are all
//! read by their layouts. The [`Syntax`] says how to read a line that fits none.

mod cells;
mod dialect;
mod escape;
mod export;
mod field;
mod hints;
mod indexing;
mod json;
mod layout;
mod names;
mod number;
mod plan;
mod read;
mod skip;
mod table;
mod target;
mod template;
mod time;
mod wrapper;

use std::borrow::Cow;

pub(crate) use cells::{Cells, row_length, trim};
pub(crate) use dialect::Dialect;
pub(crate) use escape::Escape;
pub(crate) use export::{ClickKind, ExportKind, ListKind, SideTable, TableLimit};
pub(crate) use field::{Field, OPTION_NAMES, RankedField, is_blank_or_null};
pub use hints::{Hints, InputFormat};
pub(crate) use indexing::Indexing;
pub(crate) use json::{JsonWalker, KeyMeanings};
pub(crate) use layout::{LONGEST_AGENT, Layout, Quoting, ValueSpec, is_cut_in_comment};
pub(crate) use names::{LOOSE, is_about_others, meaning_of_ending, normal, usual_meaning};
pub(crate) use number::{count, digits, visits};
pub(crate) use read::{LateValue, Parsed, Record, RecordTally, is_error_line, is_rotation_notice};
pub(crate) use skip::Skip;
pub(crate) use table::TableSchema;
pub(crate) use target::{appended_text, is_url, split_request};
pub(crate) use template::{variable_for, variable_meaning};
pub(crate) use time::TimeParser;
pub(crate) use wrapper::Wrapper;

/// The last column of a snapshot's header is this, then the format's version. Every version keeps to that.
pub(crate) const SNAPSHOT_MARK: &str = "robolog_snapshot_";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum RecordKind {
    #[default]
    Requests,
    Urls,
    Snapshot,
}

#[derive(Clone, Default)]
pub(crate) struct Format {
    pub name: String,
    pub content: RecordKind,
    /// What the file is taken for, if its records are URLs.
    pub export: ExportKind,
    /// The column or key that URLs come from, where robolog chose one.
    pub url_column: Option<String>,
    pub weight_column: Option<String>,
    /// Each field that a named or numbered column gives, with that column.
    pub columns: Vec<(Field, String)>,
    /// The wrappers around each line, outermost first.
    pub wrappers: Vec<Wrapper>,
    /// The layouts. A line is read by the first that it fits.
    pub layouts: Vec<Layout>,
    pub syntax: Syntax,
    pub dialect: Dialect,
    /// Lines up to this one are titles or a header.
    pub header_line: u64,
}

/// How a line that fits no layout is read.
#[derive(Clone, Default)]
pub(crate) enum Syntax {
    /// The line is read by a layout after all, if some value may hold the text that should end it.
    #[default]
    Text,
    /// The line is not read. A header says what the lines after it are.
    W3c,
    Json(KeyMeanings),
    Table(TableSchema),
    List,
    /// The line is a row from [`crate::read::input::sitemap_rows`].
    Sitemap,
}

impl Format {
    pub(crate) fn new(name: &str, content: RecordKind, syntax: Syntax) -> Self {
        let dialect = Dialect { must_be_utf8: content == RecordKind::Urls, ..Dialect::default() };
        Self { name: name.into(), content, syntax, dialect, ..Self::default() }
    }

    /// Returns whether the lines that the format was recognised from have a place for a field.
    pub(crate) fn has(&self, field: Field) -> bool {
        let mut needed = self.layouts.iter().filter(|layout| !layout.is_spare);
        needed.any(|layout| layout.has(field)) || self.columns.iter().any(|column| column.0 == field)
    }

    pub(crate) fn wrap(&mut self, wrapper: Wrapper) {
        self.name = format!("{} in {}", self.name, wrapper.name());
        self.wrappers.insert(0, wrapper);
    }

    /// Returns whether a line is in a layout just as it stands. This is quick, and a line that is not may still be read.
    pub(crate) fn fits_a_layout(&self, line: &[u8]) -> bool {
        let inner = self.wrappers.iter().fold(Cow::from(line), |line, wrapper| wrapper.inside(&line).into());
        self.layouts.iter().any(|layout| layout.fits(&inner))
    }

    pub(crate) fn whole_records(&self, text: &[u8]) -> usize {
        match &self.syntax {
            Syntax::Table(table) => cells::whole_rows(text, table.delimiter),
            _ => memchr::memrchr(b'\n', text).map_or(0, |at| at + 1),
        }
    }
}
