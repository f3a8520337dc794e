//! Prints the invented shop's traffic: `cargo run --release --example generate -- LINES [FORMAT]`.
//!
//! FORMAT is a name in `shop/formats.rs`, or `urls` for the distinct URLs that crawlers asked for, or `distinct` for a
//! combined log in which no URL repeats, or `deploy` for one of fewer lines that spans the deploy of `new.txt`.
//! `crawl`, `clicks` and `sitemap` are the exports of a shop with that many requests.
//!
//! `access.log.gz` is `12000 combined`, `urls.txt` is `300 urls`, and `deploy.log.gz` is `40000 deploy`. The files in
//! `exports/` are `3000 crawl`, `3000 clicks` and `3000 sitemap`.

mod shop;

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};

use shop::formats::{FORMATS, combined};

fn main() -> io::Result<()> {
    let usage = || {
        let formats: Vec<_> = FORMATS.iter().map(|format| format!("{} ({})", format.name, format.read_as)).collect();
        io::Error::other(format!(
            "usage: generate LINES [FORMAT], where FORMAT is urls, distinct, deploy, crawl, clicks, sitemap, {}",
            formats.join(", ")
        ))
    };
    let count = std::env::args().nth(1).and_then(|count| count.parse().ok()).ok_or_else(usage)?;
    let (mut requests, mut out) = (shop::requests(count, 1), BufWriter::new(io::stdout().lock()));
    match std::env::args().nth(2).as_deref().unwrap_or("combined") {
        "urls" => {
            let urls: BTreeSet<_> =
                requests.filter(|request| !request.crawler.is_empty()).map(|request| request.url).collect();
            urls.iter().try_for_each(|url| writeln!(out, "https://{}{url}", shop::HOST))?;
        }
        "distinct" => {
            for (index, mut request) in requests.enumerate() {
                request.url += &format!("{}page={index}", if request.url.contains('?') { '&' } else { '?' });
                writeln!(out, "{}", combined(&request))?;
            }
        }
        "deploy" => shop::deploy::requests(count, 1).try_for_each(|request| writeln!(out, "{}", combined(&request)))?,
        "crawl" => out.write_all(shop::exports::crawl(count).as_bytes())?,
        "clicks" => out.write_all(shop::exports::clicks(count).as_bytes())?,
        "sitemap" => out.write_all(shop::exports::sitemap(count).as_bytes())?,
        name => {
            let format = FORMATS.iter().find(|format| format.name == name).ok_or_else(usage)?;
            out.write_all(format.log(requests.by_ref().take(1)).as_bytes())?;
            requests.try_for_each(|request| writeln!(out, "{}", (format.line)(&request)))?;
        }
    }
    out.flush()
}
