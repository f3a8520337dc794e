//! The session as the page is told it.

use std::sync::atomic::Ordering::Relaxed;

use serde::Serialize;

use super::editor::{DiskFile, editable, version_of};
use super::entries::{Entry, EntryContent, EntryId, FileRole};
use super::reading::FileSet;
use super::session::{LastDraft, Session};
use super::settings::{PageSettings, explain, fields_of};
use crate::base::error::Error;
use crate::base::wording::{file_name, printable};
use crate::read::format::InputFormat;
use crate::read::scan::Source;
use crate::read::warning::Warning;
use crate::render::workbench as parts;
use crate::url;

/// The page lists at most this many logs and exports, and counts the others.
const MOST_LISTED: usize = 100;

/// What a tab needs once, when it opens.
#[derive(Serialize)]
pub(super) struct OpeningState {
    #[serde(flatten)]
    draft: LastDraft,
    workspace: u64,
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
            workspace: session.workspace,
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
    workspace: u64,
    is_sample: bool,
    has_room_for_the_sample: bool,
    entries: Vec<ListedEntry>,
    /// How many logs and exports `entries` leaves out.
    unlisted: usize,
    hosts: Vec<String>,
    filters: Vec<ListedFilter>,
    settings: PageSettings,
    /// The part of the live file that its owner edits. It is empty if there is no such file.
    live_text: String,
    /// The entry that was given as the draft, with its text.
    given_draft: Option<(EntryId, String)>,
    /// Whether the editor follows the live file until the user changes it. It does not if it started with a file.
    follows_the_live_file: bool,
    /// What ends a line of the draft when it is saved.
    line_end: String,
    is_reading: bool,
    /// A bar for each reading that is under way, as HTML.
    progress: String,
    /// Whether a reload has taken files, which the user must add again or remove. There are no figures until then.
    has_lost_files: bool,
    /// Why files cannot be read. There are no figures then.
    failures: Vec<String>,
    /// Why the reading was given up, if it was. There are no figures then either.
    interruption: Option<String>,
    warnings: Vec<String>,
    /// A table of how each file was read, as HTML.
    sources: String,
}

#[derive(Serialize)]
struct ListedEntry {
    id: EntryId,
    name: String,
    /// What the file was taken for if it is no robots.txt, or its size until that is known.
    about: String,
    role: FileRole,
    /// The roles that the user can choose from, or none if there is no choice.
    roles: &'static [FileRole],
}

/// A setting that leaves out some of the traffic.
#[derive(Serialize)]
struct ListedFilter {
    phrase: String,
    /// The fields of the settings that must be emptied to lift it.
    fields: &'static [&'static str],
}

impl InputState {
    pub(super) fn new(session: &Session) -> Self {
        let entries = &session.entries;
        let live = entries.robots(FileRole::Live);
        let mut state = Self {
            revision: session.revision,
            workspace: session.workspace,
            is_sample: session.sample.is_some(),
            has_room_for_the_sample: session.has_room_for_the_sample(),
            hosts: session.hosts.get().cloned().unwrap_or_default(),
            settings: session.settings.clone(),
            live_text: live.and_then(|live| editable(&live.owners_part()).ok()).unwrap_or_default(),
            given_draft: entries
                .holder_of(FileRole::Draft)
                .and_then(|entry| Some((entry.id, editable(entry.robots()?).ok()?))),
            follows_the_live_file: !session.draft_existed,
            line_end: String::from_utf8_lossy(session.draft("\n").bytes()).into(),
            is_reading: session.awaits_a_reading(),
            has_lost_files: entries.has_lost_files(),
            interruption: session.interruption.as_ref().map(word_interruption),
            ..Self::default()
        };
        let word = |warning: &Warning| explain(warning, warning.settings());
        let traffic = state.note(&session.traffic);
        if let Some(traffic) = traffic {
            state.sources = parts::sources(traffic);
            // A warning that puts the figures in doubt is a finding, and stands beside them.
            let minor = traffic.warnings().iter().filter(|warning| warning.doubt.is_none());
            state.warnings.extend(minor.map(word));
        }
        if let Some(protected) = state.note(&session.protect) {
            state.warnings.extend(protected.warnings().iter().map(word));
        }
        state.failures.dedup();
        state.list(session, traffic.map_or(&[], |traffic| traffic.sources()));

        let request = session.request();
        let filters = request.filters(traffic.is_none_or(|traffic| traffic.metadata().has_log())).into_iter();
        let listed =
            |(setting, phrase): (_, String)| ListedFilter { phrase: printable(&phrase), fields: fields_of(setting) };
        state.filters = filters.map(listed).collect();
        if let (Some(live), Some(host)) = (live, &request.reading.host) {
            let fetched_from = url::without_scheme(live.name().as_bytes()).map(url::host);
            if fetched_from.map_or(state.hosts.len() > 1, |own| own != url::host(host.as_bytes())) {
                let name = file_name(live.name());
                state.warnings.push(printable(&format!(
                    "Each host has its own robots.txt. Make sure that {name} is that of {host}."
                )));
            }
        }
        state
    }

