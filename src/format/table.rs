//! URL exports and log tables: which delimiter, which header, which columns.

use std::cmp::Reverse;

use super::cells::{Cells, row_length};
use super::field::{self, Field, Fields};
use super::hints::Hints;
use super::record::{Dialect, Skip};
use super::target::is_url;
use crate::{url, wording};

const SAMPLE_ROWS: usize = 300;
/// Titles and notes above the header may take this many rows.
const PREAMBLE_ROWS: usize = 40;
/// How spreadsheets and GA4 start a row of totals, in [`field::normal`] form.
const TOTALS: [&str; 7] = ["total", "totals", "grandtotal", "sum", "summe", "gesamt", "gesamtsumme"];

#[derive(Clone, Debug)]
pub(super) struct Table {
    pub delimiter: u8,
    /// Rows up to this line are titles or the header.
    pub header_line: u64,
    pub columns: Vec<Option<Field>>,
    pub names: Vec<String>,
    pub dialect: Dialect,
}

/// The first rows of a file, split by one delimiter.
pub(super) struct Sample {
    delimiter: u8,
    /// Each with its line number. Comments and empty rows are left out.
    rows: Vec<(u64, Vec<String>)>,
}

impl Sample {
    /// The rows by the delimiter under which they make most sense.
    pub(super) fn new(text: &[u8], hints: &Hints) -> Self {
        let samples = [b',', b';', b'\t', b'|'].map(|delimiter| Self::split(text, delimiter));
        let score = |sample: &Self| {
            let (width, rows) = sample.usual_width();
            // A wrong delimiter leaves one column, or columns that differ from the header's.
            let fits_header = sample.named_header(hints).map(|(row, _)| sample.rows[row].1.len() > 1);
            (fits_header == Some(true), width > 1, rows, sample.delimiter != b',')
        };
        samples.into_iter().max_by_key(score).expect("there are four samples")
    }

    fn split(mut text: &[u8], delimiter: u8) -> Self {
        let (mut rows, mut line, mut cells) = (Vec::new(), 1, Cells::new(delimiter));
        while !text.is_empty() && rows.len() < SAMPLE_ROWS {
            let (row, rest) = text.split_at(row_length(text, delimiter).unwrap_or(text.len()));
            let values: Vec<String> = cells.split(row.trim_ascii_end()).map(url::text).collect();
            // Ahrefs numbers its rows in a column called `#`.
            let is_comment = row.starts_with(b"#") && (values[0] != "#" || values[1..].iter().all(String::is_empty));
            if !is_comment && values.iter().any(|value| !value.is_empty()) {
                rows.push((line, values));
            }
            (text, line) = (rest, line + memchr::memchr_iter(b'\n', row).count() as u64);
        }
        Self { delimiter, rows }
    }

    /// The most common number of cells, and how many rows have it.
    fn usual_width(&self) -> (usize, usize) {
        let count = |width| self.rows.iter().filter(|row| row.1.len() == width).count();
        self.rows
            .iter()
            .map(|row| (row.1.len(), count(row.1.len())))
            .max_by_key(|&(width, rows)| (rows, width))
            .unwrap_or((0, 0))
    }

    fn values(&self, from: usize, column: usize) -> impl Iterator<Item = &str> {
        self.rows[from..]
            .iter()
            .filter_map(move |row| row.1.get(column))
            .map(String::as_str)
            .filter(|value| !value.is_empty())
    }

    /// Whether at least half of a column's values from a row on pass a test.
    fn mostly(&self, from: usize, column: usize, test: impl Fn(&str) -> bool) -> bool {
        let passed = self.values(from, column).filter(|value| test(value)).count();
        passed > 0 && passed * 2 >= self.values(from, column).count()
    }

