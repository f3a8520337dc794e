//! Finds the protected URLs that come with the traffic: the rows of exports beside a log, a sitemap beside other exports,
//! and the images of sitemaps.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::roles::Roles;
use super::{Place, Protected, ProtectedUrl, Protection, Request};
use crate::base::error::Result;
use crate::traffic::{Accumulator, Client, Coverage, Engine, HostId, ListedBy, Traffic, UrlTraffic};

/// Returns the protected URLs of both the request and the traffic, and the named hosts that have any other traffic.
pub(super) fn gather<'a>(
    traffic: &'a Traffic,
    roles: &Roles,
    request: &'a Request,
) -> Result<(Cow<'a, Protected>, BTreeSet<&'a String>)> {
    let has_log = traffic.metadata().has_log();
    let protects_sitemaps = has_protected_sitemap(traffic);
    if !protects_sitemaps && roles.by_client.iter().all(|role| role.place != Place::Protected) {
        return Ok((Cow::Borrowed(&request.protected), traffic.named_hosts().collect()));
    }
    let new = || ListedUrls {
        traffic,
        roles,
        has_log,
        protects_sitemaps,
        protected: Protected::default(),
        own_hosts: BTreeSet::new(),
    };
    let mut gathered = traffic.walk(Coverage::All, request.cancel(), new)?;
    gathered.protected.merge(request.protected.clone());
    let names = gathered.own_hosts.into_iter().map(|host| &traffic.hosts()[host]);
    Ok((Cow::Owned(gathered.protected), names.filter(|name| !name.is_empty()).collect()))
}

/// Returns whether the traffic has a sitemap whose URLs are protected. By itself, a sitemap is the list that the user
/// wants judged.
pub(crate) fn has_protected_sitemap(traffic: &Traffic) -> bool {
    traffic.lists().any(|kind| kind == ListedBy::Sitemap)
        && (traffic.metadata().has_log() || traffic.lists().any(ListedBy::describes_pages))
}

struct ListedUrls<'a> {
    traffic: &'a Traffic,
    roles: &'a Roles,
    has_log: bool,
    protects_sitemaps: bool,
    protected: Protected,
    own_hosts: BTreeSet<HostId>,
}

impl Accumulator for ListedUrls<'_> {
    fn observe(&mut self, url: &UrlTraffic) {
        let listed = || ProtectedUrl { host: self.traffic.hosts()[url.host].clone(), path: url.path.to_vec() };
        let mut protection = Protection::default();
        let mut is_protected = false;
        for cell in url.cells {
            if self.roles.by_client[cell.client()].place != Place::Protected {
                self.own_hosts.insert(url.host);
            }
            match self.traffic.clients()[cell.client()] {
                Client::ListedImage => _ = self.protected.images.insert(listed()),
                Client::Listed(kind) => {
                    is_protected |= match kind {
                        ListedBy::Sitemap => self.protects_sitemaps,
                        ListedBy::Crawl(indexing) => self.has_log && indexing.is_an_open_page(),
                        ListedBy::PlainList | ListedBy::Clicks(_) => self.has_log,
                    };
                    protection.note_listing(kind);
                    if self.has_log && self.traffic.metadata().weight.is_some() {
                        is_protected |= cell.sums.requests > 0;
                        protection.add_clicks(Engine::Default, cell.sums.requests);
                    }
                }
                // With no log the clicks are landings, and have a finding of their own.
                Client::Clicks(engine) if self.has_log => {
                    is_protected = true;
                    protection.add_clicks(engine, cell.sums.requests);
                }
                Client::SlashUnsure => protection.may_lack_slash = true,
                _ => {}
            }
        }
        if is_protected {
            protection.publicity = self.traffic.logged_path(url).publicity();
            self.protected.add(listed(), protection);
        }
    }

    fn merge(&mut self, other: Self) {
        self.protected.merge(other.protected);
        self.own_hosts.extend(other.own_hosts);
    }
}
