//! The flags that `replay`, `suggest`, `followup`, `snapshot` and `ui` share: what to read, and how.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use robolog::{Catalogue, Day, Inputs, ReadOptions, Traffic};

use super::files::{self, CatalogueFile, Network};
use super::hints::{HintFlags, pair};
use super::read_files::ReadFiles;
use super::terminal;

/// More threads than this only cost memory.
const THREAD_LIMIT: usize = 512;

#[derive(clap::Args)]
pub struct Reading {
    /// Logs, URL exports, sitemaps or snapshots: files, archives, folders, wildcards, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,

    /// Only this host's requests. For a log with no hosts, whose log it is
    #[arg(long, help_heading = "Input")]
    host: Option<String>,
    /// Only requests from this UTC day on, such as 2026-11-01
    #[arg(long, value_name = "DATE", help_heading = "Input")]
    since: Option<Day>,
    /// Only requests up to and including this UTC day
    #[arg(long, value_name = "DATE", help_heading = "Input")]
    until: Option<Day>,
    #[command(flatten)]
    hints: HintFlags,
    /// A parameter of the site's own that, like utm_*, comes off a visit's URL before it is judged
    #[arg(long, value_name = "NAME", value_parser = parameter_name, value_delimiter = ',', help_heading = "Input")]
    tracking_parameter: Vec<String>,

    /// The published addresses of a crawler or an operator; requests from elsewhere are set aside as spoofed
    #[arg(long, value_name = "NAME=FILE", value_parser = pair, help_heading = "Verification")]
    ip_ranges: Vec<(String, String)>,
    /// Download the address lists that the catalogue names, and check crawlers against them
    #[arg(long, help_heading = "Verification")]
    verify: bool,
    /// Which address to check
    #[arg(long, value_name = "WHICH", default_value = "peer", help_heading = "Verification")]
    client_ip: ClientIp,

    /// [default: every core]
    #[arg(long, value_name = "N", help_heading = "Resources")]
    threads: Option<NonZeroUsize>,
    /// The memory for the traffic table, such as 512MiB; beyond it the table spills to disk
    #[arg(long, value_name = "SIZE", default_value = "1GiB", value_parser = size, help_heading = "Resources")]
    memory: usize,
    /// Where to spill [default: the system's temporary folder]
    #[arg(long, value_name = "DIR", help_heading = "Resources")]
    temp_dir: Option<PathBuf>,

    #[command(flatten, next_help_heading = "Other")]
    pub catalogue: CatalogueFile,
    #[command(flatten)]
    pub network: Network,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum ClientIp {
    /// The address that connected
    Peer,
    /// The first in X-Forwarded-For, for a log from behind a proxy
    Forwarded,
}

/// Parses a parameter's name, which may be typed as it stands in a URL: `?ref=`.
fn parameter_name(text: &str) -> Result<String, &'static str> {
    let name = text.trim().trim_start_matches(['?', '&']).trim_end_matches('=');
    if name.is_empty() || name.contains(['?', '&', '=', '*']) {
        return Err("expected the whole name of one parameter, such as ref");
    }
    Ok(name.into())
}

pub fn size(text: &str) -> Result<usize, &'static str> {
    let lower = text.to_ascii_lowercase();
    let (number, unit) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(lower.len()));
    let power =
        ["", "k", "m", "g", "t"].iter().position(|known| *known == unit.trim_end_matches('b').trim_end_matches('i'));
    let bytes = power
        .zip(number.trim().parse::<f64>().ok())
        .map(|(power, number)| (number * 1024f64.powi(power as i32)) as usize);
    bytes.filter(|bytes| *bytes >= 1 << 20).ok_or("expected a size of at least 1MiB, with its unit: 512MiB, 2GiB")
}

impl Reading {
    /// Starts the thread pool, and finds the files.
    pub fn start(&self) -> Result<Inputs> {
        let threads = self.threads.map_or(0, |threads| threads.get().min(THREAD_LIMIT));
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().context("the threads cannot be started")?;
        Ok(Inputs::find(files::expand(&self.inputs)?)?)
    }

    /// Returns every file that these flags read, which no output may replace.
    pub fn files(&self, inputs: &Inputs) -> ReadFiles {
        let lists = self.ip_ranges.iter().map(|(_, file)| file.into()).chain(self.catalogue.crawlers.clone());
        ReadFiles::default().with::<PathBuf>(lists).with_inputs(inputs)
    }

    pub fn options(&self, catalogue: &Catalogue) -> Result<ReadOptions> {
        let mut options = ReadOptions::default();
        options.host = self.host.clone();
        options.since = self.since;
        options.until = self.until;
        options.forwarded = self.client_ip == ClientIp::Forwarded;
        options.memory = self.memory;
        options.tracking_parameters.clone_from(&self.tracking_parameter);
        options.check()?;
        if let Some(folder) = &self.temp_dir {
            tempfile::tempfile_in(folder).with_context(|| format!("--temp-dir {}", folder.display()))?;
            options.temp_dir.clone_from(folder);
        }
        options.hints = self.hints.hints()?;
        self.ip_ranges.iter().try_for_each(|(name, file)| options.ranges.read(name, file, catalogue))?;
        if self.verify {
            terminal::warn_all(&robolog::fetch_ranges(catalogue, &mut options.ranges, self.network.timeout)?);
        }
        Ok(options)
    }
}

/// Reads the traffic behind a progress bar, and passes on its warnings.
pub fn read(inputs: &Inputs, catalogue: &Catalogue, mut options: ReadOptions) -> Result<Traffic> {
    let start = Instant::now();
    let bar = terminal::progress(inputs.total_bytes());
    let ticker = bar.clone();
    options.progress = Some(Arc::new(move |bytes| ticker.inc(bytes)));
    let traffic = Traffic::read(inputs, catalogue, &options);
    bar.finish_and_clear();
    let traffic = traffic?;
    if start.elapsed().as_secs() >= 1 {
        terminal::remark(&format!(
            "Read {} in {:.1} s",
            indicatif::DecimalBytes(bar.position()),
            start.elapsed().as_secs_f64()
        ));
    }
    terminal::warn_all(traffic.warnings());
    Ok(traffic)
}
