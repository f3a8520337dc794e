//! Tells from a tally what has gone wrong with some URLs: they get errors, they have stopped working, or they are spam.

use super::{Families, Tally};
use crate::base::day::Day;
use crate::base::wording::share;
use crate::finding::fact::{CrawlFact, SpamAnswer};
use crate::report::Trend;
use crate::url::names::FamilyKind;
use crate::waste::Statuses;

/// Errors are frequent from one of these counts of 5xx, 429 and 403 on, if they also have that share of the requests.
/// Every site has a few, as impostors are refused and as it is restarted. The second pair is for a small site's outage.
const FREQUENT_ERRORS: [(u64, f64); 2] = [(20, 0.05), (5, 0.5)];
/// Pages are lost if most of their latest requests, and at least this many, do not get them.
const LEAST_LOST: u64 = 5;
/// Pages count as lost only if this share of their earlier requests succeeded.
const WORKED_BEFORE: f64 = 0.8;
/// Spam is still served if one in this many of its latest requests succeeds.
const SERVED_ONE_IN: u64 = 10;

/// Returns whether so many errors in so many requests are more than every site has.
pub(crate) fn are_frequent_errors(errors: u64, requests: u64) -> bool {
    FREQUENT_ERRORS.iter().any(|&(least, least_share)| errors >= least && share(errors, requests) >= least_share)
}

/// Pages that used to work, and have not since some day.
pub(crate) struct LostPages {
    pub since: Day,
    /// The requests since then that did not get their page.
    pub requests: u64,
}

impl Families<'_> {
    /// Returns since when some pages have been lost, if they are. `lost_in` counts the answers that are no page.
    pub(crate) fn lost_pages(&self, tally: &Tally, lost_in: impl Fn(Statuses) -> u64) -> Option<LostPages> {
        let days = self.days.all();
        let has_mostly_worked = |day: &Day| {
            let on_day = tally.on_day(*day);
            2 * lost_in(on_day.statuses) < on_day.requests
        };
        let (before, since) = days.split_at(days.iter().rposition(has_mostly_worked)? + 1);
        let requests = lost_in(tally.on(since).statuses);
        let earlier = tally.on(before);
        let are_lost = requests >= LEAST_LOST && share(earlier.statuses.ok, earlier.requests) >= WORKED_BEFORE;
        Some(LostPages { since: *since.first().filter(|_| are_lost)?, requests })
    }

    /// Returns what is known of the spam. `spam` sums its families, and `names` lists them with the busiest first.
    pub(crate) fn spam_fact(&self, spam: &Tally, names: Vec<String>) -> CrawlFact {
        let lately = spam.on(self.days.last_days()).statuses;
        let lately = if lately.known() > 0 { lately } else { spam.statuses };
        let answer = match lately.dead_end() {
            _ if lately.known() == 0 => SpamAnswer::Unknown,
            _ if SERVED_ONE_IN * lately.ok > lately.known() => SpamAnswer::Served,
            Some(FamilyKind::NotFound) => SpamAnswer::Gone,
            Some(FamilyKind::Redirect) => SpamAnswer::Redirected,
            _ => SpamAnswer::Errors,
        };
        let blocked = self.tallies.iter().filter(|(key, _)| key.is_blocked_spam());
        CrawlFact::Spam {
            requests: spam.requests,
            all_requests: self.all.requests,
            urls: spam.urls,
            blocked_urls: blocked.map(|(_, tally)| tally.urls).sum(),
            landings: spam.landings,
            families: names,
            answer,
            has_ended: self.days.trend(|day| spam.on_day(day).requests) == Some(Trend::Ended),
        }
    }
}
