//! Tries edited drafts on the URLs that have a use or are protected, and that the drafts leave open.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use crate::base::error::Result;
use crate::base::id::TiVec;
use crate::base::sort::CollectSorted;
use crate::project::{CrawlerId, NeededCrawler, Plan, ShownUse, SiteCrawler, SiteId, UrlJudge};
use crate::rules::matcher::{Matcher, MatcherId, Matchers, Search, Shape, ShapeSet};
use crate::rules::robots::{Robots, RuleId};
use crate::traffic::{Accumulator, Coverage, HostId, LoggedPath, Publicity, ShownPath, UrlTraffic};
use crate::url::Ambiguity;
use crate::uses::{self, UseAmount, UseId};

/// A file is needed only while a page that loads it stays crawlable. If more pages than this load it, one is
/// assumed to stay so.
const MOST_PAGES: usize = 3;

/// A protected URL that its site's draft leaves open.
pub(crate) struct OpenProtectedUrl {
    pub site: SiteId,
    pub path: Vec<u8>,
    pub publicity: Publicity,
    pub ambiguity: Option<Ambiguity>,
}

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

/// Returns the losses of each trial, in order.
pub(crate) fn run_trials(plan: &Plan, protected: &[OpenProtectedUrl], trials: &[Trial]) -> Result<Vec<TrialLosses>> {
    let matchers: Vec<_> = trials.iter().map(|trial| TrialMatchers::new(plan, &trial.edited)).collect();
    let shapes =
        trials.iter().zip(&matchers).flat_map(|(trial, edited)| narrowing(plan, trial, edited)).sorted_distinct();
    let no_losses = || trials.iter().map(|_| TrialLosses::new()).collect();
    if shapes.is_empty() {
        return Ok(no_losses());
    }
    let edited_patterns = &ShapeSet::new(shapes);
    let new = || TrialWalk {
        plan,
        judge: UrlJudge::new(plan),
        shown: Vec::new(),
        runner: TrialRunner {
            trials,
            matchers: &matchers,
            edited_patterns,
            losses: no_losses(),
            search: Search::default(),
        },
    };
    let mut runner = plan.traffic.walk(Coverage::All, plan.request.cancel(), new)?.runner;
    let crawlers = &[NeededCrawler { crawler: plan.agents()[0], page_reader: plan.agents()[0] }];
    for &OpenProtectedUrl { site, ref path, publicity, ambiguity } in protected {
        let path = LoggedPath::new(path, publicity);
        runner.try_on(&OpenUrl {
            site,
            path,
            ambiguity,
            of_use: None,
            amount: UseAmount::default(),
            crawlers,
            pages: &[],
        });
    }
    Ok(runner.losses)
}

/// A URL that the draft leaves open, with one reason why it must stay so.
struct OpenUrl<'u> {
    site: SiteId,
    path: LoggedPath<'u>,
    ambiguity: Option<Ambiguity>,
    /// The URL's use and its host, or `None` if the reason is that it is protected.
    of_use: Option<(UseId, HostId)>,
    amount: UseAmount,
    crawlers: &'u [NeededCrawler],
    /// The paths of the pages that give the URL its use. With none, it needs no page.
    pages: &'u [&'u [u8]],
}

/// One thread's trials, and the losses that it has found.
struct TrialRunner<'t> {
    trials: &'t [Trial],
    matchers: &'t [TrialMatchers<'t>],
    /// A URL that none of these patterns matches loses nothing in any trial.
    edited_patterns: &'t ShapeSet,
    losses: Vec<TrialLosses>,
    search: Search,
}

