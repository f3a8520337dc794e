//! Reads a log line from left to right, one word or quoted text at a time.

use memchr::{memchr, memchr2};

pub(super) struct Words<'a> {
    pub rest: &'a [u8],
    /// Whether a quoted text held a backslash.
    pub escaped: bool,
}

impl<'a> Words<'a> {
    pub(super) fn new(line: &'a [u8]) -> Self {
        Self { rest: line, escaped: false }
    }

    /// Takes `length` bytes, then drops a closing mark of `mark` bytes and the space after it.
    #[inline]
    fn take(&mut self, length: usize, mark: usize) -> &'a [u8] {
        let (taken, rest) = (&self.rest[..length], &self.rest[length + mark..]);
        self.rest = rest.strip_prefix(b" ").unwrap_or(rest);
        taken
    }

    /// The text up to the next space.
    #[inline]
    pub(super) fn word(&mut self) -> Option<&'a [u8]> {
        let length = self.rest.iter().position(|&byte| byte == b' ').unwrap_or(self.rest.len());
        (!self.rest.is_empty()).then(|| self.take(length, 0))
    }

    pub(super) fn skip(&mut self, count: usize) -> Option<()> {
        (0..count).try_for_each(|_| self.item().map(drop))
    }

    /// The text between `open` and the next `close`.
    pub(super) fn enclosed(&mut self, open: u8, close: u8) -> Option<&'a [u8]> {
        let length = memchr(close, self.rest.strip_prefix(&[open])?)?;
        Some(&self.take(length + 1, 1)[1..])
    }

    /// Text in quotes. Servers that do not escape quotes are allowed for: only one before a space or the end closes.
    #[inline]
    pub(super) fn quoted(&mut self) -> Option<&'a [u8]> {
        self.quoted_until(|_| true)
    }

    /// As [`Self::quoted`], where the closing quote is also one whose following text `fits`.
    #[inline]
    pub(super) fn quoted_until(&mut self, fits: impl Fn(&[u8]) -> bool) -> Option<&'a [u8]> {
        let text = self.rest.strip_prefix(b"\"")?;
        let mut at = 0;
        loop {
            at += memchr2(b'"', b'\\', text.get(at..)?)?;
            match &text[at..] {
                [b'\\', ..] => (at, self.escaped) = (at + 2, true),
                [_] => break,
                [_, b' ' | b'\t', after @ ..] if fits(after) => break,
                _ => at += 1,
            }
        }
        Some(&self.take(at + 1, 1)[1..])
    }

    /// Quoted text or a word, whichever comes next.
    pub(super) fn item(&mut self) -> Option<&'a [u8]> {
        if self.rest.starts_with(b"\"") { self.quoted() } else { self.word() }
    }
}

/// Whether a word is an HTTP status, or what servers write for none.
#[inline]
pub(super) fn is_status(word: &[u8]) -> bool {
    matches!(word, [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] | b"-" | b"0" | b"-1")
}
