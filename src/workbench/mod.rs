//! The workbench: one page that diagnoses a crawl, suggests changes, judges a draft as it is typed, and follows it up.
//!
//! Nothing here knows HTTP or starts a thread. A transport shows the [`PAGE`], hands over the user's files, runs each
//! [`ReadingTask`], and passes every other call of the page to [`Workbench::call`]. There are two transports: the server of
//! `robolog ui`, and the workers of `robolog.html`, which hand each other `copies` of the session.
//!
//! The `session` holds the `entries` that the user has given, and what has been read from them. The draft belongs to the
//! page, which sends its whole text with each call, so that no answer depends on the order of calls. The two make a
//! `case`, which gives the `answers` and the `downloads`.

mod answers;
mod case;
mod copies;
mod downloads;
mod editor;
mod entries;
mod files;
mod hosts;
mod reading;
mod sample;
mod session;
mod settings;
mod sorting;
mod state;
mod upload;
mod url_test;

use std::sync::{Mutex, MutexGuard, PoisonError};

use case::LatestReport;
pub use editor::{DRAFT_LIMIT, DiskFile, version_of};
use entries::{EntryId, FileRole};
pub use files::GivenFile;
pub use reading::ReadingTask;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use session::{LastDraft, Session};
pub use settings::explain;
use state::{InputState, OpeningState};
pub use upload::{ReadAt, Upload};

use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::project::{HostFile, Request};
use crate::read::warning::Warning;
use crate::render::workbench as parts;
use crate::rules::robots::Robots;

const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";

/// The files of the page, each with its name and its media type. The page itself has the empty name.
pub const PAGE: &[(&str, &str, &str)] = &[
    ("", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("page.css", CSS, parts::STYLE),
    ("workbench.css", CSS, include_str!("page/workbench.css")),
    ("page.js", SCRIPT, parts::SCRIPT),
    ("crawl.js", SCRIPT, include_str!("page/crawl.js")),
    ("dom.js", SCRIPT, include_str!("page/dom.js")),
    ("downloads.js", SCRIPT, include_str!("page/downloads.js")),
    ("drops.js", SCRIPT, include_str!("page/drops.js")),
    ("editor.js", SCRIPT, include_str!("page/editor.js")),
    ("figures.js", SCRIPT, include_str!("page/figures.js")),
    ("file_list.js", SCRIPT, include_str!("page/file_list.js")),
    ("followup.js", SCRIPT, include_str!("page/followup.js")),
    ("inputs.js", SCRIPT, include_str!("page/inputs.js")),
    ("main.js", SCRIPT, include_str!("page/main.js")),
    ("panel.js", SCRIPT, include_str!("page/panel.js")),
    ("rows.js", SCRIPT, include_str!("page/rows.js")),
    ("saving.js", SCRIPT, include_str!("page/saving.js")),
    ("server.js", SCRIPT, include_str!("page/server.js")),
    ("tab_storage.js", SCRIPT, include_str!("page/tab_storage.js")),
    ("transport.js", SCRIPT, include_str!("page/transport.js")),
    ("views.js", SCRIPT, include_str!("page/views.js")),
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
    /// The workspace that the draft was written in, which tells a draft for the sample from the user's own.
    #[serde(default)]
    workspace: u64,
}

/// Where on the page some files were dropped.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DropPlace {
    /// A robots.txt that is dropped here is the draft.
    Editor,
    /// The role of a robots.txt that is dropped here is guessed.
    Anywhere,
    /// The one file that is given here is the text of the live robots.txt, which the user has pasted.
    Live,
}

