//! The tables of crawlers, rules, purposes and days, and the totals.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Review;
use super::figures::Split;
use crate::day::Day;
use crate::matcher::why_this_group;
use crate::replay::Amount;
use crate::report::{CrawlerRow, DayRow, LineRow, PurposeRow, RuleRow, Totals};
use crate::words;

fn rounded(value: f64, places: i32) -> f64 {
    (value * 10f64.powi(places)).round() / 10f64.powi(places)
}

fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| rounded(words::share(part, whole), 12))
}

/// Each of these is `None` where the input cannot know it.
impl Review<'_, '_> {
    pub(super) fn compared(&self, value: u64) -> Option<u64> {
        self.stage.has_baseline().then_some(value)
    }

    pub(super) fn landings(&self, amount: Amount) -> Option<u64> {
        self.stage.traffic.facts.has_referrers.then_some(amount.landings)
    }

    fn bytes(&self, amount: Amount) -> Option<u64> {
        self.stage.traffic.facts.has_bytes.then_some(amount.sums.bytes)
    }

    fn seconds(&self, amount: Amount) -> Option<f64> {
        self.stage.traffic.facts.has_response_times.then(|| rounded(amount.sums.micros as f64 / 1e6, 3))
    }

    fn per_day(&self, amount: Amount) -> Option<f64> {
        self.stage.traffic.facts.period().map(|(_, _, days)| rounded(amount.sums.requests as f64 / days, 2))
    }
}

impl Review<'_, '_> {
    pub(super) fn crawlers(&self) -> Vec<CrawlerRow> {
        let mut biggest = BTreeMap::new();
        for (&(_, rule, seat), split) in
            self.figures.by_rule_and_seat.iter().filter(|(_, split)| split.newly_blocked.urls > 0)
        {
            let candidate = (split.newly_blocked.sums.requests, Reverse(rule));
            biggest.entry(seat).and_modify(|best| *best = candidate.max(*best)).or_insert(candidate);
        }
        let row = |&seat: &usize| {
            let ((site, crawler), split) = (self.stage.seated(seat), &self.figures.by_seat[&seat]);
            let (aside, choice) =
                (self.tally.aside.get(&seat).copied().unwrap_or_default(), site.site.draft.choose(&crawler.tokens));
            let biggest =
                biggest.get(&seat).and_then(|best| best.1.0).map(|rule| &site.site.draft.rules[rule as usize]);
            CrawlerRow {
                host: site.label.clone(),
                crawler: crawler.name.clone(),
                requests: split.all.sums.requests,
                blocked: split.blocked.sums.requests,
                blocked_share: share(split.blocked.sums.requests, split.all.sums.requests),
                blocked_bytes: self.bytes(split.blocked),
                blocked_urls: split.blocked.urls,
                newly_blocked: self.compared(split.newly_blocked.sums.requests),
                newly_allowed: self.compared(split.newly_allowed.sums.requests),
                robots_txt_fetches: aside.fetches,
                spoofed: self.stage.cast.checked[seat % self.stage.cast.actors.len()].then_some(aside.spoofed),
                landings: self.landings(split.all),
                landings_blocked: self.landings(split.newly_blocked),
                urls: split.all.urls,
                bytes: self.bytes(split.all),
                newly_blocked_urls: self.compared(split.newly_blocked.urls),
                newly_blocked_bytes: self.bytes(split.newly_blocked).and_then(|bytes| self.compared(bytes)),
                blocked_seconds: self.seconds(split.blocked),
                requests_per_day: self.per_day(split.all),
                blocked_per_day: self.per_day(split.blocked),
                biggest_line: biggest.map(|rule| rule.line),
                biggest_rule: biggest.map(|rule| rule.text.clone()),
                operator: crawler.operator.clone(),
                purpose: crawler.purpose,
                obedience: crawler.obedience,
                group_reason: why_this_group(crawler, &choice),
                group: choice.token,
                baseline_group: site.site.baseline.as_ref().and_then(|baseline| baseline.choose(&crawler.tokens).token),
            }
        };
        self.figures.busiest_seats.iter().map(row).collect()
    }

