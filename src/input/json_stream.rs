//! JSON logs that are not one request a line, rewritten so that they are.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};
use std::sync::LazyLock;

use foldhash::HashSet;
use regex::bytes::Regex;

use super::chunk::LINE_LIMIT;
use super::invalid;
use super::pull::pull;

const NESTING_LIMIT: usize = 128;
/// Rows of one request are logged close together; this many request ids are remembered.
const RECENT_REQUESTS: usize = 100_000;

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?-u){source}")).expect("a constant pattern")
}

/// For an array, indented objects, or an object that holds an array of records: how many brackets enclose a record.
pub(crate) fn record_depth(head: &[u8]) -> Option<usize> {
    static SHAPES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let envelope = r#"^\{\s*"(?i:records|data|logs|entries|results|value|items|rows|urls)"\s*:\s*\["#;
        [r"^\{[ \t]*[\r\n]", r#"^\[\s*[{"\]]"#, envelope].map(pattern)
    });
    let head = Some(head.trim_ascii_start()).filter(|head| matches!(head.first(), Some(b'{' | b'[')))?;
    SHAPES.iter().rposition(|shape| shape.is_match(head))
}

/// Puts each value that `record_depth` brackets enclose on a line of its own. A bare string becomes `{"url": …}`.
pub(crate) fn one_record_a_line(json: impl Read, record_depth: usize) -> impl Read {
    let mut json = BufReader::with_capacity(64 * 1024, json);
    let (mut depth, mut in_string, mut escaped) = (0, false, false);
    // In an envelope, only what stands in an array is a record.
    let mut in_list = record_depth == 0;
    pull(move |out| {
        let block = json.fill_buf()?;
        if block.is_empty() {
            return if depth > 0 || in_string { Err(invalid("the JSON is cut short")) } else { Ok(false) };
        }
        for &byte in block {
            let was_inside = in_list && (depth > record_depth || (depth == record_depth && in_string));
            match byte {
                _ if escaped => escaped = false,
                b'\\' if in_string => escaped = true,
                b'"' => in_string = !in_string,
                b'{' | b'[' if !in_string => {
                    depth += 1;
                    in_list = if depth == record_depth { byte == b'[' } else { in_list };
                }
                b'}' | b']' if !in_string => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth > NESTING_LIMIT {
                return Err(invalid(format!("the JSON is nested more than {NESTING_LIMIT} deep, which is the limit")));
            }
            match (was_inside, in_list && (depth > record_depth || (depth == record_depth && in_string))) {
                (false, true) if byte == b'"' => out.extend(br#"{"url":""#),
                (true, false) if byte == b'"' => out.extend(b"\"}\n"),
                (true, false) => out.extend([byte, b'\n']),
                (_, true) if in_string || !byte.is_ascii_whitespace() => out.push(byte),
                _ => {}
            }
        }
        let used = block.len();
        json.consume(used);
        Ok(true)
    })
}

/// Blanks each row of a Vercel log that repeats the request of an earlier row.
pub(crate) fn without_repeated_requests(rows: impl Read) -> impl Read {
    static REQUEST: LazyLock<[Regex; 2]> =
        LazyLock::new(|| [r#""requestId"\s*:\s*"[^"]+""#, r#""proxy"\s*:\s*\{"#].map(pattern));
    let mut rows = BufReader::with_capacity(64 * 1024, rows);
    let (mut seen, mut order) = (HashSet::default(), VecDeque::new());
    pull(move |out| {
        let length = rows.by_ref().take(LINE_LIMIT as u64).read_until(b'\n', out)?;
        if let Some(id) = REQUEST[0].find(out).filter(|_| REQUEST[1].is_match(out)) {
            let mut hasher = std::hash::DefaultHasher::new();
            std::hash::Hasher::write(&mut hasher, id.as_bytes());
            let id = std::hash::Hasher::finish(&hasher);
            if seen.insert(id) {
                order.push_back(id);
            } else {
                out.splice(.., [b'\n']);
            }
            if order.len() > RECENT_REQUESTS {
                order.pop_front().map(|oldest| seen.remove(&oldest));
            }
        }
        Ok(length > 0)
    })
}
