//! Judges a path for many crawlers in one search, however many groups they read between them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Search, Shape, ShapeId, ShapeSet, ranked_shapes};
use crate::base::id::{TiSlice, TiVec, id};
use crate::base::sort::CollectSorted;
use crate::crawler::Parser;
use crate::rules::robots::{GroupId, Robots, RuleId, Selection};
use crate::url;

id! {
    /// One of the selections that a [`JointMatcher`] judges for.
    pub(crate) struct ReaderId;
}
id! {
    /// The readers of one group that have one parser.
    struct AudienceId;
}

/// Compiles each shape once, where a [`Matcher`](super::Matcher) for each reader would compile shared groups many
/// times.
pub(crate) struct JointMatcher {
    set: ShapeSet,
    /// The rules that have each shape, with who obeys them.
    shapes: TiVec<ShapeId, Vec<(AudienceId, Winner)>>,
    audiences: TiVec<AudienceId, Vec<ReaderId>>,
    reader_count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Winner {
    pub rule: RuleId,
    pub blocks: bool,
    /// The rule's place among those of its parser. The greatest wins.
    rank: Reverse<u32>,
}

/// The rule that decides one path for each reader.
#[derive(Clone, Default)]
pub(crate) struct Winners {
    by_reader: TiVec<ReaderId, Option<Winner>>,
    /// The readers for which a rule matched.
    decided: Vec<ReaderId>,
}

impl JointMatcher {
    pub(crate) fn new(robots: &Robots, selections: &TiSlice<ReaderId, Selection>) -> Self {
        let mut audiences: TiVec<AudienceId, Vec<ReaderId>> = TiVec::new();
        let mut audience_ids: BTreeMap<(Parser, GroupId), AudienceId> = BTreeMap::new();
        for (reader, selection) in selections.iter_enumerated() {
            for &group in selection.groups {
                let id = audience_ids.entry((selection.parser, group));
                let id = *id.or_insert_with(|| audiences.push_and_get_key(Vec::new()));
                audiences[id].push(reader);
            }
        }
        let mut shapes: BTreeMap<Shape, Vec<(AudienceId, Winner)>> = BTreeMap::new();
        for parser in selections.iter().map(|selection| selection.parser).sorted_distinct() {
            let groups: Vec<GroupId> = audience_ids.keys().filter(|key| key.0 == parser).map(|key| key.1).collect();
            for (rank, own) in (0..).zip(ranked_shapes(robots, Selection { groups: &groups, parser })) {
                let audience = audience_ids[&(parser, robots.rules[own.rule].group)];
                let winner = Winner { rule: own.rule, blocks: !own.allow, rank: Reverse(rank) };
                shapes.entry(own.shape).or_default().push((audience, winner));
            }
        }
        let set = ShapeSet::new(shapes.keys());
        Self { set, shapes: shapes.into_values().collect(), audiences, reader_count: selections.len() }
    }

    #[inline]
    pub(crate) fn judge(&self, path: &[u8], search: &mut Search, winners: &mut Winners) {
        for reader in winners.decided.drain(..) {
            winners.by_reader[reader] = None;
        }
        if self.shapes.is_empty() || url::is_robots_txt(path) {
            return;
        }
        for &shape in self.set.matches(path, search) {
            if winners.by_reader.len() < self.reader_count {
                winners.by_reader.resize(self.reader_count, None);
            }
            for &(audience, winner) in &self.shapes[shape] {
                for &reader in &self.audiences[audience] {
                    let best = &mut winners.by_reader[reader];
                    if best.is_none() {
                        winners.decided.push(reader);
                    }
                    if best.is_none_or(|best| best.rank < winner.rank) {
                        *best = Some(winner);
                    }
                }
            }
        }
    }
}

impl Winners {
    #[inline]
    pub(crate) fn of(&self, reader: ReaderId) -> Option<Winner> {
        *self.by_reader.get(reader)?
    }

    /// Returns each blocked reader with the rule that blocks it.
    #[inline]
    pub(crate) fn blocked(&self) -> impl Iterator<Item = (ReaderId, RuleId)> {
        let winners = self.decided.iter().filter_map(|&reader| Some((reader, self.of(reader)?)));
        winners.filter(|(_, winner)| winner.blocks).map(|(reader, winner)| (reader, winner.rule))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Matcher;

    #[test]
    fn each_reader_gets_the_rule_that_its_own_matcher_gives() {
        let mut random = fastrand::Rng::with_seed(1);
        let path = |random: &mut fastrand::Rng, letters: &[u8]| -> String {
            let tail = (0..random.usize(..4)).map(|_| char::from(letters[random.usize(..letters.len())]));
            ['/'].into_iter().chain(tail).collect()
        };
        let mut winners = Winners::default();
        for _ in 0..300 {
            let line = |_| match random.u8(..3) {
                0 => format!("User-agent: {}\n", random.char('a'..'f')),
                1 => format!("Allow: {}\n", path(&mut random, b"xy*$")),
                _ => format!("Disallow: {}\n", path(&mut random, b"xy*$")),
            };
            let robots = Robots::parse("", (0..25).map(line).collect::<String>().as_bytes());
            let selections: TiVec<ReaderId, _> =
                Parser::ALL.into_iter().flat_map(|parser| robots.selections(parser)).collect();
            let joint = JointMatcher::new(&robots, &selections);
            for path in (0..10).map(|_| path(&mut random, b"xy")).chain(["/robots.txt".into()]) {
                joint.judge(path.as_bytes(), &mut Search::default(), &mut winners);
                for (reader, &selection) in selections.iter_enumerated() {
                    let own = Matcher::of_selection(&robots, selection).judge(path.as_bytes(), &mut Search::default());
                    let winner = winners.of(reader).map(|winner| (winner.rule, winner.blocks));
                    assert_eq!(winner, own.rule.map(|rule| (rule, own.blocked)));
                }
            }
        }
    }
}
