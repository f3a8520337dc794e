//! The workbench's suggestions, each with its price and a button that adds it to the draft.

use askama::Template;

use super::{html, text_of};
use crate::base::sort::StableSort;
use crate::base::wording::{capital, count, list, percent, printable, shorten};
use crate::render::html::action::Action;
use crate::report::{Advice, FamilyRow, ProblemKind, ProblemRow, Remedy, Snippet, Suggestions};
use crate::rules::robots::Robots;

#[derive(Template)]
#[template(path = "workbench/offers.html")]
struct Offers<'s> {
    /// The crawlers that a price counts, if the input is a log.
    crawlers: Option<String>,
    offers: Vec<Offer<'s>>,
    /// A button that adds all advised rules, if there are several.
    all: Option<Action>,
    has_protected_urls: bool,
    /// What the draft adds to the live file, as code for the platform that generates that file.
    as_code: Option<&'s Snippet>,
}

struct Offer<'s> {
    /// The name of the family, by which the picture of the crawl leads here. It is empty for a crawler.
    family: &'s str,
    title: String,
    is_advised: bool,
    rules: &'s [String],
    price: String,
    reason: &'s str,
    add: Action,
}

/// Lists suggestions that were made with `draft` as their baseline, and with a draft for each family. `shutting_out`
/// returns the draft with the crawler of a token shut out.
pub(crate) fn offers(
    suggestions: &Suggestions,
    draft: &Robots,
    shutting_out: &dyn Fn(&str) -> Robots,
    as_code: Option<&Snippet>,
) -> String {
    let text = text_of(draft.bytes());
    let adding = |label, added: &Robots| Action::between(label, &text, &text_of(added.bytes()));
    let of_families = suggestions.families.iter().filter_map(|row| {
        let is_its = |problem: &&ProblemRow| problem.kind.is_some() && problem.families.contains(&row.family);
        let better_remedy = suggestions.problems.iter().find(is_its).filter(|problem| problem.remedy != Remedy::Block);
        Some(Offer {
            family: &row.family,
            title: title_of(row),
            is_advised: row.advice == Advice::Block,
            rules: &row.rules,
            price: price(row, suggestions),
            reason: better_remedy.map_or(&row.reason, |problem| &problem.action),
            add: adding("Add", row.draft.as_ref()?),
        })
    });
    let heavy = suggestions.problems.iter().filter(|row| row.problem == ProblemKind::HeavyCrawler);
    let of_crawlers = heavy.filter_map(|row| {
        Some(Offer {
            family: "",
            title: row.title.clone(),
            is_advised: false,
            rules: &row.rules,
            price: printable(&row.evidence),
            reason: &row.action,
            add: adding("Add", &shutting_out(row.rules.first()?.strip_prefix("User-agent: ")?)),
        })
    });
    let mut offers: Vec<Offer> = of_crawlers.chain(of_families).collect();
    offers.stable_sort_by_key(|offer| !offer.is_advised);
    let advised = suggestions.families.iter().filter(|row| row.in_draft).count();
    let all = (advised > 1).then(|| adding("Add all that are advised", &suggestions.draft));
    let crawlers = suggestions.crawlers.iter().map(|crawler| shorten(&crawler.name, 30));
    html(&Offers {
        crawlers: suggestions.counted.is_log().then(|| list(crawlers, 4)),
        offers,
        all,
        has_protected_urls: suggestions.proof.as_ref().is_some_and(|proof| proof.protected_urls > 0),
        as_code,
    })
}

/// Returns the family's kind and its name. A name that must be told from another's ends in the kind already.
fn title_of(row: &FamilyRow) -> String {
    let kind = row.kind.label();
    format!("{}, {}", capital(kind), row.family.trim_end_matches(&format!(" ({kind})")))
}

fn price(row: &FamilyRow, suggestions: &Suggestions) -> String {
    let saved = row.rules_save.unwrap_or(row.requests);
    let share = percent(saved, suggestions.requests.unwrap_or(0));
    let cost = match (row.rules_cost, suggestions.landings) {
        (Some(0), Some(_)) => format!("would have cost no {}", suggestions.visit_unit.plural()),
        (Some(lost), Some(all)) => {
            format!("would have cost {} ({} of all)", suggestions.visit_unit.count(lost), percent(lost, all))
        }
        _ => format!("its cost in {} is unknown", suggestions.visit_unit.plural()),
    };
    let mut price = format!(
        "It saves {} ({share} of {}), and {cost}",
        suggestions.counted.count(saved),
        suggestions.counted.whole()
    );
    if let Some(visits @ 1..) = row.ai_visits {
        price += &format!(". Its pages have {} from AI assistants", count(visits, "visit"));
    }
    printable(&price)
}
