//! A reader that takes a line at a time, with no vectors, plans or patterns.

use std::collections::BTreeMap;

use super::{Values, escaped};
use crate::base::simd::{Level, dispatch};
use crate::base::sort::StableSort;
use crate::read::format::field::{Field, RankedField, is_blank, is_blank_or_null};
use crate::read::format::layout::{Layout, LayoutPart, Quoting, is_number};
use crate::read::format::read::stretch;
use crate::read::format::target::{appended_text, is_url, push_decoded, split_request};
use crate::read::format::time::{TimeParser, offset};
use crate::read::format::wrapper::Unwrapped;
use crate::read::format::{Cells, Dialect, Escape, Format, JsonWalker, Syntax, number, row_length, trim};
use crate::url;

type FieldValues = Vec<(RankedField, Vec<u8>)>;

/// The best value of each field that a line has a place for.
struct Fields(BTreeMap<Field, Vec<u8>>);

/// Returns each line's record, if it has one.
pub(super) fn read(format: &Format, mut text: &[u8]) -> Vec<Option<Values>> {
    let mut records = Vec::new();
    while !text.is_empty() {
        let line = text.split_inclusive(|&byte| byte == b'\n').next().unwrap();
        let start = line.len() - without_start(line).len();
        let length = match &format.syntax {
            Syntax::Table(table) => start + row_length(&text[start..], table.delimiter).unwrap_or(text.len() - start),
            _ => line.len(),
        };
        let row = text.split_off(..length).unwrap();
        let is_header = (records.len() as u64) < format.header_line;
        records.push(fields(format, row).filter(|_| !is_header).and_then(|fields| fields.record(format)));
        records.extend(row.split_inclusive(|&byte| byte == b'\n').skip(1).map(|_| None));
    }
    records
}

fn without_start(mut line: &[u8]) -> &[u8] {
    while let [0 | 0x1a | b' ', rest @ ..] | [0xef, 0xbb, 0xbf, rest @ ..] = line {
        line = rest;
    }
    line
}

fn fields(format: &Format, row: &[u8]) -> Option<Fields> {
    let mut line = without_start(row).to_vec();
    while line.pop_if(|byte| b"\r\n ".contains(byte)).is_some() {}
    if line.trim_ascii().is_empty() || (line[0] == b'#' && !matches!(format.syntax, Syntax::Table(_))) {
        return None;
    }
    let mut outer_time = None;
    for wrapper in &format.wrappers {
        let mut buffer = Vec::new();
        let inner = dispatch!(Level::baseline(), simd => wrapper.open(simd, &line, &mut buffer));
        if let Some(Unwrapped::Rest { time, .. }) = inner
            && !time.is_empty()
        {
            outer_time = Some(line[time].to_vec());
        }
        line = wrapper.inside(&line);
    }
    let mut values = values(format, &line)?;
    values.stable_sort_by_key(|(meaning, _)| meaning.rank);
    let mut fields = BTreeMap::<Field, Vec<u8>>::new();
    for (meaning, value) in values {
        let best = fields.entry(meaning.field).or_default();
        if is_blank(best) && !value.is_empty() {
            *best = value;
        }
    }
    if let Some(time) = outer_time {
        fields.entry(Field::Time).or_insert(time);
    }
    Some(Fields(fields))
}

type SplitFn = fn(&Layout, &[u8]) -> Option<Vec<Vec<u8>>>;

/// Where a syntax has a parser of its own, that comes first, so the layouts must agree with it.
fn values(format: &Format, line: &[u8]) -> Option<FieldValues> {
    let by_layout = |split: SplitFn| {
        format.layouts.iter().find_map(|layout| {
            let values = layout.parts.iter().zip(split(layout, line)?);
            Some(values.filter_map(|(part, value)| Some((part.slot.meaning?, value))).collect())
        })
    };
    match &format.syntax {
        Syntax::Text => by_layout(split).or_else(|| by_layout(stretched)),
        Syntax::W3c => by_layout(split),
        Syntax::Json(meanings) => {
            let mut values = Vec::new();
            let is_whole = JsonWalker::new(meanings).walk(line, |scalar| {
                values.extend(scalar.meaning.map(|meaning| (meaning, line[scalar.place].to_vec())));
            });
            if is_whole { Some(values) } else { by_layout(split) }
        }
        Syntax::Table(table) => {
            let mut cells: Vec<Vec<u8>> = Cells::new(table.delimiter).split(line).map(<[u8]>::to_vec).collect();
            if cells.iter().skip(table.meanings.len()).any(|cell| !trim(cell).is_empty()) {
                return None;
            }
            cells.resize(table.meanings.len(), Vec::new());
            let values: FieldValues =
                table.meanings.iter().zip(cells).filter_map(|(meaning, cell)| Some(((*meaning)?, cell))).collect();
            let runs_on = values.iter().any(|(meaning, cell)| meaning.field.is_target() && trim(cell).contains(&b'\n'));
            (!runs_on).then_some(values)
        }
        Syntax::List | Syntax::Sitemap => Some(vec![(Field::Url.ranked(0), line.to_vec())]),
    }
}

