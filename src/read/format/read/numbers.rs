//! Reads the fields of a batch that are numbers and times.

use super::batch::{Batch, ChunkText, RowId, RowNumbers, Span};
use crate::base::simd::{Level, Simd, dispatch, fits, u8x32};
use crate::read::format::field::{Field, is_blank, is_blank_or_null};
use crate::read::format::number::leading_digits;
use crate::read::format::time::{TimeParser, offset};
use crate::read::format::{Dialect, Skip, number};

/// The units of response times, in nanoseconds. Of two that a row has, the later wins.
pub(super) const UNITS: [(Field, u64); 4] =
    [(Field::Nanos, 1), (Field::Micros, 1_000), (Field::Millis, 1_000_000), (Field::Seconds, 1_000_000_000)];

/// How many requests some sampled rows stand for, and how many of those were seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sampling {
    requests: u64,
    seen: u64,
}

impl Sampling {
    fn add(&mut self, requests: u64, interval: u64) {
        self.merge(Self { requests, seen: requests.div_ceil(interval) });
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.requests = self.requests.saturating_add(other.requests);
        self.seen = self.seen.saturating_add(other.seen);
    }

    /// Returns how many requests one that was seen stands for on average, if that rounds to more than 1.
    pub(crate) fn interval(self) -> Option<u64> {
        self.requests.saturating_add(self.seen / 2).checked_div(self.seen).filter(|&interval| interval > 1)
    }
}

pub(super) struct NumberReader {
    /// How many timestamps could not be read.
    pub odd_times: u64,
    pub sampling: Sampling,
    clock: TimeParser,
    pattern: Option<DayPattern>,
}

impl NumberReader {
    pub(super) fn new() -> Self {
        Self { odd_times: 0, sampling: Sampling::default(), clock: TimeParser::default(), pattern: None }
    }

    pub(super) fn read(&mut self, level: Level, text: &ChunkText, batch: &mut Batch, dialect: Dialect) {
        dispatch!(level, simd => {
            batch.figures.0.fill(RowNumbers::NONE);
            Self::read_counts(text.bytes(), batch, dialect);
            self.read_request_counts(text.bytes(), batch);
            self.read_times(simd, text.bytes(), batch);
        });
    }

    #[inline(always)]
    fn read_counts(text: &[u8], batch: &mut Batch, dialect: Dialect) {
        for row in batch.with(Field::Status).iter() {
            let value = batch.values[Field::Status][row];
            // The digits are now their values, and any other byte is over 9.
            let digits = (u32::from_le_bytes(*value.first(text)) ^ 0x30_3030) & 0xff_ffff;
            if value.length == 3 && (digits | (digits + 0x06_0606)) & 0xf0_f0f0 == 0 {
                batch.figures[row].status =
                    Some(((digits & 0xff) * 100 + (digits >> 8 & 0xff) * 10 + (digits >> 16)) as u16);
            } else if dialect.negative_is_internal && &text[value.range()] == b"-1" {
                batch.skip(row, Skip::Internal);
            } else {
                batch.figures[row].status = number::status(&text[value.range()]);
            }
        }
        for row in batch.with(Field::Bytes).iter() {
            let value = batch.values[Field::Bytes][row];
            let (number, digits) = leading_digits(value.first(text));
            let is_short = digits == value.length as usize && digits > 0;
            batch.figures[row].bytes = if is_short { Some(number) } else { unusual_size(&text[value.range()]) };
        }
        for (field, unit) in UNITS {
            for row in batch.with(field).iter() {
                let figures = &mut batch.figures[row];
                figures.micros = number::micros(&text[batch.values[field][row].range()], unit).or(figures.micros);
            }
        }
        for row in batch.with(Field::Weight).iter() {
            let value = &text[batch.values[Field::Weight][row].range()];
            match number::count(value) {
                Some(weight) => batch.figures[row].weight = weight,
                None if is_blank(value) => batch.figures[row].weight = 0,
                None => batch.skip(row, Skip::Malformed("its weight is not a whole number")),
            }
        }
    }

    /// Weighs each row of a log by the requests that it stands for. A row that does not say stands for itself.
    fn read_request_counts(&mut self, text: &[u8], batch: &mut Batch) {
        let groups = batch
            .with(Field::GroupSize)
            .filter(|row| !is_blank_or_null(&text[batch.values[Field::GroupSize][row].range()]));
        for field in [Field::GroupSize, Field::SampleInterval] {
            for row in batch.with(field).iter() {
                let value = &text[batch.values[field][row].range()];
                let figures = &mut batch.figures[row];
                let is_sample = field == Field::SampleInterval;
                match if is_sample { number::interval(value) } else { number::count(value) } {
                    // A group's size is scaled already, so its interval only says how thin the sample is.
                    interval if is_sample && groups.has(row) => {
                        self.sampling.add(figures.weight, interval.unwrap_or(1))
                    }
                    Some(requests) if is_sample => {
                        self.sampling.add(requests, requests);
                        figures.weight = requests;
                        figures.bytes = figures.bytes.map(|bytes| bytes.saturating_mul(requests));
                        figures.micros = figures.micros.map(|micros| micros.saturating_mul(requests));
                    }
                    Some(requests) => figures.weight = requests,
                    None if is_blank_or_null(value) => {}
                    None => batch.skip(row, Skip::Malformed("its count of requests is not a whole number")),
                }
            }
        }
    }

