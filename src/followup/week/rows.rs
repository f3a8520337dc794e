//! Builds the rows of one host's tables.

use super::counts::{CrawledBy, WeekCounts};
use crate::base::sort::StableSort;
use crate::crawler::GOOGLEBOT;
use crate::families::FamilyKey;
use crate::followup::calendar::{DailyCounts, on};
use crate::followup::figure;
use crate::followup::sizes::SizeChange;
use crate::report::{Measure, RobotsTxtChange, WeekDay, WeekFigure};

/// Returns the rows of the whole site, then those of each crawler, and then those of each family.
pub(super) fn figures(counts: &WeekCounts, host: &Option<String>) -> Vec<WeekFigure> {
    let has_statuses = counts.has_statuses();
    let row = |measure, by: Option<CrawledBy>, family: Option<FamilyKey>, daily: DailyCounts| {
        let rates = counts.trend(&daily).map(|trend| trend.rates);
        WeekFigure {
            host: host.clone(),
            measure,
            crawler: by.and_then(|by| counts.name_of(by)),
            family: family.map(|family| counts.names[&family].clone()),
            count: counts.weeks.checked.sum(&daily),
            per_week: rates.map(|rates| figure(rates.now)),
            usual_per_week: rates.map(|rates| figure(rates.usual)),
            change: rates.and_then(|rates| rates.change()).map(figure),
        }
    };
    let requests = |by, family| row(Measure::Requests, Some(by), family, counts.requests(by, family));
    let errors = |by| has_statuses.then(|| row(Measure::Errors, Some(by), None, counts.errors(by, None)));
    let landings = |family| counts.has_visits().then(|| row(Measure::Landings, None, family, counts.landings(family)));

    let mut rows = Vec::from_iter(landings(None));
    rows.push(requests(CrawledBy::Search, None));
    rows.extend(errors(CrawledBy::Search));
    for crawler in counts.crawlers() {
        rows.push(requests(CrawledBy::One(crawler), None));
        rows.extend(errors(CrawledBy::One(crawler)).filter(|_| counts.is_main(crawler)));
    }
    let of_families = counts
        .names
        .keys()
        .flat_map(|&family| [Some(requests(CrawledBy::Search, Some(family))), landings(Some(family))]);
    let mut of_families: Vec<WeekFigure> =
        of_families.flatten().filter(|row| row.count > 0 || row.usual_per_week > Some(0.0)).collect();
    of_families.stable_sort_by(|one, other| {
        let by_size = other.difference().total_cmp(&one.difference()).then(other.count.cmp(&one.count));
        one.measure.cmp(&other.measure).then(by_size).then_with(|| one.family.cmp(&other.family))
    });
    [rows, of_families].concat()
}

pub(super) fn days(counts: &WeekCounts, host: &Option<String>) -> Vec<WeekDay> {
    let googlebot = counts.plan.crawlers().position(|crawler| crawler.name == GOOGLEBOT).map(CrawledBy::One);
    let of_googlebot = googlebot.map(|by| (counts.requests(by, None), counts.errors(by, None)));
    let requests = counts.requests(CrawledBy::Search, None);
    let errors = counts.errors(CrawledBy::Search, None);
    let landings = counts.landings(None);
    let has_statuses = counts.has_statuses();
    let rows = counts.weeks.all().flat_map(|week| week.iter()).map(|logged| WeekDay {
        host: host.clone(),
        day: Some(logged.day),
        is_checked: counts.weeks.checked.contains(logged.day),
        logged: figure(logged.length),
        requests: on(&requests, logged.day),
        errors: has_statuses.then(|| on(&errors, logged.day)),
        googlebot_requests: of_googlebot.as_ref().map(|(requests, _)| on(requests, logged.day)),
        googlebot_errors: of_googlebot.as_ref().filter(|_| has_statuses).map(|(_, errors)| on(errors, logged.day)),
        landings: counts.has_visits().then(|| on(&landings, logged.day)),
    });
    rows.collect()
}

pub(super) fn change(change: &SizeChange, host: &Option<String>) -> RobotsTxtChange {
    let served = change.as_fact();
    RobotsTxtChange {
        host: host.clone(),
        day: served.time.day,
        last_old: served.time.last_old_text(),
        first_new: served.time.first_new_text(),
        size_before: served.before,
        size_after: served.after,
    }
}
