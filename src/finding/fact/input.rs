//! What is doubtful about the traffic itself.

use crate::base::day::Day;
use crate::finding::{Code, Severity};
use crate::read::warning::{InputDoubt, Warning};

#[derive(Clone, Debug)]
pub(crate) enum InputFact {
    /// A problem with the reading that puts the figures in doubt. It has a [code](Self::code_of).
    Reading(Warning),
    /// Some files seemed to be misread when a snapshot was made.
    MisreadEarlier { files: u64 },
    /// Some files were skipped when a snapshot was made.
    SkippedEarlier { files: u64 },
    /// Some files held another's lines when a snapshot was made.
    SameLinesEarlier { files: u64 },
    /// One file was applied to these hosts, which come with their requests, busiest first.
    SeveralHosts { hosts: Vec<(String, u64)> },
    /// Some requests are from a log that has no user agents.
    NoUserAgent { requests: u64, judged_as: Vec<String> },
    /// Of the `checked` requests, `failed` came from an address that is not their crawler's.
    ProxyAddresses { failed: u64, checked: u64 },
    /// These numbers of requests with a search referrer were set aside, by who made them.
    ForgedVisits { by_form_bots: u64, by_scanners: u64, by_others: u64 },
    /// Crawlers only ever got 4xx for /robots.txt. `hosts` is empty if the log names none.
    RobotsTxtMissing { refused: u64, hosts: Vec<String> },
    /// Some fetches of /robots.txt got 5xx or 429. They are rare if they are under 1% on every host.
    RobotsTxtErrors { failed: u64, fetches: u64, crawlers: Vec<(String, u64)>, days: Vec<Day>, are_rare: bool },
}

impl InputFact {
    /// Returns the code of a warning that is serious enough to be a finding too.
    pub(crate) fn code_of(warning: &Warning) -> Option<Code> {
        Some(match warning.doubt?.0 {
            InputDoubt::Misread => Code::UnreadableInput,
            InputDoubt::NoQueries => Code::NoQueries,
            InputDoubt::AgentsMissing => Code::UserAgentsMissing,
            InputDoubt::Skipped => Code::InputSkipped,
            InputDoubt::SameLines | InputDoubt::SameTime => Code::OverlappingInputs,
        })
    }

    pub(super) fn code(&self) -> Code {
        match self {
            Self::Reading(warning) => Self::code_of(warning).expect("only a warning with a code becomes a fact"),
            Self::MisreadEarlier { .. } => Code::UnreadableInput,
            Self::SkippedEarlier { .. } => Code::InputSkipped,
            Self::SameLinesEarlier { .. } => Code::OverlappingInputs,
            Self::SeveralHosts { .. } => Code::SeveralHosts,
            Self::NoUserAgent { .. } => Code::NoUserAgent,
            Self::ProxyAddresses { .. } => Code::ProxyAddresses,
            Self::ForgedVisits { .. } => Code::ForgedVisits,
            Self::RobotsTxtMissing { .. } => Code::RobotsTxtMissing,
            Self::RobotsTxtErrors { .. } => Code::RobotsTxtErrors,
        }
    }

    pub(super) fn severity(&self) -> Severity {
        match self {
            Self::RobotsTxtErrors { are_rare: true, .. } => Severity::Note,
            _ => self.code().usual_severity(),
        }
    }
}
