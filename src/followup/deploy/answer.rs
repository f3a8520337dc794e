//! Decides on one host's deploy, explains that in a sentence, and says which checks could run.

use super::tables::HostTables;
use super::visits::WhyUnjudged;
use crate::base::setting::Message;
use crate::base::wording::{file_name, list};
use crate::finding::fact::{FollowupFact, Shortage};
use crate::finding::{Code, Fact, Finding, Severity};
use crate::followup::{MOST_TROUBLES, as_sentences};
use crate::project::GovernedHost;
use crate::report::{Arrival, Check, CheckRow, Decision, FollowedVisits, ReportKind, VisitKind, VisitOutcome};

/// Gives a host its decision and its answer, which has no capital yet. `findings` are those of all hosts.
pub(super) fn decide(host: &GovernedHost, tables: &mut HostTables, findings: &[Finding], is_complete: bool) {
    // Waiting does not help a log that lacks the days before the deploy.
    let is_too_early = matches!(tables.unjudged_landings, Some(WhyUnjudged::TooEarly(Shortage::After { .. })));
    let is_unknown = tables.unjudged_landings.is_some() || tables.deploy.arrival != Arrival::Arrived;
    let is_unclear = tables.site_visits == VisitOutcome::Unclear
        || tables.visits.iter().any(|row| row.outcome == VisitOutcome::Unclear);
    let severities = findings.iter().filter_map(|finding| host.severity_of(finding));
    tables.deploy.decision = match Decision::on(severities, ReportKind::Followup) {
        grave @ (Decision::ActNow | Decision::Check) => grave,
        _ if !is_complete => Decision::Check,
        _ if is_too_early => Decision::TooEarly,
        _ if is_unknown || is_unclear => Decision::Check,
        _ => Decision::NoHarmFound,
    };
    let is_alarm = |finding: &&Finding| host.severity_of(finding) > Some(Severity::Note);
    let alarms: Vec<&Finding> = findings.iter().filter(is_alarm).collect();
    tables.deploy.answer = sentence(tables, &alarms);
}

/// Says what is wrong, the gravest first. If nothing is, it says what the log shows of the file and of the visits.
fn sentence(tables: &HostTables, alarms: &[&Finding]) -> String {
    let deploy = &tables.deploy;
    let file = file_name(&deploy.file);
    let arrival = deploy.arrival.sentence(file);
    let has_failed =
        !matches!(deploy.arrival, Arrival::Arrived | Arrival::Replaced | Arrival::Served | Arrival::Unknown);
    let mut troubles = Vec::from_iter(alarms.iter().find_map(|finding| harm_by_itself(file, finding)));
    troubles.extend(has_failed.then(|| arrival.clone()));
    troubles.extend(alarms.iter().filter_map(|finding| outage(finding)));
    troubles.extend(losses(tables, alarms));
    troubles.extend(alarms.iter().filter_map(|finding| other_trouble(finding)));
    if troubles.is_empty() {
        return format!("{arrival}, and {}", without_loss(tables));
    }
    troubles.dedup();
    troubles.truncate(MOST_TROUBLES);
    as_sentences(&troubles)
}

fn harm_by_itself(file: &str, finding: &Finding) -> Option<String> {
    let harm = match finding.code {
        Code::BlocksEverything => "shuts search crawlers out of the whole site",
        Code::LandingsBlocked => "blocks the pages that earn most of the site's search visits",
        Code::NotText if finding.severity == Severity::Error => "is no robots.txt that crawlers can read",
        _ => return None,
    };
    Some(format!("{file} {harm}"))
}

fn losses(tables: &HostTables, findings: &[&Finding]) -> Vec<String> {
    let kinds = [
        (VisitKind::Landings, Code::LandingsFell, "search visits"),
        (VisitKind::AiVisits, Code::AiVisitsFell, "AI visits"),
    ];
    let mut losses = Vec::new();
    for (kind, code, visits) in kinds {
        let of_kind = || findings.iter().filter(|finding| finding.code == code);
        let is_raised = |line: u32| of_kind().any(|finding| finding.line == Some(line));
        let fallen = || tables.visits.iter().filter(|row| row.kind == kind && row.outcome == VisitOutcome::Fell);
        let by_line: Vec<&FollowedVisits> = fallen().filter(|row| row.line.is_some_and(is_raised)).collect();
        let loss = |row: &FollowedVisits| format!("{:.0}% of their {visits}", -100.0 * row.change.unwrap_or_default());
        match by_line[..] {
            [] if of_kind().next().is_none() => {}
            [] => losses.extend(fallen().next().map(|all| format!("the blocked pages lost {}", loss(all)))),
            [one] => {
                losses.extend(one.line.map(|line| format!("the pages that line {line} blocks lost {}", loss(one))))
            }
            _ => {
                let lines = list(by_line.iter().filter_map(|row| row.line), 3);
                losses.push(format!("the pages that lines {lines} block lost {visits}"));
            }
        }
    }
    losses
}

