//! Tries each finding's fix before it is advised, and withdraws a fix that would block pages that should stay open.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::Review;
use crate::base::error::Result;
use crate::finding::Finding;
use crate::finding::fact::FixCost;
use crate::project::SiteId;
use crate::replay::questions::open_pages::OpenPages;
use crate::replay::trials::{Trial, run_trials};
use crate::rules::robots::{GroupId, LineEdit, Reach};

impl Review<'_, '_> {
    /// Tries the fixes on `pages`. The findings must already be folded.
    pub(super) fn replay_advice(&self, mut pages: OpenPages, findings: &mut [Finding]) -> Result<()> {
        let mut read_groups: BTreeSet<(SiteId, GroupId)> = BTreeSet::new();
        for who in &pages.crawlers {
            let choice = self.plan.site(who.site).draft.choose(&self.plan.crawler(who.crawler).tokens);
            read_groups.extend(choice.groups.iter().map(|&group| (who.site, group)));
        }
        let trial_of = |finding: &Finding| {
            let site = self.site_of(finding).filter(|&site| pages.crawlers.iter().any(|who| who.site == site))?;
            let draft = self.plan.site(site).draft;
            let edits = finding.edits(draft, &|group| read_groups.contains(&(site, group)));
            let crawlers = pages.crawlers.iter().filter(|who| who.site == site);
            let may_matter = |edit: &LineEdit| match draft.reach_of(edit) {
                Reach::Group(group) => read_groups.contains(&(site, group)),
                Reach::Appended(text) => {
                    crawlers.clone().any(|who| text.choose(&self.plan.crawler(who.crawler).tokens).token.is_some())
                }
                Reach::Anyone => true,
            };
            // A trial copies the draft, and a list of bad bots has a finding for each.
            edits.iter().any(may_matter).then(|| Trial { site, edited: draft.edited(edits) })
        };
        let tried = findings.par_iter_mut().filter_map(|finding| Some((trial_of(finding)?, finding)));
        let (trials, tried): (Vec<Trial>, Vec<&mut Finding>) = tried.unzip();

        let losses = run_trials(self.plan, &mut pages, &trials)?;
        for ((trial, finding), loss) in trials.iter().zip(tried).zip(losses) {
            let Some(loss) = loss else { continue };
            let mut patterns: Vec<String> =
                loss.rules.iter().map(|&rule| trial.edited.rules[rule].pattern.clone()).collect();
            patterns.sort();
            patterns.dedup();
            finding.withdraw_fix(&FixCost {
                landings: loss.value.landings,
                all_landings: self.earned_on(trial.site),
                unit: self.unit.clone(),
                ai_visits: loss.value.ai_visits,
                protected_urls: loss.value.protected_urls,
                example: loss.example(),
                patterns,
            });
        }
        Ok(())
    }
}
