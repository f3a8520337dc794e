//! Compiles a layout into steps for vectors. Each step is one search, then one comparison.
//!
//! Much of a line has the same shape every time: a timestamp, a status, the dashes for an unknown user. A plan for the
//! usual line folds those into the comparisons, which saves 7% of the instructions of a replay of `combined`.

use super::field::{Field, RankedField};
use super::layout::{Layout, LayoutPart, Quoting};
use crate::base::sort::StableSort;

const PATTERN_LENGTH: usize = 63;
/// Longer values are seldom of one shape.
const LONGEST_SHAPE: usize = 40;

#[derive(Clone, Debug)]
pub(super) struct SplitPlan {
    pub steps: Vec<SplitStep>,
    /// Whether the plan reads a request as its path alone, which then needs no encoding.
    pub takes_path: bool,
}

#[derive(Clone, Debug)]
pub(super) struct SplitStep {
    pub search: ValueEnd,
    /// The part whose value the search finds.
    pub part: usize,
    /// The last byte of the value, and what follows it.
    pub pattern: BytePattern,
    pub shaped: Vec<ShapedValue>,
}

/// What ends a value. The numbers are how many blocks of 64 bytes are looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ValueEnd {
    /// The step only compares.
    Nothing,
    Mark(usize),
    MarkOrQuote(usize),
    EndOfLine(usize),
    EndOfNumber,
    /// The end of a number that no fixed text follows.
    EndOfLastNumber,
    /// The first byte that a path cannot have as it stands.
    EndOfPath,
    /// The search is left to [`Layout::find`].
    Unusual,
}

/// A range for each byte of some text: `least[i]..=least[i] + slack[i]`.
#[derive(Clone, Copy, Debug)]
pub(super) struct BytePattern {
    pub least: [u8; 1 + PATTERN_LENGTH],
    pub slack: [u8; 1 + PATTERN_LENGTH],
    /// The pattern's length, without the last byte of the value.
    pub length: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ShapedValue {
    pub part: usize,
    /// The value's place in the pattern.
    pub start: usize,
    pub length: usize,
}

impl BytePattern {
    /// Starts an empty pattern. A value that ends in `guard` may go on, and so does not fit.
    fn after(guard: Option<u8>) -> Self {
        let mut pattern = Self { least: [0; _], slack: [u8::MAX; _], length: 0 };
        if let Some(guard) = guard {
            // The range wraps round, and leaves out one byte.
            pattern.least[0] = guard + 1;
            pattern.slack[0] = u8::MAX - 1;
        }
        pattern
    }

    /// Returns whether the text after a value fits.
    pub(super) fn starts(&self, text: &[u8]) -> bool {
        let ranges = self.least[1..].iter().zip(&self.slack[1..]);
        text.get(..self.length)
            .is_some_and(|own| own.iter().zip(ranges).all(|(byte, (&least, &slack))| byte.wrapping_sub(least) <= slack))
    }
}

/// Returns the least byte of this one's class, and how many more the class has.
fn class(byte: u8) -> (u8, u8) {
    match byte {
        b'0'..=b'9' => (b'0', 9),
        b'A'..=b'Z' => (b'A', 25),
        b'a'..=b'z' => (b'a', 25),
        _ => (byte, 0),
    }
}

fn has_shape(value: &[u8], model: &[u8]) -> bool {
    value.len() == model.len() && value.iter().zip(model).all(|(&a, &b)| class(a) == class(b))
}

impl SplitPlan {
    pub(super) fn general(layout: &Layout) -> Self {
        Self::usual(layout, |_| Vec::new())
    }

    /// Plans for lines like those of a sample. `values` gives each part's values, with no quotes of their own.
    pub(super) fn usual<'a>(layout: &Layout, values: impl Fn(usize) -> Vec<&'a [u8]>) -> Self {
        let mut plan = Self { steps: Vec::new(), takes_path: false };
        plan.push_text(&layout.start);
        for (index, part) in layout.parts.iter().enumerate() {
            let values = values(index);
            if let Some(model) = common_shape(layout, part, &values) {
                plan.push_shape(model, Some(index));
            } else if let Some(version) = common_version(layout, part, &values) {
                plan.takes_path = true;
                plan.push_text(b"GET /");
                plan.push_step(ValueEnd::EndOfPath, index, None);
                plan.push_text(b" HTTP/");
                plan.push_shape(version, None);
            } else {
                let guard =
                    if part.slot.quoting == Quoting::Always { Some(b'\\') } else { part.slot.is_list.then_some(b',') };
                plan.push_step(search(part), index, guard);
            }
            plan.push_text(&part.then);
        }
        plan
    }

