//! Logs from dashboards and warehouses, where a row need not be one request and a column may start out empty.

use serde_json::{Value, json};

use crate::support::*;

fn folder(content: impl AsRef<[u8]>) -> Folder {
    let draft = "User-agent: *\nDisallow: /*?q=\nDisallow: /sale\n";
    Folder::new().with("input", content).with("new.txt", draft).with("live.txt", "User-agent: *\nDisallow:\n")
}

/// Returns the requests of the only crawler, and how many of them are blocked.
#[track_caller]
fn crawled(content: &str, flags: &str) -> Value {
    columns(&folder(content).replay(&format!("input {flags}"))["crawlers"], "requests blocked")[0].clone()
}

#[track_caller]
fn inspected(content: &str) -> Value {
    folder(content).json("inspect input")[0].clone()
}

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

/// Writes objects with the same keys as a table.
fn as_table(rows: &[Value]) -> String {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(rows[0].as_object().unwrap().keys()).unwrap();
    for row in rows {
        let cell = |value: &Value| match value {
            Value::Null => String::new(),
            _ => value.as_str().map_or(value.to_string(), String::from),
        };
        table.write_record(row.as_object().unwrap().values().map(cell)).unwrap();
    }
    String::from_utf8(table.into_inner().unwrap()).unwrap()
}

fn in_each_syntax(rows: &[Value]) -> [String; 3] {
    [as_table(rows), lines(rows), format!("{:#}", json!(rows))]
}

fn with(mut row: Value, more: Value) -> Value {
    row.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    row
}

fn vercel_row(id: &str, status: i32) -> Value {
    json!({"TimeUTC": "2026-03-02 10:00:07", "requestPath": "shop.example/a", "requestMethod": "GET",
        "requestQueryString": "", "responseStatusCode": status, "requestId": id, "requestUserAgent": GOOGLEBOT,
        "maxMemoryUsed": 204, "message": if status < 0 { "Error: no \"tea\"\n  at /a.js" } else { "" }})
}

#[test]
fn the_rows_of_one_request_in_vercels_download_count_once() {
    let rows: Vec<Value> =
        (0..1200).map(|row| vercel_row(&format!("r{}", row % 400), [-1, 200, 200][row / 400])).collect();
    for log in in_each_syntax(&rows) {
        assert_eq!(crawled(&log, ""), json!([400, 0]));
        let found = inspected(&log);
        assert_eq!(columns(&json!([found]), "format unreadable"), json!([["Vercel download", 0]]));
        assert_eq!(columns(&found["samples"], "host status")[0], json!(["shop.example", 200]));
    }
}

#[test]
fn a_request_has_the_highest_status_of_its_rows_and_the_fields_of_all() {
    let rows = [
        with(vercel_row("a", -1), json!({"requestQueryString": "q=1", "requestUserAgent": ""})),
        vercel_row("a", 200),
        with(vercel_row("a", 404), json!({"requestUserAgent": ""})),
        vercel_row("only-console-lines", -1),
        vercel_row("only-console-lines", -1),
        vercel_row("", -1),
    ];
    for log in in_each_syntax(&rows) {
        let found = inspected(&log);
        let expected = json!([["/a?q=1", 404, GOOGLEBOT], ["/a", null, GOOGLEBOT]]);
        assert_eq!(columns(&found["samples"], "url status agent"), expected, "{log}");
        assert_eq!(found["records"], 2);
        assert_eq!(found["lines"], if log.starts_with('[') { rows.len() } else { log.lines().count() });
    }
}

#[test]
fn a_row_that_comes_long_after_the_others_of_its_request_is_dropped() {
    let long = |id: usize| with(vercel_row(&format!("r{id}"), 200), json!({"message": "tea ".repeat(5000)}));
    assert_eq!(crawled(&lines(&(0..500).chain([0]).map(long).collect::<Vec<_>>()), ""), json!([500, 0]));
}

