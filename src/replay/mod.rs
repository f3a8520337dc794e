//! Traffic and matchers to sums by crawler and line. Each distinct URL is judged once, shard by shard, on rayon.

mod cast;
mod judge;
mod near;
mod options;
mod patterns;
mod protected;
mod stage;
mod tally;
mod urls;
mod verdicts;

use std::collections::BTreeMap;

pub(crate) use cast::Place;
use judge::Judge;
pub(crate) use near::suggestion;
pub use options::{ReplayOptions, Site};
pub(crate) use protected::Address;
pub use protected::Protected;
pub(crate) use stage::{Stage, StagedSite};
pub(crate) use tally::{Amount, Case, Evidence, Tally, Topic};
pub(crate) use verdicts::for_each_verdict;

use crate::error::Result;
use crate::report::{PatternRow, UrlTable};

pub(crate) struct Judged {
    pub tally: Tally,
    /// By seat.
    pub patterns: BTreeMap<usize, Vec<PatternRow>>,
    pub urls: UrlTable,
}

impl Stage<'_> {
    pub(crate) fn judge(&self) -> Result<Judged> {
        let (pattern_store, changed_urls) = (self.traffic.store.annex(), urls::ChangedUrls::new(self));
        let near_misses = near::for_drafts(self, &self.judge_sample()?);
        let judges = self.traffic.store.visit(
            || Judge::new(self, &near_misses, &pattern_store),
            |judge, urls| {
                urls.for_each(|url| judge.judge(url));
                changed_urls.take(&mut judge.changed_urls);
                Ok(())
            },
        )?;
        let tallies = judges
            .into_iter()
            .map(|judge| judge.patterns.finish().map(|()| judge.tally))
            .collect::<Result<Vec<_>>>()?;
        let tally = tallies.into_iter().reduce(Tally::merge).unwrap_or_default();
        Ok(Judged { tally, patterns: patterns::rows(self, &pattern_store)?, urls: changed_urls.table() })
    }

    fn judge_sample(&self) -> Result<Tally> {
        let unused = self.traffic.store.annex();
        let judges = self.traffic.store.sample(
            || Judge::new(self, &[], &unused),
            |judge, urls| {
                urls.for_each(|url| judge.judge(url));
                Ok(())
            },
        )?;
        Ok(judges.into_iter().map(|judge| judge.tally).reduce(Tally::merge).unwrap_or_default())
    }
}
