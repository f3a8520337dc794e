//! The answer for each host.

use std::cmp::Reverse;

use super::Review;
use super::answer::Scope;
use crate::project::SiteId;
use crate::replay::questions::by_host::HostAmounts;
use crate::report::{HostRow, Report};
use crate::traffic::HostId;

/// Of the hosts that share a file, this many are listed. Scanners make up any number.
const SHARING_LIMIT: usize = 100;

/// A host that has a file of its own, or any traffic to judge.
pub(super) struct JudgedHost<'a> {
    pub name: &'a str,
    pub site: SiteId,
    pub has_own_file: bool,
    pub amounts: HostAmounts,
    /// `None` if the traffic does not name it.
    id: Option<HostId>,
}

impl Review<'_, '_> {
    /// Busiest first. It is empty unless there are several.
    pub(super) fn judged_hosts(&self) -> Vec<JudgedHost<'_>> {
        let mut hosts = Vec::new();
        for (id, &amounts) in self.questions.by_host.amounts.iter_enumerated() {
            let name = &self.traffic.hosts()[id];
            let Some(site) = self.plan.site_of(id) else { continue };
            let has_own_file = self.plan.site(site).host.is_some();
            if has_own_file || (!name.is_empty() && (amounts.all.urls > 0 || amounts.all.visits() > 0)) {
                hosts.push(JudgedHost { name, site, has_own_file, amounts, id: Some(id) });
            }
        }
        for (site, files) in self.plan.sites().iter_enumerated() {
            if let Some(name) = &files.host
                && !self.traffic.hosts().contains(name)
            {
                hosts.push(JudgedHost { name, site, has_own_file: true, amounts: HostAmounts::default(), id: None });
            }
        }
        if hosts.len() == 1 {
            return Vec::new();
        }
        hosts.sort_by_key(|host| (Reverse(host.amounts.all.sums.requests), host.name));
        hosts
    }

    pub(super) fn hosts(&self, report: &Report) -> Vec<HostRow> {
        let hosts = self.judged_hosts();
        let sharing = hosts.iter().filter(|host| !host.has_own_file).count();
        let mut rows = Vec::new();
        let mut room = SHARING_LIMIT;
        for JudgedHost { name, site, has_own_file, amounts, id } in hosts {
            if !has_own_file {
                let Some(left) = room.checked_sub(1) else { continue };
                room = left;
            }
            let scope = Scope::Host { site, host: id, is_alone: has_own_file || sharing == 1 };
            rows.push(HostRow {
                host: name.into(),
                decision: self.decision_for(site, report),
                answer: self.answer(report, scope).to_string(),
                draft: self.plan.site(site).draft.name().into(),
                requests: amounts.all.sums.requests,
                newly_blocked: self.compared(amounts.newly_blocked.sums.requests),
                landings: self.landings(amounts.all),
                landings_blocked: self.landings(amounts.newly_blocked),
            });
        }
        rows
    }
}
