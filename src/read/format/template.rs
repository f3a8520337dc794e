//! Parses an nginx `log_format` or an Apache `LogFormat` string into a layout.

use std::sync::LazyLock;

use regex::bytes::{Captures, Match, Regex};

use super::dialect::Dialect;
use super::escape::Escape;
use super::field::{Field, RankedField};
use super::layout::{Layout, Quoting, ValueSpec};
use super::names::usual_meaning;

/// The rank of a variable that yields to any other for its field.
const LAST: usize = 1000;

enum Piece {
    Text(String),
    Variable(Variable),
}

#[derive(Default)]
struct Variable {
    slot: ValueSpec,
    /// Whether the variable is a path that is logged decoded.
    is_decoded: bool,
}

impl Layout {
    /// Reads a template, or a whole directive. A guessed one lets only the text that clients choose stretch.
    pub(crate) fn parse(text: &str, is_guessed: bool) -> Result<(Self, Dialect), String> {
        let (escape, template) = without_directive(text);
        let pieces = joined(pieces(&template))?;
        let escapes_quotes = escape == Escape::Backslash;
        let mut layout = Self { escapes_quotes, is_guessed, guards_agent: is_guessed, ..Self::default() };
        let mut dialect = Dialect { escape, ..Dialect::default() };
        let text_at = |index: usize| match pieces.get(index) {
            Some(Piece::Text(text)) => text.as_str(),
            _ => "",
        };
        for (index, piece) in pieces.iter().enumerate() {
            let Piece::Variable(Variable { mut slot, is_decoded }) = *piece else {
                layout.push_text(text_at(index).as_bytes());
                dialect.pads_values |= has_padded_separator(text_at(index));
                continue;
            };
            let is_free_text = slot.meaning.is_some_and(|meaning| meaning.field.is_free_text());
            if text_at(index.wrapping_sub(1)).ends_with('"') && text_at(index + 1).starts_with('"') {
                slot.quoting = Quoting::Always;
            } else if is_free_text {
                slot.quoting = Quoting::Optional;
            }
            slot.may_stretch |= is_free_text || !is_guessed;
            dialect.decoded_path |= is_decoded;
            layout.push_value(slot);
        }
        if !Field::TARGETS.iter().any(|&field| layout.has(field)) {
            return Err("it has no URL; expected $request, $request_uri, %r or %U".into());
        }
        layout.allows_rest = !is_guessed && matches!(pieces.last(), Some(Piece::Text(_)));
        layout.template = Some(text.into());
        Ok((layout, dialect))
    }
}

/// Returns whether fixed text has a space beside a separator. A server that writes one may write more.
fn has_padded_separator(text: &str) -> bool {
    text.contains(' ') && text.contains(['|', ',', ';', '\t'])
}

fn pieces(template: &str) -> Vec<Piece> {
    // The patterns here match bytes. Compiling a Unicode class would free a large block, after which glibc keeps the
    // table's blocks: 15 MiB more at the peak.
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\$\{(\w+)\}|\$(\w+)|%%|%[<>!\d,]*(?:\{([^}]*)\})?[<>]?(\^\w\w|[a-zA-Z])")
            .expect("a constant pattern")
    });
    let template = template.replace("\\\"", "\"").trim().trim_end_matches("\\n").replace("\\t", "\t");
    let mut pieces = Vec::new();
    let mut end = 0;
    for found in VARIABLE.captures_iter(template.as_bytes()) {
        pieces.push(Piece::Text(template[end..found.get_match().start()].into()));
        pieces.extend(pieces_of(&template, &found));
        end = found.get_match().end();
    }
    pieces.push(Piece::Text(template[end..].into()));
    pieces
}

fn pieces_of(template: &str, found: &Captures) -> Vec<Piece> {
    let group = |index| found.get(index).map(|group| &template[group.range()]);
    match (group(1).or(group(2)), group(4), group(3)) {
        (Some("is_args"), ..) => Vec::new(),
        (Some(name), ..) => vec![Piece::Variable(nginx(name))],
        (_, Some("t"), None) => {
            vec![Piece::Text("[".into()), Piece::Variable(nginx("time_local")), Piece::Text("]".into())]
        }
        (_, Some(letter), argument) => vec![Piece::Variable(apache(letter, argument, found[0].contains(&b'>')))],
        _ => vec![Piece::Text("%".into())],
    }
}

/// Makes one piece of texts that stand side by side, and one of variables that make up a URL.
fn joined(pieces: Vec<Piece>) -> Result<Vec<Piece>, String> {
    let mut joined = Vec::new();
    for piece in pieces {
        match (joined.last_mut(), piece) {
            (_, Piece::Text(text)) if text.is_empty() => {}
            (Some(Piece::Text(last)), Piece::Text(text)) => *last += &text,
            (Some(Piece::Variable(last)), Piece::Variable(next)) => {
                let fields = [&*last, &next].map(|variable| variable.slot.meaning.map(|meaning| meaning.field));
                match fields {
                    [Some(Field::Path), Some(Field::Query)] => {}
                    [Some(Field::Host) | None, Some(Field::Url | Field::Path)] => *last = next,
                    _ => return Err("two variables stand side by side, so where one ends cannot be told".into()),
                }
            }
            (_, piece) => joined.push(piece),
        }
    }
    Ok(joined)
}

