//! Tries each finding's fix before it is advised, and withdraws a fix that would block URLs that should stay open.

use foldhash::HashSet;

use super::Review;
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::sort::CollectSorted;
use crate::base::sorted::SortedMap;
use crate::finding::Finding;
use crate::finding::fact::{FixCost, Share, UseFigures};
use crate::project::SiteId;
use crate::replay::trials::{Trial, TrialLoss, TrialLosses, run_trials};
use crate::rules::robots::{GroupId, LineEdit, Reach};
use crate::traffic::HostId;
use crate::uses::{self, UseId};

impl Review<'_, '_> {
    /// Tries the fixes on every URL that has a use or is protected. The findings must already be folded.
    #[inline(never)]
    pub(super) fn replay_advice(&self, findings: &mut [Finding]) -> Result<()> {
        let crawlers = self.plan.needed_crawlers();
        let readers = || crawlers.iter().map(|&crawler| self.plan.crawler(crawler));
        let mut read_groups: HashSet<(SiteId, GroupId)> = HashSet::default();
        for (site, files) in self.plan.sites().iter_enumerated() {
            read_groups.extend(
                readers().flat_map(|crawler| files.draft.choose(crawler).selection.groups).map(|&group| (site, group)),
            );
        }
        let trial_of = |finding: &Finding| {
            let site = self.site_of(finding)?;
            let draft = self.plan.site(site).draft;
            let edits = finding.edits(draft, &|group| read_groups.contains(&(site, group)));
            let may_matter = |edit: &LineEdit| match draft.reach_of(edit) {
                Reach::Group(group) => read_groups.contains(&(site, group)),
                Reach::Appended(text) => readers().any(|crawler| text.choose(crawler).token.is_some()),
                Reach::Anyone => true,
            };
            // A trial copies the draft, and a list of bad bots has a finding for each.
            edits.iter().any(may_matter).then(|| Trial { site, edited: draft.edited(edits) })
        };
        let tried = parallel::map(findings, |finding| Some((trial_of(finding)?, finding)));
        let (trials, tried): (Vec<Trial>, Vec<&mut Finding>) = tried.into_iter().flatten().unzip();

        let losses = run_trials(self.plan, &self.protected.open, &trials)?;
        for ((trial, finding), losses) in trials.iter().zip(tried).zip(losses) {
            if let Some(cost) = self.cost_of(trial, losses) {
                finding.withdraw_fix(&cost);
            }
        }
        Ok(())
    }

    /// Returns what a trial would cost, unless that is nothing, or only slivers of uses that earn no visits.
    fn cost_of(&self, trial: &Trial, losses: TrialLosses) -> Option<FixCost> {
        let totals = &self.questions.harm_checks.uses;
        let mut by_use: SortedMap<Option<UseId>, TrialLoss> = SortedMap::new();
        for (key, loss) in losses {
            let is_sliver = |(use_id, host): (UseId, HostId)| {
                uses::all()[use_id].is_sliver(loss.amount, totals.whole_for(host, use_id))
            };
            if loss.amount.visits > 0 || !key.is_some_and(is_sliver) {
                by_use.entry(key.map(|(use_id, _)| use_id)).or_default().merge(loss);
            }
        }
        let figures_of = |(use_id, loss): (&Option<UseId>, &TrialLoss)| {
            let row = &uses::all()[(*use_id)?];
            Some(UseFigures {
                visits: loss.amount.visits,
                weight: self.weight_of(row),
                share: Share { part: loss.amount.visits, all: self.earned_on(trial.site), host: None },
                ..UseFigures::of_urls(&row.words, loss.urls)
            })
        };
        let first_use = by_use.iter().find(|(use_id, _)| use_id.is_some()).map(|(_, loss)| loss);
        let (_, example) = first_use.or(by_use.get(&None))?.best.as_ref()?;
        let rules = by_use.values().flat_map(|loss| &loss.rules);
        let patterns = rules.map(|&rule| trial.edited.rules[rule].pattern.clone()).sorted_distinct();
        Some(FixCost {
            uses: by_use.iter().filter_map(figures_of).collect(),
            protected_urls: by_use.get(&None).map_or(0, |loss| loss.urls),
            example: example.as_str().into(),
            patterns,
        })
    }
}
