//! Judges whether the newly blocked pages lost visits relative to the rest of the site, and whether the whole site did.

use super::history::{DeployEffect, VisitedPages};
use super::hosts::FollowedHost;
use super::shift::{LEAST_DAYS_BEFORE, Shift, has_days};
use crate::families::is_studied;
use crate::finding::fact::{DailyVisits, FollowupFact, Shortage, WeekFact, WeeklyRates};
use crate::finding::{Fact, Finding};
use crate::followup::calendar::{self, DailyCounts, LoggedDays};
use crate::followup::figure;
use crate::followup::gaps::SiteRates;
use crate::followup::silence::silent_since;
use crate::project::Evidence;
use crate::report::{FollowedVisits, VisitDay, VisitKind, VisitOutcome};
use crate::rules::robots::RuleId;
use crate::traffic::Visit;

/// Visits are said to have held only once the log has this many days, counting that of the deploy.
const WEEK: u64 = 7;
/// Visits are compared with at most this many days, so that a long history neither hides a loss nor makes one of a
/// season.
const DAYS_BEFORE: f64 = 28.0;
/// A loss beyond the daily variation is a fall from this share on. Any two parts of a site drift apart by as much.
const LEAST_LOSS: f64 = 0.05;
/// A loss within the daily variation leaves the outcome unclear from this share on.
const LEAST_UNCLEAR_LOSS: f64 = 0.25;
/// With fewer visits expected, there is no outcome.
const LEAST_EXPECTED: f64 = 10.0;
/// The rest of the site is a reference if it had this many visits, or one for so many to the blocked pages.
const ENOUGH_REST: u64 = 100;
const MOST_FOR_EACH_OF_THE_REST: u64 = 5;

/// Why a host's visits of one kind cannot be judged.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum WhyUnjudged {
    NoReferrers,
    OldSnapshot,
    NoVisits,
    /// The log has visits before the deploy, and not one after it.
    NoVisitsSince,
    TooEarly(Shortage),
}

/// One kind of visit on one host, before and after the deploy.
pub(super) struct VisitComparison<'h, 'a> {
    host: &'h FollowedHost<'h, 'a>,
    kind: Visit,
    /// The days before the deploy that visits are compared with.
    before: LoggedDays,
    pub unjudged: Option<WhyUnjudged>,
}

/// The visits to some blocked pages, judged over some days after the deploy.
struct JudgedVisits {
    after: LoggedDays,
    visits: DailyCounts,
    rest: Option<DailyCounts>,
    shift: Option<Shift>,
    outcome: VisitOutcome,
}

/// Returns which days the log lacks to say that visits held, if any.
pub(super) fn shortage(host: &FollowedHost) -> Option<Shortage> {
    if host.before.whole_days() < LEAST_DAYS_BEFORE {
        return Some(Shortage::Before { needed: LEAST_DAYS_BEFORE });
    }
    (1 + host.after().whole_days() < WEEK).then_some(Shortage::After { needed: WEEK })
}

impl<'h, 'a> VisitComparison<'h, 'a> {
    pub(super) fn new(host: &'h FollowedHost<'h, 'a>, kind: Visit) -> Self {
        // To find no AI visit is a result in a log that shows other visits.
        let shown = host.history.visits_where(|pages| pages.kind == kind || kind == Visit::Ai);
        let metadata = host.plan.traffic.metadata();
        let unjudged = if !metadata.has_referrers {
            Some(WhyUnjudged::NoReferrers)
        } else if kind == Visit::Ai && metadata.omits.ai_visits {
            Some(WhyUnjudged::OldSnapshot)
        } else if host.before.sum(&shown) == 0 {
            Some(WhyUnjudged::NoVisits)
        } else if let Some(shortage) = shortage(host) {
            Some(WhyUnjudged::TooEarly(shortage))
        } else {
            (host.after().sum(&shown) == 0).then_some(WhyUnjudged::NoVisitsSince)
        };
        Self { host, kind, before: host.before.last(DAYS_BEFORE), unjudged }
    }

