//! Judges each family by its counts: whether it is waste, what the remedy is, and whether its rules are put in force.
//!
//! docs/suggest.md states this model for users. Change the two together.

use std::cmp::Reverse;

use super::heavy::HeavyCrawler;
use super::offer::RuleOffer;
use crate::base::sort::StableSort;
use crate::base::sorted::SortedMap;
use crate::base::wording::share;
use crate::families::{Families, FamilyKey, Tally, WEEK};
use crate::read::format::TableLimit;
use crate::report::{Advice, Remedy};
use crate::url::names::FamilyKind;
use crate::waste::{SELDOM_VIEWED, SuspectId, WasteSign, chance};

/// Rules are put in force unasked only if all of them together can cost at most this share of the visits. It is less
/// than the visits of a site differ from one week to the next, and it takes a log with 600 visits to show.
pub(super) const NEGLIGIBLE: f64 = 0.005;
/// A family earns next to nothing if its share of the visits is at most this part of its share of the crawl.
const NEXT_TO_NOTHING: f64 = 0.1;
/// A family is almost never visited if at most this share of its URLs had a visit.
const ALMOST_NEVER: f64 = 0.1;
/// A family with more of the visits than this is what the site lives on, whatever its crawl costs.
const MOST_VISITS: f64 = 0.25;
/// A family with fewer requests or URLs than these does not multiply, and is not worth a rule.
const LEAST_REQUESTS: u64 = 20;
const LEAST_URLS: u64 = 10;
/// A draft gains at most this many rules unasked, so that a person can still read it.
const MOST_LINES: usize = 20;
/// Only the largest so many families compete for the visits that the user allows to be lost.
const MOST_PRICED: usize = 10;

/// What is to be done about a family, and why.
#[derive(Clone)]
pub(super) struct Judgement {
    pub kind: FamilyKind,
    pub basis: Basis,
    pub offer: Option<RuleOffer>,
    pub in_force: bool,
    /// Whether a crawl shows that most of the URLs name another as their canonical.
    pub are_duplicates: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Basis {
    /// Nothing is wrong with the family.
    Healthy,
    Spam,
    /// Most requests for the family redirect or fail. The kind says which.
    DeadEnd(FamilyKind),
    /// The family repeats another under a second spelling of its name, and both earn visits.
    SecondName,
    /// The family is waste, and its rules cost next to nothing.
    Free,
    /// The family is waste, and the user decides, for this reason.
    Call(Doubt),
}

/// Why the rules against some waste are not put in force unasked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Doubt {
    /// The family's visits count for the plain URL, so the log cannot price it.
    Tracking,
    NoLandings,
    /// Most of the URLs carry a `noindex`, which a rule would hide. No rules are offered.
    Noindex,
    /// The tables of clicks may leave out URLs of the family that earn some.
    NotInTable(TableLimit),
    /// The rules would block URLs that exports do not show to be duplicates.
    Indexable,
    /// A file could not be read to its end, or a snapshot lacks what pages load.
    PartialInput,
    /// The rules look at text that a snapshot has masked in URLs of value.
    Masked,
    ShortLog,
    New,
    /// The rules would block URLs that must stay crawlable, or there is no rule that fits the family.
    Needed,
    /// The family looks like ordinary pages.
    Pages,
    /// The family has visits that `Allow` lines cannot spare.
    Earns,
    /// The family's form does not prove that it holds nothing of its own, or people use it much.
    Unsure,
    /// The log has too few visits for the cost to be surely negligible.
    FewVisits,
    TooManyLines,
    /// The replay of the draft showed harm that the price did not.
    Unproven,
}

impl Judgement {
    pub(super) fn advice(&self) -> Advice {
        match self.basis {
            Basis::Healthy => Advice::Keep,
            Basis::Spam | Basis::DeadEnd(_) | Basis::SecondName => Advice::FixOnServer,
            Basis::Free => Advice::Block,
            Basis::Call(_) => Advice::YourCall,
        }
    }

    pub(super) fn is_waste(&self) -> bool {
        matches!(self.basis, Basis::Free | Basis::Call(_))
    }

