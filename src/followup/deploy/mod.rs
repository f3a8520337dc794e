//! Finds what came of a deploy: whether the file arrived, who obeyed it, and what it cost.
//!
//! The fetches of `/robots.txt` come first. With the `lengths` of the files they give each of the `hosts` the day on
//! which it was `shipped`, and each crawler the day from which it is held to the file. One walk then takes the
//! `history`. `tables` judges each host by it: the `delivery` and the `arrival` of the file, the `crawlers`, the
//! `visits`, the `remaining` pages and any `other_harm`. `compare` puts the report together.

mod answer;
mod arrival;
mod compare;
mod crawlers;
mod delivery;
mod history;
mod hosts;
mod lengths;
mod limits;
mod other_harm;
mod remaining;
mod shift;
mod shipped;
mod tables;
mod visits;

use super::input;
use crate::base::day::Day;
use crate::base::error::{Error, Result};
use crate::base::setting::Setting;
use crate::crawler::Catalogue;
use crate::project::{Job, Needs, Plan, Request, Site};
use crate::report::{Check, Followup};
use crate::traffic::{Dates, Traffic};

/// The [`Job`] of comparing the traffic on the two sides of a deploy.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FollowupOptions {
    /// The UTC day of the deploy, on every host. With `None`, each host's is found from the size of its `/robots.txt`.
    pub shipped: Option<Day>,
}

impl FollowupOptions {
    /// The checks that a follow-up has, and that a request can require of it.
    pub const CHECKS: &[Check] = &[Check::Landings, Check::AiVisits];
}

/// Compares the traffic on the two sides of a deploy. Each site's `draft` is the file that was shipped, and its
/// `baseline` the one that it replaced, if that is known. It runs on the current rayon pool.
///
/// It is an error if the day of the deploy is not known, or if the log has no day before it. To choose crawlers or set
/// a gate, [run](Job::run) `options` on a [`Request`] of your own.
///
/// ```
/// use robolog::report::Outcome;
/// use robolog::{Catalogue, FollowupOptions, Inputs, ReadOptions, Robots, Site, Traffic};
///
/// let catalogue = Catalogue::builtin();
/// let traffic = Traffic::read(&Inputs::find(["samples/deploy.log.gz"])?, &catalogue, &ReadOptions::default())?;
/// let site = Site::new(Robots::read("samples/new.txt")?, Some(Robots::read("samples/live.txt")?));
/// let followup = robolog::followup(&traffic, &[site], &catalogue, &FollowupOptions::default())?;
///
/// assert_eq!(followup.shipped.to_string(), "2026-03-16");
/// assert_eq!(followup.crawlers[0].outcome, Outcome::Obeyed);
/// # Ok::<(), robolog::Error>(())
/// ```
pub fn followup(
    traffic: &Traffic,
    sites: &[Site],
    catalogue: &Catalogue,
    options: &FollowupOptions,
) -> Result<Followup> {
    options.run(&Request::for_sites(sites, catalogue), traffic)
}

impl Job for FollowupOptions {
    type Report = Followup;

    fn needs(&self, request: &Request) -> Needs {
        request.needs_dates(Dates::OfBotsAndVisits)
    }

    fn check(&self, request: &Request) -> Result<()> {
        if request.drafts.is_empty() {
            let cause = "the old file is given, and not the one that was shipped. Give that too, or give neither for the \
                         weekly check";
            return Err(Error::options(cause).see(&[Setting::Draft]));
        }
        if request.sites()?.iter().all(Site::is_unchanged) {
            let cause = "the new file and the old file are the same. The old file is the one that was live before \
                         the deploy, from version control or a backup; if you do not have it, leave it out";
            return Err(Error::options(cause).see(&[Setting::Baseline]));
        }
        input::check_request(request)?;
        request.requires_only(Self::CHECKS, "the follow-up of a deploy")
    }

    fn run(&self, request: &Request, traffic: &Traffic) -> Result<Followup> {
        self.check(request)?;
        self.needs(request).check(traffic)?;
        compare::compare(&Plan::new(request, &request.sites()?, traffic)?, self.shipped)
    }
}
