//! The wording of a report's answer, its checks and limits, and the status of its lines.

use std::fmt::{self, Display};

use super::answer::{Answer, BlockedTraffic, Cost, Effect, Subject, Whose};
use super::checks::{NotRun, Ran};
use super::limits::Limit;
use super::lines::LineStatus;
use super::overlaps::OtherRules;
use crate::base::setting::{Message, Setting};
use crate::base::unit::Unit;
use crate::base::wording::{count, list, number, percent};
use crate::replay::questions::violations::NotCounted;

/// In place of a status, in the row of the requests that no line decides.
pub(super) const NO_RULE_MATCHES: &str = "no rule matches";

impl Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let subject = match &self.subject {
            Subject::Draft(name) => name.clone(),
            Subject::Drafts(drafts) => format!("The set of {drafts} drafts"),
        };
        let verb = if self.has_baseline { "newly blocks" } else { "would block" };
        let costs = match self.costs.as_slice() {
            // Without the comma, the pages would seem to earn the second cost too.
            [first @ Cost::Landings(_), second] => {
                format!("{}, and {}", cost_of(first, &self.unit), cost_of(second, &self.unit))
            }
            all => list(all.iter().map(|cost| cost_of(cost, &self.unit)), all.len()),
        };
        match &self.effect {
            Effect::Blocks(traffic) if self.costs.is_empty() => {
                write!(out, "{subject} {verb} {}", blocked_traffic(traffic, &self.unit))?;
            }
            Effect::Blocks(traffic) if self.unit.is_log() && !matches!(self.costs[0], Cost::WholeSite) => {
                write!(out, "{subject} {verb} {costs}, to save {}", blocked_traffic(traffic, &self.unit))?;
            }
            _ if !self.costs.is_empty() => write!(out, "{subject} {verb} {costs}")?,
            Effect::NothingToJudge => return write!(out, "This traffic has no crawler request to judge {subject} by"),
            Effect::SameAs(baseline) => write!(out, "{subject} means the same as {baseline}")?,
            _ if self.unit.is_log() => write!(out, "{subject} {verb} no crawler request in this traffic")?,
            _ => write!(out, "{subject} {verb} no URL of this list")?,
        }
        if self.urls_opened > 0 {
            write!(out, "; it opens at least {}", count(self.urls_opened, "URL"))?;
        }
        if !self.costs.is_empty() {
            return Ok(());
        }
        if self.other_findings > 0 {
            let verb = if self.other_findings == 1 { "needs" } else { "need" };
            write!(out, "; {} {verb} a look", count(self.other_findings, "finding"))?;
        }
        if !self.was_weighed {
            out.write_str("; this input cannot show whether it costs visits")?;
        } else if self.other_findings == 0 && self.urls_opened == 0 && matches!(self.effect, Effect::Blocks(_)) {
            out.write_str(", at no cost that the checks could find")?;
        }
        Ok(())
    }
}

fn cost_of(cost: &Cost, unit: &Unit) -> String {
    match cost {
        Cost::WholeSite => "search engines from the whole site".into(),
        Cost::Landings(share) => {
            let what = if unit.is_log() { "search visits".into() } else { unit.plural() };
            let host = share.host.as_ref().map(|host| format!(" on {host}")).unwrap_or_default();
            format!("pages that earn {} of the {what}{host}", percent(share.part, share.all))
        }
        Cost::ProtectedUrls(urls) => count(*urls, "protected URL"),
        Cost::AiPages(pages) => format!("{} that AI assistants link to", count(*pages, "page")),
        Cost::Assets(files) => format!("{} that pages need", count(*files, "file")),
        Cost::Images(images) => count(*images, "image"),
        Cost::Sitemaps(sitemaps) => count(*sitemaps, "sitemap"),
    }
}

fn blocked_traffic(traffic: &BlockedTraffic, unit: &Unit) -> String {
    let share = percent(traffic.requests.newly_blocked, traffic.requests.all);
    if unit.is_log() {
        return match &traffic.whose {
            Whose::AllCrawlers => format!("{share} of crawlers' requests"),
            Whose::Crawler { name, spares_googlebot: false } => format!("{share} of {name}'s requests"),
            Whose::Crawler { name, .. } => format!("{share} of {name}'s requests and none of Googlebot's"),
            Whose::JudgedAs(name) => format!("{share} of requests, judged as {name}"),
        };
    }
    let mut text = format!("{} of {}", number(traffic.urls.newly_blocked), count(traffic.urls.all, "URL"));
    if let Whose::Crawler { name, .. } | Whose::JudgedAs(name) = &traffic.whose {
        text += &format!(" for {name}");
    }
    if let Unit::Weight(_) = unit {
        text += &format!(", with {share} of the {}", unit.plural());
    }
    text
}

