//! Hosts, snapshots, input that cannot show a deploy, and the outputs.

use robolog::{Catalogue, Dates, FollowupOptions, Inputs, ReadOptions, Robots, Site, Traffic};
use serde_json::json;

use super::story::*;
use crate::support::*;

/// It gets the file on the 8th, and bingbot ignores it.
fn earlier_deploy() -> Story {
    let story = Story::default().fetches(1..=7, BINGBOT, 200, OLD.len()).fetches(8..=20, BINGBOT, 200, NEW.len());
    story.crawls(1..=20, 5, "/filter/", BINGBOT).crawls(1..=20, 5, "/p/", BINGBOT)
}

#[test]
fn each_host_has_its_own_day_and_its_own_period() {
    let log = Story::usual().on("shop.example") + &earlier_deploy().on("de.shop.example");
    let folder = Story { log }.folder();
    for robots in ["--robots new.txt", "--robots shop.example=new.txt --robots de.shop.example=new.txt"] {
        let report = folder.json(&format!("followup a.log {robots} --baseline live.txt"));
        assert_eq!(
            columns(&report["deploys"], "host shipped days_after decision"),
            json!([
                ["shop.example", "2026-03-15", 13.0, if robots.contains('=') { "no-harm-found" } else { "check" }],
                ["de.shop.example", "2026-03-08", 12.0, "check"]
            ])
        );
        assert_eq!(
            columns(&report["crawlers"], "host crawler outcome blocked_per_day_after"),
            json!([["shop.example", "Googlebot", "obeyed", 0.0], ["de.shop.example", "bingbot", "ignored", 5.0]])
        );
    }
    let one = folder.json(&format!("followup a.log {BOTH} --host shop.example"));
    assert_eq!((text(&one["decision"]), one["deploys"].as_array().unwrap().len()), ("no-harm-found", 1));
}

#[test]
fn a_host_that_shows_no_deploy_is_named_and_is_an_error_only_if_it_has_its_own_file() {
    let images = Story::default().crawls(ALWAYS, 9, "/filter/", GOOGLEBOT).on("img.example");
    let stray = Story::default().crawls(2..=2, 1, "/filter/", GOOGLEBOT).on("192.0.2.1");
    let folder = Story { log: Story::usual().on("shop.example") + &images + &stray }.folder();
    let report = folder.json(&format!("followup a.log {BOTH}"));
    assert_eq!(columns(&report["crawlers"], "host outcome"), json!([["shop.example", "obeyed"]]));
    let limits = report["limits"].to_string();
    assert!(limits.contains("does not show the deploy (img.example)") && limits.contains("little traffic (192.0.2.1)"));

    let busier = folder.text("a.log") + &images.repeat(9);
    Story { log: busier }.folder().refuses(&format!("followup a.log {BOTH}"), &["img.example", "--host"]);

    let own = "followup a.log --baseline live.txt --robots shop.example=new.txt --robots";
    folder.refuses(&format!("{own} img.example=new.txt"), &["img.example", "--shipped"]);
    folder.refuses(&format!("{own} typo.example=new.txt"), &["typo.example", "no crawler's request"]);
    assert_eq!(folder.run(&format!("{own} img.example=live.txt")).status, 0);
}

#[test]
fn snapshots_threads_and_a_small_budget_change_nothing() {
    let folder = Folder::new().with("a.log.gz", project_file("samples/deploy.log.gz"));
    folder.run("snapshot a.log.gz --until 2026-03-16 --output early.tsv.gz");
    folder.run("snapshot a.log.gz --since 2026-03-17 --output late.tsv.gz");
    let follow = |arguments: &str| {
        let mut report = folder.json(&format!("followup {BOTH} {arguments}"));
        report["input"].take();
        report
    };
    let plain = follow("a.log.gz --threads 1");
    assert_eq!(plain["shipped"], "2026-03-16");
    for arguments in ["a.log.gz --threads 5 --memory 1MiB", "early.tsv.gz late.tsv.gz"] {
        assert!(follow(arguments) == plain, "{arguments}");
    }
}

