//! Works out who is judged by which rules: the sites, the crawlers, and each crawler's matchers on each site.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::clicks::ExportedClicks;
use super::dependencies::Dependencies;
use super::hosts::OTHER_HOSTS;
use super::memo::SiteShapes;
use super::roles::{ClientRole, Roles};
use super::{CrawlerId, Place, Protected, Request, Site, WeightKind, listed};
use crate::base::error::{Error, Result};
use crate::base::id::{TiSlice, TiVec, id};
use crate::base::setting::{Message, Setting};
use crate::base::sorted::SortedSet;
use crate::base::unit::Unit;
use crate::crawler::{BINGBOT, Crawler, GOOGLEBOT};
use crate::rules::diff;
use crate::rules::diff::{Diff, OldNew};
use crate::rules::matcher::{MatchResult, Matcher, MatcherId, Matchers, Search};
use crate::rules::robots::{Robots, Rule, RuleId};
use crate::traffic::{Client, ClientId, Engine, HostId, ListedBy, Page, PublicPaths, Traffic};
use crate::{lint, url};

/// The number of steps that proving the changes between a baseline and a draft may take.
const DIFF_STEP_LIMIT: u64 = 10_000_000;

id! {
    /// The index of a [`Site`] in the plan.
    #[derive(Serialize, Deserialize)]
    pub(crate) struct SiteId;
}

/// One crawler on one site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct SiteCrawler {
    pub site: SiteId,
    pub crawler: CrawlerId,
}

/// One rule of a site's draft.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct SiteRule {
    pub site: SiteId,
    pub rule: RuleId,
}

/// The matchers of the groups that one crawler reads in a site's draft and in its baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MatcherPair {
    pub draft: MatcherId,
    pub baseline: Option<MatcherId>,
}

/// A request, prepared for judging some traffic. It is made once, and shared by all threads.
pub(crate) struct Plan<'a> {
    pub traffic: &'a Traffic,
    pub request: &'a Request,
    /// The protected URLs of the request, together with those that the traffic lists.
    pub protected: Cow<'a, Protected>,
    /// The named hosts of the logs or, where there is no log, of the exports.
    pub(super) own_hosts: BTreeSet<&'a String>,
    /// Whether the traffic is an export whose weight is what its pages earn, such as clicks.
    pub weight_is_earned: bool,
    /// The tables that say what pages earn, if there is no log to say it.
    pub clicks: Option<ExportedClicks>,
    /// The main search crawlers whose engine has no such table, where the other's has one.
    pub crawlers_without_clicks: Vec<CrawlerId>,
    /// Whether any path of the traffic may have a second meaning.
    pub has_ambiguous_paths: bool,
    /// The paths that the user has listed as protected, which makes them public.
    pub listed_paths: PublicPaths,
    pub dependencies: Dependencies,
    /// The sitemaps that a draft or a baseline names, and whose paths do not look like those of sitemaps.
    odd_sitemaps: HashSet<Vec<u8>>,
    has_crawl: bool,
    roles: Roles,
    sites: TiVec<SiteId, PlannedSite<'a>>,
    site_of_host: TiVec<HostId, Option<SiteId>>,
}

/// A [`Site`] with its files compiled for matching.
pub(crate) struct PlannedSite<'a> {
    /// The host in normal form, or `None` for every host that no other site has.
    pub host: Option<String>,
    /// The name of the site in tables, or `None` if no site has a host.
    pub label: Option<String>,
    pub draft: &'a Robots,
    pub baseline: Option<&'a Robots>,
    pub is_unchanged: bool,
    pub draft_matchers: Matchers<'a>,
    pub baseline_matchers: Option<Matchers<'a>>,
    by_crawler: TiVec<CrawlerId, MatcherPair>,
    /// The different values of `by_crawler`, in the order of their first crawlers.
    pub(super) distinct_matchers: Vec<MatcherPair>,
    /// The index of each crawler's matchers in `distinct_matchers`.
    pub(super) pair_of: TiVec<CrawlerId, usize>,
    shapes: OnceLock<SiteShapes>,
    /// For each crawler, whether the draft keeps it from every page.
    is_shut_out: TiVec<CrawlerId, OnceLock<bool>>,
    diff: OnceLock<Diff>,
}

