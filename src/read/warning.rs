//! Problems with reading or fetching that did not stop the work. This is the one place that words them.

use std::fmt;

use crate::base::setting::Setting;
use crate::base::wording::{count, list};

pub(crate) const ENCODING_ADVICE: &str =
    "name its encoding, which is windows-1252 for a CSV from Excel in Western Europe or America";

/// A problem that did not stop the work, and that may change what its result means.
///
/// `Display` gives its cause and the next step. A `source` is the name of a file, an archive's member or a sheet.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's text explains its fields")]
pub enum Warning {
    /// These files were given more than once, and are counted each time.
    RepeatedInputs { names: Vec<String> },
    /// Each pair of logs holds the same lines, which are counted twice.
    SameLines { pairs: Vec<[String; 2]> },
    /// Each pair of inputs, one of them a snapshot, covers some of the same time.
    SameTime { pairs: Vec<[String; 2]> },
    /// These files in folders or archives could not be read, and were left out.
    InputsSkipped { sources: Vec<String> },
    /// This is one of the first lines that could not be read. Lines count from 1.
    UnreadableLine { source: String, line: u64, reason: &'static str },
    /// So many more lines are unreadable than those that are named.
    MoreUnreadableLines { lines: u64 },
    /// Most lines of these inputs are unreadable, so their format was probably mistaken.
    MostlyUnreadable { sources: Vec<String> },
    /// Many lines of these inputs are in another layout than the rest.
    OtherLayout { sources: Vec<String> },
    /// No request of these logs has a query, so they probably leave queries out.
    NoQueries { sources: Vec<String> },
    /// So many requests of these logs have no user agent, while others have one.
    AgentsMissing { sources: Vec<String>, requests: u64 },
    /// These exports have text outside their URLs that is not UTF-8.
    NotUtf8 { sources: Vec<String> },
    /// These logs have times that cannot be read, and so requests with no date.
    UnreadableTimes { sources: Vec<String> },
    /// Addresses were to be checked, and this snapshot holds none.
    SnapshotHasNoAddresses { source: String },
    /// A period was asked for, which leaves out so many requests with no date.
    UndatedLeftOut { requests: u64 },
    /// This address was fetched, although its path is not `/robots.txt`.
    NotRobotsTxt { address: String },
    /// A site answered with an HTTP status that crawlers read as no restrictions.
    NoFile { address: String, status: u16 },
    /// A site redirects more often than crawlers follow, which they read as no restrictions.
    TooManyRedirects { address: String, limit: u32 },
    /// The list of crawlers' IP addresses that is published here did not arrive, so those crawlers are not verified.
    NoAddressList { address: String, cause: String },
    /// These inputs are sitemap indexes, which were left out. The sitemaps that they list are not fetched.
    SitemapIndex { sources: Vec<String> },
}

impl Warning {
    /// Returns the settings with which the user can act on it.
    pub fn settings(&self) -> &'static [Setting] {
        match self {
            Self::MostlyUnreadable { .. } => &[Setting::LogFormat, Setting::Field, Setting::InputFormat],
            Self::NoQueries { .. } => &[Setting::Field],
            Self::NotUtf8 { .. } => &[Setting::Encoding],
            Self::UndatedLeftOut { .. } => &[Setting::Period],
            _ => &[],
        }
    }

