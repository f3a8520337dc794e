//! Tests the parser and the matcher against the published rules and against a plain reference.

use proptest::prelude::*;
use regex::Regex;
use robolog::{Catalogue, Crawler, Matcher, Robots, Rule, Verdict};
use serde_json::json;

use crate::support::*;

/// The rules as the documentation words them: a regular expression for each, and the best of all that match.
pub struct Reference(Vec<(Regex, usize, Rule)>);

impl Reference {
    pub fn new<'r>(rules: impl IntoIterator<Item = &'r Rule>) -> Self {
        let mut all = Vec::new();
        for rule in rules {
            let index = rule.pattern.rsplit_once('/').filter(|(_, name)| rule.allow && name.starts_with("index.htm"));
            for pattern in index.map(|(folder, _)| format!("{folder}/$")).into_iter().chain([rule.pattern.clone()]) {
                let (body, end) = pattern.strip_suffix('$').map_or((pattern.as_str(), ""), |body| (body, "$"));
                let source =
                    format!("(?-u)^{}{end}", body.split('*').map(regex::escape).collect::<Vec<_>>().join("[!-~]*"));
                all.push((Regex::new(&source).unwrap(), pattern.len(), rule.clone()));
            }
        }
        Self(all)
    }

    pub fn decide(&self, path: &str) -> Option<&Rule> {
        let matching =
            self.0.iter().filter(|(regex, ..)| regex.is_match(path) && path.split('?').next() != Some("/robots.txt"));
        matching
            .max_by_key(|(_, length, rule)| (*length, rule.allow, std::cmp::Reverse(rule.line)))
            .map(|found| &found.2)
    }
}

/// Generates up to `most` rules, each made of a few of `parts`.
pub fn rules(parts: &'static [&'static str], most: usize) -> impl Strategy<Value = Vec<String>> {
    let rule = (any::<bool>(), 0..8, prop::collection::vec(prop::sample::select(parts), 0..5), 0..4);
    let write = |(allow, start, parts, end): (bool, i32, Vec<&str>, i32)| {
        format!(
            "{}: {}{}{}\n",
            if allow { "Allow" } else { "Disallow" },
            if start == 0 { "*" } else { "/" },
            parts.concat(),
            if end == 0 { "$" } else { "" }
        )
    };
    prop::collection::vec(rule.prop_map(write), 0..=most)
}

pub fn for_everyone(rules: &[String]) -> Robots {
    Robots::parse("test", format!("User-agent: *\n{}", rules.concat()).as_bytes())
}

const PARTS: &[&str] =
    &["*", "*", "*", "a", "b", "ab", "ba", "aab", "/", "?", "$", "index.html", "a-literal-longer-than-a-block"];

/// Generates paths that are mostly short, and now and then long enough for the matcher's other ways of searching.
fn path() -> impl Strategy<Value = String> {
    let parts = prop::collection::vec(prop::sample::select(PARTS), 0..7);
    let times = prop::sample::select(&[1, 1, 1, 1, 1, 1, 30, 900][..]);
    (parts, times).prop_map(|(parts, times)| format!("/{}", parts.concat().repeat(times)))
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn the_matcher_agrees_with_the_reference(
        rules in rules(PARTS, 60),
        paths in prop::collection::vec(path(), 40),
    ) {
        let robots = for_everyone(&rules);
        let matcher = Matcher::new(&robots, &Crawler::named("any"));
        let reference = Reference::new(robots.rules());
        for path in paths {
            prop_assert_eq!(matcher.decide(&path), reference.decide(&path), "{}", path);
        }
    }
}

fn deciding_line(file: impl AsRef<[u8]>, agent: &str, url: &str) -> Option<u32> {
    static CATALOGUE: std::sync::LazyLock<Catalogue> = std::sync::LazyLock::new(Catalogue::builtin);
    Matcher::new(&Robots::parse("test", file.as_ref()), &CATALOGUE.resolve(agent)).decide(url).map(|rule| rule.line)
}

