//! The top of a page: the decision, the worst line, what was not checked, and the main figures.

use askama::Template;

use super::cards::{Card, cards};
use super::findings::GroupView;
use super::names::ShortNames;
use crate::base::wording::shorten;
use crate::report::{Decision, Report};

#[derive(Template)]
#[template(path = "verdict.html")]
pub(super) struct VerdictView<'v> {
    report: &'v Report,
    answer: String,
    /// What the decision must not be taken to mean.
    pub caution: Option<String>,
    worst: Option<&'v GroupView>,
    alerts: Vec<Alert>,
    cards: Vec<Card>,
}

struct Alert {
    is_good: bool,
    text: String,
}

impl<'v> VerdictView<'v> {
    pub(super) fn new(report: &'v Report, worst: Option<&'v GroupView>, names: &ShortNames) -> Self {
        let alert = |is_good, line: String| Alert { is_good, text: shorten(&names.within(&line), 500) };
        let damage = report.damage_line().map(|line| alert(false, line));
        let gate = report.header.gate.as_ref().map(|gate| alert(gate.passed, gate.line()));
        Self {
            report,
            answer: shorten(&names.within(&report.header.answer), 500),
            caution: None,
            worst,
            alerts: damage.into_iter().chain(gate).collect(),
            cards: cards(report),
        }
    }
}

impl Decision {
    /// The class that colours it.
    pub(super) fn tone(self) -> &'static str {
        match self {
            Self::DoNotShip | Self::ActNow => "error",
            Self::Check | Self::TooEarly | Self::NoChange => "warning",
            Self::NoHarmFound => "fine",
        }
    }
}
