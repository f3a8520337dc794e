//! A report says its answer, and how far that reaches.

use serde_json::{Value, json};

use crate::support::*;

const HOME: &str = "https://shop.example/";

fn shop(draft: &str) -> Folder {
    site("", draft, &[crawl("/"), crawl("/search"), visit("/", GOOGLE), visit("/sale", GOOGLE), visit("/a.js", HOME)])
}

/// The names of the checks that ran.
fn ran(report: &Value) -> Vec<&str> {
    let rows = report["checks"].as_array().unwrap().iter().filter(|row| row["ran"] == true);
    rows.map(|row| row["check"].as_str().unwrap()).collect()
}

#[test]
fn every_output_opens_with_the_decision_and_one_sentence() {
    for (draft, decision, label, answer) in [
        ("Disallow: /sale", "do-not-ship", "Do not ship", "newly blocks pages that earn 50% of the search visits"),
        ("Disallow: /a.js", "check", "Check before shipping", "newly blocks 1 file that pages need"),
        ("Disallow: /search", "no-harm-found", "No harm found", "50% of Googlebot's requests, at no cost"),
    ] {
        let folder = shop(draft);
        let output = |format| folder.run(&format!("replay a.log {BOTH} --format {format}")).out;
        assert!(
            output("json")
                .starts_with(&format!("{{\n  \"report\": \"replay\",\n  \"decision\": \"{decision}\",\n  \"answer\"")),
            "{draft}"
        );
        assert!(output("text").starts_with(&format!("{label}: new.txt ")), "{draft}");
        assert!(output("text").lines().next().unwrap().contains(answer), "{}", output("text"));
        assert!(output("markdown").starts_with(&format!("### {label}\n")), "{draft}");
        assert!(output("github").lines().next().unwrap().contains(label), "{draft}");
        assert!(output("html").contains(&format!(">{label}</h1>")), "{draft}");
    }
}

#[test]
fn a_draft_that_spares_googlebot_is_not_summed_up_by_googlebot() {
    let hits = [crawl("/"), visit("/", GOOGLE), Hit { agent: "GPTBot/1.3", ..crawl("/") }];
    let report = site("", "Disallow:\nUser-agent: GPTBot\nDisallow: /", &hits).replay("a.log");
    let answer = report["answer"].as_str().unwrap();
    assert!(answer.contains("100% of GPTBot's requests and none of Googlebot's"), "{answer}");
}

#[test]
fn with_nothing_to_weigh_a_draft_by_the_decision_is_check() {
    let folder = site("", "Disallow: /search", &[crawl("/search")]).with("keep.txt", "/\n");
    let report = folder.replay("a.log");
    assert_eq!((&report["decision"], alarms(&report)), (&json!("check"), vec![]));
    assert_eq!(folder.replay("a.log --protect keep.txt")["decision"], "no-harm-found");
}

#[test]
fn findings_on_one_line_stand_together_and_repeats_fold() {
    let hits = [crawl("/"), visit("/s/a", GOOGLE), visit("/s/b.js", HOME), visit("/s/c.jpg", HOME)];
    let text = site("", "Disallow: /s/", &hits).run(&format!("replay a.log {BOTH}")).out;
    assert_eq!(text.matches("new.txt:2").count(), 1, "{text}");
    assert!(["[landings-blocked]", "[assets-blocked]", "[images-blocked]"].iter().all(|code| text.contains(code)));

    let text = site("", "Disallow:\nNoindex: /a\nNoindex: /b", &hits).run(&format!("replay a.log {BOTH}")).out;
    assert!(text.matches("[noindex]").count() == 1 && text.contains("likewise on 1 more line (4)"), "{text}");
}

#[test]
fn only_the_caveats_that_bear_on_a_run_are_given() {
    assert_eq!(shop("").replay("a.log")["limits"], json!([]));
    let limits = shop("Disallow: /search").replay("a.log")["limits"].to_string();
    assert!(limits.contains("can stay in search results") && !limits.contains("may open more URLs"), "{limits}");
}

#[test]
fn each_check_says_whether_it_ran() {
    let hits = [crawl("/"), visit("/", GOOGLE), visit("/a.js", HOME), visit("/a.jpg", HOME)];
    let folder = site("", "", &hits)
        .with("keep.txt", "/\n")
        .with("pages.log", log(&hits[..2]))
        .with("bare.csv", format!("url,user_agent\n/,\"{GOOGLEBOT}\"\n"));
    let all = [
        "landings",
        "ai-visits",
        "images",
        "resources",
        "protected",
        "opened",
        "redirects",
        "videos",
        "ads",
        "shopping",
        "previews",
        "site-files",
    ];
    assert_eq!(ran(&folder.replay("a.log --protect keep.txt")), all);
    assert_eq!(ran(&folder.replay("pages.log")), [&all[..2], &all[5..]].concat());
    assert_eq!(ran(&folder.replay("a.log --agent GPTBot")), ["opened"]);

    let report = folder.json("replay bare.csv --robots new.txt");
    assert_eq!(ran(&report), ["previews", "site-files"]);
    assert_eq!(report["checks"][0]["reason"], "the log has no referrers");
    assert_eq!(columns(&report["crawlers"], "landings ai_visits ai_visits_blocked"), json!([[null, null, null]]));
}

