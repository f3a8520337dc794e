//! What the user has given so far, and what has been read from it.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use serde::Serialize;

use super::case::{self, DraftCase};
use super::editor::{bytes_of, editable, version_of, within_limit};
use super::entries::{EntryId, EntryList, FileRole};
use super::hosts;
use super::reading::{FileSet, ReadingTask};
use super::sample::SampleStage;
use super::settings::PageSettings;
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::project::{HostFile, Protected, Request};
use crate::read::warning::Warning;
use crate::rules::robots::Robots;
use crate::traffic::Traffic;

/// The draft that a new tab goes on with: the text that was last judged or saved, or else that of the first draft.
#[derive(Clone, Serialize)]
pub(super) struct LastDraft {
    pub text: Option<String>,
    /// The version of the file that this text started from, which may no longer be the one on disk.
    pub version: String,
}

pub(super) struct Session {
    /// A count that grows with every change of what a draft is judged by.
    pub revision: u64,
    /// A count that grows whenever the sample is entered or left. A draft belongs to one workspace, and ends with it.
    pub workspace: u64,
    pub sample: Option<SampleStage>,
    pub entries: EntryList,
    pub traffic: FileSet<Traffic>,
    pub protect: FileSet<Protected>,
    /// Why the reading of the files was given up. It starts again when the user asks for that, or changes the files.
    pub interruption: Option<Error>,
    /// The hosts that the last reading of all hosts found.
    pub hosts: Arc<OnceLock<Vec<String>>>,
    pub settings: PageSettings,
    pub last_draft: LastDraft,
    /// The reading that the transport has not taken yet.
    pub due: Vec<ReadingTask>,
    /// The request that the workbench was started with. It has one draft.
    pub first_request: Request,
    /// Whether that draft was a file that existed.
    pub draft_existed: bool,
}

impl Session {
    pub(super) fn new(request: Request, draft_existed: bool, live_warnings: &[Warning]) -> Result<Self> {
        let draft = draft_existed.then_some(&request.drafts[0].robots);
        let mut entries = EntryList::default();
        if let Some(live) = request.baselines.first() {
            entries.add_robots(FileRole::Live, live.robots.clone(), live_warnings);
        }
        Ok(Self {
            revision: 0,
            workspace: 0,
            sample: None,
            entries,
            traffic: FileSet::new(),
            protect: FileSet::new(),
            interruption: None,
            hosts: Arc::default(),
            settings: PageSettings::new(&request),
            last_draft: LastDraft { text: draft.map(editable).transpose()?, version: version_of(draft) },
            due: Vec::new(),
            first_request: request,
            draft_existed,
        })
    }

    /// Adds files of the user's own, which end the sample.
    pub(super) fn add(&mut self, add: impl FnOnce(&mut EntryList)) {
        if self.sample.is_some() {
            self.start_afresh(None);
        }
        add(&mut self.entries);
        self.read_what_is_due();
    }

    /// Removes one entry or, with `None`, every log and export.
    pub(super) fn remove(&mut self, id: Option<EntryId>) {
        self.entries.all.retain(|entry| id.map_or(!entry.role.is_for_urls(), |id| id != entry.id));
        self.read_what_is_due();
    }

    pub(super) fn change_role(&mut self, id: EntryId, role: FileRole) -> Result<()> {
        self.entries.set_role(id, role)?;
        self.read_what_is_due();
        Ok(())
    }

    /// Returns whether the sample can be opened, which it cannot if it would mix with any work of the user's.
    pub(super) fn has_room_for_the_sample(&self) -> bool {
        let has_draft = self.last_draft.text.as_ref().is_some_and(|text| !text.trim().is_empty());
        self.sample.is_some() || (self.entries.all.is_empty() && !has_draft)
    }

    /// Opens the sample at one of its stages or, with `None`, leaves it.
    pub(super) fn open_sample(&mut self, stage: Option<SampleStage>) -> Result<()> {
        if !self.has_room_for_the_sample() {
            return Err(Error::options(
                "Remove your own files and your draft first, so that the sample does not mix with them",
            ));
        }
        self.start_afresh(stage);
        self.read_what_is_due();
        Ok(())
    }

    fn start_afresh(&mut self, stage: Option<SampleStage>) {
        self.workspace += 1;
        self.sample = stage;
        self.entries.all.clear();
        self.hosts = Arc::default();
        self.last_draft.text = None;
        self.settings = if stage.is_some() { PageSettings::default() } else { PageSettings::new(&self.first_request) };
        stage.into_iter().for_each(|stage| stage.add_to(&mut self.entries));
    }

    pub(super) fn change_settings(&mut self, settings: PageSettings) -> Result<()> {
        self.set_settings(settings)?;
        self.read_what_is_due();
        Ok(())
    }

