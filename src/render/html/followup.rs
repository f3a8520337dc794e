//! A follow-up as one page, in the style of the report.

use std::collections::BTreeMap;
use std::io;

use askama::Template;

use super::cards::Card;
use super::deploy_chart::{Counts, DeployChart, Frame};
use super::findings::GroupView;
use super::names::ShortNames;
use super::{SCRIPT, STYLE, within_the_limit};
use crate::base::day::Day;
use crate::base::wording::{change, code_spans, count, file_name, rate, shorten};
use crate::finding::Severity;
use crate::render::followup::Tables;
use crate::render::grid::Grid;
use crate::render::groups::Group;
use crate::report::{CrawlDay, Deploy, FollowedCrawler, Followup, Outcome, VisitDay, VisitKind, VisitOutcome};

#[derive(Template)]
#[template(path = "followup.html")]
struct Page<'f> {
    followup: &'f Followup,
    names: &'f ShortNames,
    title: String,
    groups: Vec<GroupView>,
    omitted_findings: usize,
    hosts: Vec<HostView<'f>>,
}

struct HostView<'f> {
    deploy: &'f Deploy,
    cards: Vec<Card>,
    crawlers: Grid,
    crawl_charts: Vec<DeployChart>,
    /// What the charts leave out.
    omitted: Vec<String>,
    lines: Grid,
    rules: Grid,
    visits: Grid,
    visit_charts: Vec<DeployChart>,
    remaining: Grid,
    opened: Grid,
}

pub(in crate::render) fn page(followup: &Followup) -> io::Result<String> {
    let files = followup.deploys.iter().flat_map(|deploy| [&deploy.file, &deploy.baseline]);
    let names = ShortNames::new(files, Some(&followup.input));
    within_the_limit(1, |scale| Page::new(followup, &names, scale))
}

impl<'f> Page<'f> {
    /// The length of every list is in proportion to `scale`.
    fn new(followup: &'f Followup, names: &'f ShortNames, scale: usize) -> Self {
        let mut groups = followup.groups(Severity::Note);
        groups.extend(followup.offences().map(Group::alone));
        let view = |group: &Group| {
            let mut view = GroupView::new(group, None, names);
            view.place = view.place.or_else(|| group.first().host.as_ref().map(|host| shorten(host, 120)));
            view
        };
        let first = &followup.deploys[0];
        let subject = first.host.as_deref().unwrap_or(file_name(&first.file));
        let deploys = followup.deploys_by_decision().into_iter().take(scale);
        Self {
            followup,
            names,
            title: format!("{}, shipped on {}", shorten(subject, 60), followup.shipped.in_words()),
            groups: groups.iter().take(2 * scale).map(view).collect(),
            omitted_findings: groups.len().saturating_sub(2 * scale),
            hosts: deploys.map(|deploy| HostView::new(followup, deploy, scale)).collect(),
        }
    }
}

impl<'f> HostView<'f> {
    fn new(followup: &'f Followup, deploy: &'f Deploy, scale: usize) -> Self {
        let tables = Tables { followup, only: Some(deploy) };
        let crawlers = tables.rows(&followup.crawlers, 0, |row| &row.host);
        let days = tables.rows(&followup.visit_days, 0, |row| &row.host);
        let crawl_days = tables.rows(&followup.days, 0, |row| &row.host);
        let shipped = deploy.shipped.unwrap_or(followup.shipped);
        let first = days.first().and_then(|row| row.day).unwrap_or(shipped);
        let last = days.last().and_then(|row| row.day).unwrap_or(shipped);
        let frame = Frame::new(first, last, shipped);

        let mut omitted = Vec::new();
        if let Some(rest @ 1..) = crawlers.len().checked_sub(scale) {
            omitted.push(count(rest as u64, "more crawler"));
        }
        if frame.days != (first..=last) {
            omitted.push(format!("the days outside {}", frame.days.start().until(*frame.days.end())));
        }
        Self {
            deploy,
            cards: cards(followup, deploy, &crawlers),
            crawlers: tables.crawlers(3 * scale),
            crawl_charts: crawlers.iter().take(scale).map(|row| crawl_chart(&crawl_days, row, &frame)).collect(),
            omitted,
            lines: tables.lines(3 * scale),
            rules: tables.rules(3 * scale),
            visits: tables.visits(3 * scale),
            visit_charts: visit_charts(&days, &frame),
            remaining: tables.remaining(scale, false),
            opened: tables.opened(scale),
        }
    }
}

