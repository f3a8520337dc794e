//! The sets of URLs that may be worth a rule: a place, alone or with a mark, that is crawled more than it is visited.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::marks::{self, MarkOnUrl};
use super::price::MOST_EXCEPTIONS;
use super::spelling::Speller;
use super::study::{StudiedUrl, StudiedUrlId};
use super::{Mark, PatternSet, PlaceId, Study};
use crate::base::id::{TiVec, id};
use crate::rules::matcher::Search;
use crate::url::names::FamilyKind;
use crate::{crawler, url};

/// A rule is worth its lines if it saves this share of the requests.
pub(super) const LEAST_SHARE: f64 = 0.005;
/// And at least so many.
pub(super) const LEAST_REQUESTS: f64 = 20.0;
/// A rule that blocks more needed URLs than this, for each request that it saves, is not even shown.
pub(super) const MOST_NEEDED: f64 = 0.01;
/// Only the busiest so many are priced.
const MOST_CANDIDATES: usize = 300;
/// A parameter with more usual values than this is a filter, and no rule names one of them.
const MOST_SETTINGS: usize = 6;
/// A rule that matches no public URL must match this many others. One for fewer would come close to naming them.
const LEAST_PRIVATE_URLS: usize = 20;

id! {
    pub(crate) struct CandidateId;
}
id! {
    struct MarkId;
}

pub(crate) struct Candidate<'s> {
    pub place: PlaceId,
    pub mark: Option<Mark<'s>>,
    /// What its names say that it is.
    pub(super) hint: Option<FamilyKind>,
    /// Whether that is said by its own name, and not by that of a folder which it is a part of.
    pub(super) is_named: bool,
    pub patterns: Vec<String>,
    /// The crawled specimens that its patterns match.
    pub(super) members: Vec<StudiedUrlId>,
    /// Theirs.
    pub(super) requests: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct CandidateKey {
    place: PlaceId,
    mark: Option<MarkId>,
}

/// What the samples show of a set of URLs.
#[derive(Clone, Copy, Default)]
struct SampledSums {
    requests: f64,
    visits: f64,
    needed: f64,
}

/// The usual marks, and where each specimen has them.
struct Marked<'s> {
    marks: TiVec<MarkId, Mark<'s>>,
    by_specimen: TiVec<StudiedUrlId, Vec<(MarkId, MarkOnUrl<'s>)>>,
}

pub(super) fn propose<'s>(study: &Study<'s>) -> TiVec<CandidateId, Candidate<'s>> {
    let marked = Marked::new(study);
    let mut keys = promising(study, &marked);
    // Of two with the same patterns the first is kept, and a place says more by itself than as a mark of another.
    keys.sort_by_key(|key| key.mark.is_some());
    let mut spellers: HashMap<CandidateKey, Speller> = keys.iter().map(|&key| (key, Speller::default())).collect();
    for (id, specimen) in study.specimens.iter_enumerated().filter(|(_, specimen)| specimen.requests > 0.0) {
        marked.for_each_key(study, id, |key, found| {
            if let Some(speller) = spellers.get_mut(&key) {
                speller.observe(specimen, &study.places.all()[key.place], found);
            }
        });
    }

    let names = parameter_names(study);
    let mut all: Vec<Candidate> = Vec::new();
    let mut spelt = HashSet::default();
    for key in keys {
        let place = &study.places.all()[key.place];
        let mark = key.mark.map(|id| marked.marks[id]);
        let hint = hint(study, key.place, mark);
        if hint.is_some_and(FamilyKind::is_useful) {
            continue;
        }
        let is_named = hint.is_some() && mark.map_or(place.is_named, |mark| mark.kind().is_some());
        for patterns in spellers[&key].spellings(study, place, mark, &names) {
            if spelt.insert(patterns.clone()) {
                all.push(Candidate {
                    place: key.place,
                    mark,
                    hint,
                    is_named,
                    patterns,
                    members: Vec::new(),
                    requests: 0.0,
                });
            }
        }
    }
    with_members(study, all.into())
}

impl<'s> Marked<'s> {
    fn new(study: &Study<'s>) -> Self {
        let mut shares: HashMap<Mark, f64> = HashMap::default();
        let mut all = Vec::new();
        for (id, specimen) in study.specimens.iter_enumerated() {
            marks::find(&specimen.parts, |found| {
                all.push((id, found));
                if specimen.requests > 0.0 {
                    *shares.entry(found.mark).or_default() += specimen.requests;
                }
            });
        }
        let least = LEAST_SHARE * study.requests();
        let usual: BTreeSet<Mark> = shares.into_iter().filter(|(_, sum)| *sum >= least).map(|(mark, _)| mark).collect();
        let is_sound = |mark: &Mark| match mark {
            Mark::Setting(_) => {
                let siblings = usual.iter().filter(|other| matches!(other, Mark::Setting(_)));
                siblings.filter(|other| other.name() == mark.name()).count() <= MOST_SETTINGS
            }
            _ => true,
        };
        let marks: TiVec<MarkId, Mark> = usual.iter().copied().filter(is_sound).collect();
        let ids: HashMap<Mark, MarkId> = marks.iter_enumerated().map(|(id, mark)| (*mark, id)).collect();
        let mut by_specimen: TiVec<StudiedUrlId, Vec<_>> = vec![Vec::new(); study.specimens.len()].into();
        for (specimen, found) in all {
            by_specimen[specimen].extend(ids.get(&found.mark).map(|&id| (id, found)));
        }
        Self { marks, by_specimen }
    }

