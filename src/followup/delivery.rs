//! Judges whether crawlers could get the file after the deploy, and whether it was the new one.

use std::collections::BTreeSet;

use super::hosts::FollowedHost;
use super::shipped::{comparable, length};
use crate::base::day::Day;
use crate::crawler::{MAIN_SEARCH_CRAWLERS, Obedience};
use crate::finding::fact::FollowupFact;
use crate::project::{Fetches, by_name};
use crate::report::{Arrival, FollowedCrawler, Outcome};

/// Once the file has been served, it takes this many bad answers at the end of the log to show that it no longer is.
const LEAST_BAD_ANSWERS: u64 = 3;

/// What the statuses of crawlers' fetches show, from the day of the deploy on.
pub(super) struct Delivery {
    pub fetches: Fetches,
    /// The fault at the end of the log, if any: `Missing` or `Failing`.
    fault: Option<Arrival>,
    /// Whether crawlers asked, and none got the new file.
    pub never_served: bool,
    /// The days on which there was no file, or the old one again.
    days_without: BTreeSet<Day>,
    pub facts: Vec<FollowupFact>,
}

impl Delivery {
    pub(super) fn of(host: &FollowedHost) -> Self {
        let serving = &host.serving;
        let shipped = host.shipped.day;
        // Where the deploy brought the first file, the hours before it had none.
        let had_none = serving.of_crawlers.range(..shipped).next_back().is_some_and(|(_, day)| day.show_no_file());
        let is_wanted = |day: Day, fetches: &Fetches| !(had_none && day == shipped && fetches.show_no_file());
        let since = serving.of_crawlers.range(shipped..).map(|(day, fetches)| (*day, *fetches));
        let days: Vec<(Day, Fetches)> = since.filter(|(day, fetches)| is_wanted(*day, fetches)).collect();
        let fetches: Fetches = days.iter().map(|(_, fetches)| *fetches).sum();

        let unserved = &days[days.iter().rposition(|(_, fetches)| fetches.served > 0).map_or(0, |last| last + 1)..];
        let at_end: Fetches = unserved.iter().map(|(_, fetches)| *fetches).sum();
        let is_lasting = fetches.served == 0 || at_end.refused + at_end.failed >= LEAST_BAD_ANSWERS;
        let mut delivery =
            Self { fetches, fault: None, never_served: false, days_without: BTreeSet::new(), facts: Vec::new() };
        if is_lasting && at_end.were_turned_away() {
            delivery.fault = Some(if at_end.refused >= at_end.failed { Arrival::Missing } else { Arrival::Failing });
        }

        let was_served = days.iter().any(|(day, fetches)| *day > shipped && fetches.served > 0)
            || serving.by_crawler.keys().any(|&crawler| serving.got_a_new_size(crawler, shipped, shipped));
        delivery.never_served = delivery.fault.is_some() && !was_served;

        let mut missing_from = None;
        if delivery.fault == Some(Arrival::Missing) {
            missing_from = unserved.iter().find(|(_, fetches)| fetches.refused > 0).map(|(day, _)| *day);
            delivery.facts.extend(missing_from.map(|day| FollowupFact::MissingSince { day, refused: at_end.refused }));
        }
        let is_mended = |day: Day| missing_from.is_none_or(|from| day < from);
        let had_404 = |(day, fetches): &&(Day, Fetches)| fetches.show_no_file() && serving.days_with_404.contains(day);
        let gaps: Vec<Day> = days.iter().filter(had_404).map(|(day, _)| *day).filter(|&day| is_mended(day)).collect();
        delivery.days_without.extend(&gaps);
        if !delivery.never_served {
            delivery.days_without.extend(host.days.iter().map(|logged| logged.day).filter(|&day| !is_mended(day)));
        }
        if let Some(from) = host.shipped.rolled_back {
            delivery.days_without.extend(host.days.iter().map(|logged| logged.day).filter(|&day| day >= from));
        }
        if !gaps.is_empty() {
            delivery.facts.push(FollowupFact::MissingOn { days: gaps });
        }
        if delivery.fault.is_none() {
            delivery.facts.extend(refusals(host));
        }
        delivery.facts.extend(delivery.failures(host, &days));
        delivery
    }

