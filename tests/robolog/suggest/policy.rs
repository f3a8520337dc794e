//! `--block`

use robolog::{Catalogue, Matcher, Purpose, Robots, Verdict};
use serde_json::json;

use super::suggest;
use crate::support::*;

const LIVE: &str = "\
User-agent: *
Disallow: /admin/

User-agent: GPTBot
Crawl-delay: 9
Allow: /blog/
Sitemap: https://shop.example/map.xml

User-agent: ClaudeBot
User-agent: Claude-User
Allow: /admin/help

User-agent: Bytespider
Disallow: /

User-agent: bingbot
Crawl-delay: 5";

#[test]
fn each_purpose_is_shut_out_and_no_other_crawler_notices() {
    let catalogue = Catalogue::builtin();
    let folder = Folder::new().with("live.txt", LIVE);
    for name in ["ai-training", "ai-search", "user-triggered", "seo", "archive", "social", "ads"] {
        let purpose: Purpose = serde_json::from_value(json!(name)).unwrap();
        let shared = suggest(&folder, &format!("--block {name}"))["policy"]["shared"].clone();
        let files = ["live.txt", "draft.txt"].map(|name| Robots::read(folder.path(name)).unwrap());
        for crawler in catalogue.crawlers() {
            let is_meant = crawler.purpose == purpose || (purpose == Purpose::AiTraining && crawler.name == "CCBot");
            let is_shut = is_meant
                && !crawler.tokens.is_empty()
                && !shared.as_array().unwrap().contains(&json!(crawler.tokens.first()));
            for url in ["/", "/blog/a", "/admin/", "/admin/help"] {
                let [old, new] = files.each_ref().map(|file| Verdict::of(Matcher::new(file, crawler).decide(url)));
                assert_eq!(new, if is_shut { Verdict::Blocked } else { old }, "{name} {} {url}", crawler.name);
            }
        }
    }
}

#[test]
fn earlier_groups_become_comments_and_a_second_run_changes_nothing() {
    let folder = Folder::new().with("live.txt", LIVE);
    let policy = &suggest(&folder, "--block ai-training")["policy"];
    assert_eq!(
        [&policy["overridden"], &policy["already_blocked"]],
        [&json!(["GPTBot", "ClaudeBot"]), &json!(["Bytespider"])]
    );
    assert!(policy["requests"].is_null());
    let draft = folder.text("draft.txt");
    assert!(draft.contains("# User-agent: GPTBot\n# Crawl-delay: 9\n# Allow: /blog/\nSitemap: "), "{draft}");
    assert_eq!(folder.run("suggest --baseline draft.txt --block ai-training --output -").out, draft);
}

#[test]
fn with_a_log_a_policy_has_its_price() {
    let hits = [crawl("/"), Hit { agent: "OAI-SearchBot/1.0", ..crawl("/a") }, visit("/a", "https://chatgpt.com/")];
    let policy = &suggest(&Folder::new().with("a.log", log(&hits)), "a.log --block ai-search")["policy"];
    assert_eq!([&policy["requests"], &policy["ai_visits_at_risk"]], [1, 1]);
}

#[test]
fn the_choices_are_priced_side_by_side_on_what_the_live_file_allows() {
    let hits = [
        vec![crawl("/"), by("GPTBot/1.2", "/admin/"), by("GPTBot/1.2", "/robots.txt"), by("Perplexity-User/1.0", "/a")],
        vec![by("GPTBot/1.2", "/a"); 5],
        vec![by("OAI-SearchBot/1.0", "/a"); 3],
        vec![by("Claude-User/1.0", "/a"); 2],
        vec![visit("/a", "https://chatgpt.com/"); 4],
        vec![visit("/a", "https://gemini.google.com/"), visit("/a", "https://copilot.microsoft.com/")],
        vec![visit("/admin/", "https://chatgpt.com/")],
    ];
    let folder = site("Disallow: /admin/", "", &hits.concat());
    let expected = json!([
        [[], 0, 0, 7],
        [["ai-training"], 5, 1, 7],
        [["ai-training", "ai-search"], 8, 5, 7],
        [["ai-training", "ai-search", "user-triggered"], 10, 5, 7]
    ]);
    for flags in ["", "--agent Googlebot", "--block ai-search,ai-training"] {
        let policies = &suggest(&folder, &format!("a.log {flags}"))["policies"];
        assert_eq!(columns(policies, "blocks requests_saved ai_visits_at_risk ai_visits"), expected, "{flags}");
        assert_eq!([&policies[0]["still_let_in"][0], &policies[3]["still_let_in"][0]], ["GPTBot", "Perplexity-User"]);
    }
    let answer = suggest(&folder, "a.log --block ai-training,ai-search")["answer"].to_string();
    assert!(answer.contains("which puts at risk 5 of the 7 visits from AI assistants"), "{answer}");
}

#[test]
fn with_no_log_a_policy_names_the_assistants_that_it_costs_and_the_signal_that_it_contradicts() {
    let folder = Folder::new().with("live.txt", "User-agent: *\nContent-Signal: ai-train=yes\nAllow: /\n");
    let suggestions = suggest(&folder, "--block ai-training");
    assert!(suggestions["answer"].as_str().unwrap().contains("out of the answers of Gemini"));
    assert_eq!(columns(&suggestions["policies"], "requests_saved in_draft")[1], json!([null, true]));
    assert_eq!(alarms(&suggestions), ["signal-contradicted"]);
    assert!(
        folder.run("suggest --baseline live.txt --block ai-training").out.contains("You will not find Google-Extended")
    );
}

#[test]
fn a_crawler_that_the_file_names_by_a_longer_token_is_shut_out_by_that() {
    let folder = Folder::new().with("live.txt", "User-agent: YandexAdditionalBot\nAllow: /\n");
    suggest(&folder, "--block ai-search");
    assert_eq!(folder.run("test --robots draft.txt --agent YandexAdditional /a").status, 1);
}

#[test]
fn with_several_hosts_a_crawler_is_shut_out_already_only_if_it_is_on_all() {
    let hits = |requests| [vec![crawl("/"); requests], vec![by("GPTBot/1.2", "/")]].concat();
    let folder = Folder::new()
        .with("a.log", log_on("a.example", &hits(200)) + &log_on("b.example", &hits(150)))
        .with("a.txt", "User-agent: GPTBot\nDisallow: /\n")
        .with("b.txt", "User-agent: *\nDisallow:\n");
    let policy = &folder
        .json("suggest a.log --baseline a.example=a.txt --baseline b.example=b.txt --block ai-training")["policy"];
    assert_eq!([&policy["already_blocked"], &policy["requests"]], [&json!([]), &json!(1)]);
}

#[test]
fn yandex_keeps_the_rules_for_all_when_its_empty_group_is_ended() {
    let folder =
        Folder::new().with("live.txt", "User-agent: *\nDisallow: /a\n\nUser-agent: Yandex\nClean-param: ref\n");
    suggest(&folder, "--block seo");
    assert_eq!(folder.run("test --robots draft.txt --agent YandexBot /a").status, 1);
}

#[test]
fn a_name_is_taken_out_of_a_shared_group_without_splitting_that_for_yandex() {
    let live = "User-agent: *\nUser-agent: GPTBot\nUser-agent: Googlebot\nDisallow: /a\n";
    let folder = Folder::new().with("live.txt", live);
    suggest(&folder, "--block ai-training");
    assert!(folder.text("draft.txt").starts_with("# User-agent: GPTBot\nUser-agent: *\nUser-agent: Googlebot\n"));
}
