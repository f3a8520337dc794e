//! Logs in a layout of the user's own, given as an nginx `log_format` or an Apache `LogFormat` string.

use std::sync::LazyLock;

use memchr::memmem;
use regex::Regex;

use super::field::{self, Field, Fields};
use super::record::Skip;
use super::words::is_status;

/// Fixed text, then variables with the fixed text after each.
#[derive(Clone, Debug)]
pub(super) struct Template {
    start: Vec<u8>,
    parts: Vec<Part>,
}

#[derive(Clone, Debug)]
struct Part {
    field: Option<Field>,
    /// Whether the value may be a list with `, ` between its items.
    is_list: bool,
    /// Whether the value has one space inside, as `$time_local` does.
    has_space: bool,
    /// Whether the value is a decoded path, which may hold any number of spaces.
    is_decoded: bool,
    then: Vec<u8>,
}

const SPACES_IN_A_PATH: usize = 16;
const MISMATCH: Skip = Skip::Malformed("it does not fit --log-format");

impl Template {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\$\{(\w+)\}|\$(\w+)|%%|%[<>!\d,]*(?:\{([^}]*)\})?[<>]?(\^\w\w|[a-zA-Z])")
                .expect("a constant pattern")
        });
        let text = without_directive(text).replace("\\\"", "\"").replace("\\t", "\t");
        let text = text.trim_end_matches("\\n").trim();
        let mut template = Self { start: Vec::new(), parts: Vec::new() };
        let mut end = 0;
        for found in VARIABLE.captures_iter(text) {
            let (whole, group) = (found.get_match(), |index| found.get(index).map(|group| group.as_str()));
            template.fixed(&text[end..whole.start()]);
            end = whole.end();
            match (group(1).or(group(2)), group(4)) {
                (Some("is_args" | "scheme"), _) if template.parts.last().is_some_and(|last| last.then.is_empty()) => {}
                (Some(name), _) => template.variable(name, nginx(name)),
                (_, Some("t")) if group(3).is_none() => {
                    template.fixed("[");
                    template.variable("t", Some(Field::Time));
                    template.fixed("]");
                }
                (_, Some("t")) => template.variable(
                    if group(3).is_some_and(|layout| layout.contains(' ')) { "time_local" } else { "t" },
                    Some(Field::Time),
                ),
                (_, Some(letter)) => template.variable(group(3).unwrap_or(letter), apache(letter, group(3))),
                _ => template.fixed("%"),
            }
        }
        template.fixed(&text[end..]);
        template.check()
    }

    fn fixed(&mut self, text: &str) {
        self.parts.last_mut().map_or(&mut self.start, |part| &mut part.then).extend(text.bytes());
    }

    fn variable(&mut self, name: &str, field: Option<Field>) {
        let is_decoded = matches!(name, "U" | "uri" | "document_uri");
        let is_list = field == Some(Field::Forwarded) || name.starts_with("upstream_");
        self.parts.push(Part { field, is_list, has_space: name == "time_local", is_decoded, then: Vec::new() });
    }

    fn check(mut self) -> Result<Self, String> {
        // A path with its query straight after it is read as one value, and parted afterwards.
        if let Some(at) = self.parts.windows(2).position(|pair| {
            (pair[0].field, pair[1].field) == (Some(Field::Path), Some(Field::Query)) && pair[0].then.is_empty()
        }) {
            self.parts[at].then = self.parts.remove(at + 1).then;
        }
        if !self.parts.iter().any(|part| part.field.is_some_and(Field::is_target)) {
            return Err("it has no URL; expected $request, $request_uri, %r or %U".into());
        }
        if self.parts.windows(2).any(|pair| pair[0].then.is_empty() && !pair[1].field.is_some_and(Field::is_target)) {
            return Err("two variables stand side by side, so where one ends cannot be told".into());
        }
        Ok(self)
    }

    pub(super) fn has_decoded_path(&self) -> bool {
        self.parts.iter().any(|part| part.is_decoded)
    }

    pub(super) fn read<'a>(&self, line: &'a [u8], fields: &mut Fields<'a>) -> Result<(), Skip> {
        let line = line.strip_prefix(self.start.as_slice()).ok_or(MISMATCH)?;
        let most = if self.has_decoded_path() { SPACES_IN_A_PATH } else { 0 };
        (0..=most).find(|&spaces| self.fill(line, spaces, fields).is_some()).ok_or(MISMATCH)?;
        if let (Some(at), b"") = (memchr::memchr(b'?', fields[Field::Path]), fields[Field::Query]) {
            (fields[Field::Path], fields[Field::Query]) = fields[Field::Path].split_at(at);
        }
        Ok(())
    }

    /// Reads a line on the assumption that a decoded path holds what follows it so many times.
    fn fill<'a>(&self, mut rest: &'a [u8], repeats: usize, fields: &mut Fields<'a>) -> Option<()> {
        *fields = Fields::default();
        for (index, part) in self.parts.iter().enumerate() {
            let further = |length: usize, _| Some(length + 1 + part.length(&rest[length + 1..])?);
            let length = match part.then.is_empty() {
                true if index + 1 == self.parts.len() => rest.len(),
                true => memchr::memchr(b'/', rest)?,
                false => (0..if part.is_decoded { repeats } else { 0 }).try_fold(part.length(rest)?, further)?,
            };
            match part.field {
                Some(Field::Status) if !is_status(&rest[..length]) => return None,
                Some(field) if matches!(fields[field], b"" | b"-") => {
                    fields[field] = if length == 0 { b"-" } else { &rest[..length] };
                }
                _ => {}
            }
            rest = &rest[length + part.then.len()..];
        }
        Some(())
    }
}

