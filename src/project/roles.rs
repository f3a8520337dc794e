//! Decides which crawlers are replayed, and where each client's requests are counted.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Request, Site};
use crate::base::id::{TiVec, id};
use crate::crawler::Crawler;
use crate::traffic::{Client, ClientId, Traffic, Verification, Visit};

id! {
    /// The index of a replayed crawler. It is the same in every run on the same input.
    #[derive(Serialize, Deserialize)]
    pub(crate) struct CrawlerId;
}

/// Where a client's requests are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// The requests are judged for a crawler.
    Replayed,
    /// The rows of an export are judged too, and `/robots.txt` among them is a URL like any other.
    Listed,
    /// The client names a crawler, but its address is not that crawler's.
    Spoofed,
    /// The client is a crawler that the request leaves out.
    Filtered,
    UnknownBot,
    Person,
    /// The client stands for people's visits, whose requests are already counted as a person's.
    Visit(Visit),
    /// The client stands for the rows of an export beside a log, or the images of a sitemap. These are not requests.
    Protected,
}

/// What a job does with one client's traffic.
#[derive(Clone, Debug)]
pub(crate) struct ClientRole {
    pub place: Place,
    /// The crawlers that the client's requests or visits count for.
    pub crawlers: Vec<CrawlerId>,
    /// Whether the requests were really made by the crawler that they are judged for.
    pub is_own: bool,
}

impl ClientRole {
    /// Returns whether the client's requests for a URL get a verdict. A crawler's fetches of `/robots.txt` get none.
    #[inline]
    pub(crate) fn is_judged(&self, is_robots_txt: bool) -> bool {
        self.place == Place::Listed || (self.place == Place::Replayed && !is_robots_txt)
    }
}

/// The role of each client, and the crawlers that those roles name.
pub(super) struct Roles {
    pub crawlers: TiVec<CrawlerId, Crawler>,
    /// The crawlers that the request names, or else Googlebot.
    pub agents: Vec<CrawlerId>,
    pub by_client: TiVec<ClientId, ClientRole>,
    /// The crawlers whose impostors are set aside.
    pub verified: BTreeSet<CrawlerId>,
}

impl Roles {
    pub(super) fn new(traffic: &Traffic, sites: &[Site], request: &Request) -> Self {
        let catalogue = &request.catalogue;
        let roles =
            Self { crawlers: TiVec::new(), agents: Vec::new(), by_client: TiVec::new(), verified: BTreeSet::new() };
        let mut builder = RolesBuilder { traffic, sites, request, ids: BTreeMap::new(), roles };
        for agent in &request.agents {
            builder.enrol(catalogue.resolve(agent));
        }
        if request.agents.is_empty() {
            builder.enrol(catalogue.resolve("Googlebot"));
        }
        builder.roles.agents = builder.roles.crawlers.keys().collect();

        // Client ids depend on timing. Taking the clients in sorted order numbers and spells the crawlers alike in every run.
        let mut sorted: Vec<ClientId> = traffic.clients().keys().collect();
        sorted.sort_by_key(|&id| &traffic.clients()[id]);
        let by_id: BTreeMap<ClientId, ClientRole> = sorted.into_iter().map(|id| (id, builder.role(id))).collect();
        Self { by_client: by_id.into_values().collect(), ..builder.roles }
    }
}

struct RolesBuilder<'a> {
    traffic: &'a Traffic,
    sites: &'a [Site],
    request: &'a Request,
    /// The id of each crawler, by its name in lower case.
    ids: BTreeMap<String, CrawlerId>,
    roles: Roles,
}

impl RolesBuilder<'_> {
    fn enrol(&mut self, crawler: Crawler) -> CrawlerId {
        let id = self.ids.entry(crawler.name.to_ascii_lowercase());
        *id.or_insert_with(|| self.roles.crawlers.push_and_get_key(crawler))
    }

    /// Returns the crawler of this name if it is replayed, and otherwise the place of its requests.
    fn crawler_called(&mut self, name: &str) -> Result<CrawlerId, Place> {
        if let Some(&id) = self.ids.get(&name.to_ascii_lowercase()) {
            return Ok(id);
        }
        let mut files = self.sites.iter().flat_map(|site| [&site.draft].into_iter().chain(&site.baseline));
        let is_named = files.any(|file| !file.groups_naming(name).is_empty());
        let crawler = match (self.request.catalogue.get(name), self.request.catalogue.parent(name)) {
            (Some(known), _) => known.clone(),
            (None, Some(parent)) if is_named => parent.sub_bot(name),
            (None, Some(parent)) => return self.crawler_called(&parent.name),
            (None, None) if is_named => Crawler::named(name),
            (None, None) => return Err(Place::UnknownBot),
        };
        if self.request.is_for_agents_only() { Err(Place::Filtered) } else { Ok(self.enrol(crawler)) }
    }

    /// Returns the crawler that some visits are judged for, unless the request leaves it out. It need not have come.
    fn governing(&mut self, token: &str) -> Option<CrawlerId> {
        match self.crawler_called(token) {
            Err(Place::UnknownBot) if !self.request.is_for_agents_only() => Some(self.enrol(Crawler::named(token))),
            found => found.ok(),
        }
    }

    fn role(&mut self, id: ClientId) -> ClientRole {
        let client = &self.traffic.clients()[id];
        let (place, crawlers) = match client {
            Client::Visit(visit, token) => (Place::Visit(*visit), self.governing(token).into_iter().collect()),
            Client::ListedImage => (Place::Protected, Vec::new()),
            Client::Listed if self.traffic.metadata().has_log() => (Place::Protected, Vec::new()),
            Client::Listed => (Place::Listed, self.roles.agents.clone()),
            Client::Unattributed | Client::Blank(_) => (Place::Replayed, self.roles.agents.clone()),
            Client::Person | Client::Bot(..) if self.request.all_traffic => {
                (Place::Replayed, self.roles.agents.clone())
            }
            Client::Person => (Place::Person, Vec::new()),
            Client::Bot(name, verification) => match self.crawler_called(name) {
                Ok(crawler) => (self.place_of_crawler(crawler, *verification), vec![crawler]),
                Err(place) => (place, Vec::new()),
            },
        };
        ClientRole { place, crawlers, is_own: matches!(client, Client::Bot(..)) && !self.request.all_traffic }
    }

    fn place_of_crawler(&mut self, crawler: CrawlerId, verification: Verification) -> Place {
        if verification == Verification::Unchecked || self.traffic.proxied().is_some() {
            return Place::Replayed;
        }
        self.roles.verified.insert(crawler);
        if verification == Verification::Failed { Place::Spoofed } else { Place::Replayed }
    }
}
