//! Tests what `suggest` says is wrong with a crawl.

use serde_json::{Value, json};

use super::weeks::{PETALBOT, Weeks, not_kept, page};
use crate::support::*;

/// One URL in four has a word of gambling, in Thai.
fn injected(number: usize) -> String {
    let word = if number.is_multiple_of(4) { "%E0%B8%AA%E0%B8%A5%E0%B9%87%E0%B8%AD%E0%B8%95" } else { "football" };
    format!("/video/?clip={word}+{number}&sort=new")
}

fn with_status(status: u16) -> Hit<'static> {
    Hit { status, ..crawl("") }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[test]
fn a_healthy_crawl_is_called_so_only_on_enough_input() {
    let healthy = Weeks::new().suggest();
    assert_eq!(
        (text(&healthy["diagnosis"]), &healthy["problems"]),
        ("No problem was found with the crawl", &json!([]))
    );
    for thin in [Weeks::with_landings(1..=3, 900), Weeks::with_landings(1..=28, 50), Weeks::with_landings(1..=28, 0)] {
        let answer = thin.suggest()["answer"].to_string();
        assert!(answer.contains("stands out, but") && !answer.contains("No page needs"), "{answer}");
    }
}

#[test]
fn injected_urls_are_spam_that_is_shown_decoded_and_that_no_rule_hides() {
    let sorted = |number| format!("{}?a={number}&sort=new", page(number));
    let folder = Weeks::new().add(3000, injected, crawl("")).add(400, sorted, crawl("")).folder();
    let suggestions = folder.json("suggest a.log --baseline live.txt --output new.txt --max-landings-lost 50");
    assert!(text(&suggestions["answer"]).starts_with("The site may be hacked: 75% of the crawl"));
    assert_eq!(
        not_kept(&suggestions, "kind requests advice remedy rules")[0],
        json!(["spam", 3000, "fix-on-server", "gone", []])
    );
    let spam = finding(&suggestions, "spam-urls");
    assert!(text(&spam["examples"][0]).contains("สล็อต") && text(&spam["fix"]).contains("410"), "{spam}");
    assert_eq!(folder.json("replay a.log --robots new.txt")["totals"]["blocked"], 400);
}

#[test]
fn a_replay_gives_no_all_clear_for_a_draft_that_hides_spam() {
    let replay = |site: Weeks, draft: &str| {
        site.folder().with("new.txt", draft).json("replay a.log --robots new.txt --baseline live.txt")
    };
    let hacked = || Weeks::new().add(3000, injected, crawl(""));
    let hiding = "User-agent: *\nDisallow: /video/\n";
    let report = replay(hacked(), hiding);
    assert_eq!(columns(&report["at_risk"], "code line urls"), json!([["spam-hidden", 2, 3000]]));
    assert!(
        report["decision"] == "check" && text(&report["answer"]).contains("3,000 spam URLs"),
        "{}",
        report["answer"]
    );

    let filtered = |number| format!("/video/?colour={number}");
    for (site, draft) in [
        (Weeks::new().add(3000, injected, with_status(410)), hiding),
        (hacked(), "User-agent: *\nDisallow: /*football\n"),
        (Weeks::new().add(88, injected, crawl("")).add(11_000, |page| format!("/other/{page}"), crawl("")), hiding),
        (
            Weeks::new().add(100, injected, crawl("")).add(30_000, filtered, Hit { agent: "GPTBot", ..crawl("") }),
            hiding,
        ),
    ] {
        assert_eq!(findings(&replay(site, draft), "spam-hidden"), json!([[2, "warning"]]), "{draft}");
    }
    let everything = replay(hacked(), "User-agent: *\nDisallow: /video/\nDisallow: /plant/\n");
    assert!(text(&everything["answer"]).contains("3,000 spam URLs"), "{}", everything["answer"]);

    let review = |number: usize| format!("/video/best-casino-bonus-{}", number % 90);
    let own = Weeks::new().add(900, review, crawl("")).add(300, review, visit("", "https://shop.example/"));
    for (site, draft) in [
        (own, hiding),
        (hacked(), "User-agent: GPTBot\nDisallow: /video/\n"),
        (hacked(), "User-agent: Googlebot\nDisallow: /\n"),
    ] {
        assert_eq!(findings(&replay(site, draft), "spam-hidden"), json!([]), "{draft}");
    }
}

