//! Every newly blocked request is accounted for, and what the input cannot weigh is never green.

use serde_json::{Value, json};

use crate::support::*;

const PAGE: &str = "https://shop.example/";

fn healthy() -> Vec<Hit<'static>> {
    [vec![crawl("/"); 20], vec![visit("/", GOOGLE); 120]].concat()
}

fn shop(draft: &str, more: &[Hit]) -> Folder {
    site("Disallow:", draft, &[&healthy(), more].concat())
}

/// The requests that harm a use, that give nothing back, that earn nothing, and that are unweighed.
fn accounts(report: &Value) -> Vec<u64> {
    report["accounts"].as_array().unwrap().iter().map(|row| row["requests"].as_u64().unwrap()).collect()
}

#[track_caller]
fn assert_unweighed(report: &Value, words: &str) {
    let finding = finding(report, "unweighed");
    assert_eq!((&report["decision"], &finding["severity"]), (&json!("check"), &json!("warning")));
    assert!(format!("{} {}", finding["message"], finding["fix"]).contains(words), "{finding}");
}

#[test]
fn each_request_is_in_one_account_and_every_format_shows_them() {
    let hits = [
        vec![crawl("/x/sale"), visit("/x/sale", GOOGLE)],
        vec![by("GPTBot/1.3", "/x/sale"); 2],
        vec![crawl("/x/search"); 4],
        vec![crawl("/x/products.xml"); 8],
        vec![by("Google-Safety", "/x/search"); 16],
    ];
    let folder = shop("Disallow: /x/", &hits.concat());
    let report = folder.replay("a.log");
    assert_eq!(
        columns(&report["accounts"], "account requests"),
        json!([["harms-a-use", 1], ["gives-nothing-back", 2], ["earns-nothing", 4], ["unweighed", 8]])
    );
    assert_eq!(report["totals"]["newly_blocked"], 15);
    for format in ["text", "markdown", "html"] {
        let shown = folder.run(&format!("replay a.log {BOTH} --format {format}")).out;
        assert!(shown.contains("2 by crawlers that give nothing back"), "{format}");
    }
}

#[test]
fn a_crawler_that_nobody_has_thought_of_needs_a_check_until_its_purpose_is_given() {
    let folder = shop("Disallow:\nUser-agent: NewBot\nDisallow: /", &[by("NewBot/1.0", "/"); 30])
        .with("own.toml", "[[crawler]]\nname = \"NewBot\"\npurpose = \"seo\"\n");
    assert_unweighed(&folder.replay("a.log"), "NewBot");
    for settled in ["--crawlers own.toml", "--ignore unweighed"] {
        assert_eq!(folder.replay(&format!("a.log {settled}"))["decision"], "no-harm-found", "{settled}");
    }
}

#[test]
fn an_unknown_crawler_that_comes_for_just_the_blocked_urls_needs_a_check() {
    let for_the_prices = vec![by("PriceBot/1.0", "/prices"); 30];
    assert_unweighed(&shop("Disallow: /prices", &for_the_prices).replay("a.log"), "nearly all that PriceBot fetched");
    let at_large = [for_the_prices, vec![by("PriceBot/1.0", "/"); 30], vec![by("curl/8.5", "/prices"); 30]].concat();
    assert_eq!(shop("Disallow: /prices", &at_large).replay("a.log")["decision"], "no-harm-found");
}

#[test]
fn a_file_that_too_many_pages_load_is_harmless_only_if_they_share_a_blocked_start() {
    let pages = |folder: &str, count: usize| Vec::from_iter((0..count).map(|page| format!("{PAGE}{folder}/{page}")));
    let replay = |pages: &[String]| {
        let loads = pages.iter().map(|page| visit("/x/widget.js", page));
        let hits = Vec::from_iter(loads.chain(vec![crawl("/x/widget.js"); 30]));
        shop("Disallow: /x/\nDisallow: /a/", &hits).replay("a.log")
    };
    assert_eq!(replay(&pages("x", 3000))["decision"], "no-harm-found");
    assert_eq!(replay(&[pages("a", 3), pages("x", 3)].concat())["decision"], "no-harm-found");
    assert_eq!(alarms(&replay(&[pages("teas", 1), pages("x", 3000)].concat())), ["assets-blocked"]);
    assert_unweighed(&replay(&[pages("a", 3000), pages("teas", 1), pages("x", 3000)].concat()), "several parts");
}

