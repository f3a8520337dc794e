//! Sums up how one host answered each crawler's requests for `/robots.txt`.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::fetch_log::LoggedFetches;
use crate::base::day::Day;
use crate::base::sorted::SortedMap;
use crate::finding::fact::FollowupFact;
use crate::project::{CrawlerId, Fetches, Plan, by_name};
use crate::traffic::{ServedFile, StatusClass};

/// Once the file has been served, it takes this many bad answers at the end of the log to show that it no longer is.
pub(super) const LEAST_BAD_ANSWERS: u64 = 3;

pub(super) type FetchesByDay = BTreeMap<Day, Fetches>;

#[derive(Default)]
pub(super) struct Serving {
    /// The fetches of each crawler that is followed.
    pub by_crawler: SortedMap<CrawlerId, FetchesByDay>,
    /// The fetches of all crawlers, followed or not.
    pub of_crawlers: FetchesByDay,
    /// The days on which a crawler got 404 or 410, which unlike 403 is not meant for it alone.
    pub days_with_404: BTreeSet<Day>,
    files_got: HashMap<(CrawlerId, Day), Vec<ServedFile>>,
}

impl Serving {
    /// Sums the fetches. With `is_404_fine`, a 404 counts as served, as for a site that wants no rules.
    pub(super) fn new(plan: &Plan, log: &[LoggedFetches], is_404_fine: bool) -> Self {
        let mut serving = Self::default();
        for &LoggedFetches { day, cell } in log {
            let status = match cell.status() {
                StatusClass::Gone if is_404_fine => StatusClass::Ok,
                status => status,
            };
            for &crawler in plan.senders(cell.client()) {
                serving.by_crawler.entry(crawler).or_default().entry(day).or_default().add(status, cell.sums.requests);
                let file = cell.served_file().filter(|_| status != StatusClass::Gone);
                serving.files_got.entry((crawler, day)).or_default().extend(file);
            }
            serving.of_crawlers.entry(day).or_default().add(status, cell.sums.requests);
            serving.days_with_404.extend((status == StatusClass::Gone).then_some(day));
        }
        serving
    }

    fn days_of(&self, crawler: CrawlerId, from: Day) -> impl Iterator<Item = (&Day, &Fetches)> {
        self.by_crawler.get(&crawler).into_iter().flat_map(move |own| own.range(from..))
    }

    pub(super) fn days_served(&self, crawler: CrawlerId, from: Day) -> impl Iterator<Item = Day> {
        self.days_of(crawler, from).filter(|(_, fetches)| fetches.served > 0).map(|(day, _)| *day)
    }

    pub(super) fn fetches_of(&self, crawler: CrawlerId, from: Day) -> Fetches {
        self.days_of(crawler, from).map(|(_, fetches)| *fetches).sum()
    }

    /// Returns what a crawler was served on a day, as far as the log shows it. A 304 adds nothing.
    pub(super) fn files_got(&self, crawler: CrawlerId, day: Day) -> &[ServedFile] {
        self.files_got.get(&(crawler, day)).map_or(&[], Vec::as_slice)
    }

    /// Returns whether a crawler got only 4xx on `day` or the day before, which told it that there are no rules.
    pub(super) fn told_of_no_file(&self, crawler: CrawlerId, day: Day) -> bool {
        let earlier = self.by_crawler.get(&crawler).into_iter().flat_map(|own| own.range(..=day).rev());
        earlier.take_while(|(asked, _)| day <= asked.plus(1)).any(|(_, fetches)| fetches.show_no_file())
    }

    /// Returns the fetches from a day on that got 5xx or 429, if there are any. `goes_on` says that the log ends so.
    pub(super) fn failures(&self, plan: &Plan, from: Day, goes_on: bool) -> Option<FollowupFact> {
        let days = || self.of_crawlers.range(from..);
        let all: Fetches = days().map(|(_, fetches)| *fetches).sum();
        let crawlers = self.by_crawler.keys().map(|&id| (&plan.crawler(id).name, self.fetches_of(id, from).failed));
        (all.failed > 0).then(|| FollowupFact::Failures {
            failed: all.failed,
            fetches: all.all(),
            crawlers: by_name(crawlers),
            days: days().filter(|(_, fetches)| fetches.failed > 0).map(|(day, _)| *day).collect(),
            goes_on,
            are_rare: all.rarely_fail(),
        })
    }

    /// Names the main search crawlers that got only 4xx after the day `from`, or many since they last had the file.
    pub(super) fn refusals(&self, plan: &Plan, from: Day) -> Option<FollowupFact> {
        let refused = self.by_crawler.keys().filter(|&&crawler| {
            let last_served = self.days_served(crawler, from).last();
            let since = self.fetches_of(crawler, last_served.unwrap_or(from).plus(1));
            since.show_no_file() && (last_served.is_none() || since.refused >= LEAST_BAD_ANSWERS)
        });
        let main = refused.map(|&crawler| plan.crawler(crawler)).filter(|crawler| crawler.is_main_search_crawler());
        let crawlers: Vec<String> = main.map(|crawler| crawler.name.clone()).collect();
        (!crawlers.is_empty()).then_some(FollowupFact::RefusedTo { crawlers })
    }
}
