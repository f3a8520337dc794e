//! A follow-up as a comment on the pull request that shipped the file.

use super::Tables;
use crate::finding::Severity;
use crate::render::groups::Group;
use crate::render::markdown::{SIZE_LIMIT, code, escape, item, table};
use crate::report::Followup;

pub(super) fn comment(followup: &Followup) -> String {
    let mut text = String::new();
    for rows in (0..=8).rev() {
        text = with_rows(followup, rows);
        if text.len() < SIZE_LIMIT {
            break;
        }
    }
    text
}

/// No list is longer than `rows`.
fn with_rows(followup: &Followup, rows: usize) -> String {
    let mut text = format!(
        "### {}\n\n{}.\n\n",
        followup.header.decision.label(crate::report::ReportKind::Followup),
        escape(&followup.header.answer, 400)
    );
    text += &format!("{}\n\n", escape(&followup.context(), 200));
    let deploys = followup.deploys_by_decision();
    for deploy in deploys.iter().take(rows.max(1)) {
        if followup.has_several_hosts() {
            let host = code(deploy.host_name());
            text += &format!(
                "- {host} **{}**: {}. ",
                deploy.decision.label(crate::report::ReportKind::Followup),
                escape(&deploy.answer, 200)
            );
        }
        text += &format!("{}\n", escape(&deploy.shipped_line(), 300));
    }
    if let Some(rest @ 1..) = deploys.len().checked_sub(rows.max(1)) {
        text += &format!("- and {rest} more in deploys.csv\n");
    }
    for line in [followup.input.damage_line(), followup.gate_line()].iter().flatten() {
        text += &format!("\n**{}**\n", escape(line, 200));
    }
    text.extend(followup.unchecked_line().map(|line| format!("\n{}\n", escape(&line, 400))));

    let mut groups = followup.groups(Severity::Warning);
    groups.extend(followup.offences().map(Group::alone));
    text += if groups.is_empty() { "" } else { "\n" };
    for group in groups.iter().take(rows) {
        let host = group.first().host.as_ref().filter(|_| group.place().is_none());
        text += &match host {
            Some(host) => format!("- {}\n  {}", code(host), item(group)),
            None => item(group),
        };
    }
    if let Some(rest @ 1..) = groups.len().checked_sub(rows) {
        text += &format!("- and {rest} more in findings.csv\n");
    }

    let tables = Tables { followup, only: None };
    let few = rows / 2;
    let grids = [
        tables.crawlers(rows),
        tables.lines(rows),
        tables.visits(few),
        tables.remaining(few, true),
        tables.opened(few),
    ];
    text.extend(grids.iter().map(table));
    text + &format!("\n<sub>{}</sub>\n", escape(&followup.header.limit_texts().join(" "), 1200))
}
