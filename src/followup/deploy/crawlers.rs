//! Compares each crawler's requests for the newly blocked URLs with what its other requests predict.

use std::cmp::Reverse;

use super::delivery::Delivery;
use super::history::DeployEffect;
use super::hosts::FollowedHost;
use crate::base::day::Day;
use crate::base::sort::{CollectSorted, StableSort};
use crate::crawler::Crawler;
use crate::finding::fact::FollowupFact;
use crate::finding::{Fact, Finding};
use crate::followup::calendar::{self, DailyCounts, LoggedDays};
use crate::followup::figure;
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
/// Requests had ended by themselves if this many days before the deploy show what would otherwise pass for obedience.
const LAST_DAYS: f64 = 3.0;

/// One crawler's requests on one host.
pub(super) struct CrawlerComparison<'h, 'a> {
    pub host: &'h FollowedHost<'h, 'a>,
    pub id: CrawlerId,
    pub crawler: &'h Crawler,
    /// The days on which the crawler is held to the new file.
    pub after: LoggedDays,
    blocked: DailyCounts,
    other: DailyCounts,
    /// The requests for other working URLs, if there are enough to predict those for the blocked ones by.
    control: Option<DailyCounts>,
    first_day: Day,
    /// An outcome that holds for all URLs, whatever the crawler requested.
    pub excuse: Option<Outcome>,
}

/// Returns each crawler that came, with the most requests for newly blocked URLs first.
pub(super) fn follow<'h, 'a>(host: &'h FollowedHost<'h, 'a>, delivery: &Delivery) -> Vec<CrawlerComparison<'h, 'a>> {
    let came = host.history.requests.keys().chain(host.serving.by_crawler.keys()).sorted_distinct();
    let mut all: Vec<CrawlerComparison> =
        came.into_iter().map(|&id| CrawlerComparison::judged(host, id, delivery)).collect();
    all.stable_sort_by_key(|one| {
        (Reverse(host.days.sum(&one.blocked)), Reverse(host.days.sum(&one.other)), &one.crawler.name)
    });
    all
}

/// Returns whether a crawler disobeyed. Nothing is expected of a newcomer, but it can still go where it must not.
fn is_offender(row: &FollowedCrawler) -> bool {
    match row.outcome {
        Outcome::Ignored | Outcome::Partly => true,
        Outcome::TooFew => row.observed.is_some_and(|requests| requests as f64 >= LEAST_EXPECTED),
        Outcome::Obeyed | Outcome::Absent | Outcome::NotServed | Outcome::TooEarly | Outcome::Unknown => false,
    }
}

impl<'h, 'a> CrawlerComparison<'h, 'a> {
    /// Compares a crawler's requests. One that may keep its copy for longer can be praised early, and not blamed.
    fn judged(host: &'h FollowedHost<'h, 'a>, id: CrawlerId, delivery: &Delivery) -> Self {
        let held_from = host.held_from(id);
        let after_its_fetch = host.first_fetch(id).map(|day| day.plus(1)).filter(|&day| day < held_from);
        let early = after_its_fetch.map(|day| Self::new(host, id, delivery, day));
        early
            .filter(|early| early.outcome(None) == Outcome::Obeyed)
            .unwrap_or_else(|| Self::new(host, id, delivery, held_from))
    }

