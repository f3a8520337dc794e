//! The weekly check on short, partial and stored logs, on several hosts, and in each output.

use serde_json::{Value, json};

use super::story::*;
use super::weekly::{EARLIER, LAST_WEEK, steady};
use crate::support::*;

fn unchecked(report: &Value) -> Vec<&str> {
    let checks = report["checks"].as_array().unwrap().iter();
    checks.filter(|row| row["ran"] == false).map(|row| text(&row["check"])).collect()
}

#[test]
fn a_log_with_no_earlier_week_is_too_early_and_still_shows_an_outage() {
    let report = steady(19..=28).check("");
    assert_eq!((text(&report["decision"]), unchecked(&report)), ("too-early", vec!["crawl", "landings"]));
    steady(19..=28).folder().refuses("followup a.log --require crawl", &["--require crawl", "no earlier week"]);
    let failing = steady(19..=28).add(LAST_WEEK, 60, Hit { status: 500, ..crawl("/teas/") }, 100);
    assert_eq!(failing.check("")["decision"], "act-now");
}

#[test]
fn what_the_log_cannot_show_is_not_checked() {
    let without_visits = steady(ALWAYS).without(ALWAYS, &[GOOGLE]).check("");
    assert_eq!((text(&without_visits["decision"]), unchecked(&without_visits)), ("check", vec!["landings"]));
    assert_eq!(without_visits["days"][0]["landings"], json!(null));

    let behind_a_cdn = steady(ALWAYS).without(ALWAYS, &["/robots.txt"]);
    assert_eq!(unchecked(&behind_a_cdn.check("")), ["robots-txt"]);
    let line = behind_a_cdn.folder().run("followup a.log").out;
    assert!(line.lines().count() == 1 && line.contains("Not checked: changes to robots.txt"), "{line}");
}

#[test]
fn days_that_the_log_lacks_are_no_quiet_week() {
    let report = steady(ALWAYS).without(24..=25, &[]).check("");
    assert_eq!(message(&report, "crawl-changed"), "the log has no request at all on 24–25 Mar 2026");
    let stale = steady(1..=21).check("--until 2026-03-28");
    assert_eq!((alarms(&stale), text(&stale["answer"])), (vec!["crawl-changed"], "The log lacks 7 days"));
}

#[test]
fn days_that_the_log_lacks_right_after_a_release_are_named() {
    let report = steady(ALWAYS).without(15..=18, &[]).check(SHIPPED);
    assert_eq!(message(&report, "crawl-changed"), "the log has no request at all on 15–18 Mar 2026");
}

#[test]
fn a_long_pause_of_a_busy_log_is_named() {
    let at = |story: &Story, time: &str| story.log.replace("10:00:00", time);
    let story = steady(ALWAYS);
    let log = at(&story.clone().without(25..=25, &[]), "00:05:00") + &at(&story, "23:55:00");
    assert!(message(&Story { log }.check(""), "crawl-changed").contains("for 24 hours, up to 25 Mar 2026"));
}

#[test]
fn the_file_is_not_called_unchanged_where_no_change_could_show() {
    let without_fetches = || steady(ALWAYS).without(ALWAYS, &["/robots.txt"]);
    for story in [
        without_fetches().fetches(LAST_WEEK, GOOGLEBOT, 200, 26),
        without_fetches().fetches(EARLIER, BINGBOT, 200, 400).fetches(LAST_WEEK, GOOGLEBOT, 200, 26),
        without_fetches().fetches(1..=22, GOOGLEBOT, 200, 400),
    ] {
        assert_eq!(unchecked(&story.check("")), ["robots-txt"]);
    }
}

#[test]
fn errors_are_not_checked_in_a_week_that_has_lost_its_statuses() {
    let rows: String =
        LAST_WEEK.map(|day| format!("/teas/1,\"{GOOGLEBOT}\",2026-03-{day}T10:00:00Z\n").repeat(40)).collect();
    let folder = steady(EARLIER).folder().with("b.csv", format!("url,user_agent,time\n{rows}"));
    assert!(unchecked(&folder.json("followup a.log b.csv")).contains(&"errors"));
}

#[test]
fn the_quiet_line_says_what_holds_for_each_host_and_a_host_that_stops_is_one_finding() {
    let small = Story::default().crawls(ALWAYS, 9, "/p/", GOOGLEBOT).visits(ALWAYS, 1, "/p/", GOOGLE);
    let report = Story { log: steady(ALWAYS).on("a.example") + &small.on("b.example") }.check("");
    assert!(text(&report["answer"]).contains(". On b.example, search visits are too few to compare"));

    let report = Story { log: steady(ALWAYS).on("a.example") + &steady(1..=24).on("b.example") }.check("");
    assert_eq!(report["answer"], "On b.example, all crawling and search visits stopped on 25 Mar 2026");
}

#[test]
fn a_host_whose_log_ended_weeks_ago_gets_no_all_clear() {
    let ended = Story::default().crawls(1..=2, 200, "/p/", GOOGLEBOT).on("old.example");
    let report = Story { log: steady(ALWAYS).on("shop.example") + &ended }.check("");
    assert_eq!(report["decision"], "check");
    assert!(text(&report["answer"]).starts_with("On old.example, the log has no crawl on 22–28 Mar"), "{report}");
}

