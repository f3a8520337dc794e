//! What is released stays as it is. Scripts read these files, so a snapshot may gain fields and columns, and its
//! wording may change, but no field or column may go, move or change its meaning.

use std::collections::BTreeSet;

use regex::Regex;

use crate::support::*;

/// Compares an output with its file in `snapshots/`. insta would not see a byte order mark or a CR, so both are
/// spelled out.
#[track_caller]
fn pin(name: &str, output: &str) {
    let visible = output.replace('\u{feff}', "<BOM>").replace('\r', "<CR>");
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, visible);
    });
}

/// All that a script or a person gets from a command.
fn transcript(folder: &Folder, arguments: &str) -> String {
    let run = folder.run(arguments);
    format!("$ robolog {arguments}\n{}{}exit {}\n\n", run.out, run.err, run.status)
}

/// Pins what a replay prints, and each file that it writes.
fn pin_replay(name: &str, folder: &Folder, arguments: &str) {
    pin(&format!("{name}.txt"), &transcript(folder, &format!("replay {arguments} --out out")));
    for file in folder.list("out") {
        pin(&format!("{name}-{file}"), &folder.text(&format!("out/{file}")));
    }
}

fn samples() -> Folder {
    Folder::new()
        .with("access.log.gz", project_file("samples/access.log.gz"))
        .with("urls.txt", project_file("samples/urls.txt"))
}

fn faults() -> Folder {
    Folder::new()
        .with("faults.txt", project_file("tests/fixtures/released/faults.txt"))
        .with("faults-live.txt", project_file("tests/fixtures/released/faults-live.txt"))
}

#[test]
fn the_report_of_the_sample_log() {
    pin_replay("log", &samples(), &format!("access.log.gz {BOTH}"));
}

#[test]
fn the_suggestions_for_the_sample_log() {
    let folder = samples();
    pin("suggest.txt", &transcript(&folder, "suggest access.log.gz --baseline live.txt --block ai-training --out out"));
    for file in folder.list("out") {
        pin(&format!("suggest-{file}"), &folder.text(&format!("out/{file}")));
    }
    pin("suggest-list.txt", &transcript(&folder, "suggest urls.txt"));
}

#[test]
fn the_follow_up_of_the_sample_deploy() {
    let folder = Folder::new().with("deploy.log.gz", project_file("samples/deploy.log.gz"));
    let arguments = format!("followup deploy.log.gz {BOTH} --agent Googlebot --agent SemrushBot --fail-on error");
    pin("followup.txt", &transcript(&folder, &format!("{arguments} --out out")));
    for file in folder.list("out") {
        pin(&format!("followup-{file}"), &folder.text(&format!("out/{file}")));
    }
    pin("followup-github.txt", &transcript(&folder, &format!("{arguments} --format github")));
}

#[test]
fn the_fixes_for_a_file_with_every_fault() {
    let folder = faults();
    let runs = ["--diff", "--fix --format json"].map(|flags| transcript(&folder, &format!("lint faults.txt {flags}")));
    pin("fix.txt", &runs.concat());
}

#[test]
fn the_report_of_the_sample_url_list() {
    pin_replay("list", &samples(), "urls.txt --robots new.txt");
}

#[test]
fn the_report_of_two_hosts_on_which_everything_goes_wrong() {
    let hits = [
        crawl("/"),
        crawl("/sale/x"),
        crawl("/files/a"),
        crawl("/tag"),
        crawl("/?q=1&p=2"),
        crawl("/search?q=tea"),
        Hit { day: 5, ..crawl("/account/") },
        Hit { day: 5, agent: "bingbot/2.0", ..crawl("/basket") },
        Hit { status: 410, ..crawl("/old/page") },
        Hit { status: 503, ..crawl("/robots.txt") },
        Hit { client: "192.0.2.9", ..crawl("/") },
        Hit { agent: "Applebot/0.1", ..crawl("/tag/a") },
        Hit { agent: "Google-Safety", ..crawl("/") },
        Hit { agent: "curl/8", ..crawl("/") },
        visit("/sale?code=secret", GOOGLE),
        visit("/sale/best", GOOGLE),
        visit("/help/", "-"),
        visit("/assets/shop.js", "https://shop.example/"),
    ];
    let link = r#"<x:link rel="alternate" hreflang="fr" href="https://shop.example/fr/"/>"#;
    let folder = faults()
        .with("a.log", log_on("shop.example", &hits) + &log_on("de.shop.example", &hits) + "nonsense\n")
        .with("google.txt", "66.249.64.0/27")
        .with("map.xml", format!("<urlset><url><loc>https://shop.example/</loc>{link}</url></urlset>"))
        .with(
            "Pages.csv",
            "Page,Clicks\nhttps://shop.example/sale,30\nhttps://shop.example/tag/a,10\nhttps://a.example/,1",
        );
    let arguments = "a.log --robots shop.example=faults.txt --robots de.shop.example=new.txt \
        --baseline faults-live.txt --protect map.xml --protect Pages.csv --ip-ranges Googlebot=google.txt \
        --live-since 2026-03-01 --ignore noindex --fail-on error --max-newly-blocked 5 --verdicts out/verdicts.csv";
    pin_replay("hosts", &folder, arguments);
}

