//! Puts `*` in place of whatever may be a visitor's secret. Masking a text twice gives the same as masking it once.
//!
//! This file says what is masked in a URL. `traffic/privacy.rs` says which URLs are.

use std::borrow::Cow;
use std::net::{IpAddr, SocketAddr};
use std::ops::RangeInclusive;

use super::resource::known_extension;
use super::{parameter_name, parameter_value, secret, stem_and_query};

/// The byte that stands for masked text. Only a wildcard can match it.
pub(crate) const MASK: u8 = b'*';
/// The forms of `=`. A URL that is carried within another is encoded once or twice.
const EQUALS_SIGNS: [&[u8]; 3] = [b"=", b"%3D", b"%253D"];
/// A segment with more tokens than this is masked from its first odd word to its last.
const MOST_TOKENS: usize = 4;
/// No real parameter has a name longer than this.
const NAME_LIMIT: usize = 64;
/// The lengths of the known extensions, with their dot.
const EXTENSION_LENGTHS: RangeInclusive<usize> = 3..=6;

/// Returns a path without the values of its parameters, and without the e-mail addresses and tokens in its segments.
///
/// The extension of a file stays, as it tells an image from a page, and as rules often go by it.
///
/// A value that holds a `/` or a `=` becomes `**`, which says that a rule for a folder or a parameter may match it.
/// So does text that hides an extension, as `a.pdf.bak` does.
pub(crate) fn mask(path: &[u8]) -> Cow<'_, [u8]> {
    let (stem, query) = stem_and_query(path);
    let mut out = Vec::with_capacity(path.len());
    let mut folders: [&[u8]; 2] = [b""; 2];
    for_each_part(stem, b"/;&", &mut out, |part, out| {
        push_segment(&folders, part, out);
        folders = [folders[1], part];
    });
    if let Some(query) = query {
        out.push(b'?');
        for_each_part(query, b"&", &mut out, push_parameter);
    }
    if out == path { path.into() } else { out.into() }
}

/// Masks each word of any text from a log, such as a whole line or a header, and cuts each IP address short.
pub(crate) fn mask_text(text: &[u8]) -> String {
    let mut out = Vec::new();
    for_each_part(text, b" \t\"", &mut out, |word, out| {
        // A query and a fragment may hold any sign, and reach to the end of the word.
        let (rest, fragment) =
            word.split_at(word.iter().skip(1).position(|&byte| byte == b'#').map_or(word.len(), |at| at + 1));
        let (stem, query) = rest.split_at(stem_and_query(rest).0.len());
        for_each_part(stem, b"'|,()<>{}[]", out, |part, out| match network_of(part) {
            Some(network) => out.extend_from_slice(network.as_bytes()),
            None => out.extend_from_slice(&mask(part)),
        });
        out.extend_from_slice(&mask(query));
        if !fragment.is_empty() {
            out.extend([b'#', MASK]);
        }
    });
    super::text(&out)
}

/// Returns whether a parameter starts with a name and `=`, and is not a token or an address that happens to hold a `=`.
pub(crate) fn is_plain_name(parameter: &[u8]) -> bool {
    let name = parameter_name(parameter);
    let value = parameter_value(parameter);
    let has_address = name.contains(&b'@') || name.contains(&b'/') || name.windows(3).any(|three| three == b"%40");
    // Base64 ends in one or two `=`, which make its length a multiple of four.
    let is_base64 = value == b"="
        || (value.is_empty() && parameter.len().is_multiple_of(4) && name.iter().any(u8::is_ascii_uppercase));
    let has_encoded_value = split_at_equals_sign(name).is_some();
    name.len() < parameter.len()
        && name.len() <= NAME_LIMIT
        && !(has_address || is_base64 || has_encoded_value || secret::has_token(name))
}

/// Returns the text before and after the first `=`, which may be encoded.
fn split_at_equals_sign(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let after_sign = |at: usize| EQUALS_SIGNS.iter().find_map(|sign| text[at..].strip_prefix(*sign));
    memchr::memchr2_iter(b'=', b'%', text).find_map(|at| Some((&text[..at], after_sign(at)?)))
}

