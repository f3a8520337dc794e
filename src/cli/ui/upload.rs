//! The files that the page sends. They are kept, as adding a file or changing an option reads all of them again.
//!
//! The files of one request go one after another into a spool: a temporary file that has no name, so that the system
//! removes it however the process ends. A name that the page sends is only ever a label.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail, ensure};
use axum::extract::Multipart;
use indicatif::BinaryBytes;
use robolog::workbench::Upload;

/// The most files that one request may hold.
const MOST_FILES: usize = 100_000;

/// The disk space that all spools together may take.
pub struct Room {
    pub limit: u64,
    used: AtomicU64,
    folder: PathBuf,
}

impl Room {
    pub fn new(limit: u64, folder: &Path) -> Arc<Self> {
        Arc::new(Self { limit, used: AtomicU64::new(0), folder: folder.into() })
    }

    /// Refuses so many more bytes, if they do not fit.
    pub fn check(&self, bytes: u64) -> Result<()> {
        ensure!(
            self.used.load(Relaxed).saturating_add(bytes) <= self.limit,
            "The files given to this page may take {} together, and these would pass that. Remove some, or name \
             their folder when you start robolog, which then reads them where they are",
            BinaryBytes(self.limit)
        );
        Ok(())
    }

    fn trouble(&self) -> String {
        let folder = self.folder.display();
        format!("The files cannot be kept in {folder}. Free some space there, and give them again")
    }
}

struct Spool {
    file: Mutex<File>,
    length: AtomicU64,
    room: Arc<Room>,
}

impl Spool {
    fn append(&self, bytes: &[u8]) -> Result<()> {
        let length = bytes.len() as u64;
        self.room.check(length)?;
        self.room.used.fetch_add(length, Relaxed);
        self.length.fetch_add(length, Relaxed);
        self.file.lock().expect("no holder panics").write_all(bytes).with_context(|| self.room.trouble())
    }

    fn read_at(&self, position: u64, out: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().expect("no holder panics");
        file.seek(SeekFrom::Start(position))?;
        file.read(out)
    }
}

impl Drop for Spool {
    fn drop(&mut self) {
        self.room.used.fetch_sub(self.length.load(Relaxed), Relaxed);
    }
}

/// Stores all files of a request or, if it breaks off, none.
pub async fn receive(mut form: Multipart, room: &Arc<Room>) -> Result<Vec<Upload>> {
    let received = spool(&mut form, room).await;
    // A browser shows no answer until it has sent its whole request.
    while let Ok(Some(_)) = form.next_field().await {}
    received
}

async fn spool(form: &mut Multipart, room: &Arc<Room>) -> Result<Vec<Upload>> {
    let broke_off = "The files did not arrive whole. Give them again";
    let file = tempfile::tempfile_in(&room.folder).with_context(|| room.trouble())?;
    let spool = Arc::new(Spool { file: Mutex::new(file), length: AtomicU64::new(0), room: Arc::clone(room) });
    let mut uploads = Vec::new();
    while let Some(mut field) = form.next_field().await.context(broke_off)? {
        if uploads.len() == MOST_FILES {
            bail!("The page takes {MOST_FILES} files at a time. For more, name their folder when you start robolog");
        }
        let name = field.file_name().unwrap_or("file").to_string();
        let start = spool.length.load(Relaxed);
        while let Some(chunk) = field.chunk().await.context(broke_off)? {
            spool.append(&chunk)?;
        }
        let length = spool.length.load(Relaxed) - start;
        let spool = Arc::clone(&spool);
        let read_at = Arc::new(move |position, out: &mut [u8]| spool.read_at(start + position, out));
        uploads.push(Upload { name, length, key: None, read_at });
    }
    Ok(uploads)
}
