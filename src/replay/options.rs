//! What to replay, and how.

use crate::day::Day;
use crate::error::{Error, Result};
use crate::finding::{Accepted, Severity};
use crate::replay::Protected;
use crate::robots::Robots;
use crate::url;

/// A draft, the file that it would replace, and the host that they govern.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Site {
    /// `None` is every host that no other site has.
    pub host: Option<String>,
    /// The file to judge.
    pub draft: Robots,
    /// The file that is live today.
    pub baseline: Option<Robots>,
}

impl Site {
    /// One draft for all traffic.
    pub fn new(draft: Robots, baseline: Option<Robots>) -> Self {
        Self { host: None, draft, baseline }
    }

    /// Pairs drafts with baselines by host. A file with no host serves every host that has none of its own.
    pub fn pair(drafts: &[(Option<String>, Robots)], baselines: &[(Option<String>, Robots)]) -> Result<Vec<Self>> {
        let normal = |host: &Option<String>| host.as_ref().map(|host| url::host(host.as_bytes()));
        let mut hosts: Vec<_> = drafts.iter().chain(baselines).map(|(host, _)| normal(host)).collect();
        hosts.sort_by_key(|host| (host.is_none(), host.clone()));
        hosts.dedup();
        let find = |files: &[(Option<String>, Robots)], host: &Option<String>, flag: &str| {
            let of = |host: &Option<String>| {
                files.iter().filter(|file| normal(&file.0) == *host).map(|file| &file.1).collect::<Vec<_>>()
            };
            match (of(host).as_slice(), of(&None).as_slice()) {
                ([file], _) | ([], [file]) => Ok(Some((*file).clone())),
                ([], []) => Ok(None),
                _ => Err(Error::Options(format!("{flag} names two files for one host; give each as HOST=FILE"))),
            }
        };
        let mut sites = Vec::new();
        for host in hosts {
            match (find(drafts, &host, "--robots")?, find(baselines, &host, "--baseline")?, &host) {
                (Some(draft), baseline, _) if baseline.is_some() || baselines.is_empty() => {
                    sites.push(Self { host, draft, baseline })
                }
                (Some(_), _, Some(host)) => {
                    return Err(Error::Options(format!("{host} has no baseline; give every host one, or none")));
                }
                (None, _, Some(host)) => {
                    return Err(Error::Options(format!(
                        "{host} has a baseline and no draft; add --robots {host}=FILE"
                    )));
                }
                (_, _, None) => {}
            }
        }
        Ok(sites)
    }
}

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
    pub live_since: Option<Day>,
    /// Findings to leave out.
    pub accepted: Vec<Accepted>,
    /// The percentage of all landings from which newly blocking them is an error, and not a warning.
    pub landings_threshold: f64,
    /// Fails the gate on a finding at least this grave.
    pub fail_on: Option<Severity>,
    /// Fails the gate if more than this percentage of crawler requests is newly blocked.
    pub max_newly_blocked: Option<f64>,
    /// How many rows `urls.csv` may have, or `None` if it is not wanted.
    pub max_urls: Option<usize>,
    /// Whether to gather what only the HTML report shows: the draft as a diff, and each line's top URLs.
    pub listing: bool,
    /// Whether `patterns` has every crawler, and not only the first of `agents`, which is all that the summary shows.
    pub all_patterns: bool,
}

impl Default for ReplayOptions {
    fn default() -> Self {
        let (agents, all_traffic, protected, live_since, accepted, fail_on, max_newly_blocked) = Default::default();
        let (landings_threshold, max_urls, listing, all_patterns) = (1.0, Some(1_000_000), true, true);
        Self {
            agents,
            all_traffic,
            protected,
            live_since,
            accepted,
            landings_threshold,
            fail_on,
            max_newly_blocked,
            max_urls,
            listing,
            all_patterns,
        }
    }
}

impl ReplayOptions {
    /// Refuses options that cannot work with these sites. [`replay`](crate::replay()) does too, but this can be asked
    /// before a large log is read.
    pub fn check(&self, sites: &[Site]) -> Result<()> {
        let baselines = sites.iter().filter(|site| site.baseline.is_some()).count();
        Err(Error::Options(
            match baselines {
                _ if sites.is_empty() => "there is no draft to replay; give one with --robots",
                0 if self.max_newly_blocked.is_some() => {
                    "--max-newly-blocked needs --baseline, the file that is live today"
                }
                0 if self.live_since.is_some() => "--live-since needs --baseline, the file that went live on that day",
                _ if baselines > 0 && baselines < sites.len() => "give every host a baseline, or none",
                _ => return Ok(()),
            }
            .into(),
        ))
    }
}
