//! Tests of how reports are laid out, on the screen and in the files that people pass on.

use serde_json::Value;

use crate::support::*;

#[test]
fn each_csv_file_is_its_json_table() {
    let folder = Folder::new().with("a.log", shop_log(2000));
    folder.run(&format!("replay a.log {BOTH} --out out"));
    let report: Value = serde_json::from_str(&folder.text("out/report.json")).unwrap();
    for name in ["rules", "crawlers", "patterns", "findings"] {
        let (text, rows) = (folder.text(&format!("out/{name}.csv")), report[name].as_array().unwrap());
        let header = rows[0].as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(",");
        assert!(text.starts_with(&format!("\u{feff}{header}\r\n")) && table(&text).len() == rows.len(), "{name}");
    }
    let changed: u64 =
        table(&folder.text("out/urls.csv")).iter().map(|row| row["requests"].parse::<u64>().unwrap()).sum();
    assert_eq!(report["totals"]["newly_blocked"], changed);
    for (format, file) in [("html", "report.html"), ("markdown", "summary.md"), ("json", "report.json")] {
        assert!(
            folder.run(&format!("replay a.log {BOTH} --format {format}")).out == folder.text(&format!("out/{file}")),
            "{format}"
        );
    }
}

#[test]
fn commas_and_quotes_stay_inside_their_cells_of_urls_csv() {
    let long = format!("/a,{}", "x".repeat(40_000));
    let list = ["/a", "/a,b", "/a\"b\"", "/a\",", &long].map(|path| format!("https://shop.example{path}\n"));
    let folder =
        Folder::new().with("new.txt", "User-agent: *\nDisallow: /a\nDisallow: /a\",").with("list", list.concat());
    folder.run("replay list --input-format urls --robots shop.example=new.txt --out out");
    let rows = table(&folder.text("out/urls.csv"));
    let cut = format!("{}…", &long[..32_000]);
    assert_eq!(rows.iter().map(|row| &row["url"]).collect::<Vec<_>>(), ["/a", "/a\",", "/a\"b\"", "/a,b", &cut]);
    assert_eq!([&rows[1]["host"], &rows[1]["rule"], &rows[1]["line"]], ["shop.example", "Disallow: /a\",", "3"]);
}

#[test]
fn a_strangers_text_stays_text_everywhere() {
    let draft = "User-agent: *\nDisallow: /s\nDisallow: /<b>|[x](//evil.example)@all\n=cmd|x\n\x1b[2J\u{9b}\nUser-agent: -2+3\nDisallow: +x";
    let hits = [
        crawl("/s?=1+1=2&@SUM(A1)=3&<b>=4"),
        crawl("/<b>|[x](//evil.example)@all"),
        Hit { agent: "<b>bot\x1b[2J", ..crawl("/") },
    ];
    let folder = Folder::new().with("new.txt", draft).with("=a.log", log(&hits));
    let replay = format!("replay =a.log {BOTH} --out out --verdicts out/verdicts.csv");
    for command in [&replay, "lint new.txt", "diff live.txt new.txt", "test --robots new.txt /\x1b[2J"] {
        for format in ["text", "json", "csv"] {
            let run = folder.run(&format!("{command} --format {format}"));
            assert!(run.status < 2 && !(run.out + &run.err).contains(['\x1b', '\u{9b}']), "{command} {format}");
        }
    }
    for name in folder.list("out").iter().filter(|name| name.ends_with(".csv")) {
        let rows = table(&folder.text(&format!("out/{name}")));
        assert!(rows.iter().flat_map(|row| row.values()).all(|cell| !cell.starts_with(['=', '+', '-', '@'])), "{name}");
    }
    let (page, comment) = (folder.text("out/report.html"), folder.text("out/summary.md"));
    assert!(page.contains("/&#60;b&#62;|") && !page.contains("/<b>|"));
    assert!(comment.contains(r"/&lt;b&gt;\|\[x\](//evil.example)@&#8203;all") && !comment.contains("<b>"), "{comment}");
}

