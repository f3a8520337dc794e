//! The day of each request. Logs keep their order, so it is nearly always that of the one before.

use super::Collector;
use crate::day::Day;

/// The day of the last request.
#[derive(Clone, Copy)]
pub(super) struct Today {
    day: Option<Day>,
    midnight: i64,
    /// The first and last second seen since the day came up.
    times: (i64, i64),
    is_in_period: bool,
}

impl Today {
    /// No time falls on it.
    pub(super) const NONE: Self = Self { day: None, midnight: i64::MAX, times: (0, 0), is_in_period: false };
}

impl Collector<'_> {
    /// Notes a request's time, and gives its day and whether that is wanted.
    #[inline(always)]
    pub(super) fn date(&mut self, time: Option<i64>) -> (Option<Day>, bool) {
        let Some(time) = time else { return (None, self.context.is_in_period(None)) };
        if time.wrapping_sub(self.today.midnight) as u64 >= 86_400 {
            self.open_day(time);
        }
        self.today.times = (time.min(self.today.times.0), time.max(self.today.times.1));
        (self.today.day, self.today.is_in_period)
    }

    #[cold]
    fn open_day(&mut self, time: i64) {
        self.close_day();
        let day = Day::of(time);
        let midnight = day.map_or(Today::NONE.midnight, Day::midnight);
        self.today = Today { day, midnight, times: (time, time), is_in_period: self.context.is_in_period(day) };
    }

    pub(super) fn close_day(&mut self) {
        if let Today { day: Some(day), times, is_in_period: true, .. } = std::mem::replace(&mut self.today, Today::NONE)
        {
            self.facts.add_times(day, times);
        }
    }
}
