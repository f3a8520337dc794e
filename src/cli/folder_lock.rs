//! Lets one run at a time put its files into a folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use same_file::Handle;

/// A locked file, which exists only while it is held. The system frees the lock of a run that is killed.
pub struct FolderLock {
    path: PathBuf,
    _held: Handle,
}

impl FolderLock {
    /// Waits for the lock on a folder. Returns `None` if files cannot be locked there, as on some network drives.
    pub fn wait_for(folder: &Path) -> Option<Self> {
        let path = folder.join(".robolog-lock");
        loop {
            // Another user's lock file can only be opened for reading.
            let file = File::options().write(true).create(true).truncate(false).open(&path);
            let file = file.or_else(|_| File::open(&path)).ok()?;
            let is_locked = file.lock().is_ok();
            let held = Handle::from_file(file).ok().filter(|_| is_locked);
            let Some(held) = held else {
                let _ = fs::remove_file(&path);
                return None;
            };
            // The run before may have removed the file while this one waited for it.
            if Handle::from_path(&path).is_ok_and(|now| now == held) {
                return Some(Self { path, _held: held });
            }
        }
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
