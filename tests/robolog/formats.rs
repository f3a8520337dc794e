//! The same traffic gives the same figures, whatever logged it.

use serde_json::{Value, json};

use crate::shop::formats::{FORMATS, google_cloud};
use crate::shop::{self};
use crate::support::*;

pub fn figures(report: &Value) -> Value {
    // A crawler that is listed only for its visits is missing where a format has no referrer.
    let has_come =
        |row: &&Value| row["requests"] != 0 || row["robots_txt_fetches"] != 0 || row["spoofed"].as_u64() > Some(0);
    let came: Value = report["crawlers"].as_array().unwrap().iter().filter(has_come).cloned().collect();
    let crawlers = columns(&came, "crawler requests blocked blocked_bytes blocked_urls robots_txt_fetches spoofed");
    json!([
        crawlers,
        report["days"],
        report["input"]["requests"],
        report["input"]["unreadable"],
        report["input"]["people"]
    ])
}

fn replay(content: impl AsRef<[u8]>, flags: &str) -> Value {
    Folder::new().with("input", content).with("google.txt", "66.249.64.0/28\n").replay(&format!("input {flags}"))
}

#[test]
fn every_format_is_recognised_and_gives_the_same_figures() {
    let flags = "--ip-ranges Google=google.txt";
    let expected = replay(shop_log(1500), flags);
    for format in FORMATS.iter().filter(|format| format.name != "log-table") {
        let report = replay(format.log(shop::requests(1500, 1)), flags);
        assert_eq!(report["input"]["sources"][0]["format"], format.read_as, "{}", format.name);
        assert_eq!(figures(&report), figures(&expected), "{}", format.name);
    }
    let table = FORMATS.iter().find(|format| format.name == "log-table").unwrap().log(shop::requests(1500, 1));
    assert_eq!(replay(table, "")["rules"], replay(shop_log(1500), "")["rules"]);
}

#[test]
fn json_may_be_an_array_indented_or_in_an_envelope() {
    let records: Vec<Value> = shop::requests(600, 1).map(|request| google_cloud(&request)).collect();
    let indented: String = records.iter().map(|record| format!("{record:#}\n")).collect();
    for text in [
        json!(records).to_string(),
        format!("{:#}", json!(records)),
        indented,
        json!({"records": records, "next": "x"}).to_string(),
    ] {
        assert_eq!(figures(&replay(text, "")), figures(&replay(shop_log(600), "")));
    }
}

