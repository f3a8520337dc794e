//! Writes results as text, CSV, JSON, Markdown or HTML.
//!
//! Whatever comes from a log or a robots.txt is a stranger's text, and each format here keeps it text. Only text for a
//! terminal, which takes a [`TextStyle`], names settings. All functions write in small pieces, so give them a buffered
//! writer.

mod csv;
mod files;
mod findings;
mod fixes;
mod followup;
mod grid;
mod groups;
mod html;
mod inspection;
mod listings;
mod markdown;
mod overview;
mod policies;
mod replay;
mod screen;
mod style;
mod suggestions;
mod weekly;

use std::io::{self, Write};

use serde::Serialize;

pub use self::csv::write_csv;
pub(crate) use self::csv::{push_verdict, verdicts_header};
pub use self::files::{FollowupFile, ReportFile, SuggestionFile, WeeklyFile};
pub use self::findings::{write_annotations, write_findings, write_report_annotations};
pub use self::fixes::{write_fix_diff, write_fix_summary};
pub use self::followup::write_followup;
pub(crate) use self::html::workbench;
pub use self::inspection::write_inspections;
pub use self::listings::{write_crawlers, write_diff, write_explanations};
pub use self::replay::write_summary;
pub use self::style::{SettingName, TextStyle, with_settings};
pub use self::suggestions::write_suggestions;
pub use self::weekly::write_weekly_check;
pub use crate::base::wording::printable;

/// Writes any result as indented JSON.
pub fn write_json(value: &impl Serialize, mut out: impl Write) -> io::Result<()> {
    write_json_text(&serde_json::to_string_pretty(value)?, &mut out)
}

fn write_json_text(text: &str, out: &mut dyn Write) -> io::Result<()> {
    // JSON escapes the first block of control characters, and terminals also obey the second.
    let is_control = |letter| matches!(letter, '\u{7f}'..='\u{9f}');
    for piece in text.split_inclusive(is_control) {
        out.write_all(piece.trim_end_matches(is_control).as_bytes())?;
        if let Some(letter) = piece.chars().next_back().filter(|&letter| is_control(letter)) {
            write!(out, "\\u{:04x}", letter as u32)?;
        }
    }
    writeln!(out)
}
