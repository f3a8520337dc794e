//! Judges the URLs that must stay crawlable, their translations, and the images of sitemaps.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::questions::Questions;
use super::trials::OpenProtectedUrl;
use crate::base::error::Result;
use crate::base::sort::CollectSorted;
use crate::crawler::{BINGBOT, Purpose};
use crate::finding::Code;
use crate::project::{
    CrawlerId, HarmKey, HarmStatus, Plan, ProtectedHosts, ProtectedUrl, Protection, SiteCrawler, SiteId, SiteRule,
};
use crate::rules::matcher::Search;
use crate::traffic::LoggedPath;
use crate::url::Ambiguity;

#[derive(Default)]
pub(crate) struct JudgedProtected {
    /// The number of URLs that each draft governs.
    pub judged: HashMap<SiteId, u64>,
    /// The number of judged URLs on each host. The name is empty for URLs that have no host.
    pub hosts: BTreeMap<String, u64>,
    pub all_clicks: u64,
    /// The number of URLs on hosts that no draft governs.
    pub unjudged: u64,
    /// The number of images that the drafts govern.
    pub images: u64,
    /// The URLs that a fix must leave open.
    pub open: Vec<OpenProtectedUrl>,
}

/// Adds the protected URLs that are blocked to the harms, and returns the others.
pub(super) fn judge_protected(plan: &Plan, questions: &mut Questions) -> Result<JudgedProtected> {
    let harms = &mut questions.harm_checks.harms;
    let protected = &plan.protected;
    let hosts = ProtectedHosts::new(plan);
    // An alternate is protected too, although it may not be listed itself.
    let mut all: BTreeMap<&ProtectedUrl, Protection> =
        protected.alternates.iter().flatten().map(|url| (url, Protection::of_alternate())).collect_tree();
    all.extend(protected.urls.iter().map(|(url, protection)| (url, *protection)));
    let mut judged = JudgedProtected {
        all_clicks: all.values().map(Protection::clicks).sum(),
        unjudged: protected.urls.keys().filter(|url| hosts.site_for(&url.host).is_none()).count() as u64,
        ..JudgedProtected::default()
    };

    let mut search = Search::default();
    let bingbot = plan.crawlers().position(|crawler| crawler.name == BINGBOT);
    let with_bingbot = [plan.agents(), bingbot.filter(|_| !plan.request.is_for_agents_only()).as_slice()].concat();
    let mut blocks: BTreeMap<&ProtectedUrl, (HarmKey, CrawlerId, Vec<u8>)> = BTreeMap::new();
    for (&url, protection) in &all {
        plan.request.cancel().check()?;
        let Some(site) = hosts.site_for(&url.host) else { continue };
        *judged.judged.entry(site).or_default() += 1;
        *judged.hosts.entry(url.host.clone()).or_default() += 1;
        let crawlers = if protection.is_for_bing { &with_bingbot } else { plan.agents() };
        let ambiguity = protection.may_lack_slash.then_some(Ambiguity::DroppedSlash);
        let harmed = ambiguity.and_then(|ambiguity| plan.harmed_meaning(site, &url.path, ambiguity));
        let path = harmed.as_deref().unwrap_or(&url.path);
        if let Some((key, crawler)) = block(plan, site, crawlers, Code::ProtectedUrlsBlocked, path, &mut search) {
            blocks.insert(url, (key, crawler, path.into()));
        } else if !plan.request.accepts(Code::ProtectedUrlsBlocked, &url.path) {
            let publicity = protection.publicity;
            judged.open.push(OpenProtectedUrl { site, path: url.path.clone(), publicity, ambiguity });
        }
    }
    let partly_open = protected.alternates.iter().filter(|set| set.iter().any(|url| !blocks.contains_key(url)));
    let has_open_translation: HashSet<&ProtectedUrl> = partly_open.flatten().collect();
    for (url, (key, crawler, path)) in blocks {
        harms.note_requests(key, crawler, all[url].clicks());
        if has_open_translation.contains(url) {
            harms.note_requests(HarmKey { code: Code::HreflangBlocked, ..key }, crawler, all[url].clicks());
        }
        harms.record(plan, &url.host, LoggedPath::new(&path, all[url].publicity));
    }

    let mut image_crawlers = plan.dependencies.image_crawlers.clone();
    image_crawlers.retain(|&crawler| plan.crawler(crawler).purpose == Purpose::Search);
    for image in &protected.images {
        plan.request.cancel().check()?;
        let Some(site) = hosts.site_for(&image.host) else { continue };
        judged.images += 1;
        if let Some((key, crawler)) = block(plan, site, &image_crawlers, Code::ImagesBlocked, &image.path, &mut search)
            && !questions.harm_checks.harmed_protected_images.contains(&(site, image.path.clone()))
        {
            harms.note_requests(key, crawler, 0);
            harms.record(plan, &image.host, LoggedPath::listed(&image.path));
        }
    }
    Ok(judged)
}

/// Returns the harm if a path is blocked for any of some crawlers, and that crawler. A new block is preferred to one that
/// the baseline has too.
fn block(
    plan: &Plan,
    site: SiteId,
    crawlers: &[CrawlerId],
    code: Code,
    path: &[u8],
    search: &mut Search,
) -> Option<(HarmKey, CrawlerId)> {
    let blocks = crawlers.iter().filter_map(|&crawler| {
        let who = SiteCrawler { site, crawler };
        let rule = plan.judge_draft(who, path, search).blocking_rule()?;
        let harm_status = HarmStatus::given(plan.judge_baseline(who, path, search).blocked);
        Some((HarmKey { harm_status, code, rule: SiteRule { site, rule } }, crawler))
    });
    blocks.min_by_key(|(key, _)| key.harm_status)
}
