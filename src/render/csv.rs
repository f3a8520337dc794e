//! Writes tables for spreadsheets. No cell can become a formula or steer a terminal.
//!
//! In much of Europe, Excel splits rows at `;`. It then heeds only the quotes of a row's first cell, and any other `;`
//! starts a cell. So a path in the first column is exact, and all other text goes through [`text_cell`].

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use crate::base::id::TiVec;
use crate::base::ordered::make_in_order;
use crate::base::wording::printable;
use crate::report::{CompactUrlRow, Report, SharedColumns, Suggestions, UrlTable, VerdictRow};
use crate::url;

pub(super) const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
/// The most bytes in a cell. Excel spills a longer cell into the next row.
const CELL_LIMIT: usize = 32_000;
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// Returns a writer that also quotes a cell with a `;`. The csv crate does that for the comment character, which has
/// no other effect on writing.
fn writer<W: Write>(out: W) -> csv::Writer<W> {
    let mut builder = csv::WriterBuilder::new();
    builder.comment(Some(b';')).terminator(csv::Terminator::CRLF).buffer_capacity(1 << 16).from_writer(out)
}

/// Unwraps an I/O error. The csv crate would hide its kind, by which a closed pipe is known.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// Puts a `'` wherever a formula could start: at the start of the text, and after a `;`.
fn text_cell(text: &str) -> Cow<'_, str> {
    let is_plain = text.bytes().fold(true, |is_plain, byte| is_plain & (b' '..=b'~').contains(&byte) & (byte != b';'));
    if is_plain && !text.starts_with(FORMULA_STARTS) {
        return text.into();
    }
    let guarded = |part: &str| {
        let is_formula = part.trim_start_matches('"').starts_with(FORMULA_STARTS);
        format!("{}{}", if is_formula { "'" } else { "" }, printable(part))
    };
    bounded(&text.split(';').map(guarded).collect::<Vec<_>>().join(";")).into_owned().into()
}

/// Returns a [`text_cell`] for a table whose rows start with an exact path. A quote that follows a final `;` would open
/// a cell that ends at the next row's first quote, and so leave that row's path unquoted. A space prevents that.
fn cell_after_path(text: &str) -> Cow<'_, str> {
    let cell = text_cell(text);
    if cell.trim_end_matches('"').ends_with(';') { format!("{cell} ").into() } else { cell }
}

/// Returns a path as a cell, which is exact unless a host stands before it.
fn path_cell(path: &str, follows_a_host: bool) -> Cow<'_, str> {
    if follows_a_host && path.contains(';') { text_cell(&bounded(path)).into_owned().into() } else { bounded(path) }
}

/// Cuts a path, which is ASCII, or any other text to what a spreadsheet can hold.
fn bounded(text: &str) -> Cow<'_, str> {
    if text.len() <= CELL_LIMIT {
        text.into()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(CELL_LIMIT)]).into()
    }
}

fn cell(value: &Value) -> String {
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    // An item with fields, such as a crawler with its requests, is written as its values.
    let plain = |item: &Value| match item.as_object() {
        Some(fields) => fields.values().map(word).collect::<Vec<_>>().join(" "),
        None => word(item),
    };
    match value {
        Value::Null => String::new(),
        Value::Array(items) => text_cell(&bounded(&items.iter().map(plain).collect::<Vec<_>>().join(" | "))).into(),
        Value::String(text) => text_cell(&bounded(text)).into(),
        other => other.to_string(),
    }
}

/// Writes rows with the same columns that they have in JSON. The items of a list share a cell, with ` | ` between.
pub fn write_csv<T: Serialize + Default>(rows: &[T], mut out: impl Write) -> io::Result<()> {
    let mut objects = Vec::with_capacity(rows.len());
    for row in rows {
        objects.push(serde_json::to_value(row)?);
    }
    write_objects(&objects, &serde_json::to_value(T::default())?, &mut out)
}

/// Writes JSON objects as rows. The keys of `blank_row` name the columns.
fn write_objects(rows: &[Value], blank_row: &Value, out: &mut dyn Write) -> io::Result<()> {
    let mut columns: Vec<String> = blank_row.as_object().into_iter().flat_map(|row| row.keys().cloned()).collect();
    // A row has a `host` only where hosts are told apart.
    if rows.iter().any(|row| row.get("host").is_some()) && !columns.iter().any(|name| name == "host") {
        columns.insert(0, "host".into());
    }
    let mut out = writer(out);
    out.write_record(&columns).map_err(io_error)?;
    rows.iter().try_for_each(|row| out.write_record(columns.iter().map(|name| cell(&row[name])))).map_err(io_error)?;
    out.flush()
}

fn digits(buffer: &mut itoa::Buffer, number: Option<impl itoa::Integer>) -> &str {
    number.map_or("", |number| buffer.format(number))
}

/// Returns some texts as the cells of a row, with no line ending.
fn joined<const N: usize>(texts: [&str; N]) -> Vec<u8> {
    let cells = texts.map(|text| {
        let mut cell = Vec::new();
        push_cell(cell_after_path(text).as_bytes(), &mut cell);
        cell
    });
    cells.join(&b',')
}

