//! Tests that each crawler reads a file as its own parser does, against a plain model of each parser.

use std::sync::LazyLock;

use proptest::prelude::*;
use regex::Regex;
use robolog::{Catalogue, Code, Matcher, Robots, Verdict};
use serde_json::json;

use crate::support::*;

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(Catalogue::builtin);

const CRAWLERS: [&str; 6] = ["Googlebot", "bingbot", "adidxbot", "YandexBot", "YandexImages", "YandexAdditional"];
const PATHS: [&str; 9] = ["/", "/a", "/ab", "/a/", "/a/b", "/a/index.html", "/a?b", "/b", "/b?"];
const LINES: &[&str] = &[
    "User-agent: *",
    "User-agent: *",
    "User-agent: * too",
    "User-agent: Googlebot",
    "User-agent: bingbot",
    "User-agent: adidxbot",
    "User-agent: Yandex",
    "user-agent: YandexB",
    "User-agent: YandexBot/3.0",
    "User-agent: Yandex too",
    "User-agent: YandexAdditionalBot",
    "Useragent: other",
    "User-agent other",
    "Disallow:",
    "Disallow: /",
    "Disallow: /*",
    "Disallow: *?",
    "Disallow: /a",
    "Disallow: /a/",
    "Disallow: /a$",
    "Disallow: /*b",
    "Disallow: a",
    "Disalow: /b",
    "Disallow /ab",
    "Allow:",
    "Allow: /",
    "Allow: /a",
    "Allow: /*b$",
    "Allow: /a/index.html",
    "Crawl-delay: 2",
    "Clean-param: ref",
    "Sitemap: https://shop.example/map.xml",
    "no directive here",
    "# a comment",
    "",
];

/// A run of `User-agent` lines and what follows it, as one parser sees them.
#[derive(Default)]
struct Record {
    names: Vec<String>,
    /// Whether each rule allows, and its pattern.
    rules: Vec<(bool, String)>,
    has_delay: bool,
}

/// Reads the lines one by one, as docs/matching.md words each parser.
fn records(lines: &[&str], crawler: &str) -> Vec<Record> {
    let is_yandex = crawler.starts_with("Yandex");
    let is_google = crawler == "Googlebot";
    let mut records: Vec<Record> = Vec::new();
    let mut in_names = false;
    for line in lines.iter().map(|line| line.split('#').next().unwrap().to_lowercase()) {
        let two_words = || line.split_once(' ').filter(|(_, value)| !is_yandex && !value.contains(' '));
        let Some((key, value)) = line.split_once(':').or_else(two_words) else {
            in_names &= !(is_yandex && line.is_empty());
            continue;
        };
        let value = value.trim().to_string();
        let key = match key {
            "useragent" if !is_yandex => "user-agent",
            "disalow" if !is_yandex => "disallow",
            other => other,
        };
        if key == "user-agent" && !in_names {
            records.push(Record::default());
        }
        in_names = key == "user-agent" || (in_names && is_google && !key.ends_with("allow"));
        let Some(record) = records.last_mut() else { continue };
        match (key, value.as_str()) {
            ("user-agent", _) if is_yandex => record.names.push(value),
            ("user-agent", _) => record.names.push(value.split([' ', '/']).next().unwrap().into()),
            ("disallow", "") if is_yandex => record.rules.push((true, "/".into())),
            ("allow" | "disallow", pattern) if pattern.starts_with(['/', '*']) => {
                record.rules.push((key == "allow", value))
            }
            ("crawl-delay", _) => record.has_delay = true,
            _ => {}
        }
    }
    records
}

