//! What a user should know about how something was read or fetched: the facts, and their wording.

use std::fmt;

use crate::base::wording::{count, list};

pub(crate) const ENCODING_ADVICE: &str =
    "name its encoding with --encoding (windows-1252 for a CSV from Excel in Western Europe or America)";

/// Something that did not stop the work, and that may change what its result means. `Display` words it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// Files were given more than once, and are counted each time.
    #[non_exhaustive]
    RepeatedInputs {
        /// One name for each repeat.
        names: Vec<String>,
    },
    /// Some logs hold the same lines, which are counted each time.
    #[non_exhaustive]
    SameLines {
        /// Each such log, after an earlier one that has its lines.
        pairs: Vec<[String; 2]>,
    },
    /// Some snapshots cover the same time as another input. If they are of the same server, it is counted twice.
    #[non_exhaustive]
    SameTime {
        /// Each such input, after an earlier one that covers some of its time.
        pairs: Vec<[String; 2]>,
    },
    /// Some files in folders or archives could not be read, and were left out.
    #[non_exhaustive]
    InputsSkipped {
        /// Those files.
        sources: Vec<String>,
    },
    /// One of the first lines that could not be read.
    #[non_exhaustive]
    UnreadableLine {
        /// The file, member or sheet.
        source: String,
        /// The line, counted from 1.
        line: u64,
        /// What is wrong with it.
        reason: &'static str,
    },
    /// There are more unreadable lines than those that are named.
    #[non_exhaustive]
    MoreUnreadableLines {
        /// How many more.
        lines: u64,
    },
    /// Most lines of some inputs are unreadable, so their format was probably mistaken.
    #[non_exhaustive]
    MostlyUnreadable {
        /// Those inputs.
        sources: Vec<String>,
    },
    /// Many lines of some inputs are in another layout than the rest.
    #[non_exhaustive]
    OtherLayout {
        /// Those inputs.
        sources: Vec<String>,
    },
    /// No request of some logs has a query, so they probably leave queries out.
    #[non_exhaustive]
    NoQueries {
        /// Those logs.
        sources: Vec<String>,
    },
    /// Many requests have no user agent, in logs in which others have one.
    #[non_exhaustive]
    AgentsMissing {
        /// Those logs.
        sources: Vec<String>,
        /// How many requests have none.
        requests: u64,
    },
    /// Some exports have text outside their URLs that is not UTF-8.
    #[non_exhaustive]
    NotUtf8 {
        /// Those exports.
        sources: Vec<String>,
    },
    /// Some logs have times that cannot be read, and so requests with no date.
    #[non_exhaustive]
    UnreadableTimes {
        /// Those logs.
        sources: Vec<String>,
    },
    /// Addresses were to be checked, and a snapshot holds none.
    #[non_exhaustive]
    SnapshotHasNoAddresses {
        /// The snapshot.
        source: String,
    },
    /// A period was asked for, which leaves out the requests with no date.
    #[non_exhaustive]
    UndatedLeftOut {
        /// How many they are.
        requests: u64,
    },
    /// An address with another path than `/robots.txt` was fetched.
    #[non_exhaustive]
    NotRobotsTxt {
        /// That address.
        address: String,
    },
    /// A site gave an answer that crawlers read as no restrictions.
    #[non_exhaustive]
    NoFile {
        /// The address of its robots.txt.
        address: String,
        /// The HTTP status.
        status: u16,
    },
    /// A site redirects so often that crawlers read it as no restrictions.
    #[non_exhaustive]
    TooManyRedirects {
        /// The address of its robots.txt.
        address: String,
        /// How many redirects crawlers follow.
        limit: u32,
    },
    /// A list of crawlers' addresses did not arrive, so those crawlers are not verified.
    #[non_exhaustive]
    NoAddressList {
        /// Where it is published.
        address: String,
        /// What went wrong.
        cause: String,
    },
    /// Some inputs are sitemap indexes, which were left out. The sitemaps that they list are not fetched.
    #[non_exhaustive]
    SitemapIndex {
        /// Those inputs.
        sources: Vec<String>,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::RepeatedInputs { names } => {
                write!(out, "given more than once, and counted each time: {}", list(names, 3))
            }
            Self::SitemapIndex { sources } => write!(
                out,
                "left out {}: a sitemap index lists no pages. Check that each sitemap that it names is given too",
                list(sources, 3)
            ),
            Self::SameLines { pairs } => {
                write!(out, "the same lines are in {}, and are counted each time", list_pairs(pairs))
            }
            Self::SameTime { pairs } => write!(
                out,
                "the same time is covered by {}, and is counted twice unless they are from different servers",
                list_pairs(pairs)
            ),
            Self::InputsSkipped { sources } => {
                write!(
                    out,
                    "left out {} that could not be read: {}",
                    count(sources.len() as u64, "file"),
                    list(sources, 3)
                )
            }
            Self::UnreadableLine { source, line, reason } => write!(out, "{source}:{line}: unreadable: {reason}"),
            Self::MoreUnreadableLines { lines } => write!(out, "and {}", count(*lines, "more unreadable line")),
            Self::MostlyUnreadable { sources } => write!(
                out,
                "{}: MOST LINES ARE UNREADABLE, so the format was probably mistaken and the figures cannot be trusted. \
                 `robolog inspect` shows how it is read",
                list(sources, 3)
            ),
            Self::OtherLayout { sources } => write!(
                out,
                "many lines of {} do not have the layout of the others, and are left out or may be misread",
                list(sources, 3)
            ),
            Self::NoQueries { sources } => write!(
                out,
                "no request in {} has a query, so the log probably leaves them out, and rules with a ? seem to block nothing",
                list(sources, 3)
            ),
            Self::AgentsMissing { sources, requests } => write!(
                out,
                "{} in {} have no user agent while others do, so crawlers among them are not counted",
                count(*requests, "request"),
                list(sources, 3)
            ),
            Self::NotUtf8 { sources } => {
                write!(out, "{}: some text outside the URLs is not valid UTF-8; {ENCODING_ADVICE}", list(sources, 3))
            }
            Self::UnreadableTimes { sources } => write!(
                out,
                "{}: some times cannot be read, or could be day/month as well as month/day, so those requests have no \
                 date. Write them as 2026-11-01 10:00:00",
                list(sources, 3)
            ),
            Self::SnapshotHasNoAddresses { source } => write!(
                out,
                "{source}: a snapshot holds no addresses; its crawlers are verified only if they were when it was made"
            ),
            Self::UndatedLeftOut { requests } => {
                write!(out, "--since and --until leave out {} with no date", count(*requests, "request"))
            }
            Self::NotRobotsTxt { address } => {
                write!(out, "{address} is fetched as given, but crawlers read only /robots.txt")
            }
            Self::NoFile { address, status } => {
                write!(out, "{address} answers {status}, which crawlers read as no restrictions")
            }
            Self::TooManyRedirects { address, limit } => {
                write!(out, "{address} redirects more than {limit} times, which crawlers read as no restrictions")
            }
            Self::NoAddressList { address, cause } => write!(out, "{address}: {cause}; its crawlers are not verified"),
        }
    }
}

fn list_pairs(pairs: &[[String; 2]]) -> String {
    let both = |[earlier, later]: &[String; 2]| {
        if earlier == later { format!("two inputs called {earlier}") } else { format!("both {earlier} and {later}") }
    };
    list(pairs.iter().map(both), 2)
}

pub(crate) fn texts(warnings: &[Warning]) -> Vec<String> {
    warnings.iter().map(Warning::to_string).collect()
}
