//! Checks the conditions of the gate that only a replay has.

use super::Review;
use crate::base::error::{Error, Result};
use crate::base::setting::Setting;
use crate::base::unit::Unit;
use crate::base::wording::{count, share};
use crate::finding::{Code, Severity};
use crate::project::{REQUESTS_OF_A_REAL_HOST, SiteId, SiteRule, TrafficAmount};
use crate::report::{Gate, Report};
use crate::rules::matcher::Verdict;

impl Review<'_, '_> {
    /// Returns the outcome of the gate, if one was asked for. A gate that could only pass blindly is an error.
    #[inline(never)]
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
        let failures = too_much.into_iter().flatten().chain(self.blind_block(report)).collect();
        let gate = self.plan.request.gate(&report.header, &report.input, failures);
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

    /// Returns a failure if no warning is allowed, and a rule blocks pages in an input that cannot show what pages earn.
    /// The report says that in its decision, and not in a warning on each rule.
    fn blind_block(&self, report: &Report) -> Option<String> {
        let request = self.plan.request;
        let is_warned = report.header.findings.iter().any(|finding| finding.severity >= Severity::Warning);
        if request.fail_on.is_none_or(|least| least > Severity::Warning) || is_warned || self.could_weigh_all() {
            return None;
        }
        let unrequested = self.sites_in_use().flat_map(|site| self.rules_that_hide_pages(site));
        let mut rules = self.unweighed_rules().chain(unrequested);
        rules
            .any(|rule| !request.accepts_rule(Code::Unweighed, self.plan.rule(rule)))
            .then(|| "no warning is allowed, and this input cannot show what the new blocks cost".into())
    }

    /// Returns the rules that newly keep any URL from the first chosen crawler, whether or not it was requested.
    fn rules_that_hide_pages(&self, site: SiteId) -> Vec<SiteRule> {
        let Some(diff) = self.plan.diff(site) else { return Vec::new() };
        let page_reader = &self.plan.crawler(self.plan.agents()[0]).name;
        let blocks = diff.changes.iter().filter(|change| change.verdict == Verdict::Blocked);
        let for_it = blocks.filter(|change| diff.audiences[change.audience].contains(page_reader));
        for_it.filter_map(|change| Some(SiteRule { site, rule: change.pair.new? })).collect()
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
