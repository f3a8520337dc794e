//! Tries edited drafts on the pages that earn visits and that the drafts leave open.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::questions::open_pages::{OpenPageKey, OpenPages, PageValue};
use crate::base::error::Result;
use crate::base::id::TiVec;
use crate::project::{CrawlerId, Plan, SiteId};
use crate::rules::matcher::{MatcherId, Matchers, Search};
use crate::rules::robots::{Robots, RuleId};
use crate::traffic::{LoggedPath, ShownPath};

/// A site's draft as it would be after a fix.
pub(crate) struct Trial {
    pub site: SiteId,
    pub edited: Robots,
}

/// The open pages that one trial would block.
#[derive(Default)]
pub(crate) struct TrialLoss {
    pub value: PageValue,
    /// Each `Disallow` of the edited file that matches a blocked page.
    pub rules: BTreeSet<RuleId>,
    /// The blocked page with the highest value.
    best: Option<(Reverse<PageValue>, ShownPath<'static>)>,
}

impl TrialLoss {
    pub(crate) fn example(&self) -> String {
        self.best.as_ref().map(|(_, path)| path.as_str().into()).unwrap_or_default()
    }

    fn merge(&mut self, other: Self) {
        self.value += other.value;
        self.rules.extend(other.rules);
        self.best = self.best.take().into_iter().chain(other.best).min();
    }
}

/// The losses that one thread has found.
#[derive(Default)]
struct ThreadLosses {
    /// The losses by the index of their trial.
    by_trial: BTreeMap<usize, TrialLoss>,
    search: Search,
}

/// Returns the loss of each trial in order, or `None` for a trial that blocks no open page. This empties `pages`.
pub(crate) fn run_trials(plan: &Plan, pages: &mut OpenPages, trials: &[Trial]) -> Result<Vec<Option<TrialLoss>>> {
    if trials.is_empty() {
        return Ok(Vec::new());
    }
    let matchers: Vec<Matchers> = trials.iter().map(|trial| Matchers::new(&trial.edited)).collect();
    let ids_of = |all: &Matchers| plan.crawlers().iter().map(|crawler| all.id_for(crawler)).collect();
    let ids: Vec<TiVec<CrawlerId, MatcherId>> = matchers.iter().map(ids_of).collect();
    let try_all = |losses: &mut ThreadLosses, to: OpenPageKey, path: &[u8], value: PageValue| {
        for (index, _) in trials.iter().enumerate().filter(|(_, trial)| trial.site == to.who.site) {
            let matcher = matchers[index].get(ids[index][to.who.crawler]);
            let shapes = matcher.matches(path, &mut losses.search).iter().map(|&id| &matcher.shapes[id]);
            // A rule that ranks below a matching `Allow` cannot take over.
            let rules: BTreeSet<RuleId> = shapes.take_while(|shape| !shape.allow).map(|shape| shape.rule).collect();
            if !rules.is_empty() {
                let shown = LoggedPath::new(path, to.publicity).shown().into_owned();
                let loss = TrialLoss { value, rules, best: Some((Reverse(value), shown)) };
                losses.by_trial.entry(index).or_default().merge(loss);
            }
        }
    };
    let mut all: Vec<Option<TrialLoss>> = trials.iter().map(|_| None).collect();
    for losses in pages.value.drain(plan.request.cancel(), try_all)? {
        for (index, loss) in losses.by_trial {
            all[index].get_or_insert_default().merge(loss);
        }
    }
    Ok(all)
}