impl<'a> Plan<'a> {
    /// Makes the plan. There must be at least one site, and either all sites have a baseline or none has.
    pub(crate) fn new(request: &'a Request, sites: &'a [Site], traffic: &'a Traffic) -> Result<Self> {
        request.cancel().check()?;
        let weight_column = traffic.metadata().weight.as_ref().filter(|_| !traffic.metadata().has_log());
        let weight_kind = weight_column.map(|column| request.weight_kind.unwrap_or_else(|| WeightKind::guess(column)));
        let weight_is_earned = weight_kind == Some(WeightKind::Visits);
        let mut roles = Roles::new(traffic, sites, request, weight_is_earned);
        let (protected, own_hosts) = listed::gather(traffic, &roles, request)?;
        let by_host = sites.iter().any(|site| site.host.is_some());
        if by_host && own_hosts.is_empty() {
            let cause = "a robots.txt is given for one host, but the input names no host; say whose log it is";
            return Err(Error::options(cause).see(&[Setting::Host]));
        }
        if request.weight_kind.is_some() && traffic.metadata().weight.is_none() {
            let cause = "it is stated what the weight counts, but no column gives a weight; name that column";
            return Err(Error::options(cause).see(&[Setting::Weight]));
        }
        let dependencies = Dependencies::new(traffic, request, &mut roles);
        let tells_engines_apart = !request.is_for_agents_only();
        let clicks = ExportedClicks::new(traffic.metadata(), weight_is_earned, tells_engines_apart);
        let engines = [(Engine::Default, GOOGLEBOT), (Engine::Bing, BINGBOT)].into_iter();
        let lacking =
            engines.filter(|(engine, _)| clicks.as_ref().is_some_and(|own| tells_engines_apart && !own.has(*engine)));
        let crawlers_without_clicks = lacking.map(|(_, name)| roles.enrol_named(name, &request.catalogue)).collect();
        let mut odd_sitemaps = HashSet::default();
        for site in sites {
            let files = [&site.draft].into_iter().chain(&site.baseline);
            odd_sitemaps.extend(files.flat_map(|file| lint::own_sitemaps(file, site.host.as_deref())));
        }
        odd_sitemaps.retain(|path| !url::is_sitemap(path));
        let sites = sites.iter().map(|site| PlannedSite::new(site, by_host, &roles)).collect();
        let mut listed_paths = PublicPaths::default();
        request.protected.all().for_each(|(_, path)| listed_paths.insert(path));
        let mut plan = Self {
            traffic,
            request,
            protected,
            own_hosts,
            weight_is_earned,
            clicks,
            crawlers_without_clicks,
            has_ambiguous_paths: traffic.metadata().space_is_plus || traffic.clients().contains(&Client::SlashUnsure),
            dependencies,
            odd_sitemaps,
            listed_paths,
            has_crawl: traffic.lists().any(|kind| matches!(kind, ListedBy::Crawl(_))),
            roles,
            sites,
            site_of_host: TiVec::new(),
        };
        plan.site_of_host = traffic.hosts().iter().map(|host| plan.site_for(host)).collect();
        Ok(plan)
    }

