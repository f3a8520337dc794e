//! Leaves one row for each request in a Vercel log, which has a row for each step and each console line of a request.
//!
//! The rows of one request differ: a console line has no status, middleware that passes a request on logs 200, and any
//! of them may lack a field. So the row with the highest status stays, and the others fill its gaps. They become blank
//! lines, which keeps every line's number.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::io::Read;
use std::mem;
use std::ops::Range;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use memchr::memchr;

use super::CHUNK_SIZE;
use crate::base::simd::count_lines;
use crate::read::format::{
    Cells, Field, Format, JsonWalker, Layout, Syntax, TableSchema, count, is_blank_or_null, row_length, trim,
};
use crate::read::input::{Buffer, Chunker, pull};

/// A row waits for the other rows of its request until this many bytes have followed it.
const HELD_BYTES: usize = 8 << 20;
/// What a held row counts for beside its text. Its true size depends on the machine, which must not change the result.
const ROW_OVERHEAD: usize = 80;
/// After that, further rows are only dropped. At least this many request ids are remembered.
const RECENT_REQUESTS: usize = 100_000;

/// Returns the text of a log in this format, with one row for each request.
pub(super) fn one_row_a_request<R: Read>(mut text: Chunker<R>, format: Format) -> impl Read {
    let mut buffer = Buffer::default();
    let mut held = HeldRows::default();
    pull(move |out| {
        let more = text.next(&mut buffer, CHUNK_SIZE, |bytes| format.whole_records(bytes));
        let mut rows = match more {
            Ok(true) => buffer.bytes(),
            Ok(false) => text.head(),
            Err(_) => b"",
        };
        let mut syntax = RowSyntax::of(&format);
        while !rows.is_empty() {
            let (row, rest) = rows.split_at(syntax.row_length(rows).unwrap_or(rows.len()));
            held.add(row, &format, &mut syntax);
            rows = rest;
        }
        held.release(if matches!(more, Ok(true)) { HELD_BYTES } else { 0 }, out);
        more
    })
}

/// What a row says of its request.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct RowFacts {
    /// The hash of the request id.
    request: Option<u64>,
    status: Option<u64>,
    has_negative_status: bool,
    has_url: bool,
    /// One bit for each field that the row fills.
    fields: u64,
}

impl RowFacts {
    fn add(&mut self, field: Field, value: &[u8]) {
        match field {
            _ if is_blank_or_null(value) => return,
            Field::RequestId => self.request = Some(FixedState::default().hash_one(value)),
            Field::Status => {
                self.status = count(value);
                self.has_negative_status = value == b"-1";
            }
            _ => self.has_url |= field.is_target(),
        }
        self.fields |= 1 << field as u64;
    }
}

