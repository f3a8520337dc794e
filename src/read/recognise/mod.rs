//! Which format a file is in, going by its first lines.
//!
//! A sample is cut into columns, and each column is told by what it holds. Names are evidence beside the values.

mod assign;
mod by_values;
mod column;
mod follow;
mod json;
mod known;
mod list;
mod own_output;
mod refusal;
mod table;
mod target;
mod text;
mod vendor;
mod w3c;
mod words;
mod wrapped;

pub(crate) use follow::{Follower, Section};
pub(crate) use own_output::why_skipped_in_folders;
pub use own_output::{OwnOutput, is_skipped_in_folders};
pub(crate) use refusal::{Unrecognised, other_file};

use super::format::{
    Content, Format, Hints, InputFormat, Parsed, SNAPSHOT_MARK, Skip, Syntax, is_error_line, is_rotation_notice,
};

/// How many lines a format is told from.
const SAMPLE_LINES: usize = 300;

/// A format, or none. An error is a file that must not be tried as anything else.
type Attempt = Result<Option<Format>, Unrecognised>;

pub(crate) fn recognise(text: &[u8], hints: &Hints) -> Result<Format, Unrecognised> {
    let lines = || text.split(|&byte| byte == b'\n').map(tidy);
    let last_name = lines().next().and_then(|header| header.trim_ascii().rsplit(|&byte| byte == b'\t').next());
    if last_name.is_some_and(|name| name.starts_with(SNAPSHOT_MARK.as_bytes())) {
        return Ok(Format::new("snapshot", Content::Snapshot, Syntax::Text));
    }
    let content = || lines().filter(|line| !matches!(line.trim_ascii(), [] | [b'#', ..]) && !is_rotation_notice(line));
    let Some(first) = content().next() else { return Err(Unrecognised::Empty) };
    if allows(hints, InputFormat::W3c)
        && let Some(header) = w3c::headers(text).next()
    {
        return w3c::format(&text[header..], hints);
    }

    let may_be_table = allows(hints, InputFormat::Table);
    let is_plainly_log = hints.format.is_none() && (first.starts_with(b"{") || holds(first, " HTTP/"));
    let table = (may_be_table && !is_plainly_log).then(|| table::Sample::new(text, hints));
    if let Some(table) = &table
        && let Some(format) = table.with_header(hints)?
    {
        return Ok(format);
    }
    // Servers print much as they start, so lines that are not requests must not crowd those out that are.
    let log_lines: Vec<&[u8]> = content().filter(|line| !is_error_line(line)).collect();
    for sample in log_lines.chunks(SAMPLE_LINES).take(4) {
        if let Some(format) = wrapped::log(sample, hints)? {
            return Ok(format);
        }
    }
    if let Some(table) = &table
        && let Some(format) = table.without_header(hints)?
    {
        return Ok(format);
    }
    if (may_be_table || allows(hints, InputFormat::Urls))
        && let Some(format) = list::format(text, hints)
    {
        return Ok(format);
    }
    Err(refusal::explain(first, &log_lines, table, hints))
}

fn allows(hints: &Hints, format: InputFormat) -> bool {
    hints.template.is_none() && hints.format.is_none_or(|wanted| wanted == format)
}

/// A line as the reader sees it.
fn tidy(mut line: &[u8]) -> &[u8] {
    while let [0 | 0x1a | b' ', rest @ ..] | [0xef, 0xbb, 0xbf, rest @ ..] | [rest @ .., b'\r' | b' '] = line {
        line = rest;
    }
    line
}

fn holds(text: &[u8], part: &str) -> bool {
    memchr::memmem::find(text, part.as_bytes()).is_some()
}

/// What a format makes of some lines.
struct Trial {
    records: usize,
    /// The indices of those that are not in the format.
    malformed: Vec<usize>,
}

impl Trial {
    fn of_lines(format: &Format, lines: &[&[u8]]) -> Self {
        // A line that was a JSON message may hold line ends, which must not shift the indices.
        let unbroken = |byte: &u8| if *byte == b'\n' { b' ' } else { *byte };
        let text: Vec<u8> = lines.iter().flat_map(|line| line.iter().map(unbroken).chain([b'\n'])).collect();
        Self::of_text(format, &text)
    }

    fn of_text(format: &Format, text: &[u8]) -> Self {
        let mut malformed = Vec::new();
        let tally = format.read_sample(text, |line, parsed| {
            if let Parsed::Skipped(Skip::Malformed(_)) = parsed {
                malformed.push(line as usize - 1);
            }
        });
        Self { records: tally.records as usize, malformed }
    }
}