    /// Returns false for a day without the file, and for the next, as crawlers keep that answer for a day.
    pub(super) fn binds_on(&self, day: Day) -> bool {
        self.days_without.range(..=day).next_back().is_none_or(|without| day > without.plus(1))
    }

    fn failures(&self, host: &FollowedHost, days: &[(Day, Fetches)]) -> Option<FollowupFact> {
        let crawlers = host.serving.by_crawler.keys().map(|&crawler| {
            (&host.plan.crawler(crawler).name, host.serving.fetches_of(crawler, host.shipped.day).failed)
        });
        (self.fetches.failed > 0).then(|| FollowupFact::Failures {
            failed: self.fetches.failed,
            fetches: self.fetches.all(),
            crawlers: by_name(crawlers),
            days: days.iter().filter(|(_, fetches)| fetches.failed > 0).map(|(day, _)| *day).collect(),
            goes_on: self.fault == Some(Arrival::Failing),
            are_rare: self.fetches.rarely_fail(),
        })
    }

    /// Weighs the served size and what crawlers did, and adds any doubt to the facts.
    pub(super) fn arrival(&mut self, host: &FollowedHost, crawlers: &[FollowedCrawler]) -> Arrival {
        let shipped = &host.shipped;
        let old = length(&comparable(host.baseline(), host.site.draft));
        let new = length(host.site.draft);
        let mut days: Vec<Day> = shipped.other_changes.iter().copied().chain(shipped.arrived_late).collect();
        days.sort();
        if !days.is_empty() {
            self.facts.push(FollowupFact::OtherChanges { days, shipped: shipped.day });
        }
        if let Some(fault) = self.fault {
            return fault;
        }
        if let Some(day) = shipped.rolled_back {
            self.facts.push(FollowupFact::RolledBack { day });
            return Arrival::RolledBack;
        }
        if shipped.sizes == Some((new, old)) {
            self.facts.push(FollowupFact::Swapped);
            return Arrival::Served;
        }
        let with = |outcome| crawlers.iter().filter(move |row| row.outcome == outcome);
        let ignoring = with(Outcome::Ignored).filter(|row| row.obedience != Obedience::Ignores).count() as u64;
        let is_ignored_by_main = with(Outcome::Ignored).any(|row| MAIN_SEARCH_CRAWLERS.contains(&row.crawler.as_str()));
        let is_widely_ignored = ignoring > 1 || is_ignored_by_main;
        let size_shows_it = shipped.sizes.is_some_and(|(before, after)| {
            let has_only_gone = before > 0 && after == 0 && !host.site.draft.rules().is_empty();
            after == new || !(has_only_gone || is_widely_ignored)
        });
        if size_shows_it || with(Outcome::Obeyed).next().is_some() {
            return Arrival::Arrived;
        }

        let sizes = &host.serving.sizes;
        let has_same_size = old != new
            && shipped.sizes.is_none()
            && sizes.are_the_same_around(shipped.day)
            && !sizes.has_after(shipped.day, new);
        if has_same_size && sizes.has_after(shipped.day, old) {
            self.facts.push(FollowupFact::OldFileServed { bytes: old });
            return Arrival::Unchanged;
        }
        if has_same_size || is_widely_ignored {
            self.facts.push(FollowupFact::NoSignOfChange { ignoring, has_same_size });
        }
        if self.fetches.served > 0 { Arrival::Served } else { Arrival::Unknown }
    }
}

/// Names the main search crawlers that got only 4xx after the day of the deploy, or many since they last had the file.
fn refusals(host: &FollowedHost) -> Option<FollowupFact> {
    let serving = &host.serving;
    let shipped = host.shipped.day;
    let refused = serving.by_crawler.keys().filter(|&&crawler| {
        let last_served = serving.days_served(crawler, shipped).last();
        let since = serving.fetches_of(crawler, last_served.unwrap_or(shipped).plus(1));
        since.show_no_file() && (last_served.is_none() || since.refused >= LEAST_BAD_ANSWERS)
    });
    let names = refused.map(|&crawler| host.plan.crawler(crawler).name.clone());
    let crawlers: Vec<String> = names.filter(|name| MAIN_SEARCH_CRAWLERS.contains(&name.as_str())).collect();
    (!crawlers.is_empty()).then_some(FollowupFact::RefusedTo { crawlers })
}
