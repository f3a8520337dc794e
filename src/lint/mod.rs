//! What is wrong with a file itself. Each check lives in the file for what it looks at.

mod groups;
mod lines;
mod reach;
mod redundant;

use foldhash::{HashMap, HashSet};

use crate::crawler::Catalogue;
use crate::diff::diff;
use crate::finding::fact::{Difference, Redundancy};
use crate::finding::{self, Accepted, Fact, Finding};
use crate::matcher::Matchers;
use crate::robots::{Robots, RuleId};

/// The findings for each file, gravest first. Of several files, it also notes how each differs from the first.
pub fn lint(files: &[Robots], catalogue: &Catalogue, accepted: &[Accepted]) -> Vec<Finding> {
    let mut findings: Vec<_> = files.iter().flat_map(|file| check(&Matchers::new(file), catalogue).findings).collect();
    findings.extend(files.iter().skip(1).filter_map(|file| difference(&files[0], file, catalogue)));
    findings.retain(|finding| !accepted.iter().any(|accepted| accepted.covers(finding)));
    finding::fold(findings)
}

pub(crate) struct Checked {
    /// Not yet folded.
    pub findings: Vec<Finding>,
    pub redundant: HashMap<RuleId, Redundancy>,
}

pub(crate) fn check(matchers: &Matchers, catalogue: &Catalogue) -> Checked {
    let mut findings = Vec::new();
    lines::check(matchers.robots, catalogue, &mut findings);
    groups::check(matchers, catalogue, &mut findings);
    reach::check(matchers, catalogue, &mut findings);
    let redundant = redundant::check(matchers, &mut findings);
    Checked { findings, redundant }
}

/// Turns into notes the faults of a draft that its baseline has too.
pub(crate) fn inherit(findings: &mut [Finding], baseline: &[Finding]) {
    let known: HashSet<_> =
        baseline.iter().flat_map(|old| old.identity.iter().map(|part| (old.code, old.severity, part))).collect();
    for finding in findings {
        let is_known = |part| known.contains(&(finding.code, finding.severity, part));
        if !finding.identity.is_empty() && finding.identity.iter().all(is_known) {
            finding.inherit();
        }
    }
}

fn difference(first: &Robots, file: &Robots, catalogue: &Catalogue) -> Option<Finding> {
    let changes = diff(first, file, catalogue).changes;
    let change = changes.iter().find(|change| change.line.is_some()).or(changes.first())?;
    let finding = Finding::new(Fact::HostsDiffer(Difference {
        example: change.example.clone().unwrap_or_default(),
        crawler: change.crawler.clone(),
        verdict: change.verdict,
        other_file: first.name().into(),
        other_line: change.baseline_line,
        more: changes.len() as u64 - 1,
    }));
    let finding = finding.with_examples(changes.iter().filter_map(|change| change.example.clone()).take(5));
    Some(match change.line {
        Some(line) => finding.at(file, line),
        None => finding.in_file(file),
    })
}
