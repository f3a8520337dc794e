//! Findings as a page shows them.

use super::action::Action;
use super::names::ShortNames;
use crate::base::wording::shorten;
use crate::finding::Severity;
use crate::render::groups::{FindingGroup, GroupEntry};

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
    pub code: &'static str,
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
            place: group.place().map(|place| shorten(&place, 120)),
            anchor,
            rule: first.rule.as_ref().map(|rule| shorten(rule, 200)),
            findings,
        }
    }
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
            code: finding.code.as_str(),
            existing: finding.existing,
            message: shorten(&message, 500) + &entry.more(),
            fix: finding.fix.as_ref().map(|fix| shorten(&names.within(fix), 400)),
            examples: finding.examples.iter().take(3).map(|url| shorten(url, 200)).collect(),
            action: None,
        }
    }
}
