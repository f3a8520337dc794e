//! Lays a report out as a Markdown comment for a pull request.

use super::TextStyle;
use super::grid::{Grid, Value};
use super::groups::FindingGroup;
use super::overview::{HOSTS_SHOWN, Overview};
use crate::base::wording::{capital, shorten, without_code_marks};

/// The comment stays under this many bytes.
const SIZE_LIMIT: usize = 9_800;
const MOST_GROUPS: usize = 15;

/// Returns the comment. `grids` returns the command's own tables with a given number of rows, at most `most_rows`.
pub(super) fn comment(overview: &Overview, most_rows: usize, grids: &dyn Fn(usize) -> Vec<Grid>) -> String {
    let opening = opening(overview);
    let limits: Vec<&str> = overview.header.limits.iter().map(|limit| limit.text.as_str()).collect();
    let limits = if limits.is_empty() { "" } else { &format!("\n<sub>{}</sub>\n", escape(&limits.join(" "), 1200)) };
    let mut tables = (0..=most_rows).rev().map(|rows| grids(rows).iter().map(table).collect::<String>());
    let tables = tables.find(|tables| tables.len() < SIZE_LIMIT / 3).unwrap_or_default();
    let room = SIZE_LIMIT.saturating_sub(opening.len() + tables.len() + limits.len() + 150);
    let groups = overview.urgent_groups();
    let mut items = String::new();
    let mut shown = 0;
    for next in groups.iter().take(MOST_GROUPS).map(item) {
        if items.len() + next.len() > room {
            break;
        }
        items += &next;
        shown += 1;
    }
    items.extend(overview.other_findings(&groups[shown..], TextStyle::default()).map(|rest| format!("- {rest}\n")));
    opening + if items.is_empty() { "\nNo findings.\n" } else { "\n" } + &items + &tables + limits
}

/// Returns the decision, each host's decision, and how far they reach.
fn opening(overview: &Overview) -> String {
    let header = overview.header;
    let mut text = format!("### {}\n\n{}.\n", overview.label_of(header.decision), escape(&header.answer, 400));
    let hosts = overview.hosts();
    text += if hosts.is_empty() { "" } else { "\n" };
    for (row, note) in hosts.iter().take(HOSTS_SHOWN) {
        let label = overview.label_of(row.decision);
        let note = note.map(|note| format!(". {}", escape(note, 300))).unwrap_or_default();
        text += &format!("- {} **{label}**: {}{note}\n", code(&row.host), escape(&row.answer, 260));
    }
    if hosts.len() > HOSTS_SHOWN {
        text += &format!("- and {} more in {}\n", hosts.len() - HOSTS_SHOWN, overview.hosts_file());
    }
    let paragraph = |line: &String| format!("\n{}\n", escape(line, 700));
    text.extend(overview.context_lines().map(paragraph));
    text.extend(overview.alerts().map(|alert| format!("\n**{}**\n", escape(&alert.text, 400))));
    text.extend(overview.unchecked_line(TextStyle::default()).iter().map(paragraph));
    text
}

/// Escapes text so that it can form no markup, link, mention or reference.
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
    let header = row(grid.names.iter().map(|name| escape(name, 50)).collect()) + &row(rule);
    let body: String = grid.rows.iter().map(|values| row(values.iter().map(value).collect())).collect();
    format!("\n{header}{body}{}", grid.omitted.as_ref().map(|rest| format!("\n… {rest}\n")).unwrap_or_default())
}

/// Returns a list item for a line, with each thing that is wrong with it underneath.
fn item(group: &FindingGroup) -> String {
    let place = [group.place().map(|place| escape(&place, 60)), group.first().rule.as_deref().map(code)];
    let place = place.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let entries = group.entries.iter().map(|entry| {
        let finding = entry.finding;
        let kind = capital(if finding.existing { "already live" } else { finding.severity.as_str() });
        let example = finding.examples.first().map(|url| format!(" Example: {}.", code(url))).unwrap_or_default();
        let fix = finding.fix.as_ref().map(|fix| format!(" Fix: {}.", escape(&without_code_marks(fix), 240)));
        let message = escape(&finding.capitalised_message(), 240) + &entry.more();
        format!("- **{kind}**: {message}.{example}{}\n", fix.unwrap_or_default())
    });
    if place.is_empty() {
        return entries.collect();
    }
    entries.fold(format!("- {place}\n"), |text, entry| text + "  " + &entry)
}
