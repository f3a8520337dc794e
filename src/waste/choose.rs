//! Picks the candidates to block, and then those that are the owner's call.

use std::collections::BTreeSet;

use super::candidates::{CandidateId, LEAST_REQUESTS, LEAST_SHARE, MOST_NEEDED};
use super::cover::{Cover, Gain};
use super::price::{MOST_EXCEPTIONS, Prices};
use super::study::StudiedUrlId;
use super::{DaySpan, Study, nesting, signs};
use crate::url::names::FamilyKind;

/// One or two URLs do not multiply, and need this many times the requests.
const FEW_URLS_FACTOR: f64 = 4.0;
/// With fewer landings on the whole site, having none means nothing.
const LEAST_LANDINGS: u64 = 20;
/// Having no visits means something where so many pages would have had some by chance.
const LEAST_EXPECTED: f64 = 10.0;
/// The same, for URLs whose name says that they are waste.
const LEAST_EXPECTED_IF_NAMED: f64 = 4.0;
/// More pages than this with a single visit foretell that others will have theirs, and `Allow` cannot save those.
const MOST_VISITED_ONCE: u64 = 2;
/// Each page with visits that `Allow` saves calls for so many more.
const EXPECTED_FOR_AN_EXCEPTION: f64 = 20.0;
/// Ordinary pages are blocked only from this share of the requests on, and only if a list of protected URLs lacks them.
const LEAST_SHARE_OF_PAGES: f64 = 0.1;
/// URLs that earn a little and show no sign of waste are worth a call only from this share of the requests on.
const LEAST_SHARE_WITH_NO_SIGN: f64 = 0.25;
/// The lines that a draft gains at most, the owner's calls aside.
const MOST_LINES: usize = 20;
/// Each round of calls takes so many at most.
const MOST_CALLS: usize = 4;
/// Visits for a request, against the rest of the site, up to which URLs earn far less than they cost.
const LOW_YIELD: f64 = 1.0 / 5.0;

/// What the whole site earned on the days of a study.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SiteEarnings {
    pub landings: u64,
    /// Landings and AI visits.
    pub visits: u64,
    pub visited_urls: u64,
    /// Whether the user has listed the URLs that matter.
    pub has_protected: bool,
    /// Why the input cannot show that a rule is free, if it cannot.
    pub gap: Option<Doubt>,
}

/// Why URLs with no visits are not simply blocked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    NoLandings,
    /// The rules would also block requests on a host that has no landings.
    HostWithoutLandings,
    /// A file could not be read to its end, or a snapshot lacks what pages load.
    PartialInput,
    /// The rules look at text that a snapshot has masked in URLs of value.
    Masked,
    FewLandings,
    FewRequests,
    /// URLs like them earn a little.
    OthersEarn,
    /// They look like ordinary pages.
    Pages,
    /// They were first crawled in the second half of the period.
    New,
    /// Some URLs among them must stay crawlable.
    Needed,
    /// The draft has its fill of lines.
    TooManyLines,
    /// The replay of the draft showed harm that the prices did not.
    Unproven,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Basis {
    /// It costs nothing, and that is more than chance.
    Free,
    /// It earns far less than it costs.
    Earns,
    Tracking,
    Thin(Doubt),
}

#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub candidate: CandidateId,
    pub kind: FamilyKind,
    pub basis: Basis,
    /// The patterns of the `Allow` lines that go with it.
    pub exceptions: Vec<String>,
    /// The URLs that must stay crawlable, where they are too many for such lines. It is then never taken in.
    pub needed_urls: u64,
    /// The URLs of value are few enough for `Allow` lines, but one of them is not public, so no line may name it.
    pub withholds_an_exception: bool,
}

impl Choice {
    pub(crate) fn is_free(&self) -> bool {
        self.basis == Basis::Free
    }
}

/// Those that are free come first. A URL belongs to the first choice that matches it.
pub(crate) fn choose(study: &Study, prices: &Prices, evidence: SiteEarnings) -> Vec<Choice> {
    let least = LEAST_REQUESTS.max(LEAST_SHARE * study.requests());
    let mut chooser = Chooser { study, prices, evidence, least, cover: Cover::new(study), choices: Vec::new() };
    if evidence.gap.is_none() {
        chooser.round(MOST_LINES, Chooser::free);
    }
    if evidence.gap != Some(Doubt::NoLandings) {
        // The cheap parts of a family, such as three filters at once, are offered before the whole of it. The whole is
        // still judged with them, so its yield is taken now.
        let low: BTreeSet<CandidateId> = study.candidates.keys().filter(|&id| chooser.has_low_yield(id)).collect();
        let cheap: BTreeSet<_> =
            low.iter().copied().filter(|&id| nesting::is_a_cheap_part(study, prices, id)).collect();
        for ids in [cheap, low] {
            chooser.round(MOST_CALLS, |chooser, id| chooser.earning(*ids.get(&id)?));
        }
    }
    chooser.round(MOST_CALLS, Chooser::tracking);
    chooser.round(2 * MOST_CALLS, Chooser::thin);
    chooser.choices
}