#[test]
fn what_a_site_prints_to_vercels_console_is_not_the_log() {
    let printed = json!({"url": "/sale", "user_agent": GOOGLEBOT, "status": 200}).to_string();
    let rows = [with(vercel_row("a", -1), json!({"message": printed})), vercel_row("a", 200)];
    for log in in_each_syntax(&rows) {
        assert_eq!(crawled(&log, ""), json!([1, 0]));
    }
}

#[test]
fn a_revalidation_or_a_console_line_in_a_drain_does_not_stand_for_the_visitor() {
    let row =
        |status| json!({"requestId": "a", "proxy": {"path": "/a", "userAgent": [GOOGLEBOT], "statusCode": status}});
    let log = lines(&[row(-1), json!({"requestId": "a", "message": "proxy"}), row(200), row(200)]);
    assert_eq!(columns(&json!([inspected(&log)]), "lines records internal unreadable"), json!([[4, 1, 1, 0]]));
}

/// Returns 400 rows in which a key is null, and 100 in which it has a value.
fn filled_late(row: &Value, key: &str, value: &str) -> Vec<Value> {
    (0..500).map(|at| with(row.clone(), json!({key: (at >= 400).then_some(value)}))).collect()
}

#[test]
fn a_column_that_is_empty_at_first_is_read_by_its_name() {
    for name in ["requestQueryString", "http.raw_query", "cs_uri_query", "x_query_params"] {
        for log in in_each_syntax(&filled_late(&json!({"path": "/a", "ua": GOOGLEBOT}), name, "q=1")) {
            assert_eq!(crawled(&log, ""), json!([500, 100]), "{name}");
        }
    }
    assert_eq!(folder("path,query_string,ua\n/a,NULL,GPTBot\n/a,q=1,GPTBot\n").paths("input"), ["/a", "/a?q=1"]);
    for log in in_each_syntax(&filled_late(&json!({"url": "/a", "method": "GET"}), "viewer_user_agent", GOOGLEBOT)) {
        assert_eq!(crawled(&log, ""), json!([100, 0]));
    }
}

#[test]
fn a_column_that_fills_later_under_a_name_that_tells_nothing_is_pointed_out() {
    let timed = json!({"path": "/a", "method": "GET", "time": "2026-03-02T10:00:07Z", "spare": ""});
    for (field, value, code) in [
        ("query", "q=1", "no-queries"),
        ("referrer", GOOGLE, "unreadable-input"),
        ("agent", GOOGLEBOT, "unreadable-input"),
    ] {
        let rows = filled_late(&timed, "extra", value);
        let blank_in_json = lines(&rows).replace("null", "\"\"");
        for log in in_each_syntax(&rows).into_iter().chain([blank_in_json]) {
            let folder = folder(&log);
            let message = finding(&folder.replay("input"), code)["message"].to_string();
            assert!(message.contains(&format!("{field}=extra")), "{message}");
            let named = folder.replay(&format!("input --field {field}=extra"));
            assert!(!named["findings"].to_string().contains("extra"), "{field}");
        }
    }
    let line = |query: &str| format!("66.249.64.1|/a|200|{query}|{GOOGLEBOT}\n");
    let text = line("-").repeat(400) + &line("q=1");
    assert!(folder(&text).run("inspect input").out.contains("input:401: column `4`"));
    assert_eq!(crawled(&text, "--field query=4"), json!([401, 1]));
}

#[test]
fn a_late_column_that_does_not_matter_raises_nothing_and_a_key_that_never_comes_is_refused() {
    let row = json!({"url": "/a?b=1", "ua": GOOGLEBOT});
    for value in ["HIT", "dGVhcw==", "utm_source=x"] {
        assert_eq!(inspected(&lines(&filled_late(&row, "extra", value)))["warnings"], json!([]), "{value}");
    }
    folder(lines(&[row])).refuses("replay input --robots new.txt --field referrer=from", &["no key `from`", "--field"]);
}

