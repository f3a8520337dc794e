//! Builds the table of families, each with its exact counts, a template and a reason.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::census::CrawlTotals;
use super::counts::FamilyCounts;
use super::fit::{ChoiceId, Choices, Fit};
use super::sections::{self, Sections, SiteSection};
use super::{prose, template};
use crate::base::id::TiVec;
use crate::base::wording;
use crate::report::{Advice, FamilyRow};
use crate::rules::matcher::Search;
use crate::url::names::FamilyKind;
use crate::waste::{Basis, DaySpan, Parts, StudiedUrl, Tally};

const EXAMPLES: usize = 3;

pub(super) struct Families {
    pub of_choices: TiVec<ChoiceId, FamilyRow>,
    pub of_sections: Vec<FamilyRow>,
}

impl Families {
    pub(super) fn new(
        fit: &Fit,
        sections: &Sections,
        counts: &FamilyCounts,
        in_force: Choices,
        totals: &CrawlTotals,
    ) -> Self {
        let shown_in = sections.fold(&counts.sections, &totals.all);
        let mut by_choice: TiVec<ChoiceId, Vec<&StudiedUrl>> = vec![Vec::new(); fit.choices.len()].into();
        let mut by_section: BTreeMap<SiteSection, Vec<&StudiedUrl>> = BTreeMap::new();
        let mut search = Search::default();
        for specimen in fit.study.specimens.iter().filter(|specimen| specimen.share > 0.0) {
            let drawn = specimen.drawn;
            if let Some(id) = fit.matching(&drawn.record, &drawn.path, &mut search).family(in_force) {
                by_choice[id].push(specimen);
            } else if let Some(&section) = shown_in.get(&sections.of(&drawn.record, &drawn.path)) {
                by_section.entry(section).or_default().push(specimen);
            }
        }

        let of_choice = |(id, members): (ChoiceId, &Vec<&StudiedUrl>)| {
            let choice = &fit.choices[id];
            let own = counts.overlaps.of_family(id, in_force);
            let blocked = counts.overlaps.blocked_by(Choices::from_iter([id]));
            let landings_lost = totals.if_known(blocked.landings.on(DaySpan::All));
            // The template is written into the draft, so it goes by the public URLs where there are any.
            let public: Vec<&StudiedUrl> = members.iter().copied().filter(|member| member.drawn.is_public).collect();
            let named = if public.is_empty() { members } else { &public };
            FamilyRow {
                family: template::of_candidate(fit.candidate(id), &parts_of(named)),
                kind: choice.kind,
                advice: if choice.is_free() { Advice::Block } else { Advice::YourCall },
                rules: fit.lines(id),
                in_draft: in_force.has(id),
                rules_save: Some(blocked.requests.on(DaySpan::All)),
                rules_cost: landings_lost.filter(|_| choice.basis != Basis::Tracking),
                reason: prose::of_choice(choice, &own, &blocked, totals),
                ..counted(&own, members, totals)
            }
        };
        let of_section = |(section, tally): (SiteSection, Tally)| {
            let members = by_section.get(&section).map_or(&[][..], Vec::as_slice);
            let protected = counts.protected.iter().filter(|(own, _)| shown_in[own] == section).map(|(_, urls)| urls);
            let parameter = section.parameter.map(|id| sections.parameters[id]);
            // A search that is too small for a rule is a search all the same.
            let named = fit.study.places.all()[section.place].kind.filter(|kind| !kind.is_useful());
            let kind = named.filter(|_| section.kind == FamilyKind::Pages).unwrap_or(section.kind);
            let is_dead = matches!(section.kind, FamilyKind::Redirect | FamilyKind::NotFound | FamilyKind::Error);
            FamilyRow {
                family: template::of_section(&parts_of(members), parameter, section.kind),
                kind,
                advice: if is_dead { Advice::FixOnServer } else { Advice::Keep },
                reason: prose::of_section(kind, &tally, protected.sum(), totals),
                ..counted(&tally, members, totals)
            }
        };
        let sums = sections::sum_by(&counts.sections, &shown_in).into_iter();
        let of_sections = sums.filter(|(_, tally)| tally.urls > 0 || tally.visits(DaySpan::All) > 0).map(of_section);
        Self { of_choices: by_choice.iter_enumerated().map(of_choice).collect(), of_sections: of_sections.collect() }
    }

    pub(super) fn into_rows(self) -> Vec<FamilyRow> {
        let mut rows: Vec<FamilyRow> =
            self.of_choices.into_iter().filter(|row| !is_swallowed(row)).chain(self.of_sections).collect();
        rows.sort_by_key(|row| (Reverse(row.requests), Reverse(row.landings), row.family.clone(), row.kind));
        rows
    }
}

/// Returns whether other families' rules block all of a family, which leaves nothing to decide.
pub(super) fn is_swallowed(row: &FamilyRow) -> bool {
    !row.in_draft && row.urls == 0 && row.landings.unwrap_or(0) == 0
}

fn parts_of<'s>(members: &[&StudiedUrl<'s>]) -> Vec<Parts<'s>> {
    members.iter().map(|specimen| specimen.parts).collect()
}

fn counted(tally: &Tally, members: &[&StudiedUrl], totals: &CrawlTotals) -> FamilyRow {
    let requests = tally.requests.on(DaySpan::All);
    let landings = totals.if_known(tally.landings.on(DaySpan::All));
    let of_status = |requests| (totals.all.statuses.known() > 0).then_some(requests);
    let share = |part, whole| (wording::share(part, whole) * 1e6).round() / 1e6;
    FamilyRow {
        requests,
        share: share(requests, totals.requests()),
        urls: tally.urls,
        ok: of_status(tally.statuses.ok),
        redirected: of_status(tally.statuses.redirected),
        not_found: of_status(tally.statuses.not_found),
        failed: of_status(tally.statuses.failed),
        landings,
        landings_share: landings.map(|landings| share(landings, totals.landings())),
        ai_visits: totals.if_known(tally.ai_visits.on(DaySpan::All)).filter(|_| totals.knows_ai_visits),
        examples: examples(members),
        ..FamilyRow::default()
    }
}

fn examples(members: &[&StudiedUrl]) -> Vec<String> {
    let mut busiest: Vec<_> = members.iter().map(|specimen| specimen.drawn).collect();
    busiest.sort_by_key(|drawn| (Reverse(drawn.record.tally.requests.on(DaySpan::All)), &drawn.path));
    let mut seen = BTreeSet::new();
    let distinct = busiest.into_iter().map(|drawn| drawn.path.as_str()).filter(|path| seen.insert(*path));
    distinct.take(EXAMPLES).map(String::from).collect()
}
