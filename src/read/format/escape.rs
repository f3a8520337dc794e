//! Undoes each format's own escaping, exactly once.

use memchr::memchr;

use crate::base::simd::{Simd, Stops, first_in_blocks};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Escape {
    #[default]
    None,
    /// `\"`, `\\` and `\xHH` as in Apache and nginx, and JSON's escapes.
    Backslash,
    /// HAProxy's `#HH`.
    Hash,
    /// CloudFront's extra layer of `%HH`.
    Percent,
}

impl Escape {
    /// Returns the text without its escapes, in `buffer` if it had any.
    #[inline]
    pub(crate) fn undo<'a>(self, text: &'a [u8], buffer: &'a mut Vec<u8>) -> &'a [u8] {
        let Some(mark) = self.mark() else { return text };
        let mut rest = text;
        buffer.clear();
        while let Some(at) = memchr(mark, rest) {
            buffer.extend_from_slice(&rest[..at]);
            rest = self.after_mark(&rest[at + 1..], buffer);
        }
        if rest.len() == text.len() {
            return text;
        }
        buffer.extend_from_slice(rest);
        buffer
    }

    /// Unescapes the first `length` bytes of a text that has 64 more. It copies whole blocks, which saves 14% of the
    /// instructions of a replay of JSON that has `\/` for each slash.
    #[inline(always)]
    pub(super) fn undo_padded<S: Simd>(self, simd: S, padded: &[u8], length: usize, out: &mut Vec<u8>) {
        out.clear();
        let Some(mark) = self.mark() else { return out.extend_from_slice(&padded[..length]) };
        let mut at = 0;
        while at < length {
            let block = &padded[at..][..64];
            let plain = first_in_blocks::<S, 1, 1>(simd, block, Stops::at([mark])).min(length - at);
            out.extend_from_slice(block);
            out.truncate(out.len() - 64 + plain);
            at += plain;
            if at < length && plain < 64 {
                at = length - self.after_mark(&padded[at + 1..length], out).len();
            }
        }
    }

    /// Decodes what follows a mark into `out`, and gives the rest. A mark that starts no escape stays as it is.
    #[inline(always)]
    fn after_mark<'a>(self, rest: &'a [u8], out: &mut Vec<u8>) -> &'a [u8] {
        let used = if self == Self::Backslash { backslash(rest, out) } else { hex_pair(rest, out) };
        let Some(used) = used else {
            out.extend(self.mark());
            return rest;
        };
        &rest[used..]
    }

    pub(super) fn mark(self) -> Option<u8> {
        match self {
            Self::None => None,
            Self::Backslash => Some(b'\\'),
            Self::Hash => Some(b'#'),
            Self::Percent => Some(b'%'),
        }
    }

    /// Decodes the JSON string whose opening quote stood before `text`, unless it never closes.
    #[inline(always)]
    pub(super) fn json_string<'a, S: Simd>(simd: S, mut text: &[u8], out: &'a mut Vec<u8>) -> Option<&'a [u8]> {
        out.clear();
        loop {
            text = match Stops::at([b'"', b'\\']).copy_up_to(simd, text, out)? {
                [b'\\', b'"', rest @ ..] => {
                    out.push(b'"');
                    rest
                }
                [b'\\', rest @ ..] => Self::Backslash.after_mark(rest, out),
                _ => return Some(out),
            };
        }
    }
}

fn hex(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |value, &digit| Some(value * 16 + char::from(digit).to_digit(16)?))
}

fn hex_pair(rest: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    out.push(hex(rest.get(..2)?)? as u8);
    Some(2)
}

/// Decodes what follows a backslash into `out`, and returns how many bytes that took.
#[inline(always)]
fn backslash(rest: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let byte = match *rest.first()? {
        b'x' => return Some(1 + hex_pair(&rest[1..], out)?),
        b'u' => return unicode(rest, out),
        byte @ (b'"' | b'\\' | b'/') => byte,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'b' => 0x08,
        b'v' => 0x0b,
        b'f' => 0x0c,
        _ => return None,
    };
    out.push(byte);
    Some(1)
}

/// Decodes `uXXXX`, or two of them that form a surrogate pair.
fn unicode(rest: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let first = hex(rest.get(1..5)?)? as u16;
    let second = rest[5..].strip_prefix(b"\\u").and_then(|next| hex(next.get(..4)?));
    let letter = char::decode_utf16([first, second.unwrap_or(0) as u16]).next()?.ok()?;
    out.extend(letter.encode_utf8(&mut [0; 4]).bytes());
    Some(6 * letter.len_utf16() - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_layer_comes_off_and_strays_stay() {
        for (escape, text, plain) in [
            (Escape::Backslash, r#"\"\\x41\xC3\xb6\q\u00df\ud83d\ude00\x4"#, r#""\x41ö\qß😀\x4"#),
            (Escape::Percent, "%252C%7E%zz%", "%2C~%zz%"),
            (Escape::Hash, "#22a#2", "\"a#2"),
        ] {
            assert_eq!(escape.undo(text.as_bytes(), &mut Vec::new()), plain.as_bytes());
        }
    }
}
