//! What the weekly check finds, and what it keeps quiet about.

use serde_json::json;

use super::story::*;
use crate::support::*;

pub const EARLIER: Days = 1..=21;
pub const LAST_WEEK: Days = 22..=28;

/// A site on which every day is like the next, but for whatever a test adds in its last week.
pub fn steady(days: Days) -> Story {
    let crawled =
        Story::default().crawls(days.clone(), 40, "/teas/", GOOGLEBOT).crawls(days.clone(), 20, "/teas/", BINGBOT);
    let visited = crawled.visits(days.clone(), 40, "/teas/", GOOGLE).visits(days.clone(), 30, "/guides/", GOOGLE);
    visited.fetches(days, GOOGLEBOT, 200, 400)
}

#[test]
fn a_quiet_week_is_one_line_and_passes_the_gate() {
    let run = steady(ALWAYS).folder().run("followup a.log --fail-on warning");
    let line = "Nothing new broke: There was no clear change in crawling, errors, search visits and robots.txt on 22–28 \
        Mar 2026\n";
    assert_eq!((run.status, &*run.out, &*run.err), (0, line, ""));
}

#[test]
fn errors_are_a_warning_and_an_outage_that_goes_on_is_an_error() {
    for (days, count, severity, words) in [
        (LAST_WEEK, 10, "warning", "Googlebot got errors on 70 of 350 requests (20%, usually 0%)"),
        (24..=24, 30, "warning", "on 24 Mar 2026, and have fallen since"),
        (27..=28, 50, "error", "They rose on 27–28 Mar 2026"),
    ] {
        let story = steady(ALWAYS).answers(days, count, "/teas/", GOOGLEBOT, 503);
        let report = story.check("");
        assert_eq!(findings(&report, "crawl-errors"), json!([[null, severity]]));
        assert!(message(&report, "crawl-errors").contains(words), "{report}");
        assert_eq!(story.folder().run("followup a.log --fail-on warning").status, 1);
    }
}

#[test]
fn a_busier_crawler_does_not_hide_what_googlebot_gets() {
    let story = steady(ALWAYS).without(LAST_WEEK, &["Googlebot", "/teas/"]).crawls(ALWAYS, 300, "/teas/", "PetalBot");
    let report = story.answers(LAST_WEEK, 12, "/teas/", GOOGLEBOT, 403).check("");
    assert!(text(&report["answer"]).starts_with("Googlebot now gets errors on most of its requests"), "{report}");
}

#[test]
fn errors_that_every_week_has_are_said_and_raise_no_alarm() {
    let report = steady(ALWAYS).answers(ALWAYS, 10, "/teas/", GOOGLEBOT, 403).check("");
    assert_eq!((findings(&report, "crawl-errors"), alarms(&report)), (json!([[null, "note"]]), vec![]));
    assert!(text(&report["answer"]).starts_with("As before, Googlebot got errors on 20% of its requests. "));
}

#[test]
fn one_bad_week_does_not_make_errors_usual() {
    let story =
        steady(8..=28).answers(15..=21, 13, "/teas/", GOOGLEBOT, 500).answers(LAST_WEEK, 36, "/teas/", GOOGLEBOT, 500);
    assert_eq!(alarms(&story.check("")), ["crawl-errors"]);
}

#[test]
fn a_home_page_or_a_sitemap_that_fails_is_named_however_small_its_share() {
    for (url, status) in [("/?", 500), ("/sitemap.xml", 404)] {
        let story = steady(ALWAYS).crawls(EARLIER, 2, url, GOOGLEBOT).answers(LAST_WEEK, 2, url, GOOGLEBOT, status);
        let report = Story { log: story.log.replace("/? ", "/ ") }.check("");
        assert!(message(&report, "crawl-errors").contains("Since 22 Mar 2026"), "{url}");
    }
}

