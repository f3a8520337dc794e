//! The results of the jobs as plain, sorted values, from which every output is drawn.
//!
//! `None` is a value that is unknown or does not apply, and 0 is a measured zero. In the report of a URL export,
//! `requests` counts rows, or their weights.

mod accounts;
mod followup;
mod followup_rows;
mod found;
mod header;
mod listing;
mod policies;
mod problems;
mod replay;
mod rows;
mod suggestions;
mod urls;
mod weekly;

pub use accounts::{Account, AccountRow};
pub use followup::{Arrival, Deploy, Followup, ShippedFrom};
pub use followup_rows::{
    CrawlDay, CrawlTrend, FollowedCrawler, FollowedLine, FollowedRule, FollowedVisits, OpenedUrlRow, Outcome,
    RemainingPages, RemainingRow, VisitDay, VisitKind, VisitOutcome,
};
pub use found::{Found, FoundUrl};
pub use header::{Check, CheckRow, Decision, Gate, Header, HostFigures, HostRow, ReportKind};
pub(crate) use listing::{Edit, FormerDecision, GroupReader, ListedLine, Listing};
pub(crate) use policies::PolicyChoices;
pub use policies::{Policy, PolicyRow};
pub use problems::{ProblemKind, ProblemRow, Remedy, Trend};
pub use replay::{Count, Input, Report, SiteFiles, Totals, UnseenChange};
pub use rows::{
    AtRisk, CrawlerRow, DayRow, LineRow, Opened, OperatorRow, PatternKind, PatternRow, PurposeRow, RuleRow, Status,
    Violation,
};
pub(crate) use suggestions::CompactFamilyUrl;
pub use suggestions::{AddedLine, Advice, BackTest, FamilyRow, FamilyUrl, HostDraft, Proof, Snippet, Suggestions};
pub(crate) use urls::{
    AtRiskTable, CompactAtRiskRow, CompactUrlRow, HarmUnit, ListedHarm, SharedColumns, UrlTable, VerdictRow,
};
pub use urls::{AtRiskUrl, UrlRow};
pub use weekly::{Measure, RobotsTxtChange, WeekDay, WeekFigure, WeeklyCheck};

pub use crate::read::scan::{Problem, Source};
pub use crate::url::names::FamilyKind;
