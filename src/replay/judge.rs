//! Judges one URL for everyone who asked for it. Each matcher is run at most once for a URL.

use super::cast::Place;
use super::near::ByVerdict;
use super::patterns::PatternCounter;
use super::stage::{Stage, View};
use super::tally::{Amount, Case, Tally, Topic};
use super::urls::ChangedUrl;
use crate::crawler::Purpose;
use crate::day::Day;
use crate::finding::Code;
use crate::matcher::{Decision, Search};
use crate::traffic::{Outcome, Store, UrlTraffic};
use crate::url;

/// Crawlers keep a robots.txt for a day, so only the second day after it went live is sure to be under it.
const DAYS_OF_GRACE: u16 = 2;

/// One thread's state.
pub(super) struct Judge<'s, 'a> {
    stage: &'s Stage<'a>,
    /// By matcher.
    near_misses: &'s [ByVerdict],
    pub tally: Tally,
    pub patterns: PatternCounter<'s>,
    pub changed_urls: Vec<ChangedUrl>,
    search: Search,
    /// Counts URLs, so that a memo can tell whether it is about this one.
    stamp: u64,
    /// By matcher.
    memos: Vec<Memo>,
    /// The crawlers that this URL has requests or landings for.
    visits: Vec<Visit>,
    /// What this URL is evidence of, each topic once.
    marks: Vec<(Topic, u64)>,
    lower: Vec<u8>,
}

#[derive(Default)]
struct Memo {
    stamp: u64,
    decision: Decision,
    /// The rules that match and come after the runner-up.
    outranked: Vec<u32>,
    /// The requests and landings of this URL that the matcher decided.
    weight: u64,
    requests: u64,
}

struct Visit {
    actor: usize,
    amount: Amount,
    /// Requests that were answered with a redirect, 404 or 410.
    dead_ends: u64,
    /// Requests made while the baseline was surely live.
    bound: u64,
}

/// What all of a URL's cells come to.
#[derive(Clone, Copy, Default)]
struct Overview {
    /// Whether only people requested it.
    is_private: bool,
    /// Requests that succeeded, or whose status is not known; `None` if there was no such row.
    served: Option<u64>,
}

impl<'s, 'a> Judge<'s, 'a> {
    pub(super) fn new(stage: &'s Stage<'a>, near_misses: &'s [ByVerdict], pattern_store: &'s Store) -> Self {
        let (by_client, by_host) = (vec![0; stage.traffic.clients.len()], vec![0; stage.traffic.hosts.len()]);
        let tally = Tally { by_client, by_host, ..Tally::default() };
        let memos = stage.matchers.iter().map(|_| Memo::default()).collect();
        let (changed_urls, search, visits, marks, lower) = Default::default();
        Self {
            stage,
            near_misses,
            tally,
            patterns: PatternCounter::new(pattern_store),
            changed_urls,
            search,
            stamp: 0,
            memos,
            visits,
            marks,
            lower,
        }
    }

    pub(super) fn judge(&mut self, url: &UrlTraffic) {
        let Some(site) = self.stage.site_of_host[url.host as usize] else {
            let is_request = |client: usize| self.stage.cast.roles[client].place != Place::Landing;
            let requests =
                url.cells.iter().filter(|cell| is_request(cell.facet.client())).map(|cell| cell.sums.requests);
            self.tally.by_host[url.host as usize] += requests.sum::<u64>();
            return;
        };
        self.stamp += 1;
        let overview = self.gather(site, url);
        if !self.visits.is_empty() {
            self.patterns.next_url();
            for index in 0..self.visits.len() {
                self.judge_visit(site, index, url, overview);
            }
            self.compare_rules(site, url.path);
        }
        if let Some(served) = overview.served {
            self.look_for_opening(site, url.path, served);
            if url.pages().len() > 0 {
                self.look_at_asset(site, url, served);
            }
        }
        for (topic, count) in self.marks.drain(..) {
            let host = &self.stage.traffic.hosts[url.host as usize];
            self.tally.evidence.entry((site as u32, topic)).or_default().add(
                count,
                host,
                url.path,
                overview.is_private,
            );
        }
    }

