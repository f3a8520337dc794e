//! Finds the rules that never decide anything, as a rule with the other verdict always wins over them.

use std::collections::{BTreeMap, BTreeSet};

use super::{STEP_LIMIT, STEPS_FOR_A_RULE};
use crate::finding::{Fact, Finding};
use crate::rules::matcher::{Matchers, Search};
use crate::rules::robots::{GroupId, Rule, RuleId};

/// A rule is cancelled only if it loses on every URL that it matches. An exception to it is no fault.
pub(super) fn check(matchers: &Matchers, findings: &mut Vec<Finding>) {
    let robots = matchers.robots;
    let readings: BTreeSet<&[GroupId]> = robots.readings().collect();
    let mut reported: BTreeSet<RuleId> = BTreeSet::new();
    let mut search = Search::default();
    for groups in readings {
        search.steps += STEPS_FOR_A_RULE * robots.rules_in(groups).count() as u64;
        if search.steps > STEP_LIMIT {
            return;
        }
        if !robots.rules_in(groups).any(|(_, rule)| rule.allow) {
            continue;
        }
        let matcher = matchers.of_groups(groups);
        // A pattern can have several shapes, and each of them must lose.
        let mut winners: BTreeMap<RuleId, Option<&Rule>> = BTreeMap::new();
        for shape in &matcher.shapes {
            let winner = robots.rule(matcher.judge(shape.shape.generic_path(), &mut search).rule);
            let winner = winner.filter(|winner| winner.allow != shape.allow);
            winners.entry(shape.rule).and_modify(|known| *known = winner.and(*known)).or_insert(winner);
        }
        for (id, winner) in winners {
            let rule = &robots.rules[id];
            if let Some(winner) = winner
                && reported.insert(id)
            {
                let fact = Fact::RuleCancelled { rule: rule.clone(), winner: winner.clone() };
                findings.push(Finding::new(fact).at(robots, rule.line));
            }
        }
    }
}
