//! UTC days, the unit in which traffic is kept.

use std::fmt;
use std::num::NonZeroU16;
use std::str::FromStr;

use jiff::civil::{Date, date};

use super::error::Error;

pub(crate) const SECONDS_A_DAY: i64 = 86_400;
const EPOCH: Date = date(1970, 1, 1);

/// A UTC date between 1970 and 2149. It is read and shown as `2026-11-01`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Day(NonZeroU16);

impl Day {
    /// Returns the day that holds a Unix time.
    #[inline]
    pub(crate) fn of(seconds: i64) -> Option<Self> {
        Self::from_number(u16::try_from(seconds.div_euclid(SECONDS_A_DAY)).ok()?)
    }

    pub(crate) fn from_parts(year: u64, month: u64, day: u64) -> Option<Self> {
        let date = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
        Self::of(date.duration_since(EPOCH).as_secs())
    }

    pub(crate) fn from_number(number: u16) -> Option<Self> {
        NonZeroU16::new(number).map(Self)
    }

    /// Returns the days since 1970 began. The number is never 0, which is left to mean "no day".
    pub(crate) fn number(self) -> u16 {
        self.0.get()
    }

    pub(crate) fn days_since(self, other: Self) -> i32 {
        i32::from(self.number()) - i32::from(other.number())
    }

    /// Adds days, and stops at the last day that the type can hold.
    pub(crate) fn plus(self, days: u16) -> Self {
        Self(self.0.saturating_add(days))
    }

    pub(crate) fn midnight(self) -> i64 {
        i64::from(self.number()) * SECONDS_A_DAY
    }

    pub(crate) fn date(self) -> Date {
        EPOCH.saturating_add(jiff::SignedDuration::from_secs(self.midnight()))
    }

    /// Writes the day as `17 May 2015`.
    pub(crate) fn in_words(self) -> String {
        self.until(self)
    }

    /// Writes the day as `17 May`.
    pub(crate) fn without_year(self) -> String {
        self.date().strftime("%-d %b").to_string()
    }

    /// Writes a range as `17–20 May 2015`, repeating only what differs.
    pub(crate) fn until(self, last: Self) -> String {
        let first = self.date();
        let last = last.date();
        let start = match (first.year() == last.year(), first.month() == last.month()) {
            _ if first == last => "",
            (true, true) => "%-d–",
            (true, false) => "%-d %b – ",
            (false, _) => "%-d %b %Y – ",
        };
        format!("{}{}", first.strftime(start), last.strftime("%-d %b %Y"))
    }
}

impl fmt::Display for Day {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.date().fmt(out)
    }
}

impl FromStr for Day {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let date = Date::strptime("%Y-%m-%d", text.trim()).ok();
        let day = date.and_then(|date| Self::of(date.duration_since(EPOCH).as_secs()));
        day.ok_or_else(|| Error::options(format!("`{text}` is not a date such as 2026-11-01")))
    }
}

impl serde::Serialize for Day {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
