//! Judges the URLs that must stay crawlable, their translations, and the images of sitemaps.

use std::collections::{BTreeMap, BTreeSet};

use super::harms::TrafficAtRisk;
use super::questions::Questions;
use super::questions::open_pages::PageValue;
use crate::base::error::Result;
use crate::crawler::Purpose;
use crate::finding::Code;
use crate::project::{HarmKey, HarmStatus, Plan, ProtectedHosts, ProtectedUrl, SiteCrawler, SiteId, SiteRule};
use crate::rules::matcher::Search;
use crate::traffic::LoggedPath;

#[derive(Default)]
pub(crate) struct JudgedProtected {
    /// The number of URLs that each draft governs.
    pub judged: BTreeMap<SiteId, u64>,
    /// The hosts of the judged URLs. The name is empty for URLs that have no host.
    pub hosts: BTreeSet<String>,
    pub all_clicks: u64,
    /// The number of URLs on hosts that no draft governs.
    pub unjudged: u64,
    /// The number of images that the drafts govern.
    pub images: u64,
}

/// Adds the protected URLs that are blocked to the harms, and the others to the pages that a fix must leave open.
pub(super) fn judge_protected(plan: &Plan, questions: &mut Questions) -> Result<JudgedProtected> {
    let harms = &mut questions.harm_checks.harms;
    let protected = &plan.protected;
    let hosts = ProtectedHosts::new(plan);
    // An alternate is protected too, although it may not be listed itself.
    let mut clicks: BTreeMap<&ProtectedUrl, u64> = protected.alternates.iter().flatten().map(|url| (url, 0)).collect();
    clicks.extend(protected.urls.iter().map(|(url, clicks)| (url, *clicks)));
    let mut judged = JudgedProtected {
        all_clicks: clicks.values().sum(),
        unjudged: protected.urls.keys().filter(|url| hosts.site_for(&url.host).is_none()).count() as u64,
        ..JudgedProtected::default()
    };

    let mut search = Search::default();
    let mut blocks: BTreeMap<&ProtectedUrl, HarmKey> = BTreeMap::new();
    for &url in clicks.keys() {
        plan.request.cancel().check()?;
        let Some(site) = hosts.site_for(&url.host) else { continue };
        *judged.judged.entry(site).or_default() += 1;
        if !judged.hosts.contains(&url.host) {
            judged.hosts.insert(url.host.clone());
        }
        if let Some(key) = block(plan, site, &url.path, &mut search) {
            blocks.insert(url, key);
        } else if !plan.request.accepts(Code::ProtectedUrlsBlocked, &url.path) {
            let who = SiteCrawler { site, crawler: plan.agents()[0] };
            let value = PageValue { protected_urls: 1, ..PageValue::default() };
            questions.open_pages.add(who, LoggedPath::listed(&url.path), value);
        }
    }
    let partly_open = protected.alternates.iter().filter(|set| set.iter().any(|url| !blocks.contains_key(url)));
    let has_open_translation: BTreeSet<&ProtectedUrl> = partly_open.flatten().collect();
    for (url, key) in blocks {
        harms.note(key, TrafficAtRisk::of(clicks[url]));
        if has_open_translation.contains(url) {
            harms.note(HarmKey { code: Code::HreflangBlocked, ..key }, TrafficAtRisk::of(clicks[url]));
        }
        harms.record(plan, &url.host, LoggedPath::listed(&url.path));
    }

    for image in &protected.images {
        plan.request.cancel().check()?;
        let Some(site) = hosts.site_for(&image.host) else { continue };
        judged.images += 1;
        if let Some(key) = image_block(plan, site, &image.path, &mut search)
            && !questions.harm_checks.images.also_listed.contains(&(site, image.path.clone()))
        {
            harms.note(key, TrafficAtRisk::default());
            harms.record(plan, &image.host, LoggedPath::listed(&image.path));
        }
    }
    Ok(judged)
}

/// Returns the harm if a path is blocked for any agent. A new block is preferred to one that the baseline has too.
fn block(plan: &Plan, site: SiteId, path: &[u8], search: &mut Search) -> Option<HarmKey> {
    let blocks = plan.agents().iter().filter_map(|&crawler| {
        let who = SiteCrawler { site, crawler };
        let rule = plan.judge_draft(who, path, search).blocking_rule()?;
        let harm_status = plan.harm_status(who, rule, plan.baseline_blocks(who, path, search));
        Some(HarmKey { harm_status, code: Code::ProtectedUrlsBlocked, rule: SiteRule { site, rule } })
    });
    blocks.min_by_key(|key| key.harm_status)
}

/// Returns the harm if an image is blocked for the image crawler of any agent's search engine, preferring a new block.
fn image_block(plan: &Plan, site: SiteId, path: &[u8], search: &mut Search) -> Option<HarmKey> {
    let files = plan.site(site);
    let agents = plan.agents().iter().map(|&agent| plan.crawler(agent));
    let blocks = agents.filter(|agent| agent.purpose == Purpose::Search).filter_map(|agent| {
        let crawler = plan.request.catalogue.image_crawler(agent);
        let rule = files.draft_matchers.of(crawler).judge(path, search).blocking_rule()?;
        let was_blocked =
            files.baseline_matchers.as_ref().is_some_and(|all| all.of(crawler).judge(path, search).blocked);
        let rule = SiteRule { site, rule };
        Some(HarmKey { harm_status: HarmStatus::given(was_blocked), code: Code::ImagesBlocked, rule })
    });
    blocks.min_by_key(|key| key.harm_status)
}
