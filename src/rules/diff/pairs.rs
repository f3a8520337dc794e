//! Finds, for one crawler, each pair of an old and a new deciding rule between which some URL changes verdict.
//!
//! Two rules that both files have rank alike in both. So of any pair that changes a verdict, at least one rule is
//! itself a change, and only those rules need to be tried against the other file's.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::{OldNew, PairProver, RulePair, Witness};
use crate::rules::matcher::{ByPrefix, Matcher, Search, Shape};
use crate::rules::robots::RuleId;

#[derive(Default)]
pub(crate) struct ChangedPairs {
    /// The proven pairs, each with an example URL.
    pub proven: BTreeMap<RulePair, String>,
    pub undecided: BTreeSet<RulePair>,
    /// Whether the bound for the whole search was reached, so that some pairs were never tried.
    pub cut_short: bool,
}

/// A rule's shape, or "no rule matches" as the weakest `Allow` of all.
struct RivalShape<'m> {
    shape: &'m Shape,
    rule: Option<RuleId>,
    allow: bool,
    strength: usize,
    is_in_both_files: bool,
    /// Whether the shape wins on any URL in its own file.
    ever_wins: OnceCell<bool>,
}

impl RivalShape<'_> {
    fn beats(&self, other: &Self) -> bool {
        let rank = |rival: &Self| (rival.rule.is_some(), rival.strength, rival.allow);
        rank(self) > rank(other)
    }

    fn ever_wins(&self, matcher: &Matcher, search: &mut Search) -> bool {
        *self.ever_wins.get_or_init(|| matcher.judge(self.shape.generic_path(), search).rule == self.rule)
    }
}

fn candidates<'m>(own: &'m Matcher, other: &Matcher, everything: &'m Shape) -> Vec<RivalShape<'m>> {
    let others: HashSet<_> = other.shapes.iter().map(|shape| (&shape.shape, shape.allow, shape.strength)).collect();
    let rival = |shape, rule: Option<RuleId>, allow, strength| {
        let is_in_both_files = rule.is_none() || others.contains(&(shape, allow, strength));
        RivalShape { shape, rule, allow, strength, is_in_both_files, ever_wins: OnceCell::new() }
    };
    let rules = own.shapes.iter().map(|shape| rival(&shape.shape, Some(shape.rule), shape.allow, shape.strength));
    [rival(everything, None, true, 0)].into_iter().chain(rules).collect()
}

/// One round of the search: one kind of changed rule, against one kind of rule in the other file.
#[derive(Clone, Copy)]
struct DiffPass {
    is_added: bool,
    /// Whether the changed rules are `Allow`s. Their counterparts have the other verdict.
    allow: bool,
    /// Whether the counterpart is "no rule matches", and not a rule.
    against_no_rule: bool,
}

impl DiffPass {
    fn pairs_with(self, other: &RivalShape) -> bool {
        // A pair of two changed rules is tried once, as an added rule against a removed one.
        let is_tried_elsewhere = !self.is_added && !other.is_in_both_files;
        other.allow != self.allow && other.rule.is_none() == self.against_no_rule && !is_tried_elsewhere
    }
}

pub(crate) fn changed_pairs(matchers: OldNew<&Matcher>, prover: &mut PairProver) -> ChangedPairs {
    let everything = Shape::everything();
    let old = candidates(matchers.old, matchers.new, &everything);
    let new = candidates(matchers.new, matchers.old, &everything);
    let mut pairs = ChangedPairs::default();
    // Pairs with "no rule" say the most and are the quickest, so they go first in case the bound is reached.
    for against_no_rule in [true, false] {
        for allow in [false, true] {
            for is_added in [true, false] {
                let pass = DiffPass { is_added, allow, against_no_rule };
                pairs.try_all(pass, matchers, OldNew { old: &old, new: &new }, prover);
                if pairs.cut_short {
                    return pairs;
                }
            }
        }
    }
    pairs
}

impl ChangedPairs {
    fn try_all(
        &mut self,
        pass: DiffPass,
        matchers: OldNew<&Matcher>,
        all: OldNew<&[RivalShape]>,
        prover: &mut PairProver,
    ) {
        let own_file = if pass.is_added { all.new } else { all.old };
        let other_file = if pass.is_added { all.old } else { all.new };
        let changed: Vec<_> = own_file.iter().filter(|own| !own.is_in_both_files && own.allow == pass.allow).collect();
        if changed.is_empty() {
            return;
        }
        let counterparts = other_file.iter().filter(|other| pass.pairs_with(other));
        let counterparts = ByPrefix::new(counterparts.map(|counterpart| (counterpart.shape, counterpart)));
        for own in changed {
            for counterpart in counterparts.meeting(own.shape.prefix()) {
                prover.spend(1);
                if prover.is_spent() {
                    self.cut_short = true;
                    return;
                }
                // A counterpart that the changed rule's own file has too must lose to it there.
                if counterpart.is_in_both_files && !own.beats(counterpart) {
                    continue;
                }
                let pair = if pass.is_added {
                    OldNew { old: counterpart, new: own }
                } else {
                    OldNew { old: own, new: counterpart }
                };
                self.try_pair(matchers, pair, prover);
            }
        }
    }

    /// Looks for a URL that one candidate decides in the old file, and the other in the new.
    fn try_pair(&mut self, matchers: OldNew<&Matcher>, candidates: OldNew<&RivalShape>, prover: &mut PairProver) {
        let pair = candidates.map(|candidate| candidate.rule);
        if self.proven.contains_key(&pair)
            || !candidates.old.ever_wins(matchers.old, &mut prover.search)
            || !candidates.new.ever_wins(matchers.new, &mut prover.search)
        {
            return;
        }
        let shows_it = |path: &[u8], search: &mut Search| {
            matchers.old.judge(path, search).rule == pair.old && matchers.new.judge(path, search).rule == pair.new
        };
        match prover.find([candidates.old.shape, candidates.new.shape], shows_it) {
            Witness::Found(path) => {
                self.proven.insert(pair, prover.readable(path, shows_it));
                self.undecided.remove(&pair);
            }
            Witness::Undecided => {
                self.undecided.insert(pair);
            }
            Witness::None => {}
        }
    }
}
