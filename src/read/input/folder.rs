//! The files in a folder, and the entries that cannot be followed.

use std::fs::Metadata;
use std::io;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::InputFile;
use super::origin::Origin;
use super::rotation::AsFound;
use crate::base::error::{Error, Result};

/// An entry of a folder that is listed in the report, and not opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LeftOut {
    /// It may be a log on a disk that is not mounted.
    Missing,
    Forbidden,
    /// A link to a folder above it, or to a file that is read under another name.
    Repeat,
    Unopened,
}

impl LeftOut {
    /// `None` for a failure that is not about reaching the entry.
    pub(crate) fn of(cause: &io::Error) -> Option<Self> {
        match cause.kind() {
            io::ErrorKind::NotFound => Some(Self::Missing),
            io::ErrorKind::PermissionDenied => Some(Self::Forbidden),
            _ => None,
        }
    }

    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::Missing => "it is gone, or is a link to nothing",
            Self::Forbidden => "there is no permission to read it",
            Self::Repeat => "it is a link to what is read under another name",
            Self::Unopened => "it cannot be opened",
        }
    }
}

/// In the order of their names. Hidden folders are passed over, and links are followed.
pub(super) fn files_in(folder: &Path) -> Result<Vec<InputFile>> {
    std::fs::read_dir(folder).map_err(|cause| Error::io(folder.display(), cause))?;
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| !is_hidden_folder(entry)) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(match entry.path().metadata() {
                Ok(metadata) => in_folder(entry.path(), Ok(metadata)),
                Err(cause) => in_folder(entry.path(), Err(LeftOut::of(&cause).unwrap_or(LeftOut::Unopened))),
            }),
            Ok(_) => {}
            Err(failure) => {
                let why = if failure.loop_ancestor().is_some() {
                    LeftOut::Repeat
                } else {
                    failure.io_error().and_then(LeftOut::of).unwrap_or(LeftOut::Unopened)
                };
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

fn in_folder(path: &Path, found: std::result::Result<Metadata, LeftOut>) -> InputFile {
    let size = found.as_ref().map_or(0, Metadata::len);
    let origin = found.map_or_else(Origin::LeftOut, |metadata| Origin::File(path.into(), AsFound::new(&metadata)));
    InputFile { origin, name: path.display().to_string(), size: Some(size), in_folder: true }
}

/// A link such as `current.log` must not count its log twice. A file's own name wins over a link to it.
fn leave_out_second_names(files: &mut [InputFile]) {
    let mut files: Vec<&mut InputFile> = files.iter_mut().collect();
    files.sort_by_cached_key(|file| file.path().is_some_and(Path::is_symlink));
    let mut seen = std::collections::HashSet::new();
    for file in files {
        if let Some(Ok(real)) = file.path().map(Path::canonicalize)
            && !seen.insert(real)
        {
            file.origin = Origin::LeftOut(LeftOut::Repeat);
            file.size = Some(0);
        }
    }
}
