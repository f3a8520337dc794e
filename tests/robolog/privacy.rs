//! What only a visitor knew is written nowhere, and what is public stays whole.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const TOKEN: &str = "9f86d081884c7d659a2feaa0c55ad015";
/// None of these finds URLs by following links.
const PROVE_NOTHING: [&str; 9] = [
    BROWSER,
    "WhatsApp/2.23.20.0",
    "facebookexternalhit/1.1",
    "Mozilla/5.0 (compatible; ChatGPT-User/1.0)",
    "Mediapartners-Google",
    "Mozilla/5.0 BingPreview/1.0b",
    "Microsoft Office/16.0",
    "okhttp/4.12.0",
    "-",
];

/// The visits and the crawl of a small site, and much waste under `/share/`.
fn usual_log() -> String {
    let pages: Vec<String> = (0..40).map(|number| format!("/teas/green-tea-{number}")).collect();
    let waste: Vec<String> = (0..300).map(|number| format!("/share/{:032x}", u128::MAX / (number + 7))).collect();
    let crawls = pages.iter().chain(&pages).chain(&waste).map(|url| crawl(url));
    let visits = pages.iter().cycle().take(200).map(|url| visit(url, GOOGLE));
    log(&crawls.chain(visits).zip((2..20).cycle()).map(|(hit, day)| Hit { day, ..hit }).collect::<Vec<_>>())
}

/// A site whose draft blocks `/share/`, with the usual log after some more requests.
fn sharing(hits: &[Hit]) -> Folder {
    site("", "Disallow: /share/", &[]).with("a.log", log(hits) + &usual_log())
}

fn snapshot(folder: &Folder, flags: &str) -> String {
    unzipped(&folder.command(&format!("snapshot a.log --output - {flags}")).output().unwrap().stdout)
}

/// All that each command prints and writes, by the command or the file.
fn every_output(folder: &Folder) -> Vec<(String, String)> {
    let swapped = "--robots live.txt --baseline new.txt";
    let commands = [
        format!("replay a.log {BOTH} --verdicts out0/verdicts.csv"),
        format!("replay a.log {swapped}"),
        format!("replay a.log {BOTH} --all-traffic --verdicts out2/verdicts.csv"),
        "suggest a.log --baseline live.txt".into(),
        "suggest a.log --baseline live.txt --all-traffic".into(),
        "followup a.log".into(),
        format!("followup a.log {BOTH} --shipped 2026-03-10"),
        format!("followup a.log {swapped} --shipped 2026-03-05"),
    ];
    let mut outputs =
        vec![("snapshot".into(), snapshot(folder, "")), ("inspect".into(), folder.run("inspect a.log").out)];
    for (number, command) in commands.into_iter().enumerate() {
        let run = folder.run(&format!("{command} --out out{number}"));
        assert_eq!(run.status, 0, "{command}: {}", run.err);
        for file in folder.list(&format!("out{number}")) {
            outputs.push((format!("{command}: {file}"), folder.text(&format!("out{number}/{file}"))));
        }
        outputs.push((command, run.out + &run.err));
    }
    outputs
}

/// A secret, and a URL that holds it.
fn private_url() -> impl Strategy<Value = (String, String)> {
    let of_first = |letters: usize, lengths| {
        let alphabet = &b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_"[..letters];
        prop::collection::vec(prop::sample::select(alphabet), lengths)
            .prop_map(|bytes| String::from_utf8(bytes).unwrap())
    };
    let token = prop_oneof![of_first(16, 16..41), of_first(36, 24..33), of_first(62, 24..33), of_first(64, 32..44)];
    let with_token = prop::sample::select(
        &["/share/{}", "/{}/", "/share/invoice-{}.pdf", "/share/{}/photo.jpg", "/share/{}.js", "/share/a?{}=1"][..],
    );
    // These are secrets by their place alone.
    let with_word = prop::sample::select(
        &[
            "/share/{}@mail.example/invoice",
            "/share/{}%40mail.example",
            "/share/list;jsessionid={}",
            "/share/list?token={}&page=2",
            "/share/list?{}",
            "/share/resize?url=/{}.png",
        ][..],
    );
    prop_oneof![(token, with_token), ("zq[a-z]{8}", with_word)]
        .prop_map(|(secret, place)| (secret.clone(), place.replace("{}", &secret)))
}