#[test]
fn hosts_beyond_the_limit_leave_no_all_clear() {
    let site = Story::default().crawls(8..=28, 5, "/p/", GOOGLEBOT).visits(8..=28, 1, "/p/", GOOGLE);
    let report = Story { log: (0..101).map(|host| site.on(&format!("h{host}.example"))).collect() }.check("");
    assert_eq!(
        (text(&report["decision"]), text(&report["answer"])),
        ("check", "The log has too many hosts, and 1 host went unchecked")
    );
}

#[test]
fn one_line_of_a_sampled_log_is_no_outage() {
    let row = |day: u8, status: u16| {
        let time = format!("2026-03-{day:02}T10:00:00Z");
        format!(
            "{}\n",
            json!({"url": "/teas/1", "ua": GOOGLEBOT, "time": time, "status": status, "sampleInterval": 100})
        )
    };
    let alarms_with = |failed: usize| {
        let log = ALWAYS.map(|day| row(day, 200).repeat(4)).collect::<String>() + &row(28, 503).repeat(failed);
        alarms(&Story { log }.check("")).len()
    };
    assert_eq!([1, 6].map(alarms_with), [0, 1]);
}

#[test]
fn a_doubt_that_every_week_shares_is_said_and_raises_no_alarm() {
    let story = steady(ALWAYS).crawls(ALWAYS, 60, "/health", "-");
    let report = story.check("");
    assert_eq!((findings(&report, "user-agents-missing"), alarms(&report)), (json!([[null, "note"]]), vec![]));
    assert!(text(&report["answer"]).starts_with("Many requests have no user agent. "));
}

#[test]
fn input_with_no_crawl_to_check_is_refused() {
    let folder =
        Story::default().visits(ALWAYS, 9, "/p/", GOOGLE).folder().with("urls.txt", "https://shop.example/a\n");
    folder.refuses("followup a.log", &["no request", "search crawler"]);
    folder.refuses("followup urls.txt", &["list of URLs"]);
    steady(ALWAYS).folder().refuses("followup a.log --require ai-visits", &["no check `ai-visits`"]);
}

#[test]
fn each_host_is_checked_by_itself() {
    let failing = steady(ALWAYS).add(27..=28, 60, Hit { status: 503, ..crawl("/teas/") }, 100);
    let stray = Story::default().crawls(23..=23, 1, "/", GOOGLEBOT).on("192.0.2.1");
    let busy = steady(ALWAYS).crawls(ALWAYS, 99, "/teas/", GOOGLEBOT);
    let folder = Story { log: busy.on("shop.example") + &failing.on("de.shop.example") + &stray }.folder();
    let report = folder.json("followup a.log");
    assert_eq!(
        columns(&report["hosts"], "host decision"),
        json!([["shop.example", "no-harm-found"], ["de.shop.example", "act-now"]])
    );
    assert_eq!(finding(&report, "crawl-errors")["host"], "de.shop.example");
    assert!(text(&report["answer"]).starts_with("On de.shop.example, Googlebot now gets errors"));
    assert!(report["limits"].to_string().contains("192.0.2.1"));
    assert_eq!(folder.json("followup a.log --host shop.example")["decision"], "no-harm-found");
}

/// This is the job that the manual gives.
#[test]
fn weekly_snapshots_threads_and_a_small_budget_give_what_the_logs_do() {
    let story = steady(ALWAYS).without(24..=28, &["/robots.txt"]).fetches(24..=28, GOOGLEBOT, 200, 26);
    let folder = story.crawls(LAST_WEEK, 90, "/calendar/", GOOGLEBOT).folder();
    for last in [7, 14, 21, 28] {
        let days = format!("--since 2026-03-{:02} --until 2026-03-{last:02}", last - 6);
        assert_eq!(folder.run(&format!("snapshot a.log {days} --output history/{last}.tsv.gz")).status, 0);
    }
    let check = |arguments: &str| {
        let mut report = folder.json(&format!("followup --until 2026-03-28 {arguments}"));
        report["input"].take();
        report
    };
    let plain = check("a.log --threads 1");
    assert_eq!(alarms(&plain), ["crawl-changed", "robots-txt-changed"]);
    for arguments in ["a.log --threads 5 --memory 1MiB", "history"] {
        assert!(check(arguments) == plain, "{arguments}");
    }
}

#[test]
fn text_from_the_log_stays_text_in_every_output() {
    let folder = steady(ALWAYS).crawls(LAST_WEEK, 90, "/<img>[a](b)\u{1b}[2J/", GOOGLEBOT).folder();
    let screen = folder.run("followup a.log --out out").out;
    assert!(screen.contains("img") && !screen.contains('\u{1b}'), "{screen}");
    for file in ["report.html", "summary.md"] {
        let output = folder.text(&format!("out/{file}"));
        assert!(output.contains("img") && !output.contains("<img>"), "{file}");
    }
    assert!(!folder.text("out/summary.md").contains("[a](b)"));
}

#[test]
fn its_folder_is_not_mixed_with_that_of_a_deploy() {
    let folder = Story::usual().folder();
    assert_eq!(folder.run("followup a.log --out out").status, 0);
    folder.refuses(&format!("followup a.log {BOTH} --out out"), &["weekly check"]);
}
