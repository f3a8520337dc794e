//! Compiles each matcher of a file on first use. Crawlers that obey the same rules in the same way share one.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::Matcher;
use crate::base::id::{TiVec, id};
use crate::crawler::{Crawler, Parser};
use crate::rules::robots::{GroupId, Robots, Selection};

id! {
    pub(crate) struct MatcherId;
}

pub(crate) struct Matchers<'r> {
    pub robots: &'r Robots,
    /// The matcher for each selection that a crawler can get.
    ids: HashMap<Selection<'r>, MatcherId>,
    slots: TiVec<MatcherId, LazyMatcher<'r>>,
}

struct LazyMatcher<'r> {
    selection: Selection<'r>,
    compiled: OnceLock<Box<Matcher<'r>>>,
}

impl<'r> Matchers<'r> {
    pub(crate) fn new(robots: &'r Robots) -> Self {
        let mut ids = HashMap::default();
        let mut slots = TiVec::new();
        let selections = Parser::ALL.into_iter().flat_map(|parser| robots.selections(parser));
        for selection in selections.chain([Selection::default()]) {
            ids.entry(selection)
                .or_insert_with(|| slots.push_and_get_key(LazyMatcher { selection, compiled: OnceLock::new() }));
        }
        Self { robots, ids, slots }
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = MatcherId> + use<> {
        self.slots.keys()
    }

    pub(crate) fn id_for(&self, crawler: &Crawler) -> MatcherId {
        self.ids[&self.robots.choose(crawler).selection]
    }

    #[inline]
    pub(crate) fn get(&self, id: MatcherId) -> &Matcher<'r> {
        let slot = &self.slots[id];
        slot.compiled.get_or_init(|| Box::new(Matcher::of_selection(self.robots, slot.selection)))
    }

    pub(crate) fn of(&self, crawler: &Crawler) -> &Matcher<'r> {
        self.get(self.id_for(crawler))
    }

    /// `selection` must come from the file, or be empty.
    pub(crate) fn of_selection(&self, selection: Selection<'r>) -> &Matcher<'r> {
        self.get(self.ids[&selection])
    }

    /// Returns Google's matcher for all the groups that name some token, or for none.
    pub(crate) fn of_groups(&self, groups: &'r [GroupId]) -> &Matcher<'r> {
        self.of_selection(Selection::as_google_reads(groups))
    }
}
