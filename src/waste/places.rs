//! Finds the places of a site: the folders and single pages that its URLs gather under, such as `/teas/` and `/search`.

use foldhash::HashMap;

use super::Parts;
use super::study::StudiedUrl;
use super::text::{self, Class};
use crate::base::id::{TiSlice, TiVec, id};
use crate::base::simd::Stops;
use crate::base::sort::StableSort;
use crate::url::names;
use crate::url::names::FamilyKind;

/// Folders deeper than this are no places.
const MOST_DEPTH: usize = 4;
/// A place has at least this share of the requests or of the visits.
const LEAST_SHARE: f64 = 0.004;
/// More places than this in one folder are its items, as the categories are in `/collections/`.
const MOST_SIBLINGS: usize = 6;

id! {
    pub(crate) struct PlaceId;
}

impl PlaceId {
    pub(crate) const ROOT: Self = Self(0);
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SitePlace<'s> {
    /// The path without its language. That of a folder ends in `/`.
    pub text: &'s [u8],
    /// Whether it is one page with any query, and not all that starts with its text.
    pub is_page: bool,
    pub parent: Option<PlaceId>,
    /// The number of its segments.
    pub depth: usize,
    /// What its name means, or else the nearest name above it. All below `/api/` is an asset, whatever its name.
    pub kind: Option<FamilyKind>,
    /// Whether its own name is a known one.
    pub is_named: bool,
}

impl<'s> SitePlace<'s> {
    pub(super) fn name(&self) -> &'s [u8] {
        PlaceKey { text: self.text, is_page: self.is_page }.name()
    }
}

pub(crate) struct Places<'s> {
    all: TiVec<PlaceId, SitePlace<'s>>,
    folders: HashMap<&'s [u8], PlaceId>,
    pages: HashMap<&'s [u8], PlaceId>,
    /// The length of the longest text of a place.
    longest: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct PlaceKey<'s> {
    text: &'s [u8],
    is_page: bool,
}

#[derive(Default)]
struct PlaceTraffic<'s> {
    share: f64,
    share_with_query: f64,
    stems: usize,
    last_stem: &'s [u8],
}