#[test]
fn a_secret_in_a_visitors_request_is_in_no_default_output() {
    let referrers = prop::sample::select(&["-", GOOGLE, "https://chatgpt.com/", "https://shop.example/teas/"][..]);
    let request = (private_url(), prop::sample::select(&PROVE_NOTHING[..]), referrers, prop_oneof![Just(1), Just(40)]);
    proptest!(cases(12), |(requests in prop::collection::vec(request, 1..8))| {
        let pages: Vec<String> = requests.iter().map(|((_, url), ..)| format!("https://shop.example{url}")).collect();
        let mut hits = Vec::new();
        for (((_, url), agent, referrer, times), page) in requests.iter().zip(&pages) {
            for day in (0..*times).map(|number| 2 + number % 16) {
                hits.extend([Hit { day, ..visit(url, referrer) }, Hit { agent, day: day + 4, ..visit(url, "-") }]);
            }
            hits.extend([visit("/app.js", page), visit("/logo.png", page)]);
        }
        // Any nine letters of a secret are a leak, and so is the visitor's address.
        let pieces = requests.iter().flat_map(|((secret, _), ..)| secret.as_bytes().windows(9));
        let leaks = aho_corasick::AhoCorasick::new(pieces.chain([&b"203.0.113.77"[..]])).unwrap();
        for (name, text) in every_output(&sharing(&hits)) {
            prop_assert_eq!(leaks.find(&text).map(|leak| &text[leak.range()]), None, "in {}", name);
        }
    });
}

/// The URLs in one table of a replay's report.
fn urls_in(folder: &Folder, file: &str, arguments: &str) -> Vec<String> {
    assert_eq!(folder.run(&format!("replay {BOTH} --out out --verdicts out/verdicts.csv {arguments}")).status, 0);
    table(&folder.text(&format!("out/{file}"))).into_iter().map(|row| row["url"].clone()).collect()
}

#[test]
fn a_url_is_public_if_a_crawler_that_follows_links_requested_it_or_the_user_listed_it() {
    let url = format!("/d/{TOKEN}?lang=de");
    let shown = |agent, arguments: &str| {
        let hits =
            [crawl("/"), visit(&url, GOOGLE), Hit { agent: "WhatsApp/2", ..crawl(&url) }, Hit { agent, ..crawl(&url) }];
        let folder = site("", "Disallow: /d/", &hits)
            .with("list.txt", &url)
            .with("elsewhere.txt", "192.0.2.0/24")
            .with("own.toml", "[[crawler]]\nname = 'TeaBot'\nfollows_links = true\n");
        let arguments = format!("a.log {arguments}");
        let mut urls =
            [urls_in(&folder, "at-risk.csv", &arguments), urls_in(&folder, "verdicts.csv", &arguments)].concat();
        urls.retain(|url| url != "/");
        urls.dedup();
        urls
    };
    for agent in PROVE_NOTHING.into_iter().chain(["TeaBot/1.0"]) {
        assert_eq!(shown(agent, ""), ["/d/*?lang=*"], "{agent}");
    }
    for (agent, arguments) in [
        (GOOGLEBOT, ""),
        ("AhrefsBot/7.0", ""),
        ("AdsBot-Google", ""),
        ("TeaBot/1.0", "--crawlers own.toml"),
        (BROWSER, "list.txt"),
        (BROWSER, "--protect list.txt"),
        // Every check of an address fails here, as it does behind a proxy.
        (GOOGLEBOT, "--ip-ranges Googlebot=elsewhere.txt"),
    ] {
        assert_eq!(shown(agent, arguments), [url.as_str()], "{agent} {arguments}");
    }
}

