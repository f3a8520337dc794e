//! Finds the next lines of a chunk, and takes off their endings and wrappers.

use std::ops::Range;

use super::batch::{Batch, ByRow, ChunkText, ROWS, RowId, RowSet, Span};
use crate::base::simd::{Level, Stops, dispatch, u8x64};
use crate::read::format::wrapper::{Unwrapped, Wrapper};
use crate::read::format::{Skip, Syntax};

/// Starts a batch with the first lines of `range`, and gives the place where each next line starts.
pub(super) fn find(level: Level, text: &ChunkText, range: Range<usize>, batch: &mut Batch, nexts: &mut ByRow<u32>) {
    let bytes = text.bytes();
    // The last block may add as many ends as it has bytes.
    let mut ends = [0; ROWS + 64];
    let blocks = &bytes[range.start..].as_chunks::<64>().0[..range.len().div_ceil(64)];
    let (mut count, has_backslash) = dispatch!(level, simd => {
        let mut count = 0;
        let mut backslashes = 0;
        let mut start = range.start as u32;
        for block in blocks {
            backslashes |= Stops::at([b'\\']).marks::<_, u8x64<_>>(simd, block);
            let mut found = Stops::at([b'\n']).marks::<_, u8x64<_>>(simd, block);
            // Whether a block has an end cannot be predicted, so a place is written either way.
            ends[count] = start + found.trailing_zeros();
            count += usize::from(found != 0);
            found &= found.wrapping_sub(1);
            while found != 0 {
                std::hint::cold_path();
                ends[count] = start + found.trailing_zeros();
                count += 1;
                found &= found - 1;
            }
            if count >= ROWS {
                break;
            }
            start += 64;
        }
        (count, backslashes != 0)
    });
    count = ends[..count.min(ROWS)].partition_point(|&end| (end as usize) < range.end);
    if count == 0 {
        ends[0] = range.end as u32;
        count = 1;
    }
    batch.restart(count);
    batch.has_backslash = has_backslash;
    nexts.0 = std::array::from_fn(|row| ends[row] + 1);
    batch.lines.0[0] = Span::new(range.start, ends[0] as usize - range.start);
    for ((line, &start), &end) in batch.lines.0[1..count].iter_mut().zip(&nexts.0).zip(&ends[1..]) {
        *line = Span { start, length: end - start };
    }
}

/// Takes off what is no part of a line, and skips blank lines and comments.
#[inline]
pub(super) fn tidy(text: &ChunkText, syntax: &Syntax, batch: &mut Batch) {
    let bytes = text.bytes();
    let mut unusual = RowSet::default();
    for row in batch.live.iter() {
        let line = &mut batch.lines[row];
        match bytes[line.range()] {
            [b'$'..=b'~', .., b'!'..=0xff] | [b'"', .., b'!'..=0xff] => {}
            [b'$'..=b'~' | b'"', .., b'!'..=0xff, b'\r'] => line.length -= 1,
            _ => unusual.add(row),
        }
    }
    unusual.iter().for_each(|row| tidy_unusual(text, syntax, batch, row));
}

#[inline(never)]
fn tidy_unusual(text: &ChunkText, syntax: &Syntax, batch: &mut Batch, row: RowId) {
    let whole = &text[batch.lines[row]];
    let mut line = whole;
    // Joining or rotating files leaves these in front of a line.
    while let [0 | 0x1a | b' ', rest @ ..] | [0xef, 0xbb, 0xbf, rest @ ..] = line {
        line = rest;
    }
    let start = whole.len() - line.len();
    // Tabs at either end may be empty cells.
    while let [rest @ .., b'\r' | b'\n' | b' '] = line {
        line = rest;
    }
    batch.lines[row] = batch.lines[row].part(start..start + line.len());
    if line.trim_ascii().is_empty() || (line[0] == b'#' && !matches!(syntax, Syntax::Table(_))) {
        batch.skip(row, Skip::NoRequest);
    }
}

/// Takes off one wrapper. The times that it gives go to `times`, and their rows are returned.
pub(super) fn unwrap(
    level: Level,
    text: &mut ChunkText,
    wrapper: &Wrapper,
    batch: &mut Batch,
    buffer: &mut Vec<u8>,
    times: &mut ByRow,
) -> RowSet {
    let mut timed = RowSet::default();
    let mut decoded = RowSet::default();
    dispatch!(level, simd => {
        for row in batch.live.iter() {
            let line = batch.lines[row];
            match wrapper.open(simd, &text[line], buffer) {
                Some(Unwrapped::Rest { from, time }) => {
                    batch.lines[row] = line.part(from..line.length as usize);
                    if !time.is_empty() {
                        times[row] = line.part(time);
                        timed.add(row);
                    }
                }
                Some(Unwrapped::Decoded(inner)) => {
                    batch.lines[row] = text.append(inner.trim_ascii());
                    decoded.add(row);
                }
                Some(Unwrapped::Repeat) => batch.skip(row, Skip::NoRequest),
                None => {}
            }
        }
    });
    if decoded == batch.live {
        batch.has_backslash = memchr::memchr(b'\\', text.decoded()).is_some();
    }
    if memchr::memchr(b'\n', text.decoded()).is_some() {
        for row in decoded.filter(|row| is_several_lines(&text[batch.lines[row]])).iter() {
            batch.skip(row, Skip::Malformed("its message holds several lines"));
        }
    }
    timed
}

/// Returns whether a message is more than one line of a log. All but the first would be lost in a layout's open end.
fn is_several_lines(message: &[u8]) -> bool {
    // One JSON object may be spread over lines, and those inside it are indented.
    let mark: &[u8] = if message.starts_with(b"{") { b"\n{" } else { b"\n" };
    memchr::memmem::find(message, mark).is_some()
}
