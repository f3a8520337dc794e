//! Lists the files in a folder, and the entries that cannot be followed.

use std::fs::Metadata;
use std::io;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::rotation::FileAsFound;
use super::{HowFound, InputFile, Origin};
use crate::base::error::{Error, Result};
use crate::base::sort::StableSort;

/// Why an entry of a folder is listed in the report, and not opened.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum WhyUnread {
    /// The entry may be a log on a disk that is not mounted.
    #[error("it is gone, or is a link to nothing")]
    Missing,
    #[error("there is no permission to read it")]
    Forbidden,
    #[error("it is a link to what is read under another name")]
    Repeat,
    #[error("it cannot be opened")]
    Unopened,
}

impl WhyUnread {
    /// Returns the reason, if the failure is about reaching the entry.
    pub(crate) fn of(cause: &io::Error) -> Option<Self> {
        match cause.kind() {
            io::ErrorKind::NotFound => Some(Self::Missing),
            io::ErrorKind::PermissionDenied => Some(Self::Forbidden),
            _ => None,
        }
    }
}

/// Lists the files by name. Hidden folders are passed over, and links are followed.
pub(super) fn files_in(folder: &Path) -> Result<Vec<InputFile>> {
    std::fs::read_dir(folder).map_err(|cause| Error::io(folder.display(), cause))?;
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let why = |cause: &io::Error| WhyUnread::of(cause).unwrap_or(WhyUnread::Unopened);
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| !is_hidden_folder(entry)) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                files.push(in_folder(entry.path(), entry.path().metadata().map_err(|cause| why(&cause))));
            }
            Ok(_) => {}
            Err(failure) => {
                // Only a loop of links has no error from the system.
                let why = failure.io_error().map_or(WhyUnread::Repeat, why);
                files.push(in_folder(failure.path().unwrap_or(folder), Err(why)));
            }
        }
    }
    if files.is_empty() {
        return Err(Error::input(folder.display(), "the folder holds no files"));
    }
    leave_out_second_names(&mut files);
    Ok(files)
}

fn is_hidden_folder(entry: &DirEntry) -> bool {
    entry.depth() > 0 && entry.file_type().is_dir() && entry.file_name().as_encoded_bytes().starts_with(b".")
}

fn in_folder(path: &Path, found: Result<Metadata, WhyUnread>) -> InputFile {
    let size = found.as_ref().map_or(0, Metadata::len);
    let origin = found.map_or_else(Origin::LeftOut, |metadata| Origin::File(path.into(), FileAsFound::new(&metadata)));
    InputFile { origin, name: path.display().to_string(), size: Some(size), found: HowFound::InFolder }
}

/// A link such as `current.log` must not count its log twice. A file's own name wins over a link to it.
fn leave_out_second_names(files: &mut [InputFile]) {
    let mut files: Vec<&mut InputFile> = files.iter_mut().collect();
    files.stable_sort_by_cached_key(|file| file.path().is_some_and(Path::is_symlink));
    let mut seen = std::collections::HashSet::new();
    for file in files {
        if let Some(Ok(real)) = file.path().map(Path::canonicalize)
            && !seen.insert(real)
        {
            file.origin = Origin::LeftOut(WhyUnread::Repeat);
            file.size = Some(0);
        }
    }
}
