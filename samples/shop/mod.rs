//! The traffic of an invented tea shop, the same for the same seed. Samples, tests and benchmarks all use it.

#![allow(clippy::disallowed_methods, reason = "this code is no part of the release build")]

pub mod deploy;
pub mod exports;
pub mod formats;

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};

pub const HOST: &str = "shop.example";
const DAYS: i64 = 14;

/// A name, a weight, the start of its addresses, and its header.
const CRAWLERS: [(&str, u32, &str, &str); 10] = [
    (
        "Googlebot",
        38,
        "66.249.64.",
        "Mozilla/5.0 (Linux; Android 6.0.1; Nexus 5X Build/MMB29P) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
    ),
    ("bingbot", 18, "40.77.167.", "Mozilla/5.0 (compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm)"),
    (
        "GPTBot",
        13,
        "198.51.100.",
        "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko); compatible; GPTBot/1.3; +https://openai.com/gptbot",
    ),
    (
        "ClaudeBot",
        9,
        "198.51.100.",
        "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; ClaudeBot/1.0; +claudebot@anthropic.com)",
    ),
    ("SemrushBot", 8, "198.51.100.", "Mozilla/5.0 (compatible; SemrushBot/7~bl; +http://www.semrush.com/bot.html)"),
    ("OAI-SearchBot", 2, "198.51.100.", "Mozilla/5.0 (compatible; OAI-SearchBot/1.0; +https://openai.com/searchbot)"),
    ("Googlebot-Image", 6, "66.249.64.", "Googlebot-Image/1.0"),
    ("Applebot", 3, "198.51.100.", "Mozilla/5.0 (compatible; Applebot/0.1; +http://www.apple.com/go/applebot)"),
    ("", 2, "198.51.100.", "PriceWatcher/2.4 (+https://pricewatcher.example/about)"),
    ("", 1, "198.51.100.", "curl/8.5.0"),
];
const TEAS: [&str; 10] =
    ["sencha", "assam", "oolong", "darjeeling", "matcha", "rooibos", "puerh", "ceylon", "jasmine", "chai"];
const GRADES: [&str; 6] = ["first-flush", "organic", "smoked", "reserve", "breakfast", "loose-leaf"];
const ORIGINS: [&str; 7] = ["japan", "india", "china", "taiwan", "kenya", "nepal", "sri-lanka"];
const ASSETS: [&str; 3] = ["/assets/shop.css", "/assets/shop.js", "/assets/basket.js"];

pub struct Request {
    pub time: Timestamp,
    pub client: String,
    pub url: String,
    pub status: u16,
    pub bytes: u64,
    /// `-` for none.
    pub referrer: String,
    pub agent: String,
    /// The name in robolog's catalogue, or empty for anyone else.
    pub crawler: &'static str,
}

struct Shop {
    random: Rng,
    /// A longer log is a larger shop's.
    products: u64,
}

/// `count` requests over two weeks, a third of them from bots.
pub fn requests(count: u64, seed: u64) -> impl Iterator<Item = Request> {
    requests_over(DAYS, count, seed)
}

fn requests_over(days: i64, count: u64, seed: u64) -> impl Iterator<Item = Request> {
    let start: Timestamp = "2026-03-02T00:00:00Z".parse().expect("a constant time");
    let mut shop = Shop { random: Rng::with_seed(seed), products: (count / 12).max(10) };
    (0..count)
        .map(move |index| shop.request(start + SignedDuration::from_secs(index as i64 * days * 86_400 / count as i64)))
}

