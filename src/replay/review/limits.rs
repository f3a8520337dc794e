//! What a report must not be taken to claim.

use super::Review;
use crate::crawler::Purpose;
use crate::finding::Code;
use crate::replay::questions::violations::NotCounted;
use crate::report::{Report, Status};
use crate::rules::matcher::Verdict;

/// Faults that parsers differ on.
const READ_DIFFERENTLY: [Code; 8] = [
    Code::NotText,
    Code::RuleCancelled,
    Code::JoinedGroups,
    Code::TooLarge,
    Code::MisspelledDirective,
    Code::MissingColon,
    Code::ByteOrderMark,
    Code::RepeatedGroup,
];

pub(super) enum Limit {
    NoBaseline,
    ExportRowsAreNotRequests,
    ExportIsProtected,
    BlockedIsNotBudgetGained,
    BlockedIsNotDeindexed,
    AiVisitsAreAFloor,
    OpenedIsALowerBound,
    IdleIsNotDead,
    ViolationsHaveGrace,
    ViolationsAreUnknown(NotCounted),
    SchemesCountAsOne,
    /// So many protected URLs are on hosts that no draft governs.
    UnjudgedProtectedUrls(u64),
    MaskedSnapshot,
    JudgedAsGoogle,
}

impl Review<'_, '_> {
    /// Those that bear on this report.
    pub(super) fn limits(&self, report: &Report) -> Vec<Limit> {
        let metadata = self.traffic.metadata();
        let is_log = report.counted.is_log();
        let search = self.figures.by_purpose.get(&Purpose::Search).copied().unwrap_or_default();
        let blocks_search = search.newly_blocked.urls > 0;
        let opens = report.totals.urls_opened > Some(0)
            || report.unseen_changes.iter().any(|unseen| unseen.change.verdict == Verdict::Allowed);
        let has_idle_rule = report.lines.iter().any(|line| line.status == Status::NoTraffic);
        let violations = match self.questions.violations.live_since {
            Ok(_) => Some(Limit::ViolationsHaveGrace),
            Err(NotCounted::NotAsked) => None,
            Err(why) => Some(Limit::ViolationsAreUnknown(why)),
        };
        let is_read_differently = report.header.findings.iter().any(|finding| READ_DIFFERENTLY.contains(&finding.code));
        let limits = [
            (!self.plan.has_baseline()).then_some(Limit::NoBaseline),
            (!is_log).then_some(Limit::ExportRowsAreNotRequests),
            (is_log && metadata.listed > 0).then_some(Limit::ExportIsProtected),
            (is_log && blocks_search).then_some(Limit::BlockedIsNotBudgetGained),
            blocks_search.then_some(Limit::BlockedIsNotDeindexed),
            (report.totals.ai_visits_blocked > Some(0)).then_some(Limit::AiVisitsAreAFloor),
            (is_log && opens).then_some(Limit::OpenedIsALowerBound),
            has_idle_rule.then_some(Limit::IdleIsNotDead),
            violations,
            self.plan.tells_hosts_apart().then_some(Limit::SchemesCountAsOne),
            (self.protected.unjudged > 0).then_some(Limit::UnjudgedProtectedUrls(self.protected.unjudged)),
            metadata.masked.then_some(Limit::MaskedSnapshot),
            is_read_differently.then_some(Limit::JudgedAsGoogle),
        ];
        limits.into_iter().flatten().collect()
    }
}
