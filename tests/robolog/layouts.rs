//! A layout that no vendor has is read with no flags. What is in doubt is refused or warned of.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::formats::figures;
use crate::shop::formats::{FORMATS, combined};
use crate::shop::{self, HOST, Request};
use crate::support::*;

fn written(count: u64, line: impl Fn(&Request) -> String) -> String {
    shop::requests(count, 1).map(|request| line(&request) + "\n").collect()
}

fn folder(content: impl AsRef<[u8]>) -> Folder {
    Folder::new().with("input", content)
}

fn inspected(content: impl AsRef<[u8]>, flags: &str) -> Value {
    folder(content).json(&format!("inspect input {flags}"))[0].clone()
}

/// Returns what a replay says of crawlers and visits, with no need for sizes.
fn essence(report: &Value) -> Value {
    let crawlers = columns(&report["crawlers"], "crawler requests blocked blocked_urls");
    json!([crawlers, columns(&report["rules"], "line requests landings"), report["input"]["unreadable"]])
}

type Cell = fn(&Request) -> String;

/// Writes the cells of a request and some others in a random order, with a random separator.
fn invented(random: &mut Rng) -> impl Fn(&Request) -> String + use<> {
    let times: [Cell; 3] = [
        |r| format!("[{}]", r.time.strftime("%d/%b/%Y:%T %z")),
        |r| r.time.to_string(),
        |r| format!("{}.250", r.time.as_second()),
    ];
    let targets: [Cell; 2] = [|r| format!("\"GET {} HTTP/1.1\"", r.url), |r| format!("\"{}\"", r.url)];
    let others: [Cell; 5] = [
        |_| HOST.into(),
        |r| format!("0.{:03}", r.bytes % 997),
        |_| "TLSv1.3".into(),
        |_| "-".into(),
        |_| "HIT".into(),
    ];
    let mut cells: Vec<Cell> = vec![
        times[random.usize(..3)],
        targets[random.usize(..2)],
        |r| r.client.clone(),
        |r| r.status.to_string(),
        |r| format!("\"{}\"", r.referrer),
        |r| format!("\"{}\"", r.agent),
    ];
    cells.extend(others.into_iter().filter(|_| random.bool()));
    random.shuffle(&mut cells);
    let separator = [" ", "\t", "|", " | ", ","][random.usize(..5)];
    move |request| cells.iter().map(|cell| cell(request)).collect::<Vec<_>>().join(separator)
}

#[test]
fn invented_layouts_give_the_figures_of_the_combined_format() {
    let expected = essence(&folder(shop_log(500)).replay("input"));
    for seed in 0..25 {
        let log = written(500, invented(&mut Rng::with_seed(seed)));
        assert_eq!(essence(&folder(&log).replay("input")), expected, "{}", &log[..400]);
    }
}

#[test]
fn what_inspect_prints_reads_a_file_in_the_same_way() {
    let own = (0..5).map(|seed| written(200, invented(&mut Rng::with_seed(seed))));
    for log in FORMATS.iter().map(|format| format.log(shop::requests(200, 1))).chain(own) {
        let folder = folder(&log);
        let found = folder.json("inspect input")[0].clone();
        let flags = |key: &str, flag: &str| -> String {
            let values = found[key].as_array().unwrap().iter();
            values.map(|value| format!(" {flag} '{}'", value.as_str().unwrap())).collect()
        };
        let flags = flags("log_formats", "--log-format") + &flags("fields", "--field");
        assert!(!flags.is_empty(), "{}", &log[..400]);
        assert_eq!(folder.json(&format!("inspect input {flags}"))[0]["samples"], found["samples"], "{flags}");
        assert_eq!(figures(&folder.replay(&format!("input {flags}"))), figures(&folder.replay("input")), "{flags}");
    }
}

