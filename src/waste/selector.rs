//! Describes a set of URLs by a place and a mark, and measures it in the samples.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::study::StudiedUrlId;
use super::{Mark, Parts, PlaceId, Places, Study, chance, marks};
use crate::base::id::TiVec;
use crate::base::sort::StableSort;

/// A family has at least this share of the requests for pages. A smaller one is not worth a line of a robots.txt.
pub(super) const LEAST_SHARE: f64 = 0.005;
/// Only the busiest so many marks are tried, which bounds the time of a study.
const MOST_MARKS: usize = 200;

/// The URLs in and below a place, or those of them that have a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Selector<'s> {
    pub place: PlaceId,
    pub mark: Option<Mark<'s>>,
}

impl Selector<'_> {
    #[inline]
    pub(super) fn selects(&self, places: &Places, parts: &Parts, place: PlaceId) -> bool {
        let is_below = |depth| depth >= places.all()[self.place].depth;
        places.lies_in(place, self.place)
            && self.mark.is_none_or(|mark| mark.deepest_folder(parts).is_some_and(is_below))
    }
}

/// What the samples show of a set of URLs.
#[derive(Clone, Copy, Default)]
pub(super) struct SampledSize {
    pub requests: f64,
    crawled_urls: f64,
    /// The valued URLs are counted as sampled, and not scaled up, since each is one piece of evidence.
    pub valued_urls: u64,
}

impl SampledSize {
    pub(super) fn of(study: &Study, members: impl Iterator<Item = StudiedUrlId>) -> Self {
        let mut size = Self::default();
        for url in members.map(|member| &study.urls[member]) {
            size.requests += url.requests;
            size.crawled_urls += if url.is_valued { 0.0 } else { url.sampled.scaled(1) };
            size.valued_urls += u64::from(url.is_valued);
        }
        size
    }

    pub(super) fn without(self, part: Self) -> Self {
        Self {
            requests: self.requests - part.requests,
            crawled_urls: self.crawled_urls - part.crawled_urls,
            valued_urls: self.valued_urls - part.valued_urls,
        }
    }

    /// Returns whether these URLs earn less than some others, both for their number and for their requests.
    pub(super) fn earns_less_than(self, others: Self) -> bool {
        let by_requests = self.requests / (self.requests + others.requests);
        let by_urls = self.crawled_urls / (self.crawled_urls + others.crawled_urls);
        chance::has_far_fewer(
            self.valued_urls,
            self.valued_urls + others.valued_urls,
            by_requests.min(by_urls).min(1.0),
        )
    }
}

/// Returns the pages of both samples that each place selects, alone and with each mark that enough of them have.
pub(super) fn pages_by_selector<'s>(study: &Study<'s>) -> BTreeMap<Selector<'s>, Vec<StudiedUrlId>> {
    let pages: Vec<StudiedUrlId> =
        study.urls.keys().filter(|&id| study.urls[id].is_valued || study.urls[id].is_crawled_page()).collect();
    let mut by_mark: HashMap<Mark, Vec<StudiedUrlId>> = HashMap::default();
    for &id in &pages {
        let mut note = |mark| {
            let own = by_mark.entry(mark).or_default();
            if own.last() != Some(&id) {
                own.push(id);
            }
        };
        marks::find(&study.urls[id].parts, &mut note);
        if study.urls[id].is_spam {
            note(Mark::SpamWords);
        }
    }
    let requests_of = |ids: &[StudiedUrlId]| ids.iter().map(|&id| study.urls[id].requests).sum::<f64>();
    let least = LEAST_SHARE * requests_of(&pages);
    let weighed = by_mark.into_iter().map(|(mark, ids)| (requests_of(&ids), Some(mark), ids));
    let mut usual: Vec<_> = weighed.filter(|(requests, ..)| *requests >= least).collect();
    usual.stable_sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    // Spam has many marks of its own, which must not crowd out the one that says what it is.
    let ranked = usual.into_iter().map(|(_, mark, ids)| (mark, ids)).enumerate();
    let tried = ranked.filter(|(rank, (mark, _))| *rank < MOST_MARKS || *mark == Some(Mark::SpamWords));

    let mut selected: BTreeMap<Selector, Vec<StudiedUrlId>> = BTreeMap::new();
    for (mark, ids) in tried.map(|(_, marked)| marked).chain([(None, pages)]) {
        let mut by_place: TiVec<PlaceId, Vec<StudiedUrlId>> = vec![Vec::new(); study.places.all().len()].into();
        for id in ids {
            let url = &study.urls[id];
            let deepest = mark.map_or(Some(usize::MAX), |mark| mark.deepest_folder(&url.parts));
            let places =
                study.places.upwards(url.place).filter(|&place| Some(study.places.all()[place].depth) <= deepest);
            places.for_each(|place| by_place[place].push(id));
        }
        let found = by_place.into_iter_enumerated().filter(|(_, ids)| !ids.is_empty());
        selected.extend(found.map(|(place, ids)| (Selector { place, mark }, ids)));
    }
    selected
}
