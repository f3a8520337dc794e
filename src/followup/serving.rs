//! Sums up how one host served its `/robots.txt`: to whom, on which days, and at what size.

use std::collections::{BTreeMap, BTreeSet};

use super::fetch_log::LoggedFetches;
use super::sizes::{BotFetches, Sizes};
use crate::base::day::Day;
use crate::project::{CrawlerId, Fetches, Place, Plan};
use crate::rules::robots::Robots;
use crate::traffic::{Client, StatusClass};

type FetchesByDay = BTreeMap<Day, Fetches>;

pub(super) struct Serving {
    pub sizes: Sizes,
    /// The fetches of each crawler that is followed.
    pub by_crawler: BTreeMap<CrawlerId, FetchesByDay>,
    /// The fetches of all crawlers, followed or not. What a firewall says to other bots is no fault.
    pub of_crawlers: FetchesByDay,
    /// The days on which a crawler got 404 or 410, which unlike 403 is not meant for it alone.
    pub days_with_404: BTreeSet<Day>,
    /// The days on which any bot asked.
    pub days: BTreeSet<Day>,
    sizes_got: BTreeMap<(CrawlerId, Day), Vec<u64>>,
    /// The first day on which any bot got each size.
    first_with_size: BTreeMap<u64, Day>,
}

impl Serving {
    pub(super) fn new(plan: &Plan, shipped: &Robots, log: &[LoggedFetches]) -> Self {
        let mut by_bot: BTreeMap<&Client, BotFetches> = BTreeMap::new();
        let mut by_crawler: BTreeMap<CrawlerId, FetchesByDay> = BTreeMap::new();
        let mut of_crawlers = FetchesByDay::new();
        let mut days_with_404 = BTreeSet::new();
        let mut sizes_got: BTreeMap<(CrawlerId, Day), Vec<u64>> = BTreeMap::new();
        let mut first_with_size = BTreeMap::new();
        for &LoggedFetches { client, day, status, sums } in log.iter().filter(|logged| logged.sums.requests > 0) {
            let size = matches!(status, StatusClass::Ok | StatusClass::Unknown).then_some(sums.bytes / sums.requests);
            if size.is_some() || status == StatusClass::Gone {
                let own = by_bot.entry(&plan.traffic.clients()[client]).or_default();
                *own.entry((day, size)).or_default() += sums.requests;
            }
            if let Some(size) = size {
                let first = first_with_size.entry(size).or_insert(day);
                *first = day.min(*first);
            }

            // To take the file away is one way to ship one with no rules.
            let status =
                if status == StatusClass::Gone && shipped.rules().is_empty() { StatusClass::Ok } else { status };
            for &crawler in plan.senders(client) {
                by_crawler.entry(crawler).or_default().entry(day).or_default().add(status, sums.requests);
                sizes_got.entry((crawler, day)).or_default().extend(size);
            }
            if matches!(plan.place_of(client), Place::Replayed | Place::Filtered) {
                of_crawlers.entry(day).or_default().add(status, sums.requests);
                days_with_404.extend((status == StatusClass::Gone).then_some(day));
            }
        }
        Self {
            sizes: Sizes::new(by_bot.into_values().collect()),
            by_crawler,
            of_crawlers,
            days_with_404,
            days: log.iter().map(|logged| logged.day).collect(),
            sizes_got,
            first_with_size,
        }
    }

    pub(super) fn days_served(&self, crawler: CrawlerId, from: Day) -> impl Iterator<Item = Day> {
        let later = self.by_crawler.get(&crawler).into_iter().flat_map(move |own| own.range(from..));
        later.filter(|(_, fetches)| fetches.served > 0).map(|(day, _)| *day)
    }

    /// Returns whether a crawler got, on `day`, a size that no bot had got before the deploy. A 304 has no size.
    pub(super) fn got_a_new_size(&self, crawler: CrawlerId, day: Day, shipped: Day) -> bool {
        let mut sizes = self.sizes_got.get(&(crawler, day)).into_iter().flatten();
        sizes.any(|size| *size > 0 && self.first_with_size[size] >= shipped)
    }

    /// Returns whether a crawler asked after the deploy, and never got the file. What it was served on the day of the
    /// deploy is taken for the old file, unless it had a new size.
    pub(super) fn turned_away(&self, crawler: CrawlerId, shipped: Day) -> bool {
        let only_later = self.fetches_of(crawler, shipped.plus(1)).were_turned_away();
        self.fetches_of(crawler, shipped).were_turned_away()
            || (only_later && !self.got_a_new_size(crawler, shipped, shipped))
    }

    /// Returns whether a crawler got only 4xx on `day` or the day before, which told it that there are no rules.
    pub(super) fn told_of_no_file(&self, crawler: CrawlerId, day: Day) -> bool {
        let earlier = self.by_crawler.get(&crawler).into_iter().flat_map(|own| own.range(..=day).rev());
        earlier.take_while(|(asked, _)| day <= asked.plus(1)).any(|(_, fetches)| fetches.show_no_file())
    }

    pub(super) fn fetches_of(&self, crawler: CrawlerId, from: Day) -> Fetches {
        self.by_crawler.get(&crawler).into_iter().flat_map(|own| own.range(from..)).map(|(_, fetches)| *fetches).sum()
    }
}
