//! Defines a finding, which is a fact with its place and its wording, and folds many of one kind into one.

mod accepted;
mod advice;
mod code;
mod exact_fix;
pub(crate) mod fact;
mod prose;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

pub use accepted::Accepted;
pub use code::{Code, Severity};
pub(crate) use fact::Fact;
use fact::{FixCost, Harm, Replacement};
pub(crate) use prose::{in_place_of, settling};
use serde::Serialize;

use crate::base::setting::Setting;
use crate::base::sort::{CollectSorted, StableSort};
use crate::base::wording;
use crate::rules::robots::{LineEdit, Robots, Rule};
use crate::url;

/// More findings than this of one code and severity, in one file, fold into one.
const FOLD_ABOVE: usize = 6;

/// Something about a robots.txt, or about what it does to some traffic, that a person should look at.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The host, where hosts have files of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The kind of finding.
    pub code: Code,
    /// How grave the finding is.
    pub severity: Severity,
    /// The name of the robots.txt concerned, if any.
    pub file: Option<String>,
    /// The number of the line concerned, if any.
    pub line: Option<u32>,
    /// That line as written, without its comment.
    pub rule: Option<String>,
    /// What happens, and to whom.
    pub message: String,
    /// What to write or do instead.
    pub fix: Option<String>,
    /// The settings that `fix` refers to. A front end adds its own names for them, such as flags.
    #[serde(skip)]
    pub settings: Vec<Setting>,
    /// Some of the URLs concerned.
    pub examples: Vec<String>,
    /// The lines of the findings that were folded into this one.
    pub other_lines: Vec<u32>,
    /// Whether the baseline has the same fault, which makes it a note.
    pub existing: bool,
    /// The lines to write in place of a harmful rule, which keep what it saves and spare what it harms. An empty list
    /// says to delete the rule. It is `None` if no few lines do that, and for other findings.
    pub replacement: Option<Vec<String>>,
    /// The hosts whose traffic shows it, each with how grave it can be there. With `None`, it concerns every host that
    /// its file governs.
    #[serde(skip)]
    pub(crate) only_on_hosts: Option<BTreeMap<String, Severity>>,
    /// The data behind `message` and `fix`. Only a default finding has none.
    #[serde(skip)]
    fact: Option<Fact>,
    /// The bytes of `rule` to point at.
    #[serde(skip)]
    pub(crate) span: Range<usize>,
    /// What identifies the fault, wherever in a file it stands.
    #[serde(skip)]
    pub(crate) identity: Vec<String>,
    /// The pattern of `rule`, which [`Accepted`] is compared with.
    #[serde(skip)]
    pub(crate) pattern: Option<String>,
    /// The edits of the fix that cannot be worked out from `fact`.
    #[serde(skip)]
    pub(crate) stated_edits: Vec<LineEdit>,
    /// How grave the finding would be, were it not that the baseline has the same fault. For any other it is a note.
    #[serde(skip)]
    pub(crate) live_severity: Severity,
    /// Whether `fix` says what the usual fix would cost.
    #[serde(skip)]
    pub(crate) has_costly_fix: bool,
    /// The patterns of the usual fix that would do that harm.
    #[serde(skip)]
    costly_patterns: Vec<String>,
    /// The findings that were folded into this one.
    #[serde(skip)]
    pub(crate) absorbed: Vec<Finding>,
}

impl Finding {
    pub(crate) fn new(fact: Fact) -> Self {
        let prose = prose::of(&fact);
        Self {
            code: fact.code(),
            severity: fact.severity(),
            message: prose.message,
            fix: Some(prose.fix),
            settings: prose.settings,
            identity: fact.identity(),
            fact: Some(fact),
            ..Self::default()
        }
    }

    pub(crate) fn on_host(self, host: Option<String>) -> Self {
        Self { host, ..self }
    }

