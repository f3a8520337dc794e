//! Judges requests one by one, in the order of the input.

use std::io;

use super::cast::Place;
use super::stage::Stage;
use super::{ReplayOptions, Site};
use crate::crawler::Catalogue;
use crate::error::{Error, Result};
use crate::matcher::{Search, Verdict};
use crate::robots::Rule;
use crate::traffic::Traffic;
use crate::url;

/// The verdict on one request for one crawler.
pub(crate) struct JudgedRequest<'a> {
    pub path: &'a [u8],
    pub host: &'a str,
    pub crawler: &'a str,
    pub verdict: Verdict,
    pub rule: Option<&'a Rule>,
    pub source: &'a str,
    pub source_line: u64,
}

/// Calls `visit` for each replayed request. The outer result is about the options, the inner about `visit` and the
/// disk.
pub(crate) fn for_each_verdict(
    traffic: &Traffic,
    sites: &[Site],
    catalogue: &Catalogue,
    options: &ReplayOptions,
    mut visit: impl FnMut(JudgedRequest) -> io::Result<()>,
) -> Result<io::Result<()>> {
    let journal = traffic
        .journal
        .as_ref()
        .ok_or_else(|| Error::Options("single verdicts need traffic that was read with `keep_order`".into()))?;
    let (stage, mut search) = (Stage::new(traffic, sites, catalogue, options)?, Search::default());
    Ok(journal.for_each(|request| {
        let role = &stage.cast.roles[request.client as usize];
        let is_replayed =
            role.place == Place::Listed || (role.place == Place::Replayed && !url::is_robots_txt(request.path));
        let Some(site) = stage.site_of_host[request.host as usize].filter(|_| is_replayed) else { return Ok(()) };
        role.actors.clone().try_for_each(|actor| {
            let matcher = &stage.matchers[stage.views[stage.seat(site, actor)].draft];
            let rule = matcher.rule(matcher.judge(request.path, &mut search).rule);
            visit(JudgedRequest {
                path: request.path,
                host: &traffic.hosts[request.host as usize],
                crawler: &stage.cast.actors[actor].name,
                verdict: Verdict::of(rule),
                rule,
                source: &traffic.source(request.source).name,
                source_line: request.line,
            })
        })
    }))
}
