//! Builds all that a follow-up says of one host.

use super::arrival::ArrivalEvidence;
use super::crawlers::{self, CrawlerComparison};
use super::delivery::Delivery;
use super::history::OpenedUrl;
use super::hosts::FollowedHost;
use super::shipped::DeployChange;
use super::visits::{self, VisitComparison, WhyUnjudged};
use super::{other_harm, remaining};
use crate::base::error::Result;
use crate::base::sort::StableSort;
use crate::finding::fact::FollowupFact;
use crate::finding::{Code, Fact, Finding};
use crate::followup::figure;
use crate::report::{
    Arrival, CrawlDay, Deploy, FollowedCrawler, FollowedLine, FollowedRule, FollowedVisits, OpenedUrlRow, RemainingRow,
    VisitDay, VisitOutcome,
};
use crate::traffic::Visit;

pub(super) struct HostTables {
    /// The host's row, whose decision and answer are set once all hosts have their findings.
    pub deploy: Deploy,
    pub findings: Vec<Finding>,
    pub unjudged_landings: Option<WhyUnjudged>,
    pub unjudged_ai_visits: Option<WhyUnjudged>,
    /// What became of the search visits to the whole site.
    pub site_visits: VisitOutcome,
    pub crawlers: Vec<FollowedCrawler>,
    pub rules: Vec<FollowedRule>,
    pub lines: Vec<FollowedLine>,
    pub visits: Vec<FollowedVisits>,
    pub remaining: Vec<RemainingRow>,
    pub opened: Vec<OpenedUrlRow>,
    pub days: Vec<CrawlDay>,
    pub visit_days: Vec<VisitDay>,
}

impl HostTables {
    pub(super) fn of(host: &FollowedHost, opened: &[OpenedUrl]) -> Result<Self> {
        let mut delivery = Delivery::of(host);
        let mut followed = crawlers::follow(host, &delivery);
        let mut crawlers: Vec<FollowedCrawler> = followed.iter().map(CrawlerComparison::row).collect();
        let ArrivalEvidence { arrival, withheld, facts } = ArrivalEvidence::of(host, &delivery, &crawlers);
        if let Some(outcome) = withheld {
            for (one, row) in followed.iter_mut().zip(&mut crawlers) {
                row.outcome = *one.excuse.get_or_insert(outcome);
            }
        }

        let landings = VisitComparison::new(host, Visit::Landing);
        let ai_visits = VisitComparison::new(host, Visit::Ai);
        let finding = |fact| Finding::new(Fact::Followup(fact));
        let mut findings: Vec<Finding> = delivery.facts.drain(..).chain(facts).map(finding).collect();
        findings.extend(other_harm::of_the_file(host));
        if findings.iter().all(|finding| finding.code != Code::BlocksEverything) {
            findings.extend(landings.most_are_blocked());
        }
        findings.extend(other_harm::of_the_server(host)?);
        findings.extend(followed.iter().zip(&crawlers).filter_map(|(one, row)| one.offence(row)));
        let visits = [landings.rows(&mut findings), ai_visits.rows(&mut findings)].concat();
        let site_visits = landings.of_the_site(&mut findings);
        if site_visits != VisitOutcome::Fell && visits.iter().all(|row| row.outcome != VisitOutcome::Fell) {
            findings.extend(visits::shortage(host).map(FollowupFact::TooEarly).map(finding));
        }

        let mut rules: Vec<FollowedRule> = followed.iter().flat_map(|one| one.rule_rows()).collect();
        rules.stable_sort_by_key(|row| row.line);
        let counted = followed.iter().filter(|one| !one.crawler.ignores_robots_txt());
        let lines = lines(counted.flat_map(|one| one.rule_rows()).collect());
        Ok(Self {
            deploy: deploy(host, &delivery, arrival, &lines),
            findings: findings.into_iter().map(|finding| finding.on_host(host.label.clone())).collect(),
            unjudged_landings: landings.unjudged,
            unjudged_ai_visits: ai_visits.unjudged,
            site_visits,
            crawlers,
            rules,
            lines,
            visits,
            remaining: followed.iter().flat_map(remaining::rows).collect(),
            opened: opened.iter().filter(|url| url.host == host.id).map(|url| opened_row(host, url)).collect(),
            days: followed.iter().flat_map(|one| one.day_rows()).collect(),
            visit_days: visits::day_rows(&landings, &ai_visits),
        })
    }
}

fn known_sum(figures: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    figures.flatten().reduce(|sum, more| sum + more).map(figure)
}

fn lines(mut rules: Vec<FollowedRule>) -> Vec<FollowedLine> {
    rules.stable_sort_by_key(|row| row.line);
    let line = |rows: &[FollowedRule]| FollowedLine {
        host: rows[0].host.clone(),
        line: rows[0].line,
        rule: rows[0].rule.clone(),
        predicted_saved_per_day: figure(rows.iter().map(|row| row.predicted_saved_per_day).sum()),
        observed_saved_per_day: known_sum(rows.iter().map(|row| row.observed_saved_per_day)),
        blocked_per_day_after: known_sum(rows.iter().map(|row| row.blocked_per_day_after)),
    };
    rules.chunk_by(|one, next| one.line == next.line).map(line).collect()
}

fn deploy(host: &FollowedHost, delivery: &Delivery, arrival: Arrival, lines: &[FollowedLine]) -> Deploy {
    let served = host.shipped.change.as_ref().map(DeployChange::as_fact);
    Deploy {
        host: host.label.clone(),
        file: host.site.draft.name().into(),
        baseline: host.site.baseline.map(|baseline| baseline.name().into()),
        shipped: Some(host.shipped.day),
        shipped_from: host.shipped.from,
        arrival,
        size_before: served.map(|served| served.before.unwrap_or(0)),
        size_after: served.map(|served| served.after.unwrap_or(0)),
        file_bytes: host.lengths.new_length(),
        baseline_bytes: host.lengths.old_length(),
        fetches_served: delivery.fetches.served,
        fetches_refused: delivery.fetches.refused,
        fetches_failed: delivery.fetches.failed,
        days_before: figure(host.before.length()),
        days_after: figure(host.after().length()),
        predicted_saved_per_day: figure(lines.iter().map(|line| line.predicted_saved_per_day).sum()),
        observed_saved_per_day: known_sum(lines.iter().map(|line| line.observed_saved_per_day)),
        opened_urls: host.site.baseline.map(|_| host.history.opened_urls),
        first_served: served.and_then(|served| served.time.first_new_text()),
        served,
        ..Deploy::default()
    }
}

fn opened_row(host: &FollowedHost, opened: &OpenedUrl) -> OpenedUrlRow {
    let (_, rule) = opened.crawlers[0];
    let rule = &host.site.baseline.expect("only a baseline blocks what opens").rules[rule];
    OpenedUrlRow {
        host: host.label.clone(),
        url: opened.path.as_str().into(),
        crawlers: opened.crawlers.iter().map(|&(crawler, _)| host.plan.crawler(crawler).name.clone()).collect(),
        requests: opened.requests,
        requests_before: opened.requests_before,
        first_crawled: Some(opened.first_day),
        baseline_line: rule.line,
        baseline_rule: rule.text.clone(),
    }
}