impl Part {
    /// The length of this part's value at the start of `rest`.
    fn length(&self, rest: &[u8]) -> Option<usize> {
        let spaced = self.then[0] == b' ';
        let mut from = match self.field {
            Some(Field::Request) if spaced => memmem::find(rest, b" HTTP/")? + 1,
            _ if spaced && self.has_space => memchr::memchr(b' ', rest)? + 1,
            _ => 0,
        };
        loop {
            let at = from + memchr::memchr(self.then[0], &rest[from..])?;
            let escaped = rest[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
            if rest[at..].starts_with(&self.then) && !escaped && !(self.is_list && spaced && rest[..at].ends_with(b","))
            {
                return Some(at);
            }
            from = at + 1;
        }
    }
}

/// The layout alone, from a whole `log_format name '…' '…';` or `LogFormat "…" name`.
fn without_directive(text: &str) -> String {
    static QUOTED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)""#).expect("a constant pattern"));
    let first = text.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    if !matches!(first.as_str(), "log_format" | "logformat") && !first.starts_with('\'') {
        return text.into();
    }
    QUOTED.captures_iter(text).map(|found| found.extract::<1>().1[0]).collect()
}

fn nginx(name: &str) -> Option<Field> {
    match name {
        "uri" | "document_uri" => Some(Field::Path),
        "msec" => Some(Field::Time),
        "http_cf_connecting_ip" | "http_x_real_ip" | "http_true_client_ip" | "proxy_add_x_forwarded_for" => {
            Some(Field::Forwarded)
        }
        // This is the machine's name, and not the site's.
        "hostname" => None,
        _ => field::usual_meaning(name).map(|meaning| meaning.0),
    }
}

fn apache(letter: &str, argument: Option<&str>) -> Option<Field> {
    Some(match (letter, argument) {
        ("h" | "a", _) => Field::Client,
        ("r", _) => Field::Request,
        ("U", _) => Field::Path,
        ("q", _) => Field::Query,
        ("m", _) => Field::Method,
        ("s", _) => Field::Status,
        ("b" | "B" | "O", _) => Field::Bytes,
        ("v" | "V", _) => Field::Host,
        ("D", _) | ("T", Some("us")) => Field::Micros,
        ("T", Some("ms")) => Field::Millis,
        ("T", _) => Field::Seconds,
        ("i", Some(header)) => nginx(&format!("http_{}", header.to_ascii_lowercase().replace('-', "_")))?,
        _ => return None,
    })
}
