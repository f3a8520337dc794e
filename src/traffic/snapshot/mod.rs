//! Snapshots store the table as gzipped, tab-separated text. docs/snapshots.md describes the format.
//!
//! Users keep these files, so whatever a version means here must stay readable in every later release.

mod masking;
mod members;
mod notes;
mod old_versions;
mod ranges;
mod read;
mod rows;
mod write;

pub(super) use notes::FetchNote;
use old_versions::SnapshotAncestry;
pub(super) use read::{SnapshotCounts, SnapshotRow, StoredCell, parse};
use serde::{Deserialize, Serialize};

use super::{
    ClickTable, Client, Engine, Forger, LineCounts, ListedBy, Metadata, StatusClass, Sums, Traffic, Verification, Visit,
};
use crate::crawler::CheckObstacle;
use crate::read::format::Indexing;
use crate::read::warning::InputDoubt;
use crate::url;

const VERSION: u64 = 3;
const COLUMNS: &str = "host\turl\tkind\tclient\tstatus\tday\trequests\tbytes\tmicroseconds\t";

/// The JSON in the note of a snapshot's last row.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct EndRow {
    /// How many rows stand between the header and this one.
    rows: u64,
    #[serde(flatten)]
    logs: LineCounts,
    filtered: u64,
    filtered_listed: u64,
    skipped_inputs: u64,
    repeated_inputs: u64,
    doubtful_inputs: u64,
    has_bytes: bool,
    has_referrers: bool,
    has_response_times: bool,
    masked: bool,
    #[serde(flatten)]
    ancestry: SnapshotAncestry,
    weight: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    click_tables: Vec<ClickTable>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    has_unknown_figures: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    space_is_plus: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    sample_interval: Option<u64>,
}

impl EndRow {
    fn new(rows: u64, traffic: &Traffic, has_lost_text: bool) -> Self {
        let metadata = traffic.metadata();
        let mut end = Self {
            rows,
            logs: traffic.line_counts(),
            filtered: metadata.filtered,
            filtered_listed: metadata.listed_filtered,
            skipped_inputs: metadata.skipped_earlier,
            repeated_inputs: metadata.repeated_earlier,
            doubtful_inputs: metadata.misread_earlier,
            has_bytes: metadata.has_bytes,
            has_referrers: metadata.has_referrers,
            has_response_times: metadata.has_response_times,
            masked: metadata.masked || has_lost_text,
            ancestry: SnapshotAncestry::of(metadata.omits),
            weight: metadata.weight.clone(),
            click_tables: metadata.click_tables.clone(),
            has_unknown_figures: metadata.has_unknown_figures,
            space_is_plus: metadata.space_is_plus,
            sample_interval: metadata.sample_interval,
        };
        for (doubt, inputs) in traffic.warnings().iter().filter_map(|warning| warning.doubt) {
            let count = match doubt {
                InputDoubt::Skipped => &mut end.skipped_inputs,
                InputDoubt::SameLines => &mut end.repeated_inputs,
                InputDoubt::Misread | InputDoubt::NoQueries | InputDoubt::AgentsMissing => &mut end.doubtful_inputs,
                InputDoubt::SameTime => continue,
            };
            *count = count.saturating_add(inputs);
        }
        end
    }

