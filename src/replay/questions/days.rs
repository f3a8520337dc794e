//! How many requests came on each day, and how many of them does the draft block?

use std::ops::AddAssign;

use foldhash::HashMap;

use crate::base::day::Day;
use crate::project::{JudgedUrl, Question};
use crate::replay::ReplayOptions;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DayCounts {
    pub requests: u64,
    pub blocked: u64,
    pub newly_blocked: u64,
}

impl AddAssign for DayCounts {
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        self.blocked += other.blocked;
        self.newly_blocked += other.newly_blocked;
    }
}

/// The requests of each day, over all crawlers except those that ignore robots.txt.
#[derive(Clone)]
pub(crate) struct ByDay {
    pub counts: HashMap<Day, DayCounts>,
    is_wanted: bool,
}

impl ByDay {
    pub(super) fn new(options: &ReplayOptions) -> Self {
        Self { counts: HashMap::default(), is_wanted: options.days }
    }
}

impl Question for ByDay {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        if !self.is_wanted {
            return;
        }
        for crawl in url.crawls {
            let ruling = crawl.ruling;
            if url.plan.crawler(ruling.who.crawler).ignores_robots_txt() {
                continue;
            }
            for cell in url.cells_of(crawl) {
                let Some(day) = cell.day() else { continue };
                let requests = cell.sums.requests;
                *self.counts.entry(day).or_default() += DayCounts {
                    requests,
                    blocked: if ruling.blocked { requests } else { 0 },
                    newly_blocked: if ruling.is_newly_blocked() { requests } else { 0 },
                };
            }
        }
    }

    fn merge(&mut self, other: Self) {
        for (day, counts) in other.counts {
            *self.counts.entry(day).or_default() += counts;
        }
    }
}
