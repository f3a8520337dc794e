//! Holds the requests and visits of each day, split by what a deploy did to their URLs.

mod walk;

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::base::day::Day;
use crate::base::id::TiVec;
use crate::base::sort::CollectSorted;
use crate::base::sorted::SortedMap;
use crate::followup::calendar::{DailyCounts, together};
use crate::project::{CrawlerId, Evidence, MaskedValues, RequestCounts};
use crate::rules::robots::RuleId;
use crate::traffic::{HostId, ShownPath, Visit};

/// What a deploy did to some URLs, for one crawler.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum DeployEffect {
    NewlyBlocked(RuleId),
    Opened,
    StillBlocked,
    /// Both files allow the URLs, which have landings on some day of the traffic.
    OpenWithLandings,
    /// Both files allow the URLs, which have no landings.
    Open,
}

impl DeployEffect {
    /// Returns whether a rule newly blocks the URLs or, with `None`, whether any rule does.
    pub(super) fn is_blocked_by(self, rule: Option<RuleId>) -> bool {
        matches!(self, Self::NewlyBlocked(own) if rule.is_none_or(|rule| rule == own))
    }
}

/// The pages that one kind of visit goes to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct VisitedPages {
    pub kind: Visit,
    /// The rule that newly blocks the pages for the crawler that the visits depend on, or `None` for the rest of the
    /// site.
    pub blocked_by: Option<RuleId>,
}

/// The days that divide before from after on one host.
pub(super) struct CutoffDays {
    pub shipped: Day,
    /// For each crawler, the first day on which it is held to the new file.
    pub held_from: TiVec<CrawlerId, Day>,
}

pub(super) struct History {
    /// The hosts that have a file, and any dated request of a crawler or any visit.
    pub hosts: HashMap<HostId, HostHistory>,
    /// The busiest opened URLs that have been crawled since, in order.
    pub opened: Vec<OpenedUrl>,
    /// Crawlers' requests and visits that have no date, and so count on neither side.
    pub undated: u64,
    pub request_counts: RequestCounts,
    pub masked: MaskedValues,
}

#[derive(Default)]
pub(super) struct HostHistory {
    pub requests: SortedMap<CrawlerId, SortedMap<DeployEffect, DailyCounts>>,
    /// The part of `requests` that did not get 404 or 410.
    pub working: SortedMap<CrawlerId, SortedMap<DeployEffect, DailyCounts>>,
    pub visits: SortedMap<VisitedPages, DailyCounts>,
    /// The newly blocked URLs that each crawler requested once it was held to the file.
    pub forbidden: HashMap<CrawlerId, Evidence>,
    /// The newly blocked pages, with their visits before the deploy.
    pub pages: SortedMap<VisitedPages, Evidence>,
    /// The distinct opened URLs that have been crawled since.
    pub opened_urls: u64,
}

impl HostHistory {
    pub(super) fn requests_where(&self, crawler: CrawlerId, is_wanted: impl Fn(DeployEffect) -> bool) -> DailyCounts {
        sum_where(self.requests.get(&crawler), is_wanted)
    }

    pub(super) fn working_where(&self, crawler: CrawlerId, is_wanted: impl Fn(DeployEffect) -> bool) -> DailyCounts {
        sum_where(self.working.get(&crawler), is_wanted)
    }

    pub(super) fn visits_where(&self, is_wanted: impl Fn(VisitedPages) -> bool) -> DailyCounts {
        together(self.visits.iter().filter(|(pages, _)| is_wanted(**pages)).map(|(_, visits)| visits))
    }

    pub(super) fn days(&self) -> BTreeSet<Day> {
        let of_crawlers = self.requests.values().flat_map(SortedMap::values);
        of_crawlers.chain(self.visits.values()).flat_map(DailyCounts::keys).copied().collect_tree()
    }
}

fn sum_where(
    own: Option<&SortedMap<DeployEffect, DailyCounts>>,
    is_wanted: impl Fn(DeployEffect) -> bool,
) -> DailyCounts {
    together(own.into_iter().flatten().filter(|(effect, _)| is_wanted(**effect)).map(|(_, requests)| requests))
}

/// A URL that the deploy opened to some crawlers, which have come for it since.
#[derive(Clone)]
pub(super) struct OpenedUrl {
    pub host: HostId,
    pub path: ShownPath<'static>,
    /// The crawlers, busiest first, each with the old file's rule that kept it away.
    pub crawlers: Vec<(CrawlerId, RuleId)>,
    pub requests_before: u64,
    /// The requests from the day of the deploy on.
    pub requests: u64,
    pub first_day: Day,
}
