//! Words what is said about the blocks that a service writes into a robots.txt.

use std::ops::RangeInclusive;

use super::{Prose, say_of};
use crate::base::wording::shorten;
use crate::rules::robots::{Manager, Rule};

pub(super) fn block_added(manager: &Manager, lines: &RangeInclusive<u32>) -> Prose {
    let message = format!(
        "adds a block of its own to the live file, so the draft is judged with that block, as lines {} to {}",
        lines.start(),
        lines.end()
    );
    say_of(&manager.name, message, &manager.caveat)
}

pub(super) fn block_edited(manager: &Manager) -> Prose {
    let message = "serves its own block whatever the draft holds, so the changes to this copy of it do not replace it";
    say_of(
        &manager.name,
        message,
        format!("delete the copy from the draft, and make the change in {}", manager.settings),
    )
}

pub(super) fn rule_cancelled(manager: &Manager, rule: &Rule, winner: &Rule) -> Prose {
    let effect = if rule.allow { "allows" } else { "blocks" };
    let message =
        format!("adds {}, which always wins over this rule, so it {effect} nothing", shorten(&winner.text, 60));
    say_of(&manager.name, message, format!("if this rule is meant, turn that line off in {}", manager.settings))
}

/// Returns the fix for any finding on a managed line.
pub(in crate::finding) fn fix_in_settings(manager: &Manager) -> String {
    format!("{} writes this line, so change it in {}", manager.name, manager.settings)
}
