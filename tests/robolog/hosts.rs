//! Each host gets its own decision, whether or not it shares a file.

use crate::support::*;

/// A host's crawl and its 200 landings on the home page.
fn healthy() -> Vec<Hit<'static>> {
    [vec![crawl("/"); 100], vec![visit("/", GOOGLE); 200]].concat()
}

fn two_hosts(more_on_a: &[Hit], more_on_b: &[Hit]) -> Folder {
    let on = |host, more: &[Hit]| log_on(host, &[healthy().as_slice(), more].concat());
    site("", "Disallow: /sale\n", &[]).with("a.log", on("a.example", more_on_a) + &on("b.example", more_on_b))
}

/// Returns the decision on the whole, on `a.example` and on `b.example`.
fn decisions(folder: &Folder, flags: &str) -> [String; 3] {
    let report = folder.replay(&format!("a.log --ignore several-hosts {flags}"));
    let on = |host: &str| report["hosts"].as_array().unwrap().iter().find(|row| row["host"] == host).unwrap();
    [&report, on("a.example"), on("b.example")].map(|row| row["decision"].as_str().unwrap().into())
}

#[test]
fn a_host_is_not_stopped_for_the_landings_that_another_loses() {
    let folder = two_hosts(&[visit("/sale", GOOGLE); 50], &[crawl("/sale")]);
    assert_eq!(decisions(&folder, ""), ["do-not-ship", "do-not-ship", "no-harm-found"]);
    let report = folder.replay("a.log");
    assert!(!report["hosts"][0]["answer"].as_str().unwrap().contains("search visits"), "{}", report["hosts"][0]);
}

#[test]
fn one_rule_is_an_error_where_it_costs_much_and_a_warning_where_it_costs_little() {
    let folder = two_hosts(&[visit("/sale", GOOGLE); 50], &[visit("/sale", GOOGLE); 3]);
    assert_eq!(decisions(&folder, "--landings-threshold 2"), ["do-not-ship", "do-not-ship", "check"]);
}

#[test]
fn a_harm_that_is_folded_into_another_hosts_still_counts() {
    let paths: Vec<String> = (0..8).map(|number| format!("/p{number}/")).collect();
    let on_a: Vec<Hit> = paths[..7].iter().flat_map(|path| [visit(path, GOOGLE); 20]).collect();
    let rules: String = paths.iter().map(|path| format!("Disallow: {path}\n")).collect();
    let folder = two_hosts(&on_a, &[visit(&paths[7], GOOGLE); 10]).with("new.txt", format!("User-agent: *\n{rules}"));
    assert_eq!(findings(&folder.replay("a.log"), "landings-blocked").as_array().unwrap().len(), 1);
    assert_eq!(decisions(&folder, ""), ["do-not-ship"; 3]);
}

#[test]
fn protected_urls_and_failed_fetches_concern_their_own_host() {
    let folder = two_hosts(&[], &[Hit { status: 503, ..crawl("/robots.txt") }])
        .with("own.txt", "https://a.example/sale\n")
        .with("bare.txt", "/sale\n");
    assert_eq!(decisions(&folder, ""), ["check", "no-harm-found", "check"]);
    assert_eq!(decisions(&folder, "--protect own.txt"), ["do-not-ship", "do-not-ship", "check"]);
    assert_eq!(decisions(&folder, "--protect bare.txt"), ["do-not-ship"; 3]);
}

#[test]
fn a_fault_of_the_file_itself_concerns_every_host() {
    let folder = two_hosts(&[], &[]).with("new.txt", "User-agent: *\nDisallow: /\n");
    assert_eq!(decisions(&folder, "--ignore landings-blocked"), ["do-not-ship"; 3]);
}

#[test]
fn one_hosts_landings_do_not_vouch_for_another() {
    let log = log_on("a.example", &healthy()) + &log_on("b.example", &[crawl("/sale"); 150]);
    assert_eq!(decisions(&two_hosts(&[], &[]).with("a.log", log), ""), ["check", "no-harm-found", "check"]);
}

#[test]
fn a_host_is_never_left_out_in_silence() {
    let folder = two_hosts(&[], &[visit("/sale", GOOGLE); 50]);
    let arguments = "replay a.log --baseline a.example=live.txt --robots";
    folder.refuses(&format!("{arguments} new.txt"), &["have no live file: b.example"]);
    assert_eq!(folder.json(&format!("{arguments} new.txt --host a.example"))["decision"], "no-harm-found");
    let limits = folder.json(&format!("{arguments} a.example=new.txt"))["limits"].to_string();
    assert!(limits.contains("Not judged, as no file was given for them: b.example"), "{limits}");
}

#[test]
fn a_report_says_that_it_covers_only_one_host_if_it_left_out_another() {
    let is_filtered = |folder: Folder| {
        let page = folder.run(&format!("replay a.log {BOTH} --host a.example --format html")).out;
        assert!(page.contains("<html"));
        page.contains("covers only the host a.example")
    };
    assert!(is_filtered(two_hosts(&[], &[])));
    assert!(!is_filtered(site("", "", &healthy())));
}

#[test]
fn a_log_of_other_hosts_alone_does_not_lengthen_the_chosen_hosts_period() {
    let on_day = |host: &str, day: &str| {
        let line = format!("[{day}/Mar/2026:10:00:00 +0000] \"GET / HTTP/1.1\" 200 9 \"-\" \"{GOOGLEBOT}\"");
        format!("{host}:443 192.0.2.1 - - {line}\n")
    };
    let (own, other) = (on_day("a.example", "02") + &on_day("a.example", "03"), on_day("b.example", "20"));
    let folder = site("Disallow:", "Disallow: /x", &[]).with("both.log", own.clone() + &other);
    let folder = folder.with("own.log", own).with("other.log", other);
    for (logs, period) in [("own.log other.log", "2–3 Mar 2026"), ("both.log", "2–20 Mar 2026")] {
        let shown = folder.run(&format!("replay {logs} {BOTH} --host a.example")).out;
        assert!(shown.contains(period), "{shown}");
    }
}
