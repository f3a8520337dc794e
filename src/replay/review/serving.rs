//! The findings about how the site served its robots.txt.

use super::Review;
use crate::finding::fact::InputFact;
use crate::finding::{Fact, Finding};
use crate::project::Fetches;
use crate::project::input_summary::by_name;

impl Review<'_, '_> {
    pub(super) fn input_findings(&self) -> Vec<Finding> {
        let intake = self.intake();
        let mut facts = Vec::new();
        let hosts = by_name(intake.by_host(|site| site.is_some_and(|site| self.plan.site(site).host.is_none())));
        if hosts.len() > 1 {
            facts.push(InputFact::SeveralHosts { hosts });
        }
        let unattributed = intake.unattributed_requests();
        if unattributed > 0 && !self.options.all_traffic {
            facts.push(InputFact::NoUserAgent { requests: unattributed, judged_as: self.plan.agent_names() });
        }
        facts.extend(self.missing_file());
        facts.extend(self.failing_fetches());
        let mut findings = intake.doubts(&self.questions.masked);
        findings.extend(facts.into_iter().map(Fact::Input).map(Finding::new));
        findings
    }

    fn missing_file(&self) -> Option<InputFact> {
        let missing = || self.accounts.fetches.iter().filter(|(_, fetches)| fetches.show_no_file());
        let hosts = by_name(missing().map(|(host, fetches)| (&self.traffic.hosts()[*host], fetches.refused)));
        let refused: u64 = missing().map(|(_, fetches)| fetches.refused).sum();
        let hosts = hosts.into_iter().map(|(name, _)| name).collect();
        (refused > 0).then_some(InputFact::RobotsTxtMissing { refused, hosts })
    }

    fn failing_fetches(&self) -> Option<InputFact> {
        let by_host = || self.accounts.fetches.values();
        let failed: u64 = by_host().map(|fetches| fetches.failed).sum();
        let unjudged = self.accounts.unjudged.iter();
        (failed > 0).then(|| InputFact::RobotsTxtErrors {
            failed,
            fetches: self.accounts.all_fetches(),
            crawlers: by_name(unjudged.map(|(who, own)| (&self.plan.crawler(who.crawler).name, own.failed_fetches))),
            days: self.accounts.failure_days.iter().copied().collect(),
            are_rare: by_host().all(Fetches::rarely_fail),
        })
    }
}
