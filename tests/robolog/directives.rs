//! Tests the lines that are no rules, and the lines that look right and do nothing.

use serde_json::{Value, json};

use crate::support::*;

const SITEMAP: &str = "Disallow:\nSitemap: https://shop.example/map.xml\n";

fn lint(text: impl AsRef<[u8]>) -> Value {
    Folder::new().with("a.txt", text).json("lint a.txt")
}

/// Returns 100 requests a day by one crawler on two days, and a visit.
fn two_days_of(agent: &str) -> Vec<Hit<'_>> {
    let on = |day| vec![Hit { day, ..by(agent, "/a") }; 50];
    [on(2), on(3), vec![visit("/a", GOOGLE)]].concat()
}

#[test]
fn a_new_delay_is_set_against_the_crawlers_rate() {
    let replay = |live: &str, draft: &str, agent| site(live, draft, &two_days_of(agent)).replay("a.log");
    let report = replay("Disallow:", "Disallow:\nCrawl-delay: 3456", "bingbot/2.0");
    let message = finding(&report, "crawl-slowed")["message"].as_str().unwrap();
    assert!(message.contains("room for 25 requests a day") && message.contains("fall to 25%"), "{message}");
    assert_eq!(alarms(&report), ["crawl-slowed"]);
    assert_eq!(alarms(&replay("", "Crawl-delay: 3456s", "bingbot/2.0")), ["crawl-slowed"]);

    assert_eq!(findings(&replay("", "Crawl-delay: 3456", "AhrefsBot/7.0"), "crawl-slowed"), json!([[2, "note"]]));
    for (live, draft, agent) in [
        ("", "Crawl-delay: 10", "bingbot/2.0"),
        ("", "Crawl-delay: 3456", GOOGLEBOT),
        ("Crawl-delay: 9000", "Crawl-delay: 3456", "bingbot/2.0"),
        ("", "Crawl-delay: 3456\nUser-agent: bingbot\nDisallow:", "bingbot/2.0"),
    ] {
        assert_eq!(findings(&replay(live, draft, agent), "crawl-slowed"), json!([]), "{draft}");
    }
}

#[test]
fn a_delay_that_the_input_cannot_weigh_is_no_all_clear() {
    let folder = site("", "Crawl-delay: 10", &[]).with("urls.txt", "/a\n/b\n");
    assert_eq!(findings(&folder.replay("urls.txt"), "crawl-slowed"), json!([[2, "warning"]]));
}

#[test]
fn a_sitemap_that_goes_is_a_warning_and_one_that_is_renamed_is_a_note() {
    let replay = |draft: &str| site(SITEMAP, draft, &two_days_of(GOOGLEBOT)).replay("a.log");
    let report = replay("Disallow:");
    assert_eq!(alarms(&report), ["sitemap-dropped"]);
    assert!(report["answer"].as_str().unwrap().contains("blocks the same URLs as live.txt, but changes its Sitemap"));
    assert_eq!(alarms(&replay(&SITEMAP.replace("shop.", "staging.shop."))), ["sitemap-dropped"]);
    let more = format!("{SITEMAP}Sitemap: https://shop.example/blog.xml");
    let fewer = site(&more, &SITEMAP.replace("map.xml", "news.xml"), &two_days_of(GOOGLEBOT));
    assert_eq!(alarms(&fewer.replay("a.log")), ["sitemap-dropped"]);
    let renamed = replay(&SITEMAP.replace("map.xml", "index.xml"));
    assert_eq!(
        (&renamed["decision"], findings(&renamed, "directive-changed")),
        (&json!("no-harm-found"), json!([[3, "note"]]))
    );
}

#[test]
fn a_sitemap_on_a_private_host_is_found() {
    for (host, is_private) in [
        ("localhost:3000", true),
        ("127.0.0.1", true),
        ("192.168.1.20:8080", true),
        ("[::1]:3000", true),
        ("shop.local", true),
        ("web", true),
        ("shop.example:8443", false),
        ("203.0.113.5", false),
    ] {
        assert_eq!(
            alarms(&lint(format!("Sitemap: http://{host}/map.xml"))) == ["sitemap-unreachable"],
            is_private,
            "{host}"
        );
    }
}

