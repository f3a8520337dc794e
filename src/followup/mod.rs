//! Follows a site over time: what came of a `deploy`, and what changed in the last `week`.
//!
//! Both read the `fetch_log` of `/robots.txt`, from which `serving` tells who got the file and `sizes` when it changed.
//! Both take their daily rates from the `calendar`, look for a `silence` and for `gaps`, and refuse the same `input`.

mod calendar;
mod deploy;
mod fetch_log;
mod gaps;
mod input;
mod serving;
mod silence;
mod sizes;
mod week;

pub use deploy::{FollowupOptions, followup};
pub use week::{WeeklyOptions, weekly_check};

use crate::base::wording;

/// A headline names at most this many things that are wrong.
const MOST_TROUBLES: usize = 2;

/// Joins clauses as sentences. The first gets no capital, as the name of a host may yet be put before it.
fn as_sentences(clauses: &[String]) -> String {
    let later = clauses.iter().skip(1).map(|clause| wording::as_sentence(clause));
    clauses.first().cloned().into_iter().chain(later).collect::<Vec<_>>().join(". ")
}

/// Rounds a rate or a share for the tables. Adding 0 turns a negative zero into a plain one.
fn figure(value: f64) -> f64 {
    wording::rounded(value, 3) + 0.0
}
