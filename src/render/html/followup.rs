//! The page of a follow-up.

use std::cmp::Reverse;

use askama::Template;

use super::cards::Card;
use super::day_chart::{ChartDay, ChartPeriod, DayChart};
use super::header::HeaderView;
use super::names::ShortNames;
use super::{FULL_SCALE, document, html};
use crate::base::sort::StableSort;
use crate::base::wording::{NO_HOST, change, code_spans, count, file_name, rate, shorten};
use crate::render::followup::{FollowupGrids, outcome_in_words};
use crate::report::{CrawlDay, Deploy, FollowedCrawler, Followup, Outcome, VisitDay, VisitKind, VisitOutcome};

const UNITS: [&str; 2] = ["newly blocked", "other"];

#[derive(Template)]
#[template(path = "followup.html")]
struct FollowupPage<'f> {
    followup: &'f Followup,
    header: HeaderView<'f>,
    scale: usize,
    hosts: Vec<HostView<'f>>,
}

struct HostView<'f> {
    deploy: &'f Deploy,
    cards: Vec<Card>,
    grids: FollowupGrids<'f>,
    crawl_charts: Vec<DayChart>,
    /// Phrases for what the charts leave out.
    omitted: Vec<String>,
    visit_charts: Vec<DayChart>,
}

pub fn page(followup: &Followup) -> String {
    let first = &followup.deploys[0];
    let subject = shorten(first.host.as_deref().unwrap_or(file_name(&first.file)), 60);
    let title = format!("robots.txt follow-up: {subject}, shipped on {}", followup.shipped.in_words());
    let names = short_names(followup);
    document(&title, "", 1, |scale| FollowupPage::new(followup, &names, scale))
}

/// Returns the report as a part of the workbench's page.
pub(crate) fn body(followup: &Followup) -> String {
    html(&FollowupPage::new(followup, &short_names(followup), FULL_SCALE))
}

fn short_names(followup: &Followup) -> ShortNames {
    let files = followup.deploys.iter().flat_map(|deploy| [&deploy.file].into_iter().chain(&deploy.baseline));
    ShortNames::new(files, Some(&followup.input))
}

impl<'f> FollowupPage<'f> {
    /// Returns the page, with the length of every list in proportion to `scale`.
    fn new(followup: &'f Followup, names: &'f ShortNames, scale: usize) -> Self {
        let mut deploys: Vec<&Deploy> = followup.deploys.iter().collect();
        deploys.stable_sort_by_key(|deploy| Reverse(deploy.decision));
        let hosts: Vec<_> =
            deploys.into_iter().take(scale).map(|deploy| HostView::new(followup, deploy, scale)).collect();
        let cards = if followup.has_several_hosts() { Vec::new() } else { hosts[0].cards.clone() };
        Self {
            followup,
            header: HeaderView::new(followup.overview(), names, cards).with_lists(scale, |_| None),
            scale,
            hosts,
        }
    }
}

impl<'f> HostView<'f> {
    fn new(followup: &'f Followup, deploy: &'f Deploy, scale: usize) -> Self {
        let grids = FollowupGrids { followup, only: Some(deploy) };
        let crawlers = grids.rows(&followup.crawlers, 0, |row| &row.host);
        let days = grids.rows(&followup.visit_days, 0, |row| &row.host);
        let crawl_days = grids.rows(&followup.days, 0, |row| &row.host);
        let shipped = deploy.shipped.unwrap_or(followup.shipped);
        let first = days.first().and_then(|row| row.day).unwrap_or(shipped);
        let last = days.last().and_then(|row| row.day).unwrap_or(shipped);
        let period = ChartPeriod::new(first..=last, shipped, "deploy");

        let mut omitted = Vec::new();
        if let Some(rest @ 1..) = crawlers.len().checked_sub(scale) {
            omitted.push(count(rest as u64, "more crawler"));
        }
        if period.days != (first..=last) {
            omitted.push(format!("the days outside {}", period.days.start().until(*period.days.end())));
        }
        Self {
            deploy,
            cards: cards(followup, deploy, &crawlers),
            grids,
            crawl_charts: crawlers.iter().take(scale).map(|row| crawl_chart(&crawl_days, row, &period)).collect(),
            omitted,
            visit_charts: visit_charts(&days, &period),
        }
    }
}

