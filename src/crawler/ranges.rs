//! The published addresses of crawlers, which tell real crawlers from impostors.

use std::collections::BTreeMap;
use std::io::Read;
use std::net::{IpAddr, SocketAddr};
use std::path::Path;

use ipnet::IpNet;
use serde_json::Value;

use super::Catalogue;
use crate::base::error::{Error, Result};
use crate::base::text_file;

/// For some crawlers, the addresses that their real requests come from.
#[derive(Clone, Debug, Default)]
pub struct AddressRanges(BTreeMap<String, Addresses>);

/// Sorted networks that do not overlap.
#[derive(Clone, Debug, Default)]
pub(crate) struct Addresses(Vec<IpNet>);

impl AddressRanges {
    /// Adds a file's list for the crawler called `name`, or else for every crawler of that operator.
    ///
    /// The list is JSON as Google publishes it, or one address or network a line.
    pub fn read(&mut self, name: &str, path: impl AsRef<Path>, catalogue: &Catalogue) -> Result<()> {
        let crawlers = crawlers_called(name, catalogue)?;
        let path = path.as_ref();
        self.read_list(crawlers, &path.display().to_string(), text_file::open(path)?)
    }

    /// Adds a list from a stream, as [`Self::read`] does. `list_name` is used in errors.
    pub fn read_from(&mut self, name: &str, list_name: &str, list: impl Read, catalogue: &Catalogue) -> Result<()> {
        self.read_list(crawlers_called(name, catalogue)?, list_name, list)
    }

    fn read_list(&mut self, crawlers: Vec<&str>, list_name: &str, list: impl Read) -> Result<()> {
        let text = text_file::read(list_name, list)?;
        self.add(crawlers, &text).map_err(|cause| Error::input(list_name, cause))
    }

    /// Returns whether no crawler has addresses.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn add<'n>(&mut self, crawlers: impl IntoIterator<Item = &'n str>, list: &str) -> Result<(), String> {
        let networks = parse_list(list)?;
        for name in crawlers {
            let addresses = self.0.entry(name.into()).or_default();
            addresses.0.extend(&networks);
            addresses.0 = IpNet::aggregate(&addresses.0);
            addresses.0.sort_by_key(IpNet::network);
        }
        Ok(())
    }

    pub(crate) fn of(&self, crawler: &str) -> Option<&Addresses> {
        self.0.get(crawler)
    }
}

impl Addresses {
    pub(crate) fn contains(&self, address: IpAddr) -> bool {
        let after = self.0.partition_point(|network| network.network() <= address);
        after > 0 && self.0[after - 1].contains(&address)
    }
}

/// Returns the crawler of this name, or else every crawler of the operator of this name.
fn crawlers_called<'c>(name: &str, catalogue: &'c Catalogue) -> Result<Vec<&'c str>> {
    if let Some(crawler) = catalogue.get(name) {
        return Ok(vec![&crawler.name]);
    }
    let is_named = |operator: &String| operator.eq_ignore_ascii_case(name);
    let operated = catalogue.crawlers().iter().filter(|crawler| crawler.operator.as_ref().is_some_and(is_named));
    let names: Vec<&str> = operated.map(|crawler| crawler.name.as_str()).collect();
    if names.is_empty() {
        return Err(Error::options(format!("{name} is no crawler or operator; `robolog crawlers` lists them")));
    }
    Ok(names)
}

fn parse_list(text: &str) -> Result<Vec<IpNet>, String> {
    let network = |item: &str| {
        let parsed = item.parse::<IpNet>().ok().or_else(|| item.parse::<IpAddr>().ok().map(IpNet::from));
        parsed.ok_or_else(|| format!("`{}` is not an address or a network", crate::base::wording::shorten(item, 60)))
    };
    let networks: Vec<IpNet> = if text.trim_start().starts_with('{') {
        let list: Value = serde_json::from_str(text).map_err(|cause| format!("it is not valid JSON: {cause}"))?;
        let prefixes = list["prefixes"].as_array().into_iter().flatten();
        let items =
            prefixes.flat_map(|prefix| [&prefix["ipv4Prefix"], &prefix["ipv6Prefix"]]).filter_map(Value::as_str);
        items.map(|item| network(item.trim())).collect::<Result<_, _>>()?
    } else {
        let items = text.split(['\n', '\r']).filter_map(|line| line.split('#').next()).map(str::trim);
        items.filter(|item| !item.is_empty()).map(network).collect::<Result<_, _>>()?
    };
    if networks.is_empty() {
        return Err(
            r#"it holds no addresses; expected {"prefixes": [{"ipv4Prefix": "…"}]} or one network a line"#.into()
        );
    }
    Ok(networks)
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
