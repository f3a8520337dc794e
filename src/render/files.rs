//! The files that each kind of report is saved as.

use std::io::{self, Write};

use super::csv::{BYTE_ORDER_MARK, write_at_risk, write_family_urls, write_urls};
use super::{html, write_csv, write_json};
use crate::report::{Followup, Report, Suggestions, WeeklyCheck};

/// Declares an enum of files. Each line gives a variant, the file's name and the call that writes it.
macro_rules! report_files {
    (
        $(#[$doc:meta])*
        $files:ident($report:ident: &$kind:ty, $out:ident) { $($file:ident $name:literal => $write:expr,)* }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $files {
            $(#[doc = concat!("`", $name, "`")] $file,)*
        }

        impl $files {
            /// Every file.
            pub const ALL: &[Self] = &[$(Self::$file),*];

            /// Returns the file's name in a report's folder.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$file => $name,)*
                }
            }

            /// Writes the file. A CSV file starts with a byte order mark, by which Excel knows that it is UTF-8.
            pub fn write(self, $report: &$kind, mut $out: impl Write) -> io::Result<()> {
                self.write_to($report, &mut $out)
            }

            /// This is not generic, so that the files' writers are compiled once for all kinds of output.
            fn write_to(self, $report: &$kind, $out: &mut dyn Write) -> io::Result<()> {
                if self.name().ends_with(".csv") {
                    $out.write_all(BYTE_ORDER_MARK)?;
                }
                match self {
                    $(Self::$file => $write,)*
                }
            }
        }
    };
}

report_files! {
    /// One of the files of a replay's report.
    ReportFile(report: &Report, out) {
        Urls "urls.csv" => write_urls(&report.urls, out),
        Rules "rules.csv" => write_csv(&report.rules, out),
        Crawlers "crawlers.csv" => write_csv(&report.crawlers, out),
        Patterns "patterns.csv" => write_csv(&report.patterns, out),
        Findings "findings.csv" => write_csv(&report.header.findings, out),
        Json "report.json" => write_json(report, out),
        Html "report.html" => out.write_all(html::report::page(report).as_bytes()),
        Markdown "summary.md" => out.write_all(report.markdown().as_bytes()),
        AtRisk "at-risk.csv" => write_at_risk(report, out),
        Checks "checks.csv" => write_csv(&report.header.checks, out),
        Operators "operators.csv" => write_csv(&report.operators, out),
    }
}

report_files! {
    /// One of the files of a follow-up. Some have the name of a [`ReportFile`], so the two need separate folders.
    FollowupFile(followup: &Followup, out) {
        Deploys "deploys.csv" => write_csv(&followup.deploys, out),
        Crawlers "crawlers.csv" => write_csv(&followup.crawlers, out),
        Rules "rules.csv" => write_csv(&followup.rules, out),
        Visits "visits.csv" => write_csv(&followup.visits, out),
        Remaining "remaining.csv" => write_csv(&followup.remaining, out),
        Opened "opened.csv" => write_csv(&followup.opened, out),
        Days "days.csv" => write_csv(&followup.days, out),
        VisitDays "visit-days.csv" => write_csv(&followup.visit_days, out),
        Findings "findings.csv" => write_csv(&followup.header.findings, out),
        Json "report.json" => write_json(followup, out),
        Html "report.html" => out.write_all(html::followup::page(followup).as_bytes()),
        Markdown "summary.md" => out.write_all(followup.markdown().as_bytes()),
    }
}

report_files! {
    /// One of the files of a weekly check. Some have the name of another report's file, so it needs a folder of its
    /// own.
    WeeklyFile(week: &WeeklyCheck, out) {
        Figures "figures.csv" => write_csv(&week.figures, out),
        Days "days.csv" => write_csv(&week.days, out),
        Findings "findings.csv" => write_csv(&week.header.findings, out),
        Json "report.json" => write_json(week, out),
        Html "report.html" => out.write_all(html::weekly::page(week).as_bytes()),
        Markdown "summary.md" => out.write_all(week.markdown().as_bytes()),
    }
}

report_files! {
    /// One of the files that suggestions are saved as. None has the name of another report's file.
    SuggestionFile(suggestions: &Suggestions, out) {
        Families "families.csv" => write_csv(&suggestions.families, out),
        AddedLines "added-lines.csv" => write_csv(&suggestions.added_lines, out),
        Json "suggestions.json" => write_json(suggestions, out),
        Html "suggestions.html" => out.write_all(html::suggestions::page(suggestions).as_bytes()),
        Draft "draft.txt" => out.write_all(suggestions.draft.bytes()),
        Problems "problems.csv" => write_csv(&suggestions.problems, out),
        FamilyUrls "family-urls.csv" => write_family_urls(suggestions, out),
        Policies "policies.csv" => write_csv(&suggestions.policies, out),
    }
}
