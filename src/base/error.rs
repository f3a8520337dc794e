//! Why robolog could not answer.

use std::io;

use super::setting::Setting;
use super::wording::printable;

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
        /// The settings that could mend it.
        settings: Vec<Setting>,
    },
    /// The options contradict each other or the input.
    #[error("{cause}")]
    Options {
        /// What is wrong with them.
        cause: String,
        /// The settings that could mend it.
        settings: Vec<Setting>,
    },
    /// The work does not fit in memory, and the target has no files that it could spill to. WebAssembly has none.
    #[error(
        "these files need more memory than a browser gives to one page. The command-line tool has no such limit, and \
         its command `robolog ui` opens this same page"
    )]
    OutOfMemory,
    /// The caller stopped the work, through a [`CancelToken`](crate::CancelToken).
    #[error("the work was cancelled")]
    Cancelled,
}

impl Error {
    /// Returns the settings that could mend the error. A front end adds its own names for them to the text.
    pub fn settings(&self) -> &[Setting] {
        match self {
            Self::Input { settings, .. } | Self::Options { settings, .. } => settings,
            Self::Io { .. } | Self::OutOfMemory | Self::Cancelled => &[],
        }
    }

    pub(crate) fn io(name: impl ToString, cause: io::Error) -> Self {
        Self::Io { name: name.to_string(), cause }
    }

    pub(crate) fn input(name: impl ToString, cause: impl ToString) -> Self {
        Self::Input { name: name.to_string(), cause: cause.to_string(), settings: Vec::new() }
    }

    pub(crate) fn options(cause: impl ToString) -> Self {
        Self::Options { cause: cause.to_string(), settings: Vec::new() }
    }

    /// Points the user to the settings that could mend an error of the input or the options.
    pub(crate) fn see(mut self, helpful: &[Setting]) -> Self {
        if let Self::Input { settings, .. } | Self::Options { settings, .. } = &mut self {
            settings.extend(helpful);
        }
        self
    }
}

/// The result of anything in robolog that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;
