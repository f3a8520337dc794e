//! The cards that show the main figures at the top of a page.

use crate::base::unit::Unit;
use crate::base::wording::{count, list, number, percent, printable, shorten};
use crate::crawler::Obedience;
use crate::report::{Check, Report};

#[derive(Clone)]
pub(super) struct Card {
    pub value: String,
    pub label: String,
    pub detail: String,
    pub is_harm: bool,
}

impl Card {
    pub fn known(value: u64, label: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { value: number(value), label: label.into(), detail: detail.into(), is_harm: false }
    }

    pub fn unknown(label: &str, why: &str) -> Self {
        Self { value: "Unknown".into(), label: label.into(), detail: why.into(), is_harm: false }
    }

    /// Returns a card of the visits at risk. `noun` names one visit, and `from` names who sent it.
    pub fn at_risk(at_risk: u64, all: u64, noun: &str, from: &str) -> Self {
        let label = format!("{noun}{} at risk", if at_risk == 1 { "" } else { "s" });
        let detail = format!("{} of {} from {from}", percent(at_risk, all), count(all, "visit"));
        Self { is_harm: at_risk > 0, ..Self::known(at_risk, label, detail) }
    }

    /// Returns a card of a log's landings at risk, or of the clicks or the like of exports.
    pub fn landings_at_risk(at_risk: u64, all: u64, unit: &Unit) -> Self {
        if *unit == Unit::Landings {
            return Self::at_risk(at_risk, all, "search visit", "search engines");
        }
        let detail = printable(&format!("{} of {} in the exports", percent(at_risk, all), unit.count(all)));
        Self { is_harm: at_risk > 0, ..Self::known(at_risk, printable(&format!("{} at risk", unit.plural())), detail) }
    }
}

pub(super) fn cards(report: &Report) -> Vec<Card> {
    let totals = &report.totals;
    let mut cards = vec![blocked(report)];
    match (totals.landings_blocked, totals.landings) {
        (Some(at_risk), Some(all @ 1..)) if report.has_landings() => {
            cards.push(Card::landings_at_risk(at_risk, all, &report.visit_unit));
        }
        _ if report.is_about_requests() => {
            let unchecked = report.header.checks.iter().find(|row| row.check == Check::Landings && !row.ran);
            let why = unchecked.map_or("the log shows no visit from a search engine", |row| &row.reason.text);
            cards.push(Card::unknown("search visits at risk", &shorten(why, 200)));
        }
        _ => {}
    }
    if let (Some(at_risk), Some(all @ 1..)) = (totals.ai_visits_blocked, totals.ai_visits) {
        cards.push(Card::at_risk(at_risk, all, "AI visit", "AI assistants"));
    }
    if let Some(urls) = totals.urls_opened {
        let label = if urls == 1 { "URL opened, at least" } else { "URLs opened, at least" };
        cards.push(Card::known(urls, label, "only the URLs in this input are counted"));
    } else if report.is_about_requests() {
        cards.push(Card::unknown("URLs opened", "there is no live file to compare with"));
    }
    cards
}

/// Returns the card of blocked requests. If its total differs from the number replayed, the card says why.
fn blocked(report: &Report) -> Card {
    let totals = &report.totals;
    let blocked = totals.newly_blocked.unwrap_or(totals.blocked);
    let what = if report.is_about_requests() { "crawler requests".into() } else { printable(&report.unit) };
    let how = if report.has_baseline() { "newly blocked" } else { "that would be blocked" };
    let mut detail =
        printable(&format!("{} of {}", percent(blocked, totals.requests), report.counted.count(totals.requests)));
    let ignoring = report.crawlers.iter().filter(|row| row.obedience == Obedience::Ignores);
    let ignored: u64 = ignoring.map(|row| row.requests).sum();
    if totals.requests + ignored > report.input.replayed {
        detail +=
            &format!(", counted once for each of {}", list(report.agents.iter().map(|name| shorten(name, 30)), 3));
    }
    if ignored > 0 {
        detail += &format!(", which leaves out {} by crawlers that ignore robots.txt", count(ignored, "request"));
    }
    Card::known(blocked, format!("{what} {how}"), detail)
}
