//! Splits CSV and TSV into rows and cells.

use csv_core::ReadRecordResult;
use memchr::{memchr, memchr2, memrchr, memrchr_iter};

/// How many quotes are tried from the end. It is more than a row has, as the last row may be cut.
const QUOTES_TRIED: usize = 256;

/// Returns the length of the first row with its line ending, or `None` if it does not end in `text`. Only a quote that
/// starts a cell hides line breaks, as in a spreadsheet.
pub(crate) fn row_length(text: &[u8], delimiter: u8) -> Option<usize> {
    if text.starts_with(b"#") {
        return memchr(b'\n', text).map(|at| at + 1);
    }
    rest_of_row(text, delimiter, true)
}

/// Returns the length of the rest of a row, from a place outside quotes.
fn rest_of_row(text: &[u8], delimiter: u8, starts_cell: bool) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr2(b'"', b'\n', &text[at..])? + 1;
        if text[at - 1] == b'\n' {
            return Some(at);
        }
        let mut quoted = if at == 1 { starts_cell } else { text[at - 2] == delimiter };
        while quoted {
            at += memchr(b'"', &text[at..])? + 1;
            quoted = text.get(at) == Some(&b'"');
            at += usize::from(quoted);
        }
    }
}

pub(super) fn whole_rows(text: &[u8], delimiter: u8) -> usize {
    if memchr(b'"', text).is_none() {
        return memrchr(b'\n', text).map_or(0, |at| at + 1);
    }
    // A lone quote after other text neither opens a cell nor is doubled, so no cell is open after it. Starting at the
    // last one spares reading all the rows, and so 9% of the instructions of a replay of a log table.
    let is_text = |byte: u8| byte != b'"' && byte != delimiter && byte != b'\n';
    let ends_a_cell =
        |&at: &usize| at > 0 && is_text(text[at - 1]) && text.get(at + 1).is_some_and(|&next| next != b'"');
    let is_in_comment = |at: usize| text[memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1)] == b'#';
    let row_end = |at: usize| Some(at + 1 + rest_of_row(&text[at + 1..], delimiter, false)?);
    let last_quotes = memrchr_iter(b'"', text).filter(ends_a_cell).take(QUOTES_TRIED);
    let mut length = last_quotes.filter(|&at| !is_in_comment(at)).find_map(row_end).unwrap_or(0);
    while let Some(row) = row_length(&text[length..], delimiter) {
        length += row;
    }
    length
}

/// Splits rows into cells, with no allocation once it has seen the longest.
pub(crate) struct Cells {
    reader: csv_core::Reader,
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Cells {
    pub(crate) fn new(delimiter: u8) -> Self {
        let reader =
            csv_core::ReaderBuilder::new().delimiter(delimiter).terminator(csv_core::Terminator::Any(b'\n')).build();
        Self { reader, text: Vec::new(), ends: vec![0; 64] }
    }

    /// Returns the cells of one row, which must have no line ending.
    pub(crate) fn split<'c>(&'c mut self, mut row: &[u8]) -> impl Iterator<Item = &'c [u8]> + use<'c> {
        self.reader.reset();
        self.text.resize(self.text.len().max(row.len() + 1), 0);
        let mut written = 0;
        let mut cells = 0;
        loop {
            let (result, read, bytes, ends) =
                self.reader.read_record(row, &mut self.text[written..], &mut self.ends[cells..]);
            row = &row[read..];
            written += bytes;
            cells += ends;
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
                _ => break,
            }
        }
        let text = &self.text;
        let ends = &self.ends[..cells];
        [0].iter().chain(ends).zip(ends).map(|(&start, &end)| &text[start..end])
    }
}

/// Removes the spaces, visible or not, and the quotes that typing and pasting leave around text.
#[inline]
pub(crate) fn trim(mut text: &[u8]) -> &[u8] {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn starting_at_the_last_quote_finds_the_end_that_reading_every_row_finds() {
        const PIECES: [&[u8]; 8] = [b"a", b"a", b",", b"\"", b"\"\"", b"\n", b"\r\n", b"#"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let pieces = (0..random.usize(..24)).flat_map(|_| PIECES[random.usize(..PIECES.len())]);
            let text: Vec<u8> = pieces.copied().collect();
            let mut length = 0;
            while let Some(row) = row_length(&text[length..], b',') {
                length += row;
            }
            assert_eq!(whole_rows(&text, b','), length, "{}", text.escape_ascii());
        }
    }
}