#[test]
fn spam_among_the_sites_own_pages_takes_none_of_them_along() {
    let post = |number| format!("/plant/best-casino-bonus-{number}");
    let suggestions = Weeks::new().add(40, post, crawl("")).suggest();
    assert_eq!(not_kept(&suggestions, "kind requests"), json!([["spam", 40]]));
}

#[test]
fn neither_a_site_about_gambling_nor_its_search_box_is_hacked() {
    let review = |number: usize| format!("/reviews/best-casino-bonus-{}", number % 90);
    let own = Weeks::new().add(900, review, crawl("")).add(300, review, visit("", "https://shop.example/"));
    let searched = Weeks::new().add(900, |number| format!("/?s=viagra+{number}"), crawl(""));
    assert_eq!([own, searched].map(|site| findings(&site.suggest(), "spam-urls")), [json!([]), json!([])]);
}

#[test]
fn spam_that_is_gone_raises_no_alarm() {
    let suggestions = Weeks::new().add(3000, injected, with_status(410)).suggest();
    assert_eq!(findings(&suggestions, "spam-urls"), json!([[null, "note"]]));
    assert!(text(&suggestions["diagnosis"]).contains("no longer exist"));
}

#[test]
fn errors_are_work_to_do_only_if_they_go_on() {
    for status in [500, 429, 403] {
        let current = Weeks::new().add_on(25..=28, 400, page, with_status(status)).suggest();
        assert_eq!(
            columns(&current["problems"], "problem severity requests remedy"),
            json!([["crawl-errors", "error", 400, "repair"]])
        );
        assert!(text(&finding(&current, "crawl-errors")["message"]).contains("25–28 Mar 2026"));
        assert!(text(&current["diagnosis"]).starts_with("The server failed or refused 73%"));
    }
    let past = Weeks::new().add_on(3..=4, 400, page, with_status(503)).suggest();
    assert_eq!((findings(&past, "crawl-errors"), &past["problems"]), (json!([[null, "note"]]), &json!([])));
    assert_eq!(findings(&Weeks::new().add(10, page, with_status(500)).suggest(), "crawl-errors"), json!([]));
}

#[test]
fn a_heavy_crawler_gets_a_group_as_a_comment_and_its_pages_are_not_blamed() {
    let sorted = |number: usize| format!("{}?sort={}", page(number), number % 3);
    let site =
        Weeks::new().add(4000, sorted, by(PETALBOT, "")).add(60, sorted, crawl("")).add(60, sorted, visit("", GOOGLE));
    // The last group has no rule, so it would take on that of the new one.
    let folder = site.folder().with("live.txt", "User-agent: *\nCrawl-delay: 5\n");
    let suggestions = folder.json("suggest a.log --baseline live.txt --output new.txt");
    assert_eq!(suggestions["diagnosis"], "PetalBot makes 86% of the crawl and sent no visitors");
    assert_eq!((not_kept(&suggestions, "family"), &suggestions["decision"]), (json!([]), &json!("no-change")));
    let row = columns(&suggestions["families"], "googlebot crawlers")[0].clone();
    assert_eq!(row, json!([60, [{"name": "PetalBot", "requests": 4000}, {"name": "Googlebot", "requests": 60}]]));
    assert!(folder.run("suggest a.log").out.contains("search crawlers: Googlebot 14% and PetalBot 86%"));

    let draft = folder.text("new.txt");
    assert!(!draft.contains("# Disallow: /\n"), "one line alone would shut out every crawler");
    let taken = draft.replace("# To do so, add these lines here, together: ", "").replace(" | ", "\n");
    assert_eq!(folder.with("new.txt", taken).replay("a.log")["totals"]["newly_blocked"], 4000);
}

