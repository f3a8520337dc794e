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
    Resource, is_data_endpoint, is_sitemap, known_extension, may_be_file_or_have_query, resource,
};
pub(crate) use secret::{has_token, holds_a_secret};

use crate::base::simd::Stops;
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
#[inline]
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
    let has_odd_byte = NOT_ENCODED
        .any_in(rest)
        .unwrap_or_else(|| rest.iter().any(|byte| !byte.is_ascii_graphic() || matches!(byte, b'%' | b'#')));
    rest.first() == Some(&b'/') && !has_odd_byte
}

/// Appends the path for what follows a URL's authority.
pub(crate) fn encode(rest: &[u8], path: &mut Vec<u8>) {
    if is_encoded(rest) {
        return path.extend_from_slice(rest);
    }
    if rest.first() != Some(&b'/') {
        path.push(b'/');
    }
    escape(&rest[..memchr(b'#', rest).unwrap_or(rest.len())], |byte| !byte.is_ascii_graphic(), path);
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
pub(crate) fn host_and_path<'a>(url: &'a [u8], buffer: &'a mut Vec<u8>) -> &'a [u8] {
    let (authority, rest) = split(url);
    let both = &url[url.len() - rest.len() - authority.len()..];
    if rest.starts_with(b"/") && is_plain(both) {
        return both;
    }
    buffer.clear();
    buffer.extend(authority.iter().map(|&byte| if byte.is_ascii_graphic() { byte } else { b'_' }));
    encode(rest, buffer);
    buffer
}

/// Returns whether a URL of at least 16 bytes has no byte that [`host_and_path`] may change.
#[inline(always)]
pub(crate) fn is_plain(url: &[u8]) -> bool {
    NOT_ENCODED.any_in(url) == Some(false)
}

/// Returns a rule's value as it is compared. Unlike in a URL, spaces and control bytes stay, and so can never match.
pub(crate) fn encode_pattern(value: &[u8]) -> String {
    let mut pattern = Vec::with_capacity(value.len());
    escape(value, |byte| !byte.is_ascii(), &mut pattern);
    text(&pattern)
}

fn escape(mut raw: &[u8], needs_escape: impl Fn(u8) -> bool, out: &mut Vec<u8>) {
    while let Some(at) = raw.iter().position(|&byte| byte == b'%' || needs_escape(byte)) {
        out.extend_from_slice(&raw[..at]);
        raw = match &raw[at..] {
            [b'%', high, low, rest @ ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                out.extend([b'%', high.to_ascii_uppercase(), low.to_ascii_uppercase()]);
                rest
            }
            [b'%', rest @ ..] => {
                out.push(b'%');
                rest
            }
            _ => {
                out.extend_from_slice(percent_encode_byte(raw[at]).as_bytes());
                &raw[at + 1..]
            }
        };
    }
    out.extend_from_slice(raw);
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
    escape(name.strip_suffix(b".").unwrap_or(name), |byte| !byte.is_ascii_graphic(), &mut encoded);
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
pub(crate) fn is_robots_txt(path: &[u8]) -> bool {
    matches!(path.strip_prefix(ROBOTS_TXT), Some([] | [b'?', ..]))
}

#[inline(always)]
pub(crate) fn has_query(path: &[u8]) -> bool {
    Stops::at([b'?']).any_in(path).unwrap_or_else(|| stem_and_query(path).1.is_some())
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

pub(crate) fn parameters(query: &[u8]) -> impl Iterator<Item = &[u8]> {
    query.split(|&byte| byte == b'&')
}

pub(crate) fn parameter_name(parameter: &[u8]) -> &[u8] {
    parameter.split(|&byte| byte == b'=').next().unwrap_or_default()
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
    fn hosts_lose_their_case_and_default_port() {
        let hosts = ["Shop.Example:443", "me@shop.example.", "https://shop.example:80/", "shop.example:8080"];
        assert_eq!(
            hosts.map(|name| host(name.as_bytes())),
            ["shop.example", "shop.example", "shop.example", "shop.example:8080"]
        );
    }
}