    /// Puts each cell in its place, and sums those that are replayed into one visit for each crawler.
    fn gather(&mut self, site: usize, url: &UrlTraffic) -> Overview {
        let (stage, is_robots_txt) = (self.stage, url::is_robots_txt(url.path));
        let first_bound = stage.options.live_since.map(|day| day.number().saturating_add(DAYS_OF_GRACE));
        let mut overview = Overview { is_private: true, served: None };
        self.visits.clear();
        for cell in url.cells {
            let (role, requests, outcome) =
                (&stage.cast.roles[cell.facet.client()], cell.sums.requests, cell.facet.outcome());
            overview.is_private &= role.is_private;
            if role.place != Place::Landing {
                self.tally.by_client[cell.facet.client()] += requests;
                self.tally.by_host[url.host as usize] += requests;
                if matches!(outcome, Outcome::Ok | Outcome::Unknown) {
                    *overview.served.get_or_insert(0) += requests;
                }
            }
            let is_fetch = is_robots_txt && role.place == Place::Replayed;
            self.tally.fetches += if is_fetch { requests } else { 0 };
            for actor in role.actors.clone() {
                if is_fetch || role.place == Place::Spoofed {
                    let aside = self.tally.aside.entry(stage.seat(site, actor)).or_default();
                    *if is_fetch { &mut aside.fetches } else { &mut aside.spoofed } += requests;
                    aside.failed_fetches += if is_fetch && outcome == Outcome::Failure { requests } else { 0 };
                    continue;
                }
                let at = self.visits.iter().position(|visit| visit.actor == actor).unwrap_or_else(|| {
                    self.visits.push(Visit { actor, amount: Amount::default(), dead_ends: 0, bound: 0 });
                    self.visits.len() - 1
                });
                let visit = &mut self.visits[at];
                if role.place == Place::Landing {
                    visit.amount.landings = visit.amount.landings.saturating_add(requests);
                    continue;
                }
                visit.amount += Amount { sums: cell.sums, urls: 1 - visit.amount.urls, landings: 0 };
                visit.dead_ends += if matches!(outcome, Outcome::Redirect | Outcome::Gone) { requests } else { 0 };
                let Some(day) = cell.facet.day() else { continue };
                if role.is_own && first_bound.is_some_and(|first| day.number() >= first) {
                    visit.bound += requests;
                }
                if !stage.cast.actors[actor].ignores_robots_txt() {
                    self.count_day(day, stage.seat(site, actor), url.path, requests);
                }
            }
        }
        overview
    }

    #[inline]
    fn count_day(&mut self, day: Day, seat: usize, path: &[u8], requests: u64) {
        let (now, before) = self.both(self.stage.views[seat], path);
        let [all, blocked, newly_blocked] = self.tally.days.entry(day).or_default();
        *all += requests;
        *blocked += requests * u64::from(now.blocked);
        *newly_blocked += requests * u64::from(now.blocked & !before.blocked);
    }

    #[inline]
    fn decide(&mut self, matcher: usize, path: &[u8]) -> Decision {
        let memo = &mut self.memos[matcher];
        if memo.stamp != self.stamp {
            let matcher = &self.stage.matchers[matcher];
            let ranks = matcher.ranks(path, &mut self.search);
            (memo.stamp, memo.decision, memo.weight, memo.requests) = (self.stamp, matcher.decision(ranks), 0, 0);
            memo.outranked.clear();
            memo.outranked.extend(ranks.iter().skip(2).map(|&rank| matcher.entries[rank as usize].rule));
        }
        memo.decision
    }

    /// The decisions of the draft and the baseline. With no baseline, nothing was blocked.
    fn both(&mut self, view: View, path: &[u8]) -> (Decision, Decision) {
        (self.decide(view.draft, path), view.baseline.map(|baseline| self.decide(baseline, path)).unwrap_or_default())
    }

    fn case(&mut self, seat: usize, path: &[u8]) -> Case {
        let (Decision { rule, blocked, runner_up, blocked_without }, before) = self.both(self.stage.views[seat], path);
        Case {
            seat: seat as u32,
            rule,
            runner_up,
            baseline_rule: before.rule,
            blocked,
            blocked_without,
            was_blocked: before.blocked,
        }
    }

    fn judge_visit(&mut self, site: usize, index: usize, url: &UrlTraffic, overview: Overview) {
        let (stage, Visit { actor, amount, dead_ends, bound }) = (self.stage, &self.visits[index]);
        let (actor, amount, dead_ends, bound, requests) = (*actor, *amount, *dead_ends, *bound, amount.sums.requests);
        let seat = stage.seat(site, actor);
        let case = self.case(seat, url.path);
        *self.tally.cases.entry(case).or_default() += amount;
        let memo = &mut self.memos[stage.views[seat].draft];
        memo.weight = memo.weight.saturating_add(requests.max(amount.urls)).saturating_add(amount.landings);
        memo.requests += requests.max(amount.urls);
        if amount.urls > 0 {
            if stage.options.all_patterns || actor == 0 {
                self.patterns.add(url.path, &case, requests);
            }
            if case.blocked != case.was_blocked && stage.options.max_urls.is_some() {
                let path = if overview.is_private { url::mask_query(url.path).into() } else { url.path.into() };
                self.changed_urls.push(ChangedUrl::new(requests, url.host, path, case));
            }
        }
        if let Some(rule) = case.rule.filter(|_| stage.options.listing && amount.urls > 0) {
            self.mark(Topic::Decided { rule }, requests);
        }
        if let Some(rule) = case.rule.filter(|_| case.is_newly_blocked()) {
            if amount.landings > 0 {
                self.mark_finding(Code::LandingsBlocked, url.path, Topic::Landings { rule }, amount.landings);
            }
            // A URL that anyone was served is no dead end: the redirect was from http to https, or it came back.
            if dead_ends > 0 && overview.served.is_none() && stage.cast.actors[actor].purpose == Purpose::Search {
                self.mark_finding(Code::DeadEndsBlocked, url.path, Topic::DeadEnds { rule }, dead_ends);
            }
        }
        if let Some(baseline_rule) = case.baseline_rule.filter(|_| case.was_blocked && bound > 0) {
            self.mark_finding(
                Code::Violations,
                url.path,
                Topic::Violation { actor: actor as u32, baseline_rule },
                bound,
            );
        }
    }

