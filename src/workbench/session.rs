//! What the user has given so far, and what has been read from it.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::editor::{bytes_of, editable, version_of, why_not_text, within_limit};
use super::files::{FileRole, GivenFile};
use super::operations::{self, DraftCase};
use super::reading::{FileSet, ReadingTask};
use super::settings::PageSettings;
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::project::{HostFile, Protected, Request};
use crate::read::warning::Warning;
use crate::render::workbench::text_of;
use crate::rules::robots::Robots;
use crate::traffic::Traffic;

const SAMPLE_DRAFT: &str = include_str!("../../samples/new.txt");
const SAMPLE_LIVE: &str = include_str!("../../samples/live.txt");

/// One entry of a [`FileSet`]. No id is used twice.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct EntryId(u64);

pub(super) struct LiveFile {
    pub robots: Robots,
    pub warnings: Vec<String>,
    is_sample: bool,
}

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
    pub traffic: FileSet<Traffic>,
    pub protect: FileSet<Protected>,
    pub live: Option<LiveFile>,
    pub settings: PageSettings,
    pub last_draft: LastDraft,
    /// The reading that the transport has not taken yet.
    pub due: Vec<ReadingTask>,
    /// The request that the workbench was started with. It has one draft.
    pub first_request: Request,
    /// Whether that draft was a file that existed.
    draft_existed: bool,
    last_id: EntryId,
}

impl Session {
    pub(super) fn new(request: Request, draft_existed: bool, live_warnings: &[Warning]) -> Result<Self> {
        let draft = draft_existed.then_some(&request.drafts[0].robots);
        let live = request.baselines.first().map(|file| file.robots.clone());
        let mut session = Self {
            revision: 0,
            traffic: FileSet::new(),
            protect: FileSet::new(),
            live: None,
            settings: PageSettings::new(&request),
            last_draft: LastDraft { text: draft.map(editable).transpose()?, version: version_of(draft) },
            due: Vec::new(),
            first_request: request,
            draft_existed,
            last_id: EntryId::default(),
        };
        if let Some(live) = live {
            session.set_live(live, live_warnings);
        }
        Ok(session)
    }

    /// Adds traffic or protected URLs. The user's own traffic takes the place of the samples.
    pub(super) fn add(&mut self, role: FileRole, files: Vec<GivenFile>) {
        if files.is_empty() {
            return;
        }
        let entries = if role == FileRole::Protect { &mut self.protect.entries } else { &mut self.traffic.entries };
        entries.retain(|(_, given)| !given.is_sample());
        for file in files {
            self.last_id.0 += 1;
            entries.push((self.last_id, file));
        }
        self.changed(role);
    }

    /// Removes one entry or, with no id, all that have the role.
    pub(super) fn remove(&mut self, role: FileRole, id: Option<EntryId>) {
        let stays = |(own, _): &(EntryId, GivenFile)| id.is_some_and(|id| id != *own);
        match role {
            FileRole::Traffic => self.traffic.entries.retain(stays),
            FileRole::Protect => self.protect.entries.retain(stays),
            FileRole::Live => self.live = None,
        }
        self.changed(role);
    }

    pub(super) fn set_live(&mut self, robots: Robots, warnings: &[Warning]) {
        let mut warnings: Vec<String> = warnings.iter().map(Warning::to_string).collect();
        warnings.extend(why_not_text(&robots).map(|why| format!("{}: {why}", robots.name())));
        self.live = Some(LiveFile { robots, warnings, is_sample: false });
        self.changed(FileRole::Live);
    }

    /// Takes a first robots.txt for the live one. To guess about a second could swap the draft and its baseline.
    pub(super) fn place_robots_files(&mut self, files: Vec<Robots>) -> Result<()> {
        if files.len() > usize::from(!self.has_own_live_file()) {
            let names = files.iter().take(5).map(Robots::name).collect::<Vec<_>>().join(", ");
            return Err(Error::options(format!(
                "Not added, as it is unclear which robots.txt is the live one: {names}. Drop that on “Live robots.txt”, \
                 and a draft on the editor"
            )));
        }
        files.into_iter().for_each(|only| self.set_live(only, &[]));
        Ok(())
    }

