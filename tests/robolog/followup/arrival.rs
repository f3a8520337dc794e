//! When the file was shipped, and whether it arrived.

use serde_json::{Value, json};

use super::story::*;
use crate::support::*;

/// Two crawlers that go on as they always have.
fn unmoved() -> Story {
    let crawling = |story: Story, agent| story.crawls(ALWAYS, 6, "/filter/", agent).crawls(ALWAYS, 10, "/p/", agent);
    [GOOGLEBOT, BINGBOT].into_iter().fold(Story::default(), crawling).visits(ALWAYS, 40, "/p/", GOOGLE)
}

fn outcomes(report: &Value) -> Vec<&str> {
    report["crawlers"].as_array().unwrap().iter().map(|row| text(&row["outcome"])).collect()
}

#[test]
fn the_report_says_whether_the_day_was_given_or_found() {
    let columns_of = |arguments| {
        columns(&Story::usual().follow(arguments)["deploys"], "shipped shipped_from arrival size_before size_after")
    };
    assert_eq!(columns_of(""), json!([["2026-03-15", "size", "arrived", OLD.len(), NEW.len()]]));
    assert_eq!(columns_of("--shipped 2026-03-14"), json!([["2026-03-14", "given", "arrived", OLD.len(), NEW.len()]]));
}

#[test]
fn sizes_that_wobble_within_each_day_give_the_same_day_from_a_snapshot() {
    let mut story = unmoved();
    let mut random = fastrand::Rng::with_seed(3);
    for day in ALWAYS {
        for agent in [GOOGLEBOT, BINGBOT].repeat(6) {
            let (plain, compressed) = if day < 15 { (1200, 431) } else { (1240, 447) };
            let (status, size) = [(200, plain), (200, plain), (200, compressed), (304, 0)][random.usize(..4)];
            story = story.add(day..=day, 1, Hit { agent, status, ..crawl("/robots.txt") }, size);
        }
    }
    let folder = story.folder();
    folder.run("snapshot a.log --output a.tsv.gz");
    for input in ["a.log", "a.tsv.gz"] {
        assert_eq!(folder.json(&format!("followup {input} {BOTH}"))["shipped"], "2026-03-15", "{input}");
    }
}

#[test]
fn a_first_file_is_found_and_the_404s_before_it_are_no_fault() {
    let story = Story::default().crawls(1..=15, 6, "/filter/", GOOGLEBOT).crawls(ALWAYS, 10, "/p/", GOOGLEBOT);
    let story = story.fetches(1..=15, GOOGLEBOT, 404, 153).fetches(SINCE, GOOGLEBOT, 200, 0);
    let report = story.folder().with("live.txt", "").json(&format!("followup a.log {BOTH}"));
    assert_eq!((text(&report["shipped"]), outcomes(&report), alarms(&report)), ("2026-03-15", vec!["obeyed"], vec![]));
}

#[test]
fn of_two_changes_the_one_like_that_between_the_files_is_taken_and_the_other_is_named() {
    let story =
        unmoved().fetches(BEFORE, GOOGLEBOT, 200, 500 + OLD.len()).fetches(15..=21, GOOGLEBOT, 200, 500 + NEW.len());
    let report = story.fetches(22..=28, GOOGLEBOT, 200, 900).follow("");
    assert_eq!(report["shipped"], "2026-03-15");
    let message = text(&finding(&report, "robots-txt-changed")["message"]);
    assert!(message.contains("to 900 bytes") && message.contains("22 Mar 2026"), "{message}");
}

#[test]
fn the_day_is_asked_for_unless_exactly_one_change_fits_the_files() {
    for sizes in [[300, 400, 500, 600], [OLD.len(), NEW.len(), OLD.len(), NEW.len()]] {
        let weeks = (0..).step_by(7).zip(sizes);
        let story =
            weeks.fold(unmoved(), |story, (start, size)| story.fetches(start + 1..=start + 7, GOOGLEBOT, 200, size));
        story
            .folder()
            .refuses(&format!("followup a.log {BOTH}"), &["2026-03-22, 2026-03-15 and 2026-03-08", "--shipped"]);
    }
}

