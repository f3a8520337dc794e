//! Chooses the proxy for a request from the environment, as curl does.
//!
//! ureq's own choice ignores the request's scheme. Both it and hyper-util's prefer upper case, and read `HTTP_PROXY`.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::Proxy;
use ureq::http::Uri;

/// The port of a proxy whose address has none, unless it is an HTTPS proxy.
const USUAL_PORT: u16 = 1080;
const HTTPS_PORT: u16 = 443;

/// A variable of the environment that is set and not empty.
pub(super) struct ProxyVariable {
    pub name: &'static str,
    /// The value may hold a password, so it is never shown.
    value: String,
}

impl ProxyVariable {
    /// Returns the variable that names the proxy for an address, or `None` if the address is reached directly.
    pub(super) fn for_address(address: &Uri) -> Option<Self> {
        let names: &[&str] = match address.scheme_str()? {
            "https" => &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
            // `HTTP_PROXY` is left out, as a web server sets it from a visitor's `Proxy` header.
            "http" => &["http_proxy", "all_proxy", "ALL_PROXY"],
            _ => return None,
        };
        let host = address.host()?;
        let is_direct = Self::first_of(&["no_proxy", "NO_PROXY"]).is_some_and(|list| is_exempt(host, &list.value));
        if is_direct { None } else { Self::first_of(names) }
    }

    fn first_of(names: &[&'static str]) -> Option<Self> {
        names.iter().find_map(|&name| {
            let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
            Some(Self { name, value: value.to_string_lossy().into_owned() })
        })
    }

    /// Returns the proxy, or `None` if the value is not `[scheme://][user:password@]host[:port]`.
    pub(super) fn proxy(&self) -> Option<Proxy> {
        let (scheme, rest) = self.value.split_once("://").unwrap_or(("http", &self.value));
        let scheme = if scheme.eq_ignore_ascii_case("socks") { "socks4" } else { scheme };
        let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        // An `@` in the path belongs to a login that was cut short, whose start must not be taken for a host.
        if path.contains('@') {
            return None;
        }
        let after_host = authority.rsplit(['@', ']']).next()?;
        let authority = match after_host.split_once(':') {
            Some((_, port)) => port.parse::<u16>().ok().map(|_| authority.to_string())?,
            None if scheme.eq_ignore_ascii_case("https") => format!("{authority}:{HTTPS_PORT}"),
            None => format!("{authority}:{USUAL_PORT}"),
        };
        Proxy::new(&format!("{scheme}://{authority}")).ok().filter(|proxy| !proxy.host().is_empty())
    }
}

/// Returns whether the value of `no_proxy` covers a host. No name is looked up to compare it with an address.
fn is_exempt(host: &str, list: &str) -> bool {
    if list == "*" {
        return true;
    }
    let mut entries = list.split([',', ' ', '\t']);
    if let Ok(address) = host.trim_matches(['[', ']']).parse::<IpAddr>() {
        return entries.any(|entry| {
            entry.parse() == Ok(address) || entry.parse::<IpNet>().is_ok_and(|network| network.contains(&address))
        });
    }
    let with_one_dot = |name: &str| {
        let name = name.strip_suffix('.').unwrap_or(name);
        format!(".{}", name.strip_prefix('.').unwrap_or(name).to_ascii_lowercase())
    };
    let host = with_one_dot(host);
    entries.any(|entry| host.ends_with(&with_one_dot(entry)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_covers_domains_with_their_subdomains_and_addresses_by_network() {
        for (host, list, expected) in [
            ("shop.example", "shop.example", true),
            ("shop.example", ".shop.example", true),
            ("www.Shop.example.", "other.example , SHOP.example", true),
            ("www.shop.example", "other.example .shop.example.,", true),
            ("teashop.example", "shop.example,,.", false),
            ("shop.example", "www.shop.example", false),
            ("shop.example", "*", true),
            ("www.shop.example", "other.example,*,*.shop.example", false),
            ("shop.example", "shop.example:80", false),
            ("192.0.2.7", "192.0.2.7", true),
            ("192.0.2.7", "192.0.2.9/24", true),
            ("192.0.2.7", "2.7,192.0.3.0/24,192.0.2.0/33,::/0", false),
            ("[2001:db8::7]", "2001:DB8:0::7", true),
            ("[2001:db8::7]", "2001:db8::/33", true),
            ("localhost", "127.0.0.1", false),
        ] {
            assert_eq!(is_exempt(host, list), expected, "{host} in {list}");
        }
    }

    #[test]
    fn a_proxy_needs_only_its_host() {
        for (value, expected) in [
            ("proxy.example", Some("HTTP proxy.example 1080")),
            ("ci:a%2Fb@proxy.example:3128/", Some("HTTP proxy.example 3128")),
            ("HTTPS://ci:pass@proxy.example/", Some("HTTPS proxy.example 443")),
            ("socks://[2001:db8::7]", Some("SOCKS4 [2001:db8::7] 1080")),
            ("socks5h://[2001:db8::7]:9050", Some("SOCKS5h [2001:db8::7] 9050")),
            ("http://ci:12/34@proxy.example", None),
            ("proxy.example:70000", None),
            ("ftp://proxy.example", None),
            ("http://", None),
        ] {
            let proxy = ProxyVariable { name: "all_proxy", value: value.into() }.proxy();
            let found = proxy.map(|proxy| format!("{} {} {}", proxy.protocol(), proxy.host(), proxy.port()));
            assert_eq!(found.as_deref(), expected, "{value}");
        }
    }
}
