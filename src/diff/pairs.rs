//! For one crawler: each pair of an old and a new deciding rule between which some URL changes verdict.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::prove::{Heads, Prover, Witness};
use crate::matcher::{Matcher, Search, Shape};

/// The old and the new deciding rule, as indexes. `None` is "no rule matches".
pub(crate) type Pair = (Option<u32>, Option<u32>);

#[derive(Default)]
pub(super) struct Pairs {
    /// Each with an example.
    pub found: BTreeMap<Pair, String>,
    pub undecided: BTreeSet<Pair>,
    /// Whether the bound for the whole search was reached, so that some pairs were never tried.
    pub cut_short: bool,
}

/// A matcher's entry, or "no rule matches" as the weakest `Allow` of all.
struct Contender<'m> {
    shape: &'m Shape,
    rule: Option<u32>,
    allow: bool,
    strength: usize,
    /// Whether the other file has it too.
    kept: bool,
    /// Whether it wins on any URL in its own file.
    alive: OnceCell<bool>,
}

impl Contender<'_> {
    fn beats(&self, other: &Self) -> bool {
        (self.strength, self.allow) > (other.strength, other.allow)
    }

    fn is_alive(&self, matcher: &Matcher, search: &mut Search) -> bool {
        *self.alive.get_or_init(|| matcher.judge(self.shape.generic_path(), search).rule == self.rule)
    }
}

fn contenders<'m>(own: &'m Matcher, other: &Matcher, everything: &'m Shape) -> Vec<Contender<'m>> {
    let kept: HashSet<_> = other.entries.iter().map(|entry| (&entry.shape, entry.allow, entry.strength)).collect();
    let no_rule =
        Contender { shape: everything, rule: None, allow: true, strength: 0, kept: true, alive: OnceCell::new() };
    let entries = own.entries.iter().map(|entry| Contender {
        shape: &entry.shape,
        rule: Some(entry.rule),
        allow: entry.allow,
        strength: entry.strength,
        kept: kept.contains(&(&entry.shape, entry.allow, entry.strength)),
        alive: OnceCell::new(),
    });
    [no_rule].into_iter().chain(entries).collect()
}

pub(super) fn changed_pairs(old: &Matcher, new: &Matcher, prover: &mut Prover) -> Pairs {
    let everything = Shape::everything();
    let sides = [contenders(old, new, &everything), contenders(new, old, &everything)];
    let mut pairs = Pairs::default();
    // Two rules that both files have rank alike in both, so one of any pair that changes a verdict is itself a change.
    // Pairs with "no rule" say the most and are the quickest, so they go first in case the bound is reached.
    for (with_no_rule, side, allow) in [true, false]
        .into_iter()
        .flat_map(|first| [(first, 1, false), (first, 0, false), (first, 1, true), (first, 0, true)])
    {
        let mut changed = sides[side].iter().filter(|own| !own.kept && own.allow == allow).peekable();
        if changed.peek().is_none() {
            continue;
        }
        // A pair of two changed rules is tried once, from the new side.
        let is_rival = |other: &Contender| {
            other.allow != allow && other.rule.is_none() == with_no_rule && (side == 1 || other.kept)
        };
        let rivals = Heads::new(
            sides[1 - side]
                .iter()
                .enumerate()
                .filter(|(_, other)| is_rival(other))
                .map(|(id, other)| (id, other.shape)),
        );
        for own in changed {
            for other in rivals.meeting(own.shape).map(|id| &sides[1 - side][id]) {
                prover.search.steps += 1;
                if prover.is_spent() {
                    return Pairs { cut_short: true, ..pairs };
                }
                if !other.kept || own.beats(other) {
                    let (was, now) = if side == 0 { (own, other) } else { (other, own) };
                    try_pair([old, new], [was, now], prover, &mut pairs);
                }
            }
        }
    }
    pairs
}

fn try_pair([old, new]: [&Matcher; 2], [was, now]: [&Contender; 2], prover: &mut Prover, pairs: &mut Pairs) {
    let pair = (was.rule, now.rule);
    if pairs.found.contains_key(&pair)
        || !was.is_alive(old, &mut prover.search)
        || !now.is_alive(new, &mut prover.search)
    {
        return;
    }
    let shows = |path: &[u8], search: &mut Search| {
        old.judge(path, search).rule == pair.0 && new.judge(path, search).rule == pair.1
    };
    match prover.find([was.shape, now.shape], shows) {
        Witness::Found(path) => {
            pairs.found.insert(pair, prover.readable(path, shows));
            pairs.undecided.remove(&pair);
        }
        Witness::Undecided => drop(pairs.undecided.insert(pair)),
        Witness::None => {}
    }
}
