//! The fast lane for JSON. Most logs write the same keys in the same order on every line, so that a line is an earlier
//! one with other values. Comparing the text between the values is much quicker than parsing it.

use std::ops::Range;

use jiter::{Jiter, Peek};

use super::values::{Value, Values};
use crate::format::field::Meaning;
use crate::simd::Stops;

/// A valid line, and the places of its values.
#[derive(Default)]
pub(super) struct Outline {
    pub line: Vec<u8>,
    /// In order. An object whose keys were read has no slot of its own, only those of its values.
    pub slots: Vec<(Range<usize>, Option<Meaning>)>,
}

impl Outline {
    /// Offers the values of a line that differs from the outline's only in them. Such a line is valid too.
    #[inline]
    pub(super) fn follow(&self, line: &[u8], values: &mut Values) -> Option<()> {
        let (mut own, mut at) = (0, 0);
        for (slot, meaning) in &self.slots {
            let between = &self.line[own..slot.start];
            (line.get(at..at + between.len())? == between).then_some(())?;
            let start = at + between.len();
            let (value, length) = plain_value(&line[start..]).or_else(|| any_value(&line[start..], *meaning))?;
            if let Some(meaning) = *meaning {
                values.offer(line, meaning, Value { start: start + value.start, ..value });
            }
            (own, at) = (slot.end, start + length);
        }
        (!self.slots.is_empty() && line[at..] == self.line[own..]).then_some(())
    }
}

/// The string of printable ASCII with no escape, or the positive whole number, that a text starts with, and its length.
#[inline(always)]
fn plain_value(text: &[u8]) -> Option<(Value, usize)> {
    match text {
        [b'"', rest @ ..] => {
            let length = Stops::at([b'"', b'\\']).or_below(b' ').first_in(rest)?;
            (rest[length] == b'"').then_some((Value { start: 1, length, has_escapes: false }, length + 2))
        }
        [b'1'..=b'9', ..] => {
            let length = text.iter().take(20).position(|byte| !byte.is_ascii_digit())?;
            let value = Value { start: 0, length, has_escapes: false };
            (!matches!(text[length], b'.' | b'e' | b'E')).then_some((value, length))
        }
        _ => None,
    }
}

/// As [`plain_value`], for any value that the reader would not look into.
#[inline(never)]
fn any_value(text: &[u8], meaning: Option<Meaning>) -> Option<(Value, usize)> {
    let mut json = Jiter::new(text).with_allow_inf_nan();
    match (json.peek().ok()?, meaning) {
        (Peek::Object, _) | (Peek::Array, Some(_)) => None,
        (kind, _) => Some((Value::read(&mut json, kind).ok()?, json.current_index())),
    }
}
