//! Counts the requests of each host and client, including the requests that get no verdict.

use std::collections::BTreeSet;
use std::iter::Sum;
use std::ops::AddAssign;

use foldhash::HashMap;

use super::{Place, Plan, SiteCrawler, add_to};
use crate::base::day::Day;
use crate::base::id::TiVec;
use crate::traffic::{Accumulator, Cell, ClientId, HostId, StatusClass, UrlTraffic};
use crate::url;

/// Failed fetches of `/robots.txt` count as rare while they are fewer than one in this many.
const RARE_FAILURES: u64 = 100;

/// The requests of the traffic, counted by where they went. Visits and protected URLs are not requests.
#[derive(Clone)]
pub(crate) struct RequestCounts {
    pub by_host: TiVec<HostId, u64>,
    /// Each client's requests or visits on the hosts that have a file.
    pub by_client: TiVec<ClientId, u64>,
    /// The fetches of `/robots.txt`, each counted once however many crawlers it counts for.
    pub fetches: HashMap<HostId, Fetches>,
    /// The days on which a fetch of `/robots.txt` failed.
    pub failure_days: BTreeSet<Day>,
    pub unjudged: HashMap<SiteCrawler, UnjudgedRequests>,
}

/// How one host answered crawlers' requests for `/robots.txt`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Fetches {
    /// The requests that were answered with the file, or in a way that the log does not show.
    pub served: u64,
    pub redirected: u64,
    /// The requests that were answered with a 4xx status other than 429.
    pub refused: u64,
    /// The requests that were answered with 5xx or 429.
    pub failed: u64,
}

impl Fetches {
    pub(crate) fn all(&self) -> u64 {
        self.served + self.redirected + self.refused + self.failed
    }

    /// Returns whether the file was never there. Redirects may lead to it, unless as many requests were refused.
    pub(crate) fn show_no_file(&self) -> bool {
        self.served == 0 && self.refused > 0 && self.refused >= self.redirected
    }

    /// Returns whether crawlers never got the file, because their requests were refused or failed.
    pub(crate) fn were_turned_away(&self) -> bool {
        Self { refused: self.refused + self.failed, ..*self }.show_no_file()
    }

    pub(crate) fn rarely_fail(&self) -> bool {
        self.failed == 0 || self.failed * RARE_FAILURES < self.all()
    }

    pub(crate) fn add(&mut self, status: StatusClass, requests: u64) {
        let count = match status {
            StatusClass::Ok | StatusClass::Unknown => &mut self.served,
            StatusClass::Redirect => &mut self.redirected,
            StatusClass::Gone | StatusClass::Other => &mut self.refused,
            StatusClass::Failure => &mut self.failed,
        };
        *count += requests;
    }
}

impl AddAssign for Fetches {
    fn add_assign(&mut self, more: Self) {
        self.served += more.served;
        self.redirected += more.redirected;
        self.refused += more.refused;
        self.failed += more.failed;
    }
}

impl Sum for Fetches {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut sum = Self::default();
        parts.for_each(|more| sum += more);
        sum
    }
}

/// The requests in one crawler's name that get no verdict.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct UnjudgedRequests {
    /// The requests for `/robots.txt`.
    pub fetches: u64,
    /// The requests for `/robots.txt` that were answered with 5xx or 429.
    pub failed_fetches: u64,
    pub spoofed: u64,
}

/// The accumulator that fills in [`RequestCounts`] during a walk.
pub(crate) struct RequestCounter<'p, 'a> {
    plan: &'p Plan<'a>,
    pub counts: RequestCounts,
}

impl<'p, 'a> RequestCounter<'p, 'a> {
    pub(crate) fn new(plan: &'p Plan<'a>) -> Self {
        let counts = RequestCounts {
            by_host: vec![0; plan.traffic.hosts().len()].into(),
            by_client: vec![0; plan.traffic.clients().len()].into(),
            fetches: HashMap::default(),
            failure_days: BTreeSet::new(),
            unjudged: HashMap::default(),
        };
        Self { plan, counts }
    }
}

impl Accumulator for RequestCounter<'_, '_> {
    #[inline]
    fn observe(&mut self, url: &UrlTraffic) {
        let counts = &mut self.counts;
        let site = self.plan.site_of(url.host);
        let is_robots_txt = url::is_robots_txt(url.path);
        for cell in url.cells {
            let role = self.plan.role(cell.client());
            let requests = cell.sums.requests;
            if matches!(role.place, Place::Visit(_) | Place::Forged(_) | Place::Unreferred | Place::Protected) {
                add_to(&mut counts.by_client[cell.client()], if site.is_some() { requests } else { 0 });
                continue;
            }
            counts.by_host[url.host] += requests;
            let Some(site) = site else { continue };
            counts.by_client[cell.client()] += requests;

            let mut unjudged = UnjudgedRequests::default();
            if role.place == Place::Spoofed {
                unjudged.spoofed = requests;
            } else if is_robots_txt && role.place == Place::Replayed {
                counts.add_fetches(url.host, cell);
                unjudged.fetches = requests;
                if cell.status() == StatusClass::Failure {
                    unjudged.failed_fetches = requests;
                }
            } else {
                continue;
            }
            for &crawler in &role.crawlers {
                counts.add_unjudged(SiteCrawler { site, crawler }, unjudged);
            }
        }
    }

    fn merge(&mut self, other: Self) {
        let counts = &mut self.counts;
        counts.by_host.iter_mut().zip(other.counts.by_host).for_each(|(own, more)| *own += more);
        counts.by_client.iter_mut().zip(other.counts.by_client).for_each(|(own, more)| add_to(own, more));
        // A host's `/robots.txt` can come with several queries, and so to several threads.
        for (host, more) in other.counts.fetches {
            *counts.fetches.entry(host).or_default() += more;
        }
        counts.failure_days.extend(other.counts.failure_days);
        for (who, unjudged) in other.counts.unjudged {
            counts.add_unjudged(who, unjudged);
        }
    }
}

impl RequestCounts {
    pub(crate) fn all_fetches(&self) -> u64 {
        self.fetches.values().map(Fetches::all).sum()
    }

    fn add_fetches(&mut self, host: HostId, cell: &Cell) {
        self.fetches.entry(host).or_default().add(cell.status(), cell.sums.requests);
        if cell.status() == StatusClass::Failure {
            self.failure_days.extend(cell.day());
        }
    }

    fn add_unjudged(&mut self, who: SiteCrawler, more: UnjudgedRequests) {
        let own = self.unjudged.entry(who).or_default();
        own.fetches += more.fetches;
        own.failed_fetches += more.failed_fetches;
        own.spoofed += more.spoofed;
    }
}
