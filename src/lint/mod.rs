//! What is wrong with a file itself. Each check lives in the file for what it looks at.

mod groups;
mod lines;
mod reach;
mod redundant;

use foldhash::{HashMap, HashSet};
pub(crate) use redundant::Redundancy;

use crate::crawler::Catalogue;
use crate::finding::{self, Accepted, Code, Finding};
use crate::matcher::{Matchers, Verdict};
use crate::robots::Robots;
use crate::words;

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
    /// By rule index.
    pub redundant: HashMap<u32, Redundancy>,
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
    let changes = crate::diff(first, file, catalogue).changes;
    let change = changes.iter().find(|change| change.line.is_some()).or(changes.first())?;
    let example = change.example.as_deref().unwrap_or_default();
    let (here, there) = if change.verdict == Verdict::Blocked { ("blocks", "allows") } else { ("allows", "blocks") };
    let place = change.baseline_line.map_or(String::new(), |line| format!(":{line}"));
    let mut message = format!("it {here} {example} for {}, which {}{place} {there}", change.crawler, first.name());
    if changes.len() > 1 {
        message += &format!(", and the two differ in {}", words::count(changes.len() as u64 - 1, "more way"));
    }
    let finding = Finding::new(Code::HostsDiffer, message).in_file(file);
    let finding = change.line.map_or(finding.clone(), |line| finding.at(file, line));
    let examples = changes.iter().filter_map(|change| change.example.clone()).take(5).collect();
    Some(
        Finding { examples, ..finding }
            .fix("the locales of one site should usually agree; `robolog diff` lists every difference"),
    )
}
