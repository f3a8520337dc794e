//! The one screen that a replay prints: the decision first, then what to fix.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::Paint;
use super::groups::Group;
use super::screen::{HEIGHT, PLAIN, Screen};
use crate::base::wording;
use crate::base::wording::{count, number, percent, shorten};
use crate::finding::Severity;
use crate::report::{Decision, PatternKind, Report};
use crate::rules::matcher::Verdict;

const MOST_ROWS: usize = 8;
const LEAST_ROWS: usize = 4;
const HOSTS_SHOWN: usize = 5;

/// Writes the summary of a replay, in at most 70 lines of 120 columns.
pub fn write_summary(report: &Report, color: bool, mut out: impl Write) -> io::Result<()> {
    let mut top = Screen::new(Paint(color));
    let style = match report.header.decision {
        Decision::DoNotShip => Paint::BAD,
        Decision::Check => Paint::DOUBTFUL,
        Decision::NoHarmFound => Paint::GOOD,
        _ => Paint::BOLD,
    };
    top.say(style, 0, 3, &report.headline());
    hosts(report, &mut top);
    top.say(PLAIN, 0, 1, &report.context());
    report.damage_line().inspect(|line| top.say(Paint::BAD, 0, 2, line));
    let passed = report.header.gate.as_ref().is_some_and(|gate| gate.passed);
    report.gate_line().inspect(|line| top.say(if passed { Paint::GOOD } else { Paint::BAD }, 0, 2, line));
    report.unchecked_line().inspect(|line| top.say(PLAIN, 0, 3, line));

    // The findings come first, so the tables shrink to leave them room.
    let mut all_findings = Screen::new(Paint(false));
    findings(report, &mut all_findings, HEIGHT);
    let fits = |rest: &Screen| top.lines.len() + all_findings.lines.len() + rest.lines.len() + 2 <= HEIGHT;
    let rest = (LEAST_ROWS..=MOST_ROWS).rev().map(|rows| figures(report, top.paint, rows)).find(fits);
    let rest = rest.unwrap_or_else(|| figures(report, top.paint, LEAST_ROWS));
    let room = HEIGHT.saturating_sub(top.lines.len() + rest.lines.len());
    findings(report, &mut top, room);
    top.lines.iter().chain(&rest.lines).try_for_each(|line| writeln!(out, "{line}"))
}

/// All that follows the findings, with at most so many rows in a table.
fn figures(report: &Report, paint: Paint, rows: usize) -> Screen {
    let mut rest = Screen::new(paint);
    rest.table(&report.crawler_grid(rows, true));
    rest.table(&report.line_grid(rows));
    let of_ai = report.operators.iter().filter(|row| row.training_requests > 0 || row.ai_visits > Some(0));
    rest.table(&Report::operator_grid(of_ai, rows / 2));
    rest.gap();
    for line in [by_purpose(report), server_time(report), still_crawled(report), unseen(report)].iter().flatten() {
        rest.say(PLAIN, 0, 2, line);
    }
    rest.gap();
    for line in [accounting(report), Some(read_as(report)), skipped(report)].iter().flatten() {
        rest.say(Paint::DIM, 0, 2, line);
    }
    report.header.limit_texts().iter().for_each(|limit| rest.say(Paint::DIM, 0, 1, limit));
    rest
}

/// Adds a line for each host, the gravest first.
fn hosts(report: &Report, screen: &mut Screen) {
    let hosts = report.hosts_by_decision();
    for row in hosts.iter().take(HOSTS_SHOWN) {
        screen.say(
            PLAIN,
            2,
            2,
            &format!(
                "{}  {}: {}",
                shorten(&row.host, 40),
                row.decision.label(crate::report::ReportKind::Replay),
                row.answer
            ),
        );
    }
    if hosts.len() > HOSTS_SHOWN {
        screen.say(Paint::DIM, 2, 1, &format!("… and {} more in report.json", hosts.len() - HOSTS_SHOWN));
    }
}

/// Adds as many lines' findings as fit in `room` lines, and a count of the rest.
fn findings(report: &Report, screen: &mut Screen, room: usize) {
    let end = screen.lines.len() + room.saturating_sub(2);
    let groups = report.urgent_groups();
    let mut shown = 0;
    let mut heading = None;
    for group in &groups {
        let severity = group.first().severity;
        let mut entry = Screen::new(screen.paint);
        if heading != Some(severity) {
            entry.gap();
            match severity {
                Severity::Error => entry.say(Paint::BAD, 0, 1, "Fix before shipping"),
                Severity::Warning => entry.say(Paint::DOUBTFUL, 0, 1, "Check before shipping"),
                Severity::Note => entry.say(Paint::BOLD, 0, 1, "The live file does this harm already"),
            }
        }
        describe(group, &mut entry);
        if screen.lines.len() + entry.lines.len() > end {
            break;
        }
        screen.lines.append(&mut entry.lines);
        shown += 1;
        heading = Some(severity);
    }
    if let Some(rest) = report.other_findings(&groups[shown..]) {
        if shown == 0 {
            screen.gap();
        }
        screen.say(Paint::DIM, if shown == 0 { 0 } else { 2 }, 1, &rest);
    }
}