    /// `lines` has one row for each rule of each site, in order.
    pub(super) fn rules(&self, lines: &[LineRow]) -> Vec<RuleRow> {
        let (mut rows, mut lines) = (Vec::new(), lines.iter());
        for (index, site) in self.stage.sites.iter().enumerate() {
            let rules = (0..site.site.draft.rules.len() as u32)
                .zip(lines.by_ref())
                .map(|(rule, line)| (Some(rule), Some(line)));
            for (rule, line) in rules.chain([(None, None)]) {
                let seats = self.figures.by_rule_and_seat.range((index, rule, 0)..=(index, rule, usize::MAX));
                let mut seats: Vec<_> = seats.map(|(key, split)| (Some(key.2), *split)).collect();
                seats.sort_by_key(|(seat, split)| {
                    (Reverse(split.all.sums.requests), seat.map(|seat| &self.stage.seated(seat).1.name))
                });
                if seats.is_empty() && line.is_some() {
                    seats.push((None, Split::default()));
                }
                rows.extend(
                    seats
                        .iter()
                        .map(|(seat, split)| RuleRow { host: site.label.clone(), ..self.rule_row(line, *seat, split) }),
                );
            }
        }
        rows
    }

    fn rule_row(&self, line: Option<&LineRow>, seat: Option<usize>, split: &Split) -> RuleRow {
        RuleRow {
            host: None,
            line: line.map(|line| line.line),
            rule: line.map(|line| line.rule.clone()),
            crawler: seat.map(|seat| self.stage.seated(seat).1.name.clone()),
            requests: split.all.sums.requests,
            share: seat.and_then(|seat| share(split.all.sums.requests, self.figures.by_seat[&seat].all.sums.requests)),
            bytes: self.bytes(split.all),
            urls: split.all.urls,
            newly_blocked: self.compared(split.newly_blocked.sums.requests),
            newly_allowed: self.compared(split.newly_allowed.sums.requests),
            flips_if_deleted: line.map(|_| split.flips.sums.requests),
            landings: self.landings(split.all),
            status: line.map(|line| line.status),
            status_detail: line.map_or(Some("no rule matches".into()), |line| line.status_detail.clone()),
            verdict: line.map(|line| line.verdict).unwrap_or_default(),
            group: line.map(|line| line.group.clone()),
            requests_per_day: self.per_day(split.all),
            seconds: self.seconds(split.all),
        }
    }

    pub(super) fn purposes(&self) -> Vec<PurposeRow> {
        let row = |(&purpose, split): (_, &Split)| PurposeRow {
            purpose,
            requests: split.all.sums.requests,
            blocked: split.blocked.sums.requests,
            blocked_bytes: self.bytes(split.blocked),
            newly_blocked: self.compared(split.newly_blocked.sums.requests),
            newly_blocked_bytes: self.bytes(split.newly_blocked).and_then(|bytes| self.compared(bytes)),
        };
        self.figures.by_purpose.iter().filter(|(_, split)| split.all.urls > 0).map(row).collect()
    }

    pub(super) fn days(&self) -> Vec<DayRow> {
        let row = |(&day, &[requests, blocked, newly]): (&Day, &[u64; 3])| DayRow {
            day,
            requests,
            blocked,
            newly_blocked: self.compared(newly),
        };
        let mut rows: Vec<_> = self.tally.days.iter().map(row).collect();
        rows.sort_by_key(|row| row.day);
        rows
    }

    pub(super) fn totals(&self, listed_urls: usize) -> Totals {
        let split = &self.figures.headline;
        let changed_urls =
            self.figures.by_seat.values().map(|split| split.newly_blocked.urls + split.newly_allowed.urls).sum();
        let listed_urls = self.stage.options.max_urls.map_or(changed_urls, |_| listed_urls as u64);
        Totals {
            requests: split.all.sums.requests,
            blocked: split.blocked.sums.requests,
            newly_blocked: self.compared(split.newly_blocked.sums.requests),
            newly_allowed: self.compared(split.newly_allowed.sums.requests),
            blocked_bytes: self.bytes(split.blocked),
            blocked_seconds: self.seconds(split.blocked),
            landings: self.landings(split.all),
            landings_blocked: self.landings(split.newly_blocked),
            urls_opened: self.compared(self.tally.urls_opened),
            changed_urls,
            urls_cut: changed_urls - listed_urls,
        }
    }
}
