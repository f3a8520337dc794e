//! `suggest` takes a crawl in place of the crawlers' requests, and clicks in place of landings.

use super::*;

/// Returns a folder with a crawl of the teas and of some more parts, and with the clicks of `earning` teas.
fn shop(earning: usize, more: &[(&[String], &str)]) -> Folder {
    let pages = urls("/teas/tea-{}", earning);
    let crawl = screaming_frog(&[&[(&pages[..], INDEXABLE)], more].concat());
    blocking("").with("crawl.csv", crawl).with("Pages.csv", search_console(&pages))
}

/// Returns the suggestions, and the rules that the draft puts in force.
fn suggest(folder: &Folder, inputs: &str) -> (Value, Vec<String>) {
    let suggestions = folder.json(&format!("suggest {inputs} --baseline live.txt"));
    let lines = suggestions["added_lines"].as_array().unwrap().iter().map(|line| line["text"].as_str().unwrap());
    let rules = lines.filter(|line| !line.starts_with('#')).map(String::from).collect();
    (suggestions, rules)
}

fn rules(folder: &Folder) -> Vec<String> {
    suggest(folder, "crawl.csv Pages.csv").1
}

#[test]
fn duplicates_that_earn_nothing_are_blocked_and_the_figures_count_urls() {
    let folder = shop(90, &[(&sorted(), DUPLICATE), (&urls("/guides/guide-{}", 400), INDEXABLE)]);
    let (suggestions, rules) = suggest(&folder, "Pages.csv crawl.csv");
    assert_eq!(rules, ["Disallow: /teas/?sort="]);
    assert_eq!(columns(&json!([suggestions]), "unit requests landings"), json!([["URLs", 790, 2700]]));
    assert!(suggestions["limits"].to_string().contains("The figures count URLs"));
}

#[test]
fn the_crawl_shows_duplicates_whose_parameter_has_no_known_name() {
    let duplicates: Vec<String> = teas().iter().flat_map(|tea| urls(&format!("{tea}?zq={{}}"), 4)).collect();
    assert_eq!(rules(&shop(90, &[(&duplicates, DUPLICATE)])), ["Disallow: /teas/*?zq="]);
    assert!(rules(&shop(90, &[(&duplicates, INDEXABLE)])).is_empty());
}

#[test]
fn pages_with_a_noindex_are_neither_blocked_nor_offered() {
    let folder = shop(90, &[(&sorted(), NOINDEX), (&urls("/search?q={}", 200), NOINDEX)]);
    let (suggestions, _) = suggest(&folder, "crawl.csv Pages.csv");
    assert_eq!(suggestions["added_lines"], json!([]));
    assert!(suggestions["problems"].to_string().contains("no longer see the noindex"));
    // Among duplicates, a few such pages are spared.
    let rules = rules(&shop(90, &[(&sorted(), DUPLICATE), (&["/teas/?sort=old".into()], NOINDEX)]));
    assert_eq!(rules, ["Disallow: /teas/?sort=", "Allow: /teas/?sort=old$"]);
}

#[test]
fn a_crawl_beside_a_log_keeps_a_noindex_visible_too() {
    let searches = ["organic+chai", "smoked+assam", "reserve+sencha"].map(|words| format!("/search?q={words}"));
    let searches = [urls("/search?q={}", 50), searches.into()].concat();
    let folder =
        Folder::new().with("a.log", shop_log(12_000)).with("crawl.csv", screaming_frog(&[(&searches, NOINDEX)]));
    let blocks_searches = |inputs| suggest(&folder, inputs).1.iter().any(|rule| rule.contains("/search"));
    assert_eq!(["a.log", "a.log crawl.csv"].map(blocks_searches), [true, false]);
}

#[test]
fn a_cut_table_clears_only_what_a_whole_crawl_shows_to_be_duplicates() {
    assert_eq!(rules(&shop(1000, &[(&sorted(), DUPLICATE)])), ["Disallow: /teas/?sort="]);
    let folder = shop(1000, &[(&sorted(), INDEXABLE)])
        .with("alternates.zip", page_indexing("Alternate page with proper canonical tag", &sorted()));
    for inputs in ["crawl.csv Pages.csv", "alternates.zip Pages.csv"] {
        let (suggestions, rules) = suggest(&folder, inputs);
        assert!(rules.is_empty(), "{inputs}");
        assert!(suggestions["problems"].to_string().contains("limit of rows"), "{inputs}");
    }
    let folder = folder.with("Pages.csv", search_console(&teas()));
    assert_eq!(suggest(&folder, "alternates.zip Pages.csv").1, ["Disallow: /teas/?sort="]);
}

#[test]
fn with_no_clicks_or_no_crawl_the_missing_file_is_asked_for() {
    let folder = shop(90, &[(&sorted(), DUPLICATE)]).with("sitemap.xml", sitemap(&teas()));
    let (suggestions, rules) = suggest(&folder, "crawl.csv");
    assert!(rules.is_empty() && suggestions["problems"].to_string().contains("add Search Console's export"));
    assert!(suggest(&folder, "sitemap.xml Pages.csv").0["diagnosis"].as_str().unwrap().contains("takes a crawl"));
}

#[test]
fn waste_that_a_sitemap_lists_stays_open_and_is_reported() {
    let folder = shop(90, &[(&sorted(), DUPLICATE)]).with("sitemap.xml", sitemap(&[teas(), sorted()].concat()));
    let (suggestions, rules) = suggest(&folder, "crawl.csv Pages.csv sitemap.xml");
    assert!(rules.is_empty());
    assert_eq!(columns(&suggestions["problems"], "problem requests")[0], json!(["sitemap-lists-waste", 300]));
    // A log shows waste too, and the sitemap may be given either way.
    let folder = folder.with("a.log", shop_log(12_000)).with("sitemap.xml", sitemap(&urls("/search?q={}", 20)));
    for inputs in ["a.log sitemap.xml", "a.log --protect sitemap.xml"] {
        assert!(
            message(&suggest(&folder, inputs).0, "sitemap-lists-waste").contains("search results (20 URLs)"),
            "{inputs}"
        );
    }
    let folder = folder.with("sitemap.xml", sitemap(&teas()));
    assert_eq!(findings(&suggest(&folder, "a.log sitemap.xml").0, "sitemap-lists-waste"), json!([]));
}
