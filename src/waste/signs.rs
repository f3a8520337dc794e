//! Tells what some URLs are by how they look, where their names do not say.

use std::collections::BTreeMap;

use super::marks::{self, JOINERS};
use super::study::StudiedUrl;
use super::text::Class;
use super::{Candidate, Mark, Study};
use crate::url;
use crate::url::names::FamilyKind;

/// A kind must fit this share of a family's URLs.
const MAJORITY: f64 = 0.6;
const LEAST_COPIES: f64 = 0.3;

/// The kind of a candidate, going by its members.
pub(super) fn kind(study: &Study, candidate: &Candidate, members: &[&StudiedUrl]) -> FamilyKind {
    if let Some(kind) = candidate.hint {
        return kind;
    }
    let mut votes: BTreeMap<FamilyKind, usize> = BTreeMap::new();
    for specimen in members {
        let kind = if goes_by_query(study, candidate, specimen) {
            of_query(study, candidate.mark, specimen)
        } else {
            study.segments.kind_of_stem(&specimen.parts)
        };
        *votes.entry(kind).or_default() += 1;
    }
    let share_of = |kind| votes.get(&kind).map_or(0.0, |&count| count as f64 / members.len() as f64);
    let signs = votes.keys().copied().filter(|kind| ![FamilyKind::Pages, FamilyKind::Other].contains(kind));
    let likeliest = signs.clone().max_by_key(|kind| votes[kind]);
    match likeliest {
        // What only one language has is a part of its site.
        _ if is_one_language(members) && likeliest == Some(FamilyKind::Copy) => FamilyKind::Pages,
        // Only pages with visits are known by their titles, so most copies are not seen to be.
        Some(FamilyKind::Copy) if share_of(FamilyKind::Copy) >= LEAST_COPIES => FamilyKind::Copy,
        Some(kind) if signs.map(share_of).sum::<f64>() >= MAJORITY => kind,
        _ if share_of(FamilyKind::Pages) >= 1.0 - MAJORITY => FamilyKind::Pages,
        _ => FamilyKind::Other,
    }
}

/// Whether a candidate takes a URL for its query, so that the page without it stays open.
pub(super) fn goes_by_query(study: &Study, candidate: &Candidate, specimen: &StudiedUrl) -> bool {
    match candidate.mark {
        Some(Mark::Joined(joiner, _)) => marks::times_in(specimen.parts.stem, joiner) == 0,
        Some(mark) => mark.is_in_query(),
        None => {
            let is_for_queries = candidate.patterns.iter().all(|pattern| pattern.contains('?'));
            specimen.parts.query.is_some() && (study.places.all()[candidate.place].is_page || is_for_queries)
        }
    }
}

fn is_one_language(members: &[&StudiedUrl]) -> bool {
    let first = members.first().map_or(&b""[..], |first| first.parts.language);
    !first.is_empty() && members.iter().all(|specimen| specimen.parts.language == first)
}

fn of_query(study: &Study, mark: Option<Mark>, specimen: &StudiedUrl) -> FamilyKind {
    let parts = &specimen.parts;
    let own: Vec<&[u8]> = parts.parameters().filter(|own| study.companions.kind_of_parameter(own).is_none()).collect();
    let is_marked = |parameter: &&[u8]| match mark {
        Some(Mark::Parameter(start) | Mark::Setting(start)) => parameter.starts_with(start),
        _ => true,
    };
    let values = || own.iter().copied().filter(is_marked).map(url::parameter_value);
    let has = |texts: &[&[u8]]| values().any(|value| texts.iter().any(|text| marks::times_in(value, text) > 0));
    let stem = [parts.language, parts.stem].concat();
    let is_on_a_page = study.paths.contains(stem.as_slice()) || {
        let others: Vec<&[u8]> = parts.parameters().filter(|parameter| !is_marked(parameter)).collect();
        !others.is_empty() && study.paths.contains([&stem, &b"?"[..], &others.join(&b'&')].concat().as_slice())
    };
    // The pages of a site are too many for a sample to hold each, but a title in the path shows a page as well.
    let is_on_a_page = is_on_a_page || parts.last_segment().contains(&b'-');

    let named = own.iter().copied().filter(is_marked).find_map(|parameter| Mark::Setting(parameter).kind());

    if let Some(kind) = named.filter(|kind| !kind.is_useful()) {
        kind
    } else if values().any(|value| Class::of(value) == Class::Date) {
        FamilyKind::Calendar
    } else if values().any(|value| Class::of(value) == Class::Token) {
        if is_on_a_page || own.len() > 1 { FamilyKind::Session } else { FamilyKind::Generated }
    } else if has(&[b"+", b"%20"]) && own.len() == 1 {
        FamilyKind::Search
    } else if has(&JOINERS) || own.len() >= 3 || (own.len() == 2 && study.paths.contains(stem.as_slice())) {
        FamilyKind::Facet
    } else if is_on_a_page {
        FamilyKind::Variant
    } else {
        FamilyKind::Other
    }
}
