//! Turns a URL's bytes into a host and an encoded path, and splits that path into its parts.
//!
//! A *path* here is path plus query, as rules see it: it starts with `/`, has no fragment, holds only printable
//! ASCII, and its escapes are in upper case.

mod ambiguity;
mod locale;
mod mask;
pub(crate) mod names;
mod needle;
mod paging;
mod resource;
mod secret;

use std::net::{IpAddr, SocketAddr};

pub(crate) use ambiguity::{Ambiguity, has_plus_in_stem, may_lack_final_slash, with_final_slash, without_final_slash};
pub(crate) use locale::is_locale;
pub(crate) use mask::{MASK, is_plain_name, mask, mask_text};
use memchr::memchr;
pub(crate) use needle::{Needle, UrlMatch};
pub(crate) use paging::{first_page, without_numbered_folder};
use percent_encoding::percent_encode_byte;
pub(crate) use resource::{
    Resource, is_data_endpoint, is_sitemap, known_extension, names_a_sitemap, resource, resource_of_parts,
};
pub(crate) use secret::{has_token, holds_a_secret};

use crate::base::simd::{self, Stops};
use crate::base::wording;

pub(crate) const ROBOTS_TXT: &[u8] = b"/robots.txt";

/// The bytes that encoding may change.
pub(crate) const NOT_ENCODED: Stops<2> = Stops::at([b'%', b'#']).or_below(b'!');

/// Splits a URL into its authority (empty if there is none) and the rest.
#[inline]
pub(crate) fn split(url: &[u8]) -> (&[u8], &[u8]) {
    if url.first() == Some(&b'/') {
        return (b"", url);
    }
    let url = without_scheme(url).unwrap_or(url);
    url.split_at(Stops::at(*b"/?;#").first_in(url).unwrap_or(url.len()))
}

/// Returns what follows `scheme://`, if the text starts with one.
#[inline(always)]
pub(crate) fn without_scheme(url: &[u8]) -> Option<&[u8]> {
    if let Some(rest) = url.strip_prefix(b"https://").or_else(|| url.strip_prefix(b"http://")) {
        return Some(rest);
    }
    let length = url.iter().take_while(|byte| byte.is_ascii_alphabetic() || **byte == b'-').count();
    url[length..].strip_prefix(b"://").filter(|_| length > 0)
}

/// Returns whether what follows the authority is a path already, so that [`encode`] would only copy it.
#[inline]
pub(crate) fn is_encoded(rest: &[u8]) -> bool {
    rest.first() == Some(&b'/') && needs_no_encoding(rest)
}

/// Returns true only if a text has no fragment, no byte that needs an escape, and no escape in lower case.
#[inline(always)]
pub(crate) fn needs_no_encoding(text: &[u8]) -> bool {
    !NOT_ENCODED.any_in(text) || has_only_proper_escapes(text)
}

fn has_only_proper_escapes(text: &[u8]) -> bool {
    let faults = |block: &[u8; 16]| {
        let escapes = Stops::at([b'%']).in_block(block);
        let digits = escapes << 1 | escapes << 2;
        Stops::at([b'#']).or_below(b'!').in_block(block) | digits & simd::within(block, b'a'..=b'f')
    };
    let Some(last) = text.last_chunk() else {
        let mut padded = [b'/'; 16];
        padded[..text.len()].copy_from_slice(text);
        return faults(&padded) == 0;
    };
    let mut found = faults(last);
    let mut rest = text;
    while let Some(block) = rest.first_chunk() {
        found |= faults(block);
        // The blocks overlap, so that each escape lies wholly in one.
        rest = &rest[14..];
    }
    found == 0
}

/// Appends the path for what follows a URL's authority.
pub(crate) fn encode(rest: &[u8], path: &mut Vec<u8>) {
    if rest.first() != Some(&b'/') {
        path.push(b'/');
    }
    escape(&rest[..memchr(b'#', rest).unwrap_or(rest.len())], first_unprintable, path);
}

pub(crate) fn path_of(url: &[u8]) -> Vec<u8> {
    let mut path = Vec::with_capacity(url.len() + 1);
    encode(split(url).1, &mut path);
    path
}

