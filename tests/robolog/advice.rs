//! Tests that no false alarm is raised, and no harmful advice is given.

use serde_json::json;

use crate::support::*;

#[test]
fn click_ids_come_off_a_landing_and_a_paid_click_is_none() {
    let urls = ["/p?ysclid=1", "/p?msockid=1", "/p?ref=mail", "/p?gad_source=1", "/p?gbraid=1", "/p?utm_medium=cpc"];
    let folder = site("", "Disallow: /*?", &urls.map(|url| visit(url, GOOGLE)));
    assert_eq!(folder.run("snapshot a.log --output s.tsv.gz").status, 0);
    let landings = |arguments| columns(&folder.replay(arguments)["crawlers"], "landings landings_blocked");
    assert_eq!(landings("a.log"), json!([[3, 1]]));
    for arguments in
        ["a.log --tracking-parameter ref", "a.log --tracking-parameter ?ref=", "s.tsv.gz --tracking-parameter a,ref"]
    {
        assert_eq!(landings(arguments), json!([[3, 0]]), "{arguments}");
    }
    folder.refuses("replay a.log --robots new.txt --tracking-parameter ref=mail", &["the whole name"]);
}

#[test]
fn each_engines_landings_are_judged_for_its_own_crawler_or_the_star() {
    let engines = ["kagi.com", "www.qwant.com", "m.search.naver.com", "search.daum.net", "cn.bing.com"];
    let referrers = engines.map(|host| format!("https://{host}/"));
    let hits: Vec<Hit> = referrers.iter().map(|referrer| visit("/p", referrer)).collect();
    let report = site("", "Disallow: /p\nUser-agent: Yeti\nUser-agent: bingbot\nAllow: /", &hits).replay("a.log");
    assert_eq!(
        columns(&report["crawlers"], "crawler landings landings_blocked"),
        json!([["*", 1, 1], ["Daum", 1, 1], ["Qwantbot", 1, 1], ["Yeti", 1, 0], ["bingbot", 1, 0]])
    );
}

#[test]
fn a_fix_that_would_block_landings_says_so() {
    let hits = [crawl("/"), visit("/", GOOGLE), visit("/p", GOOGLE)];
    let fix = |draft, code| finding(&site("", draft, &hits).replay("a.log"), code)["fix"].to_string();
    let own_group = "Disallow: /p\nDisallow: /basket\nUser-agent: Googlebot\nDisallow: /admin";
    assert!(fix(own_group, "star-rules-dropped").starts_with("\"copy only line 3 into this group"));
    for (draft, code) in [
        (own_group, "star-rules-dropped"),
        ("Disallow: p", "rule-without-slash"),
        ("Disallow: https://shop.example/p", "rule-is-url"),
        ("Disallow:\nUser-agent: Googelbot\nDisallow: /p", "unknown-crawler"),
        ("Allow: /p\nUser-agent: *\nDisallow: /p", "rule-cancelled"),
    ] {
        assert!(
            fix(draft, code).contains("would block landing pages with 1 search visit (50% of all), such as /p"),
            "{code}"
        );
    }
    let opened = site("Disallow: /p", "", &hits).replay("a.log");
    assert!(
        finding(&opened, "urls-opened")["fix"].to_string().contains("would block landing pages with 1 search visit")
    );
    assert!(!fix("Disallow: basket", "rule-without-slash").contains("would block"));
}

#[test]
fn a_fix_is_tried_on_protected_urls_too() {
    let folder = site("", "Disallow: manuals/", &[crawl("/")]).with("keep.txt", "/manuals/a.pdf\n");
    let report = folder.replay("a.log --protect keep.txt");
    assert!(finding(&report, "rule-without-slash")["fix"].to_string().contains("would block 1 protected URL"));
}

#[test]
fn a_fix_is_tried_on_every_use() {
    let hits =
        [vec![crawl("/"), visit("/", GOOGLE)], vec![Hit { agent: "Twitterbot", ..crawl("/cards/a") }; 9]].concat();
    let fix = finding(&site("", "Disallow: cards/", &hits).replay("a.log"), "rule-without-slash")["fix"].to_string();
    assert!(fix.contains("would block URLs that link previews need, such as /cards/a"), "{fix}");
}

#[test]
fn a_group_that_was_deleted_is_put_back_and_no_other_crawler_is_blocked() {
    let hits = [crawl("/"), visit("/", GOOGLE)];
    let report = site("Disallow:\nUser-agent: GPTBot\nDisallow: /", "Disallow:", &hits).replay("a.log");
    let fix = finding(&report, "urls-opened")["fix"].to_string();
    assert!(fix.starts_with("\"put the group of `User-agent: GPTBot` back"), "{fix}");
}

#[test]
fn a_rule_that_is_put_back_must_also_beat_a_new_allow() {
    let report = site("Disallow: /a", "Allow: /a/b", &[crawl("/"), visit("/a/b", "-")]).replay("a.log");
    assert!(finding(&report, "urls-opened")["fix"].to_string().contains("the Allow on line 2 would still win"));
}
