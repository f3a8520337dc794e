//! Finds the pages that used to work, and that search crawlers no longer get.

use std::cmp::Reverse;

use super::counts::{CrawledBy, WeekCounts};
use crate::base::day::Day;
use crate::base::sort::StableSort;
use crate::base::wording::share;
use crate::families::{FamilyKey, Tally};
use crate::finding::fact::{LostAnswer, WeekFact};
use crate::followup::calendar::{LoggedDays, on, together};
use crate::url::names::FamilyKind;
use crate::waste::Statuses;

/// The home page and the sitemaps are always missed. Another family is from one of these shares on.
const LEAST_SHARE_OF_THE_VISITS: f64 = 0.01;
const LEAST_SHARE_OF_THE_CRAWL: f64 = 0.1;
/// It takes this many requests to show that a family is lost, and not just a few of its pages.
const LEAST_LOST: u64 = 10;
/// A family works if most of its requests in the earlier weeks succeeded, and at most this share got 404 or 410.
const USUAL_NOT_FOUND: f64 = 0.1;
/// In the families that work, 404s are many from this count on, if they also have that share of the requests.
const MANY_NOT_FOUND: (u64, f64) = (50, 0.2);

/// Returns the families that are lost as a whole, and then any rise of 404s in the others. `has_errors` says that
/// errors of the whole site are reported as going on, so that a family's own would repeat that.
pub(super) fn find(counts: &WeekCounts, has_errors: bool) -> Vec<WeekFact> {
    let mut lost: Vec<(FamilyKey, &Tally, WeekFact)> = Vec::new();
    for (&family, tally) in counts.families.tallies.iter().filter(|(family, tally)| is_missed(counts, **family, tally))
    {
        lost.extend(lost_family(counts, family, tally, has_errors).map(|fact| (family, tally, fact)));
    }
    lost.stable_sort_by_key(|(_, tally, _)| (Reverse(tally.landings), Reverse(tally.requests)));
    let others = counts.names.keys().copied().filter(|family| lost.iter().all(|(named, ..)| named != family));
    let not_found = many_not_found(counts, others);
    lost.into_iter().map(|(.., fact)| fact).chain(not_found).collect()
}

fn is_missed(counts: &WeekCounts, family: FamilyKey, tally: &Tally) -> bool {
    let all = &counts.families.all;
    let is_essential = counts.names[&family] == "/"
        || matches!(family, FamilyKey::Section(section) if section.kind == FamilyKind::Sitemap);
    let is_large = share(tally.landings, all.landings) >= LEAST_SHARE_OF_THE_VISITS
        || share(tally.requests, all.requests) >= LEAST_SHARE_OF_THE_CRAWL;
    (is_essential || is_large) && counts.is_own_and_open(family)
}

fn lost_family(counts: &WeekCounts, family: FamilyKey, tally: &Tally, has_errors: bool) -> Option<WeekFact> {
    let errors_in = |statuses: Statuses| if has_errors { 0 } else { statuses.errors() };
    let lost =
        counts.families.lost_pages(tally, |statuses| statuses.not_found + statuses.redirected + errors_in(statuses))?;
    // Pages that went in the last hours of one week show only in the next.
    let week_before = counts.weeks.earlier.first().and_then(LoggedDays::span);
    let first_day = week_before.map_or(counts.weeks.first_checked(), |days| *days.start());
    let days = counts.families.days.all();
    let statuses = tally.on(&days[days.partition_point(|&day| day < lost.since)..]).statuses;
    let answers = [
        (statuses.redirected, LostAnswer::Redirect),
        (statuses.not_found, LostAnswer::NotFound),
        (errors_in(statuses), LostAnswer::Error),
    ];
    let (_, answer) = answers.into_iter().max_by_key(|(requests, _)| *requests)?;
    (lost.since >= first_day && lost.requests / counts.per_seen() >= LEAST_LOST).then(|| WeekFact::PagesLost {
        family: counts.names[&family].clone(),
        since: lost.since,
        requests: lost.requests,
        answer,
        earns_visits: counts.earns_visits(family),
    })
}

/// Returns the 404s in those of some families that used to work, if they are many on one day, or in one of the
/// families over the whole week.
fn many_not_found(counts: &WeekCounts, families: impl Iterator<Item = FamilyKey>) -> Option<WeekFact> {
    let weeks = counts.weeks;
    let mut working = Vec::new();
    for family in families.filter(|&family| counts.is_own_and_open(family)) {
        let requests = counts.requests(CrawledBy::Search, Some(family));
        let not_found = counts.daily(CrawledBy::Search, Some(family), |own| own.statuses.not_found);
        let succeeded = counts.daily(CrawledBy::Search, Some(family), |own| own.statuses.ok);
        let earlier = |daily| weeks.earlier.iter().map(|week| week.sum(daily)).sum::<u64>();
        if 2 * earlier(&succeeded) > earlier(&requests)
            && share(earlier(&not_found), earlier(&requests)) <= USUAL_NOT_FOUND
        {
            working.push((family, requests, not_found));
        }
    }
    let requests = together(working.iter().map(|(_, requests, _)| requests));
    let not_found = together(working.iter().map(|(.., not_found)| not_found));
    let are_many =
        |part: u64, whole: u64| part / counts.per_seen() >= MANY_NOT_FOUND.0 && share(part, whole) >= MANY_NOT_FOUND.1;
    let checked = weeks.checked.iter().map(|logged| logged.day);
    let days: Vec<Day> = checked.filter(|&day| are_many(on(&not_found, day), on(&requests, day))).collect();
    let (worst, ..) = working.iter().max_by_key(|(.., not_found)| weeks.checked.sum(not_found))?;
    let has_many =
        |(_, requests, not_found): &(_, _, _)| are_many(weeks.checked.sum(not_found), weeks.checked.sum(requests));
    let requests = weeks.checked.sum(&not_found);
    (!days.is_empty() || working.iter().any(has_many)).then(|| WeekFact::ManyNotFound {
        requests,
        days,
        family: counts.names[worst].clone(),
    })
}
