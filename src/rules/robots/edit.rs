//! Edits to a robots.txt as plain data, and the one function that applies them.

use serde::Serialize;

use super::{Directive, GroupId, Line, Robots, mark_length, split_lines};
use crate::base::sort::StableSort;

/// Removes some lines of a file, and puts others in their place. Positions are those of the file before any edit.
///
/// The workbench's script applies edits too. It gets them as JSON, with strings for `Text`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct LineEdit<Text = Vec<u8>> {
    /// The number of lines that come before the edit. A number past the end of the file appends.
    pub start: usize,
    pub removed: usize,
    /// The lines to write, without their endings.
    pub lines: Vec<Text>,
}

/// The crawlers whose rules an edit can change.
pub(crate) enum Reach {
    /// The crawlers that read this group.
    Group(GroupId),
    /// The crawlers that are named in this text, which starts a group of its own at the end of the file.
    Appended(Box<Robots>),
    Anyone,
}

impl<Text> LineEdit<Text> {
    /// Inserts lines after the line with this number, counted from 1.
    pub(crate) fn insert_after(line: u32, lines: impl IntoIterator<Item: Into<Text>>) -> Self {
        Self { start: line as usize, removed: 0, lines: lines.into_iter().map(Into::into).collect() }
    }

    pub(crate) fn append(lines: impl IntoIterator<Item: Into<Text>>) -> Self {
        Self::insert_after(u32::MAX, lines)
    }

    pub(crate) fn replace(line: u32, lines: impl IntoIterator<Item: Into<Text>>) -> Self {
        Self { removed: 1, ..Self::insert_after(line - 1, lines) }
    }

    pub(crate) fn delete(line: u32) -> Self {
        Self::replace(line, None::<Text>)
    }
}

impl LineEdit {
    /// Replaces a rule with an empty one. Deleting a group's only rule would join that group to the next.
    pub(crate) fn deleting_rule(line: u32) -> Self {
        Self::replace(line, ["Disallow:"])
    }
}

impl Robots {
    /// Returns the file with the edits applied, and every other byte as it was.
    ///
    /// Insertions at one place keep their order. An edit is skipped if an earlier one has removed the line at which it
    /// starts, or if it touches a managed block, where it would be lost. A replacement keeps the ending of the line
    /// that it replaces, and new lines end as the first line does.
    pub(crate) fn edited(&self, mut edits: Vec<LineEdit>) -> Self {
        edits.retain(|edit| !self.touches_a_managed_block(edit));
        self.with_bytes(&self.bytes_after(edits))
    }

    /// Returns a file with other bytes, and with the same name and added blocks.
    fn with_bytes(&self, bytes: &[u8]) -> Self {
        Self::parse_with(self.name.clone(), bytes, self.added_blocks().map(|block| self.text_of(block)).collect())
    }

    pub(super) fn bytes_after(&self, mut edits: Vec<LineEdit>) -> Vec<u8> {
        let (mark, text) = self.bytes.split_at(mark_length(&self.bytes));
        let old: Vec<(&[u8], &[u8])> = split_lines(text).collect();
        let usual_ending = old.first().map(|line| line.1).filter(|ending| !ending.is_empty()).unwrap_or(b"\n");
        let mut new = Vec::with_capacity(old.len());
        let mut next = 0;
        edits.stable_sort_by_key(|edit| (edit.start, edit.removed));
        for edit in &edits {
            let start = edit.start.min(old.len());
            let Some(kept) = old.get(next..start) else { continue };
            new.extend_from_slice(kept);
            next = old.len().min(start + edit.removed);
            if let Some((last, others)) = edit.lines.split_last() {
                new.extend(others.iter().map(|text| (&text[..], usual_ending)));
                new.push((last, old[start..next].last().map_or(usual_ending, |line| line.1)));
            }
        }
        new.extend_from_slice(&old[next..]);

        let mut bytes = mark.to_vec();
        for (number, &(text, ending)) in (1..).zip(&new) {
            // The LF of an empty line would join a CR before it, and the line would be lost.
            if text.is_empty() && ending == b"\n" && bytes.ends_with(b"\r") {
                bytes.push(b'\r');
            }
            bytes.extend_from_slice(text);
            bytes.extend_from_slice(if ending.is_empty() && number < new.len() { usual_ending } else { ending });
        }
        bytes
    }

    pub(crate) fn without_byte_order_mark(&self) -> Self {
        self.with_bytes(&self.bytes[mark_length(&self.bytes)..])
    }

    /// Returns the edit that adds a rule to a group, right after its `User-agent` lines. A managed group gets a second
    /// one at the end, which crawlers merge with it.
    pub(crate) fn adding_to(&self, group: GroupId, rule: String) -> LineEdit {
        let last_agent = self.groups[group].agents.last().expect("a group starts with a User-agent line");
        if self.manager_of(last_agent.line).is_some() {
            let agents = self.groups[group].agents.iter().map(|agent| self.line(agent.line).text());
            return self.appending_group(agents.chain([rule]));
        }
        LineEdit::insert_after(last_agent.line, [rule])
    }

