//! Which pages that earn visits from search engines does the draft block? In an export, the weight stands for visits.

use foldhash::HashMap;

use crate::finding::Code;
use crate::project::{HarmKey, JudgedUrl, add_to};
use crate::replay::harms::{Harms, TrafficAtRisk};
use crate::traffic::HostId;

#[derive(Clone, Default)]
pub(crate) struct Landings {
    /// The landings of all pages, by host.
    pub all: HashMap<HostId, u64>,
    /// The landings of the blocked pages, by harm and host.
    pub blocked: HashMap<(HarmKey, HostId), u64>,
}

impl Landings {
    #[inline]
    pub(super) fn check(&mut self, url: &JudgedUrl, harms: &mut Harms) {
        for (crawl, earned) in url.earnings() {
            add_to(self.all.entry(url.host).or_default(), earned);
            if let Some(key) = url.harm_key(Code::LandingsBlocked, crawl)
                && !url.is_accepted_for(Code::LandingsBlocked)
            {
                harms.note(key, TrafficAtRisk::of(earned));
                add_to(self.blocked.entry((key, url.host)).or_default(), earned);
            }
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (host, earned) in other.all {
            add_to(self.all.entry(host).or_default(), earned);
        }
        for (key, earned) in other.blocked {
            add_to(self.blocked.entry(key).or_default(), earned);
        }
    }
}
