//! Which hosts are followed up, and what is known of each before any verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use foldhash::HashMap;
use rayon::prelude::*;

use super::calendar::Days;
use super::history::{HostHistory, Marks};
use super::serving::Serving;
use super::shipped::{self, Expected, Shipped};
use crate::base::day::Day;
use crate::base::error::{Error, Result};
use crate::base::id::TiVec;
use crate::base::setting::Setting;
use crate::base::wording::count;
use crate::project::{CountedInput, CrawlerId, DAYS_OF_GRACE, GovernedHost, Plan, PlannedSite, SiteId};
use crate::rules::robots::Robots;
use crate::traffic::{Client, HostId, Traffic, Verification};

/// Of the hosts that share a file, at most this many are followed up. Scanners make up any number.
const MOST_SHARING: usize = 20;

/// What the fetches of `/robots.txt` alone show of a host.
pub(super) struct Scouted<'p, 'a> {
    id: HostId,
    site: &'p PlannedSite<'a>,
    serving: Serving,
    shipped: Option<Shipped>,
}

/// A host that is followed up.
pub(super) struct Host<'p, 'a> {
    pub id: HostId,
    pub governed: GovernedHost<'p>,
    /// What the tables call it. `None` where there is no need to tell hosts apart.
    pub label: Option<String>,
    pub plan: &'p Plan<'a>,
    pub site: &'p PlannedSite<'a>,
    pub serving: Serving,
    pub shipped: Shipped,
    pub history: HostHistory,
    /// The crawlers all of whose requests had their address checked.
    pub verified: BTreeSet<CrawlerId>,
    /// Those of its log.
    pub days: Days,
    /// Those before the deploy. There is at least one.
    pub before: Days,
}

/// A host with traffic that is not followed up.
pub(super) struct LeftOut {
    pub name: String,
    pub why: Why,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Why {
    SameFile,
    NoDeploy,
    Minor,
}

/// Each host that has a file.
pub(super) fn scout<'p, 'a>(traffic: &Traffic, plan: &'p Plan<'a>, given: Option<Day>) -> Result<Vec<Scouted<'p, 'a>>> {
    let log = super::fetch_log::fetch_log(plan)?;
    let expected: TiVec<SiteId, _> =
        plan.sites().iter().map(|site| Expected::new(baseline_of(site), site.draft)).collect();
    let hosts: Vec<_> = log.iter_enumerated().collect();
    let scouted = hosts.into_par_iter().filter_map(|(id, fetches)| {
        let site_id = plan.site_of(id)?;
        let site = plan.site(site_id);
        let serving = Serving::new(traffic, plan, site.draft, fetches);
        let shipped = shipped::find(given, &serving.sizes, &expected[site_id]);
        Some(Scouted { id, site, serving, shipped })
    });
    Ok(scouted.collect())
}

pub(super) fn marks(plan: &Plan, scouted: &[Scouted]) -> HashMap<HostId, Marks> {
    let of_host = |host: &Scouted| {
        let shipped = host.shipped.as_ref()?;
        let held_from = plan.crawlers().keys().map(|crawler| held_from(&host.serving, crawler, shipped)).collect();
        Some((host.id, Marks { shipped: shipped.day, held_from }))
    };
    scouted.iter().filter_map(of_host).collect()
}

/// The day after its first fetch. One in the hours before the deploy, which the size gives away, does not count.
fn held_from(serving: &Serving, crawler: CrawlerId, shipped: &Shipped) -> Day {
    let got_the_new_file =
        |&day: &Day| Some(day) > shipped.old_until || serving.got_a_new_size(crawler, day, shipped.day);
    let first_fetch = serving.days_served(crawler, shipped.day).find(got_the_new_file);
    let arrived = shipped.arrived_late.unwrap_or(shipped.day);
    first_fetch.map_or(arrived.plus(DAYS_OF_GRACE), |day| day.plus(1))
}

fn baseline_of<'a>(site: &PlannedSite<'a>) -> &'a Robots {
    site.baseline.expect("the request was checked")
}

