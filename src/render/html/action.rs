//! A button of the workbench, and the edits to the draft that it makes.

use askama::Template;

use super::workbench::text_of;
use crate::base::line_diff;
use crate::rules::robots::LineEdit;

#[derive(Template)]
#[template(path = "action.html")]
pub(super) struct Action {
    label: String,
    /// A list of [`LineEdit`]s as JSON. The edits fit only the text that they were worked out for.
    splices: String,
}

impl Action {
    /// Returns a button that makes `edits`, which must be in the order of the text.
    fn edit(label: impl Into<String>, edits: &[LineEdit<String>]) -> Self {
        Self { label: label.into(), splices: serde_json::to_string(edits).expect("numbers and strings are JSON") }
    }

    /// Returns a button that carries out a fix and says what it does, unless the fix has no edits.
    pub fn of_fix(edits: Vec<LineEdit>) -> Option<Self> {
        let first = edits.first()?;
        let label = match edits.iter().find(|edit| edit.removed > 0) {
            Some(edit) if edit.lines.iter().all(|line| line.starts_with(b"#")) => {
                format!("Remove line {}", edit.start + 1)
            }
            Some(edit) => format!("Change line {}", edit.start + 1),
            None if edits.len() == 1 && first.lines.len() == 1 => "Add the line".into(),
            None => "Add the lines".into(),
        };
        let as_text = |LineEdit { start, removed, lines }: LineEdit| LineEdit {
            start,
            removed,
            lines: lines.iter().map(|line| text_of(line)).collect(),
        };
        Some(Self::edit(label, &edits.into_iter().map(as_text).collect::<Vec<_>>()))
    }

    /// Returns a button that turns one text into another.
    pub fn between(label: &str, old: &str, new: &str) -> Self {
        let [old, new] = [old, new].map(|text| text.split('\n').collect::<Vec<_>>());
        let [old_bytes, new_bytes] =
            [&old, &new].map(|lines| lines.iter().map(|line| line.as_bytes()).collect::<Vec<_>>());
        let mut edits = Vec::new();
        let mut start = 0;
        for operation in line_diff::between(&old_bytes, &new_bytes) {
            let removed = operation.old_range().len();
            if operation.tag() != similar::DiffTag::Equal {
                edits.push(LineEdit {
                    start,
                    removed,
                    lines: new[operation.new_range()].iter().map(|&line| line.into()).collect(),
                });
            }
            start += removed;
        }
        Self::edit(label, &edits)
    }
}
