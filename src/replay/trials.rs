//! Tries edited drafts on the URLs that have a use or are protected, and that the drafts leave open.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::open_urls::{OpenFor, OpenUrl, OpenUrls};
use crate::base::error::Result;
use crate::base::id::TiVec;
use crate::project::{CrawlerId, NeededCrawler, Plan, SiteCrawler, SiteId};
use crate::rules::matcher::{Matcher, MatcherId, Matchers, Search, ShapeSet};
use crate::rules::robots::{Robots, RuleId};
use crate::traffic::{HostId, ShownPath};
use crate::uses::{self, UseAmount, UseId};

/// A site's draft as it would be after a fix.
pub(crate) struct Trial {
    pub site: SiteId,
    pub edited: Robots,
}

/// An edited draft, compiled for the crawlers of a plan.
pub(crate) struct TrialMatchers<'t> {
    matchers: Matchers<'t>,
    ids: TiVec<CrawlerId, MatcherId>,
}

impl<'t> TrialMatchers<'t> {
    pub(crate) fn new(plan: &Plan, edited: &'t Robots) -> Self {
        let matchers = Matchers::new(edited);
        Self { ids: plan.crawlers().iter().map(|crawler| matchers.id_for(crawler)).collect(), matchers }
    }

    #[inline]
    pub(crate) fn of(&self, crawler: CrawlerId) -> &Matcher<'t> {
        self.matchers.get(self.ids[crawler])
    }
}

/// What one trial would block of one use on one host, or of the protected URLs.
#[derive(Default)]
pub(crate) struct TrialLoss {
    pub urls: u64,
    pub amount: UseAmount,
    /// Each `Disallow` of the edited file that matches a blocked URL.
    pub rules: BTreeSet<RuleId>,
    /// The blocked URL with the highest value.
    pub best: Option<(Reverse<UseAmount>, ShownPath<'static>)>,
}

impl TrialLoss {
    pub(crate) fn merge(&mut self, other: Self) {
        self.urls += other.urls;
        self.amount += other.amount;
        self.rules.extend(other.rules);
        self.best = self.best.take().into_iter().chain(other.best).min();
    }
}

/// The losses of one trial. The key `None` stands for the protected URLs.
pub(crate) type TrialLosses = BTreeMap<Option<(UseId, HostId)>, TrialLoss>;

/// The losses that one thread has found.
#[derive(Default)]
struct ThreadLosses {
    /// The losses by the index of their trial.
    by_trial: BTreeMap<usize, TrialLosses>,
    search: Search,
}

/// Returns the losses of each trial, in order.
pub(crate) fn run_trials(plan: &Plan, urls: &OpenUrls, trials: &[Trial]) -> Result<Vec<TrialLosses>> {
    if trials.is_empty() {
        return Ok(Vec::new());
    }
    let matchers: Vec<_> = trials.iter().map(|trial| TrialMatchers::new(plan, &trial.edited)).collect();
    // Few URLs get past this. Without it, a replay takes a tenth more instructions.
    let patterns: BTreeSet<&str> =
        trials.iter().zip(&matchers).flat_map(|(trial, edited)| narrowing(plan, trial, edited)).collect();
    let edited_patterns = ShapeSet::of_patterns(patterns);
    let agent = [NeededCrawler { crawler: plan.agents()[0], page_reader: plan.agents()[0] }];
    let try_all = |losses: &mut ThreadLosses, url: OpenUrl| {
        let other_meaning = url.ambiguity.map(|ambiguity| ambiguity.other_meaning(url.path.for_matching()));
        let meanings = || [url.path.for_matching()].into_iter().chain(other_meaning.as_deref());
        if !meanings().any(|path| edited_patterns.matches_any(path, &mut losses.search)) {
            return;
        }
        let (use_id, crawlers, amount) = match url.reason {
            OpenFor::Protection => (None, &agent[..], UseAmount::default()),
            OpenFor::Use { dependency, amount, .. } => {
                let dependency = &plan.dependencies.all[dependency];
                (Some(dependency.use_id), &dependency.crawlers[..], amount)
            }
        };
        for (index, _) in trials.iter().enumerate().filter(|(_, trial)| trial.site == url.site) {
            let cases = crawlers.iter().flat_map(|&needed| meanings().map(move |path| (needed, path)));
            let mut blocking =
                cases.map(|(needed, path)| blocking_rules(&matchers[index], needed, &url, path, &mut losses.search));
            if let Some(rules) = blocking.find(|rules| !rules.is_empty()) {
                let best = Some((Reverse(amount), url.path.shown().into_owned()));
                let of_trial = losses.by_trial.entry(index).or_default();
                of_trial.entry(use_id.zip(url.host())).or_default().merge(TrialLoss { urls: 1, amount, rules, best });
            }
        }
    };
    let mut all: Vec<TrialLosses> = trials.iter().map(|_| TrialLosses::new()).collect();
    for (index, losses) in urls.fold(plan, try_all)?.into_iter().flat_map(|losses| losses.by_trial) {
        for (key, loss) in losses {
            all[index].entry(key).or_default().merge(loss);
        }
    }
    Ok(all)
}

/// Returns the patterns of which one matches any URL that a trial newly blocks: each `Disallow` that some crawler
/// gains, and each `Allow` that it loses.
fn narrowing<'t>(plan: &'t Plan, trial: &Trial, edited: &'t TrialMatchers) -> BTreeSet<&'t str> {
    fn meanings<'r>(matcher: &Matcher<'r>) -> BTreeSet<(bool, &'r str)> {
        matcher.shapes.iter().map(|shape| matcher.robots.rules[shape.rule].meaning()).collect()
    }
    let mut compared = BTreeSet::new();
    let mut patterns = BTreeSet::new();
    for crawler in plan.needed_crawlers() {
        if compared.insert((plan.site(trial.site).by_crawler()[crawler].draft, edited.ids[crawler])) {
            let before = meanings(plan.draft_matcher(SiteCrawler { site: trial.site, crawler }));
            let after = meanings(edited.of(crawler));
            patterns.extend(after.difference(&before).filter(|(allow, _)| !allow).map(|(_, pattern)| *pattern));
            patterns.extend(before.difference(&after).filter(|(allow, _)| *allow).map(|(_, pattern)| *pattern));
        }
    }
    patterns
}

/// Returns the rules of an edited draft that keep a crawler from a URL which is still of use. `path` is one of the
/// URL's meanings.
#[inline]
fn blocking_rules(
    edited: &TrialMatchers,
    needed: NeededCrawler,
    url: &OpenUrl,
    path: &[u8],
    search: &mut Search,
) -> BTreeSet<RuleId> {
    let rules: BTreeSet<RuleId> = edited.of(needed.crawler).blocking_rules(path, search).collect();
    if rules.is_empty() || url.pages().next().is_none() {
        return rules;
    }
    let has_open_page = url
        .pages()
        .any(|page| !edited.of(needed.page_reader).judge(page, search).blocked && !uses::is_basket_or_login(page));
    if has_open_page { rules } else { BTreeSet::new() }
}
