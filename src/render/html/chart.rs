//! A replay's chart of requests by day.

use super::plot::{DayBar, Plot, PlotArea};
use crate::base::wording::{count, number};
use crate::report::{DayRow, Report};

/// The chart shows at most this many days, and those are the last.
const MOST_DAYS: u16 = 400;

pub(super) struct Chart {
    pub plot: Plot,
    pub harm_label: &'static str,
    pub has_old_blocks: bool,
    pub omitted: Option<String>,
}

impl Chart {
    pub fn new(report: &Report) -> Option<Self> {
        let last = report.days.last()?.day;
        let omitted = report.days.partition_point(|row| last.number() - row.day.number() >= MOST_DAYS);
        let rows = &report.days[omitted..];
        let days = rows[0].day..=last;
        let area = PlotArea { left: 78.0, right: 712.0, top: 10.0, bottom: 200.0, widest_bar: 60.0, labels: 7, days };
        let harm_label = if report.has_baseline() { "newly blocked" } else { "would be blocked" };
        let bar = |row: &DayRow| {
            let harm = row.newly_blocked.unwrap_or(row.blocked);
            DayBar {
                day: row.day,
                title: format!("{}: {}, {} {harm_label}", row.day, count(row.requests, "request"), number(harm)),
                parts: vec![("allowed", row.requests - row.blocked), ("old", row.blocked - harm), ("new", harm)],
            }
        };
        Some(Self {
            plot: Plot::new(area, rows.iter().map(bar).collect()),
            harm_label,
            has_old_blocks: rows.iter().any(|row| row.newly_blocked.is_some_and(|newly| newly < row.blocked)),
            omitted: (omitted > 0).then(|| format!("{} earlier in report.json", count(omitted as u64, "day"))),
        })
    }
}
