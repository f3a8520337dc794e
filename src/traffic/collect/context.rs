//! What all workers share: the ids of hosts and clients, and the addresses of browsers.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;

use crate::crawler::{Catalogue, CrawlerRanges, Identity, RENDERER, VisitSource, VisitSourceKind};
use crate::traffic::forgery::Browsers;
use crate::traffic::interner::Interner;
use crate::traffic::{Client, ClientId, HostId, ReadOptions, Verification, Visit};
use crate::url;

/// The workers share at most this many headers, of at most this many bytes each, as strangers can send any number.
const SHARED_HEADERS: usize = 1 << 16;
const SHARED_HEADER_LIMIT: usize = 512;

pub(in crate::traffic) struct ReadContext<'a> {
    catalogue: &'a Catalogue,
    pub options: &'a ReadOptions,
    /// The only host to read, in normal form.
    pub wanted_host: Option<String>,
    /// Whether the input names a host other than that one.
    pub has_other_hosts: AtomicBool,
    /// The site's own tracking parameters, encoded as in a path.
    pub tracking_parameters: Vec<String>,
    pub clients: Interner<ClientId, Client>,
    pub hosts: Interner<HostId, String>,
    pub browsers: Browsers,
    /// The headers that any worker has identified, so that this work does not grow with the threads.
    identified: Mutex<HashMap<Box<[u8]>, Option<BotNames>>>,
}

/// The names that a bot's header stands for.
#[derive(Clone)]
struct BotNames {
    own: String,
    /// The crawler of the catalogue, if the bot is one or is a sub-bot of one.
    crawler: Option<String>,
}

/// The clients that one User-Agent header can stand for.
#[derive(Clone, Copy)]
pub(super) struct Sender<'a> {
    pub unchecked: ClientId,
    pub check: Option<AddressCheck<'a>>,
    /// Whether the sender's referrers are pages that it renders.
    pub renders: bool,
}

/// The clients of the visits that one source sends.
#[derive(Clone, Copy)]
pub(super) struct VisitClients {
    pub source: &'static VisitSource,
    /// The bit that stands for the source in a set of search engines, or 0 if it is no search engine.
    pub engine_bit: u64,
    pub to_pages: ClientId,
    pub to_images: Option<ClientId>,
    pub to_videos: ClientId,
    pub to_redirects: ClientId,
    pub to_errors: ClientId,
}

/// A crawler's published addresses, and the clients for requests from inside and outside them.
#[derive(Clone, Copy)]
pub(super) struct AddressCheck<'a> {
    pub ranges: &'a CrawlerRanges,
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
            has_other_hosts: AtomicBool::new(false),
            tracking_parameters: options.tracking_parameters.iter().map(encode).collect(),
            // These first values are `ClientId::PERSON` and `HostId::NONE`.
            clients: Interner::new(Client::Person),
            hosts: Interner::new(String::new()),
            browsers: Browsers::new(),
            identified: Mutex::default(),
        }
    }

    pub(super) fn sender(&self, header: &[u8]) -> Sender<'a> {
        let Some(BotNames { own: name, crawler }) = self.identify(header) else {
            return Sender { unchecked: ClientId::PERSON, check: None, renders: false };
        };
        let bot = |verification| self.clients.id_of(Client::Bot(name.clone(), verification));
        Sender {
            unchecked: bot(Verification::Unchecked),
            check: crawler.as_ref().and_then(|name| self.options.ranges.of(name)).map(|ranges| AddressCheck {
                ranges,
                verified: bot(Verification::Verified),
                failed: bot(Verification::Failed),
            }),
            renders: crawler.is_some_and(|name| name == RENDERER),
        }
    }

    /// Returns the names of the bot that sends a header, or `None` for a person.
    fn identify(&self, header: &[u8]) -> Option<BotNames> {
        let identified = || self.identified.lock().expect("no holder panics");
        if let Some(known) = identified().get(header) {
            return known.clone();
        }
        let names = match self.catalogue.identify_closely(header) {
            (Identity::Person, _) => None,
            (Identity::Bot(own), _) => Some(BotNames { own, crawler: None }),
            (Identity::Crawler(crawler), token) => {
                let own = token.unwrap_or_else(|| crawler.name.clone());
                Some(BotNames { own, crawler: Some(crawler.name.clone()) })
            }
        };
        let mut identified = identified();
        if identified.len() < SHARED_HEADERS && header.len() <= SHARED_HEADER_LIMIT {
            identified.insert(header.into(), names.clone());
        }
        names
    }

    pub(super) fn visitors(&self, source: &'static VisitSource) -> VisitClients {
        let client = |visit| self.clients.id_of(Client::Visit(visit, source.key().into()));
        let to_pages = client(match source.kind {
            VisitSourceKind::Search => Visit::Landing,
            VisitSourceKind::Assistant => Visit::Ai,
            VisitSourceKind::Ads => Visit::Paid,
            VisitSourceKind::Listings => Visit::Listing,
        });
        let is_engine = source.kind == VisitSourceKind::Search;
        let is_referrer = is_engine || source.kind == VisitSourceKind::Assistant;
        let index = VisitSource::all().iter().position(|other| other.key() == source.key()).unwrap_or(0);
        VisitClients {
            source,
            engine_bit: u64::from(is_engine) << (index % 64),
            to_pages,
            to_images: is_engine.then(|| client(Visit::Image)),
            to_videos: if is_engine { client(Visit::Video) } else { to_pages },
            to_redirects: if is_referrer { client(Visit::Redirected) } else { to_pages },
            to_errors: if is_referrer { client(Visit::Failed) } else { to_pages },
        }
    }

    /// Returns a host's id, unless it is filtered out. A request with no host counts as the wanted host's.
    pub(super) fn host_id(&self, logged: &[u8]) -> Option<HostId> {
        let host = url::host(logged);
        match &self.wanted_host {
            None => Some(self.hosts.id_of(host)),
            Some(wanted) if host.is_empty() || host == *wanted => Some(self.hosts.id_of(wanted.clone())),
            Some(_) => {
                self.has_other_hosts.store(true, Relaxed);
                None
            }
        }
    }
}
