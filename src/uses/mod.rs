//! The table of uses: what a site gets from being crawled, what shows that in a log, and which crawlers it depends on.
//!
//! The rows are in `uses.toml`, whose head explains each key. `project/dependencies.rs` prepares them for some traffic.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::base::built_in;
use crate::base::id::{TiSlice, id};
use crate::crawler::{Crawler, Purpose};
use crate::finding::Code;
use crate::finding::fact::UseWording;
use crate::report::Check;
use crate::traffic::Visit;
use crate::url;

/// A sliver is less than one in this many of a use's requests and visits on its host.
const SLIVER_ONE_IN: u64 = 100;
/// This many visits, fetches or URLs can be chance.
const MOST_STRAYS: u64 = 2;
/// More requests than this can be a page that matters, however large the site is.
const MOST_FEW_REQUESTS: u64 = 10;

id! {
    #[derive(Serialize, Deserialize)]
    pub(crate) struct UseId;
}

/// One thing that a site gets from being crawled.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Use {
    pub code: Code,
    pub check: Check,
    sliver: Sliver,
    #[serde(default)]
    pub counts: Counted,
    #[serde(default)]
    pub among_landings: bool,
    #[serde(default)]
    pub only_new: bool,
    #[serde(default)]
    instead: BTreeMap<String, String>,
    #[serde(rename = "sign")]
    pub signs: Vec<UseSign>,
    pub words: UseWording,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Sliver {
    None,
    Few,
    Strays,
}

/// Whose requests for a URL measure its use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Counted {
    /// The visits and fetches that show the use.
    #[default]
    ThoseThatShowIt,
    /// All successful requests.
    Anyones,
}

/// Something in a log or an export that shows a URL to have a use.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct UseSign {
    pub by: ShownBy,
    #[serde(default)]
    from: Vec<String>,
    #[serde(default)]
    not_from: Vec<String>,
    pub needs: Option<Vec<String>>,
    #[serde(default)]
    urls: Vec<UrlKind>,
    #[serde(default)]
    paths: Vec<String>,
    #[serde(default)]
    not_paths: Vec<String>,
    #[serde(default)]
    pub redirects: bool,
    pub only_if: Option<Condition>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ShownBy {
    Visit(Visit),
    Fetch(CrawlerList),
    AnyFetch,
    Load,
    Crawl,
    Noindex,
}

/// What else must be true of a URL for a sign to count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Condition {
    /// The URL has no landing or AI visit. That leaves out a page that only redirects to itself, as from http to https.
    NotVisitedDirectly,
    /// The URL names no basket, checkout or login, or it has visits.
    NoBasketOrLogin,
    /// The URL has a query, and one of the crawlers that the sign depends on requested it.
    CrawledWithQuery,
    /// A page that stays crawlable, and is no basket or login, needs the URL to render.
    OpenPageRendersIt,
    /// Such a page loads the URL. If the log shows no page for it, as for a sitemap, the crawler's engine must not be
    /// shut out of the whole site.
    ServesAnOpenPage,
}

/// What a URL is, as far as its name and its traffic show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum UrlKind {
    Page,
    Image,
    Video,
    Sitemap,
    /// A stylesheet, a script, a `.json` or `.wasm` file, a font or a source map.
    Asset,
    /// A URL that is named like a page, in a place where sites serve their data, such as `/api/`.
    Endpoint,
}