/// Returns the escaping and the template of a whole `log_format name escape=… '…' '…';` or `LogFormat "…" name`.
fn without_directive(text: &str) -> (Escape, String) {
    static QUOTED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?-u)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*""#).expect("a constant pattern"));
    let mut words = text.split_whitespace();
    let first = words.next().unwrap_or_default().to_ascii_lowercase();
    let is_directive = matches!(first.as_str(), "log_format" | "logformat");
    let option = if is_directive { words.nth(1).unwrap_or_default() } else { &first };
    let named = match option {
        "escape=none" => Some(Escape::None),
        "escape=haproxy" => Some(Escape::Hash),
        "escape=default" => Some(Escape::Backslash),
        _ => None,
    };
    let escape = named.unwrap_or(Escape::Backslash);
    if is_directive || first.starts_with('\'') {
        let inside = |quoted: Match| &text[quoted.start() + 1..quoted.end() - 1];
        return (escape, QUOTED.find_iter(text.as_bytes()).map(inside).collect());
    }
    let option_length = if named.is_some() { first.len() } else { 0 };
    (escape, text.trim_start()[option_length..].into())
}

pub(crate) fn variable_for(field: Field) -> &'static str {
    match field {
        Field::Url => "$request_uri",
        Field::Request => "$request",
        Field::Path => "$request_path",
        Field::Query => "$args",
        Field::Host => "$host",
        Field::Agent => "$http_user_agent",
        Field::Client => "$remote_addr",
        Field::Forwarded => "$http_x_forwarded_for",
        Field::Time => "$time",
        Field::Date => "$date",
        Field::Zone => "$time_zone",
        Field::Status => "$status",
        Field::Bytes => "$body_bytes_sent",
        Field::Method => "$request_method",
        Field::Referrer => "$http_referer",
        Field::ReferrerScheme => "$referrer_scheme",
        Field::ReferrerHost => "$referrer_host",
        Field::ReferrerPath => "$referrer_path",
        Field::ReferrerQuery => "$referrer_query",
        Field::SampleInterval => "$sample_interval",
        Field::Seconds => "$request_time",
        Field::Millis => "$duration_ms",
        Field::Micros => "$duration_us",
        Field::Nanos => "$duration_ns",
        Field::Source => "$client_request_source",
        Field::IsFromClient => "$is_received_from_client",
        Field::RequestId | Field::GroupSize => "$_",
        Field::Weight
        | Field::Links
        | Field::Category
        | Field::Clicks
        | Field::ComparedClicks
        | Field::HasNoindex
        | Field::Indexability
        | Field::IndexReason
        | Field::RobotsTag
        | Field::RobotsHeader
        | Field::Canonical => "$_",
    }
}

pub(crate) fn variable_meaning(name: &str) -> Option<RankedField> {
    // This is the machine's name, and not the site's.
    if name == "hostname" { None } else { usual_meaning(name) }
}

fn nginx(name: &str) -> Variable {
    let mut variable = variable(variable_meaning(name));
    variable.is_decoded = matches!(name, "uri" | "document_uri");
    match name {
        "time_local" => variable.slot.spaces = 1,
        "remote_user" => variable.slot.may_stretch = true,
        "_" => variable.slot.quoting = Quoting::Optional,
        _ => {}
    }
    variable
}

fn variable(meaning: Option<RankedField>) -> Variable {
    let field = meaning.map(|meaning| meaning.field);
    let slot = ValueSpec {
        meaning,
        is_number: matches!(field, Some(Field::Status | Field::Bytes)),
        is_list: matches!(field, None | Some(Field::Client | Field::Forwarded)),
        spaces: if field == Some(Field::Request) { 2 } else { 0 },
        ..ValueSpec::default()
    };
    Variable { slot, is_decoded: false }
}

fn apache(letter: &str, argument: Option<&str>, is_final: bool) -> Variable {
    let name = match (letter, argument) {
        ("t", Some(pattern)) => return apache_time(pattern),
        ("s", _) if !is_final => return variable(Some(Field::Status.ranked(LAST))),
        ("i", Some(header)) => &format!("http_{header}"),
        ("h" | "a", _) => "remote_addr",
        ("u", _) => "remote_user",
        ("r", _) => "request",
        ("U", _) => "uri",
        ("q", _) => "args",
        ("m", _) => "request_method",
        ("s", _) => "status",
        ("b" | "B", _) => "body_bytes_sent",
        ("O", _) => "bytes_sent",
        ("V", _) => "host",
        ("v", _) => "server_name",
        ("D", _) | ("T", Some("us")) => "duration_us",
        ("T", Some("ms")) => "duration_ms",
        ("T", _) => "request_time",
        _ => "",
    };
    nginx(name)
}

/// Interprets `%{pattern}t`, which may give only a part of the time.
fn apache_time(pattern: &str) -> Variable {
    let has = |codes: &[&str]| codes.iter().any(|code| pattern.contains(code));
    let field = match (has(&["%d", "%F", "%e", "%D"]), has(&["%H", "%T", "%R", "%X"])) {
        (true, false) => Some(Field::Date),
        (false, false) if has(&["%z"]) => Some(Field::Zone),
        (false, false) if has(&["_frac", "%Z"]) => None,
        _ => Some(Field::Time),
    };
    let mut variable = variable(field.map(|field| field.ranked(1)));
    variable.slot.spaces = pattern.matches(' ').count();
    variable
}
