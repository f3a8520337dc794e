//! The lines of a sample, and what a format makes of them.

use crate::read::format::{Format, Parsed, Skip};

pub(super) const SAMPLE_LINES: usize = 300;

/// Trims a line as the reader does.
pub(super) fn tidy(mut line: &[u8]) -> &[u8] {
    while let [0 | 0x1a | b' ', rest @ ..] | [0xef, 0xbb, 0xbf, rest @ ..] | [rest @ .., b'\r' | b' '] = line {
        line = rest;
    }
    line
}

pub(super) fn holds(text: &[u8], part: &str) -> bool {
    memchr::memmem::find(text, part.as_bytes()).is_some()
}

/// Joins lines for the reader. One that was a JSON message may hold line ends, which must not shift the others.
pub(super) fn one_a_line(lines: &[&[u8]]) -> Vec<u8> {
    let mut text = Vec::new();
    for line in lines {
        text.extend(line.iter().map(|&byte| if byte == b'\n' { b' ' } else { byte }));
        text.push(b'\n');
    }
    text
}

pub(super) struct TrialRead {
    pub records: usize,
    /// The indices of the lines that are not in the format.
    pub malformed: Vec<usize>,
}

impl TrialRead {
    pub(super) fn of_lines(format: &Format, lines: &[&[u8]]) -> Self {
        Self::of_text(format, &one_a_line(lines))
    }

    pub(super) fn of_text(format: &Format, text: &[u8]) -> Self {
        let mut malformed = Vec::new();
        let tally = format.read_sample(text, |line, parsed| {
            if let Parsed::Skipped(Skip::Malformed(_)) = parsed {
                malformed.push(line as usize - 1);
            }
        });
        Self { records: tally.records as usize, malformed }
    }
}
