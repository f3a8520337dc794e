//! Chooses the hosts to check: those that search crawlers came to in the weeks that are compared.

use foldhash::HashMap;

use super::period::Weeks;
use crate::base::day::Day;
use crate::base::error::{Error, Result};
use crate::base::setting::{Message, Setting};
use crate::base::wording::{NO_HOST, count, list};
use crate::families::is_studied;
use crate::project::{GovernedHost, Place, Plan, RequestCounter, RequestCounts, add_to};
use crate::traffic::{Accumulator, Coverage, HostId, UrlTraffic, Visit};

/// Each host takes a pass over the traffic, so only the busiest so many are checked in one run.
const MOST_HOSTS: usize = 100;

pub(super) struct CheckedHost {
    pub id: HostId,
    /// The host's name in the tables, if hosts must be told apart.
    pub label: Option<String>,
}

pub(super) struct ChosenHosts {
    /// The hosts, busiest first. There is at least one.
    pub hosts: Vec<CheckedHost>,
    /// The limit that names the crawled hosts which are not checked, if there are any.
    pub left_out: Option<Message>,
    /// How many of those have real traffic, and are left out only because there are too many.
    pub over_the_limit: u64,
}

/// The last day on which a search crawler came to each host, and the requests and landings that have no day.
#[derive(Default)]
pub(super) struct LastCrawls {
    by_host: HashMap<HostId, Day>,
    pub undated: u64,
}

pub(super) fn survey(plan: &Plan) -> Result<(RequestCounts, LastCrawls)> {
    let new = || (RequestCounter::new(plan), CrawlFinder { plan, found: LastCrawls::default() });
    let (counter, finder) = plan.traffic.walk(Coverage::All, plan.request.cancel(), new)?;
    Ok((counter.counts, finder.found))
}

pub(super) fn choose(
    plan: &Plan,
    request_counts: &RequestCounts,
    crawls: &LastCrawls,
    weeks: &Weeks,
) -> Result<ChosenHosts> {
    let was_crawled = |id| crawls.by_host.get(&id).is_some_and(|&day| day >= weeks.first_compared());
    let (mut crawled, minor): (Vec<_>, Vec<_>) =
        plan.hosts(request_counts, was_crawled).into_iter().partition(|host| !host.is_minor);
    if crawled.is_empty() {
        let who = if plan.request.agents.is_empty() { "a search crawler" } else { "a chosen crawler" };
        let days = weeks.first_compared().until(weeks.last_checked());
        let cause = format!(
            "no request on {days} is from {who}, so there is no crawl to check. If the site should have one, a firewall \
             or a CDN may keep crawlers from this server"
        );
        return Err(Error::options(cause).see(&[Setting::Agents]));
    }
    let over_the_limit = crawled.len().saturating_sub(MOST_HOSTS) as u64;
    let others = [crawled.split_off(crawled.len().min(MOST_HOSTS)), minor].concat();
    let names = list(others.iter().map(|host| if host.name.is_empty() { NO_HOST } else { host.name }), 3);
    let left_out = format!("Not checked: {} with less traffic ({names}).", count(others.len() as u64, "host"));
    let are_several = crawled.len() > 1;
    let checked = |governed: GovernedHost| {
        let name = if governed.name.is_empty() { NO_HOST } else { governed.name };
        Some(CheckedHost { id: governed.id?, label: are_several.then(|| name.into()) })
    };
    Ok(ChosenHosts {
        hosts: crawled.into_iter().filter_map(checked).collect(),
        left_out: (!others.is_empty()).then(|| Message::new(left_out, &[Setting::Host])),
        over_the_limit,
    })
}

struct CrawlFinder<'p, 'a> {
    plan: &'p Plan<'a>,
    found: LastCrawls,
}

impl LastCrawls {
    fn add(&mut self, host: HostId, day: Day) {
        self.by_host.entry(host).and_modify(|last| *last = day.max(*last)).or_insert(day);
    }
}

impl Accumulator for CrawlFinder<'_, '_> {
    fn observe(&mut self, url: &UrlTraffic) {
        let plan = self.plan;
        for cell in url.cells {
            let senders = plan.senders(cell.client());
            match cell.day() {
                Some(day) if senders.iter().any(|&crawler| is_studied(plan, crawler)) => self.found.add(url.host, day),
                None if !senders.is_empty() || plan.place_of(cell.client()) == Place::Visit(Visit::Landing) => {
                    add_to(&mut self.found.undated, cell.sums.requests);
                }
                _ => {}
            }
        }
    }

    fn merge(&mut self, other: Self) {
        other.found.by_host.into_iter().for_each(|(host, day)| self.found.add(host, day));
        add_to(&mut self.found.undated, other.found.undated);
    }
}
