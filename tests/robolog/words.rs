//! The library's messages are shown on pages too, so they are complete without a terminal.

use regex::Regex;
use serde_json::Value;

use crate::support::*;

/// The fields of a report that hold sentences for people.
const PROSE: [&str; 12] = [
    "answer",
    "message",
    "fix",
    "limits",
    "reason",
    "failures",
    "detail",
    "status_detail",
    "diagnosis",
    "headline",
    "evidence",
    "action",
];

fn collect_prose(value: &Value, is_prose: bool, texts: &mut Vec<String>) {
    match value {
        Value::String(text) if is_prose => texts.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| collect_prose(item, is_prose, texts)),
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| collect_prose(field, PROSE.contains(&name.as_str()), texts));
        }
        _ => {}
    }
}

#[test]
fn no_message_names_a_flag_or_a_command_or_uses_the_words_of_the_data() {
    let samples = ["access.log.gz", "deploy.log.gz", "new.txt", "live.txt", "urls.txt", "exports/Pages.csv"];
    let folder = samples
        .into_iter()
        .fold(Folder::new(), |folder, name| folder.with(name, project_file(&format!("samples/{name}"))))
        .with("faults.txt", project_file("tests/fixtures/released/faults.txt"))
        .with("mostly.log", log(&[crawl("/")]) + &"not a request\n".repeat(7));
    let commands = [
        "replay access.log.gz --robots new.txt --baseline live.txt --fail-on warning --require noindex",
        "replay access.log.gz --robots faults.txt",
        "replay urls.txt exports/Pages.csv --robots new.txt",
        "replay mostly.log --robots new.txt",
        "suggest access.log.gz --block ai-training",
        "followup deploy.log.gz --robots new.txt --baseline live.txt",
        "followup deploy.log.gz --robots faults.txt --baseline live.txt",
        "followup deploy.log.gz --until 2026-03-22",
        "lint faults.txt new.txt",
    ];
    let for_the_terminal = Regex::new(&format!(r"\B--[a-z]|`robolog |robolog ({})\b", COMMANDS.join("|"))).unwrap();
    let for_data = Regex::new(r"\b(landings|baseline|family|families)\b").unwrap();
    for command in commands {
        let report = serde_json::from_str(&folder.run(&format!("{command} --format json")).out).expect(command);
        let mut texts = Vec::new();
        collect_prose(&report, false, &mut texts);
        assert!(!texts.is_empty(), "{command}");
        for text in texts {
            assert!(!for_the_terminal.is_match(&text) && !for_data.is_match(&text), "{command}: {text}");
        }
    }
}
