//! Tests that robolog neither reads its own reports as traffic, nor writes over files that are not its own.

use std::path::Path;
use std::sync::Arc;

use robolog::{Catalogue, Inputs, OwnOutput, ReadOptions, Traffic};
use serde_json::Value;

use crate::support::*;

const FOLLOWUP: &str = "followup logs --robots new.txt --baseline live.txt --shipped 2026-03-09";

fn with_logs() -> Folder {
    Folder::new().with("logs/access.log", shop_log(1500))
}

#[test]
fn reports_and_drafts_among_the_logs_are_skipped_and_can_be_written_again() {
    let folder = with_logs();
    let without_sources = |mut report: Value| {
        report["input"]["sources"].take();
        report
    };
    let before = without_sources(folder.replay("logs"));
    let commands = [
        (format!("replay logs {BOTH} --verdicts logs/verdicts.csv --out logs/replay"), "replay", OwnOutput::Replay),
        (format!("{FOLLOWUP} --out logs/followup"), "followup", OwnOutput::Followup),
        ("followup logs --out logs/weekly".into(), "weekly", OwnOutput::Weekly),
        ("suggest logs --output logs/new.txt --out logs/suggest".into(), "suggest", OwnOutput::Suggest),
    ];
    for (command, out, writer) in commands.iter().chain(&commands) {
        let run = folder.run(command);
        assert_eq!(run.status, 0, "{command}: {}", run.err);
        for name in folder.list(&format!("logs/{out}")) {
            let known = OwnOutput::recognise(folder.text(&format!("logs/{out}/{name}")).as_bytes());
            let is_shared = known == Some(OwnOutput::Other) && ["findings.csv", "summary.md"].contains(&&*name);
            assert!(known == Some(*writer) || is_shared || name == "draft.txt", "{out}/{name}: {known:?}");
        }
    }
    let expected = folder.run("test --robots new.txt /sale --format csv").out;
    let saved_by_excel = folder.text("logs/verdicts.csv").replace(',', ";");
    let folder =
        folder.with("logs/expected.csv", expected).with("logs/old.zip", zip(&[("v.csv", saved_by_excel.as_bytes())]));
    assert_eq!(without_sources(folder.replay("logs")), before);
    assert_eq!(without_sources(folder.replay("logs/access.log logs/verdicts.csv logs/new.txt")), before);
    assert!(folder.replay("logs/verdicts.csv")["totals"]["requests"].as_u64() > Some(0));
    folder.refuses(&format!("replay logs {BOTH} --verdicts logs/access.log"), &["also an input"]);
    folder.refuses("suggest logs --baseline logs/new.txt --output logs/new.txt", &["also an input"]);
}

#[test]
fn a_report_replaces_only_a_report_of_the_same_command() {
    let folder = with_logs().with("mine/summary.md", "# Notes for the client\n");
    let replay = format!("replay logs {BOTH}");
    let contents =
        |out: &str| folder.list(out).iter().map(|name| folder.text(&format!("{out}/{name}"))).collect::<Vec<_>>();
    for (first, second, out) in [(replay.as_str(), FOLLOWUP, "replay"), (FOLLOWUP, &replay, "followup")] {
        assert_eq!(folder.run(&format!("{first} --out {out}")).status, 0);
        let before = contents(out);
        folder.refuses(&format!("{second} --out {out}"), &[&format!("a report of `robolog {out}`"), "another folder"]);
        assert!(contents(out) == before);
        assert_eq!(folder.run(&format!("suggest logs --out {out}")).status, 0);

        for name in folder.list(out).iter().filter(|name| *name != "report.html") {
            std::fs::remove_file(folder.path(&format!("{out}/{name}"))).unwrap();
        }
        folder.refuses(&format!("{second} --out {out}"), &["report.html"]);
    }
    folder.refuses(&format!("{replay} --out mine"), &["summary.md", "your own work"]);
    assert_eq!(contents("mine"), ["# Notes for the client\n"]);
}

#[test]
fn a_draft_with_lines_of_the_users_is_kept_when_suggest_replaces_it() {
    let folder = with_logs();
    let suggest =
        |flags: &str| folder.run(&format!("suggest logs --baseline live.txt --output out/new.txt {flags}")).err;
    // The figures in the comments change, and the rules do not.
    suggest("--since 2026-03-03");
    suggest("");
    assert_eq!(folder.list("out"), ["new.txt"]);

    for (line, backup) in [
        ("Disallow: /mine\n", "new.txt.bak"),
        ("# Disallow: /summer-sale/\n", "new.txt.2.bak"),
        ("# Site search, /search: 9 requests (1%) and no landings, 2-15 Mar 2026; keep until May\n", "new.txt.3.bak"),
    ] {
        let edited = folder.text("out/new.txt") + line;
        std::fs::write(folder.path("out/new.txt"), &edited).unwrap();
        assert!(suggest("").contains(backup));
        assert_eq!(folder.text(&format!("out/{backup}")), edited);
    }
}

#[test]
fn a_log_that_is_emptied_while_it_is_read_is_incomplete_and_one_that_grows_is_not() {
    let whole = log(&[crawl("/a")]).repeat(20_000);
    let damage_if_it_becomes = |content: String| {
        let folder = Folder::new().with("a.log", &whole);
        let path = folder.path("a.log");
        let inputs = Inputs::find([&path]).unwrap();
        let mut options = ReadOptions::default();
        let (read, once) = (std::sync::atomic::AtomicU64::new(0), std::sync::Once::new());
        options.progress = Some(Arc::new(move |bytes| {
            if read.fetch_add(bytes, std::sync::atomic::Ordering::Relaxed) > 1_000_000 {
                once.call_once(|| std::fs::write(&path, &content).unwrap());
            }
        }));
        Traffic::read(&inputs, &Catalogue::builtin(), &options).unwrap().damage().concat()
    };
    assert!(damage_if_it_becomes(String::new()).contains("emptied or replaced"));
    assert!(damage_if_it_becomes(log(&[crawl("/b")]).repeat(30_000)).contains("emptied or replaced"));
    assert_eq!(damage_if_it_becomes(whole.repeat(2)), "");
}

#[test]
fn a_log_that_is_rotated_before_its_turn_comes_is_incomplete() {
    let damage_after = |rotate: fn(&Path)| {
        let folder = with_logs().with("logs/later.log", log(&[crawl("/a")]));
        let inputs = Inputs::find([folder.path("logs")]).unwrap();
        rotate(&folder.path("logs/later.log"));
        Traffic::read(&inputs, &Catalogue::builtin(), &ReadOptions::default()).unwrap().damage().concat()
    };
    assert!(damage_after(|path| std::fs::write(path, "").unwrap()).contains("later.log"));
    // Windows gives a new file the creation time of the one that just had its name.
    if cfg!(unix) {
        let by_renaming = |path: &Path| {
            std::fs::rename(path, path.with_added_extension("1")).unwrap();
            std::fs::write(path, log(&[crawl("/b"); 2])).unwrap();
        };
        assert!(damage_after(by_renaming).contains("later.log"));
    }
}

#[test]
fn a_report_of_no_change_can_be_written_again() {
    let folder = Folder::new().with("a.log", shop_log(300));
    for _ in 0..2 {
        assert_eq!(folder.run("replay a.log --robots live.txt --baseline live.txt --out out").status, 0);
        assert!(folder.text("out/summary.md").starts_with("### No change\n"));
    }
}
