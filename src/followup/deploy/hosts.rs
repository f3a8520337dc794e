//! Chooses the hosts to follow up, and gathers what is known of each before any verdict.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};

use super::history::{CutoffDays, HostHistory};
use super::lengths::FileLengths;
use super::shipped::{DeployTiming, UnclearDay};
use crate::base::day::Day;
use crate::base::error::{Error, Result};
use crate::base::id::TiVec;
use crate::base::parallel;
use crate::base::setting::Setting;
use crate::base::sort::CollectSorted;
use crate::base::sorted::SortedMap;
use crate::base::wording::{count, list};
use crate::followup::calendar::LoggedDays;
use crate::followup::fetch_log::fetch_log;
use crate::followup::serving::Serving;
use crate::followup::sizes::SizeLog;
use crate::project::{CrawlerId, GovernedHost, Plan, PlannedSite, RequestCounts, SiteId};
use crate::traffic::{Client, HostId, Verification};

/// Of the hosts that share a file, at most this many are followed up. Scanners make up any number.
const MOST_SHARING: usize = 20;

/// What the fetches of `/robots.txt` alone show of a host.
pub(super) struct ScoutedHost {
    serving: Serving,
    sizes: SizeLog,
    shipped: std::result::Result<DeployTiming, UnclearDay>,
}

pub(super) struct FollowedHost<'p, 'a> {
    pub id: HostId,
    pub governed: GovernedHost<'p>,
    /// The host's name in the tables, if hosts must be told apart.
    pub label: Option<String>,
    pub plan: &'p Plan<'a>,
    pub site: &'p PlannedSite<'a>,
    pub serving: Serving,
    pub sizes: SizeLog,
    pub lengths: FileLengths,
    pub shipped: DeployTiming,
    pub history: HostHistory,
    /// The crawlers all of whose requests had their address checked.
    pub verified: HashSet<CrawlerId>,
    pub days: LoggedDays,
    /// The logged days before the deploy. There is at least one.
    pub before: LoggedDays,
}

/// The names of the hosts that have traffic and are not followed up, by the reason for that.
pub(super) type SkippedHosts = SortedMap<SkipReason, Vec<String>>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum SkipReason {
    SameFile,
    NoDeploy,
    Minor,
}

/// Scouts each host that has a file. `given` is the day of the deploy, if the user gave it.
pub(super) fn scout(plan: &Plan, given: Option<Day>) -> Result<HashMap<HostId, ScoutedHost>> {
    let log = fetch_log(plan)?;
    let lengths: TiVec<SiteId, _> =
        plan.sites().iter().map(|site| FileLengths::new(site.baseline, site.draft)).collect();
    let scouted = parallel::map(log.iter_enumerated(), |(id, fetches)| {
        let site = plan.site_of(id)?;
        let serving = Serving::new(plan, fetches, plan.site(site).draft.rules().is_empty());
        let sizes = SizeLog::new(plan, id, fetches).without_outages();
        let shipped = DeployTiming::find(given, sizes.changes(&lengths[site].all()), &lengths[site]);
        Some((id, ScoutedHost { serving, sizes, shipped }))
    });
    Ok(scouted.into_iter().flatten().collect())
}

pub(super) fn cutoffs(plan: &Plan, scouted: &HashMap<HostId, ScoutedHost>) -> HashMap<HostId, CutoffDays> {
    let of_host = |(&id, host): (&HostId, &ScoutedHost)| {
        let shipped = host.shipped.as_ref().ok()?;
        let held_from =
            plan.crawlers().keys().map(|crawler| held_from(plan, &host.serving, crawler, shipped)).collect();
        Some((id, CutoffDays { shipped: shipped.day, held_from }))
    };
    scouted.iter().filter_map(of_host).collect()
}

/// Returns the first day on which a crawler surely got the new file. A fetch with one of the old file's sizes does not
/// count, and nor does one on the day of the deploy whose size says nothing, as that may have come hours too early.
fn first_fetch(serving: &Serving, crawler: CrawlerId, shipped: &DeployTiming) -> Option<Day> {
    let arrived = shipped.arrived();
    serving.days_served(crawler, arrived).find(|&day| match (&shipped.change, serving.files_got(crawler, day)) {
        (Some(change), files @ [_, ..]) => files.iter().any(|file| !change.sizes.old.contains(file)),
        _ => day > arrived,
    })
}

/// Returns the first day on which a crawler is held to the new file. That is the day after its first fetch, unless it
/// made none, or says that it keeps its copy for longer.
fn held_from(plan: &Plan, serving: &Serving, id: CrawlerId, shipped: &DeployTiming) -> Day {
    let crawler = plan.crawler(id);
    let expired = crawler.has_file_from(shipped.arrived());
    match first_fetch(serving, id, shipped) {
        Some(day) if crawler.keeps_copy_days.is_some() => expired.max(day.plus(1)),
        Some(day) => day.plus(1),
        None => expired,
    }
}

