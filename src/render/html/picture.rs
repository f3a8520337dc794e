//! The picture of a crawl: each family's share of the requests against its share of the search visits.

use std::cmp::Reverse;

use askama::Template;

use super::file::Meter;
use crate::base::sort::StableSort;
use crate::base::wording::{self, count, list, number, percent, printable, shorten};
use crate::report::{Advice, FamilyRow, Suggestions};
use crate::url;

/// The picture shows this many families, by their share of the crawl or of the search visits.
const MOST_BARS: usize = 20;

#[derive(Template)]
#[template(path = "picture.html")]
pub(super) struct Picture<'s> {
    suggestions: &'s Suggestions,
    families: Vec<FamilyBars<'s>>,
    /// A sentence on the families that are too small to be shown.
    omitted: Option<String>,
    /// Whether a family that has rules gets a button which leads to them.
    is_in_workbench: bool,
}

struct FamilyBars<'s> {
    row: &'s FamilyRow,
    crawl: Meter,
    visits: Option<Meter>,
    /// Sentences with the family's figures.
    figures: Vec<String>,
}

impl<'s> Picture<'s> {
    /// Returns the picture, unless there is no crawl to show.
    pub fn new(suggestions: &'s Suggestions) -> Option<Self> {
        let requests = suggestions.requests?;
        let visits_of = |row: &FamilyRow| row.landings.zip(suggestions.landings);
        let size = |row: &FamilyRow| {
            let of_visits = visits_of(row).map_or(0.0, |(own, all)| wording::share(own, all));
            wording::share(row.requests, requests).max(of_visits)
        };
        let mut rows: Vec<&FamilyRow> = suggestions.families.iter().collect();
        rows.stable_sort_by(|a, b| size(b).total_cmp(&size(a)));
        let rest = rows.split_off(rows.len().min(MOST_BARS));
        let longest = size(rows.first()?).max(f64::MIN_POSITIVE);
        rows.stable_sort_by_key(|row| Reverse(row.requests));
        let bar = |(part, whole)| Meter {
            figure: percent(part, whole),
            width: format!("{:.1}", 100.0 * wording::share(part, whole) / longest),
        };
        let families = rows.into_iter().map(|row| FamilyBars {
            row,
            crawl: bar((row.requests, requests)),
            visits: visits_of(row).map(bar),
            figures: figures(row, suggestions),
        });
        let omitted = (!rest.is_empty()).then(|| {
            let share = percent(rest.iter().map(|row| row.requests).sum(), requests);
            let sets = count(rest.len() as u64, "smaller set");
            printable(&format!(
                "The picture leaves out {sets} of URLs, with {share} of {}.",
                suggestions.counted.whole()
            ))
        });
        Some(Self { suggestions, families: families.collect(), omitted, is_in_workbench: false })
    }

    pub fn in_workbench(self) -> Self {
        Self { is_in_workbench: true, ..self }
    }
}

impl FamilyBars<'_> {
    /// Returns whether the family's name is the form of its URLs. Any other name says in words what kind they are.
    fn is_named_by_a_path(&self) -> bool {
        self.row.family.contains(['/', '?', '*'])
    }
}

fn figures(row: &FamilyRow, suggestions: &Suggestions) -> Vec<String> {
    let mut sentences = Vec::new();
    let urls = count(row.urls, "URL");
    if suggestions.counted.is_log() && row.requests > 0 {
        let crawlers = row.crawlers.iter().map(|one| format!("{} by {}", number(one.requests), one.name));
        sentences.push(format!("Crawlers made {} for {urls}: {}.", count(row.requests, "request"), list(crawlers, 4)));
    } else if row.urls > 0 {
        sentences.push(format!("The set has {urls}."));
    }
    let answers = [(row.redirected, "a redirect"), (row.not_found, "“not found”"), (row.failed, "an error")];
    let answers = answers.into_iter().filter_map(|(requests, answer)| {
        Some(format!("{} got {answer}", percent(requests.filter(|requests| *requests > 0)?, row.requests)))
    });
    let answers = list(answers, 3);
    sentences.extend((!answers.is_empty()).then(|| format!("Of those, {answers}.")));
    let unit = &suggestions.visit_unit;
    let visits =
        row.landings.map(|visits| if visits == 0 { format!("no {}", unit.plural()) } else { unit.count(visits) });
    let from_ai = row.ai_visits.filter(|visits| *visits > 0);
    let visits =
        list(visits.into_iter().chain(from_ai.map(|visits| count(visits, "visit") + " from AI assistants")), 2);
    sentences.extend((!visits.is_empty()).then(|| format!("The set had {visits}.")));
    sentences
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