/// The fetches are looked up in their shards alone, and a replay counts them in a walk over all.
#[test]
fn the_fetches_of_many_hosts_are_those_that_a_replay_counts() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut log = String::new();
    let mut files = String::new();
    for host in 0..60 {
        let last = random.u8(16..=28);
        log += &Story::default().fetches(random.u8(1..15)..=last, GOOGLEBOT, 200, 9).on(&format!("h{host}.example"));
        files += &format!(" --robots h{host}.example=new.txt");
    }
    let folder = Story { log }.folder();
    let followed = folder.json(&format!("followup a.log {files} --baseline live.txt {SHIPPED}"));
    let fetches: u64 = followed["days"].as_array().unwrap().iter().map(|row| row["fetches"].as_u64().unwrap()).sum();
    assert_eq!(json!(fetches), folder.replay("a.log")["input"]["robots_txt_fetches"]);

    let screen = folder.run(&format!("followup a.log {files} --baseline live.txt {SHIPPED} --out out")).out;
    assert!(screen.lines().count() <= 70 && screen.contains("more in deploys.csv"), "{screen}");
    assert!(folder.text("out/summary.md").len() < 10_000);
}

#[test]
fn input_that_cannot_show_a_deploy_is_refused_with_its_cause() {
    let usual = Story::usual();
    let without_agents: String =
        usual.log.lines().map(|line| format!("{}\n", line.rsplitn(5, '"').last().unwrap().trim_end())).collect();
    let folder = usual.folder().with("urls.txt", "https://shop.example/a\n").with("common.log", without_agents);
    let folder = folder.with("undated.csv", format!("url,user_agent\n/a,\"{GOOGLEBOT}\"\n"));
    for (input, cause) in [("urls.txt", "list of URLs"), ("undated.csv", "no dates"), ("common.log", "no user agents")]
    {
        folder.refuses(&format!("followup {input} {BOTH} {SHIPPED}"), &[cause]);
    }
    let named = folder.json(&format!("followup common.log {BOTH} --agent Googlebot"));
    assert_eq!((text(&named["crawlers"][0]["outcome"]), alarms(&named)), ("obeyed", vec!["no-user-agent"]));

    let mixed = folder.json(&format!("followup a.log common.log undated.csv {BOTH}"));
    assert_eq!(mixed["crawlers"], usual.follow("")["crawlers"]);
    assert!(
        mixed["limits"].to_string().contains("1 request with no date")
            && mixed["limits"].to_string().contains("no user agent")
    );
}

#[test]
fn a_damaged_log_is_no_all_clear() {
    let mut lines: Vec<String> = Story::usual().log.lines().map(|line| format!("{line}\n")).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut lines);
    let packed = gzip(lines.concat());
    let run =
        Story::usual().folder().with("cut.gz", &packed[..packed.len() - 4]).run(&format!("followup cut.gz {BOTH}"));
    assert!(run.status == 2 && run.out.starts_with("Needs a look") && run.out.contains("INCOMPLETE"), "{}", run.out);
}

#[test]
fn the_library_refuses_traffic_whose_days_were_not_kept() {
    let catalogue = Catalogue::builtin();
    let folder = Story::usual().folder();
    let mut options = ReadOptions::default();
    options.dates = Dates::OfBots;
    let traffic = Traffic::read(&Inputs::find([folder.path("a.log")]).unwrap(), &catalogue, &options).unwrap();
    let site = Site::new(Robots::parse("new", NEW.as_bytes()), Some(Robots::parse("old", OLD.as_bytes())));
    let refusal = robolog::followup(&traffic, &[site], &catalogue, &FollowupOptions::default()).unwrap_err();
    assert!(refusal.to_string().contains("Dates::OfBotsAndVisits"));
}

#[test]
fn text_from_the_log_and_the_file_stays_text_in_every_output() {
    let attack = "<img/src=x>[a](b)\u{1b}[2J";
    let story = Story::usual().crawls(SINCE, 1, &format!("/private/{attack}"), GOOGLEBOT);
    let story =
        story.crawls(ALWAYS, 5, &format!("/{attack}"), AHREFS).visits(BEFORE, 30, &format!("/{attack}"), GOOGLE);
    let folder = story.folder().with("new.txt", format!("{NEW}Disallow: /<img/src=x>[a](b)\n"));
    let screen = folder.run(&format!("followup a.log {BOTH} {SHIPPED} --out out")).out;
    assert!(screen.contains("<img/src=x>") && !screen.contains('\u{1b}'));
    for file in ["report.html", "summary.md"] {
        let output = folder.text(&format!("out/{file}"));
        assert!(output.contains("img/src=x") && !output.contains("<img"), "{file}");
    }
    assert!(!folder.text("out/summary.md").contains("[a](b)"));
}

#[test]
fn a_query_that_only_people_requested_is_masked() {
    let report = Story::usual().visits(BEFORE, 30, "/sale/a?email=secret", GOOGLE).follow("");
    assert_eq!(finding(&report, "landings-fell")["examples"], json!(["/sale/a?email=*"]));
    assert!(!report.to_string().contains("secret"));
}
