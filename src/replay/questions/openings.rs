//! Which URLs that anyone fetched with success does the baseline block, and the draft allow?
//!
//! Crawlers keep away from what the baseline blocks, so each URL is judged for all crawlers, whether they came or not.

use std::sync::Arc;

use foldhash::HashSet;

use crate::base::id::TiVec;
use crate::base::sort::StableSort;
use crate::crawler::{Click, Crawler, without_click_ids};
use crate::finding::Code;
use crate::project::{Evidence, EvidenceBy, JudgedUrl, PathClass, Place, Plan, Question, SiteId};
use crate::replay::cohorts::{Cohorts, MemberId};
use crate::rules::diff::OldNew;
use crate::rules::matcher::{ReaderId, Search, Verdict, Winners};
use crate::rules::robots::{Robots, RuleId};
use crate::traffic::Visit;

const CLOSED_CLASS_SLOTS: usize = 256;

/// One way in which URLs open up, to one crawler or to a cohort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Opening<To = MemberId> {
    pub site: SiteId,
    pub to: To,
    pub baseline_rule: RuleId,
    /// The draft's rule that allows the URLs, if any matches.
    pub rule: Option<RuleId>,
}

/// The names of the crawlers of each cohort, in the order of the cohorts' ids.
pub(crate) type CohortNames = Vec<Vec<String>>;

#[derive(Clone)]
pub(crate) struct Openings {
    /// The URLs of each opening, counted by anyone's successful requests.
    opened: EvidenceBy<Opening<ReaderId>>,
    /// The number of distinct URLs that open to any crawler, including those that the user has accepted.
    pub urls: u64,
    /// Each site's cohorts of the crawlers that may gain access, best known first. A site with no baseline has none.
    cohorts: Arc<TiVec<SiteId, Option<Cohorts>>>,
    /// Some classes of paths that open to nobody, each at the remainder of its number. Searching both files for
    /// every URL takes 13% more instructions in a replay.
    closed: [Option<(SiteId, PathClass)>; CLOSED_CLASS_SLOTS],
    search: Search,
    winners: OldNew<Winners>,
}

impl Openings {
    pub(super) fn new(plan: &Plan) -> Self {
        let of_site = |site| {
            let representatives = plan.site(site).representatives(crawlers_that_may_gain(plan, site));
            Some(Cohorts::new(files(plan, site)?, representatives.into()))
        };
        Self {
            opened: EvidenceBy::default(),
            urls: 0,
            cohorts: Arc::new(plan.sites().keys().map(of_site).collect()),
            closed: [None; _],
            search: Search::default(),
            winners: OldNew::default(),
        }
    }

    pub(crate) fn cohort_names(&self, site: SiteId) -> CohortNames {
        let Some(Cohorts { crawlers, members, .. }) = &self.cohorts[site] else { return Vec::new() };
        members.iter().map(|members| members.iter().map(|&member| crawlers[member].name.clone()).collect()).collect()
    }

    /// Returns the best known of the crawlers that an opening applies to.
    pub(crate) fn crawler(&self, opening: Opening) -> &Crawler {
        &self.cohorts[opening.site].as_ref().expect("only a baseline opens anything").crawlers[opening.to]
    }

    /// Returns the openings in order, with one for each member of a cohort, in terms of that member's own rules.
    pub(crate) fn sorted(&self, plan: &Plan) -> Vec<(Opening, &Evidence)> {
        let mut all = Vec::new();
        for (Opening { site, to: cohort, baseline_rule, rule }, evidence) in self.opened.sorted() {
            let (Some(cohorts), Some(files)) = (&self.cohorts[site], files(plan, site)) else { continue };
            for &to in &cohorts.members[cohort] {
                let baseline_rule = cohorts.own_rule(files.old, cohort, to, baseline_rule);
                let rule = rule.map(|rule| cohorts.own_rule(files.new, cohort, to, rule));
                all.push((Opening { site, to, baseline_rule, rule }, evidence));
            }
        }
        all.stable_sort_by_key(|(opening, _)| *opening);
        all
    }
}

impl Question for Openings {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        let known = &mut self.closed[url.class.0 as usize % CLOSED_CLASS_SLOTS];
        let Some(cohorts) = self.cohorts[url.site].as_ref().filter(|_| *known != Some((url.site, url.class))) else {
            return;
        };
        let OldNew { old, new } = &mut self.winners;
        cohorts.matchers.old.judge(url.path, &mut self.search, old);
        cohorts.matchers.new.judge(url.path, &mut self.search, new);
        let mut opened = old.blocked().filter(|&(to, _)| new.of(to).is_none_or(|winner| !winner.blocks)).peekable();
        if opened.peek().is_none() {
            *known = Some((url.site, url.class));
            return;
        }
        let Some(served) = url.served.or_else(|| paid_clicks(url)).filter(|_| !is_one_ad_click(url)) else { return };
        self.urls += 1;
        if url.is_accepted_for(Code::UrlsOpened) {
            return;
        }
        for (to, baseline_rule) in opened {
            let rule = new.of(to).map(|winner| winner.rule);
            self.opened.add_under(url, Opening { site: url.site, to, baseline_rule, rule }, served);
        }
    }

    fn merge(&mut self, other: Self) {
        self.opened.merge(other.opened);
        self.urls += other.urls;
    }
}

/// Returns the clicks on the ads that lead to a URL, if there are any.
#[inline]
fn paid_clicks(url: &JudgedUrl) -> Option<u64> {
    let cells = url.cells().iter().filter(|cell| url.plan.place_of(cell.client()) == Place::Visit(Visit::Paid));
    cells.map(|cell| cell.sums.requests).reduce(u64::saturating_add)
}

/// Returns whether a URL holds the id of a click on an ad, and no crawler has found it. The ad's own URL stands for it.
fn is_one_ad_click(url: &JudgedUrl) -> bool {
    url.crawls.is_empty()
        && matches!(Click::of(url.path), Click::Paid(_))
        && without_click_ids(url.path, &mut Vec::new()) != url.path
}

fn files<'a>(plan: &Plan<'a>, site: SiteId) -> Option<OldNew<&'a Robots>> {
    let site = plan.site(site);
    Some(OldNew { old: site.baseline?, new: site.draft })
}

/// Returns all crawlers except those for which it is proven that nothing opens.
fn crawlers_that_may_gain(plan: &Plan, site: SiteId) -> Vec<Crawler> {
    let Some(diff) = plan.diff(site) else { return Vec::new() };
    let openings = diff.changes.iter().chain(&diff.undecided).filter(|change| change.verdict == Verdict::Allowed);
    let audiences: HashSet<usize> = openings.map(|change| change.audience).collect();
    let gaining: HashSet<&String> = audiences.iter().flat_map(|&audience| &diff.audiences[audience]).collect();
    let mut crawlers = plan.compared_crawlers(plan.site(site));
    crawlers.retain(|crawler| !crawler.control_token && (!diff.complete || gaining.contains(&crawler.name)));
    crawlers
}