#[test]
fn json_escapes_are_undone_once() {
    let folder = Folder::new()
        .with("a.json", r#"{"url": "\/th\u00e9s?a=\\n\u0026b=\ud83c\udf75", "user_agent": "Googlebot\/2.1"}"#);
    assert_eq!(folder.paths("a.json"), [r"/th%C3%A9s?a=\n&b=%F0%9F%8D%B5"]);
}

#[test]
fn a_log_may_be_saved_in_any_of_the_usual_ways() {
    let log = shop_log(700);
    for content in [
        format!("\u{feff}{}", log.replace('\n', "\r\n")).into_bytes(),
        log.replace('\n', "\r").into_bytes(),
        log.trim_end().into(),
        utf16(&log),
        [&[0; 300_000][..], log.as_bytes()].concat(),
        format!("Mar  2 00:00:00 edge-1 newsyslog[41]: logfile turned over\n{log}").into_bytes(),
    ] {
        assert_eq!(figures(&replay(content, "")), figures(&replay(&log, "")));
    }
}

/// What was sent to the real servers, as rules see it.
const TARGETS: [&str; 8] = [
    "/gr%C3%B6%C3%9Fen",
    "/gr%C3%B6%C3%9Fen",
    "/search?q=\"hats\"",
    "/a%20b",
    "//double",
    "/empty?",
    "/back\\slash",
    "/100%25?a=1&b=%2C",
];

#[test]
fn awkward_requests_come_back_from_the_logs_of_real_servers() {
    for name in [
        "nginx.log",
        "nginx-default.json",
        "nginx-escaped.json",
        "apache.log",
        "apache-vhost.log",
        "haproxy.log",
        "varnish.log",
        "caddy.json",
    ] {
        assert_eq!(
            Folder::new().with(name, project_file(&format!("tests/fixtures/servers/{name}"))).paths(name),
            TARGETS,
            "{name}"
        );
    }
}

#[test]
fn a_log_format_can_be_pasted_from_the_configuration() {
    let folder = Folder::new().with("a.log", project_file("tests/fixtures/servers/apache-custom.log"));
    let paths = folder.paths(r#"a.log --log-format 'LogFormat "%t %m %U%q %>s %D \"%{User-Agent}i\"" timed'"#);
    // Apache itself merges the slashes of %U.
    assert_eq!(paths, TARGETS.map(|target| target.replace("//", "/")));

    let line = "10.0.0.1, 10.0.0.2 02/Mar/2026:10:00:00 +0000 https://shop.example/s?q=1 200 0.250 \"Googlebot/2.1\"\n";
    let layout = "log_format timed \"$http_x_forwarded_for $time_local \"\n \"$scheme://$host$request_uri $status $request_time \\\"$http_user_agent\\\"\";";
    let report = replay(line, &format!("--log-format '{layout}'"));
    assert_eq!(columns(&report["crawlers"], "crawler blocked blocked_seconds"), json!([["Googlebot", 1, 0.25]]));
    assert_eq!(
        (&report["input"]["hosts"][0]["name"], &report["input"]["first_day"]),
        (&json!("shop.example"), &json!("2026-03-02"))
    );
    folder.refuses("replay a.log --robots new.txt --log-format '$status $body_bytes_sent'", &["no URL"]);
}

#[test]
fn a_layout_that_is_not_recognised_is_refused_with_the_ways_out() {
    let folder = Folder::new()
        .with("own.log", "200~/s~Googlebot/2.1\n".repeat(3))
        .with("own.json", r#"{"hit": {"where": "teas", "who": "GPTBot"}}"#);
    folder.refuses(
        "replay own.log --robots new.txt",
        &["200~/s~Googlebot/2.1", "--log-format", "--field", "--input-format", "robolog inspect"],
    );
    folder.refuses("replay own.log --robots new.txt --log-format '[$request_uri]'", &["no line fits", "--log-format"]);
    folder.refuses("replay own.json --robots new.txt", &["hit.where", "--field"]);
    assert_eq!(folder.paths("own.log --log-format '$status~$request_uri~$http_user_agent'"), ["/s"; 3]);
}

#[test]
fn a_layout_that_only_looks_combined_is_not_taken_for_it() {
    let report = replay(log(&[crawl("/")]).replace(r#" "-" "#, r#" "shop.example" "-" "#), "");
    assert_eq!(columns(&report["crawlers"], "crawler requests"), json!([["Googlebot", 1]]));
}

#[test]
fn w3c_columns_may_change_in_mid_file() {
    let part = |names: &str, values: &str| format!("#Fields: {names}\r\n{}", format!("{values}\r\n").repeat(9000));
    let log = part("cs-uri-stem cs-uri-query cs(User-Agent)", "/teas order=1 Googlebot/2.1")
        + &part("cs(User-Agent) cs-uri-stem", "\"GPTBot (x y)\" /100%");
    assert_eq!(
        columns(&replay(log, "")["crawlers"], "crawler requests blocked"),
        json!([["GPTBot", 9000, 9000], ["Googlebot", 9000, 9000]])
    );
}

#[test]
fn rows_that_repeat_a_request_or_are_not_requests_count_as_neither() {
    let row = |format: &str| FORMATS.iter().find(|known| known.name == format).unwrap().log(shop::requests(1, 1));
    let caddy = row("caddy")
        + &row("caddy").replace("http.log.access", "http.log.error")
        + "{\"logger\":\"tls\",\"msg\":\"renewed\"}\n";
    for log in
        [caddy, row("vercel").repeat(3), format!("Proxy web started.\n{}Server tea/one is DOWN\n", row("haproxy"))]
    {
        assert_eq!(
            columns(&json!([replay(&log, "")["input"]]), "requests unreadable other_lines"),
            json!([[1, 0, 2]]),
            "{log}"
        );
    }
}

#[test]
fn stray_bytes_are_encoded_and_junk_requests_are_counted() {
    let junk = log(&[crawl("/")]).replace("GET / HTTP/1.1", r"\x16\x03\x01");
    let content = [
        log(&[crawl("/caf~")]).bytes().map(|byte| if byte == b'~' { 0xe9 } else { byte }).collect(),
        junk.repeat(2).into_bytes(),
    ]
    .concat();
    let folder = Folder::new().with("a.log", content);
    assert_eq!(folder.paths("a.log"), ["/caf%E9"]);
    assert!(folder.run("replay a.log --robots new.txt").err.contains("most lines of a.log are unreadable"));
}

#[test]
fn text_that_cannot_be_decoded_points_to_the_encoding() {
    for text in [&b"<urlset><url><loc>https://shop.example/th\xe9s</loc></url></urlset>"[..], b"a\0b\0\n\0"] {
        Folder::new().with("input", text).refuses("replay input --robots new.txt", &["UTF-8", "--encoding"]);
    }
}

#[test]
fn a_column_that_is_missing_points_to_the_setting_that_named_it() {
    let folder = Folder::new().with("a.csv", "Address,Clicks\n/s,1\n");
    folder.refuses("replay a.csv --robots new.txt --weight Visits", &["no column `Visits`", "--weight"]);
    folder.refuses("replay a.csv --robots new.txt --field host=Site", &["no column `Site`", "--field"]);
}
