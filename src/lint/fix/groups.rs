//! Merges the groups that say the same, by moving their `User-agent` lines up to the first.

use std::collections::{BTreeMap, BTreeSet};

use super::delete_but_its_comment;
use crate::robots::{Directive, Editor, GroupId, Line, Robots};

/// All that a group says to those that it names.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Meaning<'r> {
    rules: BTreeSet<(bool, &'r str)>,
    /// Such as `Crawl-delay`, which some crawlers read: each key in lower case, with its value.
    others: BTreeSet<(Vec<u8>, &'r [u8])>,
}

pub(super) fn merge(robots: &Robots, editor: &mut Editor) -> u64 {
    let mut alike: BTreeMap<Meaning, Vec<GroupId>> = BTreeMap::new();
    // Parsers differ on a group with no rule, and on one with a directive among its names.
    for id in robots.groups.keys().filter(|&id| robots.groups[id].rule_lines > 0 && robots.joint(id).is_none()) {
        let others = lines_of(robots, id).filter(|line| line.is_of_a_group() && line.directive == Directive::Other);
        let meaning = Meaning {
            rules: robots.rules_in(&[id]).map(|(_, rule)| rule.meaning()).collect(),
            others: others.map(|line| (line.key().to_ascii_lowercase(), line.value())).collect(),
        };
        alike.entry(meaning).or_default().push(id);
    }
    let mut count = 0;
    for groups in alike.values() {
        let agents = &robots.groups[groups[0]].agents;
        let mut named = agents.iter().map(|agent| robots.line(agent.line).value().to_ascii_lowercase()).collect();
        for &later in &groups[1..] {
            move_names(robots, later, agents[agents.len() - 1].line, &mut named, editor);
            count += 1;
        }
    }
    count
}

fn lines_of(robots: &Robots, id: GroupId) -> impl Iterator<Item = &Line> {
    (robots.groups[id].agents[0].line..=robots.last_line_of(id)).map(|number| robots.line(number))
}

/// Moves a group's names, and the comments that head them, to after a line. Its rules go, and its other comments stay.
fn move_names(robots: &Robots, id: GroupId, target: u32, named: &mut BTreeSet<Vec<u8>>, editor: &mut Editor) {
    let is_comment = |line: &&Line| line.directive == Directive::Nothing && line.comment().is_some();
    let is_blank = |line: &&Line| line.raw.trim_ascii().is_empty();
    let agents = &robots.groups[id].agents;
    let above = robots.lines[..agents[0].line as usize - 1].iter().rev();
    let heading = above.clone().take_while(is_comment).count();
    let gap: Vec<&Line> = above.skip(heading).take_while(is_blank).collect();
    // Comments that follow a rule with no gap may be about that rule.
    let first = agents[0].line - if gap.is_empty() { 0 } else { heading as u32 };
    let last_name = agents[agents.len() - 1].line;

    let mut leaves_something = false;
    for line in (first..=robots.last_line_of(id)).map(|number| robots.line(number)) {
        let is_new_name = line.directive == Directive::UserAgent && named.insert(line.value().to_ascii_lowercase());
        if is_new_name || (line.number < last_name && is_comment(&line)) {
            editor.insert_after(target, line.raw.clone());
            editor.delete(line.number);
        } else if line.is_of_a_group() || is_blank(&line) {
            delete_but_its_comment(line, editor);
            leaves_something |= line.comment().is_some();
        } else {
            leaves_something = true;
        }
    }
    if !leaves_something {
        gap.iter().for_each(|line| editor.delete(line.number));
    }
}
