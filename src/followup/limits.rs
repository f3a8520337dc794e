//! States what a follow-up must not be taken to claim.

use super::crawlers::is_offender;
use super::hosts::{FollowedHost, SkipReason, SkippedHosts};
use super::shift::LEAST_DAYS_BEFORE;
use crate::base::setting::{Message, Setting};
use crate::base::wording::{NO_HOST, count, list};
use crate::project::CountedInput;
use crate::report::Followup;

const SOME_NAME_NO_HOST: &str =
    "Some requests name their host, and some do not. If they are one site's, choose its host.";
const SHORT_LOG: &str = "So short a log before the deploy gives only a rough idea of what is usual for each crawler.";
const UNVERIFIED: &str = "An offender whose addresses were not verified may be an impostor.";
const NO_PROOF_OF_CAUSE: &str =
    "The crawl of the remaining pages changes for many reasons. A rise is no proof that the file caused it.";
const VISITS_LAG: &str =
    "Search engines can take weeks to drop a page, and its visits can fall for other reasons than the file.";

/// Returns the limits that apply. `undated` counts the requests with no date.
pub(super) fn of(
    followup: &Followup,
    input: &CountedInput,
    hosts: &[FollowedHost],
    skipped: &SkippedHosts,
    undated: u64,
) -> Vec<Message> {
    let mut limits: Vec<Message> = skipped.iter().map(|(&why, names)| not_followed(why, names)).collect();
    let without_agent = if input.plan.request.agents.is_empty() { input.unattributed_requests() } else { 0 };
    let missing_days = hosts.iter().map(|host| host.days.missing()).max().unwrap_or(0);
    let counts = [
        (undated, "request", "Left out, for having no date"),
        (without_agent, "request", "Left out, for having no user agent"),
        (missing_days, "day", "Missing from the log, and not taken for quiet ones"),
    ];
    for (amount, noun, why) in counts.into_iter().filter(|(amount, ..)| *amount > 0) {
        limits.push(Message::new(format!("{why}: {}.", count(amount, noun)), &[]));
    }

    limits.extend(input.unchecked_addresses());

    let is_short = followup.deploys.iter().any(|deploy| deploy.days_before.round() < LEAST_DAYS_BEFORE as f64);
    let opened: u64 = followup.deploys.iter().map(|deploy| deploy.opened_urls).sum();
    let mut major = skipped.iter().filter(|(why, _)| **why != SkipReason::Minor).flat_map(|(_, names)| names);
    let has_nameless = major.clone().any(String::is_empty)
        || (followup.deploys.iter().any(|deploy| deploy.host.is_none())
            && (followup.deploys.len() > 1 || major.next().is_some()));
    let mut add_if =
        |applies: bool, text: &str, settings: &[Setting]| limits.extend(applies.then(|| Message::new(text, settings)));
    add_if(has_nameless, SOME_NAME_NO_HOST, &[Setting::Host]);
    add_if(is_short, SHORT_LOG, &[]);
    add_if(followup.crawlers.iter().any(|row| is_offender(row) && !row.verified), UNVERIFIED, &[Setting::Verify]);
    add_if(!followup.remaining.is_empty(), NO_PROOF_OF_CAUSE, &[]);
    add_if(followup.visits.iter().any(|row| row.line.is_some()), VISITS_LAG, &[]);
    add_if(opened > followup.opened.len() as u64, "Only the busiest of the opened URLs are listed.", &[]);
    add_if(true, "An origin's log misses what a CDN answered, fetches of /robots.txt too.", &[]);
    limits
}

fn not_followed(why: SkipReason, names: &[String]) -> Message {
    let why = match why {
        SkipReason::SameFile => "whose two files are the same",
        SkipReason::NoDeploy => "whose log does not show the deploy",
        SkipReason::Minor => "with little traffic",
    };
    let shown = list(names.iter().map(|name| if name.is_empty() { NO_HOST } else { name }), 3);
    Message::new(format!("Not followed up: {} {why} ({shown}).", count(names.len() as u64, "host")), &[])
}
