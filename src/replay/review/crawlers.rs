//! Makes the tables of crawlers, of their folders and parameters, and of their purposes.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Review;
use super::figures::share;
use crate::crawler::Purpose;
use crate::lint;
use crate::project::SiteCrawler;
use crate::replay::questions::patterns::{Pattern, PatternList};
use crate::report::{CrawlerRow, PatternKind, PatternRow, PurposeRow};
use crate::rules::matcher::why_this_group;
use crate::rules::robots::RuleId;
use crate::url;

impl Review<'_, '_> {
    #[inline(never)]
    pub(super) fn crawlers(&self) -> Vec<CrawlerRow> {
        let biggest = self.biggest_rules();
        self.figures.busiest.iter().map(|who| self.crawler_row(*who, biggest.get(who).copied())).collect()
    }

    /// Returns, for each crawler, the rule that newly blocks the most of its requests. Of equal rules, the first wins.
    fn biggest_rules(&self) -> HashMap<SiteCrawler, RuleId> {
        let mut biggest: HashMap<SiteCrawler, (RuleId, u64)> = HashMap::default();
        for (&(site, rule), by_crawler) in &self.figures.by_decider {
            let Some(rule) = rule else { continue };
            for (&crawler, figures) in by_crawler {
                let who = SiteCrawler { site, crawler };
                let requests = figures.newly_blocked.sums.requests;
                if figures.newly_blocked.urls > 0 && biggest.get(&who).is_none_or(|&(_, most)| requests > most) {
                    biggest.insert(who, (rule, requests));
                }
            }
        }
        biggest.into_iter().map(|(who, (rule, _))| (who, rule)).collect()
    }

    fn crawler_row(&self, who: SiteCrawler, biggest: Option<RuleId>) -> CrawlerRow {
        let site = self.plan.site(who.site);
        let crawler = self.plan.crawler(who.crawler);
        let figures = &self.figures.by_crawler[&who];
        let unjudged = self.request_counts.unjudged.get(&who).copied().unwrap_or_default();
        let choice = site.draft.choose(crawler);
        let biggest = site.draft.rule(biggest);
        CrawlerRow {
            host: site.label.clone(),
            crawler: crawler.name.clone(),
            requests: figures.all.sums.requests,
            blocked: figures.blocked.sums.requests,
            blocked_share: share(figures.blocked, figures.all),
            blocked_bytes: self.bytes(figures.blocked),
            blocked_urls: figures.blocked.urls,
            newly_blocked: self.compared(figures.newly_blocked.sums.requests),
            newly_allowed: self.compared(figures.newly_allowed.sums.requests),
            robots_txt_fetches: unjudged.fetches,
            spoofed: self.plan.is_verified(who.crawler).then_some(unjudged.spoofed),
            landings: self.landings(figures.all),
            landings_blocked: self.landings(figures.newly_blocked),
            urls: figures.all.urls,
            bytes: self.bytes(figures.all),
            newly_blocked_urls: self.compared(figures.newly_blocked.urls),
            newly_blocked_bytes: self.compared_bytes(figures.newly_blocked),
            blocked_seconds: self.seconds(figures.blocked),
            requests_per_day: self.per_day(figures.all),
            blocked_per_day: self.per_day(figures.blocked),
            biggest_line: biggest.map(|rule| rule.line),
            biggest_rule: biggest.map(|rule| rule.text.clone()),
            operator: crawler.operator.clone(),
            purpose: crawler.purpose,
            obedience: crawler.obedience,
            group_reason: why_this_group(crawler, &choice),
            group: choice.token,
            baseline_group: site.baseline.and_then(|baseline| baseline.choose(crawler).token),
            ai_visits: self.ai_visits(figures.all),
            ai_visits_blocked: self.ai_visits(figures.newly_blocked),
        }
    }

    /// Returns the rows in the order of the crawlers, with each crawler's folders before its parameters.
    #[inline(never)]
    pub(super) fn patterns(&self, lists: &BTreeMap<PatternList, Vec<Pattern>>) -> Vec<PatternRow> {
        let mut rows = Vec::new();
        for &who in &self.figures.busiest {
            for kind in [PatternKind::Folder, PatternKind::Parameter] {
                let is_of_parameters = kind == PatternKind::Parameter;
                let Some(patterns) = lists.get(&PatternList { who, is_of_parameters }) else { continue };
                rows.extend(patterns.iter().map(|Pattern { name, counts }| PatternRow {
                    host: self.host(who.site),
                    kind,
                    pattern: url::text(name),
                    crawler: self.plan.crawler(who.crawler).name.clone(),
                    requests: counts.requests,
                    blocked: counts.blocked,
                    baseline_blocked: self.compared(counts.baseline_blocked),
                    remaining: counts.requests - counts.blocked,
                }));
            }
        }
        rows
    }

    pub(super) fn purposes(&self) -> Vec<PurposeRow> {
        let seen = self.figures.by_purpose.iter().filter(|(_, figures)| figures.has_requests());
        let rows = seen.map(|(&purpose, figures)| PurposeRow {
            purpose,
            requests: figures.all.sums.requests,
            blocked: figures.blocked.sums.requests,
            blocked_bytes: self.bytes(figures.blocked),
            newly_blocked: self.compared(figures.newly_blocked.sums.requests),
            newly_blocked_bytes: self.compared_bytes(figures.newly_blocked),
            still_let_in: if purpose.is_for_ai() { self.still_let_in(purpose) } else { Vec::new() },
        });
        rows.collect()
    }

    /// Returns the known crawlers of a purpose that read robots.txt, and that some draft does not shut out.
    fn still_let_in(&self, purpose: Purpose) -> Vec<String> {
        let drafts = || self.plan.sites().iter().map(|site| &site.draft_matchers);
        let known = self.plan.request.catalogue.crawlers().iter();
        let let_in = known.filter(|crawler| crawler.serves(purpose) && lint::is_let_in(crawler, drafts()));
        let_in.map(|crawler| crawler.name.clone()).collect()
    }
}
