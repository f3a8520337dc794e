//! Splits the lines of a batch by a layout, one step at a time.
//!
//! Within a line each search waits for the one before. Across lines they are independent, so the processor runs many
//! at once, and each loop is small and has no branch that depends on a value's length. A search with vectors takes the
//! usual value, and leaves any other to [`Layout::find`]. It may run past the end of its line, but no step goes back,
//! so such a line ends in the wrong place and does not fit.

use std::hint::select_unpredictable;

use super::batch::{Batch, ByRow, ChunkText, RowId, RowSet, Span};
use super::late::LateValues;
use crate::base::simd::{Level, Simd, Stops, dispatch, first_in_blocks, first_outside, fits, u8x16, u8x32};
use crate::read::format::RankedField;
use crate::read::format::layout::{BROWSER, Layout, Quoting};
use crate::read::format::plan::{BytePattern, SplitPlan, SplitStep, ValueEnd};
use crate::url;

/// The byte before a value, the longest value that a search takes, and the text after that.
type Window = [u8; 384];

/// The usual line is learned from at least this many lines.
const LEAST_SAMPLE: u64 = 24;
/// The plan for the usual line is set aside for a chunk once it has missed most lines of this many batches.
const PATIENCE: usize = 3;

pub(super) struct Splitter<'f> {
    layout: &'f Layout,
    general: Option<PreparedPlan<'f>>,
    usual: Option<PreparedPlan<'f>>,
    misses: usize,
    /// For each part, its value in each row.
    values: Vec<ByRow>,
    /// The parts that are watched, each with its label.
    watched: Vec<(usize, &'f str)>,
}

struct PreparedPlan<'f> {
    plan: &'f SplitPlan,
    meanings: Vec<(RankedField, usize)>,
}

impl<'f> Splitter<'f> {
    pub(super) fn new(layout: &'f Layout) -> Self {
        let watched = layout.parts.iter().enumerate().filter_map(|(at, part)| Some((at, part.watched.as_deref()?)));
        Self { layout, general: None, usual: None, misses: 0, values: Vec::new(), watched: watched.collect() }
    }

    /// Gives the batch the values of the rows that fit the layout, and returns those rows.
    pub(super) fn split(
        &mut self,
        level: Level,
        text: &ChunkText,
        batch: &mut Batch,
        rows: RowSet,
        late: &mut LateValues,
    ) -> RowSet {
        let layout = self.layout;
        let prepare = |plan: &'f SplitPlan| PreparedPlan { plan, meanings: plan.meanings(layout) };
        self.values.resize_with(layout.parts.len() + 1, || ByRow::all(Span::default()));
        let mut fitting = RowSet::default();
        if let Some(plan) = layout.usual_plan.get().filter(|_| self.misses < PATIENCE) {
            let usual = self.usual.get_or_insert_with(|| prepare(plan));
            fitting = run(level, layout, usual, text, batch, rows, &mut self.values);
            self.misses += usize::from(fitting.size() * 2 < rows.size());
            self.watch(text, fitting, late);
        }
        let left = rows.without(fitting);
        if left.is_empty() {
            return fitting;
        }
        let general =
            self.general.get_or_insert_with(|| prepare(layout.general_plan.get_or_init(|| SplitPlan::general(layout))));
        let others = run(level, layout, general, text, batch, left, &mut self.values);
        self.watch(text, others, late);
        if others.size() >= LEAST_SAMPLE {
            layout.usual_plan.get_or_init(|| SplitPlan::usual(layout, |part| self.sample(text, others, part)));
        }
        fitting.or(others)
    }

    /// Looks at the watched values of the rows that have just been split.
    fn watch(&self, text: &ChunkText, rows: RowSet, late: &mut LateValues) {
        for &(part, label) in &self.watched {
            let values = &self.values[part];
            for row in rows.and(RowSet::of_all(|row| values[row].length > 1)).iter() {
                late.look_at(row, label, &text[values[row]]);
            }
        }
    }

    /// Returns a part's values in some rows, or none if any had quotes of its own.
    fn sample<'t>(&self, text: &'t ChunkText, rows: RowSet, part: usize) -> Vec<&'t [u8]> {
        let values = &self.values[part];
        let follows_quote = |row: RowId| text.bytes()[..values[row].start as usize].ends_with(b"\"");
        let has_quotes = self.layout.parts[part].slot.quoting == Quoting::Optional && rows.iter().any(follows_quote);
        rows.iter().filter(|_| !has_quotes).map(|row| &text[values[row]]).collect()
    }
}