    pub(super) fn set_settings(&mut self, settings: PageSettings) -> Result<()> {
        settings.over(&self.first_request)?;
        if !settings.reads_as(&self.settings) {
            self.forget_readings();
        }
        self.settings = settings;
        Ok(())
    }

    pub(super) fn awaits_a_reading(&self) -> bool {
        self.traffic.is_awaited() || self.protect.is_awaited()
    }

    /// Gives up the reading, if any is awaited. All that was read is dropped, as figures from a part of it would mislead.
    pub(super) fn interrupt(&mut self, why: Error) {
        if self.awaits_a_reading() {
            self.traffic.reading = None;
            self.protect.reading = None;
            self.interruption = Some(why);
            self.revision += 1;
        }
    }

    pub(super) fn read_again(&mut self) {
        self.forget_readings();
        self.read_what_is_due();
    }

    fn forget_readings(&mut self) {
        self.traffic = FileSet::new();
        self.protect = FileSet::new();
        self.interruption = None;
    }

    pub(super) fn request(&self) -> Request {
        self.settings.over(&self.first_request).expect("settings are checked before they are kept")
    }

    /// Counts a change of the files or the settings, and makes the tasks that it calls for. Each change ends with this.
    pub(super) fn read_what_is_due(&mut self) {
        self.revision += 1;
        let request = self.request();
        let options = request.read_options(case::needs(&request));
        let protected = self.entries.files_in(FileRole::Protect);
        let traffic = self.entries.files_to_judge_by();
        if self.interruption.is_some() && !(self.protect.has(&protected) && self.traffic.has(&traffic)) {
            self.forget_readings();
        }
        self.due.extend(self.protect.read(protected, options.clone(), Protected::read));

        let has_no_traffic = traffic.is_empty();
        let has_all_hosts = options.host.is_none();
        let hosts: Arc<OnceLock<Vec<String>>> = Arc::default();
        let found = Arc::clone(&hosts);
        let task = self.traffic.read(traffic, options, move |inputs, options| {
            let traffic = Traffic::read(inputs, &request.catalogue, options)?;
            _ = found.set(hosts::busiest(&traffic, &options.cancel)?);
            Ok(traffic)
        });
        if has_no_traffic || (task.is_some() && has_all_hosts) {
            self.hosts = hosts;
        }
        self.due.extend(task);
    }

    /// Returns the file that the editor's text stands for. Its lines end as those of the file that it started from do.
    /// It has the name of the file that it is saved to, if there is one, and otherwise that of the given draft.
    pub(super) fn draft(&self, text: &str) -> Robots {
        let first = &self.first_request.drafts[0].robots;
        let given = self.draft_existed.then_some(first).or(self.entries.robots(FileRole::Draft));
        let original = given.or(self.entries.robots(FileRole::Live)).map_or(&[][..], Robots::bytes);
        let name = given.filter(|_| first.name() == super::DRAFT_NAME).unwrap_or(first).name();
        Robots::parse(name, &bytes_of(text, original))
    }

    /// Returns the editor's text with all that it is judged by now.
    pub(super) fn case(&self, text: &str, cancel: CancelToken) -> Result<DraftCase> {
        let mut request = self.request();
        request.reading.cancel = cancel;
        let draft = within_limit(self.draft(text))?;
        let live = self.entries.robots(FileRole::Live).map(|live| named_apart(live, "live", draft.name()));
        let previous = self.entries.robots(FileRole::Previous).zip(live.as_ref());
        let previous = previous.map(|(previous, live)| named_apart(previous, "old", live.name()));
        request.drafts[0].robots = live.as_ref().map(|live| draft.served_in_place_of(live)).unwrap_or(draft);
        let host = request.baselines.pop().and_then(|first| first.host);
        request.baselines.extend(live.map(|robots| HostFile { host, robots }));
        if let Some(protected) = self.protect.done() {
            request.protected.merge(Protected::clone(protected));
        }
        // Without the protected URLs, an answer could be a wrong all clear.
        let is_waiting = self.protect.reading.is_some() && self.protect.done().is_none();
        Ok(DraftCase {
            revision: self.revision,
            request,
            previous,
            traffic: self.traffic.done().filter(|_| !is_waiting).cloned(),
        })
    }
}

/// Returns a file under another name than the one that it is compared with, as a finding says by a name which file it
/// is about.
fn named_apart(file: &Robots, prefix: &str, other_name: &str) -> Robots {
    let file_name = |name| Path::new(name).file_name();
    match file_name(file.name()).filter(|own| Some(*own) == file_name(other_name) && !file.name().contains("://")) {
        Some(own) => file.renamed(format!("{prefix} {}", own.display())),
        None => file.clone(),
    }
}