    /// Returns the sites, of which there is at least one.
    pub(crate) fn sites(&self) -> &TiSlice<SiteId, PlannedSite<'a>> {
        &self.sites
    }

    #[inline]
    pub(crate) fn site(&self, id: SiteId) -> &PlannedSite<'a> {
        &self.sites[id]
    }

    /// Returns the site that governs a host of the traffic, if one does.
    #[inline]
    pub(crate) fn site_of(&self, host: HostId) -> Option<SiteId> {
        self.site_of_host[host]
    }

    /// Returns the site that governs the host of this name, if one does. The name must be in normal form.
    pub(crate) fn site_for(&self, host: &str) -> Option<SiteId> {
        let own = self.sites.position(|site| site.host.as_deref() == Some(host));
        own.or_else(|| self.sites.position(|site| site.host.is_none()))
    }

    pub(crate) fn rule(&self, id: SiteRule) -> &'a Rule {
        &self.sites[id.site].draft.rules[id.rule]
    }

    #[inline]
    pub(crate) fn crawler(&self, id: CrawlerId) -> &Crawler {
        &self.roles.crawlers[id]
    }

    pub(crate) fn crawlers(&self) -> &TiSlice<CrawlerId, Crawler> {
        &self.roles.crawlers
    }

    /// Returns the crawlers that the request names, or else Googlebot. There is at least one.
    pub(crate) fn agents(&self) -> &[CrawlerId] {
        &self.roles.agents
    }

    /// Returns the crawlers that any use depends on, and the agent that protected URLs are kept open for.
    pub(crate) fn needed_crawlers(&self) -> SortedSet<CrawlerId> {
        let needed = self.dependencies.all.iter().flat_map(|dependency| &dependency.crawlers);
        needed.map(|needed| needed.crawler).chain([self.agents()[0]]).collect()
    }

    pub(crate) fn agent_names(&self) -> Vec<String> {
        self.agents().iter().map(|&agent| self.crawler(agent).name.clone()).collect()
    }

    /// Returns whether a crawler's addresses were checked, so that its impostors are set aside.
    pub(crate) fn is_verified(&self, crawler: CrawlerId) -> bool {
        self.roles.verified.contains(&crawler)
    }

    pub(crate) fn place_of(&self, client: ClientId) -> Place {
        self.role(client).place
    }

    /// Returns the crawlers that a client's requests can be held against. Requests with no user agent count only for
    /// crawlers that the request names.
    #[inline]
    pub(crate) fn senders(&self, client: ClientId) -> &[CrawlerId] {
        let role = self.role(client);
        let is_attributed = role.is_own || self.request.is_for_agents_only();
        if role.place == Place::Replayed && is_attributed { &role.crawlers } else { &[] }
    }

    #[inline]
    pub(crate) fn role(&self, client: ClientId) -> &ClientRole {
        &self.roles.by_client[client]
    }

    pub(crate) fn has_baseline(&self) -> bool {
        self.sites.iter().any(|site| site.baseline.is_some())
    }

    /// Returns what the figures count, given that so many distinct `urls` have so many `requests` in all.
    pub(crate) fn unit(&self, urls: u64, requests: u64) -> Unit {
        let metadata = self.traffic.metadata();
        match &metadata.weight {
            _ if metadata.has_log() || self.traffic.lists().next().is_none() => Unit::Requests,
            Some(column) => Unit::Named(column.clone()),
            None if urls == requests => Unit::Urls,
            None => Unit::Rows,
        }
    }

    /// Returns what the landings are: a log's, or the clicks or the like of an export.
    pub(crate) fn visit_unit(&self) -> Unit {
        self.clicks.as_ref().map_or(Unit::Landings, |clicks| clicks.unit.clone())
    }

    /// Returns what a report must say of a sampled log, or of the tables of clicks.
    pub(crate) fn caveats(&self) -> impl Iterator<Item = Message> {
        let of_clicks = self.clicks.iter().flat_map(ExportedClicks::caveats);
        self.traffic.metadata().sampling_caveat().into_iter().chain(of_clicks)
    }

    /// Returns whether the input has a place for landings, whether or not it holds any.
    pub(crate) fn can_show_landings(&self) -> bool {
        self.traffic.metadata().has_referrers || self.clicks.is_some()
    }

    /// Returns whether a crawl or a Page indexing export is among the input.
    #[inline]
    pub(crate) fn has_crawl(&self) -> bool {
        self.has_crawl
    }

    /// Returns whether a crawl lists pages that can be indexed. A list of exclusions alone does not show what else a rule
    /// for them would block.
    pub(crate) fn crawl_has_open_pages(&self) -> bool {
        self.traffic.lists().any(|kind| matches!(kind, ListedBy::Crawl(indexing) if indexing.is_an_open_page()))
    }

    /// Returns whether a sitemap is among the input or the protected URLs.
    pub(crate) fn has_sitemap(&self) -> bool {
        self.traffic.lists().any(|kind| kind == ListedBy::Sitemap)
            || self.protected.urls.values().any(|protection| protection.is_in_sitemap)
    }

    pub(crate) fn names_hosts(&self) -> bool {
        !self.own_hosts.is_empty()
    }

    pub(crate) fn has_several_hosts(&self) -> bool {
        self.own_hosts.len() > 1
    }

    /// Returns whether any host has a file of its own.
    pub(crate) fn tells_hosts_apart(&self) -> bool {
        self.sites.first().is_some_and(|site| site.label.is_some())
    }

    /// Returns whether URLs must be shown with their hosts, because a path alone would be ambiguous.
    pub(crate) fn shows_hosts(&self) -> bool {
        self.tells_hosts_apart() || self.has_several_hosts()
    }

    #[inline]
    pub(crate) fn is_sitemap(&self, path: &[u8]) -> bool {
        url::is_sitemap(path) || self.is_odd_sitemap(path)
    }

    #[inline]
    pub(super) fn is_odd_sitemap(&self, path: &[u8]) -> bool {
        !self.odd_sitemaps.is_empty() && self.odd_sitemaps.contains(path)
    }

    /// Returns the matcher of the groups that a crawler reads in a site's draft.
    #[inline]
    pub(crate) fn draft_matcher(&self, who: SiteCrawler) -> &Matcher<'a> {
        let site = &self.sites[who.site];
        site.draft_matchers.get(site.by_crawler[who.crawler].draft)
    }

    /// Returns whether a site's draft keeps a crawler from every page.
    pub(crate) fn is_shut_out(&self, who: SiteCrawler) -> bool {
        let find_out = || lint::shutting_rule(self.draft_matcher(who)).is_some();
        *self.sites[who.site].is_shut_out[who.crawler].get_or_init(find_out)
    }

    /// Returns the draft's decision on any path, whether or not the traffic has it.
    pub(crate) fn judge_draft(&self, who: SiteCrawler, path: &[u8], search: &mut Search) -> MatchResult {
        self.draft_matcher(who).judge(path, search)
    }

    /// Returns whether the drafts leave a page open to a crawler.
    pub(crate) fn is_crawlable(&self, crawler: CrawlerId, page: &Page, search: &mut Search) -> bool {
        let (host, path) = page.authority_and_path();
        // A page on a host with no file is not blocked by any that is under review.
        let site = if self.tells_hosts_apart() { self.site_for(&url::host(host)) } else { self.sites.first_key() };
        let Some(site) = site else { return true };
        !self.judge_draft(SiteCrawler { site, crawler }, path, search).blocked
    }

    /// Returns the baseline's decision on any path. With no baseline, no rule matches.
    pub(crate) fn judge_baseline(&self, who: SiteCrawler, path: &[u8], search: &mut Search) -> MatchResult {
        let site = &self.sites[who.site];
        let (Some(matchers), Some(id)) = (&site.baseline_matchers, site.by_crawler[who.crawler].baseline) else {
            return MatchResult::default();
        };
        matchers.get(id).judge(path, search)
    }

    /// Returns the proven changes from a site's baseline to its draft. The proof runs when it is first asked for.
    pub(crate) fn diff(&self, site: SiteId) -> Option<&Diff> {
        let site = &self.sites[site];
        let matchers = OldNew { old: site.baseline_matchers.as_ref()?, new: &site.draft_matchers };
        Some(site.diff.get_or_init(|| diff::compare(matchers, &self.compared_crawlers(site), DIFF_STEP_LIMIT)))
    }

    /// Returns the crawlers for which a site's two files are compared, whether or not they came, best known first.
    pub(crate) fn compared_crawlers(&self, site: &PlannedSite) -> Vec<Crawler> {
        let Some(baseline) = site.baseline else { return Vec::new() };
        let all = || diff::all_crawlers(&self.request.catalogue, OldNew { old: baseline, new: site.draft });
        let mut crawlers = self.chosen_crawlers().unwrap_or_else(all);
        crawlers.retain(|crawler| !crawler.ignores_robots_txt() && !crawler.retired);
        crawlers
    }

    /// Returns the agents, if the request limits the job to them.
    pub(crate) fn chosen_crawlers(&self) -> Option<Vec<Crawler>> {
        let agents = self.agents().iter().map(|&id| self.crawler(id).clone());
        self.request.is_for_agents_only().then(|| agents.collect())
    }
}

