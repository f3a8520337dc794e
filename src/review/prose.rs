//! The wording of a report's answer, its limits, the status of its lines and its gate.

use std::fmt::{self, Display};

use super::answer::{Answer, BlockedTraffic, Effect, Part, Subject};
use super::gate::Failure;
use super::limits::Limit;
use super::lines::LineStatus;
use super::overlaps::OtherRules;
use crate::unit::Unit;
use crate::wording::{count, list, number, percent, share};

/// In place of a status, in the row of the requests that no line decides.
pub(super) const NO_RULE_MATCHES: &str = "no rule matches";

impl Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let subject = match &self.subject {
            Subject::Draft(name) => name.clone(),
            Subject::Drafts(drafts) => format!("The set of {drafts} drafts"),
        };
        let verb = if self.has_baseline { "newly blocks" } else { "would block" };
        match &self.effect {
            Effect::Blocks { traffic, landings } => {
                let traffic = traffic.as_ref().map(|traffic| blocked_traffic(traffic, &self.unit));
                let landings = landings.map(|part| format!("pages that earn {} of search landings", percent_of(part)));
                let objects: Vec<String> = traffic.into_iter().chain(landings).collect();
                write!(out, "{subject} {verb} {}", objects.join(", and "))?;
            }
            Effect::NothingToJudge => write!(out, "This traffic has no crawler request to judge {subject} by")?,
            Effect::SameAs(baseline) => write!(out, "{subject} means the same as {baseline}")?,
            Effect::BlocksNothing if self.unit.is_log() => {
                write!(out, "{subject} {verb} no crawler request in this traffic")?;
            }
            Effect::BlocksNothing => write!(out, "{subject} {verb} no URL of this list")?,
        }
        if self.urls_opened > 0 {
            write!(out, "; it opens at least {}", count(self.urls_opened, "URL"))?;
        }
        Ok(())
    }
}

fn percent_of(part: Part) -> String {
    percent(part.newly_blocked, part.all)
}

fn blocked_traffic(traffic: &BlockedTraffic, unit: &Unit) -> String {
    let crawler = &traffic.crawler;
    let share = percent_of(traffic.requests);
    let urls = format!("{} of {} for {crawler}", number(traffic.urls.newly_blocked), count(traffic.urls.all, "URL"));
    let own = match unit {
        Unit::Requests if traffic.is_borrowed => format!("{share} of requests, judged as {crawler}"),
        Unit::Requests => format!("{share} of {crawler}'s requests"),
        Unit::Urls | Unit::Rows => urls,
        Unit::Weight(_) => format!("{urls}, with {share} of the {}", unit.plural()),
    };
    match traffic.everyones_requests {
        Some(part) => format!("{own} ({} of all crawlers')", percent_of(part)),
        None => own,
    }
}

impl Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::NoBaseline => {
                "With no baseline, the draft is compared with an empty file. Add --baseline with the live one."
            }
            Self::ExportRowsAreNotRequests => {
                "Rows of a URL export are URLs, not requests: they do not show what crawlers fetch."
            }
            Self::BlockedIsNotBudgetGained => {
                "Blocked requests are not budget gained: Google spends it elsewhere only on a site at its capacity \
                 limit."
            }
            Self::BlockedIsNotDeindexed => {
                "Blocked is not deindexed, and a blocked page's noindex or redirect is never seen."
            }
            Self::OpenedIsALowerBound => {
                "URLs that the live file blocks are missing from crawler traffic, so what opens up is a lower bound."
            }
            Self::IdleIsNotDead => {
                "A rule with no traffic is not dead: it may be working. Its status says what is known."
            }
            Self::NoReferrers => "The log has no referrers, so landings and the assets that pages load are unknown.",
            Self::ViolationsHaveGrace => {
                "Violations count from the second day after the baseline went live, as crawlers keep a copy for a day."
            }
            Self::NoViolationsInAllTraffic => {
                "Violations are unknown: with --all-traffic, no request is judged as its own crawler's."
            }
            Self::SchemesCountAsOne => "http and https count as one host.",
            Self::UnjudgedProtectedUrls(urls) => {
                return write!(out, "Not judged, as no draft governs their host: {}.", count(*urls, "protected URL"));
            }
            Self::MaskedSnapshot => {
                "The snapshot lacks the query values that only people requested, so rules on values miss those URLs."
            }
            Self::JudgedAsGoogle { is_log: true } => {
                "Every crawler is judged as Google parses, and an origin's log misses what a CDN answered."
            }
            Self::JudgedAsGoogle { is_log: false } => "Every crawler is judged as Google parses.",
        })
    }
}

impl LineStatus<'_> {
    /// What there is to say beyond the name of the status.
    pub(super) fn detail(&self) -> Option<String> {
        Some(match self {
            Self::Deciding(None) | Self::NoTraffic => return None,
            Self::Redundant(why) => why.to_string(),
            Self::ProtectingLandings(landings) => {
                format!("without it, {} would be blocked", count(*landings, "landing"))
            }
            Self::Deciding(Some(OtherRules { line, is_one_of_several: false })) => {
                format!("line {line} takes the rest")
            }
            Self::Deciding(Some(OtherRules { line, is_one_of_several: true })) => {
                format!("line {line} and others take the rest")
            }
            Self::Shadowed(OtherRules { line, is_one_of_several: false }) => {
                format!("line {line} wins on this traffic")
            }
            Self::Shadowed(OtherRules { line, is_one_of_several: true }) => {
                format!("line {line} and others win on this traffic")
            }
            Self::NearMiss(miss, _) => miss.to_string(),
            Self::NeverMatches => "it can never match".into(),
            Self::ControlToken => "its token never appears in logs".into(),
            Self::NoReaderCame => "no crawler that reads it was replayed".into(),
            Self::BlockedByBaseline => "the baseline already blocks it".into(),
        })
    }
}

impl Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Findings { least, codes } => {
                write!(out, "--fail-on {}: {}", least.as_str(), list(codes.iter().map(|code| code.as_str()), 4))
            }
            Self::TooMuchBlocked { most_percent, newly_blocked, requests } => write!(
                out,
                "--max-newly-blocked {most_percent}: {:.2}% of crawler requests are newly blocked",
                100.0 * share(*newly_blocked, *requests)
            ),
        }
    }
}
