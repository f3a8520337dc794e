//! Tells what a URL is by its stem, and by where else on the site its segments stand.

use foldhash::{HashMap, HashSet};

use super::Parts;
use super::marks::{self, JOINERS};
use super::study::StudiedUrl;
use super::text::{self, Class};
use crate::url::names::FamilyKind;

/// A segment that stands in this many folders is a value, and no title.
const LEAST_FOLDERS: usize = 3;
const DOCUMENTS: [&[u8]; 6] = [b".pdf", b".doc", b".docx", b".xls", b".xlsx", b".pptx"];

pub(super) struct Segments<'s> {
    /// The last segment of each page of value, with that page's stem.
    titles: HashMap<&'s [u8], &'s [u8]>,
    /// The stems of those pages, each without its extension or its final slash.
    bare_stems: HashSet<&'s [u8]>,
    /// The names that stand in several folders, as the values of filters do.
    roaming: HashSet<&'s [u8]>,
}

impl<'s> Segments<'s> {
    pub(super) fn new(specimens: &[StudiedUrl<'s>]) -> Self {
        let valued = specimens.iter().filter(|specimen| specimen.is_valued_page());
        let bare_stems = valued.clone().map(|specimen| bare(specimen.parts.stem)).collect();
        let titles = valued.map(|specimen| (specimen.parts.last_segment(), specimen.parts.stem));
        let titles = titles.filter(|(title, _)| Class::of(title) == Class::Words && !is_index(title)).collect();
        Self { titles, bare_stems, roaming: roaming(specimens) }
    }

    pub(super) fn kind_of_stem(&self, parts: &Parts) -> FamilyKind {
        let last = parts.last_segment();
        let class = Class::of(last);
        let is_roaming = |segment: &&[u8]| self.roaming.contains(segment);
        let is_joined = |joiner: &&[u8]| marks::times_in(parts.stem, joiner) > 0;
        // `/green-tea/print` is a copy of a page, and `/teas/green` a filter of a list.
        let is_below_a_title = || parts.segments().rev().skip(1).any(|above| above.contains(&b'-'));
        if parts.segments().any(|segment| segment.contains(&b';') && segment.contains(&b'=')) {
            FamilyKind::Session
        } else if has_repeat(parts) {
            FamilyKind::Loop
        } else if class != Class::Words && has_date(parts) {
            FamilyKind::Calendar
        } else if marks::times_in(last, b"-vs-") > 0 {
            FamilyKind::Comparison
        } else if is_typed_in(last) {
            FamilyKind::Search
        } else if JOINERS.iter().any(is_joined) || parts.segments().filter(is_roaming).count() >= 2 {
            FamilyKind::Facet
        } else if class != Class::Words && parts.segments().any(|segment| Class::of(segment) == Class::Token) {
            FamilyKind::Generated
        } else if (is_roaming(&last) && !is_below_a_title()) || self.extends_a_page(parts) {
            FamilyKind::Facet
        } else if is_roaming(&last) || self.titles.get(last).is_some_and(|stem| *stem != parts.stem) {
            FamilyKind::Copy
        } else if class == Class::Words || last.is_empty() || DOCUMENTS.iter().any(|end| last.ends_with(end)) {
            FamilyKind::Pages
        } else {
            FamilyKind::Other
        }
    }

    /// Whether it is another page's with words added, as `/teas-colour-green.html` is for `/teas.html`.
    fn extends_a_page(&self, parts: &Parts) -> bool {
        let stem = bare(parts.stem);
        let start = stem.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1);
        !self.bare_stems.contains(stem)
            && marks::word_gaps(&stem[start..]).take(8).any(|gap| self.bare_stems.contains(&stem[..start + gap]))
    }
}

/// Whether it has the spaces of a search. A file's name may have them too, and so may a title in another script.
fn is_typed_in(segment: &[u8]) -> bool {
    let spaces = marks::times_in(segment, b"%20");
    let is_plain = spaces == marks::times_in(segment, b"%") && text::without_extension(segment) == segment;
    segment.contains(&b'+') || (spaces > 0 && is_plain)
}

fn bare(stem: &[u8]) -> &[u8] {
    text::without_extension(stem.strip_suffix(b"/").unwrap_or(stem))
}

/// Whether a segment comes again, as relative links make it. `/shoes/shoes` can be a page, and is not enough.
fn has_repeat(parts: &Parts) -> bool {
    let is_repeat = |(at, segment)| parts.segments().take(at).any(|old| old == segment) && Class::of(segment).is_name();
    parts.segments().count() > 2 && parts.segments().enumerate().take(32).any(is_repeat)
}

/// Whether a date stands in the path, in one segment or in several.
fn has_date(parts: &Parts) -> bool {
    let mut pairs = parts.segments().zip(parts.segments().skip(1));
    parts.segments().any(|segment| Class::of(segment) == Class::Date)
        || pairs.any(|(year, month)| text::is_year(year) && text::is_month(month))
}

/// `index.html` stands in many folders, and is an ordinary page.
fn is_index(segment: &[u8]) -> bool {
    text::without_extension(segment) == b"index"
}

fn roaming<'s>(specimens: &[StudiedUrl<'s>]) -> HashSet<&'s [u8]> {
    let mut folders: HashMap<&[u8], Vec<&[u8]>> = HashMap::default();
    for specimen in specimens.iter().filter(|specimen| specimen.requests > 0.0) {
        let mut end = 1;
        for segment in specimen.parts.segments().take(16) {
            let folder = &specimen.parts.stem[..end];
            end += segment.len() + 1;
            let known = folders.entry(segment).or_default();
            if known.len() < LEAST_FOLDERS && !known.contains(&folder) {
                known.push(folder);
            }
        }
    }
    let spread = folders.into_iter().filter(|(_, folders)| folders.len() >= LEAST_FOLDERS);
    spread.map(|(segment, _)| segment).filter(|segment| Class::of(segment).is_name() && !is_index(segment)).collect()
}
