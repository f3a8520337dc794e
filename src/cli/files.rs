//! The files that a command names: wildcards, robots.txt files and the catalogue.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use robolog::{Catalogue, Fetched, Robots, Warning};

use super::terminal;

#[derive(clap::Args)]
pub struct CatalogueFile {
    /// A TOML file of crawlers, to add to the catalogue or to replace its entries
    #[arg(long, value_name = "FILE")]
    pub crawlers: Option<PathBuf>,
}

impl CatalogueFile {
    pub fn load(&self) -> Result<Catalogue> {
        let mut catalogue = Catalogue::builtin();
        self.crawlers.iter().try_for_each(|path| catalogue.extend(path))?;
        Ok(catalogue)
    }
}

#[derive(clap::Args)]
pub struct Network {
    /// How long to wait for each download, in seconds
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = seconds)]
    pub timeout: Duration,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds, up to a day")
}

/// What a firewall's answer, such as 403, counts as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    /// It means that there are no restrictions, as it does for Google.
    NoRestrictions,
    /// It is an error. Where files are compared, a firewall that turns robolog away must not pass for an empty file.
    Error,
}

/// Returns an argument as text, if it is an http(s) address.
pub fn address(place: &OsStr) -> Option<&str> {
    place.to_str().filter(|text| {
        text.split_once("://")
            .is_some_and(|(scheme, _)| ["http", "https"].iter().any(|known| scheme.eq_ignore_ascii_case(known)))
    })
}

/// Splits `HOST=FILE`. A path or an address that merely holds a `=` stays whole.
pub fn split_host(argument: &Path) -> (Option<&str>, &Path) {
    let is_host = |host: &str| {
        !host.is_empty() && !host.split("://").last().unwrap_or(host).trim_end_matches('/').contains(['/', '\\', '?'])
    };
    let is_in_password = |host: &str, rest: &str| {
        host.split_once("://").is_some_and(|(_, start)| start.contains(':'))
            && rest.contains('@')
            && address(rest.as_ref()).is_none()
    };
    match argument.to_str().and_then(|text| text.split_once('=')) {
        Some((host, file)) if is_host(host) && !is_in_password(host, file) && !argument.exists() => {
            (Some(host), Path::new(file))
        }
        _ => (None, argument),
    }
}

impl Network {
    /// Reads a robots.txt from a file, from `-`, or from an http(s) address, and prints any warnings.
    pub fn robots(&self, place: &Path, refusal: Refusal) -> Result<Robots> {
        Ok(self.robots_with_warnings(place, refusal)?.0)
    }

    pub fn robots_with_warnings(&self, place: &Path, refusal: Refusal) -> Result<(Robots, Vec<Warning>)> {
        if place == Path::new("-") {
            return Ok((Robots::read_from("standard input", std::io::stdin())?, Vec::new()));
        }
        let Some(address) = address(place.as_os_str()) else { return Ok((Robots::read(place)?, Vec::new())) };
        let fetched = fetch(address, self.timeout, refusal)?;
        terminal::warn_all(&fetched.warnings);
        Ok((fetched.robots, fetched.warnings))
    }
}

pub fn fetch(address: &str, timeout: Duration, refusal: Refusal) -> Result<Fetched> {
    let fetched = robolog::fetch_robots(address, timeout)?;
    if let Some(status) = fetched.status
        && fetched.refused
        && refusal == Refusal::Error
    {
        bail!(
            "{}: the site answers {status}. Crawlers would read that as no restrictions, but a firewall may \
             be turning only robolog away; save the file from a browser and give that file",
            fetched.robots.name()
        );
    }
    Ok(fetched)
}

/// Replaces each name that holds wildcards with the files that it matches, as shells on Windows do not.
///
/// Only lists of files go through here: a `*` or `?` in a URL or a rule must stay what it is.
pub fn expand<P: AsRef<Path>>(places: impl IntoIterator<Item = P>) -> Result<Vec<PathBuf>> {
    let options =
        glob::MatchOptions { case_sensitive: cfg!(unix), require_literal_leading_dot: true, ..Default::default() };
    let mut paths = Vec::new();
    for place in places {
        let place = place.as_ref();
        let is_pattern = |text: &&str| text.contains(['*', '?', '[']) && address(text.as_ref()).is_none();
        let Some(pattern) = place.to_str().filter(is_pattern).filter(|_| !place.exists()) else {
            paths.push(place.into());
            continue;
        };
        let matches = glob::glob_with(pattern, options).with_context(|| format!("{pattern}: there is no such file"))?;
        let mut matches = matches.collect::<Result<Vec<_>, _>>()?;
        if matches.is_empty() {
            bail!("{pattern}: no file has this name or matches it");
        }
        paths.append(&mut matches);
    }
    Ok(paths)
}

/// Refuses to read standard input twice, as the second reader would find it empty.
pub fn check_standard_input<'p>(places: impl IntoIterator<Item = &'p Path>) -> Result<()> {
    if places.into_iter().filter(|place| *place == Path::new("-")).count() > 1 {
        bail!("standard input can be read only once, and `-` is given twice");
    }
    Ok(())
}
