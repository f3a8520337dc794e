//! Sums up the input for a report: how many requests there were, and which of them were replayed or left out.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::hosts::is_minor;
use super::{Place, Plan, RequestCounts, SiteId};
use crate::base::error::{Error, Result};
use crate::base::setting::{Message, Setting};
use crate::base::sort::{StableSort, in_key_order};
use crate::base::sorted::SortedMap;
use crate::base::wording::{count, list_with_counts, rounded};
use crate::crawler::CheckObstacle;
use crate::report::{Count, Input};
use crate::traffic::{Client, Forger, Verification};

/// A report names this many hosts, and this many unknown bots.
const BUSIEST: usize = 10;

/// Sums requests by name, and puts the busiest name first. Empty names and names with no request are left out.
pub(crate) fn by_name<'n>(counts: impl Iterator<Item = (&'n String, u64)>) -> Vec<(String, u64)> {
    let mut sums: HashMap<&String, u64> = HashMap::default();
    for (name, requests) in counts {
        if requests > 0 && !name.is_empty() {
            *sums.entry(name).or_default() += requests;
        }
    }
    let mut all: Vec<_> = in_key_order(sums).map(|(name, requests)| (name.clone(), requests)).collect();
    all.stable_sort_by_key(|(_, requests)| Reverse(*requests));
    all
}

fn busiest(counts: Vec<(String, u64)>) -> Vec<Count> {
    counts.into_iter().take(BUSIEST).map(|(name, requests)| Count { name, requests }).collect()
}

/// Returns why an address was not checked, and the settings that can change that.
fn explain(obstacle: CheckObstacle) -> (&'static str, &'static [Setting]) {
    match obstacle {
        CheckObstacle::MissingList => (
            "the address lists given for their operator are not known to include theirs. Give each crawler's own lists \
             under that crawler's name",
            &[Setting::Verify],
        ),
        CheckObstacle::OtherTime => (
            "their addresses change fast, and the list is from another time. Give a list from the days of the log",
            &[Setting::Verify],
        ),
        CheckObstacle::NoAddress => ("the log gives no readable address for them", &[]),
        CheckObstacle::Anonymised => {
            ("their addresses seem to be anonymised, and what is left of them may or may not be the crawler's", &[])
        }
    }
}

/// The traffic with its requests counted, whatever the files say. A review and a follow-up both start from this.
pub(crate) struct CountedInput<'i, 'a> {
    pub plan: &'i Plan<'a>,
    pub request_counts: &'i RequestCounts,
}

impl CountedInput<'_, '_> {
    /// Returns each client with its place and its requests on the hosts that have a file.
    fn by_client(&self) -> impl Iterator<Item = (&Client, Place, u64)> {
        let clients = self.plan.traffic.clients().iter_enumerated();
        clients.map(|(id, client)| (client, self.plan.place_of(id), self.request_counts.by_client[id]))
    }

    fn requests_in(&self, wanted: Place) -> u64 {
        self.by_client().filter(|(_, place, _)| *place == wanted).map(|(.., requests)| requests).sum()
    }

    /// Returns the number of visits that were set aside for being by a forger that `is_wanted` picks.
    pub(super) fn forged_visits(&self, is_wanted: impl Fn(Forger) -> bool) -> u64 {
        let forged = self.by_client().filter(|(_, place, _)| matches!(place, Place::Forged(by) if is_wanted(*by)));
        forged.map(|(.., visits)| visits).fold(0, u64::saturating_add)
    }

    /// Returns the number of requests in logs that have no user agents.
    pub(crate) fn unattributed_requests(&self) -> u64 {
        self.by_client().filter(|(client, ..)| **client == Client::Unattributed).map(|(.., requests)| requests).sum()
    }

    /// Returns the requests of each host for whose site `is_wanted` holds. A host with no file has the site `None`.
    pub(crate) fn by_host(&self, is_wanted: impl Fn(Option<SiteId>) -> bool) -> impl Iterator<Item = (&String, u64)> {
        let hosts =
            self.plan.traffic.hosts().iter_enumerated().filter(move |(id, _)| is_wanted(self.plan.site_of(*id)));
        hosts.map(|(id, name)| (name, self.request_counts.by_host[id]))
    }

