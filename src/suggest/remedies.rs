//! Explains each kind of waste, and its remedy, to a reader who is no expert.

use super::judge::Judgement;
use crate::report::{FamilyRow, Remedy, Trend};
use crate::url::names::FamilyKind;

/// Junk with this share of the crawl is more than a few broken links.
const MUCH_JUNK: f64 = 0.05;

/// Returns what a sentence calls the waste of some kind.
pub(super) fn name_of(kind: FamilyKind) -> &'static str {
    match kind {
        FamilyKind::Other => "seldom visited pages",
        FamilyKind::Search => "search results",
        _ => kind.label(),
    }
}

/// Returns a sentence about a trend that changes how much a problem matters, or else nothing.
pub(super) fn of_a_trend(trend: Option<Trend>) -> &'static str {
    match trend {
        Some(Trend::New) => "The requests began only lately",
        Some(Trend::Growing) => "The daily requests have at least doubled lately",
        Some(Trend::Falling) => "The daily requests have at least halved lately",
        _ => "",
    }
}

/// Returns a sentence that says what such URLs are, or nothing where the name of the kind says it all.
pub(super) fn meaning_of(kind: FamilyKind) -> &'static str {
    match kind {
        FamilyKind::Facet => "Each choice of filters makes another URL for a list that exists already",
        FamilyKind::Sort => "These show lists that exist already, in another order or length",
        FamilyKind::Action => "These links do something, such as voting, logging in or adding to a basket",
        FamilyKind::Session => "These are existing pages again, each time with another visitor's session",
        FamilyKind::Search => "These are the results of the site's own search",
        FamilyKind::Calendar => "There is a URL for each date",
        FamilyKind::Loop => "Relative links make these paths grow without end",
        FamilyKind::Variant => "These are existing pages with a parameter added",
        FamilyKind::Generated => "These URLs have names that a machine made",
        FamilyKind::Tracking => "These are existing pages with the parameters of a campaign added",
        FamilyKind::Combination => "There is a page for every pair from two lists",
        _ => "",
    }
}

/// Says what to do about a family of waste, or one that repeats another.
pub(super) fn action_for(remedy: Remedy, row: &FamilyRow, judgement: &Judgement) -> String {
    const OR_BLOCK: &str = "If you cannot, block them";
    let (first, then) = match remedy {
        Remedy::Block if row.in_draft && row.kind == FamilyKind::Copy => (
            "Block them, as the draft does. Point your own links at the originals too, as crawlers follow no link through a \
             blocked copy",
            "",
        ),
        Remedy::UpdateLinks if judgement.is_waste() => ("Stop linking to them where you can", ""),
        Remedy::Block if row.in_draft => ("Block them, as the draft does", ""),
        Remedy::Block => ("Block them if you accept the cost", ""),
        Remedy::Gone if row.share >= MUCH_JUNK => (
            "Have the server answer such URLs with 404 or 410. If nobody knows where they come from, also have the site \
             checked for a break-in",
            "Block them only if the server cannot be changed",
        ),
        Remedy::Gone => ("If these are no real pages, have the server answer them with 404 or 410", OR_BLOCK),
        Remedy::Canonical => {
            ("Redirect each to its original or give it a canonical link, and stop linking to them", OR_BLOCK)
        }
        Remedy::Noindex => (
            "Keep those that earn visits. Add noindex to those with little to show, and stop linking to them",
            "Block them all only if you can do without their visits, and once they have left the index",
        ),
        Remedy::Redirect | Remedy::UpdateLinks | Remedy::Repair | Remedy::Inspect | Remedy::UpdateSitemap => (
            "If both names show the same page, redirect one to the other and link only to that one. Do not block \
             either, as a rule would lose their visits",
            "",
        ),
    };
    if row.rules.is_empty() || then.is_empty() { first.into() } else { format!("{first}. {then}") }
}
