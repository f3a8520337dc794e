//! Decides which draft, if any, governs the host of a protected URL.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::{Plan, ProtectedUrl, SiteId};
use crate::base::sort::CollectSorted;
use crate::traffic::Publicity;
use crate::url;

/// The hosts whose protected URLs are judged. A list can hold other websites' URLs, which no draft applies to.
pub(crate) struct ProtectedHosts<'p, 'a> {
    plan: &'p Plan<'a>,
    /// The hosts that a draft with no host governs: those of the traffic or, if the lists name only others, theirs.
    of_draft_with_no_host: BTreeSet<&'p String>,
}

impl<'p, 'a> ProtectedHosts<'p, 'a> {
    pub(crate) fn new(plan: &'p Plan<'a>) -> Self {
        let hosts = plan.protected.urls.keys().map(|url| &url.host);
        let listed: BTreeSet<&String> = hosts.filter(|host| !host.is_empty()).collect_tree();
        let names_only_others = !listed.is_empty() && listed.is_disjoint(&plan.own_hosts);
        Self { plan, of_draft_with_no_host: if names_only_others { listed } else { plan.own_hosts.clone() } }
    }

    /// Returns the paths of the protected URLs, their alternates and their images, each with the site that governs it.
    /// A path that may have lost its final slash comes in both forms.
    pub(crate) fn protected_paths(&self) -> Vec<(SiteId, Cow<'p, [u8]>, Publicity)> {
        let all: BTreeMap<&ProtectedUrl, Publicity> =
            self.plan.protected.all().map(|(url, path)| (url, path.publicity())).collect_tree();
        let as_written = all.into_iter().map(|(url, publicity)| (url, Cow::from(&url.path), publicity));
        let unsure = self.plan.protected.urls.iter().filter(|(_, protection)| protection.may_lack_slash);
        let with_slash =
            unsure.map(|(url, protection)| (url, url::with_final_slash(&url.path).into(), protection.publicity));
        let paths = as_written.chain(with_slash);
        paths.filter_map(|(url, path, publicity)| Some((self.site_for(&url.host)?, path, publicity))).collect()
    }

    pub(crate) fn site_for(&self, host: &String) -> Option<SiteId> {
        let sites = self.plan.sites();
        if host.is_empty() {
            return if sites.len() == 1 { sites.first_key() } else { self.plan.site_for(host) };
        }
        let site = self.plan.site_for(host)?;
        (sites[site].host.is_some() || self.of_draft_with_no_host.contains(host)).then_some(site)
    }
}