/// Copies the separators of a text to `out`, and lets `push` write each part between them that is not empty.
fn for_each_part<'t>(
    text: &'t [u8],
    separators: &[u8],
    out: &mut Vec<u8>,
    mut push: impl FnMut(&'t [u8], &mut Vec<u8>),
) {
    let mut start = 0;
    for part in text.split(|byte| separators.contains(byte)) {
        if !part.is_empty() {
            push(part, out);
        }
        out.extend(text.get(start + part.len()));
        start += part.len() + 1;
    }
}

fn push_parameter(parameter: &[u8], out: &mut Vec<u8>) {
    if !is_plain_name(parameter) {
        return out.extend_from_slice(mask_for(parameter));
    }
    let value = parameter_value(parameter);
    out.extend_from_slice(&parameter[..parameter.len() - value.len()]);
    if !value.is_empty() {
        let extension = known_extension(value);
        let text = &value[..value.iter().rposition(|&byte| byte != b'=').map_or(0, |last| last + 1)];
        let has_parts = text.iter().any(|byte| matches!(byte, b'/' | b'='));
        out.extend_from_slice(if has_parts { &[MASK; 2] } else { mask_for(&value[..value.len() - extension.len()]) });
        out.extend_from_slice(extension);
    }
}

/// Returns the mask that stands for some text. It is doubled if a rule for a usual kind of file would match the text.
fn mask_for(hidden: &[u8]) -> &'static [u8] {
    let starts_an_extension = |dot: usize| {
        let mut starts = EXTENSION_LENGTHS.filter_map(|length| hidden[dot..].get(..length));
        starts.any(|start| !known_extension(start).is_empty())
    };
    let is_doubled = hidden.starts_with(&[MASK; 2]) || memchr::memchr_iter(b'.', hidden).any(starts_an_extension);
    if is_doubled { &[MASK; 2] } else { &[MASK] }
}

/// Writes one segment of a path, or one parameter of a segment such as `jsessionid=…`. `folders` are the parts before it.
fn push_segment(folders: &[&[u8]], segment: &[u8], out: &mut Vec<u8>) {
    let extension = known_extension(segment);
    let name = &segment[..segment.len() - extension.len()];
    match split_at_equals_sign(name) {
        Some((key, value)) => {
            let is_padding = value.is_empty() || EQUALS_SIGNS.contains(&value);
            if !is_padding && !secret::has_email_address(key) && !secret::has_token(key) {
                out.extend_from_slice(&name[..name.len() - value.len()]);
            }
            out.extend_from_slice(mask_for(value));
        }
        None if secret::has_email_address(name) || secret::is_announced_code(folders, name) => {
            out.extend_from_slice(mask_for(name));
        }
        None if secret::has_token(name) => push_without_token(name, out),
        None => out.extend_from_slice(name),
    }
    out.extend_from_slice(extension);
}

/// Masks the tokens in a name and keeps the words around them, so that `invoice-9f86d081884c` is `invoice-*`.
fn push_without_token(name: &[u8], out: &mut Vec<u8>) {
    let mut masked = name.to_vec();
    for _ in 0..MOST_TOKENS {
        let Some(token) = secret::find_distinct_token(&masked) else { break };
        masked.splice(token, [MASK]);
    }
    // Base64 has `-` and `_` within a token, so such a token reaches from the first odd word to the last.
    if secret::has_token(&masked) {
        let odd_words: Vec<_> =
            secret::words(&masked).filter(|word| !secret::is_plain_word(&masked[word.clone()])).collect();
        if let (Some(first), Some(last)) = (odd_words.first(), odd_words.last()) {
            masked.splice(first.start..last.end, [MASK]);
        }
    }
    if secret::has_token(&masked) { out.push(MASK) } else { out.extend(masked) }
}