#[test]
fn an_impostor_makes_no_url_public_and_a_log_cannot_be_protected() {
    let url = format!("/share/{TOKEN}");
    let folder = sharing(&[visit(&url, GOOGLE), Hit { client: "192.0.2.9", ..crawl(&url) }])
        .with("google.txt", "66.249.64.0/27");
    assert_eq!(urls_in(&folder, "at-risk.csv", "a.log --ip-ranges Googlebot=google.txt"), ["/share/*"]);
    folder.refuses("suggest a.log --protect a.log", &["a.log", "this is a log"]);
}

#[test]
fn urls_that_look_alike_once_masked_keep_their_own_figures() {
    let (one, other) = (format!("/d/{TOKEN}"), format!("/d/{TOKEN}0"));
    let hits =
        [crawl("/"), visit(&one, GOOGLE), visit(&one, GOOGLE), visit(&other, GOOGLE), visit("/d/oak-table-2", GOOGLE)];
    let report = site("", "Disallow: /d/", &hits).replay("a.log");
    assert_eq!(columns(&report["at_risk"], "urls requests"), json!([[3, 4]]));
    assert_eq!(
        columns(&report["at_risk"][0]["top"], "name requests"),
        json!([["/d/*", 2], ["/d/*", 1], ["/d/oak-table-2", 1]])
    );
    assert_eq!(finding(&report, "landings-blocked")["examples"], json!(["/d/*", "/d/oak-table-2"]));
}

#[test]
fn no_allow_line_names_a_url_that_is_not_public_and_the_family_is_then_the_owners_call() {
    let family = |report: &Value| {
        let rows = report["families"].as_array().unwrap();
        rows.iter().find(|row| row["family"].as_str().unwrap().starts_with("/share/")).unwrap().clone()
    };
    // Nothing in this path looks like a secret.
    let folder = sharing(&[visit("/share/wedding", GOOGLE)]).with("list.txt", "/share/wedding");
    let suggested = family(&folder.json("suggest a.log --baseline live.txt --output draft.txt"));
    assert_eq!((&suggested["advice"], &suggested["in_draft"]), (&json!("your-call"), &json!(false)));
    assert!(
        suggested["reason"].as_str().unwrap().contains("may be private")
            && !folder.text("draft.txt").contains("wedding")
    );
    let report = folder.replay("a.log");
    let harm = finding(&report, "landings-blocked");
    assert!(harm["replacement"].is_null() && harm["fix"].as_str().unwrap().contains("your call"), "{harm}");

    let lines = json!(["Disallow: /share/", "Allow: /share/wedding$"]);
    assert_eq!(family(&folder.json("suggest a.log --baseline live.txt --protect list.txt"))["rules"], lines);
    assert_eq!(finding(&folder.replay("a.log --protect list.txt"), "landings-blocked")["replacement"], lines);
}

#[test]
fn a_narrower_rule_names_no_page_that_only_a_link_preview_fetched() {
    let mut hits = vec![Hit { agent: "Twitterbot/1.0", ..crawl("/surprise") }; 30];
    hits.extend([crawl("/sale"), visit("/sale", GOOGLE)]);
    let report = site("", "Disallow: /s", &hits).replay("a.log");
    assert!(!finding(&report, "landings-blocked")["replacement"].to_string().contains("surprise"));
}

