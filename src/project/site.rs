//! Pairs the drafts of a request with their baselines, by host.

use super::{HostFile, Request};
use crate::base::error::{Error, Result};
use crate::base::setting::Setting;
use crate::base::sort::StableSort;
use crate::crawler::Catalogue;
use crate::rules::robots::Robots;
use crate::url;

/// A draft, the file that it would replace, and the host that they govern.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Site {
    /// The host, or `None` for every host that no other site has.
    pub host: Option<String>,
    /// The file to judge.
    pub draft: Robots,
    /// The file that is live today.
    pub baseline: Option<Robots>,
}

impl Site {
    /// Returns a site whose files are for all traffic. If a service such as Cloudflare writes a block into the
    /// baseline, the draft is judged with that block, as it would be served.
    pub fn new(draft: Robots, baseline: Option<Robots>) -> Self {
        let draft = baseline.as_ref().map(|live| draft.served_in_place_of(live)).unwrap_or(draft);
        Self { host: None, draft, baseline }
    }

    /// Returns whether the draft is the baseline, byte for byte.
    pub fn is_unchanged(&self) -> bool {
        self.baseline.as_ref().is_some_and(|baseline| baseline.bytes() == self.draft.bytes())
    }
}

impl Request {
    /// Returns a request for some sites, with the default of every setting.
    pub fn for_sites(sites: &[Site], catalogue: &Catalogue) -> Self {
        let mut request = Self::new(catalogue.clone());
        for site in sites {
            let on_host = |robots: &Robots| HostFile { host: site.host.clone(), robots: robots.clone() };
            request.drafts.push(on_host(&site.draft));
            request.baselines.extend(site.baseline.as_ref().map(on_host));
        }
        request
    }

    /// Pairs the drafts with the baselines. There is at least one site, and either all sites have a baseline or none has.
    pub fn sites(&self) -> Result<Vec<Site>> {
        let mut hosts: Vec<_> = self.drafts.iter().chain(&self.baselines).map(HostFile::normal_host).collect();
        hosts.stable_sort_by_key(|host| (host.is_none(), host.clone()));
        hosts.dedup();
        let mut sites = Vec::new();
        for host in hosts {
            let draft = file_for(&host, &self.drafts, "drafts")?;
            let baseline = file_for(&host, &self.baselines, "live files")?;
            let lacks_baseline = baseline.is_none() && !self.baselines.is_empty();
            match (draft, &host) {
                (Some(draft), _) if !lacks_baseline => sites.push(Site { host, ..Site::new(draft, baseline) }),
                (Some(_), Some(host)) => {
                    let cause = format!("{host} has no live file; give every host one, or none");
                    return Err(Error::options(cause).see(&[Setting::Baseline]));
                }
                (None, Some(host)) => {
                    let cause = format!("{host} has a live file and no draft; give it one");
                    return Err(Error::options(cause).see(&[Setting::FilePerHost]));
                }
                // A file with no host and no partner serves the hosts that are named. A job refuses
                // it if the traffic turns out to have others.
                (_, None) => {}
            }
        }
        if sites.is_empty() {
            return Err(Error::options("there is no draft to judge").see(&[Setting::Draft]));
        }
        Ok(sites)
    }
}

impl HostFile {
    /// Returns its host as the traffic spells it.
    pub(crate) fn normal_host(&self) -> Option<String> {
        self.host.as_ref().map(|host| url::host(host.as_bytes()))
    }
}

/// Returns a host's own file, or else the one with no host. `kind` names the files in an error.
fn file_for(host: &Option<String>, files: &[HostFile], kind: &str) -> Result<Option<Robots>> {
    let of = |host: &Option<String>| files.iter().filter(|file| file.normal_host() == *host).collect::<Vec<_>>();
    let mut candidates = of(host);
    if candidates.is_empty() {
        candidates = of(&None);
    }
    if candidates.len() > 1 {
        let cause = format!("two files are the {kind} for one host; say which host each is for");
        return Err(Error::options(cause).see(&[Setting::FilePerHost]));
    }
    Ok(candidates.pop().map(|file| file.robots.clone()))
}
