//! Finds which rules of a draft match the same URLs of this traffic, and which of them wins there.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::project::{Plan, SiteRule, add_to};
use crate::replay::questions::Questions;
use crate::rules::robots::RuleId;

/// For each rule, some other rules of its draft, each with a weight.
#[derive(Default)]
pub(super) struct RuleRelation(HashMap<SiteRule, BTreeMap<RuleId, u64>>);

impl RuleRelation {
    fn add(&mut self, rule: SiteRule, other: RuleId, weight: u64) {
        add_to(self.0.entry(rule).or_default().entry(other).or_default(), weight);
    }

    /// Names a rule's other rules with a verb, as in "line 4 wins" or "line 4 and others win". The heaviest is named, and
    /// of equal ones the earliest.
    pub(super) fn others_that(&self, verb: &str, rule: SiteRule, plan: &Plan) -> Option<String> {
        let others = self.0.get(&rule)?;
        let (&heaviest, _) = others.iter().max_by_key(|&(&other, &weight)| (weight, Reverse(other)))?;
        let line = plan.rule(SiteRule { site: rule.site, rule: heaviest }).line;
        Some(if others.len() > 1 { format!("line {line} and others {verb}") } else { format!("line {line} {verb}s") })
    }
}

#[derive(Default)]
pub(super) struct RuleOverlaps {
    /// For each rule, the rules that win where it matches and loses.
    pub beaten_by: RuleRelation,
    /// For each rule, the rules that would give the same verdict if it were deleted.
    pub replaced_by: RuleRelation,
}

impl RuleOverlaps {
    pub(super) fn new(questions: &Questions) -> Self {
        let mut overlaps = Self::default();
        for (ruling, amount) in &questions.rulings.amounts {
            let (Some(winner), Some(runner_up)) = (ruling.site_rule(), ruling.runner_up) else { continue };
            let loser = SiteRule { site: winner.site, rule: runner_up };
            overlaps.beaten_by.add(loser, winner.rule, amount.sums.requests.saturating_add(amount.visits()));
            if !ruling.flips() && amount.urls > 0 {
                overlaps.replaced_by.add(winner, runner_up, amount.sums.requests);
            }
        }
        for (&(loser, winner), &weight) in &questions.outranked.weights {
            overlaps.beaten_by.add(loser, winner, weight);
        }
        overlaps
    }
}
