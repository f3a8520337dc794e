//! Lists the hosts that the files govern, and says which findings concern each, so that each gets its own decision.

use std::cmp::Reverse;

use super::{Plan, RequestCounts, SiteId};
use crate::base::sort::StableSort;
use crate::finding::{Finding, Severity};
use crate::traffic::HostId;

/// The label of the site that serves all other hosts, when some hosts have files of their own.
pub(super) const OTHER_HOSTS: &str = "*";
/// Scanners make up host names, so a host that has no file of its own counts only from this many requests on.
pub(crate) const REQUESTS_OF_A_REAL_HOST: u64 = 100;

/// Returns whether a host has so few of all requests that it may be made up. In a short log, 1% of all is enough too.
pub(crate) fn is_minor(requests: u64, all_requests: u64) -> bool {
    requests < REQUESTS_OF_A_REAL_HOST && 100 * requests < all_requests
}

/// A host that some file of the request governs.
#[derive(Clone, Copy)]
pub(crate) struct GovernedHost<'a> {
    /// The name is empty for the requests that name no host.
    pub name: &'a str,
    /// The host's id, or `None` if the traffic does not have this host.
    pub id: Option<HostId>,
    pub site: SiteId,
    pub has_own_file: bool,
    /// Whether the host shares a file, and has so little traffic that a scanner may have made it up.
    pub is_minor: bool,
}

impl<'a> Plan<'a> {
    /// Returns each host that has a file of its own, or that shares one and `has_traffic`. The busiest is first.
    pub(crate) fn hosts(
        &self,
        request_counts: &RequestCounts,
        has_traffic: impl Fn(HostId) -> bool,
    ) -> Vec<GovernedHost<'_>> {
        let requests = |host: &GovernedHost| host.id.map_or(0, |id| request_counts.by_host[id]);
        let mut hosts = Vec::new();
        for (id, name) in self.traffic.hosts().iter_enumerated() {
            if let Some(site) = self.site_of(id).filter(|&site| self.site(site).host.is_none() && has_traffic(id)) {
                hosts.push(GovernedHost { name, id: Some(id), site, has_own_file: false, is_minor: false });
            }
        }
        for (site, files) in self.sites().iter_enumerated() {
            let Some(name) = &files.host else { continue };
            let id = self.traffic.hosts().position(|known| known == name);
            hosts.push(GovernedHost { name, id, site, has_own_file: true, is_minor: false });
        }
        hosts.stable_sort_by_key(|host| (Reverse(requests(host)), host.name));

        let all_requests: u64 = request_counts.by_host.iter().sum();
        for host in hosts.iter_mut().skip(1).filter(|host| !host.has_own_file) {
            host.is_minor = is_minor(requests(host), all_requests);
        }
        hosts
    }
}

impl GovernedHost<'_> {
    /// Returns the host names that its URLs can have. A URL that names no host may be any host's.
    pub(crate) fn names_on_urls(&self) -> [&str; 2] {
        [self.name, ""]
    }

    /// Returns how grave a finding is for this host, or `None` if it concerns only other hosts.
    pub(crate) fn severity_of(&self, finding: &Finding) -> Option<Severity> {
        let is_about_its_file = match finding.host.as_deref() {
            None => true,
            Some(OTHER_HOSTS) => !self.has_own_file,
            Some(host) => host == self.name,
        };
        if !is_about_its_file {
            return None;
        }
        let own = match &finding.only_on_hosts {
            Some(hosts) => self.names_on_urls().iter().filter_map(|name| hosts.get(*name)).max().copied(),
            None => Some(finding.severity),
        };
        let of_folded = finding.absorbed.iter().filter_map(|other| self.severity_of(other));
        own.map(|severity| severity.min(finding.severity)).into_iter().chain(of_folded).max()
    }
}