fn run(
    level: Level,
    layout: &Layout,
    prepared: &PreparedPlan,
    text: &ChunkText,
    batch: &mut Batch,
    rows: RowSet,
    values: &mut [ByRow],
) -> RowSet {
    dispatch!(level, simd => {
        let places = ByRow(batch.lines.0.map(|line| line.start));
        let ends = ByRow(batch.lines.0.map(|line| line.start + line.length));
        let mut progress = RowCursors { text: text.bytes(), places, ends, rows };
        for step in &prepared.plan.steps {
            if progress.rows.is_empty() {
                return progress.rows;
            }
            progress.take_step(simd, layout, step, values);
        }
        let mut fitting = progress.rows;
        let misses = |row: RowId| if layout.allows_rest { progress.places[row] > ends[row] } else { progress.places[row] != ends[row] };
        // Nearly always all rows end well, which one comparison shows.
        if progress.places.0 != ends.0 {
            fitting = fitting.without(fitting.filter(misses));
        }
        fitting = fitting.without(misplaced_agents(layout, text, values, fitting));

        for &(RankedField { field, .. }, part) in &prepared.meanings {
            if batch.given[field].is_empty() && !fitting.is_empty() {
                batch.set_all(fitting, field, &values[part]);
            } else {
                fitting.iter().for_each(|row| batch.offer(text, row, field, values[part][row]));
            }
        }
        if prepared.plan.takes_path {
            batch.encoded = batch.encoded.or(fitting);
        }
        fitting
    })
}

#[inline(always)]
fn misplaced_agents(layout: &Layout, text: &ChunkText, values: &[ByRow], rows: RowSet) -> RowSet {
    let Some(agent) = layout.guarded_agent() else { return RowSet::default() };
    let bytes = text.bytes();
    let browsers = |rows: RowSet, values: &ByRow| rows.filter(|row| values[row].first::<8>(bytes) == BROWSER);
    let others = rows.without(browsers(rows, &values[agent]));
    let mut suspects = RowSet::default();
    for (_, values) in layout.parts.iter().zip(values).filter(|(part, _)| part.may_hold_agent()) {
        suspects = suspects.or(browsers(others, values));
    }
    suspects.filter(|row| layout.misplaces_agent(|part| &text[values[part][row]]))
}

struct RowCursors<'a> {
    text: &'a [u8],
    places: ByRow<u32>,
    ends: ByRow<u32>,
    rows: RowSet,
}

impl RowCursors<'_> {
    #[inline(always)]
    fn take_step<S: Simd>(&mut self, simd: S, layout: &Layout, step: &SplitStep, all_values: &mut [ByRow]) {
        let part = &layout.parts[step.part];
        // A step that only compares has a column that nothing reads.
        let values = &mut all_values[if step.search == ValueEnd::Nothing { layout.parts.len() } else { step.part }];
        let pattern = &step.pattern;
        let from = part.mark_at & 1;
        let mark = part.mark;
        let is_optional = part.slot.quoting == Quoting::Optional;
        macro_rules! advance {
            ($search:expr) => {
                if pattern.length < 32 {
                    self.advance::<S, 1>(
                        simd,
                        pattern,
                        values,
                        #[inline(always)]
                        $search,
                    )
                } else {
                    self.advance::<S, 2>(
                        simd,
                        pattern,
                        values,
                        #[inline(always)]
                        $search,
                    )
                }
            };
        }
        let unusual = match step.search {
            ValueEnd::Nothing => advance!(|_, _| Some((0, 0))),
            ValueEnd::EndOfNumber => {
                advance!(|value, _| Some((0, first_outside::<S, u8x16<S>>(simd, value, b'-'..=b'9'))))
            }
            ValueEnd::EndOfLastNumber => advance!(|value, left| last_number(simd, value, left, mark)),
            ValueEnd::EndOfPath => {
                advance!(|value, _| Some((0, first_in_blocks::<S, 2, 1>(simd, value, ODD_IN_A_PATH))))
            }
            ValueEnd::Mark(1) => advance!(|value, _| Some((0, marked::<S, 1>(simd, &value[from..], mark)))),
            ValueEnd::Mark(2) => advance!(|value, _| Some((0, marked::<S, 2>(simd, &value[from..], mark)))),
            ValueEnd::Mark(_) => advance!(|value, _| Some((0, marked::<S, 4>(simd, &value[from..], mark)))),
            ValueEnd::MarkOrQuote(1) => advance!(|value, _| marked_or_quoted::<S, 1>(simd, value, from, mark)),
            ValueEnd::MarkOrQuote(2) => advance!(|value, _| marked_or_quoted::<S, 2>(simd, value, from, mark)),
            ValueEnd::MarkOrQuote(_) => advance!(|value, _| marked_or_quoted::<S, 4>(simd, value, from, mark)),
            ValueEnd::EndOfLine(1) => advance!(|value, left| last::<S, 1>(simd, value, left, mark, is_optional)),
            ValueEnd::EndOfLine(_) => advance!(|value, left| last::<S, 4>(simd, value, left, mark, is_optional)),
            ValueEnd::Unusual => self.rows,
        };
        if !unusual.is_empty() {
            self.advance_unusual(unusual, layout, step, values);
        }
        if step.search == ValueEnd::EndOfPath {
            // The slash was in the pattern before.
            *values =
                ByRow(values.0.map(|value| Span { start: value.start.wrapping_sub(1), length: value.length + 1 }));
        }
        for shaped in step.shaped.iter().filter(|shaped| layout.parts[shaped.part].is_wanted()) {
            let back = (pattern.length - shaped.start) as u32;
            let length = shaped.length as u32;
            all_values[shaped.part] =
                ByRow(self.places.0.map(|place| Span { start: place.wrapping_sub(back), length }));
        }
    }

    /// Takes a step in each row, and returns those in which `search` or the pattern found nothing. `search` gets the
    /// text from a value on and what is left of its line. It gives 1 for a value in quotes of its own, and its length.
    #[inline(always)]
    fn advance<S: Simd, const VECTORS: usize>(
        &mut self,
        simd: S,
        pattern: &BytePattern,
        values: &mut ByRow,
        search: impl Fn(&[u8], u32) -> Option<(usize, usize)>,
    ) -> RowSet {
        let BytePattern { least, slack, length: pattern_length } = *pattern;
        let text = self.text;
        let mut unusual = RowSet::default();
        for row in self.rows.iter() {
            let place = self.places[row];
            let before = place.wrapping_sub(1) as usize;
            // No byte stands before a chunk's first. With 32 bits the range then wraps round, and `get` refuses it.
            if let Some(window) = text.get(before..before.wrapping_add(size_of::<Window>()))
                && let Some((quote, length)) = search(&window[1..], self.ends[row].wrapping_sub(place))
                && let after = &window[length + 2 * quote..]
                && (0..VECTORS).all(|at| {
                    fits::<S, u8x32<S>>(simd, &after[32 * at..], &least[32 * at..][..32], &slack[32 * at..][..32])
                })
            {
                values[row] = Span { start: place + quote as u32, length: length as u32 };
                self.places[row] = place + (length + 2 * quote + pattern_length) as u32;
            } else {
                std::hint::cold_path();
                unusual.add(row);
            }
        }
        unusual
    }

    #[inline(never)]
    fn advance_unusual(&mut self, rows: RowSet, layout: &Layout, step: &SplitStep, values: &mut ByRow) {
        let part = &layout.parts[step.part];
        for row in rows.iter() {
            let place = self.places[row] as usize;
            let line = &self.text[..self.ends[row] as usize];
            let found = match step.search {
                ValueEnd::Nothing => Some((place..place, place)),
                ValueEnd::EndOfPath => end_of_encoded_path(line, place).map(|end| (place..end, end)),
                _ => layout.find(part, line, place).map(|found| (found.value, found.next - part.then.len())),
            };
            match found {
                Some((value, after)) if line.get(after..).is_some_and(|rest| step.pattern.starts(rest)) => {
                    values[row] = Span::new(value.start, value.len());
                    self.places[row] = (after + step.pattern.length) as u32;
                }
                _ => self.rows.remove(row),
            }
        }
    }
}