    pub(crate) fn input(&self) -> Result<Input> {
        let metadata = self.plan.traffic.metadata();
        let without_file: u64 = self.by_host(|site| site.is_none()).map(|(_, requests)| requests).sum();
        let mut requests = metadata.total.requests;
        let mut left_out = metadata.filtered + without_file;
        // The rows of an export beside a log are protected URLs.
        if metadata.has_log() {
            requests -= metadata.listed;
            left_out -= metadata.listed_filtered;
        }
        if left_out > 0 && left_out == requests {
            return Err(self.all_left_out(left_out));
        }
        self.check_no_draft_is_dropped()?;
        let unknown_bots = self.by_client().filter_map(|(client, place, requests)| match client {
            Client::Bot(name, _) if place == Place::UnknownBot => Some((name, requests)),
            _ => None,
        });
        let counts = self.plan.traffic.line_counts();
        let period = metadata.period();
        let fetches = self.request_counts.all_fetches();
        let mut filters = self.plan.request.filters(metadata.has_log());
        filters.retain(|(setting, _)| *setting != Setting::Host || metadata.has_filtered_hosts);
        Ok(Input {
            lines: counts.lines,
            requests,
            unreadable: counts.unreadable,
            other_lines: counts.lines.saturating_sub(counts.records).saturating_sub(counts.unreadable),
            complete: self.plan.traffic.damage().is_empty(),
            damage: self.plan.traffic.damage().to_vec(),
            replayed: self.requests_in(Place::Replayed) + self.requests_in(Place::Listed) - fetches,
            robots_txt_fetches: fetches,
            spoofed: self.requests_in(Place::Spoofed),
            filtered: left_out + self.requests_in(Place::Filtered),
            unknown_bots: self.requests_in(Place::UnknownBot),
            people: self.requests_in(Place::Person),
            forged_visits: self.forged_visits(|_| true),
            first_day: period.map(|period| period.first),
            last_day: period.map(|period| period.last),
            days: period.map(|period| rounded(period.days, 3)),
            hosts: busiest(by_name(self.by_host(|site| site.is_some()))),
            busiest_unknown_bots: busiest(by_name(unknown_bots)),
            sources: self.plan.traffic.sources().to_vec(),
            filters: filters.into_iter().map(|(_, phrase)| phrase).collect(),
        })
    }

    /// Returns the hosts that no file governs, but for minor ones, with their requests.
    fn hosts_without_file(&self) -> Vec<(String, u64)> {
        let all_requests = self.request_counts.by_host.iter().sum();
        by_name(self.by_host(|site| site.is_none()).filter(|&(_, requests)| !is_minor(requests, all_requests)))
    }

    /// Returns the limit that names the hosts which were not judged, if there are any.
    pub(crate) fn unjudged_hosts(&self) -> Option<Message> {
        let hosts = Some(self.hosts_without_file()).filter(|hosts| !hosts.is_empty())?;
        let text = format!("Not judged, as no file was given for them: {}.", list_with_counts(&hosts));
        Some(Message::new(text, &[Setting::FilePerHost]))
    }

    /// Returns one limit for each reason why the given address lists could not check some replayed requests.
    pub(crate) fn unchecked_addresses(&self) -> Vec<Message> {
        let mut by_obstacle: SortedMap<CheckObstacle, Vec<(&String, u64)>> = SortedMap::new();
        for (client, place, requests) in self.by_client() {
            if let Client::Bot(name, Verification::Uncheckable(obstacle)) = client
                && place == Place::Replayed
                && requests > 0
            {
                by_obstacle.entry(*obstacle).or_default().push((name, requests));
            }
        }
        let limit = |(obstacle, crawlers): (CheckObstacle, Vec<_>)| {
            let (why, settings) = explain(obstacle);
            let crawlers = list_with_counts(&by_name(crawlers.into_iter()));
            Message::new(format!("Requests by {crawlers} were not checked for impostors, as {why}."), settings)
        };
        by_obstacle.into_iter().map(limit).collect()
    }

    /// A draft with no host is for every host. If some were left out for lack of a baseline, it would pass unjudged there.
    fn check_no_draft_is_dropped(&self) -> Result<()> {
        let hosts = self.hosts_without_file();
        if hosts.is_empty() || self.plan.request.drafts.iter().all(|draft| draft.host.is_some()) {
            return Ok(());
        }
        let hosts = list_with_counts(&hosts);
        let cause = format!(
            "the draft is also for hosts that have no live file: {hosts}; give every host one, or choose one host"
        );
        Err(Error::options(cause).see(&[Setting::Baseline, Setting::Host]))
    }

    fn all_left_out(&self, requests: u64) -> Error {
        let hosts = by_name(self.by_host(|site| site.is_none()));
        if hosts.is_empty() {
            let all = count(requests, "request");
            let cause = format!("the chosen host or period leaves out all {all}; choose neither to see what there is");
            return Error::options(cause).see(&[Setting::Host, Setting::Period]);
        }
        Error::options(format!("no request is for a host that has a file; the input has {}", list_with_counts(&hosts)))
    }
}
