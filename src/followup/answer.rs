//! Decides on one host's deploy, explains that in a sentence, and says which checks could run.

use super::crawlers::is_offender;
use super::tables::HostTables;
use super::visits::WhyUnjudged;
use crate::base::setting::Message;
use crate::base::wording::{file_name, list};
use crate::finding::fact::Shortage;
use crate::finding::{Code, Finding};
use crate::project::GovernedHost;
use crate::report::{Arrival, Check, CheckRow, Decision, FollowedVisits, Outcome, ReportKind, VisitKind, VisitOutcome};

/// Gives a host its decision and its sentence. `findings` are those of all hosts.
pub(super) fn decide(host: &GovernedHost, tables: &mut HostTables, findings: &[Finding], is_complete: bool) {
    // Waiting does not help a log that lacks the days before the deploy.
    let is_too_early = matches!(tables.unjudged_landings, Some(WhyUnjudged::TooEarly(Shortage::After { .. })));
    let is_unknown = tables.unjudged_landings.is_some() || tables.deploy.arrival != Arrival::Arrived;
    let is_unclear = tables.visits.iter().any(|row| row.outcome == VisitOutcome::Unclear);
    let severities = findings.iter().filter_map(|finding| host.severity_of(finding));
    tables.deploy.decision = match Decision::on(severities, ReportKind::Followup) {
        grave @ (Decision::ActNow | Decision::Check) => grave,
        _ if !is_complete => Decision::Check,
        _ if is_too_early => Decision::TooEarly,
        _ if is_unknown || is_unclear => Decision::Check,
        _ => Decision::NoHarmFound,
    };
    let own: Vec<&Finding> = findings.iter().filter(|finding| host.severity_of(finding).is_some()).collect();
    tables.deploy.answer = sentence(tables, &own);
}

/// Says whether the file arrived, what it cost, and who obeyed.
fn sentence(tables: &HostTables, findings: &[&Finding]) -> String {
    let deploy = &tables.deploy;
    let file = file_name(&deploy.file);
    let arrival = match deploy.arrival {
        Arrival::Arrived => format!("{file} is in force"),
        Arrival::Served => format!("crawlers get a robots.txt, and nothing shows that it is {file}"),
        Arrival::Unknown => format!("the log shows no fetch of {file}"),
        Arrival::Unchanged => return format!("{file} has not arrived: crawlers still get the old file"),
        Arrival::RolledBack => format!("{file} arrived, and crawlers seem to get the old file again"),
        Arrival::Missing => format!("{file} is not in force: crawlers get 4xx for /robots.txt"),
        Arrival::Failing => format!("{file} cannot be fetched: crawlers get 5xx or 429 for /robots.txt"),
    };
    let losses = losses(tables, findings);
    if matches!(deploy.arrival, Arrival::Missing | Arrival::Failing) && losses.is_empty() {
        return arrival;
    }
    let cost = if losses.is_empty() { without_loss(tables) } else { losses.join(", and ") };
    [arrival, cost].into_iter().chain(obedience(tables)).collect::<Vec<_>>().join("; ")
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

fn without_loss(tables: &HostTables) -> String {
    let landings = || tables.visits.iter().filter(|row| row.kind == VisitKind::Landings);
    let any_with = |outcome| tables.visits.iter().any(|row| row.outcome == outcome);
    let all = landings().find(|row| row.line.is_none());
    match tables.unjudged_landings {
        Some(WhyUnjudged::TooEarly(Shortage::After { .. })) => "it is too early to judge visits",
        Some(WhyUnjudged::TooEarly(Shortage::Before { .. })) => "the deploy comes too early in the log to judge visits",
        Some(_) => "its cost in visits is unknown",
        None if any_with(VisitOutcome::Unclear) => "some blocked pages have fewer visits, within the daily variation",
        None if any_with(VisitOutcome::Fell) => "the blocked pages lost only visits whose loss was accepted",
        None if all.is_some_and(|all| all.outcome == VisitOutcome::Held) => {
            "the blocked pages have kept their search visits"
        }
        None if all.is_some_and(|all| all.per_day_before > Some(0.0)) => {
            "the blocked pages had few search visits to lose"
        }
        None => "the blocked pages had no search visits to lose",
    }
    .into()
}

fn obedience(tables: &HostTables) -> Vec<String> {
    let outcomes = [(Outcome::Obeyed, "obeyed"), (Outcome::Partly, "obeyed in part"), (Outcome::Ignored, "ignored it")];
    let mut parts = Vec::new();
    for (outcome, verb) in outcomes {
        let names = tables.crawlers.iter().filter(|row| row.outcome == outcome).map(|row| &row.crawler);
        parts.extend(Some(list(names, 2)).filter(|names| !names.is_empty()).map(|names| format!("{names} {verb}")));
    }
    let newcomers = tables.crawlers.iter().filter(|row| is_offender(row) && row.outcome == Outcome::TooFew);
    let newcomers = list(newcomers.map(|row| &row.crawler), 2);
    if !newcomers.is_empty() {
        parts.push(format!("{newcomers} requested blocked URLs"));
    }
    if parts.is_empty() && tables.rules.is_empty() {
        parts.push("it newly blocks nothing that crawlers requested".into());
    } else if parts.is_empty() {
        parts.push("there are too few requests to say who obeys".into());
    }
    parts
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