#[test]
fn a_group_counts_as_its_requests_and_its_bytes_are_their_sum() {
    for name in ["count", "Requests", "hits", "COUNT(*)", "request_count", "Num Events"] {
        let row =
            |url, count: Value| json!({"url": url, "user_agent": GOOGLEBOT, name: count, "bytes": 900, "other": 2});
        for log in in_each_syntax(&[row("/sale", json!(200)), row("/a", json!(7)), row("/b", Value::Null)]) {
            assert_eq!(crawled(&log, ""), json!([208, 200]), "{name}");
            assert_eq!(crawled(&log, "--weight other"), json!([6, 2]), "{name}");
            assert_eq!(columns(&inspected(&log)["samples"], "weight bytes")[0], json!([200, 900]));
        }
    }
}

#[test]
fn a_sampled_request_counts_as_its_interval_and_so_do_its_bytes() {
    let row =
        |interval: f64| json!({"url": "/sale", "ua": GOOGLEBOT, "bytes": 9, "sampleInterval": interval, "other": 2});
    let text = format!("ip=66.249.64.1 uri=/sale bytes=9 ua=\"{GOOGLEBOT}\" sample_interval=");
    for log in in_each_syntax(&[row(100.0), row(1.072)]) {
        assert_eq!(crawled(&log, ""), json!([101, 101]));
        assert_eq!(crawled(&log, "--weight other"), json!([4, 4]));
        for flags in ["", "--weight sampleInterval"] {
            let samples = &folder(&log).json(&format!("inspect input {flags}"))[0]["samples"];
            assert_eq!(columns(samples, "weight bytes"), json!([[100, 900], [1, 9]]));
        }
    }
    assert_eq!(crawled(&format!("{text}100\n{text}1\n"), ""), json!([101, 101]));

    let late = lines(&filled_late(&json!({"url": "/a", "ua": GOOGLEBOT}), "sampleInterval", "10"));
    assert_eq!(crawled(&late, ""), json!([1400, 0]));
    assert_eq!(inspected(&late)["weight_column"], "sampleInterval");
}

#[test]
fn a_servers_counter_is_no_weight() {
    let counters: [fn(usize) -> Value; 7] = [
        |_| json!({"RequestCount": 7, "DownstreamStatus": 200}),
        |_| json!({"RequestCount": 7, "RequestPath": "/a"}),
        |_| json!({"total": 35}),
        |at| json!({"request_count": 5000 + at}),
        |at| json!({"connection_requests": at % 3 + 1}),
        |at| json!({"connection": 81, "requests": at % 3 + 1}),
        |at| json!({"hits": at % 3}),
    ];
    for counter in counters {
        let row = |at| with(json!({"time": "2026-03-02T10:00:07Z", "url": "/a", "ua": GOOGLEBOT}), counter(at));
        for log in in_each_syntax(&(0..20).map(row).collect::<Vec<_>>()) {
            assert_eq!(crawled(&log, ""), json!([20, 0]), "{}", counter(0));
        }
    }
    let rising = [1, 5, 20, 100, 900]
        .map(|count| json!({"time": "2026-03-02T10:00:07Z", "url": "/a", "ua": GOOGLEBOT, "count": count}));
    assert_eq!(crawled(&lines(&rising), ""), json!([1026, 0]));
}

#[test]
fn a_logs_own_count_is_named_and_changes_nothing_for_an_export_beside_it() {
    let folder = folder(as_table(&[json!({"url": "/a", "user_agent": GOOGLEBOT, "hits": 30})]))
        .with("plain.log", log(&[Hit { referrer: "", ..crawl("/a") }; 30]))
        .with("pages.txt", "/sale/1\n/sale/2\n");
    assert!(folder.run("inspect input").out.contains("the number of requests in \"hits\""));
    let text = folder.run(&format!("replay input {BOTH}")).out.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(text.contains("weighted by \"hits\"") && !text.contains("guess"), "{text}");
    let protected = |log| finding(&folder.replay(&format!("{log} pages.txt")), "protected-urls-blocked").clone();
    assert_eq!(protected("input"), protected("plain.log"));
    folder.refuses(&format!("replay input pages.txt {BOTH} --weight Clicks"), &["Clicks", "--weight"]);
}