impl<'a> PlannedSite<'a> {
    fn new(site: &'a Site, by_host: bool, roles: &Roles) -> Self {
        let host = site.host.clone();
        let mut planned = Self {
            label: by_host.then(|| host.clone().unwrap_or_else(|| OTHER_HOSTS.into())),
            host,
            draft: &site.draft,
            baseline: site.baseline.as_ref(),
            is_unchanged: site.is_unchanged(),
            draft_matchers: Matchers::new(&site.draft),
            baseline_matchers: site.baseline.as_ref().map(Matchers::new),
            by_crawler: TiVec::new(),
            distinct_matchers: Vec::new(),
            pair_of: TiVec::new(),
            shapes: OnceLock::new(),
            is_shut_out: roles.crawlers.iter().map(|_| OnceLock::new()).collect(),
            diff: OnceLock::new(),
        };
        planned.by_crawler = roles.crawlers.iter().map(|crawler| planned.matchers_for(crawler)).collect();
        let mut indexes = HashMap::default();
        for &pair in &planned.by_crawler {
            let index = *indexes.entry(pair).or_insert(planned.distinct_matchers.len());
            if index == planned.distinct_matchers.len() {
                planned.distinct_matchers.push(pair);
            }
            planned.pair_of.push(index);
        }
        planned
    }

    #[inline]
    pub(super) fn shapes(&self) -> &SiteShapes {
        self.shapes.get_or_init(|| SiteShapes::new([self.draft].into_iter().chain(self.baseline)))
    }

    /// Returns the matchers of each crawler that is replayed.
    #[inline]
    pub(crate) fn by_crawler(&self) -> &TiSlice<CrawlerId, MatcherPair> {
        &self.by_crawler
    }

    fn matchers_for(&self, crawler: &Crawler) -> MatcherPair {
        MatcherPair {
            draft: self.draft_matchers.id_for(crawler),
            baseline: self.baseline_matchers.as_ref().map(|matchers| matchers.id_for(crawler)),
        }
    }

    /// Keeps the first of each set of crawlers that read the same groups in both files.
    pub(crate) fn representatives(&self, crawlers: impl IntoIterator<Item = Crawler>) -> Vec<Crawler> {
        let mut seen = HashSet::default();
        crawlers.into_iter().filter(|crawler| seen.insert(self.matchers_for(crawler))).collect()
    }
}
