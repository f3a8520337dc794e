//! Lists the hosts that the user can pick from.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::sort::StableSort;
use crate::project::{add_to, is_minor};
use crate::traffic::{Accumulator, Coverage, HostId, Traffic, UrlTraffic};

const MOST_HOSTS: usize = 100;

/// Returns the hosts of the traffic, the busiest first, without those that a scanner may have made up.
pub(super) fn busiest(traffic: &Traffic, cancel: &CancelToken) -> Result<Vec<String>> {
    if traffic.named_hosts().count() < 2 {
        return Ok(traffic.named_hosts().cloned().collect());
    }
    let by_host = traffic.walk(Coverage::All, cancel, RequestsByHost::default)?.0;
    let all = by_host.values().copied().fold(0, u64::saturating_add);
    let mut hosts: Vec<_> = by_host.iter().map(|(&id, &requests)| (Reverse(requests), &traffic.hosts()[id])).collect();
    hosts.retain(|(Reverse(requests), name)| !name.is_empty() && !is_minor(*requests, all));
    hosts.stable_sort();
    Ok(hosts.into_iter().take(MOST_HOSTS).map(|(_, name)| name.clone()).collect())
}

#[derive(Default)]
struct RequestsByHost(HashMap<HostId, u64>);

impl Accumulator for RequestsByHost {
    fn observe(&mut self, url: &UrlTraffic) {
        let requests = self.0.entry(url.host).or_default();
        url.cells.iter().for_each(|cell| add_to(requests, cell.sums.requests));
    }

    fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(host, requests)| add_to(self.0.entry(host).or_default(), requests));
    }
}
