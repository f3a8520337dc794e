//! Tests that `robolog lint --fix` tidies a file and keeps its meaning.

use proptest::prelude::*;
use robolog::{Catalogue, Code, Matcher, Robots, Verdict};

use crate::support::*;

const UNTIDY: &str = "\u{feff}# The shop\r
useragent: Googlebot\r
Dissalow /cart # no colon\r
Disallow: /cart/x # covered\r
\r
User-agent: a\r
Disallow: /\r
\r
# Too greedy\r
User-agent: b\r
Disallow: /\r
\r
User-agent: slow\r
Crawl-delay: 9\r
Disallow: /\r
Disallow /a:b\r
Sitemap https://shop.example/map.xml";

const TIDY: &str = "# The shop\r
User-agent: Googlebot\r
Disallow: /cart # no colon\r
# covered\r
\r
User-agent: a\r
# Too greedy\r
User-agent: b\r
Disallow: /\r
\r
User-agent: slow\r
Crawl-delay: 9\r
Disallow: /\r
Disallow /a:b\r
Sitemap: https://shop.example/map.xml";

#[test]
fn a_file_is_tidied_in_place_and_diff_only_looks() {
    let folder = Folder::new().with("a.txt", UNTIDY);
    let shown = folder.run("lint a.txt --diff").out;
    assert!(shown.contains("-useragent: Googlebot\n") && shown.contains("+User-agent: Googlebot\n"), "{shown}");
    assert_eq!(folder.text("a.txt"), UNTIDY);

    let said = folder.run("lint a.txt --fix").out;
    assert!(said.contains("3 keys mended, 1 identical group merged and 1 redundant rule deleted"), "{said}");
    assert_eq!(folder.text("a.txt"), TIDY);
    assert!(folder.run("lint a.txt --fix").out.ends_with("a.txt: nothing to fix\n"));
}

#[test]
fn what_cannot_be_written_again_whole_is_left_alone() {
    let large = "User-agent: *\n".to_string() + &"Disallow: /again\n".repeat(40_000);
    for content in [large.into_bytes(), utf16(UNTIDY), b"<html>useragent: *\nDissalow: /".into()] {
        let folder = Folder::new().with("a.txt", &content);
        assert!(folder.run("lint a.txt --fix").out.contains("a.txt: left alone: "));
        assert!(std::fs::read(folder.path("a.txt")).unwrap() == content);
    }
    Folder::new().refuses("lint - --fix", &["on disk", "--diff"]);
}