#[test]
fn a_busy_crawler_is_not_heavy_if_it_sends_visits_or_the_log_cannot_show_them() {
    let busy = |agent| Weeks::new().add(4000, page, by(agent, ""));
    let earning = busy(PETALBOT).add(100, page, visit("", "https://www.petalsearch.com/"));
    for site in [earning, busy("Mozilla/5.0 (Applebot/0.1)"), busy(GOOGLEBOT)] {
        assert_eq!(findings(&site.suggest(), "heavy-crawler"), json!([]));
    }
}

#[test]
fn a_section_is_one_row_whatever_its_answers_and_missing_pages_are_a_problem() {
    let suggestions = Weeks::new().add(900, |number| format!("/plant/sold-out-{number}"), with_status(404)).suggest();
    let row = json!([["/plant/*", "pages", 600, 900, "fix-on-server"]]);
    assert_eq!(columns(&suggestions["families"], "family kind ok not_found advice"), row);
    assert_eq!(
        suggestions["diagnosis"],
        "60% of the crawl goes to URLs that do not exist, which robots.txt cannot fix"
    );
}

#[test]
fn pages_that_earn_under_two_names_get_a_redirect_and_no_rule() {
    let under = |name: &'static str| move |number: usize| format!("/{name}?id={}", 700 + number % 40);
    let site = Weeks::new().add(200, under("part"), crawl("")).add(300, under("part"), visit("", GOOGLE));
    let suggestions =
        site.add(400, under("part.php"), crawl("")).add(90, under("part.php"), visit("", GOOGLE)).suggest();
    assert_eq!(not_kept(&suggestions, "family remedy rules"), json!([["/part.php?id=…", "redirect", []]]));
}

#[test]
fn each_crawled_url_is_listed_with_its_family() {
    let folder = Weeks::new().add(3000, injected, crawl("")).folder();
    let suggestions = folder.json("suggest a.log --out out");
    let rows = table(folder.text("out/family-urls.csv").trim_start_matches('\u{feff}'));
    for family in suggestions["families"].as_array().unwrap() {
        let own: Vec<_> = rows.iter().filter(|row| row["family"] == family["family"]).collect();
        let requests: u64 = own.iter().map(|row| row["requests"].parse::<u64>().unwrap()).sum();
        assert_eq!(json!([own.len(), requests]), json!([family["urls"], family["requests"]]));
    }
    assert!(rows.iter().any(|row| row["url"] == injected(0) && row["decoded"].contains("สล็อต")));
}

#[test]
fn pages_with_the_words_of_spam_that_people_view_are_only_to_be_checked_until_they_are_listed() {
    let leaflet =
        |number: usize| format!("/leaflets/{}-{}mg", ["viagra", "aspirin", "iodine"][number % 3], number % 300);
    let folder =
        Weeks::new().add(900, leaflet, crawl("")).add(40, leaflet, visit("", "https://shop.example/")).folder();
    let suggestions = folder.json("suggest a.log");
    assert_eq!(columns(&suggestions["problems"], "problem remedy"), json!([["unexplained-urls", "inspect"]]));
    let listed: Vec<String> = (0..300).map(leaflet).collect();
    assert_eq!(
        folder.with("own.txt", listed.join("\n")).json("suggest a.log --protect own.txt")["problems"],
        json!([])
    );
}

