//! Compares each crawler's requests for the newly blocked URLs with what its other requests predict.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::calendar::{self, DailyCounts, LoggedDays};
use super::delivery::Delivery;
use super::figure;
use super::history::DeployEffect;
use super::hosts::{FollowedHost, held_from};
use crate::crawler::Crawler;
use crate::finding::fact::FollowupFact;
use crate::finding::{Fact, Finding};
use crate::project::CrawlerId;
use crate::report::{CrawlDay, FollowedCrawler, FollowedRule, Outcome};
use crate::rules::robots::RuleId;

/// With fewer requests expected, there is no outcome.
const LEAST_EXPECTED: f64 = 10.0;
/// The share of the expected requests up to which a crawler has obeyed, and that from which it has ignored the file.
const OBEYED: f64 = 0.05;
const IGNORED: f64 = 2.0 / 3.0;
/// The other URLs are a control if they had this many requests, or more than one for this many to the blocked ones.
const LEAST_CONTROL: u64 = 10;

/// One crawler's requests on one host.
pub(super) struct CrawlerComparison<'h, 'a> {
    pub host: &'h FollowedHost<'h, 'a>,
    pub id: CrawlerId,
    pub crawler: &'h Crawler,
    /// The days on which the crawler is held to the new file.
    pub after: LoggedDays,
    blocked: DailyCounts,
    other: DailyCounts,
    /// The factor from the requests before the deploy to those expected in `after`, if that has any day.
    scale: Option<f64>,
    /// An outcome that holds for all URLs, whatever the crawler requested.
    pub excuse: Option<Outcome>,
}

/// Returns each crawler that came, with the most requests for newly blocked URLs first.
pub(super) fn follow<'h, 'a>(host: &'h FollowedHost<'h, 'a>, delivery: &Delivery) -> Vec<CrawlerComparison<'h, 'a>> {
    let came: BTreeSet<&CrawlerId> = host.history.requests.keys().chain(host.serving.by_crawler.keys()).collect();
    let mut all: Vec<CrawlerComparison> =
        came.into_iter().map(|&id| CrawlerComparison::new(host, id, delivery)).collect();
    all.sort_by_key(|one| {
        (Reverse(host.days.sum(&one.blocked)), Reverse(host.days.sum(&one.other)), &one.crawler.name)
    });
    all
}

/// Returns whether a crawler disobeyed. Nothing is expected of a newcomer, but it can still go where it must not.
pub(super) fn is_offender(row: &FollowedCrawler) -> bool {
    match row.outcome {
        Outcome::Ignored | Outcome::Partly => true,
        Outcome::TooFew => row.observed.is_some_and(|requests| requests as f64 >= LEAST_EXPECTED),
        Outcome::Obeyed | Outcome::Absent | Outcome::NotServed => false,
    }
}

impl<'h, 'a> CrawlerComparison<'h, 'a> {
    fn new(host: &'h FollowedHost<'h, 'a>, id: CrawlerId, delivery: &Delivery) -> Self {
        let before = &host.before;
        let history = &host.history;
        let blocked = history.requests_where(id, |effect| matches!(effect, DeployEffect::NewlyBlocked(_)));
        let other = history.requests_where(id, |effect| !matches!(effect, DeployEffect::NewlyBlocked(_)));
        let is_open = |effect| !matches!(effect, DeployEffect::NewlyBlocked(_) | DeployEffect::StillBlocked);
        let open = before.sum(&history.requests_where(id, is_open));
        // If the file blocks all that a crawler used to fetch, its earlier rate is all there is to go by.
        let has_control = open >= LEAST_CONTROL || open * LEAST_CONTROL > before.sum(&blocked);

        let first_day = held_from(&host.serving, id, &host.shipped);
        // A crawler that never got the file keeps its days, to show what it did without it.
        let is_turned_away = host.serving.turned_away(id, host.shipped.day);
        let binds_on = |day| delivery.binds_on(day) && (is_turned_away || !host.serving.told_of_no_file(id, day));
        let after = host.days.only(|day| day >= first_day && binds_on(day));
        let scale = after.span().map(|_| {
            if has_control {
                after.sum(&other) as f64 / before.sum(&other) as f64
            } else {
                after.length() / before.length()
            }
        });

        let all = calendar::together([&blocked, &other]);
        let would_have_come = before.sum(&all) as f64 * after.length() / before.length() >= LEAST_EXPECTED;
        // To stay away is how a crawler obeys a file that shuts it out.
        let was_sent_away = !has_control && host.serving.fetches_of(id, host.shipped.day).served > 0;
        let excuse = if is_turned_away {
            Some(Outcome::NotServed)
        } else if would_have_come && after.sum(&all) == 0 && !was_sent_away {
            Some(Outcome::Absent)
        } else {
            delivery.never_served.then_some(Outcome::NotServed)
        };
        Self { host, id, crawler: host.plan.crawler(id), after, blocked, other, scale, excuse }
    }

    fn expected(&self, blocked: &DailyCounts) -> Option<f64> {
        Some(self.host.before.sum(blocked) as f64 * self.scale?)
    }

