//! Why a file is not read, and what its user can do.

use crate::base::setting::Setting;
use crate::read::format::{Format, SideTable};

pub(crate) const NO_FORMAT: &str = "it holds no request or URL in a format that robolog recognises";

/// The result of trying one family of formats. An error means that the file must not be tried as anything else.
pub(super) type Attempt = Result<Option<Format>, Unrecognised>;

pub(crate) enum Unrecognised {
    SitemapIndex,
    /// The file is one of Search Console's tables about its table of pages. It comes with what it says, if that is of use.
    SideTable(Option<SideTable>),
    /// The file is empty, or is a report of robolog's or a robots.txt that lies among the logs. The text says which.
    NoTraffic(&'static str),
    NoUrls {
        /// What the file is, in words that quote nothing of it.
        what: &'static str,
        advice: String,
    },
    /// The file holds URLs, but not as the user described them, or in several columns.
    Mismatch(String, &'static [Setting]),
    /// No format fits the file. The settings could make one fit.
    Unknown(String, &'static [Setting]),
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