#[test]
fn thousands_of_wildcard_rules_each_find_their_own_url() {
    let rules: Vec<_> = (0..2000).map(|number| format!("Disallow: /*filter-number-{number}=\n")).collect();
    let robots = for_everyone(&rules);
    let matcher = Matcher::new(&robots, &Crawler::named("any"));
    assert!(
        (0..2000).all(|number| matcher.decide(&format!("/a?filter-number-{number}=1")).unwrap().line == number + 2)
    );
}

#[test]
fn the_patterns_in_googles_documentation_match_as_it_says() {
    for (pattern, matching, others) in [
        ("/$", "/", "/page"),
        (
            "/fish",
            "/fish /fish.html /fish/salmon.html /fishheads/yummy.html /fish.php?id=anything",
            "/Fish.asp /catfish /?id=fish",
        ),
        ("/fish*", "/fish /fishheads", "/desert/fish"),
        ("/fish/", "/fish/ /fish/?id=anything /fish/salmon.htm", "/fish /fish.html /animals/fish/"),
        ("/*.php", "/index.php /folder/filename.php?parameters /filename.php/", "/ /windows.PHP"),
        ("/*.php$", "/filename.php /folder/filename.php", "/filename.php?parameters /filename.php/ /filename.php5"),
        ("/fish*.php", "/fish.php /fishheads/catfish.php?parameters", "/Fish.PHP"),
    ] {
        let line = |url| deciding_line(format!("user-agent: *\ndisallow: {pattern}"), "Googlebot", url);
        assert!(
            matching.split(' ').all(|url| line(url) == Some(2)) && others.split(' ').all(|url| line(url).is_none()),
            "{pattern}"
        );
    }
}

#[test]
fn precedence_is_as_in_googles_documentation() {
    for (allow, disallow, url, line) in [
        ("/p", "/", "/page", 2),
        ("/folder", "/folder", "/folder/page", 2),
        ("/page", "/*.htm", "/page.htm", 3),
        ("/page", "/*.ph", "/page.php5", 2),
        ("/$", "/", "/", 2),
        ("/$", "/", "/page.htm", 3),
    ] {
        assert_eq!(
            deciding_line(format!("user-agent: *\nallow: {allow}\ndisallow: {disallow}"), "Googlebot", url),
            Some(line),
            "{url}"
        );
    }
}

#[test]
fn the_examples_of_rfc_9309_hold() {
    let file = "User-Agent: *\nDisallow: *.gif$\nDisallow: /example/\nAllow: /publications/\n\n\
        User-Agent: foobot\nDisallow:/\nAllow:/example/page.html\n\nUser-Agent: barbot\nUser-Agent: bazbot\n\
        Disallow: /example/page.html\n\nUser-Agent: quxbot\n";
    for (agent, url, line) in [
        ("other", "/a.gif", Some(2)),
        ("other", "/publications/a.gif", Some(4)),
        ("foobot", "/publications/", Some(7)),
        ("FooBot", "/example/page.html", Some(8)),
        ("bazbot", "/example/page.html", Some(12)),
        ("barbot", "/example/other", None),
        ("quxbot", "/example/", None),
    ] {
        assert_eq!(deciding_line(file, agent, url), line, "{agent} {url}");
    }
    for (pattern, url) in [("/foo/bar/ツ", "/foo/bar/%E3%83%84"), ("/foo/bar/%e3%83%84", "/foo/bar/ツ")] {
        assert_eq!(deciding_line(format!("User-agent: *\nDisallow: {pattern}"), "any", url), Some(2));
    }
}