#[test]
fn a_size_that_does_not_change_as_the_files_do_is_in_doubt_and_nobody_is_praised_or_blamed() {
    let with_sizes = |before, after| {
        let story = Story::default().crawls(1..=15, 6, "/filter/", GOOGLEBOT).crawls(ALWAYS, 10, "/p/", GOOGLEBOT);
        let story = story.crawls(ALWAYS, 6, "/filter/", AHREFS).crawls(ALWAYS, 10, "/p/", AHREFS);
        let story = story.fetches(BEFORE, GOOGLEBOT, 200, before).fetches(SINCE, GOOGLEBOT, 200, after);
        story.visits(ALWAYS, 40, "/p/", GOOGLE).follow(SHIPPED)
    };
    let growth = NEW.len() - OLD.len();
    for (before, after) in [(761, 761 - growth), (761, 2000), (761, 761), (761, 0)] {
        let report = with_sizes(before, after);
        assert_eq!((alarms(&report), outcomes(&report)), (vec!["deploy-in-doubt"], vec!["unknown"; 2]), "{after}");
        assert_eq!(findings(&report, "violations"), json!([]));
        assert!(!text(&report["answer"]).contains("in force"));
    }
    let with_headers = with_sizes(761, 761 + growth);
    assert_eq!((alarms(&with_headers), outcomes(&with_headers)), (vec![], vec!["ignored", "obeyed"]));
}

#[test]
fn nobody_is_blamed_where_nothing_shows_that_the_file_arrived() {
    let story = Story::default().crawls(ALWAYS, 6, "/filter/", AHREFS).crawls(ALWAYS, 10, "/p/", AHREFS);
    let report = story.visits(ALWAYS, 40, "/p/", GOOGLE).follow(SHIPPED);
    assert_eq!(
        (outcomes(&report), &report["findings"], text(&report["decision"])),
        (vec!["unknown"], &json!([]), "check")
    );
}

#[test]
fn a_304_has_no_size_even_where_the_log_counts_its_headers() {
    let fetching = |story: Story, agent| {
        let story = story.fetches(ALWAYS, agent, 304, 336).fetches(1..=1, agent, 200, 420 + OLD.len());
        story.fetches(15..=15, agent, 200, 420 + NEW.len())
    };
    let folder = [GOOGLEBOT, BINGBOT].into_iter().fold(unmoved(), fetching).folder();
    folder.run("snapshot a.log --output a.tsv.gz");
    folder.run("snapshot a.tsv.gz --output again.tsv.gz");
    for input in ["a.log", "a.tsv.gz", "again.tsv.gz"] {
        let deploys = &folder.json(&format!("followup {input} {BOTH}"))["deploys"];
        assert_eq!(
            columns(deploys, "shipped first_served"),
            json!([["2026-03-15", "2026-03-15T10:00:00Z"]]),
            "{input}"
        );
    }
}

#[test]
fn the_old_file_can_be_left_out() {
    let folder = Story::usual().visits(BEFORE, 30, "/sale/", GOOGLE).folder();
    let report = folder.json("followup a.log --robots new.txt");
    assert_eq!((outcomes(&report), alarms(&report)), (vec!["obeyed"], vec!["landings-fell"]));
    assert_eq!(
        columns(&report["deploys"], "shipped arrival baseline baseline_bytes opened_urls"),
        json!([["2026-03-15", "arrived", null, null, null]])
    );
    folder.refuses("followup a.log --baseline live.txt", &["--robots", "weekly check"]);
}

#[test]
fn a_day_that_is_unknown_or_leaves_no_two_sides_is_refused_with_the_period() {
    let folder = unmoved().fetches(ALWAYS, GOOGLEBOT, 200, 77).folder();
    for (shipped, cause) in [
        ("", "(see --shipped)"),
        ("--shipped 2026-03-29", "after the end"),
        ("--shipped 2026-03-01", "no day before"),
        ("--shipped 2025-03-15", "no day before"),
    ] {
        folder.refuses(&format!("followup a.log {BOTH} {shipped}"), &[cause, "2026-03-01 to 2026-03-28"]);
    }
}

#[test]
fn a_file_that_is_not_served_is_an_error_and_accuses_nobody() {
    for (status, code, arrival) in [
        (404, "robots-txt-missing", "missing"),
        (403, "robots-txt-missing", "missing"),
        (503, "robots-txt-errors", "failing"),
    ] {
        let report =
            unmoved().fetches(BEFORE, GOOGLEBOT, 200, OLD.len()).fetches(SINCE, GOOGLEBOT, status, 150).follow(SHIPPED);
        assert_eq!(columns(&report["findings"], "code severity"), json!([[code, "error"]]));
        assert_eq!((outcomes(&report), text(&report["deploys"][0]["arrival"])), (vec!["not-served"; 2], arrival));
    }
}

