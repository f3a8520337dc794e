//! Makes the table of what each line decides for each crawler.

use std::cmp::Reverse;

use super::Review;
use super::figures::{Breakdown, share};
use super::lines::LineRows;
use crate::base::sort::StableSort;
use crate::project::{SiteCrawler, SiteId};
use crate::report::{LineRow, RuleRow};
use crate::rules::robots::RuleId;

impl Review<'_, '_> {
    #[inline(never)]
    pub(super) fn rules(&self, lines: &LineRows) -> Vec<RuleRow> {
        let mut rows = Vec::new();
        for (site, lines) in lines.iter_enumerated() {
            for (rule, line) in lines.iter_enumerated() {
                let of_line = self.rows_of(site, Some(rule), Some(line));
                if of_line.is_empty() {
                    rows.push(self.rule_row(site, Some(line), None, &Breakdown::default()));
                }
                rows.extend(of_line);
            }
            rows.extend(self.rows_of(site, None, None));
        }
        rows
    }

    /// Returns one row for each crawler that a rule decides anything for, with the busiest first.
    fn rows_of(&self, site: SiteId, rule: Option<RuleId>, line: Option<&LineRow>) -> Vec<RuleRow> {
        let by_crawler = self.figures.by_decider.get(&(site, rule)).into_iter().flatten();
        let mut rows: Vec<RuleRow> = by_crawler
            .map(|(&crawler, figures)| self.rule_row(site, line, Some(SiteCrawler { site, crawler }), figures))
            .collect();
        rows.stable_sort_by(|a, b| (Reverse(a.requests), &a.crawler).cmp(&(Reverse(b.requests), &b.crawler)));
        rows
    }

    fn rule_row(&self, site: SiteId, line: Option<&LineRow>, who: Option<SiteCrawler>, figures: &Breakdown) -> RuleRow {
        RuleRow {
            host: self.host(site),
            line: line.map(|line| line.line),
            rule: line.map(|line| line.rule.clone()),
            crawler: who.map(|who| self.plan.crawler(who.crawler).name.clone()),
            requests: figures.all.sums.requests,
            share: who.and_then(|who| share(figures.all, self.figures.by_crawler[&who].all)),
            bytes: self.bytes(figures.all),
            urls: figures.all.urls,
            newly_blocked: self.compared(figures.newly_blocked.sums.requests),
            newly_allowed: self.compared(figures.newly_allowed.sums.requests),
            flips_if_deleted: line.is_some().then_some(figures.flips.sums.requests),
            landings: self.landings(figures.all),
            status: line.map(|line| line.status),
            status_detail: line.map_or(Some("no rule matches".into()), |line| line.status_detail.clone()),
            verdict: line.map(|line| line.verdict).unwrap_or_default(),
            group: line.map(|line| line.group.clone()),
            requests_per_day: self.per_day(figures.all),
            seconds: self.seconds(figures.all),
            ai_visits: self.ai_visits(figures.all),
        }
    }
}