#[test]
fn a_file_for_programs_is_unweighed_unless_it_is_gone_or_only_a_trace() {
    for url in [
        "/x/podcast.xml",
        "/feed/x",
        "/x/news/feed/",
        "/x?feed=rss2",
        "/x?route=extension/feed/a",
        "/x/stock.json",
        "/api/x",
    ] {
        assert_unweighed(&shop("Disallow: /*x", &[crawl(url); 14]).replay("a.log"), "find out what reads these URLs");
    }
    let gone = shop("Disallow: /x", &[Hit { status: 404, ..crawl("/x/podcast.xml") }; 14]).replay("a.log");
    assert_eq!(accounts(&gone), [0, 0, 14, 0]);
    let among_much_waste = [vec![crawl("/x/search"); 100], vec![crawl("/x/podcast.xml")]].concat();
    let report = shop("Disallow: /x", &among_much_waste).replay("a.log");
    assert_eq!((&report["decision"], accounts(&report)), (&json!("no-harm-found"), vec![0, 0, 100, 1]));
    assert!(report["answer"].to_string().contains("so small that it is only a note"));
    let by_its_own_rule = shop("Disallow: /x/search\nDisallow: /x/podcast", &among_much_waste).replay("a.log");
    assert_unweighed(&by_its_own_rule, "find out what reads these URLs");
}

#[test]
fn a_search_crawler_is_cleared_only_if_its_visits_would_have_shown() {
    let shutting = |token| shop(&format!("Disallow:\nUser-agent: {token}\nDisallow: /"), &[by(token, "/"); 30]);
    assert_eq!(shutting("PetalBot").replay("a.log")["decision"], "no-harm-found");
    assert_unweighed(&shutting("Applebot").replay("a.log"), "no referrer shows which visits");
}

#[test]
fn a_stray_landing_vouches_for_no_large_crawl() {
    let hits = [vec![crawl("/search"); 500], vec![visit("/", GOOGLE)]].concat();
    let folder = site("", "Disallow: /search", &hits).with("keep.txt", "/\n");
    assert_unweighed(&folder.replay("a.log"), "too few search visits");
    assert_eq!(folder.replay("a.log --protect keep.txt")["decision"], "no-harm-found");
}

#[test]
fn a_short_list_of_protected_urls_does_not_vouch_for_a_large_site() {
    let pages: Vec<String> = (0..40).map(|number| format!("/tea-{number}")).collect();
    let hits: Vec<Hit> = pages.iter().map(|page| crawl(page)).chain([crawl("/blog"); 30]).collect();
    let folder = site("", "Disallow: /blog", &hits).with("one.txt", "/tea-1\n").with("all.txt", pages.join("\n"));
    assert_unweighed(&folder.replay("a.log --protect one.txt"), "a full list of pages");
    assert_eq!(folder.replay("a.log --protect all.txt")["decision"], "no-harm-found");
}

#[test]
fn a_page_whose_visits_all_met_an_error_is_unweighed_unless_it_is_gone() {
    let answering = |status| {
        let hits = [[crawl("/sale"); 20], [Hit { status, ..visit("/sale", GOOGLE) }; 20]];
        shop("Disallow: /sale", &hits.concat())
    };
    for status in [403, 429, 503] {
        let folder = answering(status);
        assert_eq!(folder.run("snapshot a.log --output s.tsv.gz").status, 0);
        for input in ["a.log", "s.tsv.gz"] {
            assert_unweighed(&folder.replay(input), "met an error");
        }
    }
    assert_eq!(answering(404).replay("a.log")["decision"], "no-harm-found");
}

