//! What is doubtful about the traffic itself.

use crate::base::day::Day;
use crate::finding::{Code, Severity};

#[derive(Clone, Debug)]
pub(crate) enum InputFact {
    Unreadable {
        sources: Vec<String>,
    },
    OtherLayout {
        sources: Vec<String>,
    },
    NoQueries {
        sources: Vec<String>,
    },
    AgentsMissing {
        sources: Vec<String>,
        requests: u64,
    },
    /// So many files drew one of the four doubts above when a snapshot was made.
    MisreadEarlier {
        files: u64,
    },
    Skipped {
        sources: Vec<String>,
    },
    /// So many files were skipped when a snapshot was made.
    SkippedEarlier {
        files: u64,
    },
    SameLines {
        pairs: Vec<[String; 2]>,
    },
    /// So many files held another's lines when a snapshot was made.
    SameLinesEarlier {
        files: u64,
    },
    SameTime {
        pairs: Vec<[String; 2]>,
    },
    /// Each host with its requests, busiest first.
    SeveralHosts {
        hosts: Vec<(String, u64)>,
    },
    NoUserAgent {
        requests: u64,
        judged_as: Vec<String>,
    },
    ProxyAddresses {
        failed: u64,
        checked: u64,
    },
    /// `hosts` is empty where the log names none.
    RobotsTxtMissing {
        refused: u64,
        hosts: Vec<String>,
    },
    /// Each crawler with its failed fetches, most first. They are rare if they are under 1% on every host.
    RobotsTxtErrors {
        failed: u64,
        fetches: u64,
        crawlers: Vec<(String, u64)>,
        days: Vec<Day>,
        are_rare: bool,
    },
}

impl InputFact {
    pub(super) fn code(&self) -> Code {
        match self {
            Self::Unreadable { .. } | Self::OtherLayout { .. } | Self::MisreadEarlier { .. } => Code::UnreadableInput,
            Self::NoQueries { .. } => Code::NoQueries,
            Self::AgentsMissing { .. } => Code::UserAgentsMissing,
            Self::Skipped { .. } | Self::SkippedEarlier { .. } => Code::InputSkipped,
            Self::SameLines { .. } | Self::SameLinesEarlier { .. } | Self::SameTime { .. } => Code::OverlappingInputs,
            Self::SeveralHosts { .. } => Code::SeveralHosts,
            Self::NoUserAgent { .. } => Code::NoUserAgent,
            Self::ProxyAddresses { .. } => Code::ProxyAddresses,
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