#[test]
fn a_snapshot_masks_by_default_and_sums_what_becomes_one_url() {
    let hits = [
        crawl("/s?q=public"),
        visit("/s?q=public", "-"),
        visit("/s?q=private", "-"),
        visit("/s?q=hidden", "-"),
        visit("/a.js", "https://shop.example/s?q=public"),
        visit("/a.js", "https://jo:private@shop.example/s?q=private"),
        visit("/a.js", "https://shop.example/s?q=hidden"),
        Hit { agent: &format!("app-{TOKEN}/2"), ..visit("/a.js", "-") },
    ];
    let folder = Folder::new().with("a.log", log(&hits));
    let masked = snapshot(&folder, "");
    let rows = masked.lines().map(|row| row.split('\t').collect::<Vec<_>>()).filter(|row| row[1].starts_with('/'));
    assert_eq!(
        rows.map(|row| [row[1], row[2], row[3], row[6], row[9]].join(" ")).collect::<Vec<_>>(),
        [
            "/a.js bot (unnamed) 1 ",
            "/a.js person  3 ",
            "/a.js referrer  2 shop.example/s?q=*",
            "/a.js referrer  1 shop.example/s?q=public",
            "/s?q=* person  2 ",
            "/s?q=public bot Googlebot 1 ",
            "/s?q=public person  1 "
        ]
    );
    assert_eq!(snapshot(&folder, "--drop-query-values"), masked);

    let whole = snapshot(&folder, "--unmasked");
    assert!(
        whole.contains("/s?q=hidden\tperson")
            && whole.contains("\"masked\":false")
            && masked.contains("\"masked\":true")
    );
    assert!(["203.0.113", "66.249", "Firefox"].iter().all(|personal| !whole.contains(personal)));
}

#[test]
fn suggest_puts_no_rule_in_force_whose_price_a_snapshot_has_masked() {
    let waste: Vec<String> = (0..600).map(|number| format!("/index.php?do=edit&id={number}")).collect();
    let pages: Vec<String> = (0..60).map(|number| format!("/index.php?do=view&id={number}")).collect();
    let rules_in_force = |more: &[Hit]| {
        let mut hits: Vec<Hit> = waste.iter().chain(&pages).map(|url| crawl(url)).collect();
        hits.extend(
            pages.iter().map(|url| visit(url, GOOGLE)).chain([visit("/basket?add=1", "-")]).chain(more.to_vec()),
        );
        hits.extend([visit("/", GOOGLE); 900]);
        hits.iter_mut().enumerate().for_each(|(index, hit)| hit.day = 1 + (index % 14) as u8);
        let folder = site("", "", &hits);
        folder.run("snapshot a.log --output s.tsv.gz");
        let draft = folder.run("suggest s.tsv.gz --baseline live.txt --output -").out;
        draft.lines().filter(|line| line.starts_with("Disallow: /")).map(String::from).collect::<Vec<_>>()
    };
    assert_eq!(rules_in_force(&[]), ["Disallow: /index.php?do=edit"]);
    assert_eq!(rules_in_force(&[visit("/index.php?do=edit&id=new", GOOGLE)]), [""; 0]);
}

#[test]
fn verdicts_are_whole_on_request() {
    let folder = site("", "", &[visit("/reset?code=hidden", "-")]);
    assert_eq!(folder.paths("a.log --all-traffic"), ["/reset?code=*"]);
    assert_eq!(folder.paths("a.log --all-traffic --unmasked"), ["/reset?code=hidden"]);
}

#[test]
fn an_error_quotes_no_secret() {
    let line = format!("203.0.113.77 jo@mail.example asked for {TOKEN}\n");
    let run = Folder::new().with("a.log", line).run("replay a.log --robots new.txt");
    assert!(run.err.contains("> 203.0.113.* * asked for *"), "{}", run.err);
}

