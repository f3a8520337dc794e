//! The logs, exports and folders that the user has given, wherever their bytes are kept.

use std::collections::HashMap;
use std::path::PathBuf;

use super::upload::Upload;
use crate::base::error::{Error, Result};
use crate::base::sort::StableSort;
use crate::read::input::{HowFound, Inputs};
use crate::read::scan::Source;

/// A file or a folder, as one entry of the page's list.
#[derive(Clone)]
pub struct GivenFile {
    pub(super) name: String,
    pub(super) files: usize,
    pub(super) bytes: u64,
    storage: Storage,
}

#[derive(Clone)]
enum Storage {
    OnDisk(PathBuf),
    UploadedFile(Upload),
    UploadedFolder(Vec<Upload>),
    /// The transport no longer has the bytes, as after a reload of `robolog.html`.
    Lost,
}

impl GivenFile {
    /// Returns a file or a folder that is read where it is. The page itself can never name a path.
    pub fn on_disk(path: PathBuf) -> Result<Self> {
        let inputs = Inputs::find([&path])?;
        let cause = "the workbench may read its input again, so it takes no pipe; give a file";
        let bytes = inputs.total_bytes().ok_or_else(|| Error::input(path.display(), cause))?;
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into();
        Ok(Self { name, files: inputs.paths().count(), bytes, storage: Storage::OnDisk(path) })
    }

    /// Returns one entry for each loose file, and one for each folder.
    pub(super) fn uploaded(mut uploads: Vec<Upload>) -> Vec<Self> {
        let folder_of = |upload: &Upload| upload.name.split_once('/').map(|(folder, _)| folder.to_string());
        uploads.stable_sort_by(|a, b| a.name.cmp(&b.name));
        let together = uploads.chunk_by(|a, b| folder_of(a).is_some() && folder_of(a) == folder_of(b));
        let given = |files: &[Upload]| {
            let (name, storage) = match folder_of(&files[0]) {
                Some(folder) => (format!("{folder}/"), Storage::UploadedFolder(files.to_vec())),
                None => (files[0].name.clone(), Storage::UploadedFile(files[0].clone())),
            };
            Self { name, files: files.len(), bytes: files.iter().map(|file| file.length).sum(), storage }
        };
        together.map(given).collect()
    }

    pub(super) fn lost(name: String) -> Self {
        Self { name, files: 0, bytes: 0, storage: Storage::Lost }
    }

    pub(super) fn is_lost(&self) -> bool {
        matches!(self.storage, Storage::Lost)
    }

    /// Returns whether this can take the place of an earlier entry of its name, with nothing left out.
    pub(super) fn supersedes(&self, earlier: &Self) -> bool {
        let own: HashMap<&String, &Upload> = self.uploads().iter().map(|upload| (&upload.name, upload)).collect();
        let has_copy = |old: &Upload| own.get(&old.name).is_some_and(|new| new.is_newer_copy_of(old));
        !matches!(earlier.storage, Storage::OnDisk(_)) && earlier.uploads().iter().all(has_copy)
    }

    /// Returns the same file under a name such as `access.log (2)` or `logs (2)/`.
    pub(super) fn numbered(&self, number: usize) -> Self {
        let stem = self.name.trim_end_matches('/');
        let rename = |name: &str| format!("{stem} ({number}){}", &name[stem.len()..]);
        let renamed = |upload: &Upload| Upload { name: rename(&upload.name), ..upload.clone() };
        let storage = match &self.storage {
            Storage::UploadedFile(upload) => Storage::UploadedFile(renamed(upload)),
            Storage::UploadedFolder(uploads) => Storage::UploadedFolder(uploads.iter().map(renamed).collect()),
            other => other.clone(),
        };
        Self { name: rename(&self.name), storage, ..*self }
    }

    pub(super) fn as_loose_upload(&self) -> Option<&Upload> {
        if let Storage::UploadedFile(upload) = &self.storage { Some(upload) } else { None }
    }

    pub(super) fn uploads(&self) -> &[Upload] {
        match &self.storage {
            Storage::OnDisk(_) | Storage::Lost => &[],
            Storage::UploadedFile(upload) => std::slice::from_ref(upload),
            Storage::UploadedFolder(uploads) => uploads,
        }
    }

    /// Returns those of some sources that are this file, or are its members, its sheets or the files in it.
    pub(super) fn own_sources<'s>(&self, sources: &'s [Source]) -> Vec<&'s Source> {
        let path = if let Storage::OnDisk(path) = &self.storage { &path.display().to_string() } else { &self.name };
        let is_own = |source: &&Source| {
            let rest = source.name.strip_prefix(path.trim_end_matches(['/', '\\']));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '\\', ',']))
        };
        sources.iter().filter(is_own).collect()
    }
}

pub(super) fn inputs(all: Vec<GivenFile>) -> Result<Inputs> {
    let paths =
        all.iter().filter_map(|given| if let Storage::OnDisk(path) = &given.storage { Some(path) } else { None });
    let mut inputs = Inputs::find(paths)?;
    for given in &all {
        let found = if given.as_loose_upload().is_some() { HowFound::ByName } else { HowFound::InFolder };
        for upload in given.uploads().iter().cloned() {
            inputs.add_stored(upload.name.clone(), upload.length, found, move || upload.open());
        }
    }
    Ok(inputs)
}