enum RowSyntax<'f> {
    /// The list is room for the places of a row's values.
    Json(JsonWalker<'f>, Vec<Range<usize>>),
    Table(&'f TableSchema, Box<Cells>),
}

impl<'f> RowSyntax<'f> {
    fn of(format: &'f Format) -> Self {
        match &format.syntax {
            Syntax::Json(meanings) => Self::Json(JsonWalker::new(meanings), Vec::new()),
            Syntax::Table(table) => Self::Table(table, Box::new(Cells::new(table.delimiter))),
            _ => unreachable!("only JSON and tables are recognised as repeating requests"),
        }
    }

    fn row_length(&self, text: &[u8]) -> Option<usize> {
        match self {
            Self::Json(..) => memchr(b'\n', text).map(|at| at + 1),
            Self::Table(table, _) => row_length(text, table.delimiter),
        }
    }

    /// Returns what a row says. A damaged row says nothing, so that it is passed on and counted as unreadable.
    fn facts(&mut self, row: &[u8], layouts: &[Layout]) -> RowFacts {
        let mut facts = RowFacts::default();
        match self {
            Self::Json(walker, places) => {
                // As in the reader, a row that fits a layout need not be parsed.
                if let Some(layout) = layouts.iter().find(|layout| layout.split(row, places)) {
                    let values =
                        layout.fields().zip(places).filter_map(|(field, place)| Some((field?, &row[place.clone()])));
                    values.for_each(|(field, value)| facts.add(field, value));
                    return facts;
                }
                let is_whole = walker.walk(row, |scalar| {
                    scalar.meaning.inspect(|meaning| facts.add(meaning.field, &row[scalar.place]));
                });
                if !is_whole {
                    return RowFacts::default();
                }
            }
            Self::Table(table, cells) => {
                for (at, cell) in cells.split(row).map(trim).enumerate() {
                    match table.meanings.get(at) {
                        // A header is not a request.
                        Some(Some(meaning)) if cell != table.names[at].as_bytes() => facts.add(meaning.field, cell),
                        None if !cell.is_empty() => return RowFacts::default(),
                        _ => {}
                    }
                }
            }
        }
        facts
    }

    /// Returns a row with its gaps filled from another.
    fn filled(&mut self, row: &[u8], other: &[u8]) -> Option<Vec<u8>> {
        let (row, other) = (row.trim_ascii_end(), other.trim_ascii_end());
        match self {
            // Of two values for a key, the reader takes the first that is not blank.
            Self::Json(..) => {
                let members = row.strip_suffix(b",").unwrap_or(row).strip_suffix(b"}")?;
                Some([members, b",", other.trim_ascii_start().strip_prefix(b"{")?, b"\n"].concat())
            }
            Self::Table(table, cells) => {
                let mut values: Vec<Vec<u8>> = cells.split(row).map(Vec::from).collect();
                values.resize(table.meanings.len(), Vec::new());
                for ((value, meaning), other) in values.iter_mut().zip(&table.meanings).zip(cells.split(other)) {
                    if meaning.is_some() && is_blank_or_null(trim(value)) {
                        *value = other.into();
                    }
                }
                let mut writer = csv::WriterBuilder::new().delimiter(table.delimiter).from_writer(Vec::new());
                writer.write_record(values).ok()?;
                writer.into_inner().ok()
            }
        }
    }
}

struct HeldRow {
    /// The row with its line ending.
    text: Vec<u8>,
    /// The size of the row as it was read.
    size: usize,
    /// These are empty unless the row stands for its request.
    facts: RowFacts,
}

impl HeldRow {
    /// Makes the row into as many blank lines as it had, and returns what it was.
    fn blank(&mut self) -> (Vec<u8>, RowFacts) {
        let lines = vec![b'\n'; count_lines(self.text.trim_ascii_end()) as usize + 1];
        (mem::replace(&mut self.text, lines), mem::take(&mut self.facts))
    }
}

/// The latest rows, in order.
#[derive(Default)]
struct HeldRows {
    rows: VecDeque<HeldRow>,
    bytes: usize,
    /// How many rows have been passed on.
    released: usize,
    /// For each request, the row that stands for it, counted from the start of the log.
    standing: HashMap<u64, usize>,
    recent: RecentIds,
}

impl HeldRows {
    fn add(&mut self, text: &[u8], format: &Format, syntax: &mut RowSyntax) {
        let facts = match format.wrappers.as_slice() {
            [] => syntax.facts(text.trim_ascii_end(), &format.layouts),
            wrappers => syntax
                .facts(&wrappers.iter().fold(text.into(), |line: Vec<u8>, outer| outer.inside(&line)), &format.layouts),
        };
        let mut row = HeldRow { text: text.into(), size: text.len() + ROW_OVERHEAD, facts };
        match facts.request {
            // A revalidation can share a visitor's request id. It is a request of its own, which the reader sets aside.
            _ if facts.has_negative_status && format.dialect.negative_is_internal => row.facts = RowFacts::default(),
            // In a download, the status -1 marks a console line, and with no id that belongs to no request.
            None if facts.has_negative_status => drop(row.blank()),
            None => {}
            Some(request) if self.recent.has(request) => drop(row.blank()),
            Some(request) => self.join(request, &mut row, syntax),
        }
        self.bytes += row.size;
        self.rows.push_back(row);
    }

    /// Lets the better of a new row and the row that stands for its request take in the other.
    fn join(&mut self, request: u64, new: &mut HeldRow, syntax: &mut RowSyntax) {
        let place = self.released + self.rows.len();
        let standing = self.standing.entry(request).or_insert(place);
        // A request's first row is not among the rows yet, and has nothing to be joined with.
        let Some(old) = self.rows.get_mut(*standing - self.released) else { return };
        let (better, worse) = if (new.facts.status, new.facts.has_url) > (old.facts.status, old.facts.has_url) {
            *standing = place;
            (new, old)
        } else {
            (old, new)
        };
        let (text, facts) = worse.blank();
        if facts.fields & !better.facts.fields != 0
            && let Some(filled) = syntax.filled(&better.text, &text)
        {
            better.text = filled;
            better.facts.fields |= facts.fields;
            better.facts.has_url |= facts.has_url;
        }
    }

    /// Passes on the oldest rows, until those that are left have at most `bytes`.
    fn release(&mut self, bytes: usize, out: &mut Vec<u8>) {
        while self.bytes > bytes
            && let Some(row) = self.rows.pop_front()
        {
            if let Some(request) = row.facts.request {
                self.standing.remove(&request);
                if row.facts.has_url {
                    self.recent.add(request);
                }
            }
            out.extend(row.text);
            self.bytes -= row.size;
            self.released += 1;
        }
    }
}

/// The hashes of request ids, in two generations.
#[derive(Default)]
struct RecentIds {
    newer: HashSet<u64>,
    older: HashSet<u64>,
}

impl RecentIds {
    fn has(&self, request: u64) -> bool {
        self.newer.contains(&request) || self.older.contains(&request)
    }

    fn add(&mut self, request: u64) {
        if self.newer.len() == RECENT_REQUESTS {
            mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        self.newer.insert(request);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::format::Hints;
    use crate::read::recognise::recognise;
    use crate::shop::formats::FORMATS;

    #[test]
    fn a_row_says_the_same_by_its_layout_as_when_it_is_parsed() {
        let vercel = FORMATS.iter().find(|format| format.name == "vercel").unwrap();
        let log = vercel.log(crate::shop::requests(2000, 1));
        let format = recognise(log.as_bytes(), &Hints::default()).ok().unwrap();
        let mut syntax = RowSyntax::of(&format);
        let mut random = fastrand::Rng::with_seed(1);
        let mut compared = 0;
        for line in log.lines() {
            let mut row = line.as_bytes().to_vec();
            let at = random.usize(..row.len());
            let piece = random.choice(["", "-", "1", ",", "}", "\"", "\\\"", "\\\\"]).unwrap();
            row.splice(at..row.len().min(at + random.usize(..4)), piece.bytes());
            // The reader too takes a row that fits a layout although it is not quite JSON.
            let parsed = syntax.facts(&row, &[]);
            if parsed != RowFacts::default() {
                assert_eq!(syntax.facts(&row, &format.layouts), parsed, "{}", row.escape_ascii());
                compared += 1;
            }
        }
        assert!(compared > 1000);
    }

    #[test]
    fn an_id_is_remembered_across_a_change_of_generation() {
        let mut recent = RecentIds::default();
        for request in 0..2 * RECENT_REQUESTS as u64 + 10 {
            assert!(!recent.has(request));
            recent.add(request);
            assert!(recent.has(request.saturating_sub(RECENT_REQUESTS as u64 - 1)));
        }
    }
}
