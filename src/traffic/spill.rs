//! The one temporary file that takes whatever does not fit in memory. It has no name, so no failure leaves it behind.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::error::{Error, Result};

pub(super) struct Spill {
    pub folder: PathBuf,
    file: Mutex<Option<File>>,
}

/// Where one block lies in the file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    offset: u64,
    pub length: usize,
}

impl Spill {
    pub(super) fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), file: Mutex::default() }
    }

    pub(super) fn write(&self, block: &[u8]) -> Result<Extent> {
        self.with_file(|file| {
            let offset = file.seek(SeekFrom::End(0))?;
            file.write_all(block).map(|()| Extent { offset, length: block.len() })
        })
    }

    pub(super) fn read(&self, extent: Extent, block: &mut Vec<u8>) -> Result<()> {
        block.resize(extent.length, 0);
        self.with_file(|file| file.seek(SeekFrom::Start(extent.offset)).and_then(|_| file.read_exact(block)))
    }

    fn with_file<T>(&self, work: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T> {
        let mut file = self.file.lock().expect("no holder panics");
        let opened = match &mut *file {
            Some(file) => Ok(file),
            none => tempfile::tempfile_in(&self.folder).map(|file| none.insert(file)),
        };
        opened.and_then(work).map_err(|cause| no_room(&self.folder, &cause))
    }
}

pub(super) fn no_room(folder: &Path, cause: &io::Error) -> Error {
    Error::input(
        folder.display(),
        format!("a temporary file cannot be kept here ({cause}); choose a folder with --temp-dir"),
    )
}
