//! Looks up a report's rows about one file by the line that they concern.

use foldhash::HashMap;

use crate::finding::Finding;
use crate::report::{AtRisk, Edit, LineRow, ListedLine, Listing, Opened, Report, RuleRow, SiteFiles};

/// The number of a line in the draft or in the baseline.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FileLine {
    Draft(u32),
    Baseline(u32),
}

impl FileLine {
    pub fn of(line: &ListedLine) -> Self {
        if line.edit == Edit::Removed { Self::Baseline(line.number) } else { Self::Draft(line.number) }
    }

    pub fn of_finding(finding: &Finding, draft: &str) -> Option<Self> {
        let line = finding.line?;
        Some(if finding.file.as_deref() == Some(draft) { Self::Draft(line) } else { Self::Baseline(line) })
    }

    /// Returns the id of the line's row, in the listing of the site with this index.
    pub fn id(self, site: usize) -> String {
        match self {
            Self::Draft(line) => format!("line{}-{line}", site + 1),
            Self::Baseline(line) => format!("old{}-{line}", site + 1),
        }
    }
}

/// The traffic that a line decides.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct LineTotals {
    pub requests: u64,
    pub landings: u64,
}

pub struct LineIndex<'r> {
    pub report: &'r Report,
    /// The site's index among those of the report.
    pub site: usize,
    pub files: &'r SiteFiles,
    pub listing: &'r Listing,
    /// The most that any one line decides.
    pub longest: LineTotals,
    lines: HashMap<FileLine, &'r LineRow>,
    pub rules: ByLine<'r, RuleRow>,
    pub at_risk: ByLine<'r, AtRisk>,
    pub opened: ByLine<'r, Opened>,
    /// The findings on each line, gravest first.
    pub findings: ByLine<'r, Finding>,
}

impl<'r> LineIndex<'r> {
    /// Returns `None` if the report has no listing of that site.
    pub fn new(report: &'r Report, site: usize) -> Option<Self> {
        let files = report.sites.get(site)?;
        let host = &files.host;
        let lines = report.lines.iter().filter(|row| row.host == *host);
        let rules = report.rules.iter().filter(|row| row.host == *host && row.crawler.is_some());
        let at_risk = report.at_risk.iter().filter(|row| row.host == *host);
        let opened = report.opened.iter().filter(|row| row.host == *host);
        let findings = report.header.findings.iter().filter(|finding| finding.host == *host);
        let mut index = Self {
            report,
            site,
            files,
            listing: report.listings.get(site)?,
            longest: LineTotals::default(),
            lines: lines.map(|row| (FileLine::Draft(row.line), row)).collect(),
            rules: ByLine::new(rules.filter_map(|row| Some((FileLine::Draft(row.line?), row)))),
            at_risk: ByLine::new(at_risk.map(|row| (FileLine::Draft(row.line), row))),
            opened: ByLine::new(opened.map(|row| (FileLine::Baseline(row.baseline_line), row))),
            findings: ByLine::of_findings(findings, &files.draft),
        };
        for line in &index.listing.lines {
            let decided = index.decided(line).unwrap_or_default();
            index.longest.requests = index.longest.requests.max(decided.requests);
            index.longest.landings = index.longest.landings.max(decided.landings);
        }
        Some(index)
    }

    /// Returns the report's row for a line, if the line is a rule of the draft.
    pub fn row(&self, line: &ListedLine) -> Option<&'r LineRow> {
        self.lines.get(&FileLine::of(line)).copied()
    }

    /// Returns what a line decides, if it is a rule. A removed rule has its figures from the baseline.
    pub fn decided(&self, line: &ListedLine) -> Option<LineTotals> {
        if let Some(rows) = &line.formerly {
            return Some(LineTotals {
                requests: rows.iter().map(|row| row.requests).fold(0, u64::saturating_add),
                landings: rows.iter().filter_map(|row| row.landings).fold(0, u64::saturating_add),
            });
        }
        self.row(line).map(|row| LineTotals { requests: row.requests, landings: row.landings.unwrap_or(0) })
    }

    /// Returns how many URLs that a removed line blocks are now open to the crawler that gains most. One URL can open
    /// to several crawlers, so their counts must not be added.
    pub fn urls_opened(&self, line: &ListedLine) -> u64 {
        let mut by_crawler: HashMap<&str, u64> = HashMap::default();
        for row in self.opened.on(line) {
            *by_crawler.entry(&row.crawler).or_default() += row.urls;
        }
        by_crawler.into_values().max().unwrap_or(0)
    }
}

/// The rows for each line, in the order in which they were given.
pub struct ByLine<'r, T>(HashMap<FileLine, Vec<&'r T>>);

impl<'r, T> ByLine<'r, T> {
    fn new(rows: impl Iterator<Item = (FileLine, &'r T)>) -> Self {
        let mut by_line: HashMap<FileLine, Vec<&T>> = HashMap::default();
        for (place, row) in rows {
            by_line.entry(place).or_default().push(row);
        }
        Self(by_line)
    }

    pub fn at(&self, place: FileLine) -> &[&'r T] {
        self.0.get(&place).map_or(&[], Vec::as_slice)
    }

    pub fn on(&self, line: &ListedLine) -> &[&'r T] {
        self.at(FileLine::of(line))
    }
}

impl<'r> ByLine<'r, Finding> {
    /// Sorts findings by line. A finding that was folded into another is listed on its own line.
    pub fn of_findings(findings: impl Iterator<Item = &'r Finding>, draft: &str) -> Self {
        let on_each_line = |finding: &'r Finding| {
            let all = [finding].into_iter().chain(&finding.absorbed);
            all.filter_map(|one| Some((FileLine::of_finding(one, draft)?, one)))
        };
        Self::new(findings.flat_map(on_each_line))
    }
}
