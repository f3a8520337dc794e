//! Says whether traffic can be followed over time at all, and what of it is left out.

use crate::base::error::{Error, Result};
use crate::base::setting::{Message, Setting};
use crate::base::wording::count;
use crate::project::{CountedInput, Request};

pub(super) const BEHIND_A_CDN: &str =
    "A server's own log lacks whatever a CDN answered for it, which can be /robots.txt.";

pub(super) fn check_request(request: &Request) -> Result<()> {
    let cause = "a follow-up shows what each crawler did, so it cannot judge all traffic as one crawler's";
    if request.all_traffic { Err(Error::options(cause)) } else { Ok(()) }
}

/// Refuses traffic that cannot show what crawlers did on which day.
pub(super) fn check_traffic(counted: &CountedInput) -> Result<()> {
    let plan = counted.plan;
    let refuse = |cause: &str, settings| Err(Error::options(cause).see(settings));
    let metadata = plan.traffic.metadata();
    if !metadata.has_log() {
        return refuse("a follow-up needs an access log, and the input is a list of URLs", &[]);
    }
    if metadata.period().is_none() {
        return refuse(
            "a follow-up needs the day of each request, and the log has no dates. Check how it is read, and name \
             the column of the field `time`",
            &[Setting::Inspect, Setting::Field],
        );
    }
    let has_senders = plan.traffic.clients().keys().any(|client| !plan.senders(client).is_empty());
    if !has_senders && counted.unattributed_requests() > 0 {
        return refuse(
            "the log has no user agents, so it cannot show what each crawler did. Log the User-Agent header; or, if it \
             holds only one crawler's requests, name that crawler",
            &[Setting::Agents],
        );
    }
    Ok(())
}

/// Counts what is in no figure: the `undated` requests, those of nobody, and the `missing_days`.
pub(super) fn left_out(counted: &CountedInput, undated: u64, missing_days: u64) -> Vec<Message> {
    let without_agent = if counted.plan.request.agents.is_empty() { counted.unattributed_requests() } else { 0 };
    let counts = [
        (undated, "request", "with no date"),
        (without_agent, "request", "with no user agent"),
        (missing_days, "day", "that the log lacks"),
    ];
    let counts = counts.into_iter().filter(|(amount, ..)| *amount > 0);
    let limits = counts
        .map(|(amount, noun, why)| Message::new(format!("The figures leave out {} {why}.", count(amount, noun)), &[]));
    limits.chain(counted.unchecked_addresses()).chain(counted.plan.traffic.metadata().sampling_caveat()).collect()
}
