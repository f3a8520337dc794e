//! Stacked bars by day, with their axes. Every chart is built on this.

use std::ops::RangeInclusive;

use askama::Template;

use crate::base::day::Day;
use crate::base::wording::number;

/// Where a plot stands in its picture, and the days that it spans.
pub(super) struct PlotArea {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
    pub widest_bar: f64,
    /// The most days that get a label.
    pub labels: usize,
    pub days: RangeInclusive<Day>,
}

pub(super) struct DayBar {
    pub day: Day,
    pub title: String,
    /// The CSS class and the count of each part, from the bottom up.
    pub parts: Vec<(&'static str, u64)>,
}

#[derive(Template)]
#[template(path = "plot.html")]
pub(super) struct Plot {
    area: PlotArea,
    bars: Vec<DayBar>,
    /// The count from one line of the upright axis to the next, and how many such steps there are.
    step: u64,
    steps: u64,
}

impl Plot {
    /// Returns a plot whose upright axis has up to four round steps.
    pub fn new(area: PlotArea, bars: Vec<DayBar>) -> Self {
        let total = |bar: &DayBar| bar.parts.iter().map(|part| part.1).fold(0, u64::saturating_add);
        let tallest = bars.iter().map(total).max().unwrap_or(0);
        let least = tallest.div_ceil(4).max(1);
        let magnitude = 10u64.pow(least.ilog10());
        let round = [1, 2, 5].map(|times| times * magnitude).into_iter().find(|&step| step >= least);
        let step = round.unwrap_or(magnitude.saturating_mul(10));
        Self { area, bars, step, steps: tallest.div_ceil(step).max(1) }
    }

    fn day_width(&self) -> f64 {
        (self.area.right - self.area.left) / f64::from(self.area.days.end().days_since(*self.area.days.start()) + 1)
    }

    fn bar_width(&self) -> f64 {
        (self.day_width() * 0.8).min(self.area.widest_bar)
    }

    /// Returns the x of a moment in a day, where `part` goes from 0 at its start to 1 at its end.
    pub fn x(&self, day: Day, part: f64) -> f64 {
        self.area.left + self.day_width() * (f64::from(day.days_since(*self.area.days.start())) + part)
    }

    fn height(&self, count: u64) -> f64 {
        (self.area.bottom - self.area.top) * count as f64 / (self.step as f64 * self.steps as f64)
    }

    /// Returns the class, the top and the height of each part of a bar that is not empty.
    fn rectangles(&self, bar: &DayBar) -> impl Iterator<Item = (&'static str, f64, f64)> {
        let mut stacked = 0u64;
        bar.parts.iter().filter(|part| part.1 > 0).map(move |&(class, count)| {
            stacked = stacked.saturating_add(count);
            (class, self.area.bottom - self.height(stacked), self.height(count))
        })
    }

    /// Returns the y and the label of each line of the upright axis.
    fn y_ticks(&self) -> impl Iterator<Item = (f64, String)> {
        (0..=self.steps).map(|tick| tick.saturating_mul(self.step)).map(|count| {
            let label = if count >= 1_000_000 { format!("{}M", count as f64 / 1e6) } else { number(count) };
            (self.area.bottom - self.height(count), label)
        })
    }

    fn labelled_days(&self) -> impl Iterator<Item = Day> {
        let numbers = self.area.days.start().number()..=self.area.days.end().number();
        numbers.clone().step_by(numbers.len().div_ceil(self.area.labels)).filter_map(Day::from_number)
    }
}
