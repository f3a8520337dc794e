//! Tests that a draft is judged with the blocks that a service adds to it, and that nothing is written into those.

use regex::Regex;
use serde_json::json;

use crate::support::*;

pub const CLOUDFLARE: &str = "\
# As a condition of accessing this website, you agree to these signals.

# BEGIN Cloudflare Managed content
User-agent: *
Content-Signal: search=yes, ai-train=no
Allow: /

User-agent: GPTBot
Disallow: /

User-agent: CCBot
Disallow: /
# END Cloudflare Managed Content

";
pub const YOAST: &str =
    "\n# START YOAST BLOCK\nUser-agent: *\nDisallow:\nSitemap: https://shop.example/map.xml\n# END YOAST BLOCK\n";
const OWN: &str = "User-agent: *\nDisallow: /basket\n";

fn folder(live: &str, draft: &str) -> Folder {
    let hits = [crawl("/a"), by("GPTBot/1.2", "/a"), visit("/a", GOOGLE)];
    Folder::new().with("live.txt", live).with("new.txt", draft).with("a.log", log(&hits))
}

#[test]
fn an_unchanged_file_behind_a_block_is_no_change_and_the_report_says_with_what_it_was_judged() {
    for (live, name) in [
        ([CLOUDFLARE, OWN].concat(), "Cloudflare"),
        ([OWN, &YOAST.replace("Sitemap", "# Sitemap")].concat(), "Yoast SEO"),
    ] {
        for live in [live.clone(), live.replace('\n', "\r\n"), format!("\u{feff}{}", live.replace(" BLOCK", " block"))]
        {
            let folder = folder(&live, OWN);
            let report = folder.replay("a.log");
            assert_eq!(report["decision"], "no-change", "{live}");
            assert!(report["answer"].as_str().unwrap().contains(name));
            assert_eq!(findings(&report, "managed-block"), json!([[null, "note"]]));
            let diff = folder.run("diff live.txt new.txt");
            assert!(diff.status == 0 && diff.err.contains(name), "{}", diff.out);
        }
    }
}

#[test]
fn a_rule_that_the_block_cancels_is_found_on_the_drafts_own_line() {
    let folder = folder(&[CLOUDFLARE, OWN].concat(), "User-agent: *\nDisallow: /basket\nDisallow: /\n");
    assert!(folder.run("diff live.txt new.txt").err.contains("new.txt:3: Cloudflare adds Allow: /"));
    let report = folder.replay("a.log");
    assert_eq!(findings(&report, "rule-cancelled"), json!([[3, "warning"]]));
    assert!(finding(&report, "rule-cancelled")["fix"].as_str().unwrap().contains("Cloudflare's settings"));
    assert_eq!(report["totals"]["newly_blocked"], 0);
}

#[test]
fn a_last_group_with_no_rule_does_not_join_a_block_that_is_served_in_front() {
    let own = "User-agent: GPTBot\nCrawl-delay: 1\n";
    assert_eq!(folder(&[CLOUDFLARE, own].concat(), own).json("diff live.txt new.txt")["equivalent"], true);
}

#[test]
fn to_edit_a_copy_of_the_block_changes_nothing_and_is_a_warning() {
    let live = [CLOUDFLARE, OWN].concat();
    let report = folder(&live, &live.replace("User-agent: GPTBot\nDisallow: /\n", "")).replay("a.log");
    assert_eq!((alarms(&report), &report["totals"]["newly_allowed"]), (vec!["managed-block"], &json!(0)));
    assert_eq!(findings(&folder(&live, &live).replay("a.log"), "managed-block"), json!([]));
}

#[test]
fn a_block_with_no_end_or_one_that_the_owner_pasted_is_the_owners() {
    for live in [[CLOUDFLARE, OWN].concat().replace("# END", "#"), [OWN, CLOUDFLARE].concat()] {
        assert_eq!(folder(&live, OWN).replay("a.log")["totals"]["newly_allowed"], 1);
    }
}

#[test]
fn fix_and_lint_leave_a_block_alone() {
    let own = "User-agent: *\nDisallow: /a\nDisallow: /a/b\n\nUser-agent: Bytespider\nDisallow: /\n";
    let folder = folder(&[CLOUDFLARE, own].concat(), "");
    assert_eq!(folder.json("lint live.txt --fix")["findings"], json!([]));
    assert_eq!(folder.text("live.txt"), [CLOUDFLARE, &own.replace("Disallow: /a/b\n", "")].concat());
}

#[test]
fn the_page_does_not_show_the_block_as_removed() {
    let removed_lines = |live: String| {
        let page =
            folder(&live, &[OWN, "Disallow: /b\n"].concat()).run(&format!("replay a.log {BOTH} --format html")).out;
        Regex::new(r#"title="Line \d+ of the live file""#).unwrap().find_iter(&page).count()
    };
    assert_eq!(removed_lines([CLOUDFLARE, OWN].concat()), 0);
    assert!(removed_lines([CLOUDFLARE, OWN].concat().replace("# BEGIN", "#")) > 0);
}

#[test]
fn a_plugins_block_that_an_upload_would_lose_is_a_warning() {
    let report = folder(&[OWN, YOAST].concat(), OWN).replay("a.log");
    assert_eq!(alarms(&report), ["managed-block"]);
    assert!(finding(&report, "managed-block")["fix"].as_str().unwrap().contains("copy it into the draft"));
}
