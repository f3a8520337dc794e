//! The page of a weekly check.

use askama::Template;

use super::day_chart::{ChartDay, ChartPeriod, DayChart};
use super::header::HeaderView;
use super::names::ShortNames;
use super::{FULL_SCALE, document, html};
use crate::base::wording::{code_spans, count, shorten};
use crate::render::weekly::WeekGrids;
use crate::report::{Measure, WeekDay, WeeklyCheck};

#[derive(Template)]
#[template(path = "weekly.html")]
struct WeeklyPage<'w> {
    week: &'w WeeklyCheck,
    header: HeaderView<'w>,
    scale: usize,
    hosts: Vec<HostCharts<'w>>,
}

struct HostCharts<'w> {
    grids: WeekGrids<'w>,
    charts: Vec<DayChart>,
}

pub fn page(week: &WeeklyCheck) -> String {
    let title = format!("Weekly crawl check: {}", week.first_day.until(week.last_day));
    let names = ShortNames::new([].iter(), Some(&week.input));
    document(&title, "", 1, |scale| WeeklyPage::new(week, &names, scale))
}

/// Returns the report as a part of the workbench's page.
pub(crate) fn body(week: &WeeklyCheck) -> String {
    html(&WeeklyPage::new(week, &ShortNames::new([].iter(), Some(&week.input)), FULL_SCALE))
}

impl<'w> WeeklyPage<'w> {
    fn new(week: &'w WeeklyCheck, names: &'w ShortNames, scale: usize) -> Self {
        let hosts = week.grids().into_iter().take(scale);
        Self {
            week,
            header: HeaderView::new(week.overview(), names, Vec::new()).with_lists(scale, |_| None),
            scale,
            hosts: hosts.map(|grids| HostCharts { charts: charts(week, grids.host), grids }).collect(),
        }
    }
}

fn charts(week: &WeeklyCheck, host: Option<&String>) -> Vec<DayChart> {
    let days: Vec<&WeekDay> = week.days.iter().filter(|row| row.host.as_ref() == host).collect();
    let first = days.first().and_then(|row| row.day).unwrap_or(week.first_day);
    let period = ChartPeriod::new(first..=week.last_day, week.first_day, "checked");
    let mut charts = Vec::new();
    let mut add = |title: &str, remark, unit, counts: fn(&WeekDay) -> (Option<u64>, Option<u64>)| {
        let day = |row: &&WeekDay| {
            let (all, errors) = counts(row);
            let hatched = errors.unwrap_or(0);
            Some(ChartDay { day: row.day?, hatched, plain: all? - hatched })
        };
        if days.iter().any(|row| counts(row).0.is_some()) {
            charts.push(period.chart(title.into(), remark, ["errors", unit], days.iter().filter_map(day)));
        }
    };
    add("Googlebot", "requests a day", "other answers", |row| (row.googlebot_requests, row.googlebot_errors));
    add("All search crawlers", "requests a day", "other answers", |row| (Some(row.requests), row.errors));
    add("From search engines", "visits a day", "visits", |row| (row.landings, None));
    charts
}
