//! A follow-up's small charts by day, on which the deploy is marked.

use std::ops::RangeInclusive;

use super::plot::{DayBar, Plot, PlotArea};
use crate::base::day::Day;
use crate::base::wording::number;

const MOST_DAYS: u16 = 120;
/// A chart shows at least this many days before the deploy, if the log has them.
const DAYS_BEFORE: u16 = 30;

/// The days that the charts of one host show.
pub(super) struct ChartPeriod {
    pub days: RangeInclusive<Day>,
    shipped: Day,
}

pub(super) struct DeployChart {
    pub title: String,
    pub remark: &'static str,
    pub plot: Plot,
    /// The x at which the day of the deploy starts.
    pub deploy_x: f64,
    /// The x at which the crawler starts to be held to the new file.
    pub held_x: Option<f64>,
}

impl ChartPeriod {
    pub fn new(first: Day, last: Day, shipped: Day) -> Self {
        let start = (last.number().saturating_sub(MOST_DAYS - 1)).min(shipped.number().saturating_sub(DAYS_BEFORE));
        let start = Day::from_number(start).map_or(first, |start| start.max(first));
        Self { days: start..=last.min(start.plus(MOST_DAYS - 1)), shipped }
    }

    /// Returns a chart of `counts`, which give each day with its figure for newly blocked URLs and that for the others.
    pub fn chart(
        &self,
        title: String,
        remark: &'static str,
        counts: impl Iterator<Item = (Day, u64, u64)>,
        held_from: Option<Day>,
    ) -> DeployChart {
        let bars = counts.filter(|(day, ..)| self.days.contains(day)).filter_map(|(day, blocked, other)| {
            let figures = [(blocked, "newly blocked"), (other, "other")].into_iter().filter(|figure| figure.0 > 0);
            let figures: Vec<String> = figures.map(|(count, label)| format!("{} {label}", number(count))).collect();
            // The blocked part stands on the axis, where a change in its height is easiest to see.
            let parts = vec![("new", blocked), ("allowed", other)];
            (!figures.is_empty()).then(|| DayBar { day, title: format!("{day}: {}", figures.join(", ")), parts })
        });
        let days = self.days.clone();
        let area = PlotArea { left: 58.0, right: 472.0, top: 22.0, bottom: 146.0, widest_bar: 40.0, labels: 4, days };
        let plot = Plot::new(area, bars.collect());
        let held_x = held_from.filter(|day| self.days.contains(day)).map(|day| plot.x(day, 0.0));
        DeployChart { title, remark, deploy_x: plot.x(self.shipped, 0.0), held_x, plot }
    }
}
