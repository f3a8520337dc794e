//! The edits that following a finding's fix comes to, so that the fix can be replayed before it is given.

use super::fact::{Guess, Rewrite};
use super::{Fact, Finding};
use crate::rules::robots::{EditPlace, GroupId, LineEdit, Robots};

impl Finding {
    /// For this finding and those folded into it. It is empty for a fix that can block nothing.
    ///
    /// Only the groups that `matters` picks get copies of rules, as there can be hundreds of both.
    pub(crate) fn edits(&self, draft: &Robots, matters: &impl Fn(GroupId) -> bool) -> Vec<LineEdit> {
        let mut edits = self.stated_edits.clone();
        if let (Some(fact), Some(line)) = (&self.fact, self.line) {
            edits.extend(edits_for(fact, draft, line, matters).unwrap_or_default());
        }
        edits.extend(self.absorbed.iter().flat_map(|other| other.edits(draft, matters)));
        edits
    }
}

fn edits_for(fact: &Fact, draft: &Robots, line: u32, matters: &impl Fn(GroupId) -> bool) -> Option<Vec<LineEdit>> {
    let edit = |place, text: String| LineEdit { line, place, text };
    let rewrite = |meant: &Rewrite| edit(EditPlace::Instead, format!("{}: {}", meant.key, meant.value));
    let only = match fact {
        Fact::StarRulesDropped { rules, .. } => {
            let group = draft.group_at(line).filter(|&group| matters(group))?;
            return Some(
                rules.iter().map(|rule| draft.adding_to(group, format!("Disallow: {}", rule.pattern))).collect(),
            );
        }
        Fact::RuleIsUrl { meant }
        | Fact::RuleWithoutSlash { meant }
        | Fact::SpaceInRule { meant: Some(meant) }
        | Fact::UnknownLine { guess: Some(Guess::Directive(meant)) } => rewrite(meant),
        Fact::SpaceInRule { meant: None } => {
            let own = draft.line(line);
            let key = own.directive.spelling()?;
            let value = crate::url::text(own.value());
            let patterns = value.split_whitespace().filter(|word| word.starts_with(['/', '*']));
            return Some(patterns.map(|pattern| edit(EditPlace::After, format!("{key}: {pattern}"))).collect());
        }
        Fact::UnknownLine { guess: Some(Guess::Path(path)) } => edit(EditPlace::Instead, format!("Disallow: {path}")),
        Fact::RuleOutsideGroup => edit(EditPlace::Before, "User-agent: *".into()),
        Fact::ListOfCrawlers { lost } => edit(EditPlace::After, format!("User-agent: {lost}")),
        Fact::MisspelledCrawler { meant, .. } => edit(EditPlace::Instead, format!("User-agent: {meant}")),
        Fact::NearMiss(miss) if !miss.allow => edit(EditPlace::After, format!("Disallow: {}", miss.pattern)),
        // To make a rule win comes to the same as to delete the one that overrides it.
        Fact::RuleCancelled { by_line, .. } => LineEdit::deleting_rule(*by_line),
        _ => return None,
    };
    Some(vec![only])
}
