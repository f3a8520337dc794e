//! Findings as the workbench shows them: tied to the editor's lines, and with a button for each exact fix.

use std::cmp::Reverse;
use std::sync::LazyLock;

use crate::base::sort::StableSort;
use crate::crawler::Catalogue;
use crate::finding::Finding;
use crate::lint;
use crate::render::groups::FindingGroup;
use crate::render::html::action::Action;
use crate::render::html::file::FileLine;
use crate::render::html::findings::{GroupView, lines_of};
use crate::render::html::names::ShortNames;
use crate::rules::robots::Robots;

/// The main search crawlers are the same in any catalogue, and parsing one for each finding would be slow.
static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(Catalogue::builtin);

/// Returns findings with the gravest first. A replay makes notes of the faults that the live file has too, as they are
/// not the draft's doing. In an editor they can be mended all the same, so here they get their severity back.
pub(super) fn as_grave_as_they_are<'f>(findings: impl IntoIterator<Item = &'f Finding>) -> Vec<Finding> {
    let mut findings: Vec<Finding> = findings.into_iter().cloned().collect();
    findings.iter_mut().for_each(|finding| finding.severity = finding.severity.max(finding.live_severity));
    findings.stable_sort_by_key(|finding| Reverse(finding.severity));
    findings
}

pub(super) fn with_buttons(group: &FindingGroup, draft: &Robots) -> GroupView {
    // The editor does not hold the lines of an added block.
    let is_in_editor =
        |place: &FileLine| !matches!(*place, FileLine::Draft(line) if line as usize > draft.own_lines().len());
    let place = FileLine::of_finding(group.first(), draft.name()).filter(is_in_editor);
    let mut view = GroupView::new(group, place.map(|place| place.id(0)), &ShortNames::default());
    match place {
        Some(FileLine::Draft(_)) => view.place = lines_of(group),
        Some(FileLine::Baseline(_)) => view.place = lines_of(group).map(|lines| lines + " of the live file"),
        None => {}
    }
    for (entry, shown) in group.entries.iter().zip(&mut view.findings).filter(|(_, shown)| shown.fix.is_some()) {
        // With no traffic, nothing else has tried the fix.
        let edits = entry.finding.exact_fix(draft);
        let is_safe = !edits.is_empty() && !lint::would_shut_out(draft, &edits, &CATALOGUE);
        shown.action = Action::of_fix(edits).filter(|_| is_safe);
    }
    view
}
