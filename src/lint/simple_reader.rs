//! Models the simplest readers of a robots.txt, so that no rule that they need is called redundant.
//!
//! Such a reader follows the draft standard of 1996, as Python's `urllib.robotparser` long did. It reads one group,
//! knows only exact keys and no wildcards, and obeys the first rule that matches, not the longest.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use crate::rules::robots::{GroupId, Robots, Rule};

/// One group as such a reader sees it.
pub(super) struct SimpleReading {
    by_pattern: BTreeMap<String, BTreeSet<SimpleRule>>,
}

/// Rules sort in the order of the file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SimpleRule {
    line: u32,
    allow: bool,
}

impl SimpleReading {
    pub(super) fn new(robots: &Robots, group: GroupId) -> Self {
        let mut by_pattern: BTreeMap<String, BTreeSet<SimpleRule>> = BTreeMap::new();
        for line in robots.lines_of(group).filter(|line| line.has_exact_key()) {
            if let Some((allow, pattern)) = line.meaning().filter(|(_, pattern)| !has_wildcard(pattern)) {
                by_pattern.entry(pattern).or_default().insert(SimpleRule { line: line.number, allow });
            }
        }
        Self { by_pattern }
    }

    /// Returns whether deleting a rule of the group may change this reader's verdict for any URL.
    pub(super) fn needs(&self, rule: &Rule) -> bool {
        let pattern = rule.pattern.as_str();
        if has_wildcard(pattern) {
            return false;
        }
        let wider = (0..=pattern.len()).filter_map(|length| self.by_pattern.get(&pattern[..length]));
        let first_wider = wider.filter_map(|rules| rules.iter().find(|other| other.line != rule.line)).min();
        let fallback = first_wider.copied().unwrap_or(SimpleRule { line: u32::MAX, allow: true });
        if fallback.line < rule.line {
            return false;
        }
        let later = self.by_pattern.range::<str, _>((Bound::Excluded(pattern), Bound::Unbounded));
        let mut narrower = later.take_while(|(other, _)| other.starts_with(pattern)).flat_map(|(_, rules)| rules);
        let would_take_over = |other: &SimpleRule| (rule.line..fallback.line).contains(&other.line);
        fallback.allow != rule.allow || narrower.any(|other| other.allow != rule.allow && would_take_over(other))
    }

    pub(super) fn delete(&mut self, rule: &Rule) {
        if let Some(rules) = self.by_pattern.get_mut(&rule.pattern) {
            rules.remove(&SimpleRule { line: rule.line, allow: rule.allow });
        }
    }
}

fn has_wildcard(pattern: &str) -> bool {
    pattern.contains('*') || pattern.ends_with('$')
}