#[test]
fn a_log_with_referrers_does_not_vouch_for_one_without() {
    let hidden = log(&[vec![crawl("/watch"); 30], vec![visit("/watch", "-"); 150]].concat());
    let without_the_field = hidden.replace(" \"-\" \"", " \"");
    for other in [hidden, without_the_field] {
        let folder = shop("Disallow: /watch\nDisallow: /search", &[crawl("/search"); 9]).with("b.log", other);
        for arguments in ["a.log b.log --output both.tsv.gz", "a.log --output a.tsv.gz", "b.log --output b.tsv.gz"] {
            assert_eq!(folder.run(&format!("snapshot {arguments}")).status, 0);
        }
        for inputs in ["a.log b.log", "b.log a.log --threads 3", "both.tsv.gz", "a.tsv.gz b.tsv.gz"] {
            let report = folder.replay(inputs);
            assert_eq!(accounts(&report), [0, 0, 9, 30], "{inputs}");
            assert_unweighed(&report, "shows no referrers");
            assert_eq!(report["checks"][0]["ran"], false);
        }
    }
}

#[test]
fn a_short_piece_of_a_log_needs_no_referrer_of_its_own() {
    let folder = shop("Disallow: /search", &[]).with("b.log", log(&[crawl("/search"); 300]));
    assert_eq!(accounts(&folder.replay("a.log b.log")), [0, 0, 300, 0]);
}

#[test]
fn one_host_does_not_vouch_for_another() {
    let both = log_on("a.example", &healthy()) + &log_on("b.example", &[crawl("/search"); 200]);
    let report = site("", "Disallow: /search", &[]).with("a.log", both).replay("a.log --ignore several-hosts");
    assert_unweighed(&report, "on b.example");
    assert_eq!(
        columns(&report["hosts"], "host decision"),
        json!([["b.example", "check"], ["a.example", "no-harm-found"]])
    );
}

#[test]
fn a_logo_does_not_vouch_for_all_images() {
    let pages: Vec<String> = (0..30).map(|number| format!("/tea-{number}")).collect();
    let images: Vec<String> = pages.iter().map(|page| format!("/pics{page}.png")).collect();
    let mut hits: Vec<Hit> = pages.iter().map(|page| visit(page, GOOGLE)).collect();
    hits.push(visit("/logo.png", PAGE));
    for draft in ["Disallow: /*.jpg$", "Disallow: /media/", "Disallow:\nUser-agent: Googlebot-Image\nDisallow: /x/"] {
        let report = shop(draft, &hits).replay("a.log");
        assert_unweighed(&report, "seems to block images");
        assert_eq!(columns(&report["checks"], "check ran")[2], json!(["images", false]));
    }
    hits.extend(images.iter().map(|image| visit(image, PAGE)));
    assert_eq!(shop("Disallow: /media/", &hits).replay("a.log")["decision"], "no-harm-found");
}

#[test]
fn a_script_is_unneeded_only_in_a_log_that_shows_what_pages_load() {
    let stale = vec![crawl("/old/app.js"); 20];
    assert_unweighed(&shop("Disallow: /old/", &stale).replay("a.log"), "whether pages load them");
    let with_loads = [stale, vec![visit("/new/app.js", PAGE)]].concat();
    assert_eq!(shop("Disallow: /old/", &with_loads).replay("a.log")["decision"], "no-harm-found");
}

#[test]
fn grave_harm_in_the_live_file_is_not_green_and_fails_no_gate() {
    for (live, draft) in [("Disallow: /", "Disallow: /"), ("Disallow: /$", "Disallow: /$\nDisallow: /x")] {
        let folder = site(live, draft, &healthy());
        let report = folder.replay("a.log");
        assert_eq!(report["decision"], "check");
        assert!(report["answer"].to_string().contains("The live file does grave harm already"));
        assert_eq!(folder.run(&format!("replay a.log {BOTH} --fail-on warning")).status, 0);
    }
}

#[test]
fn a_draft_that_changes_nothing_is_told_so() {
    let folder = site("Disallow: /a\nDisallow: /b", "# Tidied\nDisallow: /b\nDisallow: /a*", &healthy());
    assert_eq!(folder.replay("a.log")["decision"], "no-change");
    assert!(
        folder.run(&format!("replay a.log {BOTH}")).out.starts_with("No change: new.txt means the same as live.txt")
    );
}

#[test]
fn a_rule_that_slid_into_another_group_is_a_warning_with_no_traffic() {
    let moved = |live, draft| findings(&site(live, draft, &healthy()).replay("a.log"), "rule-moved");
    let live = "Allow: /\nDisallow: /search";
    assert_eq!(moved(live, "Allow: /\nUser-agent: Amazonbot\nAllow: /\n\nDisallow: /search"), json!([[6, "warning"]]));
    assert_eq!(moved(live, "Disallow: /search\nUser-agent: Amazonbot\nDisallow: /search"), json!([]));
    let shutting = |token| format!("Disallow:\nUser-agent: GPTBot\nDisallow:\nUser-agent: {token}\nDisallow: /");
    assert_eq!(moved(&shutting("GPTBot"), &shutting("CCBot")), json!([]));
}

