//! Turns a finding's fix into edits, so that the fix can be replayed before it is given.

use super::fact::{CommonSpelling, Disagreement, MeantLine, ReadingsDiffer};
use super::{Fact, Finding};
use crate::base::sort::StableSort;
use crate::rules::robots::{GroupId, LineEdit, Robots};

impl Finding {
    /// Returns the edits for this finding and those folded into it. A fix that can block nothing has none.
    ///
    /// Only the groups that `matters` picks get copies of rules, as there can be hundreds of both.
    pub(crate) fn edits(&self, draft: &Robots, matters: &dyn Fn(GroupId) -> bool) -> Vec<LineEdit> {
        let mut edits = self.stated_edits.clone();
        if let (Some(fact), Some(line)) = (&self.fact, self.line) {
            edits.extend(edits_for(fact, draft, line, matters).unwrap_or_default());
        }
        edits.extend(self.absorbed.iter().flat_map(|other| other.edits(draft, matters)));
        edits.stable_sort();
        edits.dedup();
        edits
    }
}

pub(super) fn edits_for(
    fact: &Fact,
    draft: &Robots,
    line: u32,
    matters: &dyn Fn(GroupId) -> bool,
) -> Option<Vec<LineEdit>> {
    let replace = |text: String| LineEdit::replace(line, [text]);
    let add = |text: String| LineEdit::insert_after(line, [text]);
    let only = match fact {
        Fact::StarRulesDropped { rules, .. } => {
            let group = draft.group_at(line).filter(|&group| matters(group))?;
            let copies = rules.iter().map(|rule| draft.adding_to(group, format!("Disallow: {}", rule.pattern)));
            return Some(copies.collect());
        }
        Fact::RuleIsUrl(meant)
        | Fact::RuleWithoutSlash(meant)
        | Fact::MisspelledDirective(meant)
        | Fact::MissingColon(meant)
        | Fact::SpaceInRule(Some(meant))
        | Fact::UnknownLine(Some(MeantLine::Directive(meant))) => replace(format!("{}: {}", meant.key, meant.value)),
        Fact::SpaceInRule(None) => {
            let own = draft.line(line);
            let key = own.directive.spelling()?;
            let value = crate::url::text(own.value());
            let patterns = value.split_whitespace().filter(|word| word.starts_with(['/', '*']));
            return Some(patterns.map(|pattern| add(format!("{key}: {pattern}"))).collect());
        }
        Fact::UnknownLine(Some(MeantLine::Path(path))) => replace(format!("Disallow: {path}")),
        Fact::LinesRunTogether(lines) => LineEdit::replace(line, lines.iter().cloned()),
        Fact::InvisibleCharacter { mended, .. } => replace(mended.clone()),
        Fact::ReadingsDiffer(ReadingsDiffer { cause, .. }) => match cause {
            Disagreement::RowEnded { line, is_directive: false } => LineEdit::delete(*line),
            Disagreement::Name { token } => replace(format!("User-agent: {token}")),
            Disagreement::EmptyRule { .. } => LineEdit::delete(line),
            Disagreement::Precedence { spelling: CommonSpelling::Add(lines), .. } => {
                LineEdit::insert_after(line, lines.iter().cloned())
            }
            _ => return None,
        },
        Fact::RuleOutsideGroup => LineEdit::insert_after(line - 1, ["User-agent: *"]),
        Fact::ListOfCrawlers { lost } => add(format!("User-agent: {lost}")),
        Fact::MisspelledCrawler { meant, .. } => replace(format!("User-agent: {meant}")),
        Fact::NearMiss(miss) if !miss.allow => add(format!("Disallow: {}", miss.pattern)),
        // To make a rule win comes to the same as to delete the one that overrides it.
        Fact::RuleCancelled { winner, .. } => LineEdit::deleting_rule(winner.line),
        _ => return None,
    };
    Some(vec![only])
}
