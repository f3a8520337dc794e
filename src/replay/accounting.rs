//! Where every request went, those that get no verdict too.

use foldhash::HashMap;

use super::{Place, Plan, SiteCrawler};
use crate::id::TiVec;
use crate::traffic::{Accumulator, ClientId, HostId, StatusClass, UrlTraffic};
use crate::url;

/// Counts of requests.
pub(crate) struct Accounts {
    pub by_host: TiVec<HostId, u64>,
    /// On hosts that have a file.
    pub by_client: TiVec<ClientId, u64>,
    /// Fetches of `/robots.txt`, each counted once however many crawlers it counts for.
    pub fetches: u64,
    pub unjudged: HashMap<SiteCrawler, Unjudged>,
}

/// The requests in one crawler's name that get no verdict.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Unjudged {
    /// Of `/robots.txt`.
    pub fetches: u64,
    /// Those of them that were answered with 5xx or 429.
    pub failed_fetches: u64,
    pub spoofed: u64,
}

pub(super) struct Accounting<'p, 'a> {
    plan: &'p Plan<'a>,
    pub accounts: Accounts,
}

impl<'p, 'a> Accounting<'p, 'a> {
    pub(super) fn new(plan: &'p Plan<'a>) -> Self {
        let accounts = Accounts {
            by_host: vec![0; plan.traffic.hosts().len()].into(),
            by_client: vec![0; plan.traffic.clients().len()].into(),
            fetches: 0,
            unjudged: HashMap::default(),
        };
        Self { plan, accounts }
    }
}

impl Accumulator for Accounting<'_, '_> {
    #[inline]
    fn observe(&mut self, url: &UrlTraffic) {
        let accounts = &mut self.accounts;
        let site = self.plan.site_of(url.host);
        let is_robots_txt = url::is_robots_txt(url.path);
        for cell in url.cells {
            let role = self.plan.role(cell.client());
            if role.place == Place::Landing {
                continue;
            }
            let requests = cell.sums.requests;
            accounts.by_host[url.host] += requests;
            let Some(site) = site else { continue };
            accounts.by_client[cell.client()] += requests;

            let mut unjudged = Unjudged::default();
            if role.place == Place::Spoofed {
                unjudged.spoofed = requests;
            } else if is_robots_txt && role.place == Place::Replayed {
                accounts.fetches += requests;
                unjudged.fetches = requests;
                if cell.status() == StatusClass::Failure {
                    unjudged.failed_fetches = requests;
                }
            } else {
                continue;
            }
            for &crawler in &role.crawlers {
                accounts.add_unjudged(SiteCrawler { site, crawler }, unjudged);
            }
        }
    }

    fn merge(&mut self, other: Self) {
        let accounts = &mut self.accounts;
        for (host, requests) in other.accounts.by_host.into_iter_enumerated() {
            accounts.by_host[host] += requests;
        }
        for (client, requests) in other.accounts.by_client.into_iter_enumerated() {
            accounts.by_client[client] += requests;
        }
        accounts.fetches += other.accounts.fetches;
        for (who, unjudged) in other.accounts.unjudged {
            accounts.add_unjudged(who, unjudged);
        }
    }
}

impl Accounts {
    fn add_unjudged(&mut self, who: SiteCrawler, more: Unjudged) {
        let own = self.unjudged.entry(who).or_default();
        own.fetches += more.fetches;
        own.failed_fetches += more.failed_fetches;
        own.spoofed += more.spoofed;
    }
}
