//! URL exports, as tools and spreadsheets save them.

use serde_json::json;

use crate::support::*;

const URLS: [&str; 3] =
    ["https://shop.example/search?q=a,b", "https://shop.example/fr/thés/chai", "https://shop.example/teas/assam"];
const PATHS: [&str; 3] = ["/search?q=a,b", "/fr/th%C3%A9s/chai", "/teas/assam"];

fn rows(template: &str) -> String {
    URLS.map(|url| template.replace("{}", url)).concat()
}

#[test]
fn the_urls_are_found_in_every_kind_of_export() {
    let console = "Páginas principales,Clics\n".to_string() + &rows("\"{}\",12\n");
    let sitemap = format!(
        "<?xml version=\"1.0\"?>\n<urlset>{}</urlset>",
        rows("<url><i:image><i:loc>https://shop.example/a.jpg</i:loc></i:image><loc>\n<![CDATA[{}]]></loc></url>")
    );
    for content in [
        rows("{}\n").into_bytes(),
        format!("My list\n\nURL\n{}", rows(" \u{a0}\"{}\" \r\n")).into(),
        rows("{};7\n").into(),
        format!(
            "\u{feff}\"Internal - All\"\n\"Canonical\",\"Address\",\"Title\"\n{}",
            rows("\"https://shop.example/\",\"{}\",\"two\nlines\"\n")
        )
        .into(),
        format!("sep=;\nAudit;https://shop.example/;\n;;\nNr;Seite;Anteil\n{};;\nTotal;;1\n", rows("1;{};0,5\r\n"))
            .into(),
        format!(
            "# Pages\n\nPage path and screen class,Views,\n,21,Grand total\n{}",
            rows("\"{}\",7\n").replace("https://shop.example", "")
        )
        .into(),
        utf16(&format!("#\tKeyword\tCurrent URL\n{}", rows("1\t\"tea\"\t\"{}\"\n"))),
        zip(&[
            ("Consultas.csv", b"Consultas,Clics\nshop.example,3\n"),
            ("Filtros.csv", b"Filtro,Valor\nTipo,Web\nFecha,Hoy\nUrl,https://shop.example/x\n"),
            ("Páginas.csv", console.as_bytes()),
        ]),
        project_file("tests/fixtures/pages.xlsx"),
        gzip(sitemap),
        json!(URLS).to_string().into(),
    ] {
        assert_eq!(Folder::new().with("export", &content).paths("export"), PATHS, "{}", content.escape_ascii());
    }
}

#[test]
fn entities_in_a_sitemap_are_undone_once() {
    let folder = Folder::new()
        .with("map.xml", "<urlset><url><loc>https://shop.example/th&#xE9;?a&amp;amp;b</loc></url></urlset>");
    assert_eq!(folder.paths("map.xml"), ["/th%C3%A9?a&amp;b"]);
}

#[test]
fn the_report_says_which_sheet_and_column_were_used() {
    let report =
        Folder::new().with("p.xlsx", project_file("tests/fixtures/pages.xlsx")).replay("p.xlsx --weight clicks");
    assert_eq!(
        columns(&report["input"]["sources"], "name url_column weight_column"),
        json!([
            ["p.xlsx, sheet Chart", null, null],
            ["p.xlsx, sheet Queries", null, null],
            ["p.xlsx, sheet Pages", "Top pages", "Clicks"]
        ]),
    );
    assert_eq!(report["answer"], "new.txt newly blocks pages that earn 97% of the clicks");
}

#[test]
fn weights_may_have_separators_and_a_fraction_is_never_guessed() {
    let folder = Folder::new().with("a.csv", "URL;Klicks\n/s1;1.234\n/s2;\n/s3;2 000\n/s4;0,5\n");
    let report = folder.replay("a.csv --weight Klicks");
    assert_eq!(
        (columns(&report["crawlers"], "requests blocked_urls"), &report["input"]["unreadable"]),
        (json!([[3234, 3]]), &json!(1))
    );
    folder.refuses("replay a.csv --robots new.txt --weight Clicks", &["no column `Clicks`", "Klicks"]);
}

#[test]
fn an_export_that_is_not_utf8_needs_its_encoding_named() {
    let folder = Folder::new().with("a.csv", b"URL;Klicks\n/fr/th\xe9s;1\n");
    folder.refuses("replay a.csv --robots new.txt", &["a.csv:2", "--encoding"]);
    assert_eq!(folder.paths("a.csv --encoding windows-1252"), ["/fr/th%C3%A9s"]);
}

#[test]
fn what_would_be_misread_is_refused_or_counted() {
    for (content, words) in [
        ("Date,Total crawl requests\n2026-03-02,812\n", "no URLs"),
        ("URL,Title\n/a,\"never closed\n/b,x\n", "input:2: a quote"),
        ("<sitemapindex><sitemap><loc>https://shop.example/1.xml</loc></sitemap></sitemapindex>", "sitemap index"),
        ("<urlset><url><loc>https://shop.example/a&amp;b</loc></url><url><loc>https://sho", "cut short"),
    ] {
        Folder::new().with("input", content).refuses("replay input --robots new.txt", &[words]);
    }
    let report =
        Folder::new().with("a.csv", "URL,Clicks\n/a,1\n/b,1\n/c?x=1,2,3\nall pages,4\n(not set),4\n").replay("a.csv");
    assert_eq!(columns(&report["input"]["sources"][0]["problems"], "line"), json!([[4], [5]]));
}