fn plain_verdict(lines: &[&str], crawler: &str, path: &str) -> Verdict {
    let records = records(lines, crawler);
    let naming =
        |name: &str| -> Vec<&Record> { records.iter().filter(|one| one.names.contains(&name.into())).collect() };
    let (full_name, shortest, reads_star) = match crawler {
        "YandexBot" => ("yandexbot/3.0", "yandex", true),
        "YandexImages" => ("yandeximages/3.0", "yandex", true),
        "YandexAdditional" => ("yandexadditionalbot", "yandexadditional", false),
        "adidxbot" => ("adidxbot", "adidxbot", false),
        "bingbot" => ("bingbot", "bingbot", true),
        _ => ("googlebot", "googlebot", true),
    };
    let is_yandex = crawler.starts_with("Yandex");
    let mut by_length = (shortest.len()..=full_name.len()).rev().map(|length| naming(&full_name[..length]));
    let own = by_length.find(|found| !found.is_empty());
    let own = own.filter(|found| !is_yandex || found.iter().any(|one| one.has_delay || !one.rules.is_empty()));
    let read = own.unwrap_or_else(|| if reads_star { naming("*") } else { Vec::new() });

    let mut rules: Vec<(bool, String)> = read.iter().flat_map(|record| record.rules.clone()).collect();
    if !is_yandex && rules.contains(&(true, "/a/index.html".into())) {
        rules.push((true, "/a/$".into()));
    }
    let matches = |pattern: &str| {
        let source = regex::escape(pattern).replace("\\*", ".*").replace("\\$", "$");
        Regex::new(&format!("^{source}")).unwrap().is_match(path)
    };
    let length = |pattern: &str| if is_yandex { pattern.replace(['*', '$'], "").len() } else { pattern.len() };
    let winner =
        rules.iter().filter(|(_, pattern)| matches(pattern)).max_by_key(|(allow, pattern)| (length(pattern), *allow));
    if winner.is_some_and(|(allow, _)| !allow) { Verdict::Blocked } else { Verdict::Allowed }
}

fn lines(most: usize) -> impl Strategy<Value = Vec<&'static str>> {
    prop::collection::vec(prop::sample::select(LINES), 0..most)
}

fn parsed(lines: &[&str]) -> Robots {
    Robots::parse("file", lines.join("\n").as_bytes())
}

fn verdict(file: &Robots, crawler: &str, path: &str) -> Verdict {
    Verdict::of(Matcher::new(file, &CATALOGUE.resolve(crawler)).decide(path))
}

proptest! {
    #![proptest_config(cases(400))]

    #[test]
    fn each_crawler_gets_the_verdicts_of_a_plain_model_of_its_parser(lines in lines(14)) {
        let file = parsed(&lines);
        for crawler in CRAWLERS {
            let matcher = Matcher::new(&file, &CATALOGUE.resolve(crawler));
            for path in PATHS {
                let plain = plain_verdict(&lines, crawler, path);
                prop_assert_eq!(Verdict::of(matcher.decide(path)), plain, "{} {}", crawler, path);
            }
        }
    }

    #[test]
    fn a_diff_misses_no_change_for_any_parser_and_each_example_holds(
        old in lines(10),
        added in lines(3),
        at in 0..10usize,
    ) {
        let (above, below) = old.split_at(at.min(old.len()));
        let [old, new] = [parsed(&old), parsed(&[above, &added, below].concat())];
        let diff = robolog::diff(&old, &new, &CATALOGUE);
        for crawler in CRAWLERS {
            let own = diff.changes.iter().filter(|change| diff.audiences[change.audience].contains(&crawler.into()));
            let [before, after] = [&old, &new].map(|file| Matcher::new(file, &CATALOGUE.resolve(crawler)));
            let differs = |path: &&str| Verdict::of(before.decide(path)) != Verdict::of(after.decide(path));
            prop_assert!(own.count() > 0 || !PATHS.iter().any(differs), "{}", crawler);
        }
        for change in &diff.changes {
            let [was, now] = [&old, &new].map(|file| verdict(file, &change.crawler, change.example.as_ref().unwrap()));
            prop_assert!(was != now && now == change.verdict, "{:?}", change);
        }
    }

    #[test]
    fn lint_is_never_silent_about_a_file_that_the_parsers_read_differently(lines in lines(9)) {
        let file = parsed(&lines);
        let differs = |name: &&str| {
            let own = CATALOGUE.resolve(name);
            let mut as_google = own.clone();
            as_google.parser = robolog::Parser::Google;
            let [own, as_google] = [&own, &as_google].map(|crawler| Matcher::new(&file, crawler));
            PATHS.iter().any(|path| Verdict::of(own.decide(path)) != Verdict::of(as_google.decide(path)))
        };
        let telling = [Code::ReadingsDiffer, Code::JoinedGroups, Code::MisspelledDirective, Code::MissingColon];
        let findings = robolog::lint(std::slice::from_ref(&file), &CATALOGUE, &[]);
        prop_assert!(!CRAWLERS.iter().any(differs) || findings.iter().any(|finding| telling.contains(&finding.code)));
    }
}

