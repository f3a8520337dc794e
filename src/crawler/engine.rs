//! Visits from search results: which engine sent one, and which page it landed on.

use crate::url::{self, Resource};

/// Engines with one domain for each country: the label before the country's ending, and the engine's crawler.
const WORLDWIDE: [(&str, &str); 3] = [("google", "Googlebot"), ("yandex", "YandexBot"), ("bing", "bingbot")];

/// Other engines by host. Those that have no index of their own are judged for the crawler that feeds them.
const HOSTS: [(&str, &str); 17] = [
    ("com.google.android.googlequicksearchbox", "Googlebot"),
    ("startpage.com", "Googlebot"),
    ("search.yahoo.co.jp", "Googlebot"),
    ("cn.bing.com", "bingbot"),
    ("ecosia.org", "bingbot"),
    ("ya.ru", "YandexBot"),
    ("baidu.com", "Baiduspider"),
    ("duckduckgo.com", "DuckDuckBot"),
    ("html.duckduckgo.com", "DuckDuckBot"),
    ("lite.duckduckgo.com", "DuckDuckBot"),
    ("search.yahoo.com", "Slurp"),
    ("search.seznam.cz", "SeznamBot"),
    ("search.naver.com", "Yeti"),
    ("sogou.com", "Sogou web spider"),
    ("mojeek.com", "MojeekBot"),
    ("petalsearch.com", "PetalBot"),
    ("encrypted.google.com", "Googlebot"),
];

/// Parameters that mark a paid click.
const PAID: [&[u8]; 5] = [b"gclid", b"msclkid", b"gbraid", b"wbraid", b"yclid"];

/// The name of the crawler whose search engine lives at this host.
pub(crate) fn crawler_behind(host: &str) -> Option<&'static str> {
    let host = host.strip_prefix("www.").or(host.strip_prefix("m.")).unwrap_or(host);
    let host = if host.ends_with(".search.yahoo.com") { "search.yahoo.com" } else { host };
    let worldwide = || {
        let (label, ending) = host.split_once('.')?;
        let country = ending.strip_prefix("com.").or(ending.strip_prefix("co.")).unwrap_or(ending);
        WORLDWIDE.iter().find(|(name, _)| *name == label && (country.len() == 2 || matches!(ending, "com" | "cat")))
    };
    HOSTS.iter().find(|(name, _)| *name == host).or_else(worldwide).map(|(_, crawler)| *crawler)
}

/// The page that a visit from a search engine landed on, without tracking parameters.
/// It is `None` for a paid click, and for anything that is not a page.
pub(crate) fn landing_path<'p>(path: &'p [u8], buffer: &'p mut Vec<u8>) -> Option<&'p [u8]> {
    if url::resource(path) != Resource::Page {
        return None;
    }
    let (stem, Some(query)) = url::stem_and_query(path) else { return Some(path) };
    buffer.clear();
    buffer.extend_from_slice(stem);
    for parameter in url::parameters(query) {
        let name = url::parameter_name(parameter);
        if PAID.contains(&name) {
            return None;
        }
        if !name.starts_with(b"utm_") && name != b"srsltid" {
            buffer.push(if buffer.len() == stem.len() { b'?' } else { b'&' });
            buffer.extend_from_slice(parameter);
        }
    }
    Some(buffer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_search_pages_are_engines() {
        let hosts = [
            "www.google.co.uk",
            "google.com.br",
            "uk.search.yahoo.com",
            "mail.google.com",
            "google.example",
            "notgoogle.com",
        ];
        assert_eq!(hosts.map(crawler_behind), [Some("Googlebot"), Some("Googlebot"), Some("Slurp"), None, None, None]);
    }

    #[test]
    fn every_engine_names_a_crawler_of_the_catalogue() {
        let catalogue = crate::Catalogue::builtin();
        assert!(WORLDWIDE.iter().chain(&HOSTS).all(|(_, crawler)| catalogue.get(crawler).is_some()));
    }

    #[test]
    fn tracking_comes_off_and_paid_clicks_are_no_landings() {
        let landing = |path: &str| landing_path(path.as_bytes(), &mut Vec::new()).map(url::text);
        assert_eq!(landing("/a?utm_source=x&page=2&srsltid=y").as_deref(), Some("/a?page=2"));
        assert_eq!(landing("/a?srsltid=y").as_deref(), Some("/a"));
        assert_eq!([landing("/a?page=2&gclid=1"), landing("/a.PNG")], [None, None]);
    }
}
