//! Follows a log whose layout changes in mid-file.

use std::sync::Arc;

use memchr::{memchr, memchr_iter, memrchr};

use super::detect::recognise;
use super::trial::{TrialRead, tidy};
use super::w3c;
use crate::read::format::{Format, Hints, RecordKind, Syntax};

/// How many lines of each chunk are looked at.
const PROBES: usize = 4;
/// This many lines in a row that are not in the format may be in another.
const LEAST_RUN: usize = 3;
/// How many changes are followed in one chunk, other than by a header.
const CHANGE_LIMIT: usize = 8;
const SAMPLE_SIZE: usize = 128 * 1024;

/// The lines of a chunk from some place on, up to the next section.
pub(crate) struct ChunkSection {
    pub start: usize,
    pub format: Arc<Format>,
}

pub(crate) struct FormatTracker<'h> {
    hints: &'h Hints,
    format: Arc<Format>,
    /// The names of the W3C header that is in force.
    header: Vec<u8>,
    /// After each search in vain, twice as many chunks pass before the next.
    failures: u32,
    chunks_to_pass: u32,
}

impl<'h> FormatTracker<'h> {
    pub(crate) fn new(format: &Format, hints: &'h Hints) -> Self {
        let mut format = format.clone();
        if matches!(format.syntax, Syntax::W3c) {
            // Lines before the first header may have had any other.
            format.layouts.clear();
        }
        Self { hints, format: Arc::new(format), header: Vec::new(), failures: 0, chunks_to_pass: 0 }
    }

    /// Returns the sections of the next chunk. The first starts at 0.
    pub(crate) fn sections(&mut self, chunk: &[u8]) -> Vec<ChunkSection> {
        let mut sections = vec![ChunkSection { start: 0, format: Arc::clone(&self.format) }];
        let may_change = self.format.content == RecordKind::Requests && self.hints.template.is_none();
        match self.format.syntax {
            Syntax::W3c => self.follow_headers(chunk, &mut sections),
            _ if self.chunks_to_pass > 0 => self.chunks_to_pass -= 1,
            Syntax::Text | Syntax::Json(_) if may_change => self.follow_lines(chunk, &mut sections),
            _ => {}
        }
        sections
    }

    fn start_section(&mut self, start: usize, format: Format, sections: &mut Vec<ChunkSection>) {
        self.format = Arc::new(format);
        sections.push(ChunkSection { start, format: Arc::clone(&self.format) });
    }

    fn follow_headers(&mut self, chunk: &[u8], sections: &mut Vec<ChunkSection>) {
        for at in w3c::headers(chunk) {
            let end = memchr(b'\n', &chunk[at..]).map_or(chunk.len(), |length| at + length + 1);
            let has_lines = end < chunk.len();
            if chunk[at..end] != self.header {
                let unreadable = |_| Format { layouts: Vec::new(), ..Format::clone(&self.format) };
                let format = w3c::format(&chunk[at..], self.hints).unwrap_or_else(unreadable);
                self.start_section(end, format, sections);
                self.header = if has_lines { chunk[at..end].into() } else { Vec::new() };
            }
        }
    }

    fn follow_lines(&mut self, chunk: &[u8], sections: &mut Vec<ChunkSection>) {
        let mut from = 0;
        while sections.len() <= CHANGE_LIMIT && !self.reads_probes(&chunk[from..]) {
            let Some((start, format)) = self.next_change(&chunk[from..]) else {
                self.chunks_to_pass = (1 << self.failures.min(6)) - 1;
                self.failures += 1;
                return;
            };
            from += start;
            self.failures = 0;
            self.start_section(from, format, sections);
        }
    }

    /// Returns whether a few lines, spread over some text and ending with its last, are in the format.
    fn reads_probes(&self, text: &[u8]) -> bool {
        let text = text.trim_ascii_end();
        let line_before = |end: usize| {
            let end = memchr(b'\n', &text[end..]).map_or(text.len(), |length| end + length);
            tidy(&text[memrchr(b'\n', &text[..end]).map_or(0, |at| at + 1)..end])
        };
        let probes = (1..=PROBES).map(|probe| line_before(text.len() * probe / PROBES));
        let unusual: Vec<&[u8]> = probes.filter(|line| !self.format.fits_a_layout(line)).collect();
        unusual.is_empty() || TrialRead::of_lines(&self.format, &unusual).malformed.is_empty()
    }

    /// Returns the first place from which another format reads more, and that format.
    fn next_change(&self, text: &[u8]) -> Option<(usize, Format)> {
        let malformed = TrialRead::of_text(&self.format, text).malformed;
        let first = malformed.windows(LEAST_RUN).find(|run| run[LEAST_RUN - 1] - run[0] < LEAST_RUN)?[0];
        let start = first.checked_sub(1).map_or(Some(0), |line| Some(memchr_iter(b'\n', text).nth(line)? + 1))?;
        let rest = &text[start..];
        let sample = &rest[..memrchr(b'\n', &rest[..rest.len().min(SAMPLE_SIZE)]).map_or(rest.len(), |at| at + 1)];
        let format = recognise(sample, self.hints).ok()?;
        // Chunks are cut at line ends, and rows of one request are dropped before that.
        let can_follow = format.content == RecordKind::Requests
            && matches!(format.syntax, Syntax::Text | Syntax::Json(_))
            && format.header_line == 0
            && format.dialect.repeats_requests == self.format.dialect.repeats_requests;
        let reads_more =
            || TrialRead::of_text(&format, sample).records > TrialRead::of_text(&self.format, sample).records;
        (can_follow && reads_more()).then_some((start, format))
    }
}
