//! The report as a comment on a pull request.

use super::grid::{Grid, Value};
use super::groups::Group;
use crate::base::wording::{shorten, without_code_marks};
use crate::report::Report;

/// The comment stays under this many bytes.
pub(super) const SIZE_LIMIT: usize = 9_800;
const HOSTS_SHOWN: usize = 5;

/// Text that can form no markup, link, mention or reference.
pub(super) fn escape(text: &str, columns: usize) -> String {
    let mut safe = String::new();
    for letter in shorten(text, columns).chars() {
        match letter {
            '<' => safe += "&lt;",
            '>' => safe += "&gt;",
            '&' => safe += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => safe.extend(['\\', letter]),
            // GitHub finds mentions and references after it has read the Markdown, so only a gap stops them.
            '@' | '#' => safe += &format!("{letter}&#8203;"),
            _ => safe.push(letter),
        }
    }
    safe.replace("://", ":&#8203;//").replace("www.", "www&#8203;.")
}

pub(super) fn code(text: &str) -> String {
    format!("<code>{}</code>", escape(text, 60))
}

pub(super) fn table(grid: &Grid) -> String {
    if grid.rows.is_empty() {
        return String::new();
    }
    let row = |values: Vec<String>| format!("| {} |\n", values.join(" | "));
    let value = |value: &Value| if value.is_code { code(&value.text) } else { escape(&value.text, 60) };
    let rule = (0..grid.names.len()).map(|column| if grid.is_numeric(column) { "--:" } else { "---" }.into()).collect();
    let header = row(grid.names.iter().map(|name| escape(name, 30)).collect()) + &row(rule);
    let body: String = grid.rows.iter().map(|values| row(values.iter().map(value).collect())).collect();
    format!("\n{header}{body}{}", grid.omitted.as_ref().map(|rest| format!("\n… {rest}\n")).unwrap_or_default())
}

/// The line, and under it each thing that is wrong with it.
pub(super) fn item(group: &Group) -> String {
    let place = [group.place().map(|place| escape(&place, 60)), group.first().rule.as_deref().map(code)];
    let place = place.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let entries = group.entries.iter().map(|entry| {
        let finding = entry.finding;
        let kind = if finding.existing { "already live" } else { finding.severity.as_str() };
        let example = finding.examples.first().map(|url| format!(" Example: {}.", code(url))).unwrap_or_default();
        let fix = finding.fix.as_ref().map(|fix| format!(" Fix: {}.", escape(&without_code_marks(fix), 240)));
        let message = escape(&finding.message, 240);
        format!(
            "- **{kind}** `{}`: {message}{}.{example}{}\n",
            finding.code.as_str(),
            entry.more(),
            fix.unwrap_or_default()
        )
    });
    if place.is_empty() {
        return entries.collect();
    }
    entries.fold(format!("- {place}\n"), |text, entry| text + "  " + &entry)
}

fn opening(report: &Report) -> String {
    let mut text = format!(
        "### {}\n\n{}.\n\n",
        report.header.decision.label(crate::report::ReportKind::Replay),
        escape(&report.header.answer, 400)
    );
    let hosts = report.hosts_by_decision();
    for row in hosts.iter().take(HOSTS_SHOWN) {
        text += &format!(
            "- {} **{}**: {}\n",
            code(&row.host),
            row.decision.label(crate::report::ReportKind::Replay),
            escape(&row.answer, 200)
        );
    }
    if hosts.len() > HOSTS_SHOWN {
        text += &format!("- and {} more in report.json\n", hosts.len() - HOSTS_SHOWN);
    }
    text += &format!("{}{}\n", if hosts.is_empty() { "" } else { "\n" }, escape(&report.context(), 200));
    for line in [report.damage_line(), report.gate_line()].iter().flatten() {
        text += &format!("\n**{}**\n", escape(line, 200));
    }
    text.extend(report.unchecked_line().map(|line| format!("\n{}\n", escape(&line, 400))));
    text
}

pub(super) fn comment(report: &Report) -> String {
    let text = opening(report);
    let mut limits = String::new();
    if !report.header.limits.is_empty() {
        limits = format!("\n<sub>{}</sub>\n", escape(&report.header.limit_texts().join(" "), 1200));
    }
    let tables = (0..=6).rev().map(|rows| table(&report.crawler_grid(rows, false)) + &table(&report.line_grid(rows)));
    let tables = tables.into_iter().find(|tables| tables.len() < SIZE_LIMIT / 3).unwrap_or_default();
    let room = SIZE_LIMIT.saturating_sub(text.len() + tables.len() + limits.len() + 150);
    let groups = report.urgent_groups();
    let mut items = String::new();
    let mut shown = 0;
    for next in groups.iter().take(15).map(item) {
        if items.len() + next.len() > room {
            break;
        }
        items += &next;
        shown += 1;
    }
    items.extend(report.other_findings(&groups[shown..]).map(|rest| format!("- {rest}\n")));
    text + if items.is_empty() { "\nNo findings.\n" } else { "\n" } + &items + &tables + &limits
}
