//! The conditions of the gate that only a replay has.

use super::Review;
use crate::base::error::{Error, Result};
use crate::base::wording::count;
use crate::project::gate::{Failure, Seen, gate_on};
use crate::report::{Gate, Report};

/// A host that shares its file is held to `--max-newly-blocked` by itself from this many requests on. With fewer, it
/// may be a name that a scanner made up.
const LEAST_REQUESTS: u64 = 100;

impl Review<'_, '_> {
    /// `None` if the options ask for no gate.
    pub(super) fn gate(&self, report: &Report) -> Result<Option<Gate>> {
        let options = self.options;
        if options.fail_on.is_none() && options.max_newly_blocked.is_none() && options.required.is_empty() {
            return Ok(None);
        }
        if report.totals.requests == 0 {
            return Err(Error::options(format!(
                "the gate has no crawler request to judge among {}. Give it a log that crawlers appear in, or add \
                 --all-traffic",
                count(report.input.requests, "request"),
            )));
        }
        let too_much = options.max_newly_blocked.map(|most_percent| self.too_much_blocked(most_percent));
        let seen = Seen { findings: &report.findings, checks: &report.checks, is_complete: report.input.complete };
        Ok(Some(gate_on(&seen, options, too_much.unwrap_or_default())))
    }

    /// The whole if that is over the limit, and otherwise each host that is.
    fn too_much_blocked(&self, most_percent: f64) -> Vec<Failure> {
        let failure = |newly_blocked: u64, requests: u64, host: Option<&str>| {
            let is_over = 100.0 * newly_blocked as f64 > most_percent * requests as f64;
            is_over.then(|| Failure::TooMuchBlocked {
                most_percent,
                newly_blocked,
                requests,
                host: host.map(String::from),
            })
        };
        let whole = &self.figures.headline;
        if let Some(failure) = failure(whole.newly_blocked.sums.requests, whole.all.sums.requests, None) {
            return vec![failure];
        }
        let mut hosts = self.judged_hosts();
        hosts.retain(|host| host.has_own_file || host.amounts.all.sums.requests >= LEAST_REQUESTS);
        let of_host = hosts.iter().filter_map(|host| {
            failure(host.amounts.newly_blocked.sums.requests, host.amounts.all.sums.requests, Some(host.name))
        });
        of_host.collect()
    }
}
