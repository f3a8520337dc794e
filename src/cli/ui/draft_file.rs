//! The file of `--robots`, which is the only one that the page can write.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;
use robolog::Robots;
use robolog::render::printable;
use serde::Serialize;

use crate::cli::output::Outputs;

pub struct DraftFile {
    path: PathBuf,
    name: String,
    /// Held from the look at the file until it is written.
    saving: Mutex<()>,
}

/// The file as a page last read or wrote it.
#[derive(Clone, Serialize)]
pub struct FileState {
    name: String,
    /// `None` if it does not exist.
    text: Option<String>,
    /// It changes whenever the content does.
    version: String,
}

#[derive(Serialize)]
pub struct Saving {
    /// False if the file has another version than the page knows.
    pub is_saved: bool,
    /// Of the file as it is now. To overwrite a change, the page sends this back.
    version: String,
}

fn version_of(content: Option<&Robots>) -> String {
    let mut hasher = DefaultHasher::new();
    content.map(Robots::bytes).hash(&mut hasher);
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

    /// `None` if there is no such file.
    pub fn read(&self) -> Result<Option<Robots>> {
        if matches!(self.path.try_exists(), Ok(false)) { Ok(None) } else { Ok(Some(Robots::read(&self.path)?)) }
    }

    /// Its state while it holds `content`, which the editor shows as `text`.
    pub fn state(&self, content: Option<&Robots>, text: Option<String>) -> FileState {
        FileState { name: printable(&self.name), text, version: version_of(content) }
    }

    /// Writes the file whole, unless it has changed since `known_version`.
    pub fn save(&self, draft: &Robots, known_version: &str) -> Result<Saving> {
        let _turn = self.saving.lock().expect("no holder panics");
        let now = self.read()?;
        let version = version_of(now.as_ref());
        if version != known_version {
            return Ok(Saving { is_saved: false, version });
        }
        let mut outputs = Outputs::new(Vec::new());
        let output = if now.is_some() { outputs.replace(&self.path)? } else { outputs.create(&self.path)? };
        output.write(|out| out.write_all(draft.bytes()))?;
        outputs.finish()?;
        Ok(Saving { is_saved: true, version: version_of(Some(draft)) })
    }
}
