//! The choices about AI crawlers, each with its price and a button that writes it into the draft.

use askama::Template;

use super::html;
use crate::base::wording::{count, list, number, printable};
use crate::report::{PolicyChoices, PolicyRow};

#[derive(Template)]
#[template(path = "workbench/policies.html")]
struct PoliciesView<'p> {
    choices: &'p PolicyChoices,
}

pub(crate) fn policies(choices: &PolicyChoices) -> String {
    html(&PoliciesView { choices })
}

fn crawlers(names: &[String]) -> String {
    count(names.len() as u64, "crawler")
}

/// Returns a choice's purposes as JSON.
fn purposes_of(row: &PolicyRow) -> String {
    serde_json::to_string(&row.blocks).expect("purposes are JSON")
}

/// Says what a choice saves and what it may cost, against the live file.
fn price_of(row: &PolicyRow) -> String {
    if row.blocks.is_empty() {
        return "AI crawlers get what the live file allows them.".into();
    }
    let saved = match row.requests_saved {
        Some(requests) => format!("It saves {}", count(requests, "request")),
        None => "It takes a log to show what it saves".into(),
    };
    let cost = match row.ai_visits_at_risk.zip(row.ai_visits) {
        Some((_, 0)) => ". The log has no visit from an AI assistant.".into(),
        Some((at_risk, all)) => {
            let part = match at_risk {
                0 => "none".into(),
                _ if at_risk == all => "all".into(),
                _ => number(at_risk),
            };
            format!(", and puts at risk {part} of the {} from AI assistants.", count(all, "visit"))
        }
        None => ". Its cost in visits from AI assistants is unknown.".into(),
    };
    let assistants = match &row.assistants_at_risk[..] {
        [] => String::new(),
        names => format!(" The site may drop out of the answers of {}.", list(names, usize::MAX)),
    };
    printable(&[saved, cost, assistants].concat())
}
