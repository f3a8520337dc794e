//! Each kind of harm is seen, and what only looks like it raises nothing.

use robolog::{Catalogue, Robots};
use serde_json::{Value, json};

use crate::support::*;

const HOME: &str = "https://shop.example/";
const NO_ALARM: [&str; 0] = [];

/// The code of each harm, with the URLs behind it.
fn harmed(report: &Value) -> Value {
    let urls = |row: &Value| row["top"].as_array().unwrap().iter().map(|url| url["name"].clone()).collect::<Value>();
    report["at_risk"].as_array().unwrap().iter().map(|row| json!([row["code"], urls(row)])).collect()
}

/// The lines of a file that get a finding with this code.
fn linted(code: &str, text: &str) -> Vec<u32> {
    let findings = robolog::lint(&[Robots::parse("robots.txt", text.as_bytes())], &Catalogue::builtin(), &[]);
    findings.iter().filter(|finding| finding.code.as_str() == code).filter_map(|finding| finding.line).collect()
}

#[test]
fn a_visit_from_an_assistant_is_judged_for_the_token_that_governs_its_answers() {
    let hits = [
        crawl("/p"),
        visit("/p?utm_source=chatgpt.com", "-"),
        visit("/p?utm_source=chatgpt.com", "https://chatgpt.com/"),
        visit("/p?utm_source=chatgpt.com", HOME),
        visit("/p", "https://gemini.google.com/"),
        visit("/p", "https://copilot.microsoft.com/"),
    ];
    let shutting = |token| site("", &format!("Disallow:\nUser-agent: {token}\nDisallow: /"), &hits).replay("a.log");
    let report = shutting("OAI-SearchBot");
    assert_eq!(alarms(&report), ["ai-visits-blocked"]);
    assert_eq!(
        columns(&report["crawlers"], "crawler landings ai_visits ai_visits_blocked"),
        json!([["Googlebot", 0, 0, 0], ["Google-Extended", 0, 1, 0], ["OAI-SearchBot", 0, 2, 2], ["bingbot", 0, 1, 0]])
    );
    assert!(finding(&report, "ai-visits-blocked")["message"].as_str().unwrap().contains("at risk"));
    assert_eq!(alarms(&shutting("Google-Extended")), ["ai-visits-blocked"]);
    assert_eq!(alarms(&shutting("GPTBot")), NO_ALARM);
}

#[test]
fn the_operators_table_sets_what_each_takes_against_what_it_sends_back() {
    let from = |agent| Hit { agent, ..crawl("/p") };
    let bots = ["GPTBot/1.3", "GPTBot/1.3", "OAI-SearchBot/1.0", "ChatGPT-User/1.0"].map(from);
    let hits = [&bots[..], &[visit("/p", "https://chatgpt.com/")]].concat();
    let report = site("", "Disallow:\nUser-agent: GPTBot\nDisallow: /", &hits).replay("a.log");
    let taken = "operator training_requests training_bytes training_open search_requests search_open user_requests";
    assert_eq!(columns(&report["operators"], taken), json!([["OpenAI", 2, 200, 0, 1, 1, 1]]));
    assert_eq!(
        columns(&report["operators"], "ai_visits closed_to open_to"),
        json!([[1, ["GPTBot"], ["OAI-SearchBot", "ChatGPT-User"]]])
    );
}

#[test]
fn the_shared_training_token_reads_only_its_own_group() {
    let status = |draft| site("", draft, &[]).run("test --robots new.txt --agent __usage_ai-training /").status;
    assert_eq!([status("Disallow: /"), status("Allow: /\nUser-agent: __usage_ai-training\nDisallow: /")], [0, 1]);
}

#[test]
fn an_image_matters_if_it_earns_visits_or_a_crawlable_page_loads_it() {
    let hits = [
        crawl("/"),
        visit("/i/found.jpg", GOOGLE),
        visit("/i/loaded.webp", HOME),
        visit("/i/resize?url=%2Fa.png", HOME),
        visit("/i/staff.png", "https://shop.example/i/admin"),
        visit("/i/typed.png", "-"),
    ];
    let expected = json!([["images-blocked", ["/i/found.jpg", "/i/loaded.webp", "/i/resize?url=*.png"]]]);
    let report = site("", "Disallow: /i/", &hits).replay("a.log");
    assert_eq!(harmed(&report), expected);
    assert!(finding(&report, "images-blocked")["message"].as_str().unwrap().ends_with("sent them 1 visit"));

    let for_images_alone = site("", "Disallow:\nUser-agent: Googlebot-Image\nDisallow: /i/f", &hits).replay("a.log");
    assert_eq!(harmed(&for_images_alone), json!([["images-blocked", ["/i/found.jpg"]]]));
}

