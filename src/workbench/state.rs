//! The session as the page is told it.

use std::sync::atomic::Ordering::Relaxed;

use serde::Serialize;

use super::editor::{DiskFile, version_of};
use super::reading::FileSet;
use super::session::{EntryId, LastDraft, Session};
use super::settings::{PageSettings, explain};
use crate::base::wording::printable;
use crate::read::format::InputFormat;
use crate::read::warning::Warning;
use crate::render::workbench as parts;

/// What a tab needs once, when it opens.
#[derive(Serialize)]
pub(super) struct OpeningState {
    #[serde(flatten)]
    draft: LastDraft,
    file: Option<DiskFile>,
    crawlers: Vec<String>,
    formats: Vec<&'static str>,
}

impl OpeningState {
    pub(super) fn new(session: &Session, file: Option<DiskFile>) -> Self {
        let last = &session.last_draft;
        // A draft with no unsaved edit gives way to what another tab or program has written since.
        let is_saved = last.text.as_ref().is_none_or(|text| version_of(Some(&session.draft(text))) == last.version);
        let draft = match &file {
            Some(file) if is_saved && file.text.is_some() => {
                LastDraft { text: file.text.clone(), version: file.version.clone() }
            }
            _ => last.clone(),
        };
        Self {
            draft,
            file,
            crawlers: session.first_request.catalogue.crawlers().iter().map(|crawler| crawler.name.clone()).collect(),
            formats: InputFormat::NAMES.iter().map(|(name, _)| *name).collect(),
        }
    }
}

/// The files, the settings and the progress of the reading. The page asks for it again while `is_reading`.
#[derive(Default, Serialize)]
pub(super) struct InputState {
    revision: u64,
    traffic: Vec<FileEntry>,
    protect: Vec<FileEntry>,
    live: Vec<FileEntry>,
    settings: PageSettings,
    untouched_text: Option<String>,
    /// What ends a line of the draft when it is saved.
    line_end: String,
    is_reading: bool,
    /// Why there are no figures.
    failures: Vec<String>,
    warnings: Vec<String>,
    /// Whether anything about the reading deserves a look.
    is_doubtful: bool,
    formats: Option<String>,
    /// The progress, or how each file was read, as HTML.
    reading: String,
}

#[derive(Serialize)]
struct FileEntry {
    id: Option<EntryId>,
    name: String,
    weight: String,
}

impl FileEntry {
    fn new(id: Option<EntryId>, name: &str, files: usize, bytes: u64) -> Self {
        Self { id, name: printable(name), weight: parts::weight(files, bytes) }
    }

    fn all_of<T>(set: &FileSet<T>) -> Vec<Self> {
        set.entries.iter().map(|(id, given)| Self::new(Some(*id), &given.name, given.files, given.bytes)).collect()
    }
}

impl InputState {
    pub(super) fn new(session: &Session) -> Self {
        let live = session
            .live
            .iter()
            .map(|live| FileEntry::new(None, live.robots.name(), 1, live.robots.bytes().len() as u64));
        let mut state = Self {
            revision: session.revision,
            traffic: FileEntry::all_of(&session.traffic),
            protect: FileEntry::all_of(&session.protect),
            live: live.collect(),
            settings: session.settings.clone(),
            untouched_text: session.untouched_text(),
            line_end: String::from_utf8_lossy(session.draft("\n").bytes()).into(),
            warnings: session.live.iter().flat_map(|live| &live.warnings).map(|text| printable(text)).collect(),
            ..Self::default()
        };
        let word = |warning: &Warning| explain(warning, warning.settings());
        if let Some(traffic) = state.note(&session.traffic) {
            state.formats = Some(parts::formats(traffic));
            state.reading += &parts::sources(traffic, word);
            state.is_doubtful = !traffic.warnings().is_empty() || !traffic.damage().is_empty();
        }
        if let Some(protected) = state.note(&session.protect) {
            state.reading += &parts::protected(protected.urls.len());
            state.warnings.extend(protected.warnings().iter().map(word));
        }
        state.is_doubtful |= !state.warnings.is_empty() || !state.failures.is_empty();
        state
    }

    /// Notes the progress or the failure of a reading, or else returns what it has read.
    fn note<'s, T>(&mut self, set: &'s FileSet<T>) -> Option<&'s T> {
        let reading = set.reading.as_ref()?;
        match reading.outcome.get() {
            Some(Ok(value)) => return Some(value),
            Some(Err(error)) => self.failures.push(explain(error, error.settings())),
            None => {
                self.is_reading = true;
                self.reading += &parts::progress(reading.bytes_read.load(Relaxed), reading.total_bytes);
            }
        }
        None
    }
}
