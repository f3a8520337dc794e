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

pub(super) struct TrialRead {
    pub records: usize,
    /// The indices of the lines that are not in the format.
    pub malformed: Vec<usize>,
}

impl TrialRead {
    pub(super) fn of_lines(format: &Format, lines: &[&[u8]]) -> Self {
        // A line that was a JSON message may hold line ends, which must not shift the indices.
        let unbroken = |byte: &u8| if *byte == b'\n' { b' ' } else { *byte };
        let text: Vec<u8> = lines.iter().flat_map(|line| line.iter().map(unbroken).chain([b'\n'])).collect();
        Self::of_text(format, &text)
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