/// Spaces, quotes, `#` and `%` are all below `&`.
const ODD_IN_A_PATH: Stops<1> = Stops::at([b'\\']).or_below(b'&');

/// Returns the end of a path that is long or has escapes, if it needs no encoding. Its first slash is before `place`.
/// This spares such a line the general plan, which saves 1.5% of the instructions of a replay of real logs.
fn end_of_encoded_path(line: &[u8], place: usize) -> Option<usize> {
    let end = place + memchr::memchr3(b' ', b'"', b'\\', line.get(place..)?)?;
    url::is_encoded(&line[place - 1..end]).then_some(end)
}

/// Returns the position of `mark`, or else the end of the blocks, where the pattern then looks for it.
#[inline(always)]
fn marked<S: Simd, const BLOCKS: usize>(simd: S, text: &[u8], mark: u8) -> usize {
    first_in_blocks::<S, BLOCKS, 1>(simd, text, Stops::at([mark]))
}

#[inline(always)]
fn marked_or_quoted<S: Simd, const BLOCKS: usize>(
    simd: S,
    value: &[u8],
    from: usize,
    mark: u8,
) -> Option<(usize, usize)> {
    let is_quoted = value[0] == b'"';
    let quote = usize::from(is_quoted);
    let length = marked::<S, BLOCKS>(simd, &value[from | quote..], select_unpredictable(is_quoted, b'"', mark));
    (length < 64 * BLOCKS && value[length] != b'\\').then_some((quote, length))
}

#[inline(always)]
fn last<S: Simd, const BLOCKS: usize>(
    simd: S,
    value: &[u8],
    left: u32,
    mark: u8,
    may_be_quoted: bool,
) -> Option<(usize, usize)> {
    if may_be_quoted && value[0] == b'"' {
        return marked_or_quoted::<S, BLOCKS>(simd, value, 0, mark);
    }
    (left as usize <= marked::<S, BLOCKS>(simd, value, mark)).then_some((0, left as usize))
}

#[inline(always)]
fn last_number<S: Simd>(simd: S, value: &[u8], left: u32, mark: u8) -> Option<(usize, usize)> {
    // Decoded lines lie end to end, so the digits may go on in the next.
    let length = first_outside::<S, u8x16<S>>(simd, value, b'-'..=b'9').min(left as usize);
    (length == left as usize || value[length] == mark).then_some((0, length))
}