impl<'s> Places<'s> {
    /// Finds the places. Where a rule `is_narrowed`, any busy page is one, as the user has chosen to block it.
    pub(super) fn learn(urls: &[StudiedUrl<'s>], is_narrowed: bool) -> Self {
        let mut seen: HashMap<PlaceKey, PlaceTraffic> = HashMap::default();
        for url in urls {
            let stem = url.parts.stem;
            let folders = folders_of(stem).map(|text| PlaceKey { text, is_page: false });
            for key in folders.chain(page_of(stem).map(|text| PlaceKey { text, is_page: true })) {
                let entry = seen.entry(key).or_default();
                entry.share += url.share;
                if url.parts.query.is_some() {
                    entry.share_with_query += url.share;
                }
                // The urls are sorted by path.
                entry.stems += usize::from(std::mem::replace(&mut entry.last_stem, stem) != stem);
            }
        }
        let is_chosen =
            |key: &PlaceKey| is_narrowed && key.is_page && key.folder() == b"/" && text::is_literal(key.name());
        let is_place =
            |key: &PlaceKey, seen: &PlaceTraffic| seen.share >= LEAST_SHARE && (is_chosen(key) || key.is_place(seen));
        let mut fit: Vec<(PlaceKey, f64)> =
            seen.iter().filter(|(key, seen)| is_place(key, seen)).map(|(key, seen)| (*key, seen.share)).collect();
        fit.stable_sort_by_key(|(key, _)| (key.folder(), *key));

        let root = SitePlace { text: b"/", is_page: false, parent: None, depth: 0, kind: None, is_named: false };
        let mut places =
            Self { all: vec![root].into(), folders: HashMap::default(), pages: HashMap::default(), longest: 1 };
        places.folders.insert(root.text, PlaceId::ROOT);
        for siblings in fit.chunk_by(|(a, _), (b, _)| a.folder() == b.folder()) {
            if let Some(&parent) = places.folders.get(siblings[0].0.folder()) {
                places.add_children(parent, siblings);
            }
        }
        places
    }

    fn add_children(&mut self, parent: PlaceId, children: &[(PlaceKey<'s>, f64)]) {
        let mut shares: Vec<f64> = children.iter().map(|(_, share)| *share).collect();
        shares.stable_sort_by(f64::total_cmp);
        let are_items = parent != PlaceId::ROOT && children.len() > MOST_SIBLINGS;
        let above = self.all[parent];
        for &(key, share) in children {
            if are_items && share < 4.0 * shares[shares.len() / 2] && key.kind().is_none() {
                continue;
            }
            let id = self.all.push_and_get_key(SitePlace {
                text: key.text,
                is_page: key.is_page,
                parent: Some(parent),
                depth: above.depth + 1,
                kind: above.kind.filter(|&kind| kind == FamilyKind::Asset).or(key.kind()).or(above.kind),
                is_named: key.kind().is_some(),
            });
            let table = if key.is_page { &mut self.pages } else { &mut self.folders };
            table.insert(key.text, id);
            self.longest = self.longest.max(key.text.len());
        }
    }

    pub(crate) fn all(&self) -> &TiSlice<PlaceId, SitePlace<'s>> {
        &self.all
    }

    /// Returns the narrowest place that a URL is in.
    #[inline]
    pub(crate) fn of(&self, parts: &Parts) -> PlaceId {
        let page = page_of(parts.stem).filter(|page| page.len() <= self.longest).and_then(|page| self.pages.get(page));
        let start = &parts.stem[..parts.stem.len().min(self.longest)];
        let folder = || folders_of(start).map_while(|folder| self.folders.get(folder)).last();
        page.or_else(folder).copied().unwrap_or(PlaceId::ROOT)
    }

    /// Returns whether a place is `outer` or lies below it.
    #[inline]
    pub(super) fn lies_in(&self, place: PlaceId, outer: PlaceId) -> bool {
        self.upwards(place).any(|above| above == outer)
    }

    /// Returns a place, and each that it lies in.
    pub(crate) fn upwards(&self, place: PlaceId) -> impl Iterator<Item = PlaceId> {
        std::iter::successors(Some(place), |&place| self.all[place].parent)
    }
}

#[inline]
fn folders_of(stem: &[u8]) -> impl Iterator<Item = &[u8]> {
    let next_end = |&end: &usize| Some(end + 1 + Stops::at([b'/']).first_in(stem.get(end + 1..)?)?);
    std::iter::successors(next_end(&0), next_end).map(|end| &stem[..=end]).take(MOST_DEPTH)
}

/// Returns the page that a stem names. One that ends in `/` goes with its folder, the home page aside.
#[inline]
fn page_of(stem: &[u8]) -> Option<&[u8]> {
    (stem == b"/" || !stem.ends_with(b"/")).then_some(stem)
}

impl<'s> PlaceKey<'s> {
    /// Returns the folder that it is in.
    fn folder(&self) -> &'s [u8] {
        let last_slash = self.text[..self.text.len() - 1].iter().rposition(|&byte| byte == b'/');
        &self.text[..=last_slash.unwrap_or(0)]
    }

    fn name(&self) -> &'s [u8] {
        let name = &self.text[self.folder().len()..];
        name.strip_suffix(b"/").unwrap_or(name)
    }

    fn kind(&self) -> Option<FamilyKind> {
        names::of_folder(text::without_extension(self.name()))
    }

    /// Returns whether it is a place. One busy article is none, although it has a share and may have pages below it.
    fn is_place(&self, seen: &PlaceTraffic) -> bool {
        let name = self.name();
        if self.text == b"/" || self.kind().is_some() {
            return true;
        }
        if !text::is_literal(name) || !Class::of(name).is_name() {
            return false;
        }
        if text::is_title(name) { seen.stems >= 20 } else { seen.stems >= 3 || seen.share_with_query >= LEAST_SHARE }
    }
}