#[test]
fn mistakes_are_read_as_google_reads_them() {
    for (file, line) in [
        (&b"\xef\xbbUser-agent: *\rDisallow: /a"[..], Some(2)),
        (b"useragent *\r\nDISALOW /a # why", Some(2)),
        (b"User-agent: * and others\nDisallowed: /a\0/b", Some(2)),
        (b"User-agent: *\nCrawl-delay: 1\n\nUser-agent: x\nDisallow: /a", Some(5)),
        (b"User-agent: *\nDisallow:\nUser-agent: x\nDisallow: /a", None),
        (b"Disallow: /a\nUser-agent: *", None),
        (b"User-agent: *\nDisallow /a /b", None),
        (b"User-agent: */1\nDisallow: /a", None),
        (&utf16("User-agent: *\nDisallow: /a"), None),
    ] {
        assert_eq!(deciding_line(file, "Googlebot", "/a"), line, "{}", file.escape_ascii());
    }
}

#[test]
fn a_crawler_reads_the_first_of_its_tokens_that_the_file_names() {
    let file = "User-agent: *\nDisallow: /\nUser-agent: googlebot/2.1\nDisallow: /\nUser-agent: MJ12bot\nDisallow: /\nUser-agent: bing\nDisallow: /";
    let lines = ["Googlebot-Image", "Applebot", GOOGLEBOT, "MJ12bot", "bingbot", "AdsBot-Google"]
        .map(|agent| deciding_line(file, agent, "/"));
    assert_eq!(lines, [Some(4), Some(4), Some(4), Some(6), Some(2), None]);
}

#[test]
fn only_the_first_500_kib_count_and_robots_txt_is_always_allowed() {
    let file = format!("User-agent: *\nDisallow: /r\n{}Disallow: /late", "#\n".repeat(256_000));
    assert_eq!(
        ["/late", "/robots.txt?x", "/robots.txt2"].map(|url| deciding_line(&file, "any", url)),
        [None, None, Some(2)]
    );
    assert_eq!(Verdict::of(None), Verdict::Allowed);
}

#[test]
fn test_says_which_group_and_why_the_rule_won() {
    let folder = Folder::new().with("r.txt", "User-agent: Googlebot\nDisallow: /a\nAllow: /a/b\nDisallow: /a/b\n");
    let cases = folder.json("test --robots r.txt --agent Applebot /a/b /a /z");
    assert_eq!(
        columns(&cases, "verdict line group beaten"),
        json!([
            ["allowed", 3, "Googlebot", [4, 2]],
            ["blocked", 2, "Googlebot", []],
            ["allowed", null, "Googlebot", []]
        ])
    );
    assert!(cases[0]["reason"].as_str().unwrap().starts_with("Allow wins a tie"));
    assert_eq!(cases[0]["group_reason"], "no group names Applebot, so it reads Googlebot (line 1)");
    assert_eq!(
        [&b"/z\r\n\r\n"[..], b"\xef\xbb\xbf/a\n", b""].map(|urls| folder.feed("test --robots r.txt", urls).status),
        [0, 1, 2]
    );
}

#[test]
fn test_reads_its_own_csv_back_as_expectations() {
    let folder = Folder::new();
    let expected =
        folder.run("test --robots live.txt --agent GPTBot --agent bingbot --format csv /basket /teas/a,b").out;
    let folder = folder
        .with("expected.csv", expected)
        .with("excel.csv", "\u{feff}URL;Verdict\r\n/basket;Blocked\r\n;\r\n")
        .with("bad.csv", "url,verdict\n/a,maybe\n");
    assert_eq!(folder.run("test --robots live.txt --expect expected.csv").out, "4 of 4 verdicts are as expected\n");
    assert_eq!(folder.run("test --robots new.txt --expect excel.csv").status, 0);
    let changed = folder.run("test --robots new.txt --expect expected.csv");
    assert!(
        changed.status == 1 && changed.out.starts_with("blocked  /teas/a,b  for GPTBot, EXPECTED allowed"),
        "{}",
        changed.out
    );
    folder.refuses("test --robots new.txt --expect bad.csv", &["bad.csv:2"]);
}