fn stretched(layout: &Layout, line: &[u8]) -> Option<Vec<Vec<u8>>> {
    Some(stretch::read(layout, line)?.values.into_iter().map(|value| line[value].to_vec()).collect())
}

fn split(layout: &Layout, line: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut rest = line.strip_prefix(&layout.start[..])?;
    let mut values = Vec::new();
    for part in &layout.parts {
        let own_quote = usize::from(part.slot.quoting == Quoting::Optional && rest.starts_with(b"\""));
        rest = &rest[own_quote..];
        let is_quoted = own_quote == 1 || part.slot.quoting == Quoting::Always;
        let length = if is_quoted { quoted_length(layout, rest)? } else { bare_length(part, rest)? };
        if part.slot.is_number && !is_number(&rest[..length]) {
            return None;
        }
        values.push(rest[..length].to_vec());
        rest = rest[length + own_quote..].strip_prefix(&part.then[..])?;
    }
    let fits = (rest.is_empty() || layout.allows_rest) && !layout.misplaces_agent(|part| &values[part]);
    fits.then_some(values)
}

fn quoted_length(layout: &Layout, text: &[u8]) -> Option<usize> {
    let mut is_escaped = false;
    text.iter().position(|&byte| {
        let is_end = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && layout.escapes_quotes && !is_escaped;
        is_end
    })
}

fn bare_length(part: &LayoutPart, text: &[u8]) -> Option<usize> {
    let is_space = part.mark == b' ';
    let marks = (part.mark_at..text.len()).filter(|&at| text[at] == part.mark);
    let mut marks = marks.skip(if is_space { part.slot.spaces } else { 0 });
    let end = marks.find(|&at| !(is_space && part.slot.is_list && text[..at].ends_with(b",")));
    end.map(|at| at - part.mark_at).or(part.then.is_empty().then_some(text.len()))
}

impl Fields {
    fn has(&self, field: Field) -> bool {
        self.0.contains_key(&field)
    }

    fn get(&self, field: Field) -> &[u8] {
        self.0.get(&field).map_or(b"", Vec::as_slice)
    }

    fn filled(&self, field: Field) -> &[u8] {
        if is_blank(self.get(field)) { b"" } else { self.get(field) }
    }

    fn decode(&mut self, format: &Format) {
        let undone = |escape: Escape, value: &[u8]| escape.undo(value, &mut Vec::new()).to_vec();
        for (&field, value) in &mut self.0 {
            if matches!(format.syntax, Syntax::Table(_) | Syntax::List) || format.dialect.pads_values {
                *value = trim(value).to_vec();
            }
            if field.is_free_text() || matches!(field, Field::Time | Field::Date) {
                *value = undone(format.dialect.escape, value);
            }
            if format.dialect.percent_layer && field.is_free_text() && !matches!(field, Field::Agent | Field::Request) {
                *value = undone(Escape::Percent, value);
            }
            let has_encoded_scheme = [4, 5].iter().any(|&at| value.get(at..at + 2) == Some(b"%3"));
            if field == Field::Referrer && has_encoded_scheme {
                *value = undone(Escape::Percent, value);
            }
        }
    }

    fn referrer(&self, dialect: Dialect) -> Vec<u8> {
        let [scheme, host, path, query] =
            Field::REFERRER_PARTS.map(|field| if is_blank_or_null(self.get(field)) { b"" } else { self.get(field) });
        if host.is_empty() || !is_blank_or_null(self.get(Field::Referrer)) {
            return self.filled(Field::Referrer).to_vec();
        }
        let scheme = if matches!(scheme, b"" | b"unknown") { b"https" } else { scheme };
        let path = if path.is_empty() { b"/" } else { path };
        let mark = &b"?"[..usize::from(!query.is_empty() && query[0] != b'?')];
        let whole = [scheme.strip_suffix(b":").unwrap_or(scheme), b"://", host, path, mark, query].concat();
        dialect.escape.undo(&whole, &mut Vec::new()).to_vec()
    }