#[derive(Deserialize)]
struct RoleChoice {
    id: EntryId,
    role: FileRole,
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
            "inputs" => return Ok(json(&InputState::new(&self.session()))),
            "remove" => self.session().remove(parse(arguments)?),
            "role" => {
                let RoleChoice { id, role } = parse(arguments)?;
                self.session().change_role(id, role)?;
            }
            "sample" => self.session().open_sample(parse(arguments)?)?,
            "settings" => self.session().change_settings(parse(arguments)?)?,
            "stop" => self.interrupt_reading(Error::Cancelled),
            "read-again" => self.session().read_again(),
            "download/snapshot.tsv.gz" => {
                let session = self.session();
                let files = session.entries.files_to_judge_by().into_iter().map(|(_, file)| file).collect();
                let mut request = session.request();
                drop(session);
                request.reading.cancel = cancel;
                return downloads::snapshot(files, request);
            }
            _ => return self.answer_about_the_draft(name, arguments, cancel),
        }
        Ok(json(&()))
    }

    fn answer_about_the_draft(&self, name: &str, arguments: &[u8], cancel: CancelToken) -> Result<Vec<u8>> {
        let draft: PageDraft = parse(arguments)?;
        let case = self.session_of(&draft)?.case(&draft.text, cancel)?;
        if name == "figures" {
            self.remember(draft);
        }
        match name.strip_prefix("download/") {
            Some(file) => case.download(file, &parse(arguments)?),
            None => case.answer(name, parse(arguments)?, &self.latest),
        }
    }

    /// Returns the session, unless the draft is from before the sample was entered or left.
    fn session_of(&self, draft: &PageDraft) -> Result<MutexGuard<'_, Session>> {
        let cause = "Another tab has opened or left the sample. Reload this page";
        Some(self.session()).filter(|session| session.workspace == draft.workspace).ok_or_else(|| Error::options(cause))
    }

    /// Returns what a tab needs once, when it opens. `file` is the one that the draft can be saved to.
    pub fn opening(&self, file: Option<DiskFile>) -> impl Serialize + use<> {
        OpeningState::new(&self.session(), file)
    }

    /// Adds logs, exports or snapshots, and lists of the URLs that must stay crawlable.
    pub fn add_files(&self, traffic: Vec<GivenFile>, protected: Vec<GivenFile>) {
        self.session().add(|entries| {
            entries.add_files(FileRole::Traffic, traffic);
            entries.add_files(FileRole::Protect, protected);
        });
    }

    /// Takes the files that the user has dropped on the page. Each gets the role that its content calls for.
    pub fn add_uploads(&self, place: DropPlace, uploads: Vec<Upload>) -> Result<()> {
        if place == DropPlace::Live {
            self.set_live(sorting::read_pasted_live_file(&uploads)?, &[]);
            return Ok(());
        }
        let (mut robots_files, others) = sorting::sort_out_robots_files(uploads)?;
        let chosen_draft = robots_files.pop_if(|_| place == DropPlace::Editor);
        // A drop that is refused must change nothing.
        chosen_draft.as_ref().map(editor::editable).transpose()?;
        self.session().add(|entries| {
            entries.add_files(FileRole::Traffic, GivenFile::uploaded(others));
            entries.add_robots_files(robots_files, chosen_draft);
        });
        Ok(())
    }

    /// Replaces the live file. `warnings` are those from fetching it.
    pub fn set_live(&self, robots: Robots, warnings: &[Warning]) {
        self.session().add(|entries| entries.add_robots(FileRole::Live, robots, warnings));
    }

    /// Returns the readings that are due. Run each task after any call that changes the files or the settings.
    pub fn take_readings(&self) -> Vec<ReadingTask> {
        std::mem::take(&mut self.session().due)
    }

    /// Returns whether any task that was [taken](Self::take_readings) is still wanted, and has left no result here. If
    /// the transport reads the files in another workbench, that stays so after the reading there has ended.
    pub fn awaits_a_reading(&self) -> bool {
        self.session().awaits_a_reading()
    }

    /// Gives up those tasks. The page then says `why`, and offers to read the files again.
    pub fn interrupt_reading(&self, why: Error) {
        self.session().interrupt(why);
    }

    /// Returns the file that the page's draft stands for, to be saved.
    pub fn file_of(&self, draft: &PageDraft) -> Result<Robots> {
        let session = self.session_of(draft)?;
        if session.sample.is_some() {
            return Err(Error::options("This is the sample's draft, so it is not saved to your file"));
        }
        editor::within_limit(session.draft(&draft.text))
    }

    /// Makes a draft the one that a new tab goes on with.
    pub fn remember(&self, draft: PageDraft) {
        if let Ok(mut session) = self.session_of(&draft) {
            session.last_draft = LastDraft { text: Some(draft.text), version: draft.version };
        }
    }
}

fn parse<T: DeserializeOwned>(arguments: &[u8]) -> Result<T> {
    serde_json::from_slice(arguments).map_err(|cause| Error::input("the page's call", cause))
}

fn json(value: &impl Serialize) -> Vec<u8> {
    json_text(value).into_bytes()
}

fn json_text(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every answer has only string keys")
}
