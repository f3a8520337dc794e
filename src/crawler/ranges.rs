//! The published addresses of crawlers, which tell real crawlers from impostors.
//!
//! A request is an impostor's only if the lists rule out that it is the crawler's. Otherwise it is verified, or it
//! is not checked.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::net::{IpAddr, SocketAddr};
use std::ops::RangeInclusive;
use std::path::Path;

use ipnet::IpNet;

use super::{AddressList, Catalogue, Crawler};
use crate::base::day::Day;
use crate::base::error::{Error, Result};
use crate::base::setting::Setting;
use crate::base::sort::{CollectSorted, StableSort};
use crate::base::text_file;

/// For some crawlers, the addresses that their real requests come from.
#[derive(Clone, Debug, Default)]
pub struct AddressRanges(BTreeMap<String, CrawlerRanges>);

/// What the given lists say about one crawler's addresses.
#[derive(Clone, Debug, Default)]
pub(crate) struct CrawlerRanges {
    /// The networks are sorted, and merged wherever two make one.
    networks: Vec<IpNet>,
    /// The URLs of the published lists that were recognised among those given for the crawler's operator.
    recognised: BTreeSet<String>,
    /// Whether `networks` has all of the crawler's addresses.
    is_complete: bool,
    /// The numbers of the days on which the lists hold. With none, they hold on any day.
    valid_days: Vec<RangeInclusive<u16>>,
}

/// Why a request cannot be checked, although lists were given for its crawler or that crawler's operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum CheckObstacle {
    /// The lists that were given for the operator are not known to include the crawler's own.
    MissingList,
    /// The crawler's list changes fast, and is from another time than the request.
    OtherTime,
    /// The log has no readable address for the request.
    NoAddress,
    /// The address seems to be anonymised, and only some of those that it can stand for are the crawler's.
    Anonymised,
}

/// Where a logged address lies, as against a crawler's networks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AddressMatch {
    Inside,
    Outside,
    /// The address is inside as it stands. If it is anonymised, it can also stand for some that are outside.
    InsideIfWhole,
    /// The address is outside as it stands. If it is anonymised, it can also stand for some that are inside.
    OutsideIfWhole,
}

impl AddressRanges {
    /// Adds a file's list for the crawler called `name`, or else for the crawlers of that operator.
    ///
    /// The list is JSON as Google publishes it, or one address or network a line. If an operator publishes several
    /// lists, a crawler is checked only once each of its own has been recognised, by its content or its file's name.
    pub fn read(&mut self, name: &str, path: impl AsRef<Path>, catalogue: &Catalogue) -> Result<()> {
        let path = path.as_ref();
        self.read_from(name, &path.display().to_string(), text_file::open(path)?, catalogue)
    }

    /// Adds a list from a stream, as [`Self::read`] does. `list_name` stands for the file's name.
    pub fn read_from(&mut self, name: &str, list_name: &str, list: impl Read, catalogue: &Catalogue) -> Result<()> {
        let parse = || {
            let text = text_file::read(list_name, list)?;
            AddressList::parse(&text).map_err(|cause| Error::input(list_name, cause))
        };
        if let Some(crawler) = catalogue.get(name) {
            self.add(crawler, &parse()?);
            return Ok(());
        }
        let is_named = |operator: &String| operator.eq_ignore_ascii_case(name);
        let operated: Vec<&Crawler> =
            catalogue.crawlers().iter().filter(|crawler| crawler.operator.as_ref().is_some_and(is_named)).collect();
        if operated.is_empty() {
            let cause = format!("{name} is no crawler or operator that robolog knows");
            return Err(Error::options(cause).see(&[Setting::ListCrawlers]));
        }
        self.add_for_operator(&operated, list_name, &parse()?);
        Ok(())
    }

    /// Returns whether no list was added.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds a list that is known to be this crawler's.
    pub(crate) fn add(&mut self, crawler: &Crawler, list: &AddressList) {
        let ranges = self.0.entry(crawler.name.clone()).or_default();
        ranges.add_networks(list);
        ranges.valid_days.extend(list.valid_days(crawler));
        ranges.is_complete = true;
    }

