//! The tables of a follow-up, as they are shown.

use std::collections::BTreeMap;

use crate::base::wording::{change, list, rate};
use crate::crawler::{Obedience, Purpose};
use crate::render::grid::{Grid, Value};
use crate::report::{Deploy, FollowedVisits, Followup, Outcome, RemainingPages, RemainingRow, VisitKind};

/// Those of one host, or of all.
#[derive(Clone, Copy)]
pub struct FollowupGrids<'f> {
    pub followup: &'f Followup,
    pub only: Option<&'f Deploy>,
}

/// `12 → 3.5`. It sorts by the first, and the second is unknown until there is a day after.
fn before_and_after(before: Option<f64>, after: Option<f64>) -> Option<Value> {
    let text = format!("{} → {}", rate(before?), after.map_or("?".into(), rate));
    Some(Value { number: before, ..Value::text(text) })
}

fn changed(share: Option<f64>) -> Option<Value> {
    Some(Value { number: share, ..Value::text(change(share?)) })
}

impl<'f> FollowupGrids<'f> {
    /// The wanted rows of a table. The first `most` are shared out among the hosts, so that none hides the others.
    pub fn rows<T>(
        self,
        rows: impl IntoIterator<Item = &'f T>,
        most: usize,
        host_of: fn(&T) -> &Option<String>,
    ) -> Vec<&'f T> {
        let wanted = rows.into_iter().filter(|row| self.only.is_none_or(|deploy| deploy.host == *host_of(row)));
        let mut seen: BTreeMap<&Option<String>, usize> = BTreeMap::new();
        let mut ranked = Vec::new();
        for (place, row) in wanted.enumerate() {
            let rank = seen.entry(host_of(row)).or_default();
            *rank += 1;
            ranked.push((*rank, place, row));
        }
        ranked.sort_by_key(|&(rank, place, _)| (rank, place));
        let shown = most.min(ranked.len());
        ranked[..shown].sort_by_key(|&(_, place, _)| place);
        ranked.into_iter().map(|(.., row)| row).collect()
    }

    fn host(self, host: &Option<String>) -> Option<Value> {
        host.as_ref().filter(|_| self.only.is_none() && self.followup.has_several_hosts()).map(Value::text)
    }

    pub fn crawlers(self, most: usize) -> Grid {
        Grid::first(self.rows(&self.followup.crawlers, most, |row| &row.host), most, "crawlers.csv")
            .column("Host", |row| self.host(&row.host))
            .column("Crawler", |row| Value::text(&row.crawler))
            .column("Outcome", |row| Value::text(row.outcome.as_str()))
            .column("First fetch", |row| {
                row.first_fetch.map_or(Value { number: Some(0.0), ..Value::text("none") }, Value::day)
            })
            .column("Held from", |row| row.counted_from.map(Value::day))
            .column("Newly blocked/day", |row| before_and_after(row.blocked_per_day_before, row.blocked_per_day_after))
            .column("Other URLs/day", |row| before_and_after(row.other_per_day_before, row.other_per_day_after))
            .column("Expected", |row| row.expected.filter(|_| row.outcome != Outcome::Absent).map(Value::rate))
            .column("Observed", |row| row.observed.map(Value::number))
            .column("", |row| (row.obedience == Obedience::Ignores).then(|| Value::text("(ignores robots.txt)")))
            .finish()
    }

    /// The lines that were to save most, in the order of the file.
    pub fn lines(self, most: usize) -> Grid {
        let mut rows: Vec<_> = self.followup.lines.iter().collect();
        rows.sort_by(|a, b| b.predicted_saved_per_day.total_cmp(&a.predicted_saved_per_day));
        let mut rows = self.rows(rows, most, |row| &row.host);
        let shown = most.min(rows.len());
        rows[..shown].sort_by_key(|row| (self.followup.deploys.iter().position(|own| own.host == row.host), row.line));
        Grid::first(rows, most, "rules.csv")
            .column("Host", |row| self.host(&row.host))
            .column("Line", |row| Value::line(row.line))
            .column("Rule", |row| Value::code(&row.rule))
            .column("Predicted saving/day", |row| Value::rate(row.predicted_saved_per_day))
            .column("Observed saving", |row| row.observed_saved_per_day.map(Value::rate))
            .column("Still crawled", |row| row.blocked_per_day_after.map(Value::rate))
            .finish()
    }

    pub fn rules(self, most: usize) -> Grid {
        Grid::first(self.rows(&self.followup.rules, most, |row| &row.host), most, "rules.csv")
            .column("Line", |row| Value::line(row.line))
            .column("Rule", |row| Value::code(&row.rule))
            .column("Crawler", |row| Value::text(&row.crawler))
            .column("Outcome", |row| Value::text(row.outcome.as_str()))
            .column("Predicted saving/day", |row| Value::rate(row.predicted_saved_per_day))
            .column("Observed saving", |row| row.observed_saved_per_day.map(Value::rate))
            .column("Still crawled", |row| row.blocked_per_day_after.map(Value::rate))
            .finish()
    }

    /// Each line's, the busiest first. All lines together are shown only where they are several.
    pub fn visits(self, most: usize) -> Grid {
        let all = &self.followup.visits;
        let adds_to_lines = |total: &FollowedVisits| {
            all.iter().filter(|row| (&row.host, row.kind) == (&total.host, total.kind) && row.line.is_some()).count()
                > 1
        };
        let mut rows: Vec<_> = all.iter().filter(|row| row.line.is_some() || adds_to_lines(row)).collect();
        rows.sort_by(|a, b| b.per_day_before.unwrap_or(0.0).total_cmp(&a.per_day_before.unwrap_or(0.0)));
        Grid::first(self.rows(rows, most, |row| &row.host), most, "visits.csv")
            .column("Host", |row| self.host(&row.host))
            .column("Line", |row| row.line.map(Value::line))
            .column("Pages of", |row| row.rule.as_ref().map_or_else(|| Value::text("all lines"), Value::code))
            .column("From", |row| Value::text(if row.kind == VisitKind::Landings { "search" } else { "AI" }))
            .column("Visits/day", |row| before_and_after(row.per_day_before, row.per_day_after))
            .column("Rest of the site", |row| before_and_after(row.rest_per_day_before, row.rest_per_day_after))
            .column("Relative change", |row| changed(row.change))
            .column("Outcome", |row| Value::text(row.outcome.as_str()))
            .finish()
    }

    /// The busiest first. With `search_only`, those of other crawlers are not even counted as left out.
    pub fn remaining(self, most: usize, search_only: bool) -> Grid {
        let followup = self.followup;
        let with_landings = |all: &RemainingRow| {
            let mut rows = followup.remaining.iter().filter(|row| row.pages == RemainingPages::WithLandings);
            rows.find(|row| (&row.host, &row.crawler) == (&all.host, &all.crawler))
        };
        let of_all_pages = followup.remaining.iter().filter(|row| row.pages == RemainingPages::All);
        let mut rows: Vec<_> = of_all_pages.filter(|row| !search_only || row.purpose == Purpose::Search).collect();
        rows.sort_by(|a, b| b.per_day_before.unwrap_or(0.0).total_cmp(&a.per_day_before.unwrap_or(0.0)));
        let rates = |row: &RemainingRow| before_and_after(row.per_day_before, row.per_day_after);
        let trend = |row: &RemainingRow| {
            let by = row.change.map(|share| format!(" ({})", change(share))).unwrap_or_default();
            Value::text(format!("{}{by}", row.trend.as_str()))
        };
        Grid::first(self.rows(rows, most, |row| &row.host), most, "remaining.csv")
            .column("Host", |row| self.host(&row.host))
            .column("Crawler", |row| Value::text(&row.crawler))
            .column("Remaining pages/day", |row| rates(row))
            .column("Trend", |row| trend(row))
            .column("Those with landings", |row| with_landings(row).and_then(rates))
            .column("Their trend", |row| with_landings(row).map(trend))
            .finish()
    }

    pub fn opened(self, most: usize) -> Grid {
        Grid::first(self.rows(&self.followup.opened, most, |row| &row.host), most, "opened.csv")
            .column("Host", |row| self.host(&row.host))
            .column("Opened, and crawled since", |row| Value::code(&row.url))
            .column("Requests", |row| Value::number(row.requests))
            .column("By", |row| Value::text(list(&row.crawlers, 2)))
            .column("Was blocked by", |row| Value::code(format!("{} {}", row.baseline_line, row.baseline_rule)))
            .finish()
    }
}
