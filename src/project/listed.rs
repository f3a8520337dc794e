//! Finds the protected URLs that come with the traffic: the rows of exports beside a log, and the images of sitemaps.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::roles::Roles;
use super::{Place, Protected, ProtectedUrl, Request};
use crate::base::error::Result;
use crate::traffic::{Accumulator, Client, Coverage, HostId, Traffic, UrlTraffic};

/// Returns the protected URLs of both the request and the traffic, and the named hosts that have any other traffic.
pub(super) fn gather<'a>(
    traffic: &'a Traffic,
    roles: &Roles,
    request: &'a Request,
) -> Result<(Cow<'a, Protected>, BTreeSet<&'a String>)> {
    if roles.by_client.iter().all(|role| role.place != Place::Protected) {
        return Ok((Cow::Borrowed(&request.protected), traffic.named_hosts().collect()));
    }
    let new = || ListedUrls { traffic, roles, protected: Protected::default(), own_hosts: BTreeSet::new() };
    let mut gathered = traffic.walk(Coverage::All, request.cancel(), new)?;
    gathered.protected.merge(request.protected.clone());
    let names = gathered.own_hosts.into_iter().map(|host| &traffic.hosts()[host]);
    Ok((Cow::Owned(gathered.protected), names.filter(|name| !name.is_empty()).collect()))
}

struct ListedUrls<'a> {
    traffic: &'a Traffic,
    roles: &'a Roles,
    protected: Protected,
    own_hosts: BTreeSet<HostId>,
}

impl Accumulator for ListedUrls<'_> {
    fn observe(&mut self, url: &UrlTraffic) {
        for cell in url.cells {
            if self.roles.by_client[cell.client()].place != Place::Protected {
                self.own_hosts.insert(url.host);
                continue;
            }
            let listed = ProtectedUrl { host: self.traffic.hosts()[url.host].clone(), path: url.path.to_vec() };
            if self.traffic.clients()[cell.client()] == Client::ListedImage {
                self.protected.images.insert(listed);
            } else {
                let clicks = if self.traffic.metadata().weight.is_some() { cell.sums.requests } else { 0 };
                self.protected.add(listed, clicks);
            }
        }
    }

    fn merge(&mut self, other: Self) {
        self.protected.merge(other.protected);
        self.own_hosts.extend(other.own_hosts);
    }
}
