//! The phrases and tables that the summary, the Markdown and the page have in common.

use std::cmp::Reverse;

use super::grid::{Grid, Value};
use crate::base::unit::Unit;
use crate::base::wording;
use crate::base::wording::{capital, count, number};
use crate::crawler::Obedience;
use crate::finding::Finding;
use crate::report::{CheckRow, CrawlerRow, Gate, HostRow, Input, LineRow, OperatorRow, Report, Source, Status};

impl Report {
    /// What the figure of harm is called: with no baseline, nothing is new.
    pub(super) fn blocked_label(&self) -> &'static str {
        if self.has_baseline() { "Newly blocked" } else { "Would block" }
    }

    /// The period, the lines, and how much was replayed.
    pub(super) fn context(&self) -> String {
        let input = &self.input;
        let replayed = if self.is_about_requests() {
            format!("{} replayed", count(input.replayed, "crawler request"))
        } else {
            format!("{} judged", self.counted.count(input.replayed))
        };
        input.extent().chain([replayed]).collect::<Vec<_>>().join(" · ")
    }

    /// Each place that a request can go to, with its count.
    pub(super) fn places(&self) -> [(&'static str, u64); 6] {
        let input = &self.input;
        [
            ("replayed", input.replayed),
            ("for /robots.txt", input.robots_txt_fetches),
            ("spoofed", input.spoofed),
            ("filtered out", input.filtered),
            ("from unknown bots", input.unknown_bots),
            ("from people", input.people),
        ]
    }

    /// The decision, and the sentence that explains it.
    pub(super) fn headline(&self) -> String {
        format!("{}: {}", self.header.decision.label(crate::report::ReportKind::Replay), self.header.answer)
    }

    pub(super) fn gate_line(&self) -> Option<String> {
        self.header.gate.as_ref().map(Gate::line)
    }

    pub(super) fn unchecked_line(&self) -> Option<String> {
        unchecked_line(&self.header.checks)
    }

    /// The gravest first.
    pub(super) fn hosts_by_decision(&self) -> Vec<&HostRow> {
        let mut hosts: Vec<&HostRow> = self.header.hosts.iter().collect();
        hosts.sort_by_key(|row| Reverse(row.decision));
        hosts
    }

    /// What each of some operators takes and sends back.
    pub(super) fn operator_grid<'r>(rows: impl IntoIterator<Item = &'r OperatorRow>, most: usize) -> Grid {
        let taken = |requests: u64, bytes: Option<u64>| {
            let size = bytes.filter(|_| requests > 0).map(|bytes| format!(" ({})", wording::size(bytes)));
            let requests = Value::number(requests);
            Some(Value { text: requests.text + &size.unwrap_or_default(), ..requests })
        };
        Grid::new(
            rows,
            most,
            "operators.csv",
            &[
                ("Host", &|row| row.host.as_ref().map(Value::text)),
                ("Operator", &|row| Some(Value::text(&row.operator))),
                ("Training", &|row| taken(row.training_requests, row.training_bytes)),
                ("Search", &|row| taken(row.search_requests, row.search_bytes)),
                ("For users", &|row| taken(row.user_requests, row.user_bytes)),
                ("Landings", &|row| row.landings.map(Value::number)),
                ("AI visits", &|row| row.ai_visits.map(Value::number)),
                ("Left open to", &|row| {
                    Some(Value::text(if row.open_to.is_empty() { "none".into() } else { row.open_to.join(", ") }))
                }),
            ],
        )
    }

    pub(super) fn damage_line(&self) -> Option<String> {
        self.input.damage_line()
    }

    pub(super) fn crawler_grid(&self, most: usize, with_bars: bool) -> Grid {
        let harm = |row: &CrawlerRow| row.newly_blocked.unwrap_or(row.blocked);
        let seen = self.crawlers.iter().filter(|row| {
            row.urls > 0 || row.landings_blocked > Some(0) || row.ai_visits_blocked > Some(0) || row.spoofed > Some(0)
        });
        let mut rows: Vec<&CrawlerRow> = seen.collect();
        rows.sort_by_key(|row| Reverse(row.requests));
        let any = |figure: fn(&CrawlerRow) -> Option<u64>| rows.iter().any(|row| figure(row) > Some(0));
        let any_allowed = any(|row| row.newly_allowed);
        let any_spoofed = any(|row| row.spoofed);
        Grid::new(
            rows.iter().copied(),
            most,
            "crawlers.csv",
            &[
                ("Host", &|row| row.host.as_ref().map(Value::text)),
                ("Crawler", &|row| Some(Value::text(&row.crawler))),
                (&capital(&self.unit), &|row| Some(Value::number(row.requests))),
                (self.blocked_label(), &|row| Some(Value::number(harm(row)))),
                ("Share", &|row| Some(Value::share(harm(row), row.requests))),
                ("", &|row| {
                    (with_bars && harm(row) > 0).then(|| Value::text(bar(wording::share(harm(row), row.requests))))
                }),
                ("URLs", &|row| {
                    (self.counted != Unit::Urls)
                        .then(|| Value::number(row.newly_blocked_urls.unwrap_or(row.blocked_urls)))
                }),
                ("Size", &|row| row.newly_blocked_bytes.or(row.blocked_bytes).map(Value::size)),
                ("Newly allowed", &|row| row.newly_allowed.filter(|_| any_allowed).map(Value::number)),
                ("Spoofed", &|row| row.spoofed.filter(|_| any_spoofed).map(Value::number)),
                ("Biggest line", &|row| match (row.obedience, row.biggest_line, &row.biggest_rule) {
                    (Obedience::Ignores, ..) => Some(Value::text("(ignores robots.txt)")),
                    (_, Some(line), Some(rule)) => Some(Value::code(format!("{line} {rule}"))),
                    _ => None,
                }),
            ],
        )
    }

    /// The lines that do the most, in the order of the file.
    pub(super) fn line_grid(&self, most: usize) -> Grid {
        let mut rows: Vec<&LineRow> = self.lines.iter().collect();
        rows.sort_by_key(|row| {
            Reverse((row.landings_blocked > Some(0) || row.status == Status::NearMiss, row.newly_blocked, row.requests))
        });
        let shown = rows
            .iter()
            .take(most)
            .take_while(|row| {
                row.requests > 0 || row.landings.max(row.ai_visits) > Some(0) || row.status == Status::NearMiss
            })
            .count();
        rows[..shown].sort_by_key(|row| (&row.host, row.line));
        let any_landings = rows.iter().any(|row| row.landings > Some(0));
        let any_ai_visits = rows.iter().any(|row| row.ai_visits > Some(0));
        Grid::new(
            rows,
            shown,
            "rules.csv",
            &[
                ("Host", &|row| row.host.as_ref().map(Value::text)),
                ("Line", &|row| Some(Value::line(row.line))),
                ("Rule", &|row| Some(Value::code(&row.rule))),
                ("Group", &|row| Some(Value::text(wording::shorten(&row.group, 16)))),
                ("Decides", &|row| Some(Value::number(row.requests))),
                ("If deleted", &|row| Some(Value::number(row.flips_if_deleted))),
                ("Landings", &|row| row.landings.filter(|_| any_landings).map(Value::number)),
                ("AI visits", &|row| row.ai_visits.filter(|_| any_ai_visits).map(Value::number)),
                ("", &|row| row.status_detail.as_ref().map(Value::text)),
            ],
        )
    }
}

