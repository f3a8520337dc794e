//! Finds the spam URLs that a draft newly blocks. Crawlers have to fetch such a URL to learn that it is gone.
//!
//! A URL is spam if `suggest` would put it in a family of spam. Finding those families and their blocked URLs takes two
//! more walks of the traffic, so a replay makes them only if its first walk finds that the draft may hide any.

use super::harms::Harms;
use super::questions::Questions;
use crate::base::error::Result;
use crate::crawler::Purpose;
use crate::families::{Census, CensusDays, CoveredDays, Families};
use crate::finding::Code;
use crate::project::{JudgedUrl, Plan, PlannedSite, Question, QuestionWalk, Ruling, Site};
use crate::rules::robots::Robots;
use crate::traffic::Coverage;
use crate::waste::{self, UrlRecord};

/// Adds the newly blocked spam to the harms of `questions`. `no_harms` must be the empty `Harms` from
/// which that walk began, because only clones of one `Harms` can be merged.
pub(super) fn find_hidden_spam(plan: &Plan, questions: &mut Questions, no_harms: &Harms) -> Result<()> {
    if !questions.spam_words.may_be_hidden() {
        return Ok(());
    }
    let live_sites: Vec<Site> = plan.sites().iter().map(as_it_is_live).collect();
    let live_plan = Plan::new(plan.request, &live_sites, plan.traffic)?;
    let (census, ()) = Census::take(&live_plan, CensusDays::default(), ())?;
    let sampled = census.samples.finish();
    let days = CoveredDays::of(plan.traffic.metadata());
    let families = &Families::count(&live_plan, &census.urls, &sampled, &days, None)?;

    let new = || QuestionWalk::new(plan, HiddenSpam { families, harms: no_harms.clone() });
    let found = plan.traffic.walk(Coverage::All, plan.request.cancel(), new)?.question;
    questions.harm_checks.harms.merge(found.harms);
    Ok(())
}

/// Returns whether a ruling newly keeps a URL from a search crawler that may still crawl the rest of the site.
#[inline]
pub(super) fn newly_hides(plan: &Plan, ruling: &Ruling) -> bool {
    let is_for_search = plan.crawler(ruling.who.crawler).purpose == Purpose::Search;
    ruling.is_newly_blocked() && is_for_search && !plan.is_shut_out(ruling.who)
}

/// Returns a site whose draft is its live file, so that the census sets aside only what is blocked already.
fn as_it_is_live(site: &PlannedSite) -> Site {
    let live = site.baseline.cloned().unwrap_or_else(Robots::empty);
    Site { host: site.host.clone(), ..Site::new(live, None) }
}

#[derive(Clone)]
struct HiddenSpam<'f> {
    families: &'f Families<'f>,
    harms: Harms,
}

impl Question for HiddenSpam<'_> {
    fn observe(&mut self, url: &JudgedUrl) {
        let is_spam = || {
            let record = UrlRecord { role: waste::role_by_traffic(url), ..UrlRecord::default() };
            self.families.is_spam(self.families.key_of(&record, url.path))
        };
        if !url.is_blocked_for_search || !is_spam() {
            return;
        }
        for crawl in url.blocked_search_crawls().filter(|crawl| newly_hides(url.plan, &crawl.ruling)) {
            self.harms.note_if_blocked(url, crawl, Code::SpamHidden, crawl.amount.sums.requests);
        }
        self.harms.finish_url(url);
    }

    fn merge(&mut self, other: Self) {
        self.harms.merge(other.harms);
    }
}
