//! The figures at the top of the page.

use crate::report::Report;
use crate::wording::{count, number, percent, printable};

pub(super) struct Card {
    pub value: String,
    pub label: String,
    pub detail: String,
    pub is_harm: bool,
}

impl Card {
    pub(super) fn known(value: u64, label: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { value: number(value), label: label.into(), detail: detail.into(), is_harm: false }
    }

    pub(super) fn unknown(label: &str, why: &str) -> Self {
        Self { value: "–".into(), label: label.into(), detail: format!("unknown: {why}"), is_harm: false }
    }

    /// `noun` is what one is called, and `from` who sent them.
    pub(super) fn at_risk(at_risk: u64, all: u64, noun: &str, from: &str) -> Self {
        let label = format!("{noun}{} at risk", if at_risk == 1 { "" } else { "s" });
        let detail = format!("{} of {} from {from}", percent(at_risk, all), count(all, "visit"));
        Self { is_harm: at_risk > 0, ..Self::known(at_risk, label, detail) }
    }
}

pub(super) fn cards(report: &Report) -> Vec<Card> {
    let totals = &report.totals;
    let blocked = totals.newly_blocked.unwrap_or(totals.blocked);
    let what = if report.is_about_requests() { "crawler requests".into() } else { printable(&report.unit) };
    let how = if report.has_baseline() { "newly blocked" } else { "that would be blocked" };
    let share = format!("{} of {}", percent(blocked, totals.requests), number(totals.requests));
    let mut cards = vec![Card::known(blocked, format!("{what} {how}"), share)];

    cards.push(match (totals.landings_blocked, totals.landings) {
        (Some(at_risk), Some(all @ 1..)) => Card::at_risk(at_risk, all, "landing", "search engines"),
        _ if report.is_about_requests() => {
            Card::unknown("landings at risk", "the log shows no visit from a search engine")
        }
        _ => Card::unknown("landings at risk", "a list of URLs shows no visits"),
    });
    if let (Some(at_risk), Some(all @ 1..)) = (totals.ai_visits_blocked, totals.ai_visits) {
        cards.push(Card::at_risk(at_risk, all, "AI visit", "AI assistants"));
    }
    cards.push(match totals.urls_opened {
        Some(urls) => {
            let label = if urls == 1 { "URL opened" } else { "URLs opened" };
            Card::known(urls, label, "at least: only URLs in this input are counted")
        }
        None => Card::unknown("URLs opened", "there is no baseline"),
    });
    cards
}