    /// Returns the parts that give a field, the best first.
    pub(super) fn meanings(&self, layout: &Layout) -> Vec<(RankedField, usize)> {
        let meaning = |(index, part): (usize, &LayoutPart)| {
            let is_path = self.steps.iter().any(|step| step.part == index && step.search == ValueEnd::EndOfPath);
            Some((if is_path { Field::Url.ranked(0) } else { part.slot.meaning? }, index))
        };
        let mut meanings: Vec<_> = layout.parts.iter().enumerate().filter_map(meaning).collect();
        meanings.stable_sort();
        meanings
    }

    fn push_step(&mut self, search: ValueEnd, part: usize, guard: Option<u8>) {
        self.steps.push(SplitStep { search, part, pattern: BytePattern::after(guard), shaped: Vec::new() });
    }

    fn step_with_room(&mut self, length: usize) -> &mut SplitStep {
        if self.steps.last().is_none_or(|last| last.pattern.length + length > PATTERN_LENGTH) {
            self.push_step(ValueEnd::Nothing, 0, None);
        }
        self.steps.last_mut().expect("there is one now")
    }

    fn push_range(&mut self, (least, slack): (u8, u8)) {
        let pattern = &mut self.step_with_room(1).pattern;
        pattern.length += 1;
        pattern.least[pattern.length] = least;
        pattern.slack[pattern.length] = slack;
    }

    fn push_text(&mut self, text: &[u8]) {
        text.iter().for_each(|&byte| self.push_range((byte, 0)));
    }

    fn push_shape(&mut self, model: &[u8], part: Option<usize>) {
        let step = self.step_with_room(model.len());
        step.shaped.extend(part.map(|part| ShapedValue { part, start: step.pattern.length, length: model.len() }));
        model.iter().for_each(|&byte| self.push_range(class(byte)));
    }
}

fn search(part: &LayoutPart) -> ValueEnd {
    let blocks = match part.field() {
        Some(Field::Agent) => 4,
        Some(field) if field.is_free_text() => 2,
        _ => 1,
    };
    match part.then.first() {
        _ if part.slot.spaces > 0 && part.mark == b' ' => ValueEnd::Unusual,
        None if part.slot.is_number => ValueEnd::EndOfLastNumber,
        None => ValueEnd::EndOfLine(blocks),
        Some(b'-'..=b'9') if part.slot.is_number => ValueEnd::Unusual,
        Some(_) if part.slot.is_number => ValueEnd::EndOfNumber,
        Some(_) if part.slot.quoting == Quoting::Optional => ValueEnd::MarkOrQuote(blocks),
        Some(_) => ValueEnd::Mark(blocks),
    }
}

/// Returns a value whose shape all share. Where one ends then depends only on bytes that are the same in all.
fn common_shape<'a>(layout: &Layout, part: &LayoutPart, values: &[&'a [u8]]) -> Option<&'a [u8]> {
    let model = *values.first()?;
    let varies =
        part.field().is_some_and(|field| field.is_free_text() || matches!(field, Field::Client | Field::Bytes));
    let line = [model, &part.then].concat();
    let is_padded_number = part.slot.is_number && model.contains(&b' ');
    let is_plain = !part.mark.is_ascii_alphanumeric()
        && !part.then.is_empty()
        && !is_padded_number
        && layout.find(part, &line, 0).is_some_and(|found| found.value == (0..model.len()));
    (is_plain && !varies && model.len() <= LONGEST_SHAPE && values.iter().all(|value| has_shape(value, model)))
        .then_some(model)
}

/// Returns the usual version of HTTP, if most of the quoted requests are a GET of a path.
fn common_version<'a>(layout: &Layout, part: &LayoutPart, values: &[&'a [u8]]) -> Option<&'a [u8]> {
    let targets = layout.parts.iter().filter(|part| part.field().is_some_and(|field| field <= Field::Request));
    if part.field() != Some(Field::Request) || part.slot.quoting != Quoting::Always || targets.count() > 1 {
        return None;
    }
    let version = |request: &&'a [u8]| match request.strip_prefix(b"GET /")?.rsplit(|&byte| byte == b' ').next()? {
        [b'H', b'T', b'T', b'P', b'/', version @ ..] if has_shape(version, b"1.1") || has_shape(version, b"2") => {
            Some(version)
        }
        _ => None,
    };
    let versions: Vec<&[u8]> = values.iter().filter_map(version).collect();
    let is_common =
        |model: &&[u8]| versions.iter().filter(|version| has_shape(version, model)).count() * 2 > values.len();
    versions.iter().copied().take(4).find(is_common)
}
