//! A file as it would be after some advice was followed.

use super::{Directive, GroupId, Line, Robots};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LineEdit {
    /// It may be past the end of the file.
    pub line: u32,
    pub place: EditPlace,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EditPlace {
    Before,
    Instead,
    After,
}

/// Whose rules an edit can change.
pub(crate) enum Reach {
    /// Those who read this group.
    Group(GroupId),
    /// Those who are named in this text, which starts a group of its own at the end.
    Appended(Box<Robots>),
    Anyone,
}

impl LineEdit {
    /// An empty rule is left in its place, so that groups stay as they are.
    pub(crate) fn deleting_rule(line: u32) -> Self {
        Self { line, place: EditPlace::Instead, text: "Disallow:".into() }
    }
}

impl Robots {
    pub(crate) fn edited(&self, mut edits: Vec<LineEdit>) -> Self {
        edits.sort();
        edits.dedup();
        let mut edits = edits.iter().peekable();
        let mut lines: Vec<&[u8]> = Vec::new();
        for line in &self.lines {
            let mut take = |place| {
                let of_line =
                    std::iter::from_fn(|| edits.next_if(|edit| edit.line == line.number && edit.place == place));
                of_line.map(|edit| edit.text.as_bytes()).collect::<Vec<_>>()
            };
            lines.extend(take(EditPlace::Before));
            lines.push(take(EditPlace::Instead).first().copied().unwrap_or(&line.raw));
            lines.extend(take(EditPlace::After));
        }
        lines.extend(edits.map(|edit| edit.text.as_bytes()));
        Self::parse(self.name(), &lines.join(&b'\n'))
    }

    pub(crate) fn reach_of(&self, edit: &LineEdit) -> Reach {
        let first = Line::parse(0, edit.text.lines().next().unwrap_or_default().as_bytes());
        if edit.line as usize > self.lines.len() {
            let stands_alone =
                first.directive == Directive::UserAgent && self.groups.last().is_none_or(|last| last.rule_lines > 0);
            return if stands_alone {
                Reach::Appended(Self::parse("", edit.text.as_bytes()).into())
            } else {
                Reach::Anyone
            };
        }
        let Some(group) = self.group_at(edit.line) else { return Reach::Anyone };
        // A rule among a group's `User-agent` lines would part it.
        let last_agent = self.groups[group].agents.last().map_or(0, |agent| agent.line);
        let follows_agents = edit.line > last_agent || (edit.line == last_agent && edit.place == EditPlace::After);
        if follows_agents && first.is_rule() && !edit.text.contains('\n') { Reach::Group(group) } else { Reach::Anyone }
    }

    /// The edit that adds a rule to a group.
    pub(crate) fn adding_to(&self, group: GroupId, rule: String) -> LineEdit {
        let last_agent = self.groups[group].agents.last().expect("a group starts with a User-agent line");
        LineEdit { line: last_agent.line, place: EditPlace::After, text: rule }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_changes_no_rule_of_a_crawler_outside_its_reach() {
        let mut random = fastrand::Rng::with_seed(1);
        let texts = ["User-agent: a", "User-agent: b", "User-agent: *", "Disallow: /x", "Allow: /y", "# z"];
        let tokens = ["a".to_string(), "*".to_string()];
        let rules = |file: &Robots| -> Vec<String> {
            file.rules_in(file.choose(&tokens).groups).map(|(_, rule)| rule.text.clone()).collect()
        };
        let mut out_of_reach = 0;
        for _ in 0..5000 {
            let mut lines =
                |count| (0..count).map(|_| texts[random.usize(..texts.len())]).collect::<Vec<_>>().join("\n");
            let file = Robots::parse("", lines(6).as_bytes());
            let text = [lines(1), lines(2)][random.usize(..2)].clone();
            let place = [EditPlace::Before, EditPlace::Instead, EditPlace::After][random.usize(..3)];
            let edit = LineEdit { line: random.u32(1..9), place, text };
            let is_reached = match file.reach_of(&edit) {
                Reach::Group(group) => file.choose(&tokens).groups.contains(&group),
                Reach::Appended(text) => text.choose(&tokens).token.is_some(),
                Reach::Anyone => true,
            };
            if !is_reached {
                out_of_reach += 1;
                assert_eq!(rules(&file.edited(vec![edit])), rules(&file));
            }
        }
        assert!(out_of_reach > 100);
    }
}
