//! `robolog suggest`: which families it finds, and what it advises.

mod diagnosis;
mod draft;
mod hosts;
mod model;
mod policy;
mod served;
mod sites;
mod weeks;

use robolog::{Catalogue, Matcher, Robots, Verdict};
use serde_json::{Value, json};
use sites::{Dice, LISTS, PRODUCTS, Part, SEARCH, SITES, Worth, log_of};

use crate::support::*;

const LINES: u32 = 6000;
const FACETS: Part = Part(90, Worth::Earns(12), |dice| format!("/filter/{},{}", dice.plant(), dice.below(9000)));

fn folder_with(parts: &[Part]) -> Folder {
    Folder::new().with("a.log", log_of(parts, LINES)).with("live.txt", "User-agent: *\nDisallow: /admin/\n")
}

/// The JSON, with the draft written to `draft.txt`.
#[track_caller]
fn suggest(folder: &Folder, flags: &str) -> Value {
    folder.json(&format!("suggest --baseline live.txt --output draft.txt {flags}"))
}

fn with_advice(suggestions: &Value, advice: &str, names: &str) -> Value {
    let rows = suggestions["families"].as_array().unwrap().iter().filter(|row| row["advice"] == advice);
    columns(&rows.cloned().collect(), names)
}

/// Those that the draft has and the live file does not, sorted.
fn new_rules(folder: &Folder) -> Vec<String> {
    let [live, draft] = ["live.txt", "draft.txt"].map(|name| Robots::read(folder.path(name)).unwrap());
    let is_new = |text: &String| live.rules().iter().all(|rule| rule.text != *text);
    let mut rules: Vec<String> = draft.rules().iter().map(|rule| rule.text.clone()).filter(is_new).collect();
    rules.sort();
    rules.dedup();
    rules
}

#[test]
fn each_kind_of_site_gets_the_rules_of_an_expert_which_hold_on_fresh_traffic() {
    let googlebot = Catalogue::builtin().resolve("Googlebot");
    for (parts, patterns) in SITES {
        let folder = folder_with(parts);
        let suggestions = suggest(&folder, "a.log");
        let text = folder.text("draft.txt");
        let mut rules: Vec<String> = text
            .lines()
            .skip(2)
            .filter(|line| line.contains("Disallow: "))
            .map(|line| line.replace("Disallow: ", ""))
            .collect();
        rules.sort();
        assert_eq!(rules, *patterns);

        let draft = Robots::parse("draft.txt", text.replace("# Disallow", "Disallow").as_bytes());
        let matcher = Matcher::new(&draft, &googlebot);
        let dice = Dice::new(2);
        for (worth, url) in parts.iter().flat_map(|part| (0..200).map(|_| (part.1, part.2(&dice)))) {
            let is_blocked = Verdict::of(matcher.decide(&url)) == Verdict::Blocked;
            assert_eq!(is_blocked, matches!(worth, Worth::Waste | Worth::Doubtful), "{url}");
        }
        let families = suggestions["families"].as_array().unwrap();
        let sum = |name: &str| families.iter().map(|row| row[name].as_u64().unwrap()).sum::<u64>();
        assert_eq!([sum("requests"), sum("landings")], [LINES * 3 / 4, LINES / 4].map(u64::from));
    }
}

#[test]
fn families_have_templates_and_kinds_that_a_person_recognises() {
    let described =
        |site: usize, advice| with_advice(&suggest(&folder_with(SITES[site].0), "a.log"), advice, "family kind");
    assert_eq!(described(2, "your-call"), json!([["/{lang}/vv/*", "comparison"]]));
    assert_eq!(described(3, "block"), json!([["/fairs/{year}/{month}/", "calendar"], ["/*;zz=…", "session"]]));
    assert_eq!(described(4, "fix-on-server"), json!([["/old.php?id=…", "not-found"]]));
    assert_eq!(described(4, "your-call"), json!([["/recipes/*", "other"]]));
    assert_eq!(described(7, "your-call"), json!([["/index.php?do=mail", "other"], ["/?utm_…", "tracking"]]));
}

