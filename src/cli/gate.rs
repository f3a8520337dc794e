//! The flags of a gate that `replay` and `followup` share, and the exit status that follows from it.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use robolog::Severity;
use robolog::report::{Check, CheckRow, Gate, Input};

use super::{Answer, terminal};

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

/// Says on standard error why there is no answer, if there is none.
pub fn answer(input: &Input, gate: Option<&Gate>, checks: &[CheckRow]) -> Answer {
    for damage in &input.damage {
        terminal::error(&format!("{damage}. The report covers only what could be read"));
    }
    let missing = gate.map_or(&[][..], |gate| &gate.missing);
    for row in checks.iter().filter(|row| missing.contains(&row.check)) {
        terminal::error(&format!("--require {}: that check could not run, as {}", row.check.as_str(), row.reason));
    }
    if !input.complete || !missing.is_empty() {
        return Answer::Unknown;
    }
    Answer::no_if(gate.is_some_and(|gate| !gate.passed))
}