#[test]
fn a_table_of_requests_with_no_user_agents_is_no_list_of_public_urls() {
    let folder = Folder::new()
        .with("a.log", "time,ip,url,status\n2026-03-02T10:00:00Z,203.0.113.77,/reset?code=hidden,200\n")
        .with("a.json", r#"{"time":"2026-03-02T10:00:00Z","ip":"203.0.113.77","url":"/reset?code=hidden"}"#)
        .with(
            "crawl.csv",
            "Address,Crawl Timestamp,IP Address\nhttps://shop.example/?p=2,2026-03-02 10:00:00,192.0.2.1\n",
        );
    assert!(snapshot(&folder, "").contains("/reset?code=*\tunattributed"));
    for log in ["a.log", "a.json"] {
        folder.refuses(&format!("replay crawl.csv --robots new.txt --protect {log}"), &["this is a log"]);
    }
    assert_eq!(folder.paths("crawl.csv"), ["/?p=2"]);
}

#[test]
fn a_table_is_a_log_by_its_times_alone_or_by_its_addresses_alone() {
    for table in [
        "url,status,bytes,ip\n/find?q=hidden,200,10,203.0.113.77\n",
        "time,url,status\n2026-03-02T10:00:01Z,/find?q=hidden,200\n",
        "date,time,url\n2026-03-02,10:00:01,https://shop.example/find?q=hidden\n",
        "request,status\nGET /find?q=hidden HTTP/1.1,200\n",
    ] {
        let folder = Folder::new().with("a.log", table);
        assert!(snapshot(&folder, "").contains("/find?q=*\tunattributed"), "{table}");
        assert_eq!(folder.paths("a.log"), ["/find?q=*"], "{table}");
    }
    for table in [
        "url,lastmod\n/find?q=tea,2026-03-02T10:00:01Z\n",
        "url,timestamp,indexability\n/find?q=tea,2026-03-02T10:00:01Z,Indexable\n",
    ] {
        assert_eq!(Folder::new().with("a.csv", table).paths("a.csv"), ["/find?q=tea"], "{table}");
    }
}

#[test]
fn a_masked_snapshot_passes_no_rule_that_its_log_fails() {
    for (url, pattern) in [
        ("/blog/how-to-brew-in-2024-9f86d081884c", "/blog/how-to-brew"),
        ("/blog/sale-2024-archive-9f86d081884c7d65", "/*archive"),
        ("/blog/report9f86d081884c7d65", "/blog/report"),
        ("/u/jo@mail.example/", "/u/jo"),
        ("/download?file=guide.pdf", "/*.pdf$"),
        ("/index.php?route=product/search", "/*/search"),
        ("/shop?a=1;sort=price", "/*sort="),
        ("/get?v=a.pdf.bak", "/*.pdf"),
        ("/get?a.pdf", "/*.pdf$"),
        ("/get;v=a.pdf.bak", "/*.pdf"),
        ("/jo@gmail.example/x", "/*gmail"),
        ("/u/jo@gmail.example/", "/*gmail.example/"),
    ] {
        let folder = site("", &format!("Disallow: {pattern}"), &[crawl("/"), visit(url, GOOGLE)]);
        folder.run("snapshot a.log --output s.tsv.gz");
        let report = folder.replay("s.tsv.gz");
        assert!(matches!(alarms(&report)[..], ["landings-blocked" | "masked-values"]), "{pattern} on {url}");
    }
}

/// A table of URLs that visitors opened, of which only the first is ordinary.
fn opened_by_visitors(header: &str) -> String {
    let with_token = format!("/share/{TOKEN}");
    let urls = [
        "/share/teas?colour=red",
        "/share/a?to=hidden@mail.example",
        "/share/b?api_key=hidden",
        "/share/c;jsessionid=hidden",
        "/share/verify?c=483920",
        &with_token,
    ];
    format!("{header}\n{}", urls.map(|url| format!("{url},7\n")).concat())
}

#[track_caller]
fn assert_only_the_ordinary_url_is_whole(folder: &Folder, command: &str) {
    let run = folder.run(&format!("{command} --out out"));
    assert_eq!(run.status, 0, "{command}: {}", run.err);
    let text: String = folder.list("out").iter().map(|file| folder.text(&format!("out/{file}"))).collect();
    assert!(text.contains("/share/teas?colour=red"), "{command}");
    for secret in ["=hidden", "483920", TOKEN] {
        assert!(!text.contains(secret) && !run.out.contains(secret), "{secret} in {command}");
    }
    std::fs::remove_dir_all(folder.path("out")).unwrap();
}

#[test]
fn an_export_of_what_visitors_opened_makes_no_secret_public() {
    for header in ["Landing page + query string,Sessions", "Page,Active users"] {
        let folder = site("", "Disallow: /share/", &[]).with("a.log", opened_by_visitors(header));
        folder.run("snapshot a.log --unmasked --output whole.tsv.gz");
        assert_only_the_ordinary_url_is_whole(&folder, &format!("replay a.log {BOTH} --verdicts out/verdicts.csv"));
        assert_only_the_ordinary_url_is_whole(&folder, &format!("replay whole.tsv.gz {BOTH}"));
        for text in [snapshot(&folder, ""), folder.run("inspect a.log").out] {
            assert!(text.contains("/share/teas?colour=red") && !text.contains("hidden"), "{text}");
        }
    }
    let from_search = Folder::new().with("a.csv", opened_by_visitors("Top pages,Clicks"));
    assert!(from_search.paths("a.csv").contains(&format!("/share/{TOKEN}")));
}

#[test]
fn a_fix_names_an_ordinary_url_of_an_analytics_export() {
    let table = "Landing page + query string,Sessions\n/a/teas?colour=red,9\n/b/,50\n";
    let report = site("", "Disallow: /a", &[]).with("a.csv", table).replay("a.csv");
    let lines = json!(["Disallow: /a", "Allow: /a/teas?colour=red$"]);
    assert_eq!(finding(&report, "landings-blocked")["replacement"], lines);
}

#[test]
fn a_snapshot_warns_of_a_rule_for_what_it_masked_in_an_export() {
    let folder = site("", "Disallow: /*?key=a", &[crawl("/"), visit("/", GOOGLE)])
        .with("a.csv", "Landing page + query string,Sessions\n/p?key=abc,9\n/b/,50\n");
    for inputs in ["a.csv", "a.csv a.log"] {
        folder.run(&format!("snapshot {inputs} --output s.tsv.gz"));
        assert!(alarms(&folder.replay("s.tsv.gz")).contains(&"masked-values"), "{inputs}");
    }
}

#[test]
fn protecting_an_analytics_export_makes_no_secret_public() {
    let folder = sharing(&[]).with("a.csv", opened_by_visitors("Landing page + query string,Sessions"));
    for export in ["a.csv", "--protect a.csv"] {
        assert_only_the_ordinary_url_is_whole(&folder, &format!("replay a.log {export} {BOTH}"));
        let draft = folder.run(&format!("suggest a.log {export} --baseline live.txt --output -")).out;
        assert!(draft.contains("User-agent") && !draft.contains("=hidden") && !draft.contains(TOKEN), "{draft}");
    }
}

#[test]
fn a_snapshot_doubts_a_rule_only_where_its_mask_may_well_hide_a_match() {
    let doubted_lines = |url: &str| {
        let rules = "Disallow: /*.pdf\nDisallow: /*.pdf$\nDisallow: /*/print\nDisallow: /*?sort=\nDisallow: /search\n";
        let folder = site("", rules, &[crawl("/"), visit(url, GOOGLE)]);
        folder.run("snapshot a.log --output s.tsv.gz");
        findings(&folder.replay("s.tsv.gz"), "masked-values")
    };
    for url in ["/p?colour=red", "/p?v=1.2.3", "/p?file=a.zip", "/jo@mail.example/x", &format!("/d/{TOKEN}")] {
        assert_eq!(doubted_lines(url), json!([]), "{url}");
    }
    // An earlier release wrote the same mask for `a.pdf.bak`.
    assert_eq!(doubted_lines("/p?file=a"), json!([[2, "warning"]]));
}
