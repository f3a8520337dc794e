//! The draft itself, line by line, as a diff against its baseline.

use similar::{Algorithm, DiffTag};

use super::Count;
use crate::robots::{Line, Robots};

#[derive(Clone, Debug, Default)]
pub(crate) struct Listing {
    pub lines: Vec<ListedLine>,
    /// Each crawler that was seen, with the groups that it reads.
    pub readers: Vec<(String, Vec<usize>)>,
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
    /// The draft's group that it stands in.
    pub group: Option<usize>,
    /// The URLs for which it decides the most requests.
    pub top: Vec<Count>,
}

impl Listing {
    pub(crate) fn lines(draft: &Robots, baseline: Option<&Robots>) -> Vec<ListedLine> {
        let baseline = baseline.unwrap_or(draft);
        let [old, new] =
            [baseline, draft].map(|file| file.lines.iter().map(|line| line.raw.trim_ascii()).collect::<Vec<_>>());
        let listed = |edit, line: &Line| {
            let started = draft.groups.partition_point(|group| group.agents[0].line <= line.number);
            let group = started.checked_sub(1).filter(|_| edit != Edit::Removed);
            ListedLine { edit, number: line.number, text: crate::url::text(&line.raw), group, top: Vec::new() }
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
