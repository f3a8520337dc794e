//! Every change of meaning between two files, proven from the files alone.

mod pairs;
mod prove;

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
pub(crate) use pairs::Pair;
pub(crate) use prove::{Heads, Prover, Witness};
use serde::Serialize;

use crate::crawler::{Catalogue, Crawler};
use crate::matcher::{Matchers, Verdict};
use crate::robots::{Choice, Robots, Rule};

/// The steps that a whole comparison may take.
const STEP_LIMIT: u64 = 40_000_000;

/// How two files differ in meaning.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// Whether every crawler gets the same verdict for every URL. `None` if the search reached its bound before it
    /// could prove or refute that.
    pub equivalent: Option<bool>,
    /// One for each pair of deciding lines between which some URL changes verdict.
    pub changes: Vec<Change>,
    /// Pairs whose search reached its bound. They have no example.
    pub undecided: Vec<Change>,
    /// Whether every pair was tried.
    pub complete: bool,
    /// The sets of crawlers that changes affect alike. `*` stands for any crawler that is not named.
    pub audiences: Vec<Vec<String>>,
}

/// URLs that one line decided, and that another now decides the other way.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The best known of the crawlers affected.
    pub crawler: String,
    /// The new verdict.
    pub verdict: Verdict,
    /// The line that decides now, if one does.
    pub line: Option<u32>,
    /// The line that decided before, if one did.
    pub baseline_line: Option<u32>,
    /// A path that shows the change.
    pub example: Option<String>,
    /// The rule that decides now.
    pub rule: Option<String>,
    /// The rule that decided before.
    pub baseline_rule: Option<String>,
    /// What brought the change about.
    pub cause: Cause,
    /// The same, in words.
    pub reason: String,
    /// Where in [`Diff::audiences`] all the crawlers affected are listed.
    pub audience: usize,
    #[serde(skip)]
    pub(crate) pair: Pair,
}

/// Why a verdict changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// The crawler reads another group.
    Group,
    /// The rule that decided is gone from its group.
    RuleRemoved,
    /// A new rule wins.
    #[default]
    RuleAdded,
}

/// Compares two files for every crawler of the catalogue, every crawler that either names, and any other.
pub fn diff(old: &Robots, new: &Robots, catalogue: &Catalogue) -> Diff {
    compare(&Matchers::new(old), &Matchers::new(new), &audience(catalogue, [old, new]), STEP_LIMIT)
}

/// All who can tell two files apart, best known first.
pub(crate) fn audience(catalogue: &Catalogue, files: [&Robots; 2]) -> Vec<Crawler> {
    let mut crawlers = catalogue.crawlers().to_vec();
    let mut seen: HashSet<String> = crawlers.iter().map(|crawler| crawler.name.to_ascii_lowercase()).collect();
    // A list of names is no crawler's name: only its first word can be.
    let names = files
        .iter()
        .flat_map(|file| file.agents())
        .map(|agent| if agent.name.contains([',', '*']) { agent.leading_word() } else { &agent.name });
    crawlers.extend(
        names
            .chain(["*"])
            .filter(|name| !name.is_empty() && seen.insert(name.to_ascii_lowercase()))
            .map(Crawler::named),
    );
    crawlers
}