#[test]
fn labels_keys_and_wrappers_of_any_name_are_read() {
    let expected = essence(&folder(shop_log(500)).replay("input"));
    let object =
        |r: &Request| json!({"a": r.url, "b": r.agent, "c": r.referrer, "d": r.status, "e": r.time.to_string()});
    let lines: [&dyn Fn(&Request) -> String; 12] = [
        &|r| format!("\"{}\"", combined(r)),
        &|r| format!("src={} request={HOST}{} cn1={} ref={} ua={}", r.client, r.url, r.status, r.referrer, r.agent),
        &|r| format!("{} {} {} {} {} - {}", r.client, r.status, r.url, r.referrer, r.agent, r.time.as_second()),
        &|r| format!("{} | GET {} HTTP/1.1 | {} | {} | {}", r.status, r.url, r.agent, r.referrer, r.time),
        &|r| format!("{}|{}|{}|{}|GET|{}|{}", r.time, r.url, r.agent, r.status, r.referrer, r.client),
        &|r| format!(r#"at={} ua="{}" u="{}" code={} ref="{}""#, r.time, r.agent, r.url, r.status, r.referrer),
        &|r| format!("host:{}\turi:{}\tstatus:{}\treferer:{}\tua:{}", r.client, r.url, r.status, r.referrer, r.agent),
        &|r| object(r).to_string(),
        &|r| json!({"level": "info", "message": combined(r)}).to_string(),
        &|r| json!({"stream": "stdout", "log": object(r).to_string()}).to_string(),
        &|r| format!("{}\tINFO\taccess\t{}", r.time.strftime("%Y/%m/%d %T"), object(r)),
        &|r| {
            let (path, query) = r.url.split_once('?').unwrap_or((&r.url, ""));
            json!({"path": path, "request_query": query, "status": r.status, "http_referrer": r.referrer, "ua": r.agent})
                .to_string()
        },
    ];
    for line in lines {
        let log = written(500, line);
        assert_eq!(essence(&folder(&log).replay("input")), expected, "{}", &log[..400]);
    }
}

/// Fills each `{name}` of a layout with a request's value.
fn filled(layout: &str, r: &Request) -> String {
    let values = [
        ("{ip}", r.client.clone()),
        ("{padded ip}", format!("{:<15}", r.client)),
        ("{time}", r.time.to_string()),
        ("{local}", r.time.strftime("%d/%b/%Y:%T %z").to_string()),
        ("{request}", format!("GET {} HTTP/1.1", r.url)),
        ("{url}", r.url.clone()),
        ("{status}", r.status.to_string()),
        ("{padded size}", format!("{:>8}", r.bytes)),
        ("{referrer}", r.referrer.to_string()),
        ("{agent}", r.agent.to_string()),
    ];
    values.iter().fold(layout.into(), |line: String, (name, value)| line.replace(name, value))
}

#[test]
fn padding_labels_and_odd_separators_leave_each_value_whole() {
    let expected = essence(&folder(shop_log(500)).replay("input"));
    let agents: Vec<String> = shop::requests(500, 1).map(|request| request.agent.to_string()).collect();
    for layout in [
        "{ip} | {local} | {request} |{status} | - | {referrer} | {agent} |192.0.2.9:80",
        "{ip} |{local}|{request}|{status}|{referrer}|{agent}",
        "{padded ip} | {time} | {status} | {padded size} | {url} |  {agent}  | {referrer}",
        r#"{ip}| "{request}" |{status}| "{referrer}"|"{agent}" | [{local}]"#,
        r#"{ip}, {time}, "{request}", {status}, "{referrer}", "{agent}","#,
        "{ip}, {time}, {request}, {status}, {referrer}, {agent},",
        "{ip};{time};{url};{status};{referrer};{agent}",
        "{time}~{ip}~{request}~{status}~{referrer}~{agent}",
        "{local} - {agent} - {ip} - {url} - {status} - {referrer}",
        r#"{ip} - - [{local}] "{request}" {status} 5 ["192.0.2.7:80" "0.1"]"{referrer}" "{agent}""#,
        r#"{ip} - - [{local}]"{request}"{status} 5"{referrer}""{agent}""#,
        "[{time}][{ip}][{request}][{status}][{referrer}][{agent}]",
        "[{time}] [router:web] [client: {ip}] [from: {referrer}] [useragent: {agent}] GET {url} {status}",
        "Time: {time} | IP: {ip} | URL: {url} | Status: {status} | Referer: {referrer} | User Agent: {agent}",
        "time: {time} ip: {ip} url: {url} status: {status} ua: {agent} referer: {referrer}",
    ] {
        let folder = folder(written(500, |request| filled(layout, request)));
        assert_eq!(essence(&folder.replay("input")), expected, "{layout}");
        let found = &folder.json("inspect input")[0];
        assert_eq!(found["warnings"], json!([]), "{layout}");
        for sample in found["samples"].as_array().unwrap() {
            assert_eq!(sample["agent"], agents[sample["line"].as_u64().unwrap() as usize - 1], "{layout}");
            assert!(sample["client"].is_string(), "{layout}");
        }
    }
}

#[test]
fn a_guess_that_would_cut_the_user_agent_is_refused() {
    let log = written(300, |request| filled("{time}&{ip}&{request}&{status}&{referrer}&{agent}", request));
    folder(log).refuses("replay input --robots new.txt", &["--log-format"]);
}

#[test]
fn a_long_line_of_separators_or_brackets_is_refused_in_good_time() {
    for piece in [",", "[", "; +http"] {
        let line = format!("Mozilla/5.0 ({})\n", piece.repeat(200_000));
        folder(line).refuses("replay input --robots new.txt", &["--log-format"]);
    }
}

#[test]
fn a_referrer_is_not_taken_for_the_url() {
    let expected = essence(&folder(shop_log(500)).replay("input"));
    let row = |r: &Request| format!("{}|{}|https://{HOST}{}|{}|{}", r.client, r.referrer, r.url, r.status, r.agent);
    for header in ["", "ip|came_from|asked_for|code|who\n"] {
        assert_eq!(essence(&folder(header.to_string() + &written(500, row)).replay("input")), expected, "{header}");
    }
}

#[test]
fn two_columns_of_urls_are_settled_by_their_names_or_by_the_user() {
    let rows: String = (0..30).map(|row| format!("https://{HOST}/a{row},https://{HOST}/b{row}\n")).collect();
    let unnamed = folder(format!("Left,Right\n{rows}"));
    unnamed.refuses("replay input --robots new.txt", &["url=Left", "url=Right", "--field", "robolog inspect"]);
    assert_eq!(unnamed.paths("input --field url=Right")[0], "/b0");
    assert_eq!(unnamed.paths("input --field url=1")[0], "/a0");
    assert_eq!(folder(format!("Referring page,Target URL\n{rows}")).paths("input")[0], "/b0");
}

#[test]
fn ids_and_visitors_addresses_before_a_combined_line_are_no_host() {
    let numbered = written(100, |r| format!("{:x} {}", r.bytes * 7919, combined(r)));
    assert_eq!(inspected(numbered, "")["samples"][0]["host"], Value::Null);
    for proxies in ["", ", 10.0.0.7"] {
        let log = written(100, |r| combined(r).replacen(' ', &format!("{proxies} 10.0.0.1 "), 1));
        let first = &inspected(log, "")["samples"][0];
        assert_eq!(columns(&json!([first]), "host client"), json!([[null, "10.0.0.1"]]));
        assert!(first["forwarded"].is_string());
    }
}

#[test]
fn requests_are_found_among_more_lines_of_another_kind() {
    let log = written(40, |r| combined(r) + &"\n[worker 3] job done in 12 ms".repeat(4));
    assert_eq!(columns(&json!([inspected(log, "")]), "format records unreadable"), json!([["combined", 40, 160]]));
}

#[test]
fn a_message_of_several_lines_is_unreadable_unless_they_are_one_object() {
    let object = |r: &Request| json!({"url": r.url, "agent": r.agent, "status": r.status});
    let message = |text: String| json!({"log": text}).to_string();
    let lines: [&dyn Fn(&Request) -> String; 2] = [&combined, &|r| format!("{:#}", object(r))];
    for line in lines {
        let log = written(20, |r| message(line(r))) + &written(2, |r| message(line(r) + "\n" + &line(r)));
        assert_eq!(columns(&json!([inspected(&log, "")]), "records unreadable"), json!([[20, 2]]), "{log}");
    }
}

#[test]
fn a_size_that_cannot_be_told_is_unknown() {
    let log = written(100, |r| format!(r#"{} {} {} "{}" 200 "{}""#, r.client, r.bytes, r.bytes / 7, r.url, r.agent));
    assert_eq!(inspected(&log, "")["samples"][0]["bytes"], Value::Null);
    let size = shop::requests(100, 1).next().unwrap().bytes;
    assert_eq!(inspected(&log, "--field bytes=2")["samples"][0]["bytes"], size);
}

#[test]
fn of_two_values_for_a_field_the_better_is_read() {
    let line = "default.example shop.example 302 200 2026-03-02 00:30:00 +0100 \"GET /a HTTP/1.1\"\n";
    let sample = |template: &str| {
        let samples = &inspected(line, &format!("--log-format '{template}'"))["samples"];
        columns(samples, "host status time")
    };
    let expected = json!([["shop.example", 200, "2026-03-01T23:30:00Z"]]);
    assert_eq!(sample(r#"%v %V %s %>s %{%F}t %{%T}t %{%z}t "%r""#), expected);
    assert_eq!(sample(r#"$server_name $host $upstream_status $status $date $time $time_zone "$request""#), expected);
    let two_hosts = written(50, |r| format!("{} vhost=node-1.cloud.example host={HOST}", combined(r)));
    assert_eq!(inspected(two_hosts, "")["samples"][0]["host"], HOST);
    let worded = r#"{"url": "/a", "status": "404 Not Found", "user_agent": "GPTBot"}"#;
    assert_eq!(inspected(worded, "")["samples"][0]["status"], 404);
}

#[test]
fn a_servers_own_requests_are_counted_and_not_replayed() {
    let row = |source: &str| {
        json!({"ClientRequestURI": "/a", "ClientRequestUserAgent": GOOGLEBOT, "ClientIP": "66.249.64.1",
            "ClientRequestSource": source})
        .to_string()
            + "\n"
    };
    let ping = log(&[crawl("/")]).replace("GET / HTTP/1.1", "OPTIONS * HTTP/1.0");
    for log in
        [["eyeball", "edgeWorkerFetch", "edgeWorkerCacheAPI"].map(row).concat(), log(&[crawl("/a")]) + &ping + &ping]
    {
        let input = &folder(&log).replay("input")["input"];
        assert_eq!(columns(&input["sources"], "records internal unreadable"), json!([[1, 2, 0]]), "{log}");
    }
}

#[test]
fn what_azure_appends_to_a_query_comes_off() {
    let log = "#Fields: cs-uri-stem cs-uri-query cs(User-Agent)\n\
        /a X-ARR-LOG-ID=1f GPTBot\n/b q=1&X-ARR-LOG-ID=2e GPTBot\n";
    assert_eq!(folder(log).paths("input"), ["/a", "/b?q=1"]);
}

#[test]
fn a_layout_that_changes_in_mid_file_is_followed() {
    let json: Cell = |r| json!({"url": r.url, "status": r.status, "ua": r.agent, "referer": r.referrer}).to_string();
    let piped: Cell = |r| format!("{}|{}|{}|{}|{}|{}", r.time, r.url, r.status, r.client, r.agent, r.referrer);
    let expected = essence(&folder(shop_log(6000)).replay("input"));
    for later in [json, piped] {
        let lines = shop::requests(6000, 1).enumerate();
        let log: String = lines.map(|(at, r)| if at < 3500 { combined(&r) } else { later(&r) } + "\n").collect();
        let report = folder(log).replay("input");
        assert_eq!(essence(&report), expected);
        assert!(report["input"]["sources"][0]["format"].as_str().unwrap().starts_with("combined, then "));
    }
}

#[test]
fn a_header_that_comes_again_is_skipped_and_another_is_refused() {
    let table = "url,user_agent\n/a,GPTBot\n";
    assert_eq!(folder(table.repeat(2)).paths("input"), ["/a", "/a"]);
    let joined = folder(format!("{table}/b,GPTBot\nreferrer,url\nhttps://a.example/,/c\n"));
    joined.refuses("replay input --robots new.txt", &["input:4", "header of another table"]);
}

#[test]
fn an_implausible_reading_is_a_finding_that_a_snapshot_keeps() {
    let path_alone = written(200, |r| json!({"path": r.url.split('?').next(), "user_agent": r.agent}).to_string());
    let common = written(100, |r| combined(r).rsplit_once(&format!(" \"{}\" \"", r.referrer)).unwrap().0.into());
    let noise = "worker 7 restarted\n".repeat(30);
    for (log, code) in [
        (path_alone, "no-queries"),
        (shop_log(400) + &common, "user-agents-missing"),
        (shop_log(400) + &noise, "unreadable-input"),
    ] {
        let folder = folder(log);
        let report = folder.replay("input");
        assert!(alarms(&report).contains(&code), "{code}");
        assert!(folder.run(&format!("replay input {BOTH}")).err.contains("`robolog inspect`"), "{code}");
        assert_ne!(folder.json("inspect input")[0]["warnings"], json!([]), "{code}");
        folder.run("snapshot input --output kept.tsv.gz");
        assert!(alarms(&folder.replay("kept.tsv.gz")).contains(&"unreadable-input"), "{code}");
    }
    let sound = folder(shop_log(400)).replay("input");
    assert!(
        !alarms(&sound).iter().any(|code| ["no-queries", "user-agents-missing", "unreadable-input"].contains(code))
    );
}

#[test]
fn inspect_goes_on_after_a_file_that_it_cannot_read() {
    let hostile = log(&[Hit { agent: "GPTBot \x1b[2J", ..crawl("/a") }]);
    let run = Folder::new().with("a.txt", "Dear reader,\n").with("b.log", hostile).run("inspect a.txt b.log");
    assert_eq!(run.status, 2);
    assert!(run.out.contains("a.txt: not read") && run.out.contains("b.log: combined"), "{}", run.out);
    assert!(!run.out.contains('\x1b'));
}

#[test]
fn a_feed_is_a_sitemap_and_a_stray_ampersand_loses_none() {
    for xml in [
        "<rss><channel><link>https://a.example/</link><item><title>T & C</title><link>https://a.example/a?b=1&amp;c</link>\
         </item></channel></rss>",
        "<feed xmlns='http://www.w3.org/2005/Atom'><link href='https://a.example/'/><entry>\
         <link rel='edit' href='https://a.example/edit'/><link href='https://a.example/a?b=1&amp;c'/></entry></feed>",
        "<urlset><url><loc>https://a.example/a?b=1&amp;c</loc><news:title>T & C</news:title></url></urlset>",
    ] {
        assert_eq!(folder(xml).paths("input"), ["/a?b=1&c"], "{xml}");
    }
}
