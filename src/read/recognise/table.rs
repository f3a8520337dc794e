//! Recognises URL exports and log tables: their delimiter, their header and their columns.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::Regex;

use super::assign::assign;
use super::assignment::Assignment;
use super::column::{LogColumn, ValueKind};
use super::refusal::Attempt;
use super::trial::SAMPLE_LINES;
use super::{export, row_count, vendor, wrapped};
use crate::base::wording;
use crate::read::format::{
    Cells, Field, Format, Hints, InputFormat, Layout, Quoting, RecordKind, Syntax, TableSchema, Wrapper, is_url,
    normal, row_length, trim, usual_meaning,
};
use crate::url;

const PREAMBLE_ROWS: usize = 40;

/// The first rows of a file, split by one delimiter.
pub(super) struct TableSample {
    delimiter: u8,
    /// The rows with their line numbers, less comments and empty rows.
    rows: Vec<(u64, Vec<String>)>,
    /// The first cell of each comment.
    comments: Vec<String>,
}

impl TableSample {
    /// Splits the text by the delimiter under which it makes most sense.
    pub(super) fn new(text: &[u8], hints: &Hints) -> Self {
        let samples = [b',', b';', b'\t', b'|'].map(|delimiter| Self::split(text, delimiter));
        let score = |sample: &Self| {
            let (width, rows) = sample.usual_width();
            // A wrong delimiter leaves one column, or columns that differ from the header's.
            let fits_header = sample.named_header(hints).map(|row| sample.rows[row].1.len() > 1);
            (fits_header == Some(true), width > 1, rows, sample.delimiter != b',')
        };
        samples.into_iter().max_by_key(score).expect("there are four samples")
    }

    fn split(mut text: &[u8], delimiter: u8) -> Self {
        let (mut rows, mut comments) = (Vec::new(), Vec::new());
        let mut line = 1;
        let mut cells = Cells::new(delimiter);
        while !text.is_empty() && rows.len() < SAMPLE_LINES {
            let (row, rest) = text.split_at(row_length(text, delimiter).unwrap_or(text.len()));
            let values: Vec<String> = cells.split(row.trim_ascii_end()).map(trim).map(url::text).collect();
            // Ahrefs numbers its rows in a column called `#`.
            let is_comment = row.starts_with(b"#") && (values[0] != "#" || values[1..].iter().all(String::is_empty));
            if is_comment {
                comments.extend(values.into_iter().next());
            } else if values.iter().any(|value| !value.is_empty()) {
                rows.push((line, values));
            }
            text = rest;
            line += memchr::memchr_iter(b'\n', row).count() as u64;
        }
        Self { delimiter, rows, comments }
    }

    /// Returns the most common number of cells, and how many rows have it.
    fn usual_width(&self) -> (usize, usize) {
        let count = |width| self.rows.iter().filter(|row| row.1.len() == width).count();
        let widths = self.rows.iter().map(|row| (row.1.len(), count(row.1.len())));
        widths.max_by_key(|&(width, rows)| (rows, width)).unwrap_or((0, 0))
    }

    fn values(&self, from: usize, column: usize) -> impl Iterator<Item = &str> {
        let values = self.rows[from..].iter().filter_map(move |row| row.1.get(column));
        values.map(String::as_str).filter(|value| !value.is_empty())
    }

    /// Returns whether at least half of a column's values from a row on pass a test.
    fn mostly(&self, from: usize, column: usize, test: impl Fn(&str) -> bool) -> bool {
        let passed = self.values(from, column).filter(|value| test(value)).count();
        passed > 0 && passed * 2 >= self.values(from, column).count()
    }

