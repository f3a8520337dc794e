//! A snapshot stands in for the logs that it was made from.

use serde_json::{Value, json};

use crate::support::*;

fn without_sources(mut report: Value) -> Value {
    report["input"]["sources"].take();
    report
}

#[test]
fn a_snapshot_gives_the_report_of_its_logs() {
    let folder = Folder::new().with("a.log", shop_log(4000) + "nonsense\n");
    assert_eq!(folder.run("snapshot a.log --unmasked --output s.tsv.gz").status, 0);
    for flags in
        ["", "--all-traffic", "--since 2026-03-05 --until 2026-03-09 --live-since 2026-03-01", "--agent PriceWatcher"]
    {
        assert_eq!(
            without_sources(folder.replay(&format!("s.tsv.gz {flags}"))),
            without_sources(folder.replay(&format!("a.log {flags}"))),
            "{flags}"
        );
    }
    // The shop's rules look at nothing that is masked, so the report only gains a limit.
    assert_eq!(folder.run("snapshot a.log --output masked.tsv.gz").status, 0);
    let mut masked = without_sources(folder.replay("masked.tsv.gz"));
    assert!(masked["limits"].as_array_mut().unwrap().pop().unwrap().as_str().unwrap().contains("masks"));
    assert_eq!(masked, without_sources(folder.replay("a.log")));
    folder.refuses("replay s.tsv.gz --robots new.txt --verdicts v.csv", &["a verdict for each request needs the logs"]);
}

#[test]
fn an_option_that_cannot_be_met_is_refused_with_its_flag() {
    let folder = Folder::new().with("a.log", shop_log(10)).with("urls.txt", "/a\n");
    for (arguments, words) in [
        ("a.log --since 2026-03-02 --until 2026-03-01", ["later than the last", "--since"]),
        ("urls.txt --until 2026-03-01", ["have no date", "--until"]),
        ("a.log --weight Clicks", ["column `Clicks`", "--weight"]),
    ] {
        folder.refuses(&format!("snapshot {arguments} --output s.tsv.gz"), &words);
    }
}

#[test]
fn merged_parts_have_the_rows_of_the_whole_on_any_budget() {
    let log = shop_log(6000);
    let part = |start| log.split_inclusive('\n').skip(start).step_by(2).collect::<String>();
    let folder = Folder::new().with("all.log", &log).with("0.log", part(0)).with("1.log", part(1));
    for command in [
        "0.log -o 0.gz --unmasked",
        "1.log -o 1.gz --unmasked",
        "0.gz 1.gz -o merged.gz --memory 1MiB --threads 3",
        "all.log -o whole.gz",
    ] {
        assert_eq!(folder.run(&format!("snapshot {command}")).status, 0);
    }
    assert_eq!(folder.run("snapshot all.log -o spilled.gz --memory 1MiB --threads 3").status, 0);
    let bytes = |name| std::fs::read(folder.path(name)).unwrap();
    assert!(bytes("spilled.gz") == bytes("whole.gz"));

    // A part counts the loads of only the pages that it keeps, so the busiest pages of the parts can be others.
    let sums = |name| {
        let text = unzipped(&bytes(name));
        let rows = text.lines().filter(|row| !matches!(row.split('\t').nth(2), Some("referrer" | "end")));
        rows.map(String::from).collect::<Vec<_>>()
    };
    assert!(sums("merged.gz") == sums("whole.gz"));
    assert_eq!(without_sources(folder.replay("merged.gz")), without_sources(folder.replay("whole.gz")));
}

#[test]
fn version_1_is_read_whole() {
    let folder = Folder::new()
        .with("v1.tsv.gz", project_file("tests/fixtures/version-1.tsv.gz"))
        .with("a.log", project_file("tests/fixtures/version-1.log"));
    let folder = folder.with("google.txt", "66.249.64.0/27");
    let report = folder.replay("v1.tsv.gz");
    assert_eq!(
        columns(
            &report["crawlers"],
            "crawler requests blocked blocked_bytes robots_txt_fetches spoofed landings_blocked"
        ),
        json!([["Googlebot", 4, 3, 12_000, 1, 1, 1], ["GPTBot", 1, 1, 0, 0, null, 0]]),
    );
    let from_log = folder.replay("a.log --ip-ranges Googlebot=google.txt");
    for table in ["decision", "answer", "findings", "at_risk", "opened", "patterns", "days"] {
        assert_eq!(report[table], from_log[table], "{table}");
    }
}

