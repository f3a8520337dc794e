//! The figures of a replay.

use std::collections::{BTreeMap, BTreeSet};

use robolog::{Robots, Verdict};
use serde_json::{Value, json};

use crate::matching::Reference;
use crate::shop;
use crate::support::*;

#[test]
fn every_figure_equals_that_of_judging_each_request_by_itself() {
    let [draft, live] = ["samples/new.txt", "samples/live.txt"].map(|name| Robots::parse(name, &project_file(name)));
    let (mut expected, mut seen) = (BTreeMap::<_, [u64; 6]>::new(), BTreeSet::new());
    let (live, (star, ai)): (_, (Vec<_>, Vec<_>)) =
        (Reference::new(live.rules()), draft.rules().iter().partition(|rule| rule.line < 11));
    let without =
        |rules: &[&robolog::Rule], line| Reference::new(rules.iter().copied().filter(|rule| Some(rule.line) != line));
    let mut references = BTreeMap::new();
    for request in shop::requests(5000, 1).filter(|request| !request.crawler.is_empty() && request.url != "/robots.txt")
    {
        let is_ai = ["GPTBot", "ClaudeBot"].contains(&request.crawler);
        let mut judge = |ignored| {
            let reference =
                references.entry((is_ai, ignored)).or_insert_with(|| without(if is_ai { &ai } else { &star }, ignored));
            let rule = reference.decide(&request.url);
            (Verdict::of(rule), rule.map(|rule| rule.line))
        };
        let ((now, line), before) = (judge(None), Verdict::of(live.decide(&request.url)));
        let flags =
            [seen.insert((request.crawler, request.url.clone())), now > before, now < before, judge(line).0 != now]
                .map(u64::from);
        let sums = expected.entry((request.crawler.to_string(), line.map(u64::from))).or_default();
        sums.iter_mut().zip([1, request.bytes].iter().chain(&flags)).for_each(|(sum, add)| *sum += add);
    }
    let report = Folder::new().with("a.log.gz", gzip(shop_log(5000))).replay("a.log.gz");
    let rows = report["rules"].as_array().unwrap().iter().filter(|row| row["requests"] != 0);
    let figures = |row: &Value| {
        ["requests", "bytes", "urls", "newly_blocked", "newly_allowed", "flips_if_deleted"]
            .map(|name| row[name].as_u64().unwrap_or(0))
    };
    assert_eq!(
        rows.map(|row| ((row["crawler"].as_str().unwrap().to_string(), row["line"].as_u64()), figures(row)))
            .collect::<BTreeMap<_, _>>(),
        expected
    );
}

#[test]
fn threads_and_spilling_change_no_byte_of_any_file() {
    let folder = Folder::new().with("a.log", shop_log(30_000)).with("spill/.keep", "");
    for (name, flags) in
        [("one", "--threads 1"), ("many", "--threads 7"), ("spilled", "--memory 1MiB --temp-dir spill")]
    {
        let outputs = format!("--out {name} --verdicts {name}/verdicts.csv");
        assert_eq!(folder.run(&format!("replay a.log {BOTH} --max-urls 500 {outputs} {flags}")).status, 0);
    }
    for file in folder.list("one") {
        let [one, many, spilled] = ["one", "many", "spilled"].map(|name| folder.text(&format!("{name}/{file}")));
        assert!(one == many && one == spilled, "{file}");
    }
    let verdicts = table(&folder.text("many/verdicts.csv"));
    assert!(verdicts.iter().map(|row| row["source_line"].parse::<u64>().unwrap()).is_sorted());
    assert_eq!((table(&folder.text("one/urls.csv")).len(), folder.list("spill").len()), (500, 1));
}

#[test]
fn every_line_and_every_request_lands_in_one_place() {
    let others = ["curl/8", "-", "Google-Safety"].map(|agent| Hit { agent, ..crawl("/") });
    let hits = [crawl("/s"), crawl("/robots.txt"), visit("/robots.txt", "-"), Hit { day: 9, ..crawl("/") }];
    let folder = Folder::new().with("a.log", format!("{}{}\n# note\nnonsense\n", log(&hits), log(&others)));
    let report = folder.replay("a.log --until 2026-03-08");
    let names = "lines requests unreadable other_lines replayed robots_txt_fetches filtered unknown_bots people";
    assert_eq!(columns(&json!([report["input"]]), names), json!([[10, 7, 1, 2, 2, 1, 1, 2, 1]]));
    assert_eq!(
        columns(&report["crawlers"], "crawler obedience"),
        json!([["Google-Safety", "ignores"], ["Googlebot", "obeys"]])
    );
    assert_eq!(report["totals"]["requests"], 1);
    assert!(folder.run("replay a.log --robots new.txt").err.contains("a.log:10: unreadable"));
}

