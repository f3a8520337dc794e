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
    pub amounts: TiVec<HostId, HostAmounts>,
}

impl ByHost {
    pub(super) fn new(plan: &Plan) -> Self {
        Self { amounts: vec![HostAmounts::default(); plan.traffic.hosts().len()].into() }
    }
}

impl Question for ByHost {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        let amounts = &mut self.amounts[url.host];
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