struct Chooser<'a, 's> {
    study: &'a Study<'s>,
    prices: &'a Prices,
    evidence: SiteEarnings,
    /// The requests that a choice must add.
    least: f64,
    cover: Cover<'a, 's>,
    choices: Vec<Choice>,
}

impl Chooser<'_, '_> {
    /// Takes the best candidate that `judge` accepts, up to `most` times. Then it drops those that later ones made idle.
    fn round(&mut self, most: usize, judge: impl Fn(&Self, CandidateId) -> Option<Choice>) {
        let start = self.choices.len();
        let mut left: Vec<CandidateId> = self.study.candidates.keys().collect();
        while self.choices.len() - start < most {
            let mut ranked = self.cover.ranked(left.into_iter(), self.least).into_iter();
            let Some(choice) = ranked.find_map(|id| judge(self, id)) else { break };
            left = ranked.collect();
            self.cover.take(choice.candidate);
            self.choices.push(choice);
        }
        let mut taken = self.choices.split_off(start);
        taken.retain(|choice| !self.cover.drop_if_idle(choice.candidate, self.least));
        self.choices.append(&mut taken);
    }

    fn free(&self, id: CandidateId) -> Option<Choice> {
        let price = &self.prices[id];
        let exceptions = price.to_save_all().filter(|_| price.visited_once <= MOST_VISITED_ONCE)?;
        let lines: usize = self.choices.iter().map(|choice| self.lines(choice.candidate, &choice.exceptions)).sum();
        if lines + self.lines(id, &exceptions) > MOST_LINES {
            return None;
        }
        let gain = self.gain(id, &exceptions).filter(|gain| gain.kind != FamilyKind::Tracking)?;
        let expected = self.expected_pages(&gain);
        let is_sure =
            self.doubt(id, &gain).is_none() && expected >= EXPECTED_FOR_AN_EXCEPTION * exceptions.len() as f64;
        // Pages that earn a little are not waste, however many of them there are.
        let is_waste = exceptions.is_empty() || gain.has_sign();
        if !is_sure || !is_waste {
            return None;
        }
        Some(Choice {
            candidate: id,
            kind: self.label(id, &gain),
            basis: Basis::Free,
            exceptions,
            needed_urls: 0,
            withholds_an_exception: false,
        })
    }

    /// Whether what is left of it earns something, and far less than it costs.
    fn has_low_yield(&self, id: CandidateId) -> bool {
        let visits = self.prices[id].visits;
        let requests = self.cover.open_requests(id);
        let other_visits = self.evidence.visits.saturating_sub(visits) as f64;
        visits > 0 && visits as f64 / requests <= LOW_YIELD * other_visits / self.other_requests(requests)
    }

    fn earning(&self, id: CandidateId) -> Option<Choice> {
        let gain = self.gain_of_call(id)?;
        let may_be_waste = match gain.kind {
            FamilyKind::Pages | FamilyKind::Tracking => false,
            FamilyKind::Other => gain.requests >= LEAST_SHARE_WITH_NO_SIGN * self.study.requests(),
            _ => true,
        };
        let is_sure = self.expected_pages(&gain) >= self.least_expected(id) && self.evidence.landings >= LEAST_LANDINGS;
        if !may_be_waste || !is_sure {
            return None;
        }
        self.call(id, &gain, self.gap(id).map_or(Basis::Earns, Basis::Thin))
    }

    fn tracking(&self, id: CandidateId) -> Option<Choice> {
        self.study.candidates[id].hint.filter(|&kind| kind == FamilyKind::Tracking)?;
        self.call(id, &self.gain_of_call(id)?, Basis::Tracking)
    }

    fn thin(&self, id: CandidateId) -> Option<Choice> {
        let price = Some(&self.prices[id]).filter(|price| price.visits == 0)?;
        let gain = self.gain_of_call(id).filter(|gain| gain.kind != FamilyKind::Tracking)?;
        // What shows no sign of waste is worth a mention only if its lack of visits is more than chance.
        let is_striking = self.evidence.landings >= LEAST_LANDINGS
            && price.needed_urls == 0
            && self.expected_pages(&gain) >= LEAST_EXPECTED;
        let is_section = gain.kind != FamilyKind::Pages || self.study.candidates[id].mark.is_none();
        let is_worth_a_mention = gain.has_sign() || (is_striking && is_section);
        if !is_worth_a_mention {
            return None;
        }
        let otherwise = if price.needed_urls > 0 { Doubt::Needed } else { Doubt::TooManyLines };
        self.call(id, &gain, Basis::Thin(self.doubt(id, &gain).unwrap_or(otherwise)))
    }