#[test]
fn notes_and_repeats_about_lines_fold_in_a_replay() {
    let draft = "Disallow: /a\nDisallow: /a/b\nDisallow: /a/c\nDisallow: /js/x.js\nDisallow: /js/y.js";
    let report = shop(draft, &[]).replay("a.log");
    assert_eq!(
        columns(&report["findings"], "code severity line other_lines"),
        json!([["blocks-assets", "warning", 5, [6]], ["redundant-rule", "note", 3, [4]]])
    );
}

#[test]
fn unweighed_urls_are_ranked_by_the_requests_of_all_crawlers() {
    let shared = [vec![crawl("/data/shared.json"); 3], vec![by("bingbot/2.0", "/data/shared.json"); 3]].concat();
    let report = shop("Disallow: /data/", &[shared, vec![crawl("/data/one.json"); 5]].concat()).replay("a.log");
    assert_eq!(finding(&report, "unweighed")["examples"], json!(["/data/shared.json", "/data/one.json"]));
}

#[test]
fn a_gate_that_allows_no_warning_fails_a_block_if_the_log_shows_no_visits() {
    let hits = [vec![crawl("/x/a"); 30], vec![by("GPTBot/1.3", "/y/a"); 30], vec![visit("/x/a", "-"); 300]].concat();
    for (draft, conditions, status) in [
        ("Disallow: /x/", "warning", 1),
        ("Disallow: /never-crawled/", "warning", 1),
        ("Disallow: /x/", "warning --ignore unweighed:/x/", 0),
        ("Disallow: /x/", "error", 0),
        ("Disallow:\nUser-agent: GPTBot\nDisallow: /y/", "warning", 0),
        ("Disallow:", "warning", 0),
    ] {
        let run = site("Disallow:", draft, &hits).run(&format!("replay a.log {BOTH} --fail-on {conditions}"));
        assert_eq!(run.status, status, "{draft}, {conditions}: {}", run.out);
    }
}

#[test]
fn lines_with_referrers_do_not_vouch_for_a_part_of_the_same_file_that_has_no_field_for_them() {
    let w3c = |hits: &[Hit], has_field: bool| {
        let if_logged = |text: &str| if has_field { format!(" {text}") } else { String::new() };
        let line = |hit: &Hit| {
            let agent = hit.agent.replace(' ', "+");
            format!("2026-03-02 10:00:00 {} GET {} - 200 {agent}{}\n", hit.client, hit.url, if_logged(hit.referrer))
        };
        let fields = "date time c-ip cs-method cs-uri-stem cs-uri-query sc-status cs(User-Agent)";
        format!("#Fields: {fields}{}\n{}", if_logged("cs(Referer)"), hits.iter().map(line).collect::<String>())
    };
    let shown = [healthy(), vec![crawl("/search"); 9]].concat();
    let hidden = [vec![crawl("/watch"); 30], vec![visit("/watch", "-"); 150]].concat();
    for (text, expected) in [
        (w3c(&shown, true) + &w3c(&hidden, false), [0, 0, 9, 30]),
        (w3c(&hidden, false) + &w3c(&shown, true), [0, 0, 9, 30]),
        (log(&hidden).replace(" \"-\" \"", " \"") + &log(&shown), [0, 0, 9, 30]),
        (w3c(&shown, true) + &w3c(&hidden, true), [0, 0, 39, 0]),
        (w3c(&shown, true) + &w3c(&hidden[..3], false), [0, 0, 12, 0]),
    ] {
        let folder = shop("Disallow: /watch\nDisallow: /search", &[]).with("b.log", text);
        assert_eq!(folder.run("snapshot b.log --output b.tsv.gz").status, 0);
        for inputs in ["b.log", "a.log b.log", "b.tsv.gz"] {
            assert_eq!(accounts(&folder.replay(inputs)), expected, "{inputs}");
        }
    }
}
