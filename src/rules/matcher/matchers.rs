//! Compiles each matcher of a file on first use. Crawlers that read the same groups share one.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::Matcher;
use crate::base::id::{TiVec, id};
use crate::crawler::Crawler;
use crate::rules::robots::{GroupId, Robots};

id! {
    pub(crate) struct MatcherId;
}

pub(crate) struct Matchers<'r> {
    pub robots: &'r Robots,
    /// The matcher for each set of groups that a crawler can read.
    ids: HashMap<&'r [GroupId], MatcherId>,
    slots: TiVec<MatcherId, LazyMatcher<'r>>,
}

struct LazyMatcher<'r> {
    groups: &'r [GroupId],
    compiled: OnceLock<Box<Matcher<'r>>>,
}

impl<'r> Matchers<'r> {
    pub(crate) fn new(robots: &'r Robots) -> Self {
        let mut ids = HashMap::default();
        let mut slots = TiVec::new();
        let no_groups: &[GroupId] = &[];
        for groups in robots.readings().chain([no_groups]) {
            ids.entry(groups)
                .or_insert_with(|| slots.push_and_get_key(LazyMatcher { groups, compiled: OnceLock::new() }));
        }
        Self { robots, ids, slots }
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = MatcherId> + use<> {
        self.slots.keys()
    }

    pub(crate) fn id_for(&self, crawler: &Crawler) -> MatcherId {
        self.ids[self.robots.choose(&crawler.tokens).groups]
    }

    #[inline]
    pub(crate) fn get(&self, id: MatcherId) -> &Matcher<'r> {
        let slot = &self.slots[id];
        slot.compiled.get_or_init(|| Box::new(Matcher::of_groups(self.robots, slot.groups)))
    }

    pub(crate) fn of(&self, crawler: &Crawler) -> &Matcher<'r> {
        self.get(self.id_for(crawler))
    }

    /// `groups` must be all the groups that name some token, or empty.
    pub(crate) fn of_groups(&self, groups: &[GroupId]) -> &Matcher<'r> {
        self.get(self.ids[groups])
    }
}