#[test]
fn a_gate_that_passes_names_what_it_did_not_check_and_require_makes_that_exit_2() {
    let folder = shop("Disallow: /search");
    let run = folder.run(&format!("replay a.log {BOTH} --fail-on warning --require landings,resources"));
    assert!(
        run.status == 0
            && run
                .out
                .contains("Passed your conditions, without checking images, protected URLs and pages with a noindex"),
        "{}",
        run.out
    );
    folder.refuses(
        &format!("replay a.log {BOTH} --require protected"),
        &["--require protected", "protected URLs could not run, as none were given"],
    );
    folder.refuses(&format!("replay a.log {BOTH} --require pictures"), &["pictures", "images"]);
}

#[test]
fn what_cannot_be_read_is_unknown() {
    let rows = format!("url,user_agent,status\n/old,\"{GOOGLEBOT}\",n/a\n/robots.txt,\"{GOOGLEBOT}\",n/a\n");
    let folder = site("Disallow: /old", "", &[]).with("a.csv", rows);
    let report = folder.replay("a.csv --live-since 2026-03-01");
    assert_eq!(report["violations"], Value::Null);
    // A request whose status is unknown may have succeeded.
    assert_eq!(alarms(&report), ["urls-opened"]);
}

#[test]
fn every_url_at_risk_is_listed_up_to_the_limit() {
    let urls: Vec<String> = (0..40).map(|number| format!("/p/{number}")).collect();
    let mut hits: Vec<Hit> = urls.iter().map(|url| visit(url, GOOGLE)).collect();
    hits.extend([crawl("/"), visit("/p/7", GOOGLE), visit("/p/a.js", HOME)]);
    let folder = site("", "Disallow: /p/", &hits).with("Pages.csv", "Page,Clicks\n/p/manual,12\n");
    let listed = |flags: &str| {
        let run = folder.run(&format!("replay a.log {BOTH} --protect Pages.csv --out out {flags}"));
        let cells = |row: std::collections::BTreeMap<String, String>| {
            ["url", "code", "line", "rule", "visits", "clicks", "requests"].map(|name| row[name].clone()).join("|")
        };
        (table(&folder.text("out/at-risk.csv")).into_iter().map(cells).collect::<Vec<_>>(), run.err)
    };
    let (all, _) = listed("");
    assert_eq!(all.len(), 42);
    assert_eq!(all[0], "/p/7|landings-blocked|2|Disallow: /p/|2||");
    assert_eq!(all[40], "/p/manual|protected-urls-blocked|2|Disallow: /p/||12|");
    assert_eq!(all[41], "/p/a.js|assets-blocked|2|Disallow: /p/|||1");

    let (first, warning) = listed("--max-urls 5");
    assert!(first == all[..5] && warning.contains("at-risk.csv holds the busiest 5 rows and leaves out 37"));
}

#[test]
fn each_host_is_weighed_by_itself_and_gets_its_own_answer() {
    let big = [vec![crawl("/"); 500], vec![visit("/", GOOGLE); 500]].concat();
    let small = [crawl("/p"), visit("/p", GOOGLE)];
    let folder =
        site("", "Disallow: /p", &[]).with("a.log", log_on("big.example", &big) + &log_on("small.example", &small));
    let own_files = "replay a.log --robots big.example=live.txt --robots small.example=new.txt --baseline live.txt";
    let report = folder.json(&format!("{own_files} --max-newly-blocked 5"));
    assert_eq!(
        columns(&report["hosts"], "host decision landings_blocked"),
        json!([["big.example", "no-change", 0], ["small.example", "do-not-ship", 1]])
    );
    assert!(report["gate"]["failures"][0].as_str().unwrap().contains("on small.example"));
    assert!(
        folder.run(own_files).out.contains("small.example  Do not ship: new.txt newly blocks pages that earn 100%")
    );
    // One file for both hosts does not hide the small one's loss either.
    assert_eq!(findings(&folder.replay("a.log"), "landings-blocked"), json!([[2, "error"]]));
}

#[test]
fn harm_that_the_live_file_does_already_is_a_note() {
    let hits = [crawl("/"), visit("/p", GOOGLE), visit("/p", "https://claude.ai/"), visit("/p.js", HOME)];
    let folder = site("Disallow: /p", "Disallow: /p", &hits);
    assert_eq!(
        columns(&folder.replay("a.log")["findings"], "code severity existing"),
        json!([
            ["landings-blocked", "note", true],
            ["ai-visits-blocked", "note", true],
            ["assets-blocked", "note", true]
        ])
    );
    let run = folder.run(&format!("replay a.log {BOTH} --fail-on warning"));
    assert!(run.status == 0 && run.out.contains("The live file does this harm already"), "{}", run.out);
}