    /// Notes the rules that matched and lost, and the variants that would have turned the verdict.
    fn compare_rules(&mut self, site: usize, path: &[u8]) {
        let stage = self.stage;
        self.lower.clear();
        for index in 0..self.visits.len() {
            let matcher = stage.views[stage.seat(site, self.visits[index].actor)].draft;
            let memo = &mut self.memos[matcher];
            let (weight, requests) = (std::mem::take(&mut memo.weight), std::mem::take(&mut memo.requests));
            let Decision { rule: winner, runner_up, blocked, .. } = memo.decision;
            if let Some(winner) = winner.filter(|_| weight > 0) {
                for &loser in &memo.outranked {
                    let count = self.tally.outranked.entry((site as u32, loser, winner)).or_default();
                    *count = count.saturating_add(weight);
                }
            }
            let turning =
                self.near_misses.get(matcher).and_then(|by_verdict| by_verdict[usize::from(blocked)].as_ref());
            let Some(near_misses) = turning.filter(|_| requests > 0 && !url::is_robots_txt(path)) else { continue };
            if self.lower.is_empty() {
                self.lower.extend(path.iter().map(u8::to_ascii_lowercase));
            }
            let mut previous = None;
            for variant in near_misses.matches(&self.lower, &mut self.search) {
                if previous.replace(variant.rule) != Some(variant.rule) && runner_up != Some(variant.rule) {
                    mark(&mut self.marks, Topic::NearMiss { rule: variant.rule, form: variant.form }, requests);
                }
            }
        }
    }

    fn look_for_opening(&mut self, site: usize, path: &[u8], served: u64) {
        let mut opens = false;
        for (watcher, (_, view)) in (0..).zip(&self.stage.sites[site].watchers) {
            let before = view.baseline.map(|baseline| self.decide(baseline, path)).unwrap_or_default();
            let Some(baseline_rule) = before.rule.filter(|_| before.blocked) else { continue };
            let now = self.decide(view.draft, path);
            if !now.blocked {
                opens = true;
                self.mark_finding(
                    Code::UrlsOpened,
                    path,
                    Topic::Opened { watcher, baseline_rule, rule: now.rule },
                    served,
                );
            }
        }
        self.tally.urls_opened += u64::from(opens);
    }

    fn look_at_asset(&mut self, site: usize, url: &UrlTraffic, served: u64) {
        let stage = self.stage;
        for (crawler, view) in &stage.sites[site].renderers {
            let (now, before) = self.both(*view, url.path);
            let Some(rule) = now.rule.filter(|_| now.blocked && !before.blocked) else { continue };
            // A page on a host with no file of its own is not blocked by any that is under review.
            let mut is_crawlable = |page: &[u8]| {
                let (host, path) = page.split_at(memchr::memchr(b'/', page).unwrap_or(0));
                stage
                    .site_for(&url::host(host))
                    .is_none_or(|site| !stage.sites[site].draft.of(crawler).judge(path, &mut self.search).blocked)
            };
            if !self.marks.iter().any(|mark| mark.0 == Topic::Assets { rule }) && url.pages().any(&mut is_crawlable) {
                self.mark_finding(Code::AssetsBlocked, url.path, Topic::Assets { rule }, served);
            }
        }
    }

    fn mark_finding(&mut self, code: Code, path: &[u8], topic: Topic, count: u64) {
        if !self.stage.options.accepted.iter().any(|accepted| accepted.covers_url(code, path)) {
            self.mark(topic, count);
        }
    }

    fn mark(&mut self, topic: Topic, count: u64) {
        mark(&mut self.marks, topic, count);
    }
}

fn mark(marks: &mut Vec<(Topic, u64)>, topic: Topic, count: u64) {
    match marks.iter_mut().find(|mark| mark.0 == topic) {
        Some(mark) => mark.1 = mark.1.saturating_add(count),
        None => marks.push((topic, count)),
    }
}
