//! Takes off what log shippers put around a line.

use std::ops::Range;

use memchr::{memchr, memmem};

use super::cells::Cells;
use super::escape::Escape;
use crate::base::simd::{Level, Simd, Stops, dispatch};

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Wrapper {
    Kubernetes,
    Syslog,
    Compose,
    /// The bare time of `docker logs -t` and `kubectl logs --timestamps`.
    Timestamp,
    /// The time, level and logger that Caddy and others print before a JSON object.
    Console,
    /// Quotes around the whole line, with those inside it not escaped, as in CyberPanel.
    Quotes,
    /// A string of a JSON object, by its key with the quotes.
    Message(Vec<u8>),
    Cell {
        delimiter: u8,
        column: usize,
    },
}

pub(crate) enum Unwrapped<'a> {
    /// The line from this place on. The time that the wrapper gives may be empty.
    Rest {
        from: usize,
        time: Range<usize>,
    },
    Decoded(&'a [u8]),
    /// A copy of a request in another log that shares the stream.
    Repeat,
}

impl Wrapper {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Kubernetes => "Kubernetes",
            Self::Syslog => "syslog",
            Self::Compose => "Docker Compose",
            Self::Timestamp => "timestamps",
            Self::Console => "console lines",
            Self::Quotes => "quotes",
            Self::Message(key) if key == b"\"log\"" => "Docker",
            Self::Message(_) => "JSON messages",
            Self::Cell { .. } => "a table",
        }
    }

    /// Returns the line inside the wrapper, or the line itself if it lacks the wrapper.
    pub(crate) fn inside(&self, line: &[u8]) -> Vec<u8> {
        let mut buffer = Vec::new();
        match dispatch!(Level::baseline(), simd => self.open(simd, line, &mut buffer)) {
            Some(Unwrapped::Rest { from, .. }) => line[from..].into(),
            Some(Unwrapped::Decoded(inner)) => inner.trim_ascii().into(),
            Some(Unwrapped::Repeat) => Vec::new(),
            None => line.into(),
        }
    }

    /// Returns what is inside the wrapper, if the line has it.
    #[inline(always)]
    pub(super) fn open<'a, S: Simd>(&self, simd: S, line: &[u8], buffer: &'a mut Vec<u8>) -> Option<Unwrapped<'a>> {
        let mut time = 0..0;
        let rest = match self {
            Self::Kubernetes => match after_timestamp(line)?.split_at_checked(9)? {
                (b"stdout F " | b"stderr F " | b"stdout P " | b"stderr P ", rest) => rest,
                _ => return None,
            },
            Self::Syslog => {
                time.end = after_timestamp(line).map_or(0, |rest| line.len() - rest.len() - 1);
                syslog(line)?
            }
            Self::Compose => after_word(line)?.trim_ascii_start().strip_prefix(b"|")?,
            Self::Timestamp => after_timestamp(line)?,
            Self::Console => {
                let (prefix, object) = line.split_at(memmem::find(line, b"{\"").filter(|&at| at > 0)?);
                if memmem::find(prefix, b"http.log.error").is_some() {
                    return Some(Unwrapped::Repeat);
                }
                let is_in_time = |byte: &&u8| byte.is_ascii_digit() || b"-/:.,+ TZe".contains(byte);
                time.end = prefix.iter().take_while(is_in_time).count();
                time.end = prefix[..time.end].iter().rposition(u8::is_ascii_digit).map_or(0, |last| last + 1);
                object
            }
            Self::Quotes => {
                let inner = line.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
                // The next quote opens a value, and so does not close the first.
                inner[..memchr(b'"', inner)?].strip_suffix(b"] ")?;
                inner.clone_into(buffer);
                return Some(Unwrapped::Decoded(buffer));
            }
            Self::Message(key) => return message(simd, line, key, buffer).map(Unwrapped::Decoded),
            Self::Cell { delimiter, column } => {
                Cells::new(*delimiter).split(line).nth(*column)?.clone_into(buffer);
                return Some(Unwrapped::Decoded(buffer));
            }
        };
        Some(Unwrapped::Rest { from: line.len() - rest.trim_ascii_start().len(), time })
    }
}

#[inline(always)]
fn after_word(text: &[u8]) -> Option<&[u8]> {
    Some(&text[Stops::at([b' ']).first_in(text)? + 1..])
}

#[inline(always)]
fn after_timestamp(text: &[u8]) -> Option<&[u8]> {
    let [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _, b'T', _, _, b':', _, _, rest @ ..] = text else { return None };
    rest[rest.iter().position(|byte| !matches!(byte, b'+'..=b':' | b'Z'))?..].strip_prefix(b" ")
}

/// Strips a header of RFC 3164, with a classic or a precise time, or of RFC 5424. The priority is optional.
#[inline(always)]
fn syslog(mut line: &[u8]) -> Option<&[u8]> {
    if line.starts_with(b"<") {
        line = &line[Stops::at([b'>']).first_in(line)? + 1..];
        if line.starts_with(b"1 ") {
            let data = (0..6).try_fold(line, |rest, _| after_word(rest))?;
            return if data.starts_with(b"[") {
                Some(&data[memmem::find(data, b"] ")? + 2..])
            } else {
                after_word(data)
            };
        }
    }
    let mut rest = match line {
        [b'A'..=b'Z', _, _, b' ', _, _, b' ', _, _, b':', _, _, b':', _, _, b' ', rest @ ..] => rest,
        _ => after_timestamp(line)?,
    };
    // The host is optional, and the tag ends in a colon.
    for _ in 0..2 {
        let after = after_word(rest)?;
        if rest[..rest.len() - after.len()].ends_with(b": ") {
            return Some(after);
        }
        rest = after;
    }
    None
}

#[inline(always)]
fn message<'a, S: Simd>(simd: S, line: &[u8], key: &[u8], buffer: &'a mut Vec<u8>) -> Option<&'a [u8]> {
    // Docker writes the key first, and shippers that pass the object on may not.
    let mut rest = line.strip_prefix(b"{")?;
    loop {
        rest = &rest[if rest.starts_with(key) { 0 } else { memmem::find(rest, key)? } + key.len()..];
        if let Some(value) = rest.trim_ascii_start().strip_prefix(b":") {
            return Escape::json_string(simd, value.trim_ascii_start().strip_prefix(b"\"")?, buffer);
        }
    }
}