    fn are_logged(&self) -> bool {
        !matches!(self.unjudged, Some(WhyUnjudged::NoReferrers | WhyUnjudged::OldSnapshot))
            && !self.host.history.visits.is_empty()
    }

    /// Returns the visits to the pages that a rule newly blocks or, with `None`, that any rule does.
    fn to_blocked(&self, rule: Option<RuleId>) -> DailyCounts {
        self.host.history.visits_where(|pages| self.is_blocked_by(rule, pages))
    }

    fn is_blocked_by(&self, rule: Option<RuleId>, pages: VisitedPages) -> bool {
        pages.kind == self.kind && pages.blocked_by.is_some() && (rule.is_none() || rule == pages.blocked_by)
    }

    fn to_the_rest(&self) -> DailyCounts {
        self.host.history.visits_where(|pages| pages.kind == self.kind && pages.blocked_by.is_none())
    }

    /// Returns the rest of the site's visits of this kind or, if those are too few, of both kinds.
    fn rest_for(&self, visits: &DailyCounts) -> Option<DailyCounts> {
        let before = &self.before;
        let least = ENOUGH_REST.min(before.sum(visits) / MOST_FOR_EACH_OF_THE_REST).max(1);
        let of_both_kinds = self.host.history.visits_where(|pages| pages.blocked_by.is_none());
        [self.to_the_rest(), of_both_kinds].into_iter().find(|rest| before.sum(rest) >= least)
    }

    fn judge(&self, rule: Option<RuleId>) -> JudgedVisits {
        let visits = self.to_blocked(rule);
        self.compare(self.rest_for(&visits), visits)
    }

    /// Judges the days since the deploy, or the last week if only that shows a fall, as engines drop pages by degrees.
    fn compare(&self, rest: Option<DailyCounts>, visits: DailyCounts) -> JudgedVisits {
        let whole = self.host.after();
        let days: Vec<_> = self.before.iter().chain(whole.iter()).collect();
        let per_seen = self.host.plan.traffic.metadata().requests_per_seen();
        let has_stopped =
            self.before.per_day(&visits).and_then(|usual| silent_since(&visits, &days, usual, per_seen)).is_some();
        let shift_over = |after: &LoggedDays| {
            let shift = Shift::of(&visits, rest.as_ref(), &self.before, after)?;
            Some(Shift { is_clear: shift.is_clear || has_stopped, ..shift })
        };
        let fell_over = |after: &LoggedDays| self.outcome(shift_over(after), after) == VisitOutcome::Fell;
        let last_week = whole.last(WEEK as f64 - 0.5);
        let after = if fell_over(&last_week) && !fell_over(&whole) { last_week } else { whole };
        let shift = shift_over(&after);
        JudgedVisits { outcome: self.outcome(shift, &after), after, visits, rest, shift }
    }

    fn outcome(&self, shift: Option<Shift>, after: &LoggedDays) -> VisitOutcome {
        let has_lost = |shift: Shift, share: f64| shift.observed <= shift.expected * (1.0 - share);
        let has_fallen =
            |shift: Shift| shift.expected >= LEAST_EXPECTED && shift.is_clear && has_lost(shift, LEAST_LOSS);
        match shift {
            Some(shift) if has_days(&self.before, after) && has_fallen(shift) => VisitOutcome::Fell,
            _ if shortage(self.host).is_some() => VisitOutcome::TooEarly,
            Some(shift) if shift.expected < LEAST_EXPECTED => VisitOutcome::TooFew,
            Some(shift) if !has_lost(shift, LEAST_UNCLEAR_LOSS) => VisitOutcome::Held,
            _ => VisitOutcome::Unclear,
        }
    }

