//! What to suggest.

use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::crawler::Purpose;
use crate::lint;
use crate::project::Protected;
use crate::replay::ReplayOptions;
use crate::rules::robots::Robots;

/// What to suggest.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SuggestOptions {
    /// The crawlers whose requests are studied, and whose groups get the rules. With none, the search crawlers.
    /// Input with no user agents is taken to be theirs (default Googlebot).
    pub agents: Vec<String>,
    /// Takes every request to be one of `agents`, whoever sent it.
    pub all_traffic: bool,
    /// URLs that must stay crawlable.
    pub protected: Protected,
    /// The percentage of the landings that rules may cost. Within it, the owner's calls that save most are taken in.
    pub max_landings_lost: f64,
    /// Shuts out every crawler of the catalogue that has one of these purposes.
    pub block: Vec<Purpose>,
    /// Also writes a [draft for each family](crate::report::FamilyRow::draft) that has rules.
    pub family_drafts: bool,
    /// Stops the work from another thread.
    pub cancel: CancelToken,
}

impl SuggestOptions {
    /// Refuses options that cannot work, and a live file that cannot be added to. [`suggest`](crate::suggest()) does
    /// too, but this can be asked before a large log is read.
    pub fn check(&self, baseline: Option<&Robots>) -> Result<()> {
        if !(0.0..=100.0).contains(&self.max_landings_lost) {
            return Err(Error::options("--max-landings-lost is a percentage from 0 to 100"));
        }
        if self.block.iter().any(|purpose| matches!(purpose, Purpose::Search | Purpose::Other)) {
            let cause = "--block takes neither search, which would take the site out of search engines, nor other";
            return Err(Error::options(cause));
        }
        let refusal = baseline.and_then(|live| Some(Error::input(live.name(), lint::why_not_editable(live)?)));
        refusal.map_or(Ok(()), Err)
    }

    /// For a replay that judges the same requests, and gathers nothing that only its own report would show.
    pub(super) fn for_replay(&self) -> ReplayOptions {
        ReplayOptions {
            agents: self.agents.clone(),
            all_traffic: self.all_traffic,
            protected: self.protected.clone(),
            max_urls: None,
            listing: false,
            all_patterns: false,
            cancel: self.cancel.clone(),
            ..ReplayOptions::default()
        }
    }
}
