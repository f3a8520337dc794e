//! Tests how a User-Agent header is identified as a crawler, another bot or a person.

use robolog::{Catalogue, Identity};
use serde_json::json;

use crate::support::*;

fn who(catalogue: &Catalogue, header: &str) -> String {
    match catalogue.identify(header.as_bytes()) {
        Identity::Crawler(crawler) => crawler.name.clone(),
        Identity::Bot(name) => format!("bot {name}"),
        _ => "person".into(),
    }
}

#[test]
fn every_crawler_is_known_by_each_of_its_names() {
    let catalogue = Catalogue::builtin();
    for crawler in catalogue.crawlers() {
        for name in &crawler.headers {
            let header = name
                .strip_prefix('^')
                .map_or(format!("Mozilla/5.0 (compatible; {})", name.to_uppercase()), String::from);
            assert_eq!(who(&catalogue, &header), crawler.name);
        }
    }
    assert!(["fast", "teomaagent1", "directhit", "lycos"].iter().all(|name| catalogue.get(name).is_some()));
}

#[test]
fn lookalikes_are_told_apart() {
    let catalogue = Catalogue::builtin();
    for (header, expected) in [
        ("Mozilla/5.0 (compatible; adidxbot/2.0; +http://www.bing.com/bingbot.htm)", "adidxbot"),
        ("Mozilla/5.0 (compatible; Claude-User/1.0; +Claude-User@anthropic.com)", "Claude-User"),
        ("Claude-User (claude-code/2.1.87; +https://support.anthropic.com/)", "Claude Code"),
        ("Claude-User+(claude-code/2.1.87)", "Claude Code"),
        ("TelegramBot (like TwitterBot)", "TelegramBot"),
        (
            "Mozilla/5.0 (iPhone) (compatible; AdsBot-Google-Mobile; +http://www.google.com/mobile/adsbot.html)",
            "AdsBot-Google-Mobile",
        ),
        ("Mozilla/5.0 Safari/601.2 facebookexternalhit/1.1 Facebot Twitterbot/1.0", "iMessage preview"),
        ("Mozilla/5.0%2520(compatible;%2520Googlebot/2.1)", "Googlebot"),
        ("Mozilla/5.0+(compatible;+Yahoo!+Slurp)", "Slurp"),
        ("FAST-WebCrawler/3.8", "fast"),
        ("FeedMill/3 (+https://feeds.example; like Googlebot)", "bot FeedMill"),
        ("LinkCheck/1 (write to googlebot@checks.example)", "bot LinkCheck"),
        ("Mozilla/5.0 (compatible; NotGooglebot/1.0)", "bot NotGooglebot"),
        ("Mozilla/4.5 (compatible; HTTrack 3.0x; Windows 98)", "bot HTTrack"),
        ("Mozilla/5.0 (X11) Chrome/140.0 Safari/537.36 Lookout/2.0 (+https://lookout.example)", "bot Lookout"),
        ("Mozilla/5.0 (Windows NT 6.1) Chrome/50.0 Safari/537.36; 360Spider", "bot 360Spider"),
        ("Mozilla/5.0 (X11) Chrome/140.0 Safari/537.36 Chrome-Lighthouse", "bot Chrome-Lighthouse"),
        ("Mozilla/5.0 (X11) Chrome/140.0 Safari/537.36 (compatible; 2gisbot/1.0)", "bot 2gisbot"),
        ("Mozilla/5.0 (X11) Chrome/140.0 Safari/537.36 TeaMonitor/2", "bot TeaMonitor"),
        ("python-requests/2.32", "bot python-requests"),
        ("fasthttp", "bot fasthttp"),
        ("Mozilla/5.0 (Linux; Android 13; CUBOT_X70) Chrome/140.0 Mobile Safari/537.36 DuckDuckGo/5", "person"),
        ("Mozilla/5.0 (iPhone) Mobile/15E148 [Pinterest/iOS]", "person"),
        ("Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1)", "person"),
    ] {
        assert_eq!(who(&catalogue, header), expected, "{header}");
    }
}

#[test]
fn a_sub_bot_reads_its_own_group_if_a_file_names_it() {
    let headers = ["SemrushBot-OCOB/1", "SemrushBot/7~bl"].map(|name| format!("Mozilla/5.0 (compatible; {name})"));
    let hits = headers.each_ref().map(|agent| Hit { agent, ..crawl("/a") });
    let folder = Folder::new()
        .with("a.log", log(&hits))
        .with("own.txt", "User-agent: SemrushBot-OCOB\nDisallow: /\n")
        .with("parent.txt", "User-agent: SemrushBot\nDisallow: /\n");
    folder.run("snapshot a.log --output a.tsv.gz");
    for input in ["a.log", "a.tsv.gz"] {
        let rows = |file: &str| {
            columns(&folder.json(&format!("replay {input} --robots {file}"))["crawlers"], "crawler requests blocked")
        };
        assert_eq!(rows("own.txt"), json!([["SemrushBot", 1, 0], ["SemrushBot-OCOB", 1, 1]]));
        assert_eq!(rows("parent.txt"), json!([["SemrushBot", 2, 2]]));
    }
}

#[test]
fn an_unknown_bot_is_replayed_only_if_a_file_or_the_catalogue_names_it() {
    let hits = ["TeaBot/1.0", "teabot/2.0", "Kettle/1.0"].map(|agent| Hit { agent, ..crawl("/a") });
    let folder = Folder::new().with("a.log", log(&hits)).with("r.txt", "User-agent: TEABOT\nDisallow: /\n");
    let report = folder.json("replay a.log --robots r.txt");
    assert_eq!(columns(&report["crawlers"], "crawler requests blocked"), json!([["TeaBot", 2, 2]]));
    assert_eq!(report["input"]["busiest_unknown_bots"], json!([{"name": "Kettle", "requests": 1}]));

    let folder = folder
        .with("ours.toml", "[[crawler]]\nname = \"Kettle\"\ntokens = [\"Kettle\", \"TeaBot\"]\n")
        .with("bad.toml", "[[crawler]]\nname = \"X\"\ncolour = 1");
    assert_eq!(folder.json("replay a.log --robots r.txt --crawlers ours.toml")["totals"]["blocked"], 3);
    assert!(folder.run("crawlers --crawlers ours.toml").out.contains("Kettle > TeaBot"));
    folder.refuses("crawlers --crawlers bad.toml", &["bad.toml", "colour"]);
}