/// Returns the part of an IP address that many people share, if the word is a visitor's address.
fn network_of(word: &[u8]) -> Option<String> {
    let word = std::str::from_utf8(word).ok()?;
    let address = word.parse::<IpAddr>().or_else(|_| word.parse::<SocketAddr>().map(|socket| socket.ip())).ok()?;
    Some(match address.to_canonical() {
        // These are the addresses of the site's own proxies.
        IpAddr::V4(address) if address.is_private() || address.is_loopback() => return None,
        IpAddr::V4(address) => address.octets()[..3].iter().map(|part| format!("{part}.")).collect::<String>() + "*",
        IpAddr::V6(address) => {
            address.segments()[..2].iter().map(|part| format!("{part:x}:")).collect::<String>() + "*"
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::url::{resource, text};

    #[track_caller]
    fn assert_masks(cases: &[(&str, &str)]) {
        for (path, expected) in cases {
            assert_eq!(text(&mask(path.as_bytes())), *expected);
        }
    }

    #[test]
    fn a_query_keeps_only_its_names() {
        assert_masks(&[
            ("/reset?mail=a@b.example&empty=&&s3cret", "/reset?mail=*&empty=&&*"),
            ("/p?next=/basket/7&file=jo.pdf&a=1;sort=new&b=am8=", "/p?next=**&file=*.pdf&a=**&b=*"),
            ("/_next/image?url=%2Fjo.JPG&w=640", "/_next/image?url=*.JPG&w=*"),
        ]);
        for query in ["YWxpY2U=", "YWxpY2VzIQ==", "a@b.example=1", "a%40b.example=", "/a/a7f3=1", "9f86d081884c7d65=1"]
        {
            assert_masks(&[(&format!("/reset?{query}"), "/reset?*")]);
        }
    }

    #[test]
    fn a_path_loses_addresses_parameters_and_tokens() {
        assert_masks(&[
            ("/u/jo.doe@mail.example/invoice", "/u/*/invoice"),
            ("/u/jo%40mail.example.pdf", "/u/*.pdf"),
            ("/list;jsessionid=A1?page=2", "/list;jsessionid=*?page=*"),
            ("/go/https%3A%2F%2Fa.example%3Fkey%3Dopen", "/go/https%3A%2F%2Fa.example%3Fkey%3D*"),
            ("/(S(lit3py55t21z5v55vlm25s55))/basket.aspx", "/(S(*))/basket.aspx"),
            ("/d/invoice-9f86d081884c7d65-copy.pdf", "/d/invoice-*-copy.pdf"),
            ("/o/123e4567-e89b-12d3-a456-426614174000/", "/o/*/"),
            ("/t/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJqbyJ9.sxz_Hy-1mKqRtP8vWn3B", "/t/*"),
            ("/u/am9AbWFpbA==", "/u/*"),
            ("/account/verify/483920", "/account/verify/*"),
            ("/verify/email/ZQ3-4F7K", "/verify/email/*"),
            ("/u/jo@%D0%BF%D0%BE.%D1%80%D1%84/", "/u/*/"),
            ("/go/%253Fkey%253Dopen", "/go/%253Fkey%253D*"),
            ("/blog/how-to-brew-mk2-in-2024-9f86d081884c", "/blog/how-to-brew-mk2-in-2024-*"),
            ("/js/jquery.9f86d081884c7d65.js", "/js/jquery.*.js"),
            ("/d/how-to-brew-K2sxz_Hy-1mKqRtP8vWn3B", "/d/how-to-brew-*"),
            ("/sid/aB3x9Q/basket", "/sid/*/basket"),
        ]);
    }

    #[test]
    fn an_ordinary_path_stays_whole() {
        for path in [
            "/",
            "//a//",
            "/p/483920",
            "/@jo/posts",
            "/logo@2x.png",
            "/npm/chart@4.2.0/a.js",
            "/reset/password",
            "/login/step-2",
        ] {
            assert_masks(&[(path, path)]);
        }
    }

    #[test]
    fn masking_again_changes_nothing_and_a_file_keeps_its_kind() {
        let parts =
            "/ / ? & ; = == %3D @ %40 . - * a Ab 7 url= .js .png .pdf mail.example reset 9f86d081884c7d65 %E0 %";
        let parts: Vec<&str> = parts.split(' ').collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50_000 {
            let path: String =
                ["/"].into_iter().chain((0..random.usize(..9)).map(|_| parts[random.usize(..parts.len())])).collect();
            let masked = mask(path.as_bytes());
            assert_eq!(text(&mask(&masked)), text(&masked), "{path}");
            assert_eq!(resource(&masked), resource(path.as_bytes()), "{path}");
        }
    }

    #[test]
    fn a_line_loses_its_addresses_and_values() {
        let line = br#"203.0.113.77:80 2001:db8:1::7 jo@mail.example [203.0.113.7] "GET /a?b=c,d|e#f HTTP/1.1" 200"#;
        assert_eq!(mask_text(line), r#"203.0.113.* 2001:db8:* * [203.0.113.*] "GET /a?b=*#* HTTP/1.1" 200"#);
    }
}
