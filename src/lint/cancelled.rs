//! Finds the rules that never decide anything, as a rule with the other verdict always wins over them.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{STEP_LIMIT, STEPS_FOR_A_RULE};
use crate::base::sort::{CollectSorted, in_key_order};
use crate::crawler::{Catalogue, Parser};
use crate::finding::{Fact, Finding};
use crate::rules::matcher::{Matchers, Search};
use crate::rules::robots::{Rule, RuleId, Selection};

/// A rule is cancelled only if it loses on every URL that it matches. An exception to it is no fault.
pub(super) fn check(matchers: &Matchers, catalogue: &Catalogue, findings: &mut Vec<Finding>) {
    let robots = matchers.robots;
    if robots.rules().iter().all(|rule| !rule.allow) {
        return;
    }
    // Where only another parser cancels a rule of the `*` group, the readings differ, and that has its own check.
    let selection_of = |crawler| {
        let choice = robots.choose(crawler);
        if choice.token.as_deref() == Some("*") {
            Selection::as_google_reads(robots.groups_naming("*"))
        } else {
            choice.selection
        }
    };
    let read_by_google = robots.agents().filter(|agent| catalogue.parser_for(&agent.name) == Parser::Google);
    let by_google = read_by_google.map(|agent| Selection::as_google_reads(robots.groups_naming(&agent.name)));
    let selections = catalogue.with_other_parsers().map(selection_of).chain(by_google).sorted_distinct();
    let mut reported: BTreeSet<RuleId> = BTreeSet::new();
    let mut search = Search::default();
    for selection in selections {
        search.steps += STEPS_FOR_A_RULE * robots.rules_in(selection).count() as u64;
        if search.steps > STEP_LIMIT {
            return;
        }
        if !robots.rules_in(selection).any(|(_, rule)| rule.allow) {
            continue;
        }
        let matcher = matchers.of_selection(selection);
        // A pattern can have several shapes, and each of them must lose.
        let mut winners: HashMap<RuleId, Option<&Rule>> = HashMap::default();
        for shape in &matcher.shapes {
            let winner = robots.rule(matcher.judge(shape.shape.generic_path(), &mut search).rule);
            let winner = winner.filter(|winner| winner.allow != shape.allow);
            winners.entry(shape.rule).and_modify(|known| *known = winner.and(*known)).or_insert(winner);
        }
        for (id, winner) in in_key_order(winners) {
            let rule = &robots.rules[id];
            if let Some(winner) = winner
                && [rule, winner].iter().all(|rule| !robots.line(rule.line).value.is_empty())
                && reported.insert(id)
            {
                let fact = Fact::RuleCancelled {
                    rule: rule.clone(),
                    winner: winner.clone(),
                    manager: robots.manager_of(winner.line),
                };
                findings.push(Finding::new(fact).at(robots, rule.line));
            }
        }
    }
}
