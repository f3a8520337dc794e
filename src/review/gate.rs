//! Whether the draft may ship.

use crate::error::{Error, Result};
use crate::finding::{Code, Severity};
use crate::replay::ReplayOptions;
use crate::report::{Gate, Report};
use crate::wording::count;

/// A condition of the gate that does not hold.
pub(super) enum Failure {
    Findings { least: Severity, codes: Vec<Code> },
    TooMuchBlocked { most_percent: f64, newly_blocked: u64, requests: u64 },
}

/// `None` if the options ask for no gate.
pub(super) fn gate(report: &Report, options: &ReplayOptions) -> Result<Option<Gate>> {
    if options.fail_on.is_none() && options.max_newly_blocked.is_none() {
        return Ok(None);
    }
    let requests = report.totals.requests;
    if requests == 0 {
        return Err(Error::Options(format!(
            "the gate has no crawler request to judge among {}. Give it a log that crawlers appear in, or add \
             --all-traffic",
            count(report.input.requests, "request"),
        )));
    }
    let mut failures = Vec::new();
    if let Some(least) = options.fail_on {
        let grave = report.findings.iter().filter(|finding| finding.severity >= least);
        let mut codes: Vec<Code> = grave.map(|finding| finding.code).collect();
        codes.dedup();
        if !codes.is_empty() {
            failures.push(Failure::Findings { least, codes });
        }
    }
    if let Some(most_percent) = options.max_newly_blocked
        && let Some(newly_blocked) = report.totals.newly_blocked
        && 100.0 * newly_blocked as f64 > most_percent * requests as f64
    {
        failures.push(Failure::TooMuchBlocked { most_percent, newly_blocked, requests });
    }
    Ok(Some(Gate {
        passed: failures.is_empty() && report.input.complete,
        failures: failures.iter().map(ToString::to_string).collect(),
    }))
}
