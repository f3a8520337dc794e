//! The tables of a follow-up.

use foldhash::HashMap;

use crate::base::sort::StableSort;
use crate::base::wording::{change, list, rate};
use crate::crawler::Obedience;
use crate::render::grid::{Grid, GridBuilder, Value};
use crate::report::{
    CrawlTrend, Deploy, FollowedVisits, Followup, Outcome, RemainingPages, RemainingRow, VisitKind, VisitOutcome,
};

type HostOf<T> = fn(&T) -> &Option<String>;

/// Builds the tables for all hosts, or for `only` one.
#[derive(Clone, Copy)]
pub struct FollowupGrids<'f> {
    pub followup: &'f Followup,
    pub only: Option<&'f Deploy>,
}

/// Returns a value such as `12 → 3.5`, which sorts by `before`. `after` is unknown until the log has a day after.
fn before_and_after(before: Option<f64>, after: Option<f64>) -> Option<Value> {
    let text = format!("{} → {}", rate(before?), after.map_or("?".into(), rate));
    Some(Value { number: before, ..Value::text(text) })
}

pub fn outcome_in_words(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Obeyed => "obeyed",
        Outcome::Partly => "obeyed in part",
        Outcome::Ignored => "ignored the file",
        Outcome::TooFew => "too few requests for blocked URLs to say",
        Outcome::Absent => "left the site",
        Outcome::NotServed => "never got the file",
        Outcome::TooEarly => "too early to say",
        Outcome::Unknown => "not judged",
    }
}

fn visits_in_words(outcome: VisitOutcome) -> &'static str {
    match outcome {
        VisitOutcome::Fell => "fell",
        VisitOutcome::Unclear => "lower, perhaps by chance",
        VisitOutcome::Held => "no clear loss",
        VisitOutcome::TooFew => "too few visits to say",
        VisitOutcome::TooEarly => "too early to say",
    }
}

fn trend_in_words(trend: CrawlTrend) -> &'static str {
    match trend {
        CrawlTrend::Rose => "rose",
        CrawlTrend::Fell => "fell",
        CrawlTrend::NoClearChange => "no clear change",
        CrawlTrend::TooEarly => "too early to say",
    }
}

impl<'f> FollowupGrids<'f> {
    /// Returns the rows of the wanted hosts. The first `most` are shared out among them, so that no host hides another.
    pub fn rows<T>(self, rows: impl IntoIterator<Item = &'f T>, most: usize, host_of: HostOf<T>) -> Vec<&'f T> {
        let wanted = rows.into_iter().filter(|row| self.only.is_none_or(|deploy| deploy.host == *host_of(row)));
        let mut seen: HashMap<&Option<String>, usize> = HashMap::default();
        let mut ranked = Vec::new();
        for (place, row) in wanted.enumerate() {
            let rank = seen.entry(host_of(row)).or_default();
            *rank += 1;
            ranked.push((*rank, place, row));
        }
        ranked.stable_sort_by_key(|&(rank, place, _)| (rank, place));
        let shown = most.min(ranked.len());
        ranked[..shown].stable_sort_by_key(|&(_, place, _)| place);
        ranked.into_iter().map(|(.., row)| row).collect()
    }

    fn grid<T>(
        self,
        rows: impl IntoIterator<Item = &'f T>,
        most: usize,
        file: &str,
        host: HostOf<T>,
    ) -> GridBuilder<&'f T> {
        self.start(self.rows(rows, most, host), most, file, host)
    }

