//! What a follow-up must not be taken to claim.

use std::collections::BTreeMap;

use super::crawlers::is_offender;
use super::hosts::{LeftOut, Why};
use super::shift::LEAST_DAYS_BEFORE;
use crate::base::setting::{Message, Setting};
use crate::base::wording::{NO_HOST, count, list};
use crate::report::Followup;

/// What was in the input and is not in the figures.
pub(super) struct Uncounted {
    pub hosts: Vec<LeftOut>,
    pub undated: u64,
    pub without_agent: u64,
    /// The days between the first and the last that the log lacks.
    pub missing_days: u64,
}

/// Those that bear on this follow-up.
pub(super) fn of(followup: &Followup, uncounted: &Uncounted) -> Vec<Message> {
    let mut limits = left_out(&uncounted.hosts);
    let counts = [
        (uncounted.undated, "request", "Left out, for having no date"),
        (uncounted.without_agent, "request", "Left out, for having no user agent"),
        (uncounted.missing_days, "day", "Missing from the log, and not taken for quiet ones"),
    ];
    for (amount, noun, why) in counts.into_iter().filter(|(amount, ..)| *amount > 0) {
        limits.push(Message::new(format!("{why}: {}.", count(amount, noun)), &[]));
    }

    let is_short = followup.deploys.iter().any(|deploy| deploy.days_before.round() < LEAST_DAYS_BEFORE as f64);
    let opened: u64 = followup.deploys.iter().map(|deploy| deploy.opened_urls).sum();
    let mut major = uncounted.hosts.iter().filter(|host| host.why != Why::Minor);
    let has_nameless = major.clone().any(|host| host.name.is_empty())
        || (followup.deploys.iter().any(|deploy| deploy.host.is_none())
            && (followup.deploys.len() > 1 || major.next().is_some()));
    let mut add_if =
        |applies: bool, text: &str, settings: &[Setting]| limits.extend(applies.then(|| Message::new(text, settings)));
    add_if(
        has_nameless,
        "Some requests name their host, and some do not. If they are one site's, choose its host.",
        &[Setting::Host],
    );
    add_if(
        is_short,
        "So short a log before the deploy gives only a rough idea of what is usual for each crawler.",
        &[],
    );
    add_if(
        followup.crawlers.iter().any(|row| is_offender(row) && !row.verified),
        "An offender whose addresses were not verified may be an impostor.",
        &[Setting::Verify],
    );
    add_if(
        !followup.remaining.is_empty(),
        "The crawl of the remaining pages changes for many reasons. A rise is no proof that the file caused it.",
        &[],
    );
    add_if(
        followup.visits.iter().any(|row| row.line.is_some()),
        "Search engines can take weeks to drop a page, and its visits can fall for other reasons than the file.",
        &[],
    );
    add_if(opened > followup.opened.len() as u64, "Only the busiest of the opened URLs are listed.", &[]);
    add_if(true, "An origin's log misses what a CDN answered, fetches of /robots.txt too.", &[]);
    limits
}

fn left_out(hosts: &[LeftOut]) -> Vec<Message> {
    let mut by_reason: BTreeMap<Why, Vec<&str>> = BTreeMap::new();
    for host in hosts {
        by_reason.entry(host.why).or_default().push(if host.name.is_empty() { NO_HOST } else { &host.name });
    }
    let sentence = |(why, names): (Why, Vec<&str>)| {
        let why = match why {
            Why::SameFile => "whose two files are the same",
            Why::NoDeploy => "whose log does not show the deploy",
            Why::Minor => "with little traffic",
        };
        Message::new(format!("Not followed up: {} {why} ({}).", count(names.len() as u64, "host"), list(names, 3)), &[])
    };
    by_reason.into_iter().map(sentence).collect()
}
