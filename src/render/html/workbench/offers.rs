//! The workbench's suggestions, each with its price and a button that adds it to the draft.

use askama::Template;

use super::{html, text_of};
use crate::base::wording::{capital, count, list, percent, printable, shorten};
use crate::render::html::action::Action;
use crate::report::{Advice, FamilyRow, Suggestions};
use crate::rules::robots::Robots;

#[derive(Template)]
#[template(path = "workbench/offers.html")]
struct Offers<'s> {
    /// The crawlers that a price counts, if the input is a log.
    crawlers: Option<String>,
    offers: Vec<Offer<'s>>,
    /// A button that adds all advised rules, if there are several.
    all: Option<Action>,
}

struct Offer<'s> {
    row: &'s FamilyRow,
    price: String,
    add: Action,
}

/// Lists suggestions that were made with `draft` as their baseline, and with a draft for each family.
pub(crate) fn offers(suggestions: &Suggestions, draft: &Robots) -> String {
    let text = text_of(draft.bytes());
    let adding = |label, added: &Robots| Action::between(label, &text, &text_of(added.bytes()));
    let with_drafts = suggestions.families.iter().filter_map(|row| Some((row, row.draft.as_ref()?)));
    let offer = |(row, added)| Offer { row, price: price(row, suggestions), add: adding("Add", added) };
    let mut offers: Vec<Offer> = with_drafts.map(offer).collect();
    offers.sort_by_key(|offer| offer.row.advice);
    let advised = offers.iter().filter(|offer| offer.row.in_draft).count();
    let all = (advised > 1).then(|| adding("Add all that are advised", &suggestions.draft));
    let crawlers = suggestions.crawlers.iter().map(|crawler| shorten(&crawler.name, 30));
    html(&Offers { crawlers: suggestions.counted.is_log().then(|| list(crawlers, 4)), offers, all })
}

fn price(row: &FamilyRow, suggestions: &Suggestions) -> String {
    let saved = row.rules_save.unwrap_or(row.requests);
    let share = percent(saved, suggestions.requests.unwrap_or(0));
    let cost = match (row.rules_cost, suggestions.landings) {
        (Some(0), Some(_)) => format!("costs no {}", suggestions.landings_unit),
        (Some(lost), Some(all)) => format!("costs {} ({})", suggestions.visit_unit.count(lost), percent(lost, all)),
        _ => format!("its cost in {} is unknown", suggestions.landings_unit),
    };
    let mut price = format!("Saves {} ({share}), and {cost}", suggestions.counted.count(saved));
    if let Some(visits @ 1..) = row.ai_visits {
        price += &format!(". Its pages have {}", count(visits, "AI visit"));
    }
    printable(&price)
}