fn request(path: &str, query: &str) -> Value {
    json!({"clientRequestHTTPHost": "shop.example", "clientRequestPath": path, "clientRequestQuery": query,
        "edgeResponseStatus": 200, "userAgent": GOOGLEBOT, "requestSource": "eyeball"})
}

fn group(count: u64, path: &str, query: &str) -> Value {
    json!({"avg": {"sampleInterval": 10.5}, "count": count, "dimensions": request(path, query),
        "sum": {"edgeResponseBytes": 5000}})
}

fn answer(zones: Value) -> Value {
    json!({"data": {"viewer": {"zones": zones}}, "errors": null})
}

#[test]
fn the_groups_of_a_graphql_answer_are_read_however_it_is_laid_out() {
    let (first, second) = (group(100, "/a", "?q=1"), group(1, "/b", ""));
    let both = json!([{"httpRequestsAdaptiveGroups": [first, second]}]);
    let pages = [&first, &second].map(|group| answer(json!([{"httpRequestsAdaptiveGroups": [group]}])));
    let of_workers = with(
        second.clone(),
        json!({"dimensions": with(request("/b", ""), json!({"requestSource": "edgeWorkerFetch"}))}),
    );
    let with_others = json!([{"total": [{"count": 101}], "byDay": [first], "topPaths": [{"count": 9, "dimensions":
        {"clientRequestPath": "/a"}}], "firewallEventsAdaptive": [request("/a", "")], "next": [second, of_workers]}]);
    for text in [
        answer(both.clone()).to_string(),
        format!("{:#}", answer(both.clone())),
        answer(both.clone()).to_string().replace("\"count\"", "\"seen\"").replace("\"zones\"", "\"scope\""),
        json!({"errors": [], "data": {"viewer": {"accounts": both}}}).to_string(),
        answer(json!([{"zoneTag": "1", "rows": [first]}, {"rows": []}, {"rows": [second]}])).to_string(),
        answer(with_others).to_string(),
        lines(&pages),
        json!(pages).to_string(),
    ] {
        assert_eq!(crawled(&text, ""), json!([101, 100]), "{text}");
        let found = inspected(&text);
        assert_eq!(columns(&json!([found]), "format unreadable"), json!([["Cloudflare GraphQL", 0]]));
        assert_eq!(columns(&found["samples"], "host weight bytes")[0], json!(["shop.example", 100, 5000]));
    }
    let sampled =
        answer(json!([{"httpRequestsAdaptive": [with(request("/sale", ""), json!({"sampleInterval": 10}))]}]));
    assert_eq!(crawled(&sampled.to_string(), ""), json!([10, 10]));
    let paths_alone = answer(json!([{"rows": [{"count": 5, "dimensions": {"clientRequestPath": "/sale"}}]}]));
    assert_eq!(crawled(&paths_alone.to_string(), ""), json!([5, 5]));
}

#[test]
fn what_graphql_lists_plainly_repeat_counts_once() {
    let [a, b] = [group(5, "/a", ""), group(2, "/b", "")];
    let at = |second: u8| with(request("/a", ""), json!({"datetime": format!("2026-03-02T10:00:0{second}Z")}));
    for (zones, requests) in [
        (vec![json!([{"x": [a, b], "y": [b, a]}])], 7),
        (vec![json!([{"x": [at(1), at(2)], "y": [at(2), at(3)]}])], 3),
        // The second page starts again at the second in which the first was cut off.
        (vec![json!([{"x": [at(1), at(2)]}]), json!([{"x": [at(2), at(2), at(3)]}])], 4),
        // Other zones and other periods can have equal rows.
        (vec![json!([{"x": [at(1)]}, {"x": [at(1)]}])], 2),
        (vec![json!([{"monday": [a, b], "tuesday": [a]}])], 12),
    ] {
        let text = lines(&zones.into_iter().map(answer).collect::<Vec<_>>());
        assert_eq!(crawled(&text, ""), json!([requests, 0]), "{text}");
    }
}

