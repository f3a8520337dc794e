//! A follow-up's own figures, for its screen and its Markdown comment.

mod tables;

use std::io::{self, Write};

pub(super) use tables::FollowupGrids;

use super::grid::Grid;
use super::overview::Overview;
use super::screen::{HEIGHT, Screen, write_screen};
use super::{TextStyle, markdown};
use crate::base::wording::{count, number, rate};
use crate::report::{Deploy, Followup, ShippedFrom};

/// Writes a follow-up in at most 70 lines of 120 columns.
pub fn write_followup(followup: &Followup, style: TextStyle, out: impl Write) -> io::Result<()> {
    let figures = |screen: &mut Screen, rows: usize| {
        followup.grids(rows, rows / 2, rows.div_ceil(4)).iter().for_each(|grid| screen.table(grid));
        screen.gap();
    };
    write_screen(&followup.overview(), style, HEIGHT / 3, &[12, 10, 8, 6, 4, 2], figures, out)
}

impl Followup {
    pub(super) fn overview(&self) -> Overview<'_> {
        let mut overview =
            Overview::new(&self.header, Some(&self.input), &[count(self.input.replayed, "crawler request")]);
        overview.host_notes = self.deploys.iter().map(Deploy::shipped_line).collect();
        overview
    }

    pub(super) fn markdown(&self) -> String {
        markdown::comment(&self.overview(), 8, |rows| self.grids(rows, rows, rows / 2))
    }

    pub(super) fn has_several_hosts(&self) -> bool {
        self.deploys.len() > 1
    }

    /// Returns the tables of a short report. The arguments limit the rows about crawlers, lines and pages.
    fn grids(&self, crawlers: usize, lines: usize, pages: usize) -> Vec<Grid> {
        let all = FollowupGrids { followup: self, only: None };
        vec![all.crawlers(crawlers), all.lines(lines), all.visits(lines), all.remaining(pages, true), all.opened(pages)]
    }
}

impl Deploy {
    /// Says when the file shipped and how that is known, how many days the log has on each side, and how often crawlers
    /// have got the file since.
    pub(super) fn shipped_line(&self) -> String {
        let day = self.shipped.map(|day| day.in_words()).unwrap_or_default();
        let source = match (self.shipped_from, self.size_change()) {
            (ShippedFrom::Size, Some(change)) => format!(", going by the size of /robots.txt, which went {change}"),
            (_, Some(change)) => format!(", as given; the size of /robots.txt went {change}"),
            (_, None) => ", as given".into(),
        };
        let days =
            |days: f64| if days.fract() == 0.0 { count(days as u64, "day") } else { format!("{} days", rate(days)) };
        format!(
            "Shipped on {day}{source}. The log has {} before that day and {} after. Crawlers got the file {}.",
            days(self.days_before),
            days(self.days_after),
            count(self.fetches_served, "time"),
        )
    }

    fn size_change(&self) -> Option<String> {
        let sizes = self.size_before.zip(self.size_after)?;
        let change = match sizes {
            (0, 0) => "from no file to one".into(),
            (0, after) => format!("from no file to {}", count(after, "byte")),
            (before, 0) => format!("from {} to no file", count(before, "byte")),
            (before, after) => format!("from {} to {}", number(before), count(after, "byte")),
        };
        if sizes == (self.baseline_bytes, self.file_bytes) {
            return Some(change);
        }
        let [old, new] = [self.baseline_bytes, self.file_bytes].map(number);
        Some(format!("{change} as logged (the files have {old} and {new})"))
    }
}
