//! Problems with reading or fetching that did not stop the work. Like an error, each is worded where it is found.

use std::fmt;

use crate::base::setting::Setting;

/// A problem that did not stop the work, and that may change what its result means.
///
/// `Display` gives its cause and the next step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    cause: String,
    advice: Option<&'static str>,
    settings: &'static [Setting],
    /// How the problem puts the figures in doubt, if it does, and in how many inputs.
    pub(crate) doubt: Option<(InputDoubt, u64)>,
}

/// The problems that are serious enough to be findings too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InputDoubt {
    Skipped,
    Misread,
    NoQueries,
    AgentsMissing,
    SameLines,
    SameTime,
}

impl Warning {
    /// Returns the settings with which the user can act on it.
    pub fn settings(&self) -> &'static [Setting] {
        self.settings
    }

    pub(crate) fn new(cause: String) -> Self {
        Self { cause, advice: None, settings: &[], doubt: None }
    }

    pub(crate) fn advise(self, next_step: &'static str) -> Self {
        Self { advice: Some(next_step), ..self }
    }

    pub(crate) fn see(self, settings: &'static [Setting]) -> Self {
        Self { settings, ..self }
    }

    pub(crate) fn doubting(self, doubt: InputDoubt, inputs: u64) -> Self {
        Self { doubt: Some((doubt, inputs)), ..self }
    }

    pub(crate) fn cause(&self) -> &str {
        &self.cause
    }

    pub(crate) fn advice(&self) -> Option<&'static str> {
        self.advice
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.cause)?;
        self.advice.map_or(Ok(()), |advice| write!(out, "; {advice}"))
    }
}
