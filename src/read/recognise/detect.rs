//! Tries each family of formats in turn, and explains the refusal if none fits.

use super::refusal::{NO_FORMAT, Unrecognised};
use super::table::TableSample;
use super::trial::{SAMPLE_LINES, holds, tidy};
use super::{json, list, w3c, wrapped};
use crate::base::setting::Setting;
use crate::base::wording;
use crate::read::format::{
    Field, Format, Hints, InputFormat, RecordKind, SNAPSHOT_MARK, Syntax, is_error_line, is_rotation_notice,
};
use crate::url;

pub(crate) fn recognise(text: &[u8], hints: &Hints) -> Result<Format, Unrecognised> {
    let lines = || text.split(|&byte| byte == b'\n').map(tidy);
    let last_name = lines().next().and_then(|header| header.trim_ascii().rsplit(|&byte| byte == b'\t').next());
    if last_name.is_some_and(|name| name.starts_with(SNAPSHOT_MARK.as_bytes())) {
        return Ok(Format::new("snapshot", RecordKind::Snapshot, Syntax::Text));
    }
    let content = || lines().filter(|line| !matches!(line.trim_ascii(), [] | [b'#', ..]) && !is_rotation_notice(line));
    let Some(first) = content().next() else { return Err(Unrecognised::NoTraffic("it is empty")) };
    if hints.allows(InputFormat::W3c)
        && let Some(header) = w3c::headers(text).next()
    {
        return w3c::format(&text[header..], hints);
    }

    let may_be_table = hints.allows(InputFormat::Table);
    let is_plainly_log = hints.format.is_none() && (first.starts_with(b"{") || holds(first, " HTTP/"));
    let table = (may_be_table && !is_plainly_log).then(|| TableSample::new(text, hints));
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
    if (may_be_table || hints.allows(InputFormat::Urls))
        && let Some(format) = list::format(text, hints)
    {
        return Ok(format);
    }
    Err(explain(first, &log_lines, table, hints))
}

fn explain(first: &[u8], lines: &[&[u8]], table: Option<TableSample>, hints: &Hints) -> Unrecognised {
    let shown = format!(
        "Its first line is:\n  > {}\n",
        wording::shorten(&url::mask_text(&first[..first.len().min(1000)]), 200)
    );
    let keys: Vec<String> =
        json::columns(&lines[..lines.len().min(20)]).into_iter().map(|column| column.name).collect();
    let no_layout = |cause: &str| {
        let text = format!(
            "{cause}. {shown}Give the layout of the log, the key or column of its URLs as the field url=NAME, or its \
             format"
        );
        Unrecognised::Unknown(text, &[Setting::LogFormat, Setting::Field, Setting::InputFormat, Setting::Inspect])
    };
    match table {
        _ if first.contains(&0) => {
            let text = "it is not UTF-8 text. If it is UTF-16 with no byte order mark, name its encoding as utf-16";
            Unrecognised::Unknown(text.into(), &[Setting::Encoding])
        }
        _ if is_error_line(first) => {
            Unrecognised::NoUrls { what: "it is an error log", advice: "robolog needs the access log".into() }
        }
        _ if hints.template.is_some() => {
            let text = format!(
                "no line fits the log format that was given. {shown}Copy the format from the server's configuration, \
                 or leave it out and see what is recognised"
            );
            Unrecognised::Unknown(text, &[Setting::LogFormat, Setting::Inspect])
        }
        _ if !keys.is_empty() => no_layout(&format!("none of its JSON keys ({}) holds a URL", wording::list(keys, 12))),
        Some(sample) if sample.is_plain_table() => {
            let advice = match hints.named(Field::Url) {
                Some(name) => format!("no column `{name}` holds any, and it has {}", sample.first_names()),
                None => format!("its columns are {}. Export the report of pages", sample.first_names()),
            };
            Unrecognised::NoUrls { what: "it is a table with no URLs", advice }
        }
        _ => no_layout(NO_FORMAT),
    }
}
