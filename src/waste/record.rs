//! What is kept of one URL's traffic.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::project::JudgedUrl;
use crate::traffic::StatusClass;
use crate::url::names::FamilyKind;
use crate::uses::UrlKind;

/// A part of the period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DaySpan {
    All,
    /// The first half, and whatever has no date.
    Early,
    Late,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ByDays {
    early: u64,
    late: u64,
}

impl ByDays {
    #[inline]
    pub(crate) fn add(&mut self, count: u64, is_late: bool) {
        let sum = if is_late { &mut self.late } else { &mut self.early };
        *sum = sum.saturating_add(count);
    }

    #[inline]
    pub(crate) fn on(self, days: DaySpan) -> u64 {
        match days {
            DaySpan::All => self.early.saturating_add(self.late),
            DaySpan::Early => self.early,
            DaySpan::Late => self.late,
        }
    }
}

impl AddAssign for ByDays {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.add(other.early, false);
        self.add(other.late, true);
    }
}

/// Requests by their answer. Those with no status are in none.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Statuses {
    pub ok: u64,
    pub redirected: u64,
    pub not_found: u64,
    /// Any other 4xx, and 5xx.
    pub failed: u64,
}

impl Statuses {
    #[inline]
    pub(crate) fn add(&mut self, status: StatusClass, requests: u64) {
        match status {
            StatusClass::Unknown => {}
            StatusClass::Ok => self.ok += requests,
            StatusClass::Redirect => self.redirected += requests,
            StatusClass::Gone => self.not_found += requests,
            StatusClass::Failure | StatusClass::Other => self.failed += requests,
        }
    }

    pub(crate) fn known(&self) -> u64 {
        self.ok + self.redirected + self.not_found + self.failed
    }
}

/// The traffic of one URL, or of many.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// Of the crawlers that are studied.
    pub requests: ByDays,
    pub statuses: Statuses,
    /// How many URLs those crawlers requested.
    pub urls: u64,
    /// From any search engine.
    pub landings: ByDays,
    pub ai_visits: ByDays,
}

impl Tally {
    #[inline]
    pub(crate) fn visits(&self, days: DaySpan) -> u64 {
        self.landings.on(days).saturating_add(self.ai_visits.on(days))
    }

    /// The most usual answer, if no request succeeded and nobody was sent there.
    #[inline]
    pub(crate) fn dead_end(&self, days: DaySpan) -> Option<FamilyKind> {
        let Statuses { ok, redirected, not_found, failed } = self.statuses;
        if ok > 0 || self.visits(days) > 0 || self.statuses.known() == 0 {
            None
        } else if redirected >= not_found.max(failed) {
            Some(FamilyKind::Redirect)
        } else if not_found >= failed {
            Some(FamilyKind::NotFound)
        } else {
            Some(FamilyKind::Error)
        }
    }
}

impl AddAssign for Tally {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        self.statuses.ok += other.statuses.ok;
        self.statuses.redirected += other.statuses.redirected;
        self.statuses.not_found += other.statuses.not_found;
        self.statuses.failed += other.statuses.failed;
        self.urls += other.urls;
        self.landings += other.landings;
        self.ai_visits += other.ai_visits;
    }
}

/// What a URL is to a search engine, where more than its visits shows that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum UrlRole {
    #[default]
    Page,
    /// The live file blocks it, so a new rule neither saves nor costs anything here.
    Blocked,
    Asset,
    Image,
    Sitemap,
    Protected,
}

impl UrlRole {
    /// Whether it must stay crawlable at any price.
    #[inline]
    pub(crate) fn is_needed(self) -> bool {
        !matches!(self, Self::Page | Self::Blocked)
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct UrlRecord {
    pub tally: Tally,
    pub role: UrlRole,
}

impl UrlRecord {
    /// Whether blocking it would cost anything.
    #[inline]
    pub(crate) fn is_valued(&self, days: DaySpan) -> bool {
        self.role.is_needed() || (self.role == UrlRole::Page && self.tally.visits(days) > 0)
    }
}

/// Returns what a URL is needed as. Nothing needs a URL that nobody was served.
#[inline]
pub(crate) fn role_of(url: &JudgedUrl) -> UrlRole {
    match role_by_traffic(url) {
        UrlRole::Page if url.served.is_some() && !url.has_visits && super::looks_like_an_image(url.path) => {
            UrlRole::Image
        }
        role => role,
    }
}

/// Returns what [`role_of`] does, except that it takes a page that only looks like an image for a page.
#[inline]
pub(crate) fn role_by_traffic(url: &JudgedUrl) -> UrlRole {
    match url.kind() {
        kind if url.served.is_none() && (!url.has_other_visits || kind == UrlKind::Page) => UrlRole::Page,
        UrlKind::Image => UrlRole::Image,
        UrlKind::Asset | UrlKind::Video => UrlRole::Asset,
        _ if !url.pages().is_empty() => UrlRole::Asset,
        UrlKind::Sitemap => UrlRole::Sitemap,
        UrlKind::Page | UrlKind::Endpoint => UrlRole::Page,
    }
}
