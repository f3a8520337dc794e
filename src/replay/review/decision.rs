//! The decision for each host, and for the replay as a whole.

use std::cmp::Reverse;

use super::Review;
use crate::project::GovernedHost;
use crate::replay::questions::by_host::HostAmounts;
use crate::report::{Decision, HostFigures, HostRow, Report, ReportKind};

/// Of the hosts that share a file, a report lists this many: the gravest first, and then the busiest.
const MOST_SHARING: usize = 100;

impl Review<'_, '_> {
    pub(super) fn decision(&self, report: &Report) -> Decision {
        let on_findings =
            Decision::on(report.header.findings.iter().map(|finding| finding.severity), ReportKind::Replay);
        if report.input.complete && self.could_weigh_all() { on_findings } else { on_findings.max(Decision::Check) }
    }

    fn decision_for(&self, host: &GovernedHost, report: &Report) -> Decision {
        let severities = report.header.findings.iter().filter_map(|finding| host.severity_of(finding));
        let on_findings = Decision::on(severities, ReportKind::Replay);
        if report.input.complete && self.could_weigh(host) { on_findings } else { on_findings.max(Decision::Check) }
    }

    /// Returns whether a host has landings or protected URLs to weigh its draft by.
    pub(super) fn could_weigh(&self, host: &GovernedHost) -> bool {
        let earns = host.id.and_then(|id| self.questions.landings.all.get(&id)).is_some_and(|earned| *earned > 0);
        let is_listed = [host.name, ""].iter().any(|name| self.protected.hosts.contains(*name));
        earns || (is_listed && self.protected.judged.contains_key(&host.site))
    }

    /// Returns whether every draft could be weighed, and on each real host where it newly blocks anything.
    pub(super) fn could_weigh_all(&self) -> bool {
        let is_weighed = |site| self.earned_on(site) > 0 || self.protected.judged.contains_key(&site);
        let is_at_stake = |host: &&GovernedHost| !host.is_minor && self.amounts_on(host).newly_blocked.urls > 0;
        self.sites_in_use().all(is_weighed)
            && self.several_hosts().iter().filter(is_at_stake).all(|host| self.could_weigh(host))
    }

    /// Returns the hosts that have a name, unless there is only one.
    pub(super) fn several_hosts(&self) -> Vec<GovernedHost<'_>> {
        let named: Vec<_> = self.hosts.iter().filter(|host| !host.name.is_empty()).copied().collect();
        if named.len() > 1 { named } else { Vec::new() }
    }

    pub(super) fn amounts_on(&self, host: &GovernedHost) -> HostAmounts {
        host.id.and_then(|id| self.questions.by_host.amounts.get(id)).copied().unwrap_or_default()
    }

    pub(super) fn host_rows(&self, report: &Report) -> Vec<HostRow> {
        let mut hosts: Vec<_> =
            self.several_hosts().into_iter().map(|host| (host, self.decision_for(&host, report))).collect();
        let own_files = hosts.iter().filter(|(host, _)| host.has_own_file).count();
        hosts.sort_by_key(|(host, decision)| (!host.has_own_file, *decision != Decision::DoNotShip));
        hosts.truncate(own_files + MOST_SHARING);
        hosts.sort_by_key(|(host, _)| (Reverse(self.amounts_on(host).all.sums.requests), host.name));

        let row = |(host, decision): (GovernedHost, Decision)| {
            let amounts = self.amounts_on(&host);
            HostRow {
                host: host.name.into(),
                decision,
                answer: self.answer(report, Some(&host)).to_string(),
                draft: self.plan.site(host.site).draft.name().into(),
                figures: Some(HostFigures {
                    requests: amounts.all.sums.requests,
                    newly_blocked: self.compared(amounts.newly_blocked.sums.requests),
                    landings: self.landings(amounts.all),
                    landings_blocked: self.landings(amounts.newly_blocked),
                }),
            }
        };
        hosts.into_iter().map(row).collect()
    }
}
