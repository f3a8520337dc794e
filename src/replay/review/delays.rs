//! Sets each `Crawl-delay` that is new or longer against the rate at which the crawler comes in the log.

use super::Review;
use crate::base::wording::share;
use crate::crawler::{Crawler, Purpose};
use crate::finding::fact::{CrawlSlowed, DirectiveFact};
use crate::finding::{Code, Fact, Finding};
use crate::project::SiteId;

impl Review<'_, '_> {
    /// Adds a finding for each crawler that a delay holds back. It takes the place of the notes on that line.
    pub(super) fn weigh_delays(&self, findings: &mut Vec<Finding>) {
        let chosen = self.plan.chosen_crawlers();
        let crawlers = chosen.as_deref().unwrap_or(self.plan.request.catalogue.crawlers());
        let may_wait = |crawler: &&Crawler| crawler.crawl_delay != Some(false) && !crawler.ignores_robots_txt();
        for site in self.plan.sites().keys() {
            for finding in crawlers.iter().filter(may_wait).filter_map(|crawler| self.crawl_slowed(site, crawler)) {
                findings.retain(|other| {
                    let is_on_the_line =
                        (&other.host, &other.file, other.line) == (&finding.host, &finding.file, finding.line);
                    !(is_on_the_line && matches!(other.code, Code::CrawlDelay | Code::DirectiveChanged))
                });
                findings.push(finding);
            }
        }
    }

    /// Returns a finding if a new or longer delay leaves a crawler fewer requests a day than it makes. Where the input
    /// shows no rate, only the main search crawlers get one.
    fn crawl_slowed(&self, id: SiteId, crawler: &Crawler) -> Option<Finding> {
        let site = self.plan.site(id);
        let (seconds, line) = site.draft.crawl_delay(crawler)?;
        let before = site.baseline.and_then(|baseline| baseline.crawl_delay(crawler));
        if seconds <= before.map_or(0.0, |(seconds, _)| seconds) {
            return None;
        }
        let fact = CrawlSlowed {
            crawler: crawler.name.clone(),
            seconds,
            made_a_day: self.daily_rate(id, crawler),
            sends_visits: matches!(crawler.purpose, Purpose::Search | Purpose::AiSearch),
            is_known_to_wait: crawler.crawl_delay.is_some(),
        };
        let is_main = self.plan.request.catalogue.main_search_crawlers().any(|main| main.name == crawler.name);
        if !fact.made_a_day.map_or(is_main, |made| made > fact.allowed_a_day()) {
            return None;
        }
        let finding = Finding::new(Fact::Directive(DirectiveFact::CrawlSlowed(fact)));
        Some(finding.at(site.draft, line).on_host(site.label.clone()))
    }

    /// Returns the requests a day that a crawler made for URLs which the draft leaves open, unless the input has no
    /// dates or no user agents.
    ///
    /// A delay holds for each host by itself. Where hosts share the draft, the crawler is taken to give the busiest the
    /// same share of its requests as all crawlers do.
    fn daily_rate(&self, site: SiteId, crawler: &Crawler) -> Option<f64> {
        let is_attributed = self.counted_input().unattributed_requests() == 0 || self.plan.request.is_for_agents_only();
        let period = self.plan.traffic.metadata().period().filter(|_| self.unit.is_log())?;
        let mut all = self.figures.by_crawler.iter();
        let own = all.find(|(who, _)| who.site == site && self.plan.crawler(who.crawler).name == crawler.name);
        let requests = own.map_or(0, |(_, figures)| figures.all.sums.requests - figures.blocked.sums.requests);
        let by_host =
            self.hosts.iter().filter(|host| host.site == site).map(|host| self.amounts_on(host).all.sums.requests);
        let busiest = share(by_host.clone().max().unwrap_or(0), by_host.sum());
        (is_attributed || requests > 0).then(|| requests as f64 * busiest / period.days)
    }
}
