//! Tables of clicks are what pages earn.

use super::*;

fn sale() -> Vec<String> {
    urls("/sale/{}", 10)
}

fn with_clicks(pattern: &str) -> Folder {
    blocking(pattern).with("Pages.csv", search_console(&[teas(), sale()].concat()))
}

#[test]
fn clicks_count_with_no_flag_and_a_sitemap_adds_none() {
    let folder = with_clicks("/sale/").with("sitemap.xml", sitemap(&urls("/sale/{}", 20)));
    for inputs in ["Pages.csv", "Pages.csv sitemap.xml", "sitemap.xml Pages.csv --weight Clicks"] {
        let report = folder.replay(inputs);
        assert_eq!(report["decision"], "do-not-ship", "{inputs}");
        assert!(message(&report, "landings-blocked").contains("10 pages with 300 clicks (10% of all)"), "{inputs}");
    }
}

#[test]
fn a_named_weight_and_protected_urls_win() {
    let folder = with_clicks("/sale/").with("crawl.csv", screaming_frog(&[(&sale(), DUPLICATE)]));
    let report = folder.replay("Pages.csv --weight Impressions");
    assert!(message(&report, "landings-blocked").contains("9,000 impressions"));
    let report = folder.replay("crawl.csv --protect Pages.csv");
    assert!(message(&report, "protected-urls-blocked").contains("10 protected URLs with 300 clicks"));
    assert_eq!(report["totals"]["requests"], 10);
    let report = folder.replay("Pages.csv --protect crawl.csv");
    assert!(message(&report, "protected-urls-blocked").contains("10 protected URLs"));
}

#[test]
fn two_tables_of_the_same_visits_are_not_added_up() {
    let sessions = export("Landing page,Sessions", &[(&sale(), "50")]).replace(SITE, "");
    let report = with_clicks("/sale/").with("ga.csv", sessions).replay("Pages.csv ga.csv");
    assert_eq!(columns(&json!([report["totals"]]), "requests landings_blocked"), json!([[100, 500]]));
}

#[test]
fn bings_clicks_depend_on_bingbot() {
    let bing = export("Page,Impressions,Clicks,CTR,Avg. Position", &[(&sale(), "400,7,2%,3.6")]);
    let review = |agent: &str, inputs: &str| {
        let draft = format!("User-agent: {agent}\nDisallow: /sale/\n");
        with_clicks("").with("bing.csv", &bing).with("new.txt", draft).replay(inputs)
    };
    for inputs in ["bing.csv", "bing.csv --weight Clicks", "bing.csv Pages.csv"] {
        assert!(message(&review("bingbot", inputs), "landings-blocked").contains("70 clicks"), "{inputs}");
    }
    assert!(message(&review("Googlebot", "bing.csv Pages.csv"), "landings-blocked").contains("300 clicks"));
    // One engine's table does not show that the other sends nobody.
    assert_eq!(review("Googlebot", "bing.csv")["decision"], "check");
    assert_eq!(review("bingbot", "Pages.csv")["decision"], "check");
}

#[test]
fn a_page_of_analytics_may_have_lost_its_final_slash() {
    let sessions = "Landing page,Sessions\n/shop,800\n/,500\n(not set),40\n/shop/a,2\n";
    let folder = blocking("/shop/").with("ga.csv", sessions);
    let report = folder.replay("ga.csv");
    assert_eq!((&report["totals"]["landings_blocked"], &report["input"]["unreadable"]), (&json!(802), &json!(0)));
    // Another file can show which of the two the page is, and so can a slash that the table has kept.
    let folder =
        folder.with("sitemap.xml", sitemap(&["/shop".into()])).with("kept.csv", format!("{sessions}/blog/,1\n"));
    for inputs in ["ga.csv sitemap.xml", "kept.csv"] {
        assert_eq!(folder.replay(inputs)["totals"]["landings_blocked"], 2, "{inputs}");
    }
}

#[test]
fn a_page_that_a_cut_table_lacks_is_not_known_to_earn_nothing() {
    let review = |rows: usize, inputs: &str| {
        let pages = urls("/teas/tea-{}", rows);
        let crawl = screaming_frog(&[(&pages, INDEXABLE), (&sale(), INDEXABLE)]);
        let folder = blocking("/sale/").with("Pages.csv", search_console(&pages)).with("crawl.csv", crawl);
        folder.with("other.zip", page_indexing("Page with redirect", &sorted())).replay(inputs)
    };
    for inputs in ["Pages.csv", "Pages.csv crawl.csv", "Pages.csv other.zip"] {
        assert_eq!(review(800, inputs)["decision"], "no-harm-found", "{inputs}");
        let report = review(1000, inputs);
        assert_eq!(report["decision"], "check", "{inputs}");
        assert!(message(&report, "unweighed").contains("limit of rows"), "{inputs}");
    }
}

#[test]
fn a_filtered_table_does_not_clear_the_pages_that_it_leaves_out() {
    let decision = |filters: &str| {
        let filters = format!("Filter,Value\nSearch type,Web\nDate,Last 3 months\n{filters}");
        let export = zip(&[("Pages.csv", search_console(&teas()).as_bytes()), ("Filters.csv", filters.as_bytes())]);
        blocking("/sale/").with("a.zip", export).replay("a.zip")["decision"].clone()
    };
    assert_eq!([decision(""), decision("Page,+/teas/\n")], ["no-harm-found", "check"]);
}

#[test]
fn a_page_whose_clicks_are_no_number_still_earns() {
    let pages = search_console(&teas()) + &format!("{SITE}/sale/1,#VALUE!,900,3%,7.1\n");
    let folder = blocking("/sale/").with("Pages.csv", pages);
    assert_eq!(folder.replay("Pages.csv")["totals"]["landings_blocked"], 1);
    assert!(folder.run("replay Pages.csv --robots new.txt").err.contains("Pages.csv"));
}
