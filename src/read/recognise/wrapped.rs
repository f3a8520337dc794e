//! Recognises a log of text or JSON, inside whatever log shippers put around its lines.

use super::column::{LogColumn, ValueKind};
use super::refusal::Attempt;
use super::trial::{TrialRead, holds, tidy};
use super::{json, text, vendor};
use crate::read::format::{Field, Format, Hints, InputFormat, RecordKind, Syntax, Wrapper};

const DEPTH_LIMIT: usize = 4;
const PREFIXES: [Wrapper; 6] =
    [Wrapper::Kubernetes, Wrapper::Syslog, Wrapper::Compose, Wrapper::Timestamp, Wrapper::Console, Wrapper::Quotes];

pub(super) fn log(lines: &[&[u8]], hints: &Hints) -> Attempt {
    at_depth(lines, hints, 0)
}

fn log_in(wrapper: Wrapper, lines: &[&[u8]], hints: &Hints, depth: usize) -> Attempt {
    let inner: Vec<Vec<u8>> = lines.iter().map(|line| wrapper.inside(line)).collect();
    let inner: Vec<&[u8]> = inner.iter().map(|line| tidy(line)).filter(|line| !line.is_empty()).collect();
    let Some(mut format) = at_depth(&inner, hints, depth + 1)? else { return Ok(None) };
    format.wrap(wrapper);
    Ok(Some(format))
}

fn at_depth(lines: &[&[u8]], hints: &Hints, depth: usize) -> Attempt {
    let columns = json::columns(lines);
    // The messages in Vercel's rows are what the site's code printed, which may look like a log of its own.
    let is_vercels = vendor::is_vercel_download(&columns) || columns.iter().any(|column| column.name == "proxy.path");
    let message = message_key(&columns).filter(|_| !is_vercels);
    let own = || {
        if let Some((layout, dialect)) = &hints.template {
            let format = Format::new("given log format", RecordKind::Requests, Syntax::Text);
            let format = Format { layouts: vec![layout.clone()], dialect: *dialect, ..format };
            return Ok((TrialRead::of_lines(&format, lines).records > 0).then_some(format));
        }
        let others: Vec<&[u8]> = lines.iter().copied().filter(|line| !line.starts_with(b"{")).collect();
        let objects = if hints.allows(InputFormat::Json) { json::format(lines, columns, hints)? } else { None };
        if objects.is_some() && others.len() * 2 < lines.len() {
            return Ok(objects);
        }
        Ok(better(text::format(&others, hints)?, objects, lines))
    };
    let Some(wrapper) = message.or_else(|| prefix(lines)).filter(|_| depth < DEPTH_LIMIT) else { return own() };
    let is_surely_wrapper =
        matches!(wrapper, Wrapper::Kubernetes | Wrapper::Syslog | Wrapper::Compose | Wrapper::Quotes);
    let is_timestamp = wrapper == Wrapper::Timestamp;
    let inside = log_in(wrapper, lines, hints, depth)?;
    // A line may start with its own time, and a JSON object may have its own fields beside the line that it quotes.
    let is_whole =
        |format: &Format| is_surely_wrapper || format.has(if is_timestamp { Field::Time } else { Field::Agent });
    match inside {
        Some(format) if hints.template.is_some() => Ok(better(Some(format), own()?, lines)),
        Some(format) if is_whole(&format) && !names_outer_key(hints, lines) => Ok(Some(format)),
        inside => {
            Ok(better(own()?.filter(|own| inside.is_none() || own.content == RecordKind::Requests), inside, lines))
        }
    }
}

fn names_outer_key(hints: &Hints, lines: &[&[u8]]) -> bool {
    let is_key = |name: &String| json::columns(lines).iter().any(|column| column.name == *name);
    hints.fields.iter().any(|(_, name)| is_key(name))
}

/// Returns the format that reads more of the lines, or the first in a tie.
fn better(first: Option<Format>, second: Option<Format>, lines: &[&[u8]]) -> Option<Format> {
    match (first, second) {
        (Some(first), Some(second)) => {
            let is_worse = TrialRead::of_lines(&first, lines).records < TrialRead::of_lines(&second, lines).records;
            Some(if is_worse { second } else { first })
        }
        (first, second) => first.or(second),
    }
}

/// Returns whether a value is a whole line of a log.
pub(super) fn is_message(value: &str, kind: ValueKind) -> bool {
    let has_fields = value.contains(" HTTP/") || value.contains("Mozilla/");
    (has_fields && !matches!(kind, ValueKind::Request | ValueKind::Agent | ValueKind::Url | ValueKind::Path))
        || value.starts_with("{\"")
}

fn message_key(columns: &[LogColumn]) -> Option<Wrapper> {
    let messages = |column: &LogColumn| {
        let found = column.values.iter().zip(&column.kinds).filter(|(value, kind)| is_message(value, **kind)).count();
        if column.name == "log" { found + 1 } else { found }
    };
    let is_free = |column: &&LogColumn| !column.is_called("agent body cookie") && messages(column) > 0;
    let column = columns.iter().filter(is_free).max_by_key(|column| messages(column))?;
    Some(Wrapper::Message(format!("\"{}\"", column.name.rsplit('.').next()?).into()))
}

/// Returns whether the text before a line's first pipe could name a container, and is no value of a request.
fn is_service_name(prefix: &[u8]) -> bool {
    let name = crate::url::text(prefix);
    ValueKind::of(name.trim_end_matches([' ', '|'])) == ValueKind::Other
}

/// Returns a prefix that at least half of the lines have.
fn prefix(lines: &[&[u8]]) -> Option<Wrapper> {
    PREFIXES.into_iter().find(|prefix| {
        let has_it = |line: &&&[u8]| {
            let inner = prefix.inside(line);
            let outer = &line[..line.len().saturating_sub(inner.len())];
            match prefix {
                _ if outer.is_empty() => false,
                Wrapper::Compose => !holds(&inner, " | ") && (is_service_name(outer) || !inner.contains(&b'|')),
                Wrapper::Console => inner.ends_with(b"}") && !holds(outer, " HTTP/") && !outer.starts_with(b"{"),
                _ => true,
            }
        };
        !lines.is_empty() && lines.iter().filter(has_it).count() * 2 >= lines.len()
    })
}
