//! Decides which crawlers are replayed, and where each client's requests are counted.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Request, Site};
use crate::base::id::{TiVec, id};
use crate::base::sort::StableSort;
use crate::base::sorted::SortedSet;
use crate::crawler::{BINGBOT, Catalogue, Crawler, VisitSource};
use crate::traffic::{Client, ClientId, Engine, Forger, ListedBy, Traffic, Verification, Visit};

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
    /// The client stands for people's visits, whose requests are already counted as a person's, or for an export's clicks.
    Visit(Visit),
    /// The client stands for forged visits, whose requests are already counted as a person's.
    Forged(Forger),
    /// The client marks the URLs of a log that shows no referrers. Their requests are already counted.
    Unreferred,
    /// The client stands for the rows of an export beside a log, the images of a sitemap, or a mark on a listed URL.
    /// These are not requests.
    Protected,
}

/// What a job does with one client's traffic.
#[derive(Clone, Debug)]
pub(crate) struct ClientRole {
    pub place: Place,
    /// The crawlers that the client's requests count for, or that its visits depend on.
    pub crawlers: Vec<CrawlerId>,
    /// Whether the requests were really made by the crawler that they are judged for.
    pub is_own: bool,
    /// Whether the client stands for rows whose weight is what their pages earn, so that it is their landings too.
    pub is_earned: bool,
}

impl ClientRole {
    /// Returns whether the client's requests for a URL get a verdict. A crawler's fetches of `/robots.txt` get none.
    #[inline]
    pub(crate) fn is_judged(&self, is_robots_txt: bool) -> bool {
        self.place == Place::Listed || (self.place == Place::Replayed && !is_robots_txt)
    }
}

/// The role of each client, and the crawlers that those roles name.
#[derive(Default)]
pub(super) struct Roles {
    pub crawlers: TiVec<CrawlerId, Crawler>,
    /// The crawlers that the request names, or else Googlebot.
    pub agents: Vec<CrawlerId>,
    pub by_client: TiVec<ClientId, ClientRole>,
    /// The crawlers whose impostors are set aside.
    pub verified: SortedSet<CrawlerId>,
    /// The id of each crawler, by its name in lower case.
    ids: HashMap<String, CrawlerId>,
}

impl Roles {
    pub(super) fn new(traffic: &Traffic, sites: &[Site], request: &Request, weight_is_earned: bool) -> Self {
        let catalogue = &request.catalogue;
        let mut builder = RolesBuilder { traffic, sites, request, weight_is_earned, roles: Self::default() };
        for agent in &request.agents {
            builder.roles.enrol(catalogue.resolve(agent));
        }
        if request.agents.is_empty() {
            builder.roles.enrol(catalogue.resolve("Googlebot"));
        }
        builder.roles.agents = builder.roles.crawlers.keys().collect();

        // Client ids depend on timing. Taking the clients in sorted order numbers and spells the crawlers alike in every run.
        let mut sorted: Vec<ClientId> = traffic.clients().keys().collect();
        sorted.stable_sort_by_key(|&id| &traffic.clients()[id]);
        let mut roles: Vec<(ClientId, ClientRole)> = sorted.into_iter().map(|id| (id, builder.role(id))).collect();
        roles.stable_sort_by_key(|(id, _)| *id);
        Self { by_client: roles.into_iter().map(|(_, role)| role).collect(), ..builder.roles }
    }

    fn enrol(&mut self, crawler: Crawler) -> CrawlerId {
        let id = self.ids.entry(crawler.name.to_ascii_lowercase());
        *id.or_insert_with(|| self.crawlers.push_and_get_key(crawler))
    }

    /// Returns the id of the crawler with this name, and adds the crawler if it is new. No client's role changes.
    pub(super) fn enrol_named(&mut self, name: &str, catalogue: &Catalogue) -> CrawlerId {
        match self.ids.get(&name.to_ascii_lowercase()) {
            Some(&known) => known,
            None => self.enrol(catalogue.get(name).cloned().unwrap_or_else(|| Crawler::named(name))),
        }
    }
}

struct RolesBuilder<'a> {
    traffic: &'a Traffic,
    sites: &'a [Site],
    request: &'a Request,
    weight_is_earned: bool,
    roles: Roles,
}