    /// Judges the visits to the whole site. A fall is added to `findings`, unless it is only the blocked pages' own.
    pub(super) fn of_the_site(&self, findings: &mut Vec<Finding>) -> VisitOutcome {
        let all = self.compare(None, self.host.history.visits_where(|pages| pages.kind == self.kind));
        let blocked = self.judge(None);
        if blocked.outcome == VisitOutcome::Fell && blocked.rest.is_some() {
            let rest = self.compare(None, self.to_the_rest()).outcome;
            if rest != VisitOutcome::Fell {
                return rest;
            }
        }
        if all.outcome == VisitOutcome::Fell
            && let Some((visits, days)) = self.rates(&all.visits, &all.after).zip(all.after.span())
        {
            let of_visits = Fact::Followup(FollowupFact::SiteVisitsFell { since: *days.start(), visits });
            findings.push(Finding::new(self.common_fall(&all).map_or(of_visits, Fact::Week)));
        }
        all.outcome
    }

    /// Returns the fact that the crawl of the URLs which both files allow fell as `all` visits did, if it did.
    fn common_fall(&self, all: &JudgedVisits) -> Option<WeekFact> {
        let FollowedHost { plan, history, .. } = self.host;
        let weekly = |daily: &DailyCounts| {
            let rates = self.rates(daily, &all.after)?;
            Some(WeeklyRates { now: WEEK as f64 * rates.after, usual: WEEK as f64 * rates.before })
        };
        let crawl = |is_for_search: bool| {
            let is_open = |effect| matches!(effect, DeployEffect::Open | DeployEffect::OpenWithLandings);
            let crawlers = history.requests.keys().filter(|&&crawler| is_studied(plan, crawler) == is_for_search);
            let requests: Vec<_> = crawlers.map(|&crawler| history.requests_where(crawler, is_open)).collect();
            weekly(&calendar::together(&requests))
        };
        let rates = SiteRates {
            visits: weekly(&all.visits)?,
            parts: vec![weekly(&self.to_the_rest())?],
            search_crawl: crawl(true)?,
            other_crawl: crawl(false)?,
        };
        rates.common_fall(*all.after.span()?.start(), plan.traffic.metadata().requests_per_seen())
    }

    /// Returns a finding if the newly blocked pages had most of the visits, which they will not keep for long.
    pub(super) fn most_are_blocked(&self) -> Option<Finding> {
        let before = &self.before;
        let blocked = before.sum(&self.to_blocked(None));
        let all = blocked.saturating_add(before.sum(&self.to_the_rest()));
        if blocked <= all / 2 || (blocked as f64) < LEAST_EXPECTED {
            return None;
        }
        let rules = self
            .host
            .history
            .visits
            .keys()
            .filter(|pages| pages.kind == self.kind)
            .filter_map(|pages| pages.blocked_by);
        let worst = rules.max_by_key(|&rule| before.sum(&self.to_blocked(Some(rule))))?;
        let file = self.host.site.draft;
        let finding = Finding::new(Fact::Followup(FollowupFact::MostVisitsBlocked { blocked, all }));
        Some(finding.at(file, file.rules[worst].line).with_examples(self.examples(Some(worst))))
    }

    fn rates(&self, visits: &DailyCounts, after: &LoggedDays) -> Option<DailyVisits> {
        Some(DailyVisits { before: self.before.per_day(visits)?, after: after.per_day(visits)? })
    }

