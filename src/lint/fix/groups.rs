//! Merges the groups that say the same, by moving their `User-agent` lines up to the first.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::groups_for_yandex;
use crate::base::sort::StableSort;
use crate::crawler::Catalogue;
use crate::rules::robots::{Directive, GroupId, Line, LineEdit, Robots};

/// The directives of a group, in a form in which equal groups compare equal.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct GroupMeaning<'r> {
    /// Whether each rule allows, and its pattern. Some crawlers obey the first rule that matches, so their order counts
    /// where they differ in their verdict.
    rules: Vec<(bool, String)>,
    /// The other directives, such as `Crawl-delay`: each key in lower case, with its value.
    others: Vec<(Vec<u8>, &'r [u8])>,
}

impl<'r> GroupMeaning<'r> {
    fn of(robots: &'r Robots, group: GroupId) -> Self {
        let mut rules: Vec<_> = robots.lines_of(group).filter_map(Line::meaning).collect();
        for same_verdict in rules.chunk_by_mut(|one, next| one.0 == next.0) {
            same_verdict.stable_sort();
        }
        rules.dedup();
        let others = robots.lines_of(group).filter(|line| line.is_of_a_group() && line.directive == Directive::Other);
        let mut others: Vec<_> = others.map(|line| (line.key().to_ascii_lowercase(), line.value())).collect();
        others.stable_sort_by(|one, other| one.0.cmp(&other.0));
        others.dedup();
        Self { rules, others }
    }
}

/// Returns whether the owner writes a group, and all crawlers agree on what it holds. They differ on one with no rule,
/// on one with a directive among its names, and on a key that is not exact.
fn is_plain(robots: &Robots, group: GroupId) -> bool {
    let is_clear = |line: &Line| {
        (line.directive == Directive::Nothing || line.has_exact_key()) && robots.manager_of(line.number).is_none()
    };
    robots.groups[group].rule_lines > 0 && robots.seam(group).is_none() && robots.lines_of(group).all(is_clear)
}

/// Returns whether moving the names of `later` up to `first` leaves each crawler's first group as it was. Some crawlers
/// read no other.
fn keeps_first_groups(robots: &Robots, first: GroupId, later: GroupId) -> bool {
    let mut tokens = robots.groups[later].agents.iter().flat_map(|agent| [agent.name.as_str(), agent.leading_word()]);
    tokens.all(|token| robots.groups_naming(token).first().is_none_or(|&own| own <= first || own == later))
}

/// Lists the edits that merge equal groups, and returns how many groups go.
///
/// The groups that Yandex reads stay as they are. For Yandex, a comment that moved in among a group's names would part
/// the names above it from the group's rules.
pub(super) fn merge(robots: &Robots, catalogue: &Catalogue, edits: &mut Vec<LineEdit>) -> u64 {
    let read_by_yandex = groups_for_yandex(robots, catalogue);
    let mut alike: BTreeMap<GroupMeaning, Vec<GroupId>> = BTreeMap::new();
    for id in robots.groups.keys().filter(|&id| is_plain(robots, id) && !read_by_yandex.contains(&id)) {
        alike.entry(GroupMeaning::of(robots, id)).or_default().push(id);
    }
    let mut count = 0;
    for groups in alike.values() {
        let agents = &robots.groups[groups[0]].agents;
        let mut named = agents.iter().map(|agent| robots.line(agent.line).value().to_ascii_lowercase()).collect();
        for &later in groups[1..].iter().filter(|&&later| keeps_first_groups(robots, groups[0], later)) {
            move_names(robots, later, agents[agents.len() - 1].line, &mut named, edits);
            count += 1;
        }
    }
    count
}

/// Moves a group's names, and the comments that head them, to after a line. Its rules go, and its other comments stay.
fn move_names(robots: &Robots, id: GroupId, target: u32, named: &mut HashSet<Vec<u8>>, edits: &mut Vec<LineEdit>) {
    let is_comment = |line: &&Line| {
        line.directive == Directive::Nothing && line.comment().is_some() && robots.manager_of(line.number).is_none()
    };
    let is_blank = |line: &&Line| line.is_blank();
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
            edits.extend([LineEdit::insert_after(target, [line.raw.clone()]), LineEdit::delete(line.number)]);
        } else if line.is_of_a_group() || is_blank(&line) {
            edits.push(LineEdit::replace(line.number, line.comment()));
            leaves_something |= line.comment().is_some();
        } else {
            leaves_something = true;
        }
    }
    if !leaves_something {
        edits.extend(gap.iter().map(|line| LineEdit::delete(line.number)));
    }
}
