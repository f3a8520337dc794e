//! Judges a path for many crawlers in one search, however many groups they read between them.

use std::collections::BTreeSet;

use super::{Matcher, RuleShape, Search, ShapeId, ShapeSet};
use crate::base::id::{TiSlice, TiVec, id};
use crate::rules::robots::{GroupId, Robots, RuleId};
use crate::url;

id! {
    /// One of the sets of groups that a [`JointMatcher`] judges for.
    pub(crate) struct ReaderId;
}

/// Compiles each rule once, where a [`Matcher`] for each reader would compile shared groups many times.
pub(crate) struct JointMatcher {
    set: ShapeSet,
    /// The group and the rule of each shape, strongest first.
    shapes: TiVec<ShapeId, (GroupId, Winner)>,
    readers: TiVec<GroupId, Vec<ReaderId>>,
    reader_count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Winner {
    pub rule: RuleId,
    pub blocks: bool,
}

/// The rule that decides one path for each reader.
#[derive(Clone, Default)]
pub(crate) struct Winners {
    by_reader: TiVec<ReaderId, Option<Winner>>,
    /// The readers for which a rule matched.
    decided: Vec<ReaderId>,
}

impl JointMatcher {
    pub(crate) fn new(robots: &Robots, readings: &TiSlice<ReaderId, &[GroupId]>) -> Self {
        let mut readers: TiVec<GroupId, Vec<ReaderId>> = robots.groups.iter().map(|_| Vec::new()).collect();
        for (reader, groups) in readings.iter_enumerated() {
            groups.iter().for_each(|&group| readers[group].push(reader));
        }
        let read: BTreeSet<GroupId> = readings.iter().copied().flatten().copied().collect();
        let all = Matcher::of_groups(robots, &Vec::from_iter(read));
        let winner = |shape: &RuleShape| Winner { rule: shape.rule, blocks: !shape.allow };
        let shapes = all.shapes.iter().map(|shape| (robots.rules[shape.rule].group, winner(shape))).collect();
        Self { shapes, set: all.set, readers, reader_count: readings.len() }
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
            let (group, winner) = self.shapes[shape];
            for &reader in &self.readers[group] {
                if winners.by_reader[reader].is_none() {
                    winners.by_reader[reader] = Some(winner);
                    winners.decided.push(reader);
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
            let readings: TiVec<ReaderId, _> = robots.readings().collect();
            let joint = JointMatcher::new(&robots, &readings);
            for path in (0..10).map(|_| path(&mut random, b"xy")).chain(["/robots.txt".into()]) {
                joint.judge(path.as_bytes(), &mut Search::default(), &mut winners);
                for (reader, groups) in readings.iter_enumerated() {
                    let own = Matcher::of_groups(&robots, groups).judge(path.as_bytes(), &mut Search::default());
                    assert_eq!(winners.of(reader), own.rule.map(|rule| Winner { rule, blocks: own.blocked }));
                }
            }
        }
    }
}