#[test]
fn a_fetch_in_the_hours_before_a_failed_deploy_is_no_fetch_of_the_new_file() {
    for status in [404, 503] {
        let story = unmoved().fetches(1..=15, GOOGLEBOT, 200, OLD.len()).fetches(SINCE, GOOGLEBOT, status, 150);
        let report = story.follow(SHIPPED);
        assert_eq!(
            columns(&report["crawlers"], "outcome blocked_per_day_after"),
            json!([["not-served", 6.0], ["not-served", 6.0]])
        );
    }
}

#[test]
fn a_crawler_is_not_held_to_the_file_on_days_when_a_firewall_keeps_it_from_that() {
    let story = Story::usual().crawls(1..=15, 6, "/filter/", BINGBOT).crawls(ALWAYS, 10, "/p/", BINGBOT);
    let story = story.fetches(15..=21, BINGBOT, 200, NEW.len()).fetches(22..=28, BINGBOT, 403, 0);
    let report = story.crawls(22..=28, 6, "/filter/", BINGBOT).follow("");
    assert_eq!((outcomes(&report), alarms(&report)), (vec!["obeyed"; 2], vec!["robots-txt-missing"]));
}

#[test]
fn a_file_that_goes_missing_or_is_rolled_back_binds_nobody_from_then_on() {
    for (status, size, code, outcome) in
        [(404, 150, "robots-txt-missing", "obeyed"), (200, OLD.len(), "deploy-in-doubt", "unknown")]
    {
        let story = Story::default().crawls(1..=15, 6, "/filter/", GOOGLEBOT).crawls(22..=28, 6, "/filter/", GOOGLEBOT);
        let story = story.crawls(ALWAYS, 10, "/p/", GOOGLEBOT).fetches(BEFORE, GOOGLEBOT, 200, OLD.len());
        let report =
            story.fetches(15..=21, GOOGLEBOT, 200, NEW.len()).fetches(22..=28, GOOGLEBOT, status, size).follow("");
        assert_eq!((text(&report["shipped"]), outcomes(&report)), ("2026-03-15", vec![outcome]));
        assert_eq!(columns(&report["findings"], "code severity"), json!([[code, "error"]]));
        assert!(text(&finding(&report, code)["message"]).contains("22 Mar 2026"));
    }
}

#[test]
fn trouble_that_is_over_or_that_one_crawler_has_is_a_warning() {
    let outage = Story::usual().fetches(18..=18, BINGBOT, 503, 0).fetches(3..=4, BINGBOT, 503, 0).follow("");
    assert_eq!(findings(&outage, "robots-txt-errors"), json!([[null, "warning"]]));
    assert!(text(&finding(&outage, "robots-txt-errors")["message"]).contains("2 of 30 fetches"));

    let refused = Story::usual().crawls(ALWAYS, 9, "/filter/", BINGBOT).fetches(SINCE, BINGBOT, 403, 0).follow("");
    assert_eq!(findings(&refused, "robots-txt-missing"), json!([[null, "warning"]]));
    assert_eq!(crawler(&refused, "bingbot")["outcome"], "not-served");

    let story = Story::default().crawls(ALWAYS, 10, "/p/", GOOGLEBOT).crawls(1..=15, 6, "/filter/", GOOGLEBOT);
    let story = story.crawls(20..=21, 6, "/filter/", GOOGLEBOT).fetches(20..=20, GOOGLEBOT, 404, 0);
    let gap =
        story.fetches(15..=19, GOOGLEBOT, 200, NEW.len()).fetches(21..=28, GOOGLEBOT, 200, NEW.len()).follow(SHIPPED);
    assert_eq!((findings(&gap, "robots-txt-missing"), outcomes(&gap)), (json!([[null, "warning"]]), vec!["obeyed"]));
}

