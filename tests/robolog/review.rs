//! Savings against damage, and the gate.

use serde_json::json;

use crate::support::*;

#[test]
fn a_landing_is_an_unpaid_visit_to_a_page_from_a_search_engine() {
    let hits = [
        visit("/a?utm_source=x&srsltid=y", GOOGLE),
        visit("/b", "android-app://com.google.android.googlequicksearchbox/"),
        visit("/b", "https://www.bing.com/"),
        visit("/b?gclid=1", GOOGLE),
        visit("/b.png", GOOGLE),
        visit("/b", "https://mail.google.com/"),
        Hit { status: 404, ..visit("/b", GOOGLE) },
        Hit { referrer: GOOGLE, ..crawl("/b") },
    ];
    let report = site("", "Disallow: /*?\nDisallow: /b", &hits).replay("a.log");
    assert_eq!(
        columns(&report["crawlers"], "crawler landings landings_blocked"),
        json!([["Googlebot", 2, 1], ["bingbot", 1, 1]])
    );
    assert_eq!(columns(&report["at_risk"], "line urls top")[0], json!([3, 1, [{"name": "/b", "requests": 2}]]));
}

#[test]
fn blocked_landings_are_graded_by_their_share() {
    let hits = [vec![visit("/", GOOGLE); 198], vec![crawl("/"), visit("/x", GOOGLE), visit("/y", GOOGLE)]].concat();
    let graded = |draft, flags| findings(&site("", draft, &hits).replay(&format!("a.log {flags}")), "landings-blocked");
    assert_eq!(graded("Disallow: /x", ""), json!([[2, "note"]]));
    assert_eq!(graded("Disallow: /x\nDisallow: /y", "--landings-threshold 2"), json!([[2, "warning"], [3, "warning"]]));
    assert_eq!(graded("Disallow: /x", "--landings-threshold 0.5"), json!([[2, "error"]]));
    assert_eq!(graded("Disallow: /x\nDisallow: /y", ""), json!([[2, "error"], [3, "error"]]));
    assert_eq!(graded("Disallow: /x\nDisallow: /y", "--ignore landings-blocked:/x"), json!([[3, "note"]]));
}

#[test]
fn an_asset_matters_only_if_a_crawlable_page_loads_it() {
    let hits = [
        crawl("/"),
        visit("/lib/a.js?v=1", "https://shop.example/"),
        visit("/admin/b.js", "https://shop.example/admin/"),
    ];
    let report = site("", "Disallow: /lib/\nDisallow: /admin/", &hits).replay("a.log");
    assert_eq!(
        columns(&report["at_risk"], "code line top"),
        json!([["assets-blocked", 2, [{"name": "/lib/a.js?v=*", "requests": 1}]]])
    );
}

#[test]
fn blocked_dead_ends_and_failing_fetches_are_noted() {
    let gone = |url| Hit { status: 410, ..crawl(url) };
    let hits = [gone("/old/a"), gone("/old/b"), crawl("/old/b"), Hit { status: 429, ..crawl("/robots.txt") }];
    let report = site("", "Disallow: /old/", &hits).replay("a.log");
    assert_eq!(columns(&report["at_risk"], "code urls"), json!([["dead-ends-blocked", 1]]));
    assert_eq!(findings(&report, "robots-txt-errors"), json!([[null, "warning"]]));
}

#[test]
fn what_opens_up_comes_with_its_cause_and_unseen_changes_with_an_example() {
    let hits = [crawl("/"), visit("/a?token=secret", "-"), visit("/b", "-"), Hit { status: 404, ..visit("/c", "-") }];
    let report = site(
        "Disallow: /a\nDisallow: /b\nDisallow: /c",
        "Disallow: /b\nDisallow: /c\nUser-agent: GPTBot\nDisallow: /a",
        &hits,
    )
    .replay("a.log");
    assert_eq!(
        columns(&report["opened"], "crawler baseline_line cause top"),
        json!([["Googlebot", 2, "rule-removed", [{"name": "/a?token=*", "requests": 1}]], ["GPTBot", 3, "group", [{"name": "/b", "requests": 1}]]]),
    );
    assert_eq!(columns(&report["unseen_changes"], "crawler example"), json!([["GPTBot", "/c"]]));
    assert_eq!(report["totals"]["urls_opened"], 2);
}

#[test]
fn each_line_has_a_status_that_can_be_acted_on() {
    let draft = "Disallow: /a\nDisallow: /a/b\nDisallow: /*x\nAllow: /a/good\nDisallow: /Files/\nDisallow: /*?p=\nDisallow: /tag/\n\
        Disallow: /old\nDisallow: /quiet\nUser-agent: Google-Extended\nDisallow: /\nUser-agent: CCBot\nDisallow: /";
    let hits =
        [crawl("/a"), crawl("/a/b/x"), visit("/a/good", GOOGLE), crawl("/files/1"), crawl("/?q=1&p=2"), crawl("/tag")];
    let report = site("Disallow: /old", draft, &hits).replay("a.log");
    let expected = json!([
        ["deciding", null],
        ["redundant", "line 2 already covers it"],
        ["shadowed", "line 3 wins on this traffic"],
        ["protecting-landings", "without it, 1 search visit would be blocked"],
        ["near-miss", "/files/ would match 1 request"],
        ["near-miss", "/*&p= would match 1 request"],
        ["near-miss", "/tag$ would match 1 request"],
        ["unobservable", "the live file blocks these URLs already"],
        ["no-traffic", null],
        ["unobservable", "this crawler name never appears in logs"],
        ["unobservable", "the input has no request by a crawler that reads it"],
    ]);
    assert_eq!(columns(&report["lines"], "status status_detail"), expected);
}