    /// Returns the best remedy. For a family that is the user's call, its rules are a second one.
    pub(super) fn remedy(&self) -> Option<Remedy> {
        Some(match (self.basis, self.kind) {
            (Basis::Healthy, _) => return None,
            _ if self.in_force => Remedy::Block,
            (_, FamilyKind::Spam | FamilyKind::Junk) => Remedy::Gone,
            (Basis::DeadEnd(FamilyKind::Error), _) => Remedy::Repair,
            (Basis::DeadEnd(FamilyKind::Redirect), _) => Remedy::UpdateLinks,
            (Basis::DeadEnd(_) | Basis::SecondName, _) => Remedy::Redirect,
            (Basis::Call(Doubt::Noindex), _) => Remedy::UpdateLinks,
            _ if self.are_duplicates && (self.offer.is_none() || self.kind == FamilyKind::Tracking) => {
                Remedy::UpdateLinks
            }
            _ if self.are_duplicates => Remedy::Block,
            (_, FamilyKind::Copy | FamilyKind::Tracking | FamilyKind::Variant) => Remedy::Canonical,
            (
                Basis::Call(Doubt::Indexable | Doubt::NotInTable(_)),
                FamilyKind::Facet | FamilyKind::Sort | FamilyKind::Session,
            ) => Remedy::Canonical,
            (_, FamilyKind::Tags | FamilyKind::Combination | FamilyKind::Generated | FamilyKind::Other) => {
                Remedy::Noindex
            }
            (Basis::Call(Doubt::Unsure), _) => Remedy::Noindex,
            _ if self.offer.is_none() => Remedy::Noindex,
            _ => Remedy::Block,
        })
    }

    /// Returns the offer if its whole cost is known, so that the user can choose to pay it.
    pub(super) fn priced_offer(&self) -> Option<&RuleOffer> {
        let is_priced =
            matches!(self.basis, Basis::Call(Doubt::Earns | Doubt::Unsure | Doubt::Indexable | Doubt::FewVisits));
        self.offer.as_ref().filter(|_| is_priced)
    }
}

pub(super) struct Judge<'a, 's> {
    families: &'a Families<'s>,
    heavy: &'a [HeavyCrawler],
    is_partial: bool,
    /// The requests for working pages, and people's views of those. A family's shares are taken of these.
    page_requests: u64,
    page_views: u64,
}

impl<'a, 's> Judge<'a, 's> {
    /// `is_partial` says that the input is damaged, or omits some kind of visit.
    pub(super) fn new(families: &'a Families<'s>, heavy: &'a [HeavyCrawler], is_partial: bool) -> Self {
        let mut judge = Self { families, heavy, is_partial, page_requests: 0, page_views: 0 };
        for (&key, tally) in &families.tallies {
            let is_page = match key {
                FamilyKey::Suspect(_) => !families.is_spam(key),
                FamilyKey::Section(section) => section.kind == FamilyKind::Pages && !are_page_resources(tally),
            };
            if is_page && (tally.statuses.dead_end().is_none() || tally.visits() > 0) {
                judge.page_requests += judge.requests_of(tally);
                judge.page_views += tally.views;
            }
        }
        judge
    }

    /// Judges every family. `most_lost` is the share of the visits that the user allows rules to cost.
    pub(super) fn all(&self, most_lost: f64) -> SortedMap<FamilyKey, Judgement> {
        let judged = self.families.tallies.iter().map(|(&key, tally)| (key, self.one(key, tally)));
        let mut all: SortedMap<FamilyKey, Judgement> = judged.collect();
        let mut offered: Vec<&mut Judgement> = all.values_mut().filter(|one| one.offer.is_some()).collect();
        offered.stable_sort_by_key(|one| Reverse(one.offer.as_ref().map(|offer| offer.requests)));
        enforce_the_free(&mut offered);
        enforce_the_priced(&mut offered, most_lost);
        all
    }

    /// Returns a family's requests without those of heavy crawlers, which say nothing about its pages.
    fn requests_of(&self, tally: &Tally) -> u64 {
        let of_heavy = self.heavy.iter().filter_map(|heavy| tally.by_crawler.get(&heavy.crawler));
        tally.requests - of_heavy.filter(|own| own.is_studied).map(|own| own.requests).sum::<u64>()
    }

    /// Returns whether a family has more than a negligible share of the site's visits.
    fn earns(&self, tally: &Tally) -> bool {
        share(tally.visits(), self.families.all.visits()) > NEGLIGIBLE
    }

