//! Tests drafts for files that a service adds to, or that a platform generates.

use serde_json::json;

use super::sites::{PRODUCTS, SEARCH};
use super::{folder_with, suggest};
use crate::served::{CLOUDFLARE, YOAST};
use crate::support::*;

#[test]
fn a_draft_leaves_out_cloudflares_block_and_means_what_it_was_judged_to() {
    for own in ["", "User-agent: *\nDisallow: /admin/\n", "User-agent: a\nCrawl-delay: 1\n"] {
        let folder = folder_with(&[PRODUCTS, SEARCH]).with("live.txt", [CLOUDFLARE, own].concat());
        let suggestions = suggest(&folder, "a.log --block ai-training");
        let draft = folder.text("draft.txt");
        assert!(
            draft.starts_with(own) && !draft.contains("Cloudflare") && draft.contains("\nDisallow: /search\n"),
            "{draft}"
        );
        assert_eq!(suggestions["policy"]["already_blocked"], json!(["GPTBot", "CCBot"]));

        let folder = folder.with("served.txt", [CLOUDFLARE, &draft].concat());
        let replayed = folder.json("replay a.log --robots served.txt --baseline live.txt");
        assert_eq!(replayed["totals"]["newly_blocked"], suggestions["proof"]["saved"]);
        assert_eq!(replayed["totals"]["newly_allowed"], 0);
    }
}

#[test]
fn rules_go_after_yoasts_block_and_come_as_code_for_wordpress() {
    let folder = folder_with(&[PRODUCTS, SEARCH]).with("live.txt", YOAST);
    let snippets = &suggest(&folder, "a.log")["snippets"];
    assert!(folder.text("draft.txt").starts_with(&format!("{YOAST}\nUser-agent: *\n")));
    assert_eq!(columns(snippets, "platform is_whole_draft"), json!([["WordPress", true]]));
    let code = folder.run("suggest a.log --baseline live.txt --format snippet").out;
    assert!(
        code.starts_with("add_filter('robots_txt'") && code.contains("'User-agent: *',\n        'Disallow: /search',")
    );
}

#[test]
fn a_platform_is_told_from_the_traffic_or_named_by_the_user() {
    let folder = folder_with(&[PRODUCTS, SEARCH]);
    assert_eq!(suggest(&folder, "a.log")["snippets"], json!([]));
    folder.refuses("suggest a.log --format snippet", &["--platform"]);
    folder.refuses("suggest a.log --platform wix", &["Shopify, Next.js and WordPress"]);
    assert!(
        folder
            .run("suggest a.log --platform shopify --format snippet")
            .out
            .ends_with("\nUser-agent: *\nDisallow: /search\n")
    );

    let scripts: Vec<String> = (0..10).map(|number| format!("/_next/static/{number}.js")).collect();
    let folder = folder.with("b.log", log(&scripts.iter().map(|url| crawl(url)).collect::<Vec<_>>()));
    assert_eq!(
        suggest(&folder, "a.log b.log")["snippets"][0]["code"],
        "{\n  userAgent: [\"*\"],\n  disallow: [\"/search\"],\n},\n"
    );
}

#[test]
fn text_from_the_file_stays_text_in_the_code() {
    let folder = folder_with(&[PRODUCTS, SEARCH])
        .with("live.txt", "User-agent: *\nUser-agent: a'\\\"{{b}}\nDisallow: /admin/\n");
    for (platform, quoted) in [
        ("wordpress", r#"'User-agent: a\'\\"{{b}}',"#),
        ("nextjs", r#""a'\\\"{{b}}""#),
        ("shopify", "{{ '{' }}{{ '{' }}b}}"),
    ] {
        let code = folder.run(&format!("suggest a.log --baseline live.txt --platform {platform} --format snippet")).out;
        assert!(code.contains(quoted), "{code}");
    }
}

#[test]
fn code_that_cannot_do_all_of_the_draft_says_so() {
    let folder = Folder::new().with("live.txt", "# we use Shopify\nUser-agent: GPTBot\nAllow: /\n");
    let run = folder.run("suggest --baseline live.txt --block ai-training --format snippet");
    assert!(run.out.contains("User-agent: GPTBot\n") && run.err.contains("also remove the lines"), "{}", run.err);
}

#[test]
fn pasted_code_does_not_join_a_last_group_that_has_no_rule() {
    let generated = "User-agent: *\nCrawl-delay: 1\n";
    let folder = Folder::new();
    let code = folder.run("suggest --block ai-training --platform shopify --format snippet").out;
    let cases = folder
        .with("served.txt", [generated, &code].concat())
        .json("test --robots served.txt --agent Googlebot --agent GPTBot /");
    assert_eq!(columns(&cases, "verdict"), json!([["allowed"], ["blocked"]]));
}

#[test]
fn a_crawler_that_a_managed_block_lets_in_is_not_said_to_be_shut_out() {
    let folder = Folder::new().with("live.txt", YOAST.replace("Sitemap", "User-agent: ClaudeBot\nAllow: /\nSitemap"));
    folder.refuses("suggest --baseline live.txt --block ai-training", &["ClaudeBot", "Yoast SEO's settings"]);
}
