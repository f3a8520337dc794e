//! A file that the page has handed over.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

/// Two logs that agree in this many first bytes are one log.
const COMPARED_BYTES: u64 = 64 << 10;

/// A function that fills a buffer from a position in a file, and returns how many bytes it wrote there.
pub type ReadAt = dyn Fn(u64, &mut [u8]) -> io::Result<usize> + Send + Sync;

/// A file that the page has handed over. The transport keeps its bytes, as any change of the input reads them again.
#[derive(Clone)]
pub struct Upload {
    /// Its name, with its folders if it was dropped in one. The name is only ever a label.
    pub name: String,
    /// Its size in bytes.
    pub length: u64,
    /// The number by which the transport finds the file again for a [copy](super::Workbench::adopt_session) of the
    /// session. A transport that makes no copies needs none.
    pub key: Option<u32>,
    /// Reads its bytes. It is never asked for any beyond `length`.
    pub read_at: Arc<ReadAt>,
}

pub(super) struct UploadReader {
    read_at: Arc<ReadAt>,
    length: u64,
    position: u64,
}

impl Upload {
    /// Returns a file that is built into robolog.
    pub(super) fn built_in(name: &str, bytes: &'static [u8]) -> Self {
        let read_at = Arc::new(move |position, out: &mut [u8]| (&bytes[position as usize..]).read(out));
        Self { name: name.into(), length: bytes.len() as u64, key: None, read_at }
    }

    /// Returns whether the file lies in a hidden folder, within a folder that was dropped.
    pub(super) fn is_hidden(&self) -> bool {
        self.name.rsplit_once('/').is_some_and(|(folders, _)| folders.contains("/."))
    }

    /// Returns whether this is the same file as an earlier upload of its name, perhaps grown since. It counts as
    /// the same if it starts with the earlier one's bytes. It also does if the earlier one can no longer be read, because a
    /// browser reads no file that has changed.
    pub(super) fn is_newer_copy_of(&self, earlier: &Self) -> bool {
        let head = |upload: &Self| {
            let mut bytes = Vec::new();
            upload.open().take(COMPARED_BYTES).read_to_end(&mut bytes).map(|_| bytes)
        };
        match head(earlier) {
            Ok(old) => earlier.length <= self.length && head(self).is_ok_and(|new| new.starts_with(&old)),
            Err(_) => true,
        }
    }

    pub(super) fn open(&self) -> UploadReader {
        UploadReader { read_at: Arc::clone(&self.read_at), length: self.length, position: 0 }
    }
}

impl Read for UploadReader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let wanted = self.length.saturating_sub(self.position).min(out.len() as u64) as usize;
        let count = if wanted == 0 { 0 } else { (self.read_at)(self.position, &mut out[..wanted])? };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for UploadReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.length.checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
