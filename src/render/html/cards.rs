//! The three figures at the top of the page.

use crate::report::Report;
use crate::wording::{count, number, percent, printable};

pub(super) struct Card {
    pub value: String,
    pub label: String,
    pub detail: String,
    pub is_harm: bool,
}

pub(super) fn cards(report: &Report) -> Vec<Card> {
    let totals = &report.totals;
    let card = |value: Option<u64>, label: String, known: String, unknown: &str| Card {
        value: value.map_or("–".into(), number),
        label,
        detail: if value.is_some() { known } else { unknown.into() },
        is_harm: false,
    };
    let blocked = totals.newly_blocked.unwrap_or(totals.blocked);
    let what = if report.is_about_requests() { "crawler requests".into() } else { printable(&report.unit) };
    let how = if report.has_baseline() { "newly blocked" } else { "that would be blocked" };
    let (at_risk, landings) = (totals.landings_blocked.unwrap_or(0), totals.landings.unwrap_or(0));
    let of_landings = match landings {
        0 => "no visit came from a search engine".into(),
        _ => format!("{} of {} from search engines", percent(at_risk, landings), count(landings, "visit")),
    };
    let no_landings = if report.is_about_requests() {
        "unknown: the log has no referrers"
    } else {
        "unknown: a list of URLs shows no visits"
    };
    vec![
        card(
            Some(blocked),
            format!("{what} {how}"),
            format!("{} of {}", percent(blocked, totals.requests), number(totals.requests)),
            "",
        ),
        Card {
            is_harm: at_risk > 0,
            ..card(
                totals.landings_blocked,
                if at_risk == 1 { "landing at risk" } else { "landings at risk" }.into(),
                of_landings,
                no_landings,
            )
        },
        card(
            totals.urls_opened,
            if totals.urls_opened == Some(1) { "URL opened" } else { "URLs opened" }.into(),
            "at least: only URLs in this input are counted".into(),
            "unknown without a baseline",
        ),
    ]
}
