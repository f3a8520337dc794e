//! Decides the gate: whether a report meets the conditions that the user has set for a build to pass.

use super::Request;
use crate::base::error::{Error, Result};
use crate::base::wording::list;
use crate::report::{Check, Gate, Header, Input};

impl Request {
    pub(crate) fn asks_for_a_gate(&self) -> bool {
        self.fail_on.is_some() || !self.required.is_empty()
    }

    /// Refuses a request that requires a check which its `job` does not have.
    pub(crate) fn requires_only(&self, checks: &[Check], job: &str) -> Result<()> {
        let Some(check) = self.required.iter().find(|check| !checks.contains(check)) else { return Ok(()) };
        let own = list(checks.iter().map(|check| check.as_str()), usize::MAX);
        Err(Error::options(format!("{job} has no check `{}`; it has {own}", check.as_str())))
    }

    /// Checks a report against `fail_on` and `required`. `own_failures` come from conditions that only its job has.
    pub(crate) fn gate(&self, header: &Header, input: &Input, own_failures: Vec<String>) -> Gate {
        let mut gate = Gate::default();
        if let Some(least) = self.fail_on {
            let grave = header.findings.iter().filter(|finding| finding.severity >= least);
            let mut titles: Vec<String> = grave.map(|finding| format!("“{}”", finding.code.title())).collect();
            titles.dedup();
            if !titles.is_empty() {
                gate.failures.push(format!("no {} is allowed, and the report has {}", least.as_str(), list(titles, 4)));
            }
        }
        gate.failures.extend(own_failures);
        for row in header.checks.iter().filter(|row| !row.ran) {
            gate.not_checked.push(row.check);
            if self.required.contains(&row.check) {
                gate.missing.push(row.check);
                gate.failures.push(format!("a check of {} is required, but {}", row.check.label(), row.reason));
            }
        }
        gate.passed = gate.failures.is_empty() && input.complete;
        gate
    }
}
