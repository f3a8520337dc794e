//! Sets a daily count in the checked days against the same count in the earlier weeks.
//!
//! A count has changed if it is beyond most of the earlier weeks by a given factor, and by more than chance. Going by
//! most weeks keeps one unusual week from setting the standard. Crawlers and visitors both come in bursts, so chance is
//! measured on the earlier days themselves.

use statrs::statistics::{Data, Median, OrderStatistics};

use super::period::Weeks;
use crate::base::sort::StableSort;
use crate::finding::fact::WeeklyRates;
use crate::followup::calendar::{DailyCounts, LoggedDays, on};

pub(super) const DAYS_OF_A_WEEK: f64 = 7.0;
/// A change must be this many standard errors.
const LEAST_STANDARD_ERRORS: f64 = 3.0;
/// The median of the square of a standard normal variable.
const MEDIAN_OF_A_SQUARE: f64 = 0.455;
/// Six days of seven are nearly all.
const NEARLY_ALL: f64 = 0.85;

/// A count in the checked days and in the earlier weeks, each as a rate for a week.
#[derive(Clone, Copy)]
pub(super) struct WeeklyTrend {
    pub rates: WeeklyRates,
    /// The middle one of the earlier weeks. Of two in the middle, it is the nearer, so that most weeks lie beyond it.
    nearest_usual: f64,
    is_beyond_chance: bool,
    /// Whether the count is higher than in every earlier week, or lower.
    pub is_beyond_all_weeks: bool,
}

impl WeeklyTrend {
    /// Compares a count, unless the log has no earlier week. In a sampled log, `per_seen` counts make one event.
    pub(super) fn of(counts: &DailyCounts, weeks: &Weeks, per_seen: u64) -> Option<Self> {
        let now = DAYS_OF_A_WEEK * weeks.checked.per_day(counts).filter(|_| !weeks.earlier.is_empty())?;
        let mut earlier: Vec<f64> = weeks.earlier.iter().filter_map(|week| week.per_day(counts)).collect();
        earlier.stable_sort_by(f64::total_cmp);
        let lower = DAYS_OF_A_WEEK * earlier[(earlier.len() - 1) / 2];
        let upper = DAYS_OF_A_WEEK * earlier[earlier.len() / 2];
        let nearest_usual = now.clamp(lower, upper);

        // The square root of a count has a standard error of 1/2 where events come one by one, whatever its size.
        let weeks_compared = weeks.checked.length() / DAYS_OF_A_WEEK;
        let variance =
            burst_size(counts, weeks).max(per_seen as f64) * (1.0 / weeks_compared + 1.0 / earlier.len() as f64);
        let standard_errors = 2.0 * (now.sqrt() - nearest_usual.sqrt()).abs() / variance.sqrt();
        let rates = WeeklyRates { now, usual: lower.midpoint(upper) };
        let is_beyond_all_weeks = !(earlier[0]..=earlier[earlier.len() - 1]).contains(&(now / DAYS_OF_A_WEEK));
        Some(Self {
            rates,
            nearest_usual,
            is_beyond_all_weeks,
            is_beyond_chance: standard_errors >= LEAST_STANDARD_ERRORS || are_days_apart(counts, weeks),
        })
    }

    /// Returns whether the count grew to at least `factor` times the usual, and by at least `least` a week.
    pub(super) fn rose(&self, factor: f64, least: f64) -> bool {
        self.is_beyond_chance && self.rates.now >= (factor * self.nearest_usual).max(self.nearest_usual + least)
    }

    /// Returns whether the count fell to at most `factor` times the usual, and by at least `least` a week.
    pub(super) fn fell(&self, factor: f64, least: f64) -> bool {
        self.is_beyond_chance && self.rates.now <= (factor * self.nearest_usual).min(self.nearest_usual - least)
    }
}

/// Returns the count of each whole day of some weeks.
fn whole_days<'w>(counts: &DailyCounts, weeks: impl Iterator<Item = &'w LoggedDays>) -> Vec<f64> {
    let days = weeks.flat_map(LoggedDays::iter).filter(|logged| logged.length == 1.0);
    days.map(|logged| on(counts, logged.day) as f64).collect()
}

/// Returns whether nearly all checked days are lower than three quarters of the earlier days, or nearly all are higher.
/// Only the order of the days counts, so one burst cannot decide the answer, however large it is.
fn are_days_apart(counts: &DailyCounts, weeks: &Weeks) -> bool {
    let mut earlier = Data::new(whole_days(counts, weeks.earlier.iter()));
    let checked = whole_days(counts, [&weeks.checked].into_iter());
    let [low, high] = [earlier.lower_quartile(), earlier.upper_quartile()];
    let lower = checked.iter().filter(|&&count| count < low).count();
    let higher = checked.iter().filter(|&&count| count > high).count();
    lower.max(higher) as f64 >= NEARLY_ALL * (checked.len() as f64).max(DAYS_OF_A_WEEK)
}

/// Returns how many times more a count varies from day to day than single events would. It goes by the median pair of
/// days, so neither the weekends nor one busy day can blind the check.
fn burst_size(counts: &DailyCounts, weeks: &Weeks) -> f64 {
    let daily = whole_days(counts, weeks.earlier.iter().rev());
    let pairs = daily.windows(2).filter(|pair| pair[0] + pair[1] > 0.0);
    let spreads: Vec<f64> = pairs.map(|pair| (pair[0] - pair[1]).powi(2) / (pair[0] + pair[1])).collect();
    if spreads.is_empty() { 0.0 } else { Data::new(spreads).median() / MEDIAN_OF_A_SQUARE }
}