    pub(super) fn load_samples(&mut self) -> Result<()> {
        if !self.traffic.entries.is_empty() {
            return Err(Error::options("Remove your own traffic first, so that the samples do not mix with it"));
        }
        self.add(FileRole::Traffic, vec![GivenFile::sample()]);
        let robots = Robots::parse("sample-live.txt", SAMPLE_LIVE.as_bytes());
        self.live.get_or_insert(LiveFile { robots, warnings: Vec::new(), is_sample: true });
        Ok(())
    }

    pub(super) fn change_settings(&mut self, settings: PageSettings) -> Result<()> {
        settings.over(&self.first_request)?;
        let reads_as_before = settings.reads_as(&self.settings);
        self.settings = settings;
        self.revision += 1;
        if !reads_as_before {
            self.changed(FileRole::Traffic);
            self.changed(FileRole::Protect);
        }
        Ok(())
    }

    fn request(&self) -> Request {
        self.settings.over(&self.first_request).expect("settings are checked before they are kept")
    }

    fn has_samples(&self) -> bool {
        self.traffic.entries.iter().any(|(_, given)| given.is_sample())
    }

    fn has_own_live_file(&self) -> bool {
        self.live.as_ref().is_some_and(|live| !live.is_sample)
    }

    fn changed(&mut self, role: FileRole) {
        self.revision += 1;
        if !self.has_samples() {
            self.live.take_if(|live| live.is_sample);
        }
        let request = self.request();
        let options = request.read_options(operations::needs(&request));
        self.due.extend(match role {
            FileRole::Traffic => self
                .traffic
                .read_again(options, move |inputs, options| Traffic::read(inputs, &request.catalogue, options)),
            FileRole::Protect => self.protect.read_again(options, Protected::read),
            FileRole::Live => None,
        });
    }

    /// Returns what the draft is while the user has not touched it, unless it came from a file.
    pub(super) fn untouched_text(&self) -> Option<String> {
        if self.draft_existed {
            return None;
        }
        if self.has_samples() && !self.has_own_live_file() {
            return Some(text_of(SAMPLE_DRAFT.as_bytes()));
        }
        Some(self.live.as_ref().and_then(|live| editable(&live.robots.owners_part()).ok()).unwrap_or_default())
    }

    /// Returns the file that the editor's text stands for. Its lines end as those of the first draft or the live file do.
    pub(super) fn draft(&self, text: &str) -> Robots {
        let first = &self.first_request.drafts[0].robots;
        let live = self.live.as_ref().map(|live| &live.robots);
        let original = self.draft_existed.then_some(first).or(live).map_or(&[][..], Robots::bytes);
        Robots::parse(first.name(), &bytes_of(text, original))
    }

    /// Returns the editor's text with all that it is judged by now.
    pub(super) fn case(&self, text: &str, cancel: CancelToken) -> Result<DraftCase> {
        let mut request = self.request();
        request.reading.cancel = cancel;
        let draft = within_limit(self.draft(text))?;
        request.drafts[0].robots =
            self.live.as_ref().map(|live| draft.served_in_place_of(&live.robots)).unwrap_or(draft);
        let host = request.baselines.pop().and_then(|first| first.host);
        let live = self.live.as_ref().map(|live| named_apart(&live.robots, request.drafts[0].robots.name()));
        request.baselines.extend(live.map(|robots| HostFile { host, robots }));
        if let Some(protected) = self.protect.done() {
            request.protected.merge(Protected::clone(protected));
        }
        // Without the protected URLs, an answer could be a wrong all clear.
        let is_waiting = self.protect.reading.is_some() && self.protect.done().is_none();
        Ok(DraftCase {
            revision: self.revision,
            request,
            traffic: self.traffic.done().filter(|_| !is_waiting).cloned(),
        })
    }
}

/// Returns the live file under another name than the draft's, as a finding says by a name which file it is about.
fn named_apart(live: &Robots, draft_name: &str) -> Robots {
    if Path::new(live.name()).ends_with(draft_name) && !live.name().contains("://") {
        return live.renamed(format!("live {draft_name}"));
    }
    live.clone()
}
