//! The page of suggestions.

use askama::Template;

use super::cards::Card;
use super::document;
use super::draft::DraftView;
use super::header::HeaderView;
use super::names::ShortNames;
use super::picture::Picture;
use crate::base::wording::{code_spans, count, percent, printable, shorten};
use crate::report::{Advice, Suggestions};
use crate::url;

const OWN_SCRIPT: &str = include_str!("draft.js");

#[derive(Template)]
#[template(path = "suggestions.html")]
struct SuggestionsPage<'s> {
    suggestions: &'s Suggestions,
    header: HeaderView<'s>,
    picture: Option<Picture<'s>>,
    drafts: Vec<DraftView<'s>>,
}

pub fn page(suggestions: &Suggestions) -> String {
    let names = ShortNames::new(suggestions.baseline.iter(), suggestions.input.as_ref());
    let title = format!("robots.txt suggestions: {}", shorten(&suggestions.header.answer, 80));
    document(&title, OWN_SCRIPT, 1, |scale| SuggestionsPage {
        suggestions,
        header: HeaderView::new(suggestions.overview(), &names, cards(suggestions)).with_lists(scale, |_| None),
        picture: Picture::new(suggestions),
        drafts: drafts(suggestions, scale),
    })
}

fn cards(suggestions: &Suggestions) -> Vec<Card> {
    let (Some(proof), Some(all)) = (&suggestions.proof, suggestions.requests) else { return Vec::new() };
    let unit = printable(&suggestions.counted.plural());
    let of_crawl = |requests, label| {
        Card::known(
            requests,
            format!("{unit} {label}"),
            printable(&format!("{} of {}", percent(requests, all), suggestions.counted.count(all))),
        )
    };
    let with = |advice| {
        let rows = suggestions.families.iter().filter(|row| row.advice == advice && !row.in_draft);
        rows.map(|row| row.requests).sum()
    };
    let landings = match (proof.landings_lost, suggestions.landings) {
        (Some(lost), Some(all)) => Card::landings_at_risk(lost, all, &suggestions.visit_unit),
        _ => Card::unknown("search visits at risk", "the input shows no visit from a search engine"),
    };
    let mut cards = vec![Card::known(
        all,
        format!("{unit} in the {}", if suggestions.counted.is_log() { "crawl" } else { "exports" }),
        format!("in {} of URLs", count(suggestions.families.len() as u64, "set")),
    )];
    let parts = [
        (proof.saved, "that the draft saves"),
        (with(Advice::YourCall), "for you to decide on"),
        (with(Advice::FixOnServer), "to fix on the server"),
    ];
    cards.extend(
        parts.into_iter().filter(|(requests, _)| *requests > 0).map(|(requests, label)| of_crawl(requests, label)),
    );
    cards.extend((proof.saved > 0).then_some(landings));
    cards
}

fn drafts(suggestions: &Suggestions, scale: usize) -> Vec<DraftView<'_>> {
    let given = |live| suggestions.baseline.is_some().then_some(live);
    if suggestions.host_drafts.is_empty() {
        return Vec::from_iter(DraftView::new(None, given(&suggestions.live), &suggestions.draft, scale));
    }
    let all = suggestions.host_drafts.iter();
    all.filter_map(|one| DraftView::new(Some(&one.host), given(&one.live), &one.draft, scale)).collect()
}
