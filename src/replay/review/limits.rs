//! Words the limits of a report: what it must not be taken to claim.

use super::Review;
use crate::base::setting::{Message, Setting};
use crate::base::wording::count;
use crate::crawler::Purpose;
use crate::finding::Code;
use crate::project::has_protected_sitemap;
use crate::report::{Report, Status};
use crate::rules::matcher::Verdict;
use crate::rules::robots::ManagedBlock;

/// The faults that parsers of robots.txt read in different ways.
const READ_DIFFERENTLY: [Code; 8] = [
    Code::NotText,
    Code::RuleCancelled,
    Code::JoinedGroups,
    Code::TooLarge,
    Code::MisspelledDirective,
    Code::MissingColon,
    Code::ByteOrderMark,
    Code::RepeatedGroup,
];

impl Review<'_, '_> {
    /// Returns the limits that bear on this report.
    #[inline(never)]
    pub(super) fn limits(&self, report: &Report) -> Vec<Message> {
        let mut limits = Vec::new();
        if !self.plan.has_baseline() {
            let text = "The draft is compared with an empty file. To see what it changes, give the live file too.";
            limits.push(Message::new(text, &[Setting::Baseline]));
        }
        limits.extend(self.counted_input().unjudged_hosts());
        limits.extend(report.unchecked_addresses.iter().cloned());
        limits.extend(self.plan.caveats());
        limits.extend(self.limits_of_ambiguous_paths());
        let mut say = |text: &str| limits.push(Message::new(text, &[]));
        if let [site] = &self.plan.sites().raw[..] {
            for ManagedBlock { manager, lines, .. } in site.draft.added_blocks() {
                let [first, last] = [lines.start(), lines.end()];
                say(&format!(
                    "Lines {first} to {last} are not in the draft. They are the block that {} adds to it.",
                    manager.name
                ));
            }
        }
        let is_log = self.unit.is_log();
        if !is_log {
            say("An export lists URLs, not requests, so it does not show how often crawlers fetch them.");
            if has_protected_sitemap(self.plan.traffic) {
                say("The sitemap's URLs count as protected URLs, which must stay crawlable.");
            }
        } else if self.plan.has_crawl() {
            say("A crawl beside a log adds no requests. Its indexable pages count as protected URLs.");
        } else if self.plan.traffic.lists().next().is_some() {
            say("An export beside a log counts as protected URLs, and not as requests.");
        }
        if self.figures.by_purpose.get(&Purpose::Search).is_some_and(|search| search.newly_blocked.urls > 0) {
            if is_log {
                say("Blocking saves requests, but Google crawls other pages more only if the site was at its limit.");
            }
            say("A blocked page can stay in search results, and crawlers no longer see its noindex or redirect.");
        }
        if report.totals.ai_visits_blocked > Some(0) {
            say("AI apps often hide where a visit came from, so more AI visits may be at risk than the log shows.");
        }
        let opens_unseen = report.unseen_changes.iter().any(|unseen| unseen.change.verdict == Verdict::Allowed);
        if is_log && (report.totals.urls_opened > Some(0) || opens_unseen) {
            say("Crawlers stay away from what the live file blocks, so the draft may open more URLs than the log \
                 shows.");
        }
        if report.lines.iter().any(|line| line.status == Status::NoTraffic) {
            say("A rule that matches nothing here may still be needed: it may be what keeps crawlers away.");
        }
        match self.questions.violations.live_since {
            Some(Ok(_)) => say(
                "A crawler counts as disobeying from the live file's third day on, or later if it says that it keeps \
                 its copy longer.",
            ),
            Some(Err(why)) => say(&format!("It is unknown whether any crawler disobeyed: {why}.")),
            None => {}
        }
        if self.plan.tells_hosts_apart() {
            say("http and https count as one host.");
        }
        if self.protected.unjudged > 0 {
            let urls = count(self.protected.unjudged, "protected URL");
            say(&format!("Not judged, as no draft governs their host: {urls}."));
        }
        if self.plan.traffic.metadata().masked {
            say(
                "The snapshot masks the URLs that no crawler found. Those that differ only in what is masked count as \
                 one.",
            );
        }
        if report.header.findings.iter().any(|finding| READ_DIFFERENTLY.contains(&finding.code)) {
            say("Crawlers may read this file's faulty lines differently. The figures follow Bing's and Yandex's \
                 readings for their own crawlers, and Google's for all others.");
        }
        limits
    }
}