    /// Returns a row for all blocked pages, and then one for each line. A fall is added to `findings`.
    pub(super) fn rows(&self, findings: &mut Vec<Finding>) -> Vec<FollowedVisits> {
        let mut of_kind = self.host.history.visits.keys().filter(|pages| pages.kind == self.kind).peekable();
        if !self.are_logged() || of_kind.peek().is_none() {
            return Vec::new();
        }
        let rules: Vec<RuleId> = of_kind.filter_map(|pages| pages.blocked_by).collect();
        let all = self.judge(None);
        let by_rule: Vec<(RuleId, JudgedVisits)> = rules.iter().map(|&rule| (rule, self.judge(Some(rule)))).collect();

        let fallen = || by_rule.iter().filter(|(_, judged)| judged.outcome == VisitOutcome::Fell);
        findings.extend(fallen().filter_map(|(rule, judged)| self.finding(Some(*rule), judged, 1, *rule)));
        // Lines that each have too few visits to tell can have enough together.
        if all.outcome == VisitOutcome::Fell && fallen().next().is_none() {
            let lost = |judged: &JudgedVisits| judged.shift.map_or(0.0, |shift| shift.expected - shift.observed);
            let worst = by_rule.iter().min_by(|(_, a), (_, b)| lost(b).total_cmp(&lost(a)));
            findings.extend(worst.and_then(|(rule, _)| self.finding(None, &all, rules.len() as u64, *rule)));
        }
        let of_lines = by_rule.iter().map(|(rule, judged)| self.row(Some(*rule), judged));
        [self.row(None, &all)].into_iter().chain(of_lines).collect()
    }

    fn row(&self, rule: Option<RuleId>, judged: &JudgedVisits) -> FollowedVisits {
        let host = self.host;
        let rest = judged.rest.as_ref();
        let line = host.site.draft.rule(rule);
        FollowedVisits {
            host: host.label.clone(),
            kind: if self.kind == Visit::Ai { VisitKind::AiVisits } else { VisitKind::Landings },
            line: line.map(|rule| rule.line),
            rule: line.map(|rule| rule.text.clone()),
            outcome: judged.outcome,
            counted_from: judged.after.span().map(|days| *days.start()),
            per_day_before: self.before.per_day(&judged.visits).map(figure),
            per_day_after: judged.after.per_day(&judged.visits).map(figure),
            rest_per_day_before: rest.and_then(|rest| self.before.per_day(rest)).map(figure),
            rest_per_day_after: rest.and_then(|rest| judged.after.per_day(rest)).map(figure),
            change: judged.shift.and_then(|shift| shift.change()).map(figure),
            examples: self.examples(rule),
        }
    }

    fn examples(&self, rule: Option<RuleId>) -> Vec<String> {
        let mut evidence = Evidence::default();
        for (_, more) in self.host.history.pages.iter().filter(|(pages, _)| self.is_blocked_by(rule, **pages)) {
            evidence.merge(more);
        }
        evidence.top(false).into_iter().take(5).map(|page| page.name).collect()
    }

    fn finding(&self, rule: Option<RuleId>, judged: &JudgedVisits, lines: u64, named: RuleId) -> Option<Finding> {
        let compared = |visits: &DailyCounts| self.rates(visits, &judged.after);
        let fact = FollowupFact::BlockedVisitsFell {
            is_ai: self.kind == Visit::Ai,
            lines,
            loss: -judged.shift?.change()?,
            since: *judged.after.span()?.start(),
            pages: compared(&judged.visits)?,
            rest: judged.rest.as_ref().and_then(compared),
        };
        let file = self.host.site.draft;
        Some(Finding::new(Fact::Followup(fact)).at(file, file.rules[named].line).with_examples(self.examples(rule)))
    }
}

pub(super) fn day_rows(landings: &VisitComparison, ai_visits: &VisitComparison) -> Vec<VisitDay> {
    let host = landings.host;
    let blocked = |visits: &VisitComparison| visits.are_logged().then(|| visits.to_blocked(None));
    let other = |visits: &VisitComparison| visits.are_logged().then(|| visits.to_the_rest());
    let columns = [blocked(landings), other(landings), blocked(ai_visits), other(ai_visits)];
    let rows = host.days.iter().map(|logged| {
        let [landings_blocked, landings_other, ai_visits_blocked, ai_visits_other] =
            columns.each_ref().map(|column| Some(calendar::on(column.as_ref()?, logged.day)));
        VisitDay {
            host: host.label.clone(),
            day: Some(logged.day),
            logged: figure(logged.length),
            landings_blocked,
            landings_other,
            ai_visits_blocked,
            ai_visits_other,
        }
    });
    rows.collect()
}
