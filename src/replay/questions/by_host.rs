//! How much of each host's traffic does its draft newly block?

use crate::base::id::TiVec;
use crate::project::{JudgedUrl, Plan, Question, TrafficAmount};
use crate::traffic::HostId;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HostAmounts {
    pub all: TrafficAmount,
    pub newly_blocked: TrafficAmount,
}

/// The traffic of each host, over all crawlers except those that ignore robots.txt.
#[derive(Clone)]
pub(crate) struct ByHost {
    /// This is empty if the traffic names no host.
    pub amounts: TiVec<HostId, HostAmounts>,
}

impl ByHost {
    pub(super) fn new(plan: &Plan) -> Self {
        let count = if plan.traffic.named_hosts().next().is_some() { plan.traffic.hosts().len() } else { 0 };
        Self { amounts: vec![HostAmounts::default(); count].into() }
    }
}

impl Question for ByHost {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        let Some(amounts) = self.amounts.get_mut(url.host) else { return };
        for crawl in url.crawls {
            if url.plan.crawler(crawl.ruling.who.crawler).ignores_robots_txt() {
                continue;
            }
            amounts.all += crawl.amount;
            if crawl.ruling.is_newly_blocked() {
                amounts.newly_blocked += crawl.amount;
            }
        }
    }

    fn merge(&mut self, other: Self) {
        for (own, more) in self.amounts.iter_mut().zip(other.amounts) {
            own.all += more.all;
            own.newly_blocked += more.newly_blocked;
        }
    }
}
