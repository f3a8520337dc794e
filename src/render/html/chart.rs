//! The geometry of the chart of requests by day.

use crate::base::day::Day;
use crate::base::wording;
use crate::base::wording::number;
use crate::report::Report;

const LEFT: f64 = 78.0;
const RIGHT: f64 = 712.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 200.0;
/// The chart shows at most the last so many days.
const DAY_LIMIT: u16 = 400;

pub(super) struct Chart {
    pub bars: Vec<Bar>,
    /// Each with its place on the axis.
    pub x_ticks: Vec<(String, String)>,
    pub y_ticks: Vec<(String, String)>,
    pub harm_label: &'static str,
    pub has_old_blocks: bool,
    pub omitted: Option<String>,
}

pub(super) struct Bar {
    pub x: String,
    pub width: String,
    pub title: String,
    /// From the bottom up: a class, a top and a height.
    pub parts: Vec<(&'static str, String, String)>,
}

impl Chart {
    pub(super) fn new(report: &Report) -> Option<Self> {
        let last = report.days.last()?.day.number();
        let days = &report.days[report.days.partition_point(|row| last - row.day.number() >= DAY_LIMIT)..];
        let first = days[0].day.number();
        let slot = (RIGHT - LEFT) / f64::from(last - first + 1);
        let middle = |number: u16| LEFT + slot * (f64::from(number - first) + 0.5);
        let width = (slot * 0.8).min(60.0);

        let scale = Scale::new(days.iter().map(|row| row.requests).max()?, TOP, BOTTOM);
        let height = |requests: u64| scale.height(requests);
        let harm_label = if report.has_baseline() { "newly blocked" } else { "would be blocked" };

        let bar = |row: &crate::report::DayRow| {
            let harm = row.newly_blocked.unwrap_or(row.blocked);
            let mut base = 0;
            let parts = [("allowed", row.requests - row.blocked), ("old", row.blocked - harm), ("new", harm)]
                .into_iter()
                .filter(|part| part.1 > 0);
            let parts = parts.map(|(class, requests)| {
                base += requests;
                (class, format!("{:.1}", BOTTOM - height(base)), format!("{:.1}", height(requests)))
            });
            Bar {
                parts: parts.collect(),
                x: format!("{:.1}", middle(row.day.number()) - width / 2.0),
                width: format!("{width:.1}"),
                title: format!(
                    "{}: {}, {} {harm_label}",
                    row.day,
                    wording::count(row.requests, "request"),
                    number(harm)
                ),
            }
        };
        let labelled = (first..=last).step_by(usize::from(last - first) / 7 + 1).filter_map(Day::from_number);
        Some(Self {
            bars: days.iter().map(bar).collect(),
            x_ticks: labelled.map(|day| (format!("{:.1}", middle(day.number())), day.without_year())).collect(),
            y_ticks: scale.ticks(),
            harm_label,
            has_old_blocks: days.iter().any(|row| row.newly_blocked.is_some_and(|newly| newly < row.blocked)),
            omitted: (days.len() < report.days.len()).then(|| {
                format!("{} earlier in report.json", wording::count((report.days.len() - days.len()) as u64, "day"))
            }),
        })
    }
}

/// An upright axis of counts, with up to four round steps.
pub(super) struct Scale {
    step: u64,
    steps: u64,
    top: f64,
    bottom: f64,
}

impl Scale {
    pub(super) fn new(tallest: u64, top: f64, bottom: f64) -> Self {
        let least = tallest.div_ceil(4).max(1);
        let magnitude = 10u64.pow(least.ilog10());
        let round = [1, 2, 5].map(|times| times * magnitude).into_iter().find(|&step| step >= least);
        let step = round.unwrap_or(magnitude.saturating_mul(10));
        Self { step, steps: tallest.div_ceil(step).max(1), top, bottom }
    }

    pub(super) fn height(&self, count: u64) -> f64 {
        (self.bottom - self.top) * count as f64 / (self.step as f64 * self.steps as f64)
    }

    /// Each place on the axis with its label.
    pub(super) fn ticks(&self) -> Vec<(String, String)> {
        let counts = (0..=self.steps).map(|tick| tick.saturating_mul(self.step));
        counts.map(|count| (format!("{:.1}", self.bottom - self.height(count)), short(count))).collect()
    }
}

fn short(value: u64) -> String {
    if value >= 1_000_000 { format!("{}M", value as f64 / 1e6) } else { number(value) }
}
