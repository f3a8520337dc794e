//! The cases of a tally, summed by crawler and by line.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::replay::{Amount, Case, Stage, Tally};

/// Some visits, and the parts of them that a report tells apart.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Split {
    pub all: Amount,
    pub blocked: Amount,
    pub newly_blocked: Amount,
    pub newly_allowed: Amount,
    /// What would change verdict were the deciding rule ignored.
    pub flips: Amount,
}

impl Split {
    fn add(&mut self, case: &Case, amount: Amount) {
        let parts = [
            (&mut self.all, true),
            (&mut self.blocked, case.blocked),
            (&mut self.newly_blocked, case.is_newly_blocked()),
            (&mut self.newly_allowed, case.is_newly_allowed()),
            (&mut self.flips, case.flips()),
        ];
        parts.into_iter().filter(|part| part.1).for_each(|part| *part.0 += amount);
    }
}

#[derive(Default)]
pub(super) struct Figures {
    pub by_seat: BTreeMap<usize, Split>,
    /// By site, rule and seat.
    pub by_rule_and_seat: BTreeMap<(usize, Option<u32>, usize), Split>,
    /// By site and rule.
    pub by_rule: BTreeMap<(usize, u32), Split>,
    /// Over the crawlers that do not say that they ignore robots.txt.
    pub by_purpose: BTreeMap<crate::Purpose, Split>,
    pub headline: Split,
    /// Every seat that has anything to show, by site, then busiest first.
    pub busiest_seats: Vec<usize>,
}

impl Figures {
    pub(super) fn new(stage: &Stage, tally: &Tally) -> Self {
        let mut figures =
            Self { by_seat: tally.aside.keys().map(|&seat| (seat, Split::default())).collect(), ..Self::default() };
        for (case, &amount) in &tally.cases {
            let seat = case.seat as usize;
            let (site, crawler) = (stage.site_of_seat(seat), stage.seated(seat).1);
            figures.by_seat.entry(seat).or_default().add(case, amount);
            figures.by_rule_and_seat.entry((site, case.rule, seat)).or_default().add(case, amount);
            if let Some(rule) = case.rule {
                figures.by_rule.entry((site, rule)).or_default().add(case, amount);
            }
            if !crawler.ignores_robots_txt() {
                figures.by_purpose.entry(crawler.purpose).or_default().add(case, amount);
                figures.headline.add(case, amount);
            }
        }
        figures.busiest_seats = figures.by_seat.keys().copied().collect();
        figures.busiest_seats.sort_by_key(|seat| {
            (stage.site_of_seat(*seat), Reverse(figures.by_seat[seat].all.sums.requests), &stage.seated(*seat).1.name)
        });
        figures
    }
}