#[test]
fn what_breaks_late_in_the_log_is_never_called_healthy() {
    let shop = |number: usize| format!("/shop/pot-{}", number % 40);
    let site = || Weeks::new().add_on(1..=14, 400, shop, crawl("")).add_on(1..=14, 400, shop, visit("", GOOGLE));
    let working = || site().add_on(15..=27, 400, shop, crawl(""));
    let goods = |number| format!("/goods/{}.html", 70_000 + number);
    for (site, problem) in [
        (working().add_on(28..=28, 9, shop, with_status(404)), "pages-lost"),
        (working().add_on(28..=28, 9, shop, with_status(503)), "pages-lost"),
        (site(), "crawl-stopped"),
        (
            Weeks::new().add_on(20..=28, 3000, goods, crawl("")).add_on(20..=28, 500, goods, visit("", GOOGLE)),
            "unexplained-urls",
        ),
    ] {
        let suggestions = site.suggest();
        assert_eq!(columns(&suggestions["problems"], "problem headline"), json!([[problem, suggestions["diagnosis"]]]));
    }
    let unserved = Weeks::new().add_on(25..=28, 30, |_| "/robots.txt".into(), with_status(503)).suggest();
    assert!(text(&unserved["diagnosis"]).contains("failed to deliver its robots.txt"));
}

#[test]
fn missing_files_call_for_mending_the_pages_that_load_them() {
    let suggestions = Weeks::new().add(90, |_| "/plant/js/app.js".into(), with_status(404)).suggest();
    assert_eq!(columns(&suggestions["problems"], "problem remedy"), json!([["not-found", "update-links"]]));
    assert!(text(&suggestions["problems"][0]["evidence"]).contains("most are for /plant/js/app.js"));
}

#[test]
fn redirects_that_the_draft_blocks_are_no_problem_once_it_is_live() {
    let folder = Weeks::new().add(800, |number| format!("/?add-to-cart={number}"), with_status(302)).folder();
    assert_eq!(not_kept(&folder.json("suggest a.log --output new.txt"), "advice"), json!([["block"]]));
    assert_eq!(folder.json("suggest a.log --baseline new.txt")["problems"], json!([]));
}

#[test]
fn a_few_urls_with_the_words_of_spam_are_not_said_to_have_views() {
    let site = Weeks::new().add(9000, page, crawl("")).add(30, |number| format!("/x/?clip=viagra+{number}"), crawl(""));
    let problem = &site.suggest()["problems"][0];
    assert_eq!(problem["problem"], "unexplained-urls");
    assert!(!text(&problem["evidence"]).contains("view"), "{problem}");
}

#[test]
fn spam_that_the_live_file_blocks_is_still_spam() {
    let suggest = |site: Weeks, rule: &str| {
        let live = format!("User-agent: *\nDisallow: {rule}\n");
        site.folder().with("live.txt", live).json("suggest a.log --baseline live.txt")
    };
    for (status, rule, severity, words) in [
        (200, "/video/", "error", "The live file blocks them"),
        (200, "/*football", "error", "The live file blocks 2,250 of them"),
        (410, "/video/", "warning", "The live file blocks them"),
    ] {
        let suggestions = suggest(Weeks::new().add(3000, injected, with_status(status)), rule);
        assert_eq!(
            columns(&suggestions["problems"], "problem severity requests"),
            json!([["spam-urls", severity, 3000]])
        );
        let spam = finding(&suggestions, "spam-urls");
        assert!(text(&spam["message"]).contains(words) && text(&spam["fix"]).contains("Remove the rules"), "{spam}");
    }
    let review = |number: usize| format!("/video/best-casino-bonus-{}", number % 90);
    let own = Weeks::new().add(900, review, crawl("")).add(300, review, visit("", "https://shop.example/"));
    assert_eq!(findings(&suggest(own, "/video/"), "spam-urls"), json!([]));
}

#[test]
fn malformed_urls_are_not_blamed_on_the_server() {
    let suggestions = Weeks::new().add(200, |number| format!("/x{number}%zz"), with_status(400)).suggest();
    let errors = finding(&suggestions, "crawl-errors");
    assert!(text(&errors["message"]).contains("such as 400"), "{errors}");
    assert!(text(&errors["fix"]).contains("malformed") && !text(&errors["fix"]).contains("repair"), "{errors}");
}
