//! Replays traffic against the drafts, and reviews the result.
//!
//! One walk over the traffic judges each distinct URL once, and shows it to all `questions`. `review` turns their answers
//! into the report. `search` and `verdicts` judge single URLs and single requests by the same plan. `editing` spares the
//! workbench the URLs that a keystroke cannot change.

mod cohorts;
mod editing;
mod focus;
mod harms;
mod hidden_spam;
mod options;
mod protected_urls;
mod questions;
mod review;
mod search;
mod trials;
mod variants;
mod verdicts;

pub(crate) use editing::EditMemory;
pub use options::ReplayOptions;
pub(crate) use review::review;
pub use search::{Query, search};

use crate::base::error::{Error, Result};
use crate::base::setting::Setting;
use crate::crawler::Catalogue;
use crate::project::{Job, Needs, Plan, Request, Site};
use crate::report::Report;
use crate::traffic::{Dates, Traffic};

/// Replays traffic against each site's draft. To choose crawlers, protect URLs or set a gate, [run](Job::run) `options` on
/// a [`Request`] of your own.
pub fn replay(traffic: &Traffic, sites: &[Site], catalogue: &Catalogue, options: &ReplayOptions) -> Result<Report> {
    options.run(&Request::for_sites(sites, catalogue), traffic)
}

impl Job for ReplayOptions {
    type Report = Report;

    fn needs(&self, request: &Request) -> Needs {
        let dates =
            if self.days || self.live_since.is_some() { request.needs_dates(Dates::OfBots) } else { Needs::NOTHING };
        Needs { order: self.verdicts, ..dates }
    }

    fn check(&self, request: &Request) -> Result<()> {
        request.sites()?;
        if request.baselines.is_empty() && self.max_newly_blocked.is_some() {
            let cause = "a limit on what is newly blocked needs the file that is live today";
            return Err(Error::options(cause).see(&[Setting::MaxNewlyBlocked, Setting::Baseline]));
        }
        if request.baselines.is_empty() && self.live_since.is_some() {
            let cause = "finding who disobeyed needs the file that went live on that day";
            return Err(Error::options(cause).see(&[Setting::LiveSince, Setting::Baseline]));
        }
        // No share compares as greater than NaN, so any draft would pass the gate.
        if self.landings_threshold.is_nan() || self.max_newly_blocked.is_some_and(f64::is_nan) {
            return Err(Error::options("`landings_threshold` and `max_newly_blocked` must be numbers, and one is NaN"));
        }
        request.requires_only(Self::CHECKS, "a replay")
    }

    fn run(&self, request: &Request, traffic: &Traffic) -> Result<Report> {
        self.run_with(request, traffic, None)
    }
}

impl ReplayOptions {
    /// Runs the job. With the `memory` of earlier drafts, it judges only the URLs that the latest edit can change.
    pub(crate) fn run_with(
        &self,
        request: &Request,
        traffic: &Traffic,
        memory: Option<&mut EditMemory>,
    ) -> Result<Report> {
        self.check(request)?;
        self.needs(request).check(traffic)?;
        review::review_edit(&Plan::new(request, &request.sites()?, traffic)?, self, memory)
    }
}
