//! A button of the workbench, and the changes to the draft that it stands for.

use askama::Template;
use serde::Serialize;

#[derive(Template)]
#[template(path = "action.html")]
pub(super) enum Action {
    /// `splices` is JSON. They fit only the text that they were worked out for.
    #[template(block = "edit")]
    Edit { label: &'static str, splices: String },
    /// The lint fixes take proofs, so they are worked out at the click.
    #[template(block = "tidy")]
    Tidy,
}

/// Some lines of a text, and those to put in their place.
#[derive(Serialize)]
pub(super) struct Splice<'t> {
    /// Counted from 0.
    pub start: usize,
    pub removed: usize,
    pub lines: Vec<&'t str>,
}

impl Action {
    /// The splices are in the order of the text.
    pub(super) fn edit(label: &'static str, splices: &[Splice]) -> Self {
        Self::Edit { label, splices: serde_json::to_string(splices).expect("numbers and strings are JSON") }
    }

    /// The edit that turns one text into another.
    pub(super) fn between(label: &'static str, old: &str, new: &str) -> Self {
        let [old, new] = [old, new].map(|text| text.split('\n').collect::<Vec<_>>());
        let [old_bytes, new_bytes] =
            [&old, &new].map(|lines| lines.iter().map(|line| line.as_bytes()).collect::<Vec<_>>());
        let operations = crate::base::line_diff::between(&old_bytes, &new_bytes);
        let mut splices = Vec::new();
        let mut start = 0;
        for operation in operations {
            let removed = operation.old_range().len();
            if operation.tag() != similar::DiffTag::Equal {
                splices.push(Splice { start, removed, lines: new[operation.new_range()].to_vec() });
            }
            start += removed;
        }
        Self::edit(label, &splices)
    }
}
