//! Two samples of a site's URLs, taken apart: those that are crawled, and those that are of value.

use foldhash::{HashMap, HashSet};

use super::candidates::{self, Candidate, CandidateId};
use super::stems::Segments;
use super::{Companions, DaySpan, Parts, PlaceId, Places, SampledUrl, UrlRole};
use crate::base::id::{TiVec, id};
use crate::url;
use crate::url::names::FamilyKind;

id! {
    pub(crate) struct StudiedUrlId;
}

/// What a study is of.
#[derive(Clone, Copy)]
pub(crate) struct StudyInput<'s> {
    /// Weighted by requests.
    pub crawled: &'s [SampledUrl],
    /// Weighted by visits.
    pub valued: &'s [SampledUrl],
    /// It sees nothing of any other days.
    pub days: DaySpan,
    /// Beside the usual ones.
    pub tracking_parameters: &'s [String],
    /// Whether some URLs come masked from a snapshot, so that a rule which looks at their masked text cannot be priced.
    pub is_masked: bool,
    /// A pattern that every candidate must lie within.
    pub within: Option<&'s str>,
}

/// One URL of either sample. Its figures are estimates for all the URLs that it stands for.
pub(crate) struct StudiedUrl<'s> {
    pub drawn: &'s SampledUrl,
    pub parts: Parts<'s>,
    pub place: PlaceId,
    /// Its part of all requests or, in the sample of valued URLs, of all visits.
    pub share: f64,
    /// What blocking it would save. This is 0 in the sample of valued URLs.
    pub(super) requests: f64,
    /// This is 0 in the sample of crawled URLs.
    pub(super) visits: f64,
    /// The URLs that must stay crawlable at any price. This is 0 in the sample of crawled URLs.
    pub(super) needed: f64,
    pub(super) companion: Option<FamilyKind>,
    /// Whether it redirects or fails.
    pub(super) is_dead: bool,
    /// Whether nearly all URLs like it do too, so that crawlers should go on seeing their answers.
    pub(super) is_in_dead_family: bool,
    /// Whether its stem looks like that of an ordinary page, with a title of its own.
    pub(super) is_plain: bool,
}

pub(crate) struct Study<'s> {
    pub brief: StudyInput<'s>,
    pub specimens: TiVec<StudiedUrlId, StudiedUrl<'s>>,
    pub places: Places<'s>,
    pub companions: Companions,
    pub candidates: TiVec<CandidateId, Candidate<'s>>,
    /// Of all specimens.
    pub(super) paths: HashSet<&'s [u8]>,
    pub(super) segments: Segments<'s>,
}

impl<'s> Study<'s> {
    pub(crate) fn new(brief: StudyInput<'s>) -> Self {
        let companions = Companions::learn(brief.crawled, brief.days, brief.tracking_parameters);
        let mut specimens = specimens_of(&brief, &companions);
        let places = Places::learn(&specimens.raw, brief.within.is_some());
        let segments = Segments::new(&specimens.raw);
        for specimen in &mut specimens {
            specimen.place = places.of(&specimen.parts);
            specimen.is_plain = segments.kind_of_stem(&specimen.parts) == FamilyKind::Pages;
        }
        find_dead_families(&mut specimens.raw);
        let paths = specimens.iter().map(|specimen| &*specimen.drawn.path).collect();
        let candidates = TiVec::new();
        let mut study = Self { brief, specimens, places, companions, candidates, paths, segments };
        study.candidates = candidates::propose(&study);
        study
    }

    pub(crate) fn members(&self, candidate: &Candidate) -> impl Iterator<Item = &StudiedUrl<'s>> {
        candidate.members.iter().map(|&id| &self.specimens[id])
    }

    /// Of all that could be saved.
    pub(super) fn requests(&self) -> f64 {
        self.specimens.iter().map(|specimen| specimen.requests).sum()
    }
}

impl StudiedUrl<'_> {
    pub(super) fn is_valued_page(&self) -> bool {
        self.visits > 0.0 || self.drawn.record.role == UrlRole::Protected
    }
}

/// The crawled ones, and then the valued ones.
fn specimens_of<'s>(brief: &StudyInput<'s>, companions: &Companions) -> TiVec<StudiedUrlId, StudiedUrl<'s>> {
    let days = brief.days;
    let blank = |drawn: &'s SampledUrl| {
        let parts = Parts::of(&drawn.path);
        StudiedUrl {
            drawn,
            parts,
            place: PlaceId::ROOT,
            share: 0.0,
            requests: 0.0,
            visits: 0.0,
            needed: 0.0,
            companion: companions.kind(&parts),
            is_dead: drawn.record.tally.dead_end(days).is_some(),
            is_in_dead_family: false,
            is_plain: false,
        }
    };
    let requests_of = |drawn: &SampledUrl| drawn.scaled(drawn.record.tally.requests.on(days));
    let visits_of = |drawn: &SampledUrl| drawn.scaled(drawn.record.tally.visits(days));
    let all_requests: f64 = brief.crawled.iter().map(requests_of).sum();
    let all_visits: f64 = brief.valued.iter().map(visits_of).sum();

    let crawled = brief.crawled.iter().filter(|drawn| requests_of(drawn) > 0.0).map(|drawn| StudiedUrl {
        share: requests_of(drawn) / all_requests,
        requests: if drawn.record.role == UrlRole::Page { requests_of(drawn) } else { 0.0 },
        ..blank(drawn)
    });
    let valued = brief.valued.iter().filter(|drawn| drawn.record.is_valued(days)).map(|drawn| StudiedUrl {
        share: visits_of(drawn) / all_visits.max(1.0),
        visits: visits_of(drawn),
        needed: drawn.scaled(drawn.record.role.is_needed().into()),
        ..blank(drawn)
    });
    crawled.chain(valued).collect()
}

/// URLs are alike here if they share their place, their depth and the name of their first parameter.
fn find_dead_families(specimens: &mut [StudiedUrl]) {
    #[derive(Default)]
    struct DeadEndCount {
        all: usize,
        dead: usize,
    }
    fn likeness<'s>(specimen: &StudiedUrl<'s>) -> (PlaceId, usize, Option<&'s [u8]>) {
        let parts = &specimen.parts;
        (specimen.place, parts.segments().count(), parts.parameters().next().map(url::parameter_name))
    }
    let mut counts: HashMap<_, DeadEndCount> = HashMap::default();
    for specimen in specimens.iter().filter(|specimen| specimen.requests > 0.0) {
        let count = counts.entry(likeness(specimen)).or_default();
        count.all += 1;
        count.dead += usize::from(specimen.is_dead);
    }
    for specimen in specimens.iter_mut().filter(|specimen| specimen.requests > 0.0 && specimen.is_dead) {
        let count = &counts[&likeness(specimen)];
        specimen.is_in_dead_family = count.dead >= 5 && 5 * count.dead >= 4 * count.all;
    }
}