    fn one(&self, key: FamilyKey, tally: &Tally) -> Judgement {
        let are_duplicates = tally.is_mostly_duplicates();
        let without_rules = |kind, basis| Judgement { kind, basis, offer: None, in_force: false, are_duplicates };
        let (id, sign) = match (key, tally.statuses.dead_end()) {
            _ if self.families.is_spam(key) => return without_rules(FamilyKind::Spam, Basis::Spam),
            (FamilyKey::Section(section), _) if section.kind == FamilyKind::Blocked => {
                return without_rules(section.kind, Basis::Healthy);
            }
            (_, Some(answer)) if !self.is_answered_as_meant(key, tally) => {
                // A section whose working pages earn visits is still a section of pages.
                let kind = match key {
                    FamilyKey::Section(section) if section.kind.is_useful() => section.kind,
                    _ if self.earns(tally) => FamilyKind::Pages,
                    _ => answer,
                };
                return without_rules(kind, Basis::DeadEnd(answer));
            }
            (FamilyKey::Section(section), _) => {
                let is_asset = section.kind == FamilyKind::Pages && are_page_resources(tally);
                return without_rules(if is_asset { FamilyKind::Asset } else { section.kind }, Basis::Healthy);
            }
            (FamilyKey::Suspect(_), _) if are_page_resources(tally) => {
                return without_rules(FamilyKind::Asset, Basis::Healthy);
            }
            (FamilyKey::Suspect(id), _) => (id, self.families.suspects.all[id].sign),
        };
        let offer = RuleOffer::new(self.families, id, tally);
        let has_a_second_name = sign.original.is_some_and(|original| original.has_same_name);
        let earns_under_it = !self.families.is_endless(tally) && self.earns(tally);
        if !(has_a_second_name && earns_under_it) && self.is_waste(sign, tally, offer.as_ref()) {
            let basis = self.doubt(id, tally, offer.as_ref()).map_or(Basis::Free, Basis::Call);
            Judgement { offer: offer.filter(|_| !tally.is_mostly_noindex()), ..without_rules(sign.kind, basis) }
        } else if has_a_second_name {
            without_rules(FamilyKind::Copy, Basis::SecondName)
        } else {
            without_rules(if sign.is_named { sign.kind } else { FamilyKind::Pages }, Basis::Healthy)
        }
    }

    /// Returns whether a family is of links that do something, and are meant to redirect or to refuse a stranger.
    fn is_answered_as_meant(&self, key: FamilyKey, tally: &Tally) -> bool {
        let statuses = &tally.statuses;
        matches!(key, FamilyKey::Suspect(id) if self.families.suspects.all[id].sign.kind == FamilyKind::Action)
            && 2 * (statuses.not_found + statuses.failed) < statuses.known()
    }

    /// Returns whether a family takes far more of the crawl than it earns. The less its form says, the more its counts
    /// have to.
    fn is_waste(&self, sign: WasteSign, tally: &Tally, offer: Option<&RuleOffer>) -> bool {
        let requests = self.requests_of(tally);
        if requests < LEAST_REQUESTS || (tally.urls < LEAST_URLS && sign.kind != FamilyKind::Action) {
            return false;
        }
        let all_visits = self.families.all.visits();
        if sign.kind == FamilyKind::Tracking || all_visits == 0 {
            return sign.is_firm || matches!(sign.kind, FamilyKind::Tracking | FamilyKind::Junk);
        }
        // Products and old articles are many and earn little. Only a log shows whether people browse them.
        let lacks_evidence =
            tally.table_limit.is_some() || (self.families.goes_by_exports && sign.kind == FamilyKind::Other);
        if !sign.is_firm && lacks_evidence {
            return false;
        }
        let of_crawl = share(requests, self.page_requests);
        let of_visits = share(tally.visits(), all_visits);
        let earns_nothing = of_visits <= NEXT_TO_NOTHING * of_crawl;
        let is_hardly_visited = share(tally.visited_urls, tally.urls) <= ALMOST_NEVER && of_visits <= MOST_VISITS;
        let is_a_trap = self.families.is_endless(tally) && is_hardly_visited && of_visits < of_crawl;
        if sign.is_firm {
            return earns_nothing || is_a_trap || (is_hardly_visited && offer.is_some_and(|offer| offer.visits() == 0));
        }
        let is_beyond_chance = chance::upper_bound(tally.visits()) < of_crawl * all_visits as f64;
        let is_seldom_viewed = share(tally.views, self.page_views) <= SELDOM_VIEWED * of_crawl;
        is_beyond_chance
            && match sign.kind {
                FamilyKind::Junk => earns_nothing || is_a_trap,
                FamilyKind::Other => earns_nothing && is_seldom_viewed,
                _ => (earns_nothing || is_a_trap) && is_seldom_viewed,
            }
    }

