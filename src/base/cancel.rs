//! Stops long work from another thread.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::error::{Error, Result};

/// Stops a read or a replay that has a clone of it in its options, which then ends in [`Error::Cancelled`].
///
/// A read stops within one chunk of input, unless a reader keeps it waiting. A replay stops within one 256th of the
/// URLs, once its proofs are done; those are bounded, and usually take milliseconds.
///
/// ```
/// use robolog::{Catalogue, Error, Inputs, ReadOptions, Traffic};
///
/// let options = ReadOptions::default();
/// let token = options.cancel.clone();
/// token.cancel();
/// let read = Traffic::read(&Inputs::find(["samples/access.log.gz"])?, &Catalogue::builtin(), &options);
/// assert!(matches!(read, Err(Error::Cancelled)));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CancelToken {
    is_set: Arc<AtomicBool>,
    should_stop: Option<fn() -> bool>,
}

impl CancelToken {
    /// Returns a token for a program with one thread, such as a browser's worker, where nobody else could cancel it.
    /// The work calls `should_stop` wherever it can stop, and ends once that has returned true.
    pub fn polling(should_stop: fn() -> bool) -> Self {
        Self { should_stop: Some(should_stop), ..Self::default() }
    }

    /// Stops all work that has this token, now and later. Further work needs a new one.
    pub fn cancel(&self) {
        self.is_set.store(true, Relaxed);
    }

    /// Returns whether this token or a clone of it was cancelled.
    pub fn is_cancelled(&self) -> bool {
        if self.should_stop.is_some_and(|should_stop| should_stop()) {
            self.cancel();
        }
        self.is_set.load(Relaxed)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}