    /// The first row with a known name above a column of URLs, and the best such column.
    fn named_header(&self, hints: &Hints) -> Option<(usize, usize)> {
        self.rows.iter().take(PREAMBLE_ROWS).enumerate().find_map(|(row, (_, names))| {
            let rank = |(column, name): (usize, &String)| {
                let (field, rank) =
                    hints.meaning(name, field::usual_meaning(name)).filter(|_| !is_url(name.as_bytes()))?;
                let holds_urls = match field {
                    Field::Url | Field::Path => self.mostly(row + 1, column, |value| is_url(value.as_bytes())),
                    Field::Request => {
                        self.mostly(row + 1, column, |value| value.split(' ').take(2).any(is_plainly_url))
                    }
                    _ => false,
                };
                holds_urls.then_some((field as usize, rank, column))
            };
            names.iter().enumerate().filter_map(rank).min().map(|best| (row, best.2))
        })
    }

    /// The first row of data and the column of URLs, going by values alone.
    fn url_column(&self) -> Option<(usize, usize)> {
        let width = self.usual_width().0;
        let column = (0..width).find(|&column| {
            let first = self
                .rows
                .iter()
                .take(PREAMBLE_ROWS)
                .position(|row| row.1.get(column).is_some_and(|value| is_plainly_url(value)));
            first.is_some_and(|first| self.mostly(first.min(self.rows.len().saturating_sub(3)), column, is_plainly_url))
        })?;
        // A title may hold a URL too, but it stands above a header and has fewer cells.
        let filled = |row: usize| self.rows[row].1.iter().filter(|value| !value.is_empty()).count();
        let has_url = |row: &usize| self.rows[*row].1.get(column).is_some_and(|value| is_plainly_url(value));
        let is_title = |row: usize| row + 2 < self.rows.len() && !has_url(&(row + 1)) && filled(row) < filled(row + 1);
        let first = (0..self.rows.len()).filter(has_url).find(|&row| !is_title(row))?;
        // The header is the first of the fullest rows above the data.
        Some(((0..first).max_by_key(|&row| (filled(row), Reverse(row))).map_or(0, |header| header + 1), column))
    }

    /// Whether this is a table of words and numbers, and not some log that happens to hold commas.
    pub(super) fn is_plain_table(&self) -> bool {
        let (width, rows) = self.usual_width();
        let is_log = |value: &String| value.contains("HTTP/") || value.contains("Mozilla/");
        width > 1 && rows * 4 >= self.rows.len() * 3 && !self.rows.iter().flat_map(|row| &row.1).any(is_log)
    }

    pub(super) fn first_names(&self) -> String {
        let width = self.usual_width().0;
        let names = self.rows.iter().find(|row| row.1.len() == width).into_iter().flat_map(|row| &row.1);
        wording::list(names.map(|name| wording::shorten(name, 30)), 12)
    }

    /// The table that these rows are, if they are one with a column of URLs. One column alone is a list, not a table.
    pub(super) fn table(&self, hints: &Hints) -> Option<Table> {
        let (first_row, url_column) = match self.named_header(hints) {
            Some((header, column)) => (header + 1, column),
            None => self.url_column().filter(|&(first, column)| self.is_more_than_a_list(first, column))?,
        };
        let (header_line, mut names) =
            first_row.checked_sub(1).map_or((0, Vec::new()), |header| self.rows[header].clone());
        if names.len() == 1 {
            return None;
        }
        names.resize(names.len().max(self.usual_width().0).max(url_column + 1), String::new());
        let mut meanings: Vec<_> = names.iter().map(|name| hints.meaning(name, field::usual_meaning(name))).collect();
        for (column, meaning) in meanings.iter_mut().enumerate() {
            let named = meaning.filter(|meaning| meaning.0.is_target());
            *meaning = match *meaning {
                _ if column == url_column => named.or(Some((Field::Url, 0))),
                None if self.mostly(first_row, column, |value| value.starts_with("Mozilla/")) => {
                    Some((Field::Agent, 999))
                }
                other => other.filter(|_| named.is_none()),
            };
        }
        let is_log = meanings.iter().flatten().any(|meaning| meaning.0 == Field::Agent);
        // An export's dates and sizes describe a crawl or a page, and no request.
        let applies = |&(field, rank): &(Field, usize)| {
            is_log
                || rank == 0
                || field.is_target()
                || matches!(field, Field::Query | Field::Host | Field::Status | Field::Weight)
        };
        let columns = field::assign(&meanings.into_iter().map(|meaning| meaning.filter(applies)).collect::<Vec<_>>());
        let dialect =
            Dialect { must_be_utf8: !is_log, loose_weight: hints.weigh_by_visits, ..Dialect::of_names(&names) };
        Some(Table { delimiter: self.delimiter, header_line, columns, names, dialect })
    }