    /// Returns the first reason not to block some waste unasked, if there is one.
    fn doubt(&self, id: SuspectId, tally: &Tally, offer: Option<&RuleOffer>) -> Option<Doubt> {
        let sign = self.families.suspects.all[id].sign;
        let days = &self.families.days;
        let is_much_viewed = share(tally.views, self.page_views) > share(self.requests_of(tally), self.page_requests);
        let is_of_a_log = !self.families.goes_by_exports;
        // A search engine credits a duplicate's clicks to its original. If one has clicks, it disregards such links here.
        let may_earn_unseen = |offer: &&RuleOffer| {
            offer.indexable_urls > 0 || offer.matches_visited_urls || !self.families.crawl_has_open_pages
        };
        let table_limit = offer.filter(may_earn_unseen).and_then(|offer| offer.table_limit);
        let doubts = [
            (tally.is_mostly_noindex(), Doubt::Noindex),
            (sign.kind == FamilyKind::Tracking, Doubt::Tracking),
            (self.families.all.landings == 0, Doubt::NoLandings),
            (self.is_partial, Doubt::PartialInput),
            (offer.is_some_and(|offer| offer.is_incomplete), Doubt::Masked),
            (is_of_a_log && !days.is_a_week, Doubt::ShortLog),
            (is_of_a_log && days.since_start(|day| tally.on_day(day).requests).len() < WEEK, Doubt::New),
            (offer.is_none_or(|offer| offer.needed_urls > 0), Doubt::Needed),
            (table_limit.is_some(), Doubt::NotInTable(table_limit.unwrap_or(TableLimit::Cut))),
            (sign.kind == FamilyKind::Other, Doubt::Pages),
            (offer.is_some_and(|offer| offer.visits() > 0), Doubt::Earns),
            (!sign.is_firm || (is_much_viewed && !sign.is_a_known_query), Doubt::Unsure),
            (offer.is_some_and(|offer| offer.indexable_urls > 0), Doubt::Indexable),
        ];
        doubts.into_iter().find(|(applies, _)| *applies).map(|(_, doubt)| doubt)
    }
}

/// Returns whether a family is of URLs that pages load, although they are named like pages.
fn are_page_resources(tally: &Tally) -> bool {
    2 * tally.loaded_urls > tally.urls && tally.visits() == 0 && tally.urls > 1
}

/// Puts the free families in force, the largest first, for as long as the cost of all of them stays negligible.
fn enforce_the_free(offered: &mut [&mut Judgement]) {
    let mut expected = 0;
    let mut lines = 0;
    for judgement in offered.iter_mut().filter(|one| one.basis == Basis::Free) {
        let Some(offer) = &judgement.offer else { continue };
        if offer.most_lost_with(expected).is_none_or(|most| most > NEGLIGIBLE) {
            judgement.basis = Basis::Call(Doubt::FewVisits);
        } else if lines + offer.lines().len() > MOST_LINES {
            judgement.basis = Basis::Call(Doubt::TooManyLines);
        } else {
            expected += offer.expected_visits;
            lines += offer.lines().len();
            judgement.in_force = true;
        }
    }
}

/// Puts in force the set of priced families that saves most, and whose bounds add up to at most `most_lost`.
fn enforce_the_priced(offered: &mut [&mut Judgement], most_lost: f64) {
    #[derive(Clone, Default)]
    struct Purchase {
        indexes: Vec<usize>,
        requests: u64,
        cost: f64,
    }
    let price = |(index, one): (usize, &&mut Judgement)| {
        let offer = one.priced_offer()?;
        Some((index, offer.own_requests, offer.most_lost()?))
    };
    let mut purchases = vec![Purchase::default()];
    for (index, requests, cost) in offered.iter().enumerate().filter_map(price).take(MOST_PRICED) {
        let larger = purchases.iter().filter(|one| one.cost + cost <= most_lost).map(|one| Purchase {
            indexes: [&one.indexes[..], &[index]].concat(),
            requests: one.requests + requests,
            cost: one.cost + cost,
        });
        purchases.extend(larger.collect::<Vec<_>>());
    }
    let best = purchases.into_iter().max_by(|a, b| a.requests.cmp(&b.requests).then(b.cost.total_cmp(&a.cost)));
    best.into_iter().flat_map(|best| best.indexes).for_each(|index| offered[index].in_force = true);
}
