//! Lets a transport with no threads read files in a second workbench, while the first goes on answering the page.
//!
//! The first workbench, the keeper, takes every change, and runs none of its [`ReadingTask`](super::ReadingTask)s. The
//! second, the reader, adopts a copy of the keeper's session, reads the files, and reports how far it has come. Of what is
//! in a log, a copy holds only the names of the hosts.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use encoding_rs::mem::{decode_latin1, encode_latin1_lossy};
use serde::{Deserialize, Serialize};

use super::entries::{Entry, EntryContent, EntryId, FileRole};
use super::files::GivenFile;
use super::sample::SampleStage;
use super::session::Session;
use super::settings::PageSettings;
use super::upload::{ReadAt, Upload};
use super::{Workbench, json_text, parse};
use crate::base::error::Result;
use crate::rules::robots::Robots;

#[derive(Serialize, Deserialize)]
struct SessionCopy {
    revision: u64,
    workspace: u64,
    sample: Option<SampleStage>,
    settings: PageSettings,
    hosts: Option<Vec<String>>,
    last_id: EntryId,
    entries: Vec<(EntryId, FileRole, CopiedContent)>,
}

#[derive(Serialize, Deserialize)]
enum CopiedContent {
    Urls {
        name: String,
        uploads: Vec<CopiedUpload>,
    },
    /// Each character of `bytes` stands for one byte, as a robots.txt need not be UTF-8.
    Robots {
        name: String,
        bytes: String,
    },
}

#[derive(Serialize, Deserialize)]
struct CopiedUpload {
    name: String,
    length: u64,
    key: Option<u32>,
}

#[derive(Serialize, Deserialize)]
struct ReadingReport {
    bytes_read: u64,
    hosts: Option<Vec<String>>,
}

impl Workbench {
    /// Returns the list of files and the settings, as JSON.
    pub fn copy_session(&self) -> String {
        let session = self.session();
        let copy = |entry: &Entry| (entry.id, entry.role, CopiedContent::of(&entry.content));
        json_text(&SessionCopy {
            revision: session.revision,
            workspace: session.workspace,
            sample: session.sample,
            settings: session.settings.clone(),
            hosts: session.hosts.get().cloned(),
            last_id: session.entries.last_id,
            entries: session.entries.all.iter().map(copy).collect(),
        })
    }

    /// Takes over the files and the settings of a [copy](Self::copy_session). What has been read stays, if it still serves.
    ///
    /// `find` returns the bytes of the upload with a key. Where it has none, as after a reload of the page, the entry is
    /// marked as lost, and the page asks the user for it.
    pub fn adopt_session(&self, copy: &str, find: impl Fn(u32) -> Option<Arc<ReadAt>>) -> Result<()> {
        let copy: SessionCopy = parse(copy.as_bytes())?;
        let mut session = self.session();
        session.set_settings(copy.settings)?;
        session.workspace = copy.workspace;
        session.sample = copy.sample;
        session.entries.last_id = copy.last_id;
        let restore = |(id, role, content): (_, _, CopiedContent)| Entry {
            id,
            role,
            content: content.restore(copy.sample, &find),
        };
        session.entries.all = copy.entries.into_iter().map(restore).collect();
        session.read_what_is_due();
        session.revision = copy.revision;
        session.note_hosts(copy.hosts);
        Ok(())
    }

    /// Returns how far the reading has come, and the hosts that it found, as JSON.
    pub fn reading_report(&self) -> String {
        let session = self.session();
        json_text(&ReadingReport {
            bytes_read: session.traffic.bytes_read.load(Relaxed),
            hosts: session.hosts.get().cloned(),
        })
    }

    /// Takes the [report](Self::reading_report) of the workbench that reads this one's files.
    pub fn note_reading_report(&self, report: &str) -> Result<()> {
        let report: ReadingReport = parse(report.as_bytes())?;
        let session = self.session();
        session.traffic.bytes_read.store(report.bytes_read, Relaxed);
        session.note_hosts(report.hosts);
        Ok(())
    }
}

impl Session {
    fn note_hosts(&self, hosts: Option<Vec<String>>) {
        if let Some(hosts) = hosts {
            self.hosts.get_or_init(|| hosts);
        }
    }
}

impl CopiedContent {
    fn of(content: &EntryContent) -> Self {
        let copy = |file: &Upload| CopiedUpload { name: file.name.clone(), length: file.length, key: file.key };
        match content {
            EntryContent::Urls(file) => {
                Self::Urls { name: file.name.clone(), uploads: file.uploads().iter().map(copy).collect() }
            }
            EntryContent::Robots(file, _) => {
                Self::Robots { name: file.name().into(), bytes: decode_latin1(file.bytes()).into() }
            }
        }
    }

    fn restore(self, sample: Option<SampleStage>, find: &impl Fn(u32) -> Option<Arc<ReadAt>>) -> EntryContent {
        match self {
            Self::Robots { name, bytes } => {
                EntryContent::of_robots(Robots::parse(name, &encode_latin1_lossy(&bytes)), &[])
            }
            Self::Urls { name, uploads } => {
                // A file of the user's own ends the sample, so any log of a sample is the one that is built in.
                let restore = |CopiedUpload { name, length, key }| match sample {
                    Some(stage) => Some(stage.log()),
                    None => Some(Upload { name, length, key, read_at: find(key?)? }),
                };
                let uploads: Option<Vec<Upload>> = uploads.into_iter().map(restore).collect();
                let found = uploads.and_then(|uploads| GivenFile::uploaded(uploads).pop());
                EntryContent::Urls(found.unwrap_or_else(|| GivenFile::lost(name)))
            }
        }
    }
}
