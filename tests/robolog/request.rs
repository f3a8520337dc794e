//! The workbench and the terminal give the same answer to the same files, and no name of a column decides a gate.

use std::io::Cursor;

use robolog::workbench::{GivenFile, Workbench};
use robolog::{CancelToken, Catalogue, HostFile, Request, Robots};
use serde_json::{Value, json};

use crate::support::*;

/// Returns a workbench that has read `a.log`, with no server and on this thread.
fn workbench(folder: &Folder, host: Option<&str>) -> Workbench {
    let file = |name: &str| HostFile {
        host: host.map(String::from),
        robots: Robots::parse(name, folder.text(name).as_bytes()),
    };
    let mut request = Request::new(Catalogue::builtin());
    request.drafts.push(file("new.txt"));
    request.baselines.push(file("live.txt"));
    let workbench = Workbench::new(request, true, &[]).unwrap();
    workbench.add_files(vec![GivenFile::on_disk(folder.path("a.log")).unwrap()], Vec::new());
    workbench.take_readings().into_iter().for_each(|task| task.run());
    workbench
}

fn call(workbench: &Workbench, name: &str, text: &str) -> Vec<u8> {
    workbench.call(name, json!({ "text": text }).to_string().as_bytes(), CancelToken::default()).unwrap()
}

#[test]
fn the_workbench_reports_what_a_replay_does_on_one_host_or_several() {
    let lines = shop_log(600);
    let hosts = ["a.example", "b.example"].into_iter().cycle();
    let log: String = hosts.zip(lines.lines()).map(|(host, line)| format!("{host}:443 {line}\n")).collect();
    let folder = Folder::new().with("a.log", log);
    for (host, files) in [(None, BOTH), (Some("a.example"), "--robots a.example=new.txt --baseline a.example=live.txt")]
    {
        let archive = call(&workbench(&folder, host), "download/report.zip", &folder.text("new.txt"));
        let mut archive = zip::ZipArchive::new(Cursor::new(archive)).unwrap();
        folder.run(&format!("replay '{}' {files} --out out", folder.path("a.log").display()));
        for name in folder.list("out") {
            let text = std::io::read_to_string(archive.by_name(&name).unwrap()).unwrap();
            assert!(text == folder.text(&format!("out/{name}")), "{name} with {files}");
        }
    }
}

#[test]
fn the_workbench_leaves_a_new_section_to_the_owner_as_suggest_does() {
    let numbered = |start: &str| (0..600).map(|number| format!("{start}{number}")).collect::<Vec<_>>();
    let [pages, searches, new_section] = ["/teas/", "/search?q=", "/filter/a,"].map(numbered);
    let mut hits = Vec::new();
    for number in 0..600 {
        let day = 1 + (number % 28) as u8;
        hits.extend(
            [
                crawl(&pages[number % 50]),
                visit(&pages[number % 50], GOOGLE),
                visit("/", GOOGLE),
                crawl(&searches[number]),
            ]
            .map(|hit| Hit { day, ..hit }),
        );
        hits.push(Hit { day: 26 + (number % 3) as u8, ..crawl(&new_section[number]) });
    }
    let folder = site("", "", &hits);
    let suggested = folder.json("suggest a.log --baseline live.txt");
    let offers: Value =
        serde_json::from_slice(&call(&workbench(&folder, None), "suggestions", "User-agent: *\n")).unwrap();

    let with_rules = suggested["families"].as_array().unwrap().iter().filter(|row| row["rules"] != json!([]));
    let mut advice = Vec::new();
    for row in with_rules {
        let reason = row["reason"].as_str().unwrap();
        assert!(offers.as_str().unwrap().contains(reason), "{reason} is not in {offers}");
        advice.push((row["advice"].as_str().unwrap(), reason.contains("may yet earn")));
    }
    advice.sort();
    assert_eq!(advice, [("block", false), ("your-call", true)]);
}

#[test]
fn the_workbench_refuses_the_files_of_two_hosts_as_a_replay_does() {
    let folder = Folder::new().with("a.log", log_on("a.example", &[crawl("/")]));
    for command in ["replay", "ui --no-open"] {
        folder.refuses(
            &format!("{command} a.log --robots a.example=new.txt --baseline b.example=live.txt"),
            &["a.example has no live file"],
        );
    }
}

#[test]
fn no_name_of_a_weight_column_passes_a_gate() {
    let status = |column: &str, flags: &str| {
        let folder = site("", "Disallow: /sale\n", &[]).with("a.csv", format!("Page,{column}\n/sale,900\n/,100\n"));
        folder.run(&format!("replay a.csv {BOTH} --weight '{column}' --fail-on error {flags}")).status
    };
    for column in [
        "Sessions",
        "Non-bot sessions",
        "Non-bot hits",
        "Revenue",
        "Traffic (both engines)",
        "Entrances (bots excluded)",
    ] {
        assert_eq!(status(column, ""), 1, "{column}");
    }
    for column in ["Hits", "Quote requests", "Robot toys sold", "Canonical crawl requests"] {
        let statuses = ["", "--weight-counts visits", "--weight-counts requests"].map(|flags| status(column, flags));
        assert_eq!(statuses, [2, 1, 0], "{column}");
    }
}

#[test]
fn a_report_says_what_a_weight_was_taken_for_and_gives_no_all_clear_on_a_guess() {
    let folder = site("", "Disallow: /sale\n", &[]).with("a.csv", "Page,Hits\n/sale,900\n/,100\n");
    let folder = folder.with("keep.txt", "/\n");
    folder.refuses(&format!("replay a.csv {BOTH} --weight-counts visits"), &["no column gives a weight", "--weight"]);
    assert_eq!(
        folder.replay("a.csv --weight Hits --protect keep.txt --weight-counts requests")["decision"],
        "no-harm-found"
    );
    let report = folder.replay("a.csv --weight Hits --protect keep.txt");
    assert_eq!(report["decision"], "check");
    assert!(report["checks"][0]["reason"].as_str().unwrap().contains("`Hits` is taken to count crawlers' requests"));
}

#[test]
fn the_workbench_shows_the_decision_for_each_host() {
    let on = |host, page| log_on(host, &[crawl("/"), visit(page, GOOGLE)]);
    let folder = site("", "Disallow: /sale\n", &[]).with("a.log", on("a.example", "/sale") + &on("b.example", "/"));
    let figures: Value =
        serde_json::from_slice(&call(&workbench(&folder, None), "figures", &folder.text("new.txt"))).unwrap();
    let text = regex::Regex::new("<[^>]*>").unwrap().replace_all(figures["verdict"].as_str().unwrap(), "");
    assert!(text.contains("a.exampleDo not ship") && text.contains("b.exampleCheck before shipping"), "{text}");
}
