//! Tests `diff` and `redundant-rule` against brute force.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use proptest::prelude::*;
use robolog::{Catalogue, Code, Matcher, Robots, Verdict};
use serde_json::json;

use crate::matching::{for_everyone, rules};
use crate::support::*;

const PARTS: &[&str] = &["a", "b", "/", "*", "*", "ab"];

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(Catalogue::builtin);
/// One crawler for each way to rank rules.
const CRAWLERS: [&str; 2] = ["Googlebot", "YandexBot"];
/// Every path of up to five letters, where `z` stands for any that no rule has.
static PATHS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let longer = |paths: &Vec<String>| {
        Some(paths.iter().flat_map(|path| "ab/z".chars().map(move |letter| format!("{path}{letter}"))).collect())
    };
    std::iter::successors(Some(vec!["/".to_string()]), longer).take(6).flatten().collect()
});

/// Returns the verdict and the deciding line for each path.
fn judge<'p>(
    robots: &Robots,
    crawler: &str,
    paths: impl IntoIterator<Item = &'p String>,
) -> Vec<(Verdict, Option<u32>)> {
    let matcher = Matcher::new(robots, &CATALOGUE.resolve(crawler));
    paths
        .into_iter()
        .map(|path| matcher.decide(path))
        .map(|rule| (Verdict::of(rule), rule.map(|rule| rule.line)))
        .collect()
}

proptest! {
    #![proptest_config(cases(120))]

    #[test]
    fn diff_finds_every_pair_of_lines_and_each_example_shows_its_pair(
        kept in rules(PARTS, 4),
        removed in rules(PARTS, 2),
        added in rules(PARTS, 2),
    ) {
        let old = for_everyone(&[kept.clone(), removed].concat());
        let new = for_everyone(&[added, kept].concat());
        let diff = robolog::diff(&old, &new, &CATALOGUE);
        prop_assert_eq!(diff.equivalent, Some(diff.changes.is_empty()));
        for change in &diff.changes {
            let [was, now] = [&old, &new].map(|file| judge(file, &change.crawler, &change.example)[0]);
            let claimed = (change.baseline_line, (change.verdict, change.line));
            prop_assert!(was.0 != now.0 && (was.1, now) == claimed, "{change:?}");
        }
        for crawler in CRAWLERS {
            let own = diff.changes.iter().filter(|change| diff.audiences[change.audience].contains(&crawler.into()));
            let proven: BTreeSet<_> = own.map(|change| (change.baseline_line, change.line)).collect();
            let [before, after] = [&old, &new].map(|file| judge(file, crawler, &*PATHS));
            for ((was, now), path) in before.into_iter().zip(after).zip(&*PATHS) {
                prop_assert!(was.0 == now.0 || proven.contains(&(was.1, now.1)), "{crawler} {path}");
            }
        }
    }

    #[test]
    fn redundant_rules_can_go_singly_and_together_and_none_is_missed(rules in rules(PARTS, 6)) {
        let robots = for_everyone(&rules);
        let findings = robolog::lint(std::slice::from_ref(&robots), &CATALOGUE, &[]);
        let redundant = findings.iter().filter(|finding| finding.code == Code::RedundantRule);
        let lines: Vec<u32> = redundant.filter_map(|finding| finding.line).collect();
        let without = |lines: &[u32]| {
            let kept = (2..).zip(&rules).filter(|(line, _)| !lines.contains(line));
            for_everyone(&kept.map(|(_, rule)| rule.clone()).collect::<Vec<_>>())
        };
        let verdicts = |robots: &Robots| -> Vec<Verdict> {
            CRAWLERS.iter().flat_map(|crawler| judge(robots, crawler, &*PATHS)).map(|judged| judged.0).collect()
        };
        let original = verdicts(&robots);
        prop_assert!(lines.len() < rules.len().max(1));
        for deleted in lines.chunks(1).chain([&lines[..]]) {
            prop_assert!(verdicts(&without(deleted)) == original, "{deleted:?}");
        }
        for deleted in lines.chunks(1).chain([&lines[..]]) {
            prop_assert!(first_match_verdicts(&without(deleted)) == first_match_verdicts(&robots), "{deleted:?}");
        }
        // An overruled rule stays, and so may one that only just overlaps with a rule of the other verdict.
        let has_one_verdict = robots.rules().iter().all(|rule| rule.allow == robots.rules()[0].allow);
        if lines.is_empty() && rules.len() > 1 && has_one_verdict {
            let matters = |line| {
                let rest = without(&[line]);
                robolog::diff(&robots, &rest, &CATALOGUE).equivalent == Some(false)
                    || first_match_verdicts(&rest) != first_match_verdicts(&robots)
            };
            prop_assert!((2..).take(rules.len()).all(matters));
        }
    }
}

