//! The options for reading traffic.

use std::path::PathBuf;
use std::sync::Arc;

use super::ClientId;
use crate::base::cancel::CancelToken;
use crate::base::day::Day;
use crate::base::error::{Error, Result};
use crate::base::setting::Setting;
use crate::crawler::AddressRanges;
use crate::read::format::Hints;
use crate::read::input::Inputs;
use crate::read::scan::{CHUNK_SIZE, InputScan, Scanned, Sink};

/// Whose requests are kept by day. Each value keeps more than the one before it, and takes more time and memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Dates {
    /// No request keeps its day.
    None,
    /// Bots' requests keep their day.
    OfBots,
    /// Bots' requests and the visits from search engines and AI assistants keep their day.
    OfBotsAndVisits,
    /// Every request keeps its day, which serves any job and a snapshot.
    #[default]
    All,
}

impl Dates {
    #[inline(always)]
    pub(super) fn are_kept_for(self, client: ClientId) -> bool {
        match self {
            Self::None => false,
            Self::OfBots | Self::OfBotsAndVisits => client != ClientId::PERSON,
            Self::All => true,
        }
    }
}

/// How to read traffic.
#[derive(Clone)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Hints for input whose format is not recognised.
    pub hints: Hints,
    /// Keeps only this host's requests. Requests with no host count as this host's.
    pub host: Option<String>,
    /// Keeps only requests from this day on.
    pub since: Option<Day>,
    /// Keeps only requests up to and including this day.
    pub until: Option<Day>,
    /// The addresses that crawlers are checked against.
    pub ranges: AddressRanges,
    /// Checks the first address in X-Forwarded-For, where one is logged, and not the peer's.
    pub forwarded: bool,
    /// The site's own tracking parameters. Like `utm_*`, they come off the URL of a visit before it is judged.
    pub tracking_parameters: Vec<String>,
    /// Whose requests are kept by day.
    pub dates: Dates,
    /// Also keeps each request in order, for [`write_verdicts`](crate::ReplayOptions::write_verdicts).
    pub keep_order: bool,
    /// The bytes that the table may take in memory. Beyond them it spills to `temp_dir`, and stays exact.
    pub memory: usize,
    /// Where temporary files go.
    pub temp_dir: PathBuf,
    /// A callback that any thread may call with the number of bytes that it has just read.
    pub progress: Option<Arc<dyn Fn(u64) + Send + Sync>>,
    /// Stops the read from another thread.
    pub cancel: CancelToken,
    pub(super) chunk_size: usize,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            hints: Hints::default(),
            host: None,
            since: None,
            until: None,
            ranges: AddressRanges::default(),
            forwarded: false,
            tracking_parameters: Vec::new(),
            dates: Dates::default(),
            keep_order: false,
            memory: 1 << 30,
            temp_dir: crate::base::spill::default_folder(),
            progress: None,
            cancel: CancelToken::default(),
            chunk_size: CHUNK_SIZE,
        }
    }
}

impl ReadOptions {
    /// Refuses options that cannot work together. [`Traffic::read`](crate::Traffic::read) does too.
    pub fn check(&self) -> Result<()> {
        if let (Some(since), Some(until)) = (self.since, self.until)
            && since > until
        {
            return Err(Error::options("the first day is later than the last").see(&[Setting::Period]));
        }
        Ok(())
    }

    /// Returns whether requests of this day are kept. Any limit on the period leaves out requests with no date.
    #[inline(always)]
    pub(super) fn is_in_period(&self, day: Option<Day>) -> bool {
        let Some(day) = day else { return self.since.is_none() && self.until.is_none() };
        self.since.is_none_or(|since| day >= since) && self.until.is_none_or(|until| day <= until)
    }

    /// Sends every record of the input to one of the sinks that `new_sink` makes.
    pub(crate) fn scan<S: Sink>(&self, inputs: &Inputs, new_sink: impl Fn() -> S + Sync) -> Result<(Vec<S>, Scanned)> {
        let (sinks, gathered) = self.scanner().gather(inputs, new_sink)?;
        Ok((sinks, gathered.settle(inputs)?))
    }

    pub(crate) fn scanner(&self) -> InputScan<'_> {
        InputScan {
            hints: &self.hints,
            threads: rayon::current_num_threads(),
            chunk_size: self.chunk_size,
            temp_dir: &self.temp_dir,
            progress: self.progress.as_deref(),
            cancel: &self.cancel,
        }
    }
}
