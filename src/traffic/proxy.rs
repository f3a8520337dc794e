//! Tells whether the client addresses of a log are those of a proxy, which would make every crawler look spoofed.

use foldhash::HashMap;

use super::{Client, ClientId, Metadata, Verification};
use crate::base::id::TiSlice;
use crate::base::wording;
use crate::crawler::CheckObstacle;

/// From this share of failed checks on, the addresses are taken to be a proxy's.
const PROXY_SHARE: f64 = 0.95;
/// A crawler with at least this many verified requests, and more of them than failed ones, rules out a proxy.
const LEAST_VERIFIED: u64 = 5;

#[derive(Clone, Copy, Default)]
pub(crate) struct AddressChecks {
    pub verified: u64,
    pub failed: u64,
}

/// Returns the counts of all checks, if so many fail that the addresses seem to be a proxy's.
pub(super) fn proxied(metadata: &Metadata, clients: &TiSlice<ClientId, Client>) -> Option<AddressChecks> {
    let mut all = AddressChecks::default();
    let mut by_crawler: HashMap<&str, AddressChecks> = HashMap::default();
    for (&client, requests) in &metadata.checked {
        let Client::Bot(name, verification) = &clients[client] else { continue };
        let has_failed = match verification {
            Verification::Failed => true,
            // An anonymised address beside the crawler's own is not proven real, but it is no proxy's either.
            Verification::Verified | Verification::Uncheckable(CheckObstacle::Anonymised) => false,
            _ => continue,
        };
        for checks in [by_crawler.entry(name).or_default(), &mut all] {
            let count = if has_failed { &mut checks.failed } else { &mut checks.verified };
            *count += requests;
        }
    }
    let anyone_is_real = by_crawler.values().any(|own| own.verified >= LEAST_VERIFIED && own.verified > own.failed);
    let nearly_all_fail = wording::share(all.failed, all.failed + all.verified) >= PROXY_SHARE;
    (nearly_all_fail && !anyone_is_real).then_some(all)
}