    /// Limits it to the hosts whose traffic shows it.
    pub(crate) fn only_on<'h>(self, hosts: impl IntoIterator<Item = &'h String>) -> Self {
        Self { only_on_hosts: Some(hosts.into_iter().map(|host| (host.clone(), self.severity)).collect_tree()), ..self }
    }

    pub(crate) fn in_file(self, robots: &Robots) -> Self {
        Self { file: Some(robots.name().into()), ..self }
    }

    /// Ties the finding to a line, and points at the line's value.
    pub(crate) fn at(mut self, robots: &Robots, number: u32) -> Self {
        let line = robots.line(number);
        // Bytes that are not UTF-8 take more room in the text than in the raw line.
        let offset = |end: usize| url::text(&line.raw[line.content.start..end.max(line.content.start)]).len();
        self.span = if line.value.is_empty() {
            0..offset(line.content.end)
        } else {
            offset(line.value.start)..offset(line.value.end)
        };
        if self.identity.is_empty() {
            self.identity.push(format!("{}:{}", url::text(line.key()).to_lowercase(), url::text(line.value())));
        }
        self.line = Some(number);
        self.rule = Some(line.text());
        self.pattern = line.pattern();
        if let Some(manager) = robots.manager_of(number) {
            self.fix = Some(prose::fix_in_settings(manager));
        }
        self.in_file(robots)
    }

    pub(crate) fn at_key(self, robots: &Robots, number: u32) -> Self {
        Self { span: 0..url::text(robots.line(number).key()).len(), ..self.at(robots, number) }
    }

    pub(crate) fn with_examples(self, examples: impl IntoIterator<Item = String>) -> Self {
        Self { examples: examples.into_iter().collect(), ..self }
    }

    /// Makes the finding a note, as the baseline has the same fault.
    pub(crate) fn inherit(&mut self) {
        self.live_severity = self.live_severity.max(self.severity);
        self.severity = Severity::Note;
        self.existing = true;
    }

    /// Replaces the fix with a statement of what it would cost.
    pub(crate) fn withdraw_fix(&mut self, cost: &FixCost) {
        self.fix = self.fact.as_ref().map(|fact| prose::costly_fix(fact, cost));
        self.settings.clear();
        self.has_costly_fix = true;
        self.costly_patterns.clone_from(&cost.patterns);
        // The cost is that of all their fixes together, so none of them is known to be free.
        self.absorbed.iter_mut().for_each(|other| other.withdraw_fix(cost));
    }

    /// Returns whether the finding is about logged or protected URLs that a rule blocks.
    pub(crate) fn is_harm(&self) -> bool {
        self.harm().is_some()
    }

    pub(crate) fn is_after_deploy(&self) -> bool {
        matches!(self.fact, Some(Fact::Followup(_)))
    }

    pub(crate) fn fact(&self) -> Option<&Fact> {
        self.fact.as_ref()
    }

    pub(crate) fn harm(&self) -> Option<&Harm> {
        if let Some(Fact::Harm(harm)) = &self.fact { Some(harm) } else { None }
    }

    pub(crate) fn replace_rule(&mut self, replacement: &Replacement) {
        let (fix, settings) = prose::replacing(replacement);
        self.fix = Some(fix);
        self.settings = settings;
        self.replacement = replacement.lines();
    }

    /// Adds to the message that the harm comes from `Allow` lines of the baseline which the draft lacks.
    pub(crate) fn blame_dropped_allows(&mut self, baseline: &Robots, allows: &[&Rule]) {
        self.message += &prose::dropped_allows(baseline.name(), allows);
    }

    /// Adds to the fix that these other lines block the same URLs.
    pub(crate) fn point_to_lines_behind(&mut self, lines: &[u32], are_mended: bool) {
        self.fix.get_or_insert_default().push_str(&prose::lines_behind(lines, are_mended));
    }

    pub(crate) fn capitalised_message(&self) -> String {
        let starts_with_name = self.fact.as_ref().is_some_and(|fact| prose::of(fact).starts_with_name);
        if starts_with_name { self.message.clone() } else { wording::capital(&self.message) }
    }

    fn weight(&self) -> u64 {
        self.fact.as_ref().map_or(0, Fact::weight)
    }

    fn absorb(&mut self, others: Vec<Self>) {
        let lines = others.iter().filter_map(|other| other.line).sorted_distinct();
        self.other_lines = lines.into_iter().filter(|&line| Some(line) != self.line).collect();
        if !self.other_lines.is_empty() {
            self.message += &prose::likewise(&self.other_lines);
        }
        self.live_severity = others.iter().map(|other| other.live_severity).fold(self.live_severity, Severity::max);
        self.absorbed = others;
    }
}