#[test]
fn diff_lists_every_other_directive_that_changes_and_none_that_only_moves() {
    let live = "Crawl-delay: 5\nContent-Signal: search=yes, ai-train=no\nDisallow: /a\nHost: shop.example";
    let diff = |draft: &str| site(live, draft, &[]).json("diff live.txt new.txt");
    let changed = diff("Crawl-delay: 9\nContent-Signal: search=yes, ai-train=no\nDisallow: /a");
    assert_eq!((&changed["equivalent"], &changed["same_verdicts"]), (&json!(false), &json!(true)));
    assert_eq!(
        columns(&changed["directive_changes"], "key baseline_value value"),
        json!([["Host", "shop.example", null], ["Crawl-delay", "5", "9"]])
    );
    let with_own_group = diff(&format!("{live}\nUser-agent: bingbot\nDisallow: /a"));
    assert_eq!(columns(&with_own_group["directive_changes"], "crawlers")[0], json!([["bingbot"]]));
    let moved = "Host: shop.example\nDisallow: /a\ncontent-signal: search=yes,ai-train=no\ncrawl-delay: 5.0 # slow";
    assert_eq!(diff(moved)["equivalent"], true);
}

#[test]
fn lines_that_look_right_and_do_nothing_are_found_with_their_fix() {
    for (text, code, fix) in [
        (&b"User-agent: * Disallow: /"[..], "lines-run-together", "`User-agent: *` and `Disallow: /`"),
        (b"User-agent: *\\nDisallow: /a", "lines-run-together", "`User-agent: *` and `Disallow: /a`"),
        (b"User-agent: GPTBot, Allow: /a Disallow: /", "lines-run-together", "`Allow: /a` and `Disallow: /`"),
        ("User-agent: *\nDisallow:\u{a0}/a".as_bytes(), "invisible-character", "`Disallow: /a`"),
        ("User-agent: *\n\u{200b}Disallow: /a".as_bytes(), "invisible-character", "`Disallow: /a`"),
        (b"User-agent: *\xa0\nDisallow: /a", "invisible-character", "`User-agent: *`"),
        (b"User-agent: Gemini\nDisallow: /", "unknown-crawler", "`User-agent: Google-Extended`"),
        (b"User-agent: Copilot\nDisallow: /", "unknown-crawler", "no crawler name of its own"),
        (b"User-agent: *\nCrawl-delay: 10 min", "crawl-delay", "with no unit"),
        (b"User-agent: common-crawl\nDisallow: /", "unknown-crawler", "`User-agent: CCBot`"),
    ] {
        let report = lint(text);
        assert_eq!(alarms(&report), [code], "{}", text.escape_ascii());
        assert!(finding(&report, code)["fix"].as_str().unwrap().contains(fix), "{report}");
    }
    assert_eq!(lint("User-agent: *\nDisallow: /a\u{a0}b\nDisallow: /voil\u{e0}\n")["findings"], json!([]));
}

#[test]
fn a_rule_that_lacks_the_language_folder_is_a_near_miss() {
    let report = |url| site("", "Disallow: /account", &[crawl(url), crawl("/de/")]).replay("a.log");
    assert!(
        finding(&report("/en-GB/account/orders"), "near-miss")["fix"]
            .as_str()
            .unwrap()
            .contains("`Disallow: /*/account`")
    );
    assert_eq!(findings(&report("/my/account"), "near-miss"), json!([]));
}

#[test]
fn a_signal_that_contradicts_the_groups_is_found() {
    let shut = |name: &str| format!("Allow: /\n\nUser-agent: {name}\nDisallow: /");
    for (signal, rest, found) in [
        ("Content-Signal: search=yes, ai-train=no", "Allow: /".to_string(), json!([[2, "warning"]])),
        ("Content-Usage: train-ai=n", "Allow: /".into(), json!([[2, "warning"]])),
        ("Content-Signal: ai-train=no", shut("GPTBot"), json!([[2, "note"]])),
        ("Content-Signal: ai-train=yes", shut("GPTBot"), json!([[2, "warning"]])),
        ("Content-Signal: ai-input=yes", shut("OAI-SearchBot"), json!([[2, "warning"]])),
        ("Content-Signal: search=yes", shut("PetalBot"), json!([])),
        ("Content-Usage: /news/ train-ai=n", "Allow: /".into(), json!([])),
    ] {
        let report = lint(format!("User-agent: *\n{signal}\n{rest}"));
        assert_eq!(findings(&report, "signal-contradicted"), found, "{signal} {rest}");
    }
}