    fn observed(&self, blocked: &DailyCounts) -> Option<u64> {
        self.scale.map(|_| self.after.sum(blocked))
    }

    fn share_left(&self, blocked: &DailyCounts) -> Option<f64> {
        let expected = self.expected(blocked).filter(|&expected| expected >= LEAST_EXPECTED)?;
        Some(self.after.sum(blocked) as f64 / expected)
    }

    fn outcome(&self, blocked: &DailyCounts) -> Outcome {
        self.excuse.unwrap_or(match self.share_left(blocked) {
            None => Outcome::TooFew,
            Some(..=OBEYED) => Outcome::Obeyed,
            Some(IGNORED..) => Outcome::Ignored,
            Some(_) => Outcome::Partly,
        })
    }

    pub(super) fn row(&self) -> FollowedCrawler {
        let host = self.host;
        let opened = host.history.requests_where(self.id, |effect| effect == DeployEffect::Opened);
        FollowedCrawler {
            host: host.label.clone(),
            crawler: self.crawler.name.clone(),
            outcome: self.outcome(&self.blocked),
            first_fetch: host.serving.days_served(self.id, host.shipped.day).next(),
            counted_from: Some(held_from(&host.serving, self.id, &host.shipped)),
            blocked_per_day_before: host.before.per_day(&self.blocked).map(figure),
            blocked_per_day_after: self.after.per_day(&self.blocked).map(figure),
            other_per_day_before: host.before.per_day(&self.other).map(figure),
            other_per_day_after: self.after.per_day(&self.other).map(figure),
            expected: self.expected(&self.blocked).map(figure),
            observed: self.observed(&self.blocked),
            share_left: self.share_left(&self.blocked).map(figure),
            last_blocked_request: self.blocked.keys().next_back().copied(),
            opened_per_day_before: host.before.per_day(&opened).map(figure),
            opened_per_day_after: self.after.per_day(&opened).map(figure),
            verified: host.verified.contains(&self.id),
            purpose: self.crawler.purpose,
            obedience: self.crawler.obedience,
        }
    }

    fn by_rule(&self) -> impl Iterator<Item = (RuleId, &'h DailyCounts)> + use<'h> {
        let own = self.host.history.requests.get(&self.id).into_iter().flatten();
        own.filter_map(
            |(effect, daily)| if let DeployEffect::NewlyBlocked(rule) = *effect { Some((rule, daily)) } else { None },
        )
    }

    pub(super) fn rule_rows(&self) -> impl Iterator<Item = FollowedRule> {
        self.by_rule().map(|(rule, blocked)| {
            let host = self.host;
            let rule = &host.site.draft.rules[rule];
            let predicted = host.before.sum(blocked);
            let before = predicted as f64 / host.before.length();
            let after = self.after.per_day(blocked);
            FollowedRule {
                host: host.label.clone(),
                line: rule.line,
                rule: rule.text.clone(),
                crawler: self.crawler.name.clone(),
                outcome: self.outcome(blocked),
                predicted,
                predicted_saved_per_day: figure(before),
                observed_saved_per_day: after.map(|after| figure(before - after)),
                blocked_per_day_after: after.map(figure),
                expected: self.expected(blocked).map(figure),
                observed: self.observed(blocked),
            }
        })
    }

    pub(super) fn day_rows(&self) -> impl Iterator<Item = CrawlDay> {
        let fetches = self.host.serving.by_crawler.get(&self.id);
        let rows = self.host.days.iter().map(move |logged| CrawlDay {
            host: self.host.label.clone(),
            crawler: self.crawler.name.clone(),
            day: Some(logged.day),
            blocked: calendar::on(&self.blocked, logged.day),
            other: calendar::on(&self.other, logged.day),
            fetches: fetches.and_then(|own| own.get(&logged.day)).map_or(0, |fetches| fetches.served),
        });
        rows.filter(|row| row.blocked + row.other + row.fetches > 0)
    }

    pub(super) fn offence(&self, row: &FollowedCrawler) -> Option<Finding> {
        if !is_offender(row) {
            return None;
        }
        let days = self.after.only(|day| self.blocked.contains_key(&day)).span()?;
        let fact = FollowupFact::Disobeyed {
            crawler: self.crawler.name.clone(),
            requests: row.observed?,
            expected: row.share_left.and(self.expected(&self.blocked)).map(|count| count.round() as u64),
            since: *days.start(),
            last: *days.end(),
            has_fetched: row.first_fetch.is_some(),
            is_verified: row.verified,
            says_so: self.crawler.ignores_robots_txt(),
        };
        let file = self.host.site.draft;
        let top = self.host.history.forbidden.get(&self.id).map(|urls| urls.top(false)).unwrap_or_default();
        let finding = Finding::new(Fact::Followup(fact)).with_examples(top.into_iter().take(3).map(|url| url.name));
        let broken: Vec<_> = self.by_rule().filter(|(_, blocked)| self.after.sum(blocked) > 0).collect();
        Some(match broken[..] {
            [(rule, _)] => finding.at(file, file.rules[rule].line),
            _ => finding.in_file(file),
        })
    }
}
