//! An input that may mislead is doubted aloud.

use serde_json::json;

use crate::support::*;

/// All that a replay prints and writes.
fn everything(folder: &Folder, arguments: &str) -> String {
    let run = folder.run(&format!("replay {BOTH} --out out {arguments}"));
    let files = if run.status < 2 { folder.list("out") } else { Vec::new() };
    run.out + &run.err + &files.iter().map(|name| folder.text(&format!("out/{name}"))).collect::<String>()
}

#[test]
fn a_baseline_that_is_not_text_is_a_warning() {
    let folder = site("", "", &[crawl("/")]).with("live.txt", "<!DOCTYPE html><title>Just a moment</title>");
    let report = folder.replay("a.log");
    assert_eq!(columns(&report["findings"], "code severity file"), json!([["not-text", "warning", "live.txt"]]));
    assert_eq!(report["checks"][5], json!({"check": "opened", "ran": false, "reason": "the live file is not text"}));
    assert_eq!(alarms(&folder.json("diff live.txt new.txt")), ["not-text"]);
    assert!(folder.run("diff live.txt new.txt").err.contains("[not-text]"));
}

#[test]
fn a_rule_that_a_masked_snapshot_cannot_judge_gets_a_warning() {
    let hits = [
        crawl("/"),
        crawl("/c?size=2"),
        visit("/?p=12", GOOGLE),
        visit("/d/9f86d081884c7d65", GOOGLE),
        visit("/basket?add=12", "-"),
    ];
    let raised = |live, draft| {
        let folder = site(live, draft, &hits);
        assert_eq!(folder.run("snapshot a.log --drop-query-values --output s.tsv.gz").status, 0);
        findings(&folder.replay("s.tsv.gz"), "masked-values")
    };
    assert_eq!(raised("", "Disallow: /*?p=1"), json!([[2, "warning"]]));
    assert_eq!(raised("Disallow: /*?p=1", ""), json!([[2, "warning"]]));
    assert_eq!(raised("Disallow: /*?p=1", "Disallow: /*?p=1"), json!([[2, "note"]]));
    assert_eq!(raised("", "Disallow: /*?p=\nDisallow: /*?size=2"), json!([]));
    assert_eq!(raised("", "Disallow: /d/9\nDisallow: /d/print/"), json!([[2, "warning"]]));
    // To block what people only browse harms nothing, and to open it may.
    assert_eq!(raised("", "Disallow: /basket?add=1"), json!([]));
    assert_eq!(raised("Disallow: /basket?add=1", ""), json!([[2, "warning"]]));
    assert_eq!(raised("Disallow: /basket", "Disallow: /basket\nAllow: /basket?add=1"), json!([[3, "warning"]]));
    assert_eq!(raised("Disallow: /*add=1", "Disallow: /*add=1\nAllow: /basket?add="), json!([[2, "warning"]]));
    assert_eq!(raised("", "Disallow: /basket\nAllow: /basket?add=1"), json!([]));
}

#[test]
fn the_same_lines_in_two_files_overlap_and_two_servers_logs_do_not() {
    let whole = shop_log(6000);
    let lines: Vec<&str> = whole.split_inclusive('\n').collect();
    let every_other = |start| lines.iter().skip(start).step_by(2).copied().collect::<String>();
    let health_check = log(&[Hit { agent: "ELB-HealthChecker/2.0", ..crawl("/health") }]);
    let folder = Folder::new()
        .with("copy/access.log", &whole)
        .with("copy/access.log.processed.gz", gzip(lines[2000..2400].concat()))
        .with("servers/1.log", every_other(0) + &health_check)
        .with("servers/2.log", every_other(1) + &health_check)
        .with("rotated/1.log", lines[..3000].concat())
        .with("rotated/2.log", lines[3000..].concat());
    let overlaps = |input| alarms(&folder.replay(input)).contains(&"overlapping-inputs");
    assert_eq!(["copy", "servers", "rotated"].map(overlaps), [true, false, false]);

    assert!(folder.run("snapshot copy --output s.tsv.gz").err.contains("the same lines are in both"));
    assert!(overlaps("s.tsv.gz"));
}

#[test]
fn snapshots_of_the_same_days_overlap_unless_their_hosts_differ() {
    let days = |days: [u8; 2]| days.map(|day| Hit { day, ..crawl("/") });
    let folder = Folder::new()
        .with("early.log", log_on("a.example", &days([1, 2])))
        .with("middle.log", log_on("a.example", &days([2, 3])))
        .with("late.log", log_on("a.example", &days([3, 4])))
        .with("other.log", log_on("b.example", &days([1, 2])));
    for name in ["early", "middle", "late", "other"] {
        assert_eq!(folder.run(&format!("snapshot {name}.log --output {name}.gz")).status, 0);
    }
    let overlaps = |inputs| alarms(&folder.replay(inputs)).contains(&"overlapping-inputs");
    assert_eq!(["early.gz middle.gz", "early.gz middle.log"].map(overlaps), [true, true]);
    assert_eq!(["early.gz late.gz", "early.gz other.gz"].map(overlaps), [false, false]);
}

#[test]
fn a_stray_file_is_skipped_and_never_quoted_in_a_folder_or_an_archive() {
    let access = shop_log(50);
    let folder_of = |notes: &str| {
        Folder::new()
            .with("logs/access.log", &access)
            .with("logs/notes", notes)
            .with("logs.zip", zip(&[("access.log", access.as_bytes()), ("notes", notes.as_bytes())]))
    };
    let secret = "db_password hunter2\n";
    for input in ["logs", "logs.zip"] {
        let folder = folder_of(secret);
        assert!(alarms(&folder.replay(input)).contains(&"input-skipped"), "{input}");
        assert!(!everything(&folder, input).contains("hunter2"), "{input}");

        let folder = folder_of(&secret.repeat(access.len() / secret.len() / 8));
        folder.refuses(&format!("replay {BOTH} {input}"), &["11% of the input", "a tenth", "notes"]);
        assert!(!everything(&folder, input).contains("hunter2"), "{input}");
    }
}