    /// Returns whether a row could be a header: it has words, and nothing that only a record has.
    fn is_header(&self, row: usize) -> bool {
        let cells = &self.rows[row].1;
        static IN_A_RECORD: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?-u)Mozilla/| HTTP/|://|\{"|\d:\d\d:\d\d|\d+\.\d+\.\d+\.\d|[="]/\w"#)
                .expect("a constant pattern")
        });
        let is_value = |cell: &String| cell.starts_with('/') || IN_A_RECORD.is_match(cell);
        !cells.iter().any(is_value) && cells.iter().any(|cell| cell.contains(char::is_alphabetic))
    }

    /// Returns the first header with a known name above a column of URLs.
    fn named_header(&self, hints: &Hints) -> Option<usize> {
        let is_users =
            |name: &str| hints.fields.iter().any(|(field, key)| field.is_target() && normal(key) == normal(name));
        (0..self.rows.len().min(PREAMBLE_ROWS)).find(|&row| {
            let names_urls = |(column, name): (usize, &String)| {
                (is_users(name) || usual_meaning(name).is_some_and(|meaning| meaning.field.is_target()))
                    && self.mostly(row + 1, column, |value| is_url(value.as_bytes()) || is_target(value))
            };
            self.rows[row].1.iter().enumerate().any(names_urls) && self.is_header(row)
        })
    }

    /// Returns the first row of data and the column of URLs, going by values alone.
    fn url_column(&self) -> Option<(usize, usize)> {
        let width = self.usual_width().0;
        let holds_url = |row: usize, column: usize| self.rows[row].1.get(column).is_some_and(|value| is_target(value));
        let column = (0..width).find(|&column| {
            let first = (0..self.rows.len().min(PREAMBLE_ROWS)).find(|&row| holds_url(row, column));
            first.is_some_and(|first| self.mostly(first.min(self.rows.len().saturating_sub(3)), column, is_target))
        })?;
        // A title may hold a URL too, but it stands above a header and has fewer cells.
        let filled = |row: usize| self.rows[row].1.iter().filter(|value| !value.is_empty()).count();

        let is_title =
            |row: usize| row + 2 < self.rows.len() && !holds_url(row + 1, column) && filled(row) < filled(row + 1);
        let first = (0..self.rows.len()).find(|&row| holds_url(row, column) && !is_title(row))?;
        // The header is the first of the fullest rows above the data.
        let header = (0..first).filter(|&row| self.is_header(row)).max_by_key(|&row| (filled(row), Reverse(row)));
        Some((header.map_or(0, |header| header + 1), column))
    }

    /// Returns whether this is a table of words and numbers, and not some log that happens to hold commas.
    pub(super) fn is_plain_table(&self) -> bool {
        let (width, rows) = self.usual_width();
        let is_log = |value: &String| value.contains("HTTP/") || value.contains("Mozilla/");
        width > 1 && rows * 4 >= self.rows.len() * 3 && !self.rows.iter().flat_map(|row| &row.1).any(is_log)
    }

    pub(super) fn first_names(&self) -> String {
        let width = self.usual_width().0;
        let names = self.rows.iter().find(|row| row.1.len() == width).into_iter().flat_map(|row| &row.1);
        // In a table with no header, these are the values of its first row.
        let shown = |name: &String| wording::shorten(&url::mask_text(name.as_bytes()), 30);
        wording::list(names.filter(|name| !name.is_empty()).map(shown), 12)
    }

    /// Recognises a table that has a header. One column alone is a list, not a table.
    pub(super) fn with_header(&self, hints: &Hints) -> Attempt {
        let is_wide = |&header: &usize| self.rows[header].1.len() * 2 > self.usual_width().0.max(2);
        let by_values = || self.url_column()?.0.checked_sub(1).filter(is_wide);
        let header = self.named_header(hints).filter(|&row| self.rows[row].1.len() > 1).or_else(by_values);
        let table = header.map_or(Ok(None), |header| self.format(header + 1, hints))?;
        if table.as_ref().is_some_and(|table| table.content == RecordKind::Requests) {
            return Ok(table);
        }
        Ok(self.log_in_a_column(hints)?.or(table))
    }

    pub(super) fn without_header(&self, hints: &Hints) -> Attempt {
        let is_wanted = |column| hints.format == Some(InputFormat::Table) && self.usual_width().0 > column + 1;
        match self.url_column() {
            _ if self.named_header(hints).is_some() => Ok(None),
            Some((first, _)) if first > 0 && self.rows[first - 1].1.len() == 1 => Ok(None),
            Some((first, column)) if self.is_more_than_a_list(first, column) || is_wanted(column) => {
                self.format(first, hints)
            }
            _ => Ok(None),
        }
    }

    /// Recognises the export of a log search, which has each line of the log in one cell.
    fn log_in_a_column(&self, hints: &Hints) -> Attempt {
        let Some((header_line, names)) = self.rows.first().filter(|_| self.is_header(0)) else { return Ok(None) };
        let has_lines =
            |&column: &usize| self.mostly(1, column, |value| wrapped::is_message(value, ValueKind::of(value)));
        let is_table =
            names.len() == self.usual_width().0 && (names.len() > 1 || normal(&names[0]).ends_with("message"));
        let Some(column) = (0..names.len()).find(has_lines).filter(|_| is_table) else { return Ok(None) };
        let lines: Vec<&[u8]> = self.values(1, column).map(str::as_bytes).collect();
        let Some(mut format) = wrapped::log(&lines, hints)? else { return Ok(None) };
        format.wrap(Wrapper::Cell { delimiter: self.delimiter, column });
        Ok(Some(Format { header_line: *header_line, ..format }))
    }

    fn format(&self, first_row: usize, hints: &Hints) -> Attempt {
        let (header_line, mut names) =
            first_row.checked_sub(1).map_or((0, Vec::new()), |header| self.rows[header].clone());
        names.resize(names.len().max(self.usual_width().0), String::new());
        let column = |(at, name): (usize, &String)| {
            let values = self.rows[first_row..].iter().map(|(_, row)| row.get(at).cloned().unwrap_or_default());
            LogColumn::new(name, values.collect())
        };
        let columns: Vec<LogColumn> = names.iter().enumerate().map(column).collect();
        let mut assignment = assign(&columns, hints);
        if assignment.target().is_none() {
            return Ok(None);
        }
        assignment.check_missing("column")?;
        assignment.check_rivals()?;
        let is_log = is_log(&assignment);
        if !is_log {
            assignment.keep_to_an_export();
            assignment.export.is_of_a_segment = export::names_a_narrow_segment(&self.comments);
        } else {
            row_count::place(&mut assignment, hints)?;
        }

        let mut dialect = vendor::dialect(&assignment, true);
        dialect.repeats_requests = is_log && vendor::is_vercel_download(&columns);
        dialect.must_be_utf8 = !is_log;
        let layouts = vec![Layout::separated(&assignment.meanings, Quoting::Optional, &[self.delimiter])];
        let syntax =
            Syntax::Table(TableSchema { delimiter: self.delimiter, meanings: assignment.meanings.clone(), names });
        let (name, content) =
            if is_log { ("log table", RecordKind::Requests) } else { ("URL table", RecordKind::Urls) };
        let name = if dialect.repeats_requests { vendor::VERCEL_DOWNLOAD } else { name };
        let mut format = Format { layouts, dialect, header_line, ..Format::new(name, content, syntax) };
        assignment.describe(&mut format);
        Ok(Some(format))
    }

    /// With no known header, a comma may belong to the URLs of a plain list. It does not if every row has as many,
    /// and what follows them could not be part of a URL's text.
    fn is_more_than_a_list(&self, first_row: usize, column: usize) -> bool {
        let (width, even_rows) = self.usual_width();
        let data = &self.rows[first_row..];
        let is_no_url_part =
            |value: &String| value.contains(' ') || is_plainly_url(value) || !value.contains(char::is_alphabetic);
        let has_header = first_row > 0 && self.rows[first_row - 1].1.len() > 1;
        let stands_apart = data.len() > 1
            && even_rows >= data.len()
            && data.iter().all(|row| row.1.iter().skip(1).any(is_no_url_part));
        // Without names, columns of statuses and bots are a log in some layout that only its owner knows.
        let is_logged = |value: &String| ["HTTP/", "Mozilla/", "bot/"].iter().any(|mark| value.contains(mark));
        let is_log = !has_header && data.iter().flat_map(|row| &row.1).any(is_logged);
        width > 1 && !is_log && (has_header || column > 0 || self.delimiter == b'\t' || stands_apart)
    }
}

