//! Makes the findings about the input itself, which every job reports.

use super::{CountedInput, GovernedHost, MaskedValues, by_name, with_evidence};
use crate::finding::fact::InputFact;
use crate::finding::{Fact, Finding};
use crate::lint;
use crate::traffic::Forger;

impl CountedInput<'_, '_> {
    /// Returns what may be wrong with the input or the baselines. `hosts` are those that the job decides for.
    pub(crate) fn findings(&self, hosts: &[GovernedHost], masked: &MaskedValues) -> Vec<Finding> {
        let mut facts = self.doubts_of_reading();
        if let Some(checks) = self.plan.traffic.proxied() {
            facts.push(InputFact::ProxyAddresses { failed: checks.failed, checked: checks.failed + checks.verified });
        }
        let forged = |forger| self.forged_visits(|by| by == forger);
        if self.forged_visits(|_| true) > 0 {
            facts.push(InputFact::ForgedVisits {
                by_form_bots: forged(Forger::FormBot),
                by_scanners: forged(Forger::Scanner),
                by_others: forged(Forger::Other),
            });
        }
        let mut findings: Vec<Finding> = facts.into_iter().map(Fact::Input).map(Finding::new).collect();
        for site in self.plan.sites() {
            let not_text = site.baseline.and_then(lint::check_compared);
            findings.extend(not_text.map(|finding| finding.on_host(site.label.clone())));
        }
        findings.extend(self.shared_file(hosts));
        findings.extend(self.unjudged_rules(masked));
        findings
    }

    /// Returns a finding if a log has no user agents, so that its requests are judged as those of the agents.
    pub(crate) fn no_user_agent(&self) -> Option<Finding> {
        let requests = self.unattributed_requests();
        let fact = || InputFact::NoUserAgent { requests, judged_as: self.plan.agent_names() };
        (requests > 0).then(|| Finding::new(Fact::Input(fact())))
    }

    /// Returns a finding if one file was applied to several hosts.
    fn shared_file(&self, hosts: &[GovernedHost]) -> Option<Finding> {
        let sharing = hosts.iter().filter(|host| !host.has_own_file).filter_map(|host| host.id);
        let sharing = by_name(sharing.map(|id| (&self.plan.traffic.hosts()[id], self.request_counts.by_host[id])));
        let fact = || Fact::Input(InputFact::SeveralHosts { hosts: sharing.clone() });
        (sharing.len() > 1).then(|| Finding::new(fact()).only_on(sharing.iter().map(|(name, _)| name)))
    }

    fn doubts_of_reading(&self) -> Vec<InputFact> {
        let serious = self.plan.traffic.warnings().iter().filter(|warning| InputFact::code_of(warning).is_some());
        let mut facts: Vec<InputFact> = serious.cloned().map(InputFact::Reading).collect();
        let metadata = self.plan.traffic.metadata();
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

    /// Reports the rules that a masked snapshot cannot judge. A rule that the baseline has too is only a note.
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
