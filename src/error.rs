//! Why robolog could not answer.

use std::io;

use crate::wording::printable;

/// A reason that robolog could not answer. Its text names the file, the cause and, where there is one, the next step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be opened, read or written.
    #[error("{}: {cause}", printable(name))]
    Io {
        /// The file, as the user named it.
        name: String,
        /// What the system said.
        cause: io::Error,
    },
    /// A file or a site was reached, and what it holds cannot be used.
    #[error("{}: {cause}", printable(name))]
    Input {
        /// The file or address, with a line number where there is one.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The options contradict each other or the input.
    #[error("{0}")]
    Options(String),
    /// The caller stopped the work, through a [`CancelToken`](crate::CancelToken).
    #[error("the work was cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn io(name: impl ToString, cause: io::Error) -> Self {
        Self::Io { name: name.to_string(), cause }
    }

    pub(crate) fn input(name: impl ToString, cause: impl ToString) -> Self {
        Self::Input { name: name.to_string(), cause: cause.to_string() }
    }
}

/// The result of anything in robolog that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;
