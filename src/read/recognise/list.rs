//! Recognises a list with one URL a line.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::table::is_plainly_url;
use crate::read::format::{Format, Hints, InputFormat, RecordKind, Syntax, is_url, trim};
use crate::url;

const TITLE_LIMIT: usize = 5;

pub(super) fn format(text: &[u8], hints: &Hints) -> Option<Format> {
    // A log whose lines start with the URL must not pass for a list, with the rest of each line taken for path.
    static MORE_FIELDS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\t|[ |]HTTP/\d|[^\w/=]Mozilla/|[ |][1-5]\d\d($|[ |])").expect("a constant pattern")
    });
    let lines = (1..).zip(text.split(|&byte| byte == b'\n').map(trim));
    let lines: Vec<(u64, &[u8])> = lines.filter(|(_, line)| !line.is_empty() && line[0] != b'#').take(1000).collect();
    let forced = hints.format == Some(InputFormat::Urls);
    let is_entry = |line: &[u8]| is_plainly_url(&url::text(line)) && (forced || !MORE_FIELDS.is_match(line));
    let titles = lines.iter().take_while(|(_, line)| !is_url(line)).count();
    let entries = lines.iter().filter(|(_, line)| is_entry(line)).count();
    // In a table of searches, someone may have searched for an address.
    let commas = |line: &[u8]| memchr::memchr_iter(b',', line).count();
    let is_a_table =
        titles > 0 && commas(lines[0].1) > 1 && lines.iter().all(|(_, line)| commas(line) >= commas(lines[0].1));
    let is_list =
        entries > 0 && (forced || (!is_a_table && titles <= TITLE_LIMIT && entries * 2 >= lines.len() - titles));
    let header_line = lines[..titles].last().filter(|_| titles <= TITLE_LIMIT).map_or(0, |title| title.0);
    is_list.then(|| Format { header_line, ..Format::new("URL list", RecordKind::Urls, Syntax::List) })
}
