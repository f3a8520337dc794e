//! The tables of a follow-up, as they are shown.

use std::collections::BTreeMap;

use crate::base::wording::{change, list, rate};
use crate::crawler::{Obedience, Purpose};
use crate::render::grid::{Grid, Value};
use crate::report::{Deploy, FollowedVisits, Followup, Outcome, RemainingPages, RemainingRow, VisitKind};

/// Those of one host, or of all.
#[derive(Clone, Copy)]
pub(in crate::render) struct Tables<'f> {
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

impl<'f> Tables<'f> {
    /// The wanted rows of a table. The first `most` are shared out among the hosts, so that none hides the others.
    pub(in crate::render) fn rows<T>(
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

    pub(in crate::render) fn crawlers(self, most: usize) -> Grid {
        Grid::new(
            self.rows(&self.followup.crawlers, most, |row| &row.host),
            most,
            "crawlers.csv",
            &[
                ("Host", &|row| self.host(&row.host)),
                ("Crawler", &|row| Some(Value::text(&row.crawler))),
                ("Outcome", &|row| Some(Value::text(row.outcome.as_str()))),
                ("First fetch", &|row| {
                    Some(row.first_fetch.map_or(Value { number: Some(0.0), ..Value::text("none") }, Value::day))
                }),
                ("Held from", &|row| row.counted_from.map(Value::day)),
                ("Newly blocked/day", &|row| before_and_after(row.blocked_per_day_before, row.blocked_per_day_after)),
                ("Other URLs/day", &|row| before_and_after(row.other_per_day_before, row.other_per_day_after)),
                ("Expected", &|row| row.expected.filter(|_| row.outcome != Outcome::Absent).map(Value::rate)),
                ("Observed", &|row| row.observed.map(Value::number)),
                ("", &|row| (row.obedience == Obedience::Ignores).then(|| Value::text("(ignores robots.txt)"))),
            ],
        )
    }

    /// The lines that were to save most, in the order of the file.
    pub(in crate::render) fn lines(self, most: usize) -> Grid {
        let mut rows: Vec<_> = self.followup.lines.iter().collect();
        rows.sort_by(|a, b| b.predicted_saved_per_day.total_cmp(&a.predicted_saved_per_day));
        let mut rows = self.rows(rows, most, |row| &row.host);
        let shown = most.min(rows.len());
        rows[..shown].sort_by_key(|row| (self.followup.deploys.iter().position(|own| own.host == row.host), row.line));
        Grid::new(
            rows,
            most,
            "rules.csv",
            &[
                ("Host", &|row| self.host(&row.host)),
                ("Line", &|row| Some(Value::line(row.line))),
                ("Rule", &|row| Some(Value::code(&row.rule))),
                ("Predicted saving/day", &|row| Some(Value::rate(row.predicted_saved_per_day))),
                ("Observed saving", &|row| row.observed_saved_per_day.map(Value::rate)),
                ("Still crawled", &|row| row.blocked_per_day_after.map(Value::rate)),
            ],
        )
    }

    pub(in crate::render) fn rules(self, most: usize) -> Grid {
        Grid::new(
            self.rows(&self.followup.rules, most, |row| &row.host),
            most,
            "rules.csv",
            &[
                ("Line", &|row| Some(Value::line(row.line))),
                ("Rule", &|row| Some(Value::code(&row.rule))),
                ("Crawler", &|row| Some(Value::text(&row.crawler))),
                ("Outcome", &|row| Some(Value::text(row.outcome.as_str()))),
                ("Predicted saving/day", &|row| Some(Value::rate(row.predicted_saved_per_day))),
                ("Observed saving", &|row| row.observed_saved_per_day.map(Value::rate)),
                ("Still crawled", &|row| row.blocked_per_day_after.map(Value::rate)),
            ],
        )
    }

    /// Each line's, the busiest first. All lines together are shown only where they are several.
    pub(in crate::render) fn visits(self, most: usize) -> Grid {
        let all = &self.followup.visits;
        let adds_to_lines = |total: &FollowedVisits| {
            all.iter().filter(|row| (&row.host, row.kind) == (&total.host, total.kind) && row.line.is_some()).count()
                > 1
        };
        let mut rows: Vec<_> = all.iter().filter(|row| row.line.is_some() || adds_to_lines(row)).collect();
        rows.sort_by(|a, b| b.per_day_before.unwrap_or(0.0).total_cmp(&a.per_day_before.unwrap_or(0.0)));
        Grid::new(
            self.rows(rows, most, |row| &row.host),
            most,
            "visits.csv",
            &[
                ("Host", &|row| self.host(&row.host)),
                ("Line", &|row| row.line.map(Value::line)),
                ("Pages of", &|row| Some(row.rule.as_ref().map_or_else(|| Value::text("all lines"), Value::code))),
                ("From", &|row| Some(Value::text(if row.kind == VisitKind::Landings { "search" } else { "AI" }))),
                ("Visits/day", &|row| before_and_after(row.per_day_before, row.per_day_after)),
                ("Rest of the site", &|row| before_and_after(row.rest_per_day_before, row.rest_per_day_after)),
                ("Relative change", &|row| changed(row.change)),
                ("Outcome", &|row| Some(Value::text(row.outcome.as_str()))),
            ],
        )
    }

    /// The busiest first. With `search_only`, those of other crawlers are not even counted as left out.
    pub(in crate::render) fn remaining(self, most: usize, search_only: bool) -> Grid {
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
        Grid::new(
            self.rows(rows, most, |row| &row.host),
            most,
            "remaining.csv",
            &[
                ("Host", &|row| self.host(&row.host)),
                ("Crawler", &|row| Some(Value::text(&row.crawler))),
                ("Remaining pages/day", &|row| rates(row)),
                ("Trend", &|row| Some(trend(row))),
                ("Those with landings", &|row| with_landings(row).and_then(rates)),
                ("Their trend", &|row| with_landings(row).map(trend)),
            ],
        )
    }

    pub(in crate::render) fn opened(self, most: usize) -> Grid {
        Grid::new(
            self.rows(&self.followup.opened, most, |row| &row.host),
            most,
            "opened.csv",
            &[
                ("Host", &|row| self.host(&row.host)),
                ("Opened, and crawled since", &|row| Some(Value::code(&row.url))),
                ("Requests", &|row| Some(Value::number(row.requests))),
                ("By", &|row| Some(Value::text(list(&row.crawlers, 2)))),
                ("Was blocked by", &|row| Some(Value::code(format!("{} {}", row.baseline_line, row.baseline_rule)))),
            ],
        )
    }
}
