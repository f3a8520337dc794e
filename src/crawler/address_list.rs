//! One list of addresses as it was given, and which of an operator's published lists it is. The facts about those are
//! in `address_lists.toml`.

use std::net::IpAddr;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use ipnet::IpNet;
use serde::Deserialize;
use serde_json::Value;

use super::Crawler;
use crate::base::built_in;
use crate::base::day::Day;
use crate::base::wording;

/// The content of one file or download.
pub(crate) struct AddressList {
    pub(super) networks: Vec<IpNet>,
    /// The first and the last day on which this is known to have been the published list.
    current: Option<RangeInclusive<Day>>,
}

/// What is known about some lists that an operator publishes.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ListFacts {
    urls: Vec<String>,
    #[serde(default)]
    landmarks: Vec<String>,
    valid_days: Option<u16>,
    #[serde(rename = "sources")]
    _sources: Vec<String>,
}

static FACTS: LazyLock<Vec<ListFacts>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct ListsToml {
        list: Vec<ListFacts>,
    }
    built_in::parse::<ListsToml>(include_str!("address_lists.toml")).list
});

fn facts_of(url: &str) -> Option<&'static ListFacts> {
    FACTS.iter().find(|facts| facts.urls.iter().any(|own| own == url))
}

/// Returns the networks by which a copy of the list at `url` can be recognised.
fn landmarks_of(url: &str) -> Vec<IpNet> {
    let landmarks = facts_of(url).into_iter().flat_map(|facts| &facts.landmarks);
    landmarks.map(|network| network.parse().expect("a test parses the landmarks")).collect()
}

/// Returns the last segment of a list's URL without `.json`, in lower case.
fn short_name(url: &str) -> String {
    url.rsplit('/').next().unwrap_or(url).trim_end_matches(".json").to_lowercase()
}

impl AddressList {
    /// Parses JSON as Google publishes it, or one address or network a line.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let list = if text.trim_start().starts_with('{') {
            let json: Value = serde_json::from_str(text).map_err(|cause| format!("it is not valid JSON: {cause}"))?;
            let prefixes = json["prefixes"].as_array().into_iter().flatten();
            let items = prefixes.flat_map(|prefix| [&prefix["ipv4Prefix"], &prefix["ipv6Prefix"]]);
            let created: Option<Day> = json["creationTime"].as_str().and_then(|time| time.get(..10)?.parse().ok());
            Self { networks: networks(items.filter_map(Value::as_str))?, current: created.map(|day| day..=day) }
        } else {
            let items = text.split(['\n', '\r']).filter_map(|line| line.split('#').next());
            Self { networks: networks(items.filter(|item| !item.trim().is_empty()))?, current: None }
        };
        if list.networks.is_empty() {
            let expected = r#"{"prefixes": [{"ipv4Prefix": "…"}]} or one network a line"#;
            return Err(format!("it holds no addresses; expected {expected}"));
        }
        Ok(list)
    }

    /// Notes that the operator still publishes this list on `today`, however long ago it was made.
    #[cfg(any(feature = "fetch", test))]
    pub(crate) fn downloaded_on(self, today: Day) -> Self {
        let created = self.current.map_or(today, |days| *days.start());
        Self { current: Some(created.min(today)..=today), ..self }
    }

    /// Returns the days for which the list can be relied on, if it has a date and the crawler's addresses change fast.
    pub(super) fn valid_days(&self, crawler: &Crawler) -> Option<RangeInclusive<u16>> {
        let margin = crawler.ip_ranges.iter().filter_map(|url| facts_of(url)?.valid_days).min()?;
        let current = self.current.as_ref()?;
        Some(current.start().number().saturating_sub(margin)..=current.end().number().saturating_add(margin))
    }

    /// Returns which of an operator's `published` lists this one holds, going by its content and its file's name.
    pub(super) fn recognise<'u>(&self, file: &str, published: &[&'u str]) -> Vec<&'u str> {
        let file = wording::file_name(file).to_lowercase();
        let names: Vec<String> =
            published.iter().map(|url| short_name(url)).filter(|name| file.contains(name)).collect();
        // One list's name can be part of another's.
        let is_named = |own: &String| names.iter().filter(|name| name.contains(own)).eq([own]);
        let is_held = |url: &&str| published.len() == 1 || is_named(&short_name(url)) || self.has_landmarks_of(url);
        published.iter().copied().filter(is_held).collect()
    }

    /// Returns whether the list has a network within a landmark. A wider network can span the landmarks of several
    /// lists and hold only one of those lists, so wider ones count only if they cover every landmark.
    fn has_landmarks_of(&self, url: &str) -> bool {
        let landmarks = landmarks_of(url);
        let is_entered = |landmark: &IpNet| self.networks.iter().any(|network| landmark.contains(network));
        let is_covered = |landmark: &IpNet| self.networks.iter().any(|network| network.contains(landmark));
        landmarks.iter().any(is_entered) || (!landmarks.is_empty() && landmarks.iter().all(is_covered))
    }
}

fn networks<'t>(items: impl Iterator<Item = &'t str>) -> Result<Vec<IpNet>, String> {
    let network = |item: &str| {
        let parsed = item.parse::<IpNet>().ok().or_else(|| item.parse::<IpAddr>().ok().map(IpNet::from));
        parsed.ok_or_else(|| format!("`{}` is not an address or a network", wording::shorten(item, 60)))
    };
    items.map(str::trim).map(network).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::crawler::Catalogue;

    #[test]
    fn every_fact_is_about_a_list_of_the_catalogue_and_no_two_lists_share_a_landmark() {
        let catalogue = Catalogue::builtin();
        let mut seen: Vec<IpNet> = Vec::new();
        for url in FACTS.iter().flat_map(|facts| &facts.urls) {
            assert!(catalogue.crawlers().iter().any(|crawler| crawler.ip_ranges.contains(url)), "{url}");
            for landmark in landmarks_of(url) {
                assert!(!seen.iter().any(|other| other.contains(&landmark) || landmark.contains(other)), "{landmark}");
                seen.push(landmark);
            }
        }
    }

    #[test]
    fn a_download_holds_from_its_creation_until_today() {
        let day = |text: &str| text.parse::<Day>().unwrap();
        let catalogue = Catalogue::builtin();
        let dated = r#"{"creationTime": "2026-01-10T09:00:00.000000", "prefixes": [{"ipv4Prefix": "192.0.2.0/24"}]}"#;
        for (text, first) in [(dated, "2026-01-03"), ("192.0.2.0/24", "2026-05-25")] {
            let list = AddressList::parse(text).unwrap().downloaded_on(day("2026-06-01"));
            let valid = list.valid_days(catalogue.get("GPTBot").unwrap());
            assert_eq!(valid, Some(day(first).number()..=day("2026-06-08").number()));
        }
    }
}
