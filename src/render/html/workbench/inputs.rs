//! The parts that show how far the reading is, and how each file was read.

use std::collections::BTreeSet;

use askama::Template;

use super::html;
use crate::base::wording::{count, list, printable, size};
use crate::read::scan::Source;
use crate::read::warning::Warning;
use crate::render::grid::Grid;
use crate::render::html::names::ShortNames;
use crate::render::html::sections::source_grid;
use crate::render::overview::damage_line;
use crate::traffic::Traffic;

const MOST_SOURCES: usize = 200;

#[derive(Template)]
#[template(path = "workbench/inputs.html")]
struct SourcesView<'v> {
    grid: Grid,
    damage: &'v [String],
    warnings: Vec<String>,
}

/// Returns a bar of the bytes that have been read.
pub(crate) fn progress(done: u64, total: u64) -> String {
    let done = done.min(total);
    format!(r#"<p><progress value="{done}" max="{total}"></progress> Reading: {} of {}</p>"#, size(done), size(total))
}

/// Lists each file with its format and its lines, and what went wrong in reading them.
pub(crate) fn sources(traffic: &Traffic, word: fn(&Warning) -> String) -> String {
    let grid = source_grid(traffic.sources(), &ShortNames::default(), MOST_SOURCES);
    html(&SourcesView { grid, damage: traffic.damage(), warnings: traffic.warnings().iter().map(word).collect() })
}

/// Returns a phrase such as `read as combined`, which stands for the whole table of files.
pub(crate) fn formats(traffic: &Traffic) -> String {
    let used = traffic.sources().iter().filter(|source| source.skipped.is_none());
    let formats: BTreeSet<&String> = used.filter_map(Source::kind).collect();
    printable(&format!("read as {}", list(formats, 3)))
}

pub(crate) fn protected(urls: usize) -> String {
    format!("<p>The pages to protect are {}.</p>", count(urls as u64, "URL"))
}

/// Returns a phrase such as `1.5 MB` or `12 files, 1.5 MB`.
pub(crate) fn weight(files: usize, bytes: u64) -> String {
    if files == 1 { size(bytes) } else { format!("{}, {}", count(files as u64, "file"), size(bytes)) }
}
