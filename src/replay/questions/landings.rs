//! Which pages that earn visits from search engines does the draft block? In an export, the weight stands for those.

use foldhash::HashMap;

use crate::finding::Code;
use crate::project::{HarmKey, JudgedUrl, Question, add_to};
use crate::replay::{Harms, Stake};
use crate::traffic::HostId;

#[derive(Clone)]
pub(crate) struct Landings {
    pub harms: Harms,
    /// What all pages earn.
    pub all: HashMap<HostId, u64>,
    /// What the blocked pages earn.
    pub blocked: HashMap<(HarmKey, HostId), u64>,
}

impl Landings {
    pub(super) fn new(harms: Harms) -> Self {
        Self { harms, all: HashMap::default(), blocked: HashMap::default() }
    }
}

impl Question for Landings {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        if !url.has_visits {
            return;
        }
        for (crawl, earned) in url.earnings() {
            add_to(self.all.entry(url.host).or_default(), earned);
            if let Some(key) = url.harm_key(Code::LandingsBlocked, crawl)
                && !url.is_accepted_for(Code::LandingsBlocked)
            {
                self.harms.note(key, Stake::of(earned));
                add_to(self.blocked.entry((key, url.host)).or_default(), earned);
            }
        }
        self.harms.close(url);
    }

    fn merge(&mut self, other: Self) {
        self.harms.merge(other.harms);
        for (host, earned) in other.all {
            add_to(self.all.entry(host).or_default(), earned);
        }
        for (key, earned) in other.blocked {
            add_to(self.blocked.entry(key).or_default(), earned);
        }
    }
}