/// Returns the paths that are blocked for a reader that obeys the first literal prefix.
fn first_match_verdicts(robots: &Robots) -> BTreeSet<String> {
    let literal = || robots.rules().iter().filter(|rule| !rule.pattern.contains('*') && !rule.pattern.ends_with('$'));
    let is_blocked =
        |path: &&String| literal().find(|rule| path.starts_with(&rule.pattern)).is_some_and(|rule| !rule.allow);
    PATHS.iter().filter(is_blocked).cloned().collect()
}

fn diff(old: &str, new: &str) -> robolog::Diff {
    robolog::diff(&for_everyone(&[old.into()]), &for_everyone(&[new.into()]), &CATALOGUE)
}

#[test]
fn changes_that_a_simple_search_misses_are_found() {
    for (old, new, example) in [
        ("Allow: /a$", "Allow: /a$\nDisallow: /a", "/ax"),
        ("Allow: /d/index.html\nDisallow: /d/$", "Disallow: /d/$", "/d/"),
        ("Disallow: /a*\nAllow: /a*a$", "Disallow: /a*\nAllow: /a*a$\nAllow: /*a$", "/a"),
    ] {
        assert_eq!(
            diff(old, new).changes.iter().map(|change| change.example.as_deref()).collect::<Vec<_>>(),
            [Some(example)],
            "{new}"
        );
    }
}

#[test]
fn a_tidied_file_is_equivalent() {
    let untidy =
        "Disallow: /a/b\nDisallow: /a*\nDisallow: /robots.txt$\nDisallow: /x y\nDisallow: nowhere\nAllow: /open";
    assert_eq!(diff(untidy, "Disallow: /a").equivalent, Some(true));
}

#[test]
fn past_its_bound_the_search_is_undecided_and_never_claims_equivalence() {
    let letters = "*a*b*c*d*e*f*g*h*i*j*k*l*m*n";
    let capitals = "*A*B*C*D*E*F*G*H*I*J*K*L*M";
    let old = format!("Disallow: /{capitals}\nAllow: /*a*b{}\nAllow: /*n{}", "*".repeat(40), "*".repeat(40));
    let folder = Folder::new()
        .with("old.txt", format!("User-agent: Googlebot\n{old}"))
        .with("more.txt", format!("User-agent: Googlebot\n{old}\nAllow: /*a*b*n*N"));
    assert_eq!(folder.run("diff old.txt more.txt").status, 0);
    // Both patterns win somewhere, and a third rule wins on every one of their millions of merges.
    let hard = format!("Disallow: /{capitals}\nAllow: /*A*a{0}\nAllow: /*a*A{0}", "*".repeat(40));
    let for_google = |rules: &str| Robots::parse("test", format!("User-agent: Googlebot\n{rules}").as_bytes());
    let found = robolog::diff(&for_google(&hard), &for_google(&format!("{hard}\nAllow: /{letters}")), &CATALOGUE);
    assert_eq!((found.equivalent, found.undecided.len()), (None, 1));
}

#[test]
fn a_new_group_is_named_as_the_cause_and_its_crawlers_share_the_change() {
    let folder = Folder::new()
        .with("own.txt", "User-agent: *\nDisallow: /basket\n\nUser-agent: Googlebot\nDisallow:\n")
        .with("old.txt", "User-agent: *\nDisallow: /basket\n");
    let diff = folder.json("diff old.txt own.txt");
    assert_eq!(
        columns(&diff["changes"], "crawler verdict baseline_line example cause"),
        json!([["Googlebot", "allowed", 2, "/basket", "group"]])
    );
    assert!(diff["audiences"][0].as_array().unwrap().contains(&json!("Applebot")));
    assert_eq!(["diff old.txt own.txt", "diff old.txt old.txt"].map(|command| folder.run(command).status), [1, 0]);
}