    /// `None` unless it is enough for a rule.
    fn gain(&self, id: CandidateId, exceptions: &[String]) -> Option<Gain> {
        let gain = self.cover.gain(id, exceptions)?;
        let least = if gain.urls < 3 { FEW_URLS_FACTOR * self.least } else { self.least };
        (gain.requests >= least).then_some(gain)
    }

    fn gain_of_call(&self, id: CandidateId) -> Option<Gain> {
        self.gain(id, &self.prices[id].to_save_the_needed().unwrap_or_default())
    }

    /// What other choices leave of some facets may look like less than it is, so this goes by all of a candidate.
    fn label(&self, id: CandidateId, gain: &Gain) -> FamilyKind {
        let candidate = &self.study.candidates[id];
        let of_all = || signs::kind(self.study, candidate, &self.study.members(candidate).collect::<Vec<_>>());
        if gain.kind == FamilyKind::Variant && of_all() == FamilyKind::Facet { FamilyKind::Facet } else { gain.kind }
    }

    /// `None` if more than a sliver of it must stay crawlable.
    fn call(&self, id: CandidateId, gain: &Gain, basis: Basis) -> Option<Choice> {
        let price = &self.prices[id];
        let exceptions = price.to_save_the_needed();
        let needed_urls = if exceptions.is_some() { 0 } else { price.needed_urls };
        let exceptions = exceptions.unwrap_or_default();
        let is_sliver = needed_urls as f64 <= MOST_NEEDED * gain.requests;
        let withholds_an_exception =
            price.has_private_url && price.visited_urls + price.needed_urls <= MOST_EXCEPTIONS as u64;
        let kind = self.label(id, gain);
        is_sliver.then_some(Choice { candidate: id, kind, basis, exceptions, needed_urls, withholds_an_exception })
    }

    /// Why it would be rash to block a candidate for its lack of visits, if it would.
    fn doubt(&self, id: CandidateId, gain: &Gain) -> Option<Doubt> {
        let is_unlisted = self.evidence.has_protected && gain.requests >= LEAST_SHARE_OF_PAGES * self.study.requests();
        if let Some(gap) = self.gap(id) {
            Some(gap)
        } else if self.evidence.landings < LEAST_LANDINGS {
            Some(Doubt::FewLandings)
        } else if self.expected_pages(gain) < self.least_expected(id) {
            Some(Doubt::FewRequests)
        } else if !gain.has_sign() && self.is_new(id) {
            Some(Doubt::New)
        } else if gain.kind == FamilyKind::Pages && !is_unlisted {
            Some(Doubt::Pages)
        } else if nesting::may_lack_visits_by_chance(self.study, self.prices, id, 0.6 * self.least_expected(id)) {
            Some(Doubt::OthersEarn)
        } else {
            None
        }
    }

    /// Returns why the input cannot show all that a candidate costs, if it cannot.
    fn gap(&self, id: CandidateId) -> Option<Doubt> {
        self.evidence.gap.or(self.prices[id].is_incomplete.then_some(Doubt::Masked))
    }

    fn lines(&self, id: CandidateId, exceptions: &[String]) -> usize {
        self.study.candidates[id].patterns.len() + exceptions.len()
    }

    /// Those of the site beside some, and beside what has been taken. A sliver does not stand for a site.
    fn other_requests(&self, requests: f64) -> f64 {
        (self.cover.all_open_requests() - requests).max(requests / 20.0)
    }

    /// How many pages would have had visits, were they visited as the rest of the site is for its crawling. Pages are
    /// counted and not visits, as one popular page would else make any other look unwanted.
    fn expected_pages(&self, gain: &Gain) -> f64 {
        self.evidence.visited_urls as f64 * gain.requests / self.other_requests(gain.requests)
    }

    fn least_expected(&self, id: CandidateId) -> f64 {
        if self.study.candidates[id].is_named { LEAST_EXPECTED_IF_NAMED } else { LEAST_EXPECTED }
    }

    fn is_new(&self, id: CandidateId) -> bool {
        let is_early =
            |member: StudiedUrlId| self.study.specimens[member].drawn.record.tally.requests.on(DaySpan::Early) > 0;
        !self.cover.open_members(id).any(is_early)
    }
}