    fn new(host: &'h FollowedHost<'h, 'a>, id: CrawlerId, delivery: &Delivery, first_day: Day) -> Self {
        let before = &host.before;
        let history = &host.history;
        let blocked = history.requests_where(id, |effect| effect.is_blocked_by(None));
        let other = history.requests_where(id, |effect| !effect.is_blocked_by(None));
        let is_open = |effect| !matches!(effect, DeployEffect::NewlyBlocked(_) | DeployEffect::StillBlocked);
        let open = before.sum(&history.working_where(id, is_open));
        // If the file blocks all that a crawler used to fetch, its earlier rate is all there is to go by.
        let has_control = open >= LEAST_CONTROL || open * LEAST_CONTROL > before.sum(&blocked);
        let control = has_control.then(|| history.working_where(id, |effect| !effect.is_blocked_by(None)));

        let has_fetched = host.first_fetch(id).is_some();
        // A crawler that never got the file keeps its days, to show what it did without it.
        let is_turned_away = !has_fetched
            && [host.shipped.day, host.shipped.day.plus(1)]
                .iter()
                .any(|&day| host.serving.fetches_of(id, day).were_turned_away());
        let binds_on = |day| delivery.binds_on(day) && (is_turned_away || !host.serving.told_of_no_file(id, day));
        let after = host.days.only(|day| day >= first_day && binds_on(day));

        let all = calendar::together([&blocked, &other]);
        let would_have_come = before.sum(&all) as f64 * after.length() / before.length() >= LEAST_EXPECTED;
        // To stay away is how a crawler obeys a file that shuts it out.
        let was_sent_away = !has_control && has_fetched;
        let excuse = if is_turned_away {
            Some(Outcome::NotServed)
        } else if would_have_come && after.sum(&all) == 0 && !was_sent_away {
            Some(Outcome::Absent)
        } else if delivery.never_served {
            Some(Outcome::NotServed)
        } else {
            host.days.span().is_some_and(|days| *days.end() < first_day).then_some(Outcome::TooEarly)
        };
        Self { host, id, crawler: host.plan.crawler(id), after, blocked, other, control, first_day, excuse }
    }

    /// Returns how many of some `requests` the days before the deploy predict for some other days.
    fn predicted(&self, requests: &DailyCounts, days: &LoggedDays) -> f64 {
        let before = &self.host.before;
        let scale = match &self.control {
            Some(control) => days.sum(control) as f64 / before.sum(control) as f64,
            None => days.length() / before.length(),
        };
        before.sum(requests) as f64 * scale
    }

    /// Returns the requests that the crawler would have made since for the URLs that a rule newly blocks or, with
    /// `None`, that any rule does.
    ///
    /// Two kinds would have stopped without the file, and are not expected: requests that got 404 or 410, as crawlers
    /// give those up, and a run of requests that ended before the deploy.
    fn expected(&self, rule: Option<RuleId>) -> Option<f64> {
        self.after.span()?;
        let working = self.host.history.working_where(self.id, |effect| effect.is_blocked_by(rule));
        let last_days = self.host.before.last(LAST_DAYS);
        let due = self.predicted(&working, &last_days);
        let had_ended = due >= LEAST_EXPECTED && last_days.sum(&working) as f64 <= OBEYED * due;
        Some(if had_ended { 0.0 } else { self.predicted(&working, &self.after) })
    }

    fn observed(&self, rule: Option<RuleId>) -> Option<u64> {
        self.after.span()?;
        Some(self.after.sum(&self.host.history.requests_where(self.id, |effect| effect.is_blocked_by(rule))))
    }

    fn share_left(&self, rule: Option<RuleId>) -> Option<f64> {
        let expected = self.expected(rule).filter(|&expected| expected >= LEAST_EXPECTED)?;
        Some(self.observed(rule)? as f64 / expected)
    }

    fn outcome(&self, rule: Option<RuleId>) -> Outcome {
        self.excuse.unwrap_or(match self.share_left(rule) {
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
            outcome: self.outcome(None),
            first_fetch: host.first_fetch(self.id),
            counted_from: Some(self.first_day),
            blocked_per_day_before: host.before.per_day(&self.blocked).map(figure),
            blocked_per_day_after: self.after.per_day(&self.blocked).map(figure),
            other_per_day_before: host.before.per_day(&self.other).map(figure),
            other_per_day_after: self.after.per_day(&self.other).map(figure),
            expected: self.expected(None).map(figure),
            observed: self.observed(None),
            share_left: self.share_left(None).map(figure),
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
        self.by_rule().map(|(id, blocked)| {
            let host = self.host;
            let rule = &host.site.draft.rules[id];
            let predicted = host.before.sum(blocked);
            let before = predicted as f64 / host.before.length();
            let after = self.after.per_day(blocked);
            FollowedRule {
                host: host.label.clone(),
                line: rule.line,
                rule: rule.text.clone(),
                crawler: self.crawler.name.clone(),
                outcome: self.outcome(Some(id)),
                predicted,
                predicted_saved_per_day: figure(before),
                observed_saved_per_day: after.map(|after| figure(before - after)),
                blocked_per_day_after: after.map(figure),
                expected: self.expected(Some(id)).map(figure),
                observed: self.observed(Some(id)),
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
            expected: row.share_left.and(self.expected(None)).map(|count| count.round() as u64),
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