    /// Each place of a specimen, alone and with each mark that stands below it.
    fn for_each_key(
        &self,
        study: &Study,
        specimen: StudiedUrlId,
        mut visit: impl FnMut(CandidateKey, Option<MarkOnUrl<'s>>),
    ) {
        let own = &self.by_specimen[specimen];
        for place in study.places.upwards(study.specimens[specimen].place) {
            visit(CandidateKey { place, mark: None }, None);
            let depth = study.places.all()[place].depth;
            let is_below = |found: &MarkOnUrl| match found.mark {
                Mark::Depth(slashes) => slashes > depth + 1,
                mark => mark.is_in_query() || found.at >= depth,
            };
            for (index, &(id, found)) in own.iter().enumerate().filter(|(_, (_, found))| is_below(found)) {
                if !own[..index].iter().any(|(earlier, found)| *earlier == id && is_below(found)) {
                    visit(CandidateKey { place, mark: Some(id) }, Some(found));
                }
            }
        }
    }
}

/// Busiest first. The samples only have to leave out what is plainly of value, as the rest is then priced.
fn promising(study: &Study, marked: &Marked) -> Vec<CandidateKey> {
    let mut sums: HashMap<CandidateKey, SampledSums> = HashMap::default();
    for (id, specimen) in study.specimens.iter_enumerated() {
        marked.for_each_key(study, id, |key, _| sums.entry(key).or_default().add(specimen));
    }
    let whole = sums.get(&CandidateKey { place: PlaceId::ROOT, mark: None }).copied().unwrap_or_default();
    let is_promising = |sums: &SampledSums| {
        sums.requests > 0.0
            && sums.requests >= LEAST_SHARE * whole.requests
            && (sums.needed <= MOST_EXCEPTIONS as f64 || sums.needed <= MOST_NEEDED * sums.requests)
            && sums.visits * whole.requests <= 0.75 * whole.visits * sums.requests
    };
    let mut all: Vec<(CandidateKey, SampledSums)> = sums.into_iter().filter(|(_, sums)| is_promising(sums)).collect();
    all.sort_by(|(a, of_a), (b, of_b)| of_b.requests.total_cmp(&of_a.requests).then(a.cmp(b)));
    all.into_iter().map(|(key, _)| key).take(MOST_CANDIDATES).collect()
}

impl SampledSums {
    fn add(&mut self, specimen: &StudiedUrl) {
        self.requests += specimen.requests;
        self.visits += specimen.visits;
        self.needed += specimen.needed;
    }
}

/// A mark's name says more than its place's.
fn hint(study: &Study, place: PlaceId, mark: Option<Mark>) -> Option<FamilyKind> {
    let of_place = study.places.all()[place].kind;
    let is_tracking = |start| {
        let name = url::parameter_name(start);
        crawler::is_tracking(name, study.brief.tracking_parameters)
    };
    match mark {
        _ if of_place == Some(FamilyKind::Asset) => of_place,
        Some(Mark::Parameter(start) | Mark::Setting(start)) if is_tracking(start) => Some(FamilyKind::Tracking),
        Some(mark) => mark.kind().or(of_place.filter(|kind| !kind.is_useful())),
        None => of_place,
    }
}

fn parameter_names<'s>(study: &Study<'s>) -> HashSet<&'s [u8]> {
    study.specimens.iter().flat_map(|specimen| specimen.parts.parameters().map(url::parameter_name)).collect()
}

/// Matches the candidates as a crawler would, and drops those that part a companion from its base or that
/// would give away a URL which is not public.
fn with_members<'s>(study: &Study, mut all: TiVec<CandidateId, Candidate<'s>>) -> TiVec<CandidateId, Candidate<'s>> {
    let set = PatternSet::new(all.iter_enumerated().map(|(id, candidate)| (id, candidate.patterns.as_slice())));
    let mut has_strays: TiVec<CandidateId, bool> = vec![false; all.len()].into();
    let mut search = Search::default();
    let mut matching = Vec::new();
    for (id, specimen) in study.specimens.iter_enumerated().filter(|(_, specimen)| specimen.requests > 0.0) {
        matching.clear();
        matching.extend(set.matching(&specimen.drawn.path, &mut search));
        for &candidate in &matching {
            all[candidate].members.push(id);
            all[candidate].requests += specimen.requests;
        }
        if !matching.is_empty() && specimen.companion.is_some() && !specimen.is_dead {
            let of_base: Vec<_> = set.matching(&study.companions.base(&specimen.parts), &mut search).collect();
            for &candidate in matching.iter().filter(|candidate| of_base.binary_search(candidate).is_err()) {
                has_strays[candidate] |= all[candidate].hint != Some(FamilyKind::Tracking);
            }
        }
    }
    let may_be_named = |candidate: &Candidate| {
        candidate.members.len() >= LEAST_PRIVATE_URLS || study.members(candidate).any(|member| member.drawn.is_public)
    };
    let sound = all.into_iter().zip(has_strays).filter(|(candidate, strays)| !strays && may_be_named(candidate));
    sound.map(|(candidate, _)| candidate).collect()
}
