//! A site with no log: what each export is taken for, and the review and the draft that come from a mix of them.

mod clicks;
mod crawls;
mod drafts;

use serde_json::{Value, json};

use crate::support::*;

const SITE: &str = "https://shop.example";

/// Returns `count` URLs, each with its number in place of `{}`.
fn urls(template: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| template.replace("{}", &number.to_string())).collect()
}

/// Returns a table with a row for each URL of each part. A part gives the cells that follow its URLs.
fn export(header: &str, parts: &[(&[String], &str)]) -> String {
    let rows = parts.iter().flat_map(|(urls, cells)| urls.iter().map(move |url| format!("{SITE}{url},{cells}\n")));
    format!("{header}\n{}", rows.collect::<String>())
}

/// Returns Search Console's table of pages, in which each page has 30 clicks.
fn search_console(pages: &[String]) -> String {
    export("Top pages,Clicks,Impressions,CTR,Position", &[(pages, "30,900,3.33%,7.1")])
}

const INDEXABLE: &str = "200,Indexable,";
const DUPLICATE: &str = "200,Non-Indexable,Canonicalised";
const NOINDEX: &str = "200,Non-Indexable,noindex";

fn screaming_frog(parts: &[(&[String], &str)]) -> String {
    export("Address,Status Code,Indexability,Indexability Status", parts)
}

fn sitemap(pages: &[String]) -> String {
    format!(
        "<urlset>{}</urlset>",
        pages.iter().map(|url| format!("<url><loc>{SITE}{url}</loc></url>")).collect::<String>()
    )
}

/// Returns the zip of a Page indexing report.
fn page_indexing(issue: &str, pages: &[String]) -> Vec<u8> {
    let table = export("URL,Last crawled", &[(pages, "2026-03-02")]);
    let metadata = format!("Property,Value\nSitemap,All known pages\nIssue,{issue}\n");
    zip(&[("Table.csv", table.as_bytes()), ("Metadata.csv", metadata.as_bytes())])
}

fn teas() -> Vec<String> {
    urls("/teas/tea-{}", 90)
}

fn sorted() -> Vec<String> {
    urls("/teas/?sort={}", 300)
}

/// Returns a folder whose live file blocks nothing, and whose draft blocks one pattern.
fn blocking(pattern: &str) -> Folder {
    site("Disallow:\n", &format!("Disallow: {pattern}\n"), &[])
}

fn message<'r>(report: &'r Value, code: &str) -> &'r str {
    finding(report, code)["message"].as_str().unwrap()
}

#[test]
fn each_export_is_known_by_its_columns() {
    for (header, cells, taken_for) in [
        ("Top pages,Clicks,Impressions,CTR,Position", "3,90,3%,7.1", "clicks from search"),
        ("Die häufigsten Seiten,Klicks,Impressionen,CTR,Position", "3,90,3%,7.1", "clicks from search"),
        ("Top pages,Last 28 days Clicks,Previous 28 days Clicks", "3,2", "clicks from search"),
        ("Landing Page,Impressions,Url Clicks,Average Position", "90,3,7.1", "clicks from search"),
        ("Page,Impressions,Clicks,CTR,Avg. Position", "90,3,3%,7.1", "clicks from Bing"),
        ("Landing page,Sessions,Active users", "3,2", "sessions from analytics"),
        ("URL,Traffic,Traffic value,Keywords", "0.4,1.5,2", "estimated visits from search"),
        ("Address,Status Code,Indexability,Indexability Status", INDEXABLE, "a crawl"),
        ("URL,HTTP Status Code,Indexable Status,Crawl Depth", "200,Indexable,1", "a crawl"),
        ("URL,Last crawled", "46083", "Search Console's list of pages without the table that gives their reason"),
        ("Landing page,Clicks,Impr.,Avg. CPC,Cost", "3,90,0.4,1.2", "a list of URLs"),
        ("URL,Crawl hits", "12", "a list of URLs"),
        ("URL,Title", "Tea", "a list of URLs"),
    ] {
        let folder = Folder::new().with("a.csv", export(header, &[(&teas(), cells)]));
        assert_eq!(folder.replay("a.csv")["input"]["sources"][0]["taken_for"], taken_for, "{header}");
        assert!(folder.run("inspect a.csv").out.contains(&format!("taken for {taken_for}")), "{header}");
        assert!(
            folder.run("replay a.csv --robots new.txt").out.contains(&format!("Read a.csv as {taken_for}")),
            "{header}"
        );
    }
}

#[test]
fn a_mix_of_exports_gives_one_result_in_any_order_and_from_its_snapshot() {
    let folder = blocking("/teas/*1")
        .with("Pages.csv", search_console(&teas()))
        .with("crawl.csv", screaming_frog(&[(&teas(), INDEXABLE), (&sorted(), DUPLICATE)]))
        .with("noindex.zip", page_indexing("Excluded by ‘noindex’ tag", &urls("/teas/old/{}", 5)))
        .with("sitemap.xml", sitemap(&teas()));
    let result = |inputs: &str| {
        let report = folder.replay(inputs);
        ["answer", "checks", "totals", "accounts", "rules", "findings"].map(|part| report[part].clone())
    };
    let expected = result("Pages.csv crawl.csv noindex.zip sitemap.xml");
    assert_eq!(columns(&json!([expected[2]]), "requests landings landings_blocked"), json!([[395, 2700, 540]]));
    assert_eq!(result("sitemap.xml noindex.zip crawl.csv Pages.csv"), expected);
    assert_eq!(folder.run("snapshot crawl.csv sitemap.xml Pages.csv noindex.zip --output all.snap").status, 0);
    assert_eq!(result("all.snap"), expected);
}