    /// Returns how many requests the row stands for, and by how much its size and its response time are multiplied.
    fn requests(&self) -> Option<(u64, u64)> {
        let says = |field| !is_blank_or_null(self.get(field));
        if says(Field::SampleInterval) && !says(Field::GroupSize) {
            return number::interval(self.get(Field::SampleInterval)).map(|interval| (interval, interval));
        }
        Some((if says(Field::GroupSize) { number::count(self.get(Field::GroupSize))? } else { 1 }, 1))
    }

    fn is_a_visitors(&self, dialect: Dialect) -> bool {
        let category = self.get(Field::Category);
        let is_other_log = category.ends_with(b"FirewallLog")
            || category.ends_with(b"ProbeLog")
            || (category.starts_with(b"http.") && !category.starts_with(b"http.log.access"));
        let is_from_outside = matches!(&self.filled(Field::Source).to_ascii_lowercase()[..], b"" | b"eyeball");
        let is_internal = matches!(&self.get(Field::IsFromClient).to_ascii_lowercase()[..], b"false" | b"0")
            || (dialect.negative_is_internal && self.get(Field::Status) == b"-1");
        is_from_outside && !is_internal && !is_other_log
    }

    /// Returns the method of the request line, if that is where the target comes from, and the target.
    fn target(&self, dialect: Dialect) -> Option<(&[u8], Vec<u8>)> {
        if !matches!(self.get(Field::Url), b"" | b"-" | b"*") {
            return Some((b"", self.get(Field::Url).to_vec()));
        }
        if let Some((method, target)) = split_request(self.get(Field::Request)) {
            return Some((method, target.to_vec()));
        }
        let path = self.get(Field::Path);
        let is_root = dialect.bare_path && path.is_empty() && self.has(Field::Path);
        if path == b"*" || (is_blank(path) && !is_root) {
            return None;
        }
        let mut target = if dialect.bare_path && !path.starts_with(b"/") { b"/".to_vec() } else { Vec::new() };
        let stem = if self.has(Field::Query) { path } else { url::stem_and_query(path).0 };
        let decoded = if dialect.decoded_path { stem.len() } else { 0 };
        push_decoded(&path[..decoded], &mut target);
        target.extend(&path[decoded..]);
        Some((b"", target))
    }

    fn with_query(&self, mut target: Vec<u8>, dialect: Dialect) -> Vec<u8> {
        let mut query = self.filled(Field::Query);
        if dialect.appends_to_query {
            target.truncate(appended_text(&target).unwrap_or(target.len()));
            query = &query[..appended_text(query).unwrap_or(query.len())];
        }
        if !is_blank_or_null(query) && !target.contains(&b'?') {
            target.push(b'?');
            target.extend(query.strip_prefix(b"?").unwrap_or(query));
        }
        target
    }

    fn record(mut self, format: &Format) -> Option<Values> {
        let dialect = format.dialect;
        self.decode(format);
        let (method, target) = self.target(dialect).filter(|_| self.is_a_visitors(dialect))?;
        let target = self.with_query(target, dialect);
        let (authority, rest) = url::split(&target);
        if !is_url(&target) || (dialect.must_be_utf8 && std::str::from_utf8(rest).is_err()) {
            return None;
        }
        let mut path = Vec::new();
        url::encode(rest, &mut path);

        let is_get = |method: &[u8]| matches!(method, b"" | b"GET" | b"get");
        let zone = if self.filled(Field::Zone).is_empty() { Some(0) } else { offset(self.get(Field::Zone)) };
        let units = [(Field::Seconds, 9), (Field::Millis, 6), (Field::Micros, 3), (Field::Nanos, 0)];
        let host = if authority.is_empty() { self.filled(Field::Host) } else { authority };
        let forwarded = self.filled(Field::Forwarded);
        let client = if self.has(Field::Client) { self.get(Field::Client) } else { forwarded };
        let (weight, factor) = self.requests()?;
        let scaled = |figure: u64| figure.saturating_mul(factor);
        let bytes = if self.get(Field::Bytes) == b"-" { Some(0) } else { number::count(self.get(Field::Bytes)) };
        let micros = units.iter().find_map(|&(field, zeros)| number::micros(self.get(field), 10_u64.pow(zeros)));
        Some(Values {
            weight,
            words: [host, &path, self.filled(Field::Agent), client, forwarded, &self.referrer(dialect)].map(escaped),
            logs_referrer: self.has(Field::Referrer) || self.has(Field::ReferrerHost),
            is_get: is_get(method) && is_get(self.filled(Field::Method)),
            status: number::status(self.get(Field::Status)),
            bytes: bytes.map(scaled),
            micros: micros.map(scaled),
            time: zone.and_then(|zone| {
                TimeParser::default().seconds_in(self.filled(Field::Date), self.filled(Field::Time), zone)
            }),
        })
    }
}
