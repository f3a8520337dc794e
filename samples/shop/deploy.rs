//! The shop's traffic over four weeks, in the middle of which `new.txt` replaces `live.txt`.

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};

use super::{Request, requests_over};

const DAYS: i64 = 28;
const SHIPPED: &str = "2026-03-16T09:30:00Z";
/// The lengths of `live.txt` and `new.txt`, each plain and compressed.
const OLD_SIZES: [u64; 2] = [117, 107];
const NEW_SIZES: [u64; 2] = [332, 216];

/// Of `count` requests, those that are made in spite of the new file. Most of people's clicks within the site are left
/// out, as a follow-up has no use for them.
pub fn requests(count: u64, seed: u64) -> impl Iterator<Item = Request> {
    let mut deploy =
        Deploy { shipped: SHIPPED.parse().expect("a constant time"), random: Rng::with_seed(seed), told: Vec::new() };
    requests_over(DAYS, count, seed).filter_map(move |request| deploy.pass(request))
}

struct Deploy {
    shipped: Timestamp,
    random: Rng,
    /// The crawlers that have fetched the new file.
    told: Vec<&'static str>,
}

impl Deploy {
    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    fn pass(&mut self, request: Request) -> Option<Request> {
        // Crawlers keep their copy for a day at most.
        let is_overdue = request.time > self.shipped + SignedDuration::from_hours(24)
            && !["", "Googlebot-Image"].contains(&request.crawler)
            && !self.told.contains(&request.crawler);
        if request.url == "/robots.txt" || is_overdue {
            return Some(self.fetch(Request { url: "/robots.txt".into(), ..request }));
        }
        if self.told.contains(&request.crawler) {
            return self.crawl(request);
        }
        if request.referrer.contains(super::HOST) {
            return self.chance(3).then_some(request);
        }
        // `Disallow: /s` takes the sale out of search, within a few days.
        let is_dropped = request.time > self.shipped + SignedDuration::from_hours(48);
        let is_lost = is_dropped && request.url.starts_with("/sale/") && request.referrer != "-";
        (!is_lost || self.chance(20)).then_some(request)
    }

    fn fetch(&mut self, request: Request) -> Request {
        let is_new = request.time >= self.shipped;
        let is_news = is_new && !request.crawler.is_empty() && !self.told.contains(&request.crawler);
        if is_news {
            self.told.push(request.crawler);
        }
        let [plain, compressed] = if is_new { NEW_SIZES } else { OLD_SIZES };
        match request.crawler {
            "bingbot" if !is_news && self.chance(40) => Request { status: 304, bytes: 0, ..request },
            "Googlebot" | "bingbot" => Request { status: 200, bytes: compressed, ..request },
            _ => Request { status: 200, bytes: plain, ..request },
        }
    }

    /// A request of a crawler that knows the new file.
    fn crawl(&mut self, request: Request) -> Option<Request> {
        let url = &request.url;
        let is_shut_out = matches!(request.crawler, "GPTBot" | "ClaudeBot");
        let is_waste = ["/s", "/assets/"].iter().any(|start| url.starts_with(start))
            || ["order=", "max_price="].iter().any(|name| url.contains(name));
        if !is_shut_out && !is_waste {
            return Some(request);
        }
        // Someone else crawls in this one's name.
        if request.crawler == "SemrushBot" && self.chance(30) {
            return Some(Request { client: "192.0.2.66".into(), ..request });
        }
        // The new file no longer blocks the accounts.
        if !is_shut_out && self.chance(3) {
            return Some(Request { url: "/account/orders".into(), ..request });
        }
        None
    }
}
