//! Tests the findings of `lint`. The examples of docs/findings.md are run in `docs`.

use serde_json::{Value, json};

use crate::support::*;

fn lint(file: impl AsRef<[u8]>) -> Value {
    Folder::new().with("robots.txt", file).json("lint robots.txt")
}

#[test]
fn ordinary_files_have_no_findings() {
    for file in [
        "",
        "User-agent: *\nDisallow: /wp-admin/\nAllow: /wp-admin/admin-ajax.php\nDisallow: *.pdf$\nDisallow: /*.json$\nDisallow: /my/",
        "User-agent: *\nDisallow: /*?p=\nDisallow: /*&p=\n\nUser-agent: GPTBot\n\nUser-agent: CCBot\nDisallow: /",
        "User-agent: *\nDisallow: /a\n\nUser-agent: Mediapartners-Google\nDisallow:",
        "User-agent: *\nDisallow: /assets/\nAllow: /assets/*.js\nAllow: /assets/*.css",
        "User-agent: *\nDisallow: /private-sale/\n\nUser-agent: Mediapartners-Google*\nDisallow:",
        "User-agent: Roverbot\nUser-agent: IAArchiver\nUser-agent: ia_archiver\nDisallow: /",
    ] {
        assert_eq!(lint(file)["findings"], json!([]), "{file}");
    }
}

#[test]
fn faults_in_the_bytes_are_found() {
    assert_eq!(findings(&lint("\u{feff}User-agent: *\nDisallow: /a"), "byte-order-mark"), json!([[null, "warning"]]));
    assert_eq!(
        columns(&lint(utf16("User-agent: *\nDisallow: /a"))["findings"], "code severity"),
        json!([["not-text", "error"]])
    );
    let large: String = (0..30_000).map(|number| format!("Disallow: /archive/{number:05}/\n")).collect();
    assert_eq!(
        columns(&lint(format!("User-agent: *\n{large}"))["findings"], "code line"),
        json!([["too-large", 19_693]])
    );
}

#[test]
fn shutting_a_crawler_out_is_as_grave_as_the_crawler_matters() {
    for (file, severity) in [
        ("User-agent: *\nDisallow: /\nAllow: /ads.txt", "error"),
        ("User-agent: bingbot\nDisallow: /*", "error"),
        ("User-agent: *\nDisallow: /\nUser-agent: Googlebot\nUser-agent: bingbot\nDisallow:", "warning"),
        ("User-agent: Baiduspider\nDisallow: /", "note"),
    ] {
        assert_eq!(findings(&lint(file), "blocks-everything"), json!([[2, severity]]), "{file}");
    }
    let joined = |rule| {
        findings(&lint(format!("User-agent: *\nCrawl-delay: 5\nUser-agent: GPTBot\nDisallow: {rule}")), "joined-groups")
    };
    assert_eq!([joined("/"), joined("/a")], [json!([[1, "error"]]), json!([[1, "warning"]])]);
}

#[test]
fn many_findings_of_one_kind_fold_into_one() {
    let report = lint(format!("User-agent: *\n{}", "Disallow: cart\n".repeat(500)));
    assert_eq!(columns(&report["findings"], "code line"), json!([["rule-without-slash", 2]]));
    assert_eq!(report["findings"][0]["other_lines"].as_array().unwrap().len(), 499);
}

#[test]
fn a_finding_is_shown_as_a_compiler_would_and_as_an_annotation() {
    let folder = Folder::new().with("robots.txt", "User-agent: *\nDisallow: größen/ # sizes\n");
    let expected = "warning[rule-without-slash]: every path starts with /, so this rule never matches\n --> robots.txt:2:11\n  |\n\
        2 | Disallow: größen/\n  |           ^^^^^^^\n  |\n  = help: write `Disallow: /größen/`\n\n1 warning\n";
    assert_eq!(folder.run("lint robots.txt").out, expected);
    assert!(
        folder
            .run("lint robots.txt --format github")
            .out
            .starts_with("::warning file=robots.txt,line=2,title=rule-without-slash::every")
    );
    assert_eq!(folder.run("lint robots.txt --ignore rule-without-slash").out, "No findings\n");
    folder.refuses("lint robots.txt --ignore rule-with-slash", &["rule-without-slash"]);
}

#[test]
fn the_files_of_several_hosts_are_compared() {
    let folder = Folder::new()
        .with("de.txt", "User-agent: *\nDisallow: /a\n")
        .with("fr.txt", "User-agent: *\nDisallow: /a\nDisallow: /b\n");
    assert_eq!(
        columns(&folder.json("lint de.txt fr.txt")["findings"], "code file line examples"),
        json!([["hosts-differ", "fr.txt", 3, ["/b"]]])
    );
}

#[test]
fn a_replay_keeps_the_severity_only_of_faults_that_are_new() {
    let folder = Folder::new().with("a.log", log(&[crawl("/")])).with("live.txt", "User-agent: *\nNoindex: /old\n");
    let folder = folder.with("new.txt", "# moved down\nUser-agent: *\nNoindex: /old\nNoindex: /new\n");
    assert_eq!(findings(&folder.replay("a.log"), "noindex"), json!([[4, "warning"], [3, "note"]]));
    assert!(folder.run("test --robots new.txt /").err.contains("new.txt:3: Google stopped obeying Noindex"));
}