/// Returns whether the rows of a table are requests. The URLs of an export may count as public, so a log with no user
/// agents must not pass for one.
///
/// A crawl's export also has a time and the server's address. It gives each URL with its host, and does not call its
/// time what a log does.
fn is_log(assignment: &Assignment) -> bool {
    let has_paths = [Field::Url, Field::Path]
        .iter()
        .filter_map(|&field| assignment.column(field))
        .any(|column| column.values.iter().any(|value| value.starts_with('/')));
    let has_clients = has_paths && assignment.has_any(&[Field::Client, Field::Forwarded]);
    let shows_a_request = has_clients || assignment.has_any(&[Field::Request]);
    let is_dated = assignment.has_any(&[Field::Time, Field::Date]);
    let has_request_times = assignment.position(Field::Time).is_some_and(|at| {
        assignment.names[at].is_some() && assignment.columns[at].mostly(&[ValueKind::Time, ValueKind::TimeOfDay])
    });
    assignment.has_any(&[Field::Agent])
        || (is_dated && (shows_a_request || assignment.has_any(&[Field::Method])))
        || ((shows_a_request || has_request_times) && !assignment.is_a_known_export())
}

/// Returns whether a value is a URL and not a bare domain, which may be a search query or a name.
pub(super) fn is_plainly_url(value: &str) -> bool {
    value.contains('/') && is_url(value.as_bytes())
}

fn is_target(value: &str) -> bool {
    is_plainly_url(value) || (value.contains(" /") && ValueKind::of(value) == ValueKind::Request)
}
