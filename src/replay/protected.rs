//! What the drafts do to URLs that must stay crawlable, and to sets of translations.

use std::collections::{BTreeMap, BTreeSet};

use super::{Evidence, Plan, SiteCrawler, SiteId, SiteRule};
use crate::error::Result;
use crate::finding::Code;
use crate::matcher::Search;
use crate::protected::ProtectedUrl;

/// A rule that blocks a protected URL for one of the agents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ProtectedBlock {
    pub rule: SiteRule,
    /// Whether the baseline blocks the URL too.
    pub existing: bool,
}

/// The counts of its evidence are clicks.
#[derive(Default)]
pub(crate) struct JudgedProtected {
    pub blocked: BTreeMap<ProtectedBlock, Evidence>,
    /// Those of the blocked URLs that have a translation which stays crawlable.
    pub blocked_translations: BTreeMap<ProtectedBlock, Evidence>,
    pub all_clicks: u64,
    /// How many URLs are on hosts that no draft governs.
    pub unjudged: u64,
}

pub(crate) fn judge_protected(plan: &Plan) -> Result<JudgedProtected> {
    let options = plan.options;
    let protected = &options.protected;
    let hosts = GovernedHosts::new(plan);
    // An alternate is protected too, although it may not be listed itself.
    let mut clicks: BTreeMap<&ProtectedUrl, u64> = protected.alternates.iter().flatten().map(|url| (url, 0)).collect();
    clicks.extend(protected.urls.iter().map(|(url, clicks)| (url, *clicks)));

    let mut search = Search::default();
    let mut blocks: BTreeMap<&ProtectedUrl, ProtectedBlock> = BTreeMap::new();
    for &url in clicks.keys() {
        options.cancel.check()?;
        if let Some(site) = hosts.site_for(&url.host)
            && let Some(block) = block(plan, site, &url.path, &mut search)
        {
            blocks.insert(url, block);
        }
    }
    let partly_open = protected.alternates.iter().filter(|set| set.iter().any(|url| !blocks.contains_key(url)));
    let has_open_translation: BTreeSet<&ProtectedUrl> = partly_open.flatten().collect();

    let mut judged = JudgedProtected {
        all_clicks: clicks.values().sum(),
        unjudged: protected.urls.keys().filter(|url| hosts.site_for(&url.host).is_none()).count() as u64,
        ..JudgedProtected::default()
    };
    for (url, block) in blocks {
        let add_to = |all: &mut BTreeMap<ProtectedBlock, Evidence>| {
            all.entry(block).or_default().add(clicks[url], &url.host, &url.path, false);
        };
        if !options.accepts(Code::ProtectedUrlsBlocked, &url.path) {
            add_to(&mut judged.blocked);
        }
        if has_open_translation.contains(url) && !options.accepts(Code::HreflangBlocked, &url.path) {
            add_to(&mut judged.blocked_translations);
        }
    }
    Ok(judged)
}

/// The rule that blocks a path for one of the agents, a new block before an old one.
fn block(plan: &Plan, site: SiteId, path: &[u8], search: &mut Search) -> Option<ProtectedBlock> {
    let blocks = plan.agents().iter().filter_map(|&crawler| {
        let who = SiteCrawler { site, crawler };
        let rule = plan.judge_draft(who, path, search).blocking_rule()?;
        Some(ProtectedBlock { rule: SiteRule { site, rule }, existing: plan.baseline_blocks(who, path, search) })
    });
    blocks.min_by_key(|block| block.existing)
}

/// Lists can hold other sites' URLs, which a draft with no host must not be applied to.
struct GovernedHosts<'p, 'a> {
    plan: &'p Plan<'a>,
    /// The hosts of the traffic or, if the lists name none of those, the lists' own.
    of_draft_with_no_host: BTreeSet<&'a String>,
}

impl<'p, 'a> GovernedHosts<'p, 'a> {
    fn new(plan: &'p Plan<'a>) -> Self {
        let listed: BTreeSet<&String> = plan.options.protected.urls.keys().map(|url| &url.host).collect();
        let logged: BTreeSet<&String> = plan.traffic.named_hosts().collect();
        Self { plan, of_draft_with_no_host: if logged.is_disjoint(&listed) { listed } else { logged } }
    }

    fn site_for(&self, host: &String) -> Option<SiteId> {
        let sites = self.plan.sites();
        if host.is_empty() {
            return if sites.len() == 1 { sites.first_key() } else { self.plan.site_for(host) };
        }
        let site = self.plan.site_for(host)?;
        (sites[site].host.is_some() || self.of_draft_with_no_host.contains(host)).then_some(site)
    }
}
