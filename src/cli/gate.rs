//! The flags of a gate that `replay` and `followup` share, and the exit status that follows from it.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use robolog::Severity;
use robolog::report::{Check, Header, Input};

use super::{ExitStatus, flags, terminal};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum FailOn {
    Error,
    Warning,
}

impl From<FailOn> for Severity {
    fn from(least: FailOn) -> Self {
        match least {
            FailOn::Error => Self::Error,
            FailOn::Warning => Self::Warning,
        }
    }
}

pub fn check_among(checks: &[Check]) -> impl TypedValueParser<Value = Check> {
    PossibleValuesParser::new(checks.iter().map(|check| check.as_str())).try_map(|name| name.parse::<Check>())
}

/// Returns the exit status for a report. If it has no answer, that is explained on standard error.
pub fn answer(header: &Header, input: Option<&Input>) -> ExitStatus {
    let damage = input.map_or(&[][..], |input| &input.damage);
    for cause in damage {
        terminal::error(&format!("{cause}. The figures cover only what could be read"));
    }
    let missing = header.gate.as_ref().map_or(&[][..], |gate| &gate.missing);
    for row in header.checks.iter().filter(|row| missing.contains(&row.check)) {
        let reason = flags::after(&row.reason, &row.reason.settings);
        terminal::error(&format!(
            "--require {}: the check of {} could not run, as {reason}",
            row.check.as_str(),
            row.check.label()
        ));
    }
    if !damage.is_empty() || !missing.is_empty() {
        return ExitStatus::Unknown;
    }
    ExitStatus::no_if(header.gate.as_ref().is_some_and(|gate| !gate.passed))
}