/// Returns the hosts to follow up, busiest first and at least one, and the hosts that are skipped.
pub(super) fn choose<'p, 'a>(
    plan: &'p Plan<'a>,
    request_counts: &RequestCounts,
    mut scouted: HashMap<HostId, ScoutedHost>,
    mut histories: HashMap<HostId, HostHistory>,
) -> Result<(Vec<FollowedHost<'p, 'a>>, SkippedHosts)> {
    scouted.retain(|id, host| histories.contains_key(id) || !host.serving.of_crawlers.is_empty());
    let are_several = scouted.len() > 1;
    let days_of_log = LoggedDays::of_log(&plan.traffic.metadata().hours().collect::<Vec<_>>());
    let verified = verified_crawlers(plan, request_counts);

    let mut hosts = Vec::new();
    let mut skipped = SkippedHosts::new();
    let mut first_refusal = None;
    let mut sharing = 0;
    let mut is_busiest = true;
    for governed in plan.hosts(request_counts, |id| scouted.contains_key(&id)) {
        let site = plan.site(governed.site);
        let Some((id, ScoutedHost { serving, sizes, shipped })) = governed.id.and_then(|id| scouted.remove_entry(&id))
        else {
            if site.is_unchanged {
                continue;
            }
            let cause =
                "the input has no crawler's request and no visit for this host; add its log, or leave out its file";
            return Err(Error::input(governed.name, cause));
        };
        let is_main = std::mem::take(&mut is_busiest) || governed.has_own_file;
        let name = governed.name;
        let mut skip = |why| skipped.entry(why).or_default().push(name.into());
        if !is_main && (governed.is_minor || sharing == MOST_SHARING) {
            skip(SkipReason::Minor);
            continue;
        }
        let label = ((are_several || plan.shows_hosts()) && !name.is_empty()).then(|| name.to_owned());
        let history = histories.remove(&id).unwrap_or_default();
        // Each host can have logs of its own, for days of its own.
        let own_days: BTreeSet<Day> =
            history.days().into_iter().chain(serving.of_crawlers.keys().copied()).collect_tree();
        let days = days_of_log.only(|day| !(are_several || plan.has_several_hosts()) || own_days.contains(&day));
        match in_the_log(shipped, &days, label.as_deref()) {
            Ok(shipped) => {
                sharing += usize::from(site.host.is_none());
                let before = days.only(|day| day < shipped.day);
                let verified = verified.clone();
                hosts.push(FollowedHost {
                    id,
                    governed,
                    label,
                    plan,
                    site,
                    serving,
                    sizes,
                    lengths: FileLengths::new(site.baseline, site.draft),
                    shipped,
                    history,
                    verified,
                    days,
                    before,
                });
            }
            Err(refusal) => {
                // A lesser host's deploy must not pass for that of the site.
                if is_main && !site.is_unchanged {
                    return Err(refusal);
                }
                skip(if site.is_unchanged { SkipReason::SameFile } else { SkipReason::NoDeploy });
                first_refusal.get_or_insert(refusal);
            }
        }
    }
    if hosts.is_empty() {
        let cause = "there is no crawler's request and no visit to follow up, on any host that has a file";
        return Err(first_refusal.unwrap_or_else(|| Error::options(cause)));
    }
    Ok((hosts, skipped))
}

/// Returns the crawlers that are verified in every input. An earlier snapshot can be, while the later logs are not.
fn verified_crawlers(plan: &Plan, request_counts: &RequestCounts) -> HashSet<CrawlerId> {
    let mut verified: HashSet<CrawlerId> =
        plan.crawlers().keys().filter(|&crawler| plan.is_verified(crawler)).collect();
    for (id, client) in plan.traffic.clients().iter_enumerated() {
        if request_counts.by_client[id] > 0 && !matches!(client, Client::Bot(_, Verification::Verified)) {
            verified.retain(|crawler| !plan.senders(id).contains(crawler));
        }
    }
    verified
}

/// Refuses a deploy that does not have the log on both sides of it.
fn in_the_log(
    shipped: std::result::Result<DeployTiming, UnclearDay>,
    days: &LoggedDays,
    host: Option<&str>,
) -> Result<DeployTiming> {
    let refusal = |cause: String, settings: &[Setting]| match host {
        Some(host) => {
            Error::input(host, format!("{cause}; or choose another host")).see(settings).see(&[Setting::Host])
        }
        None => Error::options(cause).see(settings),
    };
    let Some((first, last)) = days.span().map(RangeInclusive::into_inner) else {
        return Err(refusal("the log has no request with a date".into(), &[]));
    };
    let length = count(last.days_since(first) as u64 + 1, "day");
    let period = format!("the log covers {first} to {last} ({length}, UTC)");
    let cause = match shipped {
        Ok(shipped) if first < shipped.day && shipped.day <= last => return Ok(shipped),
        Ok(DeployTiming { day, .. }) if day > last => {
            format!("the deploy on {day} is after the end: {period}. Add later logs")
        }
        Ok(DeployTiming { day, .. }) => format!(
            "a deploy on {day} leaves no day before it to compare with: {period}. Add earlier logs, or, to see only \
             who disobeys, judge a draft against that file as the live file since {day}"
        ),
        Err(UnclearDay(changes)) if changes.is_empty() => format!(
            "the day of the deploy is not known: {period}, and shows no clear change in the size of /robots.txt. Give \
             the day, or add the logs around it. The weekly check needs no such day"
        ),
        Err(UnclearDay(changes)) => format!(
            "the day of the deploy is not known: the size of /robots.txt changed on {}, and no one of those changes \
             alone fits your files. Give the day",
            list(changes.iter().rev(), 6)
        ),
    };
    Err(refusal(cause, &[Setting::Shipped]))
}

impl FollowedHost<'_, '_> {
    pub(super) fn first_fetch(&self, crawler: CrawlerId) -> Option<Day> {
        first_fetch(&self.serving, crawler, &self.shipped)
    }

    pub(super) fn held_from(&self, crawler: CrawlerId) -> Day {
        held_from(self.plan, &self.serving, crawler, &self.shipped)
    }

    pub(super) fn after(&self) -> LoggedDays {
        self.days.only(|day| day > self.shipped.day)
    }
}
