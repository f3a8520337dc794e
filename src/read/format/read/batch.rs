//! A batch of lines that are read together, with their values by field.

use std::ops::{Index, IndexMut, Range};

use crate::read::format::Skip;
use crate::read::format::field::{ByField, Field, is_blank};

/// How many lines a batch has at most: one for each bit of [`RowSet`].
pub(super) const ROWS: usize = 64;
/// The bytes that follow the text, so that a vector can be loaded from anywhere in it.
pub(super) const PADDING: usize = 512;

/// The place of a line or a value in a [`ChunkText`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Span {
    pub start: u32,
    pub length: u32,
}

impl Span {
    #[inline(always)]
    pub(super) fn new(start: usize, length: usize) -> Self {
        Self { start: start as u32, length: length as u32 }
    }

    #[inline(always)]
    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.length as usize
    }

    /// Returns `N` bytes from the span's start. They may go past its end, as the text is padded.
    #[inline(always)]
    pub(super) fn first<const N: usize>(self, text: &[u8]) -> &[u8; N] {
        text[self.start as usize..self.start as usize + N].try_into().expect("it is that long")
    }

    /// Returns a part of the span. `range` counts from the span's start.
    #[inline(always)]
    pub(super) fn part(self, range: Range<usize>) -> Self {
        Self::new(self.start as usize + range.start, range.end - range.start)
    }
}

/// A chunk, followed by the values of one batch that had to be decoded.
pub(super) struct ChunkText<'a> {
    bytes: &'a mut Vec<u8>,
    chunk_length: usize,
    used: usize,
}

impl<'a> ChunkText<'a> {
    pub(super) fn new(bytes: &'a mut Vec<u8>, chunk_length: usize) -> Self {
        let missing = (chunk_length + PADDING).saturating_sub(bytes.len());
        // `resize` alone would double a chunk's memory.
        bytes.reserve_exact(missing);
        bytes.resize(bytes.len() + missing, 0);
        Self { bytes, chunk_length, used: chunk_length }
    }

    /// Returns the whole text, with its padding.
    #[inline(always)]
    pub(super) fn bytes(&self) -> &[u8] {
        self.bytes
    }

    #[inline(always)]
    pub(super) fn append(&mut self, value: &[u8]) -> Span {
        let span = self.reserve(value.len());
        self.bytes[span.range()].copy_from_slice(value);
        span
    }

    /// Appends two of its own values with a byte between.
    #[inline(always)]
    pub(super) fn join(&mut self, first: Span, between: u8, second: Span) -> Span {
        let span = self.reserve(first.length as usize + 1 + second.length as usize);
        let middle = span.start as usize + first.length as usize;
        self.bytes.copy_within(first.range(), span.start as usize);
        self.bytes[middle] = between;
        self.bytes.copy_within(second.range(), middle + 1);
        span
    }

    #[inline(always)]
    fn reserve(&mut self, length: usize) -> Span {
        self.used += length;
        if self.bytes.len() < self.used + PADDING {
            self.bytes.resize(self.used + 8 * PADDING, 0);
        }
        Span::new(self.used - length, length)
    }

    pub(super) fn decoded(&self) -> &[u8] {
        &self.bytes[self.chunk_length..self.used]
    }

    pub(super) fn forget_decoded(&mut self) {
        self.used = self.chunk_length;
    }
}

impl Index<Span> for ChunkText<'_> {
    type Output = [u8];

    #[inline(always)]
    fn index(&self, span: Span) -> &[u8] {
        &self.bytes[span.range()]
    }
}

