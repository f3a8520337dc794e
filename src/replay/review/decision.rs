//! Makes the decision for each host, and for the replay as a whole.

use std::cmp::Reverse;

use super::Review;
use crate::base::sort::StableSort;
use crate::finding::{Finding, Severity};
use crate::project::{GovernedHost, SiteId};
use crate::replay::questions::by_host::HostAmounts;
use crate::report::{Decision, HostFigures, HostRow, Report, ReportKind};

/// Of the hosts that share a file, a report lists this many: those that must not ship first, and then the busiest.
const MOST_SHARING: usize = 100;

/// The host that a decision or an answer is about. With `None`, it is about the whole replay.
pub(super) type Scope<'s> = Option<&'s GovernedHost<'s>>;

/// Returns how grave a finding is in a scope, or `None` if it concerns only other hosts.
pub(super) fn severity_in(scope: Scope, finding: &Finding) -> Option<Severity> {
    scope.map_or(Some(finding.severity), |host| host.severity_of(finding))
}

/// Returns whether the baseline has an error in a scope, and the draft has it too.
pub(super) fn keeps_grave_harm(report: &Report, scope: Scope) -> bool {
    report
        .header
        .findings
        .iter()
        .any(|finding| finding.live_severity == Severity::Error && severity_in(scope, finding).is_some())
}

impl Review<'_, '_> {
    pub(super) fn decision(&self, report: &Report, scope: Scope) -> Decision {
        let severities = report.header.findings.iter().filter_map(|finding| severity_in(scope, finding));
        let on_findings = Decision::on(severities, ReportKind::Replay);
        if on_findings > Decision::NoHarmFound {
            on_findings
        } else if !report.input.complete || keeps_grave_harm(report, scope) {
            Decision::Check
        } else if self.changes_nothing(scope) {
            Decision::NoChange
        } else if self.could_weigh(scope) {
            Decision::NoHarmFound
        } else {
            Decision::Check
        }
    }

    /// Returns whether each draft in scope is proven to allow and block what its baseline does, for every crawler.
    pub(super) fn changes_nothing(&self, scope: Scope) -> bool {
        let is_same = |site: SiteId| {
            let is_equivalent = || self.plan.diff(site).is_some_and(|diff| diff.equivalent == Some(true));
            self.plan.site(site).is_unchanged || (!self.plan.request.is_for_agents_only() && is_equivalent())
        };
        scope.map_or_else(|| self.plan.sites().keys().all(is_same), |host| is_same(host.site))
    }

    /// Returns whether the input can show what the drafts cost in a scope. It cannot if a weight may be visits after all.
    pub(super) fn could_weigh(&self, scope: Scope) -> bool {
        self.guessed_saving().is_none()
            && scope.map_or_else(|| self.could_weigh_all(), |host| self.could_weigh_on(host))
    }

    /// Returns whether a host has landings or protected URLs.
    fn could_weigh_on(&self, host: &GovernedHost) -> bool {
        let earns = |id| self.questions.harm_checks.uses.landings_on(id).amount.visits > 0;
        host.id.is_some_and(earns) || self.protected_urls_on(host) > 0
    }

    /// Returns whether every draft has landings or protected URLs, and so has each real host on which it blocks more.
    pub(super) fn could_weigh_all(&self) -> bool {
        let is_weighed = |site| self.earned_on(site) > 0 || self.protected.judged.contains_key(&site);
        let loses_traffic = |host: &&GovernedHost| !host.is_minor && self.amounts_on(host).newly_blocked.urls > 0;
        self.sites_in_use().all(is_weighed)
            && self.several_hosts().iter().filter(loses_traffic).all(|host| self.could_weigh_on(host))
    }

    /// Returns the hosts that have a name, or none at all if there is only one.
    pub(super) fn several_hosts(&self) -> Vec<GovernedHost<'_>> {
        let named: Vec<_> = self.hosts.iter().filter(|host| !host.name.is_empty()).copied().collect();
        if named.len() > 1 { named } else { Vec::new() }
    }

    pub(super) fn amounts_on(&self, host: &GovernedHost) -> HostAmounts {
        host.id.and_then(|id| self.questions.by_host.amounts.get(id)).copied().unwrap_or_default()
    }

    #[inline(never)]
    pub(super) fn host_rows(&self, report: &Report) -> Vec<HostRow> {
        let mut hosts: Vec<_> =
            self.several_hosts().into_iter().map(|host| (host, self.decision(report, Some(&host)))).collect();
        let own_files = hosts.iter().filter(|(host, _)| host.has_own_file).count();
        hosts.stable_sort_by_key(|(host, decision)| (!host.has_own_file, *decision != Decision::DoNotShip));
        hosts.truncate(own_files + MOST_SHARING);
        hosts.stable_sort_by_key(|(host, _)| (Reverse(self.amounts_on(host).all.sums.requests), host.name));

        let row = |(host, decision): (GovernedHost, Decision)| {
            let amounts = self.amounts_on(&host);
            HostRow {
                host: host.name.into(),
                decision,
                answer: self.answer(report, Some(&host)),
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
