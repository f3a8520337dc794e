//! Makes the table of what each operator takes, what visits it sends back, and what the draft leaves open to it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::HashMap;

use super::Review;
use super::figures::Breakdown;
use crate::base::sort::{StableSort, in_key_order};
use crate::crawler::{Crawler, Purpose};
use crate::lint;
use crate::project::{SiteId, TrafficAmount};
use crate::report::OperatorRow;

/// The traffic of an operator's crawlers with one purpose, and how many of their requests would still be made.
#[derive(Default)]
struct PurposeTraffic {
    all: TrafficAmount,
    open: u64,
}

#[derive(Default)]
struct Operator<'c> {
    training: PurposeTraffic,
    search: PurposeTraffic,
    user: PurposeTraffic,
    all: Breakdown,
    seen: BTreeSet<&'c str>,
}

impl<'c> Operator<'c> {
    fn add(&mut self, crawler: &'c Crawler, figures: &Breakdown) {
        let taken = match crawler.purpose {
            Purpose::AiTraining => &mut self.training,
            Purpose::Search | Purpose::AiSearch => &mut self.search,
            Purpose::UserTriggered => &mut self.user,
            _ => return,
        };
        let stopped = if crawler.ignores_robots_txt() { 0 } else { figures.blocked.sums.requests };
        taken.all += figures.all;
        taken.open += figures.all.sums.requests - stopped;
        self.all.merge(figures);
        self.seen.insert(&crawler.name);
    }
}

impl Review<'_, '_> {
    /// Returns the rows. There are none for an export or with `all_traffic`, as no request is then a crawler's own.
    #[inline(never)]
    pub(super) fn operators(&self) -> Vec<OperatorRow> {
        if !self.plan.traffic.metadata().has_log() || self.plan.request.all_traffic {
            return Vec::new();
        }
        let mut operators: HashMap<(SiteId, &str), Operator> = HashMap::default();
        for (who, figures) in &self.figures.by_crawler {
            let crawler = self.plan.crawler(who.crawler);
            if let Some(name) = &crawler.operator {
                operators.entry((who.site, name)).or_default().add(crawler, figures);
            }
        }
        let mut seen: Vec<_> =
            in_key_order(operators).filter(|(_, own)| own.all.has_requests() || own.all.all.visits() > 0).collect();
        seen.stable_sort_by_key(|((site, _), own)| (*site, Reverse(own.all.all.sums.requests)));
        seen.iter().map(|((site, name), own)| self.operator_row(*site, name, own)).collect()
    }

    fn operator_row(&self, site: SiteId, name: &str, own: &Operator) -> OperatorRow {
        let crawlers = self.plan.request.catalogue.crawlers().iter().filter(|crawler| {
            let is_for_ai = crawler.purpose.is_for_ai() && !crawler.retired;
            crawler.operator.as_deref() == Some(name) && (is_for_ai || own.seen.contains(crawler.name.as_str()))
        });
        let is_open = |crawler: &&Crawler| {
            crawler.ignores_robots_txt()
                || lint::shutting_rule(self.plan.site(site).draft_matchers.of(crawler)).is_none()
        };
        let (open, closed): (Vec<&Crawler>, Vec<&Crawler>) = crawlers.partition(is_open);
        let names = |crawlers: Vec<&Crawler>| crawlers.iter().map(|crawler| crawler.name.clone()).collect();
        OperatorRow {
            host: self.host(site),
            operator: name.into(),
            training_requests: own.training.all.sums.requests,
            training_bytes: self.bytes(own.training.all),
            training_open: own.training.open,
            search_requests: own.search.all.sums.requests,
            search_bytes: self.bytes(own.search.all),
            search_open: own.search.open,
            user_requests: own.user.all.sums.requests,
            user_bytes: self.bytes(own.user.all),
            user_open: own.user.open,
            landings: self.landings(own.all.all),
            ai_visits: self.ai_visits(own.all.all),
            ai_visits_blocked: self.ai_visits(own.all.newly_blocked),
            open_to: names(open),
            closed_to: names(closed),
        }
    }
}