#[test]
fn a_graphql_answer_that_would_give_wrong_figures_is_refused() {
    let whole = answer(json!([{"rows": [group(5, "/a", ""), group(5, "/b", "")]}]));
    let errors = json!([{"message": "quota exceeded"}]);
    for (text, words) in [
        (with(whole.clone(), json!({"errors": errors})).to_string(), "quota exceeded"),
        (json!({"data": null, "errors": errors}).to_string(), "quota exceeded"),
        (whole.to_string()[..400].into(), "cut short"),
        (answer(json!([{"rows": [{"dimensions": request("/a", "")}]}])).to_string(), "add `count`"),
        (answer(json!([{"a": [group(5, "/a", "")], "b": [request("/a", "")]}])).to_string(), "one of the two"),
    ] {
        folder(text).refuses("replay input --robots new.txt", &[words]);
    }
}

#[test]
fn a_referrer_in_parts_is_put_together() {
    let row = |agent, [scheme, host, path, query]: [&str; 4]| {
        let parts = json!({"userAgent": agent, "clientRefererScheme": scheme, "clientRefererHost": host,
            "clientRefererPath": path, "clientRefererQuery": query});
        with(request("/sale", ""), parts)
    };
    let visits =
        [row(BROWSER, ["http", "www.google.com", "/search", "?q=tea"]), row(BROWSER, ["", "www.bing.com", "", ""])];
    let crawl = row(GOOGLEBOT, ["unknown", "", "", ""]);
    for crawls_before in [0, 400] {
        let rows = [vec![crawl.clone(); crawls_before], visits.to_vec(), vec![crawl.clone()]].concat();
        for log in in_each_syntax(&rows) {
            assert_eq!(folder(log).replay("input")["totals"]["landings_blocked"], 2);
        }
    }
    let referrers = columns(&inspected(&lines(&visits))["samples"], "referrer");
    assert_eq!(referrers, json!([["http://www.google.com/search?q=*"], ["https://www.bing.com/"]]));
}

#[test]
fn a_sample_is_only_as_much_evidence_as_the_requests_that_it_holds() {
    let row = |request: crate::shop::Request| json!({"time": request.time.to_string(), "url": request.url, "status": request.status, "referrer": request.referrer, "userAgent": request.agent});
    let thin: Vec<Value> = crate::shop::requests(1500, 1).map(row).collect();
    let puts_rules_in_force = |more: Value| {
        let folder = folder(lines(&thin.iter().map(|row| with(row.clone(), more.clone())).collect::<Vec<_>>()));
        assert_eq!(folder.run("snapshot input --output a.snap").status, 0);
        let [of_log, of_snapshot] =
            ["input", "a.snap"].map(|input| folder.json(&format!("suggest {input} --baseline live.txt")));
        assert_eq!(of_log["added_lines"], of_snapshot["added_lines"]);
        let is_sampled = of_log["limits"].to_string().contains("one request in 100");
        assert_eq!(folder.replay("input")["limits"].to_string().contains("one request in 100"), is_sampled);
        (is_sampled, of_log["families"].as_array().unwrap().iter().any(|family| family["in_draft"] == true))
    };
    assert_eq!(puts_rules_in_force(json!({"count": 100})), (false, true));
    assert_eq!(puts_rules_in_force(json!({"sampleInterval": 100})), (true, false));
    assert_eq!(puts_rules_in_force(json!({"count": 100, "avg": {"sampleInterval": 100}})), (true, false));
}