impl TrialRunner<'_> {
    fn try_on(&mut self, url: &OpenUrl) {
        let other_meaning = url.ambiguity.map(|ambiguity| ambiguity.other_meaning(url.path.for_matching()));
        let meanings = || [url.path.for_matching()].into_iter().chain(other_meaning.as_deref());
        if !meanings().any(|path| self.edited_patterns.matches_any(path, &mut self.search)) {
            return;
        }
        for (index, _) in self.trials.iter().enumerate().filter(|(_, trial)| trial.site == url.site) {
            let cases = url.crawlers.iter().flat_map(|&needed| meanings().map(move |path| (needed, path)));
            let mut blocking =
                cases.map(|(needed, path)| blocking_rules(&self.matchers[index], needed, url, path, &mut self.search));
            if let Some(rules) = blocking.find(|rules| !rules.is_empty()) {
                let best = Some((Reverse(url.amount), url.path.shown().into_owned()));
                let loss = TrialLoss { urls: 1, amount: url.amount, rules, best };
                self.losses[index].entry(url.of_use).or_default().merge(loss);
            }
        }
    }
}

/// Finds the uses that the drafts leave unharmed, and runs the trials on them.
struct TrialWalk<'t, 'a> {
    plan: &'t Plan<'a>,
    judge: UrlJudge,
    shown: Vec<ShownUse>,
    runner: TrialRunner<'t>,
}

impl Accumulator for TrialWalk<'_, '_> {
    #[inline]
    fn wants(&mut self, path: &[u8]) -> bool {
        self.plan.has_ambiguous_paths || self.runner.edited_patterns.matches_any(path, &mut self.runner.search)
    }

    fn observe(&mut self, url: &UrlTraffic) {
        let Some(url) = self.judge.judge(self.plan, url) else { return };
        url.find_uses(&mut self.shown);
        for &shown in &self.shown {
            let dependency = &self.plan.dependencies.all[shown.dependency];
            let may_be_blocked_again = dependency.row.only_new
                && dependency.crawlers.iter().all(|needed| url.ruling(needed.crawler).was_blocked);
            if may_be_blocked_again || url.blocks_any_of(dependency) || url.is_accepted_for(dependency.row.code) {
                continue;
            }
            let (mut amount, own) = url.amounts_of(shown);
            amount += own;
            let pages = url.pages_for(dependency).filter(|_| url.pages().len() <= MOST_PAGES);
            self.runner.try_on(&OpenUrl {
                site: url.site,
                path: url.logged_path(),
                ambiguity: url.ambiguity,
                of_use: Some((dependency.use_id, url.host)),
                amount,
                crawlers: &dependency.crawlers,
                pages: &Vec::from_iter(pages.map(|page| page.authority_and_path().1)),
            });
        }
    }

    fn merge(&mut self, other: Self) {
        for (own, more) in self.runner.losses.iter_mut().zip(other.runner.losses) {
            more.into_iter().for_each(|(key, loss)| own.entry(key).or_default().merge(loss));
        }
    }
}

/// Returns the shapes of which one matches any URL that a trial newly blocks: those of each `Disallow` that some crawler
/// gains, and of each `Allow` that it loses.
fn narrowing<'t>(plan: &'t Plan, trial: &Trial, edited: &'t TrialMatchers) -> Vec<&'t Shape> {
    fn meanings<'m>(matcher: &'m Matcher) -> HashSet<(bool, usize, &'m Shape)> {
        matcher.shapes.iter().map(|own| (own.allow, own.strength, &own.shape)).collect()
    }
    let mut compared = HashSet::default();
    let mut shapes = Vec::new();
    for crawler in plan.needed_crawlers() {
        if compared.insert((plan.site(trial.site).by_crawler()[crawler].draft, edited.ids[crawler])) {
            let before = meanings(plan.draft_matcher(SiteCrawler { site: trial.site, crawler }));
            let after = meanings(edited.of(crawler));
            shapes.extend(after.difference(&before).filter(|(allow, ..)| !allow).map(|&(.., shape)| shape));
            shapes.extend(before.difference(&after).filter(|(allow, ..)| *allow).map(|&(.., shape)| shape));
        }
    }
    shapes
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
    let rules: BTreeSet<RuleId> = edited.of(needed.crawler).blocking_rules(path, search).collect_tree();
    if rules.is_empty() || url.pages.is_empty() {
        return rules;
    }
    let has_open_page = url
        .pages
        .iter()
        .any(|page| !edited.of(needed.page_reader).judge(page, search).blocked && !uses::is_basket_or_login(page));
    if has_open_page { rules } else { BTreeSet::new() }
}
