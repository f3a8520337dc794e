//! The fields of any format to one record: escapes undone, URL encoded, numbers and time read.

use super::escape::Escape;
use super::field::{Field, Fields};
use super::number;
use super::time::Clock;
use crate::url;

/// One request, or one row of a URL export. It borrows from the chunk. Absent text is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Record<'a> {
    /// As it was logged.
    pub host: &'a [u8],
    /// Encoded.
    pub path: &'a [u8],
    pub agent: &'a [u8],
    pub client: &'a [u8],
    pub forwarded: &'a [u8],
    pub referrer: &'a [u8],
    pub alternates: &'a [u8],
    /// Whether the format has a place for a user agent, filled or not.
    pub logs_agent: bool,
    pub logs_referrer: bool,
    /// True also where the method is not logged.
    pub is_get: bool,
    pub status: Option<u16>,
    pub bytes: Option<u64>,
    pub micros: Option<u64>,
    pub time: Option<i64>,
    /// Whether a time was there, and could not be read.
    pub odd_time: bool,
    pub weight: u64,
}

/// Why a line gives no record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Skip {
    /// It is blank, a header or a comment.
    NoRequest,
    /// It is in the format, and what the client sent names no URL.
    NoUrl,
    /// A URL of an export is not UTF-8, so its percent-encoding would be a guess.
    NotUtf8,
    Malformed(&'static str),
}

impl Skip {
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::NoRequest => "it holds no request",
            Self::NoUrl => "the request names no URL",
            Self::NotUtf8 => "it is not valid UTF-8",
            Self::Malformed(reason) => reason,
        }
    }
}

/// How a format writes its fields.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Dialect {
    pub escape: Escape,
    /// The path is logged decoded, so a `?` or `#` in it stands for an escape.
    pub decoded_path: bool,
    /// The path may lack its leading `/`.
    pub bare_path: bool,
    /// `time-taken` is in seconds, as in CloudFront, and not in milliseconds.
    pub taken_in_seconds: bool,
    /// The text was typed or exported, and not sent by a client.
    pub must_be_utf8: bool,
    /// The weight only ranks the rows, so a row whose weight is no count is kept.
    pub loose_weight: bool,
}

impl Dialect {
    /// The dialect that the names of a table's columns, or of a JSON log's keys, give away.
    pub(super) fn of_names(names: &[String]) -> Self {
        let has = |start: &str| names.iter().any(|name| super::field::normal(name).starts_with(start));
        match has("xedge") || has("xhostheader") {
            true => Self { escape: Escape::Percent, taken_in_seconds: true, ..Self::default() },
            false => Self { decoded_path: has("csuristem"), ..Self::default() },
        }
    }
}

/// Memory for the text that a record cannot borrow from its line.
#[derive(Default)]
pub(super) struct Assembler {
    target: Vec<u8>,
    query: Vec<u8>,
    joined: Vec<u8>,
    path: Vec<u8>,
    agent: Vec<u8>,
    referrer: Vec<u8>,
    clock: Clock,
}

impl Assembler {
    #[inline(always)]
    pub(super) fn assemble<'a>(&'a mut self, fields: &Fields<'a>, dialect: Dialect) -> Result<Record<'a>, Skip> {
        let get = |field| if fields[field] == b"-" { &b""[..] } else { fields[field] };
        let (mut method, mut is_path_field) = (get(Field::Method), false);
        let target = match (get(Field::Url), get(Field::Request), get(Field::Path)) {
            (b"", request, path) => match split_request(request) {
                Some((verb, target)) => {
                    method = if verb.is_empty() { method } else { verb };
                    target
                }
                None if path.is_empty() => return Err(Skip::NoUrl),
                None => {
                    is_path_field = true;
                    path
                }
            },
            (url, _, _) => url,
        };
        let mut target = dialect.escape.undo(target, &mut self.target);
        let query = dialect.escape.undo(get(Field::Query), &mut self.query);
        if !query.is_empty() || (is_path_field && (dialect.decoded_path || dialect.bare_path)) {
            join(target, query, if is_path_field { dialect } else { Dialect::default() }, &mut self.joined);
            target = &self.joined;
        }
        let (authority, rest) = match target {
            [b'/', ..] => (&b""[..], target),
            _ if is_url(target) => url::split(target),
            _ => return Err(Skip::Malformed("it is no URL, nor a path that starts with /")),
        };
        let path = if url::is_encoded(rest) {
            rest
        } else if dialect.must_be_utf8 && std::str::from_utf8(target).is_err() {
            return Err(Skip::NotUtf8);
        } else {
            self.path.clear();
            url::encode(rest, &mut self.path);
            &self.path
        };
        let referrer = get(Field::Referrer);
        let is_encoded = matches!(referrer, [_, _, _, _, b'%', b'3', ..] | [_, _, _, _, _, b'%', b'3', ..]);
        let (date, time) = (get(Field::Date), get(Field::Time));
        let seconds = self.clock.seconds(date, time);
        Ok(Record {
            host: if authority.is_empty() { get(Field::Host) } else { authority },
            path,
            agent: dialect.escape.undo(get(Field::Agent), &mut self.agent),
            client: get(Field::Client),
            forwarded: get(Field::Forwarded),
            referrer: if is_encoded { Escape::Percent } else { dialect.escape }.undo(referrer, &mut self.referrer),
            alternates: fields[Field::Alternates],
            logs_agent: !fields[Field::Agent].is_empty(),
            logs_referrer: !fields[Field::Referrer].is_empty(),
            is_get: method == b"GET" || method.is_empty() || method == b"get",
            status: match fields[Field::Status] {
                b"" => None,
                text => Some(number::count(text).and_then(|code| u16::try_from(code).ok()).unwrap_or(0)),
            },
            bytes: match fields[Field::Bytes] {
                b"" => None,
                b"-" => Some(0),
                text => number::count(text),
            },
            micros: response_time(fields, dialect),
            time: seconds,
            odd_time: seconds.is_none() && !(date.is_empty() && time.is_empty()),
            weight: match fields[Field::Weight] {
                b"" => 1,
                b"-" => 0,
                text => number::count(text)
                    .or(dialect.loose_weight.then_some(0))
                    .ok_or(Skip::Malformed("its weight is not a whole number"))?,
            },
        })
    }
}

