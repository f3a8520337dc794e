//! Chooses the rules that some days of the traffic call for, and works out what any set of them saves and costs.

use std::collections::BTreeMap;

use crate::base::id::{TiVec, id};
use crate::rules::matcher::Search;
use crate::waste::{self, Basis, Candidate, Choice, DaySpan, Doubt, PatternSet, Study, Tally, UrlRecord, UrlRole};

id! {
    pub(super) struct ChoiceId;
}

/// A set of a fit's choices, of which there are fewer than 64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Choices(u64);

impl Choices {
    pub(super) fn has(self, id: ChoiceId) -> bool {
        self.with(id) == self
    }

    fn with(self, id: ChoiceId) -> Self {
        Self(self.0 | 1 << usize::from(id))
    }

    /// Returns the family of a URL that these choices match. A choice in force comes before any other.
    pub(super) fn family(self, in_force: Self) -> Option<ChoiceId> {
        Self(self.0 & in_force.0).first().or(self.first())
    }

    pub(super) fn first(self) -> Option<ChoiceId> {
        (self.0 != 0).then(|| ChoiceId::from(self.0.trailing_zeros() as usize))
    }
}

impl FromIterator<ChoiceId> for Choices {
    fn from_iter<I: IntoIterator<Item = ChoiceId>>(ids: I) -> Self {
        ids.into_iter().fold(Self::default(), Self::with)
    }
}

/// For each set of choices, the traffic of the URLs that exactly those choices match.
#[derive(Default)]
pub(super) struct ChoiceOverlaps(pub BTreeMap<Choices, Tally>);

impl ChoiceOverlaps {
    fn sum(&self, counts: impl Fn(Choices) -> bool) -> Tally {
        let mut sum = Tally::default();
        self.0.iter().filter(|(choices, _)| counts(**choices)).for_each(|(_, tally)| sum += *tally);
        sum
    }

    pub(super) fn blocked_by(&self, choices: Choices) -> Tally {
        self.sum(|matching| matching.0 & choices.0 != 0)
    }

    pub(super) fn of_family(&self, id: ChoiceId, in_force: Choices) -> Tally {
        self.sum(|matching| matching.family(in_force) == Some(id))
    }

    pub(super) fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(choices, tally)| *self.0.entry(choices).or_default() += tally);
    }
}

pub(super) struct Fit<'s> {
    pub study: Study<'s>,
    /// The choices, with the free ones first.
    pub choices: TiVec<ChoiceId, Choice>,
    patterns: PatternSet<ChoiceId>,
}

impl<'s> Fit<'s> {
    pub(super) fn new(study: Study<'s>, choices: Vec<Choice>) -> Self {
        let choices: TiVec<ChoiceId, Choice> = choices.into();
        let patterns_of = |(id, choice): (_, &Choice)| (id, study.candidates[choice.candidate].patterns.as_slice());
        let patterns = PatternSet::new(choices.iter_enumerated().map(patterns_of));
        Self { study, choices, patterns }
    }

    /// Returns the fit with some choices left to the owner.
    pub(super) fn without(mut self, unproven: Choices) -> Self {
        for (_, choice) in self.choices.iter_mut_enumerated().filter(|(id, _)| unproven.has(*id)) {
            choice.basis = Basis::Thin(Doubt::Unproven);
        }
        self.choices.sort_by_key(|choice| !choice.is_free());
        Self::new(self.study, self.choices.into())
    }

    pub(super) fn candidate(&self, id: ChoiceId) -> &Candidate<'s> {
        &self.study.candidates[self.choices[id].candidate]
    }

    /// Returns a choice's rules as the lines of a file with no other rule.
    pub(super) fn lines(&self, id: ChoiceId) -> Vec<String> {
        let disallows = self.candidate(id).patterns.iter().map(|pattern| format!("Disallow: {pattern}"));
        disallows.chain(self.choices[id].exceptions.iter().map(|pattern| format!("Allow: {pattern}"))).collect()
    }

    /// Returns the choices that would block a URL. If a free one does, it is returned alone.
    #[inline]
    pub(super) fn matching(&self, record: &UrlRecord, path: &[u8], search: &mut Search) -> Choices {
        if record.role != UrlRole::Page {
            return Choices::default();
        }
        let is_excepted = |id: &ChoiceId| waste::is_exception(&self.choices[*id].exceptions, path);
        let all: Choices = self.patterns.matching(path, search).filter(|id| !is_excepted(id)).collect();
        match all.first() {
            Some(first) if self.choices[first].is_free() => Choices::from_iter([first]),
            _ => all,
        }
    }

    /// Returns the free choices, with the set of low earners that saves most and loses at most `most_visits`.
    pub(super) fn in_force(&self, overlaps: &ChoiceOverlaps, most_visits: u64) -> Choices {
        let days = self.study.brief.days;
        let with = |is_it: fn(&Choice) -> bool| self.choices.iter_enumerated().filter(move |(_, choice)| is_it(choice));
        let mut sets: Vec<Choices> = vec![with(Choice::is_free).map(|(id, _)| id).collect()];
        for (id, _) in with(|choice| choice.basis == Basis::Earns && choice.needed_urls == 0) {
            let larger: Vec<_> = sets.iter().map(|set| set.with(id)).collect();
            sets.extend(larger.into_iter().filter(|&set| overlaps.blocked_by(set).visits(days) <= most_visits));
        }
        let rank = |set: &Choices| {
            let blocked = overlaps.blocked_by(*set);
            (std::cmp::Reverse(blocked.requests.on(days)), blocked.visits(days), set.0.count_ones())
        };
        sets.into_iter().min_by_key(rank).unwrap_or_default()
    }
}

/// Returns how many visits may be lost, given a percentage of the landings of some days.
pub(super) fn allowance(all: &Tally, days: DaySpan, percent: f64) -> u64 {
    // 0.7% of 1,000 must not be rounded down to 6.
    (all.landings.on(days) as f64 * percent / 100.0 + 1e-6) as u64
}
