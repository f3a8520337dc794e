//! Finding single URLs in the traffic.

use std::collections::BTreeMap;

use robolog::report::Found;
use robolog::{Catalogue, Inputs, Query, ReadOptions, ReplayOptions, Robots, Site, Traffic, Verdict};

use crate::support::*;

fn search(log: &str, text: &str, line: Option<u32>, most: usize) -> Found {
    let catalogue = Catalogue::builtin();
    let mut inputs = Inputs::default();
    inputs.add_bytes("a.log", log);
    let traffic = Traffic::read(&inputs, &catalogue, &ReadOptions::default()).unwrap();
    let sites = [Site::new(Robots::parse("new.txt", &project_file("samples/new.txt")), None)];
    let mut query = Query::default();
    query.text = text.into();
    query.line = line;
    query.most = most;
    robolog::search(&traffic, &sites, &catalogue, &ReplayOptions::default(), &query).unwrap()
}

#[test]
fn each_found_url_has_the_requests_and_verdicts_of_its_single_requests() {
    let log = shop_log(3000);
    let verdicts = Folder::new().with("a.log", &log).run("replay a.log --robots new.txt --verdicts -").out;
    let mut expected: BTreeMap<String, [u64; 2]> = BTreeMap::new();
    for row in table(&verdicts).iter().filter(|row| row["url"].contains("/teas/")) {
        let [requests, blocked] = expected.entry(row["url"].clone()).or_default();
        *requests += 1;
        *blocked += u64::from(row["verdict"] == "blocked");
    }
    let all = search(&log, "/TEAS/", None, usize::MAX);
    let crawled = all.urls.iter().filter(|url| url.requests > 0);
    assert_eq!(crawled.map(|url| (url.url.clone(), [url.requests, url.blocked])).collect::<BTreeMap<_, _>>(), expected);

    let first = search(&log, "/teas/", None, 7);
    assert_eq!(first.total, all.urls.len() as u64);
    assert!(first.urls.iter().map(|url| &url.url).eq(all.urls[..7].iter().map(|url| &url.url)));
}

#[test]
fn a_pasted_url_comes_first_on_its_own_host_even_if_only_a_person_requested_it() {
    let hits = [visit("/sale?code=7", "-"), visit("/sale?code=77", GOOGLE), crawl("/sale?code=77"), crawl("/")];
    let log = log_on("shop.example", &hits) + &log_on("de.shop.example", &hits);
    let found = search(&log, "https://de.shop.example/sale?code=7", None, 10);
    let row = &found.urls[0];
    assert_eq!((found.total, row.host.as_deref(), row.url.as_str()), (2, Some("de.shop.example"), "/sale?code=7"));
    assert_eq!((row.people, row.verdict, row.line), (Some(1), Verdict::Blocked, Some(7)));
    assert_eq!(search(&log, "https://www.shop.example/sale", None, 10).total, 4);
    assert_eq!([7, 14].map(|line| search(&log, "", Some(line), 10).total), [4, 0]);
}
