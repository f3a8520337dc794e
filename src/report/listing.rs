//! The draft, line by line, as a diff against its baseline.

use similar::DiffTag;

use super::Count;
use crate::base::line_diff;
use crate::rules::robots::{Directive, GroupId, Line, Robots};

#[derive(Clone, Debug)]
pub(crate) struct Listing {
    pub lines: Vec<ListedLine>,
    pub readers: Vec<GroupReader>,
}

/// A crawler, with the groups that it reads in each file.
#[derive(Clone, Debug)]
pub(crate) struct GroupReader {
    pub name: String,
    pub groups: Vec<GroupId>,
    pub baseline_groups: Vec<GroupId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edit {
    Kept,
    Added,
    Removed,
}

/// A line of the diff. Its number and its group are the baseline's if it was removed, and else the draft's.
#[derive(Clone, Debug)]
pub(crate) struct ListedLine {
    pub edit: Edit,
    pub number: u32,
    pub text: String,
    pub directive: Directive,
    pub group: Option<GroupId>,
    /// How many requested URLs the line decides.
    pub urls: u64,
    /// The busiest URLs that the line decides.
    pub top: Vec<Count>,
    /// What a removed rule decides in the baseline, with the busiest crawler first.
    pub formerly: Option<Vec<FormerDecision>>,
}

/// What a rule of the baseline decides for one crawler, and what the draft makes of those requests.
#[derive(Clone, Debug)]
pub(crate) struct FormerDecision {
    pub crawler: String,
    pub requests: u64,
    pub landings: Option<u64>,
    pub newly_allowed: u64,
    pub newly_blocked: u64,
}

impl Listing {
    pub(crate) fn lines(draft: &Robots, baseline: Option<&Robots>) -> Vec<ListedLine> {
        let baseline = baseline.unwrap_or(draft);
        // A block that was added to the draft stands at its end, and must not seem to have moved there.
        let was_added =
            |line: &&Line| draft.added_blocks().any(|block| baseline.manager_of(line.number) == Some(block.manager));
        let old_lines: Vec<&Line> = baseline.lines.iter().filter(|line| !was_added(line)).collect();
        let old: Vec<&[u8]> = old_lines.iter().map(|line| line.raw.trim_ascii()).collect();
        let new: Vec<&[u8]> = draft.own_lines().iter().map(|line| line.raw.trim_ascii()).collect();
        let listed = |edit, file: &Robots, line: &Line| ListedLine {
            edit,
            number: line.number,
            text: crate::url::text(&line.raw),
            directive: line.directive,
            group: file.group_at(line.number),
            urls: 0,
            top: Vec::new(),
            formerly: None,
        };
        let mut lines = Vec::new();
        for operation in line_diff::between(&old, &new) {
            let (tag, old, new) = operation.as_tag_tuple();
            if tag != DiffTag::Equal {
                lines.extend(old_lines[old].iter().map(|line| listed(Edit::Removed, baseline, line)));
            }
            let edit = if tag == DiffTag::Equal { Edit::Kept } else { Edit::Added };
            lines.extend(draft.lines[new].iter().map(|line| listed(edit, draft, line)));
        }
        lines.extend(draft.lines[draft.own_lines().len()..].iter().map(|line| listed(Edit::Kept, draft, line)));
        lines
    }
}
