//! Visits that are plainly forged are set aside, and those of people never are.

use serde_json::{Value, json};

use crate::support::*;

const ENGINES: [&str; 3] = [GOOGLE, "https://www.bing.com/", "https://duckduckgo.com/"];
const LOGIN: &str = "https://shop.example/login";

fn line(client: &str, method: &str, url: &str, status: u16, referrer: &str) -> String {
    log(&[Hit { client, status, ..visit(url, referrer) }]).replace("\"GET ", &format!("\"{method} "))
}

/// Returns what each of `count` addresses in a network does.
fn each(network: u8, count: u8, does: impl Fn(&str) -> String) -> String {
    (0..count).map(|number| does(&format!("198.18.{network}.{number}"))).collect()
}

fn readers() -> String {
    let reads = |client: &str| line(client, "GET", "/teas", 200, GOOGLE) + &line(client, "GET", "/a.css", 200, LOGIN);
    log(&[crawl("/teas")]) + &each(1, 200, reads)
}

fn guesses(client: &str) -> String {
    ENGINES
        .map(|engine| line(client, "GET", "/login", 200, engine) + &line(client, "POST", "/login", 200, "-"))
        .concat()
}

fn signs_in(client: &str) -> String {
    line(client, "GET", "/login", 200, GOOGLE) + &line(client, "POST", "/login", 302, LOGIN)
}

fn review(text: &str) -> Value {
    site("", "Disallow: /login", &[]).with("a.log", text).replay("a.log")
}

/// The visits that were set aside, and the landings that the draft blocks.
fn figures(text: &str) -> Value {
    let report = review(text);
    json!([report["input"]["forged_visits"], report["totals"]["landings_blocked"]])
}

#[test]
fn password_guessers_are_set_aside_with_their_number_and_the_reason() {
    let report = review(&(readers() + &each(2, 20, guesses)));
    assert_eq!((&report["decision"], &report["input"]["forged_visits"]), (&json!("no-harm-found"), &json!(60)));
    assert!(finding(&report, "forged-visits")["message"].to_string().contains("60 by addresses that only open forms"));
    let from_one_engine =
        |client: &str| line(client, "GET", "/login", 200, GOOGLE) + &line(client, "POST", "/login", 200, GOOGLE);
    assert_eq!(figures(&(readers() + &each(2, 20, from_one_engine))), json!([20, 0]));
}

#[test]
fn a_scanners_few_hits_are_set_aside_and_a_person_on_dead_results_is_not() {
    let tries = |failures| {
        let dead = move |client: &str| line(client, "GET", "/shell.php", 404, GOOGLE).repeat(failures);
        readers() + &each(2, 10, |client| dead(client) + &line(client, "GET", "/login", 200, GOOGLE))
    };
    assert_eq!([figures(&tries(9)), figures(&tries(2))], [json!([10, 0]), json!([0, 10])]);
}

#[test]
fn a_login_page_that_people_search_for_keeps_their_visits() {
    assert_eq!(figures(&(readers() + &each(2, 20, guesses) + &each(3, 50, signs_in))), json!([60, 50]));
    let in_a_browser = |client: &str| signs_in(client) + &line(client, "GET", "/a.css", 200, LOGIN);
    let besieged = readers() + &each(2, 100, guesses) + &each(3, 10, in_a_browser) + &each(4, 5, signs_in);
    assert_eq!(figures(&besieged), json!([305, 10]));
    // Where a CDN serves the files, loading none is no sign.
    let without_files: String = besieged.split_inclusive('\n').filter(|line| !line.contains(".css")).collect();
    assert_eq!(figures(&without_files), json!([300, 15]));
}

#[test]
fn a_query_does_not_take_a_visit_out_of_a_besieged_page() {
    let with_a_query = |client: &str| line(client, "GET", &format!("/login?next={client}"), 200, GOOGLE);
    assert_eq!(figures(&(readers() + &each(2, 20, guesses) + &each(3, 5, with_a_query))), json!([65, 0]));
}

#[test]
fn visits_behind_a_proxy_are_kept() {
    let with_files = readers() + &each(1, 20, guesses);
    let one_proxy = log(&[crawl("/")]) + &guesses("10.0.0.2").repeat(30);
    let scanned = |client: &str| {
        line(client, "GET", "/login", 200, GOOGLE).repeat(9)
            + &line(client, "GET", "/shell.php", 404, GOOGLE).repeat(20)
    };
    let several_proxies = log(&[crawl("/")]) + &each(2, 4, scanned);
    for (text, landings) in [(with_files, 60), (one_proxy, 90), (several_proxies, 36)] {
        assert_eq!(figures(&text), json!([0, landings]));
    }
}

#[test]
fn the_result_is_the_same_in_any_order_on_any_threads_and_from_a_snapshot() {
    let text = readers() + &each(2, 100, guesses) + &each(1, 30, guesses) + &each(3, 9, signs_in);
    let expected = review(&text);
    assert_eq!(expected["input"]["forged_visits"], 309);
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    for seed in 0..4 {
        fastrand::Rng::with_seed(seed).shuffle(&mut lines);
        let mut folder = site("", "Disallow: /login", &[]);
        for (number, part) in lines.chunks(400).enumerate() {
            folder = folder.with(&format!("logs/{number}.log"), part.concat());
        }
        assert_eq!(folder.run("snapshot logs --output s.tsv.gz").status, 0);
        for input in [&format!("logs --threads {} --memory 1MiB", seed + 1), "s.tsv.gz"] {
            let report = folder.replay(&format!("{input} --ignore overlapping-inputs"));
            assert_eq!((&report["totals"], &report["findings"]), (&expected["totals"], &expected["findings"]));
        }
    }
}