#[test]
fn no_report_holds_a_visitors_address_or_query_values() {
    let hits =
        [crawl("/"), visit("/account/reset?mail=jo-secret", "-"), visit("/s?q=jo-secret", "https://www.google.com/")];
    let folder = Folder::new().with("a.log", log(&hits));
    for flags in ["", "--all-traffic"] {
        let summary = folder.run(&format!("replay a.log {BOTH} --out out {flags}")).out;
        let all = folder.list("out").iter().fold(summary, |all, name| all + &folder.text(&format!("out/{name}")));
        assert!(all.contains("/account/reset?mail=*") && !all.contains("jo-secret") && !all.contains("203.0.113.77"));
    }
}

#[test]
fn outputs_stay_small_however_much_is_wrong() {
    let path = |number: u32| format!("/{number}/{}", "<".repeat(150));
    let draft: String = (0..1200)
        .map(|number| format!("User-agent: Bot{number}x\nUser-agent: *\nDisallow: {}\nNoindex: /\n", path(number)))
        .collect();
    let paths: Vec<_> = (0..1200).map(path).collect();
    let hits: Vec<_> = paths.iter().flat_map(|path| [crawl(path), visit(path, "https://www.bing.com/")]).collect();
    let folder = Folder::new().with("new.txt", draft).with("a.log", log(&hits) + &shop_log(500));
    let summary = folder.run(&format!("replay a.log {BOTH} --out out --fail-on error")).out;
    assert!(summary.lines().count() <= 70 && summary.lines().all(|line| line.chars().count() <= 120), "{summary}");
    assert!(folder.text("out/summary.md").len() < 10_000 && folder.text("out/report.html").len() < 2_000_000);
    assert!(folder.text("out/report.html").contains("with little to show. rules.csv has every rule"));
}

#[test]
fn the_search_of_a_page_owns_up_to_the_urls_that_the_report_has_cut() {
    let hits = ["/a/1", "/a/2", "/a/3"].map(|path| visit(path, GOOGLE));
    let folder = site("Disallow: /a", "Disallow: /a", &[&hits[..], &[crawl("/")]].concat());
    let page = folder.run(&format!("replay a.log {BOTH} --format html --max-urls 1")).out;
    assert!(page.contains("at risk, this page has no room for 2 rows") && !page.contains("has them in at-risk.csv"));
}

#[test]
fn the_page_starts_a_finding_with_a_capital_unless_it_starts_with_a_name() {
    let draft = "User-agent: *\nDisallow: /a\nUser-agent: the bot\nDisallow: /b\nnonsense";
    let folder = Folder::new().with("new.txt", draft).with("urls.txt", "/\n");
    let page = folder.run("replay urls.txt --robots new.txt --format html").out;
    assert!(page.contains("</span> This line is no instruction") && page.contains("</span> the bot reads this group"));
}

#[test]
fn no_page_shows_the_senders_folders() {
    let cut_short = gzip(shop_log(300));
    let folder = Folder::new()
        .with("private/live/robots.txt", project_file("samples/live.txt"))
        .with("private/new/robots.txt", project_file("samples/new.txt"))
        .with("private/a.log", shop_log(500) + &"nonsense\n".repeat(600))
        .with("private/b.log", shop_log(500))
        .with("private/c.gz", &cut_short[..cut_short.len() - 4]);
    let top = folder.path("private").display().to_string();
    let given = format!("'{top}/a.log' '{top}/b.log' '{top}/c.gz' --baseline '{top}/live/robots.txt' --format html");
    let draft = format!("--robots '{top}/new/robots.txt'");
    for command in [format!("replay {draft}"), format!("followup {draft} --shipped 2026-03-09"), "suggest".into()] {
        let page = folder.run(&format!("{command} {given}")).out;
        assert!(page.contains("c.gz") && !page.to_lowercase().contains("private/"), "{command}");
    }
    let page = folder.run(&format!("replay {draft} {given}")).out;
    assert!(page.contains("<title>Do not ship: new/robots.txt · a.log and 2 more · 2–15 Mar 2026</title>"));
}

#[test]
fn the_page_says_why_its_two_totals_of_requests_differ() {
    let folder = site("", "Disallow: /a", &[crawl("/a"), crawl("/"), Hit { agent: "Google-Safety", ..crawl("/a") }])
        .with("urls.txt", "/a\n/\n");
    let page = folder.run(&format!("replay a.log {BOTH} --format html")).out;
    assert!(
        page.contains("3 crawler requests judged")
            && page.contains("50% of 2 requests, which leaves out 1 request by crawlers")
    );
    let page = folder.run(&format!("replay urls.txt {BOTH} --agent Googlebot --agent bingbot --format html")).out;
    assert!(page.contains("50% of 4 URLs, counted once for each of Googlebot and bingbot"));
}

