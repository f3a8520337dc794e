//! Temporary files, for whatever does not fit in memory. They have no names, so no failure leaves one behind.
//!
//! Only this module makes such files. On a target with no files, such as WebAssembly, work that needs one ends
//! in [`Error::OutOfMemory`].

mod rows;
mod sums;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub(crate) use rows::PackedRows;
pub(crate) use sums::SumsByKey;

use super::error::{Error, Result};
use super::setting::Setting;

const HAS_FILES: bool = cfg!(any(unix, windows));

pub(crate) fn default_folder() -> PathBuf {
    // `temp_dir` panics on a target with no files.
    if HAS_FILES { std::env::temp_dir() } else { "/tmp".into() }
}

/// Copies a stream so that it can be read in any order. The copy moves to a file once it has 8 MiB, if the target has
/// files.
pub(crate) fn seekable_copy(mut bytes: impl Read, folder: &Path) -> io::Result<impl Read + Seek> {
    const HELD: u64 = if HAS_FILES { 8 << 20 } else { usize::MAX as u64 };
    let mut copy = tempfile::spooled_tempfile_in(HELD as usize, folder);
    if io::copy(&mut bytes.by_ref().take(HELD), &mut copy)? == HELD {
        copy.roll().map_err(|cause| io::Error::other(no_room(folder, &cause)))?;
        io::copy(&mut bytes, &mut copy)?;
    }
    Ok(copy)
}

/// A temporary file of blocks, which is made when the first block is written.
pub(crate) struct Spill {
    pub folder: PathBuf,
    file: Mutex<Option<File>>,
    /// The first failure of [`Self::write_or_defer`], after which blocks are missing.
    deferred: Mutex<Option<Error>>,
}

#[derive(Clone, Copy)]
pub(crate) struct SpillRange {
    offset: u64,
    pub length: usize,
}

/// Bytes that wait in memory, or on a spill.
#[derive(Clone)]
pub(crate) enum Block {
    Held(Vec<u8>),
    Spilled(SpillRange),
}

impl Block {
    fn length(&self) -> usize {
        match self {
            Self::Held(bytes) => bytes.len(),
            Self::Spilled(extent) => extent.length,
        }
    }
}

impl Spill {
    pub(crate) fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), file: Mutex::default(), deferred: Mutex::default() }
    }

    pub(crate) fn write(&self, block: &[u8]) -> Result<SpillRange> {
        self.with_file(|file| {
            let offset = file.seek(SeekFrom::End(0))?;
            file.write_all(block).map(|()| SpillRange { offset, length: block.len() })
        })
    }

    /// Writes a block for a caller that cannot fail. That caller must [`Self::check`] before it reads.
    fn write_or_defer(&self, block: &[u8]) -> Option<Block> {
        let defer = |failure| _ = self.deferred.lock().expect("no holder panics").get_or_insert(failure);
        self.write(block).map(Block::Spilled).map_err(defer).ok()
    }

    fn check(&self) -> Result<()> {
        self.deferred.lock().expect("no holder panics").take().map_or(Ok(()), Err)
    }

    pub(crate) fn read(&self, extent: SpillRange, block: &mut Vec<u8>) -> Result<()> {
        block.resize(extent.length, 0);
        self.with_file(|file| file.seek(SeekFrom::Start(extent.offset)).and_then(|_| file.read_exact(block)))
    }

    /// Returns a block's bytes. A spilled block is read into `buffer`.
    pub(crate) fn bytes_of<'b>(&self, block: &'b Block, buffer: &'b mut Vec<u8>) -> Result<&'b [u8]> {
        match block {
            Block::Held(bytes) => Ok(bytes),
            Block::Spilled(extent) => self.read(*extent, buffer).map(|()| buffer.as_slice()),
        }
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

fn no_room(folder: &Path, cause: &io::Error) -> Error {
    if !HAS_FILES {
        return Error::OutOfMemory;
    }
    let cause = format!("the work needs a temporary file, and none can be kept in this folder ({cause})");
    Error::input(folder.display(), cause).see(&[Setting::TempDir])
}

/// One of several equal ranges of hashes. What is too large to sum at once is read once for each range.
#[derive(Clone, Copy)]
pub(crate) struct HashRange {
    index: u64,
    count: u64,
}

impl HashRange {
    /// Returns enough ranges for each one's part of `size` bytes to fit in `room`.
    pub(crate) fn all(size: usize, room: usize) -> impl Iterator<Item = Self> {
        let count = size.div_ceil(room) as u64;
        (0..count).map(move |index| Self { index, count })
    }

    #[inline(always)]
    pub(crate) fn holds(self, hash: u32) -> bool {
        (u64::from(hash) * self.count) >> 32 == self.index
    }
}
