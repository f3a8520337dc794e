//! Parses timestamps to Unix seconds. A time with no zone counts as UTC.

use super::number::digits;
use crate::base::day::Day;

const MONTHS: [&[u8]; 12] =
    [b"jan", b"feb", b"mar", b"apr", b"may", b"jun", b"jul", b"aug", b"sep", b"oct", b"nov", b"dec"];

/// Remembers the last date, as a log repeats one for many lines.
#[derive(Default)]
pub(crate) struct TimeParser {
    date: [u8; 11],
    day: Option<Day>,
}

impl TimeParser {
    /// Reads `01/Nov/2026:10:00:00 +0100`, RFC 3339 and its looser forms, or Unix time in any of four units.
    /// `date` goes with a `time` that is only a time of day, or is empty. `01/02/2026` has two readings, and gets none.
    #[inline]
    pub(crate) fn seconds(&mut self, date: &[u8], time: &[u8]) -> Option<i64> {
        self.seconds_in(date, time, 0)
    }

    /// Reads a timestamp. One with no zone of its own is `zone` seconds ahead of UTC.
    #[inline]
    pub(super) fn seconds_in(&mut self, date: &[u8], time: &[u8], zone: i64) -> Option<i64> {
        let time_of_day = |text| time_of_day(text, zone);
        let seconds = match time {
            [_, _, b'/', _, _, _, b'/', _, _, _, _] => self.midnight(time)?,
            [_, _, b'/', _, _, _, b'/', _, _, _, _, _, rest @ ..] => self.midnight(&time[..11])? + time_of_day(rest)?,
            [b'[', inner @ .., b']'] if !inner.starts_with(b"[") => self.seconds_in(date, inner, zone)?,
            [] if !date.is_empty() => self.seconds_in(b"", date, zone)?,
            [_, b':', ..] | [_, _, b':', ..] => {
                self.midnight(date.get(..10 + usize::from(has_month_name(date)))?)? + time_of_day(time)?
            }
            [_, _, _, _, b'-' | b'/', ..] | [_, _, b'.', ..] => {
                self.midnight(time.get(..10)?)? + time.get(11..).map_or(Some(0), time_of_day)?
            }
            _ => unix(time)?,
        };
        Day::of(seconds).map(|_| seconds)
    }

    #[inline]
    fn midnight(&mut self, text: &[u8]) -> Option<i64> {
        let mut date = [0; 11];
        date[..text.len()].copy_from_slice(text);
        if date != self.date {
            *self = Self { date, day: day(text) };
        }
        self.day.map(Day::midnight)
    }
}

fn has_month_name(date: &[u8]) -> bool {
    date.get(3).is_some_and(u8::is_ascii_alphabetic)
}

#[cold]
fn day(text: &[u8]) -> Option<Day> {
    let parts: Vec<_> = text.split(|byte| b"-/.".contains(byte)).collect();
    let month_named =
        |name: &[u8]| MONTHS.iter().position(|month| month.eq_ignore_ascii_case(name)).map(|at| at as u64 + 1);
    match parts[..] {
        [year, month, day] if year.len() == 4 => Day::from_parts(digits(year)?, digits(month)?, digits(day)?),
        [day, month, year] => Day::from_parts(digits(year)?, month_named(month).or(digits(month))?, digits(day)?),
        _ => None,
    }
}

/// Parses `10:00` or `10:00:00.123`, with or without a zone, to seconds after midnight UTC.
#[inline]
fn time_of_day(text: &[u8], usual_zone: i64) -> Option<i64> {
    let (hour, minute, rest) = match *text {
        [tens, ones, b':', a, b, ref rest @ ..] => (pair(tens, ones)?, pair(a, b)?, rest),
        [ones, b':', a, b, ref rest @ ..] => (pair(b'0', ones)?, pair(a, b)?, rest),
        _ => return None,
    };
    let (second, rest) = match *rest {
        [b':', a, b, ref rest @ ..] => (pair(a, b)?, rest),
        _ => (0, rest),
    };
    let zone = &rest[rest.iter().take_while(|byte| matches!(byte, b'.' | b',' | b' ' | b'0'..=b'9')).count()..];
    let offset = match *zone {
        [] => usual_zone,
        [b'A', b'M'] => usual_zone + hour / 12 * 43_200,
        [b'P', b'M'] => usual_zone + (hour / 12 - 1) * 43_200,
        _ => offset(zone)?,
    };
    (hour < 24 && minute < 60 && second <= 60).then_some(hour * 3600 + minute * 60 + second - offset)
}

/// Returns how many seconds a zone such as `+01:00` is ahead of UTC.
#[inline]
pub(super) fn offset(zone: &[u8]) -> Option<i64> {
    match *zone {
        [sign @ (b'+' | b'-'), a, b, ref rest @ ..] => {
            let minutes = if let [b':', c, d, ..] | [c, d, ..] = *rest { pair(c, d).unwrap_or(0) } else { 0 };
            Some((pair(a, b)? * 60 + minutes) * if sign == b'+' { 60 } else { -60 })
        }
        [b'Z' | b'z'] | [b'U', b'T', b'C'] | [b'G', b'M', b'T'] => Some(0),
        _ => None,
    }
}

#[inline]
fn pair(tens: u8, ones: u8) -> Option<i64> {
    (tens.is_ascii_digit() && ones.is_ascii_digit()).then(|| i64::from((tens - b'0') * 10 + (ones - b'0')))
}

/// Parses Unix time: ten digits of seconds from 2001 to 2286, and three more for each finer unit. Eight digits are a
/// date.
fn unix(text: &[u8]) -> Option<i64> {
    let whole = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    if text[whole..].iter().any(|byte| matches!(byte, b'e' | b'E')) {
        let seconds: f64 = std::str::from_utf8(text).ok()?.parse().ok()?;
        return (seconds >= 1e9).then_some(seconds as i64);
    }
    match whole {
        10 | 13 | 16 | 19 => digits(&text[..10]).map(|seconds| seconds as i64),
        8 => Day::from_parts(digits(&text[..4])?, digits(&text[4..6])?, digits(&text[6..8])?).map(Day::midnight),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_one_moment_gives_the_same_second() {
        let mut clock = TimeParser::default();
        for (date, time) in [
            ("", "01/Nov/2026:13:00:00 +0000"),
            ("", "[01/Nov/2026:05:30:00 -0730]"),
            ("", "01/Nov/2026:13:00:00.250"),
            ("", "2026-11-01T13:00:00.000001Z"),
            ("", "2026-11-02T00:00:00+11:00"),
            ("", "2026-11-01 14:00:00+01"),
            ("", "2026/11/01 1:00 PM"),
            ("", "01.11.2026 13:00"),
            ("2026-11-01", "13:00:00"),
            ("", "1793538000.25"),
            ("", "1.793538E9"),
            ("", "1793538000000000000"),
        ] {
            assert_eq!(clock.seconds(date.as_bytes(), time.as_bytes()), Some(1_793_538_000), "{time}");
        }
    }

    #[test]
    fn an_ambiguous_or_impossible_date_is_not_guessed() {
        for time in
            ["01/02/2026 10:00", "31/Nov/2026:00:00:00 +0000", "2026-11-01T25:00:00Z", "2026-11-01 10:00 CET", "45000"]
        {
            assert_eq!(TimeParser::default().seconds(b"", time.as_bytes()), None, "{time}");
        }
    }
}
