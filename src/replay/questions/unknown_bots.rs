//! Does a rule for `*` take nearly everything from a crawler that robolog does not know, and so does not replay?
//!
//! Such a crawler comes for just those URLs, as a partner's does for a feed. One that loses only a part crawls at large.

use std::sync::Arc;

use foldhash::HashMap;

use crate::base::id::TiVec;
use crate::project::{CrawlerId, EvidenceBy, JudgedUrl, Place, Plan, Question, SiteRule};
use crate::traffic::{Client, ClientId, StatusClass};

/// The words by which a program calls itself a crawler. Scripts, monitors and scanners do not read robots.txt.
const CRAWLER_WORDS: [&str; 4] = ["bot", "crawl", "spider", "fetch"];

#[derive(Clone)]
pub(crate) struct UnknownBots {
    /// Each such crawler's successful requests.
    pub served: HashMap<ClientId, u64>,
    /// The URLs of those requests that each rule newly blocks.
    pub blocked: EvidenceBy<(SiteRule, ClientId)>,
    /// The crawler that reads only `*`, and whether each client is such a crawler. It is `None` if none came.
    readers: Option<(CrawlerId, Arc<TiVec<ClientId, bool>>)>,
}

impl UnknownBots {
    pub(super) fn new(plan: &Plan) -> Self {
        let is_crawler = |(id, client): (ClientId, &Client)| {
            let Client::Bot(name, _) = client else { return false };
            let name = name.to_ascii_lowercase();
            plan.place_of(id) == Place::UnknownBot && CRAWLER_WORDS.iter().any(|word| name.contains(word))
        };
        let are_crawlers: TiVec<ClientId, bool> = plan.traffic.clients().iter_enumerated().map(is_crawler).collect();
        let star_reader = plan.crawlers().position(|crawler| crawler.name == "*");
        let is_wanted = are_crawlers.contains(&true) && !plan.request.is_for_agents_only();
        let readers = star_reader.filter(|_| is_wanted).map(|crawler| (crawler, Arc::new(are_crawlers)));
        Self { served: HashMap::default(), blocked: EvidenceBy::default(), readers }
    }
}

impl Question for UnknownBots {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        let Some((star_reader, are_crawlers)) = &self.readers else { return };
        let served = url.cells().iter().filter(|cell| are_crawlers[cell.client()] && cell.status() == StatusClass::Ok);
        if served.clone().next().is_none() || url.is_robots_txt() {
            return;
        }
        for cell in served.clone() {
            *self.served.entry(cell.client()).or_default() += cell.sums.requests;
        }
        let ruling = url.ruling(*star_reader);
        if let Some(rule) = ruling.site_rule().filter(|_| ruling.is_newly_blocked()) {
            self.blocked.add(url, served.map(|cell| ((rule, cell.client()), cell.sums.requests)));
        }
    }

    fn merge(&mut self, other: Self) {
        for (client, requests) in other.served {
            *self.served.entry(client).or_default() += requests;
        }
        self.blocked.merge(other.blocked);
    }
}
