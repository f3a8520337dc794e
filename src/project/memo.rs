//! Caches the decisions on the current URL, so that each matcher runs at most once for it, however many questions ask.
//!
//! Without this cache, a replay takes 4% more instructions.

use super::{Plan, SiteId};
use crate::base::id::TiVec;
use crate::rules::matcher::{MatchResult, Matcher, MatcherId, Matchers, Search};
use crate::rules::robots::RuleId;

#[derive(Clone, Copy, Debug)]
pub(super) enum MatchedFile {
    Draft,
    Baseline,
}

pub(super) struct Memo {
    /// The number of the current URL. A slot with an older number is stale, so nothing has to be cleared.
    current_url: u64,
    sites: TiVec<SiteId, SiteSlots>,
    search: Search,
}

struct SiteSlots {
    draft: TiVec<MatcherId, Slot>,
    baseline: TiVec<MatcherId, Slot>,
}

#[derive(Default)]
pub(super) struct Slot {
    url: u64,
    pub decision: MatchResult,
    /// The rules that match and rank third or lower.
    pub outranked: Vec<RuleId>,
}

impl Memo {
    pub(super) fn new(plan: &Plan) -> Self {
        let slots = |matchers: &Matchers| matchers.ids().map(|_| Slot::default()).collect();
        let sites = plan.sites().iter().map(|site| SiteSlots {
            draft: slots(&site.draft_matchers),
            baseline: site.baseline_matchers.as_ref().map(slots).unwrap_or_default(),
        });
        Self { current_url: 0, sites: sites.collect(), search: Search::default() }
    }

    #[inline]
    pub(super) fn next_url(&mut self) {
        self.current_url += 1;
    }

    /// Returns what the matcher `id` of a file makes of the current URL, whose path is `path`.
    #[inline(always)]
    pub(super) fn get(
        &mut self,
        site: SiteId,
        file: MatchedFile,
        matchers: &Matchers,
        id: MatcherId,
        path: &[u8],
    ) -> &Slot {
        let slots = &mut self.sites[site];
        let slot = match file {
            MatchedFile::Draft => &mut slots.draft[id],
            MatchedFile::Baseline => &mut slots.baseline[id],
        };
        if slot.url != self.current_url {
            slot.url = self.current_url;
            slot.fill(matchers.get(id), path, &mut self.search);
        }
        slot
    }
}

impl Slot {
    #[inline(never)]
    fn fill(&mut self, matcher: &Matcher, path: &[u8], search: &mut Search) {
        let matches = matcher.matches(path, search);
        self.decision = matcher.decision(matches);
        self.outranked.clear();
        if let [_, _, later @ ..] = matches
            && !later.is_empty()
        {
            self.outranked.extend(later.iter().map(|&shape| matcher.shapes[shape].rule));
        }
    }
}
