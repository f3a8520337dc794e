//! `robolog ui`: a server on this machine, whose one page judges a draft as it is typed.
//!
//! The work is the library's [`Workbench`]. This adds HTTP, threads, room for uploads, fetching and saving.

mod draft_file;
mod guard;
mod routes;
mod upload;

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use draft_file::DraftFile;
use guard::Guard;
use robolog::workbench::{DRAFT_NAME, GivenFile, Workbench};
use robolog::{HostFile, Robots};
use upload::Room;

use super::files::{self, Refusal, split_host};
use super::hints::WeightFlag;
use super::reading::{self, Reading};
use super::request::{NamedFiles, Setup};
use super::{ExitStatus, terminal};

/// Work in the browser: see where the crawl goes, change the file, check the change, and follow it up
#[derive(clap::Args)]
#[command(
    mut_arg("inputs", |inputs| {
        inputs.required(false).help("Logs, URL exports, sitemaps or snapshots to start with: files, archives, folders or wildcards")
    }),
    after_help = "\
Examples:
  robolog ui
  robolog ui logs/ --baseline https://shop.example --robots new.txt
  robolog ui access.log.gz --protect sitemap.xml --port 8900 --no-open"
)]
pub struct UiArguments {
    /// The draft, and the one file that the page can save to. It need not exist yet
    #[arg(long, value_name = "FILE")]
    robots: Option<PathBuf>,
    /// The file that is live today: a file or an http(s) address
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// An export or a sitemap of URLs that must stay crawlable
    #[arg(long, value_name = "FILE")]
    protect: Vec<PathBuf>,
    /// For logs, report only this crawler. For input with no user agents, judge it as this [default: Googlebot]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,

    /// The port on 127.0.0.1; 0 is any that is free
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Server")]
    port: u16,
    /// Print the address, and open no browser
    #[arg(long, help_heading = "Server")]
    no_open: bool,
    /// The most that the files given to the page may take together, in the temporary folder
    #[arg(long, value_name = "SIZE", default_value = "20GiB", value_parser = reading::size, help_heading = "Server")]
    max_upload: usize,

    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    weight: WeightFlag,
}

/// All that the routes share.
struct Server {
    workbench: Workbench,
    timeout: Duration,
    room: Arc<Room>,
    file: Option<DraftFile>,
}

impl Server {
    /// Starts a thread for each reading that is due.
    fn start_reading(&self) {
        for task in self.workbench.take_readings() {
            std::thread::spawn(|| task.run());
        }
    }
}

pub fn run(arguments: &UiArguments) -> Result<ExitStatus> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, arguments.port))
        .with_context(|| format!("port {} cannot be used; leave out --port to take a free one", arguments.port))?;
    let server = arguments.server()?;
    let guard = Guard::new(listener.local_addr()?)?;
    let address = guard.address();
    terminal::print(|out, _| writeln!(out, "{address}"))?;
    terminal::remark("The workbench is at that address. Keep this window open while you work, and end with Ctrl-C");
    if !arguments.no_open && open::that_detached(guard.ticket_address()).is_err() {
        terminal::warn("no browser could be opened; paste the address into one");
    }

    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        axum::serve(tokio::net::TcpListener::from_std(listener)?, routes::router(server, guard)).await
    })?;
    Ok(ExitStatus::Yes)
}

impl UiArguments {
    fn server(&self) -> Result<Server> {
        let reading = &self.reading;
        let named = NamedFiles { drafts: &[], baselines: self.baseline.as_slice(), protect: &self.protect };
        let Setup { mut request, read_files, fetch_warnings, .. } = Setup::new(reading, &named)?;
        request.agents.extend(self.agent.clone());
        request.weight_kind = self.weight.weight_counts;

        let mut file = None;
        let mut draft_exists = false;
        if let Some((host, place)) = self.robots.as_deref().map(split_host) {
            let (name, content) = if place == Path::new("-") {
                bail!("--robots names the file to save to, so it cannot be standard input");
            } else if files::address(place.as_os_str()).is_some() {
                (DRAFT_NAME, Some(reading.network.robots(place, Refusal::Error)?))
            } else {
                let file = file.insert(DraftFile::new(place, read_files)?);
                file.check_is_no_input().unwrap_or_else(|why| terminal::warn(&why.to_string()));
                (file.name(), file.read()?)
            };
            draft_exists = content.is_some();
            let robots = Robots::parse(name, content.as_ref().map_or(b"", Robots::bytes));
            request.drafts.push(HostFile { host: host.map(String::from), robots });
        }

        let room = Room::new(self.max_upload as u64, &request.reading.temp_dir);
        let workbench = Workbench::new(request, draft_exists, &fetch_warnings)?;
        workbench.add_files(on_disk(&reading.inputs)?, on_disk(&self.protect)?);
        let server = Server { workbench, timeout: reading.network.timeout, room, file };
        server.start_reading();
        Ok(server)
    }
}

fn on_disk(places: &[PathBuf]) -> Result<Vec<GivenFile>> {
    files::expand(places)?.into_iter().map(|path| Ok(GivenFile::on_disk(path)?)).collect()
}
