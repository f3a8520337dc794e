//! Findings as a page shows them.

use super::action::Action;
use super::names::ShortNames;
use crate::base::wording::{capital, file_name, list, shorten};
use crate::finding::{Finding, Severity};
use crate::render::groups::{FindingGroup, GroupEntry};
use crate::url;

pub(super) struct GroupView {
    /// The severity of the gravest finding.
    pub severity: Severity,
    pub place: Option<String>,
    pub anchor: Option<String>,
    pub rule: Option<String>,
    pub findings: Vec<FindingView>,
}

pub(super) struct FindingView {
    pub severity: &'static str,
    pub existing: bool,
    pub message: String,
    pub fix: Option<String>,
    pub examples: Vec<String>,
    /// A button of the workbench that carries out the fix.
    pub action: Option<Action>,
}

impl GroupView {
    /// Returns the view of a group. `anchor` is the id of its line, if the page lists that line.
    pub fn new(group: &FindingGroup, anchor: Option<String>, names: &ShortNames) -> Self {
        let first = group.first();
        let mut findings: Vec<FindingView> = Vec::new();
        for entry in &group.entries {
            let view = FindingView::new(entry, names);
            // The harms of one rule share a fix, which is said once, after the last of them.
            for earlier in &mut findings {
                earlier.fix.take_if(|fix| Some(&*fix) == view.fix.as_ref());
            }
            findings.push(view);
        }
        Self {
            severity: first.severity,
            place: place_of(group).map(|place| shorten(&place, 120)),
            anchor,
            rule: first.rule.as_ref().map(|rule| shorten(rule, 200)),
            findings,
        }
    }
}

/// Returns a place such as `Line 19 of new.txt`. A finding on no file has at most a host.
fn place_of(group: &FindingGroup) -> Option<String> {
    let Finding { host, file, .. } = group.first();
    let Some(file) = file.as_deref().map(file_name) else { return host.clone() };
    let on_host = host.as_ref().map(|host| format!(", on {host}")).unwrap_or_default();
    let lines = lines_of(group).map(|lines| format!("{lines} of ")).unwrap_or_default();
    Some(format!("{lines}{file}{on_host}"))
}

/// Returns a phrase such as `Line 19` or `Lines 19, 21 and 30`.
pub(super) fn lines_of(group: &FindingGroup) -> Option<String> {
    let first = group.first().line?;
    let noun = if group.same_lines.is_empty() { "Line" } else { "Lines" };
    Some(format!("{noun} {}", list([&first].into_iter().chain(&group.same_lines), 6)))
}

impl FindingView {
    fn new(entry: &GroupEntry, names: &ShortNames) -> Self {
        let finding = entry.finding;
        // A message that starts with a path would lose it to the capital.
        let message = names.within(&finding.message);
        let starts_alike = message.split(' ').next() == finding.message.split(' ').next();
        let message = if starts_alike { names.within(&finding.capitalised_message()) } else { message };
        Self {
            severity: finding.severity.as_str(),
            existing: finding.existing,
            message: shorten(&message, 500) + &entry.more(),
            fix: finding.fix.as_ref().map(|fix| capital(&shorten(&names.within(fix), 400))),
            examples: finding.examples.iter().take(3).map(|example| shorten(&url::decoded(example), 160)).collect(),
            action: None,
        }
    }
}
