//! Gives the edits that carry out a finding's fix, where its words leave nothing for the user to work out.

use super::advice::edits_for;
use super::fact::{DirectiveFact, Disagreement, NearMissDifference, ReadingsDiffer};
use super::{Fact, Finding};
use crate::base::sort::StableSort;
use crate::rules::robots::{Directive, LineEdit, Robots};

impl Finding {
    /// Returns the edits to the draft, in the order of its text. There are none if the fix is not exact, was found by a
    /// replay to do harm, or is in a block that a service writes. The findings that were folded into this one are not
    /// fixed with it.
    ///
    /// Where these edits differ from [those that a replay tries](Self::edits), they only leave a tidier file: they
    /// delete a line that the trial leaves in place with no effect.
    pub(crate) fn exact_fix(&self, draft: &Robots) -> Vec<LineEdit> {
        let mut edits = self.plain_edits(draft).unwrap_or_default();
        if self.has_costly_fix {
            // Of the rules that a group lacks, the fix still advises those that are harmless.
            let is_a_list_of_rules = matches!(self.fact, Some(Fact::StarRulesDropped { .. }));
            let costly: Vec<String> =
                self.costly_patterns.iter().map(|pattern| format!("Disallow: {pattern}")).collect();
            let is_costly =
                |edit: &LineEdit| costly.iter().any(|rule| edit.lines.iter().any(|line| line == rule.as_bytes()));
            edits.retain(|edit| is_a_list_of_rules && !is_costly(edit));
        }
        if edits.iter().any(|edit| draft.touches_a_managed_block(edit)) {
            return Vec::new();
        }
        for edit in &mut edits {
            edit.start = edit.start.min(draft.own_lines().len());
            keep_the_comment(edit, draft);
        }
        edits.stable_sort_by_key(|edit| (edit.start, edit.removed));
        edits
    }

    fn plain_edits(&self, draft: &Robots) -> Option<Vec<LineEdit>> {
        let fact = self.fact.as_ref()?;
        let line = self.line.filter(|_| self.file.as_deref() == Some(draft.name()));
        if let Fact::Directive(DirectiveFact::SitemapDropped { address, .. }) = fact {
            return Some(vec![LineEdit::append([format!("Sitemap: {address}")])]);
        }
        if !self.stated_edits.is_empty() {
            return Some(self.stated_edits.clone());
        }
        let line = line.filter(|&line| draft.manager_of(line).is_none())?;
        let replace = |text: String| LineEdit::replace(line, [text]);
        let names_in_its_group = || Some(draft.groups[draft.group_at(line)?].agents.len());
        let only = match (&self.replacement, fact) {
            (Some(lines), _) if !lines.is_empty() => LineEdit::replace(line, lines.iter().cloned()),
            (Some(_), _) | (_, Fact::RedundantRule(_)) => without_joining_groups(draft, line),
            (_, Fact::RuleCancelled { winner, .. }) => without_joining_groups(draft, winner.line),
            (_, Fact::NearMiss(miss)) => {
                let rule = format!("{}: {}", Directive::key_of_rule(miss.allow), miss.pattern);
                match miss.difference {
                    NearMissDifference::LetterCase => replace(rule),
                    _ => LineEdit::insert_after(line, [rule]),
                }
            }
            // In a group of several names, it is the search crawler's name that may be wrong, and not the rule.
            (_, Fact::BlocksEverything { .. }) if names_in_its_group()? == 1 => replace("Disallow:".into()),
            (_, Fact::OwnSitemapBlocked { path, .. }) => LineEdit::insert_after(line, [format!("Allow: {path}")]),
            (_, Fact::JoinedGroups(joined)) if !joined.changes_little() => {
                LineEdit::insert_after(joined.line_between, ["Disallow:"])
            }
            (_, Fact::UnknownLine(None)) => LineEdit::replace(line, [[b"# ", &draft.line(line).raw[..]].concat()]),
            // Without its only name, a group's rules would pass to the group above it.
            (_, Fact::AssistantWithoutToken { .. }) if names_in_its_group()? > 1 => LineEdit::delete(line),
            (_, Fact::ReadingsDiffer(ReadingsDiffer { cause: Disagreement::Key(meant), .. })) => {
                replace(format!("{}: {}", meant.key, meant.value))
            }
            (_, Fact::ReadingsDiffer(ReadingsDiffer { cause: Disagreement::RowEnded { line, is_directive }, .. }))
                if *is_directive =>
            {
                LineEdit::insert_after(*line, ["Disallow:"])
            }
            (_, Fact::SpaceInRule(None)) => {
                let added = edits_for(fact, draft, line, &|_| true).filter(|edits| !edits.is_empty())?;
                LineEdit::replace(line, added.into_iter().flat_map(|edit| edit.lines))
            }
            _ => return edits_for(fact, draft, line, &|_| true),
        };
        Some(vec![only])
    }
}