fn cards(followup: &Followup, deploy: &Deploy, crawlers: &[&FollowedCrawler]) -> Vec<Card> {
    let with = |outcomes: &[Outcome]| crawlers.iter().filter(|row| outcomes.contains(&row.outcome)).count() as u64;
    let obeyed = with(&[Outcome::Obeyed]);
    let judged = with(&[Outcome::Obeyed, Outcome::Partly, Outcome::Ignored]);
    let predicted = format!("a replay of the days before predicted {}", rate(deploy.predicted_saved_per_day));
    let saved = match deploy.observed_saved_per_day {
        Some(saved) => Card { value: rate(saved), ..Card::known(0, "requests a day saved", predicted) },
        None if deploy.predicted_saved_per_day == 0.0 => Card::known(0, "requests a day saved", predicted),
        None => Card::unknown("requests a day saved", "no crawler is held to the file yet"),
    };
    let obedience = match judged {
        0 => Card::unknown("crawlers obeyed", "none can be judged"),
        _ => Card::known(
            obeyed,
            if obeyed == 1 { "crawler obeyed" } else { "crawlers obeyed" },
            format!("of {judged} that can be judged"),
        ),
    };
    let opened = if deploy.opened_urls == 1 { "opened URL" } else { "opened URLs" };
    vec![
        saved,
        obedience,
        landings_card(followup, deploy),
        Card::known(deploy.opened_urls, opened, "crawled since the deploy"),
    ]
}

fn landings_card(followup: &Followup, deploy: &Deploy) -> Card {
    let label = "landings on blocked pages";
    let mut own = followup.visits.iter().filter(|row| row.host == deploy.host && row.kind == VisitKind::Landings);
    let is_harm = own.clone().any(|row| row.outcome == VisitOutcome::Fell);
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

fn crawl_chart(days: &[&CrawlDay], crawler: &FollowedCrawler, frame: &Frame) -> DeployChart {
    let own = days.iter().filter(|row| row.crawler == crawler.crawler);
    let counts = own.filter_map(|row| Some((row.day?, Counts { blocked: row.blocked, other: row.other }))).collect();
    frame.chart(shorten(&crawler.crawler, 60), crawler.outcome.as_str().into(), &counts, crawler.counted_from)
}

/// The blocked pages have charts of their own, as their visits are often a sliver of the site's.
fn visit_charts(days: &[&VisitDay], frame: &Frame) -> Vec<DeployChart> {
    let daily = |count: &dyn Fn(&VisitDay) -> Option<Counts>| -> BTreeMap<Day, Counts> {
        days.iter().filter_map(|row| row.day.zip(count(row))).collect()
    };
    let blocked = |count: Option<u64>| count.map(|blocked| Counts { blocked, other: 0 });
    let other = |count: Option<u64>| count.map(|other| Counts { blocked: 0, other });
    let kinds = [
        ("Landings", daily(&|row| blocked(row.landings_blocked)), daily(&|row| other(row.landings_other))),
        ("AI visits", daily(&|row| blocked(row.ai_visits_blocked)), daily(&|row| other(row.ai_visits_other))),
    ];
    let mut charts = Vec::new();
    for (title, blocked, other) in kinds {
        if blocked.values().chain(other.values()).any(|counts| counts.blocked > 0 || counts.other > 0) {
            charts.push(frame.chart(title.into(), "newly blocked pages".into(), &blocked, None));
            charts.push(frame.chart(title.into(), "rest of the site".into(), &other, None));
        }
    }
    charts
}
