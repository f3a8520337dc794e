//! Takes candidates one at a time, each for what it adds to those before it.

use std::collections::BTreeSet;

use super::candidates::CandidateId;
use super::price::is_exception;
use super::study::{StudiedUrl, StudiedUrlId};
use super::{Candidate, Mark, PlaceId, Study, signs};
use crate::base::id::TiVec;
use crate::url::names::FamilyKind;

/// To block a request that should be left alone costs this many times what blocking one of waste gains.
const PENALTY: f64 = 3.0;
/// A parameter that makes more lists than this is a filter, although nearly all of them have later pages.
const MOST_LISTS: usize = 30;

pub(super) struct Cover<'a, 's> {
    study: &'a Study<'s>,
    /// How many of the taken candidates match each specimen.
    times_taken: TiVec<StudiedUrlId, u32>,
    /// For each candidate, what each of its members adds to its score.
    worth: TiVec<CandidateId, Vec<f64>>,
}

/// What a candidate would add.
pub(super) struct Gain {
    pub requests: f64,
    /// Of the sample.
    pub urls: usize,
    pub kind: FamilyKind,
}

impl Gain {
    /// Whether its names or its looks say that it is waste.
    pub(super) fn has_sign(&self) -> bool {
        !matches!(self.kind, FamilyKind::Pages | FamilyKind::Other)
    }
}

impl<'a, 's> Cover<'a, 's> {
    pub(super) fn new(study: &'a Study<'s>) -> Self {
        let worth_of = |candidate: &Candidate| {
            let preference = preference(study, candidate);
            study.members(candidate).map(|specimen| preference * worth(study, candidate, specimen)).collect()
        };
        let times_taken = vec![0; study.specimens.len()].into();
        Self { study, times_taken, worth: study.candidates.iter().map(worth_of).collect() }
    }

    /// The members that no taken candidate matches.
    pub(super) fn open_members(&self, id: CandidateId) -> impl Iterator<Item = StudiedUrlId> {
        self.study.candidates[id].members.iter().copied().filter(|&member| self.times_taken[member] == 0)
    }

    pub(super) fn open_requests(&self, id: CandidateId) -> f64 {
        self.open_members(id).map(|member| self.study.specimens[member].requests).sum()
    }

    /// Of the whole sample.
    pub(super) fn all_open_requests(&self) -> f64 {
        let specimens = self.study.specimens.iter().zip(&self.times_taken);
        specimens.filter(|(_, times)| **times == 0).map(|(specimen, _)| specimen.requests).sum()
    }

    /// Those of some candidates that would add at least `least` requests, best first.
    pub(super) fn ranked(&self, ids: impl Iterator<Item = CandidateId>, least: f64) -> Vec<CandidateId> {
        let score = |id: CandidateId| {
            let members = self.study.candidates[id].members.iter().zip(&self.worth[id]);
            members.filter(|(member, _)| self.times_taken[**member] == 0).map(|(_, worth)| worth).sum::<f64>()
        };
        let mut all: Vec<_> = ids.filter(|&id| self.open_requests(id) >= least).map(|id| (score(id), id)).collect();
        all.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        all.into_iter().map(|(_, id)| id).collect()
    }

    /// Without the URLs of some `exceptions`. `None` where most of it is dead ends, which a rule would hide, or the
    /// companions of a few pages.
    pub(super) fn gain(&self, id: CandidateId, exceptions: &[String]) -> Option<Gain> {
        let candidate = &self.study.candidates[id];
        let open = self.open_members(id).map(|member| &self.study.specimens[member]);
        let members: Vec<&StudiedUrl> = open.filter(|one| !is_exception(exceptions, &one.drawn.path)).collect();
        let sum = |counts: &dyn Fn(&StudiedUrl) -> bool| -> f64 {
            members.iter().filter(|specimen| counts(specimen)).map(|specimen| specimen.requests).sum()
        };
        // The later pages of a search are waste as its first is.
        let is_useful = |kind: FamilyKind| kind.is_useful() && !(kind == FamilyKind::Pagination && candidate.is_named);
        let requests = sum(&|_| true);
        let dead = sum(&|specimen| specimen.is_dead);
        let useful = sum(&|specimen| specimen.companion.is_some_and(is_useful));
        let base = |specimen: &&StudiedUrl| self.study.companions.base(&specimen.parts);
        let lists = || members.iter().map(base).collect::<BTreeSet<_>>().len();
        let is_a_filter = || candidate.mark.is_some_and(Mark::is_in_query) && lists() > MOST_LISTS;
        if dead > 0.5 * requests || (useful > 0.75 * requests && !is_a_filter()) {
            return None;
        }
        Some(Gain { requests, urls: members.len(), kind: signs::kind(self.study, candidate, &members) })
    }

    pub(super) fn take(&mut self, id: CandidateId) {
        self.study.candidates[id].members.iter().for_each(|&member| self.times_taken[member] += 1);
    }

    /// Gives back a taken candidate if the others leave it less than `least` requests, and says whether it did.
    pub(super) fn drop_if_idle(&mut self, id: CandidateId, least: f64) -> bool {
        self.study.candidates[id].members.iter().for_each(|&member| self.times_taken[member] -= 1);
        let is_idle = self.open_requests(id) < least;
        if !is_idle {
            self.take(id);
        }
        is_idle
    }
}

fn worth(study: &Study, candidate: &Candidate, specimen: &StudiedUrl) -> f64 {
    let is_page = specimen.is_plain && !candidate.is_named && !signs::goes_by_query(study, candidate, specimen);
    if is_page || specimen.is_in_dead_family { -PENALTY * specimen.requests } else { specimen.requests }
}

/// Of candidates that save about as much, an expert writes the one that names its target, in the narrowest place, on
/// the fewest lines.
fn preference(study: &Study, candidate: &Candidate) -> f64 {
    let of_mark = match candidate.mark {
        None => 1.04,
        Some(mark) if mark.is_vague() && candidate.place == PlaceId::ROOT => 0.35,
        Some(mark) if mark.is_vague() => 0.8,
        Some(Mark::Parameter(_) | Mark::PathParameter(_)) => 1.0,
        Some(Mark::Word(_)) => 0.85,
        Some(_) => 0.97,
    };
    let of_name = if candidate.is_named { 1.06 } else { 1.0 };
    let of_place = 1.0 + 0.015 * study.places.all()[candidate.place].depth as f64;
    let of_lines = 1.0 - 0.005 * candidate.patterns.len() as f64;
    of_mark * of_name * of_place * of_lines
}