#[inline(always)]
pub(super) fn span_of(text: &[u8], part: &[u8]) -> Span {
    if part.is_empty() { Span::default() } else { Span::new(part.as_ptr().addr() - text.as_ptr().addr(), part.len()) }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct RowId(pub usize);

/// A set of rows, as one bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct RowSet(u64);

impl RowSet {
    pub(super) fn first(count: usize) -> Self {
        Self(u64::MAX.checked_shr((ROWS - count) as u32).unwrap_or(0))
    }

    /// Returns the rows of all 64 that pass a test, which the compiler can run on several at once.
    #[inline(always)]
    pub(super) fn of_all(test: impl Fn(RowId) -> bool) -> Self {
        let passed: [u8; ROWS] = std::array::from_fn(|row| u8::from(test(RowId(row))));
        // The product gathers the lowest bit of eight bytes in the highest byte.
        let bits = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        Self(passed.as_chunks().0.iter().rev().fold(0, |all, eight| all << 8 | bits(eight)))
    }

    #[inline(always)]
    pub(super) fn add(&mut self, row: RowId) {
        self.0 |= 1 << row.0;
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, row: RowId) {
        self.0 &= !(1 << row.0);
    }

    #[inline(always)]
    pub(super) fn has(self, row: RowId) -> bool {
        self.0 >> row.0 & 1 != 0
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Keeps the rows that pass a test, with no branch that depends on it.
    #[inline(always)]
    pub(super) fn filter(self, test: impl Fn(RowId) -> bool) -> Self {
        // A `fold` here is not always inlined, and each operation on vectors in `test` then becomes a call.
        let mut passed = 0;
        for row in self.iter() {
            passed |= u64::from(test(row)) << row.0;
        }
        Self(passed)
    }

    pub(super) fn size(self) -> u64 {
        self.0.count_ones().into()
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub(super) fn iter(self) -> impl Iterator<Item = RowId> {
        let mut left = self.0;
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let lowest = std::num::NonZero::new(left)?.trailing_zeros();
                left &= left - 1;
                Some(RowId(lowest as usize))
            },
        )
    }
}

#[derive(Clone, Copy)]
pub(super) struct ByRow<T = Span>(pub [T; ROWS]);

impl<T: Copy> ByRow<T> {
    pub(super) fn all(value: T) -> Self {
        Self([value; ROWS])
    }
}

impl<T> Index<RowId> for ByRow<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, row: RowId) -> &T {
        &self.0[row.0]
    }
}

impl<T> IndexMut<RowId> for ByRow<T> {
    #[inline(always)]
    fn index_mut(&mut self, row: RowId) -> &mut T {
        &mut self.0[row.0]
    }
}

#[derive(Clone, Copy)]
pub(super) struct RowNumbers {
    pub status: Option<u16>,
    pub bytes: Option<u64>,
    pub micros: Option<u64>,
    pub time: Option<i64>,
    pub weight: u64,
}

impl RowNumbers {
    pub(super) const NONE: Self = Self { status: None, bytes: None, micros: None, time: None, weight: 1 };
}

pub(super) struct Batch {
    /// The lines, without their endings and wrappers.
    pub lines: ByRow,
    /// The rows that may still give a record.
    pub live: RowSet,
    /// The rows that have left [`Self::live`] for a reason in [`Self::skips`].
    pub skipped: RowSet,
    pub skips: ByRow<Skip>,
    /// The values of each field. One that is not given is empty.
    pub values: ByField<ByRow>,
    /// The rows that have a place for each field, filled or not.
    pub given: ByField<RowSet>,
    /// The rows whose [`Field::Url`] is known to be an encoded path.
    pub encoded: RowSet,
    pub other_methods: RowSet,
    pub figures: ByRow<RowNumbers>,
    pub has_backslash: bool,
}

impl Batch {
    pub(super) fn new() -> Self {
        Self {
            lines: ByRow::all(Span::default()),
            live: RowSet::default(),
            skipped: RowSet::default(),
            skips: ByRow::all(Skip::NoRequest),
            values: ByField::all(ByRow::all(Span::default())),
            given: ByField::all(RowSet::default()),
            encoded: RowSet::default(),
            other_methods: RowSet::default(),
            figures: ByRow::all(RowNumbers::NONE),
            has_backslash: false,
        }
    }

    /// Forgets everything but the lines, of which there are now `count`.
    pub(super) fn restart(&mut self, count: usize) {
        for (values, given) in self.values.0.iter_mut().zip(&mut self.given.0) {
            if !std::mem::take(given).is_empty() {
                values.0.fill(Span::default());
            }
        }
        self.live = RowSet::first(count);
        self.skipped = RowSet::default();
        self.encoded = RowSet::default();
    }

    /// Returns the live rows that have a field.
    #[inline(always)]
    pub(super) fn with(&self, field: Field) -> RowSet {
        self.live.and(self.given[field])
    }

    #[cold]
    pub(super) fn skip(&mut self, row: RowId, why: Skip) {
        self.live.remove(row);
        self.skipped.add(row);
        self.skips[row] = why;
    }

    #[inline(always)]
    pub(super) fn set(&mut self, row: RowId, field: Field, value: Span) {
        self.values[field][row] = value;
        self.given[field].add(row);
    }

    /// Sets a field that no row has yet.
    #[inline(always)]
    pub(super) fn set_all(&mut self, rows: RowSet, field: Field, values: &ByRow) {
        self.values[field] = *values;
        RowSet::first(ROWS).without(rows).iter().for_each(|row| self.values[field][row] = Span::default());
        self.given[field] = rows;
    }

    /// Sets a field, unless a better value has filled it.
    #[inline(always)]
    pub(super) fn offer(&mut self, text: &ChunkText, row: RowId, field: Field, value: Span) {
        let known = self.values[field][row];
        if known.length == 0 || (is_blank(&text[known]) && value.length > 0) {
            self.set(row, field, value);
        }
    }
}
