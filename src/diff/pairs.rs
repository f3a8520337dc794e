//! For one crawler: each pair of an old and a new deciding rule between which some URL changes verdict.
//!
//! Two rules that both files have rank alike in both. So of any pair that changes a verdict, at least one rule is
//! itself a change, and only those rules need to be tried against the other file's.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::{ByPrefix, OldNew, Prover, RulePair, Witness};
use crate::matcher::{Matcher, Search, Shape};
use crate::robots::RuleId;

#[derive(Default)]
pub(super) struct Pairs {
    /// Each with an example.
    pub proven: BTreeMap<RulePair, String>,
    pub undecided: BTreeSet<RulePair>,
    /// Whether the bound for the whole search was reached, so that some pairs were never tried.
    pub cut_short: bool,
}

/// A rule's shape, or "no rule matches" as the weakest `Allow` of all.
struct Contender<'m> {
    shape: &'m Shape,
    rule: Option<RuleId>,
    allow: bool,
    strength: usize,
    is_in_both_files: bool,
    /// Whether it wins on any URL in its own file.
    ever_wins: OnceCell<bool>,
}

impl Contender<'_> {
    fn beats(&self, other: &Self) -> bool {
        (self.strength, self.allow) > (other.strength, other.allow)
    }

    fn ever_wins(&self, matcher: &Matcher, search: &mut Search) -> bool {
        *self.ever_wins.get_or_init(|| matcher.judge(self.shape.generic_path(), search).rule == self.rule)
    }
}

fn contenders<'m>(own: &'m Matcher, other: &Matcher, everything: &'m Shape) -> Vec<Contender<'m>> {
    let others: HashSet<_> = other.shapes.iter().map(|shape| (&shape.shape, shape.allow, shape.strength)).collect();
    let no_rule = Contender {
        shape: everything,
        rule: None,
        allow: true,
        strength: 0,
        is_in_both_files: true,
        ever_wins: OnceCell::new(),
    };
    let rules = own.shapes.iter().map(|shape| Contender {
        shape: &shape.shape,
        rule: Some(shape.rule),
        allow: shape.allow,
        strength: shape.strength,
        is_in_both_files: others.contains(&(&shape.shape, shape.allow, shape.strength)),
        ever_wins: OnceCell::new(),
    });
    [no_rule].into_iter().chain(rules).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Edit {
    Added,
    Removed,
}

/// The changed rules of one kind, against one kind of rival in the other file.
#[derive(Clone, Copy)]
struct Round {
    edit: Edit,
    /// Whether the changed rules are `Allow`s. Their rivals have the other verdict.
    allow: bool,
    /// Whether the rival is "no rule matches", and not a rule.
    against_no_rule: bool,
}

impl Round {
    fn takes_as_rival(self, other: &Contender) -> bool {
        // A pair of two changed rules is tried once, as an added rule against a removed one.
        let is_tried_elsewhere = self.edit == Edit::Removed && !other.is_in_both_files;
        other.allow != self.allow && other.rule.is_none() == self.against_no_rule && !is_tried_elsewhere
    }
}

pub(super) fn changed_pairs(matchers: OldNew<&Matcher>, prover: &mut Prover) -> Pairs {
    let everything = Shape::everything();
    let old = contenders(matchers.old, matchers.new, &everything);
    let new = contenders(matchers.new, matchers.old, &everything);
    let mut pairs = Pairs::default();
    // Pairs with "no rule" say the most and are the quickest, so they go first in case the bound is reached.
    for against_no_rule in [true, false] {
        for allow in [false, true] {
            for edit in [Edit::Added, Edit::Removed] {
                let round = Round { edit, allow, against_no_rule };
                pairs.play(round, matchers, OldNew { old: &old, new: &new }, prover);
                if pairs.cut_short {
                    return pairs;
                }
            }
        }
    }
    pairs
}

impl Pairs {
    fn play(&mut self, round: Round, matchers: OldNew<&Matcher>, all: OldNew<&[Contender]>, prover: &mut Prover) {
        let (own_file, other_file) = match round.edit {
            Edit::Added => (all.new, all.old),
            Edit::Removed => (all.old, all.new),
        };
        let changed: Vec<_> = own_file.iter().filter(|own| !own.is_in_both_files && own.allow == round.allow).collect();
        if changed.is_empty() {
            return;
        }
        let rivals = other_file.iter().filter(|other| round.takes_as_rival(other));
        let rivals = ByPrefix::new(rivals.map(|rival| (rival.shape, rival)));
        for own in changed {
            for rival in rivals.meeting(own.shape) {
                prover.spend(1);
                if prover.is_spent() {
                    self.cut_short = true;
                    return;
                }
                // A rival that the changed rule's own file has too must lose to it there.
                if rival.is_in_both_files && !own.beats(rival) {
                    continue;
                }
                let pair = match round.edit {
                    Edit::Added => OldNew { old: rival, new: own },
                    Edit::Removed => OldNew { old: own, new: rival },
                };
                self.try_pair(matchers, pair, prover);
            }
        }
    }

    /// Looks for a URL that one contender decides in the old file, and the other in the new.
    fn try_pair(&mut self, matchers: OldNew<&Matcher>, contenders: OldNew<&Contender>, prover: &mut Prover) {
        let pair = contenders.map(|contender| contender.rule);
        if self.proven.contains_key(&pair)
            || !contenders.old.ever_wins(matchers.old, &mut prover.search)
            || !contenders.new.ever_wins(matchers.new, &mut prover.search)
        {
            return;
        }
        let shows_it = |path: &[u8], search: &mut Search| {
            matchers.old.judge(path, search).rule == pair.old && matchers.new.judge(path, search).rule == pair.new
        };
        match prover.find([contenders.old.shape, contenders.new.shape], shows_it) {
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
