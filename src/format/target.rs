//! The URL of a request, from a request line or from parts that were logged apart.

use super::record::Dialect;
use crate::url;

/// The method and the target of a request line. The target may hold spaces, and the method or version may be missing.
#[inline]
pub(super) fn split_request(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (method, rest) = match line {
        [b'G', b'E', b'T', b' ', rest @ ..] => (&line[..3], rest),
        [b'/', ..] => (&b""[..], line),
        _ => {
            let length = line.iter().take_while(|byte| matches!(byte, b'A'..=b'Z' | b'a'..=b'z' | b'-' | b'_')).count();
            match line[length..].strip_prefix(b" ") {
                Some(rest) if line[0].is_ascii_alphabetic() => (&line[..length], rest),
                _ => (&b""[..], line),
            }
        }
    };
    let target = match rest {
        [target @ .., b' ', b'H', b'T', b'T', b'P', b'/', _, b'.', _]
        | [target @ .., b' ', b'H', b'T', b'T', b'P', b'/', _] => target,
        _ => rest,
    };
    let target = target.trim_ascii();
    // In JSON, `/` may be written `\/`.
    (matches!(target, [b'/', ..] | [b'\\', b'/', ..]) || has_web_scheme(target)).then_some((method, target))
}

fn has_web_scheme(text: &[u8]) -> bool {
    let starts = |scheme: &[u8]| text.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    starts(b"https:") || starts(b"http:")
}

/// Whether text is a path, an http(s) URL, or a URL without its scheme.
pub(super) fn is_url(text: &[u8]) -> bool {
    match url::without_scheme(text) {
        Some(rest) => has_web_scheme(text) && !rest.is_empty(),
        None => text.starts_with(b"/") || url::is_domain(url::split(text).0),
    }
}

/// Joins a path and a query that were logged apart.
pub(super) fn join(path: &[u8], query: &[u8], dialect: Dialect, out: &mut Vec<u8>) {
    out.clear();
    if dialect.bare_path && !path.starts_with(b"/") {
        out.push(b'/');
    }
    if dialect.decoded_path && memchr::memchr3(b'?', b'#', b'%', path).is_some() {
        for (at, &byte) in path.iter().enumerate() {
            // Some servers in this family log the path encoded after all, so what reads as an escape stays.
            let is_escape =
                matches!(path[at..], [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit());
            match byte {
                b'?' | b'#' | b'%' if !is_escape => out.extend(percent_encoding::percent_encode_byte(byte).bytes()),
                _ => out.push(byte),
            }
        }
    } else {
        out.extend_from_slice(path);
    }
    if !query.is_empty() && !out.contains(&b'?') {
        out.push(b'?');
        out.extend_from_slice(query.strip_prefix(b"?").unwrap_or(query));
    }
}
