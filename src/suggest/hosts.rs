//! Decides which hosts get a draft, and which file each draft adds to.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::base::error::{Error, Result};
use crate::base::setting::Setting;
use crate::base::sort::StableSort;
use crate::base::wording::list_with_counts;
use crate::families::is_studied;
use crate::project::{HostFile, JudgedUrl, Plan, Question, QuestionWalk, REQUESTS_OF_A_REAL_HOST, Request, Site};
use crate::rules::robots::Robots;
use crate::traffic::{Coverage, HostId, Traffic};

/// Each host takes a pass over the traffic, so only the busiest so many get a draft in one run.
const MOST_HOSTS: usize = 20;

/// The hosts that get a draft.
pub(super) struct DraftedHosts {
    /// The live file of each, the busiest first. There is at least one, and a file with no host is the only one.
    pub files: Vec<HostFile>,
    /// The crawled hosts that get no draft, with their requests, the busiest first.
    pub left_out: Vec<(String, u64)>,
}

/// Returns the files to add to: the owner's part of the request's one draft or, if it has none, of its baselines.
pub(super) fn given_files(request: &Request) -> Result<Vec<HostFile>> {
    if !request.drafts.is_empty() {
        let sites = request.sites()?;
        if sites.len() > 1 {
            return Err(Error::options("suggestions add to one draft at a time; give the draft of one host"));
        }
        return Ok(sites
            .into_iter()
            .map(|site| HostFile { host: site.host, robots: site.draft.owners_part() })
            .collect());
    }
    let files: Vec<HostFile> = request
        .baselines
        .iter()
        .map(|file| HostFile { host: file.normal_host(), robots: file.robots.owners_part() })
        .collect();
    if files.iter().enumerate().any(|(index, file)| files[..index].iter().any(|other| other.host == file.host)) {
        return Err(Error::options("two live files are given for one host; say which host each is for")
            .see(&[Setting::FilePerHost]));
    }
    Ok(files)
}

/// Gives each host with a real crawl its own file. A draft of the user's own that names no host is served by all of
/// them, so for it they are taken as one.
pub(super) fn choose(request: &Request, traffic: Option<&Traffic>) -> Result<DraftedHosts> {
    let mut given = given_files(request)?;
    if given.is_empty() {
        given.push(HostFile { host: None, robots: Robots::empty() });
    }
    let Some(traffic) = traffic.filter(|traffic| request.drafts.is_empty() && traffic.hosts().len() > 1) else {
        if given.len() > 1 {
            return Err(Error::options(
                "several live files take a log that names their hosts; give the file of one host",
            ));
        }
        return Ok(DraftedHosts { files: given, left_out: Vec::new() });
    };
    let crawled = crawled_hosts(request, traffic)?;
    if let Some(unseen) =
        given.iter().filter_map(|file| file.host.as_ref()).find(|&own| crawled.iter().all(|(host, _)| host != own))
    {
        let cause = format!(
            "a live file is given for {unseen}, but the input shows no crawl of it; it has {}",
            list_with_counts(&crawled)
        );
        return Err(Error::options(cause).see(&[Setting::Baseline]));
    }
    let own_file = |host: &String| given.iter().find(|file| file.host.as_ref() == Some(host));
    let shared_file = given.iter().find(|file| file.host.is_none());
    let is_real = |(host, requests): &&(String, u64)| *requests >= REQUESTS_OF_A_REAL_HOST || own_file(host).is_some();
    // Requests that name no host may be any host's, so they cannot be told apart.
    let is_one_site =
        crawled.iter().filter(is_real).count() < 2 || crawled.iter().filter(is_real).any(|(host, _)| host.is_empty());
    if is_one_site && given.len() == 1 && shared_file.is_some() {
        return Ok(DraftedHosts { files: given, left_out: Vec::new() });
    }
    let mut hosts = DraftedHosts { files: Vec::new(), left_out: Vec::new() };
    for crawl @ (host, _) in &crawled {
        match own_file(host)
            .or(shared_file)
            .filter(|_| is_real(&crawl) && !host.is_empty() && hosts.files.len() < MOST_HOSTS)
        {
            Some(file) => hosts.files.push(HostFile { host: Some(host.clone()), robots: file.robots.clone() }),
            None => hosts.left_out.push(crawl.clone()),
        }
    }
    Ok(hosts)
}

/// Returns each host with the requests of the studied crawlers, the busiest first.
fn crawled_hosts(request: &Request, traffic: &Traffic) -> Result<Vec<(String, u64)>> {
    let sites = [Site::new(Robots::empty(), None)];
    let plan = Plan::new(request, &sites, traffic)?;
    let new = || QuestionWalk::new(&plan, CrawlByHost::default());
    let counts = traffic.walk(Coverage::All, request.cancel(), new)?.question.0;
    let mut hosts: Vec<_> = counts.into_iter().map(|(id, requests)| (traffic.hosts()[id].clone(), requests)).collect();
    hosts.stable_sort_by_key(|(host, requests)| (Reverse(*requests), host.clone()));
    Ok(hosts)
}

#[derive(Clone, Default)]
struct CrawlByHost(HashMap<HostId, u64>);

impl Question for CrawlByHost {
    fn observe(&mut self, url: &JudgedUrl) {
        let studied =
            url.crawls.iter().filter(|crawl| crawl.was_requested() && is_studied(url.plan, crawl.ruling.who.crawler));
        studied.for_each(|crawl| *self.0.entry(url.host).or_default() += crawl.amount.requests_or_urls());
    }

    fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(host, requests)| *self.0.entry(host).or_default() += requests);
    }
}
