//! Rewrites a file so that it means the same and has fewer faults. Each step is proven by a diff, or is not taken.

mod groups;
mod keys;

use serde::Serialize;

use super::{redundant, why_not_editable};
use crate::crawler::Catalogue;
use crate::finding::{Accepted, Code};
use crate::rules::diff::diff;
use crate::rules::matcher::Matchers;
use crate::rules::robots::{Editor, Line, Robots, Rule};

/// A file after [`fix`], and what was done to it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fixed {
    /// The file's name.
    pub file: String,
    /// Whether a byte order mark was dropped.
    pub byte_order_mark: bool,
    /// The lines whose key was misspelled or lacked its colon.
    pub mended_lines: u64,
    /// The groups that were merged into an identical one.
    pub merged_groups: u64,
    /// The rules that changed no verdict.
    pub deleted_rules: u64,
    /// Whether a step was left out, as the search for its proof reached its bound.
    pub unproven: bool,
    /// Why no step was tried, if none was.
    pub left_alone: Option<String>,
    /// It gives every crawler the same verdict for every URL as the original. [`Robots::bytes`] is its text.
    #[serde(skip)]
    pub robots: Robots,
    #[serde(skip)]
    pub(crate) original: Robots,
}

impl Fixed {
    /// Whether any byte differs from the original.
    pub fn is_changed(&self) -> bool {
        self.robots.bytes() != self.original.bytes()
    }
}

/// Mends keys, merges identical groups and deletes redundant rules. Comments stay, and so does every other byte.
///
/// A file that is no plain text, or is larger than crawlers read, is [left alone](Fixed::left_alone).
pub fn fix(original: &Robots, catalogue: &Catalogue) -> Fixed {
    fix_except(original, catalogue, &[])
}

/// As [`fix`], and it leaves each line whose finding is among the `accepted` as it is.
pub fn fix_except(original: &Robots, catalogue: &Catalogue, accepted: &[Accepted]) -> Fixed {
    let is_accepted = |code, pattern: Option<&str>| accepted.iter().any(|accepted| accepted.covers_rule(code, pattern));
    let may_go = |rule: &Rule| !is_accepted(Code::RedundantRule, Some(&rule.pattern));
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
        let mark = if is_accepted(Code::ByteOrderMark, None) { 0 } else { fixed.step(catalogue, drop_mark) };
        let mended = fixed.step(catalogue, |robots, editor| keys::mend(robots, accepted, editor));
        let merged = fixed.step(catalogue, groups::merge);
        let deleted = fixed.step(catalogue, |robots, editor| delete_redundant(robots, may_go, editor));
        if mark + mended + merged + deleted == 0 {
            break;
        }
        fixed.byte_order_mark |= mark > 0;
        fixed.mended_lines += mended;
        fixed.merged_groups += merged;
        fixed.deleted_rules += deleted;
    }
    fixed
}

impl Fixed {
    /// `edit` says how many things it has changed. So does this, unless the result is not proven to mean the same.
    fn step(&mut self, catalogue: &Catalogue, edit: impl FnOnce(&Robots, &mut Editor) -> u64) -> u64 {
        let mut editor = Editor::new(&self.robots);
        let changes = edit(&self.robots, &mut editor);
        if changes == 0 {
            return 0;
        }
        let edited = editor.finish();
        if edited.is_too_large() || diff(&self.original, &edited, catalogue).equivalent != Some(true) {
            self.unproven = true;
            return 0;
        }
        self.robots = edited;
        changes
    }
}

fn drop_mark(robots: &Robots, editor: &mut Editor) -> u64 {
    editor.drop_byte_order_mark();
    robots.has_byte_order_mark.into()
}

fn delete_redundant(robots: &Robots, may_go: impl Fn(&Rule) -> bool, editor: &mut Editor) -> u64 {
    let rules = redundant::find(&Matchers::new(robots), may_go);
    rules.keys().for_each(|&rule| delete_but_its_comment(robots.line(robots.rules[rule].line), editor));
    rules.len() as u64
}

fn delete_but_its_comment(line: &Line, editor: &mut Editor) {
    match line.comment() {
        Some(comment) => editor.replace(line.number, comment),
        None => editor.delete(line.number),
    }
}
