//! Notices that a log was rotated while robolog ran: emptied, as by logrotate's `copytruncate`, or renamed so that
//! another file took its name.
//!
//! An emptied file simply ends early, so nothing else would tell it from a whole one. A log that only grows is whole
//! up to where the reading stopped.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::time::SystemTime;

/// A file that is emptied can grow back to its old size, and then starts with other bytes.
const HEAD_SIZE: u64 = 512;

/// What a file was when it was found, which may be long before it is opened.
#[derive(Clone)]
pub(super) struct FileAsFound {
    size: u64,
    modified: Option<SystemTime>,
    #[cfg(unix)]
    identity: u64,
    #[cfg(not(unix))]
    identity: Option<SystemTime>,
}

impl FileAsFound {
    pub(super) fn new(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let identity = std::os::unix::fs::MetadataExt::ino(metadata);
        #[cfg(not(unix))]
        let identity = metadata.created().ok();
        Self { size: metadata.len(), modified: metadata.modified().ok(), identity }
    }

    /// Some network drives give a file a new identity now and then, so its size or its time must differ too.
    fn is_other_than(&self, now: &Self) -> bool {
        now.size < self.size
            || (now.identity != self.identity && (now.size, now.modified) != (self.size, self.modified))
    }
}

/// Calls `read`, and fails if `file` is not the one that was found, or has lost any of its content by the end.
pub(super) fn watch(
    mut file: &File,
    found: Option<&FileAsFound>,
    read: impl FnOnce() -> io::Result<()>,
) -> io::Result<()> {
    let opened = FileAsFound::new(&file.metadata()?);
    let head = head_of(file)?;
    let outcome = read();
    let is_replaced = found.is_some_and(|found| found.is_other_than(&opened));
    let is_shorter = file.metadata()?.len() < opened.size.max(file.stream_position()?);
    if is_replaced || is_shorter || !head_of(file)?.starts_with(&head) {
        return Err(super::invalid(
            "the file was emptied or replaced during this run, as happens when logs are rotated; run robolog again",
        ));
    }
    outcome
}

/// Returns the file that standard input was redirected from, if it was. Only Unix can tell.
pub(super) fn file_of_standard_input() -> Option<File> {
    #[cfg(unix)]
    let file = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned().ok().map(File::from);
    #[cfg(not(unix))]
    let file: Option<File> = None;
    file.filter(|file| file.metadata().is_ok_and(|metadata| metadata.is_file()))
}

/// Returns the first bytes of a file, and leaves its position as it was.
fn head_of(mut file: &File) -> io::Result<Vec<u8>> {
    let position = file.stream_position()?;
    let mut head = Vec::new();
    file.rewind()?;
    file.take(HEAD_SIZE).read_to_end(&mut head)?;
    file.seek(SeekFrom::Start(position))?;
    Ok(head)
}
