//! Tests that the address check calls a request an impostor's only where the lists prove it.

use serde_json::{Value, json};

use crate::support::*;

const STRANGER: &str = "203.0.113.9";

fn from<'a>(agent: &'a str, client: &'a str) -> Hit<'a> {
    Hit { agent, client, ..crawl("/") }
}

fn dated(day: &str, network: &str) -> String {
    json!({"creationTime": format!("{day}T08:00:00.000000"), "prefixes": [{"ipv4Prefix": network}]}).to_string()
}

/// Returns the replayed and the spoofed requests of each crawler, and the limits that speak of the check. It asserts
/// that a snapshot gives the same.
#[track_caller]
fn check(folder: &Folder, lists: &str) -> (Value, Vec<String>) {
    let flags: String = lists.split(' ').map(|list| format!(" --ip-ranges {list}")).collect();
    assert_eq!(folder.run(&format!("snapshot a.log --output a.tsv.gz {flags}")).status, 0);
    let [of_log, of_snapshot] = [format!("a.log {flags}"), "a.tsv.gz".into()].map(|input| {
        let report = folder.replay(&input);
        assert_eq!(findings(&report, "proxy-addresses"), json!([]));
        let rows = report["crawlers"].as_array().unwrap().iter();
        let rows = rows.map(|row| (row["crawler"].as_str().unwrap(), json!([row["requests"], row["spoofed"]])));
        let limits = report["limits"].as_array().unwrap().iter().map(|limit| limit.as_str().unwrap().to_string());
        (rows.collect::<Value>(), limits.filter(|limit| limit.contains("not checked")).collect::<Vec<_>>())
    });
    assert_eq!(of_log, of_snapshot);
    of_log
}

#[track_caller]
fn assert_says(limits: &[String], words: &[&str]) {
    assert!(limits.len() == 1 && words.iter().all(|word| limits[0].contains(word)), "{limits:?}");
}

#[test]
fn claude_code_is_neither_claude_user_nor_its_impostor() {
    let hits = [from("Claude-User/1.0", "192.0.2.1"), from("Claude-User (claude-code/2.1.87)", STRANGER)];
    let folder = site("", "", &hits).with("list.txt", "192.0.2.0/24");
    for lists in ["Anthropic=list.txt", "Claude-User=list.txt"] {
        assert_eq!(check(&folder, lists), (json!({"Claude-User": [1, 0], "Claude Code": [1, null]}), vec![]));
    }
    assert_eq!(columns(&folder.replay("a.log")["operators"], "operator user_requests"), json!([["Anthropic", 1]]));
}

#[test]
fn an_operators_list_checks_only_the_crawlers_that_it_is_published_for() {
    let real =
        [from(GOOGLEBOT, "66.249.66.1"), from("AdsBot-Google", "66.249.90.7"), from("Storebot-Google", "66.249.90.7")];
    let hits = [real, real.map(|hit| Hit { client: STRANGER, ..hit })].concat();
    let folder = site("", "", &hits)
        .with("a.txt", "66.249.66.0/27")
        .with("b.txt", "66.249.90.0/27")
        .with("both.txt", "66.249.66.0/27\n66.249.90.0/27")
        .with("wide.txt", "66.249.64.0/19")
        .with("unknown.txt", "192.0.2.0/24");
    let checked = json!([1, 1]);
    let unchecked = json!([2, null]);
    for (lists, googlebot, adsbot, storebot) in [
        ("Google=a.txt", &checked, &unchecked, &unchecked),
        ("Google=wide.txt", &checked, &unchecked, &unchecked),
        ("Google=b.txt", &unchecked, &checked, &unchecked),
        ("Google=unknown.txt", &unchecked, &unchecked, &unchecked),
        ("Google=a.txt AdsBot-Google=b.txt", &checked, &checked, &unchecked),
        ("Google=b.txt Google=a.txt", &checked, &checked, &checked),
        ("Google=both.txt", &checked, &checked, &checked),
    ] {
        let (rows, limits) = check(&folder, lists);
        assert_eq!(
            rows,
            json!({"Googlebot": googlebot, "AdsBot-Google": adsbot, "Storebot-Google": storebot}),
            "{lists}"
        );
        assert_eq!(limits.len(), usize::from(*storebot == unchecked), "{lists}");
    }
    assert_says(&check(&folder, "Google=a.txt").1, &["AdsBot-Google (2) and Storebot-Google (2)", "own list"]);
}

