//! Takes two samples of a site's URLs apart: those that are crawled, and those that are of value.

use foldhash::HashSet;

use super::{Companions, Parts, PlaceId, Places, SampledUrl, UrlRole, spam};
use crate::base::id::{TiVec, id};
use crate::url;
use crate::url::names::FamilyKind;

id! {
    pub(crate) struct StudiedUrlId;
}

/// What a study is made from.
#[derive(Clone, Copy)]
pub(crate) struct StudyInput<'s> {
    /// A sample of the crawled URLs, weighted by their requests.
    pub crawled: &'s [SampledUrl],
    /// A sample of the URLs that a rule should spare, weighted by their visits.
    pub valued: &'s [SampledUrl],
    /// The site's own tracking parameters.
    pub tracking_parameters: &'s [String],
    /// The year in which the input ends, if it has dates.
    pub last_year: Option<i16>,
    /// The pattern of the user's rule, if the study is of the URLs that this one rule blocks.
    pub within: Option<&'s str>,
}

/// One URL of either sample. A URL that is in both samples is studied twice.
pub(crate) struct StudiedUrl<'s> {
    pub sampled: &'s SampledUrl,
    pub parts: Parts<'s>,
    pub place: PlaceId,
    /// Whether the URL comes from the sample of valued URLs.
    pub is_valued: bool,
    /// The share of its sample's requests, or visits, that the URL stands for.
    pub share: f64,
    /// The requests that the URL stands for. This is 0 in the sample of valued URLs.
    pub requests: f64,
    /// Whether the URL has the words of spam.
    pub is_spam: bool,
    pub(super) companion: Option<FamilyKind>,
}

/// What URLs of one form have in common: their place, their depth and the names of their own parameters.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct UrlForm<'s> {
    place: PlaceId,
    depth: usize,
    pub parameters: Vec<&'s [u8]>,
}

pub(crate) struct Study<'s> {
    pub input: StudyInput<'s>,
    pub urls: TiVec<StudiedUrlId, StudiedUrl<'s>>,
    pub places: Places<'s>,
    pub companions: Companions,
    /// The forms of all studied URLs.
    pub(super) forms: HashSet<UrlForm<'s>>,
    /// The stems of all studied URLs, each without its extension or its final slash.
    pub(super) bare_stems: HashSet<&'s [u8]>,
}

impl<'s> Study<'s> {
    pub(crate) fn new(input: StudyInput<'s>) -> Self {
        let companions = Companions::learn(input.crawled, input.tracking_parameters);
        let mut urls: TiVec<StudiedUrlId, _> = studied(input.crawled, false, &companions).collect();
        urls.extend(studied(input.valued, true, &companions));
        let places = Places::learn(&urls.raw, input.within.is_some());
        urls.iter_mut().for_each(|url| url.place = places.of(&url.parts));
        let bare_stems = urls.iter().map(|url| url.parts.bare_stem()).collect();
        let mut study = Self { input, urls, places, companions, forms: HashSet::default(), bare_stems };
        study.forms = study.urls.iter().map(|url| study.form_of(url, |_| true)).collect();
        study
    }

    /// Returns the form that a URL would have with only those of its own parameters that `is_kept` picks.
    pub(super) fn form_of(&self, url: &StudiedUrl<'s>, is_kept: impl Fn(&[u8]) -> bool) -> UrlForm<'s> {
        let own = self.companions.own_parameters(&url.parts).filter(|parameter| is_kept(parameter));
        let mut parameters: Vec<&[u8]> = own.map(url::parameter_name).collect();
        parameters.sort_unstable();
        parameters.dedup();
        UrlForm { place: url.place, depth: url.parts.segments().count(), parameters }
    }

    /// Returns the crawled pages. No other URL can be waste.
    pub(super) fn crawled_pages(&self) -> impl Iterator<Item = &StudiedUrl<'s>> + Clone {
        self.urls.iter().filter(|url| url.is_crawled_page())
    }
}

impl StudiedUrl<'_> {
    pub(super) fn is_crawled_page(&self) -> bool {
        !self.is_valued && self.sampled.record.role == UrlRole::Page
    }
}

fn studied<'s>(
    sample: &'s [SampledUrl],
    is_valued: bool,
    companions: &Companions,
) -> impl Iterator<Item = StudiedUrl<'s>> {
    let weight = move |url: &SampledUrl| url.scaled(if is_valued { url.record.visits() } else { url.record.requests });
    let whole: f64 = sample.iter().map(weight).sum();
    sample.iter().map(move |sampled| {
        let parts = Parts::of(&sampled.path);
        StudiedUrl {
            sampled,
            parts,
            place: PlaceId::ROOT,
            is_valued,
            share: weight(sampled) / whole.max(1.0),
            requests: if is_valued { 0.0 } else { weight(sampled) },
            is_spam: spam::has_planted_words(&parts),
            companion: companions.kind(&parts),
        }
    })
}
