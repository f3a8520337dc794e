//! The file of `--robots`, which is the only one that the page can write.
//!
//! Each draft remembers the version of the file that it started from, and is saved without a question only over that
//! version. Nothing here remembers what the file holds, as anyone may change it.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Result, ensure};
use robolog::Robots;
use robolog::workbench::{DiskFile, version_of};
use serde::Serialize;

use crate::cli::output::Outputs;
use crate::cli::read_files::ReadFiles;

pub struct DraftFile {
    path: PathBuf,
    name: String,
    /// The live file and the other inputs.
    inputs: ReadFiles,
    /// This lock is held from the check of the file's version until the file is written.
    saving: Mutex<()>,
}

#[derive(Serialize)]
pub struct Saving {
    /// Whether the draft was saved. It is not if the file has changed since the draft started from it.
    pub is_saved: bool,
    /// The version of the file as it is now. To overwrite a change, the page sends this back.
    pub version: String,
}

impl DraftFile {
    pub fn new(path: &Path, inputs: ReadFiles) -> Result<Self> {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into();
        Ok(Self { path: std::path::absolute(path)?, name, inputs, saving: Mutex::default() })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns what the file holds, if it exists.
    pub fn read(&self) -> robolog::Result<Option<Robots>> {
        if matches!(self.path.try_exists(), Ok(false)) { Ok(None) } else { Ok(Some(Robots::read(&self.path)?)) }
    }

    /// Reads what the file holds now.
    pub fn state(&self) -> DiskFile {
        DiskFile::new(&self.name, self.read())
    }

    /// Refuses a file that robolog was also given to read.
    pub fn check_is_no_input(&self) -> Result<()> {
        ensure!(
            !self.inputs.contains(&self.path),
            "{} is also the live file or another input, so the draft cannot be saved over it. Download the draft, or \
             start robolog with another name for the draft",
            self.name
        );
        Ok(())
    }

    /// Writes the file whole, unless it has changed since `known_version`.
    pub fn save(&self, draft: &Robots, known_version: &str) -> Result<Saving> {
        let _turn = self.saving.lock().expect("no holder panics");
        self.check_is_no_input()?;
        let now = self.read()?;
        let version = version_of(now.as_ref());
        if version != known_version {
            return Ok(Saving { is_saved: false, version });
        }
        let mut outputs = Outputs::new(ReadFiles::default());
        let output = if now.is_some() { outputs.replace(&self.path)? } else { outputs.create(&self.path)? };
        output.write(|out| out.write_all(draft.bytes()))?;
        outputs.finish()?;
        Ok(Saving { is_saved: true, version: version_of(Some(draft)) })
    }
}
