//! Keeps the URLs that have a use or are protected, and that the drafts leave open. A finding's fix is tried on them.

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::project::{DependencyId, JudgedUrl, Plan, SiteId};
use crate::traffic::{HostId, LoggedPath, PathList};
use crate::url::Ambiguity;
use crate::uses::UseAmount;

/// The pages that load a URL are kept with it if there are at most this many. With more, some will stay crawlable.
const MOST_PAGES: usize = 3;

/// Why a URL must stay open.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum OpenFor {
    Use { dependency: DependencyId, host: usize, amount: UseAmount },
    Protection,
}

/// One open URL, for one reason.
pub(crate) struct OpenUrl<'u> {
    pub site: SiteId,
    pub reason: OpenFor,
    pub path: LoggedPath<'u>,
    pub ambiguity: Option<Ambiguity>,
    /// The paths of the pages that give the URL its use, each after a space. With none, it needs no page.
    pages: &'u [u8],
}

impl OpenUrl<'_> {
    pub(crate) fn pages(&self) -> impl Iterator<Item = &[u8]> {
        self.pages.split(|&byte| byte == b' ').skip(1)
    }

    pub(crate) fn host(&self) -> Option<HostId> {
        if let OpenFor::Use { host, .. } = self.reason { Some(host.into()) } else { None }
    }
}

#[derive(Clone)]
pub(crate) struct OpenUrls {
    /// There can be as many rows as URLs, so they can spill to disk. A row's text is its path, and then its pages.
    rows: PathList<(SiteId, OpenFor, Option<Ambiguity>)>,
    /// A reused buffer for that text.
    text: Vec<u8>,
}

impl OpenUrls {
    pub(crate) fn new(plan: &Plan) -> Self {
        Self { rows: PathList::new(plan.traffic, plan.traffic.spare_memory() / 2), text: Vec::new() }
    }

    #[inline]
    pub(crate) fn add_use(&mut self, url: &JudgedUrl, dependency: DependencyId, amount: UseAmount) {
        let row = (url.site, OpenFor::Use { dependency, host: url.host.into(), amount }, url.ambiguity);
        let path = url.logged_path();
        if url.pages().is_empty() || url.pages().len() > MOST_PAGES {
            return self.rows.push(row, path);
        }
        url.path.clone_into(&mut self.text);
        for page in url.pages_for(&url.plan.dependencies.all[dependency]) {
            self.text.push(b' ');
            self.text.extend_from_slice(page.authority_and_path().1);
        }
        self.rows.push(row, LoggedPath::new(&self.text, path.publicity()));
    }

    pub(crate) fn add_protected(&mut self, site: SiteId, path: LoggedPath, ambiguity: Option<Ambiguity>) {
        self.rows.push((site, OpenFor::Protection, ambiguity), path);
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.rows.merge(other.rows);
    }

    /// Shows each URL to one of several states, and returns those.
    pub(crate) fn fold<S: Default + Send>(
        &self,
        plan: &Plan,
        visit: impl Fn(&mut S, OpenUrl) + Sync,
    ) -> Result<Vec<S>> {
        self.rows.fold(plan.request.cancel(), S::default, |state, (site, reason, ambiguity), row| {
            let text = row.for_matching();
            let (path, pages) = text.split_at(memchr::memchr(b' ', text).unwrap_or(text.len()));
            visit(state, OpenUrl { site, reason, path: LoggedPath::new(path, row.publicity()), ambiguity, pages });
        })
    }
}