#[test]
fn what_is_said_about_doubtful_input() {
    let one = log(&[crawl("/s")]);
    let cut_short = gzip(one.repeat(2) + &shop_log(50));
    let folder = Folder::new()
        .with("common.log", one.split(" \"-\"").next().unwrap())
        .with("mostly.log", one.clone() + &"nonsense\n".repeat(7))
        .with("hosts.log", format!("a.example:80 {one}b.example:80 {one}"))
        .with("dates.log", one.replace("02/Mar", "32/Mar") + &one)
        .with("proxy.log", one.replace("66.249.64.1", "10.0.0.1"))
        .with("google.txt", "66.249.64.0/27")
        .with("cut.gz", &cut_short[..cut_short.len() - 4])
        .with("latin1.csv", b"Address,Title\n/s,caf\xe9\n");
    folder.run("snapshot hosts.log --drop-query-values --output masked.gz");
    let runs = [
        "common.log",
        "mostly.log",
        "hosts.log hosts.log",
        "dates.log --since 2026-03-01",
        "proxy.log --ip-ranges Googlebot=google.txt",
        "cut.gz --fail-on warning --ignore near-miss --ignore blocks-assets",
        "latin1.csv",
        "masked.gz --all-traffic --ip-ranges Googlebot=google.txt",
    ];
    pin("doubts.txt", &runs.map(|run| transcript(&folder, &format!("replay {run} --robots new.txt"))).concat());
}

#[test]
fn how_files_are_read() {
    let folder = samples().with("a.csv", "Address,Clicks\n/sale,30\n").with("letter.txt", "Dear reader,\n");
    let runs = ["access.log.gz a.csv letter.txt --weight Clicks", "access.log.gz a.csv --format json"];
    pin("inspect.txt", &runs.map(|run| transcript(&folder, &format!("inspect {run}"))).concat());
}

#[test]
fn the_unit_of_a_weighted_export() {
    let folder = Folder::new().with("a.csv", "URL,Clicks,Requests\n/sale,30,3\n/print/a,1,1\n/print/a,0,0\n/,70,7\n");
    for (name, flags) in [("rows", ""), ("clicks", "--weight Clicks"), ("requests", "--weight Requests")] {
        pin(&format!("unit-{name}.txt"), &transcript(&folder, &format!("replay a.csv {BOTH} {flags}")));
    }
}

#[test]
fn the_other_commands() {
    let folder = faults()
        .with("page.txt", "<!DOCTYPE html>")
        .with("marked.txt", "\u{feff}User-agent: *\nDisallow: /\nUser-agent: Baiduspider\nDisallow: /");
    let commands = [
        ("lint", "lint faults.txt page.txt marked.txt"),
        ("diff", "diff faults-live.txt new.txt"),
        ("test", "test --robots faults.txt --agent Googlebot --agent Applebot /search?q=1 /tie /robots.txt"),
    ];
    for (name, command) in commands {
        let outputs =
            ["text", "json", "csv"].map(|format| transcript(&folder, &format!("{command} --format {format}")));
        pin(&format!("{name}.txt"), &outputs.concat());
    }
    pin("github.txt", &transcript(&folder, "lint marked.txt --format github"));
    pin("crawlers-header.csv", folder.run("crawlers --format csv").out.lines().next().unwrap());
}

#[test]
fn the_flags_of_each_command_and_their_values() {
    let folder = Folder::new();
    let flag_or_values = Regex::new(r"(?m)^ +(?:-\w, )?(--[a-z-]+)|possible values:([^\]]+)").unwrap();
    let mut text = String::new();
    for command in COMMANDS {
        let help = folder.run(&format!("{command} -h")).out;
        let mut lines = BTreeSet::new();
        let mut flag = "";
        for found in flag_or_values.captures_iter(&help) {
            match found.get(1) {
                Some(name) => {
                    flag = name.as_str();
                    lines.insert(format!("{command} {flag}\n"));
                }
                None => lines.extend(found[2].split(',').map(|value| format!("{command} {flag} {}\n", value.trim()))),
            }
        }
        text.extend(lines);
    }
    pin("flags.txt", &text);
}
