//! Finds the rules whose deletion provably changes no verdict.
//!
//! [`fix`](crate::fix()) deletes them, so the proof covers more than the parsers that robolog knows. It also holds for
//! a crawler that reads only one of its groups, for one that skips misspelled keys, and for [the simplest
//! readers](super::simple_reader).

use std::cell::OnceCell;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::simple_reader::SimpleReading;
use super::{STEPS_FOR_A_RULE, all_selections};
use crate::base::id::TiVec;
use crate::base::sorted::SortedSet;
use crate::crawler::Catalogue;
use crate::finding::fact::Redundancy;
use crate::rules::diff::{PairProver, Witness};
use crate::rules::matcher::{ByPrefix, MatchResult, Matcher, Matchers, Search, ShapeId};
use crate::rules::robots::{GroupId, Rule, RuleId, Selection};

/// The steps that all proofs for one file may take. A rule that is not reached is not reported.
const PROOF_LIMIT: u64 = 15_000_000;

type Deleted = HashSet<RuleId>;

/// Returns the rules that can be deleted, each by itself and all together. It tries only the rules that pass `may_go`.
pub(super) fn find(
    matchers: &Matchers,
    catalogue: &Catalogue,
    may_go: impl Fn(&Rule) -> bool,
) -> BTreeMap<RuleId, Redundancy> {
    let robots = matchers.robots;
    let mut redundant = BTreeMap::new();
    // In a file that is too large, deleting a rule would pull others inside the limit.
    if robots.rules_past_limit > 0 {
        return redundant;
    }
    let mut prover = PairProver::new(PROOF_LIMIT);
    let selections = all_selections(robots, catalogue);
    let single_groups: SortedSet<Selection> =
        selections.iter().flat_map(|selection| selection.groups.chunks(1)).map(Selection::as_google_reads).collect();
    let parts: Vec<Selection> = single_groups.into_iter().filter(|single| !selections.contains(single)).collect();
    let groups_read = || selections.iter().chain(&parts).map(|selection| selection.groups);
    let rules_read: usize = groups_read().flatten().map(|&group| robots.groups[group].rules.len()).sum();
    prover.spend(STEPS_FOR_A_RULE * rules_read as u64);
    if prover.is_spent() {
        return redundant;
    }
    let of_parts: Vec<Matcher> = parts.iter().map(|&part| Matcher::of_selection(robots, part)).collect();
    let of_selections = selections.iter().map(|&selection| matchers.of_selection(selection));
    let prepared: Vec<ProofMatcher> = of_selections.chain(&of_parts).map(ProofMatcher::new).collect();
    let mut by_group: HashMap<GroupId, Vec<&ProofMatcher>> = HashMap::default();
    for (groups, matcher) in groups_read().zip(&prepared) {
        groups.iter().for_each(|&group| by_group.entry(group).or_default().push(matcher));
    }

    let is_inexact = |id: &RuleId| !robots.line(robots.rules[*id].line).has_exact_key();
    let inexact: Deleted = robots.rules.keys().filter(is_inexact).collect();
    let mut unseen = vec![UnseenRules::new(Deleted::default())];
    unseen.extend((!inexact.is_empty()).then(|| UnseenRules::new(inexact.clone())));
    let exact_rule_lines = |group| robots.lines_of(group).filter(|line| line.is_rule() && line.has_exact_key()).count();
    let mut lines_left: TiVec<GroupId, usize> = robots.groups.keys().map(exact_rule_lines).collect();
    let mut simple_readings: HashMap<GroupId, [SimpleReading; 2]> = HashMap::default();
    // Rules are tried from the end, so that of two equal rules the later one goes.
    for (id, rule) in robots.rules.iter_enumerated().rev() {
        // A group with no rule would join the next one.
        if lines_left[rule.group] <= 1
            || prover.is_spent()
            || inexact.contains(&id)
            || !may_go(rule)
            || robots.manager_of(rule.line).is_some()
        {
            continue;
        }
        let Some(readers) = by_group.get(&rule.group) else { continue };
        let deleted_sets = unseen.iter().flat_map(|rules| [&rules.with_earlier_finds, &rules.at_first]);
        let Some(why) = why_redundant_in_all(readers, id, deleted_sets, &mut prover) else { continue };
        let new_readings = || [(); 2].map(|()| SimpleReading::new(robots, rule.group));
        let [at_first, with_earlier_finds] = simple_readings.entry(rule.group).or_insert_with(new_readings);
        if at_first.needs(rule) || with_earlier_finds.needs(rule) {
            continue;
        }
        with_earlier_finds.delete(rule);
        unseen.iter_mut().for_each(|rules| rules.with_earlier_finds.extend([id]));
        lines_left[rule.group] -= 1;
        redundant.insert(id, why);
    }
    redundant
}

