//! IIS logs a space as `+`, so such a path has two meanings, and harm to either counts.

use serde_json::json;

use crate::support::*;

/// Returns a log in which Googlebot fetches, and a searcher lands on, each of 20 documents.
fn documents(software: &str) -> String {
    let fields = "date time cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) cs(Referer) sc-status";
    let requests = (0..20).flat_map(|number| [(GOOGLEBOT, "-"), (BROWSER, GOOGLE)].map(|client| (number, client)));
    let lines = requests.map(|(number, (agent, referrer))| {
        let agent = agent.replace(' ', "+");
        format!("2026-03-02 10:00:00 GET /Shared+Documents/{number}.pdf a=b+c 192.0.2.1 {agent} {referrer} 200\n")
    });
    format!("#Software: {software}\n#Fields: {fields}\n{}", lines.collect::<String>())
}

const IIS: &str = "Microsoft Internet Information Services 10.0";

#[test]
fn harm_to_either_meaning_counts_once() {
    for (rules, blocked) in [
        ("Disallow: /Shared%20Documents/\n", 20),
        ("Disallow: /Shared+Documents/\n", 20),
        ("Disallow: /Shared%20Documents/\nDisallow: /Shared+Documents/\n", 20),
        ("Disallow: /Shared\nAllow: /Shared+Documents/\n", 20),
        ("Disallow: /Shared\nAllow: /Shared%20Documents/\n", 20),
        // The query is logged as it was sent.
        ("Disallow: /*?a=b%20c\n", 0),
    ] {
        let folder = site("Disallow:\n", rules, &[]).with("a.log", documents(IIS));
        assert_eq!(folder.run("snapshot a.log --output a.snap").status, 0);
        for input in ["a.log", "a.snap"] {
            let totals = json!([folder.replay(input)["totals"]]);
            assert_eq!(
                columns(&totals, "requests newly_blocked landings_blocked"),
                json!([[20, blocked, blocked]]),
                "{rules}"
            );
        }
    }
}

#[test]
fn a_new_block_of_one_meaning_is_not_hidden_by_an_old_block_of_the_other() {
    let live = "Disallow: /Shared+Documents/\n";
    let folder = site(live, &format!("{live}Disallow: /Shared%20Documents/\n"), &[]).with("a.log", documents(IIS));
    assert_eq!(folder.replay("a.log")["decision"], "do-not-ship");
}

#[test]
fn a_plus_in_any_other_log_is_a_plus() {
    let hits = [crawl("/c++/1"), visit("/c++/1", GOOGLE)];
    assert_eq!(site("Disallow:\n", "Disallow: /c%20\n", &hits).replay("a.log")["totals"]["newly_blocked"], 0);
}
