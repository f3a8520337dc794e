//! Why a file is not read, and what its user can do.

use super::json;
use super::table::Sample;
use crate::base::wording;
use crate::read::format::{Field, Hints, is_error_line};
use crate::url;

const WAYS_OUT: &str = "Give the layout of a log with --log-format, the key or column of its URLs with \
    --field url=NAME, or a format with --input-format. `robolog inspect` shows how a file is read with them";

/// Why a file has no format, in words that follow its name.
pub(crate) enum Unrecognised {
    /// It has no lines but blank ones and comments.
    Empty,
    SitemapIndex,
    /// It is a report of robolog's or a robots.txt that lies among the logs. The text says which.
    NoTraffic(&'static str),
    /// It is understood, and is not about URLs.
    NoUrls {
        /// What it is. This quotes nothing of the file.
        what: &'static str,
        advice: String,
    },
    /// It holds URLs, but not as the user described them, or in several columns.
    Mismatch(String),
    Unknown(String),
}

impl Unrecognised {
    pub(super) fn no_such<'a>(name: &str, what: &str, names: impl Iterator<Item = &'a str>) -> Self {
        let names = wording::list(names.filter(|name| !name.is_empty()).map(|name| wording::shorten(name, 40)), 30);
        Self::Mismatch(format!(
            "it has no {what} `{name}`; it has {}",
            if names.is_empty() { "no header" } else { &names }
        ))
    }

    /// Each rival is a column's name or number, and one of its values.
    pub(super) fn rivals(rivals: &[(String, String)]) -> Self {
        let line = |(name, value): &(String, String)| {
            let flag = wording::shell_word(&format!("url={}", wording::shorten(name, 60)));
            format!("\n  --field {flag}   for {}", wording::shorten(&url::mask_text(value.as_bytes()), 70))
        };
        let choices: String = rivals.iter().take(8).map(line).collect();
        Self::Mismatch(format!(
            "{} columns hold URLs, and nothing says which has the site's own. Choose one:{choices}\n\
             `robolog inspect` shows how the file is read with it",
            rivals.len()
        ))
    }
}

/// Kinds of file that are known by their first bytes. Some hold enough plain text to pass for a damaged log.
const OTHER_FILES: [(&[u8], &str); 8] = [
    (b"\xd0\xcf\x11\xe0", "an old or encrypted Excel file; save it as .xlsx or CSV"),
    // Every other zip has been unpacked by now.
    (b"PK\x03\x04", "an OpenDocument file; save it as .xlsx or CSV"),
    (b"PK\x07\x08", "the first part of a split zip; unpack it first"),
    (b"PAR1", "Parquet; export it as CSV or JSON"),
    (b"7z\xbc\xaf", "a 7z archive; unpack it first"),
    (b"Rar!", "a RAR archive; unpack it first"),
    (b"\x04\x22\x4d\x18", "packed with LZ4; unpack it first"),
    (b"\x1f\x9d", "packed with `compress`; unpack it first"),
];

pub(crate) fn other_file(head: &[u8]) -> Option<Unrecognised> {
    let (_, what) = OTHER_FILES.iter().find(|(mark, _)| head.starts_with(mark))?;
    Some(Unrecognised::Unknown(format!("it is {what}")))
}

pub(super) fn explain(first: &[u8], lines: &[&[u8]], table: Option<Sample>, hints: &Hints) -> Unrecognised {
    let shown = format!(
        "Its first line is:\n  > {}\n",
        wording::shorten(&url::mask_text(&first[..first.len().min(1000)]), 200)
    );
    let keys: Vec<String> =
        json::columns(&lines[..lines.len().min(20)]).into_iter().map(|column| column.name).collect();
    Unrecognised::Unknown(match table {
        _ if first.contains(&0) => {
            "it is not UTF-8 text. If it is UTF-16 with no byte order mark, add --encoding utf-16".into()
        }
        _ if is_error_line(first) => {
            return Unrecognised::NoUrls { what: "it is an error log", advice: "robolog needs the access log".into() };
        }
        _ if hints.template.is_some() => {
            format!(
                "no line fits --log-format. {shown}Copy the format from the server's configuration, or leave it out and see with `robolog inspect` what is recognised"
            )
        }
        _ if !keys.is_empty() => {
            format!("none of its JSON keys ({}) holds a URL. {shown}{WAYS_OUT}", wording::list(keys, 12))
        }
        Some(sample) if sample.is_plain_table() => {
            let advice = match hints.named(Field::Url) {
                Some(name) => format!("no column `{name}` holds any, and it has {}", sample.first_names()),
                None => format!("its columns are {}. Export the report of pages", sample.first_names()),
            };
            return Unrecognised::NoUrls { what: "it is a table with no URLs", advice };
        }
        _ => format!("it holds no request or URL in a format that robolog recognises. {shown}{WAYS_OUT}"),
    })
}