    #[inline(always)]
    fn read_times<S: Simd>(&mut self, simd: S, text: &[u8], batch: &mut Batch) {
        let zoned = batch.with(Field::Zone);
        let dated = batch.with(Field::Date).without(zoned);
        let whole = batch.with(Field::Time).or(dated).without(zoned);
        let mut stamps = batch.values[Field::Time];
        for row in dated.iter() {
            // A date and a time that stand side by side are one timestamp.
            let date = batch.values[Field::Date][row];
            let is_one = date.length == 10 && stamps[row].start == date.start + 11 && stamps[row].length > 0;
            stamps[row] = if is_one { Span { length: 11 + stamps[row].length, ..date } } else { Span::default() };
        }
        let mut unusual = whole.or(zoned);
        if let Some(pattern) = self.pattern {
            unusual = zoned;
            for row in whole.iter() {
                match pattern.seconds(simd, text, stamps[row]) {
                    Some(time) => batch.figures[row].time = Some(time),
                    None => unusual.add(row),
                }
            }
        }
        for row in unusual.iter() {
            self.read_unusual_time(text, batch, row);
        }
        if let Some(last) = unusual.and(whole).iter().last() {
            self.pattern = DayPattern::of(&text[stamps[last].range()], &mut self.clock);
        }
    }

    #[inline(always)]
    fn read_unusual_time(&mut self, text: &[u8], batch: &mut Batch, row: RowId) {
        let value =
            |field| Some(&text[batch.values[field][row].range()]).filter(|value| *value != b"-").unwrap_or_default();
        let zone = if value(Field::Zone).is_empty() { Some(0) } else { offset(value(Field::Zone)) };
        let time = zone.and_then(|zone| self.clock.seconds_in(value(Field::Date), value(Field::Time), zone));
        self.odd_times +=
            u64::from(time.is_none() && !(value(Field::Date).is_empty() && value(Field::Time).is_empty()));
        batch.figures[row].time = time;
    }
}

#[cold]
fn unusual_size(value: &[u8]) -> Option<u64> {
    if value == b"-" { Some(0) } else { number::count(value) }
}

/// The timestamps of one day, which differ only in `HH:MM:SS` and its fraction. Most lines are of the same day as the
/// line before, and comparing a timestamp with this, instead of reading it, saves 7% of a replay's instructions.
#[derive(Clone, Copy)]
struct DayPattern {
    least: [u8; 32],
    /// How much each byte may be above that of `least`.
    slack: [u8; 32],
    length: u32,
    clock_at: usize,
    /// The Unix time at which the clock reads zero.
    midnight: i64,
}

impl DayPattern {
    fn of(stamp: &[u8], clock: &mut TimeParser) -> Option<Self> {
        let clock_at = match stamp {
            [_, _, b'/', _, _, _, b'/', ..] => 12,
            [_, _, _, _, b'-' | b'/', ..] => 11,
            _ => return None,
        };
        let [_, _, b':', _, _, b':', _, _, after @ ..] = stamp.get(clock_at..)? else { return None };
        if stamp.len() > 32 || stamp.ends_with(b"M") {
            return None;
        }
        let mut least = [0; 32];
        least[..stamp.len()].copy_from_slice(stamp);
        let mut slack = [u8::MAX; 32];
        slack[..stamp.len()].fill(0);
        let fraction = after.strip_prefix(b".").unwrap_or_default().iter().take_while(|byte| byte.is_ascii_digit());
        for at in (clock_at + 9..).take(fraction.count()) {
            least[at] = b'0';
            slack[at] = 9;
        }
        slack[clock_at..][..8].copy_from_slice(&[2, 9, 0, 5, 9, 0, 5, 9]);
        let mut seconds_at = |time: &[u8]| {
            least[clock_at..][..8].copy_from_slice(time);
            clock.seconds(b"", &least[..stamp.len()])
        };
        let midnight = seconds_at(b"23:59:59").and(seconds_at(b"00:00:00"))?;
        Some(Self { least, slack, length: stamp.len() as u32, clock_at, midnight })
    }

    #[inline(always)]
    fn seconds<S: Simd>(&self, simd: S, text: &[u8], stamp: Span) -> Option<i64> {
        let bytes: &[u8; 32] = stamp.first(text);
        let digits = u64::from_le_bytes(*bytes[self.clock_at & 15..].first_chunk()?) & 0x0f0f_000f_0f00_0f0f;
        // Each pair of digits becomes one byte.
        let pairs = digits * 10 + (digits >> 8);
        let seconds = (pairs & 0xff) * 3600 + (pairs >> 24 & 0xff) * 60 + (pairs >> 48 & 0xff);
        let fits = stamp.length == self.length && fits::<S, u8x32<S>>(simd, bytes, &self.least, &self.slack);
        (fits && seconds < 86_400).then_some(self.midnight + seconds as i64)
    }
}
