//! Compares a candidate with the wider ones that it lies in. Among hundreds of slices of a family that earns a little,
//! some earn less or nothing by chance.

use super::Study;
use super::candidates::CandidateId;
use super::price::{Price, Prices};

/// Whether one candidate lies in another is judged by about so many of its members.
const MEMBERS_TRIED: usize = 40;
/// A cheap part earns at most this much for a request, against the whole.
const CHEAP_YIELD: f64 = 1.0 / 3.0;
/// At the rate of the whole, it would have had visits on at least so many pages.
const LEAST_EXPECTED: f64 = 15.0;

/// Whether the rest of some wider candidate earns so thinly that, at its rate, fewer than `least` of this one's pages
/// would have had visits.
pub(super) fn may_lack_visits_by_chance(study: &Study, prices: &Prices, id: CandidateId, least: f64) -> bool {
    let own = &prices[id];
    let requests = study.candidates[id].requests;
    any_wider(study, prices, id, |wider, wider_requests| {
        let pages = wider.visited_urls.saturating_sub(own.visited_urls) as f64;
        // A few pages with many visits each, such as the lists that filters start from, say nothing of the rest.
        let is_spread_thin = 3.0 * wider.visited_once.saturating_sub(own.visited_once) as f64 >= pages;
        pages > 0.0 && is_spread_thin && pages * requests < least * (wider_requests - requests)
    })
}

/// Whether it earns far less than some wider candidate, by more than chance.
pub(super) fn is_a_cheap_part(study: &Study, prices: &Prices, id: CandidateId) -> bool {
    any_wider(study, prices, id, |wider, wider_requests| {
        let share = study.candidates[id].requests / wider_requests;
        share * wider.visited_urls as f64 >= LEAST_EXPECTED
            && prices[id].visits as f64 <= CHEAP_YIELD * share * wider.visits as f64
    })
}

/// `fits` is given a candidate's price and its requests.
fn any_wider(study: &Study, prices: &Prices, id: CandidateId, fits: impl Fn(&Price, f64) -> bool) -> bool {
    let members = &study.candidates[id].members;
    let tried: Vec<_> = members.iter().step_by(members.len().div_ceil(MEMBERS_TRIED).max(1)).collect();
    study.candidates.iter().zip(prices).any(|(other, price)| {
        let shared = || tried.iter().filter(|member| other.members.binary_search(member).is_ok()).count();
        other.members.len() > members.len() && fits(price, other.requests) && 10 * shared() >= 9 * tried.len()
    })
}
