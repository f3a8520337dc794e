//! Reports the crawlers that disobeyed the live file.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::Review;
use crate::base::sort::{StableSort, in_key_order};
use crate::finding::{Fact, Finding};
use crate::project::{Evidence, Fetches, SiteCrawler, with_evidence};
use crate::report::Violation;
use crate::rules::robots::RuleId;

impl Review<'_, '_> {
    /// Returns the rows and adds a finding for each, or returns `None` if violations were not counted.
    #[inline(never)]
    pub(super) fn violations(&self, findings: &mut Vec<Finding>) -> Option<Vec<Violation>> {
        let violations = &self.questions.violations;
        let live_since = violations.live_since?.ok()?;
        let mut by_rule: HashMap<(SiteCrawler, RuleId), Evidence> = HashMap::default();
        for (violated, evidence) in violations.violated.sorted() {
            // Where the file was never served, no rule was in force.
            if !self.request_counts.fetches.get(&violated.host).is_some_and(Fetches::show_no_file) {
                by_rule.entry((violated.who, violated.baseline_rule)).or_default().merge(evidence);
            }
        }
        let mut rows = Vec::new();
        for ((who, rule), evidence) in in_key_order(by_rule) {
            let baseline = self.plan.site(who.site).baseline?;
            let rule = &baseline.rules[rule];
            let crawler = &self.plan.crawler(who.crawler).name;
            let finding = Finding::new(Fact::Violations {
                crawler: crawler.clone(),
                requests: evidence.count,
                live_since,
                is_verified: self.plan.is_verified(who.crawler),
            });
            findings.push(with_evidence(self.plan, finding.at(baseline, rule.line), who.site, &evidence, 3));
            rows.push(Violation {
                host: self.host(who.site),
                crawler: crawler.clone(),
                baseline_line: rule.line,
                baseline_rule: rule.text.clone(),
                requests: evidence.count,
                top: self.top_urls(&evidence),
            });
        }
        rows.stable_sort_by_key(|row| Reverse(row.requests));
        Some(rows)
    }
}
