//! Makes the findings about the input, and about how each host served its robots.txt.

use super::Review;
use crate::base::sort::CollectSorted;
use crate::finding::fact::InputFact;
use crate::finding::{Fact, Finding, Severity};
use crate::project::by_name;

impl Review<'_, '_> {
    #[inline(never)]
    pub(super) fn input_findings(&self) -> Vec<Finding> {
        let counted = self.counted_input();
        let mut findings = counted.findings(&self.hosts, &self.questions.masked);
        findings.extend(counted.no_user_agent().filter(|_| !self.plan.request.all_traffic));
        findings.extend(self.missing_file());
        findings.extend(self.failing_fetches());
        findings
    }

    fn missing_file(&self) -> Option<Finding> {
        let missing = self.request_counts.fetches.iter().filter(|(_, fetches)| fetches.show_no_file());
        let refusals = missing.map(|(host, fetches)| (&self.plan.traffic.hosts()[*host], fetches.refused));
        let hosts = by_name(refusals.clone()).into_iter().map(|(name, _)| name).collect();
        let refused = refusals.clone().map(|(_, refused)| refused).sum();
        let fact = (refused > 0).then_some(InputFact::RobotsTxtMissing { refused, hosts })?;
        Some(Finding::new(Fact::Input(fact)).only_on(refusals.map(|(name, _)| name)))
    }

    fn failing_fetches(&self) -> Option<Finding> {
        let failing = self.request_counts.fetches.iter().filter(|(_, fetches)| fetches.failed > 0);
        let failed = failing.clone().map(|(_, fetches)| fetches.failed).reduce(|sum, more| sum + more)?;
        let unjudged = self.request_counts.unjudged.iter();
        let mut finding = Finding::new(Fact::Input(InputFact::RobotsTxtErrors {
            failed,
            fetches: self.request_counts.all_fetches(),
            crawlers: by_name(unjudged.map(|(who, own)| (&self.plan.crawler(who.crawler).name, own.failed_fetches))),
            days: self.request_counts.failure_days.iter().copied().collect(),
            are_rare: failing.clone().all(|(_, fetches)| fetches.rarely_fail()),
        }));
        let by_host = failing.map(|(host, fetches)| {
            let severity = if fetches.rarely_fail() { Severity::Note } else { finding.severity };
            (self.plan.traffic.hosts()[*host].clone(), severity)
        });
        finding.only_on_hosts = Some(by_host.collect_tree());
        Some(finding)
    }
}