/// Returns whether a finding is accepted. `pattern` is the pattern of its rule, if it has one.
pub(crate) fn is_accepted(accepted: &[Accepted], code: Code, pattern: Option<&str>) -> bool {
    accepted.iter().any(|accepted| accepted.covers_rule(code, pattern))
}

/// Removes the accepted findings, and returns their number.
pub(crate) fn drop_accepted(findings: &mut Vec<Finding>, accepted: &[Accepted]) -> u64 {
    let raised = findings.len();
    findings.retain(|finding| !is_accepted(accepted, finding.code, finding.pattern.as_deref()));
    (raised - findings.len()) as u64
}

/// What findings must have in common to fold. They are shown in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FoldKey {
    severity: Reverse<Severity>,
    existing: bool,
    code: Code,
    host: Option<String>,
    file: Option<String>,
}

/// Folds many findings of one kind into the weightiest, and sorts all with the gravest first.
pub(crate) fn fold(findings: Vec<Finding>) -> Vec<Finding> {
    fold_with(findings, false)
}

/// Folds as [`fold`] does, and also folds a few findings about a file's lines if they are notes or say the same. That
/// keeps them from crowding a report about traffic.
pub(crate) fn fold_repeats_too(findings: Vec<Finding>) -> Vec<Finding> {
    fold_with(findings, true)
}

fn fold_with(findings: Vec<Finding>, folds_repeats: bool) -> Vec<Finding> {
    let mut kinds: BTreeMap<FoldKey, Vec<Finding>> = BTreeMap::new();
    for finding in findings {
        let kind = FoldKey {
            severity: Reverse(finding.severity),
            existing: finding.existing,
            code: finding.code,
            host: finding.host.clone(),
            file: finding.file.clone(),
        };
        kinds.entry(kind).or_default().push(finding);
    }
    let mut folded = Vec::new();
    for mut alike in kinds.into_values() {
        alike.stable_sort_by(|a, b| {
            (Reverse(a.weight()), a.line, &a.message).cmp(&(Reverse(b.weight()), b.line, &b.message))
        });
        if alike.iter().filter(|finding| finding.line.is_some()).count() > FOLD_ABOVE {
            let first = alike.iter().position(|finding| finding.line.is_some()).expect("there are several");
            let others = alike.extract_if(first + 1.., |finding| finding.line.is_some()).collect();
            alike[first].absorb(others);
        } else if folds_repeats {
            absorb_repeats(&mut alike);
        }
        folded.append(&mut alike);
    }
    folded
}

/// Folds each repeat among some findings of one kind into the first finding that it repeats.
fn absorb_repeats(alike: &mut Vec<Finding>) {
    let is_about_a_line = |finding: &Finding| finding.line.is_some() && finding.only_on_hosts.is_none();
    let mut first = 0;
    while let Some(finding) = alike.get(first) {
        if is_about_a_line(finding) {
            let message = finding.message.clone();
            let repeats = |other: &mut Finding| {
                is_about_a_line(other) && (other.severity == Severity::Note || other.message == message)
            };
            let others = alike.extract_if(first + 1.., repeats).collect();
            alike[first].absorb(others);
        }
        first += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_settings_are_those_of_the_latest_fix() {
        let mut finding = Finding::new(Fact::Followup(fact::FollowupFact::InDoubt(fact::DeployDoubt::Swapped)));
        assert_eq!(finding.settings, [Setting::Draft, Setting::Baseline]);
        finding.replace_rule(&Replacement::OwnersCall);
        assert_eq!(finding.settings, [Setting::Protected]);
        finding.withdraw_fix(&FixCost::default());
        assert_eq!(finding.settings, []);
    }
}