#[test]
fn what_earns_a_little_is_a_comment_with_its_price_until_that_price_is_allowed() {
    let folder = folder_with(&[PRODUCTS, LISTS, FACETS]);
    let suggestions = suggest(&folder, "a.log");
    let call = &with_advice(&suggestions, "your-call", "requests landings rules in_draft")[0];
    assert_eq!((&call[2], &call[3]), (&json!(["Disallow: /filter/"]), &json!(false)));
    assert!(folder.text("draft.txt").contains("\n# Disallow: /filter/\n") && new_rules(&folder).is_empty());

    // The price that has to be allowed is the upper bound, which is more than the log shows.
    let price = 100.0 * with_advice(&suggestions, "your-call", "rules_cost_at_most")[0][0].as_f64().unwrap();
    assert!(price > 1.1 * 100.0 * call[1].as_f64().unwrap() / f64::from(LINES / 4));
    suggest(&folder, &format!("a.log --max-landings-lost {}", price - 0.1));
    assert!(new_rules(&folder).is_empty());
    let taken = suggest(&folder, &format!("a.log --max-landings-lost {}", price + 0.1));
    let totals = &folder.json("replay a.log --robots draft.txt --baseline live.txt")["totals"];
    assert_eq!([&totals["newly_blocked"], &totals["landings_blocked"]], [&call[0], &call[1]]);
    assert_eq!([&taken["proof"]["saved"], &taken["proof"]["landings_lost"]], [&call[0], &call[1]]);
}

#[test]
fn no_part_of_a_family_that_earns_a_little_is_blocked_for_having_no_visit_by_chance() {
    let rare =
        Part(90, Worth::Earns(1), |dice| format!("/shop/{}?f{}=a,{}", dice.plant(), dice.below(20), dice.below(9000)));
    let folder = folder_with(&[Part(30, Worth::Earns(99), PRODUCTS.2), rare]);
    assert_eq!(with_advice(&suggest(&folder, "a.log"), "your-call", "rules"), json!([[["Disallow: /shop/*?"]]]));
    assert_eq!(new_rules(&folder), [""; 0]);
}

#[test]
fn the_cheap_part_of_a_family_is_offered_by_itself() {
    let one = Part(60, Worth::Earns(8), |dice| format!("/filter/b{}", dice.below(9000)));
    let folder = folder_with(&[PRODUCTS, LISTS, one, Part(90, Worth::Earns(1), FACETS.2)]);
    let calls = with_advice(&suggest(&folder, "a.log --max-landings-lost 3"), "your-call", "rules in_draft");
    assert_eq!(calls, json!([[["Disallow: /filter/*,"], true], [["Disallow: /filter/"], false]]));
    let whole = suggest(&folder, "a.log --max-landings-lost 20");
    assert_eq!(with_advice(&whole, "your-call", "rules_save")[1], json!([whole["proof"]["saved"]]));
}

#[test]
fn a_price_buys_the_family_that_saves_most() {
    let sorted = Part(30, Worth::Earns(3), |dice| format!("/shop/{}?sort={}", dice.plant(), dice.below(9000)));
    let folder = folder_with(&[PRODUCTS, LISTS, Part(90, Worth::Earns(8), FACETS.2), sorted]);
    for (price, rules) in [(5, 1), (10, 1), (20, 2)] {
        suggest(&folder, &format!("a.log --max-landings-lost {price}"));
        assert_eq!((new_rules(&folder).len(), new_rules(&folder)[0].contains("filter")), (rules, price > 5));
    }
}

#[test]
fn a_few_pages_with_visits_or_protection_are_saved_by_allow() {
    let popular = Part(1, Worth::Earns(2), |_| "/search?q=ferns".into());
    let folder = folder_with(&[PRODUCTS, LISTS, SEARCH, popular]).with("keep.txt", "/search?q=about\n");
    let suggestions = suggest(&folder, "a.log --protect keep.txt");
    assert_eq!(new_rules(&folder), ["Allow: /search?q=about$", "Allow: /search?q=ferns$", "Disallow: /search"]);
    assert_eq!(with_advice(&suggestions, "block", "rules_cost"), json!([[0]]));
}

#[test]
fn a_query_that_only_a_person_requested_is_never_written_down() {
    let landings = log(&[visit("/search?q=to+ann@mail.example", GOOGLE); 3]);
    let folder = folder_with(&[PRODUCTS, LISTS, SEARCH]).with("b.log", landings);
    let suggestions = suggest(&folder, "a.log b.log --out out");
    assert_eq!(with_advice(&suggestions, "your-call", "rules rules_cost"), json!([[["Disallow: /search"], 3]]));
    assert!(folder.list("out").iter().all(|file| !folder.text(&format!("out/{file}")).contains("ann@")));
}

