//! The details that open under a rule: its harm first, then its URLs and its crawlers.

use askama::Template;

use super::index::LineIndex;
use crate::base::unit::Unit;
use crate::base::wording::{capital, count, number, shorten};
use crate::finding::Code;
use crate::render::grid::{Grid, Value};
use crate::render::html::harm::{HarmHeadings, figure_of};
use crate::report::{Count, FormerDecision, LineRow, ListedLine, Status};
use crate::rules::matcher::Verdict;
use crate::rules::robots::Directive;

const MOST_ROWS: usize = 10;

#[derive(Template)]
#[template(path = "rule.html")]
pub struct RuleDetails {
    harms: Vec<HarmGrid>,
    status: String,
    grids: Vec<Grid>,
}

/// The URLs that a line harms most in one way.
struct HarmGrid {
    code: Code,
    grid: Grid,
}

impl LineIndex<'_> {
    /// Returns the details of a line, if it is a rule.
    pub fn details(&self, line: &ListedLine) -> Option<RuleDetails> {
        let mut details = match &line.formerly {
            Some(formerly) => self.of_removed_rule(line, formerly),
            None => self.of_rule(line, self.row(line)?),
        };
        details.grids.retain(|grid| !grid.rows.is_empty());
        Some(details)
    }

    fn of_rule(&self, line: &ListedLine, row: &LineRow) -> RuleDetails {
        let unit = capital(&self.report.unit);
        let harms = self.at_risk.on(line).iter().map(|risk| {
            let harm = HarmHeadings::of(risk.code, self.report);
            HarmGrid { code: risk.code, grid: url_grid(&risk.top, risk.urls, &harm.urls, harm.figure.as_deref()) }
        });
        let crawlers = Grid::first(self.rules.on(line), MOST_ROWS, "rules.csv")
            .column("Crawler", |row| row.crawler.as_ref())
            .column(&unit, |row| row.requests)
            .column("Of those, newly blocked", |row| row.newly_blocked)
            .column("Of those, decided by this line alone", |row| row.flips_if_deleted)
            .column(&self.report.landings_heading().unwrap_or_default(), |row| self.report.landings_apart(row.landings))
            .finish();
        let heading = if line.directive == Directive::Allow { "URLs that it allows" } else { "URLs that it blocks" };
        let urls = url_grid(&line.top, line.urls, heading, self.report.url_figure().as_deref());
        let status = shorten(&status(row, &self.report.counted), 300);
        RuleDetails { harms: harms.collect(), status, grids: vec![urls, crawlers] }
    }

    fn of_removed_rule(&self, line: &ListedLine, formerly: &[FormerDecision]) -> RuleDetails {
        let figure =
            if self.report.is_about_requests() { Some("Requests by anyone".into()) } else { self.report.url_figure() };
        let opened = self.opened.on(line).iter().take(MOST_ROWS).map(|row| {
            let heading = format!("URLs that open to {}", row.crawler);
            url_grid(&row.top, row.urls, &heading, figure.as_deref())
        });
        let crawlers = Grid::first(formerly, MOST_ROWS, "crawlers.csv")
            .column("Crawler", |row| &row.crawler)
            .column(&capital(&self.report.unit), |row| row.requests)
            .column("Of those, newly allowed", |row| row.newly_allowed)
            .column("Of those, newly blocked", |row| row.newly_blocked)
            .column(&self.report.landings_heading().unwrap_or_default(), |row| self.report.landings_apart(row.landings))
            .finish();
        RuleDetails {
            harms: Vec::new(),
            status: self.status_of_removed(line),
            grids: opened.chain([crawlers]).collect(),
        }
    }

    fn status_of_removed(&self, line: &ListedLine) -> String {
        let mut text =
            format!("This is line {} of the live file, and its figures are what it decides there.", line.number);
        if line.directive == Directive::Disallow {
            text += &match self.urls_opened(line) {
                0 => " No URL of this input opens without it, but others may".into(),
                urls => format!(" At least {} that it blocks will be open", count(urls, "URL")),
            };
            text += ": crawlers keep away from what it blocks, so few such URLs are ever seen.";
        }
        let mut unseen = self.report.unseen_changes.iter().filter(|unseen| unseen.host == self.files.host);
        if let Some(unseen) = unseen.find(|unseen| unseen.change.baseline_line == Some(line.number))
            && let Some(example) = &unseen.change.example
        {
            let example = shorten(example, 100);
            let verdict = unseen.change.verdict.as_str();
            let crawler = shorten(&unseen.change.crawler, 60);
            text += &format!(" The two files prove that {example} is now {verdict} for {crawler}.");
        }
        text
    }
}

/// Lists the `top` URLs out of `all`. `figure` is the heading of their counts, if those mean anything.
fn url_grid(top: &[Count], all: u64, heading: &str, figure: Option<&str>) -> Grid {
    let grid = Grid::first(top, MOST_ROWS, "")
        .column(heading, |url| Value::code(&url.name))
        .column(figure.unwrap_or_default(), |url| figure_of(url, figure))
        .finish();
    let rest = all - grid.rows.len() as u64;
    Grid { omitted: (rest > 0).then(|| format!("and {}", count(rest, "more URL"))), ..grid }
}

fn status(line: &LineRow, unit: &Unit) -> String {
    let detail =
        |joint: &str| line.status_detail.as_ref().map(|detail| format!("{joint} {detail}")).unwrap_or_default();
    if line.status == Status::Deciding {
        let (does, otherwise) =
            if line.verdict == Verdict::Blocked { ("blocks", "allowed") } else { ("allows", "blocked") };
        let flipped = match line.flips_if_deleted {
            0 => "none of those".into(),
            flips if flips == line.requests => "all of those".into(),
            flips => format!("{} of those", number(flips)),
        };
        let decided = unit.count(line.requests);
        return format!("This line {does} {decided}. Without it, {flipped} would be {otherwise}{}.", detail(";"));
    }
    format!("{}{}.", capital(line.status.label()), detail(":"))
}