fn outage(finding: &Finding) -> Option<String> {
    if let Some(Fact::Week(fact)) = finding.fact() { Some(fact.headline()) } else { None }
}

fn other_trouble(finding: &Finding) -> Option<String> {
    if finding.is_harm() {
        let what = match finding.code {
            Code::AssetsBlocked => "files that pages need",
            Code::ImagesBlocked => "images",
            _ => "URLs that the site needs crawled",
        };
        return Some(format!("the new file blocks {what}"));
    }
    let Some(Fact::Followup(fact)) = finding.fact() else { return None };
    match fact {
        FollowupFact::SiteVisitsFell { .. }
        | FollowupFact::FileChanged { .. }
        | FollowupFact::MissingOn { .. }
        | FollowupFact::RefusedTo { .. }
        | FollowupFact::Failures { goes_on: false, .. } => fact.headline(),
        _ => None,
    }
}

fn without_loss(tables: &HostTables) -> &'static str {
    let any_with = |outcome| tables.visits.iter().any(|row| row.outcome == outcome);
    let all = tables.visits.iter().find(|row| row.kind == VisitKind::Landings && row.line.is_none());
    match tables.unjudged_landings {
        Some(WhyUnjudged::TooEarly(Shortage::After { .. })) => {
            "it is too early to judge search visits. Run this again in a week"
        }
        Some(WhyUnjudged::TooEarly(Shortage::Before { .. })) => {
            "the log starts too late to judge search visits. Add the two weeks before the deploy"
        }
        Some(_) => "this log cannot show its cost in visits. Look for that in Search Console",
        None if any_with(VisitOutcome::Unclear) => {
            "some blocked pages have fewer visits, which may be chance. Run this again in a week"
        }
        None if tables.site_visits == VisitOutcome::Unclear => {
            "the site has fewer search visits, which may be chance. Run this again in a week"
        }
        None if any_with(VisitOutcome::Fell) || tables.site_visits == VisitOutcome::Fell => {
            "the only visits that were lost are those whose loss you accepted"
        }
        None if all.is_some_and(|all| all.outcome == VisitOutcome::Held) => {
            "the blocked pages show no clear loss of search visits so far"
        }
        None if all.is_some_and(|all| all.per_day_before > Some(0.0)) => {
            "the blocked pages had few search visits to lose"
        }
        None => "the blocked pages had no search visits in this log",
    }
}

/// Returns whether a check ran, which it must have on every host.
pub(super) fn check(check: Check, hosts: &[HostTables]) -> CheckRow {
    let unjudged = |tables: &HostTables| {
        if check == Check::Landings { tables.unjudged_landings } else { tables.unjudged_ai_visits }
    };
    let Some(why) = hosts.iter().find_map(unjudged) else {
        let reason = Message::new("the visits on both sides of the deploy were compared", &[]);
        return CheckRow { check, ran: true, reason };
    };
    let reason = match why {
        WhyUnjudged::NoReferrers => "the log has no referrers",
        WhyUnjudged::OldSnapshot => {
            "an old snapshot lacks the AI visits that this check needs; make it again from the logs"
        }
        WhyUnjudged::NoVisits => "the log shows no search visit before the deploy, for the crawlers that are followed",
        WhyUnjudged::NoVisitsSince => "the log shows no search visit after the deploy; it may have lost its referrers",
        WhyUnjudged::TooEarly(shortage) => &shortage.to_string(),
    };
    let alike = hosts.iter().filter(|tables| unjudged(tables) == Some(why));
    let names = list(alike.filter_map(|tables| tables.deploy.host.as_ref()), 3);
    let reason = if hosts.len() > 1 { format!("on {names}, {reason}") } else { reason.into() };
    CheckRow { check, ran: false, reason: Message::new(reason, &[]) }
}
