//! `robolog followup`: who obeyed, and the figures beside that.

mod arrival;
mod inputs;
mod story;
mod visits;
mod weekly;
mod weekly_inputs;

use serde_json::json;
use story::*;

use crate::support::*;

#[test]
fn each_crawler_gets_the_outcome_that_its_control_predicts() {
    let remains = |story: Story, agent, count| {
        story
            .fetching(agent)
            .crawls(BEFORE, 60, "/filter/", agent)
            .crawls(SINCE, count, "/filter/", agent)
            .crawls(ALWAYS, 5, "/p/", agent)
    };
    let mut story = Story::usual();
    for (agent, count) in [(BINGBOT, 3), ("YandexBot/3.0", 4), ("Applebot/0.1", 39), (AHREFS, 40)] {
        story = remains(story, agent, count);
    }
    // Its crawl of everything has fallen to a twentieth, and the file has nothing to do with that.
    let story = story.fetching("DotBot/1.2").crawls(BEFORE, 20, "/filter/", "DotBot/1.2").crawls(
        BEFORE,
        20,
        "/p/",
        "DotBot/1.2",
    );
    let story = story.crawls(SINCE, 1, "/filter/", "DotBot/1.2").crawls(SINCE, 1, "/p/", "DotBot/1.2");
    let story = story.crawls(BEFORE, 5, "/filter/", "MJ12bot/v1.4").crawls(BEFORE, 5, "/p/", "MJ12bot/v1.4");
    let story = story.crawls(3..=3, 9, "/filter/", "GPTBot/1.3").crawls(ALWAYS, 5, "/p/", "GPTBot/1.3");
    let report = story.follow("");
    for (name, outcome) in [
        ("Googlebot", "obeyed"),
        ("bingbot", "obeyed"),
        ("YandexBot", "partly"),
        ("Applebot", "partly"),
        ("AhrefsBot", "ignored"),
        ("DotBot", "ignored"),
        ("MJ12bot", "absent"),
        ("GPTBot", "too-few"),
    ] {
        assert_eq!(crawler(&report, name)["outcome"], outcome, "{name}");
    }
    let figures =
        "blocked_per_day_before blocked_per_day_after other_per_day_before other_per_day_after expected observed";
    assert_eq!(columns(&json!([crawler(&report, "AhrefsBot")]), figures), json!([[60.0, 40.0, 5.0, 5.0, 780.0, 520]]));
    assert_eq!(findings(&report, "violations").as_array().unwrap().len(), 4);
}

#[test]
fn a_crawler_is_held_to_the_file_from_the_day_after_it_got_it() {
    let keeps_on =
        |story: Story, agent, last| story.crawls(1..=last, 20, "/filter/", agent).crawls(ALWAYS, 5, "/p/", agent);
    let story = keeps_on(Story::usual(), BINGBOT, 20).fetches(20..=28, BINGBOT, 200, NEW.len());
    let story = keeps_on(story, AHREFS, 16);
    // It came in the hours before the deploy, and not again for a week.
    let story = keeps_on(story, "Applebot/0.1", 22).fetches(1..=15, "Applebot/0.1", 200, OLD.len());
    let report = story.fetches(22..=22, "Applebot/0.1", 200, NEW.len()).follow("");
    let rows = json!(["bingbot", "AhrefsBot", "Applebot"].map(|name| crawler(&report, name)));
    assert_eq!(
        columns(&rows, "outcome first_fetch counted_from"),
        json!([
            ["obeyed", "2026-03-20", "2026-03-21"],
            ["obeyed", null, "2026-03-17"],
            ["obeyed", "2026-03-22", "2026-03-23"]
        ])
    );
}

#[test]
fn a_fetch_on_the_day_of_the_deploy_counts_only_if_its_size_is_the_new_one() {
    let story = Story::usual().crawls(ALWAYS, 5, "/p/", BINGBOT).fetches(15..=15, BINGBOT, 304, 0);
    let report = story.fetches(19..=19, BINGBOT, 304, 0).follow("");
    let rows = json!(["Googlebot", "bingbot"].map(|name| crawler(&report, name)));
    assert_eq!(columns(&rows, "first_fetch"), json!([["2026-03-15"], ["2026-03-19"]]));
}

#[test]
fn a_crawler_that_says_it_keeps_its_copy_longer_is_blamed_only_after_that() {
    let row = |agent: &str, name: &str, last: u8| {
        let story = Story::usual().fetching(agent).crawls(ALWAYS, 5, "/p/", agent);
        let report = story.crawls(1..=last, 20, "/filter/", agent).follow("");
        (columns(&json!([crawler(&report, name)]), "outcome counted_from")[0].clone(), findings(&report, "violations"))
    };
    assert_eq!(row("DuckAssistBot/1.2", "DuckAssistBot", 18), (json!(["obeyed", "2026-03-19"]), json!([])));
    assert_eq!(row("DuckAssistBot/1.2", "DuckAssistBot", 28).0, json!(["ignored", "2026-03-19"]));
    assert_eq!(row("Amazonbot/0.1", "Amazonbot", 28), (json!(["too-early", "2026-04-15"]), json!([])));
    assert_eq!(row("Amazonbot/0.1", "Amazonbot", 15).0, json!(["obeyed", "2026-03-16"]));
}

