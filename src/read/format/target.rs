//! Finds the URL of a request, in a request line or in parts that were logged apart.

use crate::url;

/// Splits a request line into method and target. The target may hold spaces, and the method or version may be missing.
#[inline]
pub(crate) fn split_request(line: &[u8]) -> Option<(&[u8], &[u8])> {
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
    (target.starts_with(b"/") || has_web_scheme(target)).then_some((method, target))
}

#[inline]
fn has_web_scheme(text: &[u8]) -> bool {
    let starts = |scheme: &[u8]| text.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    text.starts_with(b"https:") || text.starts_with(b"http:") || starts(b"https:") || starts(b"http:")
}

/// Returns whether text is a path, an http(s) URL, or a URL without its scheme.
#[inline]
pub(crate) fn is_url(text: &[u8]) -> bool {
    match url::without_scheme(text) {
        Some(rest) => has_web_scheme(text) && !rest.is_empty(),
        None => text.starts_with(b"/") || url::is_domain(url::split(text).0),
    }
}

/// Appends a path that was logged decoded, with what would read as the end of a path encoded again.
pub(super) fn push_decoded(path: &[u8], out: &mut Vec<u8>) {
    for (at, &byte) in path.iter().enumerate() {
        // Some servers in this family log the path encoded after all, so what reads as an escape stays.
        let is_escape =
            matches!(path[at..], [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit());
        match byte {
            b'?' | b'#' | b'%' if !is_escape => out.extend(percent_encoding::percent_encode_byte(byte).bytes()),
            _ => out.push(byte),
        }
    }
}

/// Returns where the parameters that Azure's servers append start, with the `?` or `&` before them.
pub(crate) fn appended_text(text: &[u8]) -> Option<usize> {
    const APPENDED: [&[u8]; 3] = [b"X-ARR-LOG-ID=", b"X-AzureApplicationGateway-", b"SERVER-ROUTED="];
    let is_appended = |from: usize| APPENDED.iter().any(|name| text[from..].starts_with(name));
    if is_appended(0) { Some(0) } else { memchr::memchr2_iter(b'?', b'&', text).find(|&at| is_appended(at + 1)) }
}
