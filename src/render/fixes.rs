//! Writes what the lint fixes do to a file, as a sentence and as a diff.

use std::io::{self, Write};

use similar::udiff::UnifiedHunkHeader;
use similar::{ChangeTag, DiffableStr};

use super::style::{BAD, DIM, GOOD, PLAIN, TextStyle};
use crate::base::line_diff;
use crate::base::setting::Setting;
use crate::base::wording::{count, list, number, printable};
use crate::lint::Fixed;

const CONTEXT_LINES: usize = 3;

/// Writes one line on what was changed or, unless it `is_saved`, on what would be.
pub fn write_fix_summary(fixed: &Fixed, is_saved: bool, style: TextStyle, mut out: impl Write) -> io::Result<()> {
    let changes = [
        (fixed.byte_order_mark.into(), "byte order mark", "dropped"),
        (fixed.mended_lines, "key", "mended"),
        (fixed.merged_groups, "identical group", "merged"),
        (fixed.deleted_rules, "redundant rule", "deleted"),
    ];
    let made = changes.iter().filter(|(times, ..)| *times > 0);
    let made = list(made.map(|(times, what, how)| format!("{} {how}", count(*times, what))), changes.len());
    let lines = [&fixed.original, &fixed.robots].map(|file| file.own_lines().len() as u64);
    let size = if lines[0] == lines[1] {
        String::new()
    } else {
        format!(", from {} lines to {}", number(lines[0]), number(lines[1]))
    };
    let fixes = style.name(Setting::SaveFixes).unwrap_or("the fixes");
    let outcome = match (fixed.is_changed(), is_saved) {
        (false, _) => fixed.left_alone.as_ref().map_or("nothing to fix".into(), |why| format!("left alone: {why}")),
        (true, true) => format!("{made}{size}. It is proven to mean the same"),
        (true, false) => format!("not changed; with {fixes}, {made}{size}. That is proven to mean the same"),
    };
    let rest = if fixed.unproven { ". What could not be proven is left alone" } else { "" };
    writeln!(out, "{}: {outcome}{rest}", printable(&fixed.file))
}

/// Writes the changes as a unified diff to be read: control characters in it are spelled out.
pub fn write_fix_diff(fixed: &Fixed, style: TextStyle, mut out: impl Write) -> io::Result<()> {
    let [old, new] = [&fixed.original, &fixed.robots].map(|file| String::from_utf8_lossy(file.bytes()));
    if fixed.is_changed() {
        writeln!(out, "--- {0}\n+++ {0}", printable(&fixed.file))?;
    }
    let [old, new] = [&old, &new].map(|text| text.tokenize_lines().into_iter().map(str::as_bytes).collect::<Vec<_>>());
    for hunk in similar::group_diff_ops(line_diff::between(&old, &new), CONTEXT_LINES) {
        writeln!(out, "{}", style.paint(DIM, &UnifiedHunkHeader::new(&hunk).to_string()))?;
        for change in hunk.iter().flat_map(|run| run.iter_changes(&old, &new)) {
            let color = match change.tag() {
                ChangeTag::Equal => PLAIN,
                ChangeTag::Delete => BAD,
                ChangeTag::Insert => GOOD,
            };
            let text = printable(String::from_utf8_lossy(change.value()).trim_end_matches(['\r', '\n']));
            writeln!(out, "{}", style.paint(color, &format!("{}{text}", change.tag())))?;
        }
    }
    Ok(())
}