    /// With no known header, a comma may belong to the URLs of a plain list. It does not if every row has as many,
    /// and what follows them could not be part of a URL's text.
    fn is_more_than_a_list(&self, first_row: usize, column: usize) -> bool {
        let ((width, even_rows), data) = (self.usual_width(), &self.rows[first_row..]);
        let is_no_url_part =
            |value: &String| value.contains(' ') || is_plainly_url(value) || !value.contains(char::is_alphabetic);
        let has_header = first_row > 0 && self.rows[first_row - 1].1.len() > 1;
        let stands_apart = data.len() > 1
            && even_rows >= data.len()
            && data.iter().all(|row| row.1.iter().skip(1).any(is_no_url_part));
        // Without names, columns of statuses and bots are a log in some layout that only its owner knows.
        let is_log = !has_header
            && data
                .iter()
                .flat_map(|row| &row.1)
                .any(|value| value.contains("HTTP/") || value.contains("Mozilla/") || value.contains("bot/"));
        width > 1 && !is_log && (has_header || column > 0 || self.delimiter == b'\t' || stands_apart)
    }
}

/// As [`is_url`], but not a bare domain, which may be a search query or a name.
pub(super) fn is_plainly_url(value: &str) -> bool {
    value.contains('/') && is_url(value.as_bytes())
}

impl Table {
    pub(super) fn parse<'a>(&self, row: &[u8], cells: &'a mut Cells, fields: &mut Fields<'a>) -> Result<(), Skip> {
        let (mut label, mut target, mut last, mut columns) = (&b""[..], &b""[..], &b""[..], self.columns.iter());
        for cell in cells.split(row) {
            (label, last) = (if label.is_empty() { cell } else { label }, if cell.is_empty() { last } else { cell });
            match columns.next() {
                Some(Some(field)) => {
                    fields[*field] =
                        if cell.is_empty() && matches!(field, Field::Weight | Field::Agent) { b"-" } else { cell };
                    target = if field.is_target() { cell } else { target };
                }
                None if !cell.is_empty() => {
                    return Err(Skip::Malformed(
                        "it has more cells than the header; quote a cell that holds the delimiter",
                    ));
                }
                _ => {}
            }
        }
        if fields[Field::Weight].is_empty() && self.has(Field::Weight) {
            fields[Field::Weight] = b"-";
        }
        match target {
            _ if label.is_empty() => Err(Skip::NoRequest),
            _ if memchr::memchr(b'\n', target).is_some() => {
                Err(Skip::Malformed("its URL runs over several lines; look for an unclosed quote"))
            }
            [b'/', ..] | [b'h', b't', b't', b'p', ..] => Ok(()),
            _ if self.is_no_data([label, last], target) => Err(Skip::NoRequest),
            b"" => Err(Skip::Malformed("its URL cell is empty")),
            _ => Ok(()),
        }
    }

    /// Whether a row is a comment, a row of totals, or the header again, going by its first and last text.
    fn is_no_data(&self, [label, last]: [&[u8]; 2], target: &[u8]) -> bool {
        let is_total = || [label, last].iter().any(|text| TOTALS.contains(&field::normal(&url::text(text)).as_str()));
        (label.starts_with(b"#") && label.len() > 1)
            || (!target.is_empty() && self.names.iter().any(|name| name.as_bytes() == target))
            || (!target.contains(&b'/') && is_total())
    }

    pub(super) fn has(&self, field: Field) -> bool {
        self.columns.contains(&Some(field))
    }

    /// What a report calls the column that holds one of `fields`.
    pub(super) fn column_of(&self, fields: &[Field]) -> Option<String> {
        let at = self.columns.iter().position(|column| column.is_some_and(|field| fields.contains(&field)))?;
        Some(if self.names[at].is_empty() { format!("{}", at + 1) } else { self.names[at].clone() })
    }
}
