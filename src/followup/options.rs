//! How to follow up a deploy.

use crate::base::cancel::CancelToken;
use crate::base::day::Day;
use crate::base::error::{Error, Result};
use crate::finding::{Accepted, Severity};
use crate::project::Site;
use crate::replay::ReplayOptions;
use crate::report::Check;

/// How to follow up a deploy.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FollowupOptions {
    /// The UTC day of the deploy, on every host. With `None`, each host's is found from the size of its `/robots.txt`.
    pub shipped: Option<Day>,
    /// The only crawlers to report, as in [`ReplayOptions::agents`]. A log with no user agents is taken to be theirs.
    pub agents: Vec<String>,
    /// Findings to leave out.
    pub accepted: Vec<Accepted>,
    /// Fails the gate on a finding at least this grave.
    pub fail_on: Option<Severity>,
    /// Fails the gate if one of these could not run. A follow-up has [`Self::CHECKS`].
    pub required: Vec<Check>,
    /// Stops the work from another thread.
    pub cancel: CancelToken,
}

impl FollowupOptions {
    /// The checks of a follow-up.
    pub const CHECKS: &[Check] = &[Check::Landings, Check::AiVisits];

    /// Refuses options that cannot work with these sites. [`followup`](crate::followup()) does too, but this can be
    /// asked before a large log is read.
    pub fn check(&self, sites: &[Site]) -> Result<()> {
        let refuse = |cause: &str| Err(Error::options(cause));
        if sites.is_empty() || sites.iter().any(|site| site.baseline.is_none()) {
            return refuse(
                "a follow-up needs the file that was shipped as --robots, and the one it replaced as --baseline",
            );
        }
        if sites.iter().all(Site::is_unchanged) {
            return refuse(
                "--robots and --baseline are the same file. Give the one that was live before the deploy as --baseline, \
                 from version control or a backup; if there was none, give an empty file",
            );
        }
        if let Some(check) = self.required.iter().find(|check| !Self::CHECKS.contains(check)) {
            return Err(Error::options(format!("a follow-up has no check `{}`", check.as_str())));
        }
        Ok(())
    }

    pub(super) fn for_replay(&self) -> ReplayOptions {
        ReplayOptions {
            agents: self.agents.clone(),
            accepted: self.accepted.clone(),
            fail_on: self.fail_on,
            required: self.required.clone(),
            cancel: self.cancel.clone(),
            ..ReplayOptions::default()
        }
    }
}
