//! Everything that judging needs, compiled once and shared by all threads.

use std::sync::Arc;

use foldhash::HashMap;

use super::cast::Cast;
use super::{ReplayOptions, Site};
use crate::crawler::{Catalogue, Crawler};
use crate::diff::{self, Diff};
use crate::error::{Error, Result};
use crate::matcher::{Matcher, Matchers, Verdict};
use crate::traffic::Traffic;
use crate::url;

/// The steps that proving the changes between a baseline and a draft may take.
const DIFF_STEP_LIMIT: u64 = 10_000_000;

/// The matchers of one crawler on one site, as indexes into [`Stage::matchers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct View {
    pub draft: usize,
    pub baseline: Option<usize>,
}

pub(crate) struct StagedSite<'a> {
    pub site: &'a Site,
    /// What the tables call it.
    pub label: Option<String>,
    pub draft: Matchers<'a>,
    pub baseline: Option<Matchers<'a>>,
    pub diff: Option<Diff>,
    /// For each way in which something can open up, the best known crawler that it opens to.
    pub watchers: Vec<(Crawler, View)>,
    /// The crawlers that need a page's CSS and JavaScript.
    pub renderers: Vec<(Crawler, View)>,
}

pub(crate) struct Stage<'a> {
    pub traffic: &'a Traffic,
    pub catalogue: &'a Catalogue,
    pub options: &'a ReplayOptions,
    pub cast: Cast,
    pub sites: Vec<StagedSite<'a>>,
    /// By host id.
    pub site_of_host: Vec<Option<usize>>,
    pub matchers: Vec<Arc<Matcher<'a>>>,
    /// By seat: a seat is one actor on one site.
    pub views: Vec<View>,
}

impl<'a> Stage<'a> {
    pub(crate) fn new(
        traffic: &'a Traffic,
        sites: &'a [Site],
        catalogue: &'a Catalogue,
        options: &'a ReplayOptions,
    ) -> Result<Self> {
        options.check(sites)?;
        let has_named_hosts = sites.iter().any(|site| site.host.is_some());
        if has_named_hosts && traffic.hosts.len() == 1 {
            return Err(Error::Options(
                "HOST=FILE needs input that names its hosts, and this names none; say whose log it is with --host"
                    .into(),
            ));
        }
        let cast = Cast::new(traffic, sites, catalogue, options);
        let (staged, site_of_host, matchers, views) = Default::default();
        let mut stage = Self { traffic, catalogue, options, cast, sites: staged, site_of_host, matchers, views };
        for site in sites {
            let label =
                has_named_hosts.then(|| site.host.as_ref().map_or("*".into(), |host| url::host(host.as_bytes())));
            stage.add_site(site, label);
        }
        stage.site_of_host = traffic.hosts.iter().map(|host| stage.site_for(host)).collect();
        Ok(stage)
    }

    fn add_site(&mut self, site: &'a Site, label: Option<String>) {
        let (draft, baseline) = (Matchers::new(&site.draft), site.baseline.as_ref().map(Matchers::new));
        let mut known = HashMap::default();
        let mut view = |crawler: &Crawler| {
            let mut register = |file: &Matchers<'a>| {
                let matcher = file.of(crawler);
                *known.entry(Arc::as_ptr(&matcher)).or_insert_with(|| {
                    self.matchers.push(matcher);
                    self.matchers.len() - 1
                })
            };
            View { draft: register(&draft), baseline: baseline.as_ref().map(register) }
        };
        self.views.extend(self.cast.actors.iter().map(&mut view));
        let chosen = (!self.options.agents.is_empty() || self.options.all_traffic)
            .then(|| self.cast.actors[..self.cast.agents].to_vec());
        let renderers = chosen.clone().unwrap_or_else(|| self.catalogue.main_search_crawlers().cloned().collect());
        let renderers = distinct(renderers.iter(), &mut view);
        let (mut proven, mut watchers) = (None, Vec::new());
        if let Some(baseline) = &baseline {
            let mut audience =
                chosen.unwrap_or_else(|| diff::audience(self.catalogue, [baseline.robots, draft.robots]));
            audience.retain(|crawler| !crawler.ignores_robots_txt() && !crawler.retired);
            let found = diff::compare(baseline, &draft, &audience, DIFF_STEP_LIMIT);
            let opening =
                found.changes.iter().chain(&found.undecided).filter(|change| change.verdict == Verdict::Allowed);
            let audiences: foldhash::HashSet<usize> = opening.map(|change| change.audience).collect();
            let names: foldhash::HashSet<&String> =
                audiences.iter().flat_map(|&index| &found.audiences[index]).collect();
            let watches =
                |crawler: &&Crawler| !crawler.control_token && (!found.complete || names.contains(&crawler.name));
            watchers = distinct(audience.iter().filter(watches), &mut view);
            proven = Some(found);
        }
        self.sites.push(StagedSite { site, label, draft, baseline, diff: proven, watchers, renderers });
    }

    /// The site that governs a host in normal form.
    pub(crate) fn site_for(&self, host: &str) -> Option<usize> {
        let own = self.sites.iter().position(|site| site.site.host.is_some() && site.label.as_deref() == Some(host));
        own.or_else(|| self.sites.iter().position(|site| site.site.host.is_none()))
    }

    pub(crate) fn seat(&self, site: usize, actor: usize) -> usize {
        site * self.cast.actors.len() + actor
    }

    pub(crate) fn site_of_seat(&self, seat: usize) -> usize {
        seat / self.cast.actors.len()
    }

    pub(crate) fn seated(&self, seat: usize) -> (&StagedSite<'a>, &Crawler) {
        (&self.sites[self.site_of_seat(seat)], &self.cast.actors[seat % self.cast.actors.len()])
    }

    pub(crate) fn has_baseline(&self) -> bool {
        self.sites[0].baseline.is_some()
    }

    /// Whether a path alone would not say which URL is meant.
    pub(crate) fn shows_hosts(&self) -> bool {
        self.sites[0].label.is_some() || self.traffic.hosts.len() > 2
    }
}

/// The first of the crawlers for each distinct view.
fn distinct<'c>(
    crawlers: impl Iterator<Item = &'c Crawler>,
    mut view: impl FnMut(&Crawler) -> View,
) -> Vec<(Crawler, View)> {
    let mut seen = foldhash::HashSet::default();
    crawlers
        .map(|crawler| (crawler, view(crawler)))
        .filter(|pair| seen.insert(pair.1))
        .map(|(crawler, view)| (crawler.clone(), view))
        .collect()
}
