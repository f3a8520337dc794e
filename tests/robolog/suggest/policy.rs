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
