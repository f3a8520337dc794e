//! Finds the faults of a robots.txt itself, with no traffic. Each check has a file of its own.

mod assets;
mod cancelled;
mod changes;
mod fix;
mod groups;
mod lines;
mod locales;
mod moved;
mod reach;
mod readings;
mod redundant;
mod signals;
mod simple_reader;
mod sitemaps;
mod spacing;

use std::collections::BTreeMap;

pub use changes::check_served;
pub(crate) use changes::{changed_directives, check_added_blocks};
pub use fix::{Fixed, fix, fix_except};
use foldhash::HashSet;
pub(crate) use moved::moved_rules;
pub(crate) use reach::{is_let_in, shutting_rule, would_shut_out};
pub(crate) use sitemaps::own_sitemaps;

use crate::base::sorted::SortedSet;
use crate::crawler::{Catalogue, Parser};
use crate::finding::fact::Redundancy;
use crate::finding::{self, Accepted, Fact, Finding, Severity};
use crate::rules::diff::diff_as_given;
use crate::rules::matcher::{Matchers, Search};
use crate::rules::robots::{Robots, RuleId, Selection};

/// The steps that one check may take for one file. Real files need a hundredth of them.
const STEP_LIMIT: u64 = 10_000_000;
/// The cost of compiling a rule, in steps.
const STEPS_FOR_A_RULE: u64 = 50;

/// Returns the findings of each file, gravest first, and notes how each later file differs from the first.
pub fn lint(files: &[Robots], catalogue: &Catalogue, accepted: &[Accepted]) -> Vec<Finding> {
    lint_each(&files.iter().collect::<Vec<_>>(), catalogue, accepted, |_, _| {})
}

/// Returns what [`lint`] does for files that have been through [`fix`]. A key that had to be left, as Yandex skips its
/// line, is reported with that reason.
pub fn lint_fixed(fixes: &[Fixed], catalogue: &Catalogue, accepted: &[Accepted]) -> Vec<Finding> {
    let files: Vec<&Robots> = fixes.iter().map(|fixed| &fixed.robots).collect();
    lint_each(&files, catalogue, accepted, |file, findings| fix::explain_keys_left(file, catalogue, accepted, findings))
}

fn lint_each(
    files: &[&Robots],
    catalogue: &Catalogue,
    accepted: &[Accepted],
    revise: impl Fn(&Robots, &mut [Finding]),
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in files {
        let mut own = check(&Matchers::new(file), catalogue, None).findings;
        revise(file, &mut own);
        findings.append(&mut own);
    }
    findings.extend(files.iter().skip(1).filter_map(|file| difference(files[0], file, catalogue)));
    finding::drop_accepted(&mut findings, accepted);
    finding::fold(findings)
}

pub(crate) struct LintResult {
    pub findings: Vec<Finding>,
    pub redundant: BTreeMap<RuleId, Redundancy>,
}

/// Runs every check on a file. `host` is the host that it governs, if that is known.
pub(crate) fn check(matchers: &Matchers, catalogue: &Catalogue, host: Option<&str>) -> LintResult {
    let robots = matchers.robots;
    let mut findings = Vec::new();
    lines::check(robots, catalogue, &mut findings);
    groups::check(matchers, catalogue, &mut findings);
    reach::check(matchers, catalogue, &mut findings);
    findings.extend(blocked_parts(matchers, catalogue));
    sitemaps::check(matchers, catalogue, host, &mut findings);
    cancelled::check(matchers, catalogue, &mut findings);
    readings::check(matchers, catalogue, &mut findings);
    signals::check(matchers, catalogue, &mut findings);
    let redundant = redundant::find(matchers, catalogue, |_| true);
    for (&rule, &why) in redundant.iter().rev() {
        findings.push(Finding::new(Fact::RedundantRule(why)).at(robots, robots.rules[rule].line));
    }
    // A note on a line that the owner does not write is of no use.
    findings.retain(|finding| {
        finding.severity > Severity::Note || finding.line.is_none_or(|line| robots.manager_of(line).is_none())
    });
    LintResult { findings, redundant }
}

/// Returns every selection of rules that some crawler may get, by any parser.
fn all_selections<'r>(robots: &'r Robots, catalogue: &Catalogue) -> SortedSet<Selection<'r>> {
    let by_others = catalogue.with_other_parsers().map(|crawler| robots.choose(crawler).selection);
    robots.selections(Parser::Google).chain(by_others).collect()
}

/// Reports the rules that keep a main search crawler from assets or from a language.
fn blocked_parts(matchers: &Matchers, catalogue: &Catalogue) -> Vec<Finding> {
    let robots = matchers.robots;
    let languages = locales::named_in(robots);
    let mut findings = Vec::new();
    let mut seen = HashSet::default();
    let mut search = Search::default();
    for crawler in catalogue.main_search_crawlers() {
        let matcher = matchers.of(crawler);
        // A rule that shuts the whole site has a finding of its own.
        let shutting_line = shutting_rule(matcher).map(|rule| rule.line);
        let mut add = |rules: Vec<RuleId>, fact: Fact| {
            let finding = Finding::new(fact);
            for line in rules.into_iter().map(|rule| robots.rules[rule].line) {
                if Some(line) != shutting_line && seen.insert((finding.code, line)) {
                    findings.push(finding.clone().at(robots, line));
                }
            }
        };
        let name = || crawler.name.clone();
        add(assets::blocking_rules(matcher, &mut search), Fact::BlocksAssets { crawler: name() });
        add(locales::blocking_rules(matcher, &languages, &mut search), Fact::BlocksLocale { crawler: name() });
    }
    findings
}

/// Returns a `not-text` warning if a file that another is compared with is a web page or the like.
///
/// A firewall's page that was saved as the live file would otherwise pass for a file with no rules.
pub fn check_compared(file: &Robots) -> Option<Finding> {
    let content = lines::not_text(file)?;
    Some(Finding::new(Fact::ComparedFileNotText(content)).in_file(file))
}

/// Returns why a file cannot be edited, if it is too large or is no robots.txt at all.
pub(crate) fn why_not_editable(file: &Robots) -> Option<String> {
    if let Some(finding) = lines::check_is_text(file) {
        return Some(format!("{}; {}", finding.message, finding.fix.unwrap_or_default()));
    }
    let cause = "it is larger than the 500 KiB that crawlers read, so any edit moves where they stop; shorten it first";
    file.is_too_large().then(|| cause.into())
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
    let changes = diff_as_given(first, file, catalogue).changes;
    let change = changes.iter().find(|change| change.line.is_some()).or(changes.first())?;
    let more = changes.len() as u64 - 1;
    let finding = Finding::new(Fact::HostsDiffer { change: change.clone(), other_file: first.name().into(), more });
    let finding = finding.with_examples(changes.iter().filter_map(|change| change.example.clone()).take(5));
    Some(match change.line {
        Some(line) => finding.at(file, line),
        None => finding.in_file(file),
    })
}