/// The rules that one kind of crawler does not see. A rule must be redundant both without the rules of the first set, so
/// that it can go by itself, and without those of the second, so that it can go together with the others.
struct UnseenRules {
    /// The rules that the crawler skips.
    at_first: Deleted,
    /// The skipped rules, and those found redundant so far.
    with_earlier_finds: Deleted,
}

impl UnseenRules {
    fn new(skipped: Deleted) -> Self {
        Self { with_earlier_finds: skipped.clone(), at_first: skipped }
    }
}

/// Returns why a rule is redundant, if it is so for every matcher with every set of rules deleted.
fn why_redundant_in_all<'d>(
    matchers: &[&ProofMatcher],
    rule: RuleId,
    deleted_sets: impl Iterator<Item = &'d Deleted>,
    prover: &mut PairProver,
) -> Option<Redundancy> {
    let mut first = None;
    for deleted in deleted_sets {
        for matcher in matchers {
            first.get_or_insert(matcher.why_redundant(rule, deleted, prover)?);
        }
    }
    first
}

/// A matcher with the indexes that many proofs share.
struct ProofMatcher<'m, 'r> {
    matcher: &'m Matcher<'r>,
    shapes_by_rule: HashMap<RuleId, Vec<ShapeId>>,
    allows: OnceCell<ByPrefix<ShapeId>>,
    disallows: OnceCell<ByPrefix<ShapeId>>,
}

impl<'m, 'r> ProofMatcher<'m, 'r> {
    fn new(matcher: &'m Matcher<'r>) -> Self {
        let mut shapes_by_rule: HashMap<RuleId, Vec<ShapeId>> = HashMap::default();
        for (id, shape) in matcher.shapes.iter_enumerated() {
            shapes_by_rule.entry(shape.rule).or_default().push(id);
        }
        Self { matcher, shapes_by_rule, allows: OnceCell::new(), disallows: OnceCell::new() }
    }

    fn with_verdict(&self, allow: bool) -> &ByPrefix<ShapeId> {
        let cell = if allow { &self.allows } else { &self.disallows };
        cell.get_or_init(|| {
            let shapes = self.matcher.shapes.iter_enumerated().filter(|(_, shape)| shape.allow == allow);
            ByPrefix::new(shapes.map(|(id, shape)| (&shape.shape, id)))
        })
    }

    /// Judges a path without the deleted rules, and also returns the shape of the runner-up.
    fn judge(&self, path: &[u8], deleted: &Deleted, search: &mut Search) -> (MatchResult, Option<ShapeId>) {
        let rule_of = |id: ShapeId| self.matcher.shapes[id].rule;
        let mut matches = self.matcher.matches(path, search).to_vec();
        matches.retain(|&id| !deleted.contains(&rule_of(id)));
        let decision = self.matcher.decision(&matches);
        (decision, matches.into_iter().find(|&id| Some(rule_of(id)) == decision.runner_up))
    }

    /// Returns why a rule can go, if that is proven. A rule that can never match is left to other checks.
    fn why_redundant(&self, rule: RuleId, deleted: &Deleted, prover: &mut PairProver) -> Option<Redundancy> {
        let shapes = &self.matcher.shapes;
        let matters =
            |decision: MatchResult| decision.rule == Some(rule) && decision.blocked != decision.blocked_without;
        let mut why = None;
        for &id in self.shapes_by_rule.get(&rule)? {
            let own = &shapes[id];
            // Whatever matches the generic path covers the whole shape, so nothing weaker than that can ever take over.
            let (decision, cover) = self.judge(own.shape.generic_path(), deleted, &mut prover.search);
            if matters(decision) || decision.rule.is_none() {
                return None;
            }
            let wins = decision.rule == Some(rule);
            why.get_or_insert(match self.matcher.robots.rule(if wins { decision.runner_up } else { decision.rule }) {
                Some(other) if other.allow == own.allow => Redundancy::Covered(other.line),
                // A rule that another overrules says what its writer wanted, and is reported as cancelled.
                Some(_) => return None,
                None => Redundancy::NothingToLift,
            });
            if !wins {
                continue;
            }
            for other in self.with_verdict(!own.allow).meeting(own.shape.prefix()) {
                prover.spend(1);
                let could_take_over = id < other && cover.is_none_or(|cover| other < cover);
                if could_take_over && !deleted.contains(&shapes[other].rule) {
                    let shows = |path: &[u8], search: &mut Search| matters(self.judge(path, deleted, search).0);
                    let Witness::None = prover.find([&own.shape, &shapes[other].shape], shows) else { return None };
                }
            }
        }
        why
    }
}