#[test]
fn many_404s_where_pages_used_to_work_are_reported_even_if_they_have_ended() {
    for (days, count) in [(LAST_WEEK, 25), (24..=25, 60)] {
        let report = steady(ALWAYS).answers(days, count, "/teas/", BINGBOT, 404).check("");
        assert!(
            message(&report, "crawl-errors").contains("parts of the site that used to work, most of all to /teas/")
        );
    }
}

#[test]
fn pages_that_stopped_working_are_named() {
    for (status, severity, words) in [(404, "error", "404 or 410"), (301, "warning", "a redirect")] {
        let story = steady(ALWAYS).crawls(1..=25, 15, "/guides/", GOOGLEBOT).answers(
            26..=28,
            15,
            "/guides/",
            GOOGLEBOT,
            status,
        );
        let report = story.check("");
        assert_eq!(findings(&report, "crawl-errors"), json!([[null, severity]]));
        let message = message(&report, "crawl-errors");
        assert!(["/guides/", "26 Mar 2026", words].iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
fn a_family_that_is_new_or_has_grown_is_named_once() {
    for (earlier, words) in [(0, "against none"), (10, "against 70")] {
        let report = steady(ALWAYS)
            .crawls(EARLIER, earlier, "/calendar/", GOOGLEBOT)
            .crawls(LAST_WEEK, 90, "/calendar/", GOOGLEBOT)
            .check("");
        assert_eq!(findings(&report, "crawl-changed"), json!([[null, "warning"]]));
        let message = message(&report, "crawl-changed");
        assert!(
            message.starts_with("Googlebot made 630 requests a week for /calendar/") && message.contains(words),
            "{message}"
        );
    }
}

#[test]
fn a_section_that_earns_visits_and_is_no_longer_crawled_is_named() {
    let report = steady(ALWAYS).crawls(EARLIER, 20, "/guides/", GOOGLEBOT).check("");
    assert!(message(&report, "crawl-changed").contains("0 requests a week for /guides/"), "{report}");
    let without_visits = steady(ALWAYS).crawls(EARLIER, 20, "/tags/", GOOGLEBOT).check("");
    assert_eq!(alarms(&without_visits), [""; 0]);
}

#[test]
fn the_volume_of_a_main_crawler_is_an_alarm_and_that_of_another_a_note() {
    let doubled = steady(ALWAYS).crawls(LAST_WEEK, 60, "/teas/", GOOGLEBOT).check("");
    assert_eq!(alarms(&doubled), ["crawl-changed"]);
    let halved = steady(ALWAYS).crawls(EARLIER, 60, "/teas/", GOOGLEBOT).check("");
    assert_eq!(halved["answer"], "The crawl of Googlebot fell by 60%");
    let burst = steady(ALWAYS).crawls(LAST_WEEK, 200, "/teas/", "GPTBot/1.3").check("");
    assert_eq!(
        (findings(&burst, "crawl-changed"), text(&burst["decision"])),
        (json!([[null, "note"]]), "no-harm-found")
    );
}

#[test]
fn a_crawler_that_gives_up_on_dead_urls_is_no_alarm() {
    assert_eq!(alarms(&steady(ALWAYS).answers(EARLIER, 90, "/old/", GOOGLEBOT, 404).check("")), [""; 0]);
}

#[test]
fn a_crawler_or_visits_that_stop_show_after_two_days() {
    let uncrawled = steady(ALWAYS).without(27..=28, &["Googlebot", "/teas/"]).check("");
    assert_eq!(uncrawled["answer"], "Googlebot stopped crawling on 27 Mar 2026");
    let unvisited = steady(ALWAYS).without(27..=28, &[GOOGLE]).check("");
    assert_eq!(
        (alarms(&unvisited), text(&unvisited["answer"])),
        (vec!["visits-fell"], "Search visits stopped on 27 Mar 2026")
    );
    // A crawler that has paused for as long before may be pausing again.
    let pausing = steady(ALWAYS).without(27..=28, &["bingbot"]).without(10..=12, &["bingbot"]).check("");
    assert_eq!(alarms(&pausing), [""; 0]);
}

#[test]
fn a_fall_of_visits_names_its_sections() {
    let site = steady(ALWAYS).without(LAST_WEEK, &[GOOGLE, "/guides/"]).check("");
    assert_eq!(site["answer"], "Search visits fell by 43%");
    assert!(
        message(&site, "visits-fell").contains("fell most in /guides/{id} (from 210 to 0 visits a week)"),
        "{site}"
    );
    let section = steady(ALWAYS).visits(EARLIER, 12, "/sale/", GOOGLE).check("");
    assert!(text(&section["answer"]).starts_with("Search visits to /sale/"), "{section}");
}

#[test]
fn neither_weekends_nor_one_unusual_week_raise_or_hide_an_alarm() {
    let on_weekdays =
        |story: Story, (week, count): (u8, usize)| story.visits(7 * week + 1..=7 * week + 5, count, "/teas/", GOOGLE);
    let with_weeks = |counts: [usize; 4]| (0..).zip(counts).fold(steady(ALWAYS), on_weekdays).check("");
    assert_eq!(alarms(&with_weeks([150, 150, 150, 150])), [""; 0]);
    assert_eq!(alarms(&with_weeks([150, 150, 500, 150])), [""; 0]);
    assert_eq!(alarms(&with_weeks([150, 20, 150, 60])), ["visits-fell"]);
}

#[test]
fn visits_that_are_too_few_to_judge_are_not_called_usual() {
    let story = Story::default().crawls(ALWAYS, 40, "/teas/", GOOGLEBOT).fetches(ALWAYS, GOOGLEBOT, 200, 400);
    let report = story.visits(ALWAYS, 2, "/teas/", GOOGLE).check("");
    assert_eq!(
        report["answer"],
        "Search visits are too few to compare. There was no clear change in crawling, errors and robots.txt on 22–28 \
         Mar 2026"
    );
}

#[test]
fn a_change_of_the_file_is_reported_in_its_week_with_its_time_and_sizes() {
    let story = steady(ALWAYS).without(24..=28, &["/robots.txt"]).fetches(24..=28, GOOGLEBOT, 200, 26);
    let report = story.check("");
    assert_eq!(
        message(&report, "robots-txt-changed"),
        "/robots.txt went from 400 to 26 bytes between 10:00 on 23 Mar and 10:00 UTC on 24 Mar 2026"
    );
    assert_eq!(columns(&report["robots_txt_changes"], "day size_before size_after"), json!([["2026-03-24", 400, 26]]));

    let earlier = steady(ALWAYS).without(1..=9, &["/robots.txt"]).fetches(1..=9, GOOGLEBOT, 200, 26).check("");
    assert_eq!((alarms(&earlier), columns(&earlier["robots_txt_changes"], "day")), (vec![], json!([["2026-03-10"]])));
}

#[test]
fn a_change_that_one_week_could_not_confirm_is_reported_in_the_next() {
    let story = steady(ALWAYS).without(21..=28, &["/robots.txt"]).add(21..=21, 1, crawl("/robots.txt"), 26);
    let story = story.fetches(22..=28, GOOGLEBOT, 200, 26);
    assert_eq!(alarms(&story.check("--until 2026-03-21")), [""; 0]);
    assert!(message(&story.check(""), "robots-txt-changed").ends_with("21 Mar 2026"));
}

#[test]
fn a_file_that_fails_for_googlebot_alone_or_now_redirects_is_reported() {
    let others = || steady(ALWAYS).add(ALWAYS, 30, by(BINGBOT, "/robots.txt"), 400);
    let failing = others().without(27..=28, &["Googlebot", "/robots.txt"]).fetches(27..=28, GOOGLEBOT, 503, 9);
    assert_eq!(findings(&failing.check(""), "robots-txt-errors"), json!([[null, "error"]]));
    let redirected = others().without(27..=28, &["/robots.txt"]).answers(27..=28, 9, "/robots.txt", GOOGLEBOT, 301);
    assert_eq!(redirected.check("")["answer"], "robots.txt now redirects");
}

#[test]
fn the_day_of_a_recent_release_switches_no_check_off() {
    let report = steady(ALWAYS).without(26..=28, &[GOOGLE]).check("--shipped 2026-03-26");
    assert_eq!((text(&report["first_day"]), alarms(&report)), ("2026-03-22", vec!["visits-fell"]));
}

#[test]
fn a_file_that_goes_missing_is_emptied_fails_or_is_refused_is_reported() {
    for (status, size, code) in [
        (404, 150, "robots-txt-changed"),
        (200, 0, "robots-txt-changed"),
        (503, 9, "robots-txt-errors"),
        (403, 9, "robots-txt-missing"),
    ] {
        let story = steady(ALWAYS).without(26..=28, &["/robots.txt"]).fetches(26..=28, GOOGLEBOT, status, size);
        assert_eq!(alarms(&story.check("")), [code], "{status}");
    }
    let never_had_one = steady(ALWAYS).without(ALWAYS, &["/robots.txt"]).fetches(ALWAYS, GOOGLEBOT, 404, 150).check("");
    assert_eq!((alarms(&never_had_one), text(&never_had_one["decision"])), (vec![], "no-harm-found"));
}

#[test]
fn spam_is_reported_as_suggestions_report_it() {
    let spam = |story: Story, number| {
        story.crawls(LAST_WEEK, 1, &format!("/news/?view=slot-casino-bonus-{number}"), GOOGLEBOT)
    };
    let report = (0..60).fold(steady(ALWAYS), spam).check("");
    assert_eq!(findings(&report, "spam-urls"), json!([[null, "error"]]));
}

#[test]
fn with_the_day_of_a_release_all_days_since_are_checked() {
    let story = steady(ALWAYS).without(SINCE, &["/robots.txt"]).fetches(SINCE, GOOGLEBOT, 200, 450);
    let report = story.answers(17..=17, 30, "/teas/", GOOGLEBOT, 500).check(SHIPPED);
    assert_eq!((text(&report["first_day"]), alarms(&report)), ("2026-03-15", vec!["crawl-errors"]));
    assert_eq!(findings(&report, "robots-txt-changed"), json!([[null, "note"]]));
    steady(ALWAYS).folder().refuses("followup a.log --shipped 2026-04-02", &["2026-03-28", "--shipped"]);
}

#[test]
fn visits_that_fall_as_all_crawling_does_may_be_a_gap_in_the_log() {
    // The arguments are the daily counts of the last week. Each was 40 before.
    let story = |googlebot: usize, ahrefs: usize, teas: usize, guides: usize| {
        let week = |story: Story, days: Days, [googlebot, ahrefs, teas, guides]: [usize; 4]| {
            let crawled = story.crawls(days.clone(), googlebot, "/teas/", GOOGLEBOT).crawls(
                days.clone(),
                ahrefs,
                "/teas/",
                AHREFS,
            );
            crawled.visits(days.clone(), teas, "/teas/", GOOGLE).visits(days, guides, "/guides/", GOOGLE)
        };
        let earlier = week(Story::default().fetching(GOOGLEBOT), EARLIER, [40; 4]);
        week(earlier, LAST_WEEK, [googlebot, ahrefs, teas, guides])
    };
    let gap = story(16, 16, 16, 16);
    for report in [gap.check(""), gap.follow(SHIPPED)] {
        assert_eq!((alarms(&report), text(&report["decision"])), (vec!["visits-fell"], "check"));
        assert!(text(&report["answer"]).starts_with("The log may have gaps"), "{report}");
    }
    for loss in [story(40, 40, 16, 16), story(16, 40, 16, 16)] {
        for report in [loss.check(""), loss.follow(SHIPPED)] {
            assert!(!message(&report, "visits-fell").contains("may lack"), "{report}");
        }
    }
    assert!(message(&story(20, 20, 40, 0).check(""), "visits-fell").contains("/guides/"));
}