    fn add_for_operator(&mut self, crawlers: &[&Crawler], list_name: &str, list: &AddressList) {
        let published = crawlers.iter().flat_map(|crawler| &crawler.ip_ranges).map(String::as_str).sorted_distinct();
        if published.is_empty() {
            // The catalogue knows nothing against the user's word that the list is for all of them.
            return crawlers.iter().for_each(|crawler| self.add(crawler, list));
        }
        let held = list.recognise(list_name, &published);
        for crawler in crawlers {
            let ranges = self.0.entry(crawler.name.clone()).or_default();
            let own: Vec<&String> = crawler.ip_ranges.iter().filter(|url| held.contains(&url.as_str())).collect();
            if !own.is_empty() {
                ranges.add_networks(list);
                ranges.valid_days.extend(list.valid_days(crawler));
                ranges.recognised.extend(own.into_iter().cloned());
                ranges.is_complete |= crawler.ip_ranges.iter().all(|url| ranges.recognised.contains(url));
            } else if held.is_empty() {
                // An unknown list can hold addresses of any of the crawlers, and need not hold all of anyone's.
                ranges.add_networks(list);
            }
        }
    }

    pub(crate) fn of(&self, crawler: &str) -> Option<&CrawlerRanges> {
        self.0.get(crawler)
    }
}

impl CrawlerRanges {
    fn add_networks(&mut self, list: &AddressList) {
        self.networks.extend(&list.networks);
        self.networks = IpNet::aggregate(&self.networks);
        self.networks.stable_sort_by_key(IpNet::network);
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Returns what keeps every request of this day from being checked, if anything does.
    pub(crate) fn obstacle_on(&self, day: Option<Day>) -> Option<CheckObstacle> {
        let is_valid = |day: Day| self.valid_days.iter().any(|days| days.contains(&day.number()));
        if !self.is_complete() {
            Some(CheckObstacle::MissingList)
        } else if !self.valid_days.is_empty() && !day.is_some_and(is_valid) {
            Some(CheckObstacle::OtherTime)
        } else {
            None
        }
    }

    /// Compares the networks with everything that a logged address can stand for.
    pub(crate) fn locate(&self, address: IpAddr) -> AddressMatch {
        let possible = anonymised_network(address).unwrap_or(address.into());
        let after = self.networks.partition_point(|network| network.network() <= address);
        let around = self.networks[..after].last().filter(|network| network.contains(&address));
        match around {
            Some(network) if network.contains(&possible) => AddressMatch::Inside,
            Some(_) => AddressMatch::InsideIfWhole,
            None if self.networks.get(after).is_some_and(|next| possible.contains(next)) => {
                AddressMatch::OutsideIfWhole
            }
            None => AddressMatch::Outside,
        }
    }
}

/// Returns the network that an address stands for if it is anonymised, or `None` if it ends in no zero byte and so is
/// whole.
///
/// Zeros count four bits at a time. That covers the usual cuts (/24, /20 and /16, and /64, /48 or /32 in IPv6), and
/// seldom takes a zero of the network's own for part of the cut.
pub(crate) fn anonymised_network(address: IpAddr) -> Option<IpNet> {
    let (bits, zeros) = match address {
        IpAddr::V4(address) => (32, address.to_bits().trailing_zeros()),
        IpAddr::V6(address) => (128, address.to_bits().trailing_zeros()),
    };
    if zeros < 8 { None } else { IpNet::new(address, (bits - zeros / 4 * 4) as u8).ok() }
}

/// Returns the first address in a log's client field, which may be a list and may have a port.
pub(crate) fn parse_address(field: &[u8]) -> Option<IpAddr> {
    let first = field.trim_ascii().split(|&byte| byte == b',' || byte == b' ').next()?;
    let text = std::str::from_utf8(first).ok()?;
    let address = (text.trim_matches(['[', ']']).parse().ok())
        .or_else(|| text.parse::<SocketAddr>().ok().map(|socket| socket.ip()))
        .or_else(|| text.rsplit_once(':')?.0.parse().ok())?;
    Some(IpAddr::to_canonical(&address))
}
