//! The settings that a message can point to.
//!
//! The library's messages state a cause in plain words. Each front end has its own name for a setting, such as a
//! flag, a command or a field of a form, and adds that name.

use std::fmt;

use serde::Serialize;

/// Something that a user can set or run in order to act on an error, a warning or a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setting {
    /// The robots.txt that is judged.
    Draft,
    /// The robots.txt that the draft replaces.
    Baseline,
    /// A robots.txt of its own for each host.
    FilePerHost,
    /// The URLs that must stay crawlable.
    Protected,
    /// The findings to leave out.
    Accepted,
    /// A file of further crawlers.
    Catalogue,
    /// The only crawlers to judge.
    Agents,
    /// Whether every request is judged, whoever sent it.
    AllTraffic,
    /// The only host to read.
    Host,
    /// The first and the last day to read.
    Period,
    /// The layout of a text log.
    LogFormat,
    /// The format of every input.
    InputFormat,
    /// The key or column that holds a field.
    Field,
    /// The encoding of the input.
    Encoding,
    /// The column that gives each row its weight.
    Weight,
    /// Whether the weight of an export counts visits or crawlers' requests.
    WeightKind,
    /// Whether crawlers' addresses are checked against their published ranges.
    Verify,
    /// Which logged address is checked.
    ClientAddress,
    /// The folder for temporary files.
    TempDir,
    /// The day on which the baseline went live.
    LiveSince,
    /// The day on which the draft was deployed.
    Shipped,
    /// The share of the crawl that a draft may newly block.
    MaxNewlyBlocked,
    /// The share of the landings that suggested rules may cost.
    MaxLandingsLost,
    /// The purposes of the crawlers to shut out.
    Block,
    /// The folder for the files of a full report.
    ReportFolder,
    /// Whether the result is written as CSV.
    CsvOutput,
    /// Whether the fixes for a robots.txt are saved.
    SaveFixes,
    /// Whether the new rules are given as code for a platform.
    Snippet,
    /// The job that shows how each input is read.
    Inspect,
    /// The job that checks the robots.txt which a site serves.
    LintLiveFile,
    /// The job that shortens a robots.txt without changing its meaning.
    LintFix,
    /// The job that lists the differences between two files.
    Diff,
    /// The job that compares the robots.txt which a site serves with a file.
    DiffLiveFile,
    /// The job that judges a draft on some traffic.
    Replay,
    /// The job that shows where the crawl goes, and drafts rules.
    Suggest,
    /// The job that sums logs into a snapshot.
    Snapshot,
    /// Whether a snapshot keeps the text of private URLs.
    Unmasked,
    /// The job that lists the known crawlers.
    ListCrawlers,
    /// The job that writes the verdicts for some URLs as CSV.
    SaveVerdicts,
}

/// Some text for the user, with the settings that it points to. In JSON and CSV it is only the text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct Message {
    /// The text, which is complete without the settings.
    pub text: String,
    /// The settings with which the user can act on the text.
    #[serde(skip)]
    pub settings: Vec<Setting>,
}

impl Message {
    pub(crate) fn new(text: impl Into<String>, settings: &[Setting]) -> Self {
        Self { text: text.into(), settings: settings.into() }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}
