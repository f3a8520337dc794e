//! The parts that show how far the reading is, and how each file was read.

use super::html;
use crate::base::sort::CollectSorted;
use crate::base::wording::{count, list, printable, size};
use crate::read::scan::Source;
use crate::render::html::names::ShortNames;
use crate::render::html::sections::source_grid;
use crate::traffic::Traffic;

const MOST_SOURCES: usize = 200;

/// Returns a bar of the bytes that have been read.
pub(crate) fn progress(done: u64, total: u64) -> String {
    let done = done.min(total);
    format!(r#"<p><progress value="{done}" max="{total}"></progress> Reading: {} of {}</p>"#, size(done), size(total))
}

/// Lists each file with its format and its lines.
pub(crate) fn sources(traffic: &Traffic) -> String {
    html(&source_grid(traffic.sources(), &ShortNames::default(), MOST_SOURCES))
}

/// Says what the sources of one file or folder were taken for or, if it has none yet, how large it is.
pub(crate) fn taken_for(sources: &[&Source], files: usize, bytes: u64) -> String {
    let (skipped, read): (Vec<&Source>, Vec<&Source>) = sources.iter().partition(|source| source.skipped.is_some());
    let kinds = read.iter().filter_map(|source| source.taken_for.as_ref()).sorted_distinct();
    let lines = count(read.iter().map(|source| source.lines).sum(), "line");
    let text = match (&read[..], &skipped[..]) {
        ([], []) if files == 1 => size(bytes),
        ([], []) => format!("{}, {}", count(files as u64, "file"), size(bytes)),
        ([], [only]) => format!("not used, as {}", only.skipped.as_deref().unwrap_or_default()),
        ([], _) => "not used, as it holds no traffic".into(),
        (_, []) => format!("{}, {lines}", list(kinds, 3)),
        _ => format!("{}, {lines}; {} not used", list(kinds, 3), count(skipped.len() as u64, "other file")),
    };
    printable(&text)
}
