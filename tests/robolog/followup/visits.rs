//! What a deploy cost in visits.

use serde_json::json;

use super::story::*;
use crate::support::*;

fn with_sale(before: usize, since: usize) -> Story {
    Story::usual().visits(BEFORE, before, "/sale/", GOOGLE).visits(SINCE, since, "/sale/", GOOGLE)
}

#[test]
fn a_loss_of_a_third_names_its_line_and_fails_the_gate() {
    let folder = with_sale(60, 39).visits(ALWAYS, 9, "/filter/", GOOGLE).visits(ALWAYS, 40, "/q/", GOOGLE).folder();
    let report = folder.json(&format!("followup a.log {BOTH}"));
    assert_eq!(findings(&report, "landings-fell"), json!([[3, "error"]]));
    assert!(text(&finding(&report, "landings-fell")["examples"][0]).starts_with("/sale/"));
    assert_eq!(
        columns(&report["visits"], "line outcome change"),
        json!([[null, "fell", -0.304], [2, "held", 0.0], [3, "fell", -0.35]])
    );
    assert_eq!(report["decision"], "act-now");
    assert_eq!(folder.run(&format!("followup a.log {BOTH} --fail-on error")).status, 1);
    assert_eq!(folder.run(&format!("followup a.log {BOTH} --fail-on error --ignore landings-fell:/sale/")).status, 0);
    assert_eq!(folder.run(&format!("followup a.log {BOTH}")).status, 0);
}

#[test]
fn a_loss_on_one_host_vouches_for_no_figure_of_a_host_that_may_lack_the_file() {
    let unchanged = Story::default().fetches(ALWAYS, GOOGLEBOT, 200, OLD.len()).crawls(ALWAYS, 10, "/p/", GOOGLEBOT);
    let unchanged = unchanged.visits(ALWAYS, 40, "/p/", GOOGLE).visits(ALWAYS, 40, "/sale/", GOOGLE);
    let folder = Story { log: with_sale(60, 20).on("a.example") + &unchanged.on("b.example") }.folder();
    let files = "--robots a.example=new.txt --robots b.example=new.txt --baseline live.txt";
    let page = folder.run(&format!("followup a.log {files} {SHIPPED} --format html")).out;
    // The saving, the obedience and the visits of the second host are unknown.
    assert_eq!(page.matches("the file may not be in force").count(), 3);
}

#[test]
fn a_smaller_loss_that_is_clear_is_a_warning() {
    let report = with_sale(39, 28).follow("");
    assert_eq!((findings(&report, "landings-fell"), alarms(&report).len()), (json!([[3, "warning"]]), 1));
    assert_eq!(with_sale(39, 38).follow("")["decision"], "no-harm-found");
}

#[test]
fn a_fall_of_the_whole_site_is_a_warning_and_blames_no_line() {
    let story = Story::default().obeying(GOOGLEBOT).visits(BEFORE, 80, "/p/", GOOGLE).visits(SINCE, 8, "/p/", GOOGLE);
    let report = story.visits(BEFORE, 40, "/sale/", GOOGLE).visits(SINCE, 4, "/sale/", GOOGLE).follow("");
    assert_eq!(columns(&report["findings"], "code severity line"), json!([["visits-fell", "warning", null]]));
    assert_eq!(report["answer"], "The whole site lost 90% of its search visits");
}

#[test]
fn a_file_that_does_grave_harm_by_itself_is_an_error_before_any_visit_is_lost() {
    for (rule, code) in [("/", "blocks-everything"), ("/p/", "landings-blocked")] {
        let file = format!("User-agent: *\nDisallow: {rule}\n");
        let story =
            Story::default().fetches(BEFORE, GOOGLEBOT, 200, OLD.len()).fetches(SINCE, GOOGLEBOT, 200, file.len());
        let folder =
            story.crawls(BEFORE, 9, "/p/", GOOGLEBOT).visits(ALWAYS, 40, "/p/", GOOGLE).folder().with("new.txt", file);
        for until in [16, 28] {
            let report = folder.json(&format!("followup a.log {BOTH} --until 2026-03-{until}"));
            assert_eq!((alarms(&report), text(&report["decision"])), (vec![code], "act-now"));
        }
    }
}

#[test]
fn a_loss_within_the_daily_variation_is_neither_an_error_nor_all_clear() {
    let report = with_sale(2, 2).visits(5..=5, 150, "/sale/", GOOGLE).follow("");
    assert_eq!((alarms(&report), text(&report["decision"])), (vec![], "check"));
    assert_eq!(report["visits"][1]["outcome"], "unclear");
}

#[test]
fn a_short_period_is_too_early_unless_the_fall_is_plain() {
    let decision =
        |story: Story, until: u8| text(&story.follow(&format!("--until 2026-03-{until}"))["decision"]).to_string();
    assert_eq!([15, 18, 19].map(|until| decision(with_sale(30, 3), until)), ["too-early", "too-early", "act-now"]);
    assert_eq!([20, 21].map(|until| decision(with_sale(30, 30), until)), ["too-early", "no-harm-found"]);
    let folder = with_sale(30, 3).folder();
    let arguments = format!("followup a.log {BOTH} --until 2026-03-17");
    assert!(folder.run(&arguments).out.contains("too early to judge search visits"));
    folder.refuses(&format!("{arguments} --require landings"), &["--require landings", "too early"]);
}

