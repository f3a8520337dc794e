//! Rules whose deletion provably changes no verdict, by the same proof as a diff.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;

use crate::diff::{Heads, Prover, Witness};
use crate::finding::{Code, Finding};
use crate::matcher::{Decision, Matcher, Matchers, Search};

/// The steps that all proofs for one file may take. A rule that is not reached is not reported.
const STEP_LIMIT: u64 = 15_000_000;

/// Why a rule can go.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Redundancy {
    /// The rule on this line gives the same verdict wherever it matters.
    Covered(u32),
    /// The rule on this line has the other verdict, and always wins.
    Overridden(u32),
    /// It is an `Allow` that only ever wins where no `Disallow` matches.
    NothingToLift,
}

impl Redundancy {
    pub(crate) fn reason(self) -> String {
        match self {
            Self::Covered(line) => format!("line {line} already covers it"),
            Self::Overridden(line) => format!("line {line} always overrides it"),
            Self::NothingToLift => "it wins over no Disallow".into(),
        }
    }
}

/// One matcher, prepared for many proofs.
struct Case<'m, 'r> {
    matcher: &'m Matcher<'r>,
    /// The rule and the rank of each entry, sorted.
    ranks: Vec<(u32, usize)>,
    /// The `Disallow` entries, then the `Allow` entries.
    by_verdict: [std::cell::OnceCell<Heads<'m>>; 2],
}

pub(super) fn check(matchers: &Matchers, findings: &mut Vec<Finding>) -> HashMap<u32, Redundancy> {
    let (robots, mut redundant) = (matchers.robots, HashMap::default());
    // In a file that is too large, deleting a rule would pull others inside the limit.
    if robots.rules_past_limit > 0 {
        return redundant;
    }
    let mut prover = Prover::new(STEP_LIMIT);
    let readings: BTreeSet<&[usize]> = robots.readings().collect();
    let size = |groups: &&[usize]| groups.iter().map(|&group| robots.groups[group].rules.len() as u64).sum::<u64>();
    prover.search.steps += 50 * readings.iter().map(size).sum::<u64>();
    if prover.is_spent() {
        return redundant;
    }
    let compiled: Vec<Arc<Matcher>> = readings.iter().map(|groups| matchers.of_groups(groups)).collect();
    let cases: Vec<Case> = compiled.iter().map(|matcher| Case::new(matcher)).collect();
    let mut readers: BTreeMap<usize, Vec<&Case>> = BTreeMap::new();
    for (groups, case) in readings.iter().zip(&cases) {
        groups.iter().for_each(|&group| readers.entry(group).or_default().push(case));
    }
    let mut deleted = vec![false; robots.rules.len()];
    let mut left: Vec<usize> = robots.groups.iter().map(|group| group.rule_lines).collect();
    // From the end, so that of two equal rules the later one goes.
    for (index, rule) in robots.rules.iter().enumerate().rev() {
        let Some(cases) = readers.get(&rule.group).filter(|_| left[rule.group] > 1 && !prover.is_spent()) else {
            continue;
        };
        let mut prove = |deleted: &[bool]| {
            cases.iter().try_fold(None, |why, case| {
                Some(why.or(Some(case.why_redundant(index as u32, deleted, &mut prover)?)))
            })?
        };
        // It must be able to go by itself, and also together with those found so far.
        if let Some(why) = prove(&[]).and_then(|_| prove(&deleted)) {
            (deleted[index], left[rule.group]) = (true, left[rule.group] - 1);
            redundant.insert(index as u32, why);
            let message = format!("{}, so deleting it changes no verdict for any URL", why.reason());
            // A rule that is overridden was probably meant to do something, so those are shown first.
            let is_overridden = matches!(why, Redundancy::Overridden(_));
            let fix = if is_overridden { "delete it, or make it longer if it was meant to win" } else { "delete it" };
            let finding = Finding::new(Code::RedundantRule, message).at(robots, rule.line).fix(fix);
            findings.push(Finding { weight: is_overridden.into(), ..finding });
        }
    }
    redundant
}

impl<'m, 'r> Case<'m, 'r> {
    fn new(matcher: &'m Matcher<'r>) -> Self {
        let mut ranks: Vec<_> = matcher.entries.iter().enumerate().map(|(rank, entry)| (entry.rule, rank)).collect();
        ranks.sort_unstable();
        Self { matcher, ranks, by_verdict: Default::default() }
    }

    /// The decision without the deleted rules, and the rank of its runner-up.
    fn judge(&self, path: &[u8], deleted: &[bool], search: &mut Search) -> (Decision, usize) {
        let rule_of = |rank: u32| self.matcher.entries[rank as usize].rule;
        let ranks = self.matcher.ranks(path, search).iter().copied();
        let ranks: Vec<u32> = ranks.filter(|&rank| deleted.get(rule_of(rank) as usize) != Some(&true)).collect();
        let decision = self.matcher.decision(&ranks);
        (
            decision,
            ranks
                .iter()
                .find(|&&rank| Some(rule_of(rank)) == decision.runner_up)
                .map_or(usize::MAX, |&rank| rank as usize),
        )
    }

    /// `None` unless it is proven that the rule can go. A rule that can never match is left to the checks for that.
    fn why_redundant(&self, rule: u32, deleted: &[bool], prover: &mut Prover) -> Option<Redundancy> {
        let (entries, mut why) = (&self.matcher.entries, None);
        let matters = |decision: Decision| decision.rule == Some(rule) && decision.blocked != decision.blocked_without;
        let own =
            self.ranks[self.ranks.partition_point(|pair| pair.0 < rule)..].iter().take_while(|pair| pair.0 == rule);
        for &(_, rank) in own {
            let entry = &entries[rank];
            // Whatever matches the generic path covers the whole shape, so nothing weaker than that can ever take over.
            let (decision, floor) = self.judge(entry.shape.generic_path(), deleted, &mut prover.search);
            if matters(decision) || decision.rule.is_none() {
                return None;
            }
            let wins = decision.rule == Some(rule);
            why = why.or(Some(match self.matcher.rule(if wins { decision.runner_up } else { decision.rule }) {
                Some(other) if other.allow == entry.allow => Redundancy::Covered(other.line),
                Some(other) => Redundancy::Overridden(other.line),
                None => Redundancy::NothingToLift,
            }));
            if !wins {
                continue;
            }
            let opposite = || {
                Heads::new(
                    entries
                        .iter()
                        .enumerate()
                        .filter(|(_, other)| other.allow != entry.allow)
                        .map(|(rank, other)| (rank, &other.shape)),
                )
            };
            for other in self.by_verdict[usize::from(!entry.allow)].get_or_init(opposite).meeting(&entry.shape) {
                prover.search.steps += 1;
                if (rank + 1..floor).contains(&other) && deleted.get(entries[other].rule as usize) != Some(&true) {
                    let shows = |path: &[u8], search: &mut Search| matters(self.judge(path, deleted, search).0);
                    let Witness::None = prover.find([&entry.shape, &entries[other].shape], shows) else { return None };
                }
            }
        }
        why
    }
}
