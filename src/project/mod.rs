//! What every job on traffic shares: the request, and the way that a URL is judged.
//!
//! A [`Request`] holds the user's files and settings. From it and the traffic, a [`Plan`] works out which crawlers are
//! judged by which rules on which host. A walk over the traffic then turns each distinct URL into a [`JudgedUrl`], and
//! shows it to a job's [`Question`]s, each of which gathers one kind of figure.

mod clicks;
mod dependencies;
mod evidence;
mod gate;
mod harm_key;
mod hosts;
mod input_findings;
mod input_summary;
mod judged_url;
mod listed;
mod masked;
mod memo;
mod plan;
mod protected;
mod protected_hosts;
mod question;
mod request;
mod request_counts;
mod roles;
mod shown_uses;
mod site;
mod two_meanings;
mod weight;

pub(crate) use dependencies::{Dependency, DependencyId, NeededCrawler};
pub(crate) use evidence::{Evidence, EvidenceBy, with_evidence};
pub(crate) use harm_key::{HarmKey, HarmStatus};
pub(crate) use hosts::{GovernedHost, REQUESTS_OF_A_REAL_HOST, is_minor};
pub(crate) use input_summary::{CountedInput, by_name};
pub(crate) use judged_url::{JudgedCrawl, JudgedUrl, Ruling, TrafficAmount, UrlJudge};
pub(crate) use listed::has_protected_sitemap;
pub(crate) use masked::MaskedValues;
pub(crate) use memo::PathClass;
pub(crate) use plan::{MatcherPair, Plan, PlannedSite, SiteCrawler, SiteId, SiteRule};
pub use protected::Protected;
pub(crate) use protected::{ProtectedUrl, Protection};
pub(crate) use protected_hosts::ProtectedHosts;
pub(crate) use question::{Question, QuestionWalk};
pub use request::{HostFile, Job, Needs, Request};
pub(crate) use request_counts::{Fetches, RequestCounter, RequestCounts};
pub(crate) use roles::{CrawlerId, Place};
pub(crate) use shown_uses::ShownUse;
pub use site::Site;
pub use weight::WeightKind;

/// Adds to a sum without overflowing. Sums of visits need this, as visits are in no total that has a limit.
#[inline]
pub(crate) fn add_to(sum: &mut u64, more: u64) {
    *sum = sum.saturating_add(more);
}