#[test]
fn an_image_that_a_protected_sitemap_lists_matters() {
    let image = |address| format!("<image:image><image:loc>{address}</image:loc></image:image>");
    let images = image("https://shop.example/i/a.jpg") + &image("https://cdn.example/i/b.jpg");
    let folder = site("", "Disallow: /i/", &[crawl("/")])
        .with("map.xml", format!("<urlset><url><loc>{HOME}</loc>{images}</url></urlset>"));
    for arguments in ["a.log --protect map.xml", "a.log map.xml", "map.xml"] {
        assert_eq!(harmed(&folder.replay(arguments)), json!([["images-blocked", ["/i/a.jpg"]]]), "{arguments}");
    }
}

#[test]
fn whatever_googlebot_fetches_for_a_crawlable_page_is_an_asset() {
    let rendering = |url, referrer| Hit { referrer, ..crawl(url) };
    let hits = [
        rendering("/api/menu", HOME),
        rendering("/api/serif.woff2", HOME),
        rendering("/api/orders", "https://shop.example/api/docs"),
        Hit { status: 404, ..rendering("/api/gone", HOME) },
        Hit { agent: "SemrushBot/7", ..rendering("/api/linked", HOME) },
    ];
    let report = site("", "Disallow: /api/", &hits).replay("a.log");
    assert_eq!(harmed(&report)[0], json!(["assets-blocked", ["/api/menu", "/api/serif.woff2"]]));
}

#[test]
fn data_that_peoples_pages_load_is_an_asset_and_a_page_that_they_click_is_not() {
    let hits = ["/api/prices", "/a/page-data.json", "/a/clicked", "/manifest.json"].map(|url| visit(url, HOME));
    let report = site("", "Disallow: /*a", &hits).replay("a.log");
    assert_eq!(harmed(&report), json!([["assets-blocked", ["/a/page-data.json", "/api/prices"]]]));
}

#[test]
fn the_busiest_page_of_an_asset_is_kept_among_any_number_of_others() {
    let pages: Vec<String> = (0..2000).map(|number| format!("{HOME}account/{number}")).collect();
    let mut hits: Vec<Hit> = pages.iter().map(|page| visit("/lib.js", page)).collect();
    hits.extend([crawl("/"), visit("/lib.js", "https://shop.example/?a"), visit("/lib.js", "https://shop.example/?a")]);
    let folder = site("Disallow: /account/", "Disallow: /account/\nDisallow: /lib", &hits);
    assert_eq!(folder.run("snapshot a.log --output s.tsv.gz").status, 0);
    for input in ["a.log", "a.log --memory 1MiB --threads 3", "s.tsv.gz"] {
        assert_eq!(alarms(&folder.replay(input)), ["assets-blocked"], "{input}");
    }
}

#[test]
fn plain_pagination_of_a_crawlable_list_is_noted() {
    let hits = ["/teas?page=2", "/blog/page/3/", "/search?q=a&page=2", "/teas?a=1&b=2&page=2"].map(crawl);
    let report = site("", "Disallow: /*page\nDisallow: /search", &hits).replay("a.log");
    assert_eq!(harmed(&report), json!([["pagination-blocked", ["/blog/page/3/", "/teas?page=2"]]]));
    assert_eq!(alarms(&report), NO_ALARM);
}

#[test]
fn a_sitemap_that_the_file_names_or_that_crawlers_fetch_must_stay_open() {
    assert_eq!(
        linted("sitemap-blocked", "User-agent: *\nDisallow: /feeds/\nSitemap: https://a.example/feeds/all"),
        [2]
    );
    let hits = ["/maps/sitemap-2.xml.gz", "/maps/sitemap.html"].map(crawl);
    let report = site("", "Disallow: /maps/", &hits).replay("a.log");
    assert_eq!(harmed(&report), json!([["sitemap-blocked", ["/maps/sitemap-2.xml.gz"]]]));

    let named_and_fetched = "Disallow: /maps/\nSitemap: https://shop.example/maps/sitemap-2.xml.gz";
    let report = site("", named_and_fetched, &hits).replay("a.log");
    assert_eq!(findings(&report, "sitemap-blocked"), json!([[2, "warning"]]));
}

