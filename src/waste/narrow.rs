//! The lines that keep what a harmful rule saves, and spare what it harms.

use super::candidates::{CandidateId, LEAST_REQUESTS};
use super::cover::{Cover, Gain};
use super::price::Prices;
use super::{Study, spelling};

/// A line must keep this share of what the rule saves.
const LEAST_SHARE: f64 = 0.03;
/// One rule is replaced by at most so many.
const MOST_LINES: usize = 6;

/// Patterns that lie within a rule.
#[derive(Clone, Debug, Default)]
pub(crate) struct Narrowed {
    pub patterns: Vec<String>,
    /// The share of the rule's harmless requests that they block.
    pub kept: f64,
}

/// A few requests for ordinary pages are not, as those may be the next to earn visits.
fn is_worth_a_line(gain: Gain) -> bool {
    gain.has_sign() || gain.requests >= LEAST_REQUESTS
}

/// The study is of the harmless URLs that the rule blocks. The user chose to block those, so it takes no evidence.
pub(crate) fn narrow(study: &Study, prices: &Prices) -> Narrowed {
    let all = study.requests();
    let least = (LEAST_SHARE * all).max(f64::MIN_POSITIVE);
    let mut cover = Cover::new(study);
    let mut taken = Vec::new();
    let mut lines = 0;
    loop {
        let is_free = |id: &CandidateId| prices[*id].to_save_all().is_some_and(|exceptions| exceptions.is_empty());
        let fits = |id: &CandidateId| lines + study.candidates[*id].patterns.len() <= MOST_LINES;
        let ranked = cover.ranked(study.candidates.keys().filter(is_free).filter(fits), least);
        let Some(id) = ranked.into_iter().find(|&id| cover.gain(id, &[]).is_some_and(is_worth_a_line)) else { break };
        lines += study.candidates[id].patterns.len();
        cover.take(id);
        taken.push(id);
    }
    taken.retain(|&id| !cover.drop_if_idle(id, least));
    let mut patterns: Vec<String> = Vec::new();
    for pattern in taken.iter().flat_map(|&id| &study.candidates[id].patterns) {
        if !patterns.iter().any(|earlier| spelling::covers(earlier, pattern)) {
            patterns.push(pattern.clone());
        }
    }
    Narrowed { patterns, kept: if all > 0.0 { 1.0 - cover.all_open_requests() / all } else { 0.0 } }
}