/// Returns the path of a URL as a person types or pastes it: perhaps in quotes, and perhaps with no scheme, no host or
/// no leading slash. Its first part is a host only if it [reads as one](is_domain).
pub(crate) fn typed_path(url: &str) -> Vec<u8> {
    const MORE_FILES: [&str; 9] = [".action", ".ashx", ".atom", ".cfm", ".cgi", ".jsf", ".phtml", ".rss", ".shtml"];
    const QUOTES: [(char, char); 6] = [('"', '"'), ('\'', '\''), ('<', '>'), ('`', '`'), ('“', '”'), ('‘', '’')];
    let url =
        url.trim_start_matches(|letter: char| letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}'));
    let unquoted = QUOTES.iter().find_map(|&(open, close)| url.trim_end().strip_prefix(open)?.strip_suffix(close));
    let url = unquoted.unwrap_or(url).as_bytes();
    if let Some(rest) = [&b"https:"[..], b"http:"].iter().find_map(|scheme| url.strip_prefix(*scheme)) {
        // A slash too few after the scheme is a common slip.
        return path_of(
            &[b"https://", &rest[rest.iter().take(2).take_while(|&&byte| byte == b'/').count()..]].concat(),
        );
    }
    let first_part = split(url).0;
    let is_address = |text: &str| text.parse::<IpAddr>().is_ok() || text.parse::<SocketAddr>().is_ok();
    let is_file = !known_extension(first_part).is_empty()
        || MORE_FILES.iter().any(|ending| first_part.ends_with(ending.as_bytes()));
    let is_host = (is_domain(first_part) && !is_file) || is_address(&text(first_part));
    if first_part.is_empty() || without_scheme(url).is_some() || is_host {
        return path_of(url);
    }
    path_of(&[b"/", url.strip_prefix(b"./").unwrap_or(url)].concat())
}

/// Returns a URL's authority, made printable, followed by its path.
#[inline(never)]
pub(crate) fn host_and_path<'a>(url: &'a [u8], buffer: &'a mut Vec<u8>) -> &'a [u8] {
    let (authority, rest) = split(url);
    let both = &url[url.len() - rest.len() - authority.len()..];
    if rest.starts_with(b"/") && needs_no_encoding(both) {
        return both;
    }
    buffer.clear();
    buffer.extend(authority.iter().map(|&byte| if byte.is_ascii_graphic() { byte } else { b'_' }));
    encode(rest, buffer);
    buffer
}

/// Returns a rule's value as it is compared. Unlike in a URL, spaces and control bytes stay, and so can never match.
pub(crate) fn encode_pattern(value: &[u8]) -> String {
    let mut pattern = Vec::with_capacity(value.len());
    escape(value, |text| text.iter().position(|byte| !byte.is_ascii()), &mut pattern);
    text(&pattern)
}

fn first_unprintable(text: &[u8]) -> Option<usize> {
    Stops::at([]).or_below(b'!').first_in(text)
}

/// Appends a text with its escapes in upper case, and with an escape for each byte that `next_to_escape` finds.
fn escape(mut raw: &[u8], next_to_escape: impl Fn(&[u8]) -> Option<usize>, out: &mut Vec<u8>) {
    let start = out.len();
    while let Some(at) = next_to_escape(raw) {
        out.extend_from_slice(&raw[..at]);
        out.extend_from_slice(percent_encode_byte(raw[at]).as_bytes());
        raw = &raw[at + 1..];
    }
    out.extend_from_slice(raw);
    let mut rest = &mut out[start..];
    while let Some((first, after)) = rest.split_first_mut() {
        if *first == b'%'
            && let Some(digits) = after.first_chunk_mut::<2>()
            && digits.iter().all(u8::is_ascii_hexdigit)
        {
            digits.make_ascii_uppercase();
        }
        rest = after;
    }
}

pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Returns a host as it is compared and shown: printable, in lower case, with no user and no default port. A whole URL
/// may be given.
pub(crate) fn host(authority: &[u8]) -> String {
    let authority = split(authority.trim_ascii()).0;
    let name = authority.rsplit(|&byte| byte == b'@').next().unwrap_or_default();
    let name = [&b":443"[..], b":80", b":"].iter().find_map(|port| name.strip_suffix(*port)).unwrap_or(name);
    let mut encoded = Vec::new();
    escape(name.strip_suffix(b".").unwrap_or(name), first_unprintable, &mut encoded);
    text(&encoded).to_ascii_lowercase()
}

/// Returns whether the text reads as a domain name, with or without a port, rather than as a file name or a word.
pub(crate) fn is_domain(authority: &[u8]) -> bool {
    let mut parts = authority.splitn(2, |&byte| byte == b':');
    let name = parts.next().unwrap_or_default();
    let port = parts.next().unwrap_or_default();
    let Some(dot) = name.iter().rposition(|&byte| byte == b'.') else { return name == b"localhost" };
    let ending = &name[dot + 1..];
    const FILES: [&str; 12] = ["html", "htm", "php", "asp", "aspx", "jsp", "pdf", "txt", "xml", "csv", "log", "gz"];
    dot > 0
        && ending.len() >= 2
        && ending[0].is_ascii_alphabetic()
        && port.iter().all(u8::is_ascii_digit)
        && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'_' | 0x80..))
        && !FILES.iter().any(|file| ending.eq_ignore_ascii_case(file.as_bytes()))
        && resource(name) == Resource::Page
}

