//! The findings about the input itself, and about how the site served its robots.txt.

use super::MaskedValues;
use super::input_summary::Intake;
use crate::finding::fact::InputFact;
use crate::finding::{Fact, Finding};
use crate::lint;
use crate::project::with_evidence;
use crate::read::warning::Warning;

impl Intake<'_, '_> {
    /// What may be wrong with the input or the baselines, whatever is asked of them.
    pub(crate) fn doubts(&self, masked: &MaskedValues) -> Vec<Finding> {
        let mut facts = self.doubts_of_reading();
        if let Some(checks) = self.traffic.proxied() {
            facts.push(InputFact::ProxyAddresses { failed: checks.failed, checked: checks.failed + checks.verified });
        }
        let mut findings: Vec<Finding> = facts.into_iter().map(Fact::Input).map(Finding::new).collect();
        for site in self.plan.sites() {
            let not_text = site.baseline.and_then(lint::check_compared);
            findings.extend(not_text.map(|finding| finding.on_host(site.label.clone())));
        }
        findings.extend(self.unjudged_rules(masked));
        findings
    }

    fn doubts_of_reading(&self) -> Vec<InputFact> {
        let of_warning = |warning: &Warning| match warning.clone() {
            Warning::MostlyUnreadable { sources } => Some(InputFact::Unreadable { sources }),
            Warning::OtherLayout { sources } => Some(InputFact::OtherLayout { sources }),
            Warning::NoQueries { sources } => Some(InputFact::NoQueries { sources }),
            Warning::AgentsMissing { sources, requests } => Some(InputFact::AgentsMissing { sources, requests }),
            Warning::InputsSkipped { sources } => Some(InputFact::Skipped { sources }),
            Warning::SameLines { pairs } => Some(InputFact::SameLines { pairs }),
            Warning::SameTime { pairs } => Some(InputFact::SameTime { pairs }),
            _ => None,
        };
        let mut facts: Vec<InputFact> = self.traffic.typed_warnings().iter().filter_map(of_warning).collect();
        let metadata = self.traffic.metadata();
        if metadata.misread_earlier > 0 {
            facts.push(InputFact::MisreadEarlier { files: metadata.misread_earlier });
        }
        if metadata.skipped_earlier > 0 {
            facts.push(InputFact::SkippedEarlier { files: metadata.skipped_earlier });
        }
        if metadata.repeated_earlier > 0 {
            facts.push(InputFact::SameLinesEarlier { files: metadata.repeated_earlier });
        }
        facts
    }

    /// The rules that a masked snapshot cannot judge. One that the baseline has too changes nothing, and is a note.
    fn unjudged_rules(&self, masked: &MaskedValues) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (unjudged, evidence) in masked.unjudged.sorted() {
            let site = self.plan.site(unjudged.site);
            let file = site.baseline.filter(|_| unjudged.is_of_baseline).unwrap_or(site.draft);
            let rule = &file.rules[unjudged.rule];
            let fact = Fact::MaskedValues { urls: evidence.urls, is_of_baseline: unjudged.is_of_baseline };
            let mut finding =
                with_evidence(self.plan, Finding::new(fact).at(file, rule.line), unjudged.site, evidence, 3);
            let mut baseline_rules = site.baseline.iter().flat_map(|baseline| baseline.rules());
            if !unjudged.is_of_baseline && baseline_rules.any(|old| old.meaning() == rule.meaning()) {
                finding.inherit();
            }
            findings.push(finding);
        }
        findings
    }
}
