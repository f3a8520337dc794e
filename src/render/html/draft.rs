//! A suggested draft on a page: its difference from the live file, and the whole of it to copy or save.

use askama::Template;
use percent_encoding::{AsciiSet, CONTROLS, percent_encode};

use crate::base::wording::{count, shorten};
use crate::report::{Edit, ListedLine, Listing};
use crate::rules::robots::Robots;

/// A draft is listed whole if it has at most this many lines for each unit of the page's scale.
const LINES_AT_SCALE_ONE: usize = 24;
/// A draft can be saved from the page if it has at most this many bytes for each unit of the scale. At the full scale,
/// that is all that crawlers read.
const BYTES_AT_SCALE_ONE: usize = 8 << 10;
/// Of a longer draft, this many unchanged lines are shown on each side of a change.
const CONTEXT: usize = 4;
/// The bytes that a `data:` address cannot hold as they are.
const RESERVED: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'"').add(b'<').add(b'>');

#[derive(Template)]
#[template(path = "draft.html")]
pub(super) struct DraftView<'s> {
    host: Option<&'s String>,
    lines: Vec<DraftLine>,
    skipped_at_end: u64,
    has_live_file: bool,
    has_removed_lines: bool,
    /// Whether some new rule is only a comment.
    has_offers: bool,
    /// The draft's exact bytes as a `data:` address, which saves it even where scripts are off.
    address: Option<String>,
}

struct DraftLine {
    /// How many lines are left out before this one.
    skipped: u64,
    number: u32,
    text: String,
    edit: Edit,
}

impl<'s> DraftView<'s> {
    /// Returns the view of a draft, unless it is the same as the live file.
    pub fn new(host: Option<&'s String>, live: Option<&Robots>, draft: &Robots, scale: usize) -> Option<Self> {
        let has_live_file = live.is_some();
        let empty = Robots::parse("", b"");
        let live = live.unwrap_or(&empty);
        let all = Listing::lines(draft, Some(live));
        let is_change = |line: &ListedLine| line.edit != Edit::Kept;
        all.iter().find(|line| is_change(line))?;
        let most = scale * LINES_AT_SCALE_ONE;
        let mut lines = Vec::new();
        let mut skipped = 0;
        for (index, line) in all.iter().enumerate() {
            let around = &all[index.saturating_sub(CONTEXT)..all.len().min(index + CONTEXT + 1)];
            if all.len() <= most || (lines.len() < most && around.iter().any(is_change)) {
                let skipped = std::mem::take(&mut skipped);
                lines.push(DraftLine { skipped, number: line.number, text: shorten(&line.text, 400), edit: line.edit });
            } else {
                skipped += 1;
            }
        }
        let has_removed_lines = all.iter().any(|line| line.edit == Edit::Removed && !line.text.trim().is_empty());
        let was_a_rule = |rule: &str| live.rules().iter().any(|old| old.text == rule);
        let mut comments =
            all.iter().filter(|line| line.edit == Edit::Added).filter_map(|line| line.text.strip_prefix("# "));
        Some(Self {
            host,
            lines,
            skipped_at_end: skipped,
            has_live_file,
            has_removed_lines,
            has_offers: comments.any(|comment| comment.starts_with("Disallow:") && !was_a_rule(comment)),
            address: (draft.bytes().len() <= scale * BYTES_AT_SCALE_ONE)
                .then(|| format!("data:text/plain;charset=utf-8,{}", percent_encode(draft.bytes(), RESERVED))),
        })
    }
}