#[test]
fn a_replay_gives_such_a_crawler_the_same_time() {
    let story =
        Story::usual().crawls(1..=19, 1, "/private/", "DuckAssistBot/1.2").crawls(1..=19, 1, "/private/", BINGBOT);
    let report = story.folder().replay("a.log --live-since 2026-03-15");
    assert_eq!(columns(&report["violations"], "crawler requests"), json!([["bingbot", 3], ["DuckAssistBot", 1]]));
}

#[test]
fn requests_that_would_have_ended_by_themselves_are_no_obedience() {
    let outcome = |days, status| {
        let story = Story::default().fetching(GOOGLEBOT).crawls(ALWAYS, 10, "/p/", GOOGLEBOT);
        let report = story.add(days, 30, Hit { status, ..crawl("/filter/") }, 100).follow("");
        text(&crawler(&report, "Googlebot")["outcome"]).to_string()
    };
    assert_eq!([outcome(BEFORE, 200), outcome(BEFORE, 404), outcome(3..=9, 200)], ["obeyed", "too-few", "too-few"]);
}

#[test]
fn the_screen_has_no_table_and_starts_with_what_to_do() {
    let story = Story::usual().visits(BEFORE, 30, "/sale/", GOOGLE).visits(SINCE, 3, "/sale/", GOOGLE);
    let screen = story.folder().run(&format!("followup a.log {BOTH}")).out;
    assert!(screen.starts_with("Act now: The pages that line 3 blocks lost 90% of their search visits\n"), "{screen}");
    assert!(screen.find("narrow or delete the rule") < screen.find("What the log shows"));
    assert!(screen.contains("Googlebot obeyed the new file.") && screen.lines().count() <= 22, "{screen}");
}

#[test]
fn a_crawler_that_is_shut_out_obeys_by_staying_away_if_it_got_the_file() {
    let shut_out = format!("{NEW}\nUser-agent: GPTBot\nUser-agent: ClaudeBot\nUser-agent: CCBot\nDisallow: /\n");
    let story = Story::usual().crawls(BEFORE, 9, "/p/", "GPTBot/1.3").fetches(16..=16, "GPTBot/1.3", 200, NEW.len());
    let story = story.crawls(BEFORE, 9, "/p/", "ClaudeBot/1.0").crawls(ALWAYS, 9, "/p/", "CCBot/2.0");
    let report = story.folder().with("new.txt", shut_out).json(&format!("followup a.log {BOTH} {SHIPPED}"));
    let outcomes = ["GPTBot", "ClaudeBot", "CCBot"].map(|name| text(&crawler(&report, name)["outcome"]));
    assert_eq!(outcomes, ["obeyed", "absent", "ignored"]);
}

#[test]
fn an_offender_may_be_an_impostor_until_addresses_are_checked() {
    let impostor = Hit { client: "192.0.2.9", ..crawl("/filter/") };
    let folder = Story::usual().add(ALWAYS, 30, impostor, 100).folder().with("google.txt", "66.249.64.0/27");
    let unchecked = folder.json(&format!("followup a.log {BOTH}"));
    assert_eq!(columns(&unchecked["crawlers"], "outcome verified"), json!([["ignored", false]]));
    assert!(text(&finding(&unchecked, "violations")["message"]).contains("may be an impostor"));
    assert_eq!(finding(&unchecked, "violations")["line"], 2);
    let checked = folder.json(&format!("followup a.log {BOTH} --ip-ranges Googlebot=google.txt"));
    assert_eq!(columns(&checked["crawlers"], "outcome verified"), json!([["obeyed", true]]));
    assert!(!checked.to_string().contains("impostor"));

    folder.run("snapshot a.log --until 2026-03-14 --ip-ranges Googlebot=google.txt --output before.tsv.gz");
    folder.run("snapshot a.log --since 2026-03-15 --output since.tsv.gz");
    let half_checked = folder.json(&format!("followup before.tsv.gz since.tsv.gz {BOTH}"));
    assert_eq!(columns(&half_checked["crawlers"], "outcome verified"), json!([["ignored", false]]));
}

#[test]
fn a_crawler_that_is_new_since_the_deploy_is_still_named_for_what_it_requests() {
    let report = Story::usual().crawls(20..=28, 5, "/filter/", AHREFS).follow("");
    assert_eq!(crawler(&report, "AhrefsBot")["outcome"], "too-few");
    assert!(text(&finding(&report, "violations")["message"]).starts_with("AhrefsBot made 45 requests"));
}