#[test]
fn many_protected_urls_or_visits_from_assistants_keep_a_family_open() {
    let listed: String = (0..50).map(|number| format!("/search?q=rose+{number}\n")).collect();
    let sent: String = listed.lines().map(|url| log(&[visit(url, "https://chatgpt.com/")])).collect();
    let folder = folder_with(&[PRODUCTS, LISTS, SEARCH]).with("keep.txt", listed).with("b.log", sent);
    for flags in ["a.log --protect keep.txt --max-landings-lost 100", "a.log keep.txt", "a.log b.log"] {
        suggest(&folder, flags);
        assert_eq!(new_rules(&folder), [""; 0], "{flags}");
    }
}

#[test]
fn input_that_cannot_show_a_price_puts_no_rule_in_force() {
    let whole = log_of(&[PRODUCTS, LISTS, SEARCH], LINES);
    let packed = gzip(&whole);
    let few: String = whole.lines().filter(|line| line.contains("Googlebot")).map(|line| format!("{line}\n")).collect();
    let folder = folder_with(&[PRODUCTS])
        .with("no-referrers.log", whole.replace(GOOGLE, "-"))
        .with("few.log", few + &log(&[visit("/", GOOGLE); 5]))
        .with("cut.gz", &packed[..packed.len() - 500]);
    for (name, status, landings_known) in [("no-referrers.log", 0, false), ("few.log", 0, true), ("cut.gz", 2, true)] {
        let run = folder.run(&format!(
            "suggest {name} --baseline live.txt --output draft.txt --max-landings-lost 50 --format json"
        ));
        let calls = with_advice(&serde_json::from_str(&run.out).unwrap(), "your-call", "rules landings");
        assert_eq!((run.status, new_rules(&folder).len()), (status, 0), "{name}");
        assert_eq!((&calls[0][0], !calls[0][1].is_null()), (&json!(["Disallow: /search"]), landings_known), "{name}");
    }
}

#[test]
fn no_price_is_paid_on_a_log_that_is_cut_short() {
    let packed = gzip(log_of(&[PRODUCTS, LISTS, FACETS], LINES));
    let folder = folder_with(&[PRODUCTS]).with("cut.gz", &packed[..packed.len() - 500]);
    folder.refuses(
        "suggest cut.gz --baseline live.txt --output draft.txt --max-landings-lost 50",
        &["only what could be read"],
    );
    assert!(folder.text("draft.txt").contains("\n# Disallow: /filter/\n"));
}

#[test]
fn doubts_about_the_input_and_harm_by_the_live_file_are_passed_on() {
    let folder = folder_with(&[PRODUCTS, LISTS]).with("live.txt", "User-agent: *\nDisallow: /shop/\n");
    let shown = folder
        .with("b.log", log(&[crawl("/")]) + &"nonsense\n".repeat(9000))
        .run("suggest a.log b.log --baseline live.txt")
        .out;
    assert!(
        shown.contains("The live file's `Disallow: /shop/` already blocks") && shown.contains("[unreadable-input]"),
        "{shown}"
    );
}

#[test]
fn a_sites_own_tracking_parameter_is_not_taken_for_free_waste() {
    let tagged = Part(20, Worth::Earns(20), |dice| format!("/plant/{}?zz={}", dice.title(), dice.plant()));
    let suggestions = suggest(&folder_with(&[PRODUCTS, tagged]), "a.log --tracking-parameter zz");
    assert_eq!(with_advice(&suggestions, "your-call", "kind in_draft"), json!([["tracking", false]]));
}

