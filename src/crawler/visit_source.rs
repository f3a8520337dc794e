//! Tells who sent a visit, and which crawlers that visit depends on. The facts are in `visit_sources.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::base::built_in;
use crate::url;

/// A search engine, an AI assistant, an ad network or a shopping service that sends people to a site.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct VisitSource {
    pub name: String,
    pub kind: VisitSourceKind,
    /// The crawlers that the source's visits depend on. The visits are at risk if any one of them is blocked.
    pub crawlers: Vec<String>,
    key: Option<String>,
    #[serde(default)]
    hosts: Vec<String>,
    #[serde(default)]
    utm_sources: Vec<String>,
    #[serde(default)]
    click_ids: Vec<String>,
    engine: Option<String>,
    basis: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum VisitSourceKind {
    Search,
    Assistant,
    Ads,
    Listings,
}

static SOURCES: LazyLock<Vec<VisitSource>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct SourcesToml {
        source: Vec<VisitSource>,
    }
    built_in::parse::<SourcesToml>(include_str!("visit_sources.toml")).source
});

/// Each click id with the source that adds it.
static CLICK_IDS: LazyLock<Vec<(&[u8], &VisitSource)>> = LazyLock::new(|| {
    SOURCES.iter().flat_map(|source| source.click_ids.iter().map(move |id| (id.as_bytes(), source))).collect()
});

impl VisitSource {
    pub(crate) fn all() -> &'static [Self] {
        &SOURCES
    }

    pub(crate) fn assistants() -> impl Iterator<Item = &'static Self> {
        SOURCES.iter().filter(|source| source.kind == VisitSourceKind::Assistant)
    }

    /// Returns the name under which the table of traffic, and so a snapshot, keeps the source's visits.
    pub(crate) fn key(&self) -> &str {
        self.key.as_ref().unwrap_or(&self.crawlers[0])
    }

    pub(crate) fn with_key(key: &str) -> Option<&'static Self> {
        SOURCES.iter().find(|source| source.key() == key)
    }

    /// Returns the search engine or assistant at a host, which must be in normal form.
    pub(crate) fn at(host: &str) -> Option<&'static Self> {
        let host = host.strip_prefix("www.").or(host.strip_prefix("m.")).unwrap_or(host);
        SOURCES.iter().find(|source| source.hosts.iter().any(|pattern| fits(pattern, host)))
    }

    /// Returns the source of this kind that a value of `utm_source` names.
    pub(crate) fn named_in_campaign(kind: VisitSourceKind, utm_source: &[u8]) -> Option<&'static Self> {
        let value = url::text(utm_source).to_ascii_lowercase();
        let by_name = SOURCES.iter().find(|source| source.utm_sources.contains(&value));
        by_name.or_else(|| Self::at(&value)).filter(|source| source.kind == kind)
    }

    /// Returns the source that adds a parameter of this name to its links.
    #[inline]
    pub(super) fn with_click_id(name: &[u8]) -> Option<&'static Self> {
        CLICK_IDS.iter().find(|(id, _)| *id == name).map(|(_, source)| *source)
    }

    /// Returns whether the source's visits depend on this crawler although it is another service's.
    pub(crate) fn borrows(&self, crawler: &str) -> bool {
        self.basis.is_some() && self.kind != VisitSourceKind::Listings && crawler != self.key()
    }

    /// Returns the network whose ads this search engine shows.
    pub(crate) fn ad_network(&self) -> Option<&'static Self> {
        SOURCES.iter().find(|source| source.engine.as_deref() == Some(self.key()))
    }
}

fn fits(pattern: &str, host: &str) -> bool {
    if let Some(domain) = pattern.strip_prefix("*.") {
        let is_label = |label: &str| label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let is_below = |(label, parent)| is_label(label) && fits(pattern, parent);
        return fits(domain, host) || host.split_once('.').is_some_and(is_below);
    }
    let Some(name) = pattern.strip_suffix('*') else { return pattern == host };
    let Some(ending) = host.strip_prefix(name) else { return false };
    let country = ending.strip_prefix("com.").or(ending.strip_prefix("co.")).unwrap_or(ending);
    country.len() == 2 || matches!(ending, "com" | "cat")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_search_pages_are_engines() {
        for (host, name) in [
            ("www.google.co.uk", Some("Google")),
            ("images.google.com.br", Some("Google")),
            ("news.google.com", Some("Google News")),
            ("www4.bing.com", Some("Bing")),
            ("m.search.naver.com", Some("Naver")),
            ("mail.google.com", None),
            ("mail.yandex.ru", None),
            ("blog.naver.com", None),
            ("google.example", None),
            ("notgoogle.com", None),
            ("www.bing.com.evil.example", None),
        ] {
            assert_eq!(VisitSource::at(host).map(|source| source.name.as_str()), name, "{host}");
        }
    }

    #[test]
    fn a_campaign_names_an_assistant_and_never_an_engine() {
        let named = |value: &str| VisitSource::named_in_campaign(VisitSourceKind::Assistant, value.as_bytes());
        let keys =
            ["ChatGPT.com", "perplexity", "google.com", "google"].map(|value| named(value).map(VisitSource::key));
        assert_eq!(keys, [Some("OAI-SearchBot"), Some("PerplexityBot"), None, None]);
    }

    #[test]
    fn every_crawler_is_in_the_catalogue_and_a_key_has_one_meaning() {
        let catalogue = crate::Catalogue::builtin();
        for source in VisitSource::all() {
            assert!(source.crawlers.iter().all(|name| name == "*" || catalogue.get(name).is_some()), "{source:?}");
            assert_eq!(VisitSource::with_key(source.key()).unwrap().crawlers, source.crawlers);
        }
    }
}
