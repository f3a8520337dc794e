//! Picks the meaning of an ambiguous path that a draft harms, so that harm to either meaning counts.

use super::{MatcherPair, Plan, SiteId};
use crate::rules::matcher::Search;
use crate::traffic::{Client, UrlTraffic};
use crate::url::{self, Ambiguity};

impl Plan<'_> {
    /// Returns the way in which a URL of the traffic has a second meaning, if it has one.
    #[inline(never)]
    pub(super) fn ambiguity_of(&self, url: &UrlTraffic) -> Option<Ambiguity> {
        let is_unsure = url.cells.iter().any(|cell| self.traffic.clients()[cell.client()] == Client::SlashUnsure);
        is_unsure.then_some(Ambiguity::DroppedSlash).or_else(|| self.ambiguity_of_logged(url.path))
    }

    pub(crate) fn ambiguity_of_logged(&self, path: &[u8]) -> Option<Ambiguity> {
        (self.traffic.metadata().space_is_plus && url::has_plus_in_stem(path)).then_some(Ambiguity::PlusForSpace)
    }

    /// Returns the other meaning of a path if the draft newly blocks it, and not the path as it was written. The first
    /// crawler for which the two differ decides, and the agents come first.
    #[inline(never)]
    pub(crate) fn harmed_meaning(&self, site: SiteId, path: &[u8], ambiguity: Ambiguity) -> Option<Vec<u8>> {
        let files = self.site(site);
        let other = ambiguity.other_meaning(path);
        let mut search = Search::default();
        let mut is_newly_blocked = |matchers: MatcherPair, path: &[u8]| {
            let baseline = files.baseline_matchers.as_ref().zip(matchers.baseline);
            files.draft_matchers.get(matchers.draft).judge(path, &mut search).blocked
                && !baseline.is_some_and(|(all, id)| all.get(id).judge(path, &mut search).blocked)
        };
        let mut verdicts =
            files.distinct_matchers.iter().map(|&pair| [path, &other].map(|one| is_newly_blocked(pair, one)));
        let [_, harms_the_other] = verdicts.find(|[as_written, other]| as_written != other)?;
        harms_the_other.then_some(other)
    }
}
