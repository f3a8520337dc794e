//! The ids of hosts and clients, which all workers share.

use crate::crawler::{Addresses, Catalogue, Identity, RENDERER, Referrer};
use crate::traffic::interner::Interner;
use crate::traffic::{Client, ClientId, HostId, ReadOptions, Verification, Visit};
use crate::url;

pub(in crate::traffic) struct ReadContext<'a> {
    catalogue: &'a Catalogue,
    pub options: &'a ReadOptions,
    /// The only host to read, in normal form.
    pub wanted_host: Option<String>,
    /// The site's own tracking parameters, encoded as in a path.
    pub tracking_parameters: Vec<String>,
    pub clients: Interner<ClientId, Client>,
    pub hosts: Interner<HostId, String>,
}

/// The clients that one User-Agent header can stand for.
#[derive(Clone, Copy)]
pub(super) struct Sender<'a> {
    pub unchecked: ClientId,
    pub check: Option<AddressCheck<'a>>,
    /// Whether the sender's referrers are pages that it renders.
    pub renders: bool,
}

/// The clients of the visits that one search engine or assistant sends.
#[derive(Clone, Copy)]
pub(super) struct VisitClients {
    pub to_pages: ClientId,
    pub to_images: Option<ClientId>,
}

/// A crawler's published addresses, and the clients for requests from inside and outside them.
#[derive(Clone, Copy)]
pub(super) struct AddressCheck<'a> {
    pub addresses: &'a Addresses,
    pub verified: ClientId,
    pub failed: ClientId,
}

impl<'a> ReadContext<'a> {
    pub(in crate::traffic) fn new(catalogue: &'a Catalogue, options: &'a ReadOptions) -> Self {
        let encode = |name: &String| url::encode_pattern(name.as_bytes());
        Self {
            catalogue,
            options,
            wanted_host: options.host.as_ref().map(|host| url::host(host.as_bytes())),
            tracking_parameters: options.tracking_parameters.iter().map(encode).collect(),
            // These first values are `ClientId::PERSON` and `HostId::NONE`.
            clients: Interner::new(Client::Person),
            hosts: Interner::new(String::new()),
        }
    }

    pub(super) fn sender(&self, header: &[u8]) -> Sender<'a> {
        let (identity, own_token) = self.catalogue.identify_closely(header);
        let (name, crawler) = match &identity {
            Identity::Person => return Sender { unchecked: ClientId::PERSON, check: None, renders: false },
            Identity::Bot(name) => (name, None),
            Identity::Crawler(crawler) => (own_token.as_ref().unwrap_or(&crawler.name), Some(&crawler.name)),
        };
        let bot = |verification| self.clients.id_of(Client::Bot(name.clone(), verification));
        Sender {
            unchecked: bot(Verification::Unchecked),
            check: crawler.and_then(|name| self.options.ranges.of(name)).map(|addresses| AddressCheck {
                addresses,
                verified: bot(Verification::Verified),
                failed: bot(Verification::Failed),
            }),
            renders: crawler.is_some_and(|name| name == RENDERER),
        }
    }

    pub(super) fn visitors(&self, referrer: Referrer) -> VisitClients {
        let client = |visit, token: &str| self.clients.id_of(Client::Visit(visit, token.into()));
        match referrer {
            Referrer::Engine(token) => {
                VisitClients { to_pages: client(Visit::Landing, token), to_images: Some(client(Visit::Image, token)) }
            }
            Referrer::Assistant(token) => VisitClients { to_pages: client(Visit::Ai, token), to_images: None },
        }
    }

    /// Returns a host's id, unless it is filtered out. A request with no host counts as the wanted host's.
    pub(super) fn host_id(&self, logged: &[u8]) -> Option<HostId> {
        let host = url::host(logged);
        match &self.wanted_host {
            None => Some(self.hosts.id_of(host)),
            Some(wanted) if host.is_empty() || host == *wanted => Some(self.hosts.id_of(wanted.clone())),
            Some(_) => None,
        }
    }
}
