//! Recognises the W3C extended format of IIS, CloudFront and others, whose columns a `#Fields:` line names.

use super::assign::assign;
use super::column::LogColumn;
use super::refusal::Unrecognised;
use super::trial::tidy;
use super::{cutter, vendor};
use crate::read::format::{Field, Format, Hints, Layout, Quoting, RecordKind, Syntax};
use crate::url;

const MARK: &[u8] = b"#Fields:";
/// The names say most, so fewer lines are looked at than elsewhere. CloudFront writes thousands of small files.
const SAMPLE_LINES: usize = 50;

/// Returns the places where the names of a header start.
pub(super) fn headers(text: &[u8]) -> impl Iterator<Item = usize> {
    let starts_line = |&at: &usize| at == 0 || matches!(text[..at], [.., b'\n' | 0] | [.., 0xef, 0xbb, 0xbf]);
    memchr::memmem::find_iter(text, MARK).filter(starts_line).map(|at| at + MARK.len())
}

/// Returns the format of the lines after a header, given the text from its names on.
pub(super) fn format(text: &[u8], hints: &Hints) -> Result<Format, Unrecognised> {
    let mut lines = text.split(|&byte| byte == b'\n').map(tidy);
    let header = url::text(lines.next().unwrap_or_default());
    let names: Vec<&str> = header.split_whitespace().collect();
    let lines = lines.take_while(|line| !line.starts_with(MARK)).filter(|line| !matches!(line, [] | [b'#', ..]));
    let lines: Vec<String> = lines.take(SAMPLE_LINES).map(url::text).collect();
    let has_tabs = lines.iter().filter(|line| line.contains('\t')).count() * 2 > lines.len();
    let separators = if has_tabs { ["\t", " "] } else { [" ", "\t"] };

    let cells = |line| Some((line, cutter::separated(line, separators[0]).filter(|cells| cells.len() == names.len())?));
    let rows: Vec<_> = lines.iter().map(String::as_str).filter_map(cells).collect();
    let column = |(at, name): (usize, &&str)| {
        let values = rows.iter().map(|(line, cells)| line[cells[at].clone()].trim_matches('"').into());
        LogColumn::new(name, values.collect())
    };
    let columns: Vec<LogColumn> = names.iter().enumerate().map(column).collect();
    let mut assignment = assign(&columns, hints);
    assignment.check_rivals()?;
    if assignment.target().is_none() {
        let is_stem = |column: &LogColumn| column.is_called("csuri") && !column.is_called("query");
        if let Some(at) = columns.iter().position(is_stem) {
            assignment.meanings[at] = Some(Field::Path.ranked(1));
        }
    }

    let dialect = vendor::dialect(&assignment, has_tabs);
    for meaning in assignment.meanings.iter_mut().flatten().filter(|meaning| meaning.field == Field::Millis) {
        meaning.field = if dialect.percent_layer && meaning.rank > 0 { Field::Seconds } else { Field::Millis };
    }
    let has_quotes = lines.is_empty()
        || lines.iter().any(|line| line.contains(" \"") || line.contains("\t\"") || line.starts_with('"'));
    let layout = |separator: &str| {
        let quoting = if has_quotes { Quoting::Optional } else { Quoting::Never };
        let mut layout = Layout::separated(&assignment.meanings, quoting, separator.as_bytes());
        // A space inside a value would shift every column after it, and a tab cannot be inside one.
        layout.allows_rest = separator == "\t";
        layout
    };
    let name = if dialect.percent_layer { "CloudFront" } else { "IIS (W3C)" };
    let layouts = separators.into_iter().map(layout).collect();
    let mut format = Format { layouts, dialect, ..Format::new(name, RecordKind::Requests, Syntax::W3c) };
    assignment.describe(&mut format);
    format.url_column = None;
    Ok(format)
}
