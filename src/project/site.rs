//! The files to replay, by host.

use crate::base::error::{Error, Result};
use crate::rules::robots::Robots;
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
        let mut hosts: Vec<_> = drafts.iter().chain(baselines).map(|(host, _)| normal(host)).collect();
        hosts.sort_by_key(|host| (host.is_none(), host.clone()));
        hosts.dedup();
        let mut sites = Vec::new();
        for host in hosts {
            let draft = file_for(&host, drafts, "--robots")?;
            let baseline = file_for(&host, baselines, "--baseline")?;
            let lacks_baseline = baseline.is_none() && !baselines.is_empty();
            match (draft, &host) {
                (Some(draft), _) if !lacks_baseline => sites.push(Self { host, draft, baseline }),
                (Some(_), Some(host)) => {
                    return Err(Error::options(format!("{host} has no baseline; give every host one, or none")));
                }
                (None, Some(host)) => {
                    return Err(Error::options(format!(
                        "{host} has a baseline and no draft; add --robots {host}=FILE"
                    )));
                }
                // A file with no host and no partner only serves the hosts that are named.
                (_, None) => {}
            }
        }
        Ok(sites)
    }

    /// Whether the draft is the baseline, byte for byte.
    pub fn is_unchanged(&self) -> bool {
        self.baseline.as_ref().is_some_and(|baseline| baseline.bytes() == self.draft.bytes())
    }

    /// Its host as the traffic has it.
    pub(crate) fn normal_host(&self) -> Option<String> {
        normal(&self.host)
    }
}

fn normal(host: &Option<String>) -> Option<String> {
    host.as_ref().map(|host| url::host(host.as_bytes()))
}

/// A host's own file, or else the one with no host. `flag` is used in the error.
fn file_for(host: &Option<String>, files: &[(Option<String>, Robots)], flag: &str) -> Result<Option<Robots>> {
    let of = |host: &Option<String>| -> Vec<&Robots> {
        files.iter().filter(|(own, _)| normal(own) == *host).map(|(_, file)| file).collect()
    };
    let mut candidates = of(host);
    if candidates.is_empty() {
        candidates = of(&None);
    }
    if candidates.len() > 1 {
        return Err(Error::options(format!("{flag} names two files for one host; give each as HOST=FILE")));
    }
    Ok(candidates.pop().cloned())
}
