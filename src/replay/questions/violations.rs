//! Who requested what the baseline forbade, while it was live?

use super::{JudgedUrl, Question};
use crate::day::Day;
use crate::error::{Error, Result};
use crate::finding::Code;
use crate::replay::evidence::EvidenceBy;
use crate::replay::judged_url::Crawl;
use crate::replay::{Plan, SiteCrawler};
use crate::robots::RuleId;
use crate::traffic::{Cell, Dates};

/// Crawlers keep a robots.txt for a day, so only the second day after it went live is sure to be under it.
const DAYS_OF_GRACE: i32 = 2;

/// A rule of the baseline, and who went against it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Violated {
    pub who: SiteCrawler,
    pub baseline_rule: RuleId,
}

#[derive(Clone)]
pub(crate) struct Violations {
    /// `None` if violations are not counted.
    pub live_since: Option<Day>,
    /// The counts are requests.
    pub violated: EvidenceBy<Violated>,
}

impl Question for Violations {
    fn new(plan: &Plan) -> Result<Self> {
        if plan.options.live_since.is_some() && plan.traffic.dates() == Dates::None {
            return Err(Error::Options(
                "`live_since` needs the day of each request, and this traffic was read with `Dates::None`; read it \
                 with `Dates::OfBots`"
                    .into(),
            ));
        }
        // With all traffic, no request is a crawler's own, and to find no violation would mean nothing.
        let live_since = if plan.options.all_traffic { None } else { plan.options.live_since };
        Ok(Self { live_since, violated: EvidenceBy::default() })
    }

    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        let Some(live_since) = self.live_since else { return };
        let violated = url.crawls.iter().filter_map(|crawl| violation(url, crawl, live_since));
        self.violated.add(url, violated.filter(|_| !url.is_accepted_for(Code::Violations)));
    }

    fn merge(&mut self, other: Self) {
        self.violated.merge(other.violated);
    }
}

fn violation(url: &JudgedUrl, crawl: &Crawl, live_since: Day) -> Option<(Violated, u64)> {
    if !crawl.ruling.was_blocked {
        return None;
    }
    let was_bound = |cell: &&Cell| {
        url.plan.role(cell.client()).is_own && cell.day().is_some_and(|day| day.days_since(live_since) >= DAYS_OF_GRACE)
    };
    let requests: u64 = url.cells_of(crawl).filter(was_bound).map(|cell| cell.sums.requests).sum();
    let violation = Violated { who: crawl.ruling.who, baseline_rule: crawl.ruling.baseline_rule? };
    (requests > 0).then_some((violation, requests))
}