#[test]
fn what_the_input_cannot_know_is_null() {
    let report = Folder::new().with("urls.txt", "/s\n/teas\n").json("replay urls.txt --robots new.txt");
    let names = "requests blocked newly_blocked blocked_bytes landings spoofed requests_per_day";
    assert_eq!(columns(&report["crawlers"], names), json!([[2, 1, null, null, null, null, null]]));
    let answer = report["answer"].as_str().unwrap();
    assert!(answer.ends_with(". new.txt would block 1 of 2 URLs for Googlebot"), "{answer}");
    assert!(answer.contains("this input cannot show whether the draft costs visits"), "{answer}");
}

#[test]
fn requests_a_day_are_over_the_time_that_the_log_spans() {
    let folder = Folder::new().with("a.log", log(&[crawl("/"), crawl("/"), Hit { day: 6, ..crawl("/") }]));
    assert_eq!(folder.replay("a.log")["crawlers"][0]["requests_per_day"], 0.75);
}

#[test]
fn agent_narrows_a_log_and_all_traffic_widens_it() {
    let folder = Folder::new()
        .with("a.log", log(&[crawl("/teas"), Hit { agent: "GPTBot/1.3", ..crawl("/teas") }, visit("/teas", "-")]));
    let crawlers = |flags| columns(&folder.replay(&format!("a.log {flags}"))["crawlers"], "crawler requests blocked");
    assert_eq!(crawlers("--agent gptbot"), json!([["GPTBot", 1, 1]]));
    assert_eq!(
        crawlers("--all-traffic --agent ClaudeBot --agent bingbot"),
        json!([["ClaudeBot", 3, 3], ["bingbot", 3, 0]])
    );
}

#[test]
fn verdicts_keep_the_order_of_the_input() {
    let folder = Folder::new()
        .with("a.log", log(&[crawl("/z"), visit("/", "-"), crawl("/s")]))
        .with("b.log", log(&[crawl("/a")]));
    folder.run("replay a.log b.log --robots new.txt --verdicts v.csv");
    let expected = "\u{feff}url,host,crawler,verdict,line,rule,source,source_line\r\n/z,,Googlebot,allowed,,,a.log,1\r\n\
        /s,,Googlebot,blocked,7,Disallow: /s,a.log,3\r\n/a,,Googlebot,allowed,,,b.log,1\r\n";
    assert_eq!(folder.text("v.csv"), expected);
}

#[test]
fn a_file_governs_one_host() {
    let hosts = ["shop.example:443", "SHOP.example:80", "fr.shop.example:443", "shop.example:8080"];
    let folder = Folder::new()
        .with("a.log", hosts.map(|host| format!("{host} {}", log(&[crawl("/s")]))).concat())
        .with("b.log", log(&[crawl("/s")]));
    assert_eq!(findings(&folder.replay("a.log"), "several-hosts"), json!([[null, "warning"]]));
    assert_eq!(folder.replay("a.log --host Shop.Example")["input"]["filtered"], 2);
    let report = folder.json("replay a.log --robots shop.example=new.txt --robots fr.shop.example=live.txt");
    assert_eq!(
        columns(&report["crawlers"], "host requests blocked"),
        json!([["fr.shop.example", 1, 0], ["shop.example", 2, 2]])
    );
    assert_eq!(report["input"]["filtered"], 1);
    folder.refuses("replay b.log --robots shop.example=new.txt", &["--host"]);
    folder.refuses("replay a.log --robots other.example=new.txt", &["fr.shop.example"]);
    assert_eq!(folder.json("replay b.log --robots shop.example=new.txt --host shop.example")["totals"]["blocked"], 1);
}

#[test]
fn a_log_with_no_user_agents_is_judged_whole_and_says_so() {
    let (dashes, common) =
        (log(&[Hit { agent: "-", ..crawl("/s") }]), log(&[crawl("/s")]).split(" \"-\"").next().unwrap().to_string());
    let folder = Folder::new().with("dashes.log", dashes).with("common.log", common).with("a.log", log(&[crawl("/")]));
    for (inputs, blocked) in [("dashes.log", 1), ("common.log a.log", 1), ("dashes.log a.log", 0)] {
        let report = folder.replay(inputs);
        assert_eq!(
            (&report["totals"]["blocked"], findings(&report, "no-user-agent").as_array().unwrap().len()),
            (&json!(blocked), blocked),
            "{inputs}"
        );
    }
}

#[test]
fn patterns_stay_exact_when_there_are_more_folders_than_fit_in_memory() {
    // The one busy folder has many URLs, and so is spread over everything that is spilled.
    let list: String = (0..30_000).map(|number| format!("/{number}/\n/sale/{number}?p{}=1\n", number % 3)).collect();
    let folder = Folder::new().with("urls.txt", list);
    let patterns = |flags| folder.json(&format!("replay urls.txt --robots new.txt {flags}"))["patterns"].take();
    let spilled = patterns("--memory 1MiB");
    assert_eq!(spilled, patterns(""));
    let rows = columns(&spilled, "pattern requests blocked");
    assert_eq!(
        json!([rows[0], rows[1], rows[20]]),
        json!([["/sale/", 30_000, 30_000], ["/0/", 1, 0], ["p0", 10_000, 10_000]])
    );
}
