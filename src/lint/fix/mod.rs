//! Rewrites a file so that it means the same and has fewer faults. Each step is proven by a diff, or is not taken.

mod groups;
mod keys;

use std::collections::BTreeSet;

pub(super) use keys::explain_keys_left;
use serde::Serialize;

use super::{redundant, why_not_editable};
use crate::base::sort::CollectSorted;
use crate::crawler::{Catalogue, Parser};
use crate::finding::{Accepted, Code, is_accepted};
use crate::rules::diff::diff_as_given;
use crate::rules::matcher::Matchers;
use crate::rules::robots::{GroupId, LineEdit, Robots, Rule};

/// A file after [`fix`], and what was done to it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fixed {
    /// The file's name.
    pub file: String,
    /// Whether a byte order mark was dropped.
    pub byte_order_mark: bool,
    /// The number of lines whose key was misspelled or lacked its colon.
    pub mended_lines: u64,
    /// The number of groups merged into an identical one.
    pub merged_groups: u64,
    /// The number of redundant rules deleted.
    pub deleted_rules: u64,
    /// Whether a step was left out, as the search for its proof reached its bound.
    pub unproven: bool,
    /// Why no step was tried, if none was.
    pub left_alone: Option<String>,
    /// The fixed file, which gives every crawler the same verdicts as the original.
    #[serde(skip)]
    pub robots: Robots,
    #[serde(skip)]
    pub(crate) original: Robots,
}

impl Fixed {
    /// Returns whether any byte differs from the original.
    pub fn is_changed(&self) -> bool {
        self.robots.bytes() != self.original.bytes()
    }
}

/// Mends keys, merges identical groups and deletes redundant rules. Comments stay, and so does every other byte.
/// A block that a service such as Cloudflare writes is never changed.
///
/// A file that is no plain text, or is larger than crawlers read, is [left alone](Fixed::left_alone).
pub fn fix(original: &Robots, catalogue: &Catalogue) -> Fixed {
    fix_except(original, catalogue, &[])
}

/// Does what [`fix`] does, but leaves alone each line whose finding is `accepted`.
pub fn fix_except(original: &Robots, catalogue: &Catalogue, accepted: &[Accepted]) -> Fixed {
    let mut fixed = Fixed {
        file: original.name().into(),
        byte_order_mark: false,
        mended_lines: 0,
        merged_groups: 0,
        deleted_rules: 0,
        unproven: false,
        left_alone: why_not_editable(original),
        robots: original.clone(),
        original: original.clone(),
    };
    // One step can clear the way for another, as when two groups differ only in a redundant rule.
    while fixed.left_alone.is_none() {
        let dropped_mark = fixed.robots.has_byte_order_mark
            && !is_accepted(accepted, Code::ByteOrderMark, None)
            && fixed.adopt(fixed.robots.without_byte_order_mark(), catalogue);
        let mended = fixed.step(catalogue, |robots, edits| keys::mend(robots, catalogue, accepted, edits));
        let merged = fixed.step(catalogue, |robots, edits| groups::merge(robots, catalogue, edits));
        let deleted = fixed.step(catalogue, |robots, edits| delete_redundant(robots, catalogue, accepted, edits));
        if !dropped_mark && mended + merged + deleted == 0 {
            break;
        }
        fixed.byte_order_mark |= dropped_mark;
        fixed.mended_lines += mended;
        fixed.merged_groups += merged;
        fixed.deleted_rules += deleted;
    }
    fixed
}

impl Fixed {
    /// Takes one step, and returns the number of things that it changed. `plan` lists the edits and counts those things.
    fn step(&mut self, catalogue: &Catalogue, plan: impl FnOnce(&Robots, &mut Vec<LineEdit>) -> u64) -> u64 {
        let mut edits = Vec::new();
        let changes = plan(&self.robots, &mut edits);
        if changes > 0 && self.adopt(self.robots.edited(edits), catalogue) { changes } else { 0 }
    }

    /// Keeps an edited file if it is proven to mean the same as the original. Returns whether it was kept.
    fn adopt(&mut self, edited: Robots, catalogue: &Catalogue) -> bool {
        if edited.is_too_large() || diff_as_given(&self.original, &edited, catalogue).equivalent != Some(true) {
            self.unproven = true;
            return false;
        }
        self.robots = edited;
        true
    }
}

/// Returns the groups that the crawlers with Yandex's parser read, and those that Google's parser would give them.
fn groups_for_yandex(robots: &Robots, catalogue: &Catalogue) -> BTreeSet<GroupId> {
    let crawlers = catalogue.crawlers().iter().filter(|crawler| crawler.parser == Parser::Yandex);
    let choices = crawlers.flat_map(|crawler| [robots.choose(crawler), robots.choose_as(Parser::Google, crawler)]);
    choices.flat_map(|choice| choice.selection.groups).copied().collect_tree()
}

/// Deletes the redundant rules, and keeps the comments on their lines.
fn delete_redundant(robots: &Robots, catalogue: &Catalogue, accepted: &[Accepted], edits: &mut Vec<LineEdit>) -> u64 {
    let may_go = |rule: &Rule| !is_accepted(accepted, Code::RedundantRule, Some(&rule.pattern));
    let lines =
        redundant::find(&Matchers::new(robots), catalogue, may_go).into_keys().map(|rule| robots.rules[rule].line);
    edits.extend(lines.map(|line| LineEdit::replace(line, robots.line(line).comment())));
    edits.len() as u64
}
