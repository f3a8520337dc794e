//! The table on disk: gzipped, tab-separated text, as docs/snapshots.md describes it.
//!
//! Users keep these files, so whatever version 1 means here must stay readable in every later release.

mod members;
mod read;
mod rows;
mod runs;
mod write;

pub(super) use read::{Requests, Row, Seen, parse};
use serde::{Deserialize, Serialize};

use super::{Client, LineCounts, Metadata, StatusClass, Sums, Verification};
use crate::url;

const VERSION: u64 = 1;
const COLUMNS: &str = "host\turl\tkind\tclient\tstatus\tday\trequests\tbytes\tmicroseconds\t";

/// The note of the last row.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct End {
    /// How many rows stand between the header and this one.
    rows: u64,
    lines: u64,
    records: u64,
    unreadable: u64,
    filtered: u64,
    has_bytes: bool,
    has_referrers: bool,
    has_response_times: bool,
    masked: bool,
    weight: Option<String>,
}

impl End {
    fn new(rows: u64, logs: LineCounts, metadata: &Metadata) -> Self {
        Self {
            rows,
            lines: logs.lines,
            records: logs.records,
            unreadable: logs.unreadable,
            filtered: metadata.filtered,
            has_bytes: metadata.has_bytes,
            has_referrers: metadata.has_referrers,
            has_response_times: metadata.has_response_times,
            masked: metadata.masked,
            weight: metadata.weight.clone(),
        }
    }

    /// The metadata that no other row gives.
    pub(super) fn into_metadata(self) -> Metadata {
        Metadata {
            total: Sums::of_requests(self.filtered),
            filtered: self.filtered,
            has_bytes: self.has_bytes,
            has_referrers: self.has_referrers,
            has_response_times: self.has_response_times,
            masked: self.masked,
            weight: self.weight,
            ..Metadata::default()
        }
    }
}

fn status_name(status: StatusClass) -> &'static str {
    match status {
        StatusClass::Unknown => "",
        StatusClass::Ok => "ok",
        StatusClass::Redirect => "redirect",
        StatusClass::Gone => "gone",
        StatusClass::Failure => "failure",
        StatusClass::Other => "other",
    }
}

/// A row's kind and client, with the tab between them.
fn who(client: &Client) -> String {
    match client {
        Client::Person => "person\t".into(),
        Client::Bot(name, Verification::Unchecked) => format!("bot\t{name}"),
        Client::Bot(name, Verification::Verified) => format!("verified\t{name}"),
        Client::Bot(name, Verification::Failed) => format!("spoofed\t{name}"),
        Client::Landing(crawler) => format!("landing\t{crawler}"),
        Client::Unattributed | Client::Blank(_) => "unattributed\t".into(),
        Client::Listed => "listed\t".into(),
    }
}

/// The reverse of [`who`].
pub(super) fn client(who: &[u8]) -> Option<Client> {
    let text = url::text(who);
    let (kind, name) = text.split_once('\t')?;
    Some(match kind {
        "person" => Client::Person,
        "bot" => Client::Bot(name.into(), Verification::Unchecked),
        "verified" => Client::Bot(name.into(), Verification::Verified),
        "spoofed" => Client::Bot(name.into(), Verification::Failed),
        "landing" => Client::Landing(name.into()),
        "unattributed" => Client::Unattributed,
        "listed" => Client::Listed,
        _ => return None,
    })
}

pub(super) fn is_landing(who: &[u8]) -> bool {
    who.starts_with(b"landing\t")
}

pub(super) fn is_checked(who: &[u8]) -> bool {
    who.starts_with(b"verified\t") || who.starts_with(b"spoofed\t")
}
