//! How far the reading is, and how each file was read.

use std::collections::BTreeSet;

use askama::Template;

use super::html;
use crate::base::wording::{count, list, printable, size};
use crate::read::warning::Warning;
use crate::render::grid::Grid;
use crate::render::html::names::ShortNames;
use crate::render::html::sections::source_grid;
use crate::render::overview::damage_line;
use crate::traffic::Traffic;

const MOST_SOURCES: usize = 200;

#[derive(Template)]
#[template(path = "workbench/inputs.html")]
enum InputsPart<'p> {
    #[template(block = "progress")]
    Progress { done: u64, total: u64 },
    #[template(block = "protected")]
    Protected { urls: u64 },
    #[template(block = "sources")]
    Sources { grid: Grid, damage: &'p [String], warnings: Vec<String> },
}

/// A bar of the bytes that have been read.
pub(crate) fn progress(done: u64, total: u64) -> String {
    html(&InputsPart::Progress { done: done.min(total), total })
}

/// Each file with its format and its lines, and what went wrong in reading them.
pub(crate) fn sources(traffic: &Traffic, word: fn(&Warning) -> String) -> String {
    let grid = source_grid(traffic.sources(), &ShortNames::default(), MOST_SOURCES);
    html(&InputsPart::Sources {
        grid,
        damage: traffic.damage(),
        warnings: traffic.warnings().iter().map(word).collect(),
    })
}

/// `read as combined`, for a line that stands for the whole table.
pub(crate) fn formats(traffic: &Traffic) -> String {
    let used = traffic.sources().iter().filter(|source| source.skipped.is_none());
    let formats: BTreeSet<&String> = used.filter_map(|source| source.format.as_ref()).collect();
    printable(&format!("read as {}", list(formats, 3)))
}

/// How many URLs are protected.
pub(crate) fn protected(urls: usize) -> String {
    html(&InputsPart::Protected { urls: urls as u64 })
}

/// `1.5 MB`, or `12 files, 1.5 MB`.
pub(crate) fn weight(files: usize, bytes: u64) -> String {
    if files == 1 { size(bytes) } else { format!("{}, {}", count(files as u64, "file"), size(bytes)) }
}
