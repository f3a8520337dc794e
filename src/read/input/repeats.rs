//! Drops the repeats from a Vercel log, which has several rows for one request.

use std::hash::BuildHasher;
use std::io::{BufRead, BufReader, Read};
use std::mem;

use foldhash::HashSet;
use foldhash::quality::FixedState;
use memchr::memchr;
use memchr::memmem::Finder;

use super::chunk::LINE_LIMIT;
use super::pull::pull;

/// Rows of one request are logged close together; at least this many request ids are remembered.
const RECENT_REQUESTS: usize = 100_000;

/// Blanks each row of a Vercel log that repeats the request of an earlier row.
pub(crate) fn without_repeated_requests(rows: impl Read) -> impl Read {
    let mut rows = BufReader::with_capacity(64 * 1024, rows);
    let keys = VercelKeys {
        request_id: Finder::new(r#""requestId""#),
        proxy: Finder::new(r#""proxy""#),
        status: Finder::new(r#""statusCode""#),
    };
    let mut recent = RecentIds::default();
    pull(move |out| {
        let length = rows.by_ref().take(LINE_LIMIT as u64).read_until(b'\n', out)?;
        if keys.visitors_request(out).is_some_and(|id| !recent.is_new(id)) {
            out.splice(.., [b'\n']);
        }
        Ok(length > 0)
    })
}

struct VercelKeys {
    request_id: Finder<'static>,
    proxy: Finder<'static>,
    status: Finder<'static>,
}

impl VercelKeys {
    /// Returns the id of a visitor's request. A revalidation can share that id, and must not stand in for the visitor.
    fn visitors_request<'r>(&self, row: &'r [u8]) -> Option<&'r [u8]> {
        let proxy = value_after(row, &self.proxy, b"{")?;
        if value_after(proxy, &self.status, b"-1").is_some() {
            return None;
        }
        let rest = value_after(row, &self.request_id, b"\"")?;
        Some(&rest[..memchr(b'"', rest)?]).filter(|id| !id.is_empty())
    }
}

/// Finds the first value of `key` that begins with `start`, and returns the text after that.
fn value_after<'r>(mut text: &'r [u8], key: &Finder, start: &[u8]) -> Option<&'r [u8]> {
    loop {
        text = text[key.find(text)? + key.needle().len()..].trim_ascii_start();
        if let Some(rest) = text.strip_prefix(b":").and_then(|value| value.trim_ascii_start().strip_prefix(start)) {
            return Some(rest);
        }
    }
}

/// The hashes of request ids, in two generations.
#[derive(Default)]
struct RecentIds {
    newer: HashSet<u64>,
    older: HashSet<u64>,
}

impl RecentIds {
    fn is_new(&mut self, id: &[u8]) -> bool {
        if self.newer.len() == RECENT_REQUESTS {
            mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        let hash = FixedState::default().hash_one(id);
        !self.older.contains(&hash) && self.newer.insert(hash)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_second_row_of_a_visitors_request_is_blanked() {
        let rows = [
            (r#"{"requestId":"a","proxy":{"statusCode":-1}}"#, true),
            (r#"{"requestId":"a","message":"proxy"}"#, true),
            (r#"{"requestId":"a","statusCode":-1,"proxy":{"statusCode":200}}"#, true),
            (r#"{"kind": "proxy", "proxy" : {"statusCode": 200}, "requestId" : "a"}"#, false),
            (r#"{"requestId":"ab","proxy":{}}"#, true),
            (r#"{"requestId":"","proxy":{}}"#, true),
            (r#"{"requestId":"","proxy":{}}"#, true),
        ];
        let log: String = rows.map(|(row, _)| format!("{row}\n")).concat();
        let left = std::io::read_to_string(without_repeated_requests(log.as_bytes())).unwrap();
        assert_eq!(left.lines().collect::<Vec<_>>(), rows.map(|(row, is_kept)| if is_kept { row } else { "" }));
    }

    #[test]
    fn an_id_is_remembered_across_a_change_of_generation() {
        let mut recent = RecentIds::default();
        for number in 0..2 * RECENT_REQUESTS + 10 {
            assert!(recent.is_new(number.to_string().as_bytes()));
            let earlier = number.saturating_sub(RECENT_REQUESTS - 1);
            assert!(!recent.is_new(earlier.to_string().as_bytes()));
        }
    }
}
