//! `robolog ui`: a server on this machine, whose one page judges a draft as it is typed.
//!
//! The `session` holds what the user has given, and a `job` reads it. The draft belongs to the page, which sends its
//! whole text with each question; `judge` answers with parts of the page, which the library renders.

mod assets;
mod download;
mod draft_file;
mod editor;
mod given;
mod guard;
mod job;
mod judge;
mod routes;
mod session;
mod settings;
mod state;
mod upload;

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use draft_file::DraftFile;
use given::Given;
use guard::Guard;
use robolog::{Catalogue, Dates, Inputs};
use session::{Role, Session};
use upload::Room;

use super::files::{self, Refusal, split_host};
use super::reading::{self, Reading};
use super::{Answer, terminal};

/// Work in the browser: drop logs on a page, edit the draft, and see the figures follow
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
pub struct Arguments {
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
}

/// All that the requests share.
struct Workbench {
    catalogue: Arc<Catalogue>,
    timeout: Duration,
    room: Arc<Room>,
    file: Option<DraftFile>,
    session: Mutex<Session>,
    latest: judge::Latest,
}

impl Workbench {
    fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn run(arguments: &Arguments) -> Result<Answer> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, arguments.port))
        .with_context(|| format!("port {} cannot be used; leave out --port to take a free one", arguments.port))?;
    let workbench = arguments.workbench()?;
    let guard = Guard::new(listener.local_addr()?)?;
    let address = guard.address();
    terminal::print(|out, _| writeln!(out, "{address}"))?;
    terminal::remark("The workbench is at that address. Keep this window open while you work, and end with Ctrl-C");
    if !arguments.no_open && open::that_detached(&address).is_err() {
        terminal::warn("no browser could be opened; paste the address into one");
    }

    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        axum::serve(tokio::net::TcpListener::from_std(listener)?, routes::router(workbench, guard)).await
    })?;
    Ok(Answer::Yes)
}

impl Arguments {
    fn workbench(&self) -> Result<Workbench> {
        let reading = &self.reading;
        let (draft_host, draft) = self.robots.as_deref().map(split_host).unzip();
        let (live_host, live) = self.baseline.as_deref().map(split_host).unzip();
        if draft == Some(Path::new("-")) {
            bail!("--robots names the file to save to, so it cannot be standard input");
        }
        let inputs = reading.start()?;
        let catalogue = Arc::new(reading.catalogue.load()?);
        let mut options = reading.options(&catalogue)?;
        options.host = options.host.or(draft_host.flatten().or(live_host.flatten()).map(String::from));
        options.dates = Dates::OfBots;
        let room = Room::new(self.max_upload as u64, &options.temp_dir);

        let mut session = Session::new(Arc::clone(&catalogue), options, self.agent.clone());
        if let Some(address) = live.and_then(|place| files::address(place.as_os_str())) {
            let fetched = files::fetch(address, reading.network.timeout, Refusal::Error)?;
            fetched.warnings.iter().for_each(|warning| terminal::warn(&warning.to_string()));
            session.set_live(&fetched.robots, fetched.warnings.iter().map(ToString::to_string).collect());
        } else if let Some(place) = live {
            session.set_live(&reading.network.robots(place, Refusal::Error)?, Vec::new());
        }
        let read_files = reading.files(&inputs).with(live).with_inputs(&Inputs::find(files::expand(&self.protect)?)?);
        let on_disk = draft.filter(|place| files::address(place.as_os_str()).is_none());
        let file = on_disk.map(|path| DraftFile::new(path, read_files)).transpose()?;
        match (&file, draft) {
            (Some(file), _) => {
                session.draft_starts_as(file.name(), file.read()?)?;
                file.check_is_no_input().unwrap_or_else(|why| terminal::warn(&why.to_string()));
            }
            (None, Some(address)) => {
                session.draft_starts_as(session::DRAFT_NAME, Some(reading.network.robots(address, Refusal::Error)?))?;
            }
            (None, None) => {}
        }
        for (role, places) in [(Role::Traffic, &reading.inputs), (Role::Protect, &self.protect)] {
            let given = files::expand(places)?.into_iter().map(Given::on_disk).collect::<Result<_>>()?;
            session.add(role, given);
        }
        Ok(Workbench {
            catalogue,
            timeout: reading.network.timeout,
            room,
            file,
            session: Mutex::new(session),
            latest: judge::Latest::default(),
        })
    }
}
