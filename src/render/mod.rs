//! Results to a writer, as text, CSV, JSON, Markdown or HTML.
//!
//! Whatever comes from a log or a robots.txt is a stranger's text, and each format here keeps it text. Writers that
//! take `color` emit ANSI styles when it is true. All write in small pieces, so give them a buffered writer.

mod csv;
mod findings;
mod fixes;
mod followup;
mod grid;
mod groups;
mod html;
mod inspection;
mod listings;
mod markdown;
mod screen;
mod suggestions;
mod summary;
mod views;

use std::io::{self, Write};

use serde::Serialize;

pub use self::csv::write_csv;
pub(crate) use self::csv::{push_verdict, verdicts_header};
pub use self::findings::{write_annotations, write_findings, write_followup_annotations, write_report_annotations};
pub use self::fixes::{write_fix_diff, write_fix_summary};
pub use self::followup::{FollowupFile, write_followup};
pub(crate) use self::html::workbench;
pub use self::inspection::write_inspections;
pub use self::listings::{write_crawlers, write_diff, write_explanations};
pub use self::suggestions::{SuggestionFile, write_suggestions};
pub use self::summary::write_summary;
use crate::base::setting::Setting;
pub use crate::base::wording::printable;
use crate::report::Report;

/// One of the files of a full report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReportFile {
    /// `urls.csv`
    Urls,
    /// `rules.csv`
    Rules,
    /// `crawlers.csv`
    Crawlers,
    /// `patterns.csv`
    Patterns,
    /// `findings.csv`
    Findings,
    /// `report.json`
    Json,
    /// `report.html`
    Html,
    /// `summary.md`
    Markdown,
    /// `at-risk.csv`
    AtRisk,
    /// `checks.csv`
    Checks,
    /// `operators.csv`
    Operators,
}

impl ReportFile {
    /// Every file.
    pub const ALL: &[Self] = &[
        Self::Urls,
        Self::Rules,
        Self::Crawlers,
        Self::Patterns,
        Self::Findings,
        Self::Json,
        Self::Html,
        Self::Markdown,
        Self::AtRisk,
        Self::Checks,
        Self::Operators,
    ];

    /// Its name in a report's folder.
    pub fn name(self) -> &'static str {
        match self {
            Self::Urls => "urls.csv",
            Self::Rules => "rules.csv",
            Self::Crawlers => "crawlers.csv",
            Self::Patterns => "patterns.csv",
            Self::Findings => "findings.csv",
            Self::Json => "report.json",
            Self::Html => "report.html",
            Self::Markdown => "summary.md",
            Self::AtRisk => "at-risk.csv",
            Self::Checks => "checks.csv",
            Self::Operators => "operators.csv",
        }
    }

    /// Writes it. A CSV file starts with a byte order mark, by which Excel knows that it is UTF-8.
    pub fn write(self, report: &Report, mut out: impl Write) -> io::Result<()> {
        if self.name().ends_with(".csv") {
            out.write_all(self::csv::BYTE_ORDER_MARK)?;
        }
        match self {
            Self::Urls => self::csv::write_urls(&report.urls, out),
            Self::Rules => write_csv(&report.rules, out),
            Self::Crawlers => write_csv(&report.crawlers, out),
            Self::Patterns => write_csv(&report.patterns, out),
            Self::Findings => write_csv(&report.header.findings, out),
            Self::Json => write_json(report, out),
            Self::Html => out.write_all(html::report::page(report)?.as_bytes()),
            Self::Markdown => out.write_all(markdown::comment(report).as_bytes()),
            Self::AtRisk => self::csv::write_at_risk(report, out),
            Self::Checks => write_csv(&report.header.checks, out),
            Self::Operators => write_csv(&report.operators, out),
        }
    }
}

/// Writes any result as indented JSON.
pub fn write_json(value: &impl Serialize, mut out: impl Write) -> io::Result<()> {
    let text = serde_json::to_string_pretty(value)?;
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

/// Styles text for a terminal, or leaves it plain.
#[derive(Clone, Copy)]
struct Paint(bool);

impl Paint {
    const BOLD: anstyle::Style = anstyle::Style::new().bold();
    const DIM: anstyle::Style = anstyle::Style::new().dimmed();
    const BAD: anstyle::Style = anstyle::AnsiColor::Red.on_default().bold();
    const DOUBTFUL: anstyle::Style = anstyle::AnsiColor::Yellow.on_default().bold();
    const GOOD: anstyle::Style = anstyle::AnsiColor::Green.on_default().bold();

    fn with(self, style: anstyle::Style, text: &str) -> String {
        if self.0 { format!("{style}{text}{style:#}") } else { text.into() }
    }
}

/// Gives a front end's name for a setting, such as its flag.
pub type SettingName = fn(Setting) -> &'static str;

/// Returns a message, followed by a front end's names for the settings that it points to.
pub fn with_settings(message: &str, settings: &[Setting], name: SettingName) -> String {
    if settings.is_empty() {
        return message.into();
    }
    let names: Vec<&str> = settings.iter().map(|&setting| name(setting)).collect();
    let sentence = message.trim_end_matches('.');
    format!("{sentence} (see {}){}", names.join(", "), &message[sentence.len()..])
}