impl Shop {
    fn one_of<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.u32(..items.len() as u32) as usize]
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    /// Below `limit`, with small numbers far more likely.
    fn popular(&mut self, limit: u64) -> u64 {
        (0..3).fold(limit, |limit, _| self.random.u64(..limit) + 1) - 1
    }

    fn product(&mut self) -> String {
        let id = self.popular(self.products);
        format!("{}-{}-{}", TEAS[id as usize % 10], GRADES[id as usize / 10 % 6], 100 + id)
    }

    fn page(&mut self) -> String {
        match self.random.u32(..100) {
            0..58 => format!("/teas/{}", self.product()),
            58..74 => format!("/collections/{}", self.one_of(&TEAS)),
            74..84 => format!("/guides/brewing-{}", self.one_of(&TEAS)),
            84..89 => format!("/sale/{}", self.one_of(&TEAS)),
            89..93 => format!("/fr/th%C3%A9s/{}", self.one_of(&TEAS)),
            _ => "/".into(),
        }
    }

    fn filtered(&mut self) -> String {
        let mut url = format!("/collections/{}?origin={}", self.one_of(&TEAS), self.one_of(&ORIGINS));
        if self.chance(55) {
            url += &format!("&max_price={}", 5 + self.popular(self.products / 40 + 20));
        }
        if self.chance(50) {
            url += &format!("&order={}", self.one_of(&["price", "newest", "name"]));
        }
        url
    }

    fn crawled(&mut self) -> String {
        match self.random.u32(..100) {
            0..46 => self.page(),
            46..82 => self.filtered(),
            82..93 => format!("/search?q={}+{}", self.one_of(&GRADES), self.one_of(&TEAS)),
            93..97 => format!("/print/{}", self.product()),
            97..99 => "/robots.txt".into(),
            _ => self.one_of(&ASSETS).into(),
        }
    }

    /// A URL and its referrer. ChatGPT's apps send none, and tag the URL.
    fn visit_from_assistant(&mut self) -> (String, String) {
        if self.chance(70) {
            (self.page() + "?utm_source=chatgpt.com", "-".into())
        } else {
            (self.page(), "https://www.perplexity.ai/".into())
        }
    }

    fn request(&mut self, time: Timestamp) -> Request {
        let status = if self.chance(95) { 200 } else { self.one_of(&[301, 304, 404]) };
        let bytes = if status == 200 { self.random.u64(3_000..90_000) } else { 0 };
        if self.chance(34) {
            let mut ticket = self.random.u32(..100);
            let drawn =
                CRAWLERS.iter().find(|crawler| ticket.checked_sub(crawler.1).map(|rest| ticket = rest).is_none());
            let &(crawler, _, network, agent) = drawn.expect("the weights add up to 100");
            let url =
                if crawler == "Googlebot-Image" { format!("/photos/{}.jpg", self.product()) } else { self.crawled() };
            let client = format!("{network}{}", self.random.u8(1..30));
            return Request { time, client, url, status, bytes, referrer: "-".into(), agent: agent.into(), crawler };
        }
        let inside = format!("https://{HOST}{}", self.page());
        let (url, referrer) = match self.random.u32(..100) {
            0..14 => (
                self.page(),
                self.one_of(&[
                    "https://www.google.com/",
                    "https://www.google.com/",
                    "https://www.google.fr/",
                    "https://www.bing.com/",
                ])
                .into(),
            ),
            14 => self.visit_from_assistant(),
            15..30 => (self.page(), inside),
            30..38 => (self.filtered(), inside),
            38..42 => (self.one_of(&["/basket", "/account/orders", "/account/login"]).into(), inside),
            42..62 => (self.one_of(&ASSETS).into(), inside),
            62 => (format!("/slides/{}.jpg", self.one_of(&ORIGINS)), format!("https://{HOST}/")),
            _ => (format!("/photos/{}.jpg", self.product()), inside),
        };
        let (visitor, version) = (self.random.u8(1..=254), 128 + self.popular(16));
        let agent = match visitor % 3 {
            0 => format!(
                "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{version}.0.0.0 Safari/537.36"
            ),
            1 => format!(
                "Mozilla/5.0 (iPhone; CPU iPhone OS 18_{} like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148 Safari/604.1",
                version % 7
            ),
            _ => format!(
                "Mozilla/5.0 (Macintosh; Intel Mac OS X 10.15; rv:{version}.0) Gecko/20100101 Firefox/{version}.0"
            ),
        };
        Request { time, client: format!("203.0.113.{visitor}"), url, status, bytes, referrer, agent, crawler: "" }
    }
}
