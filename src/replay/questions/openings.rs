//! Which URLs that anyone fetched with success does the baseline block, and the draft allow?
//!
//! Crawlers keep away from what the baseline blocks, so each URL is judged for all crawlers, whether they came or not.

use std::sync::Arc;

use foldhash::HashSet;

use super::{JudgedUrl, Question};
use crate::crawler::Crawler;
use crate::error::Result;
use crate::finding::Code;
use crate::id::{TiVec, id};
use crate::matcher::Verdict;
use crate::replay::evidence::EvidenceBy;
use crate::replay::plan::Representative;
use crate::replay::{Plan, SiteId};
use crate::robots::RuleId;

id! {
    /// One of the crawlers that something may open to on a site. The best known is first.
    pub(crate) struct RepresentativeId;
}

/// One way in which URLs open up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Opening {
    pub site: SiteId,
    pub to: RepresentativeId,
    pub baseline_rule: RuleId,
    /// The draft's rule that allows them, if any matches.
    pub rule: Option<RuleId>,
}

#[derive(Clone)]
pub(crate) struct Openings {
    /// The counts are anyone's successful requests.
    pub opened: EvidenceBy<Opening>,
    /// The distinct URLs that open to any crawler, the accepted ones too.
    pub urls: u64,
    representatives: Arc<TiVec<SiteId, TiVec<RepresentativeId, Representative>>>,
    /// Memory for the ways in which one URL opens.
    ways: Vec<Opening>,
}

impl Openings {
    /// The best known of the crawlers that some URLs open to.
    pub(crate) fn crawler(&self, opening: Opening) -> &Crawler {
        &self.representatives[opening.site][opening.to].crawler
    }
}

impl Question for Openings {
    fn new(plan: &Plan) -> Result<Self> {
        let of_site = |site| plan.site(site).representatives(crawlers_that_may_gain(plan, site)).into();
        let representatives = Arc::new(plan.sites().keys().map(of_site).collect());
        Ok(Self { opened: EvidenceBy::default(), urls: 0, representatives, ways: Vec::new() })
    }

    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        let Some(served) = url.served else { return };
        self.ways.clear();
        for (to, representative) in self.representatives[url.site].iter_enumerated() {
            let Some(baseline_rule) = url.baseline_decision(representative.matchers).blocking_rule() else { continue };
            let draft = url.draft_decision(representative.matchers);
            if !draft.blocked {
                self.ways.push(Opening { site: url.site, to, baseline_rule, rule: draft.rule });
            }
        }
        if self.ways.is_empty() {
            return;
        }
        self.urls += 1;
        if !url.is_accepted_for(Code::UrlsOpened) {
            self.opened.add(url, self.ways.iter().map(|&opening| (opening, served)));
        }
    }

    fn merge(&mut self, other: Self) {
        self.opened.merge(other.opened);
        self.urls += other.urls;
    }
}

/// All crawlers but those for which it is proven that nothing opens.
fn crawlers_that_may_gain(plan: &Plan, site: SiteId) -> Vec<Crawler> {
    let Some(diff) = plan.diff(site) else { return Vec::new() };
    let openings = diff.changes.iter().chain(&diff.undecided).filter(|change| change.verdict == Verdict::Allowed);
    let audiences: HashSet<usize> = openings.map(|change| change.audience).collect();
    let gaining: HashSet<&String> = audiences.iter().flat_map(|&audience| &diff.audiences[audience]).collect();
    let mut crawlers = plan.compared_crawlers(plan.site(site));
    crawlers.retain(|crawler| !crawler.control_token && (!diff.complete || gaining.contains(&crawler.name)));
    crawlers
}