    /// Returns the metadata that no other row gives.
    pub(super) fn into_metadata(self) -> Metadata {
        Metadata {
            total: Sums::of_requests(self.filtered),
            filtered: self.filtered,
            listed: self.filtered_listed.min(self.filtered),
            listed_filtered: self.filtered_listed.min(self.filtered),
            skipped_earlier: self.skipped_inputs,
            repeated_earlier: self.repeated_inputs,
            misread_earlier: self.doubtful_inputs,
            omits: self.ancestry.omissions(),
            has_bytes: self.has_bytes,
            has_referrers: self.has_referrers,
            has_response_times: self.has_response_times,
            masked: self.masked,
            weight: self.weight,
            click_tables: self.click_tables,
            has_unknown_figures: self.has_unknown_figures,
            space_is_plus: self.space_is_plus,
            sample_interval: self.sample_interval,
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

const VISIT_KINDS: [(Visit, &str); 8] = [
    (Visit::Landing, "landing"),
    (Visit::Ai, "ai-visit"),
    (Visit::Image, "image-visit"),
    (Visit::Video, "video-visit"),
    (Visit::Redirected, "redirected-visit"),
    (Visit::Failed, "failed-visit"),
    (Visit::Paid, "paid-click"),
    (Visit::Listing, "listing-click"),
];
const BOT_KINDS: [(Verification, &str); 7] = [
    (Verification::Unchecked, "bot"),
    (Verification::Verified, "verified"),
    (Verification::Failed, "spoofed"),
    (Verification::Uncheckable(CheckObstacle::MissingList), "bot-missing-list"),
    (Verification::Uncheckable(CheckObstacle::OtherTime), "bot-other-time"),
    (Verification::Uncheckable(CheckObstacle::NoAddress), "bot-no-address"),
    (Verification::Uncheckable(CheckObstacle::Anonymised), "bot-anonymised"),
];
const FORGERS: [(Forger, &str); 3] =
    [(Forger::FormBot, "form-bot"), (Forger::Scanner, "scanner"), (Forger::Other, "other")];
const LISTS: [(ListedBy, &str); 11] = [
    (ListedBy::PlainList, ""),
    (ListedBy::Sitemap, "sitemap"),
    (ListedBy::Clicks(Engine::Default), "clicks"),
    (ListedBy::Clicks(Engine::Bing), "bing-clicks"),
    (ListedBy::Crawl(Indexing::Unknown), "crawl"),
    (ListedBy::Crawl(Indexing::Indexable), "crawl-indexable"),
    (ListedBy::Crawl(Indexing::Duplicate), "crawl-duplicate"),
    (ListedBy::Crawl(Indexing::Noindex), "crawl-noindex"),
    (ListedBy::Crawl(Indexing::Excluded), "crawl-excluded"),
    (ListedBy::Crawl(Indexing::Unreached), "crawl-unreached"),
    (ListedBy::Crawl(Indexing::Unexplained), "crawl-not-indexable"),
];
const ENGINES: [(Engine, &str); 2] = [(Engine::Default, ""), (Engine::Bing, "bingbot")];

fn name_in<T: PartialEq>(names: &[(T, &'static str)], value: T) -> &'static str {
    names.iter().find(|(known, _)| *known == value).expect("every value has a name").1
}

fn value_in<T: Copy>(names: &[(T, &str)], name: &str) -> Option<T> {
    names.iter().find(|(_, known)| *known == name).map(|(value, _)| *value)
}

/// Returns a row's kind and client, with the tab between them.
fn who(client: &Client) -> String {
    match client {
        Client::Person => "person\t".into(),
        Client::Bot(name, verification) => format!("{}\t{name}", name_in(&BOT_KINDS, *verification)),
        Client::Visit(visit, key) => format!("{}\t{key}", name_in(&VISIT_KINDS, *visit)),
        Client::Forged(forger) => format!("forged\t{}", name_in(&FORGERS, *forger)),
        Client::Unreferred => "unreferred\t".into(),
        Client::Unattributed | Client::Blank(_) => "unattributed\t".into(),
        Client::Listed(listed_by) => format!("listed\t{}", name_in(&LISTS, *listed_by)),
        Client::Clicks(engine) => format!("clicks\t{}", name_in(&ENGINES, *engine)),
        Client::SlashUnsure => "slash-unsure\t".into(),
        Client::ListedImage => "listed-image\t".into(),
    }
}

/// Parses the text that [`who`] returns.
pub(super) fn client(who: &[u8]) -> Option<Client> {
    let text = url::text(who);
    let (kind, name) = text.split_once('\t')?;
    Some(match kind {
        "person" => Client::Person,
        "forged" => Client::Forged(value_in(&FORGERS, name)?),
        "unreferred" => Client::Unreferred,
        "unattributed" => Client::Unattributed,
        "listed" => Client::Listed(value_in(&LISTS, name).unwrap_or(ListedBy::PlainList)),
        "clicks" => Client::Clicks(value_in(&ENGINES, name)?),
        "slash-unsure" => Client::SlashUnsure,
        "listed-image" => Client::ListedImage,
        _ if let Some(verification) = value_in(&BOT_KINDS, kind) => Client::Bot(name.into(), verification),
        _ => Client::Visit(value_in(&VISIT_KINDS, kind)?, name.into()),
    })
}
