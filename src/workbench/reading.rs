//! Files that are read together, and how far their reading has come.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use super::entries::EntryId;
use super::files::{self, GivenFile};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::read::input::Inputs;
use crate::traffic::ReadOptions;

/// The reading of some files, for the transport to run wherever it will not hold up the page.
pub struct ReadingTask(Box<dyn FnOnce() + Send>);

impl ReadingTask {
    /// Reads the files, and leaves the result with the workbench. It stops early if the user changes them.
    pub fn run(self) {
        self.0();
    }
}

/// The files that are read into one `T`.
pub(super) struct FileSet<T> {
    entries: Vec<EntryId>,
    /// The latest reading. There is none while there are no entries, or after an interruption.
    pub reading: Option<FileReading<T>>,
    /// How far that reading has come.
    pub bytes_read: Arc<AtomicU64>,
}

/// A reading that may still be under way. Dropping it stops its task.
pub(super) struct FileReading<T> {
    /// The task sets this when it ends.
    pub outcome: Arc<OnceLock<Result<Arc<T>>>>,
    pub total_bytes: u64,
    cancel: CancelToken,
}

impl<T: Send + Sync + 'static> FileSet<T> {
    pub(super) fn new() -> Self {
        Self { entries: Vec::new(), reading: None, bytes_read: Arc::default() }
    }

    /// Returns whether these are the files of the latest reading.
    pub(super) fn has(&self, files: &[(EntryId, GivenFile)]) -> bool {
        files.iter().map(|(id, _)| id).eq(&self.entries)
    }

    /// Returns the task that will `read` some files, unless there are none or they are those of the latest reading.
    /// Any reading of other files stops.
    pub(super) fn read(
        &mut self,
        files: Vec<(EntryId, GivenFile)>,
        mut options: ReadOptions,
        read: impl FnOnce(&Inputs, &ReadOptions) -> Result<T> + Send + 'static,
    ) -> Option<ReadingTask> {
        if self.has(&files) {
            return None;
        }
        let (entries, all): (Vec<EntryId>, Vec<GivenFile>) = files.into_iter().unzip();
        self.entries = entries;
        self.bytes_read = Arc::default();
        self.reading = (!all.is_empty()).then(|| FileReading {
            outcome: Arc::default(),
            total_bytes: all.iter().map(|given| given.bytes).sum(),
            cancel: CancelToken::default(),
        });
        let reading = self.reading.as_ref()?;
        let bytes_read = Arc::clone(&self.bytes_read);
        let tell_the_transport = options.progress.take();
        options.progress = Some(Arc::new(move |bytes| {
            bytes_read.fetch_add(bytes, Relaxed);
            tell_the_transport.iter().for_each(|tell| tell(bytes));
        }));
        options.cancel = reading.cancel.clone();

        let outcome = Arc::clone(&reading.outcome);
        Some(ReadingTask(Box::new(move || {
            let result = files::inputs(all).and_then(|inputs| read(&inputs, &options));
            outcome.get_or_init(|| result.map(Arc::new));
        })))
    }

    pub(super) fn is_awaited(&self) -> bool {
        self.reading.as_ref().is_some_and(|reading| reading.outcome.get().is_none())
    }

    /// Returns what was read, if the reading has ended well.
    pub(super) fn done(&self) -> Option<&Arc<T>> {
        self.reading.as_ref()?.outcome.get()?.as_ref().ok()
    }
}

impl<T> Drop for FileReading<T> {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}
