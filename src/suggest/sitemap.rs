//! Finds the URLs of a sitemap that look like waste. No rule blocks them, so without a word they would just be kept.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::judge::Judgement;
use super::problems::EXAMPLES;
use super::remedies;
use crate::base::error::Result;
use crate::base::sort::{StableSort, in_key_order};
use crate::base::sorted::SortedMap;
use crate::crawler;
use crate::families::{CountedUrl, Families, FamilyKey};
use crate::finding::fact::CrawlFact;
use crate::project::Plan;
use crate::read::format::Indexing;
use crate::report::{ProblemKind, ProblemRow, Remedy};
use crate::traffic::{PathList, ShownPath};
use crate::url;
use crate::url::names::{self, FamilyKind};
use crate::waste::Parts;

/// What one thread has found among the sitemap's URLs.
#[derive(Default)]
struct SitemapUrls {
    /// What each URL that looks like waste is, in words.
    waste: BTreeMap<ShownPath<'static>, &'static str>,
    visited: BTreeSet<ShownPath<'static>>,
}

impl SitemapUrls {
    /// Notes what a URL is. A protected URL has a second entry, which lacks what the crawl says. Both labels are true,
    /// and keeping the first in the alphabet gives the same result in either order.
    fn add_waste(&mut self, path: ShownPath<'static>, what: &'static str) {
        let known = self.waste.entry(path).or_insert(what);
        *known = what.min(known);
    }
}

/// Returns the problem, if a sitemap lists URLs that look like waste and that earn nothing.
pub(super) fn problem(
    plan: &Plan,
    urls: &PathList<CountedUrl>,
    families: &Families,
    judgements: &SortedMap<FamilyKey, Judgement>,
) -> Result<Option<(CrawlFact, ProblemRow)>> {
    if !plan.has_sitemap() {
        return Ok(None);
    }
    let parts = urls.fold(plan.request.cancel(), SitemapUrls::default, |found, url, path| {
        if !url.is_in_sitemap {
            return;
        }
        let record = url.record(None);
        if record.visits() > 0 {
            found.visited.insert(path.shown().into_owned());
            return;
        }
        let by_family = || {
            let key = families.key_of(&record, path.for_matching());
            let is_firm = matches!(key, FamilyKey::Suspect(id) if families.suspects.all[id].sign.is_firm);
            judgements.get(&key).filter(|judgement| is_firm && judgement.is_waste()).map(|judgement| judgement.kind)
        };
        let what = match record.indexing {
            Indexing::Noindex => "pages with a noindex",
            Indexing::Duplicate => "duplicates of other pages",
            _ if let Some(kind) = by_family().or_else(|| kind_by_name(plan, path.for_matching())) => {
                remedies::name_of(kind)
            }
            _ => return,
        };
        found.add_waste(path.shown().into_owned(), what);
    })?;
    let mut all = SitemapUrls::default();
    for part in parts {
        all.visited.extend(part.visited);
        part.waste.into_iter().for_each(|(path, what)| all.add_waste(path, what));
    }
    let SitemapUrls { mut waste, visited } = all;
    waste.retain(|path, _| !visited.contains(path));
    let mut by_kind: HashMap<&str, u64> = HashMap::default();
    waste.values().for_each(|what| *by_kind.entry(what).or_default() += 1);
    let mut kinds: Vec<(String, u64)> = in_key_order(by_kind).map(|(what, urls)| (what.into(), urls)).collect();
    kinds.stable_sort_by_key(|(_, urls)| std::cmp::Reverse(*urls));
    let row = ProblemRow {
        problem: ProblemKind::SitemapListsWaste,
        title: "Waste in the sitemap".into(),
        requests: waste.len() as u64,
        remedy: Remedy::UpdateSitemap,
        examples: waste.keys().take(EXAMPLES).map(|path| path.as_str().into()).collect(),
        ..ProblemRow::default()
    };
    Ok((!waste.is_empty()).then_some((CrawlFact::SitemapListsWaste { kinds }, row)))
}

/// Returns the kind of waste that a parameter's name shows by itself, even in a URL that no crawler has requested.
fn kind_by_name(plan: &Plan, path: &[u8]) -> Option<FamilyKind> {
    Parts::of(path).parameters().map(url::parameter_name).find_map(|name| match names::of_parameter(name) {
        _ if crawler::is_tracking(name, &plan.traffic.metadata().tracking_parameters) => Some(FamilyKind::Tracking),
        kind @ Some(FamilyKind::Session | FamilyKind::Action | FamilyKind::Search | FamilyKind::Sort) => kind,
        _ => None,
    })
}
