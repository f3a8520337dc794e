//! Sets aside the visits whose search referrer is plainly made up.
//!
//! That can be told only from all that one address did. So while the logs are read, visits wait in a list, and each
//! address gets a [`Conduct`]. An address that loads a page's files is a browser, or a proxy in front of browsers, and
//! is never doubted. Most addresses soon do, and their later visits skip the list.
//!
//! Everything here is a sum or a union of fixed hashes, so neither order nor threads change the result.

use std::ops::AddAssign;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::cell::CellKey;
use super::writer::Writer;
use super::{Cell, ClientId, Forger, HostId, StatusClass, Store, Sums};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::spill::{PackedRows, SumsByKey};
use crate::base::stable_hash;
use crate::url;

/// The set of browsers has this many bits. With a million browsers, 6% of the forgers are taken for one of them.
const BROWSER_BITS: u64 = 1 << 24;
/// A form bot opens at most this many pages. An address that opens more may be a proxy.
const MOST_FORMS: u32 = 3;
/// A scanner has at least this many failed requests. A person can follow one or two dead results.
const LEAST_FAILURES: u64 = 3;
/// A page is besieged if it has this many forged visits for each other visit by an address that loads no files.
const BESIEGED_RATIO: u64 = 3;
/// Loading no files is a sign only in a log where at least one visit in this many is by an address that does.
const ONE_BROWSER_IN: u64 = 10;

/// The hash of a client's address.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct AddressHash(u64);

impl AddressHash {
    #[inline]
    pub(super) fn of(address: &[u8]) -> Self {
        Self(stable_hash::of(address))
    }
}

/// The addresses that loaded a page's files. All workers share the set. It can hold an address wrongly, which only
/// keeps that address's visits.
pub(super) struct Browsers(Box<[AtomicU64]>);

impl Browsers {
    pub(super) fn new() -> Self {
        Self((0..BROWSER_BITS / 64).map(|_| AtomicU64::new(0)).collect())
    }

    #[inline]
    fn word_and_bit(&self, address: AddressHash) -> (&AtomicU64, u64) {
        (&self.0[(address.0 % BROWSER_BITS / 64) as usize], 1 << (address.0 % 64))
    }

    #[inline]
    pub(super) fn insert(&self, address: AddressHash) {
        // Reading first leaves the word in every core's cache.
        if !self.contains(address) {
            let (word, bit) = self.word_and_bit(address);
            word.fetch_or(bit, Relaxed);
        }
    }

    #[inline]
    pub(super) fn contains(&self, address: AddressHash) -> bool {
        let (word, bit) = self.word_and_bit(address);
        word.load(Relaxed) & bit != 0
    }
}

/// What one address did. A set of pages or of search engines has one bit for each.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Conduct {
    /// The search engines that it named as its referrer.
    pub engines: u64,
    /// The pages that it was sent to, and the number of those visits.
    pub opened: u64,
    pub visits: u64,
    /// The pages that it sent anything but a GET to.
    pub posted: u64,
    /// Whether such a request named a search engine as its referrer. A browser names the page that has the form.
    pub posted_from_search: bool,
    /// Its requests from a search engine that were answered with 4xx.
    pub failures: u64,
}

impl Conduct {
    /// Returns the bit that stands for a path's page.
    pub(super) fn page_bit(path: &[u8]) -> u64 {
        1 << (stable_hash::of(url::stem_and_query(path).0) % 64)
    }

    fn forger(&self) -> Option<Forger> {
        let opens_only_forms = self.opened & !self.posted == 0 && (1..=MOST_FORMS).contains(&self.opened.count_ones());
        if opens_only_forms && (self.posted_from_search || self.engines.count_ones() > 1) {
            Some(Forger::FormBot)
        } else {
            (self.failures >= LEAST_FAILURES && self.failures > self.visits).then_some(Forger::Scanner)
        }
    }
}

impl AddAssign for Conduct {
    fn add_assign(&mut self, more: Self) {
        self.engines |= more.engines;
        self.opened |= more.opened;
        self.visits = self.visits.saturating_add(more.visits);
        self.posted |= more.posted;
        self.posted_from_search |= more.posted_from_search;
        self.failures = self.failures.saturating_add(more.failures);
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct WaitingVisit {
    address: AddressHash,
    host: usize,
    cell_key: u64,
    visits: u64,
}

/// The visits that wait to be judged, and the conduct of their addresses. Each worker fills a clone of an empty one.
#[derive(Clone)]
pub(super) struct DoubtedVisits {
    waiting: PackedRows<WaitingVisit>,
    conduct: SumsByKey<AddressHash, Conduct>,
    /// The visits to pages by any address, including those that do not wait.
    pub all_visits: u64,
}

/// The addresses that forge their referrers.
#[derive(Default)]
struct Forgers {
    by_address: HashMap<AddressHash, (Forger, u64)>,
    /// The visits of all addresses that load no files.
    doubted_visits: u64,
}

/// The waiting visits of one page, by addresses that load no files.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct PageVisits {
    forged: u64,
    others: u64,
}

impl AddAssign for PageVisits {
    fn add_assign(&mut self, more: Self) {
        self.forged = self.forged.saturating_add(more.forged);
        self.others = self.others.saturating_add(more.others);
    }
}

impl DoubtedVisits {
    pub(super) fn new(store: &Store) -> Self {
        let waiting = PackedRows::new(room(store), store.new_spill());
        Self { waiting, conduct: SumsByKey::new(room(store), store.new_spill()), all_visits: 0 }
    }

