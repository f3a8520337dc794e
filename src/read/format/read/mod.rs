//! Reads a chunk in batches of 64 lines, and does each step for all of a batch before the next.

mod batch;
mod careful;
mod late;
mod lines;
mod numbers;
mod record;
mod split;
mod stretch;
#[cfg(test)]
mod tests;
mod words;

use std::ops::Range;
use std::sync::LazyLock;

use batch::{Batch, ByRow, ChunkText, RowId, RowNumbers, RowSet, Span};
use careful::FallbackReader;
pub(crate) use late::LateValue;
use late::LateValues;
use numbers::{NumberReader, UNITS};
pub(crate) use record::Record;
use regex::bytes::Regex;
use split::Splitter;
use words::TextFields;

use super::cells::{Cells, row_length};
use super::{Field, Format, RecordKind, Skip, Syntax};
use crate::base::simd::{Level, count_lines, dispatch};
use crate::url;

pub(crate) enum Parsed<'a> {
    Record(Record<'a>),
    /// A row of a snapshot, as it stands.
    Stored(&'a [u8]),
    Skipped(Skip),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct RecordTally {
    pub records: u64,
    /// The records whose layout has no place for a user agent.
    pub without_agent_field: u64,
    pub without_agent: u64,
    /// The records whose time could not be read.
    pub odd_times: u64,
    pub sampling: numbers::Sampling,
    /// The records in which a value held the separator.
    pub doubtful: u64,
    /// Whether any record has a query, or a place for one.
    pub has_query: bool,
    /// Whether any record has a place for a referrer.
    pub has_referrer_field: bool,
    /// Whether any record has both a user agent and a place for a referrer.
    pub has_agent_and_referrer_field: bool,
    pub has_bytes: bool,
    pub has_response_times: bool,
    /// The first value of each field that a column held which the sample had no value for.
    pub late: Vec<LateValue>,
}

impl std::ops::AddAssign for RecordTally {
    fn add_assign(&mut self, other: Self) {
        self.records += other.records;
        self.without_agent_field += other.without_agent_field;
        self.without_agent += other.without_agent;
        self.odd_times += other.odd_times;
        self.sampling.merge(other.sampling);
        self.doubtful += other.doubtful;
        self.has_query |= other.has_query;
        self.has_referrer_field |= other.has_referrer_field;
        self.has_agent_and_referrer_field |= other.has_agent_and_referrer_field;
        self.has_bytes |= other.has_bytes;
        self.has_response_times |= other.has_response_times;
        late::keep_the_first(&mut self.late, other.late);
    }
}

impl Format {
    /// Calls `take` with the number and the content of each line in a part of a chunk. The chunk is the first `length`
    /// bytes of `memory`, and what follows them is overwritten. Records come in order, and so do skipped lines.
    pub(crate) fn read(
        &self,
        memory: &mut Vec<u8>,
        length: usize,
        part: Range<usize>,
        first_line: u64,
        mut take: impl FnMut(u64, Parsed),
    ) -> RecordTally {
        if self.content == RecordKind::Snapshot {
            let mut start = part.start;
            let ends = memchr::memchr_iter(b'\n', &memory[part.clone()]).map(|at| part.start + at).chain([part.end]);
            for (end, line) in ends.zip(first_line..) {
                take(line, Parsed::Stored(stored_row(&memory[start.min(end)..end])));
                start = end + 1;
            }
            return RecordTally::default();
        }
        ChunkReader::new(Level::new(), self, ChunkText::new(memory, length), part, first_line).read(take)
    }

    pub(crate) fn read_sample(&self, lines: &[u8], mut take: impl FnMut(u64, Parsed)) -> RecordTally {
        self.read(&mut lines.to_vec(), lines.len(), 0..lines.len(), 1, &mut take as &mut dyn FnMut(u64, Parsed))
    }
}

struct ChunkReader<'a> {
    level: Level,
    format: &'a Format,
    text: ChunkText<'a>,
    /// The part of the text that no batch has had, and the number of its first line.
    left: Range<usize>,
    next_line: u64,
    batch: Batch,
    /// For each row, where the line after it starts.
    nexts: ByRow<u32>,
    splitters: Vec<Splitter<'a>>,
    careful: FallbackReader<'a>,
    numbers: NumberReader,
    late: LateValues,
    buffer: Vec<u8>,
    tally: RecordTally,
}

impl<'a> ChunkReader<'a> {
    fn new(level: Level, format: &'a Format, text: ChunkText<'a>, left: Range<usize>, next_line: u64) -> Self {
        Self {
            level,
            format,
            text,
            left,
            next_line,
            batch: Batch::new(),
            nexts: ByRow::all(0),
            splitters: format.layouts.iter().map(Splitter::new).collect(),
            careful: FallbackReader::new(format),
            numbers: NumberReader::new(),
            late: LateValues::default(),
            buffer: Vec::new(),
            tally: RecordTally::default(),
        }
    }

    #[inline(always)]
    fn read(&mut self, mut take: impl FnMut(u64, Parsed)) -> RecordTally {
        while let Some(first_line) = self.next_batch() {
            dispatch!(self.level, _simd => {
                let text = self.text.bytes();
                for row in self.batch.live.iter() {
                    take(first_line + row.0 as u64, Parsed::Record(Record { text, batch: &self.batch, row }));
                }
            });
            for row in self.batch.skipped.iter() {
                take(first_line + row.0 as u64, Parsed::Skipped(self.why_skipped(row)));
            }
        }
        let late = std::mem::take(&mut self.late.found);
        RecordTally {
            odd_times: self.numbers.odd_times,
            sampling: self.numbers.sampling,
            doubtful: self.careful.doubtful,
            late,
            ..self.tally
        }
    }

    /// Reads the next lines, if there are any, and gives the number of the first.
    #[inline(never)]
    fn next_batch(&mut self) -> Option<u64> {
        if self.left.is_empty() {
            return None;
        }
        let format = self.format;
        let first_line = self.next_line;
        self.text.forget_decoded();
        lines::find(self.level, &self.text, self.left.clone(), &mut self.batch, &mut self.nexts);
        let count = self.batch.live.size();
        self.left.start = self.nexts[RowId(count as usize - 1)] as usize;
        self.next_line += count;
        self.late.first_line = first_line;

        lines::tidy(&self.text, &format.syntax, &mut self.batch);
        let mut times = ByRow::all(Span::default());
        let mut timed = RowSet::default();
        for wrapper in &format.wrappers {
            let rows =
                lines::unwrap(self.level, &mut self.text, wrapper, &mut self.batch, &mut self.buffer, &mut times);
            timed = timed.or(rows);
        }
        self.split();
        for row in timed.without(self.batch.given[Field::Time]).iter() {
            self.batch.set(row, Field::Time, times[row]);
        }
        for row in RowSet::first((format.header_line + 1).saturating_sub(first_line).min(count) as usize).iter() {
            self.batch.skip(row, Skip::NoRequest);
        }
        let dialect = format.dialect;
        self.batch.other_methods =
            TextFields { text: &mut self.text, batch: &mut self.batch, buffer: &mut self.buffer, dialect }
                .assemble(self.level, format);
        self.numbers.read(self.level, &self.text, &mut self.batch, dialect);
        self.count();
        Some(first_line)
    }

    fn split(&mut self) {
        let mut left = self.batch.live;
        for splitter in &mut self.splitters {
            if !left.is_empty() {
                left = left.without(splitter.split(self.level, &self.text, &mut self.batch, left, &mut self.late));
            }
        }
        for row in left.iter() {
            if !self.batch.live.has(row) {
                continue;
            }
            if let Syntax::Table(table) = &self.format.syntax {
                self.take_whole_row(row, table.delimiter);
            }
            self.careful.read(&mut self.text, &mut self.batch, row, &mut self.late);
        }
    }

    /// Makes a line into the whole of its row, which a quoted cell may carry over further lines.
    fn take_whole_row(&mut self, row: RowId, delimiter: u8) {
        let start = self.batch.lines[row].start as usize;
        let rest = &self.text.bytes()[start..self.left.end];
        let whole = &rest[..row_length(rest, delimiter).unwrap_or(rest.len())];
        let end = start + whole.len();
        if end <= (self.nexts[row] as usize) {
            return;
        }
        self.batch.lines[row] = Span::new(start, whole.trim_ascii_end().len());
        for later in
            self.batch.live.iter().filter(|later| later.0 > row.0 && (self.nexts[RowId(later.0 - 1)] as usize) < end)
        {
            self.batch.skip(later, Skip::NoRequest);
        }
        if end > self.left.start {
            self.next_line += count_lines(&self.text.bytes()[self.left.start..end]);
            self.left.start = end;
        }
    }

    fn count(&mut self) {
        let batch = &mut self.batch;
        // Behind a proxy that logs no address of its own, the forwarded one is the client's.
        for row in batch.with(Field::Forwarded).without(batch.given[Field::Client]).iter() {
            batch.set(row, Field::Client, batch.values[Field::Forwarded][row]);
        }
        let has_query = |row| url::has_query(&self.text[batch.values[Field::Url][row]]);
        let without_agent = batch.live.and(RowSet::of_all(|row| batch.values[Field::Agent][row].length == 0));
        let any_has =
            |field, has: fn(&RowNumbers) -> bool| batch.with(field).iter().any(|row| has(&batch.figures[row]));
        let tally = &mut self.tally;
        tally.records += batch.live.size();
        tally.without_agent_field += batch.live.without(batch.given[Field::Agent]).size();
        tally.without_agent += without_agent.size();
        tally.has_query = tally.has_query || !batch.with(Field::Query).is_empty() || batch.live.iter().any(has_query);
        tally.has_referrer_field |= !batch.with(Field::Referrer).is_empty();
        tally.has_agent_and_referrer_field |= !batch.with(Field::Referrer).without(without_agent).is_empty();
        tally.has_bytes |= any_has(Field::Bytes, |figures| figures.bytes.is_some());
        tally.has_response_times |= UNITS.iter().any(|&(field, _)| any_has(field, |figures| figures.micros.is_some()));
    }

    /// Returns why a row was skipped. A message that servers mix in with their requests is no fault.
    #[inline(never)]
    fn why_skipped(&self, row: RowId) -> Skip {
        let line = &self.text[self.batch.lines[row]];
        match (&self.format.syntax, self.batch.skips[row]) {
            (Syntax::Table(table), skip @ (Skip::NoUrl | Skip::Malformed(_))) => {
                table.explain(line, &mut Cells::new(table.delimiter), skip)
            }
            (Syntax::List, Skip::NoUrl) if super::trim(line).is_empty() => Skip::NoRequest,
            (Syntax::Text | Syntax::W3c | Syntax::Json(_), skip @ Skip::Malformed(_)) => {
                let is_whole = (self.nexts[row] as usize) <= self.left.end;
                let is_status_message = self.format.dialect.has_status_messages
                    && is_whole
                    && !line.contains(&b'"')
                    && !line.ends_with(b"}");
                let is_notice = matches!(line, [] | [b'#', ..]) || is_rotation_notice(line) || is_error_line(line);
                if is_status_message || is_notice { Skip::NoRequest } else { skip }
            }
            (_, skip) => skip,
        }
    }
}

/// Removes what saving or joining files adds to a row of a snapshot.
fn stored_row(line: &[u8]) -> &[u8] {
    let line = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

pub(crate) fn is_rotation_notice(line: &[u8]) -> bool {
    memchr::memmem::find(line, b"]: logfile turned over").is_some()
}

/// Returns whether a line is of the error log of nginx or Apache.
pub(crate) fn is_error_line(line: &[u8]) -> bool {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)^(\d{4}/\d\d/\d\d [\d:]{8} \[[a-z]+\] \d+#|\[\w{3} \w{3} [ \d]\d [\d:.]+ \d{4}\] \[[\w:]+\])")
            .expect("a constant pattern")
    });
    matches!(line, [b'[', b'A'..=b'Z', ..] | [_, _, _, _, b'/', ..]) && START.is_match(line)
}