    /// Notes the progress or the failure of a reading, or else returns what it has read.
    fn note<'s, T>(&mut self, set: &'s FileSet<T>) -> Option<&'s T> {
        let reading = set.reading.as_ref()?;
        match reading.outcome.get() {
            Some(Ok(value)) => return Some(value),
            Some(Err(error @ Error::OutOfMemory)) => self.interruption = Some(word_interruption(error)),
            Some(Err(error)) => self.failures.push(explain(error, error.settings())),
            None => self.progress += &parts::progress(set.bytes_read.load(Relaxed), reading.total_bytes),
        }
        None
    }

    /// Lists the entries. The robots.txt files come first, as they are never left out.
    fn list(&mut self, session: &Session, sources: &[Source]) {
        let (robots_files, others): (Vec<&Entry>, Vec<&Entry>) =
            session.entries.all.iter().partition(|entry| entry.robots().is_some());
        self.unlisted = others.len().saturating_sub(MOST_LISTED);
        for entry in robots_files.into_iter().chain(others.into_iter().take(MOST_LISTED)) {
            let listed = self.listed(entry, sources);
            self.entries.push(listed);
        }
    }

    fn listed(&mut self, entry: &Entry, sources: &[Source]) -> ListedEntry {
        use FileRole::{Draft, Live, Previous, Protect, Traffic};
        let (name, about, roles): (_, _, &[_]) = match &entry.content {
            EntryContent::Robots(robots, warnings) => {
                self.warnings.extend(warnings.iter().map(|text| printable(text)));
                let about = if entry.role == FileRole::Unused { "not used" } else { "" };
                (file_name(robots.name()), about.into(), &[Live, Draft, Previous])
            }
            EntryContent::Urls(file) => {
                let own = file.own_sources(sources);
                let has_failed = self.failures.iter().any(|failure| failure.starts_with(&format!("{}:", file.name)));
                let is_unread = has_failed || (!own.is_empty() && own.iter().all(|source| source.skipped.is_some()));
                let is_a_list = own.iter().any(|source| source.notes.export.is_some());
                let roles: &[_] = match entry.role {
                    _ if file.is_lost() => &[],
                    Traffic if is_unread && file.as_loose_upload().is_some() => &[Traffic, Live, Draft],
                    Traffic if !is_a_list => &[],
                    _ => &[Traffic, Protect],
                };
                let about = if file.is_lost() {
                    "add it again".into()
                } else if has_failed {
                    "cannot be read".into()
                } else {
                    parts::taken_for(&own, file.files, file.bytes)
                };
                (&*file.name, about, roles)
            }
        };
        ListedEntry { id: entry.id, name: printable(name), about, role: entry.role, roles }
    }
}

fn word_interruption(why: &Error) -> String {
    match why {
        Error::Cancelled => "You stopped the reading.".into(),
        Error::OutOfMemory => format!(
            "{} Memory grows with the number of distinct URLs. To go on here, remove some files, or choose fewer days \
             or one host under “Filters and options”.",
            explain(why, &[])
        ),
        _ => explain(why, why.settings()),
    }
}
