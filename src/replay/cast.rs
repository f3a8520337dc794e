//! Which crawlers are replayed, and where each client's requests go.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{ReplayOptions, Site};
use crate::crawler::{Catalogue, Crawler};
use crate::traffic::{Check, Client, Traffic};

/// From this share of failed checks on, the addresses are taken to be a proxy's.
const PROXY_SHARE: f64 = 0.95;
/// A crawler with at least this many verified requests, and more of them than failed ones, shows that they are not.
const LEAST_VERIFIED: u64 = 5;

/// Where a client's requests are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Replayed,
    /// Rows of an export: replayed, and `/robots.txt` among them is a URL like any other.
    Listed,
    Spoofed,
    Filtered,
    UnknownBot,
    Person,
    /// Not requests of their own.
    Landing,
}

#[derive(Clone, Debug)]
pub(crate) struct Role {
    pub place: Place,
    /// The crawlers that its cells count for.
    pub actors: Range<usize>,
    /// Whether it is a person, whose URLs are masked.
    pub is_private: bool,
    /// Whether its requests were made by the crawler that they are judged for.
    pub is_own: bool,
}

pub(crate) struct Cast {
    /// The first `agents` are those of `--agent`, or Googlebot.
    pub actors: Vec<Crawler>,
    pub agents: usize,
    /// By client id.
    pub roles: Vec<Role>,
    /// By actor, whether any address was checked.
    pub checked: Vec<bool>,
    /// If the addresses seem to be a proxy's: the requests that failed the check, and all that were checked.
    pub proxied: Option<(u64, u64)>,
}

impl Cast {
    pub(super) fn new(traffic: &Traffic, sites: &[Site], catalogue: &Catalogue, options: &ReplayOptions) -> Self {
        let mut cast =
            Self { actors: Vec::new(), agents: 0, roles: Vec::new(), checked: Vec::new(), proxied: proxied(traffic) };
        let mut index = BTreeMap::new();
        let default = ["Googlebot".to_string()];
        for agent in if options.agents.is_empty() { &default[..] } else { &options.agents } {
            cast.enrol(&mut index, catalogue.resolve(agent));
        }
        cast.agents = cast.actors.len();
        let is_open = options.agents.is_empty() && !options.all_traffic;
        let files = || sites.iter().flat_map(|site| [Some(&site.draft), site.baseline.as_ref()]).flatten();
        // In sorted order, so that actors are numbered and spelled alike in every run.
        let mut roles: BTreeMap<&Client, Option<Role>> = traffic.clients.iter().map(|client| (client, None)).collect();
        for (client, role) in &mut roles {
            let mut actor_for = |name: &str| {
                let is_named = || files().any(|file| !file.groups_naming(name).is_empty());
                let crawler = catalogue.get(name).cloned().or_else(|| is_named().then(|| Crawler::named(name)));
                match (index.get(&name.to_ascii_lowercase()), crawler) {
                    (Some(&actor), _) => Ok(actor..actor + 1),
                    (None, Some(crawler)) if is_open => Ok(cast.enrol(&mut index, crawler)),
                    (None, crawler) => Err(if crawler.is_some() { Place::Filtered } else { Place::UnknownBot }),
                }
            };
            let (place, actors) = match client {
                Client::Landing(name) => (Place::Landing, actor_for(name).unwrap_or_default()),
                Client::Listed => (Place::Listed, 0..cast.agents),
                _ if options.all_traffic => (Place::Replayed, 0..cast.agents),
                Client::Unattributed | Client::Blank(_) => (Place::Replayed, 0..cast.agents),
                Client::Person => (Place::Person, 0..0),
                Client::Bot(name, check) => match actor_for(name) {
                    Ok(actors) if *check == Check::Failed && cast.proxied.is_none() => (Place::Spoofed, actors),
                    Ok(actors) => (Place::Replayed, actors),
                    Err(place) => (place, 0..0),
                },
            };
            let is_own = matches!(client, Client::Bot(..)) && !options.all_traffic;
            if is_own && matches!(client, Client::Bot(_, Check::Verified | Check::Failed)) && cast.proxied.is_none() {
                cast.checked[actors.clone()].fill(true);
            }
            *role =
                Some(Role { place, actors, is_private: matches!(client, Client::Person | Client::Landing(_)), is_own });
        }
        cast.roles = traffic.clients.iter().filter_map(|client| roles[client].clone()).collect();
        cast
    }

    fn enrol(&mut self, index: &mut BTreeMap<String, usize>, crawler: Crawler) -> Range<usize> {
        let actor = *index.entry(crawler.name.to_ascii_lowercase()).or_insert_with(|| {
            self.actors.push(crawler);
            self.checked.push(false);
            self.actors.len() - 1
        });
        actor..actor + 1
    }
}

fn proxied(traffic: &Traffic) -> Option<(u64, u64)> {
    let mut by_crawler: BTreeMap<&str, [u64; 2]> = BTreeMap::new();
    for (&client, requests) in &traffic.facts.checked {
        if let Client::Bot(name, check) = &traffic.clients[client as usize] {
            by_crawler.entry(name).or_default()[usize::from(*check == Check::Failed)] += requests;
        }
    }
    let (failed, all) = by_crawler.values().fold((0, 0), |(failed, all), [good, bad]| (failed + bad, all + good + bad));
    let anyone_is_real = by_crawler.values().any(|[good, bad]| *good >= LEAST_VERIFIED && good > bad);
    (crate::words::share(failed, all) >= PROXY_SHARE && !anyone_is_real).then_some((failed, all))
}