/// The line, and under it each thing that is wrong with it.
pub(super) fn describe(group: &Group, screen: &mut Screen) {
    let mut indent = 2;
    if let Some(place) = group.place() {
        let rule = group.first().rule.as_ref().map(|rule| format!("  {}", shorten(rule, 60)));
        screen.say(PLAIN, indent, 1, &(shorten(&place, 56) + &rule.unwrap_or_default()));
        indent += 2;
    }
    for entry in &group.entries {
        let finding = entry.finding;
        let example = finding.examples.first().filter(|_| finding.is_harm() || finding.is_after_deploy());
        let example = example.map(|url| format!(", such as {}", shorten(url, 50))).unwrap_or_default();
        let message = shorten(&finding.message, 200);
        screen.say(PLAIN, indent, 3, &format!("{message}{example}{} [{}]", entry.more(), finding.code.as_str()));
        // The usual fix of a harm goes without saying.
        let needs_fix = finding.line.is_none()
            || finding.has_costly_fix
            || (finding.severity == Severity::Error && !finding.is_harm());
        if let Some(fix) = finding.fix.as_ref().filter(|_| needs_fix) {
            screen.say(Paint::DIM, indent + 2, 2, fix);
        }
    }
    // All harms of one line have the same replacement.
    let replaced = group.entries.iter().map(|entry| entry.finding).find(|finding| finding.replacement.is_some());
    if let Some(fix) = replaced.and_then(|finding| finding.fix.as_ref()) {
        screen.say(PLAIN, indent, 2, &format!("Fix: {fix}"));
    }
}

fn by_purpose(report: &Report) -> Option<String> {
    let parts = report.purposes.iter().filter_map(|row| {
        let blocked = Some(row.newly_blocked.unwrap_or(row.blocked)).filter(|&blocked| blocked > 0)?;
        let size = row
            .newly_blocked_bytes
            .or(row.blocked_bytes)
            .map(|bytes| format!(", {}", wording::size(bytes)))
            .unwrap_or_default();
        Some(format!("{} {} ({}{size})", row.purpose.label(), number(blocked), percent(blocked, row.requests)))
    });
    let parts: Vec<_> = parts.collect();
    (report.purposes.len() > 1 && !parts.is_empty())
        .then(|| format!("{} by purpose: {}", report.blocked_label(), parts.join(" · ")))
}

fn server_time(report: &Report) -> Option<String> {
    report
        .totals
        .blocked_seconds
        .filter(|_| report.totals.blocked > 0)
        .map(|seconds| format!("Server time on blocked requests: {seconds:.1} s"))
}

/// Where one crawler's allowed requests go.
fn still_crawled(report: &Report) -> Option<String> {
    let lead = report.crawlers.iter().find(|row| Some(&row.crawler) == report.agents.first())?;
    let top = |kind| {
        let mut rows: Vec<_> = report
            .patterns
            .iter()
            .filter(|row| (&row.crawler, &row.host, row.kind) == (&lead.crawler, &lead.host, kind) && row.remaining > 0)
            .collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.remaining));
        let mark = if kind == PatternKind::Parameter { "?" } else { "" };
        rows.into_iter()
            .take(3)
            .map(move |row| format!("{mark}{} {}", shorten(&row.pattern, 24), number(row.remaining)))
    };
    let parts: Vec<_> = top(PatternKind::Folder).chain(top(PatternKind::Parameter)).collect();
    (!parts.is_empty()).then(|| format!("Still allowed for {}: {}", lead.crawler, parts.join(" · ")))
}

fn unseen(report: &Report) -> Option<String> {
    let change = &report.unseen_changes.iter().min_by_key(|unseen| unseen.change.verdict != Verdict::Allowed)?.change;
    Some(format!(
        "Proven, but not seen in this input: {}, such as {} now {} for {} (see `robolog diff`)",
        count(report.unseen_changes.len() as u64, "change"),
        shorten(change.example.as_deref()?, 60),
        change.verdict.as_str(),
        change.crawler,
    ))
}

fn accounting(report: &Report) -> Option<String> {
    let input = &report.input;
    let places = report
        .places()
        .into_iter()
        .filter(|place| place.1 > 0)
        .map(|(place, requests)| format!("{} {place}", number(requests)));
    let mut text = format!("{} {}: {}", number(input.requests), report.unit, places.collect::<Vec<_>>().join(", "));
    let bots = input
        .busiest_unknown_bots
        .iter()
        .take(3)
        .map(|bot| format!("{} {}", shorten(&bot.name, 30), number(bot.requests)));
    if input.unknown_bots > 0 {
        text += &format!(". Busiest unknown bots: {}", bots.collect::<Vec<_>>().join(", "));
    }
    (report.is_about_requests() || input.replayed < input.requests).then_some(text)
}

fn read_as(report: &Report) -> String {
    let mut formats: BTreeMap<String, Vec<&String>> = BTreeMap::new();
    for source in report.input.sources.iter().filter(|source| source.skipped.is_none()) {
        formats.entry(source.read_as()).or_default().push(&source.name);
    }
    let parts = formats.iter().map(|(format, names)| match names.as_slice() {
        [name] => format!("{} as {format}", wording::file_name(name)),
        _ => format!("{} as {format}", count(names.len() as u64, "file")),
    });
    format!("Read {}", parts.collect::<Vec<_>>().join("; "))
}

fn skipped(report: &Report) -> Option<String> {
    let names = report
        .input
        .sources
        .iter()
        .filter(|source| source.skipped.is_some())
        .map(|source| wording::file_name(&source.name));
    Some(wording::list(names, 4)).filter(|names| !names.is_empty()).map(|names| format!("Skipped: {names}"))
}
