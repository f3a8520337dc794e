//! The questions that a replay asks of each URL. Each is one small accumulator, in a file of its own.

pub(super) mod accounts;
pub(super) mod by_host;
pub(super) mod changed_urls;
mod days;
mod harm_checks;
pub(super) mod near_misses;
pub(super) mod openings;
mod outranked;
pub(super) mod patterns;
pub(super) mod rulings;
mod savings;
mod spam_words;
mod top_urls;
mod unknown_bots;
pub(super) mod uses;
mod violations;

use super::ReplayOptions;
use crate::base::error::Result;
use crate::project::{JudgedUrl, MaskedValues, Plan, Question};

/// Declares [`Questions`] from its fields, and passes each URL on to all of them.
macro_rules! all_questions {
    ($($name:ident: $question:ty,)*) => {
        /// Every question of a replay. They are asked together, in one walk.
        #[derive(Clone)]
        pub(crate) struct Questions {
            $(pub $name: $question,)*
        }

        impl Question for Questions {
            #[inline(never)]
            fn observe(&mut self, url: &JudgedUrl) {
                $(self.$name.observe(url);)*
            }

            fn merge(&mut self, other: Self) {
                $(self.$name.merge(other.$name);)*
            }
        }
    };
}

all_questions! {
    by_host: by_host::ByHost,
    changed_urls: changed_urls::ChangedUrls,
    days: days::ByDay,
    harm_checks: harm_checks::HarmChecks,
    masked: MaskedValues,
    near_misses: near_misses::NearMisses,
    openings: openings::Openings,
    outranked: outranked::Outranked,
    patterns: patterns::Patterns,
    rulings: rulings::Rulings,
    spam_words: spam_words::SpamWords,
    top_urls: top_urls::TopUrls,
    unknown_bots: unknown_bots::UnknownBots,
    violations: violations::Violations,
}

impl Questions {
    /// Returns the questions before they have seen any URL.
    pub(super) fn new(plan: &Plan, options: &ReplayOptions) -> Result<Self> {
        Ok(Self {
            by_host: by_host::ByHost::new(plan),
            changed_urls: changed_urls::ChangedUrls::new(options),
            days: days::ByDay::new(options),
            harm_checks: harm_checks::HarmChecks::new(plan, options),
            masked: MaskedValues::new(plan),
            near_misses: near_misses::NearMisses::new(plan)?,
            openings: openings::Openings::new(plan),
            outranked: outranked::Outranked::default(),
            patterns: patterns::Patterns::new(plan, options),
            rulings: rulings::Rulings::default(),
            spam_words: spam_words::SpamWords::new(),
            top_urls: top_urls::TopUrls::new(options),
            unknown_bots: unknown_bots::UnknownBots::new(plan),
            violations: violations::Violations::new(plan, options),
        })
    }

    /// Makes these empty questions use the temporary files and the hashes of other empty ones, so that the answers of
    /// both can be merged.
    pub(super) fn share_storage_with(&mut self, other: &Self) {
        self.harm_checks.harms = other.harm_checks.harms.clone();
        self.patterns = other.patterns.clone();
    }
}
