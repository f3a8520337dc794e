//! What the draft costs: landings, assets and dead ends that it newly blocks.

use super::Review;
use crate::finding::{Code, Finding, Severity};
use crate::replay::{Evidence, Topic};
use crate::report::AtRisk;
use crate::words::{self, count};

impl Review<'_, '_> {
    pub(super) fn damage(&self, findings: &mut Vec<Finding>) -> Vec<AtRisk> {
        let evidence = self.tally.sorted_evidence();
        let all_landings = self.figures.headline.all.landings;
        let is_grave =
            |landings: u64| 100.0 * words::share(landings, all_landings) >= self.stage.options.landings_threshold;
        // Many lines that each block a few landings are as grave as one that blocks them all.
        let small = evidence
            .iter()
            .filter(|(_, topic, found)| matches!(topic, Topic::Landings { .. }) && !is_grave(found.count));
        let small_ones_add_up = is_grave(small.fold(0, |sum: u64, (_, _, found)| sum.saturating_add(found.count)));
        let mut rows = Vec::new();
        for (site, topic, found) in evidence {
            let (rule, finding) = match topic {
                Topic::Landings { rule } => {
                    let saved = self.figures.by_rule[&(site, rule)].newly_blocked.sums.requests;
                    let message = format!(
                        "blocks {} with {} ({} of all), to save {}",
                        count(found.urls, "page"),
                        count(found.count, "landing"),
                        words::percent(found.count, all_landings),
                        count(saved, "request"),
                    );
                    let severity =
                        if is_grave(found.count) || small_ones_add_up { Severity::Error } else { Severity::Warning };
                    let fix = "narrow the rule, or add an Allow for these pages";
                    (rule, Finding::new(Code::LandingsBlocked, message).graded(severity).fix(fix))
                }
                Topic::Assets { rule } => {
                    let message = format!(
                        "blocks {} that crawlable pages load, so those pages render without it",
                        count(found.urls, "CSS or JavaScript file")
                    );
                    let message = if found.urls == 1 { message } else { message.replace("without it", "without them") };
                    (
                        rule,
                        Finding::new(Code::AssetsBlocked, message)
                            .fix("narrow the rule, or add an Allow for these files"),
                    )
                }
                Topic::DeadEnds { rule } => {
                    let message = format!(
                        "blocks {} whose redirect, 404 or 410 search crawlers will never see again",
                        count(found.urls, "URL")
                    );
                    (
                        rule,
                        Finding::new(Code::DeadEndsBlocked, message)
                            .fix("leave them crawlable until they have dropped out of the index"),
                    )
                }
                _ => continue,
            };
            rows.push(self.at_risk(site, rule, found, finding, findings));
        }
        rows.sort_by_key(|row| (row.code, std::cmp::Reverse(row.requests)));
        rows
    }

    /// Files a finding about the URLs that one rule blocks, and gives their row.
    pub(super) fn at_risk(
        &self,
        site: usize,
        rule: u32,
        found: &Evidence,
        finding: Finding,
        findings: &mut Vec<Finding>,
    ) -> AtRisk {
        let (staged, top) = (&self.stage.sites[site], found.top(self.stage.shows_hosts()));
        let (rule, code) = (&staged.site.draft.rules[rule as usize], finding.code);
        let examples = top.iter().take(5).map(|url| url.name.clone()).collect();
        findings.push(self.on_line(
            site,
            rule.line,
            Finding { examples, weight: found.count.max(found.urls), ..finding },
        ));
        AtRisk {
            host: staged.label.clone(),
            code,
            line: rule.line,
            rule: rule.text.clone(),
            urls: found.urls,
            requests: found.count,
            top,
        }
    }
}