    /// Returns the edit that adds a group at the end, after a blank line. The group before it must have a rule by then,
    /// or crawlers read the two as one.
    pub(crate) fn appending_group(&self, lines: impl IntoIterator<Item = String>) -> LineEdit {
        let blank_line = self.own_lines().last().filter(|last| !last.raw.is_empty()).map(|_| String::new());
        LineEdit::append(blank_line.into_iter().chain(lines))
    }

    /// Returns the file's own last group, if it has no rule and so would take on those of a group that is appended.
    pub(crate) fn unfinished_group(&self) -> Option<GroupId> {
        let last = self.group_at(self.own_lines().len() as u32)?;
        let mut own = self.own_lines()[self.groups[last].agents[0].line as usize..].iter();
        (!own.any(Line::is_rule)).then_some(last)
    }

    /// Returns which crawlers an edit can affect, without applying it. It may name too many, and never too few.
    pub(crate) fn reach_of(&self, edit: &LineEdit) -> Reach {
        let first = Line::parse(0, edit.lines.first().map_or(&[], Vec::as_slice));
        if edit.start >= self.own_lines().len()
            && first.directive == Directive::UserAgent
            && self.unfinished_group().is_none()
        {
            return Reach::Appended(Self::parse("", &edit.lines.join(&b'\n')).into());
        }
        let is_one_rule = first.is_rule() && edit.lines.len() == 1;
        // A rule among a group's `User-agent` lines would split the group.
        let follows_agents =
            |group: &GroupId| self.groups[*group].agents.iter().all(|agent| agent.line as usize <= edit.start);
        let group = self.group_at((edit.start + edit.removed) as u32).filter(follows_agents);
        group.filter(|_| is_one_rule && edit.removed <= 1).map_or(Reach::Anyone, Reach::Group)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINES: [&str; 6] = ["User-agent: a", "User-agent: b", "User-agent: *", "Disallow: /x", "Allow: /y", "# z"];

    fn random_lines(random: &mut fastrand::Rng, count: usize) -> Vec<&'static str> {
        (0..count).map(|_| LINES[random.usize(..LINES.len())]).collect()
    }

    fn random_edit(random: &mut fastrand::Rng, start: usize) -> LineEdit {
        let count = random.usize(..3);
        let lines = random_lines(random, count).into_iter().map(Vec::from).collect();
        LineEdit { start, removed: random.usize(..3), lines }
    }

    #[test]
    fn what_is_not_edited_stays_byte_for_byte() {
        let original = Robots::parse("file", b"\xef\xbb\xbf# caf\xe9\r\nUser-agent: *\nDisallow: /a\rDisallow: /b");
        let edited =
            |edits| original.edited(edits).bytes().strip_prefix(b"\xef\xbb\xbf# caf\xe9\r\n").unwrap().to_vec();
        assert_eq!(original.edited(Vec::new()).bytes(), original.bytes());
        assert_eq!(
            edited(vec![LineEdit::insert_after(4, ["Disallow: /c"]), LineEdit::delete(3)]),
            b"User-agent: *\nDisallow: /b\r\nDisallow: /c\r\n"
        );
        assert_eq!(
            edited(vec![LineEdit::replace(4, ["# 1", "# 2"]), LineEdit::replace(4, ["# skipped"])]),
            b"User-agent: *\nDisallow: /a\r# 1\r\n# 2"
        );
    }

    #[test]
    fn lines_past_the_size_limit_are_kept() {
        let text = "Disallow: /abc\n".repeat(40_000);
        let edited = Robots::parse("", text.as_bytes()).edited(vec![LineEdit::delete(1)]);
        assert!(edited.is_too_large() && edited.bytes() == &text.as_bytes()[15..]);
    }

    /// The workbench's script splices the lines of the text, from the last edit to the first.
    #[test]
    fn edits_give_the_same_text_as_in_the_workbench() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut lines: Vec<Vec<u8>> = random_lines(&mut random, 8).into_iter().chain([""]).map(Vec::from).collect();
            let edits = [0, 3, 6].map(|start| random_edit(&mut random, start));
            let edited = Robots::parse("", &lines.join(&b'\n')).edited(edits.to_vec());
            for edit in edits.into_iter().rev() {
                lines.splice(edit.start..edit.start + edit.removed, edit.lines);
            }
            assert_eq!(edited.bytes(), lines.join(&b'\n'));
        }
    }

    #[test]
    fn an_edit_changes_no_rule_of_a_crawler_outside_its_reach() {
        let mut random = fastrand::Rng::with_seed(1);
        let crawler = crate::Crawler::named("a");
        let rules = |file: &Robots| -> Vec<String> {
            file.rules_in(file.choose(&crawler).selection).map(|(_, rule)| rule.text.clone()).collect()
        };
        let mut out_of_reach = 0;
        for start in (0..9).cycle().take(10_000) {
            let file = Robots::parse("", random_lines(&mut random, 6).join("\n").as_bytes());
            let edit = random_edit(&mut random, start);
            let is_reached = match file.reach_of(&edit) {
                Reach::Group(group) => file.choose(&crawler).selection.groups.contains(&group),
                Reach::Appended(text) => text.choose(&crawler).token.is_some(),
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
