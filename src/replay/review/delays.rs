//! Sets each `Crawl-delay` that is new or longer against the rate at which the crawler comes in the log.

use super::Review;
use crate::base::wording::share;
use crate::crawler::{Crawler, Purpose};
use crate::finding::fact::{CrawlSlowed, DirectiveFact};
use crate::finding::{Code, Fact, Finding};
use crate::project::SiteId;

const SECONDS_A_DAY: f64 = 86_400.0;

impl Review<'_, '_> {
    /// Adds a finding for each crawler that a delay holds back. It takes the place of the notes on that line.
    pub(super) fn weigh_delays(&self, findings: &mut Vec<Finding>) {
        for (id, site) in self.plan.sites().iter_enumerated() {
            let catalogue = &self.plan.request.catalogue;
            let crawlers: Vec<&Crawler> = if self.plan.request.is_for_agents_only() {
                self.plan.agents().iter().map(|&agent| self.plan.crawler(agent)).collect()
            } else {
                catalogue.crawlers().iter().collect()
            };
            for crawler in crawlers
                .into_iter()
                .filter(|crawler| crawler.crawl_delay != Some(false) && !crawler.ignores_robots_txt())
            {
                let Some((seconds, line)) = site.draft.crawl_delay(crawler) else { continue };
                let before = site.baseline.and_then(|baseline| baseline.crawl_delay(crawler));
                if seconds <= before.map_or(0.0, |(seconds, _)| seconds) {
                    continue;
                }
                let allowed_a_day = SECONDS_A_DAY / seconds;
                let made_a_day = self.daily_rate(id, crawler);
                let is_main = catalogue.main_search_crawlers().any(|main| main.name == crawler.name);
                if made_a_day.map_or(is_main, |made| made > allowed_a_day) {
                    let sends_visits = matches!(crawler.purpose, Purpose::Search | Purpose::AiSearch);
                    let is_known_to_wait = crawler.crawl_delay.is_some();
                    let fact = CrawlSlowed {
                        crawler: crawler.name.clone(),
                        seconds,
                        allowed_a_day,
                        made_a_day,
                        sends_visits,
                        is_known_to_wait,
                    };
                    let finding = Finding::new(Fact::Directive(DirectiveFact::CrawlSlowed(fact)));
                    let finding = finding.at(site.draft, line).on_host(site.label.clone());
                    findings.retain(|other| {
                        let is_on_the_line =
                            (&other.host, &other.file, other.line) == (&finding.host, &finding.file, finding.line);
                        !(is_on_the_line && matches!(other.code, Code::CrawlDelay | Code::DirectiveChanged))
                    });
                    findings.push(finding);
                }
            }
        }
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