/// The hosts to follow up, busiest first, and the others. There is at least one of the former.
pub(super) fn choose<'p, 'a>(
    counted: &CountedInput<'p, 'a>,
    mut scouted: Vec<Scouted<'p, 'a>>,
    mut histories: BTreeMap<HostId, HostHistory>,
) -> Result<(Vec<Host<'p, 'a>>, Vec<LeftOut>)> {
    let CountedInput { traffic, plan, accounts } = *counted;
    scouted.retain(|host| histories.contains_key(&host.id) || !host.serving.days.is_empty());
    let mut scouted: BTreeMap<HostId, Scouted> = scouted.into_iter().map(|host| (host.id, host)).collect();
    let are_several = scouted.len() > 1;
    let days_of_log = Days::of_log(&traffic.metadata().hours().collect::<Vec<_>>());
    let verified = verified_crawlers(counted);

    let mut hosts = Vec::new();
    let mut left_out = Vec::new();
    let mut first_refusal = None;
    let mut sharing = 0;
    let mut is_busiest = true;
    for governed in plan.hosts(accounts, |id| scouted.contains_key(&id)) {
        let Some(Scouted { id, site, serving, shipped }) = governed.id.and_then(|id| scouted.remove(&id)) else {
            if plan.site(governed.site).is_unchanged {
                continue;
            }
            let cause =
                "the input has no crawler's request and no visit for this host; add its log, or leave out its file";
            return Err(Error::input(governed.name, cause));
        };
        let is_main = std::mem::take(&mut is_busiest) || governed.has_own_file;
        let name = &traffic.hosts()[id];
        let mut leave_out = |why| left_out.push(LeftOut { name: name.clone(), why });
        if !is_main && (governed.is_minor || sharing == MOST_SHARING) {
            leave_out(Why::Minor);
            continue;
        }
        let label = ((are_several || plan.shows_hosts()) && !name.is_empty()).then(|| name.clone());
        let own = histories.remove(&id).unwrap_or_default();
        // Each host can have logs of its own, for days of its own.
        let own_days = &own.days() | &serving.days;
        let days = days_of_log.only(|day| !(are_several || plan.has_several_hosts()) || own_days.contains(&day));
        match in_the_log(shipped, &days, label.as_deref()) {
            Ok(shipped) => {
                sharing += usize::from(site.host.is_none());
                let before = days.only(|day| day < shipped.day);
                hosts.push(Host {
                    id,
                    governed,
                    label,
                    plan,
                    site,
                    serving,
                    shipped,
                    history: own,
                    verified: verified.clone(),
                    days,
                    before,
                });
            }
            Err(refusal) => {
                // A lesser host's deploy must not pass for that of the site.
                if is_main && !site.is_unchanged {
                    return Err(refusal);
                }
                leave_out(if site.is_unchanged { Why::SameFile } else { Why::NoDeploy });
                first_refusal.get_or_insert(refusal);
            }
        }
    }
    if hosts.is_empty() {
        return Err(first_refusal.unwrap_or_else(|| {
            Error::options("there is no crawler's request and no visit to follow up, on any host that has a file")
        }));
    }
    Ok((hosts, left_out))
}

/// A snapshot of the days before can be verified while the later logs are not.
fn verified_crawlers(&CountedInput { traffic, plan, accounts }: &CountedInput) -> BTreeSet<CrawlerId> {
    let mut verified: BTreeSet<CrawlerId> =
        plan.crawlers().keys().filter(|&crawler| plan.is_verified(crawler)).collect();
    for (id, client) in traffic.clients().iter_enumerated() {
        if accounts.by_client[id] > 0 && !matches!(client, Client::Bot(_, Verification::Verified)) {
            verified.retain(|crawler| !plan.senders(id).contains(crawler));
        }
    }
    verified
}

/// Refuses a deploy that does not have the log on both sides of it.
fn in_the_log(shipped: Option<Shipped>, days: &Days, host: Option<&str>) -> Result<Shipped> {
    let refuse = |cause: String, settings: &[Setting]| match host {
        Some(host) => {
            Err(Error::input(host, format!("{cause}; or choose another host")).see(settings).see(&[Setting::Host]))
        }
        None => Err(Error::options(cause).see(settings)),
    };
    let Some((first, last)) = days.span().map(RangeInclusive::into_inner) else {
        return refuse("the log has no request with a date".into(), &[]);
    };
    let length = count(last.days_since(first) as u64 + 1, "day");
    let period = format!("the log covers {first} to {last} ({length}, UTC)");
    let cause = match shipped {
        Some(shipped) if first < shipped.day && shipped.day <= last => return Ok(shipped),
        Some(Shipped { day, .. }) if day > last => {
            format!("the deploy on {day} is after the end: {period}. Add later logs")
        }
        Some(Shipped { day, .. }) => format!(
            "a deploy on {day} leaves no day before it to compare with: {period}. Add earlier logs, or see who \
             disobeys in a replay with that file as its baseline, live since {day}"
        ),
        None => format!(
            "the day of the deploy is not known: {period}, and shows no lasting change in the size of /robots.txt. \
             Give the day, or add the logs around it"
        ),
    };
    refuse(cause, &[Setting::Shipped])
}

impl<'a> Host<'_, 'a> {
    pub(super) fn baseline(&self) -> &'a Robots {
        baseline_of(self.site)
    }

    /// The first day on which a crawler is held to the new file.
    pub(super) fn held_from(&self, crawler: CrawlerId) -> Day {
        held_from(&self.serving, crawler, &self.shipped)
    }

    /// The days after that of the deploy.
    pub(super) fn after(&self) -> Days {
        self.days.only(|day| day > self.shipped.day)
    }
}
