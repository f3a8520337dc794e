//! Rules whose deletion provably changes no verdict, by the same proof as a diff.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::diff::{ByPrefix, Prover, Witness};
use crate::finding::fact::Redundancy;
use crate::finding::{Fact, Finding};
use crate::id::TiVec;
use crate::matcher::{Decision, Matcher, Matchers, Search, ShapeId};
use crate::robots::{GroupId, RuleId};

/// The steps that all proofs for one file may take. A rule that is not reached is not reported.
const STEP_LIMIT: u64 = 15_000_000;
/// What it costs to compile and prepare a rule, in steps.
const STEPS_FOR_A_RULE: u64 = 50;

/// The rules that a proof treats as deleted.
type Deleted = HashMap<RuleId, Redundancy>;

pub(super) fn check(matchers: &Matchers, findings: &mut Vec<Finding>) -> HashMap<RuleId, Redundancy> {
    let robots = matchers.robots;
    let mut redundant = Deleted::default();
    // In a file that is too large, deleting a rule would pull others inside the limit.
    if robots.rules_past_limit > 0 {
        return redundant;
    }
    let mut prover = Prover::new(STEP_LIMIT);
    let readings: BTreeSet<&[GroupId]> = robots.readings().collect();
    let rules_read: usize = readings.iter().copied().flatten().map(|&group| robots.groups[group].rules.len()).sum();
    prover.spend(STEPS_FOR_A_RULE * rules_read as u64);
    if prover.is_spent() {
        return redundant;
    }
    let prepared: Vec<Prepared> = readings.iter().map(|groups| Prepared::new(matchers.of_groups(groups))).collect();
    let mut by_group: BTreeMap<GroupId, Vec<&Prepared>> = BTreeMap::new();
    for (groups, matcher) in readings.iter().zip(&prepared) {
        groups.iter().for_each(|&group| by_group.entry(group).or_default().push(matcher));
    }
    let mut lines_left: TiVec<GroupId, usize> = robots.groups.iter().map(|group| group.rule_lines).collect();
    // From the end, so that of two equal rules the later one goes.
    for (id, rule) in robots.rules.iter_enumerated().rev() {
        // A group with no rule would join the next one.
        if lines_left[rule.group] <= 1 || prover.is_spent() {
            continue;
        }
        let Some(readers) = by_group.get(&rule.group) else { continue };
        // It must be able to go by itself, and also together with those found so far.
        if why_redundant_in_all(readers, id, &Deleted::default(), &mut prover).is_some()
            && let Some(why) = why_redundant_in_all(readers, id, &redundant, &mut prover)
        {
            lines_left[rule.group] -= 1;
            redundant.insert(id, why);
            findings.push(Finding::new(Fact::RedundantRule(why)).at(robots, rule.line));
        }
    }
    redundant
}

/// The first matcher's reason, if each has one.
fn why_redundant_in_all(all: &[&Prepared], rule: RuleId, deleted: &Deleted, prover: &mut Prover) -> Option<Redundancy> {
    let mut first = None;
    for matcher in all {
        first.get_or_insert(matcher.why_redundant(rule, deleted, prover)?);
    }
    first
}

/// One matcher, prepared for many proofs.
struct Prepared<'m, 'r> {
    matcher: &'m Matcher<'r>,
    /// Each rule with each of its shapes.
    shapes_by_rule: BTreeMap<RuleId, Vec<ShapeId>>,
    allows: OnceCell<ByPrefix<'m, ShapeId>>,
    disallows: OnceCell<ByPrefix<'m, ShapeId>>,
}

impl<'m, 'r> Prepared<'m, 'r> {
    fn new(matcher: &'m Matcher<'r>) -> Self {
        let mut shapes_by_rule: BTreeMap<RuleId, Vec<ShapeId>> = BTreeMap::new();
        for (id, shape) in matcher.shapes.iter_enumerated() {
            shapes_by_rule.entry(shape.rule).or_default().push(id);
        }
        Self { matcher, shapes_by_rule, allows: OnceCell::new(), disallows: OnceCell::new() }
    }

    fn with_verdict(&self, allow: bool) -> &ByPrefix<'m, ShapeId> {
        let cell = if allow { &self.allows } else { &self.disallows };
        cell.get_or_init(|| {
            let shapes = self.matcher.shapes.iter_enumerated().filter(|(_, shape)| shape.allow == allow);
            ByPrefix::new(shapes.map(|(id, shape)| (&shape.shape, id)))
        })
    }

    /// The decision without the deleted rules, and the shape of its runner-up.
    fn judge(&self, path: &[u8], deleted: &Deleted, search: &mut Search) -> (Decision, Option<ShapeId>) {
        let rule_of = |id: ShapeId| self.matcher.shapes[id].rule;
        let mut matches = self.matcher.matches(path, search).to_vec();
        matches.retain(|&id| !deleted.contains_key(&rule_of(id)));
        let decision = self.matcher.decision(&matches);
        (decision, matches.into_iter().find(|&id| Some(rule_of(id)) == decision.runner_up))
    }

    /// `None` unless it is proven that the rule can go. A rule that can never match is left to the checks for that.
    fn why_redundant(&self, rule: RuleId, deleted: &Deleted, prover: &mut Prover) -> Option<Redundancy> {
        let shapes = &self.matcher.shapes;
        let matters = |decision: Decision| decision.rule == Some(rule) && decision.blocked != decision.blocked_without;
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
                Some(other) => Redundancy::Overridden(other.line),
                None => Redundancy::NothingToLift,
            });
            if !wins {
                continue;
            }
            for other in self.with_verdict(!own.allow).meeting(&own.shape) {
                prover.spend(1);
                let could_take_over = id < other && cover.is_none_or(|cover| other < cover);
                if could_take_over && !deleted.contains_key(&shapes[other].rule) {
                    let shows = |path: &[u8], search: &mut Search| matters(self.judge(path, deleted, search).0);
                    let Witness::None = prover.find([&own.shape, &shapes[other].shape], shows) else { return None };
                }
            }
        }
        why
    }
}
