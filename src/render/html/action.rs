//! A button of the workbench, and the edits to the draft that it makes.

use askama::Template;

use crate::base::line_diff;
use crate::rules::robots::LineEdit;

#[derive(Template)]
#[template(path = "action.html")]
pub(super) enum Action {
    /// `splices` is a list of [`LineEdit`]s as JSON. The edits fit only the text that they were worked out for.
    #[template(block = "edit")]
    Edit { label: &'static str, splices: String },
    /// Runs [`fix`](crate::fix()). Its proofs take time, so its edits are not worked out before the click.
    #[template(block = "tidy")]
    Tidy,
}

impl Action {
    /// Returns a button that makes `edits`, which must be in the order of the text.
    pub fn edit(label: &'static str, edits: &[LineEdit<&str>]) -> Self {
        Self::Edit { label, splices: serde_json::to_string(edits).expect("numbers and strings are JSON") }
    }

    /// Returns a button that turns one text into another.
    pub fn between(label: &'static str, old: &str, new: &str) -> Self {
        let [old, new] = [old, new].map(|text| text.split('\n').collect::<Vec<_>>());
        let [old_bytes, new_bytes] =
            [&old, &new].map(|lines| lines.iter().map(|line| line.as_bytes()).collect::<Vec<_>>());
        let mut edits = Vec::new();
        let mut start = 0;
        for operation in line_diff::between(&old_bytes, &new_bytes) {
            let removed = operation.old_range().len();
            if operation.tag() != similar::DiffTag::Equal {
                edits.push(LineEdit { start, removed, lines: new[operation.new_range()].to_vec() });
            }
            start += removed;
        }
        Self::edit(label, &edits)
    }
}
