//! Lists each draft line by line with its traffic, for the HTML report.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::Review;
use super::figures::Breakdown;
use crate::base::sort::StableSort;
use crate::base::sorted::SortedMap;
use crate::project::{CrawlerId, SiteId, SiteRule};
use crate::report::{Edit, FormerDecision, GroupReader, Listing};
use crate::rules::robots::RuleId;

type ByCrawler = SortedMap<CrawlerId, Breakdown>;

impl Review<'_, '_> {
    /// Returns one listing for each site, or none if the options do not ask for them.
    pub(super) fn listings(&self) -> Vec<Listing> {
        if !self.options.listing {
            return Vec::new();
        }
        self.plan.sites().keys().map(|site| self.listing(site)).collect()
    }

    fn listing(&self, site: SiteId) -> Listing {
        let files = self.plan.site(site);
        let mut by_baseline_rule = self.by_baseline_rule(site);
        let mut lines = Listing::lines(files.draft, files.baseline);
        for line in &mut lines {
            if line.edit == Edit::Removed {
                let rule = files.baseline.and_then(|baseline| baseline.rule_at(line.number));
                line.formerly = rule.map(|rule| self.formerly(by_baseline_rule.remove(&rule).unwrap_or_default()));
            } else if let Some(rule) = files.draft.rule_at(line.number)
                && let Some(evidence) = self.questions.top_urls.decided.get(SiteRule { site, rule })
            {
                line.urls = evidence.urls;
                line.top = self.top_urls(evidence);
            }
        }
        let seen = self.figures.busiest.iter().filter(|who| who.site == site);
        let readers = seen.map(|who| {
            let crawler = self.plan.crawler(who.crawler);
            let in_baseline = files.baseline.map(|baseline| baseline.choose(crawler));
            GroupReader {
                name: crawler.name.clone(),
                groups: files.draft.choose(crawler).selection.groups.to_vec(),
                baseline_groups: in_baseline.unwrap_or_default().selection.groups.to_vec(),
            }
        });
        Listing { lines, readers: readers.collect() }
    }

    fn by_baseline_rule(&self, site: SiteId) -> HashMap<RuleId, ByCrawler> {
        let mut sums: HashMap<RuleId, ByCrawler> = HashMap::default();
        for (ruling, &amount) in &self.questions.rulings.amounts {
            if ruling.who.site == site
                && let Some(rule) = ruling.baseline_rule
            {
                sums.entry(rule).or_default().entry(ruling.who.crawler).or_default().add(ruling, amount);
            }
        }
        sums
    }

    fn formerly(&self, by_crawler: ByCrawler) -> Vec<FormerDecision> {
        let row = |(crawler, figures): (CrawlerId, Breakdown)| FormerDecision {
            crawler: self.plan.crawler(crawler).name.clone(),
            requests: figures.all.sums.requests,
            landings: self.landings(figures.all),
            newly_allowed: figures.newly_allowed.sums.requests,
            newly_blocked: figures.newly_blocked.sums.requests,
        };
        let mut rows: Vec<FormerDecision> = by_crawler.into_iter().map(row).collect();
        rows.stable_sort_by_key(|row| Reverse(row.requests));
        rows
    }
}
