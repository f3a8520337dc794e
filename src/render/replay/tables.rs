//! The tables of a replay that more than one format shows.

use std::cmp::Reverse;

use crate::base::sort::StableSort;
use crate::base::unit::Unit;
use crate::base::wording::{self, capital};
use crate::crawler::Obedience;
use crate::render::grid::{Grid, Value};
use crate::report::{CrawlerRow, LineRow, OperatorRow, Report, Status};

impl Report {
    /// Lists what each of some operators takes, and the visits that it sends back.
    pub(in crate::render) fn operator_grid<'r>(rows: impl IntoIterator<Item = &'r OperatorRow>, most: usize) -> Grid {
        let taken = |requests: u64, bytes: Option<u64>| {
            let size = bytes.filter(|_| requests > 0).map(|bytes| format!(" ({})", wording::size(bytes)));
            let requests = Value::number(requests);
            Value { text: requests.text + &size.unwrap_or_default(), ..requests }
        };
        Grid::first(rows, most, "operators.csv")
            .column("Host", |row| row.host.as_ref())
            .column("Operator", |row| &row.operator)
            .column("Training requests", |row| taken(row.training_requests, row.training_bytes))
            .column("Search requests", |row| taken(row.search_requests, row.search_bytes))
            .column("Requests for users", |row| taken(row.user_requests, row.user_bytes))
            .column("Search visits", |row| row.landings)
            .column("AI visits", |row| row.ai_visits)
            .column("Still let in", |row| if row.open_to.is_empty() { "none".into() } else { row.open_to.join(", ") })
            .finish()
    }

    pub(super) fn crawler_grid(&self, most: usize, with_bars: bool) -> Grid {
        let harm = |row: &CrawlerRow| row.newly_blocked.unwrap_or(row.blocked);
        let seen = self.crawlers.iter().filter(|row| {
            row.urls > 0 || row.landings_blocked > Some(0) || row.ai_visits_blocked > Some(0) || row.spoofed > Some(0)
        });
        let mut rows: Vec<&CrawlerRow> = seen.collect();
        rows.stable_sort_by_key(|row| Reverse(row.requests));
        let any = |figure: fn(&CrawlerRow) -> Option<u64>| rows.iter().any(|row| figure(row) > Some(0));
        let any_allowed = any(|row| row.newly_allowed);
        let any_spoofed = any(|row| row.spoofed);
        Grid::first(rows.iter().copied(), most, "crawlers.csv")
            .column("Host", |row| row.host.as_ref())
            .column("Crawler", |row| &row.crawler)
            .column(&capital(&self.unit), |row| row.requests)
            .column(self.blocked_label(), |row| harm(row))
            .column("Share blocked", |row| Value::share(harm(row), row.requests))
            .column("", |row| (with_bars && harm(row) > 0).then(|| bar(wording::share(harm(row), row.requests))))
            .column("URLs blocked", |row| {
                (self.counted != Unit::Urls).then(|| row.newly_blocked_urls.unwrap_or(row.blocked_urls))
            })
            .column("Data saved", |row| row.newly_blocked_bytes.or(row.blocked_bytes).map(Value::size))
            .column("Newly allowed", |row| row.newly_allowed.filter(|_| any_allowed))
            .column("Requests by impostors", |row| row.spoofed.filter(|_| any_spoofed))
            .column("Line that blocks most", |row| match (row.obedience, row.biggest_line, &row.biggest_rule) {
                (Obedience::Ignores, ..) => Some(Value::text("(ignores robots.txt)")),
                (_, Some(line), Some(rule)) => Some(Value::code(format!("{line}: {rule}"))),
                _ => None,
            })
            .finish()
    }

    /// Lists the lines that do the most, in the order of the file.
    pub(super) fn line_grid(&self, most: usize) -> Grid {
        let mut rows: Vec<&LineRow> = self.lines.iter().collect();
        rows.stable_sort_by_key(|row| {
            Reverse((row.landings_blocked > Some(0) || row.status == Status::NearMiss, row.newly_blocked, row.requests))
        });
        let is_of_interest = |row: &LineRow| {
            row.requests > 0 || row.landings.max(row.ai_visits) > Some(0) || row.status == Status::NearMiss
        };
        let shown = rows.iter().take(most).take_while(|row| is_of_interest(row)).count();
        rows[..shown].stable_sort_by_key(|row| (&row.host, row.line));
        let landings = self.landings_heading().filter(|_| rows.iter().any(|row| row.landings > Some(0)));
        let any_ai_visits = rows.iter().any(|row| row.ai_visits > Some(0));
        let unit = capital(&self.unit);
        Grid::first(rows, shown, "rules.csv")
            .column("Host", |row| row.host.as_ref())
            .column("Line", |row| Value::line(row.line))
            .column("Rule", |row| Value::code(&row.rule))
            .column("User-agent", |row| wording::shorten(&row.group, 16))
            .column(&format!("{unit} it decides"), |row| row.requests)
            .column(&format!("{unit} that depend on it"), |row| row.flips_if_deleted)
            .column(landings.as_deref().unwrap_or_default(), |row| row.landings.filter(|_| landings.is_some()))
            .column("AI visits", |row| row.ai_visits.filter(|_| any_ai_visits))
            .column("", |row| row.status_detail.as_ref())
            .finish()
    }
}

/// Draws a share as a bar of up to eight characters.
fn bar(share: f64) -> String {
    let halves = (share * 16.0).round().max(1.0) as usize;
    "█".repeat(halves / 2) + if halves % 2 == 1 { "▌" } else { "" }
}
