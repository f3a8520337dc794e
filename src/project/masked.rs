//! Finds the rules that cannot be judged for some URLs, because they may look at text that a snapshot has masked.
//!
//! A rule is reported only where its verdict could change a figure or a finding: the URL has something to lose, or the
//! draft may open it. A URL that people only browse loses nothing by being blocked.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{EvidenceBy, JudgedUrl, Plan, Question, SiteId};
use crate::base::id::TiVec;
use crate::base::sort::CollectSorted;
use crate::finding::Code;
use crate::rules::matcher::{Certainty, MaskedMatcher, Verdict};
use crate::rules::robots::RuleId;
use crate::traffic::Client;

/// A rule of the draft or of its baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct UnjudgedRule {
    pub site: SiteId,
    pub is_of_baseline: bool,
    pub rule: RuleId,
}

#[derive(Clone)]
pub(crate) struct MaskedValues {
    /// The URLs that each rule cannot be judged for, counted by anyone's successful requests.
    pub(super) unjudged: EvidenceBy<UnjudgedRule>,
    /// The rules of each site. This is empty unless the traffic is masked.
    sites: Arc<TiVec<SiteId, MaskedSiteRules>>,
}

struct MaskedSiteRules {
    matcher: MaskedMatcher<UnjudgedRule>,
    /// The rules of the baseline that the draft has too, and that are therefore reported as the draft's.
    kept: BTreeSet<UnjudgedRule>,
    /// For each rule of the baseline whose URLs can open, the `Allow` rules that open them. `None` is no rule at all.
    /// The map is missing if the diff of the two files could not be finished, so that any URL may open.
    openings: Option<BTreeMap<UnjudgedRule, BTreeSet<Option<UnjudgedRule>>>>,
}

impl MaskedSiteRules {
    fn new(plan: &Plan, site: SiteId) -> Self {
        let files = plan.site(site);
        let of_draft = |rule| UnjudgedRule { site, is_of_baseline: false, rule };
        let of_baseline = |rule| UnjudgedRule { site, is_of_baseline: true, rule };
        let new_rules = files.draft.rules.iter_enumerated().map(|(id, rule)| (of_draft(id), rule));
        let old_rules = files.baseline.iter().flat_map(|baseline| baseline.rules.iter_enumerated());
        let old_rules = old_rules.map(|(id, rule)| (of_baseline(id), rule));
        let meanings: foldhash::HashSet<_> = files.draft.rules.iter().map(|rule| rule.meaning()).collect();

        let diff = plan.diff(site);
        let mut openings: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for change in diff.iter().flat_map(|diff| diff.changes.iter().chain(&diff.undecided)) {
            if let Some(old) = change.pair.old.filter(|_| change.verdict == Verdict::Allowed) {
                openings.entry(of_baseline(old)).or_default().insert(change.pair.new.map(of_draft));
            }
        }
        let kept = old_rules.clone().filter(|(_, rule)| meanings.contains(&rule.meaning()));
        Self {
            kept: kept.map(|(id, _)| id).collect_tree(),
            matcher: MaskedMatcher::new(new_rules.chain(old_rules).map(|(id, rule)| (id, rule.pattern.as_str()))),
            openings: diff.is_none_or(|diff| diff.complete).then_some(openings),
        }
    }

    /// Returns the rules that matter for a masked path, and whose verdict on it is unknown.
    fn undecided(&self, path: &[u8], has_something_to_lose: bool) -> BTreeSet<UnjudgedRule> {
        let possible = self.matcher.judge(path);
        let mut that_matter = BTreeSet::new();
        if has_something_to_lose || self.openings.is_none() {
            that_matter.extend(possible.keys().filter(|rule| !self.kept.contains(rule)));
        }
        for old in possible.keys() {
            let by_rules = self.openings.iter().filter_map(|openings| openings.get(old)).flatten();
            for new in by_rules.filter(|new| new.is_none_or(|new| possible.contains_key(&new))) {
                that_matter.extend([*old].into_iter().chain(*new));
            }
        }
        that_matter.retain(|rule| possible[rule] == Certainty::Undecided);
        that_matter
    }
}

impl MaskedValues {
    pub(crate) fn new(plan: &Plan) -> Self {
        let mut sites = TiVec::new();
        if plan.traffic.metadata().masked {
            sites.extend(plan.sites().keys().map(|site| MaskedSiteRules::new(plan, site)));
        }
        Self { unjudged: EvidenceBy::default(), sites: Arc::new(sites) }
    }
}

impl Question for MaskedValues {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        let Some(rules) = self.sites.get(url.site) else { return };
        // A crawler can request a URL with a real `*`, and masked URLs may then have been added to that one.
        let may_be_masked = url.cells().iter().any(|cell| !url.plan.traffic.proves_public(cell.client()));
        // The URLs of an export count as protected beside a log.
        let is_listed =
            url.cells().iter().any(|cell| matches!(url.plan.traffic.clients()[cell.client()], Client::Listed(_)));
        let is_valued = url.has_visits || url.has_other_visits || is_listed;
        if !may_be_masked || (url.served.is_none() && !is_valued) || url.is_accepted_for(Code::MaskedValues) {
            return;
        }
        let has_something_to_lose = is_valued || !url.pages().is_empty() || !url.crawls.is_empty();
        let undecided = rules.undecided(url.path, has_something_to_lose);
        self.unjudged.add(url, undecided.into_iter().map(|rule| (rule, url.served.unwrap_or(0))));
    }

    fn merge(&mut self, other: Self) {
        self.unjudged.merge(other.unjudged);
    }
}