#[test]
fn patterns_and_purposes_show_where_requests_go() {
    let hits = [
        crawl("/c/1?size=1&size=2&sort=a"),
        crawl("/c/2?size=3"),
        crawl("/top"),
        Hit { agent: "GPTBot", ..crawl("/c/1?sort=") },
    ];
    let report = site("", "Disallow: /*sort=", &hits).replay("a.log");
    assert_eq!(
        columns(&report["patterns"], "crawler pattern requests blocked"),
        json!([
            ["Googlebot", "/c/", 2, 1],
            ["Googlebot", "/", 1, 0],
            ["Googlebot", "size", 2, 1],
            ["Googlebot", "sort", 1, 1],
            ["GPTBot", "/c/", 1, 1],
            ["GPTBot", "sort", 1, 1]
        ]),
    );
    assert_eq!(
        columns(&report["purposes"], "purpose requests newly_blocked"),
        json!([["search", 3, 1], ["ai-training", 1, 1]])
    );
}

#[test]
fn protected_urls_and_their_translations_must_stay_crawlable() {
    let link = |path| format!(r#"<x:link rel="alternate" hreflang="xx" href="https://{path}"/>"#);
    let sitemap = format!(
        "<urlset><url><loc>https://shop.example/en</loc>{}{}</url></urlset>",
        link("shop.example/thé"),
        link("other.example/thé")
    );
    let folder = site("Disallow: /old", "Disallow: /thé\nDisallow: /old", &[crawl("/")]).with("map.xml", sitemap);
    let report = folder
        .with("Seiten.csv", "Seiten;Klicks\n/thé/1;1.200\n/old;5\n")
        .replay("a.log --protect map.xml --protect Seiten.csv");
    assert_eq!(
        columns(&report["at_risk"], "code urls requests"),
        json!([["protected-urls-blocked", 2, 1200], ["hreflang-blocked", 1, 0]])
    );
    assert_eq!(findings(&report, "protected-urls-blocked"), json!([[2, "error"], [3, "note"]]));
}

#[test]
fn impostors_are_set_aside_unless_the_addresses_are_a_proxys() {
    let ranges = r#"{"prefixes": [{"ipv4Prefix": "66.249.64.0/27"}, {"ipv6Prefix": "2001:db8::/64"}]}"#;
    let from = |client| Hit { client, ..crawl("/") };
    let proxied = log(&[from("10.0.0.1"); 3]).replace('\n', " \"66.249.64.9, 10.0.0.2\"\n");
    let folder = site("", "", &["66.249.64.1:443", "::ffff:66.249.64.2", "2001:db8::5", "66.249.64.32"].map(from))
        .with("g.json", ranges)
        .with("b.log", proxied);
    let check = |arguments| {
        let report = folder.replay(&format!("{arguments} --ip-ranges google=g.json"));
        json!([
            report["crawlers"][0]["requests"],
            report["crawlers"][0]["spoofed"],
            findings(&report, "proxy-addresses")
        ])
    };
    assert_eq!(check("a.log"), json!([3, 1, []]));
    assert_eq!(check("b.log"), json!([3, null, [[null, "warning"]]]));
    assert_eq!(check("b.log --client-ip forwarded"), json!([3, 0, []]));
}

#[test]
fn violations_are_claimed_only_from_the_second_day_after_the_file_went_live() {
    let folder = site("Disallow: /a", "Disallow: /a", &[2, 3, 4, 5].map(|day| Hit { day, ..crawl("/a") }));
    assert_eq!(folder.replay("a.log")["violations"], json!(null));
    assert_eq!(
        columns(&folder.replay("a.log --live-since 2026-03-02")["violations"], "crawler baseline_line requests"),
        json!([["Googlebot", 2, 2]])
    );
}

#[test]
fn violations_are_unknown_when_all_traffic_is_judged_as_one_crawlers() {
    let folder = site("Disallow: /a", "Disallow: /a", &[Hit { day: 9, ..crawl("/a") }]);
    let report = folder.replay("a.log --live-since 2026-03-02 --all-traffic");
    assert_eq!(report["violations"], json!(null));
    assert!(report["limits"].to_string().contains("It is unknown whether any crawler disobeyed"));
}

#[test]
fn the_gate_fails_passes_or_cannot_answer() {
    let folder = site("", "Disallow: /a\nNoindex: /b", &[crawl("/a"), crawl("/"), visit("/a", GOOGLE)])
        .with("people.log", log(&[visit("/", GOOGLE)]));
    for (flags, status) in [
        ("a.log", 0),
        ("a.log --fail-on error", 1),
        ("a.log --fail-on error --ignore landings-blocked", 0),
        ("a.log --fail-on error --ignore landings-blocked:/other", 1),
        ("a.log --fail-on warning --ignore landings-blocked", 1),
        ("a.log --max-newly-blocked 49.9", 1),
        ("a.log --max-newly-blocked 50%", 0),
        ("people.log --fail-on error", 2),
    ] {
        assert_eq!(folder.run(&format!("replay {BOTH} {flags}")).status, status, "{flags}");
    }
    folder.refuses("replay a.log --robots new.txt --max-newly-blocked 5", &["--baseline"]);
}

#[test]
fn one_odd_referrer_hides_no_later_landing() {
    for odd in ["https:/shop.example/a", "https:/", "https://", "https://www./", "https://www.google.co.uk.example/"] {
        let folder = site("", "Disallow: /sale", &[visit("/", odd), crawl("/"), visit("/sale", GOOGLE)]);
        assert_eq!(folder.run(&format!("replay a.log {BOTH} --fail-on error --threads 1")).status, 1, "{odd}");
    }
}
