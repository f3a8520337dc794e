//! What a report must not be taken to claim.

use super::Review;
use crate::report::{Report, Status};

pub(super) enum Limit {
    NoBaseline,
    ExportRowsAreNotRequests,
    BlockedIsNotBudgetGained,
    BlockedIsNotDeindexed,
    OpenedIsALowerBound,
    IdleIsNotDead,
    NoReferrers,
    ViolationsHaveGrace,
    NoViolationsInAllTraffic,
    SchemesCountAsOne,
    /// So many protected URLs are on hosts that no draft governs.
    UnjudgedProtectedUrls(u64),
    MaskedSnapshot,
    JudgedAsGoogle {
        is_log: bool,
    },
}

impl Review<'_, '_> {
    /// Those that apply.
    pub(super) fn limits(&self, report: &Report, unjudged_protected: u64) -> Vec<Limit> {
        let metadata = self.traffic.metadata();
        let is_log = report.counted.is_log();
        let has_baseline = self.plan.has_baseline();
        let blocks = self.figures.headline.blocked.urls > 0;
        let has_idle_rule =
            report.lines.iter().any(|line| matches!(line.status, Status::NoTraffic | Status::Unobservable));
        let limits = [
            (!has_baseline).then_some(Limit::NoBaseline),
            self.has_export().then_some(Limit::ExportRowsAreNotRequests),
            (is_log && blocks).then_some(Limit::BlockedIsNotBudgetGained),
            blocks.then_some(Limit::BlockedIsNotDeindexed),
            (is_log && has_baseline).then_some(Limit::OpenedIsALowerBound),
            has_idle_rule.then_some(Limit::IdleIsNotDead),
            (is_log && !metadata.has_referrers).then_some(Limit::NoReferrers),
            report.violations.is_some().then_some(Limit::ViolationsHaveGrace),
            (self.options.live_since.is_some() && self.options.all_traffic).then_some(Limit::NoViolationsInAllTraffic),
            (!report.input.hosts.is_empty()).then_some(Limit::SchemesCountAsOne),
            (unjudged_protected > 0).then_some(Limit::UnjudgedProtectedUrls(unjudged_protected)),
            metadata.masked.then_some(Limit::MaskedSnapshot),
            Some(Limit::JudgedAsGoogle { is_log }),
        ];
        limits.into_iter().flatten().collect()
    }
}