#[test]
fn version_2_is_read_whole() {
    let fixture = |name: &str| project_file(&format!("tests/fixtures/{name}"));
    let folder = Folder::new()
        .with("v2.tsv.gz", fixture("version-2.tsv.gz"))
        .with("a.log", fixture("version-2.log"))
        .with("map.xml", fixture("version-2.xml"));
    let report = folder.replay("v2.tsv.gz");
    assert_eq!(
        columns(&report["at_risk"], "code urls requests"),
        json!([
            ["landings-blocked", 1, 1],
            ["protected-urls-blocked", 1, 0],
            ["ai-visits-blocked", 1, 2],
            ["assets-blocked", 1, 1],
            ["images-blocked", 3, 2]
        ])
    );
    let mut from_log = without_sources(folder.replay("a.log map.xml"));
    let mut report = without_sources(report);
    assert_eq!(not_served(&report), ["redirects", "videos", "ads", "shopping"]);
    report["checks"].take();
    from_log["checks"].take();
    assert_eq!(report, from_log);
}

#[test]
fn version_3_is_read_whole() {
    let fixture = |name: &str| project_file(&format!("tests/fixtures/{name}"));
    let folder = site("", "Disallow: /x/\nUser-agent: AdsBot-Google\nDisallow: /x/", &[])
        .with("v3.tsv.gz", fixture("version-3.tsv.gz"))
        .with("a.log", fixture("version-3.log"))
        .with("b.csv", fixture("version-3.csv"));
    let report = folder.replay("v3.tsv.gz");
    let codes = ["landings", "news", "ads", "shopping", "redirects", "assets", "videos"];
    assert_eq!(
        columns(&report["at_risk"], "code"),
        codes.map(|code| json!([format!("{code}-blocked")])).into_iter().collect::<Value>()
    );
    assert_eq!((&report["input"]["forged_visits"], &report["accounts"][3]["requests"]), (&json!(2), &json!(2)));
    for table in ["at_risk", "accounts", "totals", "crawlers"] {
        assert_eq!(report[table], folder.replay("a.log b.csv")[table], "{table}");
    }
}

/// The checks that could not run because of an old snapshot.
fn not_served(report: &Value) -> Vec<&str> {
    let rows = report["checks"].as_array().unwrap().iter();
    let lacking = rows.filter(|row| row["ran"] == false && row["reason"].to_string().contains("old snapshot"));
    lacking.map(|row| row["check"].as_str().unwrap()).collect()
}

#[test]
fn a_redirect_is_unweighed_where_an_old_snapshot_cannot_show_its_visits() {
    let hits = [vec![Hit { status: 301, ..crawl("/old") }; 3], vec![visit("/", GOOGLE)]].concat();
    let folder = site("", "Disallow: /old", &hits).with("v2.tsv.gz", project_file("tests/fixtures/version-2.tsv.gz"));
    assert_eq!(folder.run("snapshot a.log v2.tsv.gz --output both.tsv.gz").status, 0);
    assert_eq!(folder.replay("a.log")["decision"], "no-harm-found");
    assert!(finding(&folder.replay("both.tsv.gz"), "unweighed")["fix"].to_string().contains("make the snapshot again"));
}

#[test]
fn version_1_merges_with_version_2_and_the_checks_that_it_cannot_serve_say_so() {
    let folder = Folder::new()
        .with("v1.tsv.gz", project_file("tests/fixtures/version-1.tsv.gz"))
        .with("v2.tsv.gz", project_file("tests/fixtures/version-2.tsv.gz"));
    assert_eq!(folder.run("snapshot v1.tsv.gz v2.tsv.gz --output both.tsv.gz").status, 0);
    let merged = unzipped(&std::fs::read(folder.path("both.tsv.gz")).unwrap());
    assert!(merged.ends_with("\"from_version_1\":true,\"from_version_2\":true,\"weight\":null}\n"));
    let requests = |input| folder.replay(input)["input"]["requests"].as_u64().unwrap();
    assert_eq!(requests("both.tsv.gz"), requests("v1.tsv.gz") + requests("v2.tsv.gz"));
    for input in ["v1.tsv.gz", "both.tsv.gz"] {
        let lacking = ["ai-visits", "images", "resources", "redirects", "videos", "ads", "shopping"];
        assert_eq!(not_served(&folder.replay(input)), lacking);
    }
    assert_eq!(folder.replay("v1.tsv.gz")["crawlers"][0]["ai_visits"], Value::Null);
    assert!(alarms(&folder.replay("both.tsv.gz")).contains(&"ai-visits-blocked"));
}

#[test]
fn damage_and_newer_versions_are_refused() {
    let packed = project_file("tests/fixtures/version-1.tsv.gz");
    let text = unzipped(&packed);
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    for (content, words) in [
        (packed[..packed.len() - 30].to_vec(), "cut short"),
        (lines[..lines.len() - 1].concat().into_bytes(), "cut short"),
        ([&lines[..6], &lines[7..]].concat().concat().into_bytes(), "damaged"),
        (text.replace("\t5000\t", "\tmany\t").into_bytes(), "a number is damaged"),
        (gzip("other\tcolumns\trobolog_snapshot_4\nx\ty\tz\n"), "upgrade robolog"),
    ] {
        Folder::new().with("s.gz", content).refuses("replay s.gz --robots new.txt", &["s.gz", words]);
    }
}