/// Returns the text that rows with these columns have before their count of requests, and the text after it.
fn around_requests(shared: &SharedColumns) -> [Vec<u8>; 2] {
    let [mut line, mut old_line] = [itoa::Buffer::new(); 2];
    let after = joined([
        "",
        shared.verdict.as_str(),
        digits(&mut line, shared.line),
        shared.rule.as_deref().unwrap_or_default(),
        shared.baseline_verdict.map_or("", |verdict| verdict.as_str()),
        digits(&mut old_line, shared.baseline_line),
    ]);
    [joined(["", &shared.crawler, ""]), after]
}

/// Appends a path, which starts with `/`, or a [`text_cell`]. Neither holds a control byte, so it needs at most quotes.
#[inline]
fn push_cell(text: &[u8], out: &mut Vec<u8>) {
    if memchr::memchr3(b',', b';', b'"', text).is_none() {
        return out.extend_from_slice(text);
    }
    let start = out.len() + 1;
    out.resize(start + 2 * text.len() + 1, b'"');
    let (_, _, written) = csv_core::quote(text, &mut out[start..], b'"', b'"', true);
    out.truncate(start + written + 1);
}

/// Writes `urls.csv`. Most of a row repeats, so those cells are quoted once and then copied.
pub(super) fn write_urls(table: &UrlTable, mut out: impl Write) -> io::Result<()> {
    let host = if table.hosts.is_some() { "host," } else { "" };
    write!(out, "{host}url,crawler,requests,verdict,line,rule,baseline_verdict,baseline_line\r\n")?;
    let hosts: TiVec<_, _> = table.hosts.iter().flatten().map(|host| joined([host, ""])).collect();
    let shared: TiVec<_, _> = table.shared.iter().map(around_requests).collect();
    let render = |rows: &&[CompactUrlRow], part: &mut Vec<u8>| {
        let mut count = itoa::Buffer::new();
        for row in *rows {
            part.extend_from_slice(hosts.get(row.host).map_or(&[], Vec::as_slice));
            if table.hosts.is_none() && row.path.len() <= CELL_LIMIT {
                push_cell(&row.path, part);
            } else {
                push_cell(path_cell(row.path.as_str(), table.hosts.is_some()).as_bytes(), part);
            }
            let [before, after] = &shared[row.shared];
            for text in [before, count.format(row.requests).as_bytes(), after, b"\r\n"] {
                part.extend_from_slice(text);
            }
        }
        Ok(())
    };
    let parts: Vec<_> = table.rows.chunks(2048).collect();
    make_in_order(&parts, render, |texts| texts.iter().try_for_each(|text| out.write_all(text)))
}

pub(super) fn write_at_risk(report: &Report, mut out: impl Write) -> io::Result<()> {
    let host = if report.at_risk_urls.has_hosts { "host," } else { "" };
    write!(out, "{host}url,code,line,rule,visits,clicks,requests,existing\r\n")?;
    let mut out = writer(out);
    let [mut line, mut visits, mut clicks, mut requests] = [itoa::Buffer::new(); 4];
    for row in report.urls_at_risk() {
        if let Some(host) = row.host {
            out.write_field(text_cell(host).as_bytes()).map_err(io_error)?;
        }
        let cells = [
            &*path_cell(row.url, row.host.is_some()),
            row.code.as_str(),
            line.format(row.line),
            &cell_after_path(row.rule),
            digits(&mut visits, row.visits),
            digits(&mut clicks, row.clicks),
            digits(&mut requests, row.requests),
            if row.existing { "true" } else { "false" },
        ];
        out.write_record(cells).map_err(io_error)?;
    }
    out.flush()
}

/// Writes `family-urls.csv`.
pub(super) fn write_family_urls(suggestions: &Suggestions, out: impl Write) -> io::Result<()> {
    let mut out = writer(out);
    out.write_record(["url", "family", "kind", "advice", "requests", "landings", "decoded", "host"])
        .map_err(io_error)?;
    let [mut requests, mut landings] = [itoa::Buffer::new(); 2];
    for row in suggestions.urls() {
        let kind = serde_json::to_value(row.family.kind)?;
        let decoded = url::decoded(row.url);
        let decoded = bounded(&decoded);
        let cells = [
            &*bounded(row.url),
            &cell_after_path(&row.family.family),
            kind.as_str().unwrap_or_default(),
            row.family.advice.as_str(),
            requests.format(row.requests),
            digits(&mut landings, row.landings),
            &cell_after_path(&decoded),
            &cell_after_path(row.family.host.as_deref().unwrap_or_default()),
        ];
        out.write_record(cells).map_err(io_error)?;
    }
    out.flush()
}

/// Returns the first line of the table of verdicts.
pub(crate) fn verdicts_header() -> Vec<u8> {
    [BYTE_ORDER_MARK, b"url,host,crawler,verdict,line,rule,source,source_line\r\n"].concat()
}

pub(crate) fn push_verdict(row: &VerdictRow, out: &mut Vec<u8>) {
    let [mut line, mut number] = [itoa::Buffer::new(); 2];
    push_cell(row.path, out);
    let texts = [
        row.host,
        row.crawler,
        row.verdict.as_str(),
        digits(&mut line, row.rule.map(|rule| rule.line)),
        row.rule.map_or("", |rule| &rule.text),
        row.source,
    ];
    for text in texts {
        out.push(b',');
        push_cell(cell_after_path(text).as_bytes(), out);
    }
    out.push(b',');
    out.extend_from_slice(number.format(row.source_line).as_bytes());
    out.extend_from_slice(b"\r\n");
}
