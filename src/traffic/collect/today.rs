//! Finds the day of each request. Logs are in order, so it is nearly always the previous request's day.
//!
//! Working it out for each request takes 4% more instructions in a replay.

use super::Collector;
use crate::base::day::Day;
use crate::traffic::ReadOptions;
use crate::traffic::metadata::TimeSpan;

#[derive(Clone, Copy)]
pub(super) struct RequestDate {
    pub day: Option<Day>,
    pub is_in_period: bool,
}

impl RequestDate {
    #[inline(always)]
    pub(super) fn new(day: Option<Day>, options: &ReadOptions) -> Self {
        Self { day, is_in_period: options.is_in_period(day) }
    }
}

/// The day of the last request.
#[derive(Clone, Copy)]
pub(super) struct CurrentDay {
    date: RequestDate,
    midnight: i64,
    /// The span of the requests since this day became current.
    times: TimeSpan,
}

impl CurrentDay {
    /// A day on which no time falls.
    pub(super) const NONE: Self =
        Self { date: RequestDate { day: None, is_in_period: false }, midnight: i64::MAX, times: TimeSpan::at(0) };

    #[inline(always)]
    fn holds(&self, time: i64) -> bool {
        // A time before midnight wraps round to a huge number.
        (time.wrapping_sub(self.midnight) as u64) < 86_400
    }
}

impl Collector<'_> {
    /// Notes a request's time, and returns its date.
    #[inline(always)]
    pub(super) fn date(&mut self, time: Option<i64>) -> RequestDate {
        let Some(time) = time else { return RequestDate::new(None, self.context.options) };
        if !self.today.holds(time) {
            self.open_day(time);
        }
        self.today.times.include(TimeSpan::at(time));
        self.today.date
    }

    #[cold]
    fn open_day(&mut self, time: i64) {
        self.close_day();
        let day = Day::of(time);
        self.today = CurrentDay {
            date: RequestDate::new(day, self.context.options),
            midnight: day.map_or(CurrentDay::NONE.midnight, Day::midnight),
            times: TimeSpan::at(time),
        };
    }

    pub(super) fn close_day(&mut self) {
        let today = std::mem::replace(&mut self.today, CurrentDay::NONE);
        if let Some(day) = today.date.day
            && today.date.is_in_period
        {
            self.metadata.add_times(day, today.times);
        }
    }
}
