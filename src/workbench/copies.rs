//! Lets a transport with no threads read files in a second workbench, while the first goes on answering the page.
//!
//! The first workbench takes every change, and runs none of its [`ReadingTask`](super::ReadingTask)s. The second adopts a
//! copy of its session, reads the files, and reports how far it has come. A copy holds no bytes of any log.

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
    traffic_bytes: u64,
    protect_bytes: u64,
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
    /// left out, and the page asks the user for it.
    pub fn adopt_session(&self, copy: &str, find: impl Fn(u32) -> Option<Arc<ReadAt>>) -> Result<()> {
        let copy: SessionCopy = parse(copy.as_bytes())?;
        let mut session = self.session();
        session.set_settings(copy.settings)?;
        session.workspace = copy.workspace;
        session.sample = copy.sample;
        session.entries.last_id = copy.last_id;
        session.entries.all.clear();
        for (id, role, content) in copy.entries {
            match content.restore(copy.sample, &find) {
                Ok(content) => session.entries.all.push(Entry { id, role, content }),
                Err(name) => session.lost_files.push(name),
            }
        }
        session.read_what_is_due();
        session.revision = copy.revision;
        session.note_hosts(copy.hosts);
        Ok(())
    }

    /// Returns how far the reading has come, and the hosts that it found, as JSON.
    pub fn reading_report(&self) -> String {
        let session = self.session();
        json_text(&ReadingReport {
            traffic_bytes: session.traffic.bytes_read.load(Relaxed),
            protect_bytes: session.protect.bytes_read.load(Relaxed),
            hosts: session.hosts.get().cloned(),
        })
    }

    /// Takes the [report](Self::reading_report) of the workbench that reads this one's files.
    pub fn note_reading_report(&self, report: &str) -> Result<()> {
        let report: ReadingReport = parse(report.as_bytes())?;
        let session = self.session();
        session.traffic.bytes_read.store(report.traffic_bytes, Relaxed);
        session.protect.bytes_read.store(report.protect_bytes, Relaxed);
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

    /// Returns the content or, if its bytes cannot be found, its name.
    fn restore(
        self,
        sample: Option<SampleStage>,
        find: &impl Fn(u32) -> Option<Arc<ReadAt>>,
    ) -> Result<EntryContent, String> {
        match self {
            Self::Robots { name, bytes } => {
                Ok(EntryContent::of_robots(Robots::parse(name, &encode_latin1_lossy(&bytes)), &[]))
            }
            Self::Urls { name, uploads } => {
                // A file of the user's own ends the sample, so any log of a sample is the one that is built in.
                let restore = |CopiedUpload { name, length, key }| match sample {
                    Some(stage) => Some(stage.log()),
                    None => Some(Upload { name, length, key, read_at: find(key?)? }),
                };
                let uploads: Option<Vec<Upload>> = uploads.into_iter().map(restore).collect();
                uploads.and_then(|uploads| GivenFile::uploaded(uploads).pop()).map(EntryContent::Urls).ok_or(name)
            }
        }
    }
}
