//! From names on a command line to chunks of whole records: open, decompress, decode, cut.

mod chunk;
mod gzip;
mod json_stream;
mod pull;
mod sitemap;
mod unpack;
mod workbook;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub(crate) use chunk::{Buffer, Chunker, Latch};
pub(crate) use json_stream::{one_record_a_line, record_depth, without_repeated_requests};
pub(crate) use sitemap::{is_sitemap, sitemap_rows};
pub(crate) use unpack::{Member, Packing, unpack};
use walkdir::WalkDir;

use crate::error::{Error, Result};

/// The files to read, with folders expanded. None is open yet, so there may be any number.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub(crate) files: Vec<InputFile>,
    pub(crate) warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct InputFile {
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    pub name: String,
    /// `None` for a pipe.
    pub size: Option<u64>,
    pub in_folder: bool,
}

impl Inputs {
    /// Finds the files that `paths` name. A folder is searched recursively, and `-` is standard input.
    pub fn find<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Result<Self> {
        let mut inputs = Self::default();
        for path in paths {
            inputs.add(path.as_ref())?;
        }
        if inputs.files.iter().filter(|file| file.path.is_none()).count() > 1 {
            return Err(Error::Options("standard input can be read only once, and `-` is given twice".into()));
        }
        let mut seen = HashSet::new();
        let is_repeat = |path: &&Path| path.canonicalize().is_ok_and(|real| !seen.insert(real));
        let repeated: Vec<_> = inputs.paths().filter(is_repeat).map(|path| path.display().to_string()).collect();
        if !repeated.is_empty() {
            let names = crate::words::list(repeated, 3);
            inputs.warnings.push(format!("given more than once, and counted each time: {names}"));
        }
        Ok(inputs)
    }

    /// The files, without standard input.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter_map(|file| file.path.as_deref())
    }

    /// Their size on disk, unless one is a pipe.
    pub fn total_bytes(&self) -> Option<u64> {
        self.files.iter().map(|file| file.size).sum()
    }

    fn add(&mut self, path: &Path) -> Result<()> {
        if path == Path::new("-") {
            self.files.push(InputFile { path: None, name: "standard input".into(), size: None, in_folder: false });
            return Ok(());
        }
        if !path.is_dir() {
            return self.add_file(path, false);
        }
        let known = self.files.len();
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        let is_hidden_folder = |entry: &walkdir::DirEntry| {
            entry.depth() > 0 && entry.file_type().is_dir() && entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        for entry in walk.filter_entry(|entry| !is_hidden_folder(entry)) {
            let entry = entry.map_err(|cause| Error::input(path.display(), cause))?;
            if entry.file_type().is_file() {
                self.add_file(entry.path(), true)?;
            }
        }
        if self.files.len() == known {
            return Err(Error::input(path.display(), "the folder holds no files"));
        }
        Ok(())
    }

    fn add_file(&mut self, path: &Path, in_folder: bool) -> Result<()> {
        let metadata = path.metadata().map_err(|cause| Error::io(path.display(), cause))?;
        let size = metadata.is_file().then_some(metadata.len());
        self.files.push(InputFile { path: Some(path.into()), name: path.display().to_string(), size, in_folder });
        Ok(())
    }
}

/// Whether a file is one that macOS, Windows or Office leaves in folders and archives.
pub(crate) fn is_system_file(name: &str) -> bool {
    let name = crate::words::file_name(name);
    matches!(name, ".DS_Store" | "Thumbs.db" | "desktop.ini") || name.starts_with("._") || name.starts_with("~$")
}

/// A fault in what a stream holds.
fn invalid(cause: impl ToString) -> std::io::Error {
    std::io::Error::new(std::io::ErrorKind::InvalidData, cause.to_string())
}