#[inline]
fn response_time(fields: &Fields, dialect: Dialect) -> Option<u64> {
    let taken = if dialect.taken_in_seconds { 1e6 } else { 1e3 };
    let units = [(Field::Seconds, 1e6), (Field::Millis, taken), (Field::Micros, 1.0), (Field::Nanos, 1e-3)];
    let (field, unit) = units.into_iter().find(|(field, _)| !fields[*field].is_empty())?;
    number::micros(fields[field], unit)
}

/// The method and the target of a request line. The target may hold spaces, and the method or version may be missing.
#[inline]
fn split_request(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (method, rest) = match line {
        [b'G', b'E', b'T', b' ', rest @ ..] => (&line[..3], rest),
        [b'/', ..] => (&b""[..], line),
        _ => {
            let length = line.iter().take_while(|byte| matches!(byte, b'A'..=b'Z' | b'a'..=b'z' | b'-' | b'_')).count();
            match line[length..].strip_prefix(b" ") {
                Some(rest) if line[0].is_ascii_alphabetic() => (&line[..length], rest),
                _ => (&b""[..], line),
            }
        }
    };
    let target = match rest {
        [target @ .., b' ', b'H', b'T', b'T', b'P', b'/', _, b'.', _]
        | [target @ .., b' ', b'H', b'T', b'T', b'P', b'/', _] => target,
        _ => rest,
    };
    let target = target.trim_ascii();
    // In JSON, `/` may be written `\/`.
    (matches!(target, [b'/', ..] | [b'\\', b'/', ..]) || has_web_scheme(target)).then_some((method, target))
}

fn has_web_scheme(text: &[u8]) -> bool {
    let starts = |scheme: &[u8]| text.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    starts(b"https:") || starts(b"http:")
}

/// Whether text is a path, an http(s) URL, or a URL without its scheme.
pub(super) fn is_url(text: &[u8]) -> bool {
    match url::without_scheme(text) {
        Some(rest) => has_web_scheme(text) && !rest.is_empty(),
        None => text.starts_with(b"/") || url::is_domain(url::split(text).0),
    }
}

/// Joins a path and a query that were logged apart.
fn join(path: &[u8], query: &[u8], dialect: Dialect, out: &mut Vec<u8>) {
    out.clear();
    if dialect.bare_path && !path.starts_with(b"/") {
        out.push(b'/');
    }
    if dialect.decoded_path && memchr::memchr3(b'?', b'#', b'%', path).is_some() {
        for (at, &byte) in path.iter().enumerate() {
            // Some servers in this family log the path encoded after all, so what reads as an escape stays.
            let is_escape =
                matches!(path[at..], [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit());
            match byte {
                b'?' | b'#' | b'%' if !is_escape => out.extend(percent_encoding::percent_encode_byte(byte).bytes()),
                _ => out.push(byte),
            }
        }
    } else {
        out.extend_from_slice(path);
    }
    if !query.is_empty() && !out.contains(&b'?') {
        out.push(b'?');
        out.extend_from_slice(query.strip_prefix(b"?").unwrap_or(query));
    }
}
