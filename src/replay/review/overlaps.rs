//! Which rules of a draft match the same URLs of this traffic, and who wins there.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::project::{Plan, SiteRule};
use crate::replay::questions::Questions;
use crate::rules::robots::RuleId;

/// Some rules, named by the one that weighs most.
#[derive(Clone, Copy, Debug)]
pub(super) struct OtherRules {
    pub line: u32,
    pub is_one_of_several: bool,
}

/// For each rule, some other rules of its draft, each with a weight.
#[derive(Default)]
pub(super) struct Relation(BTreeMap<SiteRule, BTreeMap<RuleId, u64>>);

impl Relation {
    fn add(&mut self, rule: SiteRule, other: RuleId, weight: u64) {
        let held = self.0.entry(rule).or_default().entry(other).or_default();
        *held = held.saturating_add(weight);
    }

    /// Of equal weights, the earlier line is named.
    pub(super) fn others(&self, rule: SiteRule, plan: &Plan) -> Option<OtherRules> {
        let others = self.0.get(&rule)?;
        let (&heaviest, _) = others.iter().max_by_key(|&(&other, &weight)| (weight, Reverse(other)))?;
        let line = plan.rule(SiteRule { site: rule.site, rule: heaviest }).line;
        Some(OtherRules { line, is_one_of_several: others.len() > 1 })
    }
}

#[derive(Default)]
pub(super) struct Overlaps {
    /// Who wins where a rule matches and loses.
    pub beaten_by: Relation,
    /// Who would give the same verdict were a rule deleted.
    pub replaced_by: Relation,
}

impl Overlaps {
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
        for (outranking, &weight) in &questions.outranked.weights {
            overlaps.beaten_by.add(outranking.loser, outranking.winner, weight);
        }
        overlaps
    }
}
