//! Which URLs that redirect or are gone does the draft newly keep search crawlers from?

use super::{JudgedUrl, Question};
use crate::crawler::Purpose;
use crate::error::Result;
use crate::finding::Code;
use crate::replay::evidence::EvidenceBy;
use crate::replay::judged_url::Crawl;
use crate::replay::{Plan, SiteRule};
use crate::traffic::StatusClass;

#[derive(Clone, Default)]
pub(crate) struct DeadEnds {
    /// The counts are requests that were answered with a redirect, 404 or 410.
    pub blocked: EvidenceBy<SiteRule>,
}

impl Question for DeadEnds {
    fn new(_: &Plan) -> Result<Self> {
        Ok(Self::default())
    }

    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        // A URL that anyone was served is no dead end: the redirect was from http to https, or it came back.
        if url.served.is_none() && !url.is_accepted_for(Code::DeadEndsBlocked) {
            self.blocked.add(url, url.crawls.iter().filter_map(|crawl| blocked_dead_end(url, crawl)));
        }
    }

    fn merge(&mut self, other: Self) {
        self.blocked.merge(other.blocked);
    }
}

fn blocked_dead_end(url: &JudgedUrl, crawl: &Crawl) -> Option<(SiteRule, u64)> {
    let rule = crawl.ruling.newly_blocking_rule()?;
    if url.plan.crawler(crawl.ruling.who.crawler).purpose != Purpose::Search {
        return None;
    }
    let dead = url.cells_of(crawl).filter(|cell| matches!(cell.status(), StatusClass::Redirect | StatusClass::Gone));
    let requests: u64 = dead.map(|cell| cell.sums.requests).sum();
    (requests > 0).then_some((rule, requests))
}
