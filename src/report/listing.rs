//! The draft itself, line by line, as a diff against its baseline.

use similar::{Algorithm, DiffTag};

use super::Count;
use crate::robots::{Directive, GroupId, Line, Robots};

#[derive(Clone, Debug, Default)]
pub(crate) struct Listing {
    pub lines: Vec<ListedLine>,
    /// Each crawler that was seen, with the groups that it reads.
    pub readers: Vec<(String, Vec<GroupId>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edit {
    Kept,
    Added,
    Removed,
}

#[derive(Clone, Debug)]
pub(crate) struct ListedLine {
    pub edit: Edit,
    /// In the draft; for a removed line, in the baseline.
    pub number: u32,
    pub text: String,
    pub is_user_agent: bool,
    /// The draft's group that it stands in.
    pub group: Option<GroupId>,
    /// The URLs for which it decides the most requests.
    pub top: Vec<Count>,
}

impl Listing {
    pub(crate) fn lines(draft: &Robots, baseline: Option<&Robots>) -> Vec<ListedLine> {
        let baseline = baseline.unwrap_or(draft);
        let [old, new] =
            [baseline, draft].map(|file| file.lines.iter().map(|line| line.raw.trim_ascii()).collect::<Vec<_>>());
        let listed = |edit, line: &Line| ListedLine {
            edit,
            number: line.number,
            text: crate::url::text(&line.raw),
            is_user_agent: line.directive == Directive::UserAgent,
            group: if edit == Edit::Removed { None } else { draft.group_at(line.number) },
            top: Vec::new(),
        };
        let mut lines = Vec::new();
        for operation in similar::capture_diff_slices(Algorithm::Patience, &old, &new) {
            let (tag, old, new) = operation.as_tag_tuple();
            if tag != DiffTag::Equal {
                lines.extend(baseline.lines[old].iter().map(|line| listed(Edit::Removed, line)));
            }
            let edit = if tag == DiffTag::Equal { Edit::Kept } else { Edit::Added };
            lines.extend(draft.lines[new].iter().map(|line| listed(edit, line)));
        }
        lines
    }
}
