//! Fetches a site's robots.txt, and crawlers' published addresses. No other code uses the network.

mod client;
mod failure;
mod proxy;
mod redirect;

use std::time::Duration;

use client::{HttpAnswer, HttpClient, REDIRECT_LIMIT};
use failure::FetchError;

use crate::base::day::Day;
use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::base::setting::Setting;
use crate::base::sort::CollectSorted;
use crate::base::sorted::SortedMap;
use crate::crawler::{AddressList, AddressRanges, Catalogue, Crawler, CrawlerRanges};
use crate::read::warning::Warning;
use crate::rules::robots::Robots;
use crate::url;

/// What firewalls answer: a challenge comes as 202 or 405, and a demand for payment as 402.
const REFUSALS: [u16; 6] = [202, 401, 402, 403, 405, 406];
const WHAT_CRAWLERS_DO: &str = "A crawler that gets the same stops crawling for 12 hours, then uses its last copy \
    of the file for up to 30 days";
const WAYS_OUT: &str = "Try again, or save the file from a browser and give that file";

/// A site's robots.txt as Google would take it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fetched {
    /// The file, which is empty if the site has none.
    pub robots: Robots,
    /// Whether the site answered as firewalls do: 202, 401, 402, 403, 405 or 406. Google reads that as "no
    /// restrictions", but it may be that only robolog is turned away.
    pub refused: bool,
    /// The HTTP status, unless there were too many redirects.
    pub status: Option<u16>,
    /// What a user should know about how the answer was read.
    pub warnings: Vec<Warning>,
}

/// Fetches `/robots.txt` from a site, or the address as given if it has a path.
///
/// More than five redirects, or a 4xx other than 429, give an empty file with a warning. A 429, a 5xx or no answer
/// within `timeout` is an error. Proxy variables work as curl's do. The system's certificate authorities and
/// `SSL_CERT_FILE` are honoured. A user and a password in the address are sent, and are in no name, warning or error.
pub fn fetch_robots(address: &str, timeout: Duration) -> Result<Fetched> {
    let mut warnings = Vec::new();
    let (public, login) = without_login(address);
    let public = public.split('#').next().unwrap_or_default();
    let name = match url::split(public.as_bytes()).1 {
        b"" | b"/" => format!("{}/robots.txt", public.trim_end_matches('/')),
        b"/robots.txt" => public.to_string(),
        _ => {
            warnings.push(Warning::new(format!("{public} is fetched as given, but crawlers read only /robots.txt")));
            public.to_string()
        }
    };
    let fail = |cause: String| Err(Error::input(&name, cause));
    if login.contains(['/', '?', '#']) {
        return fail("its password has a /, ? or #; write those as %2F, %3F and %23".into());
    }
    let answer = HttpClient::new(timeout).get(&name.replacen("://", &format!("://{login}"), 1));
    let status = answer.as_ref().ok().map(|answer| answer.status);
    let mut no_file = |cause: String| {
        warnings.push(Warning::new(format!("{name} {cause}, which crawlers read as no restrictions")));
        Vec::new()
    };
    let body = match answer {
        Ok(HttpAnswer { status: 200..300, body, .. }) => body,
        Ok(HttpAnswer { status: status @ 300..500, .. }) if status != 429 => no_file(format!("answers {status}")),
        Err(FetchError::TooManyRedirects) => no_file(format!("redirects more than {REDIRECT_LIMIT} times")),
        Ok(HttpAnswer { status, proxy_variable: Some(variable), .. }) => {
            return fail(format!("it answers {status}, or the proxy in {variable} does. {WAYS_OUT}"));
        }
        Ok(HttpAnswer { status, .. }) => return fail(format!("it answers {status}. {WHAT_CRAWLERS_DO}. {WAYS_OUT}")),
        Err(failure @ FetchError::NoAnswer(_)) => {
            return fail(format!("{}. {WHAT_CRAWLERS_DO}. {WAYS_OUT}", explain(&failure, login)));
        }
        Err(failure) => return fail(explain(&failure, login)),
    };
    let refused = status.is_some_and(|status| REFUSALS.contains(&status));
    Ok(Fetched { robots: Robots::parse(name, &body), refused, status, warnings })
}

/// Splits an address into what may be shown, and its `user:password@`.
fn without_login(address: &str) -> (String, &str) {
    let Some((scheme, rest)) = address.split_once("://") else { return (address.into(), "") };
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    // A `/`, `?` or `#` in a password cuts the authority short, which leaves it with a port that is no number.
    let is_cut = !authority.contains(['@', '['])
        && authority.split_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err());
    let length = if is_cut { rest } else { authority }.rfind('@').map_or(0, |at| at + 1);
    (format!("{scheme}://{}", &rest[length..]), &rest[..length])
}

/// Words a failure without the login, as an error can quote the address.
fn explain(failure: &FetchError, login: &str) -> String {
    failure.to_string().replace(login, "")
}

/// Downloads the address lists that the catalogue names into `ranges`, and returns a warning for each that failed.
///
/// A crawler is checked only if all of its lists arrived, since part of a list would make impostors of real requests.
/// It is an error if none did.
pub fn fetch_ranges(catalogue: &Catalogue, ranges: &mut AddressRanges, timeout: Duration) -> Result<Vec<Warning>> {
    let lacks_lists = |crawler: &&Crawler| !ranges.of(&crawler.name).is_some_and(CrawlerRanges::is_complete);
    let wanted: Vec<_> = catalogue.crawlers().iter().filter(lacks_lists).collect();
    let addresses = wanted.iter().flat_map(|crawler| &crawler.ip_ranges).sorted_distinct();
    let client = HttpClient::new(timeout);
    let today = Day::of(jiff::Timestamp::now().as_second());
    let download = |address: &str| {
        let answer = client.get(address).map_err(|failure| explain(&failure, without_login(address).1))?;
        if answer.status != 200 {
            return Err(format!("it answers {}", answer.status));
        }
        let list = AddressList::parse(&url::text(&answer.body))?;
        Ok(if let Some(today) = today { list.downloaded_on(today) } else { list })
    };
    let lists: SortedMap<_, _> = parallel::map(addresses, |address| (address, download(address))).into_iter().collect();
    for crawler in wanted.iter().filter(|crawler| crawler.ip_ranges.iter().all(|address| lists[&address].is_ok())) {
        for list in crawler.ip_ranges.iter().flat_map(|address| &lists[&address]) {
            ranges.add(crawler, list);
        }
    }
    let mut failures =
        lists.iter().filter_map(|(address, list)| Some((without_login(address).0, list.as_ref().err()?))).peekable();
    if let Some((address, cause)) = failures.peek()
        && ranges.is_empty()
    {
        let cause = format!("{cause}. No address list arrived; save the lists and give them as files");
        return Err(Error::input(address, cause).see(&[Setting::Verify]));
    }
    Ok(failures
        .map(|(address, cause)| Warning::new(format!("{address}: {cause}; its crawlers are not verified")))
        .collect())
}
