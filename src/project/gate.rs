//! Whether the draft may ship.

use crate::finding::{Code, Finding, Severity};
use crate::replay::ReplayOptions;
use crate::report::{Check, CheckRow, Gate};

/// A condition of the gate that does not hold.
pub(crate) enum Failure {
    Findings { least: Severity, codes: Vec<Code> },
    TooMuchBlocked { most_percent: f64, newly_blocked: u64, requests: u64, host: Option<String> },
    NotChecked { check: Check, reason: String },
}

/// What a gate looks at.
pub(crate) struct Seen<'r> {
    pub findings: &'r [Finding],
    pub checks: &'r [CheckRow],
    pub is_complete: bool,
}

/// Holds a result to `fail_on` and `required`. `others` are the failures of any further conditions.
pub(crate) fn gate_on(seen: &Seen, options: &ReplayOptions, others: Vec<Failure>) -> Gate {
    let mut failures = Vec::new();
    if let Some(least) = options.fail_on {
        let grave = seen.findings.iter().filter(|finding| finding.severity >= least);
        let mut codes: Vec<Code> = grave.map(|finding| finding.code).collect();
        codes.dedup();
        if !codes.is_empty() {
            failures.push(Failure::Findings { least, codes });
        }
    }
    failures.extend(others);
    let mut gate = Gate::default();
    for row in seen.checks.iter().filter(|row| !row.ran) {
        gate.not_checked.push(row.check);
        if options.required.contains(&row.check) {
            gate.missing.push(row.check);
            failures.push(Failure::NotChecked { check: row.check, reason: row.reason.clone() });
        }
    }
    gate.passed = failures.is_empty() && seen.is_complete;
    gate.failures = failures.iter().map(ToString::to_string).collect();
    gate
}
