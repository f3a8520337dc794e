//! The page of suggestions.

use std::io;

use askama::Template;

use super::cards::Card;
use super::file::Meter;
use super::header::HeaderView;
use super::names::ShortNames;
use super::{SCRIPT, STYLE, within_the_limit};
use crate::base::wording::{self, code_spans, number, percent, printable, shorten};
use crate::report::{AddedLine, Advice, FamilyRow, Suggestions};
use crate::rules::robots::Robots;
use crate::url;

/// The picture shows this many families, by their share of the crawl or of the landings.
const MOST_BARS: usize = 20;
/// This many lines of the live file are shown on each side of new lines.
const CONTEXT: u32 = 4;
const MOST_LINES: usize = 1500;

#[derive(Template)]
#[template(path = "suggestions.html")]
struct SuggestionsPage<'s> {
    suggestions: &'s Suggestions,
    header: HeaderView<'s>,
    bars: Vec<FamilyBars<'s>>,
    drafts: Vec<DraftView<'s>>,
}

/// The new lines of one draft, and those around them.
struct DraftView<'s> {
    host: Option<&'s String>,
    lines: Vec<DraftLine>,
}

struct FamilyBars<'s> {
    row: &'s FamilyRow,
    crawl: Meter,
    landings: Option<Meter>,
}

struct DraftLine {
    /// How many lines are left out before this one.
    skipped: u32,
    number: u32,
    text: String,
    is_added: bool,
}

pub fn page(suggestions: &Suggestions) -> io::Result<String> {
    let names = ShortNames::new(suggestions.baseline.iter(), suggestions.input.as_ref());
    within_the_limit(1, |scale| SuggestionsPage {
        suggestions,
        header: HeaderView::new(suggestions.overview(), &names, cards(suggestions)).with_lists(scale, |_| None),
        bars: bars(suggestions),
        drafts: drafts(suggestions),
    })
}

fn cards(suggestions: &Suggestions) -> Vec<Card> {
    let (Some(proof), Some(all)) = (&suggestions.proof, suggestions.requests) else { return Vec::new() };
    let unit = printable(&suggestions.counted.plural());
    let of_crawl = |requests, label| {
        Card::known(requests, format!("{unit} {label}"), format!("{} of {}", percent(requests, all), number(all)))
    };
    let with = |advice| {
        let rows = suggestions.families.iter().filter(|row| row.advice == advice && !row.in_draft);
        rows.map(|row| row.requests).sum()
    };
    let landings = match (proof.landings_lost, suggestions.landings) {
        (Some(lost), Some(all)) => Card::landings_at_risk(lost, all, &suggestions.visit_unit),
        _ => Card::unknown("landings at risk", "the input shows no visit from a search engine"),
    };
    let mut cards = vec![Card::known(
        all,
        format!("{unit} in the {}", if suggestions.counted.is_log() { "crawl" } else { "exports" }),
        format!("in {} families of URLs", suggestions.families.len()),
    )];
    let parts = [
        (proof.saved, "that the draft saves"),
        (with(Advice::YourCall), "that are your call"),
        (with(Advice::FixOnServer), "to fix on the server"),
    ];
    cards.extend(
        parts.into_iter().filter(|(requests, _)| *requests > 0).map(|(requests, label)| of_crawl(requests, label)),
    );
    cards.extend((proof.saved > 0).then_some(landings));
    cards
}

fn bars(suggestions: &Suggestions) -> Vec<FamilyBars<'_>> {
    let size = |row: &FamilyRow| row.share.max(row.landings_share.unwrap_or(0.0));
    let mut rows: Vec<&FamilyRow> = suggestions.families.iter().collect();
    rows.sort_by(|a, b| size(b).total_cmp(&size(a)));
    rows.truncate(MOST_BARS);
    let longest = rows.first().map_or(0.0, |row| size(row)).max(f64::MIN_POSITIVE);
    rows.sort_by_key(|row| std::cmp::Reverse(row.requests));
    let bar = |part, whole| Meter {
        figure: percent(part, whole),
        width: format!("{:.1}", 100.0 * wording::share(part, whole) / longest),
    };
    let bars = rows.into_iter().map(|row| FamilyBars {
        row,
        crawl: bar(row.requests, suggestions.requests.unwrap_or(0)),
        landings: row.landings.zip(suggestions.landings).map(|(own, all)| bar(own, all)),
    });
    bars.collect()
}

fn drafts(suggestions: &Suggestions) -> Vec<DraftView<'_>> {
    let only = suggestions.host_drafts.is_empty().then_some((None, &suggestions.draft));
    let all = suggestions.host_drafts.iter().map(|one| (Some(&one.host), &one.draft)).chain(only);
    let views = all.map(|(host, draft)| {
        let added = suggestions.added_lines.iter().filter(|line| host.is_none() || line.host.as_ref() == host);
        DraftView { host, lines: lines(draft, &added.collect::<Vec<_>>()) }
    });
    views.filter(|view| !view.lines.is_empty()).collect()
}

fn lines(draft: &Robots, added: &[&AddedLine]) -> Vec<DraftLine> {
    let is_near_added = |number: u32| {
        let next = added.partition_point(|line| line.line + CONTEXT < number);
        added.get(next).is_some_and(|line| line.line <= number + CONTEXT)
    };
    let mut last_shown = 0;
    let shown = draft.own_lines().iter().filter(|line| is_near_added(line.number)).take(MOST_LINES);
    let lines = shown.map(|line| DraftLine {
        skipped: line.number - 1 - std::mem::replace(&mut last_shown, line.number),
        number: line.number,
        text: shorten(&url::text(&line.raw), 400),
        is_added: added.binary_search_by_key(&line.number, |added| added.line).is_ok(),
    });
    lines.collect()
}

impl FamilyRow {
    /// Returns the CSS class that colours the advice.
    fn tone(&self) -> &'static str {
        match self.advice {
            Advice::Block => "error",
            Advice::YourCall => "warning",
            Advice::FixOnServer => "note",
            Advice::Keep => "fine",
        }
    }
}
