//! The ids of hosts and clients, which all workers share.

use crate::crawler::{Addresses, Catalogue, Identity};
use crate::traffic::interner::Interner;
use crate::traffic::{Client, ClientId, HostId, ReadOptions, Verification};
use crate::url;

pub(in crate::traffic) struct Context<'a> {
    catalogue: &'a Catalogue,
    pub options: &'a ReadOptions,
    /// The normal form of the one host that is wanted.
    pub wanted_host: Option<String>,
    pub clients: Interner<ClientId, Client>,
    pub hosts: Interner<HostId, String>,
}

/// What a User-Agent header comes to.
#[derive(Clone, Copy)]
pub(super) struct Sender<'a> {
    /// Its client while its address is not checked.
    pub unchecked: ClientId,
    pub check: Option<AddressCheck<'a>>,
}

/// A crawler's published addresses, and its client for a request from one of them and for one from elsewhere.
#[derive(Clone, Copy)]
pub(super) struct AddressCheck<'a> {
    pub addresses: &'a Addresses,
    pub verified: ClientId,
    pub failed: ClientId,
}

impl<'a> Context<'a> {
    pub(in crate::traffic) fn new(catalogue: &'a Catalogue, options: &'a ReadOptions) -> Self {
        Self {
            catalogue,
            options,
            wanted_host: options.host.as_ref().map(|host| url::host(host.as_bytes())),
            // These first values are `ClientId::PERSON` and `HostId::NONE`.
            clients: Interner::new(Client::Person),
            hosts: Interner::new(String::new()),
        }
    }

    pub(super) fn sender(&self, header: &[u8]) -> Sender<'a> {
        let bot = |name: &str, verification| self.clients.id_of(Client::Bot(name.into(), verification));
        match self.catalogue.identify(header) {
            Identity::Person => Sender { unchecked: ClientId::PERSON, check: None },
            Identity::Bot(name) => Sender { unchecked: bot(&name, Verification::Unchecked), check: None },
            Identity::Crawler(crawler) => Sender {
                unchecked: bot(&crawler.name, Verification::Unchecked),
                check: self.options.ranges.of(&crawler.name).map(|addresses| AddressCheck {
                    addresses,
                    verified: bot(&crawler.name, Verification::Verified),
                    failed: bot(&crawler.name, Verification::Failed),
                }),
            },
        }
    }

    /// `None` for a host that is filtered out. A request with no host is taken to be for the one that is wanted.
    pub(super) fn host_id(&self, logged: &[u8]) -> Option<HostId> {
        let host = url::host(logged);
        match &self.wanted_host {
            None => Some(self.hosts.id_of(host)),
            Some(wanted) if host.is_empty() || host == *wanted => Some(self.hosts.id_of(wanted.clone())),
            Some(_) => None,
        }
    }
}