#[test]
fn a_rule_that_a_merged_group_contradicts_is_cancelled_and_an_exception_is_not() {
    let behind_a_cdn = "User-agent: *\nAllow: /\n\nUser-agent: GPTBot\nDisallow: /\n\nUser-agent: *\nDisallow: /\n";
    assert_eq!(linted("rule-cancelled", behind_a_cdn), [8]);
    let exception = "User-agent: *\nAllow: /\n\nUser-agent: *\nDisallow: /basket\n";
    assert_eq!(linted("rule-cancelled", exception), [0; 0]);
}

#[test]
fn languages_and_assets_are_found_behind_wildcards_and_allow_lists() {
    for (code, rules, lines) in [
        ("blocks-locale", "Disallow: /*en/", &[2][..]),
        ("blocks-locale", "Allow: /$\nAllow: /en/\nDisallow: /", &[4]),
        ("blocks-locale", "Disallow: /fr/\nAllow: /fr/*", &[]),
        ("blocks-locale", "Disallow: /fr/panier", &[]),
        ("blocks-assets", "Allow: /$\nAllow: /teas/\nDisallow: /", &[4]),
        ("blocks-assets", "Allow: /$\nAllow: /*.js\nAllow: /*.css\nDisallow: /", &[]),
        ("blocks-assets", "Disallow: /wp-", &[2]),
        ("blocks-assets", "Disallow: /*.json$", &[]),
    ] {
        assert_eq!(linted(code, &format!("User-agent: *\n{rules}")), lines, "{code}: {rules}");
    }
}

#[test]
fn the_clicks_of_an_export_are_weighed_as_landings_are() {
    let blocking = |draft, weight| {
        let folder = site("", draft, &[]).with("a.csv", "Page,Clicks,Requests\n/p,995,1\n/q,5,9\n/r,0,0\n");
        findings(&folder.replay(&format!("a.csv --weight {weight}")), "landings-blocked")
    };
    assert_eq!(blocking("Disallow: /p", "Clicks"), json!([[2, "error"]]));
    assert_eq!(blocking("Disallow: /q", "Clicks"), json!([[2, "warning"]]));
    assert_eq!(blocking("Disallow: /r", "Clicks"), json!([]));
    assert_eq!(blocking("Disallow: /q", "Requests"), json!([]));
}

#[test]
fn an_export_beside_a_log_is_protected_and_is_nobodys_requests() {
    let folder = site("", "Disallow: /p", &[crawl("/p"); 3]).with("Pages.csv", "Page,Clicks\n/p,900\n/,100\n");
    assert_eq!(folder.run("snapshot a.log Pages.csv --weight Clicks --output s.tsv.gz").status, 0);
    for inputs in ["a.log Pages.csv --weight Clicks", "a.log Pages.csv --weight Clicks --since 2026-03-01", "s.tsv.gz"]
    {
        let report = folder.replay(inputs);
        assert_eq!(columns(&report["crawlers"], "crawler requests"), json!([["Googlebot", 3]]), "{inputs}");
        assert_eq!(columns(&report["at_risk"], "code requests"), json!([["protected-urls-blocked", 900]]), "{inputs}");
    }
}

#[test]
fn where_the_file_was_never_served_nobody_violated_it() {
    let replay = |status| {
        let hits = [Hit { status: 404, ..crawl("/robots.txt") }, Hit { status, ..crawl("/robots.txt") }, crawl("/p")];
        site("Disallow: /p", "Disallow: /p", &hits).replay("a.log --live-since 2026-02-01")
    };
    assert_eq!((alarms(&replay(403)), findings(&replay(403), "violations")), (vec!["robots-txt-missing"], json!([])));
    assert_eq!((alarms(&replay(200)), findings(&replay(200), "violations")), (vec![], json!([[2, "note"]])));
}

#[test]
fn failed_fetches_of_the_file_come_with_their_days_and_are_a_note_if_rare() {
    for (good, severity) in [(99, "warning"), (100, "note")] {
        let hits =
            [vec![crawl("/robots.txt"); good], vec![Hit { status: 503, day: 9, ..crawl("/robots.txt") }]].concat();
        let report = site("", "", &hits).replay("a.log");
        let failures = finding(&report, "robots-txt-errors");
        assert!(failures["severity"] == severity && failures["message"].to_string().contains("on 2026-03-09"));
    }
}
