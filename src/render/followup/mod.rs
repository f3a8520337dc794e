//! A follow-up as one screen and as files.

mod markdown;
mod phrases;
mod tables;
mod text;

use std::io::{self, Write};

pub(super) use tables::Tables;
pub use text::write_followup;

use super::csv::BYTE_ORDER_MARK;
use super::{html, write_csv, write_json};
use crate::report::Followup;

/// One of the files of a follow-up's full report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FollowupFile {
    /// `deploys.csv`
    Deploys,
    /// `crawlers.csv`
    Crawlers,
    /// `rules.csv`
    Rules,
    /// `visits.csv`
    Visits,
    /// `remaining.csv`
    Remaining,
    /// `opened.csv`
    Opened,
    /// `days.csv`
    Days,
    /// `visit-days.csv`
    VisitDays,
    /// `findings.csv`
    Findings,
    /// `report.json`
    Json,
    /// `report.html`
    Html,
    /// `summary.md`
    Markdown,
}

impl FollowupFile {
    /// Every file.
    pub const ALL: &[Self] = &[
        Self::Deploys,
        Self::Crawlers,
        Self::Rules,
        Self::Visits,
        Self::Remaining,
        Self::Opened,
        Self::Days,
        Self::VisitDays,
        Self::Findings,
        Self::Json,
        Self::Html,
        Self::Markdown,
    ];

    /// Its name in a report's folder. Some are also those of a replay's files, so each needs a folder of its own.
    pub fn name(self) -> &'static str {
        match self {
            Self::Deploys => "deploys.csv",
            Self::Crawlers => "crawlers.csv",
            Self::Rules => "rules.csv",
            Self::Visits => "visits.csv",
            Self::Remaining => "remaining.csv",
            Self::Opened => "opened.csv",
            Self::Days => "days.csv",
            Self::VisitDays => "visit-days.csv",
            Self::Findings => "findings.csv",
            Self::Json => "report.json",
            Self::Html => "report.html",
            Self::Markdown => "summary.md",
        }
    }

    /// Writes it. A CSV file starts with a byte order mark, by which Excel knows that it is UTF-8.
    pub fn write(self, followup: &Followup, mut out: impl Write) -> io::Result<()> {
        if self.name().ends_with(".csv") {
            out.write_all(BYTE_ORDER_MARK)?;
        }
        match self {
            Self::Deploys => write_csv(&followup.deploys, out),
            Self::Crawlers => write_csv(&followup.crawlers, out),
            Self::Rules => write_csv(&followup.rules, out),
            Self::Visits => write_csv(&followup.visits, out),
            Self::Remaining => write_csv(&followup.remaining, out),
            Self::Opened => write_csv(&followup.opened, out),
            Self::Days => write_csv(&followup.days, out),
            Self::VisitDays => write_csv(&followup.visit_days, out),
            Self::Findings => write_csv(&followup.header.findings, out),
            Self::Json => write_json(followup, out),
            Self::Html => out.write_all(html::followup::page(followup)?.as_bytes()),
            Self::Markdown => out.write_all(markdown::comment(followup).as_bytes()),
        }
    }
}