impl Display for Ran {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Landings(landings) => write!(out, "weighed {}", count(*landings, "landing")),
            Self::Weight(unit, weight) => write!(out, "weighed {}", unit.count(*weight)),
            Self::AiVisits(0) => out.write_str("no visit in the log is from an AI assistant"),
            Self::AiVisits(visits) => write!(out, "weighed {} from AI assistants", count(*visits, "visit")),
            Self::Images => out.write_str("judged the images that the input shows"),
            Self::Resources => out.write_str("judged the files that pages load in the log"),
            Self::Protected(urls) => write!(out, "judged {}", count(*urls, "protected URL")),
            Self::Opened => out.write_str("compared the two files on every URL of the input"),
        }
    }
}

impl NotRun {
    pub(super) fn message(&self) -> Message {
        let settings: &[Setting] = match self {
            Self::ExportHasNoWeight => &[Setting::Weight],
            Self::WeightIsNotVisits(_) => &[Setting::WeightKind],
            Self::LeftOutByAgent => &[Setting::Agents, Setting::AllTraffic],
            Self::NothingProtected => &[Setting::Protected],
            Self::NoBaseline => &[Setting::Baseline],
            _ => &[],
        };
        Message::new(self.to_string(), settings)
    }
}

impl Display for NotRun {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::ExportHasNoWeight => "an export has no referrers; weigh it by its clicks",
            Self::WeightIsNotVisits(column) => {
                return write!(out, "the column `{column}` is taken to count crawlers' requests, and not visits");
            }
            Self::NoLog => "it needs a log with referrers",
            Self::NoUserAgents => "the log has no user agents, so no referrer is known to be a person's",
            Self::NoReferrers => "the log has no referrers",
            Self::NoVisitors => "no referrer in the log shows a visit from a search engine",
            Self::NoLandingsOn(hosts) => {
                return write!(out, "no referrer or click shows a visit from a search engine to {}", list(hosts, 3));
            }
            Self::LeftOutByAgent => "the choice of crawlers leaves out those that it is judged for",
            Self::OldSnapshot => "an old snapshot lacks what this check needs; make it again from the logs",
            Self::NoImages => "the log shows no image that a page loads; a CDN may serve them",
            Self::NoResources => "the log shows no file that a page needs; a CDN may serve them",
            Self::NothingProtected => "no protected URLs were given",
            Self::ProtectedAreElsewhere => "no draft governs the host of any protected URL",
            Self::NoBaseline => "there is no baseline",
            Self::BaselineNotText => "the baseline is not text",
        })
    }
}

impl Limit {
    pub(super) fn message(&self) -> Message {
        let settings: &[Setting] = match self {
            Self::NoBaseline => &[Setting::Baseline],
            _ => &[],
        };
        Message::new(self.to_string(), settings)
    }
}

impl Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::NoBaseline => {
                "With no baseline, the draft is compared with an empty file. Give the live file too."
            }
            Self::ExportRowsAreNotRequests => {
                "Rows of a URL export are URLs, not requests: they do not show what crawlers fetch."
            }
            Self::ExportIsProtected => "An export beside a log counts as protected URLs, and not as requests.",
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
            Self::AiVisitsAreAFloor => {
                "AI visits are at risk, not lost. Apps often send no referrer, so there may be more of them."
            }
            Self::ViolationsHaveGrace => {
                "Violations count from the second day after the baseline went live, as crawlers keep a copy for a day."
            }
            Self::ViolationsAreUnknown(NotCounted::NoOwnRequests) => {
                "Violations are unknown: no request is judged as its own crawler's."
            }
            Self::ViolationsAreUnknown(NotCounted::NoDates) => "Violations are unknown: the log has no dates.",
            Self::ViolationsAreUnknown(NotCounted::TooEarly) => {
                "Violations are unknown: the log ends before the second day after the baseline went live."
            }
            Self::ViolationsAreUnknown(NotCounted::NotAsked) => "Violations are unknown without the day on which the baseline went live.",
            Self::SchemesCountAsOne => "http and https count as one host.",
            Self::UnjudgedProtectedUrls(urls) => {
                return write!(out, "Not judged, as no draft governs their host: {}.", count(*urls, "protected URL"));
            }
            Self::MaskedSnapshot => {
                "The snapshot masks the URLs that no crawler found. Those that differ only in what is masked count as one."
            }
            Self::JudgedAsGoogle => {
                "Every crawler is judged as Google parses. Others may read this file's faults otherwise."
            }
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
