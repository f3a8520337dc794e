//! What a replay asks of each URL. Each question is one small accumulator, in a file of its own.

pub(crate) mod ai_visits;
pub(crate) mod assets;
pub(crate) mod by_host;
pub(crate) mod changed_urls;
pub(crate) mod days;
pub(crate) mod dead_ends;
pub(crate) mod images;
pub(crate) mod landings;
pub(crate) mod near_misses;
pub(crate) mod open_pages;
pub(crate) mod openings;
pub(crate) mod outranked;
pub(crate) mod pagination;
pub(crate) mod patterns;
pub(crate) mod rulings;
pub(crate) mod savings;
pub(crate) mod sitemaps;
pub(crate) mod top_urls;
pub(crate) mod violations;

use super::{Harms, ReplayOptions};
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
            #[inline]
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
    ai_visits: ai_visits::AiVisits,
    assets: assets::Assets,
    by_host: by_host::ByHost,
    changed_urls: changed_urls::ChangedUrls,
    days: days::Days,
    dead_ends: dead_ends::DeadEnds,
    images: images::Images,
    landings: landings::Landings,
    masked: MaskedValues,
    near_misses: near_misses::NearMisses,
    open_pages: open_pages::OpenPages,
    openings: openings::Openings,
    outranked: outranked::Outranked,
    pagination: pagination::Pagination,
    patterns: patterns::Patterns,
    rulings: rulings::Rulings,
    savings: savings::Savings,
    sitemaps: sitemaps::Sitemaps,
    top_urls: top_urls::TopUrls,
    violations: violations::Violations,
}

impl Questions {
    /// Returns the questions before they have seen any URL. `harms` is empty.
    pub(super) fn new(plan: &Plan, options: &ReplayOptions, harms: &Harms) -> Result<Self> {
        Ok(Self {
            ai_visits: ai_visits::AiVisits::new(harms.clone()),
            assets: assets::Assets::new(plan, harms.clone()),
            by_host: by_host::ByHost::new(plan),
            changed_urls: changed_urls::ChangedUrls::new(options),
            days: days::Days::new(options),
            dead_ends: dead_ends::DeadEnds::new(harms.clone()),
            images: images::Images::new(plan, harms.clone()),
            landings: landings::Landings::new(harms.clone()),
            masked: MaskedValues::new(plan),
            near_misses: near_misses::NearMisses::new(plan)?,
            open_pages: open_pages::OpenPages::new(plan),
            openings: openings::Openings::new(plan),
            outranked: outranked::Outranked::default(),
            pagination: pagination::Pagination::new(harms.clone()),
            patterns: patterns::Patterns::new(plan, options),
            rulings: rulings::Rulings::default(),
            savings: savings::Savings::new(plan),
            sitemaps: sitemaps::Sitemaps::new(plan, harms.clone()),
            top_urls: top_urls::TopUrls::new(options),
            violations: violations::Violations::new(plan, options),
        })
    }

    /// Takes out the harms that all questions have found, and leaves `empty` in their place.
    pub(super) fn take_harms(&mut self, empty: &Harms) -> Harms {
        let mut all = empty.clone();
        for harms in [
            &mut self.ai_visits.harms,
            &mut self.assets.harms,
            &mut self.dead_ends.harms,
            &mut self.images.harms,
            &mut self.landings.harms,
            &mut self.pagination.harms,
            &mut self.sitemaps.harms,
        ] {
            all.merge(std::mem::replace(harms, empty.clone()));
        }
        all
    }
}