#[test]
fn the_back_test_knows_nothing_of_the_second_half() {
    let urls: Vec<String> = (0..30).map(|number| format!("/search?q=rose+{number}")).collect();
    let late: Vec<Hit> = urls.iter().map(|url| Hit { day: 19, ..visit(url, GOOGLE) }).collect();
    let folder = folder_with(&[PRODUCTS, LISTS, SEARCH]).with("b.log", log(&late));
    let test = &suggest(&folder, "a.log b.log")["back_test"];
    assert!(new_rules(&folder).is_empty());

    let folder = folder.with("new.txt", "User-agent: *\nDisallow: /search\n");
    let totals = &folder.json("replay a.log b.log --robots new.txt --since 2026-03-11")["totals"];
    assert_eq!((&test["from"], &test["rules"]), (&json!("2026-03-11"), &json!(["Disallow: /search"])));
    assert_eq!(
        ["requests", "saved", "landings", "landings_lost"].map(|name| &test[name]),
        ["requests", "blocked", "landings", "landings_blocked"].map(|name| &totals[name]),
    );
    assert_eq!(test["landings_lost"], 30);
}

#[test]
fn the_result_is_the_same_for_any_threads_and_memory_and_from_a_snapshot() {
    // More URLs than the samples hold.
    let folder = Folder::new().with("a.log", log_of(SITES[0].0, 40_000));
    folder.run("snapshot a.log --output a.tsv.gz");
    let outcome = |flags| {
        let mut suggestions = suggest(&folder, flags);
        suggestions["input"].take();
        (suggestions, folder.text("draft.txt"))
    };
    let plain = outcome("a.log --threads 1");
    assert_eq!(plain, outcome("a.log --threads 5 --memory 1MiB"));
    assert_eq!(plain, outcome("a.tsv.gz"));
}

#[test]
fn the_summary_of_a_site_with_every_kind_of_waste_fits_one_screen() {
    let parts: Vec<Part> = SITES.iter().flat_map(|site| site.0).copied().chain([FACETS, SEARCH]).collect();
    let run = folder_with(&parts).run("suggest a.log --block ai-training,ai-search,seo,user-triggered");
    assert!(run.out.lines().count() <= 70 && run.out.lines().all(|line| line.chars().count() <= 120), "{}", run.out);
    assert!(
        run.out.contains("As a test, robolog chose") && run.out.contains("The live file was not given"),
        "{}",
        run.out
    );
}

#[test]
fn what_cannot_be_answered_is_refused_with_its_cause() {
    let folder = folder_with(&[PRODUCTS])
        .with("people.log", log(&[visit("/", GOOGLE)]))
        .with("page.txt", "<!DOCTYPE html>")
        .with("Pages.csv", "Page,Clicks\n/a,3\n");
    folder.refuses("suggest", &["INPUT"]);
    folder.refuses("suggest people.log", &["no request is from a search crawler"]);
    folder.refuses("suggest a.log --since 2030-01-01", &["leaves out all"]);
    folder.refuses("suggest Pages.csv", &["add a crawl"]);
    folder.refuses("suggest a.log --baseline page.txt", &["page.txt", "web page"]);
    folder.refuses("suggest a.log --baseline live.txt --output live.txt", &["also an input"]);
    folder.refuses("suggest --block search", &["possible values"]);
}

#[test]
fn the_draft_of_one_family_saves_and_costs_what_its_row_says() {
    let catalogue = Catalogue::builtin();
    let mut inputs = robolog::Inputs::default();
    inputs.add_bytes("a.log", log_of(&[PRODUCTS, LISTS, SEARCH, FACETS], LINES));
    let traffic = robolog::Traffic::read(&inputs, &catalogue, &Default::default()).unwrap();
    let mut options = robolog::SuggestOptions::default();
    options.family_drafts = true;
    for live in ["", "User-agent: *\nAllow: /filter/\nUser-agent: Googlebot\nDisallow: /admin/\nUser-agent: GPTBot\n"] {
        let live = Robots::parse("live.txt", live.as_bytes());
        let suggestions = robolog::suggest(Some(&traffic), Some(&live), &catalogue, &options).unwrap();
        let rows: Vec<_> = suggestions.families.iter().filter(|row| row.draft.is_some()).collect();
        assert!(rows.iter().any(|row| row.in_draft) && rows.iter().any(|row| row.rules_cost > Some(0)));
        for row in rows {
            let site = robolog::Site::new(row.draft.clone().unwrap(), Some(live.clone()));
            let totals = robolog::replay(&traffic, &[site], &catalogue, &Default::default()).unwrap().totals;
            let replayed = [totals.newly_blocked, totals.landings_blocked, totals.urls_opened];
            assert_eq!(replayed, [row.rules_save, row.rules_cost, Some(0)], "{}", row.family);
        }
    }
}
