//! Checks the conditions of the gate that only a replay has.

use super::Review;
use crate::base::error::{Error, Result};
use crate::base::setting::Setting;
use crate::base::unit::Unit;
use crate::base::wording::{count, share};
use crate::project::{REQUESTS_OF_A_REAL_HOST, TrafficAmount};
use crate::report::{Gate, Report};

impl Review<'_, '_> {
    /// Returns the outcome of the gate, if one was asked for. A gate that could only pass blindly is an error.
    pub(super) fn gate(&self, report: &Report) -> Result<Option<Gate>> {
        if !self.plan.request.asks_for_a_gate() && self.options.max_newly_blocked.is_none() {
            return Ok(None);
        }
        if report.totals.requests == 0 {
            let cause = format!(
                "your conditions cannot be checked, as there is no crawler request to judge among {}. Give a log that \
                 crawlers appear in, or have all traffic judged",
                count(report.input.requests, "request"),
            );
            return Err(Error::options(cause).see(&[Setting::AllTraffic]));
        }
        let too_much = self.options.max_newly_blocked.map(|most_percent| self.too_much_blocked(most_percent));
        let gate = self.plan.request.gate(&report.header, &report.input, too_much.unwrap_or_default());
        if gate.passed
            && self.plan.request.fail_on.is_some()
            && let Some(column) = self.guessed_saving()
        {
            let cause = format!(
                "your conditions are met only if the column `{column}` counts crawlers' requests and not visits, and \
                 its name cannot prove that; say which it counts"
            );
            return Err(Error::options(cause).see(&[Setting::WeightKind]));
        }
        Ok(Some(gate))
    }

    /// Returns the weight column, if some of its weight is newly blocked and only its name makes that a saving.
    pub(super) fn guessed_saving(&self) -> Option<&str> {
        let Unit::Named(column) = &self.unit else { return None };
        let is_guessed = self.plan.request.weight_kind.is_none() && !self.plan.weight_is_earned;
        (is_guessed && self.figures.headline.newly_blocked.sums.requests > 0).then_some(column)
    }

    /// Returns one failure if the whole is over the limit, and otherwise one for each host that is.
    fn too_much_blocked(&self, most_percent: f64) -> Vec<String> {
        let failure = |newly_blocked: TrafficAmount, all: TrafficAmount, place: &str| {
            let is_over = 100.0 * newly_blocked.sums.requests as f64 > most_percent * all.sums.requests as f64;
            let percent = 100.0 * share(newly_blocked.sums.requests, all.sums.requests);
            is_over.then(|| {
                format!("{percent:.2}% of crawler requests{place} are newly blocked, and the limit is {most_percent}%")
            })
        };
        if let Some(failure) = failure(self.figures.headline.newly_blocked, self.figures.headline.all, "") {
            return vec![failure];
        }
        let of_host = self.several_hosts().into_iter().filter_map(|host| {
            let amounts = self.amounts_on(&host);
            let is_real = host.has_own_file || amounts.all.sums.requests >= REQUESTS_OF_A_REAL_HOST;
            failure(amounts.newly_blocked, amounts.all, &format!(" on {}", host.name)).filter(|_| is_real)
        });
        of_host.collect()
    }
}
