//! A weekly check's own figures, for its screen, its Markdown comment and its page.

use std::cmp::Reverse;
use std::io::{self, Write};

use super::grid::{Grid, GridBuilder, Value};
use super::overview::Overview;
use super::screen::{HEIGHT, Screen, write_screen};
use super::style::DIM;
use super::{TextStyle, markdown};
use crate::base::sort::StableSort;
use crate::base::wording::{change, count, printable};
use crate::report::{Decision, Measure, WeekFigure, WeeklyCheck};

/// Writes a weekly check: one line for a quiet week, and otherwise at most 70 lines of 120 columns.
pub fn write_weekly_check(week: &WeeklyCheck, style: TextStyle, mut out: impl Write) -> io::Result<()> {
    let overview = week.overview();
    if week.header.decision == Decision::NoHarmFound && overview.alerts().all(|alert| alert.is_good) {
        let line =
            [overview.headline()].into_iter().chain(overview.unchecked_line(style)).collect::<Vec<_>>().join(". ");
        return writeln!(out, "{}", style.paint(week.header.decision.tone().in_terminal, &printable(&line)));
    }
    let figures = |screen: &mut Screen, ()| {
        screen.gap();
        screen.say(
            DIM,
            0,
            1,
            &format!(
                "The charts, and the figures of each crawler and set of URLs, are in {}.",
                style.report_file("report.html")
            ),
        );
    };
    write_screen(&overview, style, HEIGHT, &[()], figures, out)
}

/// Builds the tables of one host.
#[derive(Clone, Copy)]
pub(super) struct WeekGrids<'w> {
    week: &'w WeeklyCheck,
    /// The host, if there are several.
    pub host: Option<&'w String>,
}

impl WeeklyCheck {
    pub(super) fn overview(&self) -> Overview<'_> {
        let mut overview = Overview::new(&self.header, Some(&self.input), &[]);
        let compared = match self.earlier_weeks {
            0 => String::new(),
            1 => " against the week before".into(),
            weeks => format!(" against the {} before", count(weeks, "week")),
        };
        // Snapshots that were cut from one log each count all of its lines, so the number of lines would mislead.
        let unreadable = (self.input.unreadable > 0)
            .then(|| format!(" The input has {}.", count(self.input.unreadable, "unreadable line")));
        overview.context = Some(format!(
            "Checked {}{compared}.{}",
            self.first_day.until(self.last_day),
            unreadable.unwrap_or_default()
        ));
        overview
    }

    pub(super) fn markdown(&self) -> String {
        markdown::comment(&self.overview(), 4, &|rows| {
            self.grids().iter().take(1).map(|grids| grids.crawlers(rows)).collect()
        })
    }

    /// Returns the tables of each host, the gravest first.
    pub(super) fn grids(&self) -> Vec<WeekGrids<'_>> {
        if self.header.hosts.is_empty() {
            return vec![WeekGrids { week: self, host: None }];
        }
        let mut hosts: Vec<_> = self.header.hosts.iter().collect();
        hosts.stable_sort_by_key(|row| Reverse(row.decision));
        hosts.into_iter().map(|row| WeekGrids { week: self, host: Some(&row.host) }).collect()
    }
}

impl<'w> WeekGrids<'w> {
    fn figures(self, measure: Measure) -> impl Iterator<Item = &'w WeekFigure> {
        self.week.figures.iter().filter(move |row| row.host.as_ref() == self.host && row.measure == measure)
    }

    pub fn crawlers(self, most: usize) -> Grid {
        let rows = self.figures(Measure::Requests).filter(|row| row.family.is_none());
        let errors = |row: &&WeekFigure| self.figures(Measure::Errors).find(|errors| errors.crawler == row.crawler);
        let grid = Grid::first(rows, most, "figures.csv")
            .column("Host", |_| self.host)
            .column("Crawler", |row| Value::text(row.crawler.as_deref().unwrap_or("All search crawlers")));
        with_counts(grid, "Requests")
            .column("Share with errors", |row| Some(Value::share(errors(row)?.count, row.count)))
            .finish()
    }

    pub fn families(self, measure: Measure, most: usize) -> Grid {
        let rows = self.figures(measure).filter(|row| row.family.is_some());
        let grid =
            Grid::first(rows, most, "figures.csv").column("Set of URLs", |row| row.family.as_ref().map(Value::code));
        with_counts(grid, if measure == Measure::Landings { "Search visits" } else { "Requests" }).finish()
    }

    pub fn robots_txt_changes(self, most: usize) -> Grid {
        let rows = self.week.robots_txt_changes.iter().rev().filter(|row| row.host.as_ref() == self.host);
        let size = |bytes: Option<u64>| bytes.map_or("no file".into(), |bytes| count(bytes, "byte"));
        Grid::first(rows, most, "report.json")
            .column("Day", |row| Value { number: Some(row.day.number().into()), ..Value::text(row.day.in_words()) })
            .column("First fetched at", |row| Some(format!("{} UTC", row.first_new.as_ref()?.get(11..16)?)))
            .column("Size before", |row| size(row.size_before))
            .column("Size after", |row| size(row.size_after))
            .finish()
    }
}

/// Adds the count of the checked days and, if there is one, that of the usual week. `unit` says what they count.
fn with_counts<'w>(grid: GridBuilder<&'w WeekFigure>, unit: &str) -> GridBuilder<&'w WeekFigure> {
    grid.column(unit, |row| row.per_week.is_none().then_some(row.count))
        .column(&format!("{unit} a week"), |row| row.per_week.map(Value::rate))
        .column(&format!("{unit} in a usual week"), |row| row.usual_per_week.map(Value::rate))
        .column("Change", |row| Some(Value { number: row.change, ..Value::text(change(row.change?)) }))
}
