//! How rules are written into the live file.

use proptest::prelude::*;
use robolog::{Catalogue, Inputs, Matcher, ReadOptions, Robots, SuggestOptions, Traffic, Verdict};

use super::sites::{LISTS, PRODUCTS, Part, SEARCH, Worth, log_of};
use super::{folder_with, new_rules, suggest, with_advice};
use crate::support::*;

const ACTIONS: Part =
    Part(15, Worth::Waste, |dice| format!("/{}/{}?add={}", dice.one_of("plant shop"), dice.plant(), dice.below(9000)));

#[test]
fn every_other_byte_stays_and_new_lines_end_as_the_old_do() {
    let live = b"\xef\xbb\xbf# caf\xe9\r\nUser-agent: *\r\nDisallow: /admin/ \r\n\r\nSitemap: https://shop.example/map";
    let folder = folder_with(&[PRODUCTS, SEARCH]).with("live.txt", live);
    suggest(&folder, "a.log");
    let draft = std::fs::read(folder.path("draft.txt")).unwrap();
    let mut lines: Vec<&[u8]> = draft.split_inclusive(|&byte| byte == b'\n').collect();
    let added: Vec<_> = lines.drain(3..5).map(String::from_utf8_lossy).collect();
    assert_eq!(lines.concat(), live);
    assert!(
        added[0].starts_with("# Site search, /search?q=...: ")
            && added[0].ends_with("no search visits, 1-20 Mar 2026\r\n")
    );
    assert_eq!(added[1], "Disallow: /search\r\n");
}

#[test]
fn rules_beat_the_allow_lines_that_are_there() {
    let folder = folder_with(&[PRODUCTS, LISTS, SEARCH, ACTIONS])
        .with("live.txt", "User-agent: *\nAllow: /plant/\nAllow: /search\n");
    suggest(&folder, "a.log");
    assert_eq!(new_rules(&folder), ["Disallow: /*?add=", "Disallow: /plant/*?add=", "Disallow: /search*"]);
}

#[test]
fn one_padded_rule_beats_several_allow_lines() {
    let live = "User-agent: *\nAllow: /search?q=\nAllow: /search?q=*1\n";
    let folder = folder_with(&[PRODUCTS, SEARCH]).with("live.txt", live);
    suggest(&folder, "a.log");
    assert_eq!(new_rules(&folder), ["Disallow: /search******"]);
}

#[test]
fn a_rule_that_the_proof_refutes_becomes_a_comment() {
    // To beat the first line, the rule must be longer than the Allow that would save the popular search.
    let popular = Part(1, Worth::Earns(2), |_| "/search?q=a+b".into());
    let folder =
        folder_with(&[PRODUCTS, SEARCH, popular]).with("live.txt", "User-agent: *\nAllow: /search?q=*********\n");
    let suggestions = suggest(&folder, "a.log");
    assert_eq!(new_rules(&folder), [""; 0]);
    assert!(with_advice(&suggestions, "your-call", "reason").to_string().contains("they did harm"));
}

#[test]
fn with_an_agent_only_its_group_gets_the_rules() {
    let live = "User-agent: Googlebot\nDisallow: /a\n\nUser-agent: *\nDisallow: /a\n";
    let folder = folder_with(&[PRODUCTS, SEARCH]).with("live.txt", live);
    suggest(&folder, "a.log --agent Googlebot");
    assert!(folder.text("draft.txt").ends_with("Disallow: /search\n\nUser-agent: *\nDisallow: /a\n"));
}

/// Lines that files are made of, many of them in the way.
const LINES: [&str; 16] = [
    "User-agent: *",
    "User-agent: Googlebot",
    "User-agent: bingbot",
    "User-agent: Yandex",
    "User-agent: AdsBot-Google",
    "Disallow:",
    "Disallow: /admin/",
    "Disallow: /*q=ir",
    "Allow: /",
    "Allow: /plant/",
    "Allow: /search?q=",
    "Allow: /*?*add=",
    "Crawl-delay: 2",
    "Sitemap: https://shop.example/map.xml",
    "# a comment",
    "",
];

#[test]
fn in_any_file_the_waste_is_blocked_for_all_search_crawlers_and_nothing_else_changes() {
    let catalogue = Catalogue::builtin();
    let popular = Part(1, Worth::Earns(2), |_| "/search?q=ferns".into());
    let mut inputs = Inputs::default();
    inputs.add_bytes("a.log", log_of(&[PRODUCTS, LISTS, SEARCH, ACTIONS, popular], 3200));
    let traffic = Traffic::read(&inputs, &catalogue, &ReadOptions::default()).unwrap();
    let files = (
        prop::collection::vec(prop::sample::select(&LINES[..]), 0..9),
        prop::sample::select(&["\n", "\r\n", "\r"][..]),
    );
    proptest!(cases(60), |((lines, ending) in files)| {
        let live = Robots::parse("live", lines.join(ending).as_bytes());
        let draft = robolog::suggest(Some(&traffic), Some(&live), &catalogue, &SuggestOptions::default()).unwrap().draft;
        let changes = robolog::diff(&live, &draft, &catalogue).changes;
        prop_assert!(changes.iter().all(|change| change.verdict == Verdict::Blocked));
        let text = String::from_utf8_lossy(draft.bytes());
        let mut rest = text.split(['\r', '\n']);
        prop_assert!(lines.iter().filter(|line| !line.is_empty()).all(|line| rest.any(|other| other == *line)));
        for name in ["Googlebot", "bingbot", "YandexBot", "DuckDuckBot"] {
            let [old, new] = [&live, &draft].map(|file| Matcher::new(file, catalogue.get(name).unwrap()));
            for url in ["/search?q=moss+1", "/plant/rose?add=1", "/shop/rose?add=1"] {
                // No rule can beat these for Yandex, which does not count the stars that make a rule longer.
                let is_unbeatable = |rule: &robolog::Rule| name == "YandexBot" && rule.pattern.ends_with('=');
                let rule = new.decide(url);
                prop_assert!(rule.is_some_and(|rule| !rule.allow || is_unbeatable(rule)), "{} {}\n{}", name, url, text);
            }
            for url in ["/", "/admin/", "/plant/rose", "/search?q=ferns"] {
                prop_assert_eq!(Verdict::of(new.decide(url)), Verdict::of(old.decide(url)), "{} {}\n{}", name, url, text);
            }
        }
    });
}

#[test]
fn text_from_the_input_cannot_start_a_line_of_the_draft() {
    let rows: String = (0..50).map(|number| format!("/search?q={number},9\n")).collect();
    let folder = folder_with(&[PRODUCTS]).with("a.csv", format!("URL,\"Hits\nDisallow: /x\"\n{rows}"));
    suggest(&folder, "a.csv --weight 'Hits\nDisallow: /x'");
    assert!(folder.text("draft.txt").contains("# Disallow: /search") && new_rules(&folder).is_empty());
}