    pub(super) fn note(&mut self, address: AddressHash, conduct: Conduct) {
        self.conduct.add(address, b"", conduct);
    }

    /// Keeps some visits out of the table until [`Self::settle`].
    pub(super) fn hold(&mut self, address: AddressHash, host: HostId, path: &[u8], cell: Cell) {
        let visit = WaitingVisit { address, host: host.into(), cell_key: cell.key.0, visits: cell.sums.requests };
        self.waiting.push(&visit, path);
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.waiting.merge(other.waiting);
        self.conduct.merge(other.conduct);
        self.all_visits = self.all_visits.saturating_add(other.all_visits);
    }

    /// Adds each waiting visit to the table, as a visit or under the client that `client_of` gives for its forger.
    pub(super) fn settle(
        mut self,
        browsers: &Browsers,
        client_of: impl Fn(Forger) -> ClientId + Sync,
        store: &Store,
        cancel: &CancelToken,
    ) -> Result<()> {
        let forgers = self.forgers(browsers, cancel)?;
        let besieged = self.besieged_pages(&forgers, browsers, store, cancel)?;
        let add = |writer: &mut Writer, visit: WaitingVisit, path: &[u8]| {
            let is_besieged = || {
                page_hashes(visit.host, path).any(|page| besieged.contains(&page)) && !browsers.contains(visit.address)
            };
            let forger = match forgers.by_address.get(&visit.address) {
                Some(&(forger, _)) => Some(forger),
                None => (!besieged.is_empty() && is_besieged()).then_some(Forger::Other),
            };
            let mut cell = Cell { key: CellKey(visit.cell_key), sums: Sums::of_requests(visit.visits) };
            if let Some(forger) = forger {
                cell = Cell::new(client_of(forger), StatusClass::Ok, cell.day(), cell.sums);
            }
            writer.add_unusual(visit.host.into(), path, cell);
        };
        self.waiting.fold(cancel, || Writer::new(store), add)?.iter_mut().try_for_each(Writer::flush)
    }

    fn forgers(&mut self, browsers: &Browsers, cancel: &CancelToken) -> Result<Forgers> {
        let judge = |found: &mut Forgers, address: AddressHash, _: &[u8], conduct: Conduct| {
            if !browsers.contains(address) {
                found.doubted_visits = found.doubted_visits.saturating_add(conduct.visits);
                found.by_address.extend(conduct.forger().map(|forger| (address, (forger, conduct.visits))));
            }
        };
        let mut all = Forgers::default();
        for part in self.conduct.drain(cancel, judge)? {
            all.by_address.extend(part.by_address);
            all.doubted_visits = all.doubted_visits.saturating_add(part.doubted_visits);
        }
        // Whoever brings most of a site's visits is a proxy. Scanners behind several proxies could taint them all.
        let scanners = all.by_address.values().filter(|(forger, _)| *forger == Forger::Scanner);
        let scanners_visits = scanners.map(|(_, visits)| *visits).fold(0, u64::saturating_add);
        all.by_address.retain(|_, (forger, visits)| {
            (if *forger == Forger::Scanner { scanners_visits } else { *visits }) <= self.all_visits / 2
        });
        Ok(all)
    }

    /// Returns the hash of each page whose visits are mostly forged. Forgers that give no sign of their own go there too.
    fn besieged_pages(
        &self,
        forgers: &Forgers,
        browsers: &Browsers,
        store: &Store,
        cancel: &CancelToken,
    ) -> Result<foldhash::HashSet<u64>> {
        let browsers_visits = self.all_visits.saturating_sub(forgers.doubted_visits);
        if forgers.by_address.is_empty() || browsers_visits <= self.all_visits / ONE_BROWSER_IN {
            return Ok(foldhash::HashSet::default());
        }
        let count = |by_page: &mut SumsByKey<u64, PageVisits>, visit: WaitingVisit, path: &[u8]| {
            if !browsers.contains(visit.address) {
                let forged = if forgers.by_address.contains_key(&visit.address) { visit.visits } else { 0 };
                let visits = PageVisits { forged, others: visit.visits - forged };
                page_hashes(visit.host, path).for_each(|page| by_page.add(page, b"", visits));
            }
        };
        let mut by_page = SumsByKey::new(room(store), store.new_spill());
        for part in self.waiting.fold(cancel, || by_page.clone(), count)? {
            by_page.merge(part);
        }
        let pick = |besieged: &mut Vec<u64>, page: u64, _: &[u8], visits: PageVisits| {
            besieged.extend((visits.forged / BESIEGED_RATIO >= visits.others.max(1)).then_some(page));
        };
        Ok(by_page.drain(cancel, pick)?.into_iter().flatten().collect())
    }
}

/// Returns the hashes of a URL and, if it has a query, of its path alone. A forger's query can differ each time.
fn page_hashes(host: usize, path: &[u8]) -> impl Iterator<Item = u64> {
    let (stem, query) = url::stem_and_query(path);
    [Some(stem), query.map(|_| path)].into_iter().flatten().map(move |page| stable_hash::continued(host as u64, page))
}

fn room(store: &Store) -> usize {
    store.spare_memory() / 8
}
