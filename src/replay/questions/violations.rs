//! Which crawlers requested what the baseline forbade, while it was live?

use crate::base::day::Day;
use crate::finding::Code;
use crate::project::{EvidenceBy, JudgedCrawl, JudgedUrl, Place, Plan, Question, SiteCrawler};
use crate::replay::ReplayOptions;
use crate::rules::robots::RuleId;
use crate::traffic::{Cell, HostId};

/// A rule of the baseline, and the crawler that disobeyed it on one host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ViolatedRule {
    pub who: SiteCrawler,
    pub baseline_rule: RuleId,
    pub host: HostId,
}

#[derive(Clone)]
pub(crate) struct Violations {
    /// The day on which the baseline went live, or why violations cannot be counted. `None` if they were not asked for.
    pub live_since: Option<Result<Day, &'static str>>,
    /// The URLs of each violation, counted by their requests.
    pub violated: EvidenceBy<ViolatedRule>,
}

impl Violations {
    pub(super) fn new(plan: &Plan, options: &ReplayOptions) -> Self {
        Self { live_since: options.live_since.map(|day| countable_since(plan, day)), violated: EvidenceBy::default() }
    }
}

impl Question for Violations {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        let Some(Ok(live_since)) = self.live_since else { return };
        let violated = url.crawls.iter().filter_map(|crawl| violation(url, crawl, live_since));
        self.violated.add(url, violated.filter(|_| !url.is_accepted_for(Code::Violations)));
    }

    fn merge(&mut self, other: Self) {
        self.violated.merge(other.violated);
    }
}

/// Returns `day` if the traffic can show violations of a baseline that went live then, and otherwise why it cannot.
fn countable_since(plan: &Plan, day: Day) -> Result<Day, &'static str> {
    let is_replayed_as_itself = |client| plan.role(client).is_own && plan.place_of(client) == Place::Replayed;
    if !plan.traffic.clients().keys().any(is_replayed_as_itself) {
        return Err("no request is judged as its own crawler's");
    }
    let period = plan.traffic.metadata().period().ok_or("the log has no dates")?;
    if period.last <= day.plus(1) {
        return Err("the log ends before the second day after the live file was put in place");
    }
    Ok(day)
}

fn violation(url: &JudgedUrl, crawl: &JudgedCrawl, live_since: Day) -> Option<(ViolatedRule, u64)> {
    if !crawl.ruling.was_blocked {
        return None;
    }
    let first_day = url.plan.crawler(crawl.ruling.who.crawler).has_file_from(live_since);
    let was_bound = |cell: &&Cell| url.plan.role(cell.client()).is_own && cell.day() >= Some(first_day);
    let requests: u64 = url.cells_of(crawl).filter(was_bound).map(|cell| cell.sums.requests).sum();
    let violation = ViolatedRule { who: crawl.ruling.who, baseline_rule: crawl.ruling.baseline_rule?, host: url.host };
    (requests > 0).then_some((violation, requests))
}