#[cfg(unix)]
#[test]
fn a_file_keeps_its_permissions_and_a_link_stays_a_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new().with("a.txt", UNTIDY);
    let set_mode = |mode| std::fs::set_permissions(folder.path("a.txt"), PermissionsExt::from_mode(mode)).unwrap();
    symlink("a.txt", folder.path("link.txt")).unwrap();
    set_mode(0o440);
    folder.refuses("lint link.txt --fix", &["read-only"]);
    set_mode(0o640);
    folder.run("lint link.txt --fix");
    assert!(folder.path("link.txt").is_symlink() && folder.text("a.txt") == TIDY);
    assert_eq!(folder.path("a.txt").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

const LINES: [&str; 16] = [
    "User-agent: *",
    "User-agent: a",
    "useragent b # one",
    "User-agent: c",
    "User-agent: Yandex",
    "User-agent: bingbot",
    "Disallow: /a",
    "Disalow: /ab # two",
    "Disallow: /*b",
    "Disallow:",
    "Allow /ab",
    "Allow: /",
    "Crawl-delay: 1",
    "Sitemap: https://shop.example/map.xml",
    "# three",
    "",
];

#[test]
fn any_file_keeps_its_verdicts_comments_and_sitemaps_and_is_done_in_one_go() {
    let catalogue = Catalogue::builtin();
    let verdicts = |file: &Robots| {
        let of = |name| {
            ["/", "/a", "/ab", "/b", "/acb"]
                .map(|url| Verdict::of(Matcher::new(file, &catalogue.resolve(name)).decide(url)))
        };
        ["a", "b", "c", "other", "YandexBot", "bingbot"].map(of)
    };
    let kept = |file: &Robots| {
        ["# one", "# two", "# three", "Sitemap"].map(|text| String::from_utf8_lossy(file.bytes()).matches(text).count())
    };
    proptest!(cases(400), |(lines in prop::collection::vec(prop::sample::select(&LINES[..]), 0..14))| {
        let file = Robots::parse("file", lines.join("\n").as_bytes());
        let fixed = robolog::fix(&file, &catalogue);
        prop_assert_eq!((verdicts(&fixed.robots), kept(&fixed.robots), fixed.unproven), (verdicts(&file), kept(&file), false));
        prop_assert!(!robolog::fix(&fixed.robots, &catalogue).is_changed());
        let mendable = [Code::RedundantRule, Code::MisspelledDirective, Code::MissingColon];
        prop_assert!(robolog::lint_fixed(&[fixed], &catalogue, &[]).iter().all(|left| !mendable.contains(&left.code)));
    });
}

#[test]
fn a_line_that_some_other_reader_may_need_stays() {
    for text in [
        // Google reads these keys as Disallow and Allow.
        "User-agent: *\nDisallowAITraining: /\nAllow: /\n",
        "User-agent: *\nDisallowAI: /\nAllowAI: /blog\n",
        "User-agent: *\nDisallow: /\nDisallowAITraining: /\n",
        "User-agent: a\nDisallow: /\n\nUser-agent: b\nDisallowAITraining: /\n",
        // Other crawlers skip such a line, and need the rules that it covers for Google.
        "User-agent: *\nDisallowAITraining: /\nDisallow: /admin\nDisallow: /basket\n",
        // Some know no wildcards, some obey the first rule that matches, and some read only their first group.
        "User-agent: *\nDisallow: /*print\nDisallow: /print/\n",
        "User-agent: *\nDisallow: /a\nAllow: /a\n",
        "User-agent: *\nDisallow: /a/b\nAllow: /\nDisallow: /a\n",
        "User-agent: a\nDisallow: /a/*b\nDisallow: /c\n\nUser-agent: a\nDisallow: /a\nDisallow: /d\n",
        "User-agent: a\nAllow: /a/b\nDisallow: /a\n\nUser-agent: b\nDisallow: /a\nAllow: /a/b\n",
        "User-agent: a\nDisallow: /a\n\nUser-agent: b\nDisallow: /b\n\nUser-agent: b\nDisallow: /a\n",
    ] {
        let fixed = robolog::fix(&Robots::parse("file", text.as_bytes()), &Catalogue::builtin());
        assert_eq!(String::from_utf8_lossy(fixed.robots.bytes()), text);
    }
}

#[test]
fn a_key_of_its_own_is_not_called_a_slip_and_an_overruled_rule_is_not_called_redundant() {
    let report = Folder::new().with("a.txt", "User-agent: *\nDisallowAITraining: /\nAllow: /\n").json("lint a.txt");
    assert_eq!(alarms(&report), ["misspelled-directive", "rule-cancelled"]);
    assert!(!finding(&report, "misspelled-directive")["fix"].as_str().unwrap().contains("write"));
}

#[test]
fn what_ignore_accepts_is_left_as_it_is() {
    let fixed = |flags: &str| {
        let text = "\u{feff}User-agent: a\nDisallow: /a\nDisallow: /a/b\nDisallow: /a/c\nDisalow: /d\nDisallow /e\n";
        let folder = Folder::new().with("a.txt", text);
        folder.run(&format!("lint a.txt --fix {flags}"));
        folder.text("a.txt")
    };
    assert_eq!(
        fixed("--ignore redundant-rule:/a/b --ignore misspelled-directive"),
        "User-agent: a\nDisallow: /a\nDisallow: /a/b\nDisalow: /d\nDisallow: /e\n"
    );
    assert_eq!(
        fixed("--ignore redundant-rule --ignore missing-colon --ignore byte-order-mark"),
        "\u{feff}User-agent: a\nDisallow: /a\nDisallow: /a/b\nDisallow: /a/c\nDisallow: /d\nDisallow /e\n"
    );
}

#[test]
fn a_key_is_left_to_the_user_where_mending_it_would_change_what_yandex_crawls() {
    let text = "User-agent: *\nDisalow: /a\n\nUser-agent: GPTBot\nDisalow: /b\n";
    let folder = Folder::new().with("a.txt", text);
    let report = folder.json("lint a.txt --fix");
    assert_eq!(folder.text("a.txt"), text.replace("Disalow: /b", "Disallow: /b"));
    assert_eq!(finding(&report, "readings-differ")["fix"], "write `Disallow: /a`");
}
