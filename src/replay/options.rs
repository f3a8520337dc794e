//! How to replay.

use crate::base::cancel::CancelToken;
use crate::base::day::Day;
use crate::base::error::{Error, Result};
use crate::finding::{Accepted, Code, Severity};
use crate::project::{Protected, Site};
use crate::report::Check;
use crate::rules::robots::Rule;

/// How to replay.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReplayOptions {
    /// For logs, the only crawlers to report. For input with no user agents, those to judge it as (default Googlebot).
    /// Each is a catalogue name, a whole User-Agent header, or any other token.
    pub agents: Vec<String>,
    /// Judges every request as `agents`, whoever sent it.
    pub all_traffic: bool,
    /// URLs that must stay crawlable for `agents`.
    pub protected: Protected,
    /// The day on which the baseline went live. Violations are counted from the second day after it.
    /// The traffic must have been read with its [`dates`](crate::ReadOptions::dates).
    pub live_since: Option<Day>,
    /// Findings to leave out.
    pub accepted: Vec<Accepted>,
    /// The percentage of a host's landings from which newly blocking them is an error, and not a warning.
    pub landings_threshold: f64,
    /// Fails the gate on a finding at least this grave.
    pub fail_on: Option<Severity>,
    /// Fails the gate if more than this percentage of crawler requests, in all or on one host, is newly blocked.
    pub max_newly_blocked: Option<f64>,
    /// Fails the gate if one of these could not run.
    pub required: Vec<Check>,
    /// How many [changed URLs](crate::report::Report::changed_urls) and how many
    /// [URLs at risk](crate::report::Report::urls_at_risk) to keep, or `None` for none. The search of the HTML report
    /// looks through these.
    pub max_urls: Option<usize>,
    /// Whether to gather what only the HTML report shows: the draft as a diff, and each line's top URLs.
    pub listing: bool,
    /// Whether `patterns` has every crawler, and not only the first of `agents`, which is all that the summary shows.
    pub all_patterns: bool,
    /// Whether [`write_verdicts`](crate::render::write_verdicts) keeps every URL whole, visitors' secrets included.
    pub unmasked_verdicts: bool,
    /// Stops the replay from another thread.
    pub cancel: CancelToken,
}

impl Default for ReplayOptions {
    fn default() -> Self {
        Self {
            agents: Vec::new(),
            all_traffic: false,
            protected: Protected::default(),
            live_since: None,
            accepted: Vec::new(),
            landings_threshold: 1.0,
            fail_on: None,
            max_newly_blocked: None,
            required: Vec::new(),
            max_urls: Some(1_000_000),
            listing: true,
            all_patterns: true,
            unmasked_verdicts: false,
            cancel: CancelToken::default(),
        }
    }
}

impl ReplayOptions {
    /// Refuses options that cannot work with these sites. [`replay`](crate::replay()) does too, but this can be asked
    /// before a large log is read.
    pub fn check(&self, sites: &[Site]) -> Result<()> {
        let refuse = |cause: &str| Err(Error::options(cause));
        let baselines = sites.iter().filter(|site| site.baseline.is_some()).count();
        if sites.is_empty() {
            return refuse("there is no draft to replay; give one with --robots");
        }
        if baselines == 0 && self.max_newly_blocked.is_some() {
            return refuse("--max-newly-blocked needs --baseline, the file that is live today");
        }
        if baselines == 0 && self.live_since.is_some() {
            return refuse("--live-since needs --baseline, the file that went live on that day");
        }
        if baselines > 0 && baselines < sites.len() {
            return refuse("give every host a baseline, or none");
        }
        // No share compares as greater than NaN, so any draft would pass the gate.
        if self.landings_threshold.is_nan() || self.max_newly_blocked.is_some_and(f64::is_nan) {
            return refuse("`landings_threshold` and `max_newly_blocked` must be numbers, and one is NaN");
        }
        Ok(())
    }

    /// Whether only `agents` are replayed, and not every crawler that came.
    pub(crate) fn is_for_agents_only(&self) -> bool {
        !self.agents.is_empty() || self.all_traffic
    }

    /// Whether a URL is to be left out of the findings with this code.
    pub(crate) fn accepts(&self, code: Code, path: &[u8]) -> bool {
        self.accepted.iter().any(|accepted| accepted.covers_url(code, path))
    }

    /// Whether the findings with this code are to be left out for a rule.
    pub(crate) fn accepts_rule(&self, code: Code, rule: &Rule) -> bool {
        self.accepted.iter().any(|accepted| accepted.covers_rule(code, Some(&rule.pattern)))
    }
}
