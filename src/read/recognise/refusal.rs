//! Why a file is not read, and what its user can do.

use crate::base::setting::Setting;
use crate::base::wording;
use crate::read::format::{Field, Format};
use crate::url;

/// The result of trying one family of formats. An error means that the file must not be tried as anything else.
pub(super) type Attempt = Result<Option<Format>, Unrecognised>;

pub(crate) enum Unrecognised {
    /// The file has only blank lines and comments.
    Empty,
    SitemapIndex,
    /// The file is a report of robolog's or a robots.txt that lies among the logs. The text says which.
    NoTraffic(&'static str),
    NoUrls {
        /// What the file is, in words that quote nothing of it.
        what: &'static str,
        advice: String,
    },
    /// The file holds URLs, but not as the user described them, or in several columns.
    Mismatch(String, Setting),
    /// No format fits the file. The settings could make one fit.
    Unknown(String, &'static [Setting]),
}

impl Unrecognised {
    pub(super) fn no_such<'a>(field: Field, name: &str, what: &str, names: impl Iterator<Item = &'a str>) -> Self {
        let names = wording::list(names.filter(|name| !name.is_empty()).map(|name| wording::shorten(name, 40)), 30);
        let names = if names.is_empty() { "no header" } else { &names };
        let setting = if field == Field::Weight { Setting::Weight } else { Setting::Field };
        Self::Mismatch(format!("it has no {what} `{name}`; it has {names}"), setting)
    }

    /// Asks the user to choose a column. Each rival is a column's name or number, and one of its values.
    pub(super) fn rivals(rivals: &[(String, String)]) -> Self {
        let line = |(name, value): &(String, String)| {
            let field = wording::shell_word(&format!("url={}", wording::shorten(name, 60)));
            format!("\n  {field}   for {}", wording::shorten(&url::mask_text(value.as_bytes()), 70))
        };
        let choices: String = rivals.iter().take(8).map(line).collect();
        Self::Mismatch(
            format!(
                "{} columns hold URLs, and nothing says which has the site's own. Choose one field:{choices}\n\
             `robolog inspect` shows how the file is read with that field",
                rivals.len()
            ),
            Setting::Field,
        )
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
    Some(Unrecognised::Unknown(format!("it is {what}"), &[]))
}
