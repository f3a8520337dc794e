//! Whatever the log shows that a URL is good for, a draft that takes it away is not called harmless.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const PAGE: &str = "https://shop.example/teas";

/// A site whose pages are crawled and earn 400 visits, with five of each of some more hits.
fn shop(draft: &str, more: &[Hit]) -> Folder {
    let usual = [vec![crawl("/teas"); 50], vec![visit("/teas", GOOGLE); 400], more.repeat(5)].concat();
    site("Disallow:", draft, &usual)
}

fn only_for(token: &str, pattern: &str) -> String {
    format!("Disallow:\nUser-agent: {token}\nDisallow: {pattern}")
}

/// A use that one request shows.
#[derive(Clone, Copy, Debug)]
struct Planted {
    code: &'static str,
    /// The end of the URL.
    ending: &'static str,
    /// The parameters that the request has, and that crawlers do not see.
    click: &'static str,
    agent: &'static str,
    referrer: &'static str,
    status: u16,
    /// The tokens of the crawlers that the use depends on.
    needs: &'static [&'static str],
}

const fn sent(code: &'static str, referrer: &'static str, needs: &'static [&'static str]) -> Planted {
    Planted { code, ending: "", click: "", agent: BROWSER, referrer, status: 200, needs }
}

const fn fetched(code: &'static str, needs: &'static [&'static str]) -> Planted {
    Planted { agent: needs[0], ..sent(code, "-", needs) }
}

const SEARCH: Planted = sent("landings-blocked", GOOGLE, &["Googlebot", "*"]);
const PLANTED: &[Planted] = &[
    SEARCH,
    Planted { ending: ".js", ..SEARCH },
    Planted { ending: ".pdf", status: 206, ..SEARCH },
    Planted { code: "redirects-blocked", status: 301, ..SEARCH },
    sent("landings-blocked", "https://duckduckgo.com/", &["DuckDuckBot", "bingbot"]),
    sent("landings-blocked", "https://search.yahoo.com/", &["bingbot"]),
    sent("landings-blocked", "https://www.ecosia.org/", &["bingbot", "Googlebot"]),
    sent("landings-blocked", "https://search.brave.com/", &["Googlebot"]),
    sent("news-blocked", "https://news.google.com/", &["Googlebot-News", "Googlebot"]),
    sent("ai-visits-blocked", "https://gemini.google.com/", &["Google-Extended", "Googlebot"]),
    fetched("ai-answers-blocked", &["ChatGPT-User", "*"]),
    Planted { click: "?gclid=7", ..sent("ads-blocked", "-", &["AdsBot-Google", "AdsBot-Google-Mobile"]) },
    Planted { click: "?msclkid=7", status: 302, ..sent("ads-blocked", "https://www.bing.com/", &["adidxbot"]) },
    fetched("ads-blocked", &["Mediapartners-Google"]),
    Planted { ending: "?feed=1", ..fetched("shopping-blocked", &["Storebot-Google", "Googlebot", "*"]) },
    Planted {
        ending: "?utm_source=feed",
        click: "&srsltid=7",
        ..sent("shopping-blocked", GOOGLE, &["Storebot-Google"])
    },
    Planted { ending: ".jpg", ..sent("images-blocked", GOOGLE, &["Googlebot-Image", "Googlebot"]) },
    Planted { ending: ".jpg", ..sent("images-blocked", PAGE, &["Googlebot-Image", "bingbot"]) },
    Planted { ending: ".mp4", status: 206, ..sent("videos-blocked", GOOGLE, &["Googlebot-Video", "*"]) },
    Planted { ending: ".webm", ..sent("videos-blocked", PAGE, &["Googlebot-Video"]) },
    Planted { ending: ".json", ..sent("assets-blocked", PAGE, &["Googlebot", "bingbot"]) },
    fetched("previews-blocked", &["Twitterbot", "*"]),
    Planted { ending: ".png", ..fetched("previews-blocked", &["facebookexternalhit"]) },
    Planted { ending: "-sitemap.xml", ..fetched("sitemap-blocked", &["bingbot"]) },
];

impl Planted {
    /// Returns the folder of a shop that has the use at `path`, and whose draft keeps `token` from `pattern`.
    fn blocked(&self, path: &str, token: &str, pattern: &str) -> Folder {
        let url = format!("{path}{}{}", self.ending, self.click);
        let hit = Hit { agent: self.agent, status: self.status, ..visit(&url, self.referrer) };
        shop(&only_for(token, pattern), &[hit])
    }
}

#[test]
fn each_use_is_harmed_through_each_crawler_that_it_depends_on_and_not_through_another() {
    for planted in PLANTED {
        for token in planted.needs {
            let report = planted.blocked("/x/a", token, "/x/").replay("a.log");
            assert!(alarms(&report).contains(&planted.code), "{planted:?} for {token}: {:?}", alarms(&report));
        }
        let report = planted.blocked("/x/a", "AhrefsBot", "/x/").replay("a.log");
        assert_eq!(report["decision"], "no-harm-found", "{planted:?}");
    }
}

proptest! {
    #![proptest_config(cases(96))]

    #[test]
    fn blocking_a_url_with_a_planted_use_is_never_called_harmless(
        planted in prop::sample::select(PLANTED),
        token in any::<prop::sample::Index>(),
        path in "/[a-su-z][a-z]{2,6}(/[a-zA-Z-]{1,8}){0,2}",
        cut in any::<prop::sample::Index>(),
        form in 0..3,
        from_a_snapshot in any::<bool>(),
    ) {
        let whole = format!("{path}{}", planted.ending);
        let pattern = match form {
            0 => whole[..3 + cut.index(path.len() - 2)].to_string(),
            1 => format!("{whole}$"),
            _ => format!("{}*{}", &whole[..2], &whole[2 + cut.index(path.len() - 2)..]),
        };
        let folder = planted.blocked(&path, token.get::<&str>(planted.needs), &pattern);
        let mut input = "a.log";
        if from_a_snapshot {
            prop_assert_eq!(folder.run("snapshot a.log --output s.tsv.gz").status, 0);
            input = "s.tsv.gz";
        }
        let report = folder.replay(input);
        let alarms = report["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] != "note");
        prop_assert!(report["decision"] == "check" || report["decision"] == "do-not-ship");
        prop_assert!(alarms.into_iter().any(|finding| finding["line"] == 4), "{}", report["findings"]);
    }
}

#[test]
fn a_visit_that_depends_on_two_crawlers_counts_once_and_the_finding_says_why() {
    let hits = [visit("/guide", "https://duckduckgo.com/")];
    for draft in ["Disallow: /guide".into(), only_for("bingbot", "/guide")] {
        let totals = &shop(&draft, &hits).replay("a.log")["totals"];
        assert_eq!((&totals["landings"], &totals["landings_blocked"]), (&json!(405), &json!(5)));
    }
    let report = shop(&only_for("bingbot", "/guide"), &hits).replay("a.log");
    assert!(finding(&report, "landings-blocked")["message"].to_string().contains("DuckDuckGo depend on bingbot"));
    let from_yahoo =
        shop(&only_for("Slurp", "/"), &[visit("/teas", "https://search.yahoo.com/"), by("Slurp", "/teas")]);
    assert_eq!(from_yahoo.replay("a.log")["decision"], "no-harm-found");
}

#[test]
fn the_files_that_other_services_read_matter_whoever_reads_them() {
    let harmed =
        |hit| alarms(&shop("Disallow: /.\nDisallow: /*.txt", &[hit]).replay("a.log")) == ["site-files-blocked"];
    assert!(harmed(crawl("/ads.txt")) && harmed(by("AASA-Bot/1.0", "/.well-known/apple-app-site-association")));
    assert!(!harmed(by("GPTBot/1.3", "/ads.txt")) && !harmed(by("CertBot/1", "/.well-known/acme-challenge/x")));
    assert!(!harmed(Hit { status: 404, ..crawl("/ads.txt") }));
}

#[test]
fn pages_that_are_only_for_ads_may_be_blocked_for_all_but_the_ad_crawlers() {
    let hits = [visit("/offer?gclid=1", GOOGLE), by("AdsBot-Google", "/offer"), crawl("/offer")];
    assert_eq!(shop("Disallow: /offer", &hits).replay("a.log")["decision"], "no-harm-found");
    let from_a_feed = [visit("/pot?feed=1&gclid=1", GOOGLE), crawl("/pot?feed=1")];
    assert_eq!(alarms(&shop("Disallow: /*?feed", &from_a_feed).replay("a.log")), ["shopping-blocked"]);
    let at_the_till = [by("Storebot-Google", "/cart"), by("Storebot-Google", "/checkout/pay")];
    assert_eq!(shop("Disallow: /c", &at_the_till).replay("a.log")["decision"], "no-harm-found");
}

#[test]
fn a_click_on_an_ad_is_no_url_that_opens_up_but_the_ads_page_is() {
    let hits = ["/offer?gclid=1", "/offer?gclid=2"].map(|url| visit(url, GOOGLE));
    let opened = |live| site(live, "Disallow:", &hits).replay("a.log")["totals"]["urls_opened"].clone();
    assert_eq!([opened("Disallow: /*gclid="), opened("Disallow: /offer")], [0, 1]);
}

#[test]
fn a_script_that_is_fetched_ahead_with_a_search_result_earns_no_landing() {
    let hits = [visit("/app.js", GOOGLE), visit("/app.js", PAGE), visit("/app.js", PAGE), visit("/a.woff2", GOOGLE)];
    assert_eq!(shop("Disallow:", &hits).replay("a.log")["totals"]["landings"], 400);
}

#[test]
fn a_redirect_to_the_same_page_over_https_is_no_second_harm() {
    let hits = [Hit { status: 301, ..visit("/sale", GOOGLE) }, visit("/sale", GOOGLE)];
    assert_eq!(alarms(&shop("Disallow: /sale", &hits).replay("a.log")), ["landings-blocked"]);
}

#[test]
fn a_sliver_is_a_note_unless_slivers_add_up() {
    let strays: Vec<String> = (0..4).map(|number| format!("/q{number}")).collect();
    let mut hits = [vec![crawl("/"), visit("/", GOOGLE)], vec![by("Twitterbot", "/"); 300]].concat();
    hits.extend(strays.iter().map(|url| by("Twitterbot", url)));
    let severities = |draft| -> Value {
        let report = site("", draft, &hits).replay("a.log");
        json!([report["decision"], findings(&report, "previews-blocked")])
    };
    assert_eq!(severities("Disallow: /q0"), json!(["no-harm-found", [[2, "note"]]]));
    let each = severities("Disallow: /q0\nDisallow: /q1\nDisallow: /q2\nDisallow: /q3");
    assert_eq!((&each[0], &each[1][3]), (&json!("check"), &json!([5, "warning"])));
}

#[test]
fn the_loss_of_a_small_service_is_no_sliver() {
    let mut hits = [vec![crawl("/"), visit("/", GOOGLE)], vec![by("facebookexternalhit", "/"); 900]].concat();
    hits.extend(["/a/1", "/a/2", "/b/1", "/c"].map(|url| by("Twitterbot", url)));
    hits.extend([by("Mediapartners-Google", "/")].into_iter().chain(vec![by("AdsBot-Google", "/"); 900]));
    let severities = |draft: &str, code| findings(&site("", draft, &hits).replay("a.log"), code);
    assert_eq!(severities("Disallow: /a", "previews-blocked"), json!([[2, "note"]]));
    assert_eq!(severities("Disallow: /a\nDisallow: /b", "previews-blocked"), json!([[2, "warning"], [3, "warning"]]));
    assert_eq!(severities(&only_for("Twitterbot", "/"), "previews-blocked"), json!([[4, "warning"]]));
    assert_eq!(severities(&only_for("Mediapartners-Google", "/"), "ads-blocked"), json!([[4, "warning"]]));
}

#[test]
fn the_answer_names_the_one_search_crawler_that_is_shut_out() {
    let answer = |draft: &str| shop(draft, &[]).replay("a.log")["answer"].to_string();
    assert!(answer(&only_for("bingbot", "/")).contains("blocks bingbot from the whole site"));
    assert!(answer("Disallow: /").contains("blocks search engines from the whole site"));
}

#[test]
fn accepted_requests_are_not_called_small_and_get_no_more_advice() {
    let site = shop("Disallow: /x", &[crawl("/x/podcast.xml"); 9]);
    let screen = site.run("replay a.log --robots new.txt --baseline live.txt").out;
    assert!(screen.contains("/x/podcast.xml [unweighed]"), "{screen}");
    let report = site.replay("a.log --ignore unweighed:/x");
    assert_eq!((&report["decision"], &report["accounts"][3]["requests"]), (&json!("no-harm-found"), &json!(45)));
    assert!(report["answer"].to_string().contains("beyond what you accepted"));
    assert_eq!(report["accounts"][3]["detail"], Value::Null);
}

#[test]
fn what_only_a_basket_or_a_login_needs_is_of_no_use_in_search() {
    for url in ["/en/cart", "/warenkorb/", "/teas?add-to-cart=7"] {
        let report = shop(&format!("Disallow: {url}"), &[by("Storebot-Google", url)]).replay("a.log");
        assert_eq!(report["decision"], "no-harm-found", "{url}");
    }
    let loading = |page| shop("Disallow: /admin/", &[visit("/admin/form.js", page)]).replay("a.log");
    assert_eq!(loading("https://shop.example/wp-login.php?next=1")["decision"], "no-harm-found");
    for page in
        ["https://shop.example/login-tips", "https://shop.example/basket/wicker", "https://shop.example/?q=cart"]
    {
        assert_eq!(alarms(&loading(page)), ["assets-blocked"], "{page}");
    }
}