    /// Returns what is wrong, and what follows from it.
    pub(crate) fn cause(&self) -> String {
        let some = |names: &[String]| list(names, 3);
        match self {
            Self::RepeatedInputs { names } => format!("given more than once, and counted each time: {}", some(names)),
            Self::SitemapIndex { sources } => format!("left out {}: a sitemap index lists no pages", some(sources)),
            Self::SameLines { pairs } => {
                format!("the same lines are in {}, and are counted each time", list_pairs(pairs))
            }
            Self::SameTime { pairs } => format!(
                "the same time is covered by {}, and is counted twice unless they are from different servers",
                list_pairs(pairs)
            ),
            Self::InputsSkipped { sources } => {
                format!("left out {} that could not be read: {}", count(sources.len() as u64, "file"), some(sources))
            }
            Self::UnreadableLine { source, line, reason } => format!("{source}:{line}: unreadable: {reason}"),
            Self::MoreUnreadableLines { lines } => format!("and {}", count(*lines, "more unreadable line")),
            Self::MostlyUnreadable { sources } => format!(
                "most lines of {} are unreadable, so its format was probably mistaken and the figures cannot be trusted",
                some(sources)
            ),
            Self::OtherLayout { sources } => format!(
                "many lines of {} do not have the layout of the others, and are left out or may be misread",
                some(sources)
            ),
            Self::NoQueries { sources } => format!(
                "no request in {} has a query, so the log probably leaves them out, and rules with a ? seem to block nothing",
                some(sources)
            ),
            Self::AgentsMissing { sources, requests } => format!(
                "{} in {} have no user agent while others do, so crawlers among them are not counted",
                count(*requests, "request"),
                some(sources)
            ),
            Self::NotUtf8 { sources } => format!("{}: some text outside the URLs is not valid UTF-8", some(sources)),
            Self::UnreadableTimes { sources } => format!(
                "{}: some times cannot be read, or could be day/month as well as month/day, so those requests have no date",
                some(sources)
            ),
            Self::SnapshotHasNoAddresses { source } => {
                format!(
                    "{source}: a snapshot holds no addresses; its crawlers are verified only if they were when it was made"
                )
            }
            Self::UndatedLeftOut { requests } => {
                format!("the chosen period leaves out {} with no date", count(*requests, "request"))
            }
            Self::NotRobotsTxt { address } => {
                format!("{address} is fetched as given, but crawlers read only /robots.txt")
            }
            Self::NoFile { address, status } => {
                format!("{address} answers {status}, which crawlers read as no restrictions")
            }
            Self::TooManyRedirects { address, limit } => {
                format!("{address} redirects more than {limit} times, which crawlers read as no restrictions")
            }
            Self::NoAddressList { address, cause } => format!("{address}: {cause}; its crawlers are not verified"),
        }
    }

    /// Returns the next step, if there is one.
    pub(crate) fn advice(&self) -> Option<&'static str> {
        Some(match self {
            Self::SitemapIndex { .. } => "check that each sitemap that it names is given too",
            Self::SameLines { .. } => "leave out the copies",
            Self::SameTime { .. } => {
                "leave one out or, if they are from different servers, merge them with `robolog snapshot` first"
            }
            Self::InputsSkipped { .. } => {
                "name only the logs, or give such a file by itself to see what is wrong with it"
            }
            Self::MostlyUnreadable { .. } => "see how it is read with `robolog inspect`, and give its layout",
            Self::OtherLayout { .. } => {
                "see which lines with `robolog inspect`, and give each layout as a file of its own"
            }
            Self::NoQueries { .. } => {
                "see with `robolog inspect` which field is read, and name the column of the field `query`; or log the \
                 whole URL, which in nginx is `$request_uri`"
            }
            Self::AgentsMissing { .. } => {
                "see with `robolog inspect` whether the layout changes; if these are health checks, ignore this"
            }
            Self::NotUtf8 { .. } => ENCODING_ADVICE,
            Self::UnreadableTimes { .. } => "write them as 2026-11-01 10:00:00",
            _ => return None,
        })
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.cause())?;
        self.advice().map_or(Ok(()), |advice| write!(out, "; {advice}"))
    }
}

fn list_pairs(pairs: &[[String; 2]]) -> String {
    let both = |[earlier, later]: &[String; 2]| {
        if earlier == later { format!("two inputs called {earlier}") } else { format!("both {earlier} and {later}") }
    };
    list(pairs.iter().map(both), 2)
}