pub(crate) fn compare(old: &Matchers, new: &Matchers, crawlers: &[Crawler], step_limit: u64) -> Diff {
    let files = [old.robots, new.robots];
    // Crawlers that read the same groups in both files are compared once.
    let (mut views, mut index) = (Vec::<Vec<usize>>::new(), HashMap::default());
    for (id, crawler) in crawlers.iter().enumerate() {
        let groups = files.map(|file| file.choose(&crawler.tokens).groups);
        let view = *index.entry(groups).or_insert(views.len());
        views.resize_with(views.len().max(view + 1), Vec::new);
        views[view].push(id);
    }
    let (mut prover, mut complete) = (Prover::new(step_limit), true);
    let mut outcomes: BTreeMap<(bool, Pair), (Change, Vec<usize>)> = BTreeMap::new();
    for (view, members) in views.iter().enumerate() {
        let (crawler, choices) = (&crawlers[members[0]], files.map(|file| file.choose(&crawlers[members[0]].tokens)));
        if prover.is_spent() {
            complete = false;
            break;
        }
        let [was, now] = [0, 1].map(|side| rules_of(files[side], &choices[side]));
        prover.search.steps += 20 * (was.len() + now.len()) as u64;
        if was == now {
            continue;
        }
        let found = pairs::changed_pairs(&old.of(crawler), &new.of(crawler), &mut prover);
        complete &= !found.cut_short;
        let proven = found.found.into_iter().map(|(pair, example)| (pair, Some(example)));
        for (pair, example) in proven.chain(found.undecided.into_iter().map(|pair| (pair, None))) {
            let change = || (describe(crawler, files, &choices, pair, &now, example.clone()), Vec::new());
            outcomes.entry((example.is_none(), pair)).or_insert_with(change).1.push(view);
        }
    }
    let mut outcomes: Vec<_> = outcomes.into_values().collect();
    outcomes.sort_by(|(a, of_a), (b, of_b)| {
        (of_a, a.verdict, a.line, a.baseline_line).cmp(&(of_b, b.verdict, b.line, b.baseline_line))
    });
    let mut diff = Diff { complete, ..Diff::default() };
    for shared in outcomes.chunk_by(|a, b| a.1 == b.1) {
        let mut members: Vec<usize> = shared[0].1.iter().flat_map(|&view| &views[view]).copied().collect();
        members.sort_unstable();
        for change in shared.iter().map(|(change, _)| Change { audience: diff.audiences.len(), ..change.clone() }) {
            if change.example.is_some() { &mut diff.changes } else { &mut diff.undecided }.push(change);
        }
        diff.audiences.push(members.iter().map(|&id| crawlers[id].name.clone()).collect());
    }
    diff.equivalent =
        if diff.changes.is_empty() { (complete && diff.undecided.is_empty()).then_some(true) } else { Some(false) };
    diff
}

fn rules_of<'r>(robots: &'r Robots, choice: &Choice) -> HashSet<(bool, &'r str)> {
    let rules = choice.groups.iter().flat_map(|&group| &robots.rules[robots.groups[group].rules.clone()]);
    rules.map(|rule| (rule.allow, rule.pattern.as_str())).collect()
}

fn describe(
    crawler: &Crawler,
    files: [&Robots; 2],
    choices: &[Choice; 2],
    pair: Pair,
    kept: &HashSet<(bool, &str)>,
    example: Option<String>,
) -> Change {
    let [was, now] =
        [(files[0], pair.0), (files[1], pair.1)].map(|(file, rule)| rule.map(|rule| &file.rules[rule as usize]));
    let is_gone = was.is_some_and(|rule| !kept.contains(&(rule.allow, rule.pattern.as_str())));
    let (cause, reason) = cause(choices, was.filter(|_| is_gone), now);
    Change {
        crawler: crawler.name.clone(),
        verdict: Verdict::of(now),
        line: now.map(|rule| rule.line),
        baseline_line: was.map(|rule| rule.line),
        example,
        rule: now.map(|rule| rule.text.clone()),
        baseline_rule: was.map(|rule| rule.text.clone()),
        cause,
        reason,
        audience: 0,
        pair,
    }
}

/// Why a verdict changed, given the old deciding rule if the crawler no longer reads it, and the new one.
pub(crate) fn cause(choices: &[Choice; 2], gone: Option<&Rule>, now: Option<&Rule>) -> (Cause, String) {
    let group = |choice: &Choice| choice.token.as_ref().map_or("no group".into(), |token| format!("the {token} group"));
    match (gone, now) {
        _ if choices[0].token != choices[1].token => {
            (Cause::Group, format!("it now reads {} in place of {}", group(&choices[1]), group(&choices[0])))
        }
        (Some(rule), _) => (Cause::RuleRemoved, format!("`{}` is gone", rule.text)),
        (None, rule) => (Cause::RuleAdded, format!("`{}` is new", rule.map_or("", |rule| &rule.text))),
    }
}
