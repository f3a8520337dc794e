//! Reports what the draft costs: a finding for each harm, and the tables of the URLs behind them.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Review;
use super::shares::LandingShares;
use crate::finding::fact::{Blocked, Harm};
use crate::finding::{Code, Fact, Finding, Severity};
use crate::project::{HarmKey, HarmStatus, with_evidence};
use crate::replay::harms::{HarmSums, HarmedUrl, TrafficAtRisk};
use crate::report::{AtRisk, AtRiskTable, CompactAtRiskRow, HarmUnit, ListedHarm};

impl Review<'_, '_> {
    /// Adds a finding for each harm, and returns a row for each harm that is new.
    pub(super) fn at_risk(&self, findings: &mut Vec<Finding>) -> Vec<AtRisk> {
        let shares = LandingShares::new(self);
        let mut rows = Vec::new();
        for (key, sums) in self.harms.sorted() {
            let site = key.rule.site;
            let rule = self.plan.rule(key.rule);
            let evidence = &sums.evidence;
            let finding = Finding::new(Fact::Harm(Harm {
                blocked: self.blocked(key, sums, &shares),
                urls: evidence.urls,
                count: evidence.count,
                is_disputed: key.harm_status == HarmStatus::Disputed,
            }));
            let mut finding =
                with_evidence(self.plan, finding.at(self.plan.site(site).draft, rule.line), site, evidence, 5);
            let slight_hosts = shares.slight_hosts(key).map(|host| (host.clone(), Severity::Warning));
            finding.only_on_hosts.get_or_insert_default().extend(slight_hosts);
            if key.harm_status == HarmStatus::Existing {
                finding.inherit();
            } else {
                rows.push(AtRisk {
                    host: self.host(site),
                    code: key.code,
                    line: rule.line,
                    rule: rule.text.clone(),
                    urls: evidence.urls,
                    requests: evidence.count,
                    top: self.top_urls(evidence),
                });
            }
            findings.push(finding);
        }
        rows
    }

    fn blocked(&self, key: HarmKey, sums: &HarmSums, shares: &LandingShares) -> Blocked {
        match key.code {
            Code::LandingsBlocked if self.plan.weight_is_earned => {
                Blocked::Weight { share: shares.gravest(key), unit: self.unit.clone() }
            }
            Code::LandingsBlocked => {
                let saved = self.figures.by_rule[&key.rule].newly_blocked.sums.requests;
                let requests_saved = (key.harm_status != HarmStatus::Existing).then_some(saved);
                Blocked::Landings { share: shares.gravest(key), requests_saved }
            }
            Code::AiVisitsBlocked => Blocked::AiVisits {
                all: self.figures.by_site[key.rule.site].all.ai_visits,
                tokens: self.ai_tokens(key),
            },
            Code::ProtectedUrlsBlocked => Blocked::Protected { all_clicks: self.protected.all_clicks },
            Code::HreflangBlocked => Blocked::Translations,
            Code::AssetsBlocked => Blocked::Assets,
            Code::ImagesBlocked => Blocked::Images { visits: sums.image_visits },
            Code::SitemapBlocked => Blocked::Sitemaps,
            Code::PaginationBlocked => Blocked::Pagination,
            Code::DeadEndsBlocked => Blocked::DeadEnds,
            other => unreachable!("no question raises {other:?} as a harm"),
        }
    }

    /// Returns the tokens for which a rule blocks pages with AI visits.
    fn ai_tokens(&self, key: HarmKey) -> Vec<String> {
        let by_crawler = &self.figures.by_decider[&(key.rule.site, Some(key.rule.rule))];
        let is_existing = key.harm_status == HarmStatus::Existing;
        let harmed = by_crawler.iter().filter(|(_, figures)| {
            let newly_blocked = figures.newly_blocked.ai_visits;
            if is_existing { figures.blocked.ai_visits > newly_blocked } else { newly_blocked > 0 }
        });
        harmed.map(|(&crawler, _)| self.plan.crawler(crawler).name.clone()).collect()
    }

    pub(super) fn at_risk_table(&self, urls: Vec<HarmedUrl>) -> AtRiskTable {
        let mut table = AtRiskTable { has_hosts: self.plan.shows_hosts(), ..AtRiskTable::default() };
        let mut known = HashMap::default();
        let rows = urls.into_iter().map(|url| {
            let key = HarmKey { harm_status: url.harm_status, code: url.code, rule: url.rule };
            let harm = *known.entry(key).or_insert_with(|| table.harms.push_and_get_key(self.listed_harm(key)));
            let TrafficAtRisk { count, image_visits } = url.at_risk.0;
            CompactAtRiskRow { host: url.host, path: url.path, harm, count, image_visits }
        });
        table.rows = rows.collect();
        table
    }

    fn listed_harm(&self, key: HarmKey) -> ListedHarm {
        let rule = self.plan.rule(key.rule);
        let metadata = self.plan.traffic.metadata();
        let counted = match key.code {
            Code::ProtectedUrlsBlocked | Code::HreflangBlocked if self.protected.all_clicks == 0 => HarmUnit::Nothing,
            Code::ProtectedUrlsBlocked | Code::HreflangBlocked => HarmUnit::Clicks,
            _ if self.plan.weight_is_earned => HarmUnit::Clicks,
            Code::LandingsBlocked | Code::AiVisitsBlocked => HarmUnit::Visits,
            _ if metadata.has_log() || metadata.weight.is_some() => HarmUnit::Requests,
            _ => HarmUnit::Nothing,
        };
        ListedHarm {
            code: key.code,
            line: rule.line,
            rule: rule.text.clone(),
            existing: key.harm_status == HarmStatus::Existing,
            counted,
            has_image_visits: key.code == Code::ImagesBlocked && metadata.has_referrers && !metadata.omits.image_visits,
        }
    }
}

/// Drops lint's finding that a file blocks its own sitemap, if the traffic shows the same harm for that line.
pub(super) fn drop_confirmed_sitemaps(findings: &mut Vec<Finding>) {
    let place = |finding: &Finding| (finding.host.clone(), finding.line);
    let mut gravest_harm = BTreeMap::new();
    for finding in findings.iter().filter(|finding| finding.code == Code::SitemapBlocked && finding.is_harm()) {
        let known = gravest_harm.entry(place(finding)).or_insert(finding.severity);
        *known = finding.severity.max(*known);
    }
    let is_confirmed = |finding: &mut Finding| {
        let is_suspicion = finding.code == Code::SitemapBlocked && !finding.is_harm();
        is_suspicion && gravest_harm.get(&place(finding)).is_some_and(|harm| *harm >= finding.severity)
    };
    let confirmed: Vec<_> = findings.extract_if(.., is_confirmed).map(|finding| place(&finding)).collect();
    // The harm now stands for the dropped finding too, which concerned every host of the file.
    for harm in findings.iter_mut().filter(|harm| harm.code == Code::SitemapBlocked && confirmed.contains(&place(harm)))
    {
        harm.only_on_hosts = None;
    }
}
