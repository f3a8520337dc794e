//! Reading in the background, with its progress.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};
use robolog::{CancelToken, ReadOptions};

/// Dropping it stops the reading.
pub struct Job<T> {
    outcome: Arc<OnceLock<Result<Arc<T>, String>>>,
    bytes_read: Arc<AtomicU64>,
    total_bytes: u64,
    cancel: CancelToken,
}

pub enum Status<'j, T> {
    Reading { done: u64, total: u64 },
    Failed(&'j str),
    Done(&'j Arc<T>),
}

impl<T: Send + Sync + 'static> Job<T> {
    /// `read` gets the options with this job's progress and token in them.
    pub fn start(
        mut options: ReadOptions,
        total_bytes: u64,
        read: impl FnOnce(&ReadOptions) -> Result<T> + Send + 'static,
    ) -> Self {
        let job =
            Self { outcome: Arc::default(), bytes_read: Arc::default(), total_bytes, cancel: CancelToken::default() };
        let bytes_read = Arc::clone(&job.bytes_read);
        options.progress = Some(Arc::new(move |bytes| _ = bytes_read.fetch_add(bytes, Relaxed)));
        options.cancel = job.cancel.clone();
        let outcome = Arc::clone(&job.outcome);
        std::thread::spawn(move || {
            // With no outcome, the page would show progress for ever.
            let result = catch_unwind(AssertUnwindSafe(|| read(&options)))
                .unwrap_or_else(|_| Err(anyhow!("robolog failed on these files; its terminal has the details")));
            outcome.get_or_init(|| result.map(Arc::new).map_err(|error| format!("{error:#}")));
        });
        job
    }

    pub fn status(&self) -> Status<'_, T> {
        match self.outcome.get() {
            None => Status::Reading { done: self.bytes_read.load(Relaxed), total: self.total_bytes },
            Some(Err(cause)) => Status::Failed(cause),
            Some(Ok(value)) => Status::Done(value),
        }
    }

    pub fn done(&self) -> Option<&Arc<T>> {
        self.outcome.get()?.as_ref().ok()
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}
