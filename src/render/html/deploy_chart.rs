//! The geometry of a small chart by day, with a deploy marked.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::chart::{Bar, Scale};
use crate::base::day::Day;
use crate::base::wording::number;

const LEFT: f64 = 58.0;
const RIGHT: f64 = 472.0;
const TOP: f64 = 22.0;
const BOTTOM: f64 = 146.0;
/// A chart shows at most so many days, and at least so many of them before the deploy if the log has those.
const MOST_DAYS: u16 = 120;
const DAYS_BEFORE: u16 = 30;

/// The days that the charts of one host show.
pub(super) struct Frame {
    pub days: RangeInclusive<Day>,
    shipped: Day,
}

/// One day's requests or visits.
pub(super) struct Counts {
    pub blocked: u64,
    pub other: u64,
}

pub(super) struct DeployChart {
    pub title: String,
    pub remark: String,
    pub bars: Vec<Bar>,
    pub x_ticks: Vec<(String, String)>,
    pub y_ticks: Vec<(String, String)>,
    /// Where the day of the deploy starts, and to which side of that its label goes.
    pub deploy_x: String,
    pub deploy_anchor: &'static str,
    /// Where the first day starts on which the crawler is held to the file.
    pub held_x: Option<String>,
}

impl Frame {
    pub(super) fn new(first: Day, last: Day, shipped: Day) -> Self {
        let start = (last.number().saturating_sub(MOST_DAYS - 1)).min(shipped.number().saturating_sub(DAYS_BEFORE));
        let start = Day::from_number(start).map_or(first, |start| start.max(first));
        Self { days: start..=last.min(start.plus(MOST_DAYS - 1)), shipped }
    }

    fn slot(&self) -> f64 {
        (RIGHT - LEFT) / f64::from(self.days.end().days_since(*self.days.start()) + 1)
    }

    fn start_of(&self, day: Day) -> f64 {
        LEFT + self.slot() * f64::from(day.days_since(*self.days.start()))
    }

    pub(super) fn chart(
        &self,
        title: String,
        remark: String,
        counts: &BTreeMap<Day, Counts>,
        held_from: Option<Day>,
    ) -> DeployChart {
        let shown = || counts.range(self.days.clone());
        let tallest = shown().map(|(_, own)| own.blocked.saturating_add(own.other)).max().unwrap_or(0);
        let scale = Scale::new(tallest, TOP, BOTTOM);
        let width = (self.slot() * 0.8).min(40.0);
        let middle = |day: Day| self.start_of(day) + self.slot() / 2.0;
        // The blocked ones stand on the axis, where a change in their height is easiest to see.
        let bar = |(&day, own): (&Day, &Counts)| {
            let mut top = BOTTOM;
            let mut parts = Vec::new();
            let mut figures = Vec::new();
            for (class, label, count) in [("new", "newly blocked", own.blocked), ("allowed", "other", own.other)] {
                if count > 0 {
                    top -= scale.height(count);
                    parts.push((class, format!("{top:.1}"), format!("{:.1}", scale.height(count))));
                    figures.push(format!("{} {label}", number(count)));
                }
            }
            let x = format!("{:.1}", middle(day) - width / 2.0);
            Bar { x, width: format!("{width:.1}"), title: format!("{day}: {}", figures.join(", ")), parts }
        };
        let numbers = self.days.start().number()..=self.days.end().number();
        let labelled = numbers.clone().step_by(numbers.len().div_ceil(4)).filter_map(Day::from_number);
        let deploy_x = self.start_of(self.shipped);
        DeployChart {
            title,
            remark,
            bars: shown().map(bar).filter(|bar| !bar.parts.is_empty()).collect(),
            x_ticks: labelled.map(|day| (format!("{:.1}", middle(day)), day.without_year())).collect(),
            y_ticks: scale.ticks(),
            deploy_x: format!("{deploy_x:.1}"),
            deploy_anchor: if deploy_x > (LEFT + RIGHT) * 0.7 { "end" } else { "start" },
            held_x: held_from.filter(|day| self.days.contains(day)).map(|day| format!("{:.1}", self.start_of(day))),
        }
    }
}