#[test]
fn a_fall_that_starts_late_shows_in_the_last_week() {
    let report = with_sale(30, 15).visits(15..=21, 15, "/sale/", GOOGLE).follow("");
    assert_eq!(columns(&report["visits"], "outcome counted_from change")[1], json!(["fell", "2026-03-22", -0.5]));
}

#[test]
fn a_file_that_blocks_the_whole_site_is_judged_by_the_days_before() {
    let story = Story::default().obeying(GOOGLEBOT).visits(BEFORE, 40, "/p/", GOOGLE).visits(SINCE, 10, "/p/", GOOGLE);
    let report = story
        .folder()
        .with("new.txt", "User-agent: *\nDisallow: /\n")
        .json(&format!("followup a.log {BOTH} {SHIPPED}"));
    assert_eq!(findings(&report, "landings-fell"), json!([[2, "error"]]));
    assert_eq!(columns(&report["visits"], "rest_per_day_before change")[0], json!([null, -0.75]));
}

#[test]
fn lines_with_too_few_visits_each_can_fall_together() {
    let rules: String = (0..12).map(|page| format!("Disallow: /sale/{page}$\n")).collect();
    let story = (1..=7).fold(Story::usual(), |story, half| story.visits(2 * half..=2 * half, 12, "/sale/", GOOGLE));
    let report = story
        .folder()
        .with("new.txt", format!("User-agent: *\n{rules}"))
        .json(&format!("followup a.log {BOTH} {SHIPPED}"));
    assert!(
        text(&finding(&report, "landings-fell")["message"])
            .starts_with("the pages of 12 lines together have lost 100%")
    );
}

#[test]
fn ai_visits_are_judged_for_the_token_that_governs_them() {
    let story = Story::usual().visits(BEFORE, 12, "/p/", CHATGPT).visits(SINCE, 2, "/p/", CHATGPT);
    let with_group = |token: &str| {
        let file = format!("{NEW}\nUser-agent: {token}\nDisallow: /\n");
        story.folder().with("new.txt", file).json(&format!("followup a.log {BOTH} {SHIPPED}"))
    };
    assert_eq!(findings(&with_group("OAI-SearchBot"), "ai-visits-fell"), json!([[6, "error"]]));
    assert_eq!(alarms(&with_group("GPTBot")), [""; 0]);
}

#[test]
fn visits_that_the_log_cannot_show_are_unknown_and_not_all_clear() {
    let crawled = Story::default().obeying(GOOGLEBOT);
    let lost_referrers = crawled.clone().visits(BEFORE, 40, "/p/", GOOGLE).visits(BEFORE, 20, "/sale/", GOOGLE);
    for (story, reason, codes) in [
        (crawled.clone(), "no search visit before", vec![]),
        (lost_referrers, "no search visit after", vec!["visits-fell"]),
    ] {
        let report = story.follow("");
        assert_eq!((alarms(&report), text(&report["decision"])), (codes, "check"));
        assert!(
            report["checks"][0]["ran"] == false && text(&report["checks"][0]["reason"]).contains(reason),
            "{reason}"
        );
    }
    assert_eq!(crawled.follow("")["visit_days"][0]["landings_blocked"], json!(null));
}

#[test]
fn visits_that_stop_have_fallen_however_much_they_varied() {
    let report = with_sale(4, 0).visits(5..=5, 300, "/sale/", GOOGLE).visits(15..=17, 4, "/sale/", GOOGLE).follow("");
    assert_eq!(findings(&report, "landings-fell"), json!([[3, "error"]]));
}

#[test]
fn an_outage_that_goes_on_after_the_deploy_is_no_all_clear() {
    let failing = Story::usual().answers(27..=28, 30, "/p/", GOOGLEBOT, 503).follow("");
    assert_eq!((alarms(&failing), text(&failing["decision"])), (vec!["crawl-errors"], "act-now"));
    let deserted = Story::usual().without(24..=28, &["Googlebot", "/p/"]).follow("");
    assert_eq!(deserted["answer"], "Googlebot stopped crawling on 24 Mar 2026");
    let mended = Story::usual().answers(18..=18, 30, "/p/", GOOGLEBOT, 503).follow("");
    assert_eq!(mended["decision"], "no-harm-found");
}

#[test]
fn harm_to_the_files_that_pages_need_is_reported_as_a_replay_reports_it() {
    let load = Hit { referrer: "https://shop.example/p/1", ..crawl("/filter/app.js") };
    let report = Story::usual().add(BEFORE, 9, load, 100).follow("");
    assert_eq!(
        (alarms(&report), text(&report["answer"])),
        (vec!["assets-blocked"], "The new file blocks files that pages need")
    );
}
