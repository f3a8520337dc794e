//! Rules that never decide anything, as a rule with the other verdict always wins over them.

use std::collections::{BTreeMap, BTreeSet};

use crate::finding::{Fact, Finding};
use crate::rules::matcher::{Matchers, Search};
use crate::rules::robots::{GroupId, Rule, RuleId};

/// The work that this check may take for one file. Real files need a hundredth of it.
const STEP_LIMIT: u64 = 10_000_000;
/// What it costs to compile a rule, in steps.
const STEPS_FOR_A_RULE: u64 = 50;

/// A rule is cancelled if another gives the other verdict for all that it matches. One that only makes an exception to
/// it is no contradiction.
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
                let fact = Fact::RuleCancelled {
                    by_line: winner.line,
                    by_rule: winner.text.clone(),
                    is_allow: rule.allow,
                    is_across_groups: winner.group != rule.group,
                };
                findings.push(Finding::new(fact).at(robots, rule.line));
            }
        }
    }
}
