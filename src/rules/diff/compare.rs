//! Compares two files for many crawlers, and groups the changes by who is affected.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::pairs::changed_pairs;
use super::{Change, Diff, OldNew, PairProver, Reason, RulePair, directives};
use crate::base::id::{TiSlice, TiVec, id};
use crate::base::sort::{StableSort, in_key_order};
use crate::crawler::Crawler;
use crate::rules::matcher::{Matchers, Verdict};
use crate::rules::robots::{GroupChoice, Robots};

/// The cost of compiling a rule, in steps of a proof.
const STEPS_FOR_A_RULE: u64 = 20;

id! {
    /// A crawler's index in the list of crawlers, which has the best known first.
    struct CrawlerRank;
}
id! {
    /// The crawlers that get the same selection in both files. They are compared once.
    struct CohortId;
}

/// A change, described for the best known crawler that it affects.
struct SharedChange {
    change: Change,
    /// The cohorts that the change affects, in order.
    cohorts: Vec<CohortId>,
}

/// One pair of rules can be proven to change a verdict for some crawlers, and be undecided for others.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ChangeKey {
    is_undecided: bool,
    pair: RulePair,
}

/// `crawlers` must list the best known first.
pub(crate) fn compare(matchers: OldNew<&Matchers>, crawlers: &[Crawler], step_limit: u64) -> Diff {
    let crawlers: &TiSlice<CrawlerRank, Crawler> = TiSlice::from_ref(crawlers);
    let files = matchers.map(|matchers| matchers.robots);
    let cohorts = cohorts(files, crawlers);
    let mut prover = PairProver::new(step_limit);
    let mut complete = true;
    let mut changes: BTreeMap<ChangeKey, SharedChange> = BTreeMap::new();
    for (cohort, members) in cohorts.iter_enumerated() {
        if prover.is_spent() {
            complete = false;
            break;
        }
        let read = RulesRead::new(files, &crawlers[members[0]]);
        prover.spend(STEPS_FOR_A_RULE * (read.rules.old.len() + read.rules.new.len()) as u64);
        if read.rules.old == read.rules.new {
            continue;
        }
        let own = matchers.map(|matchers| matchers.of(read.crawler));
        let pairs = changed_pairs(own, &mut prover);
        complete &= !pairs.cut_short;
        let proven = pairs.proven.into_iter().map(|(pair, example)| (pair, Some(example)));
        let undecided = pairs.undecided.into_iter().map(|pair| (pair, None));
        for (pair, example) in proven.chain(undecided) {
            let shared = changes
                .entry(ChangeKey { is_undecided: example.is_none(), pair })
                .or_insert_with(|| SharedChange { change: read.describe(pair, example), cohorts: Vec::new() });
            shared.cohorts.push(cohort);
        }
    }

    let mut diff = Diff { complete, ..Diff::default() };
    let mut by_audience: HashMap<Vec<CohortId>, Vec<Change>> = HashMap::default();
    for shared in changes.into_values() {
        by_audience.entry(shared.cohorts).or_default().push(shared.change);
    }
    for (audience, changes) in in_key_order(by_audience) {
        let mut members: Vec<CrawlerRank> = audience.iter().flat_map(|&cohort| &cohorts[cohort]).copied().collect();
        members.sort_unstable();
        diff.add_audience(members.iter().map(|&member| crawlers[member].name.clone()).collect(), changes);
    }
    if !diff.changes.is_empty() {
        diff.same_verdicts = Some(false);
    } else if complete && diff.undecided.is_empty() {
        diff.same_verdicts = Some(true);
    }
    diff.directive_changes = directives::changes(matchers, &crawlers.raw);
    diff.equivalent = if diff.directive_changes.is_empty() { diff.same_verdicts } else { Some(false) };
    diff
}

fn cohorts(files: OldNew<&Robots>, crawlers: &TiSlice<CrawlerRank, Crawler>) -> TiVec<CohortId, Vec<CrawlerRank>> {
    let mut cohorts: TiVec<CohortId, Vec<CrawlerRank>> = TiVec::new();
    let mut by_selections = HashMap::default();
    for (member, crawler) in crawlers.iter_enumerated() {
        let selections = files.map(|file| file.choose(crawler).selection);
        let cohort = *by_selections.entry(selections).or_insert_with(|| cohorts.push_and_get_key(Vec::new()));
        cohorts[cohort].push(member);
    }
    cohorts
}

impl Diff {
    fn add_audience(&mut self, names: Vec<String>, mut changes: Vec<Change>) {
        changes.stable_sort_by_key(|change| (change.verdict, change.line, change.baseline_line));
        for mut change in changes {
            change.audience = self.audiences.len();
            let list = if change.example.is_some() { &mut self.changes } else { &mut self.undecided };
            list.push(change);
        }
        self.audiences.push(names);
    }
}

struct RulesRead<'a> {
    crawler: &'a Crawler,
    files: OldNew<&'a Robots>,
    choices: OldNew<GroupChoice<'a>>,
    rules: OldNew<HashSet<(bool, &'a str)>>,
}

impl<'a> RulesRead<'a> {
    fn new(files: OldNew<&'a Robots>, crawler: &'a Crawler) -> Self {
        let choose = |file: &'a Robots| file.choose(crawler);
        let rules = files.map(|file| file.rules_in(choose(file).selection).map(|(_, rule)| rule.meaning()).collect());
        Self { crawler, files, choices: files.map(choose), rules }
    }

    fn describe(&self, pair: RulePair, example: Option<String>) -> Change {
        let old_rule = self.files.old.rule(pair.old);
        let new_rule = self.files.new.rule(pair.new);
        let removed = old_rule.filter(|rule| !self.rules.new.contains(&rule.meaning()));
        let reason = Reason::new(&self.choices, removed, new_rule);
        Change {
            crawler: self.crawler.name.clone(),
            verdict: Verdict::of(new_rule),
            line: new_rule.map(|rule| rule.line),
            baseline_line: old_rule.map(|rule| rule.line),
            example,
            rule: new_rule.map(|rule| rule.text.clone()),
            baseline_rule: old_rule.map(|rule| rule.text.clone()),
            cause: reason.cause(),
            reason: reason.to_string(),
            audience: 0,
            pair,
        }
    }
}
