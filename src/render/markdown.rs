//! The report as a comment on a pull request.

use super::grid::{Grid, Value};
use crate::finding::Finding;
use crate::report::Report;
use crate::wording::{shorten, without_code_marks};

/// The comment stays under this many bytes.
const SIZE_LIMIT: usize = 9_800;

/// Text that can form no markup, link, mention or reference.
fn escape(text: &str, columns: usize) -> String {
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

fn code(text: &str) -> String {
    format!("<code>{}</code>", escape(text, 60))
}

fn table(grid: &Grid) -> String {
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

fn item(finding: &Finding) -> String {
    let place = [finding.place().map(|place| escape(&place, 60)), finding.rule.as_deref().map(code)];
    let place: String = place.into_iter().flatten().map(|part| format!(" {part}")).collect();
    let example = finding.examples.first().map(|url| format!(", such as {}", code(url))).unwrap_or_default();
    let fix =
        finding.fix.as_ref().map(|fix| format!(" Fix: {}.", escape(&without_code_marks(fix), 200))).unwrap_or_default();
    format!(
        "- **{}** `{}`{place}: {}{example}.{fix}\n",
        finding.severity.as_str(),
        finding.code.as_str(),
        escape(&finding.message, 240)
    )
}

pub(super) fn comment(report: &Report) -> String {
    let mut text = format!("### {}\n\n{}\n", escape(&report.answer, 300), escape(&report.context(), 200));
    text.extend(
        [report.damage_line(), report.gate_line()]
            .iter()
            .flatten()
            .map(|line| format!("\n**{}**\n", escape(line, 200))),
    );
    let limits = format!("\n<sub>{}</sub>\n", escape(&report.limits.join(" "), 1200));
    let tables = (0..=6).rev().map(|rows| table(&report.crawler_grid(rows, false)) + &table(&report.line_grid(rows)));
    let tables = tables.into_iter().find(|tables| tables.len() < SIZE_LIMIT / 3).unwrap_or_default();
    let room = SIZE_LIMIT.saturating_sub(text.len() + tables.len() + limits.len() + 150);
    let (mut items, mut shown) = (String::new(), 0);
    for next in report.urgent_findings().take(15).map(item) {
        if items.len() + next.len() > room {
            break;
        }
        (items, shown) = (items + &next, shown + 1);
    }
    items.extend(report.other_findings(shown).map(|rest| format!("- {rest}\n")));
    text + if items.is_empty() { "\nNo findings.\n" } else { "\n" } + &items + &tables + &limits
}