impl RolesBuilder<'_> {
    /// Returns the crawler of this name if it is replayed, and otherwise the place of its requests.
    fn crawler_called(&mut self, name: &str) -> Result<CrawlerId, Place> {
        if let Some(&id) = self.roles.ids.get(&name.to_ascii_lowercase()) {
            return Ok(id);
        }
        let mut files = self.sites.iter().flat_map(|site| [&site.draft].into_iter().chain(&site.baseline));
        let is_named = files.any(|file| !file.groups_naming(name).is_empty());
        let crawler = match (self.request.catalogue.get(name), self.request.catalogue.parent(name)) {
            (Some(known), _) => known.clone(),
            (None, Some(parent)) if is_named => parent.sub_bot(name),
            (None, Some(parent)) => return self.crawler_called(&parent.name),
            (None, None) if is_named => self.request.catalogue.unlisted(name),
            (None, None) => return Err(Place::UnknownBot),
        };
        if self.request.is_for_agents_only() { Err(Place::Filtered) } else { Ok(self.roles.enrol(crawler)) }
    }

    /// Returns a crawler that some visits depend on, unless the request leaves it out. It need not have come.
    fn governing(&mut self, name: &str) -> Option<CrawlerId> {
        let catalogue = &self.request.catalogue;
        if !self.request.is_for_agents_only() {
            return Some(self.roles.enrol_named(name, catalogue));
        }
        // An agent also stands for a token that falls back on its group, as Googlebot does for Googlebot-News.
        let tokens = catalogue.get(name).filter(|known| known.control_token).map_or(&[][..], |known| &known.tokens);
        let is_meant = |agent: &&CrawlerId| {
            let own = &self.roles.crawlers[**agent].name;
            own.eq_ignore_ascii_case(name) || (own != "*" && tokens.contains(own))
        };
        self.roles.agents.iter().find(is_meant)?;
        Some(self.roles.enrol_named(name, catalogue))
    }

    fn role(&mut self, id: ClientId) -> ClientRole {
        let client = &self.traffic.clients()[id];
        let (place, crawlers) = match client {
            Client::Visit(visit, key) => {
                let names = VisitSource::with_key(key).map_or(std::slice::from_ref(key), |source| &source.crawlers);
                (Place::Visit(*visit), names.iter().filter_map(|name| self.governing(name)).collect())
            }
            Client::Forged(forger) => (Place::Forged(*forger), Vec::new()),
            Client::Unreferred => (Place::Unreferred, Vec::new()),
            Client::ListedImage | Client::SlashUnsure => (Place::Protected, Vec::new()),
            Client::Listed(_) | Client::Clicks(_) if self.traffic.metadata().has_log() => {
                (Place::Protected, Vec::new())
            }
            Client::Listed(kind) => (Place::Listed, self.crawlers_of(self.engine_of_rows(*kind))),
            Client::Clicks(engine) => {
                let mut crawlers = self.crawlers_of(*engine);
                crawlers.retain(|&crawler| self.roles.crawlers[crawler].can_send_visits());
                (Place::Visit(Visit::Landing), crawlers)
            }
            Client::Unattributed | Client::Blank(_) => (Place::Replayed, self.roles.agents.clone()),
            Client::Person | Client::Bot(..) if self.request.all_traffic => {
                (Place::Replayed, self.roles.agents.clone())
            }
            Client::Person => (Place::Person, Vec::new()),
            Client::Bot(name, verification) => match self.crawler_called(name) {
                Ok(crawler) => (self.place_of_crawler(id, crawler, *verification), vec![crawler]),
                Err(place) => (place, Vec::new()),
            },
        };
        let sends_visits = crawlers.iter().any(|&crawler| self.roles.crawlers[crawler].can_send_visits());
        ClientRole {
            place,
            crawlers,
            is_own: matches!(client, Client::Bot(..)) && !self.request.all_traffic,
            is_earned: place == Place::Listed && self.weight_is_earned && sends_visits,
        }
    }

    /// Returns the engine that an export's rows are judged for. Beside other exports, Bing's URLs count among theirs,
    /// unless its clicks are their weight.
    fn engine_of_rows(&self, kind: ListedBy) -> Engine {
        let is_apart = self.weight_is_earned || self.traffic.lists().all(|other| other == kind);
        if kind == ListedBy::Clicks(Engine::Bing) && is_apart { Engine::Bing } else { Engine::Default }
    }

    /// Returns the crawlers that an export is judged for. The user's choice of crawlers wins over its engine.
    fn crawlers_of(&mut self, engine: Engine) -> Vec<CrawlerId> {
        match engine {
            Engine::Bing if !self.request.is_for_agents_only() => {
                vec![self.roles.enrol_named(BINGBOT, &self.request.catalogue)]
            }
            _ => self.roles.agents.clone(),
        }
    }

    fn place_of_crawler(&mut self, client: ClientId, crawler: CrawlerId, verification: Verification) -> Place {
        // A client can exist with no request, and must not then make its crawler count as checked.
        let is_checked = matches!(verification, Verification::Verified | Verification::Failed)
            && self.traffic.metadata().checked.contains_key(&client);
        if !is_checked || self.traffic.proxied().is_some() {
            return Place::Replayed;
        }
        self.roles.verified.insert(crawler);
        if verification == Verification::Failed { Place::Spoofed } else { Place::Replayed }
    }
}