/// Returns whether a [`host`] can be reached only from its own computer or network.
pub(crate) fn is_private_host(host: &str) -> bool {
    const ENDINGS: [&str; 6] = [".localhost", ".local", ".internal", ".lan", ".test", ".home.arpa"];
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    match name.trim_matches(['[', ']']).parse() {
        Ok(IpAddr::V4(address)) => {
            address.is_loopback() || address.is_private() || address.is_link_local() || address.is_unspecified()
        }
        Ok(IpAddr::V6(address)) => address.is_loopback() || address.is_unique_local() || address.is_unspecified(),
        Err(_) => !name.contains('.') || ENDINGS.iter().any(|ending| name.ends_with(ending)),
    }
}

/// Returns a URL as people read it, with its letters in place of their escapes. One that is not UTF-8 stays as it is.
pub(crate) fn decoded(url: &str) -> String {
    wording::printable(&percent_encoding::percent_decode_str(url).decode_utf8().unwrap_or(url.into()))
}

/// Returns whether the path is `/robots.txt`, which no rule can block.
#[inline(always)]
pub(crate) fn is_robots_txt(path: &[u8]) -> bool {
    matches!(path.strip_prefix(ROBOTS_TXT), Some([] | [b'?', ..]))
}

#[inline(always)]
pub(crate) fn has_query(path: &[u8]) -> bool {
    Stops::at([b'?']).any_in(path)
}

/// Returns the part before the first `?`, and the part after it.
#[inline]
pub(crate) fn stem_and_query(path: &[u8]) -> (&[u8], Option<&[u8]>) {
    match Stops::at([b'?']).first_in(path) {
        Some(at) => (&path[..at], Some(&path[at + 1..])),
        None => (path, None),
    }
}

/// Returns the first folder of a stem, such as `/c/`, or `/` for a page at the top.
pub(crate) fn folder(stem: &[u8]) -> &[u8] {
    &stem[..stem.iter().skip(1).position(|&byte| byte == b'/').map_or(1, |at| at + 2).min(stem.len())]
}

#[inline]
pub(crate) fn parameters(query: &[u8]) -> impl Iterator<Item = &[u8]> {
    Stops::at([b'&']).split(query)
}

#[inline]
pub(crate) fn parameter_name(parameter: &[u8]) -> &[u8] {
    &parameter[..Stops::at([b'=']).first_in(parameter).unwrap_or(parameter.len())]
}

/// Returns the value in `name=value`, which is empty if there is no `=`.
pub(crate) fn parameter_value(parameter: &[u8]) -> &[u8] {
    parameter.get(parameter_name(parameter).len() + 1..).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_becomes_the_path_that_rules_see() {
        for (url, path) in [
            ("https://shop.example", "/"),
            ("HTTP://shop.example?a=1#top", "/?a=1"),
            ("shop.example/a b", "/a%20b"),
            ("//a/b", "//a/b"),
            ("/gr%c3%b6ßen%zz%", "/gr%C3%B6%C3%9Fen%zz%"),
            ("/a?", "/a?"),
        ] {
            assert_eq!(text(&path_of(url.as_bytes())), path);
            assert!(!is_encoded(url.as_bytes()) || url == path);
        }
    }

    #[test]
    fn a_text_that_is_said_to_need_no_encoding_is_not_changed_by_it() {
        let mut random = fastrand::Rng::with_seed(1);
        let parts = ["a", "/long-name", "%2F", "%D0%B0", "%D0%B0", "%", "F", "%2f", "%e9", "#", " ", "é"];
        let mut unchanged = 0;
        for _ in 0..20_000 {
            let usual = random.usize(5..=parts.len());
            let path = (0..random.usize(..12)).fold("/".to_string(), |path, _| path + parts[random.usize(..usual)]);
            if is_encoded(path.as_bytes()) {
                assert_eq!(text(&path_of(path.as_bytes())), path);
                unchanged += usize::from(path.contains('%'));
            }
        }
        assert!(unchanged > 2000);
    }

    #[test]
    fn hosts_lose_their_case_and_default_port() {
        let hosts = ["Shop.Example:443", "me@shop.example.", "https://shop.example:80/", "shop.example:8080"];
        assert_eq!(
            hosts.map(|name| host(name.as_bytes())),
            ["shop.example", "shop.example", "shop.example", "shop.example:8080"]
        );
    }
}