impl Gate {
    /// Its outcome. One that passed names what it did not check.
    pub(super) fn line(&self) -> String {
        if self.passed && self.not_checked.is_empty() {
            "Gate passed".into()
        } else if self.passed {
            let names = self.not_checked.iter().map(|check| check.as_str());
            format!("Gate passed, without checking {}", wording::list(names, self.not_checked.len()))
        } else if self.failures.is_empty() {
            "Gate failed: the input is incomplete".into()
        } else {
            format!("Gate failed: {}", self.failures.join("; "))
        }
    }
}

/// The checks that could not run, with each reason once.
pub(super) fn unchecked_line(checks: &[CheckRow]) -> Option<String> {
    let mut by_reason: Vec<(&str, Vec<&str>)> = Vec::new();
    for row in checks.iter().filter(|row| !row.ran) {
        match by_reason.iter_mut().find(|(reason, _)| *reason == row.reason.text) {
            Some((_, names)) => names.push(row.check.as_str()),
            None => by_reason.push((&row.reason.text, vec![row.check.as_str()])),
        }
    }
    let parts: Vec<String> =
        by_reason.iter().map(|(reason, names)| format!("{} ({reason})", names.join(", "))).collect();
    (!parts.is_empty()).then(|| format!("Not checked: {}", parts.join(" · ")))
}

impl Input {
    /// The period, if it has one, and the lines.
    pub(super) fn extent(&self) -> impl Iterator<Item = String> {
        let unreadable =
            if self.unreadable > 0 { format!(", {} unreadable", number(self.unreadable)) } else { String::new() };
        let period = self.first_day.zip(self.last_day).map(|(first, last)| first.until(last));
        period.into_iter().chain([count(self.lines, "line") + &unreadable])
    }

    pub(super) fn damage_line(&self) -> Option<String> {
        let causes = wording::list(&self.damage, 2);
        (!self.complete).then(|| format!("INCOMPLETE: these figures cover only what could be read. {causes}"))
    }
}

/// A share as a bar of up to eight characters.
fn bar(share: f64) -> String {
    let halves = (share * 16.0).round().max(1.0) as usize;
    "█".repeat(halves / 2) + if halves % 2 == 1 { "▌" } else { "" }
}

impl Finding {
    /// `new.txt:19`, with the file's folder left out.
    pub(super) fn place(&self) -> Option<String> {
        let name = wording::file_name(self.file.as_deref()?);
        let host = self.host.as_ref().map(|host| format!("{host} ")).unwrap_or_default();
        Some(format!("{host}{name}{}", self.line.map(|line| format!(":{line}")).unwrap_or_default()))
    }
}

impl Source {
    /// The format, with the columns that were chosen.
    pub(super) fn read_as(&self) -> String {
        let columns = [("URLs from", &self.url_column), ("weighted by", &self.weight_column)];
        let columns =
            columns.into_iter().filter_map(|(role, column)| Some(format!(", {role} \"{}\"", column.as_ref()?)));
        let internal = (self.internal > 0)
            .then(|| format!(", less {} of the server's own", wording::count(self.internal, "request")));
        self.format.iter().cloned().chain(columns).chain(internal).collect()
    }
}

impl crate::report::Header {
    pub(super) fn limit_texts(&self) -> Vec<String> {
        self.limits.iter().map(ToString::to_string).collect()
    }
}
