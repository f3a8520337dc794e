//! Makes the figures over all crawlers, in total and by day.

use super::Review;
use crate::base::sort::StableSort;
use crate::report::{DayRow, Totals};

impl Review<'_, '_> {
    /// Returns the totals of a report that keeps `kept_urls` changed URLs and `kept_at_risk` URLs at risk.
    pub(super) fn totals(&self, kept_urls: usize, kept_at_risk: usize) -> Totals {
        let figures = &self.figures.headline;
        let by_crawler = self.figures.by_crawler.values();
        let changed_urls = by_crawler.map(|own| own.newly_blocked.urls + own.newly_allowed.urls).sum();
        Totals {
            requests: figures.all.sums.requests,
            blocked: figures.blocked.sums.requests,
            newly_blocked: self.compared(figures.newly_blocked.sums.requests),
            newly_allowed: self.compared(figures.newly_allowed.sums.requests),
            blocked_bytes: self.bytes(figures.blocked),
            blocked_seconds: self.seconds(figures.blocked),
            landings: self.landings(figures.all),
            landings_blocked: self.landings(figures.newly_blocked),
            urls_opened: self.compared(self.questions.openings.urls),
            changed_urls,
            // Nothing is cut from a list that was not asked for.
            urls_cut: if self.options.max_urls.is_some() { changed_urls - kept_urls as u64 } else { 0 },
            ai_visits: self.ai_visits(figures.all),
            ai_visits_blocked: self.ai_visits(figures.newly_blocked),
            at_risk_cut: self.harms.listed - kept_at_risk as u64,
        }
    }

    pub(super) fn days(&self) -> Vec<DayRow> {
        let rows = self.questions.days.counts.iter().map(|(&day, counts)| DayRow {
            day,
            requests: counts.requests,
            blocked: counts.blocked,
            newly_blocked: self.compared(counts.newly_blocked),
        });
        let mut rows: Vec<DayRow> = rows.collect();
        rows.stable_sort_by_key(|row| row.day);
        rows
    }
}
