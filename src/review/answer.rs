//! The answer in a sentence, its limits, and the gate.

use super::Review;
use super::figures::Split;
use crate::error::{Error, Result};
use crate::replay::ReplayOptions;
use crate::report::{Gate, Report, Status};
use crate::traffic::Client;
use crate::words::{self, count, file_name, number, percent};

impl Review<'_, '_> {
    pub(super) fn answer(&self, report: &Report) -> String {
        let subject = match report.sites.as_slice() {
            // Two files of one name are told apart by their folders.
            [site] if site.baseline.as_deref().map(file_name) == Some(file_name(&site.draft)) => site.draft.clone(),
            [site] => file_name(&site.draft).into(),
            sites => format!("The set of {} drafts", sites.len()),
        };
        let (split, totals) = (&self.figures.headline, &report.totals);
        let verb = if report.has_baseline() { "newly blocks" } else { "would block" };
        let mut blocks = Vec::new();
        if split.newly_blocked.urls > 0 {
            blocks.push(self.blocked_share(report));
        }
        if split.newly_blocked.landings > 0 {
            blocks.push(format!(
                "pages that earn {} of search landings",
                percent(split.newly_blocked.landings, split.all.landings)
            ));
        }
        let what = if report.is_about_requests() { "crawler request in this traffic" } else { "URL of this list" };
        let mut answer = match report.sites.as_slice() {
            _ if !blocks.is_empty() => format!("{subject} {verb} {}", blocks.join(", and ")),
            _ if split.all.urls == 0 => format!("This traffic has no crawler request to judge {subject} by"),
            [site] if site.equivalent == Some(true) => {
                format!("{subject} means the same as {}", site.baseline.as_deref().unwrap_or_default())
            }
            _ => format!("{subject} {verb} no {what}"),
        };
        if let Some(opened @ 1..) = totals.urls_opened {
            answer += &format!("; it opens at least {}", count(opened, "URL"));
        }
        answer
    }

    /// The blocked share of the crawler that matters most: Googlebot if it came, else the busiest.
    fn blocked_share(&self, report: &Report) -> String {
        let obeying = self
            .figures
            .busiest_seats
            .iter()
            .map(|&seat| self.stage.seated(seat).1)
            .filter(|crawler| !crawler.ignores_robots_txt());
        let of = |name: &str| {
            let seats = self.figures.by_seat.iter().filter(|(seat, _)| self.stage.seated(**seat).1.name == name);
            seats.fold(Split::default(), |mut sum, (_, split)| {
                sum.all += split.all;
                sum.newly_blocked += split.newly_blocked;
                sum
            })
        };
        let lead = obeying
            .map(|crawler| crawler.name.as_str())
            .filter(|name| of(name).all.urls > 0)
            .min_by_key(|name| *name != "Googlebot");
        let (lead, whole) = (lead.unwrap_or_default(), &self.figures.headline);
        let Split { all, newly_blocked, .. } = of(lead);
        let share = percent(newly_blocked.sums.requests, all.sums.requests);
        let is_borrowed = self.stage.options.all_traffic || self.requests_of(&Client::Unattributed) > 0;
        let own = match report.unit.as_str() {
            "requests" if is_borrowed => format!("{share} of requests, judged as {lead}"),
            "requests" => format!("{share} of {lead}'s requests"),
            "URLs" | "rows" => format!("{} of {} for {lead}", number(newly_blocked.urls), count(all.urls, "URL")),
            unit => format!(
                "{} of {} for {lead}, with {share} of the {unit}",
                number(newly_blocked.urls),
                count(all.urls, "URL")
            ),
        };
        match whole.all.urls > all.urls {
            true => format!(
                "{own} ({} of all crawlers')",
                percent(whole.newly_blocked.sums.requests, whole.all.sums.requests)
            ),
            false => own,
        }
    }

    /// One line for each thing that the report must not be taken to claim, where it applies.
    pub(super) fn limits(&self, report: &Report, unjudged_protected: u64) -> Vec<String> {
        let (facts, is_log) = (&self.stage.traffic.facts, report.is_about_requests());
        let blocks = self.figures.headline.blocked.urls > 0;
        let is_idle = |status| matches!(status, Status::NoTraffic | Status::Unobservable);
        let unjudged =
            format!("Not judged, as no draft governs their host: {}.", count(unjudged_protected, "protected URL"));
        let limits = [
            (
                !report.has_baseline(),
                "With no baseline, the draft is compared with an empty file. Add --baseline with the live one.",
            ),
            (
                self.stage.traffic.clients.contains(&Client::Listed),
                "Rows of a URL export are URLs, not requests: they do not show what crawlers fetch.",
            ),
            (
                is_log && blocks,
                "Blocked requests are not budget gained: Google spends it elsewhere only on a site at its capacity \
                 limit.",
            ),
            (blocks, "Blocked is not deindexed, and a blocked page's noindex or redirect is never seen."),
            (
                is_log && report.has_baseline(),
                "URLs that the live file blocks are missing from crawler traffic, so what opens up is a lower bound.",
            ),
            (
                report.lines.iter().any(|line| is_idle(line.status)),
                "A rule with no traffic is not dead: it may be working. Its status says what is known.",
            ),
            (
                is_log && !facts.has_referrers,
                "The log has no referrers, so landings and the assets that pages load are unknown.",
            ),
            (
                report.violations.is_some(),
                "Violations count from the second day after the baseline went live, as crawlers keep a copy for a day.",
            ),
            (!report.input.hosts.is_empty(), "http and https count as one host."),
            (unjudged_protected > 0, unjudged.as_str()),
            (
                facts.masked,
                "The snapshot lacks the query values that only people requested, so rules on values miss those URLs.",
            ),
            (is_log, "Every crawler is judged as Google parses, and an origin's log misses what a CDN answered."),
            (!is_log, "Every crawler is judged as Google parses."),
        ];
        limits.into_iter().filter(|limit| limit.0).map(|limit| limit.1.to_string()).collect()
    }
}

pub(super) fn gate(report: &Report, options: &ReplayOptions) -> Result<Option<Gate>> {
    if options.fail_on.is_none() && options.max_newly_blocked.is_none() {
        return Ok(None);
    }
    let (requests, newly_blocked) = (report.totals.requests, report.totals.newly_blocked.unwrap_or(0));
    if requests == 0 {
        return Err(Error::Options(format!(
            "the gate has no crawler request to judge among {}. Give it a log that crawlers appear in, or add \
             --all-traffic",
            count(report.input.requests, "request"),
        )));
    }
    let mut failures = Vec::new();
    if let Some(least) = options.fail_on {
        let mut codes: Vec<_> = report
            .findings
            .iter()
            .filter(|finding| finding.severity >= least)
            .map(|finding| finding.code.as_str())
            .collect();
        codes.dedup();
        failures
            .extend((!codes.is_empty()).then(|| format!("--fail-on {}: {}", least.as_str(), words::list(codes, 4))));
    }
    if let Some(most) = options.max_newly_blocked.filter(|most| 100.0 * newly_blocked as f64 > most * requests as f64) {
        failures.push(format!(
            "--max-newly-blocked {most}: {:.2}% of crawler requests are newly blocked",
            100.0 * words::share(newly_blocked, requests)
        ));
    }
    Ok(Some(Gate { passed: failures.is_empty() && report.input.complete, failures }))
}
