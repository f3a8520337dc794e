//! Collects how each host answered the requests for `/robots.txt`, day by day.

use crate::base::day::Day;
use crate::base::error::Result;
use crate::base::id::TiVec;
use crate::project::{Place, Plan};
use crate::traffic::{Accumulator, ClientId, Coverage, HostId, StatusClass, Sums, UrlTraffic};
use crate::url::ROBOTS_TXT;

/// One client's requests for the file on one day, with one class of status and, if they succeeded, one size.
#[derive(Clone, Copy)]
pub(super) struct LoggedFetches {
    pub client: ClientId,
    pub day: Day,
    pub status: StatusClass,
    pub sums: Sums,
}

/// Returns all bots' fetches, in no particular order. People's are left out, as their days are not always kept. So are
/// requests with a query, which are someone's way round a cache.
pub(super) fn fetch_log(plan: &Plan) -> Result<TiVec<HostId, Vec<LoggedFetches>>> {
    let new = || FetchCollector { plan, found: Vec::new() };
    let gathered = plan.traffic.walk(Coverage::AtLeast(ROBOTS_TXT), plan.request.cancel(), new)?;
    let mut by_host: TiVec<HostId, Vec<LoggedFetches>> = vec![Vec::new(); plan.traffic.hosts().len()].into();
    for (host, fetches) in gathered.found {
        by_host[host].push(fetches);
    }
    Ok(by_host)
}

struct FetchCollector<'p, 'a> {
    plan: &'p Plan<'a>,
    found: Vec<(HostId, LoggedFetches)>,
}

impl Accumulator for FetchCollector<'_, '_> {
    fn observe(&mut self, url: &UrlTraffic) {
        if url.path != ROBOTS_TXT {
            return;
        }
        for cell in url.cells {
            let client = cell.client();
            let place = self.plan.place_of(client);
            let is_bot = matches!(place, Place::Replayed | Place::Spoofed | Place::Filtered | Place::UnknownBot);
            if is_bot && let Some(day) = cell.day() {
                self.found.push((url.host, LoggedFetches { client, day, status: cell.status(), sums: cell.sums }));
            }
        }
    }

    fn merge(&mut self, mut other: Self) {
        self.found.append(&mut other.found);
    }
}
