//! The file of `--robots`, which is the only one that the page can write.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;
use robolog::Robots;
use robolog::render::printable;
use serde::Serialize;

use super::editor::editable;
use crate::cli::output::Outputs;

pub struct DraftFile {
    path: PathBuf,
    name: String,
    /// Held from the look at the file until it is written.
    saving: Mutex<()>,
}

pub struct OnDisk {
    /// `None` if there is no such file.
    pub robots: Option<Robots>,
    /// It changes whenever the content does.
    version: String,
    name: String,
}

/// The file as a page last read or wrote it.
#[derive(Clone, Serialize)]
pub struct FileState {
    pub name: String,
    /// `None` if it does not exist.
    pub text: Option<String>,
    pub version: String,
}

impl OnDisk {
    pub fn state(&self) -> Result<FileState> {
        let text = self.robots.as_ref().map(editable).transpose()?;
        Ok(FileState { name: printable(&self.name), text, version: self.version.clone() })
    }
}

pub enum Saved {
    As {
        version: String,
    },
    /// Nothing was written, as the file has another version than the page knows.
    NotOver {
        version: String,
    },
}

fn version_of(bytes: Option<&[u8]>) -> String {
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

impl DraftFile {
    pub fn new(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into();
        Ok(Self { path: std::path::absolute(path)?, name, saving: Mutex::default() })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn read(&self) -> Result<OnDisk> {
        let robots = if matches!(self.path.try_exists(), Ok(false)) { None } else { Some(Robots::read(&self.path)?) };
        Ok(OnDisk { version: version_of(robots.as_ref().map(Robots::bytes)), robots, name: self.name.clone() })
    }

    /// Writes the file whole, unless it has changed since `known_version`.
    pub fn save(&self, bytes: &[u8], known_version: &str) -> Result<Saved> {
        let _turn = self.saving.lock().expect("no holder panics");
        let now = self.read()?;
        if now.version != known_version {
            return Ok(Saved::NotOver { version: now.version });
        }
        let mut outputs = Outputs::new(Vec::new());
        let output = if now.robots.is_some() { outputs.replace(&self.path)? } else { outputs.create(&self.path)? };
        output.write(|out| out.write_all(bytes))?;
        outputs.finish()?;
        Ok(Saved::As { version: version_of(Some(bytes)) })
    }
}
