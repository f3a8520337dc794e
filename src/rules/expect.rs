//! Reads the URLs that a file is tested with: a plain list, or a CSV of expected verdicts.

use std::io::Read;
use std::path::Path;

use super::matcher::Verdict;
use crate::base::error::{Error, Result};
use crate::base::setting::Setting;
use crate::base::text_file;

/// One row of a checked-in test of a robots.txt.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Expectation {
    /// A URL or a path.
    pub url: String,
    /// The crawler, unless the row leaves that to the default.
    pub agent: Option<String>,
    /// The verdict that the URL must get.
    pub verdict: Verdict,
}

impl Expectation {
    /// Reads a CSV with the columns `url`, `verdict` and perhaps `agent`, such as `robolog test --format csv` writes.
    pub fn read(path: impl AsRef<Path>) -> Result<Vec<Self>> {
        let path = path.as_ref();
        Self::read_from(&path.display().to_string(), text_file::open(path)?)
    }

    /// Reads the same CSV as [`Self::read`] from a stream. Errors call it `name`.
    pub fn read_from(name: &str, csv: impl Read) -> Result<Vec<Self>> {
        let text = text_file::read(name, csv)?;
        let rows = |delimiter| {
            let mut builder = csv::ReaderBuilder::new();
            builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
            builder.from_reader(text.as_bytes()).into_records().flatten()
        };
        let column = |row: &csv::StringRecord, name| row.iter().position(|cell| cell.eq_ignore_ascii_case(name));
        let with_header = |delimiter| {
            let mut rows = rows(delimiter);
            let columns_of = |row| Some((column(&row, "url")?, column(&row, "agent"), column(&row, "verdict")?));
            let columns = rows.by_ref().take(20).find_map(columns_of)?;
            Some((rows, columns))
        };
        let (rows, (url, agent, verdict)) = [b',', b';', b'\t'].into_iter().find_map(with_header).ok_or_else(|| {
            Error::input(name, "it has no header with `url` and `verdict`; save some verdicts as CSV to get one")
                .see(&[Setting::SaveVerdicts])
        })?;
        let read = |row: csv::StringRecord| {
            let cell = |at: usize| {
                row.get(at).map(|cell| cell.strip_prefix('\'').unwrap_or(cell)).filter(|cell| !cell.is_empty())
            };
            let fault =
                |cause| Error::input(format!("{name}:{}", row.position().map_or(0, csv::Position::line)), cause);
            let is_named =
                |known: &Verdict| cell(verdict).is_some_and(|cell| cell.eq_ignore_ascii_case(known.as_str()));
            let named = [Verdict::Allowed, Verdict::Blocked].into_iter().find(is_named);
            Ok(Self {
                url: cell(url).ok_or_else(|| fault("the row has no URL"))?.into(),
                agent: agent.and_then(cell).map(String::from),
                verdict: named.ok_or_else(|| fault("the verdict must be `allowed` or `blocked`"))?,
            })
        };
        let is_data = |row: &csv::StringRecord| row.iter().any(|cell| !cell.is_empty()) && !row[0].starts_with('#');
        let all = rows.filter(is_data).map(read).collect::<Result<Vec<_>>>()?;
        if all.is_empty() { Err(Error::input(name, "it has no rows to check")) } else { Ok(all) }
    }
}

/// Reads a list with one URL or path on each line, such as [`explain`](crate::explain()) judges.
///
/// Blank lines, comments and quotes around a URL are left out. Errors call the list `name`.
pub fn read_urls(name: &str, list: impl Read) -> Result<Vec<String>> {
    let text = text_file::read(name, list)?;
    let lines = text.split(['\n', '\r']).map(|line| line.trim().trim_matches('"'));
    Ok(lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(String::from).collect())
}
