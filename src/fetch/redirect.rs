//! Finds where a redirect leads. Servers send spaces, brackets and raw UTF-8, which strict parsers of URIs refuse.

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};
use ureq::http::Uri;

/// The characters that a request line cannot hold as they are.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');

/// Resolves a `Location` header against the address that sent it. Only a location with no host keeps that one's login.
pub(super) fn target(from: &Uri, location: &[u8]) -> Option<Uri> {
    if location.is_empty() {
        return None;
    }
    let location = percent_encode(location, ESCAPED).to_string();
    let location = location.split('#').next()?;
    let (path, query) = location.split_at(location.find('?').unwrap_or(location.len()));
    let (scheme, path) = match path.split_once(':') {
        Some((scheme, rest)) if !scheme.contains('/') => (scheme, Some(rest).filter(|rest| rest.starts_with("//"))?),
        _ => (from.scheme_str()?, path),
    };
    let (authority, path) = match path.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
        None if path.is_empty() => (from.authority()?.as_str(), from.path()),
        None if path.starts_with('/') => (from.authority()?.as_str(), path),
        None => (from.authority()?.as_str(), &*format!("{}/{path}", from.path().rsplit_once('/')?.0)),
    };
    format!("{scheme}://{authority}/{}{query}", without_dots(path)).parse().ok()
}

/// Returns a path without its first slash, and with its `.` and `..` segments applied.
fn without_dots(path: &str) -> String {
    let mut segments = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    if path.ends_with("/.") || path.ends_with("/..") {
        segments.push("");
    }
    segments.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_is_resolved_against_the_address_that_sent_it() {
        let from: Uri = "http://ci:pass@shop.example/a/b/robots.txt?v=1".parse().unwrap();
        for (location, expected) in [
            ("https://www.shop.example", Some("https://www.shop.example/")),
            ("//cdn.example/x/../robots.txt#top", Some("http://cdn.example/robots.txt")),
            (
                "/go?to=https://a.example/../b&c[]=1",
                Some("http://ci:pass@shop.example/go?to=https://a.example/../b&c[]=1"),
            ),
            ("../grün tee.txt", Some("http://ci:pass@shop.example/a/gr%C3%BCn%20tee.txt")),
            ("./c/..", Some("http://ci:pass@shop.example/a/b/")),
            ("?v=2", Some("http://ci:pass@shop.example/a/b/robots.txt?v=2")),
            ("mailto:ci@shop.example", None),
            ("", None),
        ] {
            let found = target(&from, location.as_bytes()).map(|address| address.to_string());
            assert_eq!(found.as_deref(), expected, "{location}");
        }
    }
}