    /// Starts a grid whose first column is the host, if it is about several hosts.
    fn start<T>(self, rows: Vec<&'f T>, most: usize, file: &str, host: HostOf<T>) -> GridBuilder<&'f T> {
        let has_hosts = self.only.is_none() && self.followup.has_several_hosts();
        Grid::first(rows, most, file).column("Host", |row| host(row).clone().filter(|_| has_hosts))
    }

    pub fn crawlers(self, most: usize) -> Grid {
        self.grid(&self.followup.crawlers, most, "crawlers.csv", |row| &row.host)
            .column("Crawler", |row| &row.crawler)
            .column("What it did", |row| outcome_in_words(row.outcome))
            .column("Got the new file on", |row| {
                row.first_fetch.map_or(Value { number: Some(0.0), ..Value::text("not seen") }, Value::day)
            })
            .column("Blocked URLs, requests a day", |row| {
                before_and_after(row.blocked_per_day_before, row.blocked_per_day_after)
            })
            .column("Other URLs, requests a day", |row| {
                before_and_after(row.other_per_day_before, row.other_per_day_after)
            })
            .column("", |row| (row.obedience == Obedience::Ignores).then_some("(ignores robots.txt)"))
            .finish()
    }

    /// Lists the lines that were predicted to save most, in the order of the file.
    pub fn lines(self, most: usize) -> Grid {
        let mut rows: Vec<_> = self.followup.lines.iter().collect();
        rows.stable_sort_by(|a, b| b.predicted_saved_per_day.total_cmp(&a.predicted_saved_per_day));
        let mut rows = self.rows(rows, most, |row| &row.host);
        let shown = most.min(rows.len());
        rows[..shown]
            .stable_sort_by_key(|row| (self.followup.deploys.iter().position(|own| own.host == row.host), row.line));
        self.start(rows, most, "rules.csv", |row| &row.host)
            .column("Line", |row| Value::line(row.line))
            .column("Rule", |row| Value::code(&row.rule))
            .column("Requests a day before", |row| Value::rate(row.predicted_saved_per_day))
            .column("Requests a day since", |row| row.blocked_per_day_after.map(Value::rate))
            .finish()
    }

    pub fn rules(self, most: usize) -> Grid {
        self.grid(&self.followup.rules, most, "rules.csv", |row| &row.host)
            .column("Line", |row| Value::line(row.line))
            .column("Rule", |row| Value::code(&row.rule))
            .column("Crawler", |row| &row.crawler)
            .column("What it did", |row| outcome_in_words(row.outcome))
            .column("Requests a day before", |row| Value::rate(row.predicted_saved_per_day))
            .column("Requests a day since", |row| row.blocked_per_day_after.map(Value::rate))
            .finish()
    }

    /// Lists each line's visits, the busiest first. A row for all lines together is shown only if there are several.
    pub fn visits(self, most: usize) -> Grid {
        let all = &self.followup.visits;
        let adds_to_lines = |total: &FollowedVisits| {
            let alike = all.iter().filter(|row| row.host == total.host && row.kind == total.kind);
            alike.filter(|row| row.line.is_some()).count() > 1
        };
        let mut rows: Vec<_> = all.iter().filter(|row| row.line.is_some() || adds_to_lines(row)).collect();
        rows.stable_sort_by(|a, b| b.per_day_before.unwrap_or(0.0).total_cmp(&a.per_day_before.unwrap_or(0.0)));
        self.grid(rows, most, "visits.csv", |row| &row.host)
            .column("Line", |row| row.line.map(Value::line))
            .column("Pages blocked by", |row| row.rule.as_ref().map_or_else(|| Value::text("all lines"), Value::code))
            .column("Visits from", |row| if row.kind == VisitKind::Landings { "search" } else { "AI assistants" })
            .column("Visits a day, before → since", |row| before_and_after(row.per_day_before, row.per_day_after))
            .column("Other pages, visits a day", |row| {
                before_and_after(row.rest_per_day_before, row.rest_per_day_after)
            })
            .column("Change against other pages", |row| {
                Some(Value { number: row.change, ..Value::text(change(row.change?)) })
            })
            .column("Outcome", |row| visits_in_words(row.outcome))
            .finish()
    }

    /// Lists the crawl of the remaining pages.
    pub fn remaining(self, most: usize) -> Grid {
        let followup = self.followup;
        let with_landings = |all: &RemainingRow| {
            let mut rows = followup.remaining.iter().filter(|row| row.pages == RemainingPages::WithLandings);
            rows.find(|row| (&row.host, &row.crawler) == (&all.host, &all.crawler))
        };
        let of_all_pages = followup.remaining.iter().filter(|row| row.pages == RemainingPages::All);
        let mut rows: Vec<_> = of_all_pages.collect();
        rows.stable_sort_by(|a, b| b.per_day_before.unwrap_or(0.0).total_cmp(&a.per_day_before.unwrap_or(0.0)));
        let rates = |row: &RemainingRow| before_and_after(row.per_day_before, row.per_day_after);
        let trend = |row: &RemainingRow| {
            let by = row.change.map(|share| format!(" ({})", change(share))).unwrap_or_default();
            Value::text(format!("{}{by}", trend_in_words(row.trend)))
        };
        self.grid(rows, most, "remaining.csv", |row| &row.host)
            .column("Crawler", |row| &row.crawler)
            .column("Requests a day, before → since", |row| rates(row))
            .column("Trend", |row| trend(row))
            .column("Requests a day for pages with search visits", |row| with_landings(row).and_then(rates))
            .column("Trend for those pages", |row| with_landings(row).map(trend))
            .finish()
    }

    pub fn opened(self, most: usize) -> Grid {
        self.grid(&self.followup.opened, most, "opened.csv", |row| &row.host)
            .column("Newly opened URL", |row| Value::code(&row.url))
            .column("Requests since", |row| row.requests)
            .column("Crawled by", |row| list(&row.crawlers, 2))
            .column("Was blocked by", |row| Value::code(format!("line {}, {}", row.baseline_line, row.baseline_rule)))
            .finish()
    }
}