#[test]
fn a_line_that_is_read_differently_gets_a_spelling_that_all_read_alike() {
    for (file, line, advice, respelled) in [
        ("Yandex\n\nUser-agent: a\nDisallow: /", 1, "delete line 2", "Yandex\nUser-agent: a\nDisallow: /"),
        ("Yandex bot\nDisallow: /", 1, "`User-agent: Yandex`", "Yandex\nDisallow: /"),
        ("Yandex\nDisallow:\nDisallow: /", 2, "delete this line", "Yandex\nDisallow: /"),
        (
            "bingbot\nCrawl-delay: 1\nUser-agent: a\nDisallow: /",
            1,
            "empty `Disallow:` after line 2",
            "bingbot\nCrawl-delay: 1\nDisallow:\nUser-agent: a\nDisallow: /",
        ),
        (
            "Yandex\nAllow: /tea/\nDisallow: /*?p=*",
            3,
            "add `Disallow: /tea/*?p=`",
            "Yandex\nAllow: /tea/\nDisallow: /*?p=*\nDisallow: /tea/*?p=",
        ),
        (
            "Yandex\nAllow: /d/index.html\nDisallow: /d/",
            2,
            "add `Allow: /d/$`",
            "Yandex\nAllow: /d/index.html\nDisallow: /d/\nAllow: /d/$",
        ),
        ("Yandex\nAllow: /a\nDisallow: /a*", 3, "write `Allow: /a**`", "Yandex\nAllow: /a**\nDisallow: /a*"),
    ] {
        let lint = |text: &str| Folder::new().with("a.txt", format!("User-agent: {text}")).json("lint a.txt");
        let report = lint(file);
        let found = finding(&report, "readings-differ");
        assert!(found["line"] == line && found["fix"].as_str().unwrap().contains(advice), "{found}");
        assert_eq!(findings(&lint(respelled), "readings-differ"), json!([]), "{respelled}");
    }
}

#[test]
fn a_replay_weighs_harm_by_the_crawlers_own_reading() {
    let joined = |token| format!("Disallow:\nUser-agent: {token}\nCrawl-delay: 1\nUser-agent: MJ12bot\nDisallow: /");
    let hits = [crawl("/"), visit("/", "https://yandex.ru/"), visit("/", "https://www.bing.com/"), visit("/", GOOGLE)];
    for token in ["Yandex", "bingbot"] {
        assert_eq!(findings(&site("", &joined(token), &hits).replay("a.log"), "landings-blocked"), json!([]));
    }
    assert_eq!(site("", &joined("Googlebot"), &hits).replay("a.log")["decision"], "do-not-ship");

    // Only Yandex lets the `Disallow` win here.
    let report =
        site("", "Allow: /*a*b*\nDisallow: /tab", &[crawl("/"), visit("/tab", "https://yandex.ru/")]).replay("a.log");
    assert_eq!(findings(&report, "landings-blocked"), json!([[3, "error"]]));
}

#[test]
fn what_opens_to_yandex_alone_is_reported_and_what_opens_to_all_is_reported_once() {
    let opened = |draft| site("Disallow: /a*", draft, &[visit("/a", "-")]).replay("a.log")["opened"].clone();
    assert_eq!(columns(&opened("Disalow: /a*"), "crawler"), json!([["YandexBot"]]));
    assert_eq!(columns(&opened("Disallow: /b*"), "crawler"), json!([["Googlebot"]]));
}

#[test]
fn test_says_where_googles_parser_would_decide_otherwise() {
    let folder = Folder::new().with("a.txt", "User-agent: *\nDisallow:\nDisallow: /\n");
    let cases = folder.json("test --robots a.txt --agent Yandex --agent YandexAdditionalBot --agent adidxbot /a");
    assert_eq!(columns(&cases, "verdict line"), json!([["allowed", 2], ["allowed", null], ["allowed", null]]));
    assert!(cases[0]["reason"].as_str().unwrap().ends_with("for Google's parser the URL is blocked by line 3"));
}

#[test]
fn a_path_that_is_typed_without_its_slash_is_no_host() {
    let file = Robots::parse("", b"User-agent: *\nDisallow: /basket\nDisallow: /cart.php\nDisallow: /list.zip");
    for url in [
        "basket",
        "basket/a?b=1",
        " \"https://shop.example/basket\" ",
        "cart.php?a",
        "list.zip",
        "./basket",
        "basket.rss",
        "https:/shop.example/basket",
    ] {
        assert_eq!(verdict(&file, "Googlebot", url), Verdict::Blocked, "{url}");
    }
    for host in ["shop.example", "localhost:3000", "127.0.0.1", "http://intranet"] {
        assert_eq!(verdict(&file, "Googlebot", &format!("{host}/basket")), Verdict::Blocked, "{host}");
    }
    assert_eq!(verdict(&file, "Googlebot", "basket.example"), Verdict::Allowed);
}