impl UrlKind {
    pub(crate) fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// Some crawlers, each given by its purpose or by its name.
#[derive(Debug, Deserialize)]
pub(crate) struct CrawlerList(Vec<PurposeOrName>);

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum PurposeOrName {
    Purpose(Purpose),
    Name(String),
}

impl CrawlerList {
    pub(crate) fn has(&self, crawler: &Crawler) -> bool {
        self.0.iter().any(|entry| match entry {
            PurposeOrName::Purpose(purpose) => *purpose == crawler.purpose,
            PurposeOrName::Name(name) => *name == crawler.name,
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UsesToml {
    gives_nothing_back: CrawlerList,
    baskets_and_logins: Vec<String>,
    #[serde(rename = "use")]
    uses: Vec<Use>,
}

static TABLE: LazyLock<UsesToml> = LazyLock::new(|| built_in::parse(include_str!("uses.toml")));

pub(crate) fn all() -> &'static TiSlice<UseId, Use> {
    TiSlice::from_ref(&TABLE.uses)
}

/// Returns the use whose harm has this code, if there is one.
pub(crate) fn with_code(code: Code) -> Option<(UseId, &'static Use)> {
    all().iter_enumerated().find(|(_, row)| row.code == code)
}

/// Returns whether blocking a crawler is known to cost a site nothing.
pub(crate) fn gives_nothing_back(crawler: &Crawler) -> bool {
    TABLE.gives_nothing_back.has(crawler)
}

/// Returns whether a page is itself a basket, a checkout or a login. A page further down in such a folder need not be, as
/// in a shop for baskets, and a query can name the next page.
pub(crate) fn is_basket_or_login(page: &[u8]) -> bool {
    let (stem, _) = url::stem_and_query(page);
    stem.rsplit(|&byte| byte == b'/').find(|name| !name.is_empty()).is_some_and(mentions_a_basket_or_login)
}

/// Returns whether any part of a path names a basket, a checkout or a login.
pub(crate) fn mentions_a_basket_or_login(path: &[u8]) -> bool {
    let is_listed =
        |word: &[u8]| TABLE.baskets_and_logins.iter().any(|name| name.as_bytes().eq_ignore_ascii_case(word));
    path.split(|byte| matches!(byte, b'/' | b'.' | b'?' | b'&' | b'=')).any(is_listed)
}

/// Returns whether each page that a crawler fetches has a use by that alone, as one that a link preview fetches does.
pub(crate) fn is_shown_by_each_fetch(crawler: &Crawler) -> bool {
    let mut signs = all().iter().flat_map(|row| &row.signs).filter(|sign| sign.holds_for_every_page());
    signs.any(|sign| matches!(&sign.by, ShownBy::Fetch(list) if list.has(crawler)))
}

/// Returns whether a service that has `all` URLs on a host loses most of them, and too many to be chance.
pub(crate) fn is_most_of_a_service(lost: u64, all: u64) -> bool {
    lost > MOST_STRAYS && lost > all / 2
}

/// How much of a use some URLs have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct UseAmount {
    /// The visits or clicks.
    pub visits: u64,
    /// The requests that measure the use, which include its visits.
    pub requests: u64,
}

impl std::ops::AddAssign for UseAmount {
    #[inline]
    fn add_assign(&mut self, more: Self) {
        self.visits = self.visits.saturating_add(more.visits);
        self.requests = self.requests.saturating_add(more.requests);
    }
}

impl Use {
    /// Returns whether nothing but visits shows the use.
    pub(crate) fn has_only_visits(&self) -> bool {
        self.signs.iter().all(|sign| matches!(sign.by, ShownBy::Visit(_)))
    }

    /// Returns whether the use's visits count as landings.
    pub(crate) fn has_landings(&self) -> bool {
        self.visit_kinds().any(|kind| kind == Visit::Landing)
    }

    /// Returns the kinds of visit that show the use.
    pub(crate) fn visit_kinds(&self) -> impl Iterator<Item = Visit> {
        self.signs.iter().filter_map(|sign| if let ShownBy::Visit(kind) = sign.by { Some(kind) } else { None })
    }

    /// Returns the name of the crawler that serves this use for the engine of the crawler with this name.
    pub(crate) fn crawler_for<'n>(&'n self, name: &'n str) -> &'n str {
        self.instead.get(name).map_or(name, String::as_str)
    }

    /// Returns the name of the crawler that reads pages for the engine of the crawler with this name.
    pub(crate) fn page_reader_for<'n>(&'n self, name: &'n str) -> &'n str {
        self.instead.iter().find(|(_, own)| *own == name).map_or(name, |(reader, _)| reader)
    }

    /// Returns whether losing `part` of `all` that a host has of this use is too little for a warning.
    pub(crate) fn is_sliver(&self, part: UseAmount, all: UseAmount) -> bool {
        let is_small = |part: u64, all: u64| part == 0 || part.saturating_mul(SLIVER_ONE_IN) < all;
        let is_small = is_small(part.requests, all.requests) && is_small(part.visits, all.visits);
        match self.sliver {
            Sliver::None => false,
            Sliver::Few => is_small && part.visits <= MOST_STRAYS && part.requests <= MOST_FEW_REQUESTS,
            Sliver::Strays => is_small || part.requests <= MOST_STRAYS,
        }
    }
}

impl UseSign {
    /// Returns whether visits of this kind, from the source with this key, show the sign.
    pub(crate) fn is_shown_by_visits(&self, visit: Visit, key: &String) -> bool {
        matches!(self.by, ShownBy::Visit(own) if own == visit)
            && (self.from.is_empty() || self.from.contains(key))
            && !self.not_from.contains(key)
    }

    pub(crate) fn is_a_fetch(&self) -> bool {
        matches!(self.by, ShownBy::Fetch(_))
    }

    /// Returns the [bits](UrlKind::bit) of the kinds of URL that the sign holds for.
    pub(crate) fn kinds(&self) -> u8 {
        self.urls.iter().map(|kind| kind.bit()).reduce(|all, bit| all | bit).unwrap_or(u8::MAX)
    }

    fn holds_for_every_page(&self) -> bool {
        self.kinds() & UrlKind::Page.bit() != 0
            && self.paths.is_empty()
            && self.not_paths.is_empty()
            && self.only_if.is_none()
    }

    #[inline]
    pub(crate) fn holds_for(&self, path: &[u8]) -> bool {
        // The test of one byte comes first, as it rules most paths out.
        let is_within = |place: &String| {
            matches!(path.get(place.len()), None | Some(b'/' | b'?' | b'.')) && path.starts_with(place.as_bytes())
        };
        (self.paths.is_empty() || self.paths.iter().any(is_within)) && !self.not_paths.iter().any(is_within)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::crawler::{Catalogue, VisitSource};

    #[test]
    fn every_crawler_and_source_in_the_table_is_known() {
        let catalogue = Catalogue::builtin();
        let signs = || all().iter().flat_map(|row| &row.signs);
        let lists = signs().filter_map(|sign| if let ShownBy::Fetch(list) = &sign.by { Some(list) } else { None });
        let listed = lists.chain([&TABLE.gives_nothing_back]).flat_map(|list| &list.0);
        let listed = listed.filter_map(|entry| if let PurposeOrName::Name(name) = entry { Some(name) } else { None });
        let replaced = all().iter().flat_map(|row| row.instead.keys().chain(row.instead.values()));
        for name in listed.chain(replaced).chain(signs().flat_map(|sign| sign.needs.iter().flatten())) {
            assert_eq!(catalogue.get(name).map(|crawler| &crawler.name), Some(name));
        }
        for key in signs().flat_map(|sign| sign.from.iter().chain(&sign.not_from)) {
            assert!(VisitSource::with_key(key).is_some(), "{key}");
        }
    }
}
