//! Holds what is known of one URL's traffic.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::project::JudgedUrl;
use crate::read::format::{Indexing, TableLimit};
use crate::traffic::StatusClass;
use crate::url::names::FamilyKind;
use crate::uses::UrlKind;

/// Some requests, counted by their answer. Those with no status are in none of the counts.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Statuses {
    pub ok: u64,
    pub redirected: u64,
    pub not_found: u64,
    /// The requests that got 5xx or 429. The `failed` of a report is [`Self::errors`], which has the refusals too.
    pub failed: u64,
    /// The requests that got 403, or any other 4xx that is not counted above.
    pub refused: u64,
}

impl Statuses {
    #[inline]
    pub(crate) fn of(status: StatusClass, requests: u64) -> Self {
        let none = Self::default();
        match status {
            StatusClass::Unknown => none,
            StatusClass::Ok => Self { ok: requests, ..none },
            StatusClass::Redirect => Self { redirected: requests, ..none },
            StatusClass::Gone => Self { not_found: requests, ..none },
            StatusClass::Failure => Self { failed: requests, ..none },
            StatusClass::Other => Self { refused: requests, ..none },
        }
    }

    pub(crate) fn errors(&self) -> u64 {
        self.failed + self.refused
    }

    pub(crate) fn known(&self) -> u64 {
        self.ok + self.redirected + self.not_found + self.errors()
    }

    /// Returns the most usual answer, if most of the requests did not succeed.
    #[inline]
    pub(crate) fn dead_end(&self) -> Option<FamilyKind> {
        if 2 * self.ok >= self.known() {
            None
        } else if self.redirected >= self.not_found.max(self.errors()) {
            Some(FamilyKind::Redirect)
        } else if self.not_found >= self.errors() {
            Some(FamilyKind::NotFound)
        } else {
            Some(FamilyKind::Error)
        }
    }
}

impl AddAssign for Statuses {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.ok += other.ok;
        self.redirected += other.redirected;
        self.not_found += other.not_found;
        self.failed += other.failed;
        self.refused += other.refused;
    }
}

/// What a URL is to a search engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum UrlRole {
    /// Only a page can be waste.
    #[default]
    Page,
    /// The live file blocks the URL, so a new rule neither saves nor costs anything here.
    Blocked,
    Asset,
    Image,
    Sitemap,
}

/// One URL's traffic.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct UrlRecord {
    pub role: UrlRole,
    /// Whether the URL must stay crawlable whatever its visits: it is protected, or it has a use other than visits.
    pub is_needed: bool,
    /// Whether the user has listed the URL. Such an entry has no traffic, which is in an entry of its own.
    pub is_protected: bool,
    /// The requests of the crawlers that are studied.
    pub requests: u64,
    pub statuses: Statuses,
    /// The mean size of the successful answers to those crawlers, or 0 if that is not known.
    pub size: u32,
    /// The visits from any search engine.
    pub landings: u64,
    pub ai_visits: u64,
    /// People's other successful requests, which mostly come from clicks within the site.
    pub views: u64,
    /// What a crawl says of the page.
    pub indexing: Indexing,
    /// Whether the URL is from exports, and they do not show that it is out of the index. Its lack of clicks then does
    /// not make it safe to block.
    pub may_be_indexed: bool,
    /// Why the tables of clicks may have left the URL out, unless one lists it.
    pub table_limit: Option<TableLimit>,
}

impl UrlRecord {
    #[inline]
    pub(crate) fn visits(&self) -> u64 {
        self.landings.saturating_add(self.ai_visits)
    }

    /// Returns whether blocking the URL would cost anything.
    #[inline]
    pub(crate) fn is_valued(&self) -> bool {
        self.role != UrlRole::Blocked && (self.is_needed || self.visits() > 0)
    }

    /// Returns what crawlers got in place of the URL, if none of them got it and nobody was sent there.
    #[inline]
    pub(crate) fn dead_end(&self) -> Option<FamilyKind> {
        self.statuses.dead_end().filter(|_| self.statuses.ok == 0 && self.visits() == 0)
    }
}

/// Returns a URL's role, going by its extension and by who fetched it. What nobody was served is taken for a page.
#[inline]
pub(crate) fn role_by_traffic(url: &JudgedUrl) -> UrlRole {
    match url.kind {
        _ if url.served.is_none() && !url.has_other_visits => UrlRole::Page,
        UrlKind::Image => UrlRole::Image,
        UrlKind::Asset | UrlKind::Video => UrlRole::Asset,
        UrlKind::Sitemap => UrlRole::Sitemap,
        UrlKind::Page | UrlKind::Endpoint => UrlRole::Page,
    }
}
