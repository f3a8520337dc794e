//! What the draft does to URLs that must stay crawlable, and to sets of translations.

use std::collections::{BTreeMap, BTreeSet};

use super::Review;
use crate::finding::{Code, Finding};
use crate::matcher::Search;
use crate::replay::{Address, Evidence};
use crate::report::AtRisk;
use crate::words::{self, count};

/// A site, a rule, and whether the baseline blocks the URL too.
type Block = (usize, u32, bool);

impl Review<'_, '_> {
    /// Adds the findings, and returns how many protected URLs are on hosts that no draft governs.
    pub(super) fn protect(&self, at_risk: &mut Vec<AtRisk>, findings: &mut Vec<Finding>) -> u64 {
        let (protected, mut search) = (&self.stage.options.protected, Search::default());
        // A draft with no host is for the hosts of the traffic; if the lists name none of those, for their own.
        let listed: BTreeSet<&String> = protected.urls.keys().map(|address| &address.0).collect();
        let logged: BTreeSet<&String> = self.stage.traffic.hosts.iter().filter(|host| !host.is_empty()).collect();
        let governed = if logged.is_disjoint(&listed) { &listed } else { &logged };
        let site_for = |host: &String| {
            let site = self.stage.site_for(host).or((host.is_empty() && self.stage.sites.len() == 1).then_some(0));
            site.filter(|&site| {
                host.is_empty() || self.stage.sites[site].site.host.is_some() || governed.contains(host)
            })
        };
        let mut urls: BTreeMap<&Address, u64> =
            protected.alternates.iter().flatten().map(|address| (address, 0)).collect();
        urls.extend(protected.urls.iter().map(|(address, clicks)| (address, *clicks)));
        let blocks: BTreeMap<&Address, Block> = urls
            .keys()
            .filter_map(|&address| Some((address, self.block(site_for(&address.0)?, &address.1, &mut search)?)))
            .collect();
        let is_blocked = |address: &Address| blocks.contains_key(address);
        let split_sets = protected.alternates.iter().filter(|set| !set.iter().all(is_blocked));
        let orphans: BTreeSet<&Address> = split_sets.flatten().filter(|address| is_blocked(address)).collect();

        let mut evidence: BTreeMap<(Code, Block), Evidence> = BTreeMap::new();
        for (&address, &block) in &blocks {
            let codes = [Code::ProtectedUrlsBlocked]
                .into_iter()
                .chain(orphans.contains(address).then_some(Code::HreflangBlocked));
            for code in codes.filter(|&code| {
                !self.stage.options.accepted.iter().any(|accepted| accepted.covers_url(code, &address.1))
            }) {
                evidence.entry((code, block)).or_default().add(urls[address], &address.0, &address.1, false);
            }
        }
        let all_clicks = urls.values().sum();
        for ((code, (site, rule, already)), found) in evidence {
            let mut finding = describe(code, &found, all_clicks);
            if already {
                finding.inherit();
            }
            let row = self.at_risk(site, rule, &found, finding, findings);
            at_risk.extend((!already).then_some(row));
        }
        protected.urls.keys().filter(|address| site_for(&address.0).is_none()).count() as u64
    }

    /// The rule that blocks a path for one of the chosen agents, a new block before an old one.
    fn block(&self, site: usize, path: &[u8], search: &mut Search) -> Option<Block> {
        let blocks = (0..self.stage.cast.agents).filter_map(|actor| {
            let view = self.stage.views[self.stage.seat(site, actor)];
            let now = self.stage.matchers[view.draft].judge(path, search);
            let rule = now.rule.filter(|_| now.blocked)?;
            Some((
                site,
                rule,
                view.baseline.is_some_and(|baseline| self.stage.matchers[baseline].judge(path, search).blocked),
            ))
        });
        blocks.min_by_key(|block| block.2)
    }
}

fn describe(code: Code, found: &Evidence, all_clicks: u64) -> Finding {
    if code == Code::HreflangBlocked {
        let message = format!(
            "blocks {} whose hreflang alternates stay crawlable, which breaks the set",
            count(found.urls, "page")
        );
        return Finding::new(code, message).fix("allow every language of a set, or take the page out of it");
    }
    let mut message = format!("blocks {}", count(found.urls, "protected URL"));
    if found.count > 0 {
        message +=
            &format!(" with {} ({} of all)", count(found.count, "click"), words::percent(found.count, all_clicks));
    }
    Finding::new(code, message).fix("narrow the rule, or add an Allow for these URLs")
}
