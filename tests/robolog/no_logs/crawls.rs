//! A crawl shows which URLs exist, and which are duplicates or carry a `noindex`.

use super::*;

fn offers() -> Vec<String> {
    urls("/offers/{}", 30)
}

fn with_crawl(folder: Folder) -> Folder {
    let crawl = screaming_frog(&[(&teas(), INDEXABLE), (&sorted(), DUPLICATE), (&offers(), NOINDEX)]);
    folder.with("crawl.csv", crawl).with("Pages.csv", search_console(&teas()))
}

#[test]
fn a_block_hides_a_noindex_whichever_export_shows_it() {
    let by_directive = |column: &str| export(&format!("URL,{column}"), &[(&offers(), "\"NOINDEX, follow\"")]);
    let folder = with_crawl(blocking("/offers/"))
        .with("tag.csv", by_directive("Meta Robots 1"))
        .with("header.csv", by_directive("X-Robots-Tag 1"))
        .with(
            "flag.csv",
            export(
                "URL,Indexable Status,Is Noindex",
                &[(&offers(), "Not Indexable,Yes"), (&urls("/offers/open-{}", 3), "Indexable,No")],
            ),
        )
        .with("indexing.zip", page_indexing("Excluded by ‘noindex’ tag", &offers()))
        .with("a.log", log(&[crawl("/offers/1"), visit("/", GOOGLE)]));
    for inputs in ["crawl.csv Pages.csv", "tag.csv", "header.csv", "flag.csv", "indexing.zip", "a.log crawl.csv"] {
        let report = folder.replay(inputs);
        assert_eq!(findings(&report, "noindex-hidden"), json!([[2, "warning"]]), "{inputs}");
        assert!(message(&report, "noindex-hidden").contains("30 pages"), "{inputs}");
    }
}

#[test]
fn a_noindex_that_the_live_file_hides_already_is_a_note_and_its_rule_may_come_back() {
    let rule = "Disallow: /offers/\n";
    let report = with_crawl(site(rule, &format!("{rule}Disallow: /*?sort=\n"), &[])).replay("crawl.csv Pages.csv");
    assert_eq!(
        (&report["decision"], findings(&report, "noindex-hidden")),
        (&json!("no-harm-found"), json!([[2, "note"]]))
    );
    let report = with_crawl(site(rule, "Disallow:\n", &[])).replay("crawl.csv Pages.csv");
    assert!(!finding(&report, "urls-opened")["fix"].as_str().unwrap().contains("noindex"));
}

#[test]
fn the_check_of_noindex_runs_only_if_a_crawl_says_why_pages_are_not_indexable() {
    let vague = export("URL,Indexability", &[(&offers(), "Non-Indexable"), (&teas(), "Indexable")]);
    let folder = with_crawl(blocking("/offers/")).with("vague.csv", vague);
    let ran = |inputs| {
        columns(&folder.replay(inputs)["checks"], "check ran").as_array().unwrap().contains(&json!(["noindex", true]))
    };
    assert_eq!(["crawl.csv", "vague.csv", "Pages.csv"].map(ran), [true, false, false]);
}

#[test]
fn a_crawl_shows_the_scripts_and_images_that_a_rule_blocks() {
    let files = [urls("/static/{}.js", 4), urls("/static/{}.jpg", 20)].concat();
    let folder = with_crawl(blocking("/static/")).with("files.csv", screaming_frog(&[(&files, INDEXABLE)]));
    assert_eq!(
        alarms(&folder.replay("crawl.csv files.csv Pages.csv")),
        ["assets-blocked", "blocks-assets", "images-blocked"]
    );
}

#[test]
fn beside_a_log_only_the_indexable_pages_of_a_crawl_are_protected() {
    let hits = [crawl("/teas/?sort=1"), crawl("/teas/tea-1"), visit("/", GOOGLE)];
    let review = |rule: &str| with_crawl(site("Disallow:\n", rule, &hits)).replay("a.log crawl.csv");
    assert!(!alarms(&review("Disallow: /*?sort=\n")).contains(&"protected-urls-blocked"));
    let report = review("Disallow: /teas/\n");
    assert!(message(&report, "protected-urls-blocked").contains("90 protected URLs"));
    assert_eq!(report["totals"]["requests"], 2);
}

#[test]
fn urls_that_the_crawl_was_not_allowed_to_fetch_can_open() {
    let crawl = screaming_frog(&[(&teas(), INDEXABLE), (&offers(), "0,Non-Indexable,Blocked by robots.txt")]);
    let report = site("Disallow: /offers/\n", "Disallow:\n", &[]).with("crawl.csv", crawl).replay("crawl.csv");
    assert_eq!((&report["totals"]["urls_opened"], alarms(&report)), (&json!(30), vec!["urls-opened"]));
}
