//! Finds the rules that a draft still has, but that have slid from one crawler's group into another's.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::finding::{Fact, Finding};
use crate::rules::diff::OldNew;
use crate::rules::matcher::{Matchers, Search, Shape};
use crate::rules::robots::{Agent, Robots, Rule};

/// Reports each rule that has lost its effect on the group that it was in, and that now stands in a group which lacked it.
pub(crate) fn moved_rules(matchers: OldNew<&Matchers>) -> Vec<Finding> {
    let OldNew { old: baseline, new: draft } = matchers.map(|matchers| matchers.robots);
    let mut in_baseline: HashMap<(bool, &str), BTreeSet<String>> = HashMap::default();
    for rule in baseline.rules() {
        in_baseline.entry(rule.meaning()).or_default().extend(agents_of(baseline, rule).iter().map(lower_case));
    }
    let mut search = Search::default();
    let mut reported = HashSet::default();
    let mut findings = Vec::new();
    for rule in draft.rules() {
        let Some(former) = in_baseline.get(&rule.meaning()) else { continue };
        let agents = agents_of(draft, rule);
        if agents.iter().any(|agent| former.contains(&lower_case(agent))) {
            continue;
        }
        // Lists of unwanted bots change often, and each of their groups has the same rule.
        let shuts_out = rule.pattern.trim_matches(['/', '*']).is_empty();
        let mut names = former.iter().filter(|name| !shuts_out || *name == "*");
        let Some(name) = names.find(|name| has_lost(rule, name, matchers, &mut search)) else { continue };
        let group = draft.groups_naming(name)[0];
        let from = draft.groups[group].agents.iter().find(|agent| agent.names(name));
        if reported.insert((name, rule.meaning())) {
            let from = from.map_or_else(|| name.clone(), |agent| agent.name.clone());
            let mut finding = Finding::new(Fact::RuleMoved { from, to: agents[0].name.clone() }).at(draft, rule.line);
            finding.stated_edits = vec![draft.adding_to(group, rule.text.clone())];
            findings.push(finding);
        }
    }
    findings
}

/// Returns whether both files have a group for this name, and only in the baseline's does the rule have its effect.
fn has_lost(rule: &Rule, name: &str, matchers: OldNew<&Matchers>, search: &mut Search) -> bool {
    let groups = matchers.map(|matchers| matchers.robots.groups_naming(name));
    let loses = |shape: &Shape| {
        let was_blocked = matchers.old.of_groups(groups.old).judge(shape.generic_path(), search).blocked;
        let is_blocked = matchers.new.of_groups(groups.new).judge(shape.generic_path(), search).blocked;
        was_blocked != rule.allow && is_blocked == rule.allow
    };
    !groups.new.is_empty() && Shape::all(&rule.pattern).iter().any(loses)
}

fn agents_of<'r>(file: &'r Robots, rule: &Rule) -> &'r [Agent] {
    &file.groups[rule.group].agents
}

fn lower_case(agent: &Agent) -> String {
    agent.name.to_ascii_lowercase()
}
