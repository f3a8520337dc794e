//! Starts the library's one request from the files and flags that all commands share. Each command adds its own settings.

use std::path::PathBuf;

use anyhow::Result;
use robolog::{HostFile, Inputs, Job, Protected, Request, Traffic, Warning};

use super::files::{self, Refusal, split_host};
use super::read_files::ReadFiles;
use super::reading::{self, Reading};
use super::terminal;

/// The arguments of `--robots`, `--baseline` and `--protect`.
#[derive(Default)]
pub struct NamedFiles<'a> {
    pub drafts: &'a [PathBuf],
    pub baselines: &'a [PathBuf],
    pub protect: &'a [PathBuf],
}

/// A request whose robots.txt files have been read, and whose traffic and protected URLs have only been found.
pub struct Setup {
    pub request: Request,
    pub inputs: Inputs,
    /// Every file that the run reads, which no output may replace.
    pub read_files: ReadFiles,
    /// The warnings from fetching robots.txt files, which have been printed.
    pub fetch_warnings: Vec<Warning>,
    protected: Option<Inputs>,
}

impl Setup {
    pub fn new(reading: &Reading, named: &NamedFiles) -> Result<Self> {
        let robots_files = || named.drafts.iter().chain(named.baselines).map(|argument| split_host(argument).1);
        files::check_standard_input(
            robots_files().chain(reading.inputs.iter().chain(named.protect).map(PathBuf::as_path)),
        )?;
        let inputs = reading.start()?;
        let protected = Inputs::find(files::expand(named.protect)?)?;

        let mut request = Request::new(reading.catalogue.load()?);
        let mut fetch_warnings = Vec::new();
        let mut load = |argument: &PathBuf| {
            let (host, place) = split_host(argument);
            let (robots, warnings) = reading.network.robots_with_warnings(place, Refusal::Error)?;
            fetch_warnings.extend(warnings);
            Ok(HostFile { host: host.map(String::from), robots })
        };
        request.drafts = named.drafts.iter().map(&mut load).collect::<Result<_>>()?;
        request.baselines = named.baselines.iter().map(&mut load).collect::<Result<_>>()?;
        request.reading = reading.options(&request.catalogue)?;

        let read_files = reading.files(&inputs).with(robots_files()).with_inputs(&protected);
        Ok(Self {
            request,
            inputs,
            read_files,
            fetch_warnings,
            protected: (!named.protect.is_empty()).then_some(protected),
        })
    }

    /// Reads the protected URLs into the request, and the traffic as a job needs it. It prints their warnings.
    pub fn read_for(&mut self, job: &impl Job) -> Result<Traffic> {
        let request = &mut self.request;
        if let Some(inputs) = &self.protected {
            request.protected = Protected::read(inputs, &request.reading)?;
            terminal::warn_all(request.protected.warnings());
        }
        reading::read(&self.inputs, &request.catalogue, request.read_options(job.needs(request)))
    }
}
