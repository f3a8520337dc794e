//! The rows and cells of CSV and TSV.

use csv_core::ReadRecordResult;
use memchr::{memchr, memchr2};

/// The length of the first row with its line ending, or `None` if it does not end in `text`.
/// Only a quote that starts a cell hides line breaks, as in a spreadsheet.
pub(super) fn row_length(text: &[u8], delimiter: u8) -> Option<usize> {
    if text.starts_with(b"#") {
        return memchr(b'\n', text).map(|at| at + 1);
    }
    let mut at = 0;
    loop {
        at += memchr2(b'"', b'\n', &text[at..])? + 1;
        if text[at - 1] == b'\n' {
            return Some(at);
        }
        let mut quoted = at == 1 || text[at - 2] == delimiter;
        while quoted {
            at += memchr(b'"', &text[at..])? + 1;
            quoted = text.get(at) == Some(&b'"');
            at += usize::from(quoted);
        }
    }
}

/// Splits rows into cells, with no allocation once it has seen the longest.
pub(super) struct Cells {
    reader: csv_core::Reader,
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Cells {
    pub(super) fn new(delimiter: u8) -> Self {
        let reader =
            csv_core::ReaderBuilder::new().delimiter(delimiter).terminator(csv_core::Terminator::Any(b'\n')).build();
        Self { reader, text: Vec::new(), ends: vec![0; 64] }
    }

    /// The trimmed cells of one row, which has no line ending.
    pub(super) fn split(&mut self, mut row: &[u8]) -> impl Iterator<Item = &[u8]> {
        self.reader.reset();
        self.text.resize(self.text.len().max(row.len() + 1), 0);
        let (mut written, mut cells) = (0, 0);
        loop {
            let (result, read, bytes, ends) =
                self.reader.read_record(row, &mut self.text[written..], &mut self.ends[cells..]);
            (row, written, cells) = (&row[read..], written + bytes, cells + ends);
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
                _ => break,
            }
        }
        let (text, ends) = (&self.text, &self.ends[..cells]);
        [0].iter().chain(ends).zip(ends).map(|(&start, &end)| trim(&text[start..end]))
    }
}

/// Text without the spaces, visible or not, and the quotes that typing and pasting leave around it.
#[inline]
pub(super) fn trim(mut text: &[u8]) -> &[u8] {
    const INVISIBLE: [&str; 6] = ["\u{a0}", "\u{200b}", "\u{200e}", "\u{200f}", "\u{3000}", "\u{feff}"];
    loop {
        text = match text.trim_ascii() {
            [b'"', inner @ .., b'"'] => inner,
            text @ ([0x80..=0xff, ..] | [.., 0x80..=0xff]) => {
                let strip = |space: &&str| text.strip_prefix(space.as_bytes()).or(text.strip_suffix(space.as_bytes()));
                let Some(shorter) = INVISIBLE.iter().find_map(strip) else { return text };
                shorter
            }
            text => return text,
        };
    }
}