#[test]
fn a_list_is_also_known_by_its_name_or_as_its_operators_only_one() {
    let agents = ["GPTBot", "OAI-SearchBot", "Applebot", "Facebot Twitterbot", "Baiduspider", "FeedFetcher-Google"];
    let hits: Vec<Hit> = agents.iter().flat_map(|agent| [from(agent, "192.0.2.1"), from(agent, STRANGER)]).collect();
    let files = ["GPTBot-March.json", "list.txt", "user-triggered-fetchers-google.json"];
    let folder = files.iter().fold(site("", "", &hits), |folder, name| folder.with(name, "192.0.2.0/24"));
    let lists = "OpenAI=GPTBot-March.json Apple=list.txt Baidu=list.txt Google=user-triggered-fetchers-google.json";
    assert_eq!(
        check(&folder, lists).0,
        json!({
            "GPTBot": [1, 1], "OAI-SearchBot": [2, null], "Applebot": [1, 1], "iMessage preview": [2, null],
            "Baiduspider": [1, 1], "FeedFetcher-Google": [2, null],
        })
    );
}

#[test]
fn an_anonymised_address_is_an_impostors_only_if_its_whole_network_is_outside_the_list() {
    let list = "198.51.26.176/28\n198.51.101.0/28\n198.51.102.0/24\n2001:db8:7:11::/64";
    let check_from = |clients: &[&str]| {
        let hits: Vec<Hit> = clients.iter().map(|client| from(GOOGLEBOT, client)).collect();
        let (rows, limits) = check(&site("", "", &hits).with("list.txt", list), "Googlebot=list.txt");
        (rows["Googlebot"].clone(), limits)
    };
    let cut =
        ["198.51.26.0", "198.51.16.0", "198.51.0.0", "0.0.0.0", "198.51.101.0", "2001:db8:7::", "::ffff:198.51.26.0"];
    let (row, limits) = check_from(&cut);
    assert_eq!(row, json!([7, null]));
    assert_says(&limits, &["Googlebot (7)", "anonymised"]);

    // The only requests that get a result fail, and yet the addresses are no proxy's.
    let strangers = ["198.51.24.0", "198.52.0.0", "2001:db8:9::"];
    assert_eq!(check_from(&[&cut[..], &strangers].concat()).0, json!([7, 3]));
    assert_eq!(check_from(&["198.51.102.0", "2001:db8:7:11::"]), (json!([2, 0]), vec![]));
    // Among whole addresses, the first address of a listed network is just one more.
    assert_eq!(check_from(&["198.51.101.0", "198.51.101.1", "198.51.26.1"]), (json!([2, 1]), vec![]));
}

#[test]
fn a_list_that_changes_fast_checks_only_the_days_around_its_own() {
    let on = |day, agent| [from(agent, "192.0.2.1"), from(agent, STRANGER)].map(|hit| Hit { day, ..hit });
    let hits = [on(2, "GPTBot"), on(20, "GPTBot"), on(2, GOOGLEBOT)].concat();
    let with_list = |folder: Folder, day| folder.with(day, dated(day, "192.0.2.0/24"));
    let folder =
        ["2025-12-01", "2026-03-01", "2026-03-27", "2026-03-28"].into_iter().fold(site("", "", &hits), with_list);
    let folder = folder.with("undated", "192.0.2.0/24").with("gptbot.json", dated("2026-09-01", "192.0.2.0/24"));
    for (lists, expected, unchecked) in [
        ("GPTBot=2026-03-28", json!([4, null]), Some("GPTBot (4)")),
        ("OpenAI=gptbot.json", json!([4, null]), Some("GPTBot (4)")),
        ("GPTBot=2025-12-01", json!([4, null]), Some("GPTBot (4)")),
        ("GPTBot=2026-03-27", json!([3, 1]), Some("GPTBot (2)")),
        ("GPTBot=2026-03-27 GPTBot=2026-03-01", json!([2, 2]), None),
        ("GPTBot=undated", json!([2, 2]), None),
    ] {
        let (rows, limits) = check(&folder, &format!("{lists} Googlebot=gptbot.json"));
        assert_eq!(rows, json!({"GPTBot": expected, "Googlebot": [1, 1]}), "{lists}");
        match unchecked {
            Some(crawler) => assert_says(&limits, &[crawler, "another time"]),
            None => assert!(limits.is_empty(), "{limits:?}"),
        }
    }
}

#[test]
fn a_crawler_whose_addresses_are_not_logged_has_no_count_of_impostors() {
    let hits = [from(GOOGLEBOT, "-"), from("bingbot/2.0", "192.0.2.1")];
    let (rows, limits) = check(&site("", "", &hits).with("list.txt", "192.0.2.0/24"), "Googlebot=list.txt");
    assert_eq!(rows["Googlebot"], json!([1, null]));
    assert_says(&limits, &["Googlebot (1)", "no readable address"]);
}
