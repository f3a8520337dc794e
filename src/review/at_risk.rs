//! What the draft costs: the landings, assets, dead ends and protected URLs that each rule blocks.

use std::cmp::Reverse;

use super::Review;
use crate::finding::{Fact, Finding};
use crate::replay::{Evidence, JudgedProtected, SiteRule};
use crate::report::AtRisk;
use crate::wording;

/// What one rule blocks, of one kind.
struct Harm<'e> {
    rule: SiteRule,
    fact: Fact,
    evidence: &'e Evidence,
    /// Whether the baseline blocks it too.
    existing: bool,
}

impl Review<'_, '_> {
    /// Each harm is a finding, and each new one also a row.
    pub(super) fn at_risk(&self, protected: &JudgedProtected, findings: &mut Vec<Finding>) -> Vec<AtRisk> {
        let of_traffic = [self.blocked_landings(), self.blocked_assets(), self.blocked_dead_ends()];
        let of_traffic = of_traffic.into_iter().flat_map(|mut harms| {
            harms.sort_by_key(|harm| Reverse(harm.evidence.count));
            harms
        });
        let mut rows = Vec::new();
        for harm in of_traffic.chain(blocked_protected(protected)) {
            let site = harm.rule.site;
            let rule = self.plan.rule(harm.rule);
            let finding = Finding::new(harm.fact).at(self.plan.site(site).draft, rule.line);
            let mut finding = self.with_evidence(finding, site, harm.evidence, 5);
            if harm.existing {
                finding.inherit();
            } else {
                rows.push(AtRisk {
                    host: self.host(site),
                    code: finding.code,
                    line: rule.line,
                    rule: rule.text.clone(),
                    urls: harm.evidence.urls,
                    requests: harm.evidence.count,
                    top: self.top_urls(harm.evidence),
                });
            }
            findings.push(finding);
        }
        rows
    }

    fn blocked_landings(&self) -> Vec<Harm<'_>> {
        let blocked = self.questions.landings.blocked.sorted();
        let all_landings = self.figures.headline.all.landings;
        let is_grave = |landings| 100.0 * wording::share(landings, all_landings) >= self.options.landings_threshold;
        // Many lines that each block a few landings are as grave as one that blocks them all.
        let few = blocked.iter().map(|(_, evidence)| evidence.count).filter(|&landings| !is_grave(landings));
        let few_add_up = is_grave(few.fold(0, u64::saturating_add));
        harms(blocked, |rule, evidence| Fact::LandingsBlocked {
            pages: evidence.urls,
            landings: evidence.count,
            all_landings,
            requests_saved: self.figures.by_rule[&rule].newly_blocked.sums.requests,
            is_grave: is_grave(evidence.count) || few_add_up,
        })
    }

    fn blocked_assets(&self) -> Vec<Harm<'_>> {
        let blocked = self.questions.assets.blocked.sorted();
        harms(blocked, |_, evidence| Fact::AssetsBlocked { files: evidence.urls, loads: evidence.count })
    }

    fn blocked_dead_ends(&self) -> Vec<Harm<'_>> {
        let blocked = self.questions.dead_ends.blocked.sorted();
        harms(blocked, |_, evidence| Fact::DeadEndsBlocked { urls: evidence.urls, requests: evidence.count })
    }
}

fn harms(blocked: Vec<(SiteRule, &Evidence)>, fact: impl Fn(SiteRule, &Evidence) -> Fact) -> Vec<Harm<'_>> {
    let harm = |(rule, evidence)| Harm { rule, fact: fact(rule, evidence), evidence, existing: false };
    blocked.into_iter().map(harm).collect()
}

fn blocked_protected(protected: &JudgedProtected) -> Vec<Harm<'_>> {
    let mut harms = Vec::new();
    for (block, evidence) in &protected.blocked {
        let all_clicks = protected.all_clicks;
        let fact = Fact::ProtectedUrlsBlocked { urls: evidence.urls, clicks: evidence.count, all_clicks };
        harms.push(Harm { rule: block.rule, fact, evidence, existing: block.existing });
    }
    for (block, evidence) in &protected.blocked_translations {
        let fact = Fact::HreflangBlocked { pages: evidence.urls, clicks: evidence.count };
        harms.push(Harm { rule: block.rule, fact, evidence, existing: block.existing });
    }
    harms
}
