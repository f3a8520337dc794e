//! The value that a line gives for each field, where several keys may mean the same one.

use jiter::{Jiter, JiterError, Peek};

use crate::format::escape::Escape;
use crate::format::field::{ByField, FIELD_COUNT, Fields, Meaning};

/// Where the text of a string or a number is in its line. Any other value has no text.
#[derive(Clone, Copy, Default)]
pub(super) struct Value {
    pub start: usize,
    pub length: usize,
    pub has_escapes: bool,
}

impl Value {
    /// Reads the value that the parser has just peeked at.
    pub(super) fn read(json: &mut Jiter, kind: Peek) -> Result<Self, JiterError> {
        let start = json.current_index() + usize::from(kind == Peek::String);
        let text = match kind {
            // As bytes, since nginx writes strings that are not UTF-8. The parser leaves their escapes in.
            Peek::String => json.known_bytes()?,
            _ if kind.is_num() => json.known_number_bytes(kind)?,
            _ => json.known_skip(kind).map(|()| &b""[..])?,
        };
        Ok(Self { start, length: text.len(), has_escapes: memchr::memchr(b'\\', text).is_some() })
    }

    #[inline]
    fn text(self, line: &[u8]) -> &[u8] {
        &line[self.start..][..self.length]
    }
}

#[derive(Default)]
pub(super) struct Values {
    /// One bit for each field that the line has given.
    given: u32,
    /// Of those, the value and the rank of its key.
    best: ByField<(Value, usize)>,
    unescaped: ByField<Vec<u8>>,
}

const _: () = assert!(FIELD_COUNT <= u32::BITS as usize);

impl Values {
    pub(super) fn clear(&mut self) {
        self.given = 0;
    }

    #[inline]
    pub(super) fn offer(&mut self, line: &[u8], (field, rank): Meaning, value: Value) {
        // An empty value yields to any other.
        let rank = if matches!(value.text(line), b"" | b"-") { usize::MAX } else { rank };
        if self.given & 1 << field as u32 == 0 || rank < self.best[field].1 {
            self.given |= 1 << field as u32;
            self.best[field] = (value, rank);
            if value.has_escapes {
                Escape::Backslash.undo(value.text(line), &mut self.unescaped[field]);
            }
        }
    }

    /// Sets each field that was given. An empty one becomes `-`, as in a text log.
    #[inline]
    pub(super) fn fill<'a>(&'a self, line: &'a [u8], fields: &mut Fields<'a>) {
        let mut left = self.given;
        while left != 0 {
            let at = left.trailing_zeros() as usize;
            fields.0[at] = match self.best.0[at].0 {
                Value { length: 0, .. } => b"-",
                Value { has_escapes: true, .. } => &self.unescaped.0[at],
                value => value.text(line),
            };
            left &= left - 1;
        }
    }
}