/// Returns the edit that deletes a rule. A group that lost its only rule would join the next, so it gets an empty
/// rule, which blocks nothing.
fn without_joining_groups(draft: &Robots, line: u32) -> LineEdit {
    let would_join = draft
        .group_at(line)
        .is_some_and(|group| draft.groups[group].rule_lines == 1 && draft.groups.last_key() != Some(group));
    LineEdit::replace(line, would_join.then_some("Allow:"))
}

/// Carries the comment of a replaced line over to the first new line, or leaves it in the place of a deleted line.
fn keep_the_comment(edit: &mut LineEdit, draft: &Robots) {
    let replaced = draft.own_lines().get(edit.start).filter(|_| edit.removed == 1);
    let Some(comment) = replaced.and_then(|line| line.comment()) else { return };
    match edit.lines.first_mut() {
        Some(first) if first.ends_with(comment) => {}
        Some(first) => first.extend([b" ", comment].concat()),
        None => edit.lines.push(comment.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::crawler::Catalogue;
    use crate::finding::Code;

    /// Returns a file after the exact fix of its finding with this code.
    fn fixed(text: &str, code: Code) -> String {
        let draft = Robots::parse("draft", text.as_bytes());
        let findings = crate::lint(std::slice::from_ref(&draft), &Catalogue::builtin(), &[]);
        let finding = findings.iter().find(|finding| finding.code == code).unwrap_or_else(|| panic!("{code:?}"));
        String::from_utf8(draft.edited(finding.exact_fix(&draft)).bytes().into()).unwrap()
    }

    #[test]
    fn a_fix_writes_what_its_words_say_and_keeps_the_comment() {
        for (code, before, after) in [
            (Code::RuleIsUrl, "Disallow: https://a.example/x # old", "Disallow: /x # old"),
            (Code::RuleWithoutSlash, "Disallow: cart/", "Disallow: /cart/"),
            (Code::MisspelledDirective, "Dissallow: /x", "Disallow: /x"),
            (Code::SpaceInRule, "Disallow: /a /b", "Disallow: /a\nDisallow: /b"),
            (Code::BlocksEverything, "Disallow: /", "Disallow:"),
            (Code::UnknownLine, "Disallow: /x\nask Jo first", "Disallow: /x\n# ask Jo first"),
            (Code::RedundantRule, "Disallow: /x\nDisallow: /xy # why", "Disallow: /x\n# why"),
            (Code::RuleCancelled, "Disallow: /x\nAllow: /x", "Disallow: /x"),
            (
                Code::SitemapBlocked,
                "Disallow: /s\nSitemap: https://a.example/s.xml",
                "Disallow: /s\nAllow: /s.xml\nSitemap: https://a.example/s.xml",
            ),
        ] {
            assert_eq!(fixed(&format!("User-agent: *\n{before}\n"), code), format!("User-agent: *\n{after}\n"));
        }
        assert_eq!(fixed("Disallow: /x\n", Code::RuleOutsideGroup), "User-agent: *\nDisallow: /x\n");
    }

    #[test]
    fn a_rule_that_shuts_out_several_crawlers_is_not_lifted_for_all() {
        let text = "User-agent: GPTBot\nUser-agent: Googlebot\nDisallow: /\n";
        assert_eq!(fixed(text, Code::BlocksEverything), text);
    }

    #[test]
    fn deleting_the_only_rule_of_a_group_does_not_join_it_to_the_next() {
        let draft = Robots::parse("", b"User-agent: *\nDisallow: /x\nUser-agent: GPTBot\nDisallow: /\n");
        assert_eq!(draft.edited(vec![without_joining_groups(&draft, 2)]).groups.len(), 2);
    }
}
