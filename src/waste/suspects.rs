//! Holds the families of URLs that may be waste, and tells which of them a URL belongs to.

use super::search::{FamilySearch, Round};
use super::selector::SampledSize;
use super::study::StudiedUrlId;
use super::{Parts, PlaceId, Selector, Spelling, StudiedUrl, Study, WasteSign, spelling};
use crate::base::id::{TiVec, id};
use crate::url::names::FamilyKind;

id! {
    pub(crate) struct SuspectId;
}

/// A family that may be waste.
pub(crate) struct Suspect<'s> {
    pub sign: WasteSign,
    /// There is at least one, and all have the same place.
    pub selectors: Vec<Selector<'s>>,
    /// The ways to write its rules, the plainest first. There is none for spam.
    pub spellings: Vec<Spelling>,
    /// The URLs of both samples that belong to it.
    members: Vec<StudiedUrlId>,
}

/// The suspects of a study.
pub(crate) struct Suspects<'s> {
    pub study: Study<'s>,
    pub all: TiVec<SuspectId, Suspect<'s>>,
    /// A URL belongs to the suspect of the first selector that selects it.
    order: Vec<(Selector<'s>, SuspectId)>,
}

impl<'s> Suspects<'s> {
    pub(crate) fn learn(study: Study<'s>) -> Self {
        let mut search = FamilySearch::new(&study);
        let mut all: TiVec<SuspectId, Suspect> = TiVec::new();
        let mut order = Vec::new();
        for round in [Round::Spam, Round::Firm, Round::ScatteredSpam, Round::Weak, Round::NoSign] {
            search.read_signs();
            while let Some((candidate, sign)) = search.next(round) {
                let selector = candidate.selector;
                let members = search.take(&candidate);
                let id = all.position(|other| other.is_like(&study, selector, sign, &members)).unwrap_or_else(|| {
                    all.push_and_get_key(Suspect {
                        sign,
                        selectors: Vec::new(),
                        spellings: Vec::new(),
                        members: Vec::new(),
                    })
                });
                all[id].selectors.push(selector);
                all[id].members.extend(members);
                order.push((selector, id));
                // What a folder has left once its spam is taken may be the site's own pages.
                if sign.kind == FamilyKind::Spam {
                    search.read_signs();
                }
            }
        }
        for suspect in all.iter_mut().filter(|suspect| suspect.sign.kind != FamilyKind::Spam) {
            let selected = |selector: &Selector<'s>| {
                let members =
                    study.crawled_pages().filter(|url| selector.selects(&study.places, &url.parts, url.place));
                (*selector, members.collect())
            };
            suspect.spellings = spelling::of(&study, &suspect.selectors.iter().map(selected).collect::<Vec<_>>());
        }
        Self { study, all, order }
    }

    /// Returns the suspect that a page belongs to. `place` is the narrowest that the page is in.
    #[inline]
    pub(crate) fn of(&self, parts: &Parts, place: PlaceId) -> Option<SuspectId> {
        self.order.iter().find(|(selector, _)| selector.selects(&self.study.places, parts, place)).map(|(_, id)| *id)
    }

    /// Returns whether a page belongs to a suspect that is spam.
    pub(crate) fn takes_for_spam(&self, parts: &Parts) -> bool {
        self.of(parts, self.study.places.of(parts)).is_some_and(|id| self.all[id].sign.kind == FamilyKind::Spam)
    }

    /// Returns whether a URL has the form of a suspect, even if it belongs to an earlier one whose form it has too.
    pub(super) fn fits(&self, id: SuspectId, parts: &Parts) -> bool {
        let place = self.study.places.of(parts);
        self.all[id].selectors.iter().any(|selector| selector.selects(&self.study.places, parts, place))
    }

    /// Returns the sampled pages of a suspect that crawlers requested.
    pub(crate) fn crawled(&self, id: SuspectId) -> impl Iterator<Item = &StudiedUrl<'s>> {
        self.all[id].members.iter().map(|&member| &self.study.urls[member]).filter(|url| !url.is_valued)
    }
}

impl Suspect<'_> {
    /// Returns whether some more URLs belong in this family, as the filters of one list do with each other.
    fn is_like(&self, study: &Study, selector: Selector, sign: WasteSign, members: &[StudiedUrlId]) -> bool {
        let own = SampledSize::of(study, self.members.iter().copied());
        let more = SampledSize::of(study, members.iter().copied());
        self.selectors[0].place == selector.place
            && self.selectors[0].mark.is_some() == selector.mark.is_some()
            && (self.sign.kind, self.sign.is_firm) == (sign.kind, sign.is_firm)
            && sign.kind != FamilyKind::Other
            && !own.earns_less_than(more)
            && !more.earns_less_than(own)
    }
}
