//! Reports what the draft costs: a finding for each harm, and the tables of the URLs behind them.

use foldhash::HashMap;

use super::Review;
use crate::base::sort::CollectSorted;
use crate::base::unit::Unit;
use crate::finding::fact::{Blocked, Harm, Share, UseFigures};
use crate::finding::{Code, Fact, Finding};
use crate::project::{HarmKey, HarmStatus};
use crate::replay::harms::{HarmSums, HarmedUrl};
use crate::report::{AtRisk, AtRiskTable, CompactAtRiskRow, HarmUnit, ListedHarm};
use crate::uses::{self, Use, UseAmount};

impl Review<'_, '_> {
    /// Adds a finding for each harm, and returns a row for each harm that is new.
    #[inline(never)]
    pub(super) fn at_risk(&self, findings: &mut Vec<Finding>) -> Vec<AtRisk> {
        let mut rows = Vec::new();
        for (key, sums) in self.harms.sorted() {
            let site = key.rule.site;
            let rule = self.plan.rule(key.rule);
            let evidence = &sums.evidence;
            let (severity, share) = self.gravity.of(key);
            let harm = Harm {
                code: key.code,
                severity,
                blocked: self.blocked(key, sums, share),
                urls: evidence.urls,
                count: evidence.count,
            };
            let mut finding = self.on_rule(Fact::Harm(harm), key.rule, evidence);
            let by_host = self.gravity.by_host(key).map(|(host, severity)| (host.clone(), severity));
            finding.only_on_hosts.get_or_insert_default().extend(by_host);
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

    fn blocked(&self, key: HarmKey, sums: &HarmSums, share: Share) -> Blocked {
        let Some((_, row)) = uses::with_code(key.code) else {
            return match key.code {
                Code::ProtectedUrlsBlocked => Blocked::Protected { all_clicks: self.protected.all_clicks },
                Code::HreflangBlocked => Blocked::Translations,
                Code::PaginationBlocked => Blocked::Pagination,
                Code::DeadEndsBlocked => Blocked::DeadEnds,
                Code::SpamHidden => Blocked::Spam,
                other => unreachable!("no question raises {other:?} as a harm"),
            };
        };
        let name = |crawler| self.plan.crawler(crawler).name.clone();
        // That a rule for all crawlers hits all visits needs no explaining.
        let agents = &self.plan.site(key.rule.site).draft.groups[self.plan.rule(key.rule).group].agents;
        let is_for_all = agents.iter().any(|agent| agent.name == "*");
        let borrowed = self.questions.harm_checks.uses.borrowed.iter().filter(|(own, ..)| *own == key && !is_for_all);
        let saved = self.figures.by_rule.get(&key.rule).map_or(0, |figures| figures.newly_blocked.sums.requests);
        let weight = self.weight_of(row);
        Blocked::Use(UseFigures {
            visits: sums.visits,
            share,
            crawlers: sums.crawlers.iter().copied().map(name).sorted_distinct(),
            borrowed: borrowed.map(|&(_, source, crawler)| (source.into(), name(crawler))).collect(),
            requests_saved: (key.harm_status == HarmStatus::New && weight.is_none() && saved > 0).then_some(saved),
            weight,
            ..UseFigures::of_urls(&row.words, sums.evidence.urls)
        })
    }

    /// Returns what a use's visits are, if they are the clicks or the like of an export.
    pub(super) fn weight_of(&self, row: &Use) -> Option<Unit> {
        self.plan.clicks.as_ref().filter(|_| row.has_landings()).map(|clicks| clicks.unit.clone())
    }

    #[inline(never)]
    pub(super) fn at_risk_table(&self, urls: Vec<HarmedUrl>) -> AtRiskTable {
        let mut table = AtRiskTable { has_hosts: self.plan.shows_hosts(), ..AtRiskTable::default() };
        let mut known = HashMap::default();
        let rows = urls.into_iter().map(|url| {
            let key = HarmKey { harm_status: url.harm_status, code: url.code, rule: url.rule };
            let harm = *known.entry(key).or_insert_with(|| table.harms.push_and_get_key(self.listed_harm(key)));
            let UseAmount { visits, requests: count } = url.at_risk.0;
            CompactAtRiskRow { host: url.host, path: url.path, harm, count, visits }
        });
        table.rows = rows.collect();
        table
    }

    fn listed_harm(&self, key: HarmKey) -> ListedHarm {
        let rule = self.plan.rule(key.rule);
        let metadata = self.plan.traffic.metadata();
        let row = uses::with_code(key.code).map(|(_, row)| row);
        let counted = match key.code {
            Code::ProtectedUrlsBlocked | Code::HreflangBlocked if self.protected.all_clicks == 0 => HarmUnit::Nothing,
            Code::ProtectedUrlsBlocked | Code::HreflangBlocked => HarmUnit::Clicks,
            Code::NoindexHidden => HarmUnit::Nothing,
            _ if self.plan.weight_is_earned || row.is_some_and(|row| self.weight_of(row).is_some()) => HarmUnit::Clicks,
            _ if row.is_some_and(Use::has_only_visits) => HarmUnit::Visits,
            _ if metadata.has_log() || metadata.weight.is_some() => HarmUnit::Requests,
            _ => HarmUnit::Nothing,
        };
        ListedHarm {
            code: key.code,
            line: rule.line,
            rule: rule.text.clone(),
            existing: key.harm_status == HarmStatus::Existing,
            counted,
            has_visits_too: row.is_some_and(|row| {
                !row.has_only_visits()
                    && row.visit_kinds().next().is_some()
                    && metadata.has_referrers
                    && !row.visit_kinds().any(|kind| metadata.omits.visits(kind))
            }),
        }
    }
}

/// Drops lint's finding that a file blocks its own sitemap, if the traffic shows the same harm for that line.
pub(super) fn drop_confirmed_sitemaps(findings: &mut Vec<Finding>) {
    let place = |finding: &Finding| (finding.host.clone(), finding.line);
    let mut gravest_harm = HashMap::default();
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