fn cards(followup: &Followup, deploy: &Deploy, crawlers: &[&FollowedCrawler]) -> Vec<Card> {
    let with = |outcomes: &[Outcome]| crawlers.iter().filter(|row| outcomes.contains(&row.outcome)).count() as u64;
    let obeyed = with(&[Outcome::Obeyed]);
    let judged = with(&[Outcome::Obeyed, Outcome::Partly, Outcome::Ignored]);
    let predicted = format!("the days before the deploy suggested {} a day", rate(deploy.predicted_saved_per_day));
    let saved = match deploy.observed_saved_per_day {
        _ if !deploy.arrival.is_seen() => Card::unknown("requests a day saved", "the file may not be in force"),
        Some(saved) => Card { value: rate(saved), ..Card::known(0, "requests a day saved", predicted) },
        None if deploy.predicted_saved_per_day == 0.0 => Card::known(0, "requests a day saved", predicted),
        None => Card::unknown("requests a day saved", "no crawler has had the file for a day yet"),
    };
    let who_obeyed = if obeyed == 1 { "crawler obeyed" } else { "crawlers obeyed" };
    let obedience = match judged {
        _ if !deploy.arrival.is_seen() => Card::unknown(who_obeyed, "the file may not be in force"),
        0 => Card::unknown(who_obeyed, "no crawler can be judged"),
        _ => Card::known(obeyed, who_obeyed, format!("of {} that can be judged", count(judged, "crawler"))),
    };
    let opened = match deploy.opened_urls {
        Some(urls) => {
            Card::known(urls, if urls == 1 { "opened URL" } else { "opened URLs" }, "crawled since the deploy")
        }
        None => Card::unknown("opened URLs", "the old file was not given"),
    };
    vec![saved, obedience, landings_card(followup, deploy), opened]
}

fn landings_card(followup: &Followup, deploy: &Deploy) -> Card {
    let label = "search visits to blocked pages";
    let mut own = followup.visits.iter().filter(|row| row.host == deploy.host && row.kind == VisitKind::Landings);
    let is_harm = own.clone().any(|row| row.outcome == VisitOutcome::Fell);
    if !deploy.arrival.is_seen() && !is_harm {
        return Card::unknown(label, "the file may not be in force");
    }
    let Some(all) = own.find(|row| row.line.is_none()) else {
        return Card::unknown(label, "the log shows no visit from a search engine");
    };
    let compared =
        if all.rest_per_day_before.is_some() { "relative to the rest of the site" } else { "against the days before" };
    match (all.outcome, all.change) {
        (VisitOutcome::TooEarly, _) => Card::unknown(label, "it is too early"),
        (VisitOutcome::TooFew, _) if all.per_day_before == Some(0.0) => {
            Card::known(0, label, "before the deploy, so none were lost")
        }
        (VisitOutcome::TooFew, _) | (_, None) => Card::unknown(label, "there are too few to compare"),
        (_, Some(share)) => Card { value: change(share), label: label.into(), detail: compared.into(), is_harm },
    }
}

fn crawl_chart(days: &[&CrawlDay], crawler: &FollowedCrawler, period: &ChartPeriod) -> DayChart {
    let own = days.iter().filter(|row| row.crawler == crawler.crawler);
    let counts = own.filter_map(|row| Some(ChartDay { day: row.day?, hatched: row.blocked, plain: row.other }));
    let chart = period.chart(shorten(&crawler.crawler, 60), outcome_in_words(crawler.outcome), UNITS, counts);
    period.with_dashes(chart, crawler.counted_from)
}

/// Returns the charts of visits. The blocked pages get their own, as their visits are often a sliver of the site's.
fn visit_charts(days: &[&VisitDay], period: &ChartPeriod) -> Vec<DayChart> {
    let mut charts = Vec::new();
    let mut add = |title: &str, visits: fn(&VisitDay) -> [Option<u64>; 2]| {
        if days.iter().flat_map(|row| visits(row)).any(|visits| visits > Some(0)) {
            let blocked =
                days.iter().filter_map(|row| Some(ChartDay { day: row.day?, hatched: visits(row)[0]?, plain: 0 }));
            let other =
                days.iter().filter_map(|row| Some(ChartDay { day: row.day?, hatched: 0, plain: visits(row)[1]? }));
            charts.push(period.chart(title.into(), "newly blocked pages", UNITS, blocked));
            charts.push(period.chart(title.into(), "rest of the site", UNITS, other));
        }
    };
    add("Search visits", |row| [row.landings_blocked, row.landings_other]);
    add("AI visits", |row| [row.ai_visits_blocked, row.ai_visits_other]);
    charts
}
