//! What the shop would have if it had no log: a crawl, Search Console's table of pages, and a sitemap.

use std::collections::{BTreeMap, BTreeSet};

use super::{HOST, requests};

/// Returns the URLs that a crawl finds in a shop with `count` requests.
fn linked_urls(count: u64) -> BTreeSet<String> {
    let urls = requests(count, 1).map(|request| request.url);
    urls.filter(|url| !url.contains("utm_source") && url != "/robots.txt").collect()
}

/// Returns a URL's content type, why it is not indexable, and its canonical link.
fn described(url: &str) -> (&'static str, &'static str, String) {
    let page = |reason, canonical: &str| ("text/html; charset=utf-8", reason, format!("https://{HOST}{canonical}"));
    match url.rsplit_once('.').map(|(_, extension)| extension) {
        Some("jpg") => ("image/jpeg", "", String::new()),
        Some("css") => ("text/css", "", String::new()),
        Some("js") => ("application/javascript", "", String::new()),
        _ if ["/search", "/basket", "/account"].iter().any(|start| url.starts_with(start)) => page("noindex", url),
        _ if let Some(product) = url.strip_prefix("/print/") => page("Canonicalised", &format!("/teas/{product}")),
        _ if let Some((collection, _)) = url.split_once('?') => page("Canonicalised", collection),
        _ => page("", url),
    }
}

/// Returns a crawl, with some of the columns of Screaming Frog's `internal_all.csv`.
pub fn crawl(count: u64) -> String {
    let rows = linked_urls(count).into_iter().map(|url| {
        let (content_type, reason, canonical) = described(&url);
        let indexability = if reason.is_empty() { "Indexable" } else { "Non-Indexable" };
        format!("https://{HOST}{url},{content_type},200,{indexability},{reason},{canonical}\n")
    });
    let header = "Address,Content Type,Status Code,Indexability,Indexability Status,Canonical Link Element 1\n";
    header.to_string() + &rows.collect::<String>()
}

/// Returns the clicks of three months, as in Search Console's `Pages.csv`.
pub fn clicks(count: u64) -> String {
    let mut clicks: BTreeMap<String, u64> = BTreeMap::new();
    for (request, index) in requests(count, 1).zip(0..).filter(|(request, _)| request.referrer.contains(".google.")) {
        *clicks.entry(request.url).or_default() += 4 + index % 7;
    }
    let mut pages: Vec<_> = clicks.into_iter().collect();
    pages.sort_by_key(|(_, clicks)| std::cmp::Reverse(*clicks));
    let rows = pages.iter().map(|(url, clicks)| format!("https://{HOST}{url},{clicks},{},4%,8.2\n", 25 * clicks));
    "Top pages,Clicks,Impressions,CTR,Position\n".to_string() + &rows.collect::<String>()
}

/// Returns a sitemap of the indexable pages. By a common mistake, it also lists two versions for printing.
pub fn sitemap(count: u64) -> String {
    let is_indexable = |url: &String| matches!(described(url), (kind, "", _) if kind.starts_with("text/html"));
    let printable = linked_urls(count).into_iter().filter(|url| url.starts_with("/print/")).take(2);
    let urls = linked_urls(count).into_iter().filter(is_indexable).chain(printable);
    let entries: String = urls.map(|url| format!("<url><loc>https://{HOST}{url}</loc></url>\n")).collect();
    format!("<urlset xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n{entries}</urlset>\n")
}