#[test]
fn what_is_predicted_is_what_a_replay_of_the_earlier_days_says() {
    let folder = Folder::new().with("a.log.gz", project_file("samples/deploy.log.gz"));
    let rows = |report: &serde_json::Value, figure: &str| {
        let all = report["rules"].as_array().unwrap().iter().filter(|row| row[figure].as_u64() > Some(0));
        let mut rows: Vec<String> =
            all.map(|row| format!("{} {} {}", row["line"], row["crawler"], row[figure])).collect();
        rows.sort();
        rows
    };
    let predicted = rows(&folder.json(&format!("followup a.log.gz {BOTH}")), "predicted");
    assert!(predicted.len() > 10);
    assert_eq!(predicted, rows(&folder.replay("a.log.gz --until 2026-03-15"), "newly_blocked"));
}

#[test]
fn each_line_has_its_promise_beside_what_happened() {
    let story = Story::usual().fetching(AHREFS).crawls(BEFORE, 8, "/sale/", AHREFS).crawls(SINCE, 2, "/sale/", AHREFS);
    let report = story.crawls(ALWAYS, 5, "/p/", AHREFS).crawls(ALWAYS, 3, "/filter/", AHREFS).follow("");
    assert_eq!(
        columns(&report["rules"], "line crawler outcome predicted_saved_per_day observed_saved_per_day"),
        json!([
            [2, "AhrefsBot", "ignored", 3.0, 0.0],
            [2, "Googlebot", "obeyed", 6.0, 6.0],
            [3, "AhrefsBot", "partly", 8.0, 6.0]
        ])
    );
    assert_eq!(columns(&report["deploys"], "predicted_saved_per_day observed_saved_per_day"), json!([[17.0, 12.0]]));
}

#[test]
fn the_remaining_pages_and_those_with_landings_are_followed_apart() {
    let report =
        Story::usual().crawls(SINCE, 10, "/guides/", GOOGLEBOT).crawls(SINCE, 7, "/private/", GOOGLEBOT).follow("");
    assert_eq!(
        columns(&report["remaining"], "pages per_day_before per_day_after trend"),
        json!([["all", 10.0, 20.0, "rose"], ["with-landings", 10.0, 10.0, "no-clear-change"]])
    );
}

#[test]
fn only_opened_urls_that_were_crawled_since_are_listed() {
    let story = Story::usual().crawls(18..=20, 2, "/private/a", GOOGLEBOT).crawls(19..=19, 1, "/private/a", BINGBOT);
    let story = story.crawls(2..=2, 1, "/private/a", BINGBOT).crawls(2..=2, 1, "/private/b", BINGBOT);
    let report = story.visits(ALWAYS, 1, "/private/c", "-").follow("");
    assert_eq!(
        columns(&report["opened"], "url crawlers requests requests_before first_crawled baseline_line"),
        json!([["/private/a", ["Googlebot", "bingbot"], 7, 1, "2026-03-18", 2]])
    );
    assert_eq!(report["deploys"][0]["opened_urls"], 1);
}

#[test]
fn one_day_before_the_deploy_is_enough_for_crawlers_and_not_for_visits() {
    let story =
        Story::usual().obeying(BINGBOT).visits(14..=14, 30, "/sale/", GOOGLE).visits(SINCE, 5, "/sale/", GOOGLE);
    let report = story.follow("--since 2026-03-14 --fail-on warning");
    assert_eq!((text(&report["shipped"]), text(&report["decision"])), ("2026-03-15", "check"));
    assert_eq!(
        columns(&report["crawlers"], "outcome blocked_per_day_before"),
        json!([["obeyed", 6.0], ["obeyed", 6.0]])
    );
    assert_eq!(columns(&report["findings"], "code"), json!([["too-early"]]));
    assert_eq!(report["gate"]["not_checked"], json!(["landings", "ai-visits"]));
}

#[test]
fn days_that_the_log_lacks_or_has_in_part_are_not_taken_for_quiet_ones() {
    let hourly = |day: u8, hours: std::ops::Range<u8>| -> String {
        let line = log(&[Hit { day, ..crawl("/filter/1") }, Hit { day, ..crawl("/p/1") }]);
        hours
            .flat_map(|hour| ["00:00", "59:59"].map(|rest| line.replace("10:00:00", &format!("{hour:02}:{rest}"))))
            .collect()
    };
    let log = [hourly(10, 18..24), hourly(11, 0..24), hourly(14, 0..24), hourly(15, 0..24), hourly(18, 0..12)].concat();
    let report = Story { log }.follow(SHIPPED);
    assert_eq!(columns(&report["deploys"], "days_before days_after"), json!([[2.25, 0.5]]));
    assert_eq!(columns(&report["crawlers"], "blocked_per_day_before blocked_per_day_after"), json!([[48.0, 48.0]]));
    assert!(report["limits"].to_string().contains("4 days that the log lacks"));
}