#[test]
fn a_site_that_still_serves_the_old_file_is_found_out() {
    let stale = unmoved().fetches(ALWAYS, GOOGLEBOT, 200, OLD.len()).follow(SHIPPED);
    assert_eq!((outcomes(&stale), text(&stale["deploys"][0]["arrival"])), (vec!["not-served"; 2], "unchanged"));
    assert_eq!(columns(&stale["findings"], "code severity"), json!([["deploy-in-doubt", "error"]]));

    let compressed = unmoved().fetches(ALWAYS, GOOGLEBOT, 200, 61).follow(SHIPPED);
    assert_eq!(findings(&compressed, "deploy-in-doubt"), json!([[null, "error"]]));
    let other_file =
        unmoved().fetches(BEFORE, GOOGLEBOT, 200, OLD.len()).fetches(SINCE, GOOGLEBOT, 200, 900).follow("");
    assert_eq!(
        (alarms(&other_file), text(&other_file["deploys"][0]["arrival"])),
        (vec!["deploy-in-doubt"], "in-doubt")
    );
    assert_eq!(findings(&unmoved().follow(SHIPPED), "deploy-in-doubt"), json!([[null, "warning"]]));
}

#[test]
fn a_file_that_a_cache_held_back_binds_only_from_its_arrival() {
    let crawling = |story: Story, agent| story.crawls(1..=20, 6, "/filter/", agent).crawls(ALWAYS, 10, "/p/", agent);
    let story = [GOOGLEBOT, BINGBOT].into_iter().fold(Story::default(), crawling);
    let report =
        story.fetches(1..=19, GOOGLEBOT, 200, OLD.len()).fetches(20..=28, GOOGLEBOT, 200, NEW.len()).follow(SHIPPED);
    assert_eq!(
        columns(&report["crawlers"], "outcome counted_from"),
        json!([["obeyed", "2026-03-21"], ["obeyed", "2026-03-22"]])
    );
    assert_eq!(alarms(&report), ["robots-txt-changed"]);
}

#[test]
fn files_that_are_the_same_or_the_wrong_way_round_are_named() {
    let folder = Story::usual().folder();
    folder.refuses(
        "followup a.log --robots new.txt --baseline new.txt",
        &["the old file are the same", "before the deploy"],
    );
    let swapped = folder.json("followup a.log --robots live.txt --baseline new.txt");
    assert!(text(&finding(&swapped, "deploy-in-doubt")["fix"]).starts_with("the two may be swapped"));
}

#[test]
fn to_take_the_file_away_is_a_way_to_ship_an_empty_one() {
    let story = unmoved().fetches(BEFORE, GOOGLEBOT, 200, OLD.len()).fetches(SINCE, GOOGLEBOT, 404, 150);
    let report = story.folder().with("new.txt", "").json(&format!("followup a.log {BOTH}"));
    assert_eq!((text(&report["shipped"]), text(&report["decision"])), ("2026-03-15", "no-harm-found"));
}

#[test]
fn sizes_are_compared_without_a_block_that_only_the_live_file_has() {
    let folder = Story::usual().folder().with("live.txt", [crate::served::CLOUDFLARE, OLD].concat());
    let deploys = &folder.json(&format!("followup a.log {BOTH}"))["deploys"];
    assert_eq!(columns(deploys, "arrival baseline_bytes"), json!([["arrived", OLD.len()]]));
}

#[test]
fn a_shipped_file_that_was_fetched_with_that_block_fits_the_log_of_the_origin() {
    let folder = Story::usual().folder().with("new.txt", [crate::served::CLOUDFLARE, NEW].concat());
    assert_eq!(columns(&folder.json(&format!("followup a.log {BOTH}"))["deploys"], "arrival"), json!([["arrived"]]));
}

#[test]
fn an_earlier_edit_that_ends_at_the_old_file_is_not_the_deploy() {
    let earlier = 2 * OLD.len() - NEW.len();
    let report =
        unmoved().fetches(BEFORE, GOOGLEBOT, 200, earlier).fetches(SINCE, GOOGLEBOT, 200, OLD.len()).follow("");
    assert!(message(&report, "deploy-in-doubt").contains("but your files go"), "{report}");
}

#[test]
fn a_file_that_another_has_replaced_is_not_in_force() {
    let story = Story::usual().without(22..=28, &["/robots.txt"]).fetches(22..=28, GOOGLEBOT, 200, 900);
    let report = story.follow("");
    assert_eq!((text(&report["deploys"][0]["arrival"]), outcomes(&report)), ("replaced", vec!["obeyed"]));
    assert!(!story.folder().run(&format!("followup a.log {BOTH}")).out.contains("in force"));
}