#[test]
fn the_page_of_a_list_has_no_empty_card_and_names_visits_only_as_what_it_cannot_show() {
    let folder = Folder::new().with("urls.txt", project_file("samples/urls.txt"));
    let page = folder.run("replay urls.txt --robots new.txt --format html").out;
    let main = page.split("<main>").nth(1).unwrap().split("</main>").next().unwrap();
    assert!(main.matches("class=\"card\"").count() == 1 && !main.contains("Unknown"));
    let unchecked =
        regex::Regex::new("Not checked: [^<]*|<td>[^<]*visits</td>|cannot show whether the draft costs visits")
            .unwrap();
    assert!(!unchecked.replace_all(main, "").contains("visit"), "{main}");
}

#[test]
fn only_the_terminal_names_flags() {
    let folder = Folder::new().with("a.log", shop_log(2000));
    for (command, out, pointer) in [
        ("replay a.log --robots new.txt --ignore near-miss".into(), "replay", "were given; see --protect)"),
        ("suggest a.log".into(), "suggest", "your sitemap (see --protect)"),
        (format!("followup a.log {BOTH} --shipped 2026-03-09"), "followup", "report.html (--out)"),
        ("followup a.log --until 2026-03-09".into(), "weekly", "report.html (--out)"),
    ] {
        let screen = folder.run(&format!("{command} --out {out}")).out;
        assert!(screen.split_whitespace().collect::<Vec<_>>().join(" ").contains(pointer), "{screen}");
        for name in folder.list(out) {
            let text = folder.text(&format!("{out}/{name}"));
            assert!(["--out", "--ignore", "--protect", "--verify"].iter().all(|flag| !text.contains(flag)), "{name}");
        }
    }
}

#[test]
fn suggestions_open_with_a_decision_only_if_they_add_a_rule() {
    let hits = [crawl("/"), visit("/", GOOGLE)];
    let folder = Folder::new().with("a.log", log_on("a.example", &hits) + &log_on("b.example", &hits));
    let shown = |flags: &str| folder.run(&format!("suggest a.log --baseline live.txt {flags}")).out;
    let label = "Check before shipping";
    for format in ["text", "html"] {
        let with_rules = shown(&format!("--block ai-training --format {format}"));
        let without = shown(&format!("--format {format}"));
        assert!(with_rules.matches(label).count() >= 3 && with_rules.contains("Not checked: "), "{with_rules}");
        assert!(without.contains("a.example") && without.contains("b.example"), "{without}");
        for words in [label, "Nothing to ship", "Not checked", "Each host"] {
            assert!(!without.contains(words), "{format}: {words}");
        }
    }
}

#[test]
fn suggestions_blame_the_live_file_only_for_its_own_harm() {
    let hits = [crawl("/sale/a"), visit("/sale/a", GOOGLE), visit("/tea", "https://chatgpt.com/")];
    let folder = site("Disallow: /sale/", "", &hits);
    let screen = folder.run("suggest a.log --baseline live.txt --block ai-search").out;
    assert!(screen.contains("The live file's `Disallow: /sale/` already blocks 1 page"), "{screen}");
    assert!(screen.contains("The draft's `Disallow: /`: blocks 1 page"), "{screen}");
}

#[test]
fn inspect_names_the_flags_for_its_errors_and_warnings() {
    let folder = Folder::new().with("letter.txt", "one two three\n").with("a.csv", b"Address,Title\n/s,caf\xe9\n");
    let shown = folder.run("inspect letter.txt a.csv").out;
    assert!(shown.contains("(see --log-format, --field, --input-format, `robolog inspect`)"), "{shown}");
    assert!(shown.contains("(see --encoding)"), "{shown}");
    assert!(!folder.run("inspect letter.txt a.csv --format json").out.contains("--"));
}

#[test]
fn a_new_group_that_holds_only_comments_is_no_change() {
    let suggestions = Folder::new().with("urls.txt", project_file("samples/urls.txt")).json("suggest urls.txt");
    assert_eq!([&suggestions["added_lines"][0]["text"], &suggestions["decision"]], ["User-agent: *", "no-change"]);
}
