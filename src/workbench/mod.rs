//! The workbench: one page on which a draft is judged as it is typed.
//!
//! Nothing here knows HTTP or starts a thread. A transport, such as the server of `robolog ui`, serves the [`PAGE`], hands
//! over the user's files, runs each [`ReadingTask`], and passes every other call of the page to [`Workbench::call`].
//!
//! The `session` holds what the user has given. The draft belongs to the page, which sends its whole text with each call,
//! so that no answer depends on the order of calls.

mod editor;
mod files;
mod operations;
mod reading;
mod session;
mod settings;
mod state;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use editor::{DRAFT_LIMIT, DiskFile, version_of};
pub use files::{FileRole, GivenFile, Upload};
use operations::LatestReport;
pub use reading::ReadingTask;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use session::{EntryId, LastDraft, Session};
pub use settings::explain;
use state::{InputState, OpeningState};

use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::project::{HostFile, Request};
use crate::read::warning::Warning;
use crate::render::workbench as parts;
use crate::rules::robots::Robots;

const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";

/// The files of the page, each with its name and its media type. The page itself has the empty name.
pub const PAGE: [(&str, &str, &str); 12] = [
    ("", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("page.css", CSS, parts::STYLE),
    ("workbench.css", CSS, include_str!("page/workbench.css")),
    ("page.js", SCRIPT, parts::SCRIPT),
    ("main.js", SCRIPT, include_str!("page/main.js")),
    ("dom.js", SCRIPT, include_str!("page/dom.js")),
    ("server.js", SCRIPT, include_str!("page/server.js")),
    ("editor.js", SCRIPT, include_str!("page/editor.js")),
    ("figures.js", SCRIPT, include_str!("page/figures.js")),
    ("inputs.js", SCRIPT, include_str!("page/inputs.js")),
    ("downloads.js", SCRIPT, include_str!("page/downloads.js")),
    ("saving.js", SCRIPT, include_str!("page/saving.js")),
];

/// The name of a draft that has no file.
pub const DRAFT_NAME: &str = "draft.txt";

/// One user's work. Any number of threads may call it at once.
pub struct Workbench {
    session: Mutex<Session>,
    latest: LatestReport,
}

/// The page's draft, as it comes with a call.
#[derive(Deserialize)]
pub struct PageDraft {
    text: String,
    /// The [version](version_of) of the file on disk that the draft started from.
    #[serde(default)]
    pub version: String,
}

#[derive(Deserialize)]
struct Removal {
    role: FileRole,
    /// With `None`, every file in that role is removed.
    id: Option<EntryId>,
}

impl Workbench {
    /// Starts from a request with at most one draft and one baseline, and refuses one that a replay would refuse.
    ///
    /// Unless `draft_exists`, the draft only gives its name and its host, and the page starts with the baseline's text.
    /// `live_warnings` are those from fetching the baseline.
    pub fn new(mut request: Request, draft_exists: bool, live_warnings: &[Warning]) -> Result<Self> {
        if request.drafts.len() > 1 || request.baselines.len() > 1 {
            return Err(Error::options("the workbench takes one draft and one baseline"));
        }
        if request.drafts.is_empty() {
            let host = request.baselines.first().and_then(|live| live.host.clone());
            request.drafts.push(HostFile { host, robots: Robots::parse(DRAFT_NAME, b"") });
        }
        request.sites()?;
        Ok(Self {
            session: Mutex::new(Session::new(request, draft_exists, live_warnings)?),
            latest: LatestReport::default(),
        })
    }

    fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Answers a call of the page, whose `arguments` are JSON. The answer is JSON too, or else the file of a download.
    ///
    /// A call about the draft can take as long as a replay, and `cancel` stops it.
    pub fn call(&self, name: &str, arguments: &[u8], cancel: CancelToken) -> Result<Vec<u8>> {
        match name {
            "inputs" => Ok(json(&InputState::new(&self.session()))),
            "remove" => {
                let Removal { role, id } = parse(arguments)?;
                self.session().remove(role, id);
                Ok(json(&()))
            }
            "samples" => self.session().load_samples().map(|()| json(&())),
            "settings" => self.session().change_settings(parse(arguments)?).map(|()| json(&())),
            _ => {
                let draft: PageDraft = parse(arguments)?;
                let case = self.session().case(&draft.text, cancel)?;
                if name == "figures" {
                    self.remember(draft);
                }
                case.answer(name, parse(arguments)?, &self.latest)
            }
        }
    }

    /// Returns what a tab needs once, when it opens. `file` is the one that the draft can be saved to.
    pub fn opening(&self, file: Option<DiskFile>) -> impl Serialize + use<> {
        OpeningState::new(&self.session(), file)
    }

    /// Adds logs, exports or snapshots. Whatever was given before is read again with them.
    pub fn add_traffic(&self, files: Vec<GivenFile>) {
        self.session().add(FileRole::Traffic, files);
    }

    /// Adds lists of the URLs that must stay crawlable.
    pub fn add_protected(&self, files: Vec<GivenFile>) {
        self.session().add(FileRole::Protect, files);
    }

    /// Takes the files that the user has dropped on one of the page's boxes. A robots.txt among logs is the live file.
    pub fn add_uploads(&self, role: FileRole, uploads: Vec<Upload>) -> Result<()> {
        if role == FileRole::Live {
            self.set_live(files::only_robots_txt(uploads)?, &[]);
            return Ok(());
        }
        let (robots_files, others) = files::sort_out_robots_txt(uploads)?;
        let mut session = self.session();
        session.add(role, GivenFile::uploaded(others));
        session.place_robots_files(robots_files)
    }

    /// Replaces the live file. `warnings` are those from fetching it.
    pub fn set_live(&self, robots: Robots, warnings: &[Warning]) {
        self.session().set_live(robots, warnings);
    }

    /// Returns the reading that is due. Run each task after any call that changes the files or the settings.
    pub fn take_readings(&self) -> Vec<ReadingTask> {
        std::mem::take(&mut self.session().due)
    }

    /// Returns the editor's text for the one file that the user has chosen as the draft.
    pub fn open_draft(uploads: Vec<Upload>) -> Result<String> {
        editor::editable(&files::only_robots_txt(uploads)?)
    }

    /// Returns the file that the page's draft stands for, to be saved.
    pub fn file_of(&self, draft: &PageDraft) -> Result<Robots> {
        editor::within_limit(self.session().draft(&draft.text))
    }

    /// Makes a draft the one that a new tab goes on with.
    pub fn remember(&self, draft: PageDraft) {
        self.session().last_draft = LastDraft { text: Some(draft.text), version: draft.version };
    }
}

fn parse<T: DeserializeOwned>(arguments: &[u8]) -> Result<T> {
    serde_json::from_slice(arguments).map_err(|cause| Error::input("the page's call", cause))
}

fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("every answer has only string keys")
}
